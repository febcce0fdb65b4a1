"""Hands NumPy arrays of pixels to Qt's painter whole, since a Python object for each would cost most of a frame."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPen, QPixmap, QPolygonF
from shiboken6 import Shiboken

from regapp.arrays import Floats

Colour = str | QColor
# The lengths of dashes and gaps, in widths of the line.
DASHES = {"solid": (), "dashed": (4.0, 2.0), "dotted": (1.0, 1.5), "dash-dot": (5.0, 1.5, 1.0, 1.5)}


def _corners(count: int, radii: tuple[float, ...], turn: float = 0) -> Floats:
    """Of a regular polygon or, with two radii, a star. The first is at the top unless it is turned, in degrees."""
    angles = np.radians(turn + np.linspace(0, 360, count * len(radii), endpoint=False))
    reach = np.tile(radii, count)
    return np.column_stack([reach * np.sin(angles), -reach * np.cos(angles)])


def _cross(turn: float) -> Floats:
    arm = np.array([-0.11 - 0.5j, 0.11 - 0.5j, 0.11 - 0.11j])
    corners = np.concatenate([arm * 1j**quarter for quarter in range(4)]) * np.exp(1j * np.radians(turn))
    return np.column_stack([corners.real, corners.imag])


# The outlines of the markers of size 1, sized to look as heavy as the circle, "o". "t1" points up and "t" down.
OUTLINES = {
    "s": _corners(4, (0.64,), 45), "t1": _corners(3, (0.68,)), "t": _corners(3, (0.68,), 180),
    "p": _corners(5, (0.56,)), "d": _corners(2, (0.5, 0.4)), "star": _corners(5, (0.55, 0.23)),
    "+": _cross(0), "x": _cross(45),
}  # fmt: skip


@dataclass(frozen=True)
class Symbol:
    """`shape` is a key of OUTLINES, or else a circle. Colours are names; an empty one is not drawn."""

    shape: str
    size: float
    fill: str
    edge: str = ""
    edge_width: float = 1.0


def pen_of(colour: Colour, width: float, dashes: tuple[float, ...] = ()) -> QPen:
    pen = QPen(QColor(colour), width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.RoundJoin)
    if dashes:
        pen.setDashPattern(dashes)
    return pen


def polygon_of(places: Floats) -> QPolygonF:
    """From rows of x and y."""
    polygon = QPolygonF()
    polygon.resize(len(places))
    if len(places):
        memory: Any = Shiboken.VoidPtr(polygon.data(), 16 * len(places), True)  # type: ignore[call-arg, arg-type]
        np.frombuffer(memory).reshape(-1, 2)[:] = places
    return polygon


def draw_segments(qt: QPainter, ends: Floats, pen: QPen) -> None:
    """Each row holds x and y of a start, and then of an end."""
    if len(ends):
        ends = np.ascontiguousarray(ends, float)
        qt.setPen(pen)
        qt.drawLines(_first(ends, QLineF), len(ends))


def draw_shapes(qt: QPainter, places: Floats, symbol: Symbol) -> None:
    """As vectors, at rows of x and y."""
    qt.setPen(pen_of(symbol.edge, symbol.edge_width) if symbol.edge else QPen(Qt.PenStyle.NoPen))
    qt.setBrush(QBrush(QColor(symbol.fill)) if symbol.fill else QBrush())
    if symbol.shape in OUTLINES:
        outline = polygon_of(OUTLINES[symbol.shape] * symbol.size)
        for across, down in places.tolist():
            qt.drawPolygon(outline.translated(across, down))
    else:
        for left, top in (places - symbol.size / 2).tolist():
            qt.drawEllipse(QRectF(left, top, symbol.size, symbol.size))
    qt.setBrush(QBrush())


def stamp_shapes(qt: QPainter, places: Floats, symbol: Symbol) -> None:
    """As draw_shapes, but as copies of one small image, which is many times quicker."""
    ratio = qt.device().devicePixelRatioF()
    sprite = _sprite(symbol, ratio)
    # The fields of a PixmapFragment: its centre, its box in the pixmap, its two scales, its angle and its opacity.
    fragments = np.empty((len(places), 10))
    fragments[:, :2] = places
    fragments[:, 2:] = 0, 0, sprite.width(), sprite.height(), 1 / ratio, 1 / ratio, 0, 1
    qt.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing, False)
    qt.drawPixmapFragments(_first(fragments, QPainter.PixmapFragment), len(fragments), sprite)
    qt.setRenderHint(QPainter.RenderHint.Antialiasing)


def indexed_image(indices: Any, table: Any) -> QImage:
    """An image of 8-bit indices into a table of ARGB colours."""
    indices = np.ascontiguousarray(indices)
    height, width = indices.shape
    image = QImage(indices.data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable(table)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def _first(rows: Floats, kind: type) -> Any:
    """The first row as a Qt structure of doubles, for the overloads that take a C array. `rows` must outlive it."""
    return Shiboken.wrapInstance(rows.ctypes.data, kind)


@cache
def _sprite(symbol: Symbol, ratio: float) -> QPixmap:
    side = int((1.4 * symbol.size + symbol.edge_width + 1) * ratio)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as qt:
        qt.setRenderHint(QPainter.RenderHint.Antialiasing)
        qt.translate(QPointF(side, side) / 2)
        qt.scale(ratio, ratio)
        draw_shapes(qt, np.zeros((1, 2)), symbol)
    return QPixmap.fromImage(image)
