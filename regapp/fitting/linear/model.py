"""Models that are linear in their coefficients, h(x) = θᵀφ(x), and their fits."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from regapp.arrays import Floats, chunks
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.fit import Fit, Inputs
from regapp.fitting.linear.factor import factor
from regapp.fitting.linear.features import Features
from regapp.fitting.linear.least_squares import Problem, Solution
from regapp.fitting.model import Model, require_positive
from regapp.fitting.robust import Robustness
from regapp.fitting.statistics import Noise, Statistics, statistics_of
from regapp.fitting.validation import Errors, Validation, validation_of
from regapp.learn.descent import Descent, DescentRun, descend

# Closer to 1 than this, a leverage leaves too few digits in 1 − h, and the point is refitted.
LEVERAGE_MARGIN = 1e-7


@dataclass(frozen=True, kw_only=True)
class LinearModel(Model["LinearFit"]):
    """`ridge` is λ on standardised features; `solver` replaces the closed form by gradient descent."""

    intercept: bool = True
    ridge: float = 0.0
    solver: Descent | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.ridge != 0:
            require_positive("The ridge strength λ", self.ridge)
        if not isinstance(self.intercept, bool) or not isinstance(self.solver, Descent | None):
            raise FitError("intercept must be True or False, and solver a Descent or None.")

    @abstractmethod
    def features(self, data: Dataset) -> Features: ...

    def candidates(self, data: Dataset) -> Sequence[int]:
        """The values of the knob that Auto tries, simplest first."""
        return ()

    def is_blocked(self, value: int, data: Dataset) -> bool:
        """Whether failing at this value of the knob is a fault in the inputs, which Auto must not hide."""
        return False

    def problem(self, data: Dataset) -> Problem:
        features, offset = self.features(data), self.offset(data)
        return Problem.checked(data, features, offset, factor(data, features, offset), self.ridge)

    def offset(self, data: Dataset) -> float:
        if not self.intercept:
            return 0.0
        typical = data.blocks[0].whole.typical_y
        return float(np.clip(typical, *data.extents[-1]))

    def with_complexity(self, value: Any) -> Self:
        return super().with_complexity(int(value) if isinstance(value, float) else value)

    def fit(self, data: Dataset) -> "LinearFit":
        exact = super().fit(data)
        return exact.after(exact.descend(self.solver)) if self.solver else exact

    def _fit(self, data: Dataset, robustness: Robustness | None = None) -> "LinearFit":
        problem = self.problem(data)
        return LinearFit(self, data, robustness, problem, problem.solve())

    def refit(self, fit: "LinearFit", data: Dataset) -> "LinearFit":
        """The fit to other data with the same features, though they were placed for the old data."""
        features, offset = fit.features, fit.problem.offset
        problem = Problem.checked(data, features, offset, factor(data, features, offset), self.ridge)
        return LinearFit(self, data, None, problem, problem.solve())

    def _validate(self, data: Dataset) -> Validation:
        if not self.knob:
            return super()._validate(data)
        errors = self._errors(data)
        tie = min(0.02, 6 / data.n)
        return validation_of(data, errors, tie=tie, floor=1e-11, default=next(iter(errors)))

    def _errors(self, data: Dataset) -> dict[float, Errors]:
        errors: dict[float, Errors] = {}
        for value in self.candidates(data):
            try:
                fit = self.with_complexity(value)._fit(data)
            except FitError:
                if not errors or self.is_blocked(value, data):
                    raise
                break
            errors[value] = leave_one_out([fit])[0]
        return errors


class LinearFit(Fit):
    """The curve problem.offset + solution.theta · problem.features."""

    instant_noise = True
    model: LinearModel

    def __init__(
        self, model: LinearModel, data: Dataset, robustness: Robustness | None, problem: Problem, solution: Solution
    ) -> None:
        super().__init__(model, data, robustness)
        self.problem, self.solution, self.features = problem, solution, problem.features

    @property
    def labels(self) -> tuple[str, ...]:
        return self.features.labels

    @cached_property
    def coefficients(self) -> Floats:
        """In the user's units: the intercept, then ascending powers or the features in order."""
        coefficients = self.features.to_user(self.solution.theta, self.problem.offset)
        coefficients.flags.writeable = False
        return coefficients

    @property
    def standard_errors(self) -> Floats:
        """NaN where there are no residual degrees of freedom."""
        source = self.robustness.plain if self.robustness else self
        assert isinstance(source, LinearFit)
        spread = source.features.user_matrix() @ source.solution.covariance_root
        return np.asarray(np.hypot.reduce(np.abs(spread), axis=1) * (self.noise.sd if self.noise else np.nan))

    def intervals(self, level: float = 0.95) -> Floats:
        """(coefficients, 2): the confidence interval of each."""
        reach = self.standard_errors * (self.noise.quantile(level) if self.noise else np.nan)
        return np.column_stack([self.coefficients - reach, self.coefficients + reach])

    def descend(self, solver: Descent) -> DescentRun:
        return descend(solver, self.problem, self.data)

    def after(self, run: DescentRun) -> "LinearFit":
        """The fit at the end of a converged run."""
        if run.failure:
            raise FitError(run.failure)
        return self.with_theta(run.thetas[-1])

    def with_theta(self, theta: Floats) -> "LinearFit":
        solution = replace(self.solution, theta=theta, rss=self.problem.rss(theta))
        return LinearFit(self.model, self.data, self.robustness, self.problem, solution)

    def values(self, inputs: Inputs) -> Floats:
        y = np.empty(len(inputs[0]))
        with np.errstate(all="ignore"):
            for rows in chunks(len(y), 8192):
                y[rows] = self.solution.theta @ self.features.at([x[rows] for x in inputs])
        return y + self.problem.offset

    def _values_and_variance(self, inputs: Inputs) -> tuple[Floats, Floats]:
        y, variance = np.empty((2, len(inputs[0])))
        with np.errstate(all="ignore"):
            for rows in chunks(len(y), 8192):
                basis = self.features.at([x[rows] for x in inputs])
                y[rows] = self.solution.theta @ basis + self.problem.offset
                variance[rows] = np.square(self.solution.covariance_root.T @ basis).sum(axis=0)
        return y, variance

    def _slope_step(self, x: Floats, axis: int) -> Floats | float:
        return self.features.slope_step(x, self.length_scale(axis) / 1000)

    def _noise(self) -> Noise | None:
        return Noise.of(self.solution.rss, self.solution.residual_df, self.data)

    def _statistics(self) -> Statistics:
        rss, press = leave_one_out([self])[0]
        solution = self.solution
        return statistics_of(
            self.data, rss, press, solution.effective_df, solution.residual_df, intercept=self.model.intercept
        )


def leave_one_out(fits: Sequence[LinearFit]) -> list[Errors]:
    """The errors of one fit, or of nested ones (simplest first), in one pass over their data."""
    data, fullest = fits[-1].data, fits[-1]
    uses = np.arange(fullest.features.size) < np.array([[fit.features.size] for fit in fits])
    thetas = np.zeros(uses.shape)
    thetas[uses] = np.concatenate([fit.solution.theta for fit in fits])
    rss, press = np.zeros((2, len(fits)))
    pivotal: list[list[tuple[int, int]]] = [[] for _ in fits]
    for number, block in enumerate(data.blocks):
        for rows in chunks(len(block.points.y), 4096):
            piece = block.piece(rows)
            basis = fullest.features.at(piece.inputs)
            residuals = (piece.y - fullest.problem.offset) - thetas @ basis
            leverage = uses.astype(float) @ np.square(fullest.solution.hat_root.T @ basis)
            if piece.weights is not None:
                residuals *= np.sqrt(piece.weights)
                leverage *= piece.weights
            rss += np.vecdot(residuals, residuals)
            slack = np.subtract(1, leverage, out=leverage)
            if slack.min(initial=1) < LEVERAGE_MARGIN:
                kept = np.setdiff1d(np.arange(rows.start, rows.stop), block.removed)
                for which, position in np.argwhere(slack < LEVERAGE_MARGIN):
                    pivotal[which].append((number, int(kept[position])))
                slack[slack < LEVERAGE_MARGIN] = np.inf
            residuals /= slack
            press += np.vecdot(residuals, residuals)
    for index, fit in enumerate(fits):
        # Refits are costly, and beyond a fit this bad the more flexible ones are no candidates.
        hopeless = index > 1 and not press[index - 1] <= 1e4 * press[0]
        if pivotal[index]:
            press[index] += math.nan if hopeless else _refitted(fit, pivotal[index])
    return list(zip(rss.tolist(), press.tolist(), strict=True))


def _refitted(fit: LinearFit, points: Sequence[tuple[int, int]]) -> float:
    """The summed squared errors at these (block, row) points when each in turn is left out."""
    total = 0.0
    for number, row in points:
        block = fit.data.blocks[number]
        point, others = block.points.take(slice(row, row + 1)), fit.data.without(block, np.array([row]))
        try:
            refit = fit.model.refit(fit, others) if others.n else None
        except FitError:
            refit = None
        if refit is None:
            return math.nan
        miss = float(point.y[0] - refit.values(point.inputs)[0])
        total += float(point.each_weight[0]) * miss * miss
    return total
