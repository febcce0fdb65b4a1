"""Whether points hold detail finer than a curve has followed, so that Auto must try narrower windows."""

import math

import numpy as np

from regapp.arrays import Ints
from regapp.data.block import Points

POINTS_SEARCHED = 20_000
# Detail must show by this many standard errors.
SURE = 3


def is_only_noise(variance: float, ascending: Points, rows: Ints) -> bool:
    """Whether the line between its two neighbours predicts each of these rows no better than `variance` says."""
    before, own, after = (ascending.take(rows + step) for step in (-1, 0, 1))
    gap = after.inputs[0] - before.inputs[0]
    share = np.divide(own.inputs[0] - before.inputs[0], gap, out=np.full(len(gap), 0.5), where=gap > 0)
    misses = (own.y - before.y) - share * (after.y - before.y)
    squares = misses**2 / (1 / own.each_weight + (1 - share) ** 2 / before.each_weight + share**2 / after.each_weight)
    return bool(squares.mean() + SURE * squares.std() / math.sqrt(len(squares)) > variance)
