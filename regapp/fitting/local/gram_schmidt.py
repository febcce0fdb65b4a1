"""Many local polynomials at once, under any kernel and with weights that span any range.

Each is built by Gram-Schmidt on Newton products through the distinct x nearest to its query, its
anchors. The products vanish exactly on the heaviest points, so the lightest ones still decide the
slope, as the formula says they must.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from regapp.arrays import Floats, Ints
from regapp.fitting.local.tree import Cover, Tree
from regapp.progress import checkpoint

# Arrays that fit the processor's cache make the many passes over them several times quicker.
ROWS_AT_ONCE = 2000


class Windows(NamedTuple):
    """The stand-ins that each of so many `queries` sees, in rows of 16. `owner` is each row's query."""

    queries: int
    owner: Ints
    cell_width: Floats
    """The width of the cell that each row stands for; 0 for raw points."""
    anchor: Floats
    offset: Floats
    """(16, rows), as are w and wy."""
    w: Floats
    wy: Floats

    def distances(self, origins: Floats) -> Floats:
        """From one place per query to each of its stand-ins."""
        return self.offset + (self.anchor - origins[self.owner])

    def total(self, values: Floats, by: Floats) -> Floats:
        """For each query, the sum of values × by."""
        return np.asarray(np.bincount(self.owner, np.einsum("ij,ij->j", values, by), self.queries), float)


class LocalPolynomials(NamedTuple):
    value: Floats
    leverage: Floats
    """That of a point of weight 1 where the kernel is 1."""
    influence: Floats | None
    """A stand-in's share in the value is this × kernel × w."""


def batches(trees: Sequence[Tree], covers: Sequence[Cover], count: int) -> Iterator[tuple[slice, Windows]]:
    """The windows of `count` queries, a few at a time, given each tree's cover."""
    parts = 1 + sum(len(cover[0]) for cover in covers) // ROWS_AT_ONCE
    for first, stop in itertools.pairwise(np.unique(np.arange(parts + 1) * count // parts).tolist()):
        checkpoint()
        found = []
        for tree, (owner, levels, cells) in zip(trees, covers, strict=True):
            chosen = np.flatnonzero((owner >= first) & (owner < stop))
            anchor, offset, (w, wy) = tree.rows(levels[chosen], cells[chosen], channels=2)
            width = np.where(levels[chosen] > 0, offset[:, -1] - offset[:, 0], 0)
            found.append((owner[chosen] - first, width, anchor, offset.T, w.T, wy.T))
        joined = (np.ascontiguousarray(np.concatenate(each, axis=-1)) for each in zip(*found, strict=True))
        yield slice(first, stop), Windows(stop - first, *joined)


def solve(
    windows: Windows, kernel: Floats, anchors: Floats, at: Floats, unit: Floats, with_influence: bool
) -> LocalPolynomials:
    """Polynomials of degree len(anchors) − 1, each read at `at`. `unit` is about the width of each window."""
    owner, total, degree = windows.owner, windows.total, len(anchors) - 1
    # Scaling the weights keeps the lightest of them clear of underflow.
    weight = total(kernel, windows.w)
    kernel = kernel * (1 / weight)[owner]
    value = total(kernel, windows.wy)
    kw, kwy = kernel * windows.w, kernel * windows.wy
    kwy -= kw * value[owner]

    influence = np.ones_like(kw) if with_influence else None
    leverage = np.ones(windows.queries)
    product: Floats = np.ones(1)
    product_at_query: Floats = np.ones(windows.queries)
    basis: list[tuple[Floats, Floats, Floats, Floats]] = []
    for k in range(degree):
        factor = windows.distances(anchors[k])
        factor *= (1 / unit)[owner]
        np.clip(factor, -2, 2, out=factor)
        product = product * factor if k else factor
        product_at_query = product_at_query * (at - anchors[k]) / unit
        mean = total(kw, product)
        shape, at_query = product - mean[owner], product_at_query - mean
        for earlier, weighted, earlier_at_query, norm in basis:
            overlap = total(weighted, shape) / norm
            shape -= overlap[owner] * earlier
            at_query -= overlap * earlier_at_query
        weighted = kw * shape
        norm = total(weighted, shape)
        coefficient = total(kwy, shape) / norm
        value += coefficient * at_query
        if k + 1 < degree:
            kwy -= weighted * coefficient[owner]
            basis.append((shape, weighted, at_query, norm))
        leverage += at_query / norm * at_query
        if influence is not None:
            influence += shape * (at_query / norm)[owner]
    if influence is not None:
        influence *= (1 / weight)[owner]
    return LocalPolynomials(value, leverage / weight, influence)
