"""The normal equations of a small fit, written out."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Polynomial

from regapp.arrays import Floats
from regapp.data.block import Points
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.fit import Inputs
from regapp.fitting.lens import Lens
from regapp.fitting.linear.least_squares import Problem
from regapp.learn.shrinkage import penalised_coefficients

MOST_ROWS = 500
# An entry this much smaller than its column's largest is a 0 that rounding has missed.
ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class NormalEquations:
    """(ΦᵀWΦ + λI)·θ = ΦᵀWy, where `design` is Φ, W holds the `weights`, and λI leaves out the intercept."""

    points: Points
    labels: tuple[str, ...]
    design: Floats
    weights: Floats | None
    penalties: Floats
    theta: Floats

    @property
    def matrix(self) -> Floats:
        with np.errstate(all="ignore"):
            return _cleaned(self._weighted_transpose() @ self.design + np.diag(self.penalties))

    @property
    def right_side(self) -> Floats:
        with np.errstate(all="ignore"):
            return self._weighted_transpose() @ self.points.y

    def _weighted_transpose(self) -> Floats:
        return self.design.T if self.weights is None else self.design.T * self.weights


def design_at(problem: Problem, inputs: Inputs) -> Floats:
    """Φ at these inputs: the user's features, or with ridge those that it shrinks."""
    combination = problem.scaler() if problem.ridge else problem.features.from_user_matrix()
    with np.errstate(all="ignore"):
        return _cleaned(problem.features.at(inputs).T @ combination)


def linear_equations(problem: Problem, data: Dataset) -> NormalEquations:
    points, features = _few_points(data), problem.features
    weights = None if points.weights is None else points.weights / points.weights.mean()
    penalties = np.full(features.size, float(problem.ridge))
    penalties[: int(features.intercept)] = 0
    if problem.ridge:
        theta = penalised_coefficients(problem)
    else:
        theta = features.to_user(problem.solve().theta, problem.offset)
    return NormalEquations(points, features.labels, design_at(problem, points.inputs), weights, penalties, theta)


def local_equations(lens: Lens, data: Dataset) -> NormalEquations:
    """The weighted fit behind one value of a local curve, with θ for 1, x, x² rather than for powers of x − x₀."""
    points, size = _few_points(data), len(lens.theta)
    x, name = points.inputs[0], data.names[0]
    theta = np.zeros(size)
    expanded = Polynomial(lens.theta)(Polynomial([-lens.x, 1])).coef
    theta[: len(expanded)] = expanded
    weights = lens.weights(x) * points.each_weight
    labels = ("1", name, f"{name}²")[:size]
    return NormalEquations(points, labels, np.vander(x, size, increasing=True), weights, np.zeros(size), theta)


def _few_points(data: Dataset) -> Points:
    if data.n > MOST_ROWS:
        raise FitError(f"The matrices are written out for up to {MOST_ROWS} points, and there are {data.n:,}.")
    points = data.points
    return points.take(np.argsort(points.inputs[0], kind="stable"))


def _cleaned(matrix: Floats) -> Floats:
    """Where a column is of one sign, its small entries are real, as those of x⁹ near 0 are."""
    is_rounding = np.abs(matrix) < ROUNDING * np.abs(matrix).max(axis=0)
    return np.where(is_rounding & ~(matrix > 0).all(axis=0), 0.0, matrix)
