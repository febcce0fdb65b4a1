"""Batch and stochastic gradient descent: θ ← θ − α · (the mean gradient)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from regapp.arrays import Floats
from regapp.data import notation
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.linear.fit import LinearFit
from regapp.fitting.linear.least_squares import Problem
from regapp.fitting.linear.model import Solver
from regapp.fitting.model import Model
from regapp.fitting.noise.noise import Noise
from regapp.fitting.settings import require_positive, require_whole
from regapp.fitting.statistics import Statistics
from regapp.learn.cost import CostSurface
from regapp.progress import checkpoint

METHODS = ("batch", "stochastic")
# A few seconds' work.
MOST_STEPS = 200_000
LARGEST_STEPS = 1_000_000
EVERY_STEP_KEPT = 300
# The default rate closes no more than this share of the distance in a step, so that the steps can be watched.
DEFAULT_STRIDE = 0.1
# Stochastic descent keeps its full rate this long, which brings it in from any start: 0.9²⁰⁰ is under 10⁻⁹.
FULL_RATE_STEPS = 200
# A run has diverged once J's excess has grown by this factor. One with a set number of steps goes on while it can.
DIVERGED = 1e6
LARGEST_GAP = 1e250


@dataclass(frozen=True)
class Descent(Solver):
    """`rate` multiplies the mean gradient on the features as the model scales them; None picks a stable one.

    `start` is θ in the user's units; None is θ = 0. `steps` stops the run there, converged or not.
    Stochastic descent shuffles with `seed`, takes `batch_size` rows a step (None suits it to n) and
    lowers its rate as it goes.
    """

    method: str = "batch"
    rate: float | None = None
    batch_size: int | None = None
    seed: int = 0
    start: tuple[float, ...] | None = None
    steps: int | None = None

    kind: ClassVar[str] = "descent"

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise FitError(f"The descent method must be batch or stochastic, not {self.method!r}.")
        if self.rate is not None:
            require_positive("The learning rate", self.rate)
        if self.batch_size is not None:
            require_whole("The batch size", self.batch_size, 1, 10_000)
        if self.steps is not None:
            require_whole("The number of steps", self.steps, 0, LARGEST_STEPS)
        require_whole("The seed", self.seed, 0, 2**31 - 1)
        if self.start is not None:
            object.__setattr__(self, "start", tuple(map(float, self.start)))
            if not all(abs(value) < 1e100 for value in self.start):
                raise FitError("Each value of the starting θ must be a number within ±1e100.")

    def solve(self, exact: LinearFit) -> LinearFit:
        run = descend(self, exact.problem, exact.data)
        if run.failure:
            raise FitError(run.failure)
        return DescendedFit(exact, run)


def takes_descent(model: Model[Any]) -> bool:
    return hasattr(model, "solver")


def descent_of(model: Model[Any]) -> Descent | None:
    solver = getattr(model, "solver", None)
    return solver if isinstance(solver, Descent) else None


def with_descent(model: Model[Any], descent: Descent | None) -> Model[Any]:
    """The model solved by this descent, or in closed form. A model that takes no solver stays as it is."""
    solver: dict[str, Any] = {"solver": descent} if takes_descent(model) else {}
    return replace(model, **solver)


@dataclass(frozen=True, eq=False)
class DescentRun:
    """The iterates that were kept: the first few hundred, then ever fewer, then the last."""

    surface: CostSurface
    steps: list[int]
    positions: Floats
    rate: float
    stable_rate: float
    has_converged: bool
    failure: str | None

    @property
    def costs(self) -> Floats:
        return self.surface.cost(self.positions)


class DescendedFit(LinearFit):
    """The fit at the last θ of a run."""

    why_no_noise = "The descent stopped short of the least-squares fit, so no uncertainty is given."

    def __init__(self, exact: LinearFit, run: DescentRun) -> None:
        last = exact.with_theta(run.surface.internal(run.positions[-1]))
        super().__init__(exact.model, exact.data, exact.robustness, exact.problem, last.solution, exact.refit)
        self._run = run
        # Unscaled, the run has θ itself, and a trip through the fit's own features would cost a tiny θ₀ its digits.
        self.coefficients = run.surface.coefficients(run.positions[-1])
        self.coefficients.flags.writeable = False

    def _textbook_noise(self) -> Noise | None:
        """None short of the least-squares fit, where the residuals are no measure of the noise."""
        return super()._textbook_noise() if self._run.has_converged else None

    def _statistics(self) -> Statistics:
        statistics = super()._statistics()
        if self._run.has_converged:
            return statistics
        why = "Leave-one-out errors follow from a finished fit only."
        return replace(statistics, loo_rmse=None, press=None, reasons=statistics.reasons | {"loo_rmse": why})

    @property
    def notes(self) -> tuple[str, ...]:
        run = self._run
        if run.has_converged:
            return super().notes
        note = (
            f"Gradient descent was stopped after {notation.count(run.steps[-1], 'step')}, with J = "
            f"{notation.number(float(run.costs[-1]))} where the least is {notation.number(run.surface.least)}. "
            "Only a finished fit has errors and intervals."
        )
        if run.rate >= run.stable_rate:
            note += f" It is diverging: the largest stable rate is about {run.stable_rate:.3g}."
        return (*super().notes, note)


def descend(settings: Descent, problem: Problem, data: Dataset) -> DescentRun:
    """The steps use gradients alone; the closed form only says when to stop."""
    surface = CostSurface(problem)
    root, target = surface.root, surface.target
    steepest, flattest = float(surface.curvatures[0]), float(surface.curvatures[-1])
    stable_rate = 2 / steepest
    is_stochastic = settings.method == "stochastic"
    if is_stochastic:
        size = min(settings.batch_size or int(np.clip(data.n // 20, 1, 256)), data.n)
        batches = _batches(data, surface, size, settings.seed)
        shrinkage = surface.penalty.T @ surface.penalty
        heaviest = max(np.linalg.norm(next(batches)[0], 2) ** 2 for _ in range(min(data.n // size, 500)))
        stable_rate = min(stable_rate, 2 / float(heaviest + np.linalg.norm(shrinkage, 2)))
    rate = settings.rate or min(stable_rate / 2, DEFAULT_STRIDE / max(flattest, 1e-300))
    decay = min(rate, stable_rate) * flattest / 2

    with np.errstate(all="ignore"):
        theta = surface.position(settings.start) - surface.origin
        miss = root @ theta - target
        # The gap is the mean squared distance of the curve from the closed form's.
        gap = float(miss @ miss)
        if not gap < LARGEST_GAP:
            raise FitError("The starting θ is too far from the data.")
        enough = _tolerance(surface, is_stochastic) or 1e-22 * gap
        too_far = min(DIVERGED * (gap + surface.variance), LARGEST_GAP) if settings.steps is None else LARGEST_GAP
        last_step = MOST_STEPS if settings.steps is None else settings.steps
        kept, step, next_kept = {0: theta}, 0, 1.0
        while enough < gap < too_far and step < last_step:
            if is_stochastic:
                rows, targets = next(batches)
                gradient = (rows @ theta - targets) @ rows + shrinkage @ theta
                theta = theta - rate / (1 + decay * max(0, step - FULL_RATE_STEPS)) * gradient
            else:
                theta = theta - rate * (miss @ root)
            miss = root @ theta - target
            gap, step = float(miss @ miss), step + 1
            if step >= next_kept and gap < LARGEST_GAP:
                checkpoint()
                kept[step], next_kept = theta, step + 1 if step < EVERY_STEP_KEPT else 1.02 * step
    if gap < LARGEST_GAP:
        kept[step] = theta

    failure = None
    is_unfinished = settings.steps is None and gap > enough
    if not gap < too_far or (is_unfinished and rate >= stable_rate):
        failure = (
            f"Gradient descent diverged at learning rate {rate:.3g}. "
            f"The largest stable rate is about {stable_rate:.3g}."
        )
    elif is_unfinished:
        failure = (
            f"Gradient descent has not converged after {MOST_STEPS:,} steps at learning rate {rate:.3g}. "
            f"Rates up to {stable_rate:.3g} are stable."
        )
        if problem.scaling != "auto":
            failure += " Set the scaling to auto, or give a number of steps."
    positions = np.array(list(kept.values())) + surface.origin
    return DescentRun(surface, list(kept), positions, rate, stable_rate, gap <= enough, failure)


def _tolerance(surface: CostSurface, is_stochastic: bool) -> float:
    """The gap that counts as converged: near rounding, or for stochastic descent well inside the fit's own error."""
    if is_stochastic:
        return min(2e-3, 5e-5 * math.sqrt(surface.problem.n)) ** 2 * surface.variance
    return 1e-22 * max(surface.variance, float(surface.target @ surface.target))


def _batches(data: Dataset, surface: CostSurface, size: int, seed: int) -> Iterator[tuple[Floats, Floats]]:
    """Rows and targets, reshuffled each pass and scaled so that a batch estimates the mean gradient."""
    points, random, problem = data.points, np.random.default_rng(seed), surface.problem
    slab = size * max(1, 8192 // size)
    while True:
        # Several passes at once spare small data a round of NumPy calls for each.
        order = np.concatenate([random.permutation(data.n) for _ in range(max(1, slab // data.n))])
        for start in range(0, len(order), slab):
            piece = points.take(order[start : start + slab])
            root = np.sqrt(piece.each_weight * data.n / (problem.weight * size))
            rows = problem.features.at(piece.inputs).T @ surface.to_internal * root[:, None]
            targets = (piece.y - surface.level) * root
            for first in range(0, len(targets), size):
                yield rows[first : first + size], targets[first : first + size]
