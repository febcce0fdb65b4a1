"""Whether rows follow one another along an input, as a logger's do, and the points in that order."""

from typing import NamedTuple

import numpy as np

from regapp.arrays import Floats
from regapp.data.block import PointBlock
from regapp.data.dataset import Dataset

# Up to this many points are sorted, so that it makes no difference where edited rows are kept.
MOST_SORTED = 200_000
# Rows are in order if at most this share of them step back, as points that were moved or added do,
# and if their ranks have this correlation with their places, which two runs end to end do not.
MOST_STEPS_BACK = 0.1
LEAST_RANK_CORRELATION = 0.85
RANKED = 2000
# Replicates whose y runs one way this often were sorted by it, which makes neighbours alike.
SORTED_SHARE = 0.9
LEAST_TIES = 10


class Arranged(NamedTuple):
    data: Dataset
    is_series: bool
    """Whether neighbouring rows of the data's largest block are neighbours in time, or the like."""


def arranged(data: Dataset) -> Arranged:
    if data.n > MOST_SORTED:
        return Arranged(data, is_in_order(max(data.blocks, key=lambda block: block.n)))
    points = data.points
    x = _ascending_input(PointBlock(points))
    order = np.lexsort((points.y, points.inputs[0])) if x is None else np.argsort(x, kind="stable")
    return Arranged(data.holding(PointBlock(points.take(order))), x is not None)


def is_in_order(block: PointBlock) -> bool:
    """Whether the rows, but for a few, ascend or descend along one of the inputs."""
    return _ascending_input(block) is not None


def _ascending_input(block: PointBlock) -> Floats | None:
    """The first input that the rows follow, negated if they descend."""
    for x in block.points.inputs:
        places = ranks(x[:: 1 + len(x) // RANKED])
        if not np.ptp(places):
            continue
        correlation = np.corrcoef(places, np.arange(len(places)))[0, 1]
        if abs(correlation) < LEAST_RANK_CORRELATION:
            continue
        ascending = x if correlation > 0 else -x
        steps_back = np.count_nonzero(ascending[1:] < ascending[:-1])
        if steps_back <= MOST_STEPS_BACK * len(x) and not _has_sorted_replicates(x, block.points.y):
            return ascending
    return None


def _has_sorted_replicates(x: Floats, y: Floats) -> bool:
    """Whether y rises within every run of equal x, or falls within every one."""
    x, rise = x[:MOST_SORTED], np.sign(np.diff(y[:MOST_SORTED]))
    is_tied = x[1:] == x[:-1]
    within = rise[is_tied & (rise != 0)]
    return len(within) >= LEAST_TIES and bool(abs(within.mean()) > 2 * SORTED_SHARE - 1)


def ranks(values: Floats) -> Floats:
    """From 0, with tied values sharing the mean of theirs."""
    _, group, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts + 1) / 2)[group])
