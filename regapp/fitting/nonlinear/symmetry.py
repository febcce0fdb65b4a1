"""Picks one of the sets of parameters that give the very same curve, so that a result does not depend on luck."""

import math
from functools import lru_cache, partial
from itertools import combinations, islice, product

import numpy as np

from regapp.arrays import Floats, Mask
from regapp.expression.algebra import Node, differentiated, nodes_in, terms_of
from regapp.expression.functions import PERIODIC
from regapp.fitting.nonlinear.curve import Curve
from regapp.fitting.nonlinear.problem import Problem

# Signs are changed in sets of up to so many, and so many sets are tried.
MOST_FLIPPED = 3
MOST_MIRRORS = 150
# An equation with more pairs of like parts is a long sum of like terms, whose order means nothing.
MOST_EXCHANGES = 12


def tidied(problem: Problem, theta: Floats) -> Floats:
    """The same curve with widths and rates positive, phases near 0, and terms of like form in ascending order."""
    rank = partial(untidiness, problem)
    for _ in range(4 * len(theta)):
        images = [each for each in same_curves(problem, theta, _mirrors(problem, theta)) if rank(each) < rank(theta)]
        if not images:
            swaps = same_curves(problem, theta, _swaps(problem, theta, only_descending=True))
            images = [each for each in swaps if rank(each) <= rank(theta)]
        if not images:
            break
        theta = min(images, key=rank)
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


def untidiness(problem: Problem, theta: Floats) -> tuple[float, ...]:
    """Less is better. A negative divisor is worst, as it is most often a width, and a negative amplitude least."""
    curve, phases = problem.curve, phases_of(problem.curve)
    negative = set(np.flatnonzero(theta < 0).tolist()) - set(phases)
    counts = (len(negative.intersection(each)) for each in (_divisors(curve), problem.separation.nonlinear, negative))
    return _is_out_of_order(curve, theta), *counts, round(float(np.abs(theta[phases]).sum()), 6)


def _is_out_of_order(curve: Curve, theta: Floats) -> bool:
    return bool((np.diff(theta[[curve.parameters.index(name) for name in curve.ascending]]) < 0).any())


def _mirrors(problem: Problem, theta: Floats) -> list[Floats]:
    """With signs changed, and with a phase turned by right angles."""
    nonlinear = problem.separation.nonlinear
    phases = set(phases_of(problem.curve)).intersection(nonlinear)
    wrong = {index for index in nonlinear if theta[index] < 0 or _is_out_of_order(problem.curve, theta)} - phases
    sets = (each for size in range(1, MOST_FLIPPED + 1) for each in combinations(nonlinear, size) if wrong & set(each))
    flipped = [np.where(np.isin(np.arange(len(theta)), each), -theta, theta) for each in islice(sets, MOST_MIRRORS)]
    turned = []
    for start, phase, quarters in product([theta, *flipped[: len(nonlinear)]], sorted(phases), range(4)):
        turned.append(start.copy())
        turned[-1][phase] = math.remainder(start[phase] + quarters * math.pi / 2, 2 * math.pi)
    return flipped + turned


def _swaps(problem: Problem, theta: Floats, only_descending: bool) -> list[Floats]:
    swapped = []
    for first, second in _like_parts(problem.curve, tuple(problem.separation.nonlinear)):
        if not only_descending or theta[first[0]] > theta[second[0]]:
            swapped.append(theta.copy())
            swapped[-1][first + second] = theta[second + first]
    return swapped


@lru_cache(256)
def _divisors(curve: Curve) -> set[int]:
    divisors = [node.arguments[1] for node in nodes_in(curve.root) if node.operation == "/"]
    return {index for node in divisors if not curve.has_inputs(node) for index in curve.parameters_in(node)}


@lru_cache(256)
def phases_of(curve: Curve) -> list[int]:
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
