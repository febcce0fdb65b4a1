"""What follows from a curve's parameters and their covariance, whether it is linear in them or not."""

import math
from abc import abstractmethod
from dataclasses import replace

import numpy as np

from regapp.arrays import Floats, chunks
from regapp.fitting.combination import Combination, Estimates
from regapp.fitting.fit import Fit, Inputs
from regapp.fitting.noise.noise import Noise, Sandwich
from regapp.fitting.noise.profile import Covariate, Profile
from regapp.fitting.parameter import Parameter

# The sandwich is summed over a sample of the rows once their gradients hold more numbers than this.
SANDWICH_ELEMENTS = 200_000
LEAST_SANDWICH_ROWS = 2000
WIDENING_KNOTS = 200


class ParametricFit(Fit):
    """A subclass supplies `values`, `_statistics`, `gradient` and `unit_root`."""

    @abstractmethod
    def gradient(self, inputs: Inputs) -> Floats:
        """(parameters, points): the curve's derivative with respect to each free parameter."""

    @property
    @abstractmethod
    def unit_root(self) -> Floats:
        """C, for which C·Cᵀ is the parameters' covariance under plain noise of variance 1 at weight 1.

        That is R⁻¹ of the weighted gradients at `plain_data`. It must be the same array each time.
        """

    @property
    def covariance_root(self) -> Floats:
        """The same under this fit's noise; NaN where there are no residual degrees of freedom."""
        if not self.noise:
            return self.unit_root * math.nan
        return self.noise.sd * (self.noise.sandwich.root if self.noise.sandwich else self.unit_root)

    def estimate(self, value: float, gradient: Floats, level: float) -> Parameter:
        """A parameter, or a function of the parameters with this gradient, with its error and interval."""
        se = float(np.hypot.reduce(np.abs(gradient @ self.covariance_root), initial=0))
        reach = se * (self.noise.quantile(level) if self.noise else math.nan)
        return Parameter(value, se, value - reach, value + reach)

    def values_and_variance(self, inputs: Inputs) -> tuple[Floats, Floats]:
        return self.values(inputs), self._variance(inputs, self.unit_root)

    def _variance(self, inputs: Inputs, root: Floats) -> Floats:
        variance = np.empty(len(inputs[0]))
        with np.errstate(all="ignore"):
            for rows in chunks(len(variance), 8192):
                variance[rows] = np.square(root.T @ self.gradient([x[rows] for x in inputs])).sum(axis=0)
        return variance

    def _curve_estimates(self, inputs: Inputs, level: float, noise: Noise) -> Estimates:
        if noise.sandwich and noise.sandwich.unit_root is self.unit_root:
            y, variance = self.values(inputs), self._variance(inputs, noise.sandwich.root)
        else:
            y, variance = self.values_and_variance(inputs)
            if noise.sandwich:
                variance = variance * noise.sandwich.widening.at(inputs, y)
        with np.errstate(all="ignore"):
            return Estimates.around(y, noise.sd * np.sqrt(variance), noise.quantile(level))

    def _combined_estimates(self, combination: Combination, level: float, noise: Noise) -> Estimates:
        root = self.covariance_root
        spread = combination.of(lambda inputs: root.T @ self.gradient(inputs))
        se = np.hypot.reduce(np.abs(spread), axis=0, initial=0)
        return Estimates.around(combination.of(self.values), se, noise.quantile(level))

    def _diagnosed(self, noise: Noise) -> Noise:
        noise = super()._diagnosed(noise)
        if noise.is_plain or not self.unit_root.size or not np.isfinite(self.unit_root).all():
            return noise
        return replace(noise, sandwich=self._sandwich(noise))

    def _sandwich(self, noise: Noise) -> Sandwich:
        """C·QᵀΣQ·Cᵀ, where Σ is the errors' covariance and Q the weighted gradients made orthonormal."""
        data = self._arranged.data
        points = data.sample(max(LEAST_SANDWICH_ROWS, SANDWICH_ELEMENTS // len(self.unit_root)))
        whitened = (self.unit_root.T @ self.gradient(points.inputs) * np.sqrt(points.each_weight)).T
        # The polar factor is the Q that goes with this C, also under ridge and for a sample of the rows.
        left, _, right = np.linalg.svd(np.nan_to_num(whitened), full_matrices=False)
        scaled = left @ right * np.sqrt(noise.relative_variance(points.inputs, self.values(points.inputs)))[:, None]
        mixed = scaled
        if noise.correlation:
            from scipy.linalg import matmul_toeplitz

            covariances = noise.correlation.between_blocks(round(data.n / len(scaled)), len(scaled))
            mixed = matmul_toeplitz(covariances, scaled)
        sizes, directions = np.linalg.eigh(scaled.T @ mixed)
        root = self.unit_root @ directions * np.sqrt(np.maximum(sizes, 0))

        if len(data.names) > 1:
            return Sandwich(self.unit_root, root, Profile.constant(float(sizes.mean())))
        grid = np.union1d(self.across(WIDENING_KNOTS), np.quantile(points.inputs[0], np.linspace(0, 1, WIDENING_KNOTS)))
        with np.errstate(all="ignore"):
            logs = np.log(self._variance([grid], root) / self._variance([grid], self.unit_root))
        logs[~np.isfinite(logs)] = math.log(sizes.mean())
        return Sandwich(self.unit_root, root, Profile(Covariate(0), grid, logs))
