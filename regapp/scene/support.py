"""Where along an axis a curve has data near it."""

import numpy as np

from regapp.arrays import Floats, Mask
from regapp.data.block import PointBlock
from regapp.data.dataset import Dataset

# Data is near within this share of its span, or within so many of its average gaps if that is more.
NEAR_SHARE, NEAR_GAPS = 0.12, 1.5
# Up to this many distinct values may be a designed series, such as dilutions.
MOST_LEVELS = 24
# Larger blocks are counted in bins, which are kept from one fit to the next.
MOST_SORTED, BINS = 5000, 512


def supported(data: Dataset, axis: int, x: Floats, log: bool) -> Mask:
    """Whether each x lies within the data and near some of it, as distances look on a linear or `log` axis."""
    low, high = data.extents[axis]
    inside: Mask = (x >= low) & (x <= high)
    levels = _levels(data, axis, log)
    if not _has_hole(levels) or (not log and _is_dilution_series(data, axis, levels)):
        return inside
    places = np.log10(x) if log else x
    after = np.minimum(np.searchsorted(levels, places), len(levels) - 1)
    distance = np.minimum(np.abs(levels[after] - places), np.abs(levels[after - 1] - places))
    return np.asarray(inside & (distance <= _reach(levels)))


def _reach(levels: Floats) -> float:
    return float(levels[-1] - levels[0]) * max(NEAR_SHARE, NEAR_GAPS / len(levels))


def _has_hole(levels: Floats) -> bool:
    return len(levels) > 1 and bool(np.diff(levels).max() > 2 * _reach(levels))


def _is_dilution_series(data: Dataset, axis: int, levels: Floats) -> bool:
    """Whether a few values, with perhaps a blank, are spread evenly enough by ratio."""
    if len(levels) > MOST_LEVELS or levels[0] < 0:
        return False
    logs = _levels(data, axis, log=True)
    return not _has_hole(logs) and bool(10 ** logs[0] - levels[0] <= _reach(levels))


def _levels(data: Dataset, axis: int, log: bool) -> Floats:
    """The distinct values of an input, or their logs, in order. Replicates count once."""
    return np.unique(np.concatenate([_occupied(block, axis, log) for block in data.blocks]))


def _occupied(block: PointBlock, axis: int, log: bool) -> Floats:
    def placed(x: Floats) -> Floats:
        return np.log10(x[x > 0]) if log else x

    x, whole = block.points.inputs[axis], block.whole
    if len(x) <= MOST_SORTED:
        return placed(np.delete(x, block.removed) if len(block.removed) else x)
    low, high = whole.extents[axis]
    if log:
        if high <= 0:
            return np.empty(0)
        low, high = np.log10([whole.summary(("least positive", axis), lambda: x.min(where=x > 0, initial=high)), high])
    width = (high - low) / BINS or 1.0

    def counted(values: Floats) -> Floats:
        return np.bincount(((placed(values) - low) / width + 0.5).astype(np.intp), minlength=BINS + 1) * 1.0

    counts = whole.summary(
        ("occupied bins", axis, log), lambda: np.sum([counted(each.inputs[axis]) for each in whole.pieces()], axis=0)
    )
    return np.asarray(low + width * np.flatnonzero(counts - counted(x[block.removed])))
