"""A pair of axes around an area that a function draws, and a widget that shows them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal, SignalInstance
from PySide6.QtGui import QColor, QFont, QFontMetrics, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QGraphicsItem, QGraphicsScene, QGraphicsView, QWidget

from regapp.data.column import Column
from regapp.scene.frame import Frame, Range
from regapp.scene.ticks import Ticks, ticks_for
from regapp.ui.plot.painter import PlotPainter
from regapp.ui.theme import Colours, colours
from regapp.ui.widgets import Staleness, on_theme_change

# The margins never change, so that plots line up and none shifts under the mouse.
LEFT, RIGHT, TOP, BOTTOM = 82, 16, 10, 44
FONT_PIXELS = 12


@dataclass(frozen=True)
class Axis:
    """What an axis shows. `column` says whether the values are dates; `whole` keeps to whole numbers."""

    title: str = ""
    range: Range = (0.0, 10.0)
    log: bool = False
    column: Column | None = None
    whole: bool = False
    has_ticks: bool = True


NO_AXIS = Axis(has_ticks=False)
"""For a plot with nothing in it."""


def plot_font(pixels: int = FONT_PIXELS) -> QFont:
    font = QFont()
    font.setPixelSize(pixels)
    return font


class Axes:
    """Adds its items to a scene whose origin is the top left of the plotting area."""

    def __init__(self, scene: QGraphicsScene) -> None:
        self._items = [pg.AxisItem(side, maxTickLength=4) for side in ("bottom", "left")]
        self._titles = [scene.addSimpleText("", plot_font(FONT_PIXELS + 1)) for _ in self._items]
        self._titles[1].setRotation(-90)
        self._shown: list[Any] = [None, None]
        self.ticks = [Ticks([]), Ticks([])]
        for item in self._items:
            item.setStyle(tickFont=plot_font(), hideOverlappingLabels=False, autoExpandTextSpace=False, tickAlpha=255)
            scene.addItem(item)

    def show(self, frame: Frame, x: Axis, y: Axis, colours: Colours) -> None:
        width, height = frame.size
        boxes = QRectF(0, height, width, 24), QRectF(22 - LEFT, 0, LEFT - 22, height)
        for index, (axis, scale) in enumerate(((x, frame.x), (y, frame.y))):
            if (wanted := (axis, scale, frame.size, colours)) == (before := self._shown[index]):
                continue
            self._shown[index] = wanted
            item, title = self._items[index], self._titles[index]
            if not before or before[2:] != wanted[2:]:
                item.setPen(pg.mkPen(colours.rule, cosmetic=False))
                item.setTextPen(colours.muted)
                title.setBrush(QColor(colours.ink))
                item.setWidth(boxes[index].width()) if index else item.setHeight(boxes[index].height())
                item.setGeometry(boxes[index])
                item.setRange(0, scale.pixels)
            # pyqtgraph gets pixels, so that logs, dates and huge offsets are mapped in one place only.
            ticks = self.ticks[index] = ticks_for(scale, axis.column, axis.whole) if axis.has_ticks else Ticks([])
            places = [(float(scale.to_pixels(value)), label) for value, label in ticks.marks]
            item.setTicks([[(scale.pixels - at if index else at, label) for at, label in places]])
            text = " ".join(", ".join(filter(None, (axis.title, ticks.note))).split())
            title.setText(
                QFontMetrics(title.font()).elidedText(text, Qt.TextElideMode.ElideMiddle, int(scale.pixels) + 20)
            )
            length = title.boundingRect().width()
            title.setPos(*((4 - LEFT, (height + length) / 2) if index else ((width - length) / 2, height + 24)))

    def grid(self) -> list[list[float]]:
        return [[value for value, _ in ticks.marks] for ticks in self.ticks]


class _Area(QGraphicsItem):
    def __init__(self, paint: Callable[[QPainter], None]) -> None:
        super().__init__()
        self._paint, self._box = paint, QRectF()

    def resize(self, width: float, height: float) -> None:
        self.prepareGeometryChange()
        self._box = QRectF(0, 0, width, height)

    def boundingRect(self) -> QRectF:
        return self._box

    def paint(self, qt: QPainter, *_: Any) -> None:
        qt.setClipRect(self._box)
        self._paint(qt)


class Plot(QGraphicsView):
    """Positions in signals are pixels of `frame`."""

    frame_changed = Signal()
    pressed = Signal(float, float)
    """The left button is down here, whether just pressed or dragged."""
    released = Signal()

    def __init__(self, name: str, draw: Callable[[PlotPainter], None], parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName(name)
        # pyqtgraph's scene gives its items the hover and drag events that they expect.
        self.setScene(pg.GraphicsScene(parent=self))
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
        self._draw, self._axes, self._area = draw, Axes(self.scene()), _Area(self._paint)
        self.scene().addItem(self._area)
        self._x = self._y = Axis()
        self._axes_changed = True
        self.frame = Frame.of(self._x.range, self._y.range, 1, 1)
        on_theme_change(self, self._lay_out)

    def set_axes(self, x: Axis, y: Axis) -> None:
        if (x, y) != (self._x, self._y):
            self._x, self._y = x, y
            self._lay_out()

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

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def _lay_out(self) -> None:
        x, y, size = self._x, self._y, self.viewport().size()
        frame = Frame.of(x.range, y.range, size.width() - LEFT - RIGHT, size.height() - TOP - BOTTOM, x.log, y.log)
        self._axes.show(frame, x, y, colours())
        if frame.size != self.frame.size:
            self._area.resize(*frame.size)
        if frame != self.frame:
            self.frame = frame
            self.frame_changed.emit()
        self._axes_changed = True
        self.redraw_soon()

    def _paint(self, qt: QPainter) -> None:
        qt.setFont(plot_font())
        painter = PlotPainter(qt, self.frame, colours())
        painter.rules(painter.colours.grid, *self._axes.grid())
        self._draw(painter)


class FitPlot(Plot):
    """A plot of results, which fades while they are out of date."""

    def __init__(
        self, name: str, draw: Callable[[PlotPainter], None], is_current: Callable[[], bool], aged: SignalInstance
    ) -> None:
        super().__init__(name, draw)
        self.age = Staleness(self, is_current, self._show_age, aged)

    def _show_age(self, is_current: bool) -> None:
        if is_current != (self._area.opacity() == 1):
            self._area.setOpacity(1 if is_current else 0.3)
            self.redraw()
