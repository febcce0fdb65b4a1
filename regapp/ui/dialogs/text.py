"""Asks for one line of text, and stays open until it has been taken."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from regapp.document.changes import Changes
from regapp.project.project import Project
from regapp.ui.dialogs.dialog import Dialog
from regapp.ui.widgets import label, named


class TextDialog(Dialog):
    """`change` makes the project that the text asks for. Its title names the undo step."""

    def __init__(
        self,
        parent: QWidget,
        changes: Changes,
        title: str,
        prompt: str,
        change: Callable[[str, Project], Project],
        text: str = "",
    ) -> None:
        super().__init__(parent, title)
        self._entry = named(QLineEdit(text), title)
        self._entry.selectAll()

        def submit() -> None:
            changes.run(title, partial(change, self._entry.text().strip()), self.complain, self.accept, owner=self)

        self.lay_out(label(prompt, wrap=True), self._entry, answers={"OK": submit})
        self.setMinimumWidth(420)
