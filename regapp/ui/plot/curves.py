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
# A label is tried at so many places along its curve, and at these numbers of lines above and below it.
PLACES_TRIED = 9
OFFSETS = (-0.9, 0.9, -1.6, 1.6, -2.4)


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
    """Each name stands beside its curve, where it covers the least: for a bump, near its tip."""
    curves = list(trace.components.values())
    if len(curves) > MOST_LABELS or not trace.supported.any():
        return
    face = painter.face
    across, down = painter.pixels(trace.x[trace.supported], np.array([*curves, trace.y])[:, trace.supported])
    down = np.nan_to_num(down, nan=2 * painter.height)
    taken: list[QRectF] = []
    for index, name in enumerate(names):
        if (down[index] < 0).all() or (down[index] > painter.height).all():
            name += " ↑" if down[index, 0] < 0 else " ↓"
        label = face.wrapped(name, LONGEST_LABEL, 1)[0]
        box = _place_for_label(painter, across, down, index, face.width(label) + 4, taken)
        taken.append(box)
        painter.qt.setPen(QColor(_component_colour(painter, index)))
        face.draw(painter.qt, label, box.center().x(), box.center().y(), 0.5)


def _place_for_label(
    painter: PlotPainter, across: Floats, down: Floats, index: int, width: float, taken: Sequence[QRectF]
) -> QRectF:
    """The best of some places above and below curve `index`. `down` has every curve's pixels, and the fit's last."""
    pitch, own = painter.face.pitch, down[index]
    rise = own - np.linspace(own[0], own[-1], len(own))
    tip = int(np.abs(rise).argmax())
    is_bump = abs(rise[tip]) > max(pitch, abs(own[0] - own[-1]))
    tried = np.unique(np.append(np.linspace(0, len(own) - 1, PLACES_TRIED, dtype=int), tip))
    at, offsets = (each.ravel() for each in np.meshgrid(tried, pitch * np.array(OFFSETS)))
    x = across[at].clip(width / 2, painter.width - width / 2)
    y = (own[at] + offsets).clip(pitch / 2, painter.height - pitch / 2)
    # In pixels: the distance from the curve, or from a bump's tip, and more for all that the label would cover.
    cost = np.hypot(x - across[at], y - own[at]) + (np.abs(across[at] - across[tip]) if is_bump else 0)
    for place, start, stop in zip(range(len(x)), *np.searchsorted(across, [x - width / 2, x + width / 2]), strict=True):
        stretch = down[:, max(start - 1, 0) : stop + 1]
        crosses = (stretch.min(axis=1) < y[place] + 0.6 * pitch) & (stretch.max(axis=1) > y[place] - 0.6 * pitch)
        # The points lie along the fit, so that is the worst to cover.
        cost[place] += 2 * pitch * (crosses.sum() + 2 * crosses[-1])
    for box in taken:
        overlaps = (np.abs(y - box.center().y()) < pitch) & (np.abs(x - box.center().x()) < (width + box.width()) / 2)
        cost[overlaps] += 100 * painter.height
    best = int(cost.argmin())
    return QRectF(x[best] - width / 2, y[best] - pitch / 2, width, pitch)


def _component_colour(painter: PlotPainter, index: int) -> str:
    """The kept fits' colours, less the greys at each end."""
    return kept_colour(1 + index % 8, painter.colours)
