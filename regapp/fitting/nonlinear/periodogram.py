"""The frequencies that stand out in a set of points."""

import numpy as np

from regapp.arrays import Floats
from regapp.progress import checkpoint

# Frequencies tried for each cycle across the data, so that no peak falls between two.
OVERSAMPLING = 6
MOST_CYCLES = 20_000
# Eight to a cycle at most, and a length that transforms quickly.
MOST_BINS = 5 << 15
PEAKS_KEPT = 8


def most_cycles(x: Floats) -> float:
    """How many cycles across their range the points could show: Nyquist's limit, at their closer spacings."""
    gaps = np.diff(np.unique(x))
    if not len(gaps):
        return 1.0
    return float(min(gaps.sum() / np.quantile(gaps, 0.25) / 2, 5 * len(gaps), MOST_CYCLES))


def strongest_cycles(x: Floats, residuals: Floats) -> Floats:
    """The highest peaks of the periodogram, strongest first, in cycles across the range of x."""
    span, most = float(np.ptp(x)) or 1.0, most_cycles(x)
    # Moving each point to the nearest of so many bins shifts no phase by more than a sixteenth of a cycle.
    bins = min(1 << int(np.ceil(np.log2(8 * most + 8))), MOST_BINS)
    binned = np.bincount(np.rint((x - x.min()) / span * bins).astype(np.intp), residuals - residuals.mean())
    # Single precision is enough to rank the peaks.
    scaled = (binned / (np.abs(binned).max() or 1.0)).astype(np.float32)
    checkpoint()
    power = np.abs(np.fft.rfft(scaled, bins * OVERSAMPLING)[: int(most * OVERSAMPLING) + 2])
    checkpoint()
    peaks = 1 + np.flatnonzero((power[1:-1] >= power[:-2]) & (power[1:-1] > power[2:]))
    if not len(peaks):
        return np.array([0.5])
    return peaks[np.argsort(-power[peaks], kind="stable")[:PEAKS_KEPT]] / OVERSAMPLING
