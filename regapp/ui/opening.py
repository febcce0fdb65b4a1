"""Brings data into the window: files, pasted cells, examples and recovered work."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from regapp.data.sheet import Roles
from regapp.document.history import Saved, State
from regapp.document.live_fit import LiveFit
from regapp.document.loading import reread_state, table_state
from regapp.document.recovery import Recovery, RecoveryFolder
from regapp.files.examples import Example
from regapp.files.origin import Origin
from regapp.files.project_file import SUFFIX, load_project
from regapp.files.reading import Doubt, ReadOptions
from regapp.fitting.settings import AUTO
from regapp.project.project import Project
from regapp.ui.dialogs.messages import Answers, ask
from regapp.ui.dialogs.paths import ask_to_open
from regapp.ui.dialogs.reading import ImportDialog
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

    def __init__(self, window: QWidget, live: LiveFit, saver: Saver) -> None:
        super().__init__(window)
        self._window, self._document, self._saver = window, live.document, saver
        self._lane, self._previewer = live.tasks.lane("Opening", cancellable=True), live.tasks.lane("")

    def browse(self) -> None:
        ask_to_open(self._window, "Open", self.open)

    def browse_with_options(self) -> None:
        ask_to_open(self._window, "Import", lambda path: self._import(Origin(path), self._fresh(Origin(path)), DETECT))

    def open(self, path: Path) -> None:
        def saved_state() -> State:
            project = load_project(path)
            return State(project, saved=Saved(project, path))

        if path.suffix.lower() == SUFFIX:
            self._run(saved_state, lambda state: self._show("Open", state, partial(remember, path)))
        else:
            self._read(Origin(path), self._fresh(Origin(path)), DETECT)

    def paste(self) -> None:
        content = QGuiApplication.clipboard().mimeData()
        if content and content.hasUrls() and content.urls()[0].isLocalFile():
            self.open(Path(content.urls()[0].toLocalFile()))
        else:
            origin = Origin(QGuiApplication.clipboard().text())
            self._read(origin, self._fresh(origin), DETECT)

    def open_example(self, example: Example) -> None:
        def show(project: Project) -> None:
            self._show("Open Example", State(project, saved=Saved(project)), partial(self.hinted.emit, example.hint))

        self._run(example.project, show)

    def reload(self) -> None:
        if origin := self._document.origin:
            self._read(
                origin, partial(reread_state, origin, self._document.project), self._document.project.source.options
            )

    def change_options(self) -> None:
        if origin := self._document.origin:
            self._import(
                origin, partial(reread_state, origin, self._document.project), self._document.project.source.options
            )

    def choose(self, roles: Roles) -> None:
        """Fits other columns, once any doubt about how to read them is settled."""
        document = self._document
        if document.origin and document.table and (doubt := document.table.doubt(roles.used)):
            build = partial(reread_state, document.origin, document.project, roles=roles)
            self._settle(document.origin, build, document.project.source.options, doubt)
        else:
            document.set_roles(roles)

    def clear(self) -> None:
        model = self._document.project.model
        project = Project(model=model.with_tuning(AUTO) if model.kind == "local" else model)
        self._lane.abandon()
        self._show("Clear", State(project))

    def offer_recovery(self, recovery: Recovery, open_window: Callable[[], object]) -> None:
        """Offers one project that a crash left unsaved; `open_window` opens another for the next."""
        if not (copy := RecoveryFolder.claim_abandoned()):
            return

        def show(state: State) -> None:
            self._show("Recover", state, partial(recovery.adopt, copy, state))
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

    def _fresh(self, origin: Origin) -> Build:
        return partial(table_state, origin, self._document.project.model)

    def _run(self, job: Callable[[], T], done: Callable[[T], object]) -> None:
        self._lane.abandon()
        self._lane.run(job, done)

    def _read(self, origin: Origin, build: Build, options: ReadOptions) -> None:
        def show(state: State) -> None:
            if state.table and (doubt := state.table.doubt(state.project.roles.used)):
                self._settle(origin, build, options, doubt)
                return
            if origin.path:
                remember(origin.path)
            self._show("Open" if origin.path else "Paste", state)
            if state.table and len(state.table.sheets) > 1:
                self.hinted.emit(
                    f"This is the sheet “{state.table.options.sheet}”. File ▸ Reading Options chooses another."
                )

        self._run(partial(build, options), show)

    def _settle(self, origin: Origin, build: Build, options: ReadOptions, doubt: Doubt) -> None:
        answers = {text: partial(self._read, origin, build, settled) for text, settled in doubt.choices}
        ask(
            self._window,
            doubt.question,
            answers | {"Options…": partial(self._import, origin, build, options)},
            default=False,
        )

    def _import(self, origin: Origin, build: Build, options: ReadOptions) -> None:
        read = partial(self._read, origin, build)
        ImportDialog(self._window, origin.name, options, self._previewer, origin.preview, read).open()

    def _show(self, name: str, state: State, then: Callable[[], object] = lambda: None) -> None:
        def show() -> None:
            self._document.open(name, state)
            then()

        self._saver.after_asking(show) if self._document.would_forget_work() else show()
