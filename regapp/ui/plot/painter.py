"""Paints lines, bands, points and text, given in the data's units, on a screen or a page."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPen

from regapp.arrays import Floats, Mask
from regapp.scene.cloud import Box, Density
from regapp.scene.frame import Frame
from regapp.scene.markup import Label, plain
from regapp.ui.plot.legend import Key, Legend, draw_plate
from regapp.ui.plot.primitives import (
    DASHES,
    Colour,
    Symbol,
    draw_segments,
    draw_shapes,
    indexed_image,
    pen_of,
    polygon_of,
    stamp_shapes,
)
from regapp.ui.plot.text import Face
from regapp.ui.theme import Colours

__all__ = ["FARTHEST_PIXEL", "Colour", "Key", "PlotPainter", "Symbol", "indexed_image", "opacities"]

# Qt's painter slows down, then fails, with coordinates far outside the picture.
FARTHEST_PIXEL = 3000
JAGGED_PIXELS = 9000
# In pixels, whatever the line's width.
SHORT_DASH, SHORT_GAP = 5.0, 4.0
# A marker for print need not be large enough to grab.
PRINTED_SIZE = 0.85
# Markers are sized for a plot of this many square pixels.
USUAL_AREA = 200_000
FADE_STEPS = 10


class PlotPainter:
    """The painter's origin is the frame's top left. `exact` draws for print; otherwise for speed."""

    def __init__(self, qt: QPainter, frame: Frame, colours: Colours, exact: bool = False) -> None:
        self.qt, self.frame, self.colours, self.exact = qt, frame, colours, exact
        self.width, self.height = frame.size
        self.face = Face(for_print=exact)
        qt.setFont(self.face.font())
        qt.setRenderHint(QPainter.RenderHint.Antialiasing)

    def pixels(self, x: Any, y: Any) -> tuple[Floats, Floats]:
        across, down = (self.frame.x.to_pixels(np.asarray(x, float)), self.frame.y.to_pixels(np.asarray(y, float)))
        return (
            np.minimum(np.maximum(across, -FARTHEST_PIXEL), self.width + FARTHEST_PIXEL),
            np.minimum(np.maximum(down, -FARTHEST_PIXEL), self.height + FARTHEST_PIXEL),
        )

    def crowd(self, count: int) -> int:
        """How many points so many look like: more, in a small figure."""
        return int(count * max(USUAL_AREA / (self.width * self.height), 1)) if self.exact else count

    def line(
        self, x: Any, y: Any, colour: Colour, width: float = 2, dashed: bool = False, where: Mask | None = None,
        pattern: str = "solid",
    ) -> None:  # fmt: skip
        """`where` says which steps, from each point to the next, are drawn. `pattern` is a key of DASHES."""
        if where is not None and not where.any():
            return
        across, down = self.pixels(x, y)
        drawn = (np.maximum(down[1:], down[:-1]) > -width) & (np.minimum(down[1:], down[:-1]) < self.height + width)
        drawn &= np.isfinite(across[1:] - across[:-1]) & (True if where is None else where)
        if not drawn.any():
            return
        dashes = (SHORT_DASH / width, SHORT_GAP / width) if dashed else DASHES[pattern]
        if self.exact:
            self.qt.setPen(pen_of(colour, width, dashes))
            places = np.column_stack([across, down])
            for start, stop in np.flatnonzero(np.diff(drawn, prepend=False, append=False)).reshape(-1, 2):
                self.qt.drawPolyline(polygon_of(places[start : stop + 1]))
            return
        pen = pen_of(colour, width)
        steps = np.column_stack([across[:-1], down[:-1], across[1:], down[1:]])[drawn]
        if self._is_jagged(steps[:, 1], steps[:, 3]):
            hairline = QColor(colour)
            hairline.setAlphaF(hairline.alphaF() * (0.35 if dashed else 1))
            self.qt.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            steps = steps.clip(-1, [FARTHEST_PIXEL, self.height + 1] * 2)
            # Two pixels wide, so that gaps between the lines make no pattern of their own.
            draw_segments(self.qt, steps if dashed else np.vstack([steps, steps - [1, 0, 1, 0]]), QPen(hairline, 0))
            self.qt.setRenderHint(QPainter.RenderHint.Antialiasing)
        elif dashes:
            steps = steps.clip(-20, [self.width + 20, self.height + 20] * 2)
            draw_segments(self.qt, _dashes(steps, width * np.array(dashes)), pen)
        else:
            # Qt strokes a wide path many times more slowly than its separate steps.
            pen.setCapStyle(Qt.PenCapStyle.SquareCap)
            draw_segments(self.qt, steps, pen)

    def segments(
        self, start: tuple[Any, Any], stop: tuple[Any, Any], colour: Colour, width: float = 1, cap: float = 0
    ) -> None:
        """Upright or level ones can have a `cap` of so many pixels across each end."""
        ends = np.column_stack(np.broadcast_arrays(*self.pixels(*start), *self.pixels(*stop)))
        ends = ends[np.isfinite(ends).all(axis=1)]
        if cap:
            half = cap / 2 * (ends[:, :2] != ends[:, 2:])[:, ::-1]
            ends = np.vstack([ends, *(np.hstack([end - half, end + half]) for end in (ends[:, :2], ends[:, 2:]))])
        draw_segments(self.qt, ends, pen_of(colour, width))

    def rules(self, colour: Colour, x: Sequence[float] = (), y: Sequence[float] = ()) -> None:
        """Crisp lines right across the plot."""
        across, down = (each[np.isfinite(each)] for each in self.pixels(x, y))
        if not self.exact:
            across, down = np.floor(across) + 0.5, np.floor(down) + 0.5
        ends = [(at, 0, at, self.height) for at in across.tolist()] + [(0, at, self.width, at) for at in down.tolist()]
        self.qt.setRenderHint(QPainter.RenderHint.Antialiasing, self.exact)
        draw_segments(self.qt, np.array(ends), pen_of(colour, 0.8 if self.exact else 1))
        self.qt.setRenderHint(QPainter.RenderHint.Antialiasing)

    def band(self, x: Floats, low: Floats, high: Floats, colour: Colour, strength: Floats | None = None) -> None:
        """`strength` fades it: at each x, the share of the colour's opacity that is kept."""
        known = np.isfinite(low) & np.isfinite(high)
        if not known.any():
            return
        x, count = x[known], int(known.sum())
        across, down = self.pixels(np.append(x, x[::-1]), np.append(low[known], high[known][::-1]))
        # What a log axis cannot show lies below it.
        across, down = np.nan_to_num(across), np.fmin(np.maximum(down, -20), self.height + 20)
        strength = np.ones(count) if strength is None else strength[known]
        self.qt.setRenderHint(QPainter.RenderHint.Antialiasing, self.exact)
        if self._is_jagged(down[1:], down[:-1]):
            columns = np.arange(self.width) + 0.5
            bottom, top, shares = (
                np.interp(columns, across[:count], each, 0, 0)
                for each in (down[:count], down[: count - 1 : -1], strength)
            )
            lines = np.arange(self.height, dtype=np.int16)[:, None]
            inside = (lines >= top.astype(np.int16)) & (lines < bottom.astype(np.int16))
            alpha = (shares * QColor(colour).alpha()).astype(np.uint8)
            self.qt.drawImage(0, 0, indexed_image(inside * alpha, opacities(QColor(colour).name())))
        else:
            self.qt.setPen(Qt.PenStyle.NoPen)
            outline, shade = np.column_stack([across, down]), QColor(colour)
            for start, stop, kept in _strips(strength):
                shade.setAlphaF(kept * QColor(colour).alphaF())
                self.qt.setBrush(shade)
                self.qt.drawPolygon(polygon_of(np.vstack([outline[start:stop], outline[::-1][start:stop][::-1]])))
            self.qt.setBrush(QBrush())
        self.qt.setRenderHint(QPainter.RenderHint.Antialiasing)

    def dots(self, x: Any, y: Any, symbol: Symbol) -> None:
        places = np.column_stack(self.pixels(x, y))
        places = places[np.isfinite(places[:, 0] + places[:, 1])]
        if self.exact:
            thinner = replace(symbol, size=PRINTED_SIZE * symbol.size, edge_width=PRINTED_SIZE * symbol.edge_width)
            draw_shapes(self.qt, places, thinner)
        elif len(places):
            stamp_shapes(self.qt, places, symbol)

    def cloud(self, density: Density, colour: str) -> None:
        self.image(_tinted(density, colour), density.frame, smooth=self.exact)

    def image(self, image: QImage, frame: Frame, smooth: bool) -> None:
        """Draws an image of another frame where it now belongs."""
        left, right = self.frame.x.to_pixels(np.array(frame.x.range))
        bottom, top = self.frame.y.to_pixels(np.array(frame.y.range))
        if max(right - left, bottom - top) < 1e6 and (frame.x.log, frame.y.log) == (self.frame.x.log, self.frame.y.log):
            self.qt.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
            self.qt.drawImage(QRectF(*np.round([left, top, right - left, bottom - top], 3)), image)

    def text(
        self, label: Label, across: float, down: float, colour: Colour, anchor: float = 0, boxed: bool = False
    ) -> None:
        """At a pixel, kept inside the plot. `anchor` is the share of the text's width that lies to its left."""
        text = label if isinstance(label, str) else plain(label)
        size = self.qt.fontMetrics().size(0, text).toSizeF()
        left = max(min(across - anchor * size.width(), self.width - size.width() - 8), 8)
        box = QRectF(QPointF(left, max(min(down, self.height - size.height() - 2), 2)), size)
        if boxed:
            draw_plate(self.qt, box.adjusted(-7, -4, 7, 4), self.colours)
        self.qt.setPen(QColor(colour))
        self.qt.drawText(box, Qt.TextFlag.TextDontClip, text)

    def message(self, text: str) -> None:
        self.qt.setPen(QColor(self.colours.muted))
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        self.qt.drawText(QRectF(20, 0, self.width - 40, self.height), flags, text)

    def legend(self, keys: Sequence[Key], hidden_by: Callable[[Box], float]) -> None:
        """Where it hides least."""
        legend = Legend(keys, self.face, self.width - 16)
        left, top, *_ = legend.clearest(QRectF(0, 0, self.width, self.height), hidden_by)
        legend.paint(self.qt, self.colours, round(left), round(top), on_plate=True)

    def _is_jagged(self, start: Floats, stop: Floats) -> bool:
        """Qt's time grows with the height that edges cover, and past this a cruder picture looks the same."""
        return not self.exact and np.abs(start.clip(0, self.height) - stop.clip(0, self.height)).sum() > JAGGED_PIXELS


def _dashes(steps: Floats, pattern: Floats) -> Floats:
    """Short lines along these steps, from the lengths of dashes and gaps. Qt's own take many times as long."""
    lengths = np.hypot(*(steps[:, 2:] - steps[:, :2]).T) + 1e-9
    ends = np.cumsum(lengths)
    along = np.arange(0, ends[-1], pattern.sum())[:, None] + (np.cumsum(pattern) - pattern)
    along = np.minimum(along.reshape(-1, 2), ends[-1])
    step = np.searchsorted(ends, along)
    places = steps[step, 2:] - ((ends[step] - along) / lengths[step])[..., None] * (steps[step, 2:] - steps[step, :2])
    # A dash must not bridge a gap between two runs of steps.
    is_short = np.hypot(*(places[:, 1] - places[:, 0]).T) < pattern.max() + 0.01
    return np.asarray(places[is_short].reshape(-1, 4))


def _strips(strength: Floats) -> list[tuple[int, int, float]]:
    """Slices of about one strength, which share their end samples. Qt's PDFs lose the opacity of a gradient."""
    levels = np.round((strength[1:] + strength[:-1]) / 2 * FADE_STEPS) / FADE_STEPS
    edges = np.flatnonzero(np.diff(levels, prepend=-1, append=-1)).tolist()
    return [(start, stop + 1, float(levels[start])) for start, stop in pairwise(edges) if levels[start]]


@lru_cache(maxsize=32)
def opacities(colour: str) -> list[int]:
    """A colour table from clear to solid."""
    return [QColor(colour).rgb() & 0xFFFFFF | opacity << 24 for opacity in range(256)]


@lru_cache(maxsize=24)
def _tinted(density: Density, colour: str) -> QImage:
    return indexed_image(density.opacity, opacities(colour))
