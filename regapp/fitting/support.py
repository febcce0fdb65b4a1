"""Where along an input a curve has data to stand on."""

import numpy as np

from regapp.arrays import Floats, Mask
from regapp.data.block import PointBlock
from regapp.data.dataset import Dataset

OCCUPANCY_BINS = 512


def is_near_data(data: Dataset, x: Floats, axis: int) -> Mask:
    low, high = data.extents[axis]
    occupied = np.sort(np.concatenate([_occupied(block, axis) for block in data.blocks]))
    after = np.minimum(np.searchsorted(occupied, x), len(occupied) - 1)
    distance = np.minimum(np.abs(occupied[after] - x), np.abs(occupied[after - 1] - x))
    return np.asarray((x >= low) & (x <= high) & (distance <= (high - low) * max(0.12, 1.5 / data.n)))


def _occupied(block: PointBlock, axis: int) -> Floats:
    """The centres of the narrow bins along an input that hold points."""
    low, high = block.whole.extents[axis]
    width = (high - low) / OCCUPANCY_BINS or 1.0

    def counted(x: Floats) -> Floats:
        return np.bincount(((x - low) / width + 0.5).astype(np.intp), minlength=OCCUPANCY_BINS + 1) * 1.0

    counts = block.whole.summary(
        ("occupancy", axis), lambda: np.sum([counted(each.inputs[axis]) for each in block.whole.pieces()], axis=0)
    )
    return np.asarray(low + width * np.flatnonzero(counts - counted(block.points.inputs[axis][block.removed])))
