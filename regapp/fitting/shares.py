"""Each point's share in a sum of a local fit's values, which gives the error of a slope or an area."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regapp.arrays import Floats, Ints, chunks
from regapp.data.dataset import Dataset
from regapp.fitting.combination import Combination
from regapp.fitting.noise.noise import Noise

# Points far closer together than the window is wide act as one. This many bins leave errors of about 1 %.
BINS_PER_DF = 8
LEAST_BINS, MOST_BINS = 100, 200_000
ELEMENTS_AT_ONCE = 200_000
# In a gap the curve passes through the nearest points, however little they weigh. They get at least this much.
LEAST_CLOSENESS = 1e-10


class Kernel(NamedTuple):
    """A point at a distance d from x has the weight shape(d / reach(x)), and none beyond reach(x)."""

    reach: Callable[[Floats], Floats]
    shape: Callable[[Floats], Floats]


class MergedPoints(NamedTuple):
    """Neighbouring points merged, ascending: their mean x and y, total weight and number."""

    x: Floats
    y: Floats
    weight: Floats
    points: Floats

    @classmethod
    def of(cls, data: Dataset, effective_df: float) -> "MergedPoints":
        count = int(np.clip(BINS_PER_DF * effective_df, LEAST_BINS, MOST_BINS))
        low, high = data.x_range
        # Edges at even steps suit a window of fixed width, and edges at the points one of a fixed count.
        sample = np.sort(data.sample(20 * count).inputs[0])
        at_points = sample[:: max(1, len(sample) // count)]
        # An x that many points share gets a bin to itself.
        below_ties = np.nextafter(at_points[1:][at_points[1:] == at_points[:-1]], -np.inf)
        edges = np.unique(np.concatenate([np.linspace(low, high, count), at_points, below_ties]))
        sums = np.zeros((4, len(edges) + 1))
        for piece in data.pieces(1 << 18):
            x, w = piece.inputs[0], piece.each_weight
            index = np.searchsorted(edges, x)
            sums += [np.bincount(index, each, len(edges) + 1) for each in (w * (x - low), w * piece.y, w, None)]
        weighted_x, weighted_y, weight, points = sums[:, sums[3] > 0]
        return cls(low + weighted_x / weight, weighted_y / weight, weight, points)


def combined_variance(
    combination: Combination, kernel: Kernel, degree: int, bins: MergedPoints, noise: Noise
) -> Floats:
    """The variance of each sum, in units of noise.sd²."""
    x, factors = combination.inputs[0], combination.factors
    usable = np.isfinite(x).all(axis=1)
    variance = np.full(len(x), np.nan)
    if not usable.any():
        return variance
    x, factors = x[usable], factors[usable]
    reach = kernel.reach(x.ravel()).reshape(x.shape)
    first, stop = _windows(bins.x, x, reach, degree)
    length = int((stop - first).max())
    start = first.min(axis=1, keepdims=True)
    width = int((first - start).max()) + length
    bin_variance = noise.relative_variance([bins.x], bins.y) / bins.weight

    found = np.empty(len(x))
    for sums in chunks(len(x), max(1, ELEMENTS_AT_ONCE // max(length * x.shape[1], width))):
        total = np.zeros((sums.stop - sums.start, width))
        for terms in chunks(x.shape[1], max(1, ELEMENTS_AT_ONCE // length)):
            index = first[sums, terms, None] + np.arange(length)
            shares = _shares(x[sums, terms], reach[sums, terms], index, kernel, degree, bins)
            cells = index - start[sums, None] + width * np.arange(len(total))[:, None, None]
            total += np.bincount(cells.ravel(), (shares * factors[sums, terms, None]).ravel(), total.size).reshape(
                total.shape
            )
        covered = np.minimum(start[sums] + np.arange(width), len(bins.x) - 1)
        found[sums] = np.vecdot(total**2, bin_variance[covered])
        if noise.correlation:
            found[sums] *= noise.correlation.inflation(_neighbours(total, bins.points[covered]))
    variance[usable] = found
    return variance


def _windows(places: Floats, x: Floats, reach: Floats, degree: int) -> tuple[Ints, Ints]:
    """The bins in reach of each x, and at least as many on either side as the polynomial needs."""
    after = np.searchsorted(places, x)
    first = np.minimum(np.searchsorted(places, x - reach), after - degree - 1)
    stop = np.maximum(np.searchsorted(places, x + reach), after + degree + 1)
    return np.maximum(first, 0), np.minimum(stop, len(places))


def _shares(x: Floats, reach: Floats, index: Ints, kernel: Kernel, degree: int, bins: MergedPoints) -> Floats:
    """Each of these bins' share in the local polynomial's value at x, by Gram-Schmidt."""
    exists = index < len(bins.x)
    index = np.minimum(index, len(bins.x) - 1)
    distances = np.where(exists, np.abs(bins.x[index] - x[..., None]), np.inf)
    nearest = np.argsort(distances, axis=-1)[..., : degree + 1]
    # Powers of the distance from the nearest bin keep their digits also far from the data.
    origin = np.take_along_axis(bins.x[index], nearest[..., :1], axis=-1)
    with np.errstate(all="ignore"):
        closeness = kernel.shape(distances / reach[..., None])
        closeness = np.nan_to_num(closeness / closeness.max(axis=-1, keepdims=True))
        needed = np.maximum(np.take_along_axis(closeness, nearest, axis=-1), LEAST_CLOSENESS)
        np.put_along_axis(closeness, nearest, needed, axis=-1)
        weights = closeness * bins.weight[index] * exists
        weights /= weights.sum(axis=-1, keepdims=True)
        offsets, own_offset = (bins.x[index] - origin) / reach[..., None], (x[..., None] - origin) / reach[..., None]
        shares = np.zeros(index.shape)
        basis: list[tuple[Floats, Floats]] = []
        for power in range(degree + 1):
            values, at_x = offsets**power, own_offset**power
            for earlier, earlier_at_x in basis:
                overlap = np.vecdot(weights * earlier, values)[..., None]
                values, at_x = values - overlap * earlier, at_x - overlap * earlier_at_x
            norm = np.sqrt(np.vecdot(weights, values**2))[..., None]
            basis.append((values / norm, at_x / norm))
            shares += weights * basis[-1][0] * basis[-1][1]
    return shares


def _neighbours(shares: Floats, points: Floats) -> Floats:
    """How many neighbouring points, in effect, pull each sum the same way."""
    with np.errstate(all="ignore"):
        lobes = [np.maximum(sign * shares, 0).sum(axis=1) for sign in (1, -1)]
        # Where two lobes oppose each other, as for a slope, a slow drift cancels, and one lobe is what counts.
        return np.asarray(np.maximum(*lobes) ** 2 / (shares**2 / points).sum(axis=1))
