"""Draws a fit of two inputs as colours and contours, and the points in the same colours."""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
from PySide6.QtGui import QColor, QImage

from regapp.arrays import Floats
from regapp.scene.cloud import Box, Markers
from regapp.scene.surface import Surface
from regapp.ui.plot.looks import MANY_POINTS
from regapp.ui.plot.painter import PlotPainter, Symbol, indexed_image
from regapp.ui.theme import faded

# Where along a contour its label may stand, in order of preference.
LABEL_SHARES = 0.5 + np.array([0, -1, 1, -2, 2, -3, 3, -4, 4]) / 14


def draw_surface(painter: PlotPainter, surface: Surface, hidden_by: Callable[[Box], float]) -> None:
    painter.image(_shaded(surface), surface.frame, smooth=True)
    for contour in surface.contours:
        painter.line(contour.x, contour.y, faded("#000000", 0.45), 1)
    for contour in surface.contours:
        across, down = painter.pixels(contour.x, contour.y)
        if len(across) > 12 and np.isfinite(across + down).all():
            places = [(across[at], down[at]) for at in (len(across) * LABEL_SHARES).astype(int)]
            x, y = min(places, key=lambda at: hidden_by((at[0] - 20, at[1] - 12, at[0] + 20, at[1] + 12)))
            painter.text(contour.label, x, y - 7, painter.colours.ink, 0.5, True)


def draw_shaded_points(painter: PlotPainter, points: Markers, shares: Floats) -> None:
    """A point that the fit gets right has the colour of the surface around it."""
    shades = _shade_indices(shares) // 8 * 8
    for shade in np.unique(shades).tolist():
        painter.dots(points.x[shades == shade], points.y[shades == shade], shaded_symbol(shade + 4, len(shades)))


def shaded_symbol(shade: int = 128, count: int = 0) -> Symbol:
    return Symbol("o", 9 if count < MANY_POINTS else 5, QColor(_shade_table()[shade]).name(), "#ffffff", 1.3)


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
