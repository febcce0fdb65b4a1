"""One ascending run of weighted points that stands in for the data near a set of queries."""

import math
from typing import NamedTuple

import numpy as np

from regapp.arrays import Floats, Ints
from regapp.fitting.local.chebyshev import ORDER
from regapp.fitting.local.tree import Tree

# In units of τ.
WIDEST_CELL = 2.2
# A run for all the data is kept for later queries if it is about this many cells or fewer.
CELLS_KEPT = 1500
RUNS_KEPT = 40


class StandIns(NamedTuple):
    position: Floats
    residue: Floats
    """What rounding took from each position."""
    w: Floats
    wy: Floats
    row_ends: Floats
    running: Floats
    """(2, rows + 1): the weight before each row, and the same with narrow, near-exact cells discounted."""


def stand_ins(tree: Tree, queries: Floats, tau: float, reach: float) -> StandIns:
    """Covers at least `reach` on either side of each of the ascending queries."""
    # Widths come in steps, so that a slider's next τ often finds its run ready.
    width = 2 ** (math.floor(2 * math.log2(WIDEST_CELL * tau)) / 2)
    if len(tree.x) < ORDER * CELLS_KEPT or tree.x[-1] - tree.x[0] < CELLS_KEPT * width:
        kept: StandIns | None = tree.kept.get(width)
        if kept is None:
            if len(tree.kept) > RUNS_KEPT:
                tree.kept.clear()
            kept = tree.kept[width] = _build(tree, np.array([0]), np.array([len(tree.x)]), width)
        return kept
    breaks = np.flatnonzero(np.diff(queries) > 2 * reach)
    first = np.searchsorted(tree.x, queries[np.append(0, breaks + 1)] - reach)
    stop = np.searchsorted(tree.x, queries[np.append(breaks, -1)] + reach, side="right")
    return _build(tree, first, stop, width)


def _build(tree: Tree, first: Ints, stop: Ints, width: float) -> StandIns:
    _, levels, cells = tree.cover(first, stop, lambda _, low, high: high - low <= width)
    # Two spans may share a cell.
    once = np.unique(cells << levels, return_index=True)[1]
    anchor, offset, masses = tree.rows(levels[once], cells[once], channels=2)
    widths = np.where(levels[once] > 0, (offset[:, -1] - offset[:, 0]) / width, 0)
    # A cell's error falls at least as fast as the tenth power of its width, until rounding takes over.
    return joined(anchor, offset, masses, np.clip(widths**10, 1e-5, 1))


def joined(anchor: Floats, offset: Floats, masses: Floats, roughness: Floats) -> StandIns:
    """Ascending rows as one run. `roughness` is each row's error, as a share of that of the widest cell."""
    w, wy = masses
    position = offset + anchor[:, None]
    residue = anchor[:, None] - position
    residue += offset
    weight = w @ np.ones(w.shape[1])
    running = np.zeros((2, len(w) + 1))
    np.cumsum([weight, weight * roughness], axis=1, out=running[:, 1:])
    return StandIns(position.ravel(), residue.ravel(), w.ravel(), wy.ravel(), position[:, -1].copy(), running)
