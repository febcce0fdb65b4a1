"""A fit's results and a sheet's points, as named columns ready to be written."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from regapp.arrays import Floats, Ints, chunks, difference, locate
from regapp.data.column import Column
from regapp.data.sheet import DELETED, EXCLUDED, Sheet
from regapp.errors import FileError, UserError
from regapp.files.reading import read_table
from regapp.fitting.fit import Fit
from regapp.project.project import Project

MOST_GRID_POINTS = 10_000_000
MARKS = ("", "edited", "added", "excluded", "skipped")


class Results(NamedTuple):
    columns: list[Column]
    marks: Ints | None = None
    """For each row, its index in MARKS."""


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
        # A lone column comes with a row counter that the reader has made up.
        default_x = table.default_xy()[0]
        is_lone = default_x == table.usable[-1]
        if len(wanted) > 1 or not (is_lone or table.columns[default_x].name.lower() in ("x", "col1")):
            raise
        indices = [table.usable[0] if is_lone else default_x]
    if doubt := table.doubt(indices):
        raise FileError(f"{doubt.question} Save {path.name} with ISO dates and plain numbers.")
    inputs = []
    for ours, theirs in zip(wanted, (table.columns[index] for index in indices), strict=True):
        if ours.is_date != theirs.is_date:
            raise FileError(f"“{theirs.name}” in {path.name} must hold {'dates' if ours.is_date else 'numbers'}.")
        inputs.append(ours.from_dates(theirs.to_dates(theirs.values)) if ours.is_date else theirs.values)
    return inputs


def same_file(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return False


def curve_at(project: Project, fit: Fit, inputs: Sequence[Floats]) -> Results:
    """The inputs, the fit, its bands and its slope along the x axis."""
    percent = f"{100 * project.view.level:g}"
    table = np.empty((6, len(inputs[0])))
    # In order of x and a part at a time, ten million rows need little more memory than the table.
    order = np.argsort(inputs[0], kind="stable")
    for some in chunks(len(order), 1 << 18):
        x = np.column_stack([values[order[some]] for values in inputs])
        table[:, order[some]] = *fit.band(x, project.view.level), fit.slope(x, project.view.along)
    *band, slope = table
    columns = [_titled(column, values) for column, values in zip(project.input_columns, inputs, strict=True)]
    names = ["fit", *(f"{kind}{percent}_{side}" for kind in ("ci", "pi") for side in ("low", "high"))]
    y = project.y_column
    columns += [Column(name, values, origin=y.origin, utc=y.utc) for name, values in zip(names, band, strict=True)]
    return Results([*columns, Column("slope_per_day" if project.x_column.is_date else "slope", slope)])


def curve_at_data(project: Project, fit: Fit) -> Results:
    """As curve_at for each row, with its y, its residual and its mark."""
    rows, marks = _marked_rows(project)
    sheet, count = project.sheet, len(project.roles.inputs)
    columns = curve_at(project, fit, [sheet.values_at(index, rows) for index in project.roles.inputs]).columns
    y = sheet.values_at(project.roles.y, rows)
    return Results([*columns, _titled(project.y_column, y), Column("residual", y - columns[count].values)], marks)


def points(project: Project) -> Results:
    rows, marks = _marked_rows(project)
    columns = cells(project.sheet, rows, project.roles.used).columns
    return Results(columns, marks if marks.any() else None)


def cells(sheet: Sheet, rows: Ints, columns: Sequence[int]) -> Results:
    return Results([_titled(sheet.columns[index], sheet.values_at(index, rows)) for index in columns])


def _titled(column: Column, values: Floats) -> Column:
    return Column(column.title, values, origin=column.origin, utc=column.utc)


def _marked_rows(project: Project) -> tuple[Ints, Ints]:
    sheet, used = project.sheet, project.roles.used
    rows = difference(np.arange(sheet.size), sheet.rows_with(DELETED))
    marks = np.zeros(len(rows), np.int8)
    marks[locate(rows, sheet.changed_rows(used))[1]] = MARKS.index("edited")
    marks[rows >= sheet.file_rows] = MARKS.index("added") if sheet.file_rows else 0
    for index in used:
        marks[np.isnan(sheet.values_at(index, rows))] = MARKS.index("skipped")
    marks[locate(rows, sheet.rows_with(EXCLUDED))[1]] = MARKS.index("excluded")
    return rows, marks
