"""Local regression in one input: what holds under any kernel, then LWR's Gaussian one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from regapp.arrays import Floats, chunks
from regapp.caching import cached_property
from regapp.data.block import PointBlock, Points
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.lens import Lens
from regapp.fitting.local.binning import Binned, binned
from regapp.fitting.local.dense import LOOKOUT, fit_dense
from regapp.fitting.local.interpolation import interpolated
from regapp.fitting.local.sparse import fit_sparse, nearest
from regapp.fitting.local.stand_ins import stand_ins
from regapp.fitting.local.tabulation import Tabulation
from regapp.fitting.local.tree import Tree, has_tree, tree_of
from regapp.fitting.sorting import ascending

# Closer to 1 than this, a leverage leaves too few digits in 1 − h, and the point is refitted.
LEVERAGE_MARGIN = 1e-3
# The square of a larger x would overflow.
FURTHEST = 1e150
# In units of τ. Past this the weights are under a thousandth of the largest.
VISIBLE_REACH = 4
# For the value (as a share of y's range), the variance and the leverage.
INTERPOLATION_TOLERANCES = np.array([2e-10, 1e-8, 1e-9])
# Cubics over such steps meet those tolerances wherever data surrounds the query.
STEPS_PER_TAU = 128
# A table repays its making from about so many queries, plus so many for each of its steps.
LEAST_TABULATED, QUERIES_PER_STEP = 5000, 2


def gaussian(u: Floats) -> Floats:
    return np.exp(-(u**2) / 2)


def centre_of(data: Dataset) -> float:
    """The value that smoothers take from y, so that a large offset costs no digits."""
    return float(np.clip(data.blocks[0].whole.typical_y, *data.extents[-1]))


def trees_of(data: Dataset) -> list[Tree]:
    return [tree_of(block, centre_of(data)) for block in data.blocks]


class LocalSmoother(ABC):
    """At each x, a polynomial of `degree` fitted to the points nearby."""

    def __init__(self, data: Dataset, degree: int) -> None:
        self.data, self.degree, self.centre = data, degree, centre_of(data)

    @cached_property
    def trees(self) -> list[Tree]:
        return trees_of(self.data)

    @abstractmethod
    def _distinct(self, x: Floats, full: bool) -> Floats:
        """As `at`, for ascending distinct x."""

    @abstractmethod
    def _without_own(self, x: Floats) -> Floats:
        """The value less `centre` at each x, with the points at that x left out."""

    @abstractmethod
    def smooth_length(self, x: Floats) -> Floats | float:
        """How long a stretch of the curve about each x one polynomial through 16 nodes can follow."""

    @abstractmethod
    def lens(self, x: float) -> Lens:
        """How the value at x is made."""

    def tabulates(self, count: int) -> bool:
        """Whether so many queries are read from a table, which takes them in any order."""
        return False

    def coefficients(self, x: float, step: float, read: Callable[[Floats], Floats]) -> Floats:
        """The local polynomial at x in powers of the distance from x, read off at places `step` apart."""
        offsets = np.array([0.0, 1.0, -1.0])[: self.degree + 1]
        theta = np.linalg.solve(np.vander(offsets, increasing=True), read(x + step * offsets)[0])
        theta[0] += self.centre
        return np.asarray(theta / step ** np.arange(self.degree + 1))

    def effective_points(self, variance: float) -> float:
        """How many typical points would give a mean of this variance."""
        return float(self.data.n / self.data.weight / variance)

    def require_distinct_x(self) -> None:
        """Raises FitError unless the data can carry the local polynomial."""
        needed = self.degree + 1
        if any(len(np.unique(block.piece(slice(0, 20)).inputs[0])) >= needed for block in self.data.blocks):
            return
        distinct = np.isfinite(nearest(self.trees, self.data.extents[0, :1], needed)).sum()
        if distinct < needed:
            raise FitError(
                f"A local {('line', 'parabola')[self.degree - 1]} needs at least {needed} "
                f"distinct {self.data.names[0]} values, but the data has {distinct}."
            )

    def at(self, x: Floats, full: bool = False) -> Floats:
        """(outputs, points): the value less `centre` and, if `full`, the variance and leverage."""
        if not len(x) or ((x[1:] >= x[:-1]).all() and max(-x[0], x[-1]) < FURTHEST):
            return self._ascending(x, full)
        if np.array_equal(x, self.data.blocks[0].points.inputs[0]) and self.trees[0].order is not None:
            order, ordered = self.trees[0].order, self.trees[0].sorted.inputs[0]
        else:
            order, ordered = ascending(x)
            usable = slice(*np.searchsorted(ordered, [-FURTHEST, FURTHEST]))
            order, ordered = order[usable], ordered[usable]
        out = np.full((3 if full else 1, len(x)), np.nan)
        for rows in chunks(len(order), 1 << 20):
            for row, values in zip(out, self._ascending(ordered[rows], full), strict=True):
                row[order[rows]] = values
        return out

    def _ascending(self, x: Floats, full: bool) -> Floats:
        is_new = x[1:] != x[:-1]
        if not is_new.all():
            starts = np.concatenate([[0], np.flatnonzero(is_new) + 1])
            return np.repeat(self._ascending(x[starts], full), np.diff(starts, append=len(x)), axis=1)
        return self._distinct(x, full)

    def left_out(self, x: Floats, residuals: Floats, leverage: Floats, y: Floats) -> Floats:
        """Each point's residual from the fit to all the others; `y` is taken from `centre`."""
        slack = 1 - leverage
        with np.errstate(all="ignore"):
            misses = residuals / slack
        pivotal = np.flatnonzero(~(slack > LEVERAGE_MARGIN))
        # A point that shares its x has a leverage near 1 only by its weight, and the identity stands.
        pivotal = pivotal[sum(tree.count_at(x[pivotal]) for tree in self.trees) == 1]
        for some in chunks(len(pivotal), 512):
            rows = pivotal[some]
            misses[rows] = y[rows] - self._without_own(x[rows])
        return misses

    def sums(self) -> tuple[float, float, float, float]:
        """The residual and leave-one-out sums of squares, then the traces of L and LᵀL."""
        totals = np.zeros(4)
        for piece in self._sorted_pieces():
            x, y, w = piece.inputs[0], piece.y - self.centre, piece.each_weight
            value, variance, leverage = self.at(x, full=True)
            residuals, leverage = y - value, w * leverage
            misses = self.left_out(x, residuals, leverage, y)
            with np.errstate(over="ignore"):
                totals += ((w * residuals) @ residuals, (w * misses) @ misses, leverage.sum(), (w * variance).sum())
        return totals[0].item(), totals[1].item(), totals[2].item(), totals[3].item()

    def _sorted_pieces(self) -> Iterator[Points]:
        for tree in self.trees:
            yield from PointBlock(tree.sorted, tree.removed).pieces(1 << 17)


class Smoother(LocalSmoother):
    """LWR at any size, by the quickest exact route for each query."""

    def __init__(self, data: Dataset, tau: float, degree: int) -> None:
        super().__init__(data, degree)
        # Past these bounds the curve no longer changes, and squares of distance / τ would overflow.
        span = data.x_span or 1.0
        self.tau = float(np.clip(tau, 1e-60 * span, 1e30 * span))
        self._step = min(self.tau, data.x_span) / STEPS_PER_TAU
        self._tabulations: dict[bool, Tabulation] = {}

    def tabulates(self, count: int) -> bool:
        is_resolved = self._step > 4 * np.spacing(np.abs(self.data.extents[0]).max())
        return bool(is_resolved and count >= LEAST_TABULATED + QUERIES_PER_STEP * self.data.x_span / self._step)

    def at(self, x: Floats, full: bool = False) -> Floats:
        if len(x) < LEAST_TABULATED or not self.tabulates(len(x)):
            return super().at(x, full)
        if full not in self._tabulations:
            exact = partial(self._distinct, full=full)
            self._tabulations[full] = Tabulation(exact, *self.data.x_range, self._step, *self._tolerances(full))
        out = self._tabulations[full].at(x)
        rest = np.flatnonzero(np.isnan(out[0]))
        out[:, rest] = super().at(x[rest], full)
        return out

    def _tolerances(self, full: bool) -> tuple[Floats, Floats]:
        """For each output, the least size that its error is measured against, and the share of that allowed."""
        outputs = 3 if full else 1
        return np.array([self.data.y_span, 0, 0])[:outputs], INTERPOLATION_TOLERANCES[:outputs]

    def _distinct(self, x: Floats, full: bool) -> Floats:
        return interpolated(partial(self._direct, full=full), x, 1.5 * self.tau, *self._tolerances(full))

    def _binned(self) -> Binned | None:
        """What serves until the points have been sorted."""
        block = self.data.blocks[0]
        if not self.data.is_compact or has_tree(block, self.centre):
            return None
        return binned(block, self.centre, self.tau)

    def _direct(self, x: Floats, full: bool) -> Floats:
        out = np.empty((3 if full else 1, len(x)))
        for rows in chunks(len(x), 8192):
            if bins := self._binned():
                runs = [bins.stand_ins]
            else:
                runs = [stand_ins(tree, x[rows], self.tau, LOOKOUT * self.tau) for tree in self.trees]
            out[:, rows], trusted = fit_dense(runs, x[rows], self.tau, self.degree, self.data.x_span, full)
            rest = rows.start + np.flatnonzero(~trusted)
            for some in chunks(len(rest), 1024):
                out[:, rest[some]] = fit_sparse(self.trees, x[rest[some]], self.tau, self.degree, full)
        return out

    def _without_own(self, x: Floats) -> Floats:
        return np.asarray(fit_sparse(self.trees, x, self.tau, self.degree, full=False, skip_own=True)[0])

    def lens(self, x: float) -> Lens:
        # Far enough apart to lose no digits.
        step = max(min(self.tau, self.data.x_span), self.data.x_span / 1000) or 1.0
        queries = np.full(self.degree + 1, x)
        theta = self.coefficients(
            x, step, lambda at: fit_sparse(self.trees, queries, self.tau, self.degree, False, at=at)
        )
        variance = fit_sparse(self.trees, queries[:1], self.tau, 0, full=True)[1, 0]
        return Lens(x, self.tau, theta, self.effective_points(variance), gaussian, VISIBLE_REACH, "τ")

    def smooth_length(self, x: Floats) -> float:
        return 2 * self.tau
