"""A widget that shows a pair of axes around an area that a function draws."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal, SignalInstance
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView, QWidget

from regapp.scene.frame import Frame
from regapp.ui.plot.axes import Axes, Axis
from regapp.ui.plot.painter import Key, PlotPainter
from regapp.ui.theme import Colours, colours
from regapp.ui.widgets import Staleness, on_theme_change

__all__ = ["BOTTOM", "LEFT", "NO_AXIS", "RIGHT", "TOP", "Axis", "FitPlot", "Plot"]

# The margins never change, so that plots line up and none shifts under the mouse.
LEFT, RIGHT, TOP, BOTTOM = 82, 16, 10, 44
# Qt asks for this much more than was to be repainted.
SPILL = 3
STALE_OPACITY = 0.3

NO_AXIS = Axis(has_ticks=False)
"""For a plot with nothing in it."""


class Plot(QGraphicsView):
    """Positions in signals are pixels of `frame`. `draw` is also called to export the plot, with another frame."""

    frame_changed = Signal()
    pressed = Signal(float, float)
    """The left button is down here, whether just pressed or dragged."""
    released = Signal()
    shows_project = False
    """Whether this is the plot that a `Figure` of the project shows."""

    def __init__(self, name: str, draw: Callable[[PlotPainter], None], parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName(name)
        self.setScene(QGraphicsScene(self))
        self.setFrameShape(self.Shape.NoFrame)
        # A scene smaller than the view is pinned to its corner, and can never scroll.
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self.setSceneRect(-LEFT, -TOP, 1, 1)
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)
        self.setInteractive(False)
        self.setAcceptDrops(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumSize(LEFT + RIGHT + 120, TOP + BOTTOM + 40)
        self.draw = draw
        self.printed_keys: Callable[[Colours], list[Key]] = lambda _: []
        """A legend for export, if the one on screen lies outside the plot."""
        self.axes = Axis(), Axis()
        self.frame = Frame.of(Axis.range, Axis.range, 1, 1)
        self._laid_out: Axes | None = None
        self._axes_changed, self._has_grid, self._opacity = True, True, 1.0
        on_theme_change(self, self._lay_out)

    def set_axes(self, x: Axis, y: Axis) -> None:
        if (x, y) != self.axes:
            self.axes = x, y
            self._lay_out()

    def titled_axes(self) -> tuple[Axis, Axis]:
        """For export. On screen, x has no title under a plot that has already named it."""
        x, y = self.axes
        return replace(x, title=x.title or (x.column.title if x.column else "")), y

    def redraw(self) -> None:
        if self._axes_changed:
            self.viewport().update()
        else:
            self.viewport().update(LEFT, TOP, *map(int, self.frame.size))
        self._axes_changed = False

    def redraw_soon(self) -> None:
        self.redraw()

    def position(self, event: Any) -> QPointF:
        return QPointF(event.position()) - QPointF(LEFT, TOP)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.released.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.pressed.emit(self.position(event).x(), self.position(event).y())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """The window has one menu for all its plots."""
        event.ignore()

    def has_menu_at(self, place: QPointF) -> bool:
        """Whether a right-click there, in pixels of `frame`, is free to open that menu."""
        return True

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def drawBackground(self, qt: QPainter, exposed: QRectF | QRect) -> None:
        axes = self._laid_out = self._laid_out or Axes(self.frame, *self.axes)
        area, palette = QRectF(0, 0, *self.frame.size), colours()
        qt.save()
        axes.paint_lines(qt, palette)
        if not area.adjusted(-SPILL, -SPILL, SPILL, SPILL).contains(exposed):
            axes.paint_text(qt, palette, LEFT - 4)
        # A clip of whole pixels is much the quickest kind.
        qt.setClipRect(area.toRect())
        qt.setOpacity(self._opacity)
        painter = PlotPainter(qt, self.frame, palette)
        if self._has_grid:
            painter.rules(palette.grid, *axes.grid)
        self.draw(painter)
        qt.restore()

    def _lay_out(self) -> None:
        (x, y), size = self.axes, self.viewport().size()
        frame = Frame.of(x.range, y.range, size.width() - LEFT - RIGHT, size.height() - TOP - BOTTOM, x.log, y.log)
        self._laid_out = None
        if frame != self.frame:
            self.frame = frame
            self.frame_changed.emit()
        self._axes_changed = True
        self.redraw_soon()


class FitPlot(Plot):
    """A plot of results, which fades while they are out of date."""

    def __init__(
        self, name: str, draw: Callable[[PlotPainter], None], is_current: Callable[[], bool], aged: SignalInstance
    ) -> None:
        super().__init__(name, draw)
        self.age = Staleness(self, is_current, self._show_age, aged)

    def _show_age(self, is_current: bool) -> None:
        if is_current != (self._opacity == 1):
            self._opacity = 1 if is_current else STALE_OPACITY
            self.redraw()
