"""Levenberg–Marquardt steps toward the nearest minimum, from many starts at once."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from regapp.arrays import Floats, Mask
from regapp.expression.algebra import nodes_in
from regapp.expression.functions import PERIODIC
from regapp.fitting.nonlinear.curve import Curve
from regapp.fitting.nonlinear.problem import Linearisation, Problem
from regapp.progress import checkpoint

# Damping is added to a diagonal of ones.
LEAST_DAMPING = 1e-14
MOST_DAMPING = 1e7
# Tolerances, as the share of the sum of squares that a full step would still remove.
ROUGH = 1e-6
EXACT = 1e-26


class Minima(NamedTuple):
    """Where each start led. `gain` is what a full Gauss–Newton step would still take off `rss`."""

    theta: Floats
    rss: Floats
    gain: Floats

    def take(self, rows: Mask | list[int] | slice) -> "Minima":
        return Minima(*(each[rows] for each in self))

    def joined(self, other: "Minima") -> "Minima":
        return Minima(*map(np.concatenate, zip(self, other, strict=True)))


def minimise(
    problem: Problem,
    starts: Floats,
    steps: int,
    tolerance: float = ROUGH,
    held: Mask | None = None,
    damping: float = 1e-3,
) -> Minima:
    """Takes up to so many steps from each start. `damping` is that of the first: less suits a closer start."""
    nonlinear = problem.separation.nonlinear
    identity, is_scale = np.eye(len(nonlinear)), _scale_factors(problem.curve)[nonlinear]

    def step_of(gram: Floats, gradient: Floats, added: Floats | float) -> Floats:
        try:
            return np.linalg.solve(gram + added * identity, gradient[:, :, None])[:, :, 0]
        except np.linalg.LinAlgError:
            # Rounding has cancelled the least damping exactly.
            return step_of(gram, gradient, 10 * added)

    def gain_of(at: Linearisation) -> Floats:
        return np.asarray(np.abs(np.vecdot(at.gradient, step_of(at.gram, at.gradient, LEAST_DAMPING))))

    with np.errstate(all="ignore"):
        state = problem.linearise(starts, held)
        gain, dampings = gain_of(state), np.full(len(starts), damping)
        shakiest = np.fmax(1, 1.2 * state.shakiness)
        by_ratio, is_stuck = np.zeros((2, len(starts)), bool)
        for _ in range(steps):
            rows = np.flatnonzero((gain > tolerance * state.rss + problem.rounding**2 / problem.n) & ~is_stuck)
            if not len(rows):
                break
            checkpoint()
            theta, rss = state.theta[rows], state.rss[rows]
            step = step_of(state.gram[rows], state.gradient[rows], dampings[rows, None, None]) / state.scale[rows]
            at = theta[:, nonlinear]
            is_ratio = by_ratio[rows, None] & is_scale & (at != 0)
            theta[:, nonlinear] = np.where(is_ratio, at * np.exp(step / at), at + step)
            trial = problem.linearise(theta, None if held is None else held[rows])
            trial_gain = gain_of(trial)
            # The last digits of the parameters change the sum of squares by less than its rounding.
            blur = problem.rounding * np.sqrt(rss)
            is_better = (trial.rss < rss - blur) | ((trial.rss < rss + blur) & (trial_gain < gain[rows]))
            is_better &= ~(trial.shakiness > shakiest[rows])
            is_stuck[rows] = ~is_better & ((gain[rows] < blur) | (dampings[rows] > MOST_DAMPING))
            is_poor = ~is_better | (
                rss - trial.rss < 0.25 * np.vecdot(step * _finite(state.scale[rows]), state.gradient[rows]) - blur
            )
            dampings[rows] = np.maximum(
                dampings[rows] * np.where(is_better, np.where(is_poor, 2, 0.15), 8), LEAST_DAMPING
            )
            by_ratio[rows] ^= is_poor
            for kept, new in zip((*state, gain), (*trial, trial_gain), strict=True):
                kept[rows[is_better]] = new[is_better]
    return Minima(state.theta, state.rss, gain)


def _finite(scale: Floats) -> Floats:
    return np.where(np.isfinite(scale), scale, 0)


@lru_cache(256)
def _scale_factors(curve: Curve) -> Mask:
    """The parameters that may go by ratios, when plain steps do badly: those outside every exponent and wave.

    In 1 + A*exp(-k*x) with years as x, the best A for each k changes by many powers of ten.
    """
    outside = np.ones(len(curve.parameters), bool)
    for node in nodes_in(curve.root):
        if node.operation in ("exp", "**", *PERIODIC):
            outside[list(curve.parameters_in(node.arguments[-1]))] = False
    return outside
