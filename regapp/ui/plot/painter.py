"""Paints lines, bands, points and text, given in the data's units, on a screen or a page."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol, renderSymbol
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPen, QPixmap

from regapp.arrays import Floats, Mask
from regapp.scene.cloud import Box, Density
from regapp.scene.frame import Frame
from regapp.ui.theme import Colours, faded

# Qt's painter slows down, then fails, with coordinates far outside the picture.
FARTHEST_PIXEL = 3000
JAGGED_PIXELS = 9000
Colour = str | QColor


@dataclass(frozen=True)
class Symbol:
    """`shape` is one of pyqtgraph's symbols. Colours are names; an empty one is not drawn."""

    shape: str
    size: float
    fill: str
    edge: str = ""
    edge_width: float = 1.0

    def pen_and_brush(self) -> tuple[QPen, QBrush]:
        pen = QPen(QColor(self.edge), self.edge_width) if self.edge else QPen(Qt.PenStyle.NoPen)
        return pen, QBrush(QColor(self.fill)) if self.fill else QBrush()


class Key(NamedTuple):
    """An entry of a legend: a symbol, a line of this colour or, if `shaded`, a band."""

    label: str
    look: Symbol | Colour
    shaded: bool = False


class PlotPainter:
    """The painter's origin is the frame's top left. `exact` draws for print; otherwise for speed."""

    def __init__(self, qt: QPainter, frame: Frame, colours: Colours, exact: bool = False) -> None:
        self.qt, self.frame, self.colours, self.exact = qt, frame, colours, exact
        self.width, self.height = frame.size
        qt.setRenderHint(QPainter.RenderHint.Antialiasing)

    def pixels(self, x: Any, y: Any) -> tuple[Floats, Floats]:
        across, down = (self.frame.x.to_pixels(np.asarray(x, float)), self.frame.y.to_pixels(np.asarray(y, float)))
        return (
            np.clip(across, -FARTHEST_PIXEL, self.width + FARTHEST_PIXEL),
            np.clip(down, -FARTHEST_PIXEL, self.height + FARTHEST_PIXEL),
        )

    def line(
        self, x: Any, y: Any, colour: Colour, width: float = 2, dashed: bool = False, where: Mask | None = None
    ) -> None:
        """`where` says which steps, from each point to the next, are drawn."""
        across, down = self.pixels(x, y)
        drawn = (np.maximum(down[1:], down[:-1]) > -width) & (np.minimum(down[1:], down[:-1]) < self.height + width)
        drawn &= np.isfinite(np.diff(across)) & (True if where is None else where)
        if not drawn.any():
            return
        pen = QPen(QColor(colour), width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.RoundJoin)
        steps = np.column_stack([across[:-1], down[:-1], across[1:], down[1:]])[drawn]
        if self._is_jagged(steps[:, 1], steps[:, 3]):
            hairline = QColor(colour)
            hairline.setAlphaF(hairline.alphaF() * (0.35 if dashed else 1))
            self.qt.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            steps = steps.clip(-1, [FARTHEST_PIXEL, self.height + 1] * 2)
            # Two pixels wide, so that gaps between the lines make no pattern of their own.
            self._lines(steps if dashed else np.vstack([steps, steps - [1, 0, 1, 0]]), QPen(hairline, 0))
            self.qt.setRenderHint(QPainter.RenderHint.Antialiasing)
        elif dashed:
            self._lines(_dashes(steps.clip(-20, [self.width + 20, self.height + 20] * 2)), pen)
        elif self.exact:
            path = pg.arrayToQPath(np.nan_to_num(across), np.nan_to_num(down), np.append(drawn, False))
            self.qt.strokePath(path, pen)
        else:
            # Qt strokes a wide path many times more slowly than its separate steps.
            pen.setCapStyle(Qt.PenCapStyle.SquareCap)
            self._lines(steps, pen)

    def segments(self, start: tuple[Any, Any], stop: tuple[Any, Any], colour: Colour, width: float = 1) -> None:
        ends = np.column_stack(np.broadcast_arrays(*self.pixels(*start), *self.pixels(*stop)))
        self._lines(ends[np.isfinite(ends).all(axis=1)], QPen(QColor(colour), width))

    def rules(self, colour: Colour, x: Sequence[float] = (), y: Sequence[float] = ()) -> None:
        """Crisp lines right across the plot."""
        across, down = (np.floor(each[np.isfinite(each)]) + 0.5 for each in self.pixels(x, y))
        ends = [(at, 0, at, self.height) for at in across] + [(0, at, self.width, at) for at in down]
        self.qt.setRenderHint(QPainter.RenderHint.Antialiasing, self.exact)
        self._lines(np.array(ends), QPen(QColor(colour), 1))
        self.qt.setRenderHint(QPainter.RenderHint.Antialiasing)

    def band(self, x: Floats, low: Floats, high: Floats, colour: Colour) -> None:
        known = np.isfinite(low) & np.isfinite(high)
        across, down = self.pixels(np.append(x[known], x[known][::-1]), np.append(low[known], high[known][::-1]))
        # What a log axis cannot show lies below it.
        down = np.clip(np.nan_to_num(down, nan=np.inf), -20, self.height + 20)
        self.qt.setRenderHint(QPainter.RenderHint.Antialiasing, self.exact)
        if self._is_jagged(down[1:], down[:-1]):
            columns, count = np.arange(self.width) + 0.5, len(down) // 2
            bottom, top = (
                np.interp(columns, across[:count], each, -1, -1) for each in (down[:count], down[: count - 1 : -1])
            )
            lines = np.arange(self.height, dtype=np.int16)[:, None]
            inside = (lines >= top.astype(np.int16)) & (lines < bottom.astype(np.int16))
            self.qt.drawImage(0, 0, indexed_image(inside.view(np.uint8), [0, QColor(colour).rgba()]))
        else:
            self.qt.fillPath(pg.arrayToQPath(np.nan_to_num(across), down, "all"), QColor(colour))
        self.qt.setRenderHint(QPainter.RenderHint.Antialiasing)

    def dots(self, x: Any, y: Any, symbol: Symbol) -> None:
        places = np.column_stack(self.pixels(x, y))
        self._dots(places[np.isfinite(places).all(axis=1)], symbol)

    def cloud(self, density: Density, colour: str) -> None:
        self.image(_tinted(density, colour), density.frame, smooth=False)

    def image(self, image: QImage, frame: Frame, smooth: bool) -> None:
        """Draws an image of another frame where it now belongs."""
        left, right = self.frame.x.to_pixels(np.array(frame.x.range))
        bottom, top = self.frame.y.to_pixels(np.array(frame.y.range))
        if max(right - left, bottom - top) < 1e6 and (frame.x.log, frame.y.log) == (self.frame.x.log, self.frame.y.log):
            self.qt.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
            self.qt.drawImage(QRectF(*np.round([left, top, right - left, bottom - top], 3)), image)

    def text(
        self, text: str, across: float, down: float, colour: Colour, anchor: float = 0, boxed: bool = False
    ) -> None:
        """At a pixel, kept inside the plot. `anchor` is the share of the text's width that lies to its left."""
        size = self.qt.fontMetrics().size(0, text).toSizeF()
        left = max(min(across - anchor * size.width(), self.width - size.width() - 8), 8)
        box = QRectF(QPointF(left, max(min(down, self.height - size.height() - 2), 2)), size)
        if boxed:
            self.plate(box.adjusted(-7, -4, 7, 4))
        self.qt.setPen(QColor(colour))
        self.qt.drawText(box, Qt.TextFlag.TextDontClip, text)

    def message(self, text: str) -> None:
        self.qt.setPen(QColor(self.colours.muted))
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        self.qt.drawText(QRectF(20, 0, self.width - 40, self.height), flags, text)

    def plate(self, box: QRectF) -> None:
        self.qt.setPen(QColor(self.colours.grid))
        self.qt.setBrush(faded(self.colours.paper, 0.9))
        self.qt.drawRoundedRect(box, 4, 4)

    def key(self, key: Key, left: float, middle: float) -> None:
        if isinstance(key.look, Symbol):
            self._dots(np.array([[left + 10, middle]]), key.look)
        else:
            half = 5 if key.shaded else 1.1
            self.qt.fillRect(QRectF(left, middle - half, 20, 2 * half), QColor(key.look))
        self.qt.setPen(QColor(self.colours.ink))
        metrics = self.qt.fontMetrics()
        self.qt.drawText(QPointF(left + 26, middle + metrics.capHeight() / 2), key.label)

    def legend(self, keys: Sequence[Key], hidden_by: Callable[[Box], float], top: float = 8) -> None:
        """In the corner where it hides least."""
        metrics = self.qt.fontMetrics()
        width, pitch = 42 + max(metrics.horizontalAdvance(key.label) for key in keys), metrics.height() + 3
        height = pitch * len(keys) + 8
        corners = itertools.product((top, self.height - height - 8), (8, self.width - width - 8))
        left, top, *_ = min(((left, top, left + width, top + height) for top, left in corners), key=hidden_by)
        self.plate(QRectF(left, top, width, height))
        for index, key in enumerate(keys):
            self.key(key, left + 8, top + 4 + pitch * (index + 0.5))

    def _is_jagged(self, start: Floats, stop: Floats) -> bool:
        """Qt's time grows with the height that edges cover, and past this a cruder picture looks the same."""
        return not self.exact and np.abs(start.clip(0, self.height) - stop.clip(0, self.height)).sum() > JAGGED_PIXELS

    def _lines(self, ends: Floats, pen: QPen) -> None:
        if len(ends):
            lines = PrimitiveArray(QLineF, 4)
            lines.resize(len(ends))
            lines.ndarray()[:] = ends
            self.qt.setPen(pen)
            self.qt.drawLines(*lines.drawargs())

    def _dots(self, places: Floats, symbol: Symbol) -> None:
        if self.exact:
            pen, brush = symbol.pen_and_brush()
            pen.setWidthF(pen.widthF() / symbol.size)
            for across, down in places.tolist():
                self.qt.save()
                self.qt.translate(across, down)
                drawSymbol(self.qt, symbol.shape, symbol.size, pen, brush)
                self.qt.restore()
        elif len(places):
            ratio = self.qt.device().devicePixelRatioF()
            sprite = _sprite(symbol, ratio)
            fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
            fragments.resize(len(places))
            fragments.ndarray()[:, :2] = places
            fragments.ndarray()[:, 2:] = 0, 0, sprite.width(), sprite.height(), 1 / ratio, 1 / ratio, 0, 1
            self.qt.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
            self.qt.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            arguments: list[Any] = [*fragments.drawargs(), sprite]
            self.qt.drawPixmapFragments(*arguments)
            self.qt.setRenderHint(QPainter.RenderHint.Antialiasing)


def _dashes(steps: Floats) -> Floats:
    """Short lines along these steps. Qt's own dashes take many times as long."""
    lengths = np.hypot(*(steps[:, 2:] - steps[:, :2]).T) + 1e-9
    ends = np.cumsum(lengths)
    starts = np.arange(0, ends[-1], 9.0)
    along = np.column_stack([starts, np.minimum(starts + 5, ends[-1])])
    step = np.searchsorted(ends, along)
    places = steps[step, 2:] - ((ends[step] - along) / lengths[step])[..., None] * (steps[step, 2:] - steps[step, :2])
    # A dash must not bridge a gap between two runs of steps.
    return np.asarray(places[np.hypot(*(places[:, 1] - places[:, 0]).T) < 5.01].reshape(-1, 4))


def indexed_image(indices: Any, table: Any) -> QImage:
    """An image of 8-bit indices into a table of ARGB colours."""
    image = pg.functions.ndarray_to_qimage(np.ascontiguousarray(indices), QImage.Format.Format_Indexed8)
    image.setColorTable(table)
    converted: QImage = image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
    return converted


def opacities(colour: str) -> list[int]:
    """A colour table from clear to solid."""
    return [QColor(colour).rgb() & 0xFFFFFF | opacity << 24 for opacity in range(256)]


@lru_cache(maxsize=6)
def _tinted(density: Density, colour: str) -> QImage:
    return indexed_image(density.opacity, opacities(colour))


@cache
def _sprite(symbol: Symbol, ratio: float) -> QPixmap:
    pen, brush = symbol.pen_and_brush()
    pen.setCosmetic(True)
    pen.setWidthF(pen.widthF() * ratio)
    side = int((symbol.size + symbol.edge_width + 2) * ratio)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    return QPixmap.fromImage(renderSymbol(symbol.shape, symbol.size * ratio, pen, brush, device=image))
