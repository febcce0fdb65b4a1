"""Large data with one input as a few sums in equal bins of x. One pass serves every curve that Auto tries."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regapp.arrays import Floats, Ints
from regapp.caching import cached_property
from regapp.data.block import PointBlock, Points
from regapp.data.dataset import Dataset

MOST_BINS = 32_768
# As a variance, in squared bin widths. Below it, a bin's points share one x but for rounding.
LEAST_SPREAD = 1e-9


class Nodes(NamedTuple):
    """Weighted points that stand for `members` points each, whose squares about the node add up to `leftover`."""

    data: Dataset
    members: Floats
    leftover: Floats


@dataclass(frozen=True, eq=False)
class Bins:
    """With u a point's distance from its bin's middle in bin widths, and y taken from `centre`."""

    low: float
    width: float
    centre: float
    sums: Floats
    """(7, bins): the count, then Σw, Σwu, Σwu², Σwy, Σwuy and Σwy²."""

    def __len__(self) -> int:
        return len(self.sums[0])

    def index_of(self, x: Floats) -> Ints:
        return np.minimum(((x - self.low) / self.width).astype(np.intp), len(self) - 1)

    @cached_property
    def coarser(self) -> "Bins":
        """Half as many bins."""
        count, w, wu, wuu, wy, wuy, wyy = self.sums.reshape(7, -1, 2)
        shift = np.array([-0.25, 0.25])
        moved = count, w, wu / 2 + shift * w, wuu / 4 + shift * wu + w / 16, wy, wuy / 2 + shift * wy, wyy
        return Bins(self.low, 2 * self.width, self.centre, np.array([each[:, 0] + each[:, 1] for each in moved]))

    def nodes(self, data: Dataset) -> Nodes:
        """Two on each bin's own line, a standard deviation either side of its mean x; one where x has no spread."""
        occupied = np.flatnonzero(self.sums[0])
        count, w, wu, wuu, wy, wuy, wyy = self.sums[:, occupied]
        u, y = wu / w, wy / w
        has_spread = wuu / w - u**2 > LEAST_SPREAD
        variance = np.where(has_spread, wuu / w - u**2, 0)
        slope = np.divide(wuy / w - u * y, variance, out=np.zeros(len(w)), where=has_spread)
        leftover = np.maximum(wyy - w * (y**2 + slope**2 * variance), 0)

        parts = 1 + has_spread
        own = np.repeat(np.arange(len(w)), parts)
        step = np.sqrt(variance[own]) * np.where(np.diff(own, prepend=-1), -1, 1)
        x = self.low + self.width * (occupied[own] + 0.5 + u[own] + step)
        points = Points((x,), self.centre + y[own] + slope[own] * step, (w / parts)[own])
        return Nodes(data.holding(PointBlock(points)), (count / parts)[own], (leftover / parts)[own])


def bins_of(data: Dataset) -> Bins:
    """A power of two of them, with 2 or more points to a bin on average. x must have more than one value."""
    return data.blocks[0].summary("auto bins", lambda: _summed(data)) if len(data.blocks) == 1 else _summed(data)


def _summed(data: Dataset) -> Bins:
    count = min(MOST_BINS, 1 << (data.n.bit_length() - 2))
    centre = float(np.clip(data.blocks[0].whole.typical_y, *data.extents[-1]))
    bins = Bins(data.x_range[0], data.x_span / count, centre, np.zeros((7, count)))
    for piece in data.pieces(1 << 17):
        index, y, w = bins.index_of(piece.inputs[0]), piece.y - centre, piece.weights
        u = (piece.inputs[0] - bins.low) / bins.width - index - 0.5
        wu, wy = (u, y) if w is None else (w * u, w * y)
        counts = np.bincount(index, minlength=count)
        bins.sums[0] += counts
        bins.sums[1] += counts if w is None else np.bincount(index, w, count)
        for total, values in zip(bins.sums[2:], (wu, wu * u, wy, wu * y, wy * y), strict=True):
            total += np.bincount(index, values, count)
    return bins
