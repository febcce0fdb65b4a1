"""The rows of the Read off tab."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from regapp.analysis.reading_off import MOST_VALUES, Answer, answer_table, parse_given, x_for, y_for
from regapp.arrays import Ints, difference
from regapp.data import notation
from regapp.data.column import Column
from regapp.errors import UserError
from regapp.files import results
from regapp.fitting.fit import Fit
from regapp.fitting.parameter import Parameter
from regapp.project.project import Project
from regapp.ui.tabs.result_table import Cell, Contents, Row

ROWS_WITHOUT_X = "unknowns"
SLOPE_POINTS = 1000


class Mode(Enum):
    X_FROM_Y = auto()
    Y_FROM_X = auto()
    NEW_POINT = auto()
    EXTREMA = auto()
    AREA = auto()
    SLOPE = auto()


@dataclass(frozen=True)
class Readings:
    """As shown, with all their digits, and as places on the canvas."""

    contents: Contents
    table: results.Results
    places: list[tuple[float, float]]


def readings_of(project: Project, fit: Fit, mode: Mode) -> Readings:
    x, y, level = project.x_column, project.y_column, project.view.level
    if mode is Mode.X_FROM_Y:
        answers = x_for(fit, parse_given(project.read_off.given_y, y), level)
        contents = _answer_contents(answers, y, x, f"{100 * level:g} % interval, for one reading")
        return Readings(
            contents, answer_table(answers, y, x, level), [(each.value, each.given.value) for each in answers]
        )
    if mode in (Mode.Y_FROM_X, Mode.NEW_POINT):
        answers = y_for(project, fit, parse_given(project.read_off.given_x, x), mode is Mode.NEW_POINT)
        contents = _answer_contents(
            answers, x, y, f"{100 * level:g} % {'prediction' if mode is Mode.NEW_POINT else 'confidence'}"
        )
        return Readings(
            contents, answer_table(answers, x, y, level), [(each.given.value, each.value) for each in answers]
        )
    if mode is Mode.SLOPE:
        at = fit.across(SLOPE_POINTS, project.view.along)
        band = fit.slope_band(np.column_stack(project.along(at)), level, project.view.along)
        columns = [Column(name, values) for name, values in band._asdict().items()]
        return Readings(Contents(), [Column(x.title, at, origin=x.origin, utc=x.utc), *columns], [])
    return _area(project, fit) if mode is Mode.AREA else _extrema(project, fit)


def column_as_text(project: Project, source: int | str) -> str:
    """A column's values, or the y of the rows that have no x, each after its label if the table has text."""
    sheet = project.sheet
    if isinstance(source, str):
        key, rows = project.roles.y, _rows_without_x(project)
    else:
        key, rows = source, difference(np.arange(sheet.size), sheet.status.rows)
    rows = rows[np.isfinite(sheet.values_at(key, rows))]
    if not 0 < len(rows) <= MOST_VALUES:
        raise UserError(f"There are {len(rows):,} such values, and from 1 to {MOST_VALUES:,} can be read off.")
    labels = [each for each, column in project.shown_columns.items() if column.is_text and each != project.choice.by]
    cells = [
        [notation.cell(sheet.columns[each], value) for value in sheet.values_at(each, rows).tolist()]
        for each in (*labels[:1], key)
    ]
    return "\n".join("\t".join(" ".join(cell.split()) for cell in line) for line in zip(*cells, strict=True))


def count_unknowns(project: Project) -> int:
    """The rows that have a y and no x. A long log or one of dates has only gaps, and so no unknowns."""
    sheet, roles = project.sheet, project.roles
    if sheet.size > MOST_VALUES or project.x_column.is_date or len(roles.inputs) > 1:
        return 0
    return int(np.count_nonzero(np.isfinite(sheet.values_at(roles.y, _rows_without_x(project)))))


def _rows_without_x(project: Project) -> Ints:
    sheet = project.sheet
    rows = difference(np.arange(sheet.size), sheet.status.rows)
    return project.rows_of(project.active).in_group(
        sheet, rows[np.isnan(sheet.values_at(project.roles.inputs[0], rows))]
    )


def with_unknowns(project: Project) -> Project:
    """The project with the y of the rows that have no x listed, to be read off."""
    return replace(project, read_off=replace(project.read_off, given_y=column_as_text(project, ROWS_WITHOUT_X)))


def _answer_contents(answers: Sequence[Answer], given: Column, found: Column, interval: str) -> Contents:
    has_labels = any(each.given.label for each in answers)
    rows = []
    for each in answers:
        error = notation.error_of_interval(each.value, each.low, each.high)
        cells = [Cell(each.given.label)] if has_labels else []
        cells.append(Cell(notation.cell(given, each.given.value), each.given.value))
        cells += _estimate_cells(found, Parameter(each.value, error, each.low, each.high), shows_error=False)
        rows.append(Row([*cells, Cell(each.flag)]))
    return Contents([*(["Sample"] if has_labels else []), given.title, found.title, interval, "Flag"], rows)


def _estimate_cells(column: Column, estimate: Parameter, shows_error: bool = True) -> list[Cell]:
    """The value, and its interval."""
    if column.is_date:
        value, low, high = (notation.value(column, each) for each in (estimate.value, estimate.low, estimate.high))
        return [Cell(value, estimate.value), Cell(f"{low} to {high}", estimate.low)]
    written = notation.plus_minus if shows_error else notation.beside_error
    return [
        Cell(written(estimate.value, estimate.se), estimate.value),
        Cell(notation.interval(estimate.low, estimate.high, estimate.se), estimate.low),
    ]


def _estimate_columns(name: str, like: Column, estimates: Sequence[Parameter]) -> list[Column]:
    return [
        Column(
            f"{name}{suffix}",
            np.array([getattr(each, part) for each in estimates], float),
            origin=None if part == "se" else like.origin,
        )
        for part, suffix in (("value", ""), ("se", "_se"), ("low", "_low"), ("high", "_high"))
    ]


def _area(project: Project, fit: Fit) -> Readings:
    x, level, plain = project.x_column, project.view.level, Column("area", np.empty(0))
    ends = project.read_off.area or fit.extents[0].tolist()
    area = fit.area(ends[0], ends[1], level)
    cells = [*(Cell(notation.cell(x, end), end) for end in ends), *_estimate_cells(plain, area)]
    headings = ["From", "To", "Area (x in days)" if x.is_date else "Area", f"{100 * level:g} % confidence"]
    table = [Column(name, np.array([end]), origin=x.origin) for name, end in zip(("from", "to"), ends, strict=True)]
    places = list(zip(ends, fit.predict(ends).tolist(), strict=True))
    return Readings(Contents(headings, [Row(cells)]), table + _estimate_columns("area", plain, [area]), places)


def _extrema(project: Project, fit: Fit) -> Readings:
    x, y, found = project.x_column, project.y_column, fit.extrema(project.view.level)
    if not found:
        raise UserError("The curve has no minimum or maximum inside the data's range.")
    kinds, interval = (
        ["maximum" if each.is_maximum else "minimum" for each in found],
        f"{100 * project.view.level:g} % confidence",
    )
    rows = [
        Row([Cell(kind), *_estimate_cells(x, each.x), *_estimate_cells(y, each.y)])
        for kind, each in zip(kinds, found, strict=True)
    ]
    table = [Column.of_texts("kind", kinds), *_estimate_columns(x.name, x, [each.x for each in found])]
    table += _estimate_columns(y.name, y, [each.y for each in found])
    return Readings(
        Contents(["Kind", x.title, interval, y.title, interval], rows),
        table,
        [(each.x.value, each.y.value) for each in found],
    )
