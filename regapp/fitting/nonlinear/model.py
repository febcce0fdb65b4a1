"""What the models of the Equation family share: starts, fixed values and bounds."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np

from regapp.arrays import Floats
from regapp.data import notation
from regapp.data.block import PointBlock
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.fit import Fit
from regapp.fitting.model import Model
from regapp.fitting.nonlinear.curve import Curve
from regapp.fitting.nonlinear.fit import EquationFit
from regapp.fitting.nonlinear.problem import Problem
from regapp.fitting.nonlinear.samples import spikes_in, with_ends_of
from regapp.fitting.nonlinear.solving import Solution, refine
from regapp.fitting.nonlinear.x_errors import MOST_ROUNDS, with_x_errors
from regapp.fitting.robust import NORMAL_MAD
from regapp.fitting.robustness import Robustness, bisquare
from regapp.fitting.settings import Family

EQUATIONS = Family(
    "equation", "Equation", "Any equation, typed or from the library, with no starting values needed.", "Equation"
)
# Above so many points, a draft is fitted to a sample that stands in for them.
MOST_DRAFTED = 8000
# A draft takes at most so many steps, and stops at this share of the sum of squares.
DRAFT_STEPS = 6
DRAFT_TOLERANCE = 1e-8
# Errors in x get so many rounds in a draft, and in each round of reweighting, which goes on from the last.
DRAFT_ROUNDS = 2
# Huber's weights leave an outlier enough pull to draw a flexible equation to itself. A point sits a round out if its
# weighted residual is so many times the median, which is some 70 standard deviations.
WILD = 15
# Spikes cannot be told in several inputs, so there the search is repeated when weights cut the squares by this factor.
MUCH_REWEIGHTED = 3

Values = Mapping[str, float] | tuple[tuple[str, float], ...]
Bounds = Mapping[str, tuple[float, float]] | tuple[tuple[str, tuple[float, float]], ...]


@dataclass(frozen=True, kw_only=True)
class NonlinearModel(Model[EquationFit]):
    """`start`, `fix` and `bounds` go by parameter name. They take mappings, and are kept as sorted pairs."""

    start: Values = ()
    fix: Values = ()
    bounds: Bounds = ()

    family: ClassVar[Family] = EQUATIONS
    searches: ClassVar[bool] = True
    takes_x_errors: ClassVar[bool] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        for field in ("start", "fix"):
            values = tuple(
                (name, checked_number(name, value)) for name, value in named_pairs(field, getattr(self, field))
            )
            object.__setattr__(self, field, tuple(sorted(values)))
        bounds = ((name, _ends(name, ends)) for name, ends in named_pairs("bounds", self.bounds))
        object.__setattr__(self, "bounds", tuple(sorted(bounds)))

    @abstractmethod
    def curve(self, data: Dataset) -> Curve:
        """The equation in this data's inputs. Raises FitError if it does not parse."""

    @abstractmethod
    def _usual_bounds(self, data: Dataset) -> Mapping[str, tuple[float, float]]:
        """The bounds of parameters that have been given none."""

    @abstractmethod
    def _searched(self, data: Dataset) -> tuple[Self, Problem, Solution]:
        """This model with its automatic choices made, its problem, and the best solution by least squares in y."""

    def problem(self, data: Dataset) -> Problem:
        """The curve with the points, the bounds and the fixed values."""
        curve, fixed = self.curve(data), dict(self.fix)
        for name in (*dict(self.start), *fixed, *dict(self.bounds)):
            if name not in curve.parameters:
                raise FitError(f"There is no parameter “{name}”. The parameters are: {', '.join(curve.parameters)}.")
        for name, (low, high) in dict(self.bounds).items():
            if not low <= fixed.get(name, low) <= high:
                raise FitError(f"{name} is fixed at {fixed[name]:g}, outside its bounds of {low:g} to {high:g}.")
        limits = {**self._usual_bounds(data), **dict(self.bounds), **{name: (at, at) for name, at in fixed.items()}}
        lows, highs = np.array([limits.get(name, (-math.inf, math.inf)) for name in curve.parameters]).T
        if data.n < (free := int((lows < highs).sum())):
            raise FitError(f"Fitting {free} parameters needs at least {free} points, but the data has {data.n}.")
        return Problem(curve, data.points, lows, highs)

    def fit_at(self, data: Dataset, theta: Floats) -> EquationFit:
        """The curve at these values of all its parameters, with no search and no steps."""
        problem = self.problem(data)
        residuals = problem.residuals(theta)
        return self._fit_of(data, None, problem, Solution(theta, float(residuals @ residuals)))

    def follow(self, data: Dataset, previous: Fit) -> EquationFit:
        """A few steps from the previous solution, if that has the same parameters."""
        self._check(data)
        if not isinstance(previous, EquationFit) or not isinstance(previous.model, type(self)):
            return self.fit(data)
        model = self._resolved_as(previous.model)
        if model is None or model.curve(data).parameters != previous.curve.parameters:
            return self.fit(data)
        moved = dict(set(dict(self.start).items()) - set(dict(previous.model.start).items()))
        start = np.array([moved.get(*each) for each in zip(previous.curve.parameters, previous.theta, strict=True)])
        try:
            return model._draft(data, start, previous)
        except FitError:
            return self.fit(data)

    @abstractmethod
    def _resolved_as(self, previous: Self) -> Self | None:
        """This model with the previous one's automatic choices, or None if the two differ in form."""

    def _draft(self, data: Dataset, start: Floats, previous: EquationFit) -> EquationFit:
        if data.blocks[0].n > MOST_DRAFTED >= data.n - data.blocks[0].n and not data.has_x_errors:
            return self._draft_of_many(data, start, previous)
        problem = self._problem_near(data, start)
        if self.robust:
            # One round of reweighting a frame keeps up with a drag.
            residuals = problem.residuals(previous.theta)
            factors = bisquare(residuals, float(np.median(np.abs(residuals))) / NORMAL_MAD + problem.rounding or 1.0)
            weights = problem.points.each_weight * np.maximum(np.nan_to_num(factors), 1e-12)
            problem = problem.on(problem.points._replace(weights=weights))
        return self._finished(data, None, problem, refine(problem, start, DRAFT_STEPS, DRAFT_TOLERANCE), DRAFT_ROUNDS)

    def _draft_of_many(self, data: Dataset, start: Floats, previous: EquationFit) -> EquationFit:
        """A sample stands in for the unedited points, so that a drag takes no pass over them."""
        stand_in = previous.stand_in
        problem = self._problem_near(data.holding(stand_in.block, *data.blocks[1:]), start)
        solution = refine(problem, start, DRAFT_STEPS, DRAFT_TOLERANCE)
        return self._fit_of(data, None, problem, replace(solution, rss=stand_in.rss + solution.rss, stand_in=stand_in))

    def _fit(self, data: Dataset, robustness: Robustness[Fit] | None = None) -> EquationFit:
        """Under Robust this is only the start, so it must not be a curve that has bent itself to reach an outlier."""
        model, problem, solution = self._searched(data)
        if self.robust and len(spikes := spikes_in(data.points)):
            points = data.points
            with suppress(FitError):
                other, _, calmer = self._searched(
                    data.holding(PointBlock(with_ends_of(points, points.take(np.delete(np.arange(data.n), spikes)))))
                )
                other_problem = other._problem_near(data, calmer.theta)
                residuals = other_problem.residuals(calmer.theta)
                if np.median(np.abs(residuals)) < np.median(np.abs(problem.residuals(solution.theta))):
                    model, problem, solution = other, other_problem, replace(calmer, rss=float(residuals @ residuals))
        return model._finished(data, robustness, problem, solution)

    def _fit_near(self, data: Dataset, previous: EquationFit, robustness: Robustness[Fit] | None = None) -> EquationFit:
        assert isinstance(previous.model, type(self))
        model = self._resolved_as(previous.model) or self
        if data.n < max(previous.problem.is_free.sum(), 1):
            raise FitError("Too few points are left to fit.")
        # The curve and its bounds stay those of all the points, whichever of them the weights have dropped.
        problem = previous.problem.on(data.points)
        if not data.has_x_errors:
            sizes = np.abs(problem.residuals(previous.theta))
            kept = data.points.take(sizes <= WILD * np.median(sizes) + problem.rounding)
            is_enough = len(kept.y) > 2 * problem.is_free.sum()
            problem = problem.on(with_ends_of(previous.problem.points, kept if is_enough else data.points))
        solution = replace(refine(problem, previous.theta), others=previous.solution.others)
        if solution.rss < previous.solution.rss / MUCH_REWEIGHTED and len(data.names) > 1:
            _, _, fresh = model._searched(data)
            solution = min(solution, fresh, key=lambda each: each.rss)
        is_interim = self.robust and robustness is None
        return model._finished(data, robustness, problem, solution, DRAFT_ROUNDS if is_interim else MOST_ROUNDS)

    def _sorts(self, data: Dataset) -> bool:
        return False

    def _problem_near(self, data: Dataset, start: Floats) -> Problem:
        return self.problem(data)

    def _finished(
        self,
        data: Dataset,
        robustness: Robustness[Fit] | None,
        problem: Problem,
        solution: Solution,
        rounds: int = MOST_ROUNDS,
    ) -> EquationFit:
        """The fit, once any errors in x are allowed for. They then show in its data as smaller weights."""
        if data.has_x_errors:
            points = problem.points
            problem, solution = with_x_errors(problem, solution, data.has_known_sd, rounds)
            data = data.holding(PointBlock(points._replace(weights=problem.points.weights, sd_x=None)))
        return self._fit_of(data, robustness, problem, solution)

    def _fit_of(
        self, data: Dataset, robustness: Robustness[Fit] | None, problem: Problem, solution: Solution
    ) -> EquationFit:
        return EquationFit(self, data, robustness, problem, replace(solution, notes=solution.notes + self.notes()))

    def notes(self) -> tuple[str, ...]:
        """Sentences on the automatic choices."""
        return ()

    def qualifiers(self) -> list[str]:
        return [f"{name} = {notation.number(value)}" for name, value in dict(self.fix).items()] + super().qualifiers()


def named_pairs(field: str, given: Any) -> list[tuple[str, Any]]:
    """The items of a mapping, or of the nested lists that a project file holds."""
    if given is None:
        return []
    items = given.items() if isinstance(given, Mapping) else given
    pairs: list[Any] = list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [None]
    if not all(isinstance(each, tuple | list) and len(each) == 2 and isinstance(each[0], str) for each in pairs):
        raise FitError(f"{field} must give a value for each name, as a dict does.")
    return list(dict(pairs).items())


def checked_number(name: str, value: Any, may_be_infinite: bool = False) -> float:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not is_number or not (abs(value) <= 1.7e308 or (may_be_infinite and abs(value) == math.inf)):
        raise FitError(f"The value for {name} must be a finite number, not {value!r}.")
    return float(value)


def _ends(name: str, ends: Any) -> tuple[float, float]:
    """None stands for an open end."""
    if not isinstance(ends, tuple | list | np.ndarray) or len(ends) != 2:
        raise FitError(f"The bounds of {name} must be two numbers, such as (0, inf).")
    low, high = (
        missing if end is None else checked_number(name, end, may_be_infinite=True)
        for end, missing in zip(ends, (-math.inf, math.inf), strict=True)
    )
    if not low < high:
        raise FitError(f"The lower bound of {name} must be below its upper bound.")
    return low, high
