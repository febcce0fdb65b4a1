"""Sentences on why a fitted equation's numbers should not be taken as they stand."""

from collections.abc import Mapping, Sequence

import numpy as np

from regapp.arrays import Floats
from regapp.data import notation
from regapp.expression.algebra import nodes_in
from regapp.fitting.fit import Fit
from regapp.fitting.nonlinear.covariance import sample_covariance
from regapp.fitting.nonlinear.curve import Curve
from regapp.fitting.nonlinear.marquardt import minimise
from regapp.fitting.nonlinear.problem import Problem
from regapp.fitting.nonlinear.solving import CONVERGED, Solution, variance_of
from regapp.fitting.nonlinear.symmetry import exchanges, is_relabelling, phases_of, tidied
from regapp.fitting.parameter import Parameter

# An interval that reaches this many times further on one side, and further than the value itself, says little.
VERY_LOPSIDED = 4.0
# Another minimum is quite different when it lies this many times beyond the reach of the confidence region.
QUITE_DIFFERENT = 2.0
# A plateau is in doubt if its interval reaches this share of the way back to the last point.
DOUBTFUL_PLATEAU = 0.25
# Beyond this, a parameter is close to what a double can hold.
EXTREME = 1e250


def convergence_notes(solution: Solution) -> list[str]:
    if solution.has_converged:
        return []
    sizes = np.abs(solution.theta[solution.theta != 0])
    if ((sizes > EXTREME) | (sizes < 1 / EXTREME)).any():
        return [
            "The fit has not converged, because a parameter has reached the limit of what a number can hold. "
            "If x is far from 0, count it from nearby, as in (x - 2000)."
        ]
    return ["The fit has not converged: the parameters were still moving. The equation may not suit these points."]


def bound_notes(problem: Problem, theta: Floats) -> list[str]:
    return [
        f"{problem.curve.parameters[index]} sits on its bound of {notation.number(float(theta[index]))}, "
        "so its error is only a guide."
        for index in np.flatnonzero(problem.is_on_bound(theta))
    ]


def blind_notes(names: Sequence[str]) -> list[str]:
    """For parameters that can change while the curve does not."""
    if len(names) > 1:
        return [f"{_listed(names)} are not determined: other values give the same curve. Fix one, or simplify."]
    return [f"{name} is not determined: it has no effect on the curve at these points." for name in names]


def open_notes(parameters: Mapping[str, Parameter]) -> list[str]:
    """For parameters whose intervals have no end, as when the data never reaches a plateau."""
    names = [name for name, each in parameters.items() if each.se >= 0 and each.high - each.low == np.inf]
    return [f"{_subject(names)} not determined: the data sets a limit on one side at most."] if names else []


def lopsided_notes(parameters: Mapping[str, Parameter]) -> list[str]:
    names = []
    for name, each in parameters.items():
        near, far = sorted((each.value - each.low, each.high - each.value))
        if near > 0 and max(VERY_LOPSIDED * near, VERY_LOPSIDED * each.se, abs(each.value)) < far < np.inf:
            names.append(name)
    return [f"{_subject(names)} poorly determined: the interval is far wider than ± suggests."] if names else []


def phase_notes(curve: Curve, parameters: Mapping[str, Parameter]) -> list[str]:
    """For a phase that is unsure by a whole cycle."""
    names = dict.fromkeys(curve.parameters[index] for index in phases_of(curve))
    return [
        f"{name} could be anywhere in its cycle. If x is far from 0, count it from nearby, as in (x - 2000)."
        for name in names
        if parameters[name].se >= 0 and parameters[name].high - parameters[name].low > 2 * np.pi
    ]


def plateau_notes(fit: Fit) -> list[str]:
    """For a curve that levels off only far beyond the last point, at a height that is in doubt."""
    first, last = fit.extents[0]
    band = fit.band([first, last, *(last + (last - first) * np.array([1e6, 1e7]))])
    with np.errstate(all="ignore"):
        seen, unseen, remainder = np.abs(np.diff(band.y))
        if not (
            seen < unseen and remainder < 1e-3 * unseen and band.ci_high[-1] - band.y[-1] > DOUBTFUL_PLATEAU * unseen
        ):
            return []
    return ["The plateau is poorly determined: the points stop less than halfway to it."]


def chance_notes(explained: float, n: int, extra: int, simpler: str) -> list[str]:
    """For a fit whose `extra` parameters explain too small a share of the squares, by BIC.

    A search finds some wave or peak in any noise, and the errors of its parameters take no account of that.
    """
    if extra < 1 or explained >= 1 - n ** (-extra / n):
        return []
    return [f"The curve fits no better than {simpler}, beyond what chance would give, so its shape may be only noise."]


def rival_notes(whole: Problem, solution: Solution, quantile: float) -> list[str]:
    """For another minimum that fits within `quantile` standard errors of as well."""
    problem, theta = whole.sample, solution.theta
    if not problem.separation.nonlinear:
        return []
    if problem is not whole:
        theta = minimise(problem, theta[None], 10).theta[0]
    rivals, rss = list(exchanges(problem, theta)), problem.project(theta[None]).rss[0]
    variance = variance_of(problem, rss)
    errors = sample_covariance(problem, theta).unit_errors * np.sqrt(variance)
    reach = QUITE_DIFFERENT * quantile * errors + 1e-6 * np.abs(theta)
    others = [each for each in solution.others if (np.abs(each - theta) > reach).any()]
    others = [each for each in others if not is_relabelling(each, theta)]
    if others:
        for other, other_rss, gain in zip(*minimise(problem, np.array(others), 10), strict=True):
            excess = (other_rss - rss) / variance
            is_alias = problem.curve.is_periodic and abs(excess) < 0.01
            is_minimum = gain <= CONVERGED * variance or problem.curve.has_kinks
            if is_minimum and not is_alias and excess * whole.n / problem.n < quantile**2:
                rivals.append(tidied(problem, other))
    tidy = tidied(problem, theta) if rivals else theta
    for rival in rivals:
        differs = np.abs(rival - theta) > reach
        if differs.any() and (np.abs(rival - tidy) > reach).any() and not is_relabelling(rival, theta):
            values = [
                f"{problem.curve.parameters[i]} = {notation.number(float(rival[i]))}" for i in np.flatnonzero(differs)
            ]
            return [
                f"Another, quite different solution fits as well: {', '.join(values)}. Give starting values to choose."
            ]
    return []


@np.errstate(all="ignore")
def pole_notes(problem: Problem, theta: Floats, grid: Floats) -> list[str]:
    """For a divisor that passes through 0 between the points."""
    curve = problem.curve
    divisors = [each.arguments[1] for each in nodes_in(curve.root) if each.operation == "/"]
    for values in curve.evaluated([each for each in divisors if curve.parameters_in(each)], [grid], theta):
        for index in np.flatnonzero(np.sign(values[:-1]) * np.sign(values[1:]) < 0):
            pole = grid[index] + (grid[index + 1] - grid[index]) * values[index] / (values[index] - values[index + 1])
            # A divisor's 0 may be cancelled, as in sin(x)/x.
            near, *far = np.abs(curve.values([pole + (grid[1] - grid[0]) * np.array([1e-3, -1, 1])], theta))
            if near > 10 * max(far):
                return [f"The curve runs off to infinity between the points, near x = {notation.number(float(pole))}."]
    return []


def _listed(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def _subject(names: Sequence[str]) -> str:
    return f"{_listed(names)} {'is' if len(names) == 1 else 'are'}"
