"""Makes changes to the project that may need a pass over its table, off the GUI thread."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from regapp.arrays import NO_ROWS
from regapp.document.document import Document
from regapp.document.tasks import Policy, Tasks
from regapp.project.project import Project

# Marking more rows than this takes longer than a frame.
MANY_ROWS = 100_000

Change = Callable[[Project], Project]


class Changes:
    def __init__(self, document: Document, tasks: Tasks) -> None:
        self._document, self._lane = document, tasks.lane(Policy.FILE, "Computing")

    def run(
        self,
        name: str,
        change: Change,
        failed: Callable[[str], object] | None = None,
        done: Callable[[], object] | None = None,
        owner: QObject | None = None,
    ) -> None:
        """Applies the change as one undo step. If it raises UserError, `failed` gets the reason and nothing changes.

        It is dropped if its `owner`, such as a dialog, goes first.
        """
        if owner:
            owner.destroyed.connect(self._lane.abandon)
        before, saved = self._document.project, self._document.state.saved

        def finish(after: Project) -> None:
            now = self._document.project
            if self._document.state.saved is not saved:
                return  # Something else has been opened meanwhile.
            if (now.sheet, now.series, now.rules, now.model) != (
                before.sheet,
                before.series,
                before.rules,
                before.model,
            ):
                self.run(name, change, failed, done)
                return
            self._document.apply(name, before, after)
            if done:
                done()

        self._lane.run(partial(change, before), finish, failed)

    def mark_selection(self, name: str, status: int | None) -> None:
        """Excludes, deletes or holds out the selected rows or, with None, includes them again."""
        document, rows = self._document, self._document.selection
        sheet = document.project.sheet

        def marked(project: Project) -> Project:
            return replace(project, sheet=project.sheet.applying(project.sheet.marking(name, rows, status))[0])

        document.select(NO_ROWS)
        if len(rows) and len(rows) + len(sheet.status.rows) > MANY_ROWS:
            # This step keeps the whole sheet, so that undoing it takes no time either.
            self.run(name, marked)
        elif len(rows):
            document.edit(sheet.marking(name, rows, status))
