"""What every fitted curve can answer."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from regapp.arrays import Floats
from regapp.caching import cached_property
from regapp.data.block import Points
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.expression.form import Form
from regapp.fitting.combination import Combination, Estimates
from regapp.fitting.lens import Lens
from regapp.fitting.noise.correlation import LEAST_POINTS
from regapp.fitting.noise.diagnosis import Residuals, diagnose
from regapp.fitting.noise.noise import Noise
from regapp.fitting.noise.order import Arranged, arranged
from regapp.fitting.noise.weights import inverse_weight
from regapp.fitting.parameter import Parameter
from regapp.fitting.reading_off import Extremum, SlopeBand, beyond, difference, extrema_of, integral
from regapp.fitting.robustness import EFFICIENCY, Robustness
from regapp.fitting.roots import crossings, stretch_ends
from regapp.fitting.settings import ModelSettings
from regapp.fitting.statistics import LEAST_FREEDOM, Band, Statistics
from regapp.fitting.validation import Validation

Inputs = Sequence[Floats]


class Fit(ABC):
    """An immutable result. Its methods take x of any shape, or of shape (..., inputs) with several.

    `model` holds the settings as used, with Auto resolved. After a robust fit, `data` carries the
    final weights. Subclasses build on ParametricFit or SmootherFit, which work out the errors.
    """

    is_smoother = False
    # How many points the curve can be evaluated at in a moment.
    quick_queries = math.inf
    why_no_noise = "The points are too few to give any uncertainty."
    _surveyed_band: tuple[float, Band] | None = None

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
    def values_and_variance(self, inputs: Inputs) -> tuple[Floats, Floats]:
        """The curve, and its variance under plain noise with a standard deviation of 1 at weight 1."""

    @abstractmethod
    def _curve_estimates(self, inputs: Inputs, level: float, noise: Noise) -> Estimates: ...

    @abstractmethod
    def _combined_estimates(self, combination: Combination, level: float, noise: Noise) -> Estimates: ...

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
        """Sentences that belong beside the result. They may take a pass over the data."""
        notes = self.validation.notes if self.validation else ()
        if self.data.has_known_sd:
            notes += self.statistics.mismatch_notes()
        return notes + (self.noise.notes if self.noise else ())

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

    def weighted_residuals(self, points: Points) -> Floats:
        """Each on the scale of a point of weight 1. They are worked out in place, as they may be millions."""
        residuals = self.values(points.inputs)
        np.subtract(points.y, residuals, out=residuals)
        if points.weights is not None:
            residuals *= np.sqrt(points.weights)
        return residuals

    def is_quicker_in_order(self, count: int) -> bool:
        """Whether to sort very many x before asking for the curve at `count` of them at a time."""
        return False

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

    @property
    def plain_data(self) -> Dataset:
        """The points under the weights that they had before any robust reweighting."""
        return self.robustness.plain.data if self.robustness else self.data

    def length_scale(self, axis: int = 0) -> float:
        """The shortest distance along an input over which the curve is expected to bend."""
        return float(np.ptp(self.data.extents[axis])) / 20 or 1.0

    @cached_property
    def statistics(self) -> Statistics:
        statistics = self._statistics()
        return statistics.under_robust(self.n) if self.robustness else statistics

    def _sums(self) -> tuple[float, float, float]:
        """The residual sum of squares, then the effective and the residual degrees of freedom."""
        return self.statistics.rss, self.statistics.effective_df, self.statistics.residual_df

    def _freedom(self) -> float:
        """The degrees of freedom of the textbook's t."""
        return self._sums()[2]

    @property
    def is_noise_plain(self) -> bool:
        """Whether the model asks for the textbook's errors, whatever the residuals show."""
        return getattr(self.model, "noise", "auto") == "plain"

    @property
    def instant_noise(self) -> bool:
        """Whether `noise` is at hand without a pass over the data."""
        return False

    @property
    def allows_for_noise(self) -> bool:
        """Whether errors and bands allow for correlated or uneven noise, as one of the notes then says."""
        return bool(self.noise and not self.noise.is_plain)

    @cached_property
    def noise(self) -> Noise | None:
        """None where nothing says how large it is."""
        if (noise := self._textbook_noise()) is None:
            return None
        if self.plain_data.weighted:
            noise = replace(noise, inverse_weight=inverse_weight(self._arranged.data))
        return noise if self.is_noise_plain or self.n < LEAST_POINTS else self._diagnosed(noise)

    @cached_property
    def _arranged(self) -> Arranged:
        return arranged(self.plain_data)

    def _textbook_noise(self) -> Noise | None:
        if self.data.has_known_sd:
            return Noise(EFFICIENCY**-0.5 if self.robustness else 1.0, math.inf, 1.0, math.inf)
        if robustness := self.robustness:
            freedom = robustness.plain._freedom()
            return robustness.noise_about(self.values, self._arranged.data, freedom, self.is_noise_plain)
        rss, _, residual_df = self._sums()
        if residual_df < LEAST_FREEDOM:
            return None
        sd, freedom = math.sqrt(rss / residual_df), self._freedom()
        return Noise(sd, freedom, sd, freedom)

    def _diagnosed(self, noise: Noise) -> Noise:
        _, effective_df, residual_df = (self.robustness.plain if self.robustness else self)._sums()
        residuals = Residuals(
            *self._arranged,
            self.values,
            self.values_and_variance,
            residual_df,
            effective_df,
            is_smoother=self.is_smoother,
            has_outliers=bool(self.robustness),
            most_queries=self.quick_queries,
        )
        return diagnose(noise, residuals)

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
        if noise is None:
            return Band(self.values(inputs), *np.full((4, len(inputs[0])), np.nan))
        y, se, low, high = self._curve_estimates(inputs, level, noise)
        with np.errstate(all="ignore"):
            error = noise.quantile(level) * se
            reach = np.hypot(error, noise.new_point_reach(inputs, y, level))
            # Any allowance for bias is one more error, on its own side.
            return Band(y, low, high, y - np.hypot(reach, y - error - low), y + np.hypot(reach, high - (y + error)))

    def slope(self, x: ArrayLike, axis: int = 0) -> Floats:
        """The curve's derivative along one input."""
        inputs, shape = self._inputs(x)
        return self._difference(inputs, axis).of(self.values).reshape(shape)

    def slope_band(self, x: ArrayLike, level: float = 0.95, axis: int = 0) -> SlopeBand:
        inputs, shape = self._inputs(x)
        slope, _, low, high = self._estimates(self._difference(inputs, axis), level)
        return SlopeBand(slope.reshape(shape), low.reshape(shape), high.reshape(shape))

    def _difference(self, inputs: Inputs, axis: int) -> Combination:
        return difference(inputs, axis, self._slope_step(inputs[axis], axis))

    def _slope_step(self, x: Floats, axis: int) -> Floats | float:
        return self.length_scale(axis) / 1000

    def _estimates(self, combination: Combination, level: float) -> Estimates:
        if self.noise is None:
            return Estimates.without_errors(combination.of(self.values))
        return self._combined_estimates(combination, level, self.noise)

    def area(self, start: float, stop: float, level: float = 0.95) -> Parameter:
        """The integral of the curve from `start` to `stop`."""
        self._require_one_input("An area")
        return self._estimates(integral(self.predict, start, stop, self._error_landmarks()), level).parameters()[0]

    def extrema(self, level: float = 0.95) -> list[Extremum]:
        """The curve's peaks and troughs inside the data's range, from left to right."""
        self._require_one_input("Finding peaks and troughs")

        def heights(x: Floats) -> Estimates:
            if self.noise is None:
                return Estimates.without_errors(self.values([x]))
            return self._curve_estimates([x], level, self.noise)

        def slopes(x: Floats) -> Estimates:
            return self._estimates(self._difference([x], 0), level)

        return extrema_of(
            self.landmarks(), self._error_landmarks(), self.data.y_span, self.predict, self.slope, heights, slopes
        )

    def solve(self, y: float) -> Floats:
        """Every x in the data's range at which the curve equals y, ascending."""
        self._require_one_input("Finding x from y")
        return crossings(self.predict, y, *self._survey, self.data.y_span)

    def solve_intervals(self, y: float, level: float = 0.95) -> Floats:
        """(solutions, 2): around each x of `solve`, where the prediction band's edges cross y, or ±inf."""
        solutions = self.solve(y)
        if self.noise is None:
            return np.full((len(solutions), 2), np.nan)

        def margin(band: Band) -> Floats:
            return np.asarray(np.minimum(y - band.pi_low, band.pi_high - y))

        grid = beyond(self._survey[0])
        # A list of y values shares one band.
        if (surveyed := self._surveyed_band) is None or surveyed[0] != level:
            surveyed = self._surveyed_band = level, self.band_at([grid], level, self.noise)
        return stretch_ends(
            lambda x: margin(self.band_at([x], level, self.noise)), solutions, grid, margin(surveyed[1])
        )

    @cached_property
    def _survey(self) -> tuple[Floats, Floats]:
        """The landmarks, and the curve there."""
        landmarks = self.landmarks()
        return landmarks, self.predict(landmarks)

    def _require_one_input(self, purpose: str) -> None:
        if len(self.data.names) > 1:
            raise FitError(f"{purpose} needs a fit with one input.")

    def across(self, count: int, axis: int = 0) -> Floats:
        """Evenly spaced values over the range of one input."""
        return np.linspace(float(self.extents[axis, 0]), float(self.extents[axis, 1]), count)

    def landmarks(self) -> Floats:
        """Values across the first input's range, close enough to show every turn of the curve."""
        count = int(np.clip(4 * self.data.x_span / self.length_scale(), 2000, 200_000))
        return np.union1d(self.across(count), self.data.sample(2000).inputs[0])

    def _error_landmarks(self) -> Floats:
        """The same for the errors of slopes and areas, which may cost far more at each x."""
        return self.landmarks()

    def _inputs(self, x: ArrayLike) -> tuple[list[Floats], tuple[int, ...]]:
        values, count = np.asarray(x, float), len(self.data.names)
        if count == 1:
            return [values.ravel()], values.shape[:1] if values.shape[1:] == (1,) else values.shape
        if values.shape[-1:] != (count,):
            raise FitError(f"This fit has {count} inputs, so each point needs {count} values.")
        return list(values.reshape(-1, count).T), values.shape[:-1]
