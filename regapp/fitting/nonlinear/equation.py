"""Any equation, typed or from the library."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, ClassVar, Self

import numpy as np

from regapp.data import notation
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.model import GENERAL_SETTINGS
from regapp.fitting.nonlinear.curve import Curve, curve_of
from regapp.fitting.nonlinear.library import LIBRARY, PEAK_SHAPES, Entry
from regapp.fitting.nonlinear.model import NonlinearModel, named_pairs
from regapp.fitting.nonlinear.problem import Problem
from regapp.fitting.nonlinear.solving import Solution, solve
from regapp.fitting.settings import Kind, LengthFormat, Setting

MOST_PARAMETERS = 30
# A library equation counts x from near the first point when 0 is more than so many ranges of x away.
FAR_ORIGIN = 5

EQUATION = Setting(
    "equation",
    "Equation",
    Kind.TEXT,
    "A name from the library, or an equation in x. Every other name is a parameter to fit.",
    "model",
    hint="a*exp(-x/t) + c",
    selects_model=True,
)


@dataclass(frozen=True)
class Equation(NonlinearModel):
    """A name from the library, or text such as "a*exp(-x/t) + c". `derived` names formulas in the parameters."""

    equation: str = "exponential"
    derived: Mapping[str, str] | tuple[tuple[str, str], ...] = ()

    kind: ClassVar[str] = "equation"
    title: ClassVar[str] = "Equation"
    settings: ClassVar[tuple[Setting, ...]] = (EQUATION, *GENERAL_SETTINGS)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "derived", tuple(named_pairs("derived", self.derived)))
        if not all(isinstance(formula, str) for formula in dict(self.derived).values()):
            raise FitError("Each derived value needs a formula as text, such as 't*log(2)'.")

    @property
    def entry(self) -> Entry:
        """The library's entry, or a nameless one for typed text."""
        return LIBRARY.get(self.equation.strip().lower()) or Entry("", " ".join(self.equation.split()), self.equation)

    def describe(self, length: LengthFormat = notation.number) -> str:
        return self.entry.title

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"model": self.entry.name or self.kind, "equation": self.entry.equation}

    def curve(self, data: Dataset) -> Curve:
        entry, text, names = self.entry, self.entry.equation, data.names
        if entry.name:
            if len(names) > 1:
                raise FitError(f"{entry.title} takes one input. For several, type an equation in x1, x2, …")
            if entry.has_origin and (origin := origin_of(data)):
                text = re.sub(r"\bx\b", f"(x - {origin!r})".replace("- -", "+ "), text)
        elif re.fullmatch(r"\s*[A-Za-z][A-Za-z0-9-]{3,}\s*", text) and (meant := _library_name_like(text, names)):
            raise FitError(meant)
        curve = curve_of(text, names, (*entry.derived, *dict(self.derived).items()), entry.ascending)
        if len(curve.parameters) > MOST_PARAMETERS:
            raise FitError(f"The equation has {len(curve.parameters)} parameters; the limit is {MOST_PARAMETERS}.")
        return curve

    def _usual_bounds(self, data: Dataset) -> Mapping[str, tuple[float, float]]:
        return dict.fromkeys(self.entry.positive, (0.0, math.inf))

    def _resolved_as(self, previous: Self) -> Self | None:
        return self if previous.equation == self.equation else None

    def _searched(self, data: Dataset) -> tuple[Self, Problem, Solution]:
        problem, given = self.problem(data), dict(self.start)
        start = np.array([given.get(name, math.nan) for name in problem.curve.parameters])
        return self, problem, solve(problem, start)


def origin_of(data: Dataset) -> float:
    """A round number at or before the first x if 0 is far away, and otherwise 0."""
    (low, high), span = data.x_range, data.x_span
    if not 0 < FAR_ORIGIN * span < max(low, -high):
        return 0.0
    step = 10.0 ** math.floor(math.log10(span / 2))
    return float(f"{math.floor(low / step) * step:.15g}")


def _library_name_like(text: str, inputs: tuple[str, ...]) -> str:
    """Why one bare word, which would otherwise fit as a constant, is refused. Empty if it holds an input."""
    word = text.strip().lower()
    if {"x", *(name.lower() for name in inputs)} & set(word.split("-")):
        return ""
    if word.removesuffix("-peaks") in PEAK_SHAPES and word.endswith("-peaks"):
        return f"{word} is a sum of peaks: use Peaks({word.removesuffix('-peaks')!r})."
    close = get_close_matches(word, [*LIBRARY, *(entry.name for entry in PEAK_SHAPES.values())], n=1)
    advice = f"Did you mean {close[0]}?" if close else "`regapp models` lists them."
    return f"“{text.strip()}” is neither an equation in x nor a name from the library. {advice}"
