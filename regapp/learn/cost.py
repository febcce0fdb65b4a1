"""The cost J(θ) = ½ Σ (h(xᵢ) − yᵢ)², with any ridge penalty, over the coefficients of the scaled features."""

import math
from collections.abc import Sequence

import numpy as np

from regapp.arrays import Floats
from regapp.fitting.linear.least_squares import Problem


class CostSurface:
    """J in the coordinates in which descent steps. A *position* is θ for the features as the model scales them.

    J = least + ½·Σw·|root·(position − origin) − target|², so nothing here needs a pass over the points.
    """

    def __init__(self, problem: Problem, decorrelate: bool = True) -> None:
        """`decorrelate` applies to the scaling "auto" only."""
        self.problem = problem
        self.is_unscaled = problem.scaling == "none"
        size, root_weight = len(problem.z), math.sqrt(problem.weight)
        self.to_internal = problem.scaler()
        """Turns a position, less the origin, into the problem's own θ."""
        self.penalty = problem.penalty() / root_weight
        design = problem.r @ self.to_internal / root_weight
        if decorrelate and problem.scaling == "auto":
            triangle = np.linalg.qr(np.vstack([design, self.penalty]), mode="r")
            whitener = np.linalg.inv(triangle * np.sign(np.diag(triangle))[:, None])
            self.to_internal, self.penalty = self.to_internal @ whitener, self.penalty @ whitener
            design = design @ whitener

        # Measuring from y's own level keeps the digits of a large y. Unscaled, a tiny θ₀ needs its own.
        self.level = 0.0 if self.is_unscaled else problem.offset
        self._constant = np.eye(size)[0]
        self.origin = self.level * self._constant
        targets = (problem.z + (problem.offset - self.level) * problem.r[:, 0]) / root_weight
        q, self.root = np.linalg.qr(np.vstack([design, self.penalty]))
        self.target = q[:size].T @ targets
        self.curvatures = np.linalg.svd(self.root, compute_uv=False) ** 2
        """The eigenvalues of the mean cost's Hessian, largest first."""
        self.bottom = self.origin + np.linalg.solve(self.root, self.target)
        penalised = float(np.sum((self.penalty @ self.bottom) ** 2)) * problem.weight
        self.least = (problem.rss(problem.solve().theta) + penalised) / 2

    @property
    def variance(self) -> float:
        """The variance of y, or its mean square without an intercept."""
        problem = self.problem
        first = int(problem.features.intercept)
        return (float(np.sum(problem.z[first:] ** 2)) + problem.unexplained) / problem.weight

    def cost(self, positions: Floats) -> Floats:
        """J at one position, or at each row of several."""
        misses = (positions - self.origin) @ self.root.T - self.target
        return np.asarray(self.least + self.problem.weight * np.sum(misses**2, axis=-1) / 2)

    def internal(self, position: Floats) -> Floats:
        """The θ that LinearFit.with_theta takes."""
        shift = (self.level - self.problem.offset) * self._constant
        return np.asarray(self.to_internal @ (position - self.origin) + shift)

    def curve(self, position: Floats, x: Floats) -> Floats:
        """h(x) at this position, for a fit with one input."""
        with np.errstate(all="ignore"):
            return self.internal(position) @ self.problem.features.at([x]) + self.problem.offset

    def coefficients(self, position: Floats) -> Floats:
        """θ in the user's units."""
        if self.is_unscaled:
            return position.copy()
        return self.problem.features.to_user(self.internal(position), self.problem.offset)

    def position(self, coefficients: Sequence[float] | Floats | None) -> Floats:
        """Where θ, in the user's units, lies. None, or a θ of the wrong length, means θ = 0."""
        position = np.zeros(len(self.origin))
        if coefficients is None or len(coefficients) != len(position):
            return position
        if self.is_unscaled:
            return np.array(coefficients, float)
        internal = self.problem.features.from_user_matrix() @ (np.array(coefficients) - self.origin)
        # A constant feature, which only ridge allows, has no coordinate.
        varies = np.diag(self.to_internal) != 0
        position[varies] = np.linalg.solve(self.to_internal[np.ix_(varies, varies)], internal[varies])
        return np.asarray(position + self.origin)
