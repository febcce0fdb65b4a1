"""What every fitted curve can answer."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from regapp.arrays import Floats, Mask
from regapp.data.block import PointBlock
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.expression.form import Form
from regapp.fitting.lens import Lens
from regapp.fitting.parameter import Parameter
from regapp.fitting.robustness import Robustness
from regapp.fitting.roots import crossings
from regapp.fitting.settings import ModelSettings
from regapp.fitting.statistics import Band, Noise, Statistics, band_of
from regapp.fitting.validation import Validation

Inputs = Sequence[Floats]

OCCUPANCY_BINS = 512


class Fit(ABC):
    """An immutable result. Its methods take x of any shape, or of shape (..., inputs) with several.

    `model` holds the settings as used, with Auto resolved. After a robust fit, `data` carries the
    final weights.
    """

    # Whether `noise` is at hand without a pass over the data.
    instant_noise = False
    # How many points the curve can be evaluated at in a moment.
    quick_queries = math.inf

    def __init__(self, model: ModelSettings, data: Dataset, robustness: "Robustness[Fit] | None" = None) -> None:
        self._model, self._data, self._robustness = model, data, robustness
        self.validation: Validation | None = None
        """What Auto chose from, if it did."""

    @property
    def model(self) -> ModelSettings:
        return self._model

    @property
    def data(self) -> Dataset:
        return self._data

    @property
    def robustness(self) -> "Robustness[Fit] | None":
        return self._robustness

    @abstractmethod
    def values(self, inputs: Inputs) -> Floats:
        """The curve at points given as one flat array per input."""

    @abstractmethod
    def _values_and_variance(self, inputs: Inputs) -> tuple[Floats, Floats]: ...

    @abstractmethod
    def _statistics(self) -> Statistics: ...

    def chosen_by(self, validation: Validation) -> Self:
        chosen = copy.copy(self)
        chosen.validation = validation
        return chosen

    def parameters_at(self, level: float) -> dict[str, Parameter]:
        """The fitted numbers by name, with intervals at this confidence level."""
        return {}

    def derived_at(self, level: float) -> dict[str, Parameter]:
        """Values that follow from the parameters, such as a half-life."""
        return {}

    @property
    def parameters(self) -> dict[str, Parameter]:
        return self.parameters_at(0.95)

    @property
    def derived(self) -> dict[str, Parameter]:
        return self.derived_at(0.95)

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences that belong beside the result."""
        return self.validation.notes if self.validation else ()

    def details(self) -> dict[str, Any]:
        """Keys of the JSON that only this kind of fit has."""
        return {}

    def forms(self) -> Iterator[Form]:
        """Ways to write the curve as one expression, the most familiar first. A local fit has none."""
        return iter(())

    def breaks(self) -> Floats | None:
        """Where the pieces meet, with both ends, if the curve is made of cubic pieces."""
        return None

    def components(self, inputs: Inputs) -> dict[str, Floats]:
        """The curves that add up to this one, by name."""
        return {}

    def lens(self, x: float) -> Lens | None:
        """How a local fit makes its value at x."""
        return None

    @property
    def n(self) -> int:
        """The number of points, with any that a robust fit gave no weight."""
        return self.robustness.plain.n if self.robustness else self.data.n

    @property
    def extents(self) -> Floats:
        """As Dataset.extents, with any points that a robust fit gave no weight."""
        return self.robustness.plain.extents if self.robustness else self.data.extents

    def _noise(self) -> Noise | None:
        return Noise.of(2 * self.statistics.cost, self.statistics.residual_df, self.data)

    def length_scale(self, axis: int = 0) -> float:
        """The shortest distance along an input over which the curve is expected to bend."""
        return float(np.ptp(self.data.extents[axis])) / 20 or 1.0

    @cached_property
    def statistics(self) -> Statistics:
        return replace(self._statistics(), n=self.n)

    @cached_property
    def noise(self) -> Noise | None:
        return self.robustness.noise if self.robustness else self._noise()

    def values_and_variance(self, inputs: Inputs) -> tuple[Floats, Floats]:
        """The curve, and its variance when the noise has a standard deviation of 1."""
        if self.robustness:
            return self.values(inputs), self.robustness.plain.values_and_variance(inputs)[1]
        return self._values_and_variance(inputs)

    def predict(self, x: ArrayLike) -> Floats:
        inputs, shape = self._inputs(x)
        return self.values(inputs).reshape(shape)

    def band(self, x: ArrayLike, level: float = 0.95) -> Band:
        inputs, shape = self._inputs(x)
        # The value that comes with the variance may differ from predict's in its last digits.
        band = self.band_at(inputs, level, self.noise)._replace(y=self.values(inputs))
        return Band(*(each.reshape(shape) for each in band))

    def band_at(self, inputs: Inputs, level: float, noise: Noise | None) -> Band:
        """The curve and its bands. During a drag, `noise` may be that of a fit of a moment ago."""
        return band_of(*self.values_and_variance(inputs), noise, level)

    def slope(self, x: ArrayLike, axis: int = 0) -> Floats:
        """The curve's derivative along one input, by a fourth-order difference."""
        inputs, shape = self._inputs(x)
        at = inputs[axis]
        # A power of two keeps x ± step exact.
        step = np.exp2(np.ceil(np.log2(np.maximum(self._slope_step(at, axis), np.spacing(np.abs(at))))))
        moved = [
            (at + np.array([[-2], [-1], [1], [2]]) * step).ravel() if index == axis else np.tile(values, 4)
            for index, values in enumerate(inputs)
        ]
        far_left, left, right, far_right = self.values(moved).reshape(4, -1)
        with np.errstate(all="ignore"):
            return np.reshape((8 * (right - left) - (far_right - far_left)) / (12 * step), shape)

    def _slope_step(self, x: Floats, axis: int) -> Floats | float:
        return self.length_scale(axis) / 1000

    def solve(self, y: float) -> Floats:
        """Every x in the data's range at which the curve equals y, ascending."""
        if len(self.data.names) > 1:
            raise FitError("Finding x from y needs a fit with one input.")
        return crossings(self.predict, y, self.landmarks(), self.data.y_span)

    def across(self, count: int, axis: int = 0) -> Floats:
        """Evenly spaced values over the range of one input."""
        return np.linspace(float(self.extents[axis, 0]), float(self.extents[axis, 1]), count)

    def landmarks(self) -> Floats:
        """Values across the first input's range, close enough to show every turn of the curve."""
        count = int(np.clip(4 * self.data.x_span / self.length_scale(), 2000, 200_000))
        return np.union1d(self.across(count), self.data.sample(2000).inputs[0])

    def supported(self, x: Floats, axis: int = 0) -> Mask:
        """Whether each value of one input lies within the data and near some of it."""
        low, high = self.data.extents[axis]
        occupied = np.sort(np.concatenate([_occupied(block, axis) for block in self.data.blocks]))
        after = np.minimum(np.searchsorted(occupied, x), len(occupied) - 1)
        distance = np.minimum(np.abs(occupied[after] - x), np.abs(occupied[after - 1] - x))
        return np.asarray((x >= low) & (x <= high) & (distance <= (high - low) * max(0.12, 1.5 / self.data.n)))

    def _inputs(self, x: ArrayLike) -> tuple[list[Floats], tuple[int, ...]]:
        values, count = np.asarray(x, float), len(self.data.names)
        if count == 1:
            return [values.ravel()], values.shape[:1] if values.shape[1:] == (1,) else values.shape
        if values.shape[-1:] != (count,):
            raise FitError(f"This fit has {count} inputs, so each point needs {count} values.")
        return list(values.reshape(-1, count).T), values.shape[:-1]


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
