"""From a problem to its solution: search on a summary of the points, choose, and refine on all of them."""

import ast
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from regapp.arrays import Floats
from regapp.data import notation
from regapp.data.block import PointBlock
from regapp.errors import FitError
from regapp.expression.algebra import nodes_in
from regapp.expression.parsing import renamed
from regapp.fitting.nonlinear.covariance import normal_equations, sample_covariance
from regapp.fitting.nonlinear.marquardt import EXACT, Minima, minimise
from regapp.fitting.nonlinear.problem import MANY_POINTS, Problem
from regapp.fitting.nonlinear.samples import sample_of
from regapp.fitting.nonlinear.search import SEARCHED_POINTS, distinct, search, steepness
from regapp.fitting.nonlinear.sizes import natural_sizes
from regapp.fitting.nonlinear.symmetry import tidied, untidiness

MOST_STEPS = 400
MOST_PASSES = 8
THINNED = 7
STANDING_IN = 6000
# In units of the noise's variance: two sums of squares are told apart at about χ²'s 95 % point, and a fit has
# converged when another step would move it by a small share of a standard error.
TOLD_APART = 4.0
CONVERGED = 1e-3
TIED = 3e-3
# A minimum on the summary is followed up if it is within so many variances of the best.
CONTENDING = 30.0


class StandIn(NamedTuple):
    """A sample with the weight and the solution of all the points. `rss` is what theirs exceeds its own by."""

    block: PointBlock
    rss: float


@dataclass(frozen=True, eq=False)
class Solution:
    theta: Floats
    rss: float
    has_converged: bool = True
    others: tuple[Floats, ...] = ()
    """Further minima that a search came across."""
    notes: tuple[str, ...] = ()
    stand_in: StandIn | None = None
    """In a draft on large data, what was fitted in its place."""
    y_variance: float | None = None
    """Under errors in x, the variance of y at weight 1."""


def solve(problem: Problem, start: Floats) -> Solution:
    """The best minimum, or the one that `start` leads to if that is as good. NaN in `start` stands for any value."""
    if not problem.separation.nonlinear:
        return refine(problem, np.nan_to_num(start))
    sample = problem.sample
    minima = _contenders(sample, search(sample))
    notes: tuple[str, ...] = ()
    if (own := _from_start(sample, start)) is not None:
        best = minima.rss[0] if len(minima.rss) else np.inf
        if np.isfinite(own.rss[0]) and own.rss[0] <= best + TOLD_APART * variance_of(sample, best):
            return replace(refine(problem, own.theta[0]), others=tuple(minima.theta))
        notes = ("The starting values led to a clearly worse fit than this one, which was found without them.",)
    if not len(minima.rss):
        raise FitError(_why_undefined(problem, np.where(problem.is_free, natural_sizes(problem), problem.low)))
    solution = refine(problem, _plainest(sample, minima))
    return replace(solution, others=tuple(minima.theta), notes=notes)


def refine(problem: Problem, start: Floats, steps: int = MOST_STEPS, tolerance: float = EXACT) -> Solution:
    """The minimum that `start` leads to."""
    if problem.n > MANY_POINTS:
        start = minimise(problem.sample, start[None], steps).theta[0]
        # A few passes over a share of the points save one over all of them.
        if problem.n > THINNED * 4 * MANY_POINTS:
            thinned = _by_passes(
                problem.on(problem.points.take(slice(None, None, THINNED))), start, problem.sample, 1.0
            )
            start = thinned.theta if thinned else start
        if solution := _by_passes(problem, start, problem.sample, 10 * CONVERGED):
            return solution
        tolerance = max(tolerance, CONVERGED / problem.n / 10)
        steps = min(steps, max(10, MOST_STEPS * MANY_POINTS // problem.n))
    (theta,), (rss,), (gain,) = minimise(problem, start[None], steps, tolerance, damping=1e-6)
    if not np.isfinite(rss):
        raise FitError(_why_undefined(problem, np.clip(start, problem.low, problem.high)))
    # At a kink, the least value need not have a level tangent.
    allowed = TOLD_APART if problem.curve.has_kinks else CONVERGED
    return Solution(theta, float(rss), bool(gain <= allowed * variance_of(problem, rss)))


def stand_in_for(problem: Problem, solution: Solution) -> StandIn:
    sample = sample_of(problem.points, STANDING_IN)
    sample = sample._replace(weights=sample.each_weight * (problem.n / len(sample.y)))
    own, curve = refine(problem.on(sample), solution.theta), problem.curve
    # Moved by the difference of the two curves, the sample leads to the solution of the whole.
    y = sample.y + curve.values(sample.inputs, solution.theta) - curve.values(sample.inputs, own.theta)
    return StandIn(PointBlock(sample._replace(y=y)), solution.rss - own.rss)


def variance_of(problem: Problem, rss: float) -> float:
    """The noise's variance as this sum of squares measures it, and no less than rounding's."""
    return float(rss / max(problem.n - problem.is_free.sum(), 1) + problem.least_rss)


def _contenders(sample: Problem, leaders: Minima) -> Minima:
    """The search's better minima, carried further on the points themselves."""
    if not len(leaders.rss):
        return leaders
    variance = leaders.rss[0] / max(min(sample.n, SEARCHED_POINTS) - sample.is_free.sum(), 1)
    is_close = leaders.rss <= leaders.rss[0] + CONTENDING * variance + sample.least_rss
    # One that is still falling fast may yet come first.
    is_falling = leaders.rss - leaders.gain < leaders.rss[0]
    steps = 60 if sample.n < 2000 else 15
    return distinct(sample, minimise(sample, leaders.theta[is_close | is_falling], steps, damping=1e-5))


def _from_start(sample: Problem, start: Floats) -> Minima | None:
    is_given = sample.is_free & ~np.isnan(start)
    if not is_given.any():
        return None
    start = np.clip(start, sample.low, sample.high)
    if not is_given[sample.separation.nonlinear].all():
        pinned = replace(sample, low=np.where(is_given, start, sample.low), high=np.where(is_given, start, sample.high))
        start = next(iter(search(pinned).theta), start)
    return minimise(sample, np.nan_to_num(start)[None], MOST_STEPS)


def _plainest(sample: Problem, minima: Minima) -> Floats:
    """The tidiest of the minima that tie for best, and of waves the slowest."""
    tied = minima.theta[
        minima.rss <= minima.rss.min() + TIED * variance_of(sample, minima.rss.min()) + sample.least_rss
    ]
    if sample.curve.is_periodic:
        tied = tied[steepness(sample, tied) <= 1.01]
    small = sample.on(sample_of(sample.points, 2 * SEARCHED_POINTS))
    return min((tidied(small, each) for each in tied), key=partial(untidiness, sample))


def _by_passes(problem: Problem, theta: Floats, sample: Problem, last_gain: float) -> Solution | None:
    """Gauss–Newton steps over many points, until one gains under `last_gain` variances. None if none does."""
    if problem.is_on_bound(theta).any():
        return None
    root, last = sample_covariance(sample, theta).root, np.inf
    for _ in range(MOST_PASSES):
        products = normal_equations(problem, theta, root)
        if not (np.isfinite(products).all() and (rss := products[-1, -1]) < last):
            break
        step = np.linalg.lstsq(products[:-1, :-1], products[:-1, -1])[0]
        theta, gain, last = theta + root @ step, float(step @ products[:-1, -1]), rss
        if problem.is_on_bound(theta).any():
            break
        # The step just taken leaves a far smaller share again.
        if gain <= last_gain * variance_of(problem, rss):
            return Solution(theta, max(float(rss - gain), 0.0))
    return None


def _why_undefined(problem: Problem, theta: Floats) -> str:
    """Names the innermost term that is undefined at the first row where the curve is."""
    curve, inputs = problem.curve, problem.points.inputs
    rows = np.flatnonzero(~np.isfinite(curve.values(inputs, theta)))
    if not len(rows):
        return "The equation's values are too large to fit. Rescale x or y, or give starting values."
    at = [x[rows[:1]] for x in inputs]
    nodes = nodes_in(curve.root)
    values = curve.evaluated(nodes, at, theta)[:, 0]
    node = nodes[int(np.argmax(~np.isfinite(values)))]
    symbols = ["x"] if len(inputs) == 1 else [f"x{axis + 1}" for axis in range(len(inputs))]
    names = {f"x{index}": name for index, name in enumerate([*symbols, *curve.parameters], 1)}
    term = renamed(ast.parse(str(node), mode="eval").body, names.__getitem__).replace(" ** ", "^")
    place = ", ".join(f"{symbol} = {notation.number(float(x[0]), 6)}" for symbol, x in zip(symbols, at, strict=True))
    more = f", and at {notation.count(len(rows) - 1, 'other')}" if len(rows) > 1 else ""
    return (
        f"The term “{term}” is undefined or too large at row {rows[0] + 1:,} of those fitted, where {place}{more}. "
        "Leave such rows out, or change the equation."
    )
