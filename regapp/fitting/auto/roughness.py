"""How much a series varies at each scale, measured in ways that a curve through it barely disturbs.

Both measures are the noise's variance at that scale plus whatever signal they could not avoid.
Local contrasts avoid trends, peaks and steps; the spectrum's bands avoid cycles.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from regapp.arrays import Floats, Mask
from regapp.data.block import Points

# A contrast of this order is 0 on any cubic.
ORDER = 4
BLOCKS_IN_WINDOW = 12
MOST_WINDOWS = 600
# A contrast of more standard deviations than this marks a feature, which windows of the next scale avoid too.
FEATURE = 3.5
LEAST_CLEAR_SHARE = 0.25
# The noise's size is followed along the series if its variance, judged on so many windows, varies by this factor.
WINDOWS_FOR_LOUDNESS = 75
UNEVEN = 5.0
# Real noise is never quite the model's, so no one scale may count for more degrees of freedom than this.
MOST_FREEDOM = 200
LONGEST_TRANSFORM = 65_536
MEDIAN_OF_CHI_SQUARE = 0.455


class Contrasts(NamedTuple):
    """For each scale, a window of `blocks` means of `rows` rows. White noise has one variance at them all."""

    blocks: list[int]
    rows: list[int]
    variance: Floats
    freedom: Floats
    """0 where features leave too few windows."""
    spikes: float
    """The variance at the finest scale that was set aside as features, such as that of outliers."""


class Bands(NamedTuple):
    """Bands of frequencies, in radians a row."""

    frequency: Floats
    power: Floats
    freedom: Floats


def contrasts_of(points: Points) -> Contrasts:
    """Of points in ascending order of x, with y near 0."""
    x, n = points.inputs[0], len(points.y)
    sizes = sorted({round(2 ** (step / 2)) for step in range(2 * n.bit_length())})
    scales = [
        (ORDER + 1, 1),
        (8, 1),
        *((BLOCKS_IN_WINDOW, rows) for rows in sizes if BLOCKS_IN_WINDOW * rows < 0.8 * n),
    ]
    weights = points.weights
    columns = [x - x[0], points.y] if weights is None else [weights * (x - x[0]), weights * points.y, weights]
    running = np.zeros((len(columns), n + 1))
    for total, column in zip(running, columns, strict=True):
        np.cumsum(column, out=total[1:])

    variances, freedoms = np.zeros((2, len(scales)))
    features: Floats = np.empty(0)
    variance = spikes = 0.0
    for index, (blocks, rows) in enumerate(scales):
        width = blocks * rows
        count = min(n - width + 1, 10 * n // width + 4, MOST_WINDOWS)
        starts = np.linspace(0, n - width, count).astype(np.intp)
        squares = _squared_contrasts(np.diff(running[:, starts + rows * np.arange(blocks + 1)[:, None]], axis=1), rows)
        middles = starts + width / 2
        if index == 0:
            places, loudness = _loudness(middles, squares)
        squares /= np.interp(middles, places, loudness)
        clear = _clear_of(features, middles, width) & np.isfinite(squares)
        if clear.mean() >= LEAST_CLEAR_SHARE:
            typical = np.median(squares[clear]) / MEDIAN_OF_CHI_SQUARE
            variance = squares[clear & (squares <= FEATURE**2 * typical)].mean()
        features = middles[squares > FEATURE**2 * variance]
        clear &= _clear_of(features, middles, width)
        variances[index] = variance
        if clear.mean() >= LEAST_CLEAR_SHARE:
            # Overlapping windows, and neighbouring scales, share much of what they know.
            variances[index] = squares[clear].mean()
            freedoms[index] = min(1.5 * clear.mean() * (n - width + 1) / width + 0.5, MOST_FREEDOM)
        if index == 0:
            spikes = max(float(np.nansum(squares) / count - variances[0]), 0.0)
    return Contrasts([each for each, _ in scales], [each for _, each in scales], variances, freedoms, spikes)


def _loudness(middles: Floats, squares: Floats) -> tuple[Floats, Floats]:
    """Places along the series, and the noise's variance there over its mean. Noisy stretches are no features."""
    parts = np.array_split(np.arange(len(squares)), max(1, len(squares) // WINDOWS_FOR_LOUDNESS))
    levels = np.array([np.median(np.nan_to_num(squares[part])) for part in parts])
    is_uneven = levels.max() > UNEVEN * levels.min() > 0
    return np.array([middles[part].mean() for part in parts]), levels / levels.mean() if is_uneven else np.ones(
        len(parts)
    )


def _clear_of(features: Floats, middles: Floats, width: int) -> Mask:
    """Whether each window holds no feature, but for its faint edges."""
    first, last = np.searchsorted(features, [middles - 0.4 * width, middles + 0.4 * width])
    return np.asarray(first == last)


def _squared_contrasts(sums: Floats, rows: int) -> Floats:
    """From each block's Σwx, Σwy and any Σw, of shape (blocks, windows). NaN where x's values are too few."""
    weight = sums[2] if len(sums) > 2 else np.full(sums[0].shape, float(rows))
    with np.errstate(all="ignore"):
        return np.asarray(np.sum(_contrast(sums[0] / weight, weight) * (sums[1] / weight), axis=0) ** 2)


def _contrast(x: Floats, weight: Floats) -> Floats:
    """For each column, a tapered polynomial orthogonal to all lower ones, with variance 1 under white noise."""
    blocks = len(x)
    taper = np.sin(np.pi * np.arange(1, blocks + 1) / (blocks + 1))[:, None] ** 2 * weight
    u = (x - x[blocks // 2]) / (x[-1] - x[0])
    previous, current, previous_norm = np.zeros_like(u), np.ones_like(u), np.ones(u.shape[1])
    for _ in range(ORDER):
        mass = taper * current**2
        norm = mass.sum(axis=0)
        following = (u - (mass * u).sum(axis=0) / norm) * current - norm / previous_norm * previous
        previous, current, previous_norm = current, following, norm
    contrast = taper * current
    return np.asarray(contrast / np.sqrt(np.sum(contrast**2 / weight, axis=0)))


@cache
def contrast_overlaps(blocks: int) -> Floats:
    """The sums of products of an evenly spaced contrast with itself, 1 … blocks − 1 places along."""
    contrast = _contrast(np.arange(float(blocks))[:, None], np.ones((blocks, 1)))[:, 0]
    return np.correlate(contrast, contrast, "full")[blocks:]


def bands_of(points: Points) -> Bands:
    """Of the rows taken as evenly spaced. Of a long series, only the slower waves."""
    size = -(-len(points.y) // LONGEST_TRANSFORM)
    series = points.y[: len(points.y) // size * size].reshape(-1, size) @ np.full(size, size**-0.5)
    n = len(series)
    place, taper = np.linspace(-1, 1, n), np.hanning(n + 2)[1:-1]
    series = series - series.mean() - place * (place @ series) / (place @ place)
    power = np.abs(np.fft.rfft(taper * series)) ** 2 / (taper @ taper)
    if points.weights is not None:
        power /= np.mean(1 / points.weights)
    # Summing rows distorts all but the slower waves.
    last = len(power) if size == 1 else len(power) // 4
    edges = np.unique(np.geomspace(2, last, int(1.5 * math.log2(last))).astype(np.intp))
    levels = []
    for band in np.split(power[:last], edges[:-1])[1:]:
        # A cycle is a line in the spectrum, far above its band's median.
        levels.append(band[band <= 9 * np.median(band)].mean())
    frequency = math.pi * (edges[:-1] + edges[1:] - 1) / (n * size)
    return Bands(frequency, np.array(levels), np.minimum(1.2 * np.diff(edges) + 0.5, MOST_FREEDOM / 2))
