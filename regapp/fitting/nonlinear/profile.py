"""Profile-likelihood intervals: how far a parameter can go, with the rest refitted, until the fit is clearly worse."""

import math
from collections.abc import Generator
from dataclasses import replace

import numpy as np

from regapp.arrays import Floats
from regapp.expression.algebra import ZERO, Node, apply, differentiated, substituted, variable
from regapp.fitting.nonlinear.covariance import covariance_of
from regapp.fitting.nonlinear.curve import Curve
from regapp.fitting.nonlinear.marquardt import minimise
from regapp.fitting.nonlinear.problem import Problem
from regapp.fitting.nonlinear.samples import sample_of
from regapp.fitting.nonlinear.sizes import natural_sizes
from regapp.fitting.nonlinear.symmetry import phases_of

# With more points, a sample of the fitted curve stands in for them: the noise's own part in the profile fades with n.
PROFILED_POINTS = 1000
MOST_TRIALS = 30
# Trials times parameters times points: about a second's worth. An end not found by then stays symmetric.
MOST_WORK = 6e6
# An end is found when the worsening there is within this share of the limit.
CLOSE = 3e-3
# An end is open if, so many times further out than the symmetric interval and the value itself, a long stride worsens
# the fit by less than this share.
FAR = 10.0
LEVEL = 0.01
# A parameter nears 0 by these shares of its value before it crosses, as a rate or a width may have a barrier there.
TOWARD_ZERO = (0.5, 0.15, 1e-2, 1e-4, 1e-7, 1e-10, 1e-13)
# It crosses from this share of its natural size. Any nearer, rounding could pass for a barrier.
NEAR_ZERO = 1e-4

Trials = Generator[float, float, float]
"""Yields values to try, is sent the worsening at each as a multiple of the limit, and returns the interval's end."""


@np.errstate(all="ignore")
def profile_ends(problem: Problem, theta: Floats, reaches: Floats) -> Floats:
    """(parameters, 2): each interval, given its reach if the curve were linear. A reach of NaN skips that one."""
    problem = replace(problem, joins_waves=False)
    if problem.n > PROFILED_POINTS:
        sample = sample_of(problem.points, PROFILED_POINTS)
        problem = problem.on(sample._replace(y=problem.curve.values(sample.inputs, theta)))
    covariance, least = covariance_of(problem, theta), problem.project(theta[None]).rss[0]
    errors = covariance.unit_errors
    ends = theta[:, None] + np.outer(reaches, [-1, 1])
    limits = (reaches / errors) ** 2
    # How the others move with each parameter, to begin with.
    drifts = covariance.root / errors[:, None] @ covariance.root.T / errors[:, None]
    is_resolved = np.isfinite(limits) & (limits > 1e4 * problem.rounding * (problem.rounding + math.sqrt(least)))
    # A phase that is unsure by a right angle would be profiled from one cycle into the next.
    phases = phases_of(problem.curve)
    is_resolved[phases] &= reaches[phases] < np.pi / 2
    sides = [(index, side) for index in np.flatnonzero(is_resolved).tolist() for side in (0, 1)]
    if not sides:
        return ends
    indices = np.array([index for index, _ in sides])
    bounds, near_zero = (problem.low, problem.high), np.full(len(theta), np.inf)
    near_zero[problem.separation.nonlinear] = NEAR_ZERO * natural_sizes(problem)[problem.separation.nonlinear]
    walks = [_walk(theta[i], (2 * side - 1) * reaches[i], bounds[side][i], near_zero[i]) for i, side in sides]
    values = np.array([next(walk) for walk in walks])
    inside, drifts, limits = np.tile(theta, (len(sides), 1)), drifts[indices], limits[indices]
    held, rows = np.eye(len(theta), dtype=bool)[indices], np.arange(len(sides))
    rounds = int(np.clip(MOST_WORK / (len(sides) * len(theta) * problem.n), 1, 2 * MOST_TRIALS))
    steps = 25 if rounds > MOST_TRIALS else 4
    for _ in range(rounds):
        moves = (values[rows] - inside[rows, indices[rows]])[:, None]
        starts = np.stack([inside[rows] + moves * drifts[rows], inside[rows]])
        starts = np.where(held[rows], values[rows, None], starts)
        scores = problem.project(np.concatenate(starts), np.tile(held[rows], (2, 1))).rss.reshape(2, -1)
        tolerance = 0.1 * CLOSE * float(np.min(limits[rows] / (least + limits[rows])))
        found = minimise(
            problem, starts[np.argmin(scores, axis=0), np.arange(len(rows))], steps, tolerance, held[rows], 1e-5
        )
        worsening = np.sqrt(np.maximum(found.rss - least, 0) / limits[rows])
        is_inside = (worsening < 1) & (moves[:, 0] != 0)
        drifts[rows[is_inside]] = ((found.theta - inside[rows]) / moves)[is_inside]
        inside[rows[is_inside]] = found.theta[is_inside]
        unfinished = []
        for row, amount in zip(rows.tolist(), worsening, strict=True):
            try:
                values[row] = walks[row].send(amount)
                unfinished.append(row)
            except StopIteration as finish:
                ends[sides[row]] = finish.value
        rows = np.array(unfinished, np.intp)
        if not unfinished:
            break
    return ends


def derived_ends(problem: Problem, theta: Floats, node: Node, reach: float) -> Floats | None:
    """The interval of a value that is in proportion to one of the parameters, by putting it in that one's place."""
    curve = problem.curve
    for index in sorted(curve.parameters_in(node)):
        place = curve.input_count + index
        factor = differentiated(node, place)
        if not problem.is_free[index] or place in factor.variables or substituted(node, {place: ZERO}) is not ZERO:
            continue
        root = substituted(curve.root, {place: apply("/", variable(place), factor)})
        is_it = np.arange(len(theta)) == index
        value, multiple = curve.evaluated([node, factor], [np.zeros(1)] * curve.input_count, theta)[:, 0]
        # A parameter that keeps its sign gives a value that does, such as a peak's area.
        signs = [0 if problem.low[index] >= 0 else -np.inf, 0 if problem.high[index] <= 0 else np.inf]
        low, high = np.sort(np.copysign(1, multiple) * np.array(signs)) + 0.0
        recast = Problem(
            Curve(str(root), curve.input_count, curve.parameters),
            problem.points,
            np.where(is_it, low, problem.low),
            np.where(is_it, high, problem.high),
        )
        ends = profile_ends(recast, np.where(is_it, value, theta), np.where(is_it, reach, np.nan))
        return np.asarray(np.clip(ends[index], low, high))
    return None


def _walk(best: float, reach: float, bound: float, near_zero: float) -> Trials:
    """Goes outward from the best value until the fit is too bad, and then closes in on the end."""
    stops = [best * share for share in TOWARD_ZERO if best * reach < 0 and abs(best * share) > near_zero]
    inner, inner_worsening, value, growth = best, 0.0, best + reach, 4.0
    for _ in range(MOST_TRIALS):
        if stops and (value - stops[0]) * reach > 0:
            value = stops.pop(0)
        if (value - bound) * reach >= 0:
            value = bound
        worsening = yield value
        rise, distance = worsening - inner_worsening, abs(value - best) / max(abs(reach), abs(best))
        if worsening >= 1 - CLOSE:
            end, is_crossing = yield from _close_in(inner, inner_worsening, value, worsening)
            # Far out, a leap in the profile is an overflow or an underflow, and no limit set by the data.
            return end if is_crossing or abs(end - best) < FAR * max(abs(reach), abs(best)) else bound
        has_levelled = (distance > FAR and rise < LEVEL * worsening) or (distance > FAR**6 and rise < LEVEL)
        if value == bound or has_levelled:
            break
        ahead = (value - inner) * (1 - worsening) / rise if rise > 0 else reach * math.inf
        inner, inner_worsening = value, worsening
        if abs(ahead) > growth * abs(value - best):
            ahead, growth = growth * (value - best), min(growth**1.5, 1e4)
        value += ahead
    return bound


def _close_in(
    inner: float, inner_worsening: float, outer: float, outer_worsening: float
) -> Generator[float, float, tuple[float, bool]]:
    """By secants where the profile is tame, and otherwise by halving, in ratio if the ends differ greatly.

    Returns the end, and whether the profile passes through the limit there rather than leaping over it.
    """
    value, worsening = outer, outer_worsening
    for trial in range(MOST_TRIALS):
        secant = inner + (outer - inner) * (1 - inner_worsening) / (outer_worsening - inner_worsening)
        if abs(worsening - 1) < CLOSE:
            return secant if math.isfinite(secant) else value, True
        if outer_worsening < 3 and trial % 4 != 3:
            value = secant
        elif inner * outer > 0:
            value = math.copysign(math.sqrt(abs(inner)) * math.sqrt(abs(outer)), inner)
        else:
            value = (inner + outer) / 2 if abs(outer) < 4 * abs(inner) and trial < 2 else inner * 1e-3 or outer * 1e-3
        worsening = yield value
        if worsening < 1:
            inner, inner_worsening = value, worsening
        else:
            outer, outer_worsening = value, worsening
        if abs(outer - inner) <= 1e-9 * abs(inner):
            break
    return inner, False
