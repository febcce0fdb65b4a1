"""Batch and stochastic gradient descent on J(θ) = ½ Σ (h(xᵢ) − yᵢ)²."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from regapp.arrays import Floats
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.linear.fit import LinearFit
from regapp.fitting.linear.least_squares import Problem
from regapp.fitting.linear.model import Solver
from regapp.fitting.settings import require_positive, require_whole
from regapp.progress import checkpoint

MOST_STEPS = 200_000
EVERY_STEP_KEPT = 300
METHODS = ("batch", "stochastic")
# When the cost's valley is narrower than this, rescaling alone would leave descent crawling.
WORST_ELONGATION = 50


@dataclass(frozen=True)
class Descent(Solver):
    """`rate` applies to the mean gradient on standardised features; None picks a stable one.

    `start` is θ in the user's units; None starts from a flat line. Stochastic descent shuffles with
    `seed`, takes `batch_size` rows a step (None suits it to n) and lowers its rate as it goes.
    """

    method: str = "batch"
    rate: float | None = None
    batch_size: int | None = None
    seed: int = 0
    start: tuple[float, ...] | None = None

    kind: ClassVar[str] = "descent"

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise FitError(f"The descent method must be batch or stochastic, not {self.method!r}.")
        if self.rate is not None:
            require_positive("The learning rate", self.rate)
        if self.batch_size is not None:
            require_whole("The batch size", self.batch_size, 1, 10_000)
        require_whole("The seed", self.seed, 0, 2**31 - 1)
        if self.start is not None:
            object.__setattr__(self, "start", tuple(map(float, self.start)))

    def solve(self, exact: LinearFit) -> LinearFit:
        run = descend(self, exact.problem, exact.data)
        if run.failure:
            raise FitError(run.failure)
        return exact.with_theta(run.thetas[-1])


@dataclass(frozen=True, eq=False)
class DescentRun:
    """The iterates that were kept: the first few hundred, then ever fewer, then the last."""

    steps: list[int]
    thetas: Floats
    costs: Floats
    rate: float
    stable_rate: float
    decorrelated: bool
    failure: str | None


def descend(settings: Descent, problem: Problem, data: Dataset) -> DescentRun:
    """The steps use gradients alone; the closed form only says when to stop."""
    scaling = problem.standardiser()
    penalty = problem.penalty() / math.sqrt(problem.weight)
    design = problem.r @ scaling / math.sqrt(problem.weight)
    stretches = np.linalg.svd(np.vstack([design, penalty]), compute_uv=False) ** 2
    if decorrelated := bool(stretches[0] > WORST_ELONGATION * stretches[-1]):
        whitener = np.linalg.inv(np.linalg.qr(np.vstack([design, penalty]), mode="r"))
        scaling, design, penalty = scaling @ whitener, design @ whitener, penalty @ whitener
        stretches = np.ones(1)
    shrinkage = penalty.T @ penalty
    hessian, pull = design.T @ design + shrinkage, design.T @ problem.z / math.sqrt(problem.weight)
    goal = np.linalg.solve(hessian, pull)
    v: Floats = np.zeros(len(goal))
    if settings.start is not None and len(settings.start) == len(v):
        origin = problem.features.to_user(v, problem.offset)
        v = np.linalg.lstsq(scaling, np.linalg.solve(problem.features.user_matrix(), settings.start - origin))[0]

    stable_rate = 2 / float(stretches[0])
    if stochastic := settings.method == "stochastic":
        size = min(settings.batch_size or int(np.clip(data.n // 20, 1, 256)), data.n)
        batches = _batches(data, problem, scaling, size, settings.seed)
        heaviest = max(np.linalg.norm(next(batches)[0], 2) ** 2 for _ in range(min(data.n // size, 500)))
        stable_rate = min(stable_rate, 2 / float(heaviest + np.linalg.norm(shrinkage, 2)))
    rate = settings.rate or min(0.1, stable_rate / 2)

    first = int(problem.features.intercept)
    spread = (float(np.sum(problem.z[first:] ** 2)) + problem.unexplained) / problem.weight
    start_gap = float((v - goal) @ hessian @ (v - goal))
    # The curve's distance from the closed form, as a share of y's spread, that counts as converged.
    tolerance = min(2e-3, 5e-5 * math.sqrt(data.n)) if stochastic else 1e-11
    enough = tolerance**2 * (spread or start_gap)
    kept, failure = {0: v}, None
    with np.errstate(all="ignore"):
        gap, step = start_gap, 0
        while gap > enough and not failure:
            if stochastic:
                rows, targets = next(batches)
                gradient = (rows @ v - targets) @ rows + shrinkage @ v
                v = v - rate / (1 + step * min(rate, stable_rate) * stretches[-1] / 2) * gradient
            else:
                v = v - rate * (hessian @ v - pull)
            step += 1
            gap = float((v - goal) @ hessian @ (v - goal))
            if not gap <= 1e6 * (start_gap + spread) or (step == MOST_STEPS and rate >= stable_rate):
                failure = (
                    f"Gradient descent diverged at learning rate {rate:.3g}. "
                    f"The largest stable rate is about {stable_rate:.3g}."
                )
            elif step == MOST_STEPS and gap > enough:
                failure = (
                    f"Gradient descent has not converged after {MOST_STEPS:,} steps at learning rate "
                    f"{rate:.3g}. Rates up to {stable_rate:.3g} are stable."
                )
            last = failure or gap <= enough
            if gap < 1e250 and (step <= EVERY_STEP_KEPT or step >= 1.02 * next(reversed(kept)) or last):
                checkpoint()
                kept[step] = v
        thetas = np.array(list(kept.values())) @ scaling.T
        costs = np.array([problem.rss(theta) / 2 for theta in thetas])
    return DescentRun(list(kept), thetas, costs, rate, stable_rate, decorrelated, failure)


def _batches(data: Dataset, problem: Problem, scaling: Floats, size: int, seed: int) -> Iterator[tuple[Floats, Floats]]:
    """Rows and targets, reshuffled each pass and scaled so that a batch estimates the mean gradient."""
    points, random = data.points, np.random.default_rng(seed)
    slab = size * max(1, 8192 // size)
    while True:
        # Several passes at once spare small data a round of NumPy calls for each.
        order = np.concatenate([random.permutation(data.n) for _ in range(max(1, slab // data.n))])
        for start in range(0, len(order), slab):
            piece = points.take(order[start : start + slab])
            root = np.sqrt(piece.each_weight * data.n / (problem.weight * size))
            rows = problem.features.at(piece.inputs).T @ scaling * root[:, None]
            targets = (piece.y - problem.offset) * root
            for first in range(0, len(targets), size):
                yield rows[first : first + size], targets[first : first + size]
