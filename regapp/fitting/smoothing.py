"""What follows from a curve being a local polynomial: its errors, and how far it may flatten a peak."""

from abc import abstractmethod

import numpy as np

from regapp.arrays import Floats
from regapp.caching import cached_property
from regapp.errors import FitError
from regapp.fitting.combination import Combination, Estimates
from regapp.fitting.fit import Fit, Inputs
from regapp.fitting.noise.noise import Noise
from regapp.fitting.shares import MOST_BINS, Kernel, MergedPoints, combined_variance

# The width of the local parabola that measures the bias, as a share of the fit's own, by the fit's degree.
SHARPER_WIDTHS = (1.0, 0.8, 0.6)
# Among points, that parabola's error is about 1.5 times the fit's. Past this ratio, as in a gap, it fades out.
USEFUL_ERROR_RATIO = 2.0
LANDMARKS_PER_BEND = 3


class SmootherFit(Fit):
    """A subclass supplies `values`, `_statistics`, `_values_and_variance`, `degree`, `_parabola` and `kernel`."""

    is_smoother = True

    @property
    @abstractmethod
    def degree(self) -> int:
        """That of the local polynomial."""

    @abstractmethod
    def _values_and_variance(self, inputs: Inputs) -> tuple[Floats, Floats]:
        """The curve Σ ℓᵢyᵢ and Σ ℓᵢ²/wᵢ, with the weights of `data`."""

    @abstractmethod
    def _parabola(self, width: float) -> "SmootherFit":
        """The plain fit of degree 2 to `data`, with the window `width` times as wide. It may raise FitError."""

    def kernel(self) -> Kernel:
        """How points are weighted by their distance."""
        raise FitError("The error of a local fit's slope needs a fit with one input.")

    @property
    def _plain(self) -> "SmootherFit":
        plain = self.robustness.plain if self.robustness else self
        assert isinstance(plain, SmootherFit)
        return plain

    @cached_property
    def _sharper(self) -> "SmootherFit | None":
        """A fit with far less bias, if the band is to allow for bias and the points can carry one."""
        if self.is_noise_plain:
            return None
        try:
            return self._parabola(SHARPER_WIDTHS[self.degree])
        except FitError:
            return None

    def values_and_variance(self, inputs: Inputs) -> tuple[Floats, Floats]:
        if self.robustness:
            return self.values(inputs), self._plain._values_and_variance(inputs)[1]
        return self._values_and_variance(inputs)

    def _curve_estimates(self, inputs: Inputs, level: float, noise: Noise) -> Estimates:
        y, variance = self.values_and_variance(inputs)

        def error(unit_variance: Floats) -> Floats:
            with np.errstate(all="ignore"):
                variance = unit_variance * noise.relative_variance(inputs, y)
                if noise.correlation:
                    variance *= noise.correlation.inflation(noise.inverse_weight.at(inputs, y) / unit_variance)
                return np.asarray(noise.sd * np.sqrt(variance))

        own = Estimates.around(y, error(variance), noise.quantile(level))
        if not self._sharper:
            return own
        sharper_y, sharper_variance = self._sharper.values_and_variance(inputs)
        return _widened(own, sharper_y, error(sharper_variance), noise.quantile(level))

    def _combined_estimates(self, combination: Combination, level: float, noise: Noise) -> Estimates:
        def error(fit: SmootherFit) -> Floats:
            return noise.sd * np.sqrt(combined_variance(combination, fit.kernel(), fit.degree, self._bins, noise))

        own = Estimates.around(combination.of(self.values), error(self._plain), noise.quantile(level))
        if not self._sharper:
            return own
        return _widened(own, combination.of(self._sharper.values), error(self._sharper), noise.quantile(level))

    def _error_landmarks(self) -> Floats:
        return self.across(int(min(2 + LANDMARKS_PER_BEND * self.data.x_span / self.length_scale(), MOST_BINS)))

    @cached_property
    def _bins(self) -> MergedPoints:
        return MergedPoints.of(self.plain_data, self._plain.statistics.effective_df)


def _widened(own: Estimates, sharper: Floats, sharper_se: Floats, quantile: float) -> Estimates:
    """The intervals, stretched to hold the sharper fit's too: fully where the two fits are a standard error apart."""
    with np.errstate(all="ignore"):
        share = np.minimum(np.abs(sharper - own.value) / own.se, 1)
        share *= np.minimum(USEFUL_ERROR_RATIO * own.se / sharper_se, 1) ** 2
        below, above = own.low - (sharper - quantile * sharper_se), sharper + quantile * sharper_se - own.high
        return own._replace(low=own.low - np.fmax(share * below, 0), high=own.high + np.fmax(share * above, 0))
