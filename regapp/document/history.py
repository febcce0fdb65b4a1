"""Undo and redo. A step keeps only what it changed, and turns into its own opposite when taken."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from regapp.data.sheet import NOTHING, Edit, Sheet
from regapp.files.atomic import Stamp
from regapp.files.opening import TableSet
from regapp.files.origin import Origin
from regapp.fitting.settings import Kind
from regapp.project.project import Project

# The oldest steps are given up once the edits that they hold take more memory than this.
MOST_EDIT_BYTES = 200_000_000
# These count as work wherever they differ from what was opened; the rest only once there is a project file.
WORK = ("kept", "drawn", "read_off", "style")
SETTINGS = ("model", "choice", "series", "rules", "shared")


@dataclass(eq=False)
class Saved:
    """What is on disk of one opened thing. `project` is None for data that exists nowhere else."""

    project: Project | None = field(default_factory=Project)
    path: Path | None = None
    stamp: Stamp | None = None


@dataclass(frozen=True)
class State:
    project: Project
    tables: TableSet | None = None
    saved: Saved = field(default_factory=Saved)
    origins: tuple[Origin, ...] = ()

    @property
    def name(self) -> str:
        return self.saved.path.name if self.saved.path else self.project.source.name or "Untitled"

    @property
    def is_unsaved(self) -> bool:
        """No one wants a question for having moved a slider, but what was typed is work."""
        now, saved = self.project, self.saved.project
        if saved is None or _differ(now, saved, WORK) or not _same_edits(now.sheet, saved.sheet):
            return True
        if self.saved.path or _has_typing(now):
            return _differ(now, saved, SETTINGS) or now.sheet.columns is not saved.sheet.columns
        return False


@dataclass
class Step:
    """Holds the edit, the fields of the project or the whole state that takes it back."""

    name: str
    edit: Edit | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    state: State | None = None

    @property
    def nbytes(self) -> int:
        sheet = self.fields.get("sheet")
        kept = sum(each.rows.nbytes + each.values.nbytes for each in sheet.changes.values()) if sheet else 0
        return kept + (self.edit.nbytes if self.edit else 0)

    def take(self, current: State) -> State:
        if self.state:
            state, self.state = self.state, current
            return state
        project = replace(current.project, **self.fields)
        self.fields = {name: getattr(current.project, name) for name in self.fields}
        if self.edit:
            sheet, self.edit = project.sheet.applying(self.edit)
            project = replace(project, sheet=sheet)
        return replace(current, project=project)


class History:
    def __init__(self) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []

    def push(self, step: Step) -> Step:
        self.forget_redo()
        self.done.append(step)
        if step.nbytes > MOST_EDIT_BYTES // 1000:
            self._trim()
        return step

    def forget_redo(self) -> None:
        self.undone.clear()

    def undo(self, current: State) -> State:
        return _move(self.done, self.undone, current)

    def redo(self, current: State) -> State:
        return _move(self.undone, self.done, current)

    def states(self) -> list[State]:
        """What each Open and Clear replaced."""
        return [step.state for step in self.done if step.state]

    def _trim(self) -> None:
        """An Open or Clear stays, since it may hold unsaved work, and brings back a whole state by itself."""
        held = 0
        for index in reversed(range(len(self.done) - 1)):
            held += self.done[index].nbytes
            if held > MOST_EDIT_BYTES:
                self.done[: index + 1] = [step for step in self.done[: index + 1] if step.state]
                return


def _move(source: list[Step], target: list[Step], current: State) -> State:
    if not source:
        return current
    target.append(source.pop())
    return target[-1].take(current)


def _differ(first: Project, second: Project, fields: tuple[str, ...]) -> bool:
    return any(getattr(first, name) != getattr(second, name) for name in fields)


def _has_typing(project: Project) -> bool:
    model, columns = project.model, project.sheet.columns.values()
    texts = [each.name for each in model.settings if each.kind is Kind.TEXT]
    typed_model = any(getattr(model, name) != getattr(type(model), name, None) for name in texts)
    typed_columns = any(not each.is_helper and (each.formula or each.file_name) for each in columns)
    return project.sheet.size > 0 and (typed_model or typed_columns or bool(project.rules.where))


def _same_edits(first: Sheet, second: Sheet) -> bool:
    return first.size - first.file_rows == second.size - second.file_rows and all(
        mine is theirs or np.array_equal(mine, theirs, equal_nan=True)
        for key in {*first.changes, *second.changes}
        for mine, theirs in zip(first.changes.get(key, NOTHING), second.changes.get(key, NOTHING), strict=True)
    )
