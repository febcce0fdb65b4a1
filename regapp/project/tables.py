"""Brings other tables into a project: in place of its own, beside it, or under it. Columns are matched by name."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from regapp.arrays import Floats
from regapp.data import notation
from regapp.data.column import MICROSECONDS_PER_DAY, Column
from regapp.data.sheet import DELETED, HELD_OUT, Sheet
from regapp.errors import UserError
from regapp.project.columns import with_choice
from regapp.project.project import Project, Source
from regapp.project.series import ColumnChoice


def project_of(columns: Sequence[Column], choice: ColumnChoice, source: Source) -> Project:
    """A new project, in which each column's id is its position."""
    return with_choice(Project(Sheet.of(columns), choice, source=source), choice)


def with_table(old: Project, columns: Sequence[Column], source: Source) -> Project:
    """The analysis of `old` on another table. Raises UserError if that lacks a column that the analysis needs."""
    places = namesakes(old.sheet.columns, columns)
    ids = {position: key for key, position in places.items()}
    next_id = max(old.sheet.columns) + 1
    by_id = {}
    for position, column in enumerate(columns):
        key = ids.get(position, next_id + position)
        if position in ids and old.sheet.columns[key].file_name:
            column = replace(column, name=old.sheet.columns[key].name, file_name=column.name)
        by_id[key] = column
    sheet = Sheet(by_id, len(columns[0].values))
    for key, column in old.sheet.columns.items():
        if column.formula and all(each in sheet.columns for each in column.formula.inputs):
            sheet = sheet.with_computed(column.name, column.formula, column.is_helper, key)[0]
    for key in old.columns_in_use:
        if key not in sheet.columns:
            raise UserError(
                f"{source.name} has no column like “{_lacking(old.sheet, sheet, key)}”, which the analysis uses."
            )

    def shift(key: int) -> float:
        """Dates count from their column's first, which may have changed."""
        return ((old.sheet.columns[key].origin or 0) - (sheet.columns[key].origin or 0)) / MICROSECONDS_PER_DAY

    rules, x_shift = old.rules, shift(old.choice.inputs[0])
    if rules.x_range:
        rules = replace(rules, x_range=(rules.x_range[0] + x_shift, rules.x_range[1] + x_shift))
    drawn = tuple(
        replace(each, x=each.x + shift(each.x_column), y=each.y + shift(each.y_column))
        for each in old.drawn
        if {each.x_column, each.y_column} <= sheet.columns.keys()
    )
    kept = tuple(
        each for each in old.kept if {*each.series.roles.used, each.series.by} - {None} <= sheet.columns.keys()
    )
    view = replace(old.view, x_range=None, y_range=None, lens_at=None, held=())
    project = replace(old, sheet=sheet, rules=rules, kept=kept, drawn=drawn, view=view, source=source)
    project.condition  # noqa: B018 (it raises if the filter names a label that this table lacks)
    return with_choice(project, old.choice)


def positions_in(project: Project, columns: Sequence[Column], ids: Iterable[int]) -> list[int]:
    """Where the file's columns behind these ids stand in a table that the project was read from."""
    places = namesakes(project.sheet.columns, columns)
    sources = dict.fromkeys(source for key in ids for source in sorted(project.sheet.sources(key)))
    return [places[source] for source in sources if source in places]


def with_columns_beside(project: Project, columns: Sequence[Column]) -> Project:
    """Adds these columns row for row, which needs the same number of rows."""
    sheet = project.sheet
    rows = np.delete(np.arange(sheet.size), sheet.rows_with(DELETED))
    count = len(columns[0].values)
    if count == sheet.file_rows:
        rows = np.arange(count)
    if count != len(rows):
        raise UserError(
            f"The new columns have {notation.count(count, 'row')}, but the table has {len(rows):,}, "
            "so it is not clear which belong together."
        )
    in_file = rows < sheet.file_rows
    for column in columns:
        taken = {each.name for each in sheet.columns.values()}
        names = (column.name, *(f"{column.name} ({number})" for number in range(2, len(taken) + 3)))
        values = np.full(sheet.file_rows, np.nan)
        values[rows[in_file]] = column.values[in_file]
        sheet, key = sheet.with_column(replace(column, name=next(n for n in names if n not in taken), values=values))
        sheet = sheet.applying(sheet.setting("", rows[~in_file], {key: column.values[~in_file]}))[0]
    return replace(project, sheet=sheet)


def with_test_rows(project: Project, columns: Sequence[Column], name: str) -> Project:
    """Adds another table's rows, held out from the fit."""
    sheet = project.sheet
    places = namesakes(sheet.columns, columns)
    values = {key: values_as(sheet.columns[key], columns[position]) for key, position in places.items()}
    count = len(columns[0].values)
    rows = np.arange(sheet.size, sheet.size + count)
    edit = sheet.setting("", rows, values)
    for key in (
        *project.choice.inputs,
        *project.choice.outputs,
        *(() if project.choice.by is None else (project.choice.by,)),
    ):
        if key not in edit.changes or np.isnan(edit.changes[key][1].values).all():
            raise UserError(f"{name} has no values for “{sheet.columns[key].name}”, which the fit uses.")
    sheet = sheet.applying(edit)[0]
    return replace(project, sheet=sheet.applying(sheet.marking("", rows, HELD_OUT))[0])


def files_held_out(project: Project) -> tuple[str, ...]:
    """The paths of the files that gave test rows, while any of those rows are still there."""
    sheet = project.sheet
    return project.source.test_paths if (sheet.rows_with(HELD_OUT) >= sheet.file_rows).any() else ()


def stacked(tables: Mapping[str, Sequence[Column]]) -> list[Column]:
    """Several files' tables, one under another, with the columns of the first and a last one that names the file."""
    first = next(iter(tables.values()))
    matches = [namesakes(dict(enumerate(first)), each) for each in tables.values()]
    counts = [len(each[0].values) for each in tables.values()]
    columns = []
    for key, column in enumerate(first):
        others = [
            each[places[key]] if key in places else None for each, places in zip(tables.values(), matches, strict=True)
        ]
        if column.is_text:
            labels = dict.fromkeys(label for each in others if each for label in each.categories or ())
            column = replace(column, categories=tuple(labels))
        if not column.is_empty:
            pieces = [
                values_as(column, each) if each else np.full(n, np.nan) for each, n in zip(others, counts, strict=True)
            ]
            columns.append(replace(column, values=np.concatenate(pieces)))
        else:
            columns.append(replace(column, values=np.broadcast_to(np.nan, sum(counts))))
    files = np.repeat(np.arange(len(counts), dtype=float), counts)
    name = "file" if all(each.name != "file" for each in first) else "source file"
    return [*columns, Column(name, files, categories=tuple(tables))]


def values_as(ours: Column, theirs: Column) -> Floats:
    """Another column's values in the terms of this one, which has its own first date or list of labels."""
    if theirs.categories is not None:
        codes = np.array([*(ours.codes.get(label, np.nan) for label in theirs.categories), np.nan])
        return codes[np.nan_to_num(theirs.values, nan=-1).astype(np.intp)]
    return ours.from_dates(theirs.to_dates(theirs.values)) if ours.is_date else theirs.values


def namesakes(ours: Mapping[int, Column], theirs: Sequence[Column]) -> dict[int, int]:
    """For each of our columns that the other table has too, its position there."""

    def key(column: Column) -> tuple[str, str]:
        return "".join((column.file_name or column.name).casefold().split()), column.unit

    unmatched: dict[tuple[str, str], list[int]] = {}
    for position, column in enumerate(theirs):
        unmatched.setdefault(key(column), []).append(position)
    places = {}
    for column_id, column in ours.items():
        if not column.formula and (positions := unmatched.get(key(column))):
            other = theirs[position := positions.pop(0)]
            if column.is_empty or other.is_empty or (column.is_date, column.is_text) == (other.is_date, other.is_text):
                places[column_id] = position
    return places


def _lacking(old: Sheet, new: Sheet, key: int) -> str:
    """The name of the file's column for want of which this one is gone."""
    column = old.columns[key]
    gone = [each for each in (column.formula.inputs if column.formula else ()) if each not in new.columns]
    return _lacking(old, new, gone[0]) if gone else column.file_name or column.title
