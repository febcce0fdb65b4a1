"""Noise whose size changes along the curve by more than any weights say."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regapp.arrays import Floats
from regapp.fitting.noise.order import ranks
from regapp.fitting.noise.profile import KNOT_COUNTS, Covariate, Profile, covariates, knots_and_basis

# The chance that even noise is taken for uneven.
FALSE_ALARMS = 0.001
# The test looks for a steady trend, which is the usual case, and for a shape. They split that chance.
TESTED_SHAPES = ((2, 0.7), (5, 0.3))
POINTS_PER_KNOT = 12
# In variances: the 3.5 standard deviations past which a robust fit's residual is an outlier.
OUTLIER = 3.5**2
MOST_STEPS = 30


class Unevenness(NamedTuple):
    variance: Profile
    freedom: float
    """The degrees of freedom with which the variance at one place is known."""


def is_uneven(inputs: Sequence[Floats], y: Floats, squares: Floats, inflation: float) -> bool:
    """Whether the squared residuals clearly depend on an input or on the curve's height y.

    It is a likelihood-ratio test that must pass on normal scores, which outliers and long tails do not set
    off, and on the squares themselves, since the ranks of rounded readings make much of the least tilt.
    `inflation` is the number of neighbouring squares that count as one.
    """
    from scipy.special import chdtri, ndtri

    n = len(squares)
    scores = ndtri(0.5 + (ranks(squares) + 0.5) / (2 * n)) ** 2
    places = [ranks(values) for values in inputs]
    height = ranks(y)
    # Along a curve that only rises or only falls, its height tells nothing new.
    if np.ptp(height) > 0 and not any(np.ptp(height - each) == 0 or np.ptp(height + each) == 0 for each in places):
        places.append(height)
    for place in places:
        for count, part in TESTED_SHAPES:
            knots, basis = knots_and_basis(place, count)
            if len(knots) < 2:
                continue
            needed = inflation * chdtri(len(knots) - 1, FALSE_ALARMS * part / len(places))
            if _gain(basis, scores) > needed and _gain(basis, _floored(squares)) > needed:
                return True
    return False


def _gain(basis: Floats, squares: Floats) -> float:
    """Twice the log-likelihood ratio of a profile to an even variance."""
    return len(squares) * (math.log(squares.mean()) + 1) - _log_linear(basis, squares)[1]


def _floored(squares: Floats) -> Floats:
    """A residual of exactly 0 would pull its logarithm down without end."""
    return np.asarray(np.maximum(squares, 1e-8 * (np.quantile(squares, 0.75) or squares.mean())))


def estimate_unevenness(
    inputs: Sequence[Floats], y: Floats, squares: Floats, inflation: float, has_outliers: bool
) -> Unevenness:
    """The profile of the squared residuals with the best BIC."""
    independent = len(squares) / inflation
    squares = _floored(squares)
    if has_outliers:
        kept = squares < OUTLIER * _local_variance(inputs, y, squares)
        inputs, y, squares = [values[kept] for values in inputs], y[kept], squares[kept]
    candidates = []
    for covariate in covariates(inputs, y):
        values = covariate.of(inputs, y)
        for count in (count for count in KNOT_COUNTS if count <= max(3, independent / POINTS_PER_KNOT)):
            knots, basis = knots_and_basis(values, count)
            logs, deviance = _log_linear(basis, squares)
            score = deviance / inflation + len(knots) * math.log(max(independent, 8))
            candidates.append((score, Profile(covariate, knots, logs)))
    best = min(candidates, key=lambda each: each[0])[1]
    return Unevenness(best, independent / (1.5 * len(best.knots)))


def _local_variance(inputs: Sequence[Floats], y: Floats, squares: Floats) -> Floats:
    """A variance at each point that outliers barely move: from the median of the squares around it."""
    from scipy.ndimage import median_filter

    median_of_normal_square = 0.4549
    order = np.argsort(Covariate(0 if len(inputs) == 1 else None).of(inputs, y))
    variance = np.empty(len(order))
    variance[order] = median_filter(squares[order], max(25, len(order) // 20), mode="mirror")
    return variance / median_of_normal_square


def _log_linear(basis: Floats, squares: Floats) -> tuple[Floats, float]:
    """The most likely log variances at the knots for normal errors with these squares, and −2 log-likelihood."""
    inverse = np.linalg.inv(basis.T @ basis)
    logs = np.log(squares @ basis / basis.sum(axis=0))
    for _ in range(MOST_STEPS):
        # Fisher's scoring, with a limit on the step, since far from the answer it overshoots.
        step = np.clip(inverse @ ((squares * np.exp(-basis @ logs) - 1) @ basis), -1, 1)
        logs += step
        if np.abs(step).max() < 0.01:
            break
    fitted = basis @ logs
    return logs, float(np.sum(fitted + squares * np.exp(-fitted)))
