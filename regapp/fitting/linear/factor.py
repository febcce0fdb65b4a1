"""Reduces any number of points to the triangle R of [Φ | y] = QR: the least-squares core.

Each slab of rows keeps its own share, so an edit recomputes one slab. Large, well-conditioned
problems sum the slabs' Gram matrices, which is several times faster than QR and there as accurate.
"""

import numpy as np

from regapp.arrays import Floats
from regapp.data.block import PointBlock, Points
from regapp.data.dataset import Dataset
from regapp.fitting.linear.features import Features
from regapp.progress import checkpoint

GRAM_FROM_ROWS = 20_000
# A Gram matrix squares the condition number: this leaves about ten digits at worst.
GRAM_CONDITION = 2e3


def factor(data: Dataset, features: Features, offset: float) -> Floats:
    """R, square, for the weighted columns [features | y − offset]. It holds NaN if they do."""
    with np.errstate(all="ignore"):
        return _triangle(np.vstack([_block_factor(block, features, offset) for block in data.blocks]))


def condition(triangle: Floats) -> float:
    """The condition number once each column is scaled to unit length."""
    with np.errstate(all="ignore"):
        scaled = triangle / np.linalg.norm(triangle, axis=0)
        return float(np.linalg.cond(scaled)) if np.isfinite(scaled).all() else np.inf


def _block_factor(block: PointBlock, features: Features, offset: float) -> Floats:
    def build() -> Floats:
        if block.n >= GRAM_FROM_ROWS:
            try:
                triangle = np.linalg.cholesky(_shares(block, features, offset, gram=True).sum(axis=0)).T
                if condition(triangle) < GRAM_CONDITION:
                    return triangle
            except np.linalg.LinAlgError:
                pass
        return _triangle(_shares(block, features, offset, gram=False).reshape(-1, features.size + 1))

    return block.summary(("factor", features, offset), build)


def _shares(block: PointBlock, features: Features, offset: float, gram: bool) -> Floats:
    """(slabs, size + 1, size + 1): each slab's Gram matrix or triangle."""
    rows, slab = len(block.points.y), max(8192, 256 * features.size)
    known: dict[int, tuple[bytes, Floats]] = block.whole.summary(("slabs", features, offset, gram), dict)
    starts = range(0, rows, slab)
    cuts = np.searchsorted(block.removed, [*starts, rows]).tolist()
    shares = []
    for index, start in enumerate(starts):
        removed = block.removed[cuts[index] : cuts[index + 1]].tobytes()
        if (entry := known.get(start)) is None or entry[0] != removed:
            checkpoint(start / rows)
            design = _design(block.piece(slice(start, start + slab)), features, offset)
            entry = known[start] = removed, design @ design.T if gram else _triangle(design.T)
        shares.append(entry[1])
    return np.array(shares)


def _design(points: Points, features: Features, offset: float) -> Floats:
    design = np.empty((features.size + 1, len(points.y)))
    features.fill(points.inputs, design[:-1])
    np.subtract(points.y, offset, out=design[-1])
    if points.weights is not None:
        design *= np.sqrt(points.weights)
    return design


def _triangle(rows: Floats) -> Floats:
    size = rows.shape[1]
    triangle = np.zeros((size, size))
    triangle[: len(rows)] = np.linalg.qr(rows, mode="r")
    return triangle
