"""How far each query must look to find its share of the points."""

import math
from collections.abc import Sequence

import numpy as np

from regapp.arrays import Floats, Ints
from regapp.caching import cached_property
from regapp.fitting.local.tree import Tree

# R's allowance, by which 0.29 of 100 points is 29 although the product rounds to just below that.
COUNT_ROUNDING = 1e-5
COARSE_STEPS = 4096


def points_in(span: float, n: int) -> int:
    """How many of n points a span takes in."""
    return max(1, math.floor(n * min(span, 1) + COUNT_ROUNDING))


class RankedX:
    """The x of a large tree and a few small ones by rank, ties included, without merging them."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        *small, large = sorted(trees, key=lambda tree: len(tree.sorted.y))
        self._x = large.sorted.inputs[0]
        # For each removed point, how many of those that are left come before it.
        self._gaps = large.removed - np.arange(len(large.removed))
        self._extra = np.sort(np.concatenate([[], *(np.delete(tree.sorted.inputs[0], tree.removed) for tree in small)]))
        before = np.searchsorted(self._x, self._extra)
        self._extra_ranks = before - np.searchsorted(large.removed, before) + np.arange(len(self._extra))
        self.n = len(self._x) - len(large.removed) + len(self._extra)

    def __getitem__(self, ranks: Ints) -> Floats:
        if not len(self._extra):
            return self._of_large(ranks)
        passed = np.searchsorted(self._extra_ranks, ranks)
        is_extra = self._extra_ranks.take(passed, mode="clip") == ranks
        return np.where(is_extra, self._extra.take(passed, mode="clip"), self._of_large(ranks - passed))

    def _of_large(self, ranks: Ints) -> Floats:
        if len(self._gaps):
            ranks = ranks + np.searchsorted(self._gaps, ranks, side="right")
        return self._x.take(ranks, mode="clip")


class Neighbourhoods:
    """The nearest points to a query are a run of the sorted x.

    That run moves up by one as the query passes a turn: halfway from its first point to the one after its last.
    """

    def __init__(self, trees: Sequence[Tree], span: float) -> None:
        self._x = RankedX(trees)
        self.count = points_in(span, self._x.n)
        self._last_start = self._x.n - self.count
        self._stride = self._last_start // COARSE_STEPS + 1
        # As in R, a span above 1 stretches the square of the distance to the furthest point.
        self._stretch = math.sqrt(max(span, 1))

    def radii(self, queries: Floats) -> Floats:
        """The distance at which the weights reach 0."""
        starts = self._starts(queries)
        first, last = self._x[starts], self._x[starts + self.count - 1]
        return np.asarray(np.maximum(queries - first, last - queries) * self._stretch)

    def kinks(self) -> Floats:
        """Where the radius changes direction: at each turn, and in the middle of each run."""
        starts = np.arange(self._last_start + 1)
        return np.union1d(self._turns(starts[:-1]), (self._x[starts] + self._x[starts + self.count - 1]) / 2)

    def _turns(self, starts: Ints) -> Floats:
        return (self._x[starts] + self._x[starts + self.count]) / 2

    @cached_property
    def _coarse_turns(self) -> Floats:
        return self._turns(np.arange(0, self._last_start, self._stride))

    def _starts(self, queries: Floats) -> Ints:
        """The rank at which each run starts, which is the number of turns below its query."""
        high = np.searchsorted(self._coarse_turns, queries) * self._stride
        low, high = np.maximum(high - self._stride + 1, 0), np.minimum(high, self._last_start)
        first, stop = low.min(initial=self._last_start), high.max(initial=0)
        if stop - first <= 4 * len(queries):
            return np.asarray(first + np.searchsorted(self._turns(np.arange(first, stop)), queries))
        for _ in range((self._stride - 1).bit_length()):
            middle = (low + high) // 2
            is_passed = (self._turns(middle) < queries) & (middle < high)
            low, high = np.where(is_passed, middle + 1, low), np.where(is_passed, high, middle)
        return np.asarray(low)
