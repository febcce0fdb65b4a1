"""Draws how one value of a local fit is made: the bump of weights, the local line and a box of figures."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QRectF

from regapp.arrays import Floats, Mask
from regapp.data import notation
from regapp.data.column import Column
from regapp.fitting.lens import Lens
from regapp.scene.cloud import Box
from regapp.ui.plot.painter import PlotPainter, Symbol, indexed_image, opacities
from regapp.ui.theme import faded

Curve = tuple[Floats, Floats]

BUMP_HEIGHT = 0.2
LEAST_LINE_PIXELS = 45
# The room that the box keeps around its text, and the spacing of the places tried for it.
BOX_MARGIN = 11
BOX_PITCH = 16
# Counting the points under a place takes time, so only a few places, near and far, are compared.
PLACES_COMPARED = 12


def draw_veil(painter: PlotPainter, lens: Lens) -> None:
    """Fades what is already drawn, the more so the less weight it has."""
    weights = lens.weights(painter.frame.x.from_pixels(np.arange(painter.width) + 0.5))
    veil = indexed_image((170 * (1 - weights)).astype(np.uint8)[None], opacities(painter.colours.paper))
    painter.qt.drawImage(QRectF(0, 0, painter.width, painter.height), veil)


def draw_lens(
    painter: PlotPainter,
    lens: Lens,
    column: Column,
    top: float,
    curve: Curve | None = None,
    hidden_by: Callable[[Box], float] = lambda box: 0,
) -> None:
    """The box stays below `top` and off the fitted `curve`. `hidden_by` says how much else a place would cover."""
    bump, line = draw_bump(painter, lens), draw_local_line(painter, lens)
    texts = _texts(lens, notation.reading(column, lens.x, painter.frame.x.resolution(lens.x)))
    across = float(painter.frame.x.to_pixels(lens.x))
    # A shorter text is better than one that hides the lens, and none at all than one that hides the curve.
    for kept_clear in ((curve or line, line, bump), (curve or line,)):
        for text in texts:
            size = painter.qt.fontMetrics().size(0, text)
            boxes = _places(painter, size.width() + 2 * BOX_MARGIN, size.height() + 2 * BOX_MARGIN, top)
            for each in kept_clear:
                boxes = boxes[~crossed(painter, boxes, each)]
            distance = np.abs((boxes[:, 0] + boxes[:, 2]) / 2 - across) + boxes[:, 1]
            spread = boxes[np.argsort(distance)[:: max(1, len(boxes) // PLACES_COMPARED)]].tolist()
            hidden = [hidden_by(tuple(box)) for box in spread]
            # The legend's place hides infinitely much.
            if min(hidden, default=np.inf) < np.inf:
                left, upper, *_ = spread[int(np.argmin(hidden))]
                painter.text(text, left + BOX_MARGIN, upper + BOX_MARGIN, painter.colours.ink, boxed=True)
                return


def draw_bump(painter: PlotPainter, lens: Lens) -> Curve:
    """The weights along the foot of the plot, with their own scale. Returns their outline."""
    scale, colour = painter.frame.x, painter.colours.lens

    def level(weight: Floats | float) -> Floats:
        return np.asarray(painter.frame.y.from_pixels(painter.height * (1 - BUMP_HEIGHT * weight)))

    x = _around(painter, lens, lens.reach * lens.width)
    bump = level(lens.weights(x))
    painter.band(x, np.full(len(x), painter.frame.y.low), bump, faded(colour, 0.18))
    painter.line(x, bump, colour, 1.3)

    across, text_height = float(scale.to_pixels(lens.x)), painter.qt.fontMetrics().height()
    painter.line([lens.x] * 2, level(np.array([0.0, 1.0])), colour, 1)
    for weight in (0.0, 0.5, 1.0):
        painter.line(scale.from_pixels(across + np.array([-4, 0])), [level(weight)] * 2, colour, 1)
    peak = painter.height * (1 - BUMP_HEIGHT)
    painter.text("weight 1", across, peak - text_height - 1, colour, 0.5)
    painter.text("0", across - 6, painter.height, colour, 1)
    if (width := float(scale.to_pixels(lens.x + lens.width)) - across) > 12:
        # A kernel that ends at its width would put the mark on the axis.
        weight = max(float(lens.kernel(np.ones(1))[0]), 0.05)
        painter.line([lens.x, lens.x + lens.width], [level(weight)] * 2, colour, 1.3)
        painter.text(lens.symbol, across + width / 2, painter.height * (1 - BUMP_HEIGHT * weight), colour, 0.5)
    return x, bump


def draw_local_line(painter: PlotPainter, lens: Lens) -> Curve:
    reach = max(min(2.5, lens.reach) * lens.width, LEAST_LINE_PIXELS * painter.frame.x.resolution(lens.x))
    x, colour = _around(painter, lens, reach), painter.colours.lens
    painter.line(x, lens.line(x), colour, 2)
    painter.dots([lens.x], lens.theta[:1], Symbol("o", 10, colour, painter.colours.paper, 1.5))
    return x, lens.line(x)


def crossed(painter: PlotPainter, boxes: Floats, curve: Curve) -> Mask:
    """Whether a curve passes through each box, given as rows of left, top, right and bottom pixels."""
    across, down = painter.pixels(*curve)
    known = np.isfinite(across + down)
    across, down = across[known], down[known]
    result = np.zeros(len(boxes), bool)
    for left, right in np.unique(boxes[:, ::2], axis=0).tolist() if len(across) else ():
        edges = np.interp([left, right], across, down, np.nan, np.nan)
        heights = np.append(down[slice(*np.searchsorted(across, [left, right]))], edges[np.isfinite(edges)])
        if len(heights):
            result |= (boxes[:, 0] == left) & (boxes[:, 1] <= heights.max()) & (boxes[:, 3] >= heights.min())
    return result


def _around(painter: PlotPainter, lens: Lens, reach: float) -> Floats:
    scale = painter.frame.x
    return np.linspace(max(lens.x - reach, scale.low), min(lens.x + reach, scale.high), 121)


def _places(painter: PlotPainter, width: float, height: float, top: float) -> Floats:
    lefts, tops = np.meshgrid(
        np.linspace(0, painter.width - width, 17) if painter.width >= width else [],
        np.arange(max(top - BOX_MARGIN / 2, 0), painter.height - height, BOX_PITCH),
    )
    return np.column_stack([lefts.ravel(), tops.ravel(), lefts.ravel() + width, tops.ravel() + height])


def _texts(lens: Lens, at: str) -> list[str]:
    """What the box says, from the fullest form to the briefest."""
    names = [f"θ{digit}" for digit in "₀₁₂"[: len(lens.theta)]]
    form = " + ".join(name + power for name, power in zip(names, ("", "·(x − x₀)", "·(x − x₀)²"), strict=False))
    values = [f"{name} = {notation.number(value)}" for name, value in zip(names, lens.theta, strict=True)]
    points = f"{lens.points:,.0f}" if lens.points > 99 else notation.number(lens.points, 3)
    return [
        f"Local fit at x₀ = {at}:  {form}\n{',  '.join(values)}\nEffective number of points: {points}",
        "\n".join([f"x₀ = {at}", *values]),
        ",  ".join(values),
    ]
