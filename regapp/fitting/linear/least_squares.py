"""Solves a least-squares problem, with or without ridge, from its triangle."""

import math
from dataclasses import dataclass

import numpy as np

from regapp.arrays import Floats
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.linear.factor import condition
from regapp.fitting.linear.features import Features

# Past this, rounding would decide the shape of the curve.
WORST_CONDITION = 1e11
# Sums of the squares of features within this bound stay finite.
LARGEST_FEATURE = 1e100


@dataclass(frozen=True, eq=False)
class Solution:
    """A point's leverage is w·|hat_rootᵀφ|², and the curve's variance σ²·|covariance_rootᵀφ|²."""

    theta: Floats
    rss: float
    hat_root: Floats
    covariance_root: Floats
    effective_df: float
    residual_df: float


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimise |R·θ − z|² + `unexplained`, plus the ridge penalty, for the curve offset + θᵀφ."""

    features: Features
    offset: float
    r: Floats
    z: Floats
    unexplained: float
    ridge: float
    n: int
    weight: float
    scaling: str = "auto"

    @classmethod
    def of(cls, data: Dataset, features: Features, offset: float, triangle: Floats, ridge: float) -> "Problem":
        """`triangle` may have been made for more features, of which these are the first."""
        size = features.size
        with np.errstate(over="ignore"):
            unexplained = float(np.sum(triangle[size:, -1] ** 2))
        r, z = triangle[:size, :size], triangle[:size, -1]
        return cls(features, offset, r, z, unexplained, ridge, data.n, data.weight)

    @classmethod
    def checked(cls, data: Dataset, features: Features, offset: float, triangle: Floats, ridge: float) -> "Problem":
        if not (np.abs(triangle) < 1e152).all():
            raise FitError(_explain_undefined(data, features))
        problem = cls.of(data, features, offset, triangle, ridge)
        if not ridge and not condition(problem.r) < WORST_CONDITION:
            if data.n < features.size:
                raise FitError(f"This model has {features.size} coefficients, more than the {data.n} points.")
            sizes = range(1, features.size + 1)
            size = next(size for size in sizes if not condition(problem.r[:size, :size]) < WORST_CONDITION)
            raise FitError(features.explain_dependence(size - 1))
        return problem

    def rss(self, theta: Floats) -> float:
        return float(np.sum((self.r @ theta - self.z) ** 2)) + self.unexplained

    def scaler(self) -> Floats:
        """The matrix C for which θ = C·v makes v the coefficients of the scaled features, which ridge shrinks."""
        if self.scaling == "auto":
            return self._standardised(self.features.ridge_matrix(self.r) if self.ridge else np.eye(len(self.z)))
        matrix = self.features.from_user_matrix()
        sizes = np.abs(np.diag(matrix))
        if not (np.abs(matrix).max() < LARGEST_FEATURE and sizes.min() > 1 / LARGEST_FEATURE):
            raise FitError("These powers of x are too large or too small to use as they are. Set the scaling to auto.")
        return matrix if self.scaling == "none" else self._standardised(matrix)

    def _standardised(self, matrix: Floats) -> Floats:
        """These combinations of the features, moved to mean 0 (given an intercept) and scaled to variance 1."""
        columns = self.r @ matrix
        sizes = np.linalg.norm(columns, axis=0)
        if self.features.intercept:
            matrix[0, 1:] -= columns[0, 1:] / columns[0, 0]
            columns[0, 1:] = 0
        spread = np.linalg.norm(columns, axis=0)
        # A constant feature has nothing to scale, and ridge then gives it no weight.
        varies = spread > 1e-13 * sizes
        return matrix * np.where(varies, math.sqrt(self.weight) / np.where(varies, spread, 1), 0)

    def penalty(self) -> Floats:
        """The rows that ridge adds below R·C."""
        rows = math.sqrt(self.ridge) * math.sqrt(self.weight / self.n) * np.eye(len(self.z))
        return rows[1:] if self.features.intercept else rows

    def solve(self) -> Solution:
        size = len(self.z)
        if not self.ridge:
            inverse = np.linalg.inv(self.r)
            theta = np.linalg.solve(self.r, self.z)
            return Solution(theta, self.unexplained, inverse, inverse, size, self.n - size)
        scaling = self.scaler()
        q, r = np.linalg.qr(np.vstack([self.r @ scaling, self.penalty()]))
        if not condition(r) < WORST_CONDITION:
            advice = "" if self.scaling == "auto" else " Raise it, or set the scaling to auto."
            raise FitError(f"The data cannot tell these features apart, and this λ is too small to decide.{advice}")
        hat_root, shrink = scaling @ np.linalg.inv(r), q[:size]
        theta = hat_root @ (shrink.T @ self.z)
        trace = float(np.sum(shrink**2))
        residual_df = self.n - 2 * trace + float(np.sum((shrink @ shrink.T) ** 2))
        return Solution(theta, self.rss(theta), hat_root, hat_root @ shrink.T, trace, residual_df)


def _explain_undefined(data: Dataset, features: Features) -> str:
    counts = np.zeros(features.size, int)
    examples: dict[int, str] = {}
    for piece in data.pieces(8192):
        undefined = ~(np.abs(features.at(piece.inputs)) < 1e100)
        counts += undefined.sum(axis=1)
        for index in np.flatnonzero(undefined.any(axis=1)).tolist():
            row = undefined[index].argmax()
            values = (f"{name} = {x[row]:g}" for name, x in zip(data.names, piece.inputs, strict=True))
            examples.setdefault(index, ", ".join(values))
    if not examples:
        return "The values and weights are too large to fit together. Rescale them."
    return features.explain_undefined(min(examples), int(counts[min(examples)]), examples[min(examples)])
