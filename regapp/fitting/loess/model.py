"""The settings of LOESS."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

from regapp.data import notation
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.auto.smoothing import Grid, choose_smoothing
from regapp.fitting.fit import Fit
from regapp.fitting.local.model import LOCAL, LOCAL_DEGREE
from regapp.fitting.local.scoring import trials_of
from regapp.fitting.loess.fit import LoessFit
from regapp.fitting.loess.smoother import LoessSmoother
from regapp.fitting.loess.span import span_grid, span_range
from regapp.fitting.model import GENERAL_SETTINGS, Model
from regapp.fitting.robustness import Robustness
from regapp.fitting.settings import Family, Kind, LengthFormat, Setting
from regapp.fitting.validation import Validation

SPAN = Setting(
    "span",
    "Span",
    Kind.NUMBER,
    "The share of the points, nearest first, that each local fit takes in. Small follows detail; large smooths.",
    "span",
    high=1e6,
    slider=(0.01, 4),
    has_auto=True,
    selects_model=True,
)
LINE_OR_PARABOLA = replace(LOCAL_DEGREE, choices=tuple(choice for choice in LOCAL_DEGREE.choices if choice[0] > 0))
R_DEFAULT_SPAN = 0.75


@dataclass(frozen=True)
class Loess(Model[LoessFit]):
    """At each x, a polynomial of `degree` 1 or 2 fitted to the nearest share `span` of the points.

    The weights are (1 − |(xᵢ − x) / d|³)³, with d the distance to the furthest of those points, as
    in R's loess(surface = "direct").
    """

    span: float | Literal["auto"] = "auto"
    degree: int = 2

    kind: ClassVar[str] = "loess"
    title: ClassVar[str] = "Share of the points (LOESS)"
    family: ClassVar[Family] = LOCAL
    settings: ClassVar[tuple[Setting, ...]] = (SPAN, LINE_OR_PARABOLA, *GENERAL_SETTINGS)
    has_lens: ClassVar[bool] = True

    def describe(self, length: LengthFormat = notation.number) -> str:
        name = "LOESS" if self.degree == 2 else f"LOESS, local degree {self.degree}"
        return f"{name}, span {self.span if self.is_auto else notation.number(float(self.span))}"

    def describe_setting(self) -> str:
        return f"local degree {self.degree}"

    def tuning_range(self, data: Dataset) -> tuple[float, float]:
        return span_range(data, self.degree)

    def guess(self, data: Dataset) -> Self:
        # R's default suits a few dozen points; the best span shrinks about as the fifth root of their number.
        return self.with_tuning(float(f"{R_DEFAULT_SPAN * min(1, 30 / data.n) ** 0.2:.2g}"))

    def simpler(self) -> Self | None:
        return replace(self, degree=1) if self.degree == 2 else None

    def _check(self, data: Dataset) -> None:
        super()._check(data)
        if len(data.names) > 1:
            raise FitError("LOESS takes one input. For several, use local regression with a fixed bandwidth τ.")

    def _fit(self, data: Dataset, robustness: Robustness[Fit] | None = None) -> LoessFit:
        return LoessFit(self, data, robustness, float(self.span), self.degree)

    def _validate(self, data: Dataset) -> Validation:
        return choose_smoothing(
            data,
            Grid(span_grid(data, self.degree)),
            lambda points: trials_of(points, lambda span: LoessSmoother(points, span, self.degree)),
            lambda points, span: self.with_tuning(span)._fit(points),
            # Fitting once raises what would stop every span.
            default=self.guess(data)._fit(data).model.tuning,
            noise=self.noise,
            name="span",
        )
