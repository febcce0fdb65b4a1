"""A binary tree over sorted x in which 16 weighted nodes stand in for any run of points.

Each cell's Chebyshev nodes carry Σ Lⱼ(xᵢ)·wᵢ, Σ Lⱼ(xᵢ)·wᵢyᵢ and Σ Lⱼ(xᵢ)·wᵢyᵢ², with Lⱼ the Lagrange
basis, so a smooth sum over the cell's points equals the same sum over its nodes. Cells hold equal
counts rather than equal widths, which suits any spread of x. Tied x are merged first.
"""

import copy
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from regapp.arrays import NO_ROWS, Floats, Ints, Mask, chunks, locate, runs
from regapp.data.block import PointBlock, Points
from regapp.fitting.local.chebyshev import NODES, ORDER, TO_POWERS, TO_SERIES, powers
from regapp.fitting.sorting import ascending
from regapp.progress import reusable

# A cell of level k holds ORDER·2ᵏ distinct x. Smaller cells than this level's would save little.
FIRST_LEVEL = 2
# In a cell from −1 to 1: the least variance of x, and of x² about its line, at which the points are well spread.
LEAST_VARIANCE, LEAST_CURVATURE = 1e-2, 1e-4

Cover = tuple[Ints, Ints, Ints]
"""For each cell: the window that owns it, its level (0 for a row of raw points) and its number."""
Accept = Callable[[Ints, Floats, Floats], Mask]
"""Whether cells from `low` to `high` are narrow enough for the windows that own them."""


class Rows(NamedTuple):
    """Rows of 16 stand-ins, which lie at anchor + offset; raw points have the anchor 0."""

    anchor: Floats
    offset: Floats
    masses: Floats
    """(channels, rows, 16): w, w·y and perhaps w·y², with y taken from the tree's centre."""


class Tree:
    """The sorted points, their distinct `x`, and the masses of every cell, with y taken from `centre`."""

    def __init__(self, points: Points, centre: float) -> None:
        x = points.inputs[0]
        self.centre = centre
        index_type = np.int32 if len(x) < 2**31 else np.int64
        self.sorted = points
        self.order: Ints | None = None
        """The rows of the sorted points, unless they came sorted."""
        if not (x[1:] >= x[:-1]).all():
            order, x = ascending(x)
            self.sorted = points._replace(inputs=()).take(order)._replace(inputs=(x,))
            self.order = order.astype(index_type)
            del order
        self.removed = NO_ROWS
        """The ranks of the sorted points that are left out."""
        self.dead = NO_ROWS
        """The distinct x that have no points left."""
        # The distinct x and the cells that removals touch, with their new groups and masses.
        self._changed = self._patched = NO_ROWS
        self._changes: Floats = np.empty((3, 0))
        self._patches = np.empty((3, 0, ORDER))
        self.kept: dict[float, Any] = {}
        """Runs of stand-ins made from this tree, by the width of their cells."""
        self._starts: Ints | None = None
        """Where the points of each distinct x start, if there are ties."""
        self._tied, self._tied_groups = NO_ROWS, np.empty((3, 0))
        self.x = x
        if not (is_new := x[1:] != x[:-1]).all():
            self._merge_ties(np.flatnonzero(np.concatenate([[True], is_new, [True]])).astype(index_type))

        counts = [-(-len(self.x) // (ORDER << FIRST_LEVEL))]
        while counts[-1] > 1:
            counts.append(-(-counts[-1] // 2))
        self._first_cell = np.cumsum([0] * (FIRST_LEVEL + 1) + counts)
        self.top = FIRST_LEVEL + len(counts) - 1
        self._masses = np.empty((3, self._first_cell[-1], ORDER))
        self._spread = np.empty(self._first_cell[-1], bool)
        for level, count in enumerate(counts, FIRST_LEVEL):
            for some in chunks(count, 128 if level == FIRST_LEVEL else 256):
                cells = np.arange(some.start, some.stop)
                ids = slice(some.start + self._first_cell[level], some.stop + self._first_cell[level])
                self._masses[:, ids], self._spread[ids] = self._summarise(level, cells)

    def _merge_ties(self, starts: Ints) -> None:
        """Only x with several points get a group of their own, since a few ties are usual and memory is dear."""
        self._starts, self.x = starts, self.x[starts[:-1]]
        self._tied = np.flatnonzero(np.diff(starts) > 1)
        self._tied_groups = np.empty((3, len(self._tied)))
        for some in chunks(len(self._tied), max(1, 32_768 * len(self.x) // len(self.sorted.y))):
            first, counts = self.members(self._tied[some])
            points = self.sorted.take(runs(first, counts))
            self._tied_groups[:, some] = _merged(points.y, points.each_weight, np.cumsum(counts) - counts)

    def without(self, block: PointBlock) -> "Tree":
        """This tree less the block's removed rows. It shares all but the cells that hold them."""
        tree = copy.copy(self)
        tree.kept = {}
        tree.removed = np.sort(self._ranks(block))
        tree._changed = np.unique(np.searchsorted(self.x, block.points.inputs[0][block.removed]))
        first, counts = self.members(tree._changed)
        members = runs(first, counts)
        weights = np.where(locate(tree.removed, members)[0], 0.0, self.sorted.each_weight[members])
        tree._changes = _merged(self.sorted.y[members], weights, np.cumsum(counts) - counts)
        tree.dead = tree._changed[tree._changes[0] == 0]
        tree._spread = self._spread.copy()
        for level in range(FIRST_LEVEL, self.top + 1):
            cells = np.unique(tree._changed // (ORDER << level))
            ids = cells + self._first_cell[level]
            masses, tree._spread[ids] = tree._summarise(level, cells)
            tree._patched = np.concatenate([tree._patched, ids])
            tree._patches = np.concatenate([tree._patches, masses], axis=1)
        return tree

    def _ranks(self, block: PointBlock) -> Ints:
        """Where the removed rows stand among the sorted points."""
        if self.order is None:
            return block.removed
        x = block.points.inputs[0][block.removed]
        members = runs(*self.members(np.unique(np.searchsorted(self.x, x))))
        return members[np.isin(self.order[members], block.removed)]

    def members(self, index: Ints) -> tuple[Ints, Ints]:
        """For each distinct x, the first of its sorted points and their count."""
        if self._starts is None:
            return index, np.broadcast_to(1, index.shape)
        first = self._starts.take(index, mode="clip")
        return first, self._starts.take(index + 1, mode="clip") - first

    def count_at(self, x: Floats) -> Ints:
        """How many points lie at exactly each x."""
        first, stop = (np.searchsorted(self.sorted.inputs[0], x, side=side) for side in ("left", "right"))
        return stop - first - (np.searchsorted(self.removed, stop) - np.searchsorted(self.removed, first))

    def groups(self, index: Ints) -> Floats:
        """(3, …): the weight, mean y and squares about it at distinct x. Past the end, weight 0."""
        (first, counts), weights = self.members(index), self.sorted.weights
        out = np.zeros((3, *index.shape))
        out[0] = 1 if weights is None else weights.take(first, mode="clip")
        out[1] = self.sorted.y.take(first, mode="clip")
        if len(self._tied) and (is_tied := counts > 1).any():
            out[:, is_tied] = self._tied_groups[:, np.searchsorted(self._tied, index[is_tied])]
        if len(self._changed):
            found, positions = locate(self._changed, index)
            out[:, found] = self._changes[:, positions]
        if index.max(initial=0) >= len(self.x):
            out[::2, index >= len(self.x)] = 0
        return out

    def _raw(self, index: Ints) -> tuple[Floats, Floats]:
        masses = self.groups(index)
        y = masses[1] - self.centre
        np.multiply(masses[0], y, out=masses[1])
        masses[2] += masses[1] * y
        return self.x.take(index, mode="clip"), masses

    def _cell_masses(self, ids: Ints, channels: int = 3) -> Floats:
        masses = self._masses[:channels].take(ids, axis=1)
        if len(self._patched):
            found, positions = locate(self._patched, ids)
            masses[:, found] = self._patches[:channels, positions]
        return masses

    def _bounds(self, level: int | Ints, cells: Ints) -> tuple[Floats, Floats]:
        size = ORDER << level
        starts = cells * size
        return self.x.take(starts, mode="clip"), self.x.take(starts + size - 1, mode="clip")

    def _frames(self, level: int | Ints, cells: Ints) -> tuple[Floats, Floats]:
        """Each cell's middle and half-width, as columns."""
        low, high = self._bounds(level, cells)
        middle = (low + high) / 2
        return middle[..., None], np.maximum(high - middle, middle - low)[..., None]

    def _summarise(self, level: int, cells: Ints) -> tuple[Floats, Mask]:
        """The cells' masses, from their points or their children, and whether each is well spread."""
        middle, half = self._frames(level, cells)
        if level == FIRST_LEVEL:
            x, masses = self._raw(cells[:, None] * (ORDER << level) + np.arange(ORDER << level))
            offsets = x - middle
        else:
            children = 2 * cells[:, None] + np.arange(2)
            ids = children + self._first_cell[level - 1]
            masses = self._cell_masses(np.minimum(ids, self._first_cell[level] - 1))
            masses[:, ids >= self._first_cell[level]] = 0
            anchor, reach = self._frames(level - 1, children)
            offsets = ((anchor - middle[:, None]) + reach * NODES).reshape(len(cells), -1)
            masses = masses.reshape(3, len(cells), -1)
        u = offsets / np.where(half > 0, half, 1)
        moments = (masses.swapaxes(0, 1) @ powers(u).swapaxes(1, 2)).swapaxes(0, 1).reshape(-1, ORDER)
        nodes = (moments @ TO_POWERS @ TO_SERIES).reshape(3, -1, ORDER)
        return nodes, _well_spread(moments[: len(cells), :5].T)

    def cover(self, first: Ints, stop: Ints, accept: Accept) -> Cover:
        """The cells that tile each window of distinct x."""
        owner: Ints = np.flatnonzero(stop > first)
        longest = int((stop - first).max(initial=1))
        top = int(np.clip(((longest - 1) // ORDER).bit_length(), FIRST_LEVEL, self.top))
        cells: Ints = (first[owner] // (ORDER << top))[:, None] + np.arange(2)
        found = []
        for level in range(top, FIRST_LEVEL - 1, -1):
            owner, cells = _touching(owner, cells, first, stop, ORDER << level)
            taken = accept(owner, *self._bounds(level, cells)) & self._spread[cells + self._first_cell[level]]
            found.append((owner[taken], np.full(np.count_nonzero(taken), level), cells[taken]))
            parts = 2 if level > FIRST_LEVEL else 1 << FIRST_LEVEL
            owner, cells = owner[~taken], cells[~taken][:, None] * parts + np.arange(parts)
            if not len(owner):
                break
        owner, cells = _touching(owner, cells, first, stop, ORDER)
        found.append((owner, np.zeros(len(cells), np.intp), cells))
        owners, levels, every = (np.concatenate(each) for each in zip(*found, strict=True))
        return owners, levels, every

    def cover_around(self, queries: Floats, radii: Floats, accept: Accept) -> Cover:
        """The cells that hold every x within its radius of each query."""
        first = np.searchsorted(self.x, queries - radii)
        return self.cover(first, np.searchsorted(self.x, queries + radii, side="right"), accept)

    def rows(self, levels: Ints, cells: Ints, channels: int = 3) -> Rows:
        raw, ids = np.flatnonzero(levels == 0), np.where(levels, cells + self._first_cell[levels], 0)
        middle, half = self._frames(levels, cells)
        anchor, offset, masses = middle[:, 0], half * NODES, self._cell_masses(ids, channels)
        for some in chunks(len(raw), 2048):
            x, raw_masses = self._raw(cells[raw[some], None] * ORDER + np.arange(ORDER))
            anchor[raw[some]], offset[raw[some]], masses[:, raw[some]] = 0, x, raw_masses[:channels]
        return Rows(anchor, offset, masses)

    def neighbours(self, queries: Floats, count: int) -> Floats:
        """(queries, 2·count): the nearest distinct x on either side, with infinity where they run out."""
        after = np.searchsorted(self.x, queries)
        ranks = (after - np.searchsorted(self.dead, after))[:, None] + np.arange(-count, count)
        index = ranks + np.searchsorted(self.dead - np.arange(len(self.dead)), ranks, side="right")
        return np.where((ranks >= 0) & (index < len(self.x)), self.x.take(index, mode="clip"), np.inf)


def has_tree(block: PointBlock, centre: float) -> bool:
    return ("tree", centre) in block.summaries


def tree_of(block: PointBlock, centre: float) -> Tree:
    if block.parent:
        whole = tree_of(block.parent, centre)
        return block.summary(("tree", centre), lambda: whole.without(block))
    with reusable():
        return block.summary(("tree", centre), lambda: Tree(block.points, centre))


def _merged(y: Floats, weights: Floats, starts: Ints) -> Floats:
    """(3, groups): the weight, mean y and squares about it of the runs of points that begin at `starts`."""
    counts = np.diff(starts, append=len(y))
    total = np.add.reduceat(weights, starts)
    share = 1 / np.where(total > 0, total, 1)
    mean = np.add.reduceat(weights * y, starts) * share
    # A second pass recovers the digits that a large offset in y cost the first.
    miss = y - np.repeat(mean, counts)
    correction = np.add.reduceat(weights * miss, starts) * share
    squares = np.add.reduceat(weights * miss * miss, starts) - total * correction**2
    return np.array([total, mean + correction, np.maximum(squares, 0)])


def _touching(owner: Ints, cells: Ints, first: Ints, stop: Ints, size: int) -> tuple[Ints, Ints]:
    """Those of each owner's cells, of `size` distinct x, that reach into its window."""
    inside = (cells >= (first[owner] // size)[:, None]) & (cells * size < stop[owner][:, None])
    return owner[np.nonzero(inside)[0]], cells[inside]


def _well_spread(moments: Floats) -> Mask:
    """Whether a cell's points could carry a parabola.

    If they huddle in one or two spots, the nodes' small errors would outweigh the little that the
    points say about slope or curvature, so such a cell is always opened.
    """
    with np.errstate(all="ignore"):
        m1, m2, m3, m4 = moments[1:] / moments[0]
        variance = m2 - m1**2
        curvature = m4 - m2**2 - (m3 - m1 * m2) ** 2 / variance
        return np.asarray((variance > LEAST_VARIANCE) & (curvature > LEAST_CURVATURE))
