"""The two handles of the range of x that is fitted."""

from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt

from regapp.data import notation
from regapp.document.document import Document, Gesture
from regapp.project.view import PlotKind
from regapp.ui.plot.overlay import Overlay
from regapp.ui.plot.plot import Plot
from regapp.ui.theme import colours
from regapp.ui.widgets import on_theme_change

# Where a handle waits when its end lies far outside the view, or below a log axis.
OFF_SCREEN = 1000


class FitRange(QObject):
    def __init__(self, document: Document, plot: Plot, overlay: Overlay) -> None:
        super().__init__(plot)
        self._document, self._plot, self._overlay = document, plot, overlay
        self._lines: list[Any] = []
        for signal in (document.data_changed, document.options_changed, plot.frame_changed):
            signal.connect(self._follow)
        on_theme_change(plot, self._rebuild)

    def _rebuild(self) -> None:
        self._overlay.remove(self._lines)
        self._lines = []
        self._follow()

    def _follow(self) -> None:
        project = self._document.project
        ends = project.rules.x_range if project.plot is PlotKind.CURVE and project.view.along == 0 else None
        if ends is None:
            self._overlay.remove(self._lines)
            self._lines = []
            return
        self._lines = self._lines or [self._line(0), self._line(1)]
        scale = self._plot.frame.x
        for line, end in zip(self._lines, ends, strict=True):
            pixel = -OFF_SCREEN if scale.log and end <= 0 else float(scale.to_pixels(end))
            line.setPos(min(max(pixel, -OFF_SCREEN), scale.pixels + OFF_SCREEN))

    def _line(self, end: int) -> Any:
        import pyqtgraph as pg

        accent = colours().accent
        line = pg.InfiniteLine(movable=True, pen=pg.mkPen(accent, width=1.5), hoverPen=pg.mkPen(accent, width=3))
        line.addMarker("<|>", 0.5, 9)
        line.setCursor(Qt.CursorShape.SizeHorCursor)
        line.sigDragged.connect(partial(self._drag, end))
        line.sigPositionChangeFinished.connect(lambda _: self._document.end_gesture())
        self._overlay.add(line)
        return line

    def _drag(self, end: int, line: Any) -> None:
        project, scale = self._document.project, self._plot.frame.x
        if project.rules.x_range:
            value, ends = float(scale.from_pixels(line.value())), list(project.rules.x_range)
            ends[end] = notation.rounded(project.x_column, value, scale.resolution(value))
            if ends[0] < ends[1]:
                self._document.set_rules("Move Fit Range", Gesture.DRAG, x_range=tuple(ends))
        self._follow()
