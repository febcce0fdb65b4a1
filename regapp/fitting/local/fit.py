"""The fits of locally weighted regression."""

from typing import Generic, TypeVar

import numpy as np

from regapp.arrays import Floats
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.fit import Fit, Inputs
from regapp.fitting.lens import Lens
from regapp.fitting.local.freedom import FEW_POINTS, matched_freedom
from regapp.fitting.local.multivariate import MultivariateSmoother
from regapp.fitting.local.smoother import LocalSmoother, Smoother, gaussian
from regapp.fitting.robustness import Robustness
from regapp.fitting.settings import ModelSettings
from regapp.fitting.shares import Kernel
from regapp.fitting.smoothing import SmootherFit
from regapp.fitting.statistics import Statistics, statistics_of

S = TypeVar("S", bound=LocalSmoother)

# In units of τ. Past this the weights are under a millionth of the largest.
REACH = 5.5


class OneInputFit(SmootherFit, Generic[S]):
    """Local regression in one input under any kernel. A subclass supplies `kernel` and `_parabola`."""

    def __init__(self, model: ModelSettings, data: Dataset, robustness: Robustness[Fit] | None, smoother: S) -> None:
        super().__init__(model, data, robustness)
        self.smoother = smoother
        smoother.require_distinct_x()

    @property
    def degree(self) -> int:
        return self.smoother.degree

    def values(self, inputs: Inputs) -> Floats:
        values: Floats = self.smoother.at(inputs[0])[0]
        values += self.smoother.centre
        return values

    def _values_and_variance(self, inputs: Inputs) -> tuple[Floats, Floats]:
        value, variance, _ = self.smoother.at(inputs[0], full=True)
        return value + self.smoother.centre, variance

    def _statistics(self) -> Statistics:
        return _statistics(self.data, self.smoother.sums())

    def _freedom(self) -> float:
        if self.data.n <= FEW_POINTS:
            return matched_freedom(self.data, self.kernel(), self.degree)
        return super()._freedom()

    def is_quicker_in_order(self, count: int) -> bool:
        return not self.smoother.tabulates(count)

    def lens(self, x: float) -> Lens:
        return self.smoother.lens(x)


class LocalFit(OneInputFit[Smoother]):
    def __init__(
        self, model: ModelSettings, data: Dataset, robustness: Robustness[Fit] | None, tau: float, degree: int
    ) -> None:
        super().__init__(model, data, robustness, Smoother(data, tau, degree))

    def _parabola(self, width: float) -> SmootherFit:
        return LocalFit(self.model, self.data, None, width * self.smoother.tau, 2)

    def kernel(self) -> Kernel:
        reach = REACH * self.smoother.tau
        return Kernel(lambda x: np.full(x.shape, reach), lambda u: gaussian(REACH * u))

    def length_scale(self, axis: int = 0) -> float:
        return min(self.smoother.tau, super().length_scale())


class MultivariateFit(SmootherFit):
    def __init__(
        self, model: ModelSettings, data: Dataset, robustness: Robustness[Fit] | None, tau: float, degree: int
    ) -> None:
        super().__init__(model, data, robustness)
        self.smoother = MultivariateSmoother(data, tau, degree)
        self._degree = degree
        self.quick_queries = max(40, 10_000_000 // data.n)
        if np.isnan(self.values(list(self.smoother.means))[0]):
            raise FitError(f"The points are too few, or the inputs too alike, for local degree {degree}.")

    def values(self, inputs: Inputs) -> Floats:
        return self._values_and_variance(inputs)[0]

    def _values_and_variance(self, inputs: Inputs) -> tuple[Floats, Floats]:
        value, variance, _ = self.smoother.at(inputs)
        return value + self.smoother.centre, variance

    @property
    def degree(self) -> int:
        return self._degree

    def _parabola(self, width: float) -> SmootherFit:
        return MultivariateFit(self.model, self.data, None, width * self.smoother.tau, 2)

    def _statistics(self) -> Statistics:
        size = self.smoother.sample_size()
        return _statistics(self.data, self.smoother.sums(), size if size < self.data.n else None)


def _statistics(data: Dataset, sums: tuple[float, float, float, float], sampled: int | None = None) -> Statistics:
    rss, press, trace, squared_trace = sums
    residual_df = data.n - 2 * trace + squared_trace
    return statistics_of(data, rss, press, trace, residual_df, parametric=False, sampled=sampled)
