"""The open project, and the one door through which it changes."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from regapp.arrays import NO_ROWS, Ints
from regapp.data.sheet import DELETED, Edit, Roles
from regapp.document.history import History, State, Step
from regapp.files.project import Pin, Project
from regapp.files.reading import Table
from regapp.fitting.model import AUTO, Model

# Tables that are only there to undo an Open are given up beyond this many cells.
MOST_CELLS_IN_HISTORY = 12_000_000


class Document(QObject):
    table_changed = Signal()
    """Other columns, or other roles for them. Comes before data_changed."""
    data_changed = Signal()
    model_changed = Signal()
    view_changed = Signal()
    pins_changed = Signal()
    selection_changed = Signal()
    changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._state = State(Project())
        self.history = History()
        self.selection: Ints = NO_ROWS
        self._gesture: Step | None = None

    @property
    def project(self) -> Project:
        return self._state.project

    @property
    def table(self) -> Table | None:
        """The account of the file's reading, unless the data came from elsewhere."""
        return self._state.table

    @property
    def path(self) -> Path | None:
        """The project file, once there is one."""
        return self._state.saved.path

    @property
    def has_own_work(self) -> bool:
        """Whether the project on screen holds work that no file does."""
        return self._state.is_unsaved

    @property
    def is_unsaved(self) -> bool:
        """As has_own_work, or work that an Open or Clear has left in the undo history."""
        return self.has_own_work or self._state.saved.covers_work

    def edit(self, edit: Edit, in_gesture: bool = False) -> None:
        """The edits of a gesture are undone together; `end_gesture` closes it."""
        sheet, inverse = self.project.sheet.applying(edit)
        if not (in_gesture and self._gesture):
            self._gesture = self.history.push(Step(edit.name))
        self._gesture.add(inverse)
        self._gesture = self._gesture if in_gesture else None
        self._show(replace(self._state, project=replace(self.project, sheet=sheet)))

    def end_gesture(self) -> None:
        self._gesture = None

    def cancel_gesture(self) -> None:
        if self._gesture:
            self.undo()
            self.history.forget_redo()

    @property
    def in_gesture(self) -> bool:
        return self._gesture is not None

    def undo(self) -> None:
        self._gesture = None
        self._show(self.history.undo(self._state))

    def redo(self) -> None:
        self._gesture = None
        self._show(self.history.redo(self._state))

    def would_forget_work(self) -> bool:
        """Whether opening something else now would put unsaved work beyond undo."""
        return self.is_unsaved and self._cells_kept() > MOST_CELLS_IN_HISTORY

    def open(self, name: str, state: State) -> None:
        """Replaces everything. It can be undone unless the tables that this would keep are too large."""
        self._gesture = None
        if self._cells_kept() > MOST_CELLS_IN_HISTORY:
            self.history = History()
        else:
            state.saved.covers_work = self.is_unsaved
            self.history.push(Step(name, state=self._state))
        self._show(state)

    def change(self, name: str, table: Table | None = None, **fields: Any) -> None:
        """An undoable change to fields of the project."""
        self._gesture = None
        before = {field: getattr(self.project, field) for field in fields}
        self.history.push(Step(name, fields=before, table=self.table if table else None))
        self._show(replace(self._state, project=replace(self.project, **fields), table=table or self.table))

    def set_roles(self, roles: Roles, table: Table | None = None, **fields: Any) -> None:
        project = self.project
        if (roles.inputs, roles.y) != (project.roles.inputs, project.roles.y):
            fields["view"] = replace(project.view, x_range=None, y_range=None, along=0, held=())
        # A τ in one column's units means nothing in another's.
        if roles.inputs != project.roles.inputs and project.model.knob == "tau":
            fields["model"] = project.model.with_complexity(AUTO)
        if roles != project.roles or table:
            self.change("Choose Columns", table, roles=roles, **fields)

    def set_pins(self, name: str, pins: tuple[Pin, ...]) -> None:
        self.change(name, pins=pins)

    def set_model(self, model: Model[Any]) -> None:
        self._show(replace(self._state, project=replace(self.project, model=model)))

    def set_view(self, **changes: Any) -> None:
        self._show(
            replace(self._state, project=replace(self.project, view=replace(self.project.view, **changes)))
        )

    def select(self, rows: Ints) -> None:
        if len(rows) or len(self.selection):
            self.selection = rows
            self.selection_changed.emit()

    def mark_selection(self, name: str, status: int | None) -> None:
        if len(self.selection):
            self.edit(self.project.sheet.marking(name, self.selection, status))
            self.select(NO_ROWS)

    def add_points(
        self, name: str, values: Mapping[int, Any], count: int = 1, in_gesture: bool = False
    ) -> None:
        """Inputs and weights that `values` lacks get their held or typical value."""
        project = self.project
        defaults: dict[int, Any] = dict(zip(project.roles.inputs, project.held, strict=True))
        if project.roles.weights is not None:
            defaults[project.roles.weights] = project.sheet.typical(project.roles.weights)
        self.edit(project.sheet.adding(name, count, defaults | dict(values)), in_gesture)

    def saver(self) -> Callable[[Path], None]:
        """Call the result with the path once the project as it is now has been written there."""
        state = self._state

        def saved(path: Path) -> None:
            state.saved.path, state.saved.project, state.saved.covers_work = path, state.project, False
            self.changed.emit()

        return saved

    def _cells_kept(self) -> int:
        sheets = [self.project.sheet, *self.history.sheets()]
        columns = {
            id(column.values): column for sheet in sheets for column in sheet.columns if not column.is_empty
        }
        return sum(len(column.values) for column in columns.values())

    def _show(self, state: State) -> None:
        old, new = self.project, state.project
        self._state = state
        other_table = new.sheet.columns is not old.sheet.columns or new.roles != old.roles
        selection = NO_ROWS if other_table else self.selection[: self.selection.searchsorted(new.sheet.size)]
        if len(selection) and new.sheet.status.rows is not old.sheet.status.rows:
            selection = selection[new.sheet.status_at(selection) != DELETED]
        deselected = len(selection) != len(self.selection)
        self.selection = selection if deselected else self.selection
        for happened, signal in (
            (other_table, self.table_changed),
            (other_table or new.sheet is not old.sheet, self.data_changed),
            (new.model != old.model, self.model_changed),
            (new.view != old.view, self.view_changed),
            (new.pins is not old.pins, self.pins_changed),
            (deselected, self.selection_changed),
            (True, self.changed),
        ):
            if happened:
                signal.emit()
