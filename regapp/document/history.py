"""Undo and redo. A step keeps only what it changed, and turns into its own opposite when taken."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from regapp.data.sheet import NOTHING, Edit, Sheet
from regapp.files.origin import Origin
from regapp.files.reading import Table
from regapp.fitting.linear.terms import Terms
from regapp.project.project import Project


@dataclass(eq=False)
class Saved:
    """What is on disk of one opened thing. `project` is None for data that exists nowhere else."""

    project: Project | None = field(default_factory=Project)
    path: Path | None = None


@dataclass(frozen=True)
class State:
    project: Project
    table: Table | None = None
    saved: Saved = field(default_factory=Saved)
    origin: Origin | None = None

    @property
    def name(self) -> str:
        return self.saved.path.name if self.saved.path else self.project.source.name or "Untitled"

    @property
    def is_unsaved(self) -> bool:
        """Settings count as work only if typed as terms, or in a project file: no one wants a question for a slider."""
        now, saved = self.project, self.saved.project
        if saved is None or now.pins != saved.pins or not _same_edits(now.sheet, saved.sheet):
            return True
        has_terms = isinstance(now.model, Terms) and now.model.terms != Terms.terms and now.sheet.size > 0
        return (has_terms or bool(self.saved.path)) and (now.model, now.roles) != (saved.model, saved.roles)


@dataclass
class Step:
    """Holds the edits, the fields of the project or the whole state that take it back."""

    name: str
    edits: list[Edit] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)
    state: State | None = None

    def add(self, inverse: Edit) -> None:
        # The first inverse of a drag restores all that its later moves touch.
        if not (self.edits and _same_rows(self.edits[-1], inverse)):
            self.edits.append(inverse)

    def take(self, current: State) -> State:
        if self.state:
            state, self.state = self.state, current
            return state
        project = replace(current.project, **self.fields)
        self.fields = {name: getattr(current.project, name) for name in self.fields}
        opposite = []
        for edit in reversed(self.edits):
            sheet, inverse = project.sheet.applying(edit)
            project = replace(project, sheet=sheet)
            opposite.append(inverse)
        self.edits = opposite
        return replace(current, project=project)


class History:
    def __init__(self) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []

    def push(self, step: Step) -> Step:
        self.forget_redo()
        self.done.append(step)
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


def _move(source: list[Step], target: list[Step], current: State) -> State:
    if not source:
        return current
    target.append(source.pop())
    return target[-1].take(current)


def _same_rows(first: Edit, second: Edit) -> bool:
    return first.changes.keys() == second.changes.keys() and all(
        np.array_equal(rows, second.changes[key][0]) for key, (rows, _) in first.changes.items()
    )


def _same_edits(first: Sheet, second: Sheet) -> bool:
    return first.size - first.file_rows == second.size - second.file_rows and all(
        mine is theirs or np.array_equal(mine, theirs, equal_nan=True)
        for key in {*first.changes, *second.changes}
        for mine, theirs in zip(first.changes.get(key, NOTHING), second.changes.get(key, NOTHING), strict=True)
    )
