"""Puts very many numbers in order."""

import math

import numpy as np

from regapp.arrays import Floats, Ints, chunks, runs

# With fewer values, a stable argsort is as quick.
LEAST_PACKED = 2000


def ascending(x: Floats) -> tuple[Ints, Floats]:
    """np.argsort(x, kind="stable"), and x in that order.

    Sorting integers is several times quicker than argsort, so each value's row number rides in the low
    bits of an integer whose high bits are the value, rounded. The few that rounding left out of order
    are then sorted again.
    """
    low, spread = (float(x.min()), float(x.max()) - float(x.min())) if len(x) >= LEAST_PACKED else (0.0, 0.0)
    if not 1e-200 < spread < math.inf:
        order = np.argsort(x, kind="stable")
        return order, x.take(order)

    row_bits = len(x).bit_length()
    row_mask, scale = (1 << row_bits) - 1, 2.0 ** (62 - row_bits) / spread
    keys = np.empty(len(x), np.int64)
    for rows in chunks(len(x)):
        keys[rows] = ((x[rows] - low) * scale).astype(np.int64) << row_bits | np.arange(rows.start, rows.stop)
    keys.sort()
    order = keys & row_mask
    ordered = x.take(order)

    mixed = np.unique(keys[np.flatnonzero(ordered[1:] < ordered[:-1])] & ~row_mask)
    first = np.searchsorted(keys, mixed)
    places = runs(first, np.searchsorted(keys, mixed | row_mask, side="right") - first)
    mended = places[np.argsort(ordered[places], kind="stable")]
    order[places], ordered[places] = order[mended], ordered[mended]
    return order, ordered
