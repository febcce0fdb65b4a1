"""Makes a document's state from a file or pasted cells. It runs off the GUI thread."""

from dataclasses import replace
from typing import Any

import numpy as np

from regapp.data.column import Column
from regapp.data.sheet import Roles, Sheet
from regapp.document.history import Saved, State
from regapp.files.origin import Origin
from regapp.files.reading import ReadOptions
from regapp.fitting.linear.polynomial import Polynomial
from regapp.fitting.model import Model
from regapp.project.project import Project, Source


def table_state(origin: Origin, model: Model[Any], options: ReadOptions) -> State:
    """With the table's default columns, and a model of this kind on Auto."""
    table = origin.read(options)
    x, y = table.default_xy()
    source = Source(origin.name, str(origin.path.absolute()) if origin.path else "", options)
    project = Project(
        Sheet.of(table.columns), Roles((x,), y), type(model)() if model.tuning_setting else Polynomial(), source=source
    )
    return State(project, table, Saved(project if origin.path else None), origin)


def reread_state(origin: Origin, old: Project, options: ReadOptions, roles: Roles | None = None) -> State:
    """Keeps all of `old` that still applies. Its edits are kept only to go on with other `roles`."""
    state = table_state(origin, old.model, options)
    fresh, wanted = state.project, roles or old.roles
    columns = fresh.sheet.columns
    assert state.table
    if not all(
        index in state.table.usable and columns[index].name == old.sheet.columns[index].name for index in wanted.used
    ):
        return state
    view = replace(old.view, x_range=None, y_range=None)
    project = replace(old, sheet=fresh.sheet, source=fresh.source, view=view)
    project = replace(project, **project.changes_for(wanted))
    state = replace(state, project=project, saved=Saved(replace(project, pins=()) if origin.path else None))
    if roles and all(_same(columns[index], old.sheet.columns[index]) for index in old.roles.used):
        return replace(state, project=replace(project, sheet=replace(old.sheet, columns=columns)))
    return state


def _same(first: Column, second: Column) -> bool:
    return first.origin == second.origin and np.array_equal(first.values, second.values, equal_nan=True)
