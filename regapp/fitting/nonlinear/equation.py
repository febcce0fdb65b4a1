"""Any equation, typed or from the library."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, ClassVar, Self

import numpy as np

from regapp.arrays import Floats
from regapp.data import notation
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.model import GENERAL_SETTINGS
from regapp.fitting.nonlinear.curve import Curve, curve_of
from regapp.fitting.nonlinear.library import LIBRARY, PEAK_SHAPES, Entry
from regapp.fitting.nonlinear.model import NonlinearModel, checked_number, named_pairs
from regapp.fitting.nonlinear.origin import counted_from, has_own_origin, is_origin_arbitrary, origin_of
from regapp.fitting.nonlinear.problem import Problem
from regapp.fitting.nonlinear.solving import TIED, Solution, refine, solve, variance_of
from regapp.fitting.settings import Kind, LengthFormat, Setting

MOST_PARAMETERS = 30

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
    """A name from the library, or text such as "a*exp(-x/t) + c". `derived` names formulas in the parameters.

    x is counted from `origin`. By default that is 0, unless the points are far from there and the curve allows another.
    """

    equation: str = "exponential"
    derived: Mapping[str, str] | tuple[tuple[str, str], ...] = ()
    origin: float | None = None

    kind: ClassVar[str] = "equation"
    title: ClassVar[str] = "Equation"
    settings: ClassVar[tuple[Setting, ...]] = (EQUATION, *GENERAL_SETTINGS)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "derived", tuple(named_pairs("derived", self.derived)))
        if self.origin is not None:
            object.__setattr__(self, "origin", checked_number("origin", self.origin))
        if not all(isinstance(formula, str) for formula in dict(self.derived).values()):
            raise FitError("Each derived value needs a formula as text, such as 't*log(2)'.")

    @property
    def entry(self) -> Entry:
        """The library's entry, or a nameless one for typed text."""
        return LIBRARY.get(self.equation.strip().lower()) or Entry("", " ".join(self.equation.split()), self.equation)

    def describe(self, length: LengthFormat = notation.number) -> str:
        return self.entry.title

    def identity(self) -> dict[str, Any]:
        keys = super().identity() | {"model": self.entry.name or self.kind, "equation": self.entry.equation}
        return keys | {"x_counted_from": self.origin} if self.origin else keys

    def curve(self, data: Dataset) -> Curve:
        entry, names = self.entry, data.names
        if entry.name and len(names) > 1:
            raise FitError(f"{entry.title} takes one input. For several, type an equation in x1, x2, …")
        if not entry.name and (refusal := _why_not_a_name(entry.equation, names)):
            raise FitError(refusal)
        curve = curve_of(entry.equation, names, (*entry.derived, *dict(self.derived).items()), entry.ascending)
        if len(curve.parameters) > MOST_PARAMETERS:
            raise FitError(f"The equation has {len(curve.parameters)} parameters; the limit is {MOST_PARAMETERS}.")
        return counted_from(curve, self._with_origin(data).origin or 0.0)

    def _with_origin(self, data: Dataset) -> Self:
        is_chosen = self.origin is None and self.entry.has_origin and origin_of(data)
        return replace(self, origin=origin_of(data)) if is_chosen else self

    def _usual_bounds(self, data: Dataset) -> Mapping[str, tuple[float, float]]:
        return dict.fromkeys(self.entry.positive, (0.0, math.inf))

    def _resolved_as(self, previous: Self) -> Self | None:
        if previous.equation != self.equation:
            return None
        return replace(self, origin=previous.origin) if self.origin is None else self

    def _searched(self, data: Dataset) -> tuple[Self, Problem, Solution]:
        problem, given = self.problem(data), dict(self.start)
        start = np.array([given.get(name, math.nan) for name in problem.curve.parameters])
        if self.origin is None and not self.entry.name and origin_of(data) and not has_own_origin(problem.curve):
            with suppress(FitError):
                if recounted := self._recounted(data, problem, start):
                    return recounted
        return self._with_origin(data), problem, solve(problem, start)

    def _recounted(self, data: Dataset, problem: Problem, start: Floats) -> tuple[Self, Problem, Solution] | None:
        """The fit with x counted from near the points, if that is the same equation and reaches a better curve."""
        model = replace(self, origin=origin_of(data))
        near = model.problem(data)
        solution = solve(near.sample, np.full(len(start), math.nan))
        if not is_origin_arbitrary(near, solution.theta):
            return None
        with suppress(FitError):
            if solve(problem.sample, start).rss <= solution.rss + TIED * variance_of(near.sample, solution.rss):
                return None
        return model, near, replace(refine(near, solution.theta), others=solution.others)

    def notes(self) -> tuple[str, ...]:
        if self.entry.name or not self.origin:
            return ()
        origin = notation.number(self.origin, 15)
        return (f"x is counted from {origin}, since the points lie too far from 0 for this equation.",)


def _why_not_a_name(text: str, inputs: tuple[str, ...]) -> str:
    """Why one bare word, which would otherwise fit as a constant, is refused. Empty for any other text."""
    word = text.strip().lower()
    is_one_word = re.fullmatch(r"[a-z][a-z0-9-]{3,}", word)
    if not is_one_word or {"x", "x1", "x2", *(name.lower() for name in inputs)} & set(word.split("-")):
        return ""
    if word.removesuffix("-peaks") in PEAK_SHAPES and word.endswith("-peaks"):
        return f"{word} is a sum of peaks: use Peaks({word.removesuffix('-peaks')!r})."
    close = get_close_matches(word, [*LIBRARY, *(entry.name for entry in PEAK_SHAPES.values())], n=1)
    advice = f"Did you mean {close[0]}?" if close else "`regapp models` lists them."
    return f"“{text.strip()}” is neither an equation in x nor a name from the library. {advice}"
