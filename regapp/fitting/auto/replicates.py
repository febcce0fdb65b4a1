"""Points that share an x, or nearly. Left out one at a time, each would be vouched for by its twin."""

from dataclasses import dataclass

import numpy as np

from regapp.arrays import Floats, Ints, Mask
from regapp.data.block import PointBlock, Points
from regapp.data.dataset import Dataset
from regapp.fitting.sorting import ascending

# The shares of the points that must have a twin. Rounding gives a few exact ones, and chance a few near ones.
LEAST_TIED_SHARE = 0.3
LEAST_NEAR_SHARE = 0.6
# Near-replicates span less than this share of the distance to the next point on either side.
NEARNESS = 0.15
# Many points together may be a burst of readings with a shape of its own, so they must huddle closer.
MANY_REPLICATES = 12
NEARNESS_OF_MANY = 0.05
# Each size of huddle is sought in turn. This bounds the sizes times the points.
MOST_WORK = 250_000
# Larger data are sorted only if a thin slice of them has replicates.
MOST_TO_SORT = 20_000
POINTS_IN_SLICE = 2000


@dataclass(frozen=True, eq=False)
class Replicates:
    """`means` has one point for each level of x, with the weight of all its replicates."""

    means: Dataset
    pure_error: float
    """The weighted sum of squares of y about those means."""
    pure_df: int
    are_exact: bool


def replicates_of(data: Dataset) -> Replicates | None:
    """The data's replicates, if enough of its points have one."""
    if data.n > MOST_TO_SORT and _levels(_in_order(thin_slice(data))) is None:
        return None
    points = _in_order(data.points)
    if (levels := _levels(points)) is None:
        return None
    starts, are_exact = levels
    counts, weights = np.diff(starts, append=data.n), points.each_weight
    total = np.add.reduceat(weights, starts)

    def mean(values: Floats) -> Floats:
        # Taken from the first of each level, equal values give exactly that value.
        first = values[starts]
        return np.asarray(first + np.add.reduceat(weights * (values - np.repeat(first, counts)), starts) / total)

    means = Points(tuple(mean(x) for x in points.inputs), mean(points.y), total)
    pure_error = float(weights @ (points.y - np.repeat(means.y, counts)) ** 2)
    return Replicates(data.holding(PointBlock(means)), pure_error, data.n - len(starts), are_exact)


def thin_slice(data: Dataset) -> Points:
    """All the points within a narrow range in the middle of the first input: some thousands of them."""
    sample = np.sort(data.sample(max(1000, 4 * data.n // POINTS_IN_SLICE)).inputs[0])
    middle = len(sample) // 2
    low, high = sample[middle], sample[min(middle + 1 + len(sample) * POINTS_IN_SLICE // data.n, len(sample) - 1)]
    inside = (
        piece.take(np.flatnonzero((piece.inputs[0] >= low) & (piece.inputs[0] <= high))) for piece in data.pieces()
    )
    return Dataset.of(*map(PointBlock, inside)).points


def _in_order(points: Points) -> Points:
    x = points.inputs[0]
    if len(points.inputs) > 1:
        return points.take(np.lexsort(points.inputs[::-1]))
    return points if (x[1:] >= x[:-1]).all() else points.take(ascending(x)[0])


def _levels(points: Points) -> tuple[Ints, bool] | None:
    """The first row of each level among sorted points, and whether the replicates are exact."""
    is_joined = np.logical_and.reduce([x[1:] == x[:-1] for x in points.inputs])
    are_exact = _share_with_twin(is_joined) >= LEAST_TIED_SHARE
    if not are_exact:
        if len(points.inputs) > 1:
            return None
        is_joined |= _is_near(points.inputs[0])
        if _share_with_twin(is_joined) < LEAST_NEAR_SHARE:
            return None
    return np.flatnonzero(np.append(True, ~is_joined)), are_exact


def _share_with_twin(is_joined: Mask) -> float:
    """From whether each point is joined to the next."""
    return float(np.mean(np.append(is_joined, False) | np.append(False, is_joined)))


def _is_near(x: Floats) -> Mask:
    """For each step along ascending x, whether it lies within a huddle of points."""
    n = len(x)
    is_near = np.zeros(n - 1, bool)
    gaps = np.concatenate([[np.inf], np.diff(x), [np.inf]])
    # At least three levels must remain: two huddles, or the rest beside a stray x, are no replicates.
    for size in range(2, min(max(MANY_REPLICATES, MOST_WORK // n), n // 3) + 1):
        nearness = NEARNESS if size <= MANY_REPLICATES else NEARNESS_OF_MANY
        room = np.minimum(gaps[: n - size + 1], gaps[size:])
        firsts = np.flatnonzero(x[size - 1 :] - x[: n - size + 1] < nearness * room)
        is_near[firsts[:, None] + np.arange(size - 1)] = True
    return is_near
