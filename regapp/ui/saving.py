"""Saves projects, and guards work that is not saved."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from regapp.document.document import Document
from regapp.document.tasks import Policy, Tasks
from regapp.files.atomic import Stamp, stamp_of
from regapp.files.project_file import SUFFIX, save_project
from regapp.files.results import same_file
from regapp.ui.dialogs.messages import Answers, ask
from regapp.ui.dialogs.paths import ask_to_save


class Saver(QObject):
    saved = Signal(Path)

    def __init__(self, window: QWidget, document: Document, tasks: Tasks) -> None:
        super().__init__(window)
        self._window, self._document = window, document
        self.lane = tasks.lane(Policy.FILE, "Saving")
        # Of this window's last write, which a second save may follow before the document has heard of it.
        self._last_stamp: Stamp | None = None

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        if self._document.path:
            self._write(self._document.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] = lambda: None) -> None:
        kinds = {SUFFIX: "regapp project"}
        ask_to_save(self._window, "Save Project", self._document.stem, kinds, partial(self._write, then=then))

    def after_asking(self, then: Callable[[], object]) -> None:
        """Goes on once any unsaved work has been saved or given up."""
        document = self._document
        if document.has_own_work:
            answers: Answers = {"Save": partial(self.save, partial(self.after_asking, then)), "Discard": then}
            ask(self._window, f"Save your work on {document.name}?", answers)
        elif document.unsaved_states:
            names = ", ".join(dict.fromkeys(state.name for state in document.unsaved_states))
            text = f"Your earlier work on {names} is not saved. Undo would bring it back."
            ask(self._window, text, {"Discard": then}, default=False)
        else:
            then()

    def _write(self, path: Path, then: Callable[[], object], overwrites: bool = False) -> None:
        """Asks first if someone else has written the project's file since this window read or wrote it."""
        project, saved, mark_saved = self._document.project, self._document.state.saved, self._document.saver()

        def write() -> Stamp | None:
            is_own_file = saved.path is not None and same_file(path, saved.path)
            if is_own_file and not overwrites and stamp_of(path) not in (saved.stamp, self._last_stamp):
                return None
            save_project(path, project)
            self._last_stamp = stamp_of(path)
            return self._last_stamp

        def done(stamp: Stamp | None) -> None:
            if stamp is None:
                text = (
                    f"{path.name} has been changed since you opened it, perhaps in another window. "
                    "Saving there would lose those changes."
                )
                answers: Answers = {
                    "Save As…": partial(self.save_as, then),
                    "Overwrite": partial(self._write, path, then, True),
                }
                ask(self._window, text, answers)
                return
            mark_saved(path, stamp)
            self.saved.emit(path)
            then()

        self.lane.run(write, done)
