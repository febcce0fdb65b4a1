"""The fit of a model that is linear in its coefficients."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from regapp.arrays import Floats, chunks
from regapp.caching import cached_property
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.expression.form import Form
from regapp.fitting.fit import Fit, Inputs
from regapp.fitting.linear.least_squares import Problem, Solution
from regapp.fitting.noise.correlation import LEAST_POINTS
from regapp.fitting.parameter import Parameter
from regapp.fitting.parametric import ParametricFit
from regapp.fitting.robustness import Robustness
from regapp.fitting.settings import ModelSettings
from regapp.fitting.statistics import Statistics, statistics_of
from regapp.fitting.validation import Errors

# Closer to 1 than this, a leverage leaves too few digits in 1 − h, and the point is refitted.
LEVERAGE_MARGIN = 1e-7


class LinearFit(ParametricFit):
    """The curve problem.offset + solution.theta · problem.features."""

    def __init__(
        self,
        model: ModelSettings,
        data: Dataset,
        robustness: Robustness[Fit] | None,
        problem: Problem,
        solution: Solution,
        refit: Callable[["LinearFit", Dataset], "LinearFit"],
    ) -> None:
        """`refit` gives the fit to other data with the same features."""
        super().__init__(model, data, robustness)
        self.problem, self.solution, self.features, self.refit = problem, solution, problem.features, refit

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
        spread = self._plain.features.user_matrix() @ self.covariance_root
        return np.asarray(np.hypot.reduce(np.abs(spread), axis=1))

    def intervals(self, level: float = 0.95) -> Floats:
        """(coefficients, 2): the confidence interval of each."""
        reach = self.standard_errors * (self.noise.quantile(level) if self.noise else np.nan)
        return np.column_stack([self.coefficients - reach, self.coefficients + reach])

    def parameters_at(self, level: float) -> dict[str, Parameter]:
        names = ["intercept" if label == "1" and self.features.intercept else label for label in self.labels]
        rows = np.column_stack([self.coefficients, self.standard_errors, self.intervals(level)]).tolist()
        # Inputs may share a name, and every coefficient must keep its own entry.
        names = [name if names.count(name) == 1 else f"{name} ({k})" for k, name in enumerate(names, 1)]
        return {name: Parameter(*row) for name, row in zip(names, rows, strict=True)}

    def details(self) -> dict[str, Any]:
        return {
            "features": list(self.labels),
            "coefficients": self.coefficients.tolist(),
            "standard_errors": self.standard_errors.tolist(),
        }

    def forms(self) -> Iterator[Form]:
        return self.features.forms(self.solution.theta, self.problem.offset, self.extents)

    def breaks(self) -> Floats | None:
        return self.features.breaks()

    def components(self, inputs: Inputs) -> dict[str, Floats]:
        """Each weighted feature, on top of the intercept."""
        first = int(self.features.intercept)
        with np.errstate(all="ignore"):
            features = self.features.from_user_matrix().T @ self.features.at(inputs)
            weighted = (self.coefficients[:, None] * features)[first:] + first * self.coefficients[0]
        return dict(zip(self.labels[first:], weighted, strict=True))

    def with_theta(self, theta: Floats) -> "LinearFit":
        solution = replace(self.solution, theta=theta, rss=self.problem.rss(theta))
        return LinearFit(self.model, self.data, self.robustness, self.problem, solution, self.refit)

    def values(self, inputs: Inputs) -> Floats:
        y = np.empty(len(inputs[0]))
        with np.errstate(all="ignore"):
            for rows in chunks(len(y), 8192):
                y[rows] = self.solution.theta @ self.features.at([x[rows] for x in inputs]) + self.problem.offset
        return y

    @property
    def _plain(self) -> "LinearFit":
        """The fit whose features and covariance give the errors: after a robust fit, the one before reweighting."""
        plain = self.robustness.plain if self.robustness else self
        assert isinstance(plain, LinearFit)
        return plain

    def gradient(self, inputs: Inputs) -> Floats:
        return self._plain.features.at(inputs)

    @property
    def unit_root(self) -> Floats:
        return self._plain.solution.covariance_root

    @property
    def instant_noise(self) -> bool:
        is_few = self.n < LEAST_POINTS
        return not self.robustness and (is_few or (self.is_noise_plain and not self.data.weighted))

    def _slope_step(self, x: Floats, axis: int) -> Floats | float:
        return self.features.slope_step(x, self.length_scale(axis) / 1000)

    def _sums(self) -> tuple[float, float, float]:
        return self.solution.rss, self.solution.effective_df, self.solution.residual_df

    def _statistics(self) -> Statistics:
        rss, press = leave_one_out([self])[0]
        solution = self.solution
        return statistics_of(
            self.data, rss, press, solution.effective_df, solution.residual_df, intercept=self.features.intercept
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
            refit = fit.refit(fit, others) if others.n else None
        except FitError:
            refit = None
        if refit is None:
            return math.nan
        miss = float(point.y[0] - refit.values(point.inputs)[0])
        total += float(point.each_weight[0]) * miss * miss
    return total
