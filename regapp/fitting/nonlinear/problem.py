"""A curve's least-squares problem, worked for many trial values of the parameters at once.

The linear parameters are solved for exactly at every trial of the rest: Golub and Pereyra's variable projection.
Arrays run over the trials first and the points last.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from regapp.arrays import Floats, Mask
from regapp.caching import cached_property
from regapp.data.block import Points
from regapp.expression.algebra import ZERO, Node, computed
from regapp.fitting.nonlinear.curve import Curve, without_gaps
from regapp.fitting.nonlinear.samples import sample_of
from regapp.fitting.nonlinear.separation import Separation, separation_of

EPSILON = float(np.finfo(float).eps)
# A column is dropped when less than this share of it lies outside the span of the others. Cancellation would leave the
# curve too few digits, and a search could drift ever further that way.
INDEPENDENT = 1e-11
# A curve is shaky if rounding could move it by more than these shares of both y's spread and the noise. A search that
# went there would find curves whose rounding errors happen to follow the noise.
ROUNDING_OF_SPREAD = 1e-5
ROUNDING_OF_NOISE = 1e-2
# Up to so many points are worked on as one array.
MANY_POINTS = 12_000


class Projection(NamedTuple):
    """Trials with their best linear parameters. `rss` is infinite where the curve is undefined."""

    theta: Floats
    rss: Floats
    residuals: Floats
    basis: Floats
    """Orthonormal columns that span what the linear parameters can do."""
    parts: dict[Node, Any]


class Linearisation(NamedTuple):
    """Gauss–Newton's equations for the nonlinear parameters: gram · (step · scale) = gradient."""

    theta: Floats
    rss: Floats
    gram: Floats
    gradient: Floats
    scale: Floats
    shakiness: Floats
    """How far rounding could move the curve, as a multiple of what is tolerable."""


@dataclass(frozen=True, eq=False)
class Problem:
    """Each parameter lies between its `low` and `high`, which are equal if it is fixed.

    Methods may take `held`, which marks further parameters that each trial keeps as they are.
    """

    curve: Curve
    points: Points
    low: Floats
    high: Floats
    joins_waves: bool = True
    """Whether a wave's amplitude and phase are solved for together, in which case neither can be held."""

    def on(self, points: Points) -> Self:
        return replace(self, points=points)

    @property
    def sample(self) -> "Problem":
        """The problem on at most MANY_POINTS of the points."""
        return self if self.n <= MANY_POINTS else self._sample

    @cached_property
    def _sample(self) -> "Problem":
        return self.on(sample_of(self.points, MANY_POINTS - 2 * len(self.points.inputs)))

    @property
    def n(self) -> int:
        return len(self.points.y)

    @cached_property
    def is_free(self) -> Mask:
        return self.low < self.high

    @cached_property
    def is_bounded(self) -> Mask:
        return self.is_free & (np.isfinite(self.low) | np.isfinite(self.high))

    @cached_property
    def separation(self) -> Separation:
        bounded = self.is_bounded if self.joins_waves else self.is_free
        return separation_of(
            self.curve, *(frozenset(np.flatnonzero(each).tolist()) for each in (~self.is_free, bounded))
        )

    @cached_property
    def root_weights(self) -> Floats | None:
        return None if self.points.weights is None else np.sqrt(self.points.weights)

    @cached_property
    def rounding(self) -> float:
        """The length of the residuals that rounding alone would give."""
        return (
            4
            * EPSILON
            * float(np.linalg.norm(self.points.y if self.root_weights is None else self.points.y * self.root_weights))
        )

    @property
    def least_rss(self) -> float:
        """Sums of squares that differ by less than this may differ by rounding alone."""
        return (100 * self.rounding) ** 2

    @cached_property
    def _tolerable_rounding(self) -> float:
        spread = float(np.linalg.norm(self.weighted(self.points.y - self.points.y.mean())))
        return ROUNDING_OF_SPREAD * spread + 100 * self.rounding

    def weighted(self, values: Floats) -> Floats:
        """Weights residuals or derivatives, in place."""
        if self.root_weights is not None:
            values *= self.root_weights
        return values

    def residuals(self, theta: Floats) -> Floats:
        """Weighted, at one set of parameters as they are."""
        return self.weighted(self.points.y - self.curve.values(self.points.inputs, theta))

    def is_on_bound(self, theta: Floats) -> Mask:
        return self.is_free & ((theta <= self.low) | (theta >= self.high))

    def project(self, theta: Floats, held: Mask | None = None) -> Projection:
        separation, theta = self.separation, np.clip(theta, self.low, self.high)
        linear, parts = separation.linear, dict[Node, Any]()
        with np.errstate(all="ignore"):
            columns = self._rows(separation.columns, theta, parts)
            target = self.weighted(np.tile(self.points.y, (len(theta), 1)))
            if separation.offset is not ZERO:
                target -= self._rows((separation.offset,), theta, parts)[:, 0]
            if held is None and not self.is_bounded[linear].any():
                weights, residuals, basis = _solved(columns, target)
            else:
                weights, residuals, basis = self._solved_within_bounds(columns, target, theta, held)
            theta[:, linear] = weights[:, : len(linear)]
            for (amplitude, phase), across in zip(separation.waves, weights[:, len(linear) :].T, strict=True):
                turned = theta[:, phase] + np.arctan2(across, theta[:, amplitude])
                theta[:, phase] = turned - 2 * np.pi * np.round(turned / (2 * np.pi))
                theta[:, amplitude] = np.hypot(across, theta[:, amplitude])
            rss = np.vecdot(residuals, residuals)
            rss[~np.isfinite(rss + 0 * theta.sum(axis=1))] = np.inf
        return Projection(theta, rss, residuals, basis, {} if separation.waves else parts)

    def linearise(self, theta: Floats, held: Mask | None = None) -> Linearisation:
        theta, rss, residuals, basis, parts = self.project(theta, held)
        nonlinear = self.separation.nonlinear
        with np.errstate(all="ignore"):
            slopes = without_gaps(self._rows(self.separation.partials, theta, parts))
            size = normalise(slopes)
            rounding = EPSILON * np.vecdot(np.abs(theta[:, nonlinear]), np.where(np.isfinite(size), size, 0))
            for _, phase in self.separation.waves:
                turning = without_gaps(self._rows((self.curve.partials[phase],), theta, parts))
                rounding += EPSILON * np.pi * np.linalg.norm(turning[:, 0], axis=1)
            shakiness = rounding / np.maximum(self._tolerable_rounding, ROUNDING_OF_NOISE * np.sqrt(rss / self.n))
            slopes -= slopes @ basis.mT @ basis
            gram, gradient = slopes @ slopes.mT, np.matvec(slopes, residuals)
            length = np.sqrt(np.diagonal(gram, axis1=1, axis2=2))
            moves = (length > INDEPENDENT) & np.isfinite(rss)[:, None]
            if held is not None:
                moves &= ~held[:, nonlinear]
            if self.is_bounded.any():
                at = theta[:, nonlinear]
                moves &= np.where(gradient > 0, at < self.high[nonlinear], at > self.low[nonlinear])
            gram = np.where(moves[:, None] & moves[:, :, None], gram / (length[:, None] * length[:, :, None]), 0)
            return Linearisation(
                theta,
                rss,
                gram,
                np.where(moves, gradient / length, 0),
                np.where(moves, size * length, np.inf),
                shakiness,
            )

    def _rows(self, nodes: tuple[Node, ...], theta: Floats, parts: dict[Node, Any]) -> Floats:
        rows = np.empty((len(theta), len(nodes), self.n))
        for index, values in enumerate(computed(nodes, [*self.points.inputs, *theta.T[:, :, None]], parts)):
            rows[:, index] = values
        return self.weighted(rows)

    def _solved_within_bounds(
        self, columns: Floats, target: Floats, theta: Floats, held: Mask | None
    ) -> tuple[Floats, Floats, Floats]:
        """By active sets: a weight that passes a bound stays there, for as long as the residuals press it outward."""
        linear = self.separation.linear
        low, high = np.full((2, *columns.shape[:2]), [[[-np.inf]], [[np.inf]]])
        low[:, : len(linear)] = self.low[linear] if held is None else np.where(held, theta, self.low)[:, linear]
        high[:, : len(linear)] = self.high[linear] if held is None else np.where(held, theta, self.high)[:, linear]
        is_set, weights = low == high, low
        for attempt in range(2 * len(linear) + 1):
            known = np.where(is_set, np.clip(weights, low, high), 0)
            weights, residuals, basis = _solved(columns * ~is_set[:, :, None], target - np.vecmat(known, columns))
            weights = np.where(is_set, known, weights)
            changes = (weights < low) | (weights > high)
            # Without an end to releasing them, weights could go round in a circle.
            if attempt < len(linear):
                is_pulled_in = np.where(np.matvec(columns, residuals) > 0, weights < high, weights > low)
                changes |= is_set & is_pulled_in & ~changes.any(axis=1, keepdims=True)
            if not changes.any():
                break
            is_set = is_set ^ changes
        return weights, residuals, basis


def _solved(columns: Floats, target: Floats) -> tuple[Floats, Floats, Floats]:
    """The least-squares weights of the columns, the residuals, and the columns made orthonormal in place.

    Gram–Schmidt, done twice, is as accurate as LAPACK's QR and several times faster on many small problems.
    """
    count = columns.shape[1]
    size = normalise(columns)
    triangle = np.zeros((len(columns), count, count))
    for index in range(count):
        column, earlier = columns[:, index], columns[:, :index]
        for _ in range(2 if index else 0):
            overlap = np.matvec(earlier, column)
            column -= np.vecmat(overlap, earlier)
            triangle[:, :index, index] += overlap
        length = np.sqrt(np.vecdot(column, column))
        # An infinite length drops the column, and gives it a weight of 0.
        triangle[:, index, index] = length = np.where(length < INDEPENDENT, np.inf, length)
        column /= length[:, None]
    weights = np.matvec(columns, target)
    residuals = target - np.vecmat(weights, columns)
    for index in reversed(range(count)):
        weights[:, index] /= triangle[:, index, index]
        weights[:, :index] -= triangle[:, :index, index] * weights[:, index, None]
    return weights / size, residuals, columns


def normalise(rows: Floats) -> Floats:
    """Scales each row in place to a length of 1, even where its squares would overflow, and gives the old lengths."""
    size = np.sqrt(np.vecdot(rows, rows))
    if (extreme := (size < 1e-140) | (size > 1e140)).any():
        size[extreme] = np.abs(rows[extreme]).max(axis=-1)
        size[size < 1e-290] = np.inf
    rows *= (1 / size)[..., None]
    return np.asarray(size)
