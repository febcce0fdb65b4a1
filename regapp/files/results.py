"""A fit's results and a sheet's points, as named columns ready to be written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from regapp.arrays import Floats, Ints, chunks, difference, locate
from regapp.data.column import Column
from regapp.data.rows import Side
from regapp.data.sheet import DELETED, EXCLUDED, HELD_OUT, Sheet
from regapp.errors import FileError, UserError
from regapp.files.reading import read_table
from regapp.files.reading.vocabulary import ROW_NUMBER
from regapp.fitting.fit import Fit
from regapp.fitting.sorting import ascending
from regapp.project.project import Project
from regapp.project.tables import values_as

MOST_GRID_POINTS = 10_000_000
# A part at a time, ten million rows need little more memory than their table.
ROWS_AT_ONCE = 1 << 16
MARKS = ("edited", "added", "excluded", "skipped", "test", "outside")

Results = list[Column]


def grid(start: float, stop: float, *, count: int | None = None, step: float | None = None) -> Floats:
    """From start to stop in `count` points, or in steps of `step` as far as they go."""
    if not stop >= start:
        raise UserError("The grid must end at or after its start.")
    if step is not None and not step > 0:
        raise UserError("The grid's step must be positive.")
    points = (stop - start) / step + 1 + 1e-9 if step else count or 0
    if not 1 <= points < MOST_GRID_POINTS + 1:
        raise UserError(f"The grid must have from 1 to {MOST_GRID_POINTS:,} points.")
    return start + step * np.arange(int(points), dtype=float) if step else np.linspace(start, stop, int(points))


def inputs_from(path: Path, project: Project) -> list[Floats]:
    """The values in another table's columns of the inputs' names or, for one input, in its obvious x."""
    table, wanted = read_table(path), project.input_columns
    try:
        indices = [table.find(column.name) for column in wanted]
    except FileError:
        default_x = table.default_xy()[0]
        is_lone = len(table.usable) == 2 and table.columns[table.usable[-1]].name == ROW_NUMBER
        if len(wanted) > 1 or not (is_lone or table.columns[default_x].name.lower() in ("x", "col1")):
            raise
        indices = [table.usable[0] if is_lone else default_x]
    if doubt := table.doubt(indices):
        raise FileError(f"{doubt.question} Save {path.name} with ISO dates and plain numbers.")
    inputs = []
    for ours, theirs in zip(wanted, (table.columns[index] for index in indices), strict=True):
        if ours.is_date != theirs.is_date:
            raise FileError(f"“{theirs.name}” in {path.name} must hold {'dates' if ours.is_date else 'numbers'}.")
        inputs.append(values_as(ours, theirs))
    return inputs


def same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return False


@dataclass(frozen=True)
class Extras:
    """What a table of the curve holds beside the fit."""

    bands: bool = True
    slope: bool = True


EVERYTHING = Extras()


def curve_at(project: Project, fit: Fit, inputs: Sequence[Floats], extras: Extras = EVERYTHING) -> Results:
    """The inputs, the fit, its bands and its slope along the x axis."""
    level, y, count = project.view.level, project.y_column, len(inputs[0])
    bands = [f"{kind}{100 * level:g}_{side}" for kind in ("ci", "pi") for side in ("low", "high") if extras.bands]
    columns = [Column(name, np.empty(count), origin=y.origin, utc=y.utc) for name in ("fit", *bands)]
    if extras.slope:
        columns.append(Column("slope_per_day" if project.x_column.is_date else "slope", np.empty(count)))
    order = ascending(inputs[0])[0] if fit.is_quicker_in_order(ROWS_AT_ONCE) else None
    for some in chunks(count, ROWS_AT_ONCE):
        rows = some if order is None else order[some]
        x = np.column_stack([values[rows] for values in inputs])
        found = list(fit.band(x, level)) if extras.bands else [fit.predict(x)]
        if extras.slope:
            found.append(fit.slope(x, project.view.along))
        for column, values in zip(columns, found, strict=True):
            column.values[rows] = values
    return [*map(_titled, project.input_columns, inputs), *columns]


def curve_at_data(project: Project, fit: Fit, extras: Extras = EVERYTHING) -> Results:
    """As curve_at for each row of the active series, with its y, its residual and its mark."""
    sheet = project.sheet
    rows = project.rows_of(project.active).in_group(sheet, living_rows(sheet))
    *inputs, y = cells(sheet, rows, [*project.roles.inputs, project.roles.y])
    columns = curve_at(project, fit, [each.values for each in inputs], extras)
    return [*columns, y, Column("residual", y.values - columns[len(inputs)].values), marks_of(project, rows)]


def points(project: Project) -> Results:
    rows = living_rows(project.sheet)
    columns, marks = cells(project.sheet, rows, list(dict.fromkeys(project.choice.used))), marks_of(project, rows)
    return columns if np.isnan(marks.values).all() else [*columns, marks]


def cells(sheet: Sheet, rows: Ints, columns: Sequence[int]) -> Results:
    return [_titled(sheet.columns[index], _values(sheet, index, rows)) for index in columns]


def _values(sheet: Sheet, column: int, rows: Ints) -> Floats:
    """At ascending rows. All of an unedited column need no copy."""
    return sheet.values(column) if len(rows) == sheet.size else sheet.values_at(column, rows)


def by_series(tables: Mapping[str, Results]) -> Results:
    """Like tables one under another, after a column that names the series."""
    counts = [len(each[0].values) for each in tables.values()]
    names = Column("series", np.repeat(np.arange(len(counts), dtype=float), counts), categories=tuple(tables))
    joined = []
    for alike in zip(*tables.values(), strict=True):
        # With several y columns, one heading has to serve them all.
        name = alike[0].name if all(each.name == alike[0].name for each in alike) else "y"
        joined.append(replace(alike[0], name=name, values=np.concatenate([each.values for each in alike])))
    return [names, *joined]


def _titled(column: Column, values: Floats) -> Column:
    return Column(column.title, values, origin=column.origin, utc=column.utc, categories=column.categories)


def living_rows(sheet: Sheet) -> Ints:
    return difference(np.arange(sheet.size), sheet.rows_with(DELETED))


def marks_of(project: Project, rows: Ints) -> Column:
    sheet, used = project.sheet, project.roles.used
    marks = np.full(len(rows), np.nan)

    def mark(name: str, marked: Ints) -> None:
        marks[locate(rows, marked)[1]] = MARKS.index(name)

    if sheet.file_rows:
        mark("edited", sheet.changed_rows(used))
        mark("added", np.arange(sheet.file_rows, sheet.size))
    for index in used:
        marks[~np.isfinite(_values(sheet, index, rows))] = MARKS.index("skipped")
    rules = replace(project.rows_of(project.active), by=None)
    if rules.has_limits:
        mark("outside", replace(rules, side=Side.OUTSIDE).rows(sheet))
    mark("test", replace(rules, side=Side.TEST).rows(sheet) if rules.holds_out else sheet.rows_with(HELD_OUT))
    mark("excluded", sheet.rows_with(EXCLUDED))
    return Column("status", marks, categories=MARKS)
