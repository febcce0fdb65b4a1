"""A workbook's sheets of data, of curves and of values read off."""

import numpy as np

from regapp.analysis.reading_off import MOST_VALUES
from regapp.data.column import Column
from regapp.files import results
from regapp.files.report.readings import readings_of
from regapp.files.workbook.cells import Content, Scale, Tab, Value, rounded
from regapp.files.workbook.layout import Layout, Placed
from regapp.progress import checkpoint

# A curve has so many points to each of its bends, within these limits for one curve and for them all.
POINTS_PER_BEND, FEWEST_POINTS, MOST_POINTS, MOST_IN_ALL = 8, 200, 2000, 20_000
NOT_FITTED = [results.MARKS.index(each) for each in ("excluded", "skipped", "test", "outside")]


def write_data(layout: Layout) -> None:
    project = layout.subject.project
    errors = [project.sheet.columns[key].title for key in project.roles.used[len(layout.inputs) + 1 :]]
    titles = [*layout.input_titles, layout.y.title, "Fitted", "Residual", *errors, "Row"]
    layout.data.headings(layout.leading, titles, ["Status"])
    layout.data.sheet.freeze_panes(1, 0)
    for each in layout.series:
        _write_points(layout, each)


def _write_points(layout: Layout, series: Placed) -> None:
    """The fitted rows come first, so that a chart can tell them from the rest."""
    project, tab, count = series.fitted.project, layout.data, len(layout.inputs)
    rows = project.rows_of(project.active).in_group(project.sheet, results.living_rows(project.sheet))
    marks = results.marks_of(project, rows).values
    values = np.column_stack([project.sheet.values_at(key, rows) for key in project.roles.used])
    has_x, fit = np.isfinite(values[:, :count]).all(axis=1), np.full(len(rows), np.nan)
    with np.errstate(all="ignore"):
        fit[has_x] = series.fitted.fit.values(list(values[has_x, :count].T))
    is_complete = has_x & np.isfinite(values[:, count])
    is_fitted = is_complete & ~np.isin(marks, NOT_FITTED)
    spans = []
    for chosen in (is_fitted, is_complete & ~is_fitted, ~is_complete):
        start = tab.row
        for line in np.column_stack([rows, fit, marks, values])[chosen]:
            checkpoint()
            row, y, mark, *numbers = line.tolist()
            point, (measured, *errors) = numbers[:count], numbers[count:]
            difference = f"={tab.nearby(layout.y_place)}-{tab.nearby(layout.y_place + 1)}"
            residual = rounded(measured - y, series.precision)._replace(formula=difference)
            found = [layout.y.value(measured), layout.fit_at(tab, series, point, y), residual]
            status = "" if np.isnan(mark) else results.MARKS[int(mark)]
            tab.add([*layout.named(series), *map(Scale.value, layout.inputs, point), *found, *errors, row + 1], status)
        spans.append(range(start, tab.row))
    series.points, series.left_out, _ = spans


def write_curves(layout: Layout) -> None:
    tab, view = layout.curve, layout.subject.project.view
    bands = [f"{layout.level} {kind} {end}" for kind in ("CI", "PI") for end in ("low", "high")]
    tab.headings(layout.leading, [*layout.input_titles, "Fitted", *bands])
    tab.sheet.freeze_panes(1, 0)
    most = np.clip(MOST_IN_ALL // len(layout.series), FEWEST_POINTS, MOST_POINTS)
    for each in layout.series:
        checkpoint()
        fit, start = each.fitted.fit, tab.row
        low, high = fit.extents[view.along].tolist()
        count = int(np.clip(POINTS_PER_BEND * (high - low) / fit.length_scale(view.along), FEWEST_POINTS, most))
        spaced = np.geomspace if view.log_x and low > 0 else np.linspace
        x = np.column_stack(each.fitted.project.along(spaced(low, high, count)))
        steps = np.abs(np.diff(x, axis=0, prepend=x[1:2])).tolist()
        for point, step, (y, *ends) in zip(
            x.tolist(), steps, np.column_stack(fit.band(x, view.level)).tolist(), strict=True
        ):
            place = [scale.value(at, error=size) for scale, at, size in zip(layout.inputs, point, step, strict=True)]
            heights = [layout.fit_at(tab, each, point, y), *(layout.estimate(each, end) for end in ends)]
            tab.add([*layout.named(each), *place, *heights])
        each.curve = range(start, tab.row)


def write_readings(layout: Layout) -> None:
    def value(column: Column, number: float, error: float | None = None) -> Value:
        return Scale(column, np.empty(0)).value(number, error=error)

    if not (tables := list(readings_of(layout.subject, MOST_VALUES))):
        return
    tab = Tab(layout.book, "Read off")
    for table in tables:
        tab.section(table.title)
        titles, has_labels = [title for title, _ in table.given], table.has_labels
        for found in table.found:
            titles += [*filter(None, [found.title]), f"{found.interval}, low", f"{found.interval}, high"]
        tab.headings([*layout.leading, table.label_heading] if has_labels else layout.leading, titles, [""])
        for row in table.rows:
            cells: list[Content] = [row.series] if layout.leading else []
            cells += [row.label] if has_labels else []
            cells += [value(column, at) for (_, column), at in zip(table.given, row.given, strict=True)]
            for found, one in zip(table.found, row.found, strict=True):
                numbers = (one.value, one.low, one.high) if found.title else (one.low, one.high)
                cells += [value(found.column, each, one.se) for each in numbers]
            tab.add(cells, row.flag)
