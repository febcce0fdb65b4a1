"""The fit of LOESS."""

import numpy as np

from regapp.arrays import Floats
from regapp.caching import cached_property
from regapp.data.dataset import Dataset
from regapp.fitting.fit import Fit
from regapp.fitting.local.fit import OneInputFit
from regapp.fitting.loess.smoother import LoessSmoother
from regapp.fitting.loess.tricube import tricube
from regapp.fitting.robustness import Robustness
from regapp.fitting.settings import ModelSettings
from regapp.fitting.shares import Kernel
from regapp.fitting.smoothing import SmootherFit

# The tricube's standard deviation, as a share of its radius: the τ that smooths about as much.
TRICUBE_SD = 0.38
# With more points in a window its kinks are too close together to see, and a slope is taken across many.
MOST_FOR_EXACT_SLOPE = 1000
# Each point makes up to two kinks.
MOST_FOR_KINKS = 5000


class LoessFit(OneInputFit[LoessSmoother]):
    def __init__(
        self, model: ModelSettings, data: Dataset, robustness: Robustness[Fit] | None, span: float, degree: int
    ) -> None:
        super().__init__(model, data, robustness, LoessSmoother(data, span, degree))

    def kernel(self) -> Kernel:
        return Kernel(self.smoother.radii, tricube)

    def _parabola(self, width: float) -> SmootherFit:
        return LoessFit(self.model, self.data, None, width * self.smoother.span, 2)

    def breaks(self) -> Floats | None:
        """The curve's kinks, unless they are so many that a formula does better to pass over them."""
        if self.data.n > MOST_FOR_KINKS:
            return None
        (low, high), kinks = self.extents[0], self.smoother.neighbourhoods.kinks()
        return np.concatenate([[low], kinks[(kinks > low) & (kinks < high)], [high]])

    @cached_property
    def _least_radius(self) -> float:
        return float(self.smoother.radii(self.data.sample(50).inputs[0]).min())

    def length_scale(self, axis: int = 0) -> float:
        return min(TRICUBE_SD * self._least_radius, super().length_scale())

    def _slope_step(self, x: Floats, axis: int) -> Floats | float:
        if self.smoother.neighbourhoods.count > MOST_FOR_EXACT_SLOPE:
            return self.length_scale() / 100
        return 1e-6 * np.minimum(self.smoother.radii(np.nan_to_num(x)), self.data.x_span)
