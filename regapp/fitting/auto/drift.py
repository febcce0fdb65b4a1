"""A log's correlated noise, told from its signal before any curve is chosen.

Residuals cannot do that: a flexible curve leaves none of the drift in them, and a stiff one leaves
signal. Instead, AR(1) plus white noise is fitted to the series' roughness at every scale, as a floor
that signal can only add to. Noise fills many scales evenly; a cycle, peak or step stands out.
"""

import math
from dataclasses import dataclass

import numpy as np

from regapp.arrays import Floats
from regapp.data.dataset import Dataset
from regapp.fitting.auto.roughness import Bands, Contrasts, bands_of, contrast_overlaps, contrasts_of
from regapp.fitting.noise.correlation import LEAST_POINTS
from regapp.fitting.noise.order import is_in_order
from regapp.fitting.sorting import ascending

# The constants are set by the simulation in docs/auto.md. Costs are in units of −2 log-likelihood.
CLEAR_EVIDENCE = 12.0
# With uneven x the spectrum cannot rule out a cycle, so more is asked.
CLEAR_EVIDENCE_IF_UNEVEN = 18.0
COST_OF_STARTING_SIGNAL = 3.0
COST_OF_SIGNAL_AT_A_SCALE = 1.5
# A wander that outlasts this share of the log is part of the curve.
LONGEST_MEMORY = 0.05
# While slow waves have less than twice the power of fast ones, leave-one-out still finds its minimum.
LEAST_INFLATION = 2.0
# Below this share of y's range, the running sums' rounding would pass for noise.
LEAST_NOISE = 1e-7


@dataclass(frozen=True, eq=False)
class Drift:
    """The likely noise models of a series of `n` rows of weight 1, each with its probability."""

    n: int
    probability: Floats
    rho: Floats
    drift_variance: Floats
    white_variance: Floats

    def absorbed(self, df: float) -> float:
        """How much of the noise's sum of squares a curve of `df` degrees of freedom takes up: its slowest waves."""
        half_angle = math.pi / 2 * min(df / self.n, 1)
        share = 2 / math.pi * np.arctan((1 + self.rho) / (1 - self.rho) * math.tan(half_angle))
        return float(np.exp(self.probability @ np.log(df * self.white_variance + self.n * share * self.drift_variance)))


def is_log(data: Dataset) -> bool:
    """Whether the rows follow one another along x, so that their errors could be correlated."""
    return len(data.names) == 1 and data.n >= LEAST_POINTS and is_in_order(data.blocks[0])


def drift_of(data: Dataset) -> Drift | None:
    """The noise of a log, or None without clear evidence that neighbouring errors are correlated."""
    if not is_log(data):
        return None
    points = data.points
    if (points.inputs[0][1:] < points.inputs[0][:-1]).any():
        points = points.take(ascending(points.inputs[0])[0])
    unit, weight = data.y_span or 1.0, data.weight / data.n
    weights = None if points.weights is None else points.weights / weight
    points = points._replace(y=(points.y - data.blocks[0].whole.typical_y) / unit, weights=weights)
    contrasts = contrasts_of(points)
    if not (contrasts.freedom[0] and contrasts.variance.min() > LEAST_NOISE**2):
        return None
    bands = bands_of(points)

    # The candidates: the variance at the finest scale × the drift's part in it × ρ.
    finest = contrasts.variance[0] * np.exp(np.linspace(-3, 2, 6) * math.sqrt(2 / contrasts.freedom[0]))
    part = np.append([1, 0.9, 0.75], np.geomspace(0.6, min(0.002, 2 / data.n), 14))[:, None]
    memory = np.geomspace(0.7, LONGEST_MEMORY * data.n, 24)
    rho = np.exp(-1 / memory)
    at_scales = np.column_stack([_contrast_variance(rho, *each) for each in zip(*contrasts[:2], strict=True)])
    in_bands = (1 - rho[:, None] ** 2) / (1 + rho[:, None] ** 2 - 2 * rho[:, None] * np.cos(bands.frequency))
    drift = finest[:, None, None] * part / at_scales[:, 0]
    white = np.broadcast_to(finest[:, None, None] * (1 - part), drift.shape)

    cost = _cost(contrasts, drift[..., None] * at_scales + white[..., None])
    cost += _shortfall(bands, drift[..., None] * in_bands + white[..., None])
    cost_if_white = _cost(contrasts, finest[:, None]) + _shortfall(bands, finest[:, None])
    needed = CLEAR_EVIDENCE if _is_even(points.inputs[0]) else CLEAR_EVIDENCE_IF_UNEVEN
    if not cost_if_white.min() - cost.min() > needed:
        return None

    # Where signal hides how long the drift lasts, the shorter guess is safer: it smooths less signal away.
    belief = np.exp((cost.min() - cost) / 2) / memory
    likely = belief > 1e-3 * belief.max()
    variance = weight * unit**2
    found = Drift(
        data.n,
        belief[likely] / belief[likely].sum(),
        np.broadcast_to(rho, drift.shape)[likely],
        drift[likely] * variance,
        (white[likely] + contrasts.spikes) * variance,
    )
    return (
        found if found.absorbed(1) > LEAST_INFLATION * (contrasts.variance[0] + contrasts.spikes) * variance else None
    )


def _is_even(x: Floats) -> bool:
    low, high = np.quantile(np.diff(x[:2000]), [0.25, 0.75])
    return bool(high <= 1.5 * low)


def _contrast_variance(rho: Floats, blocks: int, rows: int) -> Floats:
    """That of a contrast of block means, under AR(1) noise of variance 1."""
    run = (1 - rho**rows) / (1 - rho)
    within = 1 + 2 * rho * (1 - run / rows) / (1 - rho)
    between = rho * run**2 / rows * rho ** (rows * np.arange(blocks - 1.0)[:, None])
    return np.asarray(within + 2 * contrast_overlaps(blocks) @ between)


def _deviance(ratio: Floats, freedom: Floats | float) -> Floats:
    """Of a variance that was measured as `ratio` times its expected value."""
    return np.asarray(freedom * (ratio - 1 - np.log(ratio)))


def _cost(contrasts: Contrasts, expected: Floats) -> Floats:
    """The least cost of explaining each scale as noise alone, or as noise with signal on top."""
    ratios = np.moveaxis(contrasts.variance / expected, -1, 0)
    as_noise = np.zeros(ratios.shape[1:])
    as_signal = as_noise + COST_OF_STARTING_SIGNAL
    for ratio, freedom in zip(ratios, contrasts.freedom, strict=True):
        if freedom:
            misfit = _deviance(ratio, freedom)
            # To match a precise measure by chance is harder, so to excuse one costs more.
            excuse = max(math.log(freedom) + COST_OF_SIGNAL_AT_A_SCALE, 0.5) + np.where(ratio < 1, misfit, 0)
            as_noise, as_signal = (
                np.minimum(as_noise, as_signal) + misfit,
                np.minimum(as_noise + COST_OF_STARTING_SIGNAL, as_signal) + excuse,
            )
    return np.asarray(np.minimum(as_noise, as_signal))


def _shortfall(bands: Bands, expected: Floats) -> Floats:
    """The cost of expecting more power in a band than the series has."""
    return np.asarray(_deviance(np.clip(bands.power / expected, 1e-30, 1), bands.freedom).sum(axis=-1))
