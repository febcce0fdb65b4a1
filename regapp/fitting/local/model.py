"""The settings of locally weighted regression."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

import numpy as np

from regapp.data import notation
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.auto.smoothing import Grid, choose_smoothing
from regapp.fitting.fit import Fit
from regapp.fitting.local.bandwidth import FEW_POINTS, has_stray, tau_grid, tau_range, trials_of
from regapp.fitting.local.binning import LEAST_PER_CELL, LEAST_POINTS, MOST_CELLS
from regapp.fitting.local.fit import LocalFit, MultivariateFit
from regapp.fitting.local.multivariate import MOST_ROBUST_POINTS, MultivariateSmoother
from regapp.fitting.local.smoother import trees_of
from regapp.fitting.model import GENERAL_SETTINGS, Model
from regapp.fitting.robustness import Robustness
from regapp.fitting.settings import Family, Kind, LengthFormat, Setting
from regapp.fitting.validation import Trial, Validation

# In standard deviations. Detail can hide from any τ wider than this, so a search does not give up there.
WIDE_TAU = 0.2

LOCAL = Family("local", "Local", "Local regression: at each x, a fresh fit in which nearby points count most.", "Width")
TAU = Setting(
    "tau",
    "τ",
    Kind.LENGTH,
    "The bandwidth: how far along x a point's influence reaches. Small follows detail; large smooths.",
    "tau",
    slider=(0.05, 40),
    has_auto=True,
    selects_model=True,
)
LOCAL_DEGREE = Setting(
    "degree",
    "Local degree",
    Kind.CHOICE,
    "What is fitted at each x.",
    "local-degree",
    choices=((0, "0: constant"), (1, "1: line"), (2, "2: parabola")),
)


@dataclass(frozen=True)
class LocalRegression(Model[Fit]):
    """At each x, a polynomial of `degree` 0, 1 or 2 fitted with weights exp(−(xᵢ − x)² / 2τ²).

    τ is in the units of x; with several inputs, in standard deviations of each.
    """

    tau: float | Literal["auto"] = "auto"
    degree: int = 1

    kind: ClassVar[str] = "local"
    title: ClassVar[str] = "Fixed bandwidth (LWR)"
    family: ClassVar[Family] = LOCAL
    settings: ClassVar[tuple[Setting, ...]] = (TAU, LOCAL_DEGREE, *GENERAL_SETTINGS)
    has_lens: ClassVar[bool] = True

    def describe(self, length: LengthFormat = notation.number) -> str:
        name = "LWR" if self.degree == 1 else f"LWR, local degree {self.degree}"
        return f"{name}, τ = {self.tau if self.is_auto else length(float(self.tau))}"

    def describe_setting(self) -> str:
        return f"local degree {self.degree}"

    def tuning_range(self, data: Dataset) -> tuple[float, float]:
        return tau_range(data)

    def guess(self, data: Dataset) -> Self:
        if len(data.names) > 1:
            return self.with_tuning(0.7)
        # The middle of the data sets the scale, so that a stray x does not.
        low, high = np.quantile(data.sample(1000).inputs[0], [0.1, 0.9])
        return self.with_tuning(float(f"{(high - low or data.x_span or 4) / 4 * data.n**-0.25:.2g}"))

    def prepare(self, data: Dataset) -> None:
        if len(data.names) == 1:
            trees_of(data)

    def simpler(self) -> Self | None:
        return replace(self, degree=self.degree - 1) if self.degree else None

    def _fit(self, data: Dataset, robustness: Robustness[Fit] | None = None) -> Fit:
        if len(data.names) == 1:
            return LocalFit(self, data, robustness, float(self.tau), self.degree)
        if self.robust and data.n > MOST_ROBUST_POINTS:
            raise FitError(f"Robust LWR in several inputs is limited to {MOST_ROBUST_POINTS:,} points.")
        return MultivariateFit(self, data, robustness, float(self.tau), self.degree)

    def _sorts(self, data: Dataset) -> bool:
        cells = data.x_span / float(self.tau)
        is_binned = data.n >= LEAST_POINTS and 1 <= cells <= min(MOST_CELLS, data.n / LEAST_PER_CELL)
        return super()._sorts(data) and not is_binned

    def _validate(self, data: Dataset) -> Validation:
        # Fitting once raises what would stop every τ.
        default = self.guess(data)._fit(data).model.tuning
        step = 2 if data.n > FEW_POINTS else 1.7 if len(data.names) > 1 else 2**0.5

        def fit(points: Dataset, tau: float) -> Fit:
            return self.with_tuning(tau)._fit(points)

        grid = Grid(tau_grid(data, step), has_narrow_dips=has_stray(data))
        return choose_smoothing(data, grid, self._trials, fit, default=default, noise=self.noise, name="τ")

    def _trials(self, data: Dataset) -> Callable[[float], Trial]:
        if len(data.names) == 1:
            return trials_of(data, self.degree)
        seen: dict[float, float] = {}
        hopeless = False

        def trial(tau: float) -> Trial:
            # Narrow τ are slow here, and once the error has soared they only get worse.
            nonlocal hopeless
            if hopeless and tau < min(seen):
                return Trial(math.nan, math.nan, math.nan)
            rss, seen[tau], df, _ = MultivariateSmoother(data, tau, self.degree).scores()
            best = min(seen, key=seen.__getitem__)
            has_turned = data.n > FEW_POINTS and sum(each < best for each in seen) >= 2 and tau < WIDE_TAU
            hopeless = hopeless or has_turned or not seen[tau] < 1.5 * seen[best]
            return Trial(rss, seen[tau], df)

        return trial
