"""The plots that several pages of the Learn view use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent

from regapp.arrays import NO_ROWS, Floats
from regapp.fitting.fit import Fit
from regapp.learn.cost import CostSurface
from regapp.project.project import Project
from regapp.scene.cloud import Markers
from regapp.scene.cost_contours import cost_contours
from regapp.scene.frame import Range, padded
from regapp.scene.groups import PointStyle
from regapp.ui.plot.looks import symbol_for
from regapp.ui.plot.painter import FARTHEST_PIXEL, Key, PlotPainter, Symbol
from regapp.ui.plot.plot import Axis, Plot
from regapp.ui.theme import Colours, faded

MOST_POINTS_DRAWN = 1500
CURVE_POINTS = 300
BOLD = 2.6
# A legend would hide too much of a plot smaller than this.
LEGEND_FROM_PIXELS = 200, 130


class LessonPlot(Plot):
    """A plot that also tells when a drag begins, and where the pointer rests."""

    grabbed = Signal(float, float)
    hovered = Signal(float, float)
    left = Signal()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.grabbed.emit(self.position(event).x(), self.position(event).y())
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.hovered.emit(self.position(event).x(), self.position(event).y())
        super().mouseMoveEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.left.emit()

    def on_press(self, act: Callable[[float, float], object], cursor: Qt.CursorShape) -> None:
        """Has a press or a drag call `act` with the place in the axes' units, kept inside the plot."""

        def pressed(across: float, down: float) -> None:
            x, y = self.frame.x, self.frame.y
            act(float(x.from_pixels(np.clip(across, 0, x.pixels))), float(y.from_pixels(np.clip(down, 0, y.pixels))))

        self.viewport().setCursor(cursor)
        self.pressed.connect(pressed)


@dataclass(frozen=True, eq=False)
class Scatter:
    """The points of a fit with one input, or an even selection of many, and places at which to draw curves."""

    x: Floats
    y: Floats
    grid: Floats
    y_range: Range

    @classmethod
    def of(cls, fit: Fit) -> "Scatter":
        data = fit.plain_data
        points, (low, high) = data.sample(MOST_POINTS_DRAWN), data.extents[-1].tolist()
        return cls(points.inputs[0], points.y, np.linspace(*padded(data.x_range, False), CURVE_POINTS), (low, high))

    def axes(self, project: Project, *heights: float, margin: float = 0.12) -> tuple[Axis, Axis]:
        """A view of the points, and of any further heights."""
        every = (*self.y_range, *heights)
        return (
            Axis(project.x_column.title, (self.grid[0], self.grid[-1]), column=project.x_column),
            Axis(project.y_column.title, padded((min(every), max(every)), False, margin), column=project.y_column),
        )

    def draw(self, painter: PlotPainter) -> None:
        painter.dots(self.x, self.y, symbol_for(PointStyle.POINT, len(self.x), painter.colours))


def has_one_input(fit: Fit) -> bool:
    return len(fit.data.names) == 1


def line_colour(colours: Colours, index: int) -> str:
    """One of several colours that can be told apart."""
    every = (colours.curve, colours.point, colours.edited, colours.lens, *colours.kept[:3])
    return every[index % len(every)]


def draw_legend(painter: PlotPainter, keys: Sequence[Key], *drawn: tuple[Floats, Floats]) -> None:
    """In the corner that hides least of what is drawn, given as pairs of x and y."""

    x, y = (np.concatenate(each) for each in zip(*drawn, strict=True))
    hidden_by = partial(Markers(x, y, NO_ROWS).count_in, painter.frame)
    if painter.width >= LEGEND_FROM_PIXELS[0] and painter.height >= LEGEND_FROM_PIXELS[1]:
        painter.legend(keys, hidden_by)
        return
    height = len(keys) * painter.qt.fontMetrics().height() + 2
    tops = 0.0, max(painter.height - height, 0)
    draw_names(
        painter, keys, min(tops, key=lambda top: hidden_by((painter.width / 2, top, painter.width, top + height)))
    )


def draw_names(painter: PlotPainter, keys: Sequence[Key], top: float = 0) -> None:
    """A legend of coloured words alone, along the right edge, which hides next to nothing."""
    pitch = painter.qt.fontMetrics().height()
    for line, key in enumerate(keys[: int(painter.height // pitch)]):
        colour = QColor(key.look.fill if isinstance(key.look, Symbol) else key.look).name()
        painter.text(key.label, painter.width, top + 2 + line * pitch, colour, 1)


def draw_labelled_curves(painter: PlotPainter, x: Floats, curves: Floats, labels: Sequence[str]) -> None:
    """Each label stands where its curve is in view and farthest from the other curves and labels."""
    across, down = painter.pixels(x, curves)
    metrics = painter.qt.fontMetrics()
    free = (down > metrics.height()) & (down < painter.height - metrics.height()) & (across > 0)
    for index, curve in enumerate(curves):
        painter.line(x, curve, line_colour(painter.colours, index + 1), 1.8)
    for index, text in enumerate(labels):
        others = np.delete(down, index, axis=0)
        room = np.nan_to_num(np.abs(others - down[index])).min(axis=0, initial=painter.height)
        width = metrics.horizontalAdvance(text)
        usable = free[index] & (across > width / 2 + 8) & (across < painter.width - width / 2 - 8)
        if usable.any():
            at = int(np.argmax(np.where(usable, room, -1)))
            colour = line_colour(painter.colours, index + 1)
            painter.text(text, across[at], down[index, at] - metrics.height() / 2, colour, 0.5, boxed=True)
            is_near = np.abs(across - across[at]) < width + 16
            free &= ~(is_near & (np.abs(down - down[index, at]) < metrics.height() + 9))


def draw_mark(painter: PlotPainter, x: float) -> None:
    """The present value of the setting along the x axis."""
    painter.line([x, x], painter.frame.y.range, painter.colours.ink, 1.4, dashed=True)


def draw_contours(painter: PlotPainter, surface: CostSurface) -> None:
    for ring in cost_contours(surface, painter.frame.x.range, painter.frame.y.range):
        painter.line(ring[0], ring[1], faded(painter.colours.muted, 0.75), 1.5)
    star = Symbol("star", 18, painter.colours.edited, painter.colours.paper)
    painter.dots(surface.bottom[:1], surface.bottom[1:], star)


def draw_path(painter: PlotPainter, positions: Floats, colour: str, width: float) -> None:
    x, y = positions.T
    # Far outside the plot, the painter would bend a diverging path.
    across, down = painter.pixels(x, y)
    near = np.maximum(np.abs(across), np.abs(down)) < FARTHEST_PIXEL
    painter.line(x, y, colour, width, where=near[1:] & near[:-1])
    painter.dots(x[:100], y[:100], Symbol("o", 2.4 * width, colour))


def draw_position(painter: PlotPainter, x: float, y: float) -> None:
    painter.dots([x], [y], Symbol("o", 13, painter.colours.curve, painter.colours.paper, 1.5))
