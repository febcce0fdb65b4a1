"""Draws sampled fits: their curves, their bands, and the curves that add up to them."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from regapp.arrays import Floats
from regapp.scene.trace import Trace
from regapp.ui.plot.looks import kept_colour
from regapp.ui.plot.painter import PlotPainter
from regapp.ui.theme import faded

# A band's fill is gone this share of the plot's width away from the data.
FADE_SHARE = 0.06
# Its edges go on as faint lines, so that the doubt there can still be read.
EDGE_OPACITY = 0.4
MOST_LABELS = 12
LONGEST_LABEL = 160


def draw_traces(painter: PlotPainter, traces: Sequence[Trace], colour: str, width: float, pattern: str) -> None:
    """Thin and dashed where no data is near."""
    x, y = (np.concatenate(each) for each in zip(*((trace.x, trace.y) for trace in traces), strict=True))
    is_near = np.concatenate([trace.supported for trace in traces])
    owners = np.repeat(np.arange(len(traces)), [len(trace.x) for trace in traces])
    is_step, is_solid = owners[1:] == owners[:-1], is_near[1:] & is_near[:-1]
    thin = colour if pattern == "solid" else faded(colour, 0.5)
    painter.line(x, y, thin, max(0.7 * width, 1), dashed=True, where=is_step & ~is_solid)
    painter.line(x, y, colour, width, where=is_step & is_solid, pattern=pattern)


def draw_band(painter: PlotPainter, trace: Trace, low: Floats, high: Floats, colour: QColor) -> None:
    across = painter.frame.x.to_pixels(trace.x)
    before = np.maximum.accumulate(np.where(trace.supported, across, -np.inf))
    after = np.minimum.accumulate(np.where(trace.supported, across, np.inf)[::-1])[::-1]
    with np.errstate(all="ignore"):
        strength = 1 - np.minimum(across - before, after - across) / (FADE_SHARE * painter.width)
        # A band that at once outgrows the plot would be a block, so it fades as it widens.
        height = np.abs(painter.frame.y.to_pixels(high) - painter.frame.y.to_pixels(low)) / painter.height
        strength = np.fmax(np.where(trace.supported, strength, strength / (1 + 4 * np.fmax(height, 0) ** 2)), 0)
    painter.band(trace.x, low, high, colour, strength)
    if not strength.all():
        for edge in (low, high):
            painter.line(trace.x, edge, faded(colour.name(), EDGE_OPACITY), 0.8, where=~trace.solid)


def draw_components(painter: PlotPainter, trace: Trace) -> None:
    for index, curve in enumerate(trace.components.values()):
        painter.line(trace.x, curve, faded(_component_colour(painter, index), 0.85), 1.2, where=trace.solid)


def label_components(painter: PlotPainter, trace: Trace, names: Sequence[str]) -> None:
    """A bump has its name at its tip, and any other curve where it is clear of the rest, or else at the edge."""
    curves = list(trace.components.values())
    if len(curves) > MOST_LABELS or not trace.supported.any():
        return
    face = painter.face
    across, down = painter.pixels(trace.x[trace.supported], np.array([*curves, trace.y])[:, trace.supported])
    down = np.nan_to_num(down, nan=2 * painter.height)
    inside = down.clip(face.pitch, painter.height - face.pitch)
    taken: list[QRectF] = []
    for index, name in enumerate(names):
        if (down[index] < 0).all() or (down[index] > painter.height).all():
            name += " ↑" if down[index, 0] < 0 else " ↓"
        label = face.wrapped(name, LONGEST_LABEL, 1)[0]
        half = face.width(label) / 2 + 2
        middle = across.clip(half, painter.width - half)
        room = np.abs(np.delete(down, index, axis=0) - down[index]).min(axis=0).clip(0, 2 * face.pitch)
        score = room + 0.05 * np.abs(inside[index] - np.median(inside[index])) - np.abs(middle - across)
        rise = down[index] - np.linspace(down[index, 0], down[index, -1], len(across))
        tip = int(np.abs(rise).argmax())
        if abs(rise[tip]) > max(face.pitch, abs(down[index, 0] - down[index, -1])):
            score[tip] += painter.height
            inside[index, tip] += np.sign(rise[tip]) * face.pitch
            inside[index, tip] = np.clip(inside[index, tip], face.pitch / 2, painter.height - face.pitch / 2)
        score -= 10 * np.abs(down[index] - down[index].clip(0, painter.height)).clip(0, painter.height)
        for box in taken:
            is_level = np.abs(inside[index] - box.center().y()) < face.pitch
            score[is_level & (np.abs(middle - box.center().x()) < half + box.width() / 2)] -= 100 * painter.height
        at = int(score.argmax())
        taken.append(QRectF(middle[at] - half, inside[index, at] - face.pitch / 2, 2 * half, face.pitch))
        painter.qt.fillRect(taken[-1], faded(painter.colours.paper, 0.85))
        painter.qt.setPen(QColor(_component_colour(painter, index)))
        face.draw(painter.qt, label, middle[at], inside[index, at], 0.5)


def _component_colour(painter: PlotPainter, index: int) -> str:
    """The kept fits' colours, less the greys at each end."""
    return kept_colour(1 + index % 8, painter.colours)
