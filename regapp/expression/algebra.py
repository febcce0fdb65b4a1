"""Canonical arithmetic as a graph in which equal parts are one node, to differentiate it and to evaluate it fast."""

import ast
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from regapp.expression.functions import FUNCTIONS, OPERATIONS, SLOPES
from regapp.expression.parsing import CONSTANTS, SIGNS, parsed

# A node that is forgotten is only computed twice.
NODES_KEPT = 50_000


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    """A "number", a "variable", or one of OPERATIONS applied to `arguments`. Variables count from 0."""

    operation: str
    arguments: tuple["Node", ...] = ()
    value: float = math.nan
    variables: frozenset[int] = frozenset()

    def __str__(self) -> str:
        """Canonical arithmetic, with every bracket."""
        if self.operation == "variable":
            return f"x{self.index + 1}"
        if self.operation == "number":
            return f"({self.value!r})".replace(".0)", ")").replace("inf", "1e999").replace("nan", "0 / 0")
        if self.operation in FUNCTIONS:
            return f"{self.operation}({', '.join(map(str, self.arguments))})"
        if self.operation == "negative":
            return f"(-{self.arguments[0]})"
        return f"({self.arguments[0]} {self.operation} {self.arguments[1]})"

    @property
    def index(self) -> int:
        """Which variable this is."""
        return min(self.variables)


@lru_cache(NODES_KEPT)
def number(value: float) -> Node:
    return Node("number", value=float(value))


@lru_cache(NODES_KEPT)
def variable(index: int) -> Node:
    return Node("variable", variables=frozenset({index}))


ZERO, ONE = number(0.0), number(1.0)


@lru_cache(NODES_KEPT)
def apply(operation: str, *arguments: Node) -> Node:
    """The operation's node, less any arithmetic on numbers alone and any that changes nothing."""
    variables = frozenset[int]().union(*(each.variables for each in arguments))
    if not variables:
        with np.errstate(all="ignore"):
            return number(float(OPERATIONS[operation](*(np.float64(each.value) for each in arguments))))
    first, last = arguments[0], arguments[-1]
    match operation, first.value, last.value:
        case ("*" | "/", 0, _) | ("*", _, 0):
            return ZERO
        case ("+" | "-", _, 0) | ("*" | "/" | "**", _, 1):
            return first
        case ("+", 0, _) | ("*", 1, _):
            return last
        case "-", 0, _:
            return apply("negative", last)
        case "**", _, 0:
            return ONE
        case "**", math.e, _:
            return apply("exp", last)
        case "negative", _, _ if first.operation == "negative":
            return first.arguments[0]
    return Node(operation, arguments, variables=variables)


def graph_of(source: str, variables: Sequence[Node] = ()) -> Node:
    """The graph of canonical arithmetic. Any `variables` stand for x1, x2, …"""

    def built(tree: ast.expr) -> Node:
        match tree:
            case ast.Constant(value=int() | float() as value):
                return number(float(value))
            case ast.Name(id=name) if name in CONSTANTS:
                return number(CONSTANTS[name])
            case ast.Name(id=name):
                return variables[int(name[1:]) - 1] if variables else variable(int(name[1:]) - 1)
            case ast.UnaryOp(operand=operand):
                return apply("negative", built(operand))
            case ast.BinOp(left=left, op=sign, right=right):
                return apply(SIGNS[type(sign)], built(left), built(right))
            case ast.Call(func=ast.Name(id=name), args=arguments):
                return apply(name, *map(built, arguments))
        raise AssertionError(f"not canonical: {ast.dump(tree)}")

    return built(parsed(source))


def derivative(source: str, name: str) -> str:
    """The derivative of canonical arithmetic by a variable such as x2, as canonical arithmetic."""
    return ast.unparse(parsed(str(differentiated(graph_of(source), int(name[1:]) - 1))))


@lru_cache(NODES_KEPT)
def differentiated(node: Node, index: int) -> Node:
    if index not in node.variables:
        return ZERO
    if node.operation == "variable":
        return ONE
    slopes = [differentiated(each, index) for each in node.arguments]
    if node.operation in ("+", "-", "negative"):
        return apply(node.operation, *slopes)
    first, last = node.arguments[0], node.arguments[-1]
    if node.operation == "/":
        return apply("/", apply("-", slopes[0], apply("*", node, slopes[1])), last)
    if node.operation == "*":
        partials = [last, first]
    elif node.operation == "**":
        # A quotient is cheaper than a second power, but a fixed power such as x² must keep its slope at 0.
        lowered = apply("/", node, first) if last.variables else apply("**", first, apply("-", last, ONE))
        partials = [apply("*", last, lowered), apply("*", node, apply("log", first))]
    else:
        partials = [graph_of(each, node.arguments) for each in SLOPES[node.operation]]
    total = ZERO
    for partial, slope in zip(partials, slopes, strict=True):
        total = apply("+", total, apply("*", partial, slope))
    return total


def substituted(root: Node, replacements: Mapping[int, Node]) -> Node:
    """The graph with other nodes in place of some variables."""
    new = {variable(index): node for index, node in replacements.items()}
    for node in nodes_in(root):
        if node.arguments:
            new[node] = apply(node.operation, *(new.get(each, each) for each in node.arguments))
    return new.get(root, root)


@lru_cache(4096)
def nodes_in(*roots: Node) -> tuple[Node, ...]:
    """Every node once, each after its arguments."""
    found: dict[Node, None] = {}

    def visit(node: Node) -> None:
        if node not in found:
            for each in node.arguments:
                visit(each)
            found[node] = None

    for root in roots:
        visit(root)
    return tuple(found)


def computed(roots: Sequence[Node], variables: Sequence[Any], known: dict[Node, Any] | None = None) -> list[Any]:
    """The value of each root. `known` keeps the values of their parts for a later call with the same variables."""
    known = {} if known is None else known
    for node in nodes_in(*roots):
        if node in known:
            continue
        if node.arguments:
            known[node] = OPERATIONS[node.operation](*[known[each] for each in node.arguments])
        else:
            known[node] = variables[node.index] if node.variables else node.value
    return [known[root] for root in roots]


@lru_cache(NODES_KEPT)
def terms_of(node: Node) -> tuple[tuple[Node, int], ...]:
    """The outermost terms of a sum, each with its sign."""
    return _operands(node, terms_of, "+", ("-", "negative"))


@lru_cache(NODES_KEPT)
def factors_of(node: Node) -> tuple[tuple[Node, int], ...]:
    """The outermost factors of a product, each with its power, 1 or −1."""
    if node.operation == "negative":
        return ((number(-1.0), 1), *factors_of(node.arguments[0]))
    return _operands(node, factors_of, "*", ("/",))


def _operands(
    node: Node, split: Callable[[Node], tuple[tuple[Node, int], ...]], joining: str, inverting: tuple[str, ...]
) -> tuple[tuple[Node, int], ...]:
    if node.operation != joining and node.operation not in inverting:
        return ((node, 1),)
    *others, last = map(split, node.arguments)
    sign = 1 if node.operation == joining else -1
    return (*(each for other in others for each in other), *((part, sign * power) for part, power in last))
