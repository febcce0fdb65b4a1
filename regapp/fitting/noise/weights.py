"""The weight that a new point would have, going by the weights of the data."""

import math

import numpy as np

from regapp.arrays import Floats
from regapp.data.block import Points
from regapp.data.dataset import Dataset
from regapp.fitting.noise.profile import EVEN, KNOT_COUNTS, Profile, covariates, knots_and_basis

SAMPLE = 1000
# A rule that gives every weight to this relative error is the rule that made them, rounded in a file.
EXACT = 1e-3
# A power law is followed this far beyond the data, in natural logarithms of its variable.
POWER_LAW_REACH = 30.0
# What an F test must reach. A steady trend is expected, even of six standards; bent ones are many, and fit chance.
STEADY_TREND_P = 0.01
BENT_TREND_P = 1e-4


def inverse_weight(data: Dataset) -> Profile:
    """1/w along the curve: a power of an input or of y if the weights are one, or else their trend."""
    if not data.weighted:
        return EVEN
    points = data.sample(SAMPLE)
    logs = -np.log(points.each_weight)
    if np.ptp(logs) < 1e-12:
        return Profile.constant(math.exp(logs[0]))
    return _power_law(points, logs) or _trend(points, logs)


def _power_law(points: Points, logs: Floats) -> Profile | None:
    laws = []
    for covariate in covariates(points.inputs, points.y):
        values = covariate.of(points.inputs, points.y)
        if covariate.is_logged and np.ptp(values) > 0:
            offsets = values - values.mean()
            power = offsets @ logs / (offsets @ offsets)
            level = logs.mean()
            ends = np.array([offsets.min() - POWER_LAW_REACH, offsets.max() + POWER_LAW_REACH])
            miss = float(np.abs(logs - level - power * offsets).max())
            laws.append((miss, Profile(covariate, values.mean() + ends, level + power * ends)))
    miss, law = min(laws, key=lambda each: each[0], default=(math.inf, EVEN))
    return law if miss < EXACT else None


def _trend(points: Points, logs: Floats) -> Profile:
    """The clear trend with the best BIC, or else none, raised to the mean of the variances that scatter about it."""
    from scipy.special import fdtrc

    n, total = len(logs), float(np.var(logs))
    best_score, best = math.inf, Profile.constant(float(np.exp(logs).mean()))
    for covariate in covariates(points.inputs, points.y):
        values = covariate.of(points.inputs, points.y)
        for count in (count for count in KNOT_COUNTS if count <= max(2, n / 2)):
            knots, basis = knots_and_basis(values, count)
            fitted = np.linalg.solve(basis.T @ basis, basis.T @ logs)
            misses, size = logs - basis @ fitted, len(knots)
            left = np.mean(misses**2) + EXACT**2
            score = n * math.log(left) + size * math.log(n)
            if 1 < size < n and score < best_score and left < total:
                chance = fdtrc(size - 1, n - size, (total / left - 1) * (n - size) / (size - 1))
                if chance < (STEADY_TREND_P if size == 2 else BENT_TREND_P):
                    best_score, best = score, Profile(covariate, knots, fitted).times(float(np.exp(misses).mean()))
    return best
