"""Built-in basis functions of one input: Gaussian bumps, sigmoids, Fourier terms and B-splines."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np

from regapp.arrays import Floats
from regapp.caching import cached_property
from regapp.data import notation
from regapp.data.block import PointBlock
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.expression.form import shifted
from regapp.fitting.auto.bins import Nodes
from regapp.fitting.fit import Inputs
from regapp.fitting.linear.features import Features
from regapp.fitting.linear.model import BASIS, LINEAR_SETTINGS
from regapp.fitting.linear.sized import SizedModel
from regapp.fitting.linear.terms import TermFeatures
from regapp.fitting.settings import AUTO, Family, Kind, LengthFormat, Setting

LARGEST_SIZE = 60
AUTO_SIZES = (*range(1, 13), 14, 16, 18, 20, 24, 28, 34, 40, 46, 53, LARGEST_SIZE)

SIZE = Setting("size", "Size", Kind.WHOLE, "How many functions there are.", "size", 1, LARGEST_SIZE, has_auto=True)
PERIOD = Setting(
    "period",
    "Period",
    Kind.LENGTH,
    "The distance along x after which the waves repeat. Empty means a little more than the data's range.",
    "period",
    hint="automatic",
)


@dataclass(frozen=True)
class Basis(SizedModel):
    """`size` functions spread evenly over the data's range, beside the intercept."""

    size: int | Literal["auto"] = "auto"

    family: ClassVar[Family] = BASIS
    settings: ClassVar[tuple[Setting, ...]] = (SIZE, *LINEAR_SETTINGS)

    @property
    def smallest(self) -> int:
        return int(self.settings[0].low)

    @abstractmethod
    def _features(self, low: float, high: float, size: int) -> Features: ...

    def describe(self, length: LengthFormat = notation.number) -> str:
        return f"{self.title}, size {self.size}"

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"basis": self.kind}

    def guess(self, data: Dataset) -> Self:
        return replace(self, size=5).guess(data) if self.size == AUTO else super().guess(data)

    def simpler(self) -> Self | None:
        return replace(self, size=int(self.size) - 1) if int(self.size) > self.smallest else None

    def candidates(self, data: Dataset) -> Sequence[int]:
        return [size for size in AUTO_SIZES if size >= self.smallest]

    def features(self, data: Dataset) -> Features:
        if len(data.names) > 1:
            raise FitError(f"{self.title} take one input. For several, use a polynomial, terms or LWR.")
        if not data.x_span:
            raise FitError(f"{self.title} need at least 2 distinct {data.names[0]} values.")
        return self._features(*data.x_range, int(self.size))

    def _written(self, terms: dict[str, str]) -> Features:
        return TermFeatures(tuple(terms.values()), tuple(terms), self.intercept, built_in=True)


def _centres(low: float, high: float, size: int) -> tuple[list[float], float]:
    if size == 1:
        return [(low + high) / 2], (high - low) / 2
    return np.linspace(low, high, size).tolist(), (high - low) / (size - 1)


@dataclass(frozen=True)
class Gaussians(Basis):
    """exp(−(x − μ)² / 2s²), where s is the distance between neighbouring centres."""

    kind: ClassVar[str] = "gaussian"
    title: ClassVar[str] = "Gaussian bumps"

    def _features(self, low: float, high: float, size: int) -> Features:
        centres, spacing = _centres(low, high, size)
        return self._written(
            {f"bump {k}": f"exp(-0.5 * ({shifted('x1', at)} / {spacing!r}) ** 2)" for k, at in enumerate(centres, 1)}
        )


@dataclass(frozen=True)
class Sigmoids(Basis):
    """1 / (1 + exp(−(x − μ) / s)), where s is half the distance between neighbouring centres."""

    kind: ClassVar[str] = "sigmoid"
    title: ClassVar[str] = "Sigmoids"

    def _features(self, low: float, high: float, size: int) -> Features:
        centres, spacing = _centres(low, high, size)
        # The same function written with tanh cannot overflow.
        return self._written(
            {f"step {k}": f"0.5 + 0.5 * tanh({shifted('x1', at)} / {spacing!r})" for k, at in enumerate(centres, 1)}
        )


@dataclass(frozen=True)
class Fourier(Basis):
    """A sine and a cosine of 2πk·x / period for k = 1 … size.

    The default period is a quarter longer than the data's range, so that the two ends need not meet.
    """

    period: float | None = None

    kind: ClassVar[str] = "fourier"
    title: ClassVar[str] = "Fourier terms"
    settings: ClassVar[tuple[Setting, ...]] = (SIZE, PERIOD, *LINEAR_SETTINGS)

    def _nodes(self, data: Dataset) -> Nodes | None:
        if not self.period or self.period >= data.x_span:
            return super()._nodes(data)
        # Bins of the whole range could be wider than a wave. One period holds all that the waves can see.
        points = data.points
        folded = data.holding(PointBlock(points._replace(inputs=(np.mod(points.inputs[0], self.period),))))
        return super()._nodes(folded) if folded.x_span else None

    def _features(self, low: float, high: float, size: int) -> Features:
        period = float(self.period or 1.25 * (high - low))
        # Starting a whole number of periods from 0 keeps the angles small and the coefficients' meaning.
        start = low - math.fmod(low, period)
        return self._written(
            {
                f"{wave} {k}": f"{wave}({2 * k} * pi * {shifted('x1', start)} / {period!r})"
                for k in range(1, size + 1)
                for wave in ("sin", "cos")
            }
        )


@dataclass(frozen=True)
class Spline(Basis):
    """Cubic B-splines on evenly spaced knots. Size 3 is a single cubic."""

    kind: ClassVar[str] = "spline"
    title: ClassVar[str] = "Cubic B-splines"
    settings: ClassVar[tuple[Setting, ...]] = (replace(SIZE, low=3), *LINEAR_SETTINGS)

    def _features(self, low: float, high: float, size: int) -> Features:
        return SplineFeatures(low, high, size, self.intercept)


@dataclass(frozen=True)
class SplineFeatures(Features):
    """All the B-splines but the first: they sum to 1, so the intercept stands in for it."""

    low: float
    high: float
    count: int
    intercept: bool

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return ("1",) * self.intercept + tuple(f"spline {k + 1}" for k in range(self.count))

    def breaks(self) -> Floats:
        return np.linspace(self.low, self.high, self.count - 1)

    def fill(self, inputs: Inputs, out: Floats) -> None:
        from scipy.interpolate import BSpline

        knots = np.pad(np.arange(self.count - 1.0), 3, mode="edge")
        x = (inputs[0] - self.low) / (self.high - self.low) * (self.count - 2)
        splines = BSpline(knots, np.eye(self.count + 1)[:, 1:], 3)
        out[: int(self.intercept)] = 1
        out[int(self.intercept) :] = splines(x).T

    def explain_dependence(self, index: int) -> str:
        return f"Too few points lie under {self.labels[index]}. Use a smaller size, or ridge."
