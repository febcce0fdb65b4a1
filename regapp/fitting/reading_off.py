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
from regapp.fitting.roots import Curve, stretch_ends, turn_between, zero_between

GAUSS_NODES = 4
LEAST_PANELS = 200
# A rule twice as fine changes a finite area by far less than this share.
POLE_GROWTH = 0.005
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


def integral(curve: Curve, start: float, stop: float, landmarks: Floats) -> Combination:
    """Gauss's rule on panels that end at even steps and at the landmarks."""
    if not (math.isfinite(start) and math.isfinite(stop) and math.isfinite(stop - start)):
        raise FitError("An area needs two finite values of x.")
    low, high = sorted((start, stop))
    edges = np.linspace(low, high, LEAST_PANELS + 1)
    edges = np.sort(np.append(edges, landmarks[(landmarks > low) & (landmarks < high)]))
    x, factors = _gauss(edges, GAUSS_NODES)
    other_x, other_factors = _gauss(edges, 2 * GAUSS_NODES)
    with np.errstate(all="ignore"):
        values = curve(x)
        typical = np.median(values)
        size, other_size = factors @ np.abs(values - typical), other_factors @ np.abs(curve(other_x) - typical)
        # Beside a pole, the area between the curve and a level line grows with every finer rule.
        if not abs(size - other_size) <= POLE_GROWTH * size + 1e-9 * abs(typical) * (high - low) < math.inf:
            raise FitError("The curve is undefined or infinite in part of this range, so it has no area.")
    return Combination([x[None]], math.copysign(1, stop - start) * factors[None])


def _gauss(edges: Floats, count: int) -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(count)
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (1 + nodes)).ravel(), (half * weights).ravel()


def extrema_of(
    grid: Floats,
    error_grid: Floats,
    y_span: float,
    curve: Curve,
    slope: Curve,
    heights: Callable[[Floats], Estimates],
    slopes: Callable[[Floats], Estimates],
) -> list[Extremum]:
    """The turns of the curve within the ascending grid. x's interval is where the slope's band holds 0."""
    values = curve(grid)
    values = np.where(np.isfinite(values), values, np.nan)
    rise = np.diff(values)
    # Where the curve is flat, its last digits rise and fall.
    moving = np.flatnonzero(np.abs(rise) > 1e-12 * y_span + 8 * np.spacing(np.abs(values[1:])))
    turns = np.flatnonzero(np.diff(np.sign(rise[moving])))
    if not len(turns):
        return []
    before, after = moving[turns], moving[turns + 1] + 1
    direction = np.sign(rise[before])
    # A pole looks like a turn on the grid, but there the curve runs far past its neighbours.
    steps = np.abs(rise[np.clip([before - 1, before, after - 1, after], 0, len(rise) - 1)]).max(axis=0)
    is_turn = (
        np.abs(curve(turn_between(curve, grid[before], grid[after], direction)) - values[before + 1]) <= 10 * steps
    )
    before, after, direction = before[is_turn], after[is_turn], direction[is_turn]
    # The slope's zero places a turn to more digits than the heights do.
    rising, falling = np.where(direction > 0, [before, after], [after, before])
    x, step = zero_between(slope, grid[rising], grid[falling]), (grid[after] - grid[before]) / 2

    def margin(at: Floats) -> Floats:
        band = slopes(at)
        return np.minimum(-band.low, band.high)

    with np.errstate(all="ignore"):
        se = slopes(x).se / np.abs((slope(x + step) - slope(x - step)) / (2 * step))
    low, high = np.where(np.isnan(se), np.nan, stretch_ends(margin, x, error_grid, margin(error_grid)).T)
    places = Estimates(x, se, low, high).parameters()
    return [
        Extremum(bool(sign > 0), *pair) for sign, *pair in zip(direction, places, heights(x).parameters(), strict=True)
    ]


def beyond(grid: Floats) -> Floats:
    """The ascending grid, continued on both sides in ever longer steps."""
    steps = (np.ptp(grid) or 1.0) * np.geomspace(1 / FARTHEST, FARTHEST, 120)
    return np.concatenate([grid[0] - steps[::-1], grid, grid[-1] + steps])
