"""Finds the parameters that enter an equation linearly, which need no search."""

from dataclasses import dataclass
from functools import lru_cache

from regapp.expression.algebra import ZERO, Node, differentiated, factors_of, nodes_in, substituted, variable
from regapp.fitting.nonlinear.curve import Curve


@dataclass(frozen=True, eq=False)
class Separation:
    """The curve as `offset` plus a weighted sum of `columns`, all of which depend on the `nonlinear` parameters.

    The first columns' weights are the `linear` parameters. One more column follows for each of the `waves`, since
    A·sin(u + φ) is linear in A·cos φ and A·sin φ.
    """

    linear: list[int]
    waves: list[tuple[int, int]]
    """The parameters A and φ of each wave."""
    nonlinear: list[int]
    offset: Node
    columns: tuple[Node, ...]
    partials: tuple[Node, ...]
    """The curve's derivative by each nonlinear parameter."""


@lru_cache(512)
def separation_of(curve: Curve, fixed: frozenset[int], bounded: frozenset[int]) -> Separation:
    free = [index for index in range(len(curve.parameters)) if index not in fixed]
    linear: list[int] = []
    # In a*(1 + b*x), either could be the linear one. The outer one takes up the size of y.
    for index in sorted(free, key=lambda index: _depth(curve.root, curve.input_count + index)):
        if not curve.parameters_in(curve.partials[index]) & {index, *linear}:
            linear.append(index)
    waves = [
        (amplitude, phase)
        for amplitude in linear
        if (phase := phase_of(curve, amplitude)) is not None and not {amplitude, phase} & (fixed | bounded)
    ]
    nonlinear = [index for index in free if index not in linear and index not in dict(waves).values()]
    columns = [curve.partials[index] for index in linear]
    columns += [differentiated(curve.partials[amplitude], curve.input_count + phase) for amplitude, phase in waves]
    offset = substituted(curve.root, {curve.input_count + index: ZERO for index in linear})
    return Separation(linear, waves, nonlinear, offset, tuple(columns), tuple(curve.partials[i] for i in nonlinear))


def phase_of(curve: Curve, amplitude: int) -> int | None:
    """The parameter φ, if this one is the A of a term A·sin(u ± φ)·g and φ has no other part in the equation."""
    for factor, power in factors_of(curve.partials[amplitude]):
        if factor.operation not in ("sin", "cos") or power != 1:
            continue
        for phase in sorted(curve.parameters_in(factor)):
            index = curve.input_count + phase
            others = substituted(curve.root, {curve.input_count + amplitude: ZERO})
            is_added = abs(differentiated(factor.arguments[0], index).value) == 1
            uses = sum(index in each.variables for each, _ in factors_of(curve.partials[amplitude]))
            if is_added and uses == 1 and index not in others.variables:
                return phase
    return None


def _depth(root: Node, index: int) -> int:
    """The fewest sums, within products, that lie between the root and a variable."""
    depths = {variable(index): 0}
    for node in nodes_in(root):
        for argument in (each for each in node.arguments if each in depths):
            is_bracketed = node.operation in ("*", "/") and argument.operation in ("+", "-")
            depths[node] = min(depths.get(node, len(depths)), depths[argument] + is_bracketed)
    return depths.get(root, 0)
