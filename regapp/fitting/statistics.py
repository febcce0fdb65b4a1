"""The figures that say how good a fit is."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from regapp.arrays import Floats
from regapp.data import notation
from regapp.data.dataset import Dataset

# Below this many residual degrees of freedom, the curve simply passes through the points.
LEAST_FREEDOM = 1e-3
# An R² nearer to 0 than this is the rounding of two equal sums.
ROUNDING = 1e-13
# The scatter is said not to match known standard deviations if χ² lies this far out in either tail,
# and they are out by this factor, since among a million points the least mismatch is significant.
MISMATCH_P = 0.005
MISMATCH_FACTOR = 1.1


class Band(NamedTuple):
    """The curve with its confidence and prediction intervals, which are NaN where undefined."""

    y: Floats
    ci_low: Floats
    ci_high: Floats
    pi_low: Floats
    pi_high: Floats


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
    rss: float
    is_uncentred: bool
    """Whether R² measures y from 0 and not from its mean, as for a fit through the origin."""
    reasons: dict[str, str]
    sampled: int | None = None
    """The number of points that the figures were estimated from, if not all."""
    chi2: float | None = None
    """With `reduced_chi2` and `chi2_p`, only for known standard deviations."""
    reduced_chi2: float | None = None
    chi2_p: float | None = None

    def under_robust(self, n: int) -> "Statistics":
        """These figures less those that a robust fit's final weights would flatter."""
        why = "A robust fit chooses its own weights, so this figure would flatter it and compare with no other."
        hidden = ["loo_rmse", "aic", "bic"] + ([] if self.chi2 is None else ["chi2", "reduced_chi2", "chi2_p"])
        blanks: dict[str, Any] = dict.fromkeys([*hidden, "press"])
        return replace(self, n=n, reasons=self.reasons | dict.fromkeys(hidden, why), **blanks)

    def mismatch_notes(self) -> tuple[str, ...]:
        """A sentence if the scatter does not match the known standard deviations."""
        if not self.reduced_chi2 or self.chi2_p is None or MISMATCH_P < self.chi2_p < 1 - MISMATCH_P:
            return ()
        ratio = math.sqrt(self.reduced_chi2)
        if 1 / MISMATCH_FACTOR < ratio < MISMATCH_FACTOR:
            return ()
        verdict = "the bars are too small or the model misses something" if ratio > 1 else "the bars are too large"
        size, reduced = notation.number(ratio, 2), notation.number(self.reduced_chi2, 3)
        return (f"The scatter is {size} times what the error bars say (χ²/df = {reduced}): {verdict}.",)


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
    statistics = Statistics(
        n=n,
        r2=None if "r2" in reasons else _explained(rss / total),
        adjusted_r2=None if "adjusted_r2" in reasons else _explained(rss / total * (n - intercept) / residual_df),
        rmse=math.sqrt(rss / data.weight),
        residual_sd=None if "residual_sd" in reasons else math.sqrt(rss / residual_df),
        loo_rmse=None if "loo_rmse" in reasons else math.sqrt(press / data.weight),
        press=None if "loo_rmse" in reasons else press,
        effective_df=effective_df,
        residual_df=residual_df,
        cost=rss / 2,
        aic=None if deviance is None else deviance + 2 * effective_df,
        bic=None if deviance is None else deviance + math.log(n) * effective_df,
        rss=rss,
        is_uncentred=not intercept,
        reasons=reasons,
        sampled=sampled,
    )
    return _with_chi2(statistics) if data.has_known_sd else statistics


def _explained(unexplained: float) -> float:
    return 0.0 if abs(1 - unexplained) < ROUNDING else 1 - unexplained


def _with_chi2(statistics: Statistics) -> Statistics:
    from scipy.special import chdtrc

    chi2, freedom = statistics.rss, statistics.residual_df
    if why := statistics.reasons.get("residual_sd"):
        return replace(statistics, chi2=chi2, reasons=statistics.reasons | {"reduced_chi2": why, "chi2_p": why})
    return replace(statistics, chi2=chi2, reduced_chi2=chi2 / freedom, chi2_p=float(chdtrc(freedom, chi2)))


def _total_squares(data: Dataset, about_mean: bool) -> float:
    centre = 0.0
    if about_mean:
        low = data.extents[-1, 0]
        centre = low + sum(np.sum(piece.each_weight * (piece.y - low)) for piece in data.pieces()) / data.weight
    return float(sum(np.sum(piece.each_weight * (piece.y - centre) ** 2) for piece in data.pieces()))
