"""Finds a wild first or last point. A flexible curve can reach such a point, so its residual would not betray it."""

from typing import NamedTuple

import numpy as np

from regapp.arrays import NO_ROWS, Ints
from regapp.data.block import Points

# The ways to predict a point from those further in: a polynomial's degree, and how many points it is fitted to.
PREDICTORS = ((1, 3), (1, 6), (2, 4), (2, 7), (3, 5))
# Each is rehearsed on the next points in, up to this many.
MOST_REHEARSALS = 12
LEAST_REHEARSALS = 4
# A wild point is missed by this many times the rehearsals' error, and its neighbour's. On a steep but smooth
# curve the misses grow by a smaller factor from each point to the next.
WILDNESS = 4.5
# On precise data a mere bend would pass that test, so the miss must also be this share of the neighbours' range of y.
LEAST_MISS = 0.25
# A miss that passes both tests only narrowly is as often chance, on a dozen points.
LEAST_PRODUCT = 8.0
# Among more points than this, an end has too many neighbours to draw a useful curve to itself.
MOST_POINTS = 200_000


class _Prediction(NamedTuple):
    usual: float
    """The size of the rehearsals' misses."""
    miss: float
    spread: float
    """The end's miss has this standard deviation under noise of size 1. Each miss is in units of its own."""


def wild_ends(points: Points) -> Ints:
    """The rows, if any, of the points at the least and greatest x that their neighbours show to be wild."""
    if len(points.inputs) > 1 or len(points.y) > MOST_POINTS:
        return NO_ROWS
    x = points.inputs[0]
    # The far end is never called on, since it may be wild too.
    count = min(len(x) - 1, MOST_REHEARSALS + max(size for _, size in PREDICTORS) + 1)
    wild = []
    for inward in (x, -x):
        rows = np.argpartition(inward, count)[:count]
        rows = rows[np.argsort(inward[rows])]
        if _is_wild(points.take(rows)):
            wild.append(rows[0])
    return np.array(sorted(wild), np.intp)


def _is_wild(points: Points) -> bool:
    """Whether the first of these points is, by the predictor that should come nearest to it."""
    tried = [_predicted(points, degree, size) for degree, size in PREDICTORS if len(points.y) - size > LEAST_REHEARSALS]
    if not tried:
        return False
    usual, miss, spread = min(tried, key=lambda each: each.usual * each.spread)
    with np.errstate(all="ignore"):
        times, share = np.abs(miss) / usual, np.abs(miss) * spread / np.ptp(points.y[1:])
        return bool(times > WILDNESS and share > LEAST_MISS and times * share > LEAST_PRODUCT)


def _predicted(points: Points, degree: int, size: int) -> _Prediction:
    """Predicts each point from the next `size`."""
    x, y, weights = points.inputs[0], points.y, points.each_weight / points.each_weight.max()
    own = np.arange(min(len(x) - size, MOST_REHEARSALS + 1))
    others = own[:, None] + np.arange(1, size + 1)
    offsets = x[others] - x[own, None]
    reach = np.abs(offsets).max(axis=1, keepdims=True)
    root = np.sqrt(weights[others])
    designs = root[..., None] * (offsets / np.where(reach > 0, reach, 1))[..., None] ** np.arange(degree + 1)
    shares = np.linalg.pinv(designs)[:, 0] * root
    variance = 1 / weights[own] + np.sum(shares**2 / weights[others], axis=1)
    misses = np.sum(shares * (y[own, None] - y[others]), axis=1) / np.sqrt(variance)
    return _Prediction(max(np.sqrt(np.mean(misses[1:] ** 2)), abs(misses[1])), misses[0], np.sqrt(variance[0]))
