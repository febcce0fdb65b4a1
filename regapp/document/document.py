"""The open project, and the one door through which it changes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import Enum, auto
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from regapp.arrays import NO_ROWS, Ints
from regapp.data.sheet import DELETED, Edit, Sheet
from regapp.document.history import History, Saved, State, Step
from regapp.files.atomic import Stamp
from regapp.files.opening import TableSet
from regapp.files.origin import Origin
from regapp.fitting.linear.polynomial import Polynomial
from regapp.fitting.model import Model
from regapp.project.project import Project
from regapp.project.series import Series
from regapp.project.view import View

# Tables that are only there to undo an Open are given up beyond this many cells.
MOST_CELLS_IN_HISTORY = 12_000_000


class Gesture(Enum):
    """Changes of one name that are made in one gesture are undone together. `Document.end_gesture` closes it."""

    NONE = auto()
    DRAG = auto()
    TYPING = auto()


@dataclass
class _OpenStep:
    """The step of the gesture in progress, with the sheet before it and the rows that it has touched."""

    step: Step
    gesture: Gesture
    before: Sheet
    touched: dict[int, list[Ints]] = field(default_factory=dict)


class Document(QObject):
    table_changed = Signal()
    """Other columns, or another choice among them. Comes before data_changed."""
    data_changed = Signal()
    """Other points, in the sheet or through the series and the rules on rows."""
    series_changed = Signal()
    model_changed = Signal()
    view_changed = Signal()
    options_changed = Signal()
    """As view_changed, but not for a mere pan or zoom."""
    kept_changed = Signal()
    style_changed = Signal()
    selection_changed = Signal()
    changed = Signal()
    opened = Signal()
    interrupted = Signal()
    """Something other than a gesture is about to change the project, so any drag must end."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._state = State(Project(model=Polynomial(degree=1)))
        self.history = History()
        self.selection: Ints = NO_ROWS
        self._open: _OpenStep | None = None

    @property
    def project(self) -> Project:
        return self._state.project

    @property
    def state(self) -> State:
        return self._state

    @property
    def tables(self) -> TableSet | None:
        """The account of the files' reading, unless the data came from elsewhere."""
        return self._state.tables

    @property
    def origins(self) -> tuple[Origin, ...]:
        """Where the tables can be read again."""
        return self._state.origins or tuple(Origin(Path(path)) for path in self.project.source.paths)

    @property
    def name(self) -> str:
        return self._state.name

    @property
    def stem(self) -> str:
        """The start of a name for a file made from this."""
        name = Path(self.name).stem if self.path or self.project.source.paths else self.name.split(" (")[0].lower()
        return "_".join(name.split())

    @property
    def path(self) -> Path | None:
        """The project file, once there is one."""
        return self._state.saved.path

    @property
    def is_dragging(self) -> bool:
        return bool(self._open and self._open.gesture is Gesture.DRAG)

    @property
    def has_own_work(self) -> bool:
        """Whether the project on screen holds work that no file does."""
        return self._state.is_unsaved

    @property
    def unsaved_states(self) -> list[State]:
        """As has_own_work, with those that an Open or Clear has left for Undo to bring back."""
        return [state for state in (*self.history.states(), self._state) if state.is_unsaved]

    def edit(self, edit: Edit, gesture: Gesture = Gesture.NONE) -> None:
        """An undoable change to cells or to the rows' status."""
        sheet, inverse = self.project.sheet.applying(edit)
        if opened := self._begin(Step(edit.name, edit=inverse), gesture):
            for key, (rows, _) in edit.changes.items():
                opened.touched.setdefault(key, []).append(rows)
        self._show_project(replace(self.project, sheet=sheet))

    def change(self, name: str, gesture: Gesture = Gesture.NONE, **changes: Any) -> None:
        """An undoable change to fields of the project."""
        if all(getattr(self.project, key) == value for key, value in changes.items()):
            return
        if gesture is Gesture.NONE:
            self._interrupt()
        before = {key: getattr(self.project, key) for key in changes}
        if opened := self._begin(Step(name, fields=before), gesture):
            opened.step.fields = before | opened.step.fields
        self._show_project(replace(self.project, **changes))

    def apply(self, name: str, before: Project, after: Project) -> None:
        """An undoable change to the fields in which two projects differ."""
        names = [each.name for each in fields(Project) if getattr(before, each.name) != getattr(after, each.name)]
        self.change(name, **{each: getattr(after, each) for each in names})

    def end_gesture(self) -> None:
        was_dragging = self.is_dragging
        self._close_step()
        if was_dragging:
            # A fit that was only a draft can now be made in full.
            self.changed.emit()

    def cancel_gesture(self) -> None:
        if self.is_dragging:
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

    def open(self, name: str, state: State, is_undoable: bool = True) -> None:
        """Replaces everything. It can be undone unless the tables that this would keep are too large."""
        self._interrupt()
        if self._cells_kept() > MOST_CELLS_IN_HISTORY or not is_undoable:
            self.history = History()
        else:
            self.history.push(Step(name, state=self._state))
        self._show(state)
        self.opened.emit()

    def replace_table(self, name: str, project: Project) -> None:
        """Opens made-up data under the present model, and in the present view if that was of made-up data too."""
        project = replace(project, model=self.project.model)
        if self.project.source.simulation:
            project = replace(project, view=self.project.view, kept=self.project.kept)
        self.open(name, State(project, saved=Saved(replace(project, kept=()))))

    def revert(self) -> None:
        """Rows whose values were left out when the project was saved stay deleted."""
        sheet = self.project.sheet
        erased = sheet.rows_with(DELETED)
        erased = erased[erased < sheet.file_rows]
        for column in sheet.columns.values():
            erased = erased[np.isnan(column.values[erased])]
        reverted = sheet.reverted()
        self.change("Revert to File", sheet=reverted.applying(reverted.marking("", erased, DELETED))[0])

    def set_model(self, model: Model[Any], gesture: Gesture = Gesture.NONE) -> None:
        self.change("Change Model", gesture, model=model)

    def choose_model(self, model: Model[Any]) -> None:
        """Another kind of model, with the general settings of the present one. Its parameters are others, too."""
        self.change("Change Model", model=model.with_general_settings(self.project.model), shared=())

    def set_rules(self, name: str, gesture: Gesture = Gesture.NONE, **changes: Any) -> None:
        self.change(name, gesture, rules=replace(self.project.rules, **changes))

    def set_series(self, name: str, series: Series) -> None:
        """Replaces the series that has the same id."""
        self.change(name, series=tuple(series if each.id == series.id else each for each in self.project.series))

    def activate(self, series: Series) -> None:
        """Like a change of view, this is no undo step."""
        if series.id != self.project.active.id:
            self._show_project(replace(self.project, active_id=series.id))

    def set_display(self, name: str, on: bool) -> None:
        """Sets a switch of the view. An axis that changes its scale shows the whole data again."""
        unframed = {"log_x": {"x_range": None}, "log_y": {"y_range": None}}.get(name, {})
        self.set_view(**{name: on}, **unframed)

    def set_view(self, **changes: Any) -> None:
        self._show_project(replace(self.project, view=replace(self.project.view, **changes)))

    def select(self, rows: Ints) -> None:
        if len(rows) or len(self.selection):
            self.selection = rows
            self.selection_changed.emit()

    def add_points(self, name: str, values: Mapping[int, Any], count: int = 1, gesture: Gesture = Gesture.NONE) -> None:
        """They join the active series. Inputs and errors that `values` lacks get their held or typical value."""
        project = self.project
        sheet, choice = project.sheet, project.choice
        defaults: dict[int, Any] = dict(zip(project.roles.inputs, project.held, strict=True))
        errors = [key for key in (project.roles.weights, project.roles.sd_x) if key is not None]
        defaults |= {
            key: sheet.typical(key) for key in errors if not choice.weight_rule or key != project.roles.weights
        }
        if project.active.by is not None:
            defaults[project.active.by] = project.group_value(project.active)
        self.edit(sheet.adding(name, count, defaults | dict(values)), gesture)

    def saver(self) -> Callable[[Path, Stamp | None], None]:
        """Call the result once the project as it is now has been written."""
        state = self._state

        def saved(path: Path, stamp: Stamp | None) -> None:
            state.saved.path, state.saved.project, state.saved.stamp = path, state.project, stamp
            self.changed.emit()

        return saved

    def _begin(self, step: Step, gesture: Gesture) -> _OpenStep | None:
        """Records the step, unless it goes on with the open one. Gives the open step, if there is now one."""
        if not (self._open and (self._open.step.name, self._open.gesture) == (step.name, gesture)):
            self._close_step()
            self.history.push(step)
            if gesture is not Gesture.NONE:
                self._open = _OpenStep(step, gesture, self.project.sheet)
        return self._open

    def _close_step(self) -> None:
        """However many edits a gesture made, one edit takes them back."""
        if (opened := self._open) and opened.touched:
            touched = {key: np.unique(np.concatenate(rows)) for key, rows in opened.touched.items()}
            opened.step.edit = opened.before.restoring(opened.step.name, touched)
        self._open = None

    def _interrupt(self) -> None:
        self._close_step()
        self.interrupted.emit()

    def _cells_kept(self) -> int:
        sheets = [self.project.sheet, *(state.project.sheet for state in self.history.states())]
        columns = [column for sheet in sheets for column in sheet.columns.values() if not column.is_empty]
        return sum({id(column.values): len(column.values) for column in columns}.values())

    def _show_project(self, project: Project) -> None:
        self._show(replace(self._state, project=project))

    def _show(self, state: State) -> None:
        old, new = self.project, state.project
        self._state = state
        other_table = new.sheet.columns is not old.sheet.columns or new.choice != old.choice
        other_series = (new.series, new.active) != (old.series, old.active)
        selection = NO_ROWS if other_table else self.selection[: self.selection.searchsorted(new.sheet.size)]
        if len(selection) and new.sheet.status.rows is not old.sheet.status.rows:
            selection = selection[new.sheet.status_at(selection) != DELETED]
        deselected = len(selection) != len(self.selection)
        if deselected:
            self.selection = selection
        for happened, signal in (
            (other_table, self.table_changed),
            (other_table or other_series, self.series_changed),
            (other_table or other_series or (new.sheet, new.rules) != (old.sheet, old.rules), self.data_changed),
            ((new.model, new.shared) != (old.model, old.shared), self.model_changed),
            (new.view != old.view, self.view_changed),
            (_options(new.view) != _options(old.view), self.options_changed),
            ((new.kept, new.drawn) != (old.kept, old.drawn), self.kept_changed),
            (new.style != old.style, self.style_changed),
            (deselected, self.selection_changed),
            (True, self.changed),
        ):
            if happened:
                signal.emit()


def _options(view: View) -> View:
    return replace(view, x_range=None, y_range=None)
