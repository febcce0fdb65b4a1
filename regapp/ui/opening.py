"""Brings data into the window: files, pasted cells, examples and recovered work."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from regapp.document.changes import Changes
from regapp.document.document import Document
from regapp.document.history import Saved, State
from regapp.document.loading import opened_state, project_state, reread_state
from regapp.document.recovery import Recovery, RecoveryFolder
from regapp.document.tasks import Policy, Tasks
from regapp.files.examples import Example
from regapp.files.opening import with_added_columns, with_test_file
from regapp.files.origin import Origin
from regapp.files.project_file import SUFFIX
from regapp.files.reading import Doubt, ReadOptions
from regapp.project.columns import with_choice
from regapp.project.project import Project
from regapp.project.series import ColumnChoice
from regapp.ui.dialogs.messages import Answers, ask, tell
from regapp.ui.dialogs.paths import ask_to_open, ask_to_open_several
from regapp.ui.dialogs.reading import ImportDialog, TableDialog
from regapp.ui.saving import Saver

T = TypeVar("T")

MOST_RECENT = 8
DETECT = ReadOptions()
Build = Callable[[ReadOptions], State]


def recent_files() -> list[Path]:
    listed = QSettings().value("recent", [], list)
    return [Path(each) for each in listed] if isinstance(listed, list) else []


def remember(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    QSettings().setValue("recent", [str(each) for each in paths][:MOST_RECENT])


class Opener(QObject):
    """Whatever fails to open leaves the present work as it is."""

    hinted = Signal(str)
    opened = Signal(bool)
    """Says whether the data was measured, rather than made up."""

    def __init__(self, window: QWidget, document: Document, tasks: Tasks, changes: Changes, saver: Saver) -> None:
        super().__init__(window)
        self._window, self._document, self._changes, self._saver = window, document, changes, saver
        self._lane, self._previewer = tasks.lane(Policy.FILE, "Opening"), tasks.lane(Policy.BACKGROUND)

    def browse(self) -> None:
        ask_to_open_several(self._window, "Open", lambda paths: self.open(*paths))

    def browse_with_options(self) -> None:
        ask_to_open(
            self._window, "Import", lambda path: self._import([Origin(path)], self._fresh([Origin(path)]), DETECT)
        )

    def open(self, *paths: Path) -> None:
        """A project, or tables, of which each makes a series."""
        projects = [path for path in paths if path.suffix.lower() == SUFFIX]
        if projects and len(paths) > 1:
            tell(self._window, "Open a project by itself. Tables that you open next keep its analysis.")
        elif projects:
            self._run(
                partial(project_state, paths[0]), lambda state: self._show("Open", state, partial(remember, paths[0]))
            )
        else:
            origins = list(map(Origin, sorted(paths, key=_as_counted)))
            self._read(origins, self._fresh(origins), DETECT)

    def paste(self) -> None:
        content = QGuiApplication.clipboard().mimeData()
        if content and content.hasUrls() and content.urls()[0].isLocalFile():
            self.open(*(Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()))
        else:
            origins = [Origin(QGuiApplication.clipboard().text())]
            self._read(origins, self._fresh(origins), DETECT)

    def paste_columns(self) -> None:
        self._add_columns(Origin(QGuiApplication.clipboard().text()))

    def browse_for_columns(self) -> None:
        ask_to_open(self._window, "Add Columns", lambda path: self._add_columns(Origin(path)))

    def browse_for_test_rows(self) -> None:
        def add(path: Path) -> None:
            self._changes.run("Add Test Rows", partial(_validated_on, Origin(path)))

        ask_to_open(self._window, "Test Rows", add)

    def open_example(self, example: Example) -> None:
        def show(project: Project) -> None:
            state = State(project, saved=Saved(project))
            self._show("Open Example", state, partial(self.hinted.emit, example.hint), is_measured=False)

        self._run(example.project, show)

    def reload(self) -> None:
        if origins := self._document.origins:
            self._read(
                origins, partial(reread_state, origins, self._document.state), self._document.project.source.options
            )

    def change_options(self) -> None:
        if origins := self._document.origins:
            self._import(
                origins, partial(reread_state, origins, self._document.state), self._document.project.source.options
            )

    def choose(self, choice: ColumnChoice) -> None:
        """Fits other columns, once any doubt about how to read them is settled."""
        document = self._document
        if document.tables and (doubt := document.tables.doubt(document.project, choice.used)):
            build = partial(reread_state, document.origins, document.state, choice=choice)
            self._settle(document.origins, build, document.project.source.options, doubt)
        else:
            self._changes.run("Choose Columns", partial(with_choice, choice=choice))

    def clear(self) -> None:
        self._lane.abandon()
        self._show("Clear", State(Project(model=self._document.project.model.for_other_inputs())), is_measured=False)

    def offer_recovery(self, recovery: Recovery, open_window: Callable[[], object]) -> None:
        """Offers one project that a crash left unsaved; `open_window` opens another for the next."""
        if not (copy := RecoveryFolder.claim_abandoned()):
            return

        def show(state: State) -> None:
            # Undo must not take away the only copy of this work.
            self._document.open("Recover", state, is_undoable=bool(self._document.unsaved_states))
            recovery.adopt(copy, state)
            self.opened.emit(state.project.sheet.file_rows > 0)
            if other := RecoveryFolder.claim_abandoned():
                other.release()
                open_window()

        def discard() -> None:
            copy.discard()
            self.offer_recovery(recovery, open_window)

        answers: Answers = {
            "Recover": partial(self._run, copy.read, show),
            "Discard": discard,
            "Later": copy.release,
        }
        ask(
            self._window,
            f"regapp closed without saving your work on {copy.description}. Recover it?",
            answers,
            cancel="Later",
        )

    def _fresh(self, origins: Sequence[Origin]) -> Build:
        return partial(opened_state, origins, self._document.project)

    def _add_columns(self, origin: Origin) -> None:
        self._changes.run("Add Columns", partial(with_added_columns, origin=origin))

    def _run(self, job: Callable[[], T], done: Callable[[T], object]) -> None:
        self._lane.abandon()
        self._lane.run(job, done)

    def _read(self, origins: Sequence[Origin], build: Build, options: ReadOptions) -> None:
        def show(state: State) -> None:
            tables, project = state.tables, state.project
            assert tables
            if doubt := tables.doubt(project, project.columns_in_use):
                self._settle(origins, build, options, doubt)
                return
            if len(origins) == 1 and origins[0].path:
                remember(origins[0].path)
            self._show("Open" if origins[0].path else "Paste", state)
            if problems := [*tables.failures.values(), *tables.lacking(project).values()]:
                tell(self._window, "\n\n".join(["These files were left out.", *problems[:10]]))
            elif len(tables.first.sheets) > 1:
                self.hinted.emit(
                    f"This is the sheet “{tables.first.options.sheet}”. File ▸ Reading Options chooses another."
                )

        self._run(partial(build, options), show)

    def _settle(self, origins: Sequence[Origin], build: Build, options: ReadOptions, doubt: Doubt) -> None:
        if doubt.tables:
            TableDialog(self._window, doubt, partial(self._read, origins, build)).open()
            return
        answers = {text: partial(self._read, origins, build, settled) for text, settled in doubt.choices}
        ask(
            self._window,
            doubt.question,
            answers | {"Options…": partial(self._import, origins, build, options)},
            default=False,
        )

    def _import(self, origins: Sequence[Origin], build: Build, options: ReadOptions) -> None:
        read = partial(self._read, origins, build)
        ImportDialog(self._window, origins[0].name, options, self._previewer, origins[0].preview, read).open()

    def _show(
        self, name: str, state: State, then: Callable[[], object] = lambda: None, is_measured: bool = True
    ) -> None:
        def show() -> None:
            self._document.open(name, state)
            self.opened.emit(is_measured and state.project.sheet.file_rows > 0)
            then()

        if self._document.would_forget_work():
            self._saver.after_asking(show)
        else:
            show()


def _as_counted(path: Path) -> list[str | int]:
    """A key by which run2 comes before run10."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", str(path).lower())]


def _validated_on(origin: Origin, project: Project) -> Project:
    """Whoever brings a second file while Auto is on expects Auto to go by it."""
    return with_test_file(replace(project, rules=replace(project.rules, auto_by_test=True)), origin)
