"""Orthogonal distance regression: the fit when x has known errors too.

Each point is matched with the place on the curve that is nearest in units of its two errors. About those places the
problem is ordinary least squares with other weights, which is solved in turn until nothing moves (Britt and Luecke).
"""

from dataclasses import replace

import numpy as np

from regapp.arrays import Floats
from regapp.data import notation
from regapp.data.block import Points
from regapp.errors import FitError
from regapp.fitting.nonlinear.problem import Problem
from regapp.fitting.nonlinear.solving import CONVERGED, Solution, refine
from regapp.progress import checkpoint

MOST_ROUNDS = 60
# Where a fit is still creeping after so many, a move of a small share of a standard error will do.
EXACTING_ROUNDS = 25
# The share of the sum of squares by which a last round changes it.
SETTLED = 1e-13
# The distance of a point near which the curve is undefined.
FURTHEST = 1e100


@np.errstate(all="ignore")
def with_x_errors(
    problem: Problem, solution: Solution, is_sd_known: bool, rounds: int = MOST_ROUNDS
) -> tuple[Problem, Solution]:
    """The problem about the nearest places, and its solution. `solution` is any that is close.

    Unless y's errors are known, their scale is that which makes χ² equal to its degrees of freedom.
    """
    shift: Floats = np.zeros(problem.n)
    theta, scale = solution.theta, 1.0
    last, settled = np.inf, max(SETTLED, 1e-13 * problem.n)
    for count in range(rounds):
        if not is_sd_known:
            scale = _y_variance(problem, theta, shift)
        shift, total = _nearest(problem, theta, shift, scale)
        local = _about(problem, theta, shift, scale)
        if not (np.isfinite(total) and (local.points.each_weight > 0).all()):
            raise FitError("The curve is too steep to allow for these errors in x. Check their unit.")
        stepped = refine(local, theta, steps=2).theta
        for _ in range(10):
            if _nearest(problem, stepped, shift, scale)[1] <= total * (1 + settled):
                break
            stepped = (stepped + theta) / 2
        change = float(np.square(local.weighted(_moved(local, theta, stepped))).sum())
        theta = stepped
        is_still = change <= settled * total + local.rounding**2
        has_settled = is_still and abs(last - total) <= 1e-6 * total + local.rounding**2
        if has_settled := has_settled or (count >= EXACTING_ROUNDS and change <= CONVERGED):
            break
        last = total
    notes = solution.notes
    if not is_sd_known:
        sd = notation.number(float(np.sqrt(scale * np.mean(1 / problem.points.each_weight))), 2)
        notes += (f"Errors in y were not given, so they are taken as what those in x leave unexplained: about {sd}.",)
    return local, replace(solution, theta=theta, rss=total, has_converged=has_settled, notes=notes, y_variance=scale)


@np.errstate(all="ignore")
def distances(problem: Problem, solution: Solution) -> Floats:
    """Of each point from the curve, in units of its two errors, and negative below it. NaN if it lacks a value."""
    points = problem.points
    assert solution.y_variance and points.sd_x is not None
    shift, _ = _nearest(problem, solution.theta, np.zeros(problem.n), solution.y_variance)
    squares = _squared_distances(problem, solution.theta, shift, solution.y_variance)
    above = points.y - problem.curve.values(points.inputs, solution.theta)
    is_missing = np.isnan(points.inputs[0] + points.y + points.each_weight + points.sd_x)
    return np.where(is_missing, np.nan, np.copysign(np.sqrt(np.minimum(squares, FURTHEST**2)), above))


def _moved(problem: Problem, before: Floats, after: Floats) -> Floats:
    return problem.curve.values(problem.points.inputs, after) - problem.curve.values(problem.points.inputs, before)


def _shifted(points: Points, shift: Floats) -> tuple[Floats, ...]:
    return (points.inputs[0] + shift, *points.inputs[1:])


def _tangents(problem: Problem, theta: Floats, shift: Floats) -> tuple[Floats, Floats, Floats]:
    """At each shifted place: the slope, the point's height above the tangent, and the variance that x adds to that."""
    points, inputs = problem.points, _shifted(problem.points, shift)
    slope = np.nan_to_num(problem.curve.slope(inputs, theta), posinf=0, neginf=0)
    assert points.sd_x is not None
    return slope, points.y - problem.curve.values(inputs, theta) + slope * shift, np.square(slope * points.sd_x)


def _about(problem: Problem, theta: Floats, shift: Floats, scale: float) -> Problem:
    slope, _, added = _tangents(problem, theta, shift)
    points = problem.points
    return problem.on(
        Points(_shifted(points, shift), points.y + slope * shift, 1 / (scale / points.each_weight + added))
    )


def _nearest(problem: Problem, theta: Floats, shift: Floats, scale: float) -> tuple[Floats, float]:
    """How far along x each point's nearest place is, and the sum of the squared distances."""
    shift, stride, moving = shift.copy(), np.ones(problem.n), np.arange(problem.n)
    best = _squared_distances(problem, theta, shift, scale)
    for _ in range(30):
        checkpoint()
        some, at = problem.on(problem.points.take(moving)), shift[moving]
        sd_x = some.points.sd_x
        assert sd_x is not None
        slope, above, added = _tangents(some, theta, at)
        step = stride[moving] * (slope * sd_x**2 * above / (scale / some.points.each_weight + added) - at)
        trial = _squared_distances(some, theta, at + step, scale)
        is_better = trial <= best[moving]
        shift[moving[is_better]] += step[is_better]
        best[moving[is_better]] = trial[is_better]
        stride[moving[~is_better]] /= 4
        if not len(moving := moving[np.abs(step) > 1e-7 * sd_x]):
            break
    return shift, float(best.sum())


def _squared_distances(problem: Problem, theta: Floats, shift: Floats, scale: float) -> Floats:
    """From each point to the curve at its shifted place, in units of its two errors."""
    points, sd_x = problem.points, problem.points.sd_x
    assert sd_x is not None
    above = points.y - problem.curve.values(_shifted(points, shift), theta)
    squares = above**2 * points.each_weight / scale + np.square(shift / np.where(sd_x > 0, sd_x, 1))
    return np.asarray(np.nan_to_num(squares, nan=np.inf, posinf=np.inf))


def _y_variance(problem: Problem, theta: Floats, shift: Floats) -> float:
    """The variance of y at weight 1. It stays above 0, or a level stretch of the curve would have all the weight."""
    _, above, added = _tangents(problem, theta, shift)
    weights, freedom = problem.points.each_weight, max(problem.n - int(problem.is_free.sum()), 1)
    high = float(weights @ above**2) / freedom + problem.rounding**2 or 1.0
    low = 1e-4 * high
    for _ in range(40):
        middle = np.sqrt(low) * np.sqrt(high)
        low, high = (middle, high) if np.sum(above**2 / (middle / weights + added)) > freedom else (low, middle)
    return float(high)
