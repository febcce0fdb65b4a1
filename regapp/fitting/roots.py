"""Finds where a curve takes a given value, and how far from there a band still holds it."""

from collections.abc import Callable

import numpy as np

from regapp.arrays import Floats
from regapp.errors import FitError

# A call of a curve costs about the same for one point as for dozens, so a bracket is cut into this many parts.
PARTS = 32
# After this many cuts of a step of the grid, a straight line finds a zero to the last digits.
EXACT_CUTS = 3
# The share of a bracket that is left around a turning point, (2 / PARTS)⁶, is as little as its digits can tell.
TURNING_CUTS = 6

Curve = Callable[[Floats], Floats]


def crossings(curve: Curve, y: float, grid: Floats, values: Floats, y_span: float) -> Floats:
    """Every x between the ends of the ascending `grid`, where the curve has `values`, at which it meets y."""
    if not np.isfinite(y):
        raise FitError("y must be a finite number.")
    tolerance = 1e-12 * y_span + 4 * np.spacing(abs(y))
    gap = values - y
    if len(grid) > 1 and (np.abs(gap) <= tolerance).all():
        raise FitError("The curve is flat at this value, so every x gives it.")
    if len(turns := _turning_points(curve, grid, gap)):
        grid, order = np.unique(np.append(grid, turns), return_index=True)
        gap = np.append(gap, curve(turns) - y)[order]
    side = np.where(np.abs(gap) <= tolerance, 0, np.sign(gap))

    edges = np.flatnonzero(np.diff(np.concatenate([[0], side == 0, [0]])))
    touches = (grid[edges[::2]] + grid[edges[1::2] - 1]) / 2

    before = np.flatnonzero(side[:-1] * side[1:] < 0)
    above = before + (side[before] < 0)
    x = zero_between(lambda at: curve(at) - y, grid[above], grid[2 * before + 1 - above])
    # A term such as 1/x changes sign at a pole without passing through y.
    passes = np.abs(curve(x) - y) <= np.maximum(np.abs(gap[before]), np.abs(gap[before + 1]))
    return np.sort(np.concatenate([touches, x[passes]]))


def stretch_ends(margin: Curve, x: Floats, grid: Floats, margins: Floats) -> Floats:
    """(len(x), 2): the ends of the stretch around each x in which `margin` is not negative.

    `margins` are its values on the ascending grid. An end that the grid does not reach is infinite.
    """
    outside = np.flatnonzero(margins < 0)
    ends = np.tile([-np.inf, np.inf], (len(x), 1))
    nearest = np.searchsorted(grid[outside], x)[:, None] + np.array([-1, 0])
    row, side = np.nonzero((nearest >= 0) & (nearest < len(outside)))
    index = outside[nearest[row, side]]
    far = grid[index]
    # The last place that is known to be inside: the next on the grid, or x itself if that is nearer.
    near = grid[np.clip(index + 1 - 2 * side, 0, len(grid) - 1)]
    near = np.where(np.abs(x[row] - far) < np.abs(near - far), x[row], near)
    ends[row, side] = zero_between(margin, near, far, cuts=2)
    return ends


def zero_between(function: Curve, above: Floats, below: Floats, cuts: int = EXACT_CUTS) -> Floats:
    """Where a function first falls below 0 on the way from each x in `above` to its x in `below`."""
    rows = np.arange(len(above))
    if not len(rows):
        return above
    for _ in range(cuts):
        places, values = _cut(function, above, below)
        is_below = values < 0
        is_below[:, -1] = True
        after = np.maximum(is_below.argmax(axis=1), 1)
        above, below = places[rows, after - 1], places[rows, after]
    high, low = values[rows, after - 1], values[rows, after]
    with np.errstate(all="ignore"):
        return np.asarray(above + (below - above) * np.clip(np.nan_to_num(high / (high - low)), 0, 1))


def _cut(function: Curve, start: Floats, stop: Floats) -> tuple[Floats, Floats]:
    """(brackets, PARTS + 1): even steps through each bracket, and the function there."""
    places = np.linspace(start, stop, PARTS + 1, axis=1)
    return places, function(places.ravel()).reshape(places.shape)


def _turning_points(curve: Curve, grid: Floats, gap: Floats) -> Floats:
    """The peaks and troughs near y, which can hide two crossings between neighbours of the grid."""
    with np.errstate(invalid="ignore"):
        rise = np.diff(gap)
    near = np.abs(gap[1:-1]) <= np.abs(rise[:-1]) + np.abs(rise[1:])
    turns = np.flatnonzero((np.sign(rise[:-1]) != np.sign(rise[1:])) & near)
    return turn_between(curve, grid[turns], grid[turns + 2], np.sign(rise[turns] - rise[turns + 1]))


def turn_between(curve: Curve, low: Floats, high: Floats, upward: Floats) -> Floats:
    """In each bracket, where the curve is highest (if `upward` is 1) or lowest (if it is −1)."""
    rows = np.arange(len(low))
    for _ in range(TURNING_CUTS if len(rows) else 0):
        places, values = _cut(curve, low, high)
        best = np.clip(np.argmax(upward[:, None] * values, axis=1), 1, PARTS - 1)
        low, high = places[rows, best - 1], places[rows, best + 1]
    return (low + high) / 2
