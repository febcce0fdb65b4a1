"""Areas, peaks and troughs of a curve in one input, and the x that goes with a y, each with its interval."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regapp.arrays import Floats
from regapp.errors import FitError
from regapp.fitting.combination import Combination, Estimates
from regapp.fitting.parameter import Parameter
from regapp.fitting.roots import bisect, stretch_ends

GAUSS_NODES = 6
LEAST_PANELS, MOST_PANELS = 200, 30_000
# An interval is followed beyond the data to this many times their range before it counts as open.
FARTHEST = 1000


class SlopeBand(NamedTuple):
    """The curve's derivative with its confidence interval, which is NaN where undefined."""

    slope: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Extremum:
    """A peak or a trough. An end of x's interval is infinite where the curve may go on rising or falling."""

    is_maximum: bool
    x: Parameter
    y: Parameter


def difference(inputs: Sequence[Floats], axis: int, step: Floats | float) -> Combination:
    """The derivative along one input, by a fourth-order difference."""
    at = inputs[axis]
    with np.errstate(all="ignore"):
        # A power of two keeps x ± step exact.
        steps = np.exp2(np.ceil(np.log2(np.maximum(step, np.spacing(np.abs(at))))))[:, None]
        moved = [x[:, None] + steps * [-2, -1, 1, 2] * (index == axis) for index, x in enumerate(inputs)]
        return Combination(moved, np.array([1, -8, 8, -1]) / (12 * steps))


def integral(start: float, stop: float, landmarks: Floats, length_scale: float) -> Combination:
    """Gauss's rule on panels that are narrow against the curve's bends, and narrower where points crowd."""
    if not (math.isfinite(start) and math.isfinite(stop)):
        raise FitError("An area needs two finite values of x.")
    low, high = sorted((start, stop))
    count = int(np.clip((high - low) / length_scale, LEAST_PANELS, MOST_PANELS))
    inside = landmarks[(landmarks > low) & (landmarks < high)]
    edges = np.concatenate([np.linspace(low, high, count + 1), inside[:: 1 + len(inside) // LEAST_PANELS]])
    edges.sort()
    nodes, weights = np.polynomial.legendre.leggauss(GAUSS_NODES)
    half = np.diff(edges)[:, None] / 2
    x = edges[:-1, None] + half * (1 + nodes)
    return Combination([x.reshape(1, -1)], math.copysign(1, stop - start) * (half * weights).reshape(1, -1))


def extrema_of(
    grid: Floats,
    y_span: float,
    curve: Callable[[Floats], Floats],
    slope: Callable[[Floats], Floats],
    heights: Callable[[Floats], Estimates],
    slopes: Callable[[Floats], Estimates],
) -> list[Extremum]:
    """The turns of the curve within the ascending grid. x's interval is where the slope's band holds 0."""
    values = curve(grid)
    rise = np.diff(values)
    # Where the curve is flat, its last digits rise and fall.
    moving = np.flatnonzero(np.abs(rise) > 1e-12 * y_span + 8 * np.spacing(np.abs(values[1:])))
    turns = np.flatnonzero(np.diff(np.sign(rise[moving])))
    if not len(turns):
        return []
    before, after = moving[turns], moving[turns + 1] + 1
    direction = np.sign(rise[before])
    x = bisect(lambda at: np.sign(slope(at)) == direction, grid[before], grid[after])
    # At a pole the slope changes sign too, but the curve runs far past its neighbours on the grid.
    steps = np.abs(rise[np.clip([before - 1, before, after - 1, after], 0, len(rise) - 1)]).max(axis=0)
    is_turn = np.abs(curve(x) - values[before + 1]) <= 10 * steps
    x, direction, step = x[is_turn], direction[is_turn], (grid[after] - grid[before])[is_turn] / 2

    def margin(at: Floats) -> Floats:
        band = slopes(at)
        return np.minimum(-band.low, band.high)

    low, high = stretch_ends(margin, x, grid, margin(grid)).T
    with np.errstate(all="ignore"):
        se = slopes(x).se / np.abs((slope(x + step) - slope(x - step)) / (2 * step))
    places = Estimates(x, se, low, high).parameters()
    return [
        Extremum(bool(sign > 0), *pair) for sign, *pair in zip(direction, places, heights(x).parameters(), strict=True)
    ]


def beyond(grid: Floats) -> Floats:
    """The ascending grid, continued on both sides in ever longer steps."""
    steps = (np.ptp(grid) or 1.0) * np.geomspace(1 / FARTHEST, FARTHEST, 120)
    return np.concatenate([grid[0] - steps[::-1], grid, grid[-1] + steps])
