"""Levenberg–Marquardt steps for several series at once, from the best of a few starts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regapp.arrays import Floats, Mask
from regapp.caching import cached_property
from regapp.errors import FitError
from regapp.fitting.nonlinear.marquardt import LEAST_DAMPING, MOST_DAMPING, minimise
from regapp.fitting.nonlinear.problem import Problem
from regapp.fitting.nonlinear.samples import summary_of
from regapp.fitting.nonlinear.search import SEARCHED_POINTS
from regapp.fitting.shared.blocks import joined, solved, triangle_of
from regapp.progress import checkpoint

# So many series lend their values of the shared parameters as a start.
MOST_DONORS = 4
START_STEPS = 15
MOST_STEPS = 300
# The share of the sum of squares that a full step may still promise: to stop, and to count as converged.
EXACT, CONVERGED = 1e-18, 1e-8
# As damping, this holds a parameter on its bound.
HOLDING = 1e30


@dataclass(frozen=True, eq=False)
class JointProblem:
    """One problem for each series, all of one curve. `thetas` always has a row of every parameter for each series."""

    problems: Sequence[Problem]
    shared: Sequence[int]

    @cached_property
    def unknowns(self) -> list[int]:
        """The free parameters: a series' own, then the shared ones."""
        free = np.flatnonzero(self.problems[0].is_free).tolist()
        return [*(each for each in free if each not in self.shared), *self.shared]

    @property
    def own(self) -> int:
        return len(self.unknowns) - len(self.shared)

    def start(self, separate: Floats) -> Floats:
        """Tries the separate fits' median and some of their own shared values, with all else refitted to each."""
        ordered = separate[np.argsort(separate[:, self.shared[0]], kind="stable")]
        rows = np.unique(np.linspace(0, len(ordered) - 1, MOST_DONORS).round().astype(np.intp))
        donors = np.vstack([np.median(separate, axis=0), ordered[rows]])
        is_shared = np.isin(np.arange(separate.shape[1]), self.shared)
        held, choices = np.tile(is_shared, (2 * len(donors), 1)), np.arange(len(donors))
        total, thetas = np.zeros(len(donors)), []
        for problem, theta in zip(self.problems, separate, strict=True):
            summary = problem.on(summary_of(problem.points, SEARCHED_POINTS, problem.curve.is_periodic))
            found = minimise(summary, np.vstack([np.where(is_shared, donors, theta), donors]), START_STEPS, 1e-3, held)
            better = choices + len(donors) * found.rss.reshape(2, -1).argmin(axis=0)
            total += found.rss[better]
            thetas.append(found.theta[better])
        if not np.isfinite(total.min()):
            raise FitError("No one value of the shared parameters was found at which every series' curve is defined.")
        return np.array(thetas)[:, total.argmin()]

    def descend(self, thetas: Floats) -> tuple[Floats, Floats, bool]:
        """The nearest minimum, the triangles there, and whether it was reached."""
        triangles, damping = self.triangles(thetas), 1e-6
        rounding = sum(problem.rounding**2 for problem in self.problems)
        for _ in range(MOST_STEPS):
            checkpoint()
            rss, is_held = rss_of(triangles), self._is_held(thetas, triangles)
            gain = rss - self.damped(triangles, LEAST_DAMPING, is_held)[0, -1, -1] ** 2
            if gain <= EXACT * rss + rounding or damping > MOST_DAMPING:
                break
            trial = thetas.copy()
            trial[:, self.unknowns] += np.where(is_held, 0, solved(self.damped(triangles, damping, is_held)))
            trial = np.clip(trial, self.problems[0].low, self.problems[0].high)
            trial[:, self.shared] = trial[0, self.shared]
            if not rss_of(moved := self.triangles(trial)) < rss:
                trial = self._with_best_linear(trial)
                moved = self.triangles(trial)
            if rss_of(moved) < rss:
                thetas, triangles, damping = trial, moved, max(damping / 7, LEAST_DAMPING)
            elif gain <= 1e-13 * rss:
                break  # The sum of squares has no digits left to show a gain.
            else:
                damping *= 8
        return thetas, triangles, bool(gain <= CONVERGED * rss + 100 * rounding)

    def _with_best_linear(self, thetas: Floats) -> Floats:
        """Each series' own linear parameters solved afresh.

        In a*exp(-x/t) with years as x, a must change by powers of ten with t, which no straight step follows.
        """
        held = np.isin(np.arange(thetas.shape[1]), self.shared)[None]
        pairs = zip(self.problems, thetas, strict=True)
        return np.array([problem.project(theta[None], held).theta[0] for problem, theta in pairs])

    def triangles(self, thetas: Floats) -> Floats:
        """For each series, R of its weighted [derivatives by the unknowns | residuals]."""
        triangles = []
        with np.errstate(all="ignore"):
            for problem, theta in zip(self.problems, thetas, strict=True):
                curve, jacobian = problem.curve.values_and_jacobian(problem.points.inputs, theta)
                rows = problem.weighted(np.vstack([jacobian[self.unknowns], problem.points.y - curve]))
                triangles.append(triangle_of(rows.T))
        return np.array(triangles)

    def damped(self, triangles: Floats, damping: float, is_held: Mask | bool = False) -> Floats:
        """The joined triangles, with a penalty on each unknown's step in proportion to its column's length."""
        lengths = np.hypot.reduce(np.abs(triangles[..., :-1]), axis=1)
        # An unknown that does nothing still needs some penalty, or the triangle could not be solved.
        lengths[lengths < 1e-290] = 1e-100
        penalties = np.sqrt(np.where(is_held, HOLDING, damping)) * lengths
        rows = penalties[:, :, None] * np.eye(len(self.unknowns), len(self.unknowns) + 1)
        return joined(triangle_of(np.concatenate([triangles, rows], axis=1)), self.own)

    def _is_held(self, thetas: Floats, triangles: Floats) -> Mask:
        """Which unknowns lie on a bound that the residuals press them against."""
        pull = np.vecmat(triangles[..., -1], triangles[..., :-1])
        pull[:, self.own :] = pull[:, self.own :].sum(axis=0)
        problem = self.problems[0]
        at, low, high = (each[..., self.unknowns] for each in (thetas, problem.low, problem.high))
        return np.asarray(np.where(pull > 0, at >= high, at <= low))


def rss_of(triangles: Floats) -> float:
    """NaN where a curve is undefined."""
    with np.errstate(all="ignore"):
        return float(np.sum(triangles[..., -1] ** 2))
