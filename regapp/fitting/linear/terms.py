"""Least squares on the user's own features."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from regapp.arrays import Floats
from regapp.data import notation
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.expression.form import Form
from regapp.expression.parsing import canonical, evaluate, parsed, split_terms
from regapp.fitting.fit import Inputs
from regapp.fitting.linear.features import MOST_FEATURES, Features
from regapp.fitting.linear.model import BASIS, LINEAR_SETTINGS, LinearModel
from regapp.fitting.settings import Family, Kind, LengthFormat, Setting

TERMS = Setting(
    "terms",
    "Terms",
    Kind.TEXT,
    "Your own features, separated by commas, in x or the columns' names.",
    "terms",
    hint="x, log(x), sin(2*pi*x/12)",
    selects_model=True,
)


@dataclass(frozen=True)
class TermFeatures(Features):
    """Features given as canonical arithmetic in x1, x2, …"""

    sources: tuple[str, ...]
    names: tuple[str, ...]
    intercept: bool
    built_in: bool = False

    @property
    def labels(self) -> tuple[str, ...]:
        return ("1",) * self.intercept + self.names

    def fill(self, inputs: Inputs, out: Floats) -> None:
        for row, source in zip(out, ("1",) * self.intercept + self.sources, strict=True):
            row[:] = evaluate(parsed(source), inputs)

    def forms(self, theta: Floats, offset: float, extents: Floats) -> Iterator[Form]:
        features = ("",) * self.intercept + tuple(f"({source})" for source in self.sources)
        yield Form.weighted_sum(self.to_user(theta, offset), features)

    def slope_step(self, x: Floats, usual: float) -> Floats | float:
        # Terms such as log(x) and 1/x bend ever faster toward 0.
        return usual if self.built_in else np.where(x == 0, usual, np.minimum(usual, np.abs(x) / 1000))

    def explain_dependence(self, index: int) -> str:
        if self.built_in:
            return f"{super().explain_dependence(index)} Use a smaller size, or ridge."
        reason = f"The term “{self.labels[index]}” repeats what the others already span on this data."
        if "**" in self.sources[index - self.intercept]:
            return f"{reason} If x is far from 0, centre it, as in (x - 2000)^2."
        return reason


@dataclass(frozen=True)
class Terms(LinearModel):
    """Comma-separated features such as "x, log(x)", in x or the inputs' names."""

    terms: str = "x"

    kind: ClassVar[str] = "terms"
    title: ClassVar[str] = "My own terms"
    family: ClassVar[Family] = BASIS
    settings: ClassVar[tuple[Setting, ...]] = (TERMS, *LINEAR_SETTINGS)

    def describe(self, length: LengthFormat = notation.number) -> str:
        return f"Terms {self.terms}"

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"basis": self.kind}

    def features(self, data: Dataset) -> Features:
        typed = split_terms(self.terms)
        if not typed:
            raise FitError("Type at least one term, such as x, log(x).")
        if len(typed) + self.intercept > MOST_FEATURES:
            raise FitError(f"There are {len(typed)} terms; the limit is {MOST_FEATURES} with the intercept.")
        return TermFeatures(tuple(canonical(term, data.names) for term in typed), tuple(typed), self.intercept)
