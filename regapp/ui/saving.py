"""Saves projects, and guards work that is not saved."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from regapp.document.live_fit import LiveFit
from regapp.files.project_file import SUFFIX, save_project
from regapp.ui.dialogs.messages import Answers, ask
from regapp.ui.dialogs.paths import ask_to_save


class Saver(QObject):
    saved = Signal(Path)

    def __init__(self, window: QWidget, live: LiveFit) -> None:
        super().__init__(window)
        self._window, self._document = window, live.document
        self.lane = live.tasks.lane("Saving", queue=True, cancellable=True)

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        self._write(self._document.path, then) if self._document.path else self.save_as(then)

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

    def _write(self, path: Path, then: Callable[[], object]) -> None:
        mark_saved = self._document.saver()

        def done(_: None) -> None:
            mark_saved(path)
            self.saved.emit(path)
            then()

        self.lane.run(partial(save_project, path, self._document.project), done)
