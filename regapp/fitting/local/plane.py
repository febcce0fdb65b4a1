"""LWR in two inputs, in time proportional to the number of points plus the number of queries.

The plane is cut into square cells, each summarised by 16 × 16 Chebyshev moments of its points. The
Gaussian weight is a product of one factor per input, so two matrix products turn the moments of the
cells around a query's cell into Chebyshev series for every sum of its normal equations.
"""

import itertools
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.polynomial import chebyshev

from regapp.arrays import Floats, Ints, chunks, locate
from regapp.caching import cached_property
from regapp.fitting.local.chebyshev import NODES, ORDER, TO_SERIES

# So many cells on each side of a query's own hold every point within 10τ of it, or else all the points.
RINGS = 5
# Each costs 4 KB.
MOST_CELLS = 20_000
# How far a near point's weight may be out: in a cell of full width, and in any.
SERIES_ERROR, ROUNDING = 1e-11, 1e-14
# The first terms that a series lacks, as shares of its last two.
SERIES_TAIL = np.array([1 / 50, 1 / 7])
# A point just beyond the rings pulls on the polynomial by its weight × about its squared distance.
LEFT_OUT_LEVERAGE = 100
# The most that a value's error bound may be, as a share of y's range. Measured errors are under a fortieth of it.
TOLERANCE = 4e-7
POINTS_AT_ONCE, CELLS_AT_ONCE = 2048, 24
# A cell's key is its column × this + its row.
COLUMN = 1 << 32


def cell_width(tau: float, extent: float) -> float:
    """2τ, but cells far wider than the data's extent would lose the digits that tell its points apart."""
    return min(2 * tau, extent / (RINGS - 1.5))


class Cells:
    """Points in square cells. `z` has shape (2, points)."""

    def __init__(self, z: Floats, y: Floats, w: Floats, width: float) -> None:
        self.z, self.y, self.w, self.width = z, y, w, width
        self.corner, self.y_span = z.min(axis=1, keepdims=True), float(np.ptp(y)) or 1.0
        self.occupied = self.distinct_keys(z)

    @cached_property
    def moments(self) -> Floats:
        """(cells + 1, 2, 16, 16): those of w and of w·y. The last cell is empty, and stands for all that are."""
        moments = np.zeros((len(self.occupied) + 1, 2, ORDER, ORDER))
        for rows, groups, (across, up) in self.grouped(self.z):
            w = self.w[rows]
            weighted = across * np.array([w, w * self.y[rows]])[:, None]
            for key, some in groups:
                moments[np.searchsorted(self.occupied, key)] += weighted[:, :, some] @ up[:, some].T
        return moments

    def places(self, z: Floats) -> Floats:
        return np.asarray((z - self.corner) / self.width)

    def keys(self, z: Floats) -> Ints:
        column, row = np.clip(np.floor(self.places(z)), -COLUMN // 4, COLUMN // 4).astype(np.int64)
        return np.asarray(column * COLUMN + row)

    def distinct_keys(self, z: Floats) -> Ints:
        return np.unique(np.concatenate([np.unique(self.keys(z[:, rows])) for rows in chunks(z.shape[1])]))

    def find(self, keys: Ints) -> Ints:
        """Where the cells with these keys stand in `moments`."""
        found, positions = locate(self.occupied, keys)
        index = np.full(keys.shape, len(self.occupied))
        index[found] = positions
        return index

    def grouped(self, z: Floats) -> Iterator[tuple[Ints, list[tuple[int, slice]], Floats]]:
        """A few points at a time: their rows, each cell's key and slice of them, and (2, 16, rows) Chebyshev terms."""
        z = np.ascontiguousarray(z)  # Else each take would copy it all.
        keys = np.concatenate([self.keys(z[:, rows]) for rows in chunks(z.shape[1])])
        order = np.argsort(keys)
        for some in chunks(len(order), POINTS_AT_ONCE):
            rows = order[some]
            own_keys, place = keys[rows], self.places(z.take(rows, axis=1))
            edges = [0, *(np.flatnonzero(np.diff(own_keys)) + 1).tolist(), len(rows)]
            cells = [(int(own_keys[first]), slice(first, stop)) for first, stop in itertools.pairwise(edges)]
            yield rows, cells, chebyshev.chebvander(2 * (place - np.floor(place)) - 1, ORDER - 1).swapaxes(1, 2)


class Plane:
    """LWR from the cells' moments. Distances d are in half-widths of a cell."""

    def __init__(self, cells: Cells, tau: float) -> None:
        self.cells, self.half_width = cells, cells.width / (2 * tau)
        steps = np.maximum(np.abs(np.arange(-RINGS - 1, RINGS + 2)) - 1, 0)
        # In units of τ, from a cell to each of those around it, one ring further than are summed.
        self._gaps = 2 * self.half_width * np.hypot(steps[:, None], steps)

    def at(self, queries: Floats, powers: Ints, products: Ints, pairs: Ints) -> Floats:
        """(3, queries): the value, variance and leverage, with NaN where they may be inexact.

        `powers` are the features' exponents and `products` those of their products; `pairs` finds each of these.
        """
        out = np.empty((3, queries.shape[1]))
        series: Floats = np.empty(0)
        last_key, risk = None, 0.0
        each_cell = self._each_series(self.cells.distinct_keys(queries), powers, products)
        for rows, cells, (across, up) in self.cells.grouped(queries):
            sums, risks = np.empty((2 * len(products) + len(powers), len(rows))), np.empty(len(rows))
            for key, some in cells:
                if key != last_key:
                    last_key, (series, risk) = key, next(each_cell)
                along_across = (series.reshape(-1, ORDER) @ up[:, some]).reshape(len(sums), ORDER, -1)
                sums[:, some], risks[some] = np.einsum("skq,kq->sq", along_across, across[:, some]), risk
            normal, squared, right = np.split(sums, [len(products), 2 * len(products)])
            with np.errstate(all="ignore"):
                g, theta = _solved(normal[pairs], right)
                variance = np.einsum("iq,ijq,jq->q", g, squared[pairs], g)
                bound = risks * np.abs(g).sum(axis=0) * (1 + np.abs(theta).sum(axis=0) / self.cells.y_span)
            out[:, rows] = np.where((bound <= TOLERANCE) & (risks > 0), [theta[0], variance, g[0]], np.nan)
        return out

    def _each_series(self, keys: Ints, powers: Ints, products: Ints) -> Iterator[tuple[Floats, float]]:
        """Over each cell, the series of Σ K·w·dᵖ, Σ K²·w·dᵖ and Σ K·w·y·dᵖ, and how far such a sum may be out."""
        steps = np.arange(-RINGS, RINGS + 1)
        for some in chunks(len(keys), CELLS_AT_ONCE):
            # A strip is a cell with those to its left and right. Cells above one another share most of theirs.
            strips, which = np.unique(keys[some, None] + steps, return_inverse=True)
            members = self.cells.find(strips[:, None] + steps * COLUMN)
            w, wy = (self.cells.moments[members, channel].reshape(len(strips), -1, ORDER) for channel in (0, 1))
            normal = self._summed(w, which, 1, products)
            series = np.hstack([normal, self._summed(w, which, 2, products), self._summed(wy, which, 1, powers)])
            yield from zip(series, self._risks(keys[some], normal).tolist(), strict=True)

    def _summed(self, strips: Floats, which: Ints, kernel_power: int, exponents: Ints) -> Floats:
        """(cells, exponents, 16, 16): sums along each strip, and then over the strips that each cell sees."""
        count = int(exponents.max()) + 1
        factors = _factors(kernel_power * self.half_width**2, count - 1)
        along = (strips.swapaxes(1, 2) @ factors.T)[which].reshape(len(which), -1, count * ORDER)
        every = (along.swapaxes(1, 2) @ factors.T).reshape(len(which), count, ORDER, count, ORDER)
        return every.swapaxes(2, 3)[:, exponents[:, 0], exponents[:, 1]]

    def _risks(self, keys: Ints, series: Floats) -> Floats:
        """How far a sum over each cell may be out, given the series of the weights' sums."""
        steps = np.arange(-RINGS - 1, RINGS + 2)
        around = self.cells.find(keys[:, None, None] + steps[:, None] * COLUMN + steps)
        weight, unevenness = self.cells.moments[around, 0, 0, 0], self._unevenness[around]
        left_out = LEFT_OUT_LEVERAGE * np.exp(-(self._gaps**2) / 2)
        left_out[1:-1, 1:-1] = 0
        in_moments = (SERIES_ERROR * self.half_width**10 * unevenness + ROUNDING * weight) * np.exp(
            -(self._gaps**2) / 4
        )
        tails = np.abs(series[:, :, -2:]).sum(axis=3) + np.abs(series[..., -2:]).sum(axis=2)
        return np.asarray((in_moments + weight * left_out).sum(axis=(1, 2)) + (tails @ SERIES_TAIL).max(axis=1))

    @cached_property
    def _unevenness(self) -> Floats:
        """Each cell's highest moments. They are small where points are spread smoothly, and errors cancel there."""
        w = self.cells.moments[:, 0]
        return np.asarray(np.abs(w[:, 0, -2:]).sum(axis=1) + np.abs(w[:, -2:, 0]).sum(axis=1))


@lru_cache(maxsize=32)
def _factors(steepness: float, highest: int) -> Floats:
    """Along one input: from the moments of the cells in a line to the series of Σ exp(−steepness·d²/2)·dᵖ."""
    d = 2 * np.arange(-RINGS, RINGS + 1)[:, None, None] + NODES - NODES[:, None]
    at_nodes = np.array([np.exp(-steepness * d**2 / 2) * d**power for power in range(highest + 1)])
    return np.asarray((TO_SERIES @ at_nodes @ TO_SERIES.T).swapaxes(1, 2).reshape((highest + 1) * ORDER, -1))


def _solved(normal: Floats, right: Floats) -> tuple[Floats, Floats]:
    """For matrices of shape (size, size, queries): the first column of each inverse, and the solution for `right`.

    NumPy's solver would stop at one singular matrix, and is slow on many small ones.
    """
    first = np.zeros_like(right)
    first[0] = 1
    table = np.concatenate([normal, first[:, None], right[:, None]], axis=1)
    for k in range(len(table)):
        pivot_row = table[k, k + 1 :] / table[k, k]
        table[:, k + 1 :] -= table[:, k, None] * pivot_row
        table[k, k + 1 :] = pivot_row
    return table[:, -2], table[:, -1]
