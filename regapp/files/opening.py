"""From one or more tables to a project."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from regapp.data import notation
from regapp.data.column import Column
from regapp.data.read_options import ReadOptions
from regapp.errors import FileError, UserError
from regapp.files.origin import Origin
from regapp.files.reading import Doubt, Table
from regapp.project.columns import with_choice, with_crossed_groups, with_expression
from regapp.project.project import Project, ReadOff, Source
from regapp.project.series import WEIGHT_RULES, ColumnChoice
from regapp.project.tables import (
    files_held_out,
    namesakes,
    positions_in,
    project_of,
    stacked,
    with_columns_beside,
    with_table,
    with_test_rows,
)

MOST_RENAMINGS_LISTED = 3


@dataclass(frozen=True)
class ColumnNames:
    """Columns as a user names them: each a name, col1, col2, … or an expression. What is empty keeps its default."""

    inputs: Sequence[str] = ()
    outputs: Sequence[str] = ()
    by: str | None = None
    weights: str | None = None
    sd: str | None = None
    sd_x: str | None = None

    def or_those_of(self, project: Project) -> "ColumnNames":
        """With the project's columns wherever these name none."""
        choice = project.choice

        def name(key: int | None) -> str | None:
            column = None if key is None else project.sheet.columns[key]
            return (column.file_name or column.name) if column else None

        weights, sd = self.weights, self.sd
        if not (weights or sd):
            sd = name(choice.weights) if choice.weights_are_sd else None
            weights = None if sd else choice.weight_rule or name(choice.weights)
        by = name(choice.by) if len(project.source.paths) < 2 else None
        inputs, outputs = ([name(key) or "" for key in keys] for keys in (choice.inputs, choice.outputs))
        return ColumnNames(
            self.inputs or inputs, self.outputs or outputs, self.by or by, weights, sd, self.sd_x or name(choice.sd_x)
        )


@dataclass(frozen=True, eq=False)
class TableSet:
    """The tables of one or more files by name, and the reason for each file that gave none."""

    tables: Mapping[str, Table]
    source: Source
    failures: Mapping[str, str] = field(default_factory=dict)
    renamings: tuple[str, ...] = ()
    """A sentence for each column that was matched by its place."""

    @classmethod
    def of(cls, origins: Sequence[Origin], options: ReadOptions) -> "TableSet":
        """Raises FileError only if no file can be read."""
        tables, failures = {}, {}
        for name, origin in zip(_distinct_names(origins), origins, strict=True):
            try:
                tables[name] = origin.read(options)
            except FileError as error:
                failures[name] = str(error)
        if not tables:
            raise FileError(next(iter(failures.values())))
        paths = tuple(str(each.path.absolute()) for each in origins if each.path)
        name = origins[0].name if len(origins) == 1 else f"{len(origins)} files"
        first, renamings = next(iter(tables.values())), []
        for file, table in tables.items():
            if (place := _sole_difference(first, table)) is not None:
                ours, theirs = first.columns[place].name, table.columns[place]
                renamings.append(f"“{theirs.name}” in {file} is taken for “{ours}”, which stands in its place.")
                columns = (*table.columns[:place], replace(theirs, name=ours), *table.columns[place + 1 :])
                tables[file] = replace(table, columns=columns)
        if len(renamings) > MOST_RENAMINGS_LISTED:
            renamings[1:] = [f"So is the column in that place in {len(renamings) - 1} more files."]
        return cls(tables, Source(name, paths, options), failures, tuple(renamings))

    @property
    def first(self) -> Table:
        return next(iter(self.tables.values()))

    @property
    def has_several_files(self) -> bool:
        return len(self.tables) + len(self.failures) > 1

    def columns(self) -> Sequence[Column]:
        """With several files, the last names the file."""
        if not self.has_several_files:
            return self.first.columns
        return stacked({name: table.columns for name, table in self.tables.items()})

    def project(self) -> Project:
        """With the default columns, and a series for each file."""
        columns, (x, y) = self.columns(), self.first.default_xy()
        project = project_of(columns, ColumnChoice((x,), (y,)), self.source)
        by = self.first.series_column
        return project if by is None and not self.has_several_files else self.grouped(project, by)

    def carrying(self, old: Project) -> Project:
        """The analysis of `old` on these tables. Raises UserError if they lack a column that it needs."""
        if old.source.paths != self.source.paths:
            old = replace(old, drawn=(), read_off=ReadOff())
        by = old.choice.by
        if len(old.source.paths) > 1 and not self.has_several_files:
            return with_table(with_choice(old, replace(old.choice, by=None)), self.columns(), self.source)
        project = with_table(old, self.columns(), self.source)
        return self.grouped(project, by) if self.has_several_files and len(old.source.paths) < 2 else project

    def grouped(self, project: Project, by: int | None) -> Project:
        """The project with a series for each group in a column, and for each file if there are several."""
        if self.has_several_files:
            files = next(key for key, each in project.sheet.columns.items() if each.categories == tuple(self.tables))
            project, by = (project, files) if by in (None, files) else with_crossed_groups(project, files, by)
        return with_choice(project, replace(project.choice, by=by))

    def doubt(self, project: Project, columns: Iterable[int]) -> Doubt | None:
        """The first doubt about how any of these columns was read."""
        ids = list(columns)
        doubts = (table.doubt(positions_in(project, table.columns, ids)) for table in self.tables.values())
        return next(filter(None, doubts), None)

    def require_no_doubt(self, project: Project) -> None:
        """For those who cannot be asked."""
        if doubt := self.doubt(project, project.columns_in_use):
            raise FileError(doubt.message)

    def notes(self, project: Project) -> list[str]:
        """The rules that changed a value in the columns in use."""
        notes = (
            table.notes_for(positions_in(project, table.columns, project.columns_in_use))
            for table in self.tables.values()
        )
        return [*self.renamings, *dict.fromkeys(note for each in notes for note in each)]

    def lacking(self, project: Project) -> dict[str, str]:
        """Among several files, the reason for each that has no column like one of those being fitted."""
        if not self.has_several_files:
            return {}
        columns, reasons = project.sheet.columns, {}
        fitted = (source for key in project.roles.used for source in sorted(project.sheet.sources(key)))
        wanted = {key: columns[key] for key in fitted if not columns[key].formula}
        for name, table in self.tables.items():
            if missing := [key for key in wanted if key not in namesakes(wanted, table.columns)]:
                reasons[name] = f"{name} has no column “{wanted[missing[0]].title}” like that of the first file."
        return reasons

    def group_columns(self, project: Project) -> list[int]:
        """The ids of the columns that label groups."""
        ids = self.ids_by_position(project)
        return [ids[position] for position in self.first.group_columns if position in ids]

    def ids_by_position(self, project: Project) -> dict[int, int]:
        """The project's id for each column of the first table."""
        return {position: key for key, position in namesakes(project.sheet.columns, self.first.columns).items()}


def with_added_columns(project: Project, origin: Origin) -> Project:
    """The project with another table's columns beside its own."""
    table = origin.read(ReadOptions())
    if doubt := table.doubt(table.usable):
        raise FileError(f"{doubt.question} Open {origin.name} by itself to say which, or write it plainly.")
    columns = [each for each in table.columns if not each.is_empty]
    if len(table.usable) == 2 and table.default_xy()[0] == len(table.columns) - 1:
        # The reader has made up a row counter to plot a lone column against.
        columns.pop()
    return with_columns_beside(project, columns)


def with_test_file(project: Project, origin: Origin) -> Project:
    """The project with another file's rows held out. It is read with the same separator and marks."""
    tables = TableSet.of([origin], replace(project.source.options, header_row=None, sheet=None, table=None))
    tables.require_no_doubt(project)
    source = replace(project.source, test_paths=(*files_held_out(project), *tables.source.paths))
    return replace(with_test_rows(project, tables.columns(), origin.name), source=source)


def with_named_columns(project: Project, names: ColumnNames, tables: TableSet | None, by_default: bool) -> Project:
    """`by_default` says that the project's x and y are only the reader's guess, which gives way to any named column."""

    def column(text: str, as_label: bool = False) -> int:
        nonlocal project
        project, key = _named(project, text, tables, as_label)
        return key

    inputs, outputs = tuple(map(column, names.inputs)), tuple(dict.fromkeys(map(column, names.outputs)))
    by = column(names.by, as_label=True) if names.by else None
    rule = _weight_rule(project, names.weights)
    errors = [text for text in (names.sd, None if rule else names.weights, names.sd_x) if text]
    if tables and by_default:
        named = {*inputs, *outputs, *map(column, (text for text in errors if _is_own_name(project, text)))}
        taken = {source for key in named for source in project.sheet.sources(key)} | {by}
        inputs, outputs = _with_defaults(tables.first, inputs, outputs, taken)
    choice = replace(project.choice, inputs=inputs or project.choice.inputs, outputs=outputs or project.choice.outputs)
    # From here on, x and y in an expression mean these.
    project = with_choice(project, choice)
    if names.weights or names.sd:
        weights = None if rule else column(names.weights or names.sd or "")
        choice = replace(choice, weights=weights, weights_are_sd=bool(names.sd), weight_rule=rule)
    if names.sd_x:
        choice = replace(choice, sd_x=column(names.sd_x))
    project = with_choice(project, choice)
    if by is None:
        return project
    return tables.grouped(project, by) if tables else with_choice(project, replace(choice, by=by))


def _named(project: Project, text: str, tables: TableSet | None, as_label: bool) -> tuple[Project, int]:
    """A column's own name wins over an expression."""
    if not tables and re.fullmatch(r"col\d{1,9}", text) and not _is_own_name(project, text):
        key = int(text.removeprefix("col")) - 1
        if key in project.sheet.columns:
            return project, key
    if tables and (position := tables.first.index_of(text)) is not None:
        if not as_label:
            tables.first.find(text)  # It says why, if the column holds no numbers.
        return project, tables.ids_by_position(project)[position]
    try:
        return with_expression(project, text)
    except UserError:
        if any(sign in text for sign in "+*/^(") and not text.rstrip().endswith("]"):
            raise
    listed = notation.listed([each.name for each in project.shown_columns.values()])
    raise FileError(f"There is no column '{text}' in {project.source.name or 'the project'}; its columns are {listed}.")


def _is_own_name(project: Project, text: str) -> bool:
    return any(each.name.casefold() == text.casefold() for each in project.sheet.columns.values())


def _weight_rule(project: Project, text: str | None) -> str:
    """The rule that the text spells, unless the table has a column of its own that the text could mean."""
    rule = "".join((text or "").split()).replace("^2", "²").replace("**2", "²")
    if rule not in WEIGHT_RULES or _is_own_name(project, text or ""):
        return ""
    letter = rule[2]
    chosen = project.choice.outputs if letter == "y" else project.choice.inputs
    others = [each.name for key, each in project.sheet.columns.items() if key not in chosen]
    return "" if letter in others else rule


def _with_defaults(
    table: Table, inputs: tuple[int, ...], outputs: tuple[int, ...], taken: set[int | None]
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """In a new project, ids are positions."""
    x, y = table.default_xy()

    def first_free(*preferred: int) -> tuple[int]:
        for position in (*preferred, *table.usable):
            if position not in taken:
                taken.add(position)
                return (position,)
        raise FileError(f"{table.source} has too few columns of numbers for this fit.")

    return inputs or first_free(x, y), outputs or first_free(y, x)


def _sole_difference(first: Table, other: Table) -> int | None:
    """The place of the one column that two tables name differently, as when each file's y bears its sample's name."""
    matched = namesakes(dict(enumerate(first.columns)), other.columns)
    unmatched = [place for place in range(len(first.columns)) if place not in matched]
    if len(first.columns) != len(other.columns) or len(unmatched) != 1 or any(a != b for a, b in matched.items()):
        return None

    def kind(column: Column) -> object:
        return column.unit, column.name.removeprefix(column.short_name), column.is_date, column.is_text

    return unmatched[0] if kind(first.columns[unmatched[0]]) == kind(other.columns[unmatched[0]]) else None


def _distinct_names(origins: Sequence[Origin]) -> list[str]:
    """Each file's name, with its folder where names repeat, and a number where those do too."""
    names = [each.name for each in origins]
    if len(set(names)) < len(names):
        names = [Path(*each.path.absolute().parts[-2:]).as_posix() if each.path else each.name for each in origins]
    return [name if names.count(name) == 1 else f"{name} ({number})" for number, name in enumerate(names, 1)]
