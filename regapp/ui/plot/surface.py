"""Draws a fit of two inputs as colours and contours, and the points in the same colours."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage

from regapp.arrays import Floats
from regapp.scene.cloud import Box, Markers
from regapp.scene.surface import Surface
from regapp.ui.plot.legend import draw_plate
from regapp.ui.plot.looks import MANY_POINTS
from regapp.ui.plot.painter import PlotPainter, Symbol, indexed_image
from regapp.ui.theme import faded

# Where along a contour its label may stand, in order of preference.
LABEL_SHARES = 0.5 + np.array([0, -1, 1, -2, 2, -3, 3, -4, 4]) / 14


def draw_surface(painter: PlotPainter, surface: Surface) -> None:
    painter.image(_shaded(surface), surface.frame, smooth=True)
    for contour in surface.contours:
        painter.line(contour.x, contour.y, faded("#000000", 0.45), 1)


def label_contours(painter: PlotPainter, surface: Surface, hidden_by: Callable[[Box, Sequence[QRectF]], float]) -> None:
    """`hidden_by` is infinite for a box that meets one of the others. A label with no place is left out."""
    face, inside = painter.face, QRectF(0, 0, painter.width, painter.height)
    taken: list[QRectF] = []
    for contour in surface.contours:
        across, down = painter.pixels(contour.x, contour.y)
        if len(across) <= 12 or not np.isfinite(across + down).all():
            continue
        width, height = face.width(contour.label) + 6, face.pitch
        box = QRectF(-width / 2, -height / 2, width, height)
        boxes = [box.translated(across[at], down[at]) for at in (len(across) * LABEL_SHARES).astype(int)]
        scored = [
            (hidden_by((each.left(), each.top(), each.right(), each.bottom()), taken), index)
            for index, each in enumerate(boxes)
            if inside.contains(each)
        ]
        if scored and np.isfinite(min(scored)[0]):
            taken.append(boxes[min(scored)[1]])
            draw_plate(painter.qt, taken[-1], painter.colours)
            painter.qt.setPen(QColor(painter.colours.ink))
            face.draw(painter.qt, contour.label, taken[-1].center().x(), taken[-1].center().y(), 0.5)


def draw_shaded_points(painter: PlotPainter, points: Markers, shares: Floats) -> None:
    """A point that the fit gets right has the colour of the surface around it."""
    shades, count = _shade_indices(shares) // 8 * 8, painter.crowd(len(shares))
    for shade in np.unique(shades).tolist():
        painter.dots(points.x[shades == shade], points.y[shades == shade], shaded_symbol(shade + 4, count))


def shaded_symbol(shade: int = 128, count: int = 0) -> Symbol:
    size = 9 if count < MANY_POINTS / 2 else 5.5
    return Symbol("o", size, QColor(_shade_table()[shade]).name(), "#ffffff", size / 7)


def _shade_indices(shares: Floats) -> np.ndarray:
    return (np.clip(np.nan_to_num(shares), 0, 1) * 254 + 1).astype(np.uint8) * np.isfinite(shares)


@cache
def _shade_table() -> list[int]:
    """Clear where there is no value, then viridis."""
    import pyqtgraph as pg

    table = pg.colormap.get("viridis").getLookupTable(0.15, 0.95, 255, alpha=False).tolist()
    return [0, *(QColor(*colour).rgba() for colour in table)]


@lru_cache(maxsize=2)
def _shaded(surface: Surface) -> QImage:
    return indexed_image(_shade_indices(surface.share_of(surface.heights)), _shade_table())
