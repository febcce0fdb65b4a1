"""Draws how the LWR value under the cursor is made."""

import numpy as np
from PySide6.QtCore import QRectF

from regapp.data import notation
from regapp.data.column import Column
from regapp.fitting.lens import Lens
from regapp.ui.plot.painter import PlotPainter, Symbol, indexed_image, opacities
from regapp.ui.theme import faded

BUMP_HEIGHT = 0.2
LEAST_LINE_PIXELS = 45


def draw_veil(painter: PlotPainter, lens: Lens) -> None:
    """Fades what is already drawn, the more so the less weight it has."""
    weights = lens.weights(painter.frame.x.from_pixels(np.arange(painter.width) + 0.5))
    veil = indexed_image((170 * (1 - weights)).astype(np.uint8)[None], opacities(painter.colours.paper))
    painter.qt.drawImage(QRectF(0, 0, painter.width, painter.height), veil)


def draw_lens(painter: PlotPainter, lens: Lens, column: Column, top: float) -> None:
    scale, colour = painter.frame.x, painter.colours.lens
    x = np.linspace(
        max(lens.x - lens.reach * lens.width, scale.low), min(lens.x + lens.reach * lens.width, scale.high), 121
    )
    bump = painter.frame.y.from_pixels(painter.height * (1 - BUMP_HEIGHT * lens.weights(x)))
    painter.band(x, np.full(len(x), painter.frame.y.low), bump, faded(colour, 0.18))
    painter.line(x, bump, colour, 1.3)

    across = float(scale.to_pixels(lens.x))
    if (width := float(scale.to_pixels(lens.x + lens.width)) - across) > 12:
        down = painter.height * (1 - BUMP_HEIGHT * float(lens.kernel(np.ones(1))[0]))
        painter.line([lens.x, lens.x + lens.width], [painter.frame.y.from_pixels(down)] * 2, colour, 1.3)
        painter.text(lens.symbol, across + width / 2, down, colour, 0.5)
    reach = max(min(2.5, lens.reach) * lens.width, LEAST_LINE_PIXELS * scale.resolution(lens.x))
    x = np.linspace(max(lens.x - reach, scale.low), min(lens.x + reach, scale.high), 60)
    painter.line(x, lens.line(x), colour, 2)
    painter.dots([lens.x], lens.theta[:1], Symbol("o", 10, colour, painter.colours.paper, 1.5))

    names = [f"θ{digit}" for digit in "₀₁₂"[: len(lens.theta)]]
    form = " + ".join(name + power for name, power in zip(names, ("", "·(x − x₀)", "·(x − x₀)²"), strict=False))
    values = ",  ".join(f"{name} = {notation.number(value)}" for name, value in zip(names, lens.theta, strict=True))
    points = f"{lens.points:,.0f}" if lens.points > 99 else notation.number(lens.points, 3)
    at = notation.reading(column, lens.x, scale.resolution(lens.x))
    text = f"Local fit at x₀ = {at}:  {form}\n{values}\nEffective number of points: {points}"
    curve_is_high = painter.frame.y.to_pixels(lens.theta[0]) < 0.35 * painter.height
    painter.text(
        text,
        across,
        (1 - BUMP_HEIGHT) * painter.height - 60 if curve_is_high else top + 6,
        painter.colours.ink,
        0.5,
        True,
    )
