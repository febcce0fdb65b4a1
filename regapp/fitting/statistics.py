"""The figures that say how good a fit is."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regapp.arrays import Floats
from regapp.data.dataset import Dataset
from regapp.errors import FitError

# Below this many residual degrees of freedom, the curve simply passes through the points.
LEAST_FREEDOM = 1e-3


class Band(NamedTuple):
    """The curve with its confidence and prediction intervals, which are NaN where undefined."""

    y: Floats
    ci_low: Floats
    ci_high: Floats
    pi_low: Floats
    pi_high: Floats


@dataclass(frozen=True)
class Noise:
    """The scatter about a curve: `sd` for a point of weight 1, `new_point_sd` for a typical one."""

    sd: float
    new_point_sd: float
    freedom: float

    @classmethod
    def of(cls, rss: float, freedom: float, data: Dataset) -> "Noise | None":
        if freedom < LEAST_FREEDOM:
            return None
        sd = math.sqrt(rss / freedom)
        return cls(sd, sd * math.sqrt(data.n / data.weight), freedom)

    def quantile(self, level: float) -> float:
        from scipy.special import stdtrit

        if not 0 < level < 1:
            raise FitError("The confidence level must lie between 0 and 1.")
        # However few its degrees of freedom, a sum of squares is no more skewed than one square.
        return float(stdtrit(max(self.freedom, 1), (1 + level) / 2))


def band_of(y: Floats, variance: Floats, noise: Noise | None, level: float) -> Band:
    """`variance` is that of the curve when the noise has a standard deviation of 1."""
    if noise is None:
        return Band(y, *np.full((4, *y.shape), np.nan))
    t = noise.quantile(level)
    with np.errstate(all="ignore"):
        error = noise.sd * np.sqrt(variance)
        inner, outer = t * error, t * np.hypot(error, noise.new_point_sd)
        return Band(y, y - inner, y + inner, y - outer, y + outer)


@dataclass(frozen=True)
class Statistics:
    """None marks what is undefined, and `reasons` says why. Sums of squares are weighted."""

    n: int
    r2: float | None
    adjusted_r2: float | None
    rmse: float
    residual_sd: float | None
    loo_rmse: float | None
    press: float | None
    effective_df: float
    residual_df: float
    cost: float
    aic: float | None
    bic: float | None
    reasons: dict[str, str]
    sampled: int | None = None
    """The number of points that the figures were estimated from, if not all."""


def statistics_of(
    data: Dataset,
    rss: float,
    press: float,
    effective_df: float,
    residual_df: float,
    *,
    intercept: bool = True,
    parametric: bool = True,
    sampled: int | None = None,
) -> Statistics:
    n, total = data.n, _total_squares(data, intercept)
    reasons: dict[str, str] = {}
    if residual_df < LEAST_FREEDOM:
        exact = "The curve passes through every point, so there are no residual degrees of freedom."
        reasons |= dict.fromkeys(("adjusted_r2", "residual_sd", "aic", "bic"), exact)
    elif rss <= 1e-28 * total or rss == 0:
        reasons |= dict.fromkeys(("aic", "bic"), "The residuals are zero.")
    if total == 0:
        reasons |= dict.fromkeys(("r2", "adjusted_r2"), "y is constant, so there is no variation to explain.")
    if not math.isfinite(press):
        reasons["loo_rmse"] = "With one point left out, the rest are too few for this model."
    if not parametric:
        reasons |= dict.fromkeys(("aic", "bic"), "Defined for models with coefficients only.")

    deviance = None
    if "aic" not in reasons:
        log_weights = sum(np.log(piece.each_weight).sum() for piece in data.pieces()) if data.weighted else 0
        deviance = n * (math.log(2 * math.pi * rss / n) + 1) - float(log_weights)
    return Statistics(
        n=n,
        r2=None if "r2" in reasons else 1 - rss / total,
        adjusted_r2=None if "adjusted_r2" in reasons else 1 - rss / total * (n - intercept) / residual_df,
        rmse=math.sqrt(rss / data.weight),
        residual_sd=None if "residual_sd" in reasons else math.sqrt(rss / residual_df),
        loo_rmse=None if "loo_rmse" in reasons else math.sqrt(press / data.weight),
        press=None if "loo_rmse" in reasons else press,
        effective_df=effective_df,
        residual_df=residual_df,
        cost=rss / 2,
        aic=None if deviance is None else deviance + 2 * effective_df,
        bic=None if deviance is None else deviance + math.log(n) * effective_df,
        reasons=reasons,
        sampled=sampled,
    )


def _total_squares(data: Dataset, about_mean: bool) -> float:
    centre = 0.0
    if about_mean:
        low = data.extents[-1, 0]
        centre = low + sum(np.sum(piece.each_weight * (piece.y - low)) for piece in data.pieces()) / data.weight
    return float(sum(np.sum(piece.each_weight * (piece.y - centre) ** 2) for piece in data.pieces()))
