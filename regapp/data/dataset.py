"""The points that a model is fitted to."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from regapp.arrays import Floats, Ints
from regapp.caching import cached_property
from regapp.data.block import PointBlock, Points
from regapp.errors import FitError

# Squares and products of values within these bounds neither overflow nor vanish.
LARGEST = 1e100
SMALLEST_SPREAD = 1e-100


class Dataset:
    """Immutable points, which keep the summaries that make refits fast.

    x has shape (n,) or (n, inputs). Weights are relative precisions, 1/σ²; rows of weight 0 are
    left out. `names` name the inputs, for terms and coefficient tables.

    `sd` gives known standard deviations of y in place of weights, and `sd_x` those of x.
    """

    blocks: tuple[PointBlock, ...]
    names: tuple[str, ...]
    has_known_sd: bool
    """Whether the weights are 1/σ² of standard deviations that are to be taken as they are."""

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        weights: ArrayLike | None = None,
        names: Sequence[str] = (),
        *,
        sd: ArrayLike | None = None,
        sd_x: ArrayLike | None = None,
    ) -> None:
        if sd is not None and weights is not None:
            raise FitError("Give weights or standard deviations, not both.")
        self._hold((PointBlock(_copied(x, y, weights, sd, sd_x)),), names, sd is not None)

    @classmethod
    def of(cls, *blocks: PointBlock, names: Sequence[str] = (), has_known_sd: bool = False) -> "Dataset":
        """A dataset that shares the arrays and summaries of these blocks."""
        dataset = cls.__new__(cls)
        dataset._hold(blocks, names, has_known_sd)
        return dataset

    def holding(self, *blocks: PointBlock) -> "Dataset":
        """Other points, with the same names and the same meaning of their weights."""
        return Dataset.of(*blocks, names=self.names, has_known_sd=self.has_known_sd)

    def _hold(self, blocks: Sequence[PointBlock], names: Sequence[str], has_known_sd: bool) -> None:
        self.has_known_sd = has_known_sd
        count = len(blocks[0].points.inputs)
        if names and len(names) != count:
            raise FitError(f"There are {count} inputs but {len(names)} names.")
        self.blocks = tuple(block for block in blocks if block.n) or (blocks[0],)
        self.names = tuple(names) or (("x",) if count == 1 else tuple(f"x{i + 1}" for i in range(count)))
        for name, (low, high) in zip((*self.names, "y"), self.extents if self.n else (), strict=False):
            if not (np.isfinite(low) and np.isfinite(high)):
                raise FitError(f"{name} holds a value that is not a finite number.")
            if max(-low, high) > LARGEST:
                raise FitError(f"{name} has values beyond the limit of ±{LARGEST:g}. Rescale it.")
            if 0 < high - low < SMALLEST_SPREAD:
                raise FitError(f"{name} varies by less than the limit of {SMALLEST_SPREAD:g}. Rescale it.")

    @property
    def n(self) -> int:
        return sum(block.n for block in self.blocks)

    def __len__(self) -> int:
        return self.n

    @property
    def x(self) -> Floats:
        inputs = self.points.inputs
        return _read_only(inputs[0]) if len(inputs) == 1 else np.column_stack(inputs)

    @property
    def y(self) -> Floats:
        return _read_only(self.points.y)

    @property
    def weighted(self) -> bool:
        return self.blocks[0].points.weights is not None

    @property
    def has_x_errors(self) -> bool:
        return self.blocks[0].points.sd_x is not None

    @property
    def weight(self) -> float:
        return sum(block.weight for block in self.blocks)

    @cached_property
    def extents(self) -> Floats:
        """(inputs + 1, 2): the least and greatest value of each input, then of y."""
        each = np.array([block.extents for block in self.blocks])
        return np.column_stack([each[:, :, 0].min(axis=0), each[:, :, 1].max(axis=0)])

    @property
    def x_range(self) -> tuple[float, float]:
        return float(self.extents[0, 0]), float(self.extents[0, 1])

    @property
    def x_span(self) -> float:
        return float(np.ptp(self.extents[0]))

    @property
    def y_span(self) -> float:
        return float(np.ptp(self.extents[-1]))

    @property
    def is_compact(self) -> bool:
        return len(self.blocks) == 1 and self.blocks[0].parent is None

    @property
    def points(self) -> Points:
        """All the points in one set of arrays: a copy unless the dataset is compact."""
        if self.is_compact:
            return self.blocks[0].points
        # Piece by piece, so that the copying can be cancelled.
        inputs, y = tuple(np.empty(self.n) for _ in self.names), np.empty(self.n)
        weights, sd_x = (np.empty(self.n) if is_there else None for is_there in (self.weighted, self.has_x_errors))
        start = 0
        for piece in self.pieces(1 << 17):
            parts = (*piece.inputs, piece.y, piece.each_weight, piece.sd_x)
            for whole, part in zip((*inputs, y, weights, sd_x), parts, strict=True):
                if whole is not None:
                    whole[start : start + len(piece.y)] = part
            start += len(piece.y)
        return Points(inputs, y, weights, sd_x)

    def compacted(self) -> "Dataset":
        return self if self.is_compact else self.holding(PointBlock(self.points))

    def pieces(self, size: int = 32_768) -> Iterator[Points]:
        return (piece for block in self.blocks for piece in block.pieces(size))

    def without(self, block: PointBlock, rows: Ints) -> "Dataset":
        blocks = (each.without(rows) if each is block else each for each in self.blocks)
        return self.holding(*blocks)

    def sample(self, count: int) -> Points:
        """About `count` points at even steps through the rows."""
        step = max(1, self.n // count)
        taken = [
            block.points.take(np.setdiff1d(np.arange(0, len(block.points.y), step), block.removed))
            for block in self.blocks
        ]
        return Dataset.of(*map(PointBlock, taken)).points


def _read_only(values: Floats) -> Floats:
    view = values.view()
    view.flags.writeable = False
    return view


def _copied(
    x: ArrayLike, y: ArrayLike, weights: ArrayLike | None, sd: ArrayLike | None, sd_x: ArrayLike | None
) -> Points:
    inputs, outputs = _floats(x), _floats(y)
    if outputs.ndim != 1 or inputs.ndim not in (1, 2) or inputs.shape[1:] == (0,):
        raise FitError("x must have shape (n,) or (n, inputs), and y shape (n,).")
    if len(inputs) != len(outputs):
        raise FitError(f"x has {len(inputs):,} values but y has {len(outputs):,}.")
    points = Points(tuple(inputs.T) if inputs.ndim == 2 else (inputs,), outputs)
    if sd_x is not None:
        points = points._replace(sd_x=_deviations(sd_x, len(outputs), least=0))
    if sd is not None:
        return points._replace(weights=_deviations(sd, len(outputs), least=LARGEST**-0.5) ** -2)
    if weights is None:
        return points
    precisions = _floats(weights)
    if precisions.shape != outputs.shape:
        raise FitError("There must be one weight for each point.")
    if not ((precisions == 0) | ((precisions >= 1 / LARGEST) & (precisions <= LARGEST))).all():
        raise FitError(f"Each weight must be 0 or a number from {1 / LARGEST:g} to {LARGEST:g}.")
    return points._replace(weights=precisions).take(precisions > 0)


def _floats(values: ArrayLike) -> Floats:
    try:
        if np.asarray(values).dtype.kind not in "cmM":
            return np.asarray(np.ma.filled(np.ma.array(values, dtype=float, copy=True, order="F"), np.nan), float)
    except (TypeError, ValueError):
        pass
    raise FitError("x, y and the weights must be arrays of real numbers.")


def _deviations(values: ArrayLike, count: int, least: float) -> Floats:
    sd = _floats(values)
    if sd.shape not in ((), (count,)):
        raise FitError("There must be one standard deviation for each point, or one for all.")
    if not ((sd >= least) & (sd <= LARGEST**0.5)).all():
        raise FitError(f"Each standard deviation must be a number from {least:g} to {LARGEST**0.5:g}.")
    return np.broadcast_to(sd, count).copy()
