"""The main window: joins the document to its views, and closes safely."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QMargins, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget, QWidget

from regapp.assets import resource
from regapp.document.changes import Changes
from regapp.document.document import Document
from regapp.document.live_fit import LiveFit
from regapp.document.live_series import LiveSeries
from regapp.document.recovery import Recovery
from regapp.document.tasks import Tasks
from regapp.fitting.nonlinear import NonlinearModel
from regapp.ui.commands import Commands
from regapp.ui.dialogs.messages import tell
from regapp.ui.equation.panel import EquationControls
from regapp.ui.equation.peak_handles import PeakHandles
from regapp.ui.equation.peaks import PeaksTab, show_tab_with_peaks
from regapp.ui.equation.suggesting import ModelOffer, SuggestButton
from regapp.ui.exporting import Exporter
from regapp.ui.learn.menu import add_learn_menu
from regapp.ui.offers import Offers
from regapp.ui.opening import Opener, remember
from regapp.ui.panels.data import DataPanel
from regapp.ui.panels.display import DisplayOptions
from regapp.ui.panels.inputs import InputsPanel
from regapp.ui.panels.models import ModelPanel
from regapp.ui.panels.parameters import ParametersPanel
from regapp.ui.panels.result import EquationPanel, NotesPanel
from regapp.ui.panels.rows import RowsPanel
from regapp.ui.panels.sidebar import Sidebar
from regapp.ui.panels.statistics import Headlines, MoreStatistics
from regapp.ui.plot.canvas import Canvas
from regapp.ui.plot.gestures import Gestures, Tool
from regapp.ui.saving import Saver
from regapp.ui.status import StatusBar
from regapp.ui.tabs.compare import CompareTab
from regapp.ui.tabs.diagnostics import DiagnosticsTabs
from regapp.ui.tabs.read_off import ReadOffTab
from regapp.ui.tabs.residuals import ResidualsTab
from regapp.ui.tabs.table import TableTab
from regapp.ui.tabs.validation import ValidationTab
from regapp.ui.widgets import Section, action_button, finish_typing, heading, row

SIZE = 1240, 760


class Window(QMainWindow):
    # Qt does not own a top-level window, so each is kept here until it closes.
    opened: list["Window"] = []  # noqa: RUF012

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAcceptDrops(True)
        self.setWindowIcon(QIcon(str(resource("icons", "regapp.svg"))))
        self._may_close = False
        self.tasks, self.document = tasks, document = Tasks(self), Document(self)
        self.changes, self.recovery = Changes(document, tasks), Recovery(document, tasks)
        self.live, self.series = live, series = LiveFit(document, tasks), LiveSeries(document, tasks)
        self.canvas = Canvas(document, tasks, live.outcome, live.curve, series.curves)
        self.gestures = Gestures(document, tasks, self.canvas)
        self.peak_handles = PeakHandles(document, live.curve, self.canvas)
        self.status = StatusBar(document, tasks, live.outcome, self.canvas)
        self.saver, self.exporter = Saver(self, document, tasks), Exporter(self, document, tasks, live, series)
        self.opener = Opener(self, document, tasks, self.changes, self.saver)
        self.tabs = DiagnosticsTabs(
            {
                "Residuals": self._residuals,
                "Validation": self._validation,
                "Compare": self._compare,
                "Read off": self._read_off,
                "Table": self._table,
                "Peaks": self._peaks,
            }
        )
        show_tab_with_peaks(document, self.tabs, self.tabs.count() - 1)
        self.commands = Commands(self, self)
        add_learn_menu(self.commands.learn_menu, document, tasks, live.outcome, self.show_in_place_of_canvas)
        self.sidebar = self._sidebar()
        Offers(document, self.changes, self.canvas.banner, partial(self.tabs.show_tab, "Read off"))
        ModelOffer(document, tasks, live.outcome, self.canvas.banner)
        self._plots = _splitter(Qt.Orientation.Vertical, self.canvas, self.tabs, [455, 225])
        # The tabs shrink with the window too, or a small one would leave the canvas less room than them.
        self._plots.setStretchFactor(1, 1)
        self._stage = QStackedWidget()
        self._stage.addWidget(self._plots)
        self._columns = _splitter(Qt.Orientation.Horizontal, self._stage, self.sidebar, [880, 360])
        self.setCentralWidget(self._columns)
        self.setStatusBar(self.status)

        self.canvas.frame_changed.connect(self._follow_frame)
        self.opener.opened.connect(
            lambda is_measured: self.gestures.set_tool(Tool.SELECT if is_measured else Tool.POINT)
        )
        self.document.opened.connect(lambda: self.sidebar.verticalScrollBar().setValue(0))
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
        self.show_in_place_of_canvas(None)
        self.tabs.setCurrentIndex(index)
        if (tab := self.tabs.built.get(index)) and tab.focusPolicy() != Qt.FocusPolicy.NoFocus:
            tab.setFocus()

    def show_in_place_of_canvas(self, view: QWidget | None) -> None:
        """None brings back the canvas and its tabs."""
        if view and self._stage.indexOf(view) < 0:
            self._stage.addWidget(view)
        self._stage.setCurrentWidget(view or self._plots)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            # A move would let the file manager delete the file.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]:
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.opener.open(*paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        finish_typing(self)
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
        mark = " •" if self.document.has_own_work else ""
        self.setWindowTitle(f"{self.document.name}{mark} — regapp")

    def _follow_frame(self) -> None:
        self.live.set_frame(self.canvas.frame)
        self.series.set_frame(self.canvas.frame)

    def _sidebar(self) -> Sidebar:
        document, live, opener = self.document, self.live, self.opener
        rows = partial(RowsPanel, document, self.changes, opener.choose, opener.browse_for_test_rows)
        data = [
            heading("Data"),
            DataPanel(document, self.changes, opener.choose),
            InputsPanel(document, live.outcome, self.canvas.fit_height),
            Section("Errors and rows", rows),
        ]
        equations = partial(EquationControls, document, live.outcome, self.peak_handles)
        model = [
            row(heading("Model"), None, SuggestButton(document, self.tasks, live.outcome)),
            ModelPanel(document, live.outcome, {NonlinearModel.family: equations}),
        ]
        result = [
            row(
                heading("Result"),
                None,
                action_button("Formula…", self.commands.formula),
                action_button("Keep Fit", self.commands.keep),
            ),
            EquationPanel(live.equation),
            ParametersPanel(document, live.summary),
            Headlines(live.summary),
            NotesPanel(document, self.tasks, live.outcome, live.summary),
        ]
        footer = [
            Section("More statistics", partial(MoreStatistics, live.summary)),
            Section("Bands and axes", partial(DisplayOptions, document)),
        ]
        return Sidebar([data, model, result], footer)

    def _residuals(self) -> tuple[QWidget, QWidget]:
        tab = ResidualsTab(self.document, self.tasks, self.live.outcome, self.live.summary)
        return tab, tab.corner

    def _validation(self) -> tuple[QWidget, QWidget]:
        tab = ValidationTab(self.document, self.live.validation, self.live.summary)
        tab.wanted.connect(self.live.want_validation)
        return tab, tab.corner

    def _compare(self) -> tuple[QWidget, QWidget]:
        live, exporter = self.live, self.exporter
        save = partial(exporter.save_table, "Export Comparison", "parameters")
        tab = CompareTab(
            self.document,
            self.tasks,
            live.outcome,
            live.summary,
            self.series.fits,
            lambda: self.series.result(live.result()),
            exporter.copy_table,
            save,
        )
        return tab, tab.corner

    def _read_off(self) -> tuple[QWidget, QWidget]:
        live, exporter = self.live, self.exporter
        save = partial(exporter.save_table, "Export Values", "values")
        tab = ReadOffTab(
            self.document, self.tasks, live.summary, live.result, self.canvas.set_guides, exporter.copy_table, save
        )
        return tab, tab.corner

    def _table(self) -> tuple[QWidget, QWidget]:
        tab = TableTab(self.document, self.changes, self.canvas)
        return tab, tab.corner

    def _peaks(self) -> tuple[QWidget, QWidget]:
        save = partial(self.exporter.save_table, "Export Peaks", "peaks")
        tab = PeaksTab(self.document, self.live.summary, self.exporter.copy_table, save)
        return tab, tab.corner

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
