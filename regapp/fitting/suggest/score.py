"""One score for curves of any kind: the error, raised by a charge for each parameter."""

import math
from typing import NamedTuple

import numpy as np

from regapp.arrays import Floats
from regapp.data.block import Points
from regapp.fitting.fit import Fit

# Errors below this share of y's size are rounding, and the simplest model that reaches them should win.
ROUNDING = 1e-9
# The robust scale is Tukey's bisquare M-scale, tuned so that up to a fifth of the points may be wild.
WILD_SHARE, SCALE_CUTOFF = 0.2, 3.42
SCALE_ROUNDS = 100
# However smooth the residuals, they count as this many independent points.
LEAST_INDEPENDENT = 10
# A correlation of up to so many standard errors is put down to chance.
CHANCE_ERRORS = 2.0
# With more values of x than this, what a curve does between them cannot change its place.
FEW_VALUES = 200
# The noise's local size is that of so many neighbours. Chance alone gives an unevenness of up to 1 plus the margin.
NEIGHBOURS, UNEVEN_MARGIN, MOST_UNEVEN = 25, 0.3, 5.0
# A difference in BIC of more than 10 is Kass and Raftery's "very strong" evidence.
VERY_STRONG = 10


class Score(NamedTuple):
    value: float
    error: float
    """The RMSE, or under Robust a scale that ignores wild points."""
    parameters: float
    independent: float
    """How many independent points the residuals are worth."""

    def is_far_ahead_of(self, other: "Score") -> bool:
        return other.value > self.value * math.exp(VERY_STRONG / (2 * self.independent))


class Scorer:
    """Scores curves on the same points. Lower is better, and the unit is y's.

    With k parameters and n points the score is RMSE · exp(k·ln(n) / 2(n − k − 1)), which orders models as BIC does,
    with a correction for small n. Where the residuals are correlated or uneven, n is what they are worth.
    """

    def __init__(self, points: Points, robust: bool) -> None:
        self._points, self._robust = points.take(np.argsort(points.inputs[0], kind="stable")), robust
        weights = self._points.each_weight
        self._root_weights = np.sqrt(weights / weights.mean())
        spread = float(np.median(np.abs(points.y - np.median(points.y)))) or float(np.ptp(points.y))
        self._floor = max(ROUNDING * spread, 100 * float(np.spacing(np.median(np.abs(points.y)))))

    def score(self, fit: Fit, parameters: float) -> Score:
        points, n = self._points, len(self._points.y)
        residuals = (points.y - fit.values(points.inputs)) * self._root_weights
        if not np.isfinite(residuals).all() or n - parameters < 2:
            return Score(math.inf, math.inf, parameters, n)
        error = max(_robust_scale(residuals) if self._robust else math.sqrt(np.mean(residuals**2)), self._floor)
        if self._robust:
            residuals = np.clip(residuals, -SCALE_CUTOFF * error, SCALE_CUTOFF * error)
        inflation = _inflation(residuals) * _unevenness(residuals) if error > self._floor else 1.0
        independent = max(n / inflation, min(n, LEAST_INDEPENDENT))
        value = error * self.charge(parameters, independent) * self._looseness(fit)
        return Score(value, error, parameters, independent)

    def _looseness(self, fit: Fit) -> float:
        """How much less surely the curve predicts halfway between the values of x than at them.

        Eight doses in duplicate let a quintic pass near every point, and swing wildly in between.
        """
        x = np.unique(self._points.inputs[0])
        if len(self._points.inputs) > 1 or not 1 < len(x) <= FEW_VALUES:
            return 1.0
        weight = float(np.median(self._points.each_weight))
        at, between = (1 + weight * fit.values_and_variance([each])[1].mean() for each in (x, (x[1:] + x[:-1]) / 2))
        return math.sqrt(max(between / at, 1)) if math.isfinite(between / at) else 1.0

    def charge(self, parameters: float, independent: float) -> float:
        """The factor on the error. It is never less than AIC's."""
        n = len(self._points.y)
        exponent = parameters * max(math.log(independent), 2) * n / independent / (2 * (n - parameters - 1))
        return math.exp(min(exponent, 50))


def _robust_scale(residuals: Floats) -> float:
    """Unlike the median residual it is smooth, so that two nearly equal curves get nearly equal scores."""
    scale = 1.5 * float(np.quantile(np.abs(residuals), 1 - WILD_SHARE))
    for _ in range(SCALE_ROUNDS if scale else 0):
        closeness = 1 - np.minimum(np.abs(residuals) / (SCALE_CUTOFF * scale), 1) ** 2
        scale *= math.sqrt(np.mean(1 - closeness**3) / WILD_SHARE)
    return scale


def _inflation(residuals: Floats) -> float:
    """How many neighbouring residuals are worth one independent one.

    The sum of their correlations sees slow drift under white noise. A flexible curve takes up the long lags, though,
    so the first-order formula sets a floor. Each correlation counts only as far as it exceeds what chance gives.
    """
    n = len(residuals)
    covariances = np.fft.irfft(np.abs(np.fft.rfft(residuals / np.abs(residuals).max(), 2 * n)) ** 2)[:n]
    correlations, chance = covariances[1:] / covariances[0], CHANCE_ERRORS / math.sqrt(n)
    if correlations[0] <= chance:
        return 1.0
    excess, first = correlations - chance, correlations[0] - chance**2 / correlations[0]
    return float(max(1 + 2 * excess[: np.argmax(excess <= 0)].sum(), (1 + first) / (1 - first)))


def _unevenness(residuals: Floats) -> float:
    """How much more a spare parameter gains than under even noise, since it is spent where the noise is largest."""
    runs = len(residuals) // NEIGHBOURS
    if runs < 4:
        return 1.0
    steps = np.diff(residuals / np.abs(residuals).max())
    variances = np.array([np.mean(run**2) for run in np.array_split(steps, runs)])
    ratio = np.mean(variances**2) / (np.mean(variances) ** 2 or 1)
    return float(np.clip(ratio - UNEVEN_MARGIN, 1, MOST_UNEVEN))
