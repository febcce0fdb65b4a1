"""Stacks plots on a page, with margins just wide enough for their text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from regapp.errors import UserError
from regapp.scene.frame import Frame
from regapp.ui.plot.axes import Axes, Axis
from regapp.ui.plot.legend import PADDING, Key, Legend
from regapp.ui.plot.painter import PlotPainter
from regapp.ui.plot.text import Face
from regapp.ui.theme import PRINT

# In the page's units: the white around everything, the room between plots, and the least side of the first plot.
BORDER, BETWEEN, SMALLEST = 4, 12, 50
# Margins and ticks depend on each other, and settle in this many rounds.
ROUNDS = 3
NO_ROOM = "The text leaves no room for the plot. Choose a larger figure or a smaller font, or show less."


@dataclass(frozen=True)
class Panel:
    """`box` is the plotting area on the page."""

    box: QRectF
    axes: Axes

    def paint(self, qt: QPainter, draw: Callable[[PlotPainter], object], grid: bool = True) -> None:
        qt.save()
        qt.translate(self.box.topLeft())
        self.axes.paint_lines(qt, PRINT)
        self.axes.paint_text(qt, PRINT, self.box.left() - BORDER)
        qt.setClipRect(QRectF(0, 0, *self.axes.frame.size))
        painter = PlotPainter(qt, self.axes.frame, PRINT, exact=True)
        if grid:
            painter.rules(PRINT.grid, *self.axes.grid)
        draw(painter)
        qt.restore()


def legend_above(keys: Sequence[Key], width: float, plot_left: float) -> tuple[Legend, QPointF]:
    """With its offset. It lines up with the plot, unless the whole width of the page would save it a line."""
    face, indent = Face(for_print=True), plot_left - PADDING
    narrow, wide = (Legend(keys, face, room, in_rows=True) for room in (width - indent, width))
    legend = wide if wide.size.height() < narrow.size.height() - 1 else narrow
    return legend, QPointF(min(indent, width - legend.size.width()), 0)


def stacked(x: Axis, ys: Sequence[tuple[Axis, float]], width: float, top: float, bottom: float) -> list[Panel]:
    """Plots over one x axis, each with its share of the height between `top` and `bottom` of the page."""
    left, right, below = 20.0, 4.0, 20.0
    panels: list[Panel] = []
    for _ in range(ROUNDS):
        across = width - 2 * BORDER - left - right
        # The highest number of the y axis may stand half above it.
        down, height = top + 5, bottom - top - 5 - BORDER - below - BETWEEN * (len(ys) - 1)
        if min(across, height * ys[0][1]) < SMALLEST:
            raise UserError(NO_ROOM)
        panels = []
        for index, (y, share) in enumerate(ys):
            frame = Frame.of(x.range, y.range, across, share * height, x.log, y.log)
            shown = x if index == len(ys) - 1 else replace(x, title="", has_numbers=False)
            panels.append(Panel(QRectF(BORDER + left, down, *frame.size), Axes(frame, shown, y, for_print=True)))
            down += share * height + BETWEEN
        left = max(left, *(each.axes.left for each in panels))
        right, below = max(right, panels[-1].axes.right), max(below, panels[-1].axes.bottom)
    return panels
