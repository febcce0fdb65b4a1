"""Models that are linear in their coefficients, h(x) = θᵀφ(x)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

import numpy as np

from regapp.data import notation
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.fit import Fit
from regapp.fitting.linear.factor import factor
from regapp.fitting.linear.features import Features
from regapp.fitting.linear.fit import LinearFit
from regapp.fitting.linear.least_squares import Problem
from regapp.fitting.linear.ridge import validate_ridge
from regapp.fitting.model import GENERAL_SETTINGS, Model
from regapp.fitting.robustness import Robustness
from regapp.fitting.settings import AUTO, Family, Kind, Setting
from regapp.fitting.validation import Validation

BASIS = Family("basis", "Basis", "A weighted sum of bumps, steps, waves, splines or your own terms.", "Basis functions")
RIDGE = Setting(
    "ridge",
    "Ridge λ",
    Kind.NUMBER,
    "Shrink the coefficients toward 0, which tames a flexible model. Larger λ shrinks more.",
    "ridge",
    slider=(1e-9, 1e7),
    has_auto=True,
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
SCALING = Setting(
    "scaling",
    "Scaling",
    Kind.CHOICE,
    "The features that ridge and gradient descent work on. Standardised gives each mean 0 and variance 1. "
    "Auto also centres x before taking its powers, and decorrelates the features for descent.",
    "scaling",
    choices=(("auto", "Auto"), ("standard", "Standardised"), ("none", "None: as they are")),
    is_general=True,
    is_folded=True,
)
LINEAR_SETTINGS = (RIDGE, INTERCEPT, SCALING, *GENERAL_SETTINGS)

# Each round of a robust fit plays down the outliers that the last round's λ left standing out.
ROBUST_RIDGE_ROUNDS = 2


def as_linear(fit: Fit | None) -> LinearFit | None:
    """The fit, if it is linear in one set of coefficients."""
    return fit if isinstance(fit, LinearFit) else None


class Solver(ABC):
    """Another way to the coefficients than the closed form, such as gradient descent."""

    @abstractmethod
    def solve(self, exact: LinearFit) -> LinearFit: ...


@dataclass(frozen=True, kw_only=True)
class LinearModel(Model[LinearFit]):
    """`ridge` is λ on the features as `scaling` has them; `solver` replaces the closed form."""

    intercept: bool = True
    ridge: float | Literal["auto"] = 0.0
    scaling: str = "auto"
    solver: Solver | None = None

    has_components: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.solver, Solver | None):
            raise FitError("solver must be a Descent or None.")

    def qualifiers(self) -> list[str]:
        words = []
        if self.ridge:
            words.append("ridge" if self.ridge == AUTO else f"λ = {notation.number(float(self.ridge), 3)}")
        if not self.intercept:
            words.append("no intercept")
        return words + super().qualifiers()

    def describe_setting(self) -> str:
        return self.describe() if self.tuning_setting is RIDGE else super().describe_setting()

    def guess(self, data: Dataset) -> Self:
        return self.with_setting(RIDGE, RIDGE.switched_on) if self.ridge == AUTO else self

    def validate(self, data: Dataset) -> Validation:
        """Over λ when that is the tuning setting. With both on Auto, the degree or size is chosen without ridge."""
        if self.tuning_setting is not RIDGE:
            return replace(self, ridge=0.0).validate(data) if self.ridge == AUTO else super().validate(data)
        self._check(data)
        validation = self._validate_ridge(data)
        for _ in range(ROBUST_RIDGE_ROUNDS if self.robust else 0):
            validation = self._validate_ridge(replace(self, ridge=validation.best, solver=None).fit(data).data)
        return validation

    def _validate_ridge(self, data: Dataset) -> Validation:
        # Any λ above 0 will do to pose the problem: it lets in features that the data cannot tell apart.
        problem = replace(self, ridge=1.0).problem(data)
        return validate_ridge(data, self._scaled(problem), lambda ridge: replace(self, ridge=ridge)._fit(data))

    @abstractmethod
    def features(self, data: Dataset) -> Features: ...

    def problem(self, data: Dataset) -> Problem:
        features, offset = self.features(data), self.offset(data)
        return Problem.checked(data, features, offset, factor(data, features, offset), float(self.ridge))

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
        problem = self._scaled(self.problem(data))
        return LinearFit(self, data, robustness, problem, problem.solve(), self.refit)

    def refit(self, fit: LinearFit, data: Dataset) -> LinearFit:
        """The fit to other data with the same features, though they were placed for the old data."""
        features, offset = fit.features, fit.problem.offset
        problem = Problem.checked(data, features, offset, factor(data, features, offset), float(self.ridge))
        problem = self._scaled(problem)
        return LinearFit(self, data, None, problem, problem.solve(), self.refit)

    def _scaled(self, problem: Problem) -> Problem:
        return replace(problem, scaling=self.scaling)
