"""Finds where a curve takes a given value."""

from collections.abc import Callable

import numpy as np

from regapp.arrays import Floats
from regapp.errors import FitError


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
    low, high = grid[before], grid[before + 1]
    for _ in range(52 if len(before) else 0):
        middle = (low + high) / 2
        same_side = np.sign(curve(middle) - y) == side[before]
        low, high = np.where(same_side, middle, low), np.where(same_side, high, middle)
    # A term such as 1/x changes sign at a pole without passing through y.
    passes = np.abs(curve(low) - y) <= np.maximum(np.abs(gap[before]), np.abs(gap[before + 1]))
    return np.sort(np.concatenate([touches, ((low + high) / 2)[passes]]))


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
