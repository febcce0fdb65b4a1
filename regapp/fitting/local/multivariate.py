"""LWR in several inputs, with distance measured over standardised features."""

import math

import numpy as np

from regapp.arrays import Floats, Ints, chunks
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.fit import Inputs
from regapp.fitting.linear.factor import condition
from regapp.fitting.linear.features import MOST_FEATURES
from regapp.fitting.linear.newton import exponents
from regapp.progress import checkpoint

# Every query weighs every point. Past this many pairs, errors are estimated from a sample.
MOST_PAIRS = 120_000_000
MOST_ROBUST_POINTS = 10_000


class MultivariateSmoother:
    def __init__(self, data: Dataset, tau: float, degree: int) -> None:
        inputs = len(data.names)
        if math.comb(inputs + 2 * degree, inputs) > 5 * MOST_FEATURES:
            raise FitError(f"{inputs} inputs are too many for local degree {degree}.")
        self.data, self.tau = data, float(np.clip(tau, 1e-6, 1e30))
        points = data.points
        self.centre = float(np.clip(data.blocks[0].whole.typical_y, *data.extents[-1]))
        self.y, self.w = points.y - self.centre, points.each_weight
        self.means = np.array([[x.mean()] for x in points.inputs])
        self.sds = np.array([[x.std()] for x in points.inputs])
        for name, (low, high) in zip(data.names, data.extents, strict=False):
            if low == high:
                raise FitError(f"{name} is constant, so it cannot be standardised.")
        self.z = (np.array(points.inputs) - self.means) / self.sds
        self.powers = np.array(exponents(inputs, degree))
        # The normal equations hold each product of two features, and many products coincide.
        self.products, pairs = np.unique(
            (self.powers[:, None] + self.powers).reshape(-1, inputs), axis=0, return_inverse=True
        )
        self.pairs = pairs.reshape(len(self.powers), -1)

    def at(self, inputs: Inputs, skip: Ints | None = None) -> Floats:
        """(3, queries): the value less `centre`, variance and leverage. Query k leaves out row skip[k]."""
        queries = (np.array(inputs) - self.means) / self.sds
        out = np.full((3, queries.shape[1]), np.nan)
        usable = np.flatnonzero((np.abs(queries) < 1e50).all(axis=0))
        for some in chunks(len(usable), 512):
            chosen = usable[some]
            out[:, chosen] = self._together(queries[:, chosen], None if skip is None else skip[chosen])
        for k in usable[np.isnan(out[0, usable])]:
            out[:, k] = self._alone(queries[:, k], None if skip is None else int(skip[k]))
        return out

    def _together(self, queries: Floats, skip: Ints | None) -> Floats:
        """From normal equations, built by matrix products; NaN where they are ill-conditioned."""
        count, size = queries.shape[1], len(self.products)
        sums, squared = np.zeros((count, size + len(self.powers))), np.zeros((count, size))
        left = np.vstack([queries, -(queries**2).sum(axis=0) / 2, np.ones(count)]).T / self.tau**2
        for rows in chunks(len(self.y), max(256, 100_000 // count)):
            z = self.z[:, rows]
            kernel = left @ np.vstack([z, np.ones(z.shape[1]), -(z**2).sum(axis=0) / 2])
            np.exp(np.maximum(kernel, -300, out=kernel), out=kernel)
            if skip is not None:
                own = np.flatnonzero((skip >= rows.start) & (skip < rows.stop))
                kernel[own, skip[own] - rows.start] = 0
            products = _monomials(z, self.products) * self.w[rows]
            sums += kernel @ np.vstack([products, products[self.pairs[0]] * self.y[rows]]).T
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

    def _alone(self, query: Floats, skip: int | None) -> tuple[float, float, float]:
        """By QR about the nearest point. Where too few points carry weight even so, τ is widened."""
        checkpoint()
        distance = ((self.z - query[:, None]) ** 2).sum(axis=0) / 2
        if skip is not None:
            distance[skip] = np.inf
        nearest, tau = int(distance.argmin()), self.tau
        size = len(self.powers)
        if len(distance) - (skip is not None) >= size:
            needed = np.partition(distance, size - 1)[size - 1] - distance[nearest]
            tau = max(tau, math.sqrt(needed / 500))
        while True:
            depth = (distance - distance[nearest]) / tau**2
            rows = np.flatnonzero(depth < 600)
            if len(rows) >= size:
                rows = rows[depth[rows] < np.partition(depth[rows], size - 1)[size - 1] + 60]
                rows = rows[np.argsort(depth[rows])]
                root = np.exp(-depth[rows] / 2) * np.sqrt(self.w[rows])
                q, r = np.linalg.qr((_monomials(self.z[:, rows] - self.z[:, [nearest]], self.powers) * root).T)
                if condition(r) < 1e11:
                    at_query = _monomials((query - self.z[:, nearest])[:, None], self.powers)[:, 0]
                    g = np.linalg.solve(r.T, at_query)
                    shares = q @ g * root
                    return shares @ self.y[rows], shares**2 @ (1 / self.w[rows]), float(g @ g)
            if tau > 1e3:
                return math.nan, math.nan, math.nan
            tau *= 1.5

    def sample_size(self, pairs: float = MOST_PAIRS) -> int:
        return int(min(self.data.n, max(200, pairs // self.data.n)))

    def sums(self, pairs: float = MOST_PAIRS) -> tuple[float, float, float, float]:
        """The residual and leave-one-out sums of squares, then the traces of L and LᵀL."""
        rows = np.sort(np.random.default_rng(0).choice(self.data.n, self.sample_size(pairs), replace=False))
        inputs, y, w = self.z[:, rows] * self.sds + self.means, self.y[rows], self.w[rows]
        value, variance, leverage = self.at(list(inputs))
        slack = 1 - w * leverage
        pivotal = ~(slack > 1e-3)
        misses = (y - value) / np.where(pivotal, 1, slack)
        misses[pivotal] = y[pivotal] - self.at(list(inputs[:, pivotal]), rows[pivotal])[0]
        totals = np.array([(y - value) ** 2, misses**2, leverage, variance]) @ w * (self.data.n / len(rows))
        return totals[0].item(), totals[1].item(), totals[2].item(), totals[3].item()


def _monomials(z: Floats, powers: Ints) -> Floats:
    out = np.ones((len(powers), z.shape[1]))
    for row, exponent in zip(out, powers.tolist(), strict=True):
        for axis, power in enumerate(exponent):
            for _ in range(power):
                row *= z[axis]
    return out
