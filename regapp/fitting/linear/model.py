"""Models that are linear in their coefficients, h(x) = θᵀφ(x)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from regapp.data import notation
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.fit import Fit
from regapp.fitting.linear.factor import factor
from regapp.fitting.linear.features import Features
from regapp.fitting.linear.fit import LinearFit
from regapp.fitting.linear.least_squares import Problem
from regapp.fitting.model import GENERAL_SETTINGS, Model
from regapp.fitting.robustness import Robustness
from regapp.fitting.settings import Family, Kind, Setting

BASIS = Family("basis", "Basis", "A weighted sum of bumps, steps, waves, splines or your own terms.", "Basis functions")
RIDGE = Setting(
    "ridge",
    "Ridge λ",
    Kind.NUMBER,
    "Shrink the coefficients toward 0, which tames a flexible model. Larger λ shrinks more.",
    "ridge",
    slider=(1e-9, 1e7),
    switched_on=0.1,
    is_general=True,
)
INTERCEPT = Setting(
    "intercept",
    "Through the origin",
    Kind.SWITCH,
    "Leave out the constant term, so that a polynomial passes through (0, 0).",
    "no-intercept",
    inverted=True,
    is_general=True,
)
LINEAR_SETTINGS = (RIDGE, INTERCEPT, *GENERAL_SETTINGS)


class Solver(ABC):
    """Another way to the coefficients than the closed form, such as gradient descent."""

    @abstractmethod
    def solve(self, exact: LinearFit) -> LinearFit: ...


@dataclass(frozen=True, kw_only=True)
class LinearModel(Model[LinearFit]):
    """`ridge` is λ on standardised features; `solver` replaces the closed form."""

    intercept: bool = True
    ridge: float = 0.0
    solver: Solver | None = None

    has_components: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.solver, Solver | None):
            raise FitError("solver must be a Descent or None.")

    def qualifiers(self) -> list[str]:
        words = [f"λ = {notation.number(self.ridge, 3)}"] if self.ridge else []
        if not self.intercept:
            words.append("no intercept")
        return words + super().qualifiers()

    @abstractmethod
    def features(self, data: Dataset) -> Features: ...

    def problem(self, data: Dataset) -> Problem:
        features, offset = self.features(data), self.offset(data)
        return Problem.checked(data, features, offset, factor(data, features, offset), self.ridge)

    def offset(self, data: Dataset) -> float:
        if not self.intercept:
            return 0.0
        typical = data.blocks[0].whole.typical_y
        return float(np.clip(typical, *data.extents[-1]))

    def fit(self, data: Dataset) -> LinearFit:
        fit = super().fit(data)
        # Under Auto, the fit of the chosen value has been through the solver already.
        return self.solver.solve(fit) if self.solver and not self.is_auto else fit

    def _fit(self, data: Dataset, robustness: Robustness[Fit] | None = None) -> LinearFit:
        problem = self.problem(data)
        return LinearFit(self, data, robustness, problem, problem.solve(), self.refit)

    def refit(self, fit: LinearFit, data: Dataset) -> LinearFit:
        """The fit to other data with the same features, though they were placed for the old data."""
        features, offset = fit.features, fit.problem.offset
        problem = Problem.checked(data, features, offset, factor(data, features, offset), self.ridge)
        return LinearFit(self, data, None, problem, problem.solve(), self.refit)
