"""The open project, and the one door through which it changes."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from regapp.arrays import NO_ROWS, Ints
from regapp.data.sheet import DELETED, Edit, Roles
from regapp.document.history import History, State, Step
from regapp.files.origin import Origin
from regapp.files.reading import Table
from regapp.fitting.linear.polynomial import Polynomial
from regapp.fitting.model import Model
from regapp.project.project import Pin, Project, View

# Tables that are only there to undo an Open are given up beyond this many cells.
MOST_CELLS_IN_HISTORY = 12_000_000


class Document(QObject):
    table_changed = Signal()
    """Other columns, or other roles for them. Comes before data_changed."""
    data_changed = Signal()
    model_changed = Signal()
    view_changed = Signal()
    options_changed = Signal()
    """As view_changed, but not for a mere pan or zoom."""
    pins_changed = Signal()
    selection_changed = Signal()
    changed = Signal()
    opened = Signal()
    interrupted = Signal()
    """Something other than an edit is about to change the data, so any drag must end."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._state = State(Project(model=Polynomial(degree=1)))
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
    def origin(self) -> Origin | None:
        """Where the table can be read again."""
        path = self.project.source.path
        return self._state.origin or (Origin(Path(path)) if path else None)

    @property
    def name(self) -> str:
        return self._state.name

    @property
    def stem(self) -> str:
        """The start of a name for a file made from this."""
        name = Path(self.name).stem if self.path or self.project.source.path else self.name.split(" (")[0].lower()
        return "_".join(name.split())

    @property
    def choices(self) -> list[tuple[int, str]]:
        """The index and title of each column that a fit could use."""
        usable = {*self.project.roles.used, *(self.table.usable if self.table else ())}
        columns = enumerate(self.project.sheet.columns)
        return [(index, each.title) for index, each in columns if index in usable or not each.is_empty]

    @property
    def path(self) -> Path | None:
        """The project file, once there is one."""
        return self._state.saved.path

    @property
    def has_own_work(self) -> bool:
        """Whether the project on screen holds work that no file does."""
        return self._state.is_unsaved

    @property
    def unsaved_states(self) -> list[State]:
        """As has_own_work, with those that an Open or Clear has left for Undo to bring back."""
        return [state for state in (*self.history.states(), self._state) if state.is_unsaved]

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

    def undo(self) -> None:
        self._interrupt()
        self._show(self.history.undo(self._state))

    def redo(self) -> None:
        self._interrupt()
        self._show(self.history.redo(self._state))

    def would_forget_work(self) -> bool:
        """Whether opening something else now would put unsaved work beyond undo."""
        return bool(self.unsaved_states) and self._cells_kept() > MOST_CELLS_IN_HISTORY

    def open(self, name: str, state: State) -> None:
        """Replaces everything. It can be undone unless the tables that this would keep are too large."""
        self._interrupt()
        if self._cells_kept() > MOST_CELLS_IN_HISTORY:
            self.history = History()
        else:
            self.history.push(Step(name, state=self._state))
        self._show(state)
        self.opened.emit()

    def change(self, name: str, **fields: Any) -> None:
        """An undoable change to fields of the project."""
        self._interrupt()
        self.history.push(Step(name, fields={field: getattr(self.project, field) for field in fields}))
        self._show(replace(self._state, project=replace(self.project, **fields)))

    def revert(self) -> None:
        self.change("Revert to File", sheet=self.project.sheet.reverted())

    def set_roles(self, roles: Roles) -> None:
        if changes := self.project.changes_for(roles):
            self.change("Choose Columns", **changes)

    def set_pins(self, name: str, pins: tuple[Pin, ...]) -> None:
        self.change(name, pins=pins)

    def set_model(self, model: Model[Any]) -> None:
        self._show(replace(self._state, project=replace(self.project, model=model)))

    def choose_model(self, model: Model[Any]) -> None:
        """Another kind of model, with the options of the present one that apply to it."""
        present = self.project.model
        shared = [name for name in ("robust", "intercept", "ridge") if hasattr(present, name) and hasattr(model, name)]
        self.set_model(replace(model, **{name: getattr(present, name) for name in shared}))

    def set_display(self, name: str, on: bool) -> None:
        """Sets a switch of the view. An axis that changes its scale shows the whole data again."""
        self.set_view(**{name: on}, **({f"{name[-1]}_range": None} if name.startswith("log_") else {}))

    def set_view(self, **changes: Any) -> None:
        self._show(replace(self._state, project=replace(self.project, view=replace(self.project.view, **changes))))

    def select(self, rows: Ints) -> None:
        if len(rows) or len(self.selection):
            self.selection = rows
            self.selection_changed.emit()

    def mark_selection(self, name: str, status: int | None) -> None:
        if len(self.selection):
            self.edit(self.project.sheet.marking(name, self.selection, status))
            self.select(NO_ROWS)

    def add_points(self, name: str, values: Mapping[int, Any], count: int = 1, in_gesture: bool = False) -> None:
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
            state.saved.path, state.saved.project = path, state.project
            self.changed.emit()

        return saved

    def _interrupt(self) -> None:
        self._gesture = None
        self.interrupted.emit()

    def _cells_kept(self) -> int:
        sheets = [self.project.sheet, *(state.project.sheet for state in self.history.states())]
        columns = {id(column.values): column for sheet in sheets for column in sheet.columns if not column.is_empty}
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
            (_options(new.view) != _options(old.view), self.options_changed),
            (new.pins is not old.pins, self.pins_changed),
            (deselected, self.selection_changed),
            (True, self.changed),
        ):
            if happened:
                signal.emit()


def _options(view: View) -> View:
    return replace(view, x_range=None, y_range=None)
