"""Makes a document's state from files or pasted cells. It runs off the GUI thread."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from regapp.data.column import Column
from regapp.data.read_options import ReadOptions
from regapp.document.history import Saved, State
from regapp.errors import UserError
from regapp.files.atomic import stamp_of
from regapp.files.opening import TableSet
from regapp.files.origin import Origin
from regapp.files.project_file import load_project
from regapp.fitting.linear.polynomial import Polynomial
from regapp.project.columns import with_choice
from regapp.project.project import Project, ReadOff
from regapp.project.series import ColumnChoice
from regapp.project.style import PlotStyle

# The names that the reader and the blank canvas give say nothing of what a column holds.
GENERIC_NAMES = {"x", "y", "col1", "col2"}


def project_state(path: Path) -> State:
    stamp, project = stamp_of(path), load_project(path)
    return State(project, saved=Saved(project, path, stamp))


def opened_state(origins: Sequence[Origin], old: Project, options: ReadOptions) -> State:
    """A table with the same columns as the last keeps its analysis. Any other gets its defaults, on Auto."""
    tables = TableSet.of(origins, options)
    names = {old.sheet.columns[key].name for key in old.choice.used}
    project = None
    if old.source.paths and not names <= GENERIC_NAMES:
        project = _carried(tables, old)
    if project is None:
        # An equation or peaks say something of the old data's shape, which need not hold for the new.
        is_particular = old.model.is_typed or old.model.searches
        project = replace(tables.project(), model=Polynomial() if is_particular else type(old.model)())
    return State(project, tables, Saved(project if tables.source.paths else None), tuple(origins))


def reread_state(
    origins: Sequence[Origin], old: State, options: ReadOptions, choice: ColumnChoice | None = None
) -> State:
    """The same analysis on the table as it is now. Edits are kept only to go on with another `choice`."""
    tables, before = TableSet.of(origins, options), old.project
    if options == before.source.options:
        project = tables.carrying(before)
    else:
        # Other options may well make other columns.
        project = _carried(tables, before) or replace(tables.project(), model=before.model.for_other_inputs())
    if choice and {*choice.used, *before.choice.used} <= project.sheet.columns.keys():
        if all(_same(project.sheet.columns[key], before.sheet.columns[key]) for key in before.choice.used):
            project = replace(project, sheet=replace(before.sheet, columns=project.sheet.columns))
        project = with_choice(project, choice)
    if old.saved.path:
        return State(project, tables, replace(old.saved), tuple(origins))
    on_disk = replace(project, sheet=project.sheet.reverted(), kept=(), drawn=(), read_off=ReadOff(), style=PlotStyle())
    return State(project, tables, Saved(on_disk if tables.source.paths else None), tuple(origins))


def _carried(tables: TableSet, old: Project) -> Project | None:
    try:
        return tables.carrying(old)
    except UserError:
        return None


def _same(first: Column, second: Column) -> bool:
    return first.origin == second.origin and np.array_equal(first.values, second.values, equal_nan=True)
