"""Saves and copies figures: of the fit, and of any other plot from its context menu."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QImage, QPainter, QPicture
from PySide6.QtWidgets import QMenu, QWidget

from regapp.analysis.comparison import SeriesFit
from regapp.document.document import Document
from regapp.document.tasks import Lane, Policy, Tasks
from regapp.errors import UserError
from regapp.ui.dialogs.figure import FigureDialog, remembered_style
from regapp.ui.dialogs.messages import tell
from regapp.ui.figure import Figure
from regapp.ui.page import FigureStyle, Page
from regapp.ui.plot.panels import BORDER, legend_above, stacked
from regapp.ui.plot.plot import LEFT, TOP, Plot
from regapp.ui.theme import PRINT

FIGURES = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF document"}

Source = Callable[[FigureStyle], Callable[[], Page]]
"""Called on the GUI thread, it gives a job for any thread."""
AskPath = Callable[[str, str, dict[str, str], Callable[[Path], object]], None]
"""Takes a dialog's title, a word for the file's name, the kinds of file, and what to do with the path."""


class PlotRecording(Page):
    """A plot as it is now. It is made on the GUI thread, and can be painted on any."""

    def __init__(self, plot: Plot, style: FigureStyle) -> None:
        super().__init__(style)
        x, y = plot.titled_axes()
        width, height = self.size.width(), self.size.height()
        (panel,) = stacked(x, [(y, 1.0)], width, BORDER, height)
        legend, offset = legend_above(plot.printed_keys(PRINT), width, panel.box.left())
        (panel,) = stacked(x, [(y, 1.0)], width, legend.size.height(), height)
        self._recording = QPicture()
        with QPainter(self._recording) as qt:
            panel.paint(qt, plot.draw)
            legend.paint(qt, PRINT, offset.x(), BORDER / 2, on_plate=False)

    def draw(self, qt: QPainter) -> None:
        # Qt would enlarge a recording by the ratio of the two resolutions.
        device, recording = qt.device(), self._recording
        qt.scale(recording.logicalDpiX() / device.logicalDpiX(), recording.logicalDpiY() / device.logicalDpiY())
        qt.drawPicture(0, 0, recording)


class FigureExporter(QObject):
    """`fits` gives a job for every fit as the project is now. Files are written on `lane`."""

    finished = Signal(str)

    def __init__(
        self, window: QWidget, document: Document, tasks: Tasks, lane: Lane,
        fits: Callable[[], Callable[[], list[SeriesFit]]], ask_path: AskPath,
    ) -> None:  # fmt: skip
        super().__init__(window)
        self._window, self._document, self._fits, self._ask_path = window, document, fits, ask_path
        self._lane, self._previewer = lane, tasks.lane(Policy.BACKGROUND)
        window.installEventFilter(self)

    def export_shown(self) -> None:
        self.export(self._lesson_plot())

    def copy_shown(self) -> None:
        self.copy(self._lesson_plot())

    def _lesson_plot(self) -> Plot | None:
        """While a lesson takes the canvas's place, its largest plot."""
        shown = [each for each in self._window.findChildren(Plot) if each.isVisible()]
        if any(each.shows_project for each in shown):
            return None
        return max(shown, key=lambda each: each.width() * each.height(), default=None)

    def export(self, plot: Plot | None = None) -> None:
        """By default, the figure of the fit."""
        source = self._source(plot)
        is_of_fit = plot is None or plot.shows_project
        what = "figure" if plot is None or is_of_fit else "_".join(re.findall(r"\w+", plot.accessibleName().lower()))

        def preview(dialog: FigureDialog, style: FigureStyle) -> None:
            self._previewer.abandon()
            page, size = source(style), dialog.preview_size
            self._previewer.run(lambda: page().image(size), dialog.show_preview, dialog.complain)

        def save(style: FigureStyle) -> None:
            self._ask_path("Export Figure", what, FIGURES, partial(self._write, source(style)))

        dialog = FigureDialog(self._window, preview, save, lambda style: self._copy(source(style)), is_of_fit)
        dialog.finished.connect(lambda _: self._previewer.abandon())
        dialog.open()

    def copy(self, plot: Plot | None = None) -> None:
        """At the size last exported."""
        try:
            self._copy(self._source(plot)(remembered_style()))
        except UserError as error:
            tell(self._window, str(error))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ContextMenu or not isinstance(event, QContextMenuEvent):
            return False
        widget = self._window.childAt(event.pos())
        while widget and not isinstance(widget, Plot):
            widget = widget.parentWidget()
        if not isinstance(widget, Plot):
            return False
        if widget.has_menu_at(QPointF(widget.viewport().mapFromGlobal(event.globalPos()) - QPoint(LEFT, TOP))):
            self._show_menu(widget, event.globalPos())
        return True

    def _show_menu(self, plot: Plot, at: QPoint) -> None:
        menu = QMenu(self._window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions(plot.actions())
        menu.addSeparator()
        menu.addAction("Copy This Plot", lambda: self.copy(plot))
        menu.addAction("Export This Plot…", lambda: self.export(plot))
        menu.popup(at)

    def _source(self, plot: Plot | None) -> Source:
        def recorded(plot: Plot, style: FigureStyle) -> Callable[[], Page]:
            recording = PlotRecording(plot, style)
            return lambda: recording

        if plot and not plot.shows_project:
            return partial(recorded, plot)
        project, fits = self._document.project, self._fits()
        return lambda style: lambda: Figure(project, fits(), style)

    def _write(self, page: Callable[[], Page], path: Path) -> None:
        self._lane.run(lambda: page().write(path), lambda _: self.finished.emit(f"Saved {path.name}."))

    def _copy(self, page: Callable[[], Page]) -> None:
        def copy(image: QImage) -> None:
            QGuiApplication.clipboard().setImage(image)
            self.finished.emit("Copied the figure.")

        self._lane.run(lambda: page().image(), copy)
