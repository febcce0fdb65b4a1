"""Bisquare reweighting, which plays down outliers under any model."""

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from regapp.arrays import NO_ROWS, Floats, Ints, chunks
from regapp.data.block import PointBlock, Points
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.fit import Fit
from regapp.fitting.robustness import Robustness, bisquare, closeness_of
from regapp.fitting.sorting import ascending
from regapp.fitting.wild_ends import wild_ends
from regapp.progress import checkpoint

HUBER_CUTOFF = 1.345
NORMAL_MAD = 0.6744897501960817
MOST_ROUNDS = 50
MANY_POINTS = 20_000


def reweight(fit: Callable[[Dataset], Fit], data: Dataset, *, sort: bool = False) -> tuple[Dataset, Robustness[Fit]]:
    """The data under the weights at which refitting and reweighting agree, sorted by x if so asked."""
    plain = fit(data)
    points = data.points
    if sort:
        points = points.take(ascending(points.inputs[0])[0])
    wild, start = wild_ends(points), plain
    if len(wild):
        with suppress(FitError):
            start = fit(_without(points, wild, data))
    # When most points lie exactly on the curve, the median residual is rounding noise.
    deviations = np.abs(data.sample(1000).y - data.blocks[0].whole.typical_y)
    spread = float(np.median(deviations[deviations > 0])) if deviations.any() else data.y_span or 1.0
    spread *= math.sqrt(data.weight / data.n)
    least_scale = 1e-10 * spread
    # A curve that is free to pass through half the points makes their median residual no measure of the noise.
    if _is_loose(start):
        least_scale = max(least_scale, start.statistics.residual_sd or spread)
    # Far inside the standard error, which shrinks with n, further rounds change nothing that counts.
    tolerance = 1e-9 if data.n <= MANY_POINTS else 0.1 / math.sqrt(data.n)
    if data.has_x_errors:
        # Each round is then a search of its own.
        tolerance = 0.01 / math.sqrt(data.n)

    weighted, residuals = data, start.weighted_residuals(points)
    # From a curve that an outlier has bent, the bisquare would drop good points for good. Huber's weights drop none.
    # But they would let a flexible curve creep back to a wild end, which therefore sits them out.
    for weigh, absent, settled in ((_huber, wild, 0.01), (bisquare, NO_ROWS, tolerance)):
        for _ in range(MOST_ROUNDS):
            checkpoint()
            factors = np.abs(residuals)
            scale = max(float(np.median(factors, overwrite_input=True)) / NORMAL_MAD, least_scale)
            for rows in chunks(data.n):
                factors[rows] = weigh(residuals[rows], scale)
            factors[absent] = 0
            candidate = _weighted(points, factors, data)
            try:
                moved = fit(candidate).weighted_residuals(points)
            except FitError:
                break  # These weights leave too few points; the last ones that did not stand.
            change = sum(np.abs(moved[rows] - residuals[rows]).sum() for rows in chunks(data.n)) / data.n
            weighted, residuals = candidate, moved
            if change <= settled * scale:
                break

    return weighted, _robustness(plain, residuals, scale)


def _robustness(plain: Fit, residuals: Floats, scale: float) -> Robustness[Fit]:
    totals = np.zeros(4)
    for rows in chunks(len(residuals)):
        closeness = closeness_of(residuals[rows], scale)
        influence, slope = residuals[rows] * closeness**2, closeness * (5 * closeness - 4)
        totals += np.count_nonzero(closeness**2 < 0.5), influence @ influence, slope.sum(), slope @ slope
    played_down, influence_squares, slopes, squared_slopes = totals.tolist()
    mean_slope = slopes / len(residuals)
    slope_variance = max(squared_slopes / len(residuals) - mean_slope**2, 0)
    return Robustness(plain, scale, int(played_down), influence_squares, (mean_slope, slope_variance))


def _is_loose(fit: Fit) -> bool:
    """Whether the fit has more degrees of freedom than half its points."""
    if fit.data.n > MANY_POINTS:
        # Counting them takes a pass. The curve of such a fit would be nearly as noisy as the points.
        sample = fit.data.sample(200)
        if np.mean(fit.values_and_variance(sample.inputs)[1] * sample.each_weight) < 0.1:
            return False
    return fit.statistics.effective_df > fit.data.n / 2


def without_wild_ends(data: Dataset) -> Dataset:
    points = data.points
    wild = wild_ends(points)
    return _without(points, wild, data) if len(wild) else data


def inliers(fit: Fit, data: Dataset) -> Dataset:
    """The points to which a robust fit to `data` gives any weight, in their own order and under their own weights."""
    assert fit.robustness
    points = data.points
    outliers = np.flatnonzero(fit.robustness.weights(fit.weighted_residuals(points)) == 0)
    return _without(points, outliers, data) if 0 < len(outliers) < data.n / 2 else data


def _without(points: Points, rows: Ints, data: Dataset) -> Dataset:
    kept = np.ones(len(points.y), bool)
    kept[rows] = False
    return data.holding(PointBlock(points.take(kept)))


def _huber(residuals: Floats, scale: float) -> Floats:
    """An overload code such as 9.9e37 is dropped all the same, or its rounding errors would swamp the rest."""
    size = np.maximum(np.abs(residuals) / (HUBER_CUTOFF * scale), 1)
    return np.where(size < 1e9, 1 / size, 0)


def _weighted(points: Points, factors: Floats, data: Dataset) -> Dataset:
    weighted = points._replace(weights=factors if points.weights is None else factors * points.weights)
    if points.sd_x is not None:
        weighted = weighted._replace(sd_x=points.sd_x / np.sqrt(np.where(factors > 0, factors, 1)))
    return data.holding(PointBlock(weighted if factors.all() else weighted.take(factors > 0)))
