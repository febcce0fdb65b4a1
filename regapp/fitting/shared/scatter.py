"""The noise of a joint fit, which sets its errors and its test.

The textbook pools one variance over all the series. Where a series' own fit shows correlated or uneven noise,
or the series clearly differ in scatter, the errors are a sandwich and the test is Welch's.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regapp.arrays import Floats
from regapp.data.dataset import Dataset
from regapp.fitting.noise.noise import Noise, Sandwich
from regapp.fitting.noise.profile import Profile
from regapp.fitting.noise.weights import inverse_weight
from regapp.fitting.parametric import ParametricFit
from regapp.fitting.shared.comparison import Comparison
from regapp.fitting.shared.joint import JointSolution, SeriesSolution
from regapp.fitting.statistics import LEAST_FREEDOM

# Bartlett's test is misled by heavy tails, so only strong evidence of a sizeable ratio, from enough points, counts.
UNEQUAL_P = 0.001
UNEQUAL_RATIO = 1.3
LEAST_POINTS = 20
UNEQUAL_NOTE = "The series differ in scatter, and the errors and the test allow for that."
SAMPLE = 2000

Fits = Sequence[ParametricFit | None]


def noises_and_comparison(
    joint: JointSolution, datasets: Sequence[Dataset], alone: Fits
) -> tuple[list[Noise | None], Comparison]:
    """`alone` holds each series' own fit, if it has one."""
    n = sum(data.n for data in datasets)
    extra = max(joint.rss - joint.separate_rss, 0.0)
    df = joint.separate_unknowns - joint.unknowns, n - joint.separate_unknowns
    variance = _robust_variance(alone) or joint.separate_rss / max(df[1], 1)
    comparison = Comparison.of(joint.names, extra, variance * df[0], df)

    freedom = n - joint.unknowns
    if datasets[0].has_known_sd:
        sd = next((fit.noise.sd for fit in alone if fit and fit.noise), 1.0)
        pooled = Noise(sd, math.inf, 1.0, math.inf)
    elif freedom < LEAST_FREEDOM:
        return [None] * len(datasets), comparison
    else:
        sd = math.sqrt((variance * df[1] + extra) / freedom)
        pooled = Noise(sd, freedom, sd, freedom)
    noises = [replace(pooled, inverse_weight=inverse_weight(data)) for data in datasets]

    is_unequal = _is_unequal(alone)
    if not (variance and df[0]) or not (is_unequal or any(fit and fit.allows_for_noise for fit in alone)):
        return list(noises), comparison
    for index, fit in enumerate(alone):
        if fit and fit.noise and (is_unequal or fit.allows_for_noise):
            noises[index] = replace(fit.noise, notes=fit.noise.notes or (UNEQUAL_NOTE,))
        elif not datasets[0].has_known_sd:
            noises[index] = replace(noises[index], sd=math.sqrt(variance))
    return _under_own_noises(joint, datasets, alone, noises, extra)


def _robust_variance(fits: Fits) -> float:
    """The pooled variance of robust fits, or 0 without any. Their weighted residuals would understate it."""
    noises = [fit.robustness.noise for fit in fits if fit and fit.robustness and fit.robustness.noise]
    freedom = sum(noise.freedom for noise in noises)
    return sum(noise.sd**2 * noise.freedom for noise in noises) / freedom if noises else 0.0


def _is_unequal(fits: Fits) -> bool:
    """Whether the series' variances clearly differ, by Bartlett's test."""
    from scipy.special import chdtrc

    judged = [
        fit for fit in fits if fit and fit.n >= LEAST_POINTS and not (fit.is_noise_plain or fit.data.has_known_sd)
    ]
    noises = [fit.noise for fit in judged if fit.noise and fit.noise.sd]
    if len(noises) < 2:
        return False
    variances, freedoms = np.array([(noise.sd**2, noise.freedom) for noise in noises]).T
    statistic = freedoms @ np.log(np.average(variances, weights=freedoms) / variances)
    return bool(chdtrc(len(noises) - 1, statistic) < UNEQUAL_P and variances.max() > UNEQUAL_RATIO**2 * variances.min())


def _under_own_noises(
    joint: JointSolution, datasets: Sequence[Dataset], alone: Fits, noises: Sequence[Noise], extra: float
) -> tuple[list[Noise | None], Comparison]:
    meats, chance = zip(*map(_meat_and_chance, joint.series, datasets, alone, noises), strict=True)
    shared = slice(-len(joint.names), None)
    of_all = sum(meat[shared, shared] for meat in meats)
    freedoms = np.array([noise.freedom for noise in noises])
    # Series that keep the pooled variance have one estimate of it between them.
    is_pooled = np.array([not noise.notes for noise in noises])
    parts = np.array(chance) / sum(chance)
    doubt = np.sum(parts[~is_pooled] ** 2 / freedoms[~is_pooled]) + parts[is_pooled].sum() ** 2 / freedoms.max()
    residual_df = sum(data.n for data in datasets) - joint.separate_unknowns
    freedom = max(1, round(1 / max(doubt, 1 / residual_df)))

    allowing: list[Noise | None] = []
    for solution, meat, noise in zip(joint.series, meats, noises, strict=True):
        meat[shared, shared] = of_all
        sizes, directions = np.linalg.eigh(meat / noise.sd**2)
        root = solution.unit_root @ directions * np.sqrt(np.maximum(sizes, 0))
        sandwich = Sandwich(solution.unit_root, root, Profile.constant(float(sizes.mean())))
        allowing.append(replace(noise, sandwich=sandwich, freedom=min(noise.freedom, freedom)))
    df = joint.separate_unknowns - joint.unknowns, freedom
    return allowing, Comparison.of(joint.names, extra, sum(chance), df)


def _meat_and_chance(
    solution: SeriesSolution, data: Dataset, fit: ParametricFit | None, noise: Noise
) -> tuple[Floats, float]:
    """QᵀΣQ for a series' rows of the joint fit's orthonormal gradients Q, where Σ is its errors' covariance.

    The second value is the part of its noise that its own fit is expected to absorb, but the joint fit is not.
    """
    points = data.sample(SAMPLE)
    root_weights = np.sqrt(points.each_weight * data.n / len(points.y))
    joint = (solution.unit_root.T @ solution.gradient(points.inputs) * root_weights).T
    if fit and noise.sandwich:
        own = (fit.unit_root.T @ fit.gradient(points.inputs) * root_weights).T
        units = np.abs(fit.unit_root).max(axis=1, keepdims=True) + 1e-300
        spread = np.linalg.lstsq(fit.unit_root / units, fit.covariance_root / units)[0]
        joint = spread.T @ np.linalg.lstsq(own, joint)[0]
        absorbed = float(np.sum(spread**2))
    else:
        joint *= noise.sd
        absorbed = min(joint.shape) * noise.sd**2
    return joint.T @ joint, max(absorbed - float(np.sum(joint**2)), 0.0)
