"""Stand-ins for one τ from a single pass over unsorted points, so that a first curve needs no sort.

The range of x is cut into cells of width τ, and each cell into fine bins. Within a bin the kernel is
as good as a cubic, so four sums per bin give the masses at the cell's 16 nodes.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial import chebyshev

from regapp.arrays import Floats
from regapp.data.block import PointBlock
from regapp.fitting.local.chebyshev import NODES, ORDER, TO_SERIES
from regapp.fitting.local.stand_ins import StandIns, joined
from regapp.progress import reusable

# Cubics over τ/256 keep even a local parabola through a few stray points within 10⁻⁸.
BINS_PER_CELL = 256
SUMS_PER_BIN = 4
# With fewer points than this, in all or per cell, sorting them costs no more.
LEAST_POINTS, LEAST_PER_CELL = 50_000, 1000
MOST_CELLS = 2000


@dataclass(frozen=True, eq=False)
class Binned:
    tau: float
    stand_ins: StandIns


def binned(block: PointBlock, centre: float, tau: float) -> Binned | None:
    """The block's bins, if they are worth having for this τ.

    Only the first τ gets them. A second means that more will follow, and the tree serves them all.
    """
    low, high = block.extents[0].tolist()
    cells = (high - low) / tau
    if block.parent or block.n < max(LEAST_POINTS, LEAST_PER_CELL * cells) or not 1 <= cells <= MOST_CELLS:
        return None
    with reusable():
        found = block.summary(("binned", centre), lambda: _build(block, centre, tau))
    return found if found.tau == tau else None


def _build(block: PointBlock, centre: float, tau: float) -> Binned:
    low, high = block.extents[0].tolist()
    per_unit = BINS_PER_CELL / tau
    cells = int((high - low) * per_unit) // BINS_PER_CELL + 1
    # The real part sums w and the imaginary part w·y, which halves the scattered additions.
    sums = np.zeros((SUMS_PER_BIN, cells * BINS_PER_CELL), complex)
    for piece in block.pieces():
        place = piece.inputs[0] - low
        place *= per_unit
        bins = np.floor(place)
        place -= bins
        index, masses = bins.astype(np.intp), np.empty(len(place), complex)
        masses.real = 1
        np.subtract(piece.y, centre, out=masses.imag)
        if piece.weights is not None:
            masses *= piece.weights
        np.add.at(sums[0], index, masses)
        factor = place.astype(complex)
        for row in sums[1:]:
            masses *= factor
            np.add.at(row, index, masses)

    masses = (np.array([sums.real, sums.imag]).reshape(2, SUMS_PER_BIN, cells, -1) @ _to_nodes()).sum(axis=1)
    offsets = tau * (np.arange(cells)[:, None] + (1 + NODES) / 2)
    # The errors of a cell's bins cancel, the better the more of them hold points.
    filled = np.count_nonzero(sums[0].real.reshape(cells, -1), axis=1)
    stand_ins = joined(np.full(cells, low), offsets, masses, 1 / np.maximum(filled, 1) ** 1.5)
    return Binned(tau, stand_ins)


@cache
def _to_nodes() -> Floats:
    """(sums, bins, nodes): each node's Lagrange polynomial over each bin, as a cubic in the place within it."""
    places = (1 + chebyshev.chebpts1(SUMS_PER_BIN)) / 2
    u = (places[:, None] + np.arange(BINS_PER_CELL)) * 2 / BINS_PER_CELL - 1
    lagrange = chebyshev.chebvander(u, ORDER - 1) @ TO_SERIES
    cubics = np.linalg.solve(np.vander(places, increasing=True), lagrange.reshape(SUMS_PER_BIN, -1))
    return cubics.reshape(lagrange.shape)
