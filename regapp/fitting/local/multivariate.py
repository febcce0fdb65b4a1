"""LWR in several inputs, with distance measured over standardised features."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from regapp.arrays import Floats, Ints, chunks
from regapp.caching import cached_property
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.fit import Inputs
from regapp.fitting.linear.factor import condition
from regapp.fitting.linear.features import MOST_FEATURES
from regapp.fitting.linear.newton import exponents
from regapp.fitting.local.plane import MOST_CELLS, Cells, Plane, cell_width
from regapp.fitting.local.smoother import LEVERAGE_MARGIN, centre_of
from regapp.progress import checkpoint

# Work is counted in pairs: the weighing of one point for one query, about 4 ns.
# Past this many, statistics are estimated from a sample.
MOST_PAIRS = 120_000_000
# A sample may also spend so many on points that the plane cannot serve.
MOST_PAIRS_FOR_STRAYS = 1_000_000_000
# Past this many, values are refused.
PAIRS_LIMIT = 10_000_000_000
# What other steps cost, in pairs: a point or query of the plane, one of its cells, a QR, and a point in a QR.
PLANE_POINT_COST, PLANE_CELL_COST, QR_COST, QR_POINT_COST = 30, 25_000, 40_000, 30
LEAST_SAMPLE = 200
# With fewer, a k-d tree does not repay its making.
LEAST_INDEXED_POINTS, LEAST_INDEXED_QUERIES = 40_000, 30
MOST_ROBUST_POINTS = 10_000
# As log weights below that of the last point needed: how far points still count, and where they would underflow.
DEPTH, DEEPEST = 60, 500

Sums = tuple[float, float, float, float]
"""The residual and leave-one-out sums of squares, then the traces of L and LᵀL."""


class TooMuchWork(FitError):
    """Values were asked for at more points than can be had in reasonable time."""


class Standardised:
    """The points, with each input in standard deviations from its mean: `z` has shape (inputs, points)."""

    def __init__(self, data: Dataset) -> None:
        for name, (low, high) in zip(data.names, data.extents, strict=False):
            if low == high:
                raise FitError(f"{name} is constant, so it cannot be standardised.")
        points = data.points
        self.y, self.w = points.y - centre_of(data), points.each_weight
        self.means = np.array([[x.mean()] for x in points.inputs])
        self.sds = np.array([[x.std()] for x in points.inputs])
        self.z = (np.array(points.inputs) - self.means) / self.sds
        self.extent = float((np.ptp(data.extents[:-1], axis=1) / self.sds[:, 0]).max())
        self._cells: Cells | None = None

    @classmethod
    def of(cls, data: Dataset) -> "Standardised":
        return data.blocks[0].summary("standardised", lambda: cls(data)) if data.is_compact else cls(data)

    def cells(self, tau: float) -> Cells:
        """The cells for this τ, in two inputs. The last are kept, since all wide τ share them."""
        cells, width = self._cells, cell_width(tau, self.extent)
        if cells is None or cells.width != width:
            cells = self._cells = Cells(self.z, self.y, self.w, width)
        return cells

    @cached_property
    def index(self) -> Any:
        """A k-d tree of the points."""
        from scipy.spatial import KDTree

        return KDTree(self.z.T, leafsize=64, balanced_tree=False, compact_nodes=False)


class MultivariateSmoother:
    """Each query takes the quickest route that is exact for it: the plane's cells, every pair, or a QR of its own."""

    def __init__(self, data: Dataset, tau: float, degree: int) -> None:
        inputs = len(data.names)
        if math.comb(inputs + 2 * degree, inputs) > 5 * MOST_FEATURES:
            raise FitError(f"{inputs} inputs are too many for local degree {degree}.")
        self.data, self.tau = data, float(np.clip(tau, 1e-6, 1e30))
        self.centre, self.points = centre_of(data), Standardised.of(data)
        self.means = self.points.means
        self.powers = np.array(exponents(inputs, degree))
        # The normal equations hold each product of two features, and many products coincide.
        self.products, pairs = np.unique(
            (self.powers[:, None] + self.powers).reshape(-1, inputs), axis=0, return_inverse=True
        )
        self.pairs = pairs.reshape(len(self.powers), -1)

    def at(self, inputs: Inputs) -> Floats:
        """(3, queries): the value less `centre`, variance and leverage."""
        return self._at((np.array(inputs) - self.means) / self.points.sds, None, PAIRS_LIMIT)

    def _at(self, queries: Floats, skip: Ints | None, limit: float) -> Floats:
        """Query k leaves out row skip[k]. Raises TooMuchWork rather than spend more than `limit` pairs."""
        n, out = self.data.n, np.full((3, queries.shape[1]), np.nan)
        pending = np.flatnonzero((np.abs(queries) < 1e50).all(axis=0))
        if skip is None and self._suits_plane(len(pending)):
            out[:, pending] = self._plane.at(queries[:, pending], self.powers, self.products, self.pairs)
            pending = pending[np.isnan(out[0, pending])]
        # In two inputs, few of many points are near a query, and an index finds them for less than weighing all.
        is_indexed = len(queries) == 2 and n > LEAST_INDEXED_POINTS and len(pending) > LEAST_INDEXED_QUERIES
        if not is_indexed:
            self._require_within(limit, len(pending) * n, queries)
            for some in chunks(len(pending), 512):
                chosen = pending[some]
                out[:, chosen] = self._together(queries[:, chosen], None if skip is None else skip[chosen])
            pending = pending[np.isnan(out[0, pending])]
        spent = 0
        # In random order, the first few tell what all will cost.
        for done, k in enumerate(np.random.default_rng(0).permutation(pending).tolist(), 1):
            near = self._near if is_indexed else self._all
            out[:, k], weighed = self._alone(queries[:, k], None if skip is None else int(skip[k]), near)
            spent += QR_COST + QR_POINT_COST * weighed
            if done >= 5:
                self._require_within(limit, spent / done * len(pending), queries)
        return out

    def _require_within(self, limit: float, pairs: float, queries: Floats) -> None:
        if pairs > limit:
            most = float(f"{queries.shape[1] * limit / pairs:.1g}")
            raise TooMuchWork(
                f"With these {self.data.n:,} points and this τ, LWR in {len(queries)} inputs is limited to about "
                f"{most:,.0f} values at a time. Ask for fewer, or use a polynomial."
            )

    @cached_property
    def _cells(self) -> Cells:
        return self.points.cells(self.tau)

    @cached_property
    def _cell_count(self) -> float:
        """How many of the plane's cells hold points; infinite where the plane cannot serve."""
        if len(self.data.names) != 2:
            return math.inf
        count = len(self._cells.occupied)
        return count if count <= MOST_CELLS else math.inf

    def _suits_plane(self, queries: int) -> bool:
        n = self.data.n
        least = PLANE_POINT_COST * (n + queries)
        if queries * n <= least or math.isinf(self._cell_count):
            return False
        return queries * n > least + PLANE_CELL_COST * min(queries, self._cell_count)

    @cached_property
    def _plane(self) -> Plane:
        return Plane(self._cells, self.tau)

    def _together(self, queries: Floats, skip: Ints | None) -> Floats:
        """From normal equations, built by matrix products; NaN where they are ill-conditioned."""
        count, size = queries.shape[1], len(self.products)
        sums, squared = np.zeros((count, size + len(self.powers))), np.zeros((count, size))
        left = np.vstack([queries, -(queries**2).sum(axis=0) / 2, np.ones(count)]).T / self.tau**2
        for rows in chunks(len(self.points.y), max(256, 100_000 // count)):
            z = self.points.z[:, rows]
            kernel = left @ np.vstack([z, np.ones(z.shape[1]), -(z**2).sum(axis=0) / 2])
            np.exp(np.maximum(kernel, -300, out=kernel), out=kernel)
            if skip is not None:
                own = np.flatnonzero((skip >= rows.start) & (skip < rows.stop))
                kernel[own, skip[own] - rows.start] = 0
            products = _monomials(z, self.products) * self.points.w[rows]
            sums += kernel @ np.vstack([products, products[self.pairs[0]] * self.points.y[rows]]).T
            squared += np.square(kernel, out=kernel) @ products.T
        with np.errstate(all="ignore"):
            normal = sums[:, self.pairs]
            scale = np.sqrt(np.einsum("kii->ki", normal))
            scaled = np.nan_to_num(normal / scale[:, :, None] / scale[:, None, :])
            good = (np.linalg.eigvalsh(scaled)[:, 0] > 1e-7) & (normal[:, 0, 0] > 1e-100 * self.data.weight)
        good &= self.tau > 5e-3
        features = _monomials(queries, self.powers).T[good]
        g = np.linalg.solve(normal[good], features[:, :, None])[:, :, 0]
        out = np.full((3, count), np.nan)
        out[0, good] = np.vecdot(g, sums[good, size:])
        out[1, good] = np.einsum("ki,kij,kj->k", g, squared[good][:, self.pairs], g)
        out[2, good] = np.vecdot(g, features)
        return out

    def _all(self, query: Floats, tau: float, needed: int) -> Ints:
        return np.arange(self.data.n)

    def _near(self, query: Floats, tau: float, needed: int) -> Ints:
        """The rows of the `needed` nearest points, and of all that count beside them."""
        furthest = self.points.index.query(query, [needed])[0][0]
        return np.array(self.points.index.query_ball_point(query, math.hypot(furthest, tau * math.sqrt(2 * DEPTH))))

    def _alone(self, query: Floats, skip: int | None, near: Callable[[Floats, float, int], Ints]) -> tuple[Floats, int]:
        """By QR about the nearest point; also how many points that took. Where too few carry weight, τ is widened."""
        size, tau, weighed = len(self.powers), self.tau, 0
        wanted = size if skip is None else size + 1
        while self.data.n >= wanted:
            checkpoint()
            rows = near(query, tau, wanted)
            rows = rows[rows != skip]
            distance = ((self.points.z.take(rows, axis=1) - query[:, None]) ** 2).sum(axis=0) / 2
            distance -= distance.min()
            needed = np.partition(distance, size - 1)[size - 1]
            if tau < (least_tau := math.sqrt(needed / DEEPEST)):
                tau = least_tau
                continue
            counted = np.flatnonzero(distance <= needed + DEPTH * tau**2)
            counted = counted[np.argsort(distance[counted])]
            weighed += len(counted) + len(rows) // 10
            found = self._by_qr(query, rows[counted], distance[counted] / tau**2)
            if found is not None:
                return found, weighed
            if tau > 1e3:
                break
            tau *= 1.5
        return np.full(3, np.nan), weighed

    def _by_qr(self, query: Floats, rows: Ints, depth: Floats) -> Floats | None:
        """From these rows, nearest first, whose kernel is exp(−depth); None if they cannot carry the polynomial."""
        z, y, w = self.points.z.take(rows, axis=1), self.points.y[rows], self.points.w[rows]
        root = np.exp(-depth / 2) * np.sqrt(w)
        # Along an input with few levels, a query on one of them needs no power that the levels cannot carry.
        levels = [len(np.unique(values)) if values[0] == at else math.inf for values, at in zip(z, query, strict=True)]
        powers = self.powers[(self.powers < levels).all(axis=1)]
        q, r = np.linalg.qr((_monomials(z - z[:, :1], powers) * root).T)
        if not condition(r) < 1e11:
            return None
        g = np.linalg.solve(r.T, _monomials(query[:, None] - z[:, :1], powers)[:, 0])
        shares = q @ g * root
        return np.array([shares @ y, shares**2 @ (1 / w), g @ g])

    def sample_size(self) -> int:
        """How many points `sums` is estimated from."""
        return self._sampled_sums[0]

    def sums(self) -> Sums:
        return self._sampled_sums[1]

    def scores(self) -> Sums:
        """Quicker sums, from the same sample for every τ, so that they compare well; NaN if this τ is too slow."""
        large, small = self._sample_sizes(MOST_PAIRS / 10)
        try:
            return self._sums_over(large, MOST_PAIRS_FOR_STRAYS / 4 if large > small else math.inf)
        except TooMuchWork:
            return math.nan, math.nan, math.nan, math.nan

    def _sample_sizes(self, pairs: float) -> tuple[int, int]:
        """How many points so many pairs pay for: at best, and if each has to weigh all the others."""
        n = self.data.n
        pairwise = int(min(n, max(LEAST_SAMPLE, pairs // n)))
        by_plane = int(min(n, pairs // (4 * PLANE_POINT_COST))) if len(self.data.names) == 2 else 0
        return max(by_plane, pairwise), pairwise

    @cached_property
    def _sampled_sums(self) -> tuple[int, Sums]:
        large, small = self._sample_sizes(MOST_PAIRS)
        if large > small:
            with suppress(TooMuchWork):
                return large, self._sums_over(large, MOST_PAIRS_FOR_STRAYS)
        return small, self._sums_over(small, math.inf)

    def _sums_over(self, count: int, limit: float) -> Sums:
        rows = np.sort(np.random.default_rng(0).choice(self.data.n, count, replace=False))
        z, y, w = self.points.z.take(rows, axis=1), self.points.y[rows], self.points.w[rows]
        value, variance, leverage = self._at(z, None, limit)
        slack = 1 - w * leverage
        pivotal = ~(slack > LEVERAGE_MARGIN)
        misses = (y - value) / np.where(pivotal, 1, slack)
        misses[pivotal] = y[pivotal] - self._at(z[:, pivotal], rows[pivotal], limit)[0]
        totals = np.array([(y - value) ** 2, misses**2, leverage, variance]) @ w * (self.data.n / len(rows))
        return totals[0].item(), totals[1].item(), totals[2].item(), totals[3].item()


def _monomials(z: Floats, powers: Ints) -> Floats:
    out = np.ones((len(powers), z.shape[1]))
    for row, exponent in zip(out, powers.tolist(), strict=True):
        for axis, power in enumerate(exponent):
            for _ in range(power):
                row *= z[axis]
    return out
