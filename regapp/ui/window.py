"""The main window: joins the document to its views, and closes safely."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QMargins, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QLineEdit, QMainWindow, QSplitter, QWidget

from regapp.assets import resource
from regapp.document.document import Document
from regapp.document.live_fit import LiveFit
from regapp.document.recovery import Recovery
from regapp.document.tasks import Tasks
from regapp.ui.commands import Commands
from regapp.ui.dialogs.messages import tell
from regapp.ui.exporting import Exporter
from regapp.ui.opening import Opener, remember
from regapp.ui.panels.sidebar import Sidebar
from regapp.ui.plot.canvas import Canvas
from regapp.ui.plot.gestures import Gestures
from regapp.ui.saving import Saver
from regapp.ui.status import StatusBar
from regapp.ui.tabs.diagnostics import DiagnosticsTabs

SIZE = 1240, 760
# The Descent tab needs this much for its controls and plots.
USEFUL_TAB_HEIGHT = 250


class Window(QMainWindow):
    # Qt does not own a top-level window, so each is kept here until it closes.
    opened: list["Window"] = []  # noqa: RUF012

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAcceptDrops(True)
        self.setWindowIcon(QIcon(str(resource("icons", "regapp.svg"))))
        self._may_close = False
        self.tasks, self.document = Tasks(self), Document(self)
        self.live = live = LiveFit(self.document, self.tasks)
        self.recovery = Recovery(self.document, self.tasks)
        self.canvas = Canvas(live)
        self.gestures, self.tabs, self.status = (
            Gestures(self.canvas, live),
            DiagnosticsTabs(live, self.canvas),
            StatusBar(live, self.canvas),
        )
        self.saver, self.exporter = Saver(self, live), Exporter(self, live)
        self.opener = Opener(self, live, self.saver)
        self.commands = Commands(self)
        self.sidebar = Sidebar(live, self.canvas, self.opener.choose, self.commands.formula, self.commands.pin)
        self._plots = _splitter(Qt.Orientation.Vertical, self.canvas, self.tabs, [455, 225])
        self._columns = _splitter(Qt.Orientation.Horizontal, self._plots, self.sidebar, [880, 360])
        self.setCentralWidget(self._columns)
        self.setStatusBar(self.status)

        self.tasks.failed.connect(lambda reason: tell(self, reason))
        self.opener.hinted.connect(self.canvas.banner.show_hint)
        for signal in (self.gestures.refused, self.exporter.finished, self.recovery.failed):
            signal.connect(self.status.say)
        self.saver.saved.connect(remember)
        self.saver.saved.connect(lambda path: self.status.say(f"Saved {path.name}."))
        self.document.changed.connect(self._name)
        self.document.opened.connect(self.canvas.setFocus)
        self.tabs.tabBarClicked.connect(self.show_tab)
        self._name()
        self._restore_layout()
        self.canvas.setFocus()
        Window.opened.append(self)

    def open_another(self) -> None:
        window = Window()
        window.show()
        window.offer_recovery()

    def offer_recovery(self) -> None:
        self.opener.offer_recovery(self.recovery, self.open_another)

    def show_tab(self, index: int) -> None:
        self.tabs.setCurrentIndex(index)
        above, below = self._plots.sizes()
        if self.tabs.tabText(index) == "Descent" and below < USEFUL_TAB_HEIGHT:
            self._plots.setSizes([above + below - USEFUL_TAB_HEIGHT, USEFUL_TAB_HEIGHT])
        if tab := self.tabs.built.get(index):
            tab.setFocus() if tab.focusPolicy() != Qt.FocusPolicy.NoFocus else None

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            # A move would let the file manager delete the file.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        for url in [url for url in event.mimeData().urls() if url.isLocalFile()][:1]:
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.opener.open(Path(url.toLocalFile()))

    def finish_typing(self) -> None:
        """Takes up a value that is still in its field, so that a command acts on what the window shows."""
        if isinstance(field := self.focusWidget(), QLineEdit) and field.isModified():
            field.clearFocus()
            if field.isVisible():
                field.setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.finish_typing()
        if not (self.saver.lane.is_idle and self.exporter.lane.is_idle):
            event.ignore()
            self.status.say("Closing once the file is written…")
            QTimer.singleShot(50, self, self.close)
        elif self.document.unsaved_states and not self._may_close:
            event.ignore()
            self.saver.after_asking(lambda: QTimer.singleShot(0, self, self.close_without_asking))
        elif self in Window.opened:
            self._save_layout()
            self.hide()
            self.tasks.close()
            self.tasks.join()
            self.recovery.close()
            Window.opened.remove(self)

    def close_without_asking(self) -> None:
        self._may_close = True
        self.close()

    def _name(self) -> None:
        self.setWindowTitle(f"{self.document.name}{' •' * self.document.has_own_work} — regapp")

    def _restore_layout(self) -> None:
        settings = QSettings()
        self.resize(self.screen().availableSize().shrunkBy(QMargins(0, 30, 0, 0)).boundedTo(QSize(*SIZE)))
        for name, restore in (
            ("geometry", self.restoreGeometry),
            ("plots", self._plots.restoreState),
            ("columns", self._columns.restoreState),
        ):
            if isinstance(state := settings.value(f"layout/{name}"), QByteArray):
                restore(state)
        for section in self.sidebar.sections:
            section.set_open(section.heading.text() in str(settings.value("layout/unfolded", "")).split("|"))

    def _save_layout(self) -> None:
        settings = QSettings()
        unfolded = "|".join(section.heading.text() for section in self.sidebar.sections if section.is_open)
        states = self.saveGeometry(), self._plots.saveState(), self._columns.saveState(), unfolded
        for name, state in zip(("geometry", "plots", "columns", "unfolded"), states, strict=True):
            settings.setValue(f"layout/{name}", state)


def _splitter(orientation: Qt.Orientation, main: QWidget, side: QWidget, sizes: list[int]) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=3)
    splitter.addWidget(main)
    splitter.addWidget(side)
    splitter.setStretchFactor(0, 1)
    splitter.setSizes(sizes)
    return splitter
