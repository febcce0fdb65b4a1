"""A run of points with the summaries that fits have made of it."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from regapp.arrays import NO_ROWS, Floats, Ints, Mask, chunks, union
from regapp.caching import cached_property

T = TypeVar("T")

SUMMARIES_KEPT = 48


class Points(NamedTuple):
    """One array per input, then y and the weights (None when all are equal) and any standard deviations of x."""

    inputs: tuple[Floats, ...]
    y: Floats
    weights: Floats | None = None
    sd_x: Floats | None = None

    def take(self, rows: slice | Ints | Mask) -> "Points":
        def taken(values: Floats) -> Floats:
            # For row numbers, take is several times quicker than indexing.
            return values.take(rows) if isinstance(rows, np.ndarray) and rows.dtype != bool else values[rows]

        weights, sd_x = (None if each is None else taken(each) for each in (self.weights, self.sd_x))
        return Points(tuple(map(taken, self.inputs)), taken(self.y), weights, sd_x)

    @property
    def each_weight(self) -> Floats:
        return np.broadcast_to(1.0, self.y.shape) if self.weights is None else self.weights


@dataclass(frozen=True, eq=False)
class PointBlock:
    """`points` without the rows in `removed` (ascending).

    A block with removals shares its arrays with `parent` and patches the parent's summaries, so
    removing a point costs far less than a pass over the data.
    """

    points: Points
    removed: Ints = field(default_factory=lambda: NO_ROWS)
    parent: "PointBlock | None" = None
    summaries: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @property
    def whole(self) -> "PointBlock":
        return self.parent or self

    @property
    def n(self) -> int:
        return len(self.points.y) - len(self.removed)

    def without(self, rows: Ints) -> "PointBlock":
        return PointBlock(self.points, union(self.removed, rows), self.whole) if len(rows) else self

    def summary(self, key: Hashable, build: Callable[[], T]) -> T:
        found = self.summaries.get(key)
        if found is None:
            found = build()
        self.summaries.pop(key, None)
        self.summaries[key] = found
        for oldest in list(self.summaries)[:-SUMMARIES_KEPT]:
            self.summaries.pop(oldest, None)
        return cast(T, found)

    def removed_in(self, rows: slice) -> Ints:
        first, last = np.searchsorted(self.removed, (rows.start, rows.stop))
        return self.removed[first:last]

    def piece(self, rows: slice) -> Points:
        if not len(gone := self.removed_in(rows)):
            return self.points.take(rows)
        piece = self.points.take(rows)
        kept = np.ones(len(piece.y), bool)
        kept[gone - rows.start] = False
        return piece.take(kept)

    def pieces(self, size: int = 32_768) -> Iterator[Points]:
        return (self.piece(rows) for rows in chunks(len(self.points.y), size))

    @cached_property
    def extents(self) -> Floats:
        """(inputs + 1, 2): the least and greatest value of each input, then of y."""
        extents = np.empty((len(self.points.inputs) + 1, 2))
        for index, values in enumerate((*self.points.inputs, self.points.y)):
            if self.parent and not np.isin(self.parent.extents[index], values[self.removed]).any():
                extents[index] = self.parent.extents[index]
                continue
            kept = np.split(values, self.removed)
            kept[1:] = [run[1:] for run in kept[1:]]
            extents[index, 0] = min(run.min(initial=np.inf) for run in kept)
            extents[index, 1] = max(run.max(initial=-np.inf) for run in kept)
        return extents

    @cached_property
    def weight(self) -> float:
        if self.points.weights is None:
            return float(self.n)
        if self.parent:
            gone = float(self.points.weights[self.removed].sum())
            if gone < self.parent.weight / 2:
                return self.parent.weight - gone
        return sum(float(piece.each_weight.sum()) for piece in self.pieces())

    @cached_property
    def typical_y(self) -> float:
        """A value in the thick of y. Fits subtract it, so that a large offset costs no digits."""
        sample = np.sort(self.points.y[:: max(1, len(self.points.y) // 101)])
        return float(sample[len(sample) // 2])
