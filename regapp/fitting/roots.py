"""Finds where a curve takes a given value."""

from collections.abc import Callable

import numpy as np

from regapp.arrays import Floats, Mask
from regapp.errors import FitError

# The end of an interval is narrowed down this often, by this factor, before a straight line finds it.
ZOOMS, ZOOM = 2, 16


def crossings(curve: Callable[[Floats], Floats], y: float, grid: Floats, y_span: float) -> Floats:
    """Every x between the ends of the ascending `grid` at which the curve crosses or touches y."""
    if not np.isfinite(y):
        raise FitError("y must be a finite number.")
    tolerance = 1e-12 * y_span + 4 * np.spacing(abs(y))
    gap = curve(grid) - y
    if len(grid) > 1 and (np.abs(gap) <= tolerance).all():
        raise FitError("The curve is flat at this value, so every x gives it.")
    grid = np.union1d(grid, _turning_points(curve, grid, gap))
    gap = curve(grid) - y
    side = np.where(np.abs(gap) <= tolerance, 0, np.sign(gap))

    edges = np.flatnonzero(np.diff(np.concatenate([[0], side == 0, [0]])))
    touches = (grid[edges[::2]] + grid[edges[1::2] - 1]) / 2

    before = np.flatnonzero(side[:-1] * side[1:] < 0)
    x = bisect(lambda at: np.sign(curve(at) - y) == side[before], grid[before], grid[before + 1])
    # A term such as 1/x changes sign at a pole without passing through y.
    passes = np.abs(curve(x) - y) <= np.maximum(np.abs(gap[before]), np.abs(gap[before + 1]))
    return np.sort(np.concatenate([touches, x[passes]]))


def bisect(is_near_side: Callable[[Floats], Mask], near: Floats, far: Floats, steps: int = 52) -> Floats:
    """Between each `near` and its `far`, the place where the test stops holding."""
    for _ in range(steps if len(near) else 0):
        middle = (near + far) / 2
        holds = is_near_side(middle)
        near, far = np.where(holds, middle, near), np.where(holds, far, middle)
    return (near + far) / 2


def stretch_ends(margin: Callable[[Floats], Floats], x: Floats, grid: Floats, margins: Floats) -> Floats:
    """(len(x), 2): the ends of the stretch around each x in which `margin` is not negative.

    `margins` are its values on the ascending grid. An end that the grid does not reach is infinite, and
    both are NaN where the margin at x is.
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
    ends[row, side] = _zero_between(margin, near, far)
    ends[np.isnan(margin(x))] = np.nan
    return ends


def _zero_between(function: Callable[[Floats], Floats], near: Floats, far: Floats) -> Floats:
    """Where a function falls below 0, by looking at many places at once, since each call has a fixed cost."""
    rows = np.arange(len(near))
    for _ in range(ZOOMS):
        places = np.linspace(near, far, ZOOM + 1, axis=1)
        values = function(places.ravel()).reshape(places.shape)
        is_below = values < 0
        is_below[:, -1] = True
        after = np.maximum(is_below.argmax(axis=1), 1)
        near, far = places[rows, after - 1], places[rows, after]
    above, below = values[rows, after - 1], values[rows, after]
    with np.errstate(all="ignore"):
        return np.asarray(near + (far - near) * np.clip(np.nan_to_num(above / (above - below)), 0, 1))


def _turning_points(curve: Callable[[Floats], Floats], grid: Floats, gap: Floats) -> Floats:
    """The peaks and troughs near y, which can hide two crossings between neighbours of the grid."""
    rise = np.diff(gap)
    near = np.abs(gap[1:-1]) <= np.abs(rise[:-1]) + np.abs(rise[1:])
    turns = np.flatnonzero((np.sign(rise[:-1]) != np.sign(rise[1:])) & near)
    low, high, upward = grid[turns], grid[turns + 2], np.sign(rise[turns] - rise[turns + 1])
    for _ in range(40 if len(turns) else 0):
        left, right = low + (high - low) / 3, high - (high - low) / 3
        on_right = upward * (curve(right) - curve(left)) > 0
        low, high = np.where(on_right, left, low), np.where(on_right, high, right)
    return (low + high) / 2
