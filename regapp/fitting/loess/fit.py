"""The fit of LOESS."""

from functools import cached_property

import numpy as np

from regapp.arrays import Floats
from regapp.data.dataset import Dataset
from regapp.fitting.fit import Fit, Inputs
from regapp.fitting.lens import Lens
from regapp.fitting.loess.smoother import LoessSmoother
from regapp.fitting.robustness import Robustness
from regapp.fitting.settings import ModelSettings
from regapp.fitting.statistics import Statistics, statistics_of

# The tricube's standard deviation, as a share of its radius: the τ that smooths about as much.
TRICUBE_SD = 0.38
# With more points in a window its kinks are too close together to see, and a slope is taken across many.
MOST_FOR_EXACT_SLOPE = 2000


class LoessFit(Fit):
    def __init__(
        self, model: ModelSettings, data: Dataset, robustness: Robustness[Fit] | None, span: float, degree: int
    ) -> None:
        super().__init__(model, data, robustness)
        self.smoother = LoessSmoother(data, span, degree)
        self.smoother.require_distinct_x()

    def values(self, inputs: Inputs) -> Floats:
        values: Floats = self.smoother.at(inputs[0])[0]
        values += self.smoother.centre
        return values

    def _values_and_variance(self, inputs: Inputs) -> tuple[Floats, Floats]:
        value, variance, _ = self.smoother.at(inputs[0], full=True)
        return value + self.smoother.centre, variance

    def _statistics(self) -> Statistics:
        rss, press, trace, squared_trace = self.smoother.sums()
        return statistics_of(self.data, rss, press, trace, self.data.n - 2 * trace + squared_trace, parametric=False)

    def lens(self, x: float) -> Lens:
        return self.smoother.lens(x)

    @cached_property
    def _least_radius(self) -> float:
        return float(self.smoother.radii(self.data.sample(50).inputs[0]).min())

    def length_scale(self, axis: int = 0) -> float:
        return min(TRICUBE_SD * self._least_radius, super().length_scale())

    def _slope_step(self, x: Floats, axis: int) -> Floats:
        share = 1e-6 if self.smoother.neighbourhoods.count <= MOST_FOR_EXACT_SLOPE else 4e-3
        return share * np.minimum(self.smoother.radii(np.nan_to_num(x)), self.data.x_span)
