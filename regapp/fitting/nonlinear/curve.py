"""A typed equation as a function of its inputs and parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from regapp.arrays import Floats, chunks
from regapp.caching import cached_property
from regapp.errors import FitError
from regapp.expression.algebra import Node, computed, differentiated, graph_of, nodes_in
from regapp.expression.functions import KINKED, PERIODIC
from regapp.expression.symbols import with_parameters

# Rows evaluated at a time, so that every intermediate array stays in the cache.
CHUNK = 8192


@dataclass(frozen=True, eq=False)
class Curve:
    """`source` is canonical arithmetic in `input_count` inputs and then the `parameters`.

    `derived` holds values that follow from the parameters, by name. Methods take the parameters' values as `theta`.
    """

    source: str
    input_count: int
    parameters: tuple[str, ...]
    derived: tuple[tuple[str, Node], ...] = ()
    ascending: tuple[str, ...] = ()
    """Parameters that should be in ascending order, where a mirror image of the solution allows it."""

    @cached_property
    def root(self) -> Node:
        return graph_of(self.source)

    @cached_property
    def partials(self) -> tuple[Node, ...]:
        """The derivative by each parameter."""
        return self._partials_of(self.root)

    @cached_property
    def is_periodic(self) -> bool:
        return any(node.operation in PERIODIC and self.parameters_in(node) for node in nodes_in(self.root))

    @cached_property
    def has_kinks(self) -> bool:
        return any(node.operation in KINKED for node in nodes_in(self.root))

    def parameters_in(self, node: Node) -> set[int]:
        return {index - self.input_count for index in node.variables if index >= self.input_count}

    def has_inputs(self, node: Node) -> bool:
        return min(node.variables, default=self.input_count) < self.input_count

    def values(self, inputs: Sequence[Floats], theta: Floats) -> Floats:
        return self.evaluated([self.root], inputs, theta)[0]  # type: ignore[no-any-return]

    def values_and_jacobian(self, inputs: Sequence[Floats], theta: Floats) -> tuple[Floats, Floats]:
        """The curve, and its derivatives with shape (parameters, points)."""
        rows = self.evaluated([self.root, *self.partials], inputs, theta)
        return rows[0], without_gaps(rows[1:])

    def slope(self, inputs: Sequence[Floats], theta: Floats, axis: int = 0) -> Floats:
        return self.evaluated([differentiated(self.root, axis)], inputs, theta)[0]  # type: ignore[no-any-return]

    def derived_values(self, theta: Floats) -> tuple[Floats, Floats]:
        """The derived values, and their derivatives with shape (derived values, parameters)."""
        nodes = [each for _, node in self.derived for each in (node, *self._partials_of(node))]
        rows = self.evaluated(nodes, [np.zeros(1)] * self.input_count, theta).reshape(-1, len(theta) + 1)
        return rows[:, 0], rows[:, 1:]

    def evaluated(self, nodes: Sequence[Node], inputs: Sequence[Floats], theta: Floats) -> Floats:
        """(nodes, points): the value of any parts or derivatives of the equation."""
        out = np.empty((len(nodes), len(inputs[0])))
        with np.errstate(all="ignore"):
            for rows in chunks(out.shape[1], CHUNK):
                for row, values in zip(out, computed(nodes, [*(x[rows] for x in inputs), *theta]), strict=True):
                    row[rows] = values
        return out

    def _partials_of(self, node: Node) -> tuple[Node, ...]:
        return tuple(differentiated(node, self.input_count + index) for index in range(len(self.parameters)))


def without_gaps(derivatives: Floats) -> Floats:
    """Sets undefined derivatives to 0, in place.

    That is their limit where the curve has levelled off but its parts have not: at a dose of 0, or past an overflow.
    """
    if not np.isfinite(derivatives.sum()):
        derivatives[~np.isfinite(derivatives)] = 0
    return derivatives


@lru_cache(256)
def curve_of(
    text: str, inputs: tuple[str, ...], derived: tuple[tuple[str, str], ...] = (), ascending: tuple[str, ...] = ()
) -> Curve:
    """The curve of a typed equation in the inputs of these names."""
    source, parameters = with_parameters(text, inputs)
    plain = Curve(source, len(inputs), parameters)
    if not parameters:
        raise FitError("The equation has no parameter to fit. Write a letter for each unknown number, as in a*x + b.")
    if not plain.has_inputs(plain.root) and len(parameters) > 1:
        choices = ["x"] if len(inputs) == 1 else [f"x{axis + 1}" for axis in range(len(inputs))]
        raise FitError(f"The equation does not depend on {' or '.join(dict.fromkeys([*choices, *inputs]))}.")
    nodes = []
    for name, formula in derived:
        formula_source, used = with_parameters(formula, inputs, parameters)
        nodes.append((name, graph_of(formula_source)))
        if used != parameters or plain.has_inputs(nodes[-1][1]):
            raise FitError(f"The derived value “{name}” may use only the parameters: {', '.join(parameters)}.")
    return Curve(source, len(inputs), parameters, tuple(nodes), ascending)
