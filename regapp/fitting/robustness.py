"""What a robust fit did to the points."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from regapp.arrays import Floats
from regapp.caching import cached_property
from regapp.data.dataset import Dataset
from regapp.fitting.noise.inliers import inlier_scatter
from regapp.fitting.noise.noise import Noise
from regapp.fitting.statistics import LEAST_FREEDOM, Statistics

# Tukey's constant, which keeps 95 % of least squares' efficiency under normal noise.
CUTOFF = 4.685
EFFICIENCY = 0.95
# With fewer points to each degree of freedom, the curve can hug some and drop others, and Huber's errors are too small.
POINTS_PER_DF = 10


class _Summarised(Protocol):
    @property
    def data(self) -> Dataset: ...

    @property
    def statistics(self) -> Statistics: ...


F = TypeVar("F", bound=_Summarised)


@dataclass(frozen=True)
class Robustness(Generic[F]):
    """The outcome of reweighting: `scale` is the noise as the median residual measures it."""

    plain: F
    """The fit before any reweighting."""
    scale: float
    played_down: int
    influence_squares: float
    influence_slope: tuple[float, float]
    """The mean and variance of the bisquare's derivative at the residuals."""

    def weights(self, residuals: Floats) -> Floats:
        """The factor, from 0 to 1, by which a point with this (weighted) residual is played down."""
        return bisquare(residuals, self.scale)

    @cached_property
    def noise(self) -> Noise | None:
        """Huber's correction. The reweighted residuals alone would understate the uncertainty."""
        data, figures = self.plain.data, self.plain.statistics
        mean, variance = self.influence_slope
        if figures.residual_df < LEAST_FREEDOM or mean <= 0:
            return None
        small_sample = 1 + figures.effective_df / data.n * variance / mean**2
        sd = small_sample * math.sqrt(self.influence_squares / figures.residual_df) / mean
        return Noise(sd, figures.residual_df, sd, figures.residual_df)

    def noise_about(
        self, curve: Callable[[Sequence[Floats]], Floats], data: Dataset, freedom: float, is_plain: bool
    ) -> Noise | None:
        """`noise`, with the scatter that all but the clear outliers have about the robust curve.

        `freedom` is that of the plain fit's t, which for a local fit exceeds the residual degrees of freedom.
        """
        if (noise := self.noise) is None:
            return None
        figures = self.plain.statistics
        scatter, inlier_df = inlier_scatter(data, curve, figures.residual_df)
        may_hug = not is_plain and data.n < POINTS_PER_DF * figures.effective_df
        sd = max(noise.sd, scatter) if may_hug else noise.sd
        return Noise(sd, freedom, scatter, freedom * min(inlier_df / figures.residual_df, 1))


def bisquare(residuals: Floats, scale: float) -> Floats:
    return closeness_of(residuals, scale) ** 2


def closeness_of(residuals: Floats, scale: float) -> Floats:
    return np.asarray(1 - np.minimum(np.abs(residuals) / (CUTOFF * scale), 1) ** 2)
