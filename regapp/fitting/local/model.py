"""The settings and results of locally weighted regression."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

import numpy as np

from regapp.arrays import Floats, Mask
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.fit import Fit, Inputs
from regapp.fitting.local.bandwidth import search, tau_range, validate_one_input
from regapp.fitting.local.freedom import FEW_POINTS, matched_freedom
from regapp.fitting.local.multivariate import MOST_PAIRS, MOST_ROBUST_POINTS, MultivariateSmoother
from regapp.fitting.local.smoother import Smoother
from regapp.fitting.local.sparse import nearest
from regapp.fitting.model import AUTO, Model, require_positive, require_whole
from regapp.fitting.robust import Robustness
from regapp.fitting.statistics import Noise, Statistics, statistics_of
from regapp.fitting.validation import Validation


@dataclass(frozen=True)
class LocalRegression(Model[Fit]):
    """At each x, a polynomial of `degree` 0, 1 or 2 fitted with weights exp(−(xᵢ − x)² / 2τ²).

    τ is in the units of x; with several inputs, in standard deviations of each.
    """

    tau: float | Literal["auto"] = "auto"
    degree: int = 1

    kind: ClassVar[str] = "local"
    family: ClassVar[str] = "local"
    knob: ClassVar[str] = "tau"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_whole("The local degree", self.degree, 0, 2)
        if self.tau != AUTO:
            require_positive("τ", self.tau)

    def describe(self) -> str:
        return "LWR" if self.degree == 1 else f"LWR, local degree {self.degree}"

    def describe_setting(self) -> str:
        return f"local degree {self.degree}"

    def knob_range(self, data: Dataset) -> tuple[float, float]:
        return tau_range(data)

    def guess(self, data: Dataset) -> Self:
        if len(data.names) > 1:
            return self.with_complexity(0.7)
        # The middle of the data sets the scale, so that a stray x does not.
        low, high = np.quantile(data.sample(1000).inputs[0], [0.1, 0.9])
        return self.with_complexity(float(f"{(high - low or data.x_span or 4) / 4 * data.n**-0.25:.2g}"))

    def simpler(self) -> Self | None:
        return replace(self, degree=self.degree - 1) if self.degree else None

    def _fit(self, data: Dataset, robustness: Robustness | None = None) -> Fit:
        if len(data.names) == 1:
            return LocalFit(self, data, robustness)
        if self.robust and data.n > MOST_ROBUST_POINTS:
            raise FitError(f"Robust LWR in several inputs is limited to {MOST_ROBUST_POINTS:,} points.")
        return MultivariateFit(self, data, robustness)

    def _validate(self, data: Dataset) -> Validation:
        # Fitting once raises what would stop every τ.
        default = self.guess(data)._fit(data).model.complexity
        if len(data.names) == 1:
            return validate_one_input(data, self.degree, default)
        hopeless = False

        def score(tau: float) -> tuple[float, float]:
            # Narrow τ are slow here, and once the error has soared they only get worse.
            nonlocal hopeless
            if hopeless and tau < min(seen):
                return math.nan, math.nan
            rss, seen[tau], *_ = MultivariateSmoother(data, tau, self.degree).sums(MOST_PAIRS / 10)
            hopeless = hopeless or not seen[tau] < 1.5 * min(seen.values())
            return rss, seen[tau]

        seen: dict[float, float] = {}
        return search(data, score, 1.7, default)


class LocalFit(Fit):
    model: LocalRegression

    def __init__(self, model: LocalRegression, data: Dataset, robustness: Robustness | None) -> None:
        super().__init__(model, data, robustness)
        self.smoother = Smoother(data, float(model.tau), model.degree)
        distinct = max(len(tree.x) - len(tree.dead) for tree in self.smoother.trees)
        if distinct <= model.degree:
            distinct = np.isfinite(nearest(self.smoother.trees, data.extents[0, :1], model.degree + 1)).sum()
        if distinct <= model.degree:
            raise FitError(
                f"A local {('line', 'parabola')[model.degree - 1]} needs at least {model.degree + 1} "
                f"distinct {data.names[0]} values, but the data has {distinct}."
            )

    def values(self, inputs: Inputs) -> Floats:
        values: Floats = self.smoother.at(inputs[0])[0]
        values += self.smoother.centre
        return values

    def _values_and_variance(self, inputs: Inputs) -> tuple[Floats, Floats]:
        value, variance, _ = self.smoother.at(inputs[0], full=True)
        return value + self.smoother.centre, variance

    def _statistics(self) -> Statistics:
        return _statistics(self.data, self.smoother.sums())

    def _noise(self) -> Noise | None:
        noise = super()._noise()
        if noise and self.data.n <= FEW_POINTS:
            return replace(noise, freedom=matched_freedom(self.data, self.smoother.tau, self.model.degree))
        return noise

    def length_scale(self, axis: int = 0) -> float:
        return min(self.smoother.tau, super().length_scale())

    def supported(self, x: Floats, axis: int = 0) -> Mask:
        low, high = self.data.x_range
        return (x >= low) & (x <= high) & self.smoother.is_near_data(x)


class MultivariateFit(Fit):
    def __init__(self, model: LocalRegression, data: Dataset, robustness: Robustness | None) -> None:
        super().__init__(model, data, robustness)
        self.smoother = MultivariateSmoother(data, float(model.tau), model.degree)
        self.quick_queries = max(40, 10_000_000 // data.n)
        if np.isnan(self.values(list(self.smoother.means))[0]):
            raise FitError(f"The points are too few, or the inputs too alike, for local degree {model.degree}.")

    def values(self, inputs: Inputs) -> Floats:
        return self._values_and_variance(inputs)[0]

    def _values_and_variance(self, inputs: Inputs) -> tuple[Floats, Floats]:
        value, variance, _ = self.smoother.at(inputs)
        return value + self.smoother.centre, variance

    def _statistics(self) -> Statistics:
        size = self.smoother.sample_size()
        return _statistics(self.data, self.smoother.sums(), size if size < self.data.n else None)


def _statistics(data: Dataset, sums: tuple[float, float, float, float], sampled: int | None = None) -> Statistics:
    rss, press, trace, squared_trace = sums
    residual_df = data.n - 2 * trace + squared_trace
    return statistics_of(data, rss, press, trace, residual_df, parametric=False, sampled=sampled)
