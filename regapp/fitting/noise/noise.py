"""What is known of the scatter about a curve."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regapp.arrays import Floats
from regapp.errors import FitError
from regapp.fitting.noise.correlation import Correlation
from regapp.fitting.noise.profile import EVEN, Profile


class Sandwich(NamedTuple):
    """How correlated or uneven noise changes the covariance of one parametric fit."""

    unit_root: Floats
    """The fit's own, by which it knows that `root` is meant for it."""
    root: Floats
    widening: Profile
    """The factor on the curve's variance, which also serves the fit of a moment later."""


@dataclass(frozen=True, eq=False)
class Noise:
    """The scatter about a curve. It holds no data, and any fit with the same inputs can draw bands with it."""

    sd: float
    """The standard deviation at weight 1 that sets the curve's error."""
    freedom: float
    scatter: float
    """The same for a new point, which differs after a robust fit."""
    scatter_freedom: float
    inverse_weight: Profile = EVEN
    unevenness: Profile | None = None
    """The factor on the variance that the residuals show, beyond what the weights say."""
    correlation: Correlation | None = None
    sandwich: Sandwich | None = None
    notes: tuple[str, ...] = ()

    @property
    def is_plain(self) -> bool:
        return not (self.unevenness or self.correlation)

    def quantile(self, level: float) -> float:
        """The number of standard errors on either side of an estimate."""
        return t_quantile(self.freedom, level)

    def relative_variance(self, inputs: Sequence[Floats], y: Floats) -> Floats:
        return (self.unevenness or EVEN).at(inputs, y)

    def new_point_reach(self, inputs: Sequence[Floats], y: Floats, level: float) -> Floats:
        """How far from the true curve a new point may fall, where the curve's height is y."""
        variance = self.inverse_weight.at(inputs, y) * self.relative_variance(inputs, y)
        return np.asarray(t_quantile(self.scatter_freedom, level) * self.scatter * np.sqrt(variance))


def t_quantile(freedom: float, level: float) -> float:
    from scipy.special import ndtri, stdtrit

    if not 0 < level < 1:
        raise FitError("The confidence level must lie between 0 and 1.")
    if freedom == math.inf:
        return float(ndtri((1 + level) / 2))
    # However few its degrees of freedom, a sum of squares is no more skewed than one square.
    return float(stdtrit(max(freedom, 1), (1 + level) / 2))
