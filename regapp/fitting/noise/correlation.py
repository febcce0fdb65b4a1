"""The correlation of neighbouring errors, as a slow AR(1) drift with white noise on top.

It is estimated from the residuals' spectrum by Whittle's likelihood. A fitted curve takes the slowest
waves out of its residuals, so those are left out, and the model fills them in.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regapp.arrays import Floats

# With fewer points, the residuals say too little to overrule the textbook.
LEAST_POINTS = 50
LEAST_WAVES = 25
# Twice the log-likelihood ratio that independent noise passes about once in 1,000 runs, by simulation.
CLEAR_EVIDENCE = 11.0
# Residuals can hardly rule out a drift as slow as the curve itself, and bands that took it at its word would
# be far too wide. This much deviance is held against it: a prior, set so that short series get 95 %.
LONG_DRIFT_PENALTY = 6.0
# Each band of frequencies is this much higher than the last.
BAND_RATIO = 1.15
# The many fast waves of a long log must not outvote the few slow ones, which decide the curve's error.
MOST_WAVES_IN_BAND = 200
# Longer series are summarised by the means of blocks (slow waves) and by a few stretches (fast ones).
LONGEST_TRANSFORM = 65_536
STRETCH = 4096


@dataclass(frozen=True)
class Correlation:
    """Errors k rows apart have the correlation share·ρᵏ."""

    rho: float
    share: float
    """The drift's part of the variance. The rest is white."""
    variance: float
    """That of one error, with what the curve took out of the residuals."""
    freedom: float
    """The degrees of freedom with which the strength of the slow waves is known."""

    def inflation(self, count: Floats | float) -> Floats:
        """By how much the variance of a bell-shaped average over, in effect, `count` neighbours grows."""
        from scipy.special import erfcx

        # The sum of ρᵏ·exp(−πk²/count²) over k ≥ 1, as an integral from ½.
        decay, count = -math.log(self.rho), np.maximum(count, 0.1)
        tail = erfcx(math.sqrt(math.pi) / (2 * count) + count * decay / (2 * math.sqrt(math.pi)))
        return np.asarray(1 + self.share * count * tail * np.exp(-decay / 2 - math.pi / (4 * count**2)))

    def inflation_of_squares(self) -> float:
        """By how much the variance of a long average of squared errors grows."""
        return 1 + 2 * (self.share * self.rho) ** 2 / (1 - self.rho**2)

    def between_blocks(self, size: int, count: int) -> Floats:
        """The covariance, over `size`, of the sums of two runs of `size` rows that are 0 … count − 1 runs apart."""
        rho, run = self.rho, (1 - self.rho**size) / (1 - self.rho)
        within = 1 + 2 * self.share * rho * (1 - run / size) / (1 - rho)
        return np.append(within, self.share * rho * run**2 / size * rho ** (size * np.arange(count - 1.0)))


class _Spectrum(NamedTuple):
    """Bands of frequencies, in radians a row, with the mean power and the number of waves in each."""

    frequency: Floats
    power: Floats
    waves: Floats


def estimate_correlation(residuals: Floats, effective_df: float, *, is_smoother: bool = False) -> Correlation | None:
    """The correlation of residuals of even size in row order, or None without clear evidence of any.

    `effective_df` is that of the fit that left them. A smoother also damps the waves just beyond that many.
    """
    n = len(residuals)
    slowest = math.ceil(effective_df * (1.25 if is_smoother else 1))
    if n < LEAST_POINTS or n - slowest < LEAST_WAVES:
        return None
    spectrum = _spectrum(residuals, max(slowest, 1))
    unit = float(np.average(spectrum.power, weights=spectrum.waves))
    if not 0 < unit < math.inf:
        return None
    power, waves = spectrum.power / unit, np.minimum(spectrum.waves, MOST_WAVES_IN_BAND)

    longest = n / max(slowest, 2)
    rho, share = _candidates(longest)
    shapes = _shape(rho[:, None], share[:, None], spectrum.frequency)
    independent = _deviance(np.ones((1, len(power))), power, waves)[0][0]
    if independent - _deviance(shapes, power, waves)[0].min() < CLEAR_EVIDENCE:
        return None

    if is_smoother:
        # What a Gaussian kernel with these degrees of freedom leaves of each wave.
        power = power / np.expm1(-((spectrum.frequency * n / effective_df) ** 2) / (4 * math.pi)) ** 2
    deviance, variance = _deviance(shapes, power, waves)
    deviance += LONG_DRIFT_PENALTY / (-np.log(rho) * longest)
    belief = np.exp((deviance.min() - deviance) / 2)
    # The power of the waves that the curve follows sets its error. Each candidate is a guess at it.
    level = np.log(variance * _shape(rho, share, math.pi * max(effective_df, 2) / (2 * n)))
    expected = np.average(level, weights=belief)
    doubt = np.average((level - expected) ** 2, weights=belief) + 2 / waves.sum()
    best = np.argmin(deviance + 10 * (level - expected) ** 2 / doubt)
    return Correlation(float(rho[best]), float(share[best]), float(variance[best]) * unit, float(2 / doubt))


def _candidates(longest: float) -> tuple[Floats, Floats]:
    """A grid of ρ and share, for drifts that last from half a row to `longest`, from faint to overwhelming."""
    duration = np.geomspace(0.5, longest, 40)
    odds = np.geomspace(0.1 / duration, 100 * duration, 32)
    return np.broadcast_to(np.exp(-1 / duration), odds.shape).ravel(), (odds / (1 + odds)).ravel()


def _shape(rho: Floats, share: Floats, frequency: Floats | float) -> Floats:
    """The spectrum of noise of variance 1."""
    return np.asarray(1 - share + share * (1 - rho**2) / ((1 - rho) ** 2 + 4 * rho * np.sin(frequency / 2) ** 2))


def _deviance(shapes: Floats, power: Floats, waves: Floats) -> tuple[Floats, Floats]:
    """For each row of `shapes`, −2 log-likelihood at the best variance, and that variance."""
    variance = (1 / shapes) @ (power * waves) / waves.sum()
    return np.log(shapes) @ waves + waves.sum() * np.log(variance), variance


def _spectrum(residuals: Floats, slowest: int) -> _Spectrum:
    """The power in cosines of `slowest` or more half-periods over the series."""
    n = len(residuals)
    if n <= LONGEST_TRANSFORM:
        return _banded(residuals[None], slowest, n)
    size = -(-n // LONGEST_TRANSFORM)
    blocks = residuals[: n - n % size].reshape(-1, size) @ np.full(size, size**-0.5)
    # Summing blocks distorts all but their slower waves.
    fastest = len(blocks) // 4
    slow = _banded(blocks[None], slowest, fastest)
    starts = np.linspace(0, n - STRETCH, LONGEST_TRANSFORM // STRETCH).astype(int)
    stretches = residuals[starts[:, None] + np.arange(STRETCH)]
    fast = _banded(stretches, math.ceil(max(fastest, slowest) * STRETCH / n), STRETCH)
    return _Spectrum(*np.hstack([slow._replace(frequency=slow.frequency / size), fast]))


def _banded(series: Floats, first: int, stop: int) -> _Spectrum:
    """The spectrum of the rows of `series`, from their cosine `first` to before `stop`."""
    from scipy.fft import dct

    count, length = series.shape
    order = np.arange(first, stop)
    power = np.mean(dct(series, norm="ortho")[:, first:stop] ** 2, axis=0)
    _, band, waves = np.unique(np.floor(np.log(order) / math.log(BAND_RATIO)), return_inverse=True, return_counts=True)
    frequency = np.bincount(band, order) / waves * math.pi / length
    return _Spectrum(frequency, np.bincount(band, power) / waves, waves * float(count))
