"""Picks one of the sets of parameters that give the very same curve, so that a result does not depend on luck."""

from functools import lru_cache
from itertools import combinations

import numpy as np

from regapp.arrays import Floats, Mask
from regapp.expression.algebra import Node, differentiated, nodes_in, terms_of
from regapp.expression.functions import PERIODIC
from regapp.fitting.nonlinear.curve import Curve
from regapp.fitting.nonlinear.problem import Problem

# Signs are changed in sets of up to so many.
MOST_FLIPPED = 3
# An equation with more pairs of like parts is a long sum of like terms, whose order means nothing.
MOST_EXCHANGES = 12


def tidied(problem: Problem, theta: Floats) -> Floats:
    """The same curve with widths and rates positive, phases near 0, and terms of like form in ascending order."""
    for _ in range(4 * len(theta)):
        changed = _flips(problem, theta) + _turns(problem, theta) + _swaps(problem, theta, only_descending=True)
        images = [
            each
            for each in same_curves(problem, theta, changed)
            if _untidiness(problem, each) <= _untidiness(problem, theta)
        ]
        if not images:
            break
        theta = min(images, key=lambda each: _untidiness(problem, each))
    return theta


def exchanges(problem: Problem, theta: Floats) -> Floats:
    """Other solutions with the very same curve, in which two parameters trade places and others make up for it."""
    swaps = _swaps(problem, theta, only_descending=False)
    images = same_curves(problem, theta, swaps if len(swaps) <= MOST_EXCHANGES else [])
    return np.asarray(images[[not is_relabelling(each, theta) for each in images]])


def is_relabelling(first: Floats, second: Floats) -> bool:
    return np.allclose(np.sort(np.abs(first)), np.sort(np.abs(second)), rtol=1e-3, atol=0)


def same_curves(problem: Problem, theta: Floats, changed: list[Floats]) -> Floats:
    """Those of the changed parameters that give the same curve, once their linear ones are solved for."""
    if not changed:
        return np.empty((0, len(theta)))
    trials = problem.project(np.array([theta, *changed]))
    with np.errstate(all="ignore"):
        difference = np.linalg.norm(trials.residuals[1:] - trials.residuals[0], axis=1)
    is_same: Mask = difference <= 1e-7 * np.sqrt(trials.rss[0]) + 100 * problem.rounding
    nonlinear = problem.separation.nonlinear
    is_same &= (trials.theta[1:, nonlinear] == np.array(changed)[:, nonlinear]).all(axis=1)
    return np.asarray(trials.theta[1:][is_same & np.isfinite(trials.rss[1:])])


def _untidiness(problem: Problem, theta: Floats) -> tuple[bool, int]:
    signed = set(problem.separation.nonlinear) - set(_phases(problem.curve))
    return _is_out_of_order(problem.curve, theta), int((theta[sorted(signed)] < 0).sum())


def _is_out_of_order(curve: Curve, theta: Floats) -> bool:
    return bool((np.diff(theta[[curve.parameters.index(name) for name in curve.ascending]]) < 0).any())


def _flips(problem: Problem, theta: Floats) -> list[Floats]:
    """With signs changed. A phase's sign may have to change along with another, but never alone."""
    is_out_of_order, phases = _is_out_of_order(problem.curve, theta), set(_phases(problem.curve))
    chosen = [i for i in problem.separation.nonlinear if theta[i] < 0 or is_out_of_order or i in phases]
    sets = [each for size in range(1, MOST_FLIPPED + 1) for each in combinations(chosen, size) if set(each) - phases]
    return [np.where(np.isin(np.arange(len(theta)), each), -theta, theta) for each in sets[:200]]


def _turns(problem: Problem, theta: Floats) -> list[Floats]:
    """With whole turns taken off a phase."""
    turned = []
    for phase in set(_phases(problem.curve)) & set(problem.separation.nonlinear):
        if abs(theta[phase]) > np.pi:
            turned.append(theta.copy())
            turned[-1][phase] -= 2 * np.pi * np.round(theta[phase] / (2 * np.pi))
    return turned


def _swaps(problem: Problem, theta: Floats, only_descending: bool) -> list[Floats]:
    swapped = []
    for first, second in _like_parts(problem.curve, tuple(problem.separation.nonlinear)):
        if not only_descending or theta[first[0]] > theta[second[0]]:
            swapped.append(theta.copy())
            swapped[-1][first + second] = theta[second + first]
    return swapped


@lru_cache(256)
def _phases(curve: Curve) -> list[int]:
    """The parameters that are simply added to an angle."""
    angles = [node.arguments[0] for node in nodes_in(curve.root) if node.operation in PERIODIC]
    return [
        index
        for angle in angles
        for index in curve.parameters_in(angle)
        if abs(differentiated(angle, curve.input_count + index).value) == 1
    ]


@lru_cache(256)
def _like_parts(curve: Curve, nonlinear: tuple[int, ...]) -> list[tuple[list[int], list[int]]]:
    """Pairs of lists of parameters that might trade places. Each list starts with the one to order them by."""
    sums = [node for node in nodes_in(curve.root) if node.operation in ("+", "-")]
    parts = [term for node in sums for term, _ in terms_of(node)] + sums
    # A peak is better known by its place than by its width.
    places = {
        index
        for node in sums
        if any(each.operation == "variable" and curve.has_inputs(each) for each in node.arguments)
        for index in curve.parameters_in(node)
    }

    def listed(part: Node) -> tuple[int, ...]:
        met = [node.index - curve.input_count for node in nodes_in(part) if node.operation == "variable"]
        return tuple(sorted((index for index in met if index in nonlinear), key=lambda index: index not in places))

    pairs = set()
    for first, second in combinations(set(map(listed, parts)), 2):
        own, other = (tuple(i for i in one if i not in two) for one, two in ((first, second), (second, first)))
        if own and len(own) == len(other):
            pairs.add((min(own, other), max(own, other)))
    return [(list(first), list(second)) for first, second in sorted(pairs)[:200]]
