"""Arithmetic typed by users: parsed to a syntax tree of known nodes, and never run as code."""

import ast
import math
import re
import unicodedata
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from regapp.errors import FitError
from regapp.expression.functions import FUNCTIONS, OF_TWO_VALUES, OPERATIONS

LONGEST_TEXT = 2000
DEEPEST_NESTING = 40

SYNONYMS = {"ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "π": "pi"}
CONSTANTS = {"pi": math.pi, "e": math.e}
SIGNS: dict[type[ast.operator], str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
TYPED_SIGNS = str.maketrans({"^": "**", "−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "[": "(", "]": ")"})
RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
LOWERED = str.maketrans(RAISED, "0123456789-")
NAME = rf"[^\W\d{RAISED}][^\W{RAISED}]*"
TOKEN = re.compile(
    rf"(?P<name>`[^`]*`|{NAME})|(?P<raised>[{RAISED}]+)|(?P<number>\.?\d[\d_.]*(?:[eE][+-]?\d+)?)|.", re.DOTALL
)


def split_terms(text: str) -> list[str]:
    """The comma-separated terms. A comma inside brackets or a `quoted name` does not separate."""
    if len(text) > LONGEST_TEXT:
        raise FitError(f"The terms are longer than the limit of {LONGEST_TEXT:,} characters.")
    terms, depth = [""], 0
    for token in re.findall(r"`[^`]*`|.", text, re.DOTALL):
        depth += (token == "(") - (token == ")")
        if token in ",;\n" and depth <= 0:
            terms.append("")
        else:
            terms[-1] += token
    return [term.strip() for term in terms if term.strip()]


def canonical(term: str, names: Sequence[str]) -> str:
    """The term in Python's notation, with the inputs called x1, x2, … and every name checked."""
    variables = {f"x{k + 1}": k for k in range(len(names))} | ({"x": 0} if len(names) == 1 else {})
    for spell in (lambda name: identifier(name).lower(), identifier, lambda name: f"`{name}`"):
        variables |= {spell(name): k for k, name in enumerate(names)}

    def resolved(typed: str) -> str:
        if typed.startswith("`") and typed not in variables:
            raise FitError(f"In “{term}”, no input is called “{typed[1:-1]}”.")
        name = unicodedata.normalize("NFKC", typed)
        for known in (typed, name, SYNONYMS.get(name.lower(), name.lower())):
            if known in variables:
                return f"x{variables[known] + 1}"
        if known in CONSTANTS:
            return known
        choices = ", ".join(dict.fromkeys((["x"] if len(names) == 1 else []) + list(map(identifier, names))))
        raise FitError(f"In “{term}”, “{typed}” is unknown. The inputs are: {choices}.")

    return renamed(syntax_tree(term), resolved)


def syntax_tree(text: str) -> ast.expr:
    """The tree of typed arithmetic. Its variables keep the names that were typed, with any backquotes."""
    if len(text) > LONGEST_TEXT:
        raise FitError(f"The text is longer than the limit of {LONGEST_TEXT:,} characters.")
    names: list[str] = []

    def for_python(token: re.Match[str]) -> str:
        # Python never sees a name, so that one such as lambda is as good as any other.
        if token["name"]:
            names.append(token[0])
            return f" _{len(names) - 1} "
        if token["raised"]:
            return f"**{token[0].translate(LOWERED)} "
        return " " if token[0].isspace() else token[0].translate(TYPED_SIGNS)

    def checked(node: ast.AST, depth: int) -> ast.expr:
        if depth > DEEPEST_NESTING:
            raise FitError(f"A term is nested deeper than the limit of {DEEPEST_NESTING}.")
        match node:
            case ast.Constant(value=int() | float() as value):
                if not abs(value) < 1e308:
                    raise FitError(f"A number in “{text}” is too large.")
                return ast.Constant(value if abs(value) < 2**53 else float(value))
            case ast.Name(id=number):
                return ast.Name(names[int(number[1:])])
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                inner = checked(operand, depth + 1)
                return ast.UnaryOp(sign, inner) if isinstance(sign, ast.USub) else inner
            case ast.BinOp(left=left, op=operator, right=right) if type(operator) in SIGNS:
                return ast.BinOp(checked(left, depth + 1), operator, checked(right, depth + 1))
            case ast.Call(func=ast.Name(id=number), args=arguments, keywords=[]):
                return _call(names[int(number[1:])], [checked(each, depth + 1) for each in arguments], text)
        raise FitError(f"“{text}” is not arithmetic. Use numbers, names, + − * / ^ and functions such as exp(x).")

    source = TOKEN.sub(for_python, text).strip()
    try:
        # Python would drop the rest as a comment, or take a sign such as ℘ for a name.
        if "#" in source or not source.isascii():
            raise SyntaxError
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise FitError(f"“{text}” is incomplete or mistyped. {_hint(source)}.") from None
    return checked(tree.body, 0)


def _call(typed: str, arguments: list[ast.expr], text: str) -> ast.expr:
    name = SYNONYMS.get(typed.lower(), typed.lower())
    if name == "pow" and len(arguments) == 2:
        return ast.BinOp(arguments[0], ast.Pow(), arguments[1])
    if name not in FUNCTIONS:
        raise FitError(
            f"In “{text}”, “{typed}” is not one of the functions: {', '.join(FUNCTIONS)}. Write products with *."
        )
    if len(arguments) != (2 if name in OF_TWO_VALUES else 1):
        raise FitError(f"In “{text}”, {name} takes {'two values' if name in OF_TWO_VALUES else 'one value'}.")
    return ast.Call(ast.Name(name), arguments, [])


def _hint(source: str) -> str:
    if source.count("(") != source.count(")"):
        return "A bracket is missing"
    if source.endswith(tuple("+-*/")):
        return "Something must follow the last sign"
    return "Names or numbers side by side are not arithmetic: write products with *, as in 2*x"


def variables_in(tree: ast.AST) -> list[ast.Name]:
    """Each use of a variable or constant, from left to right."""
    if isinstance(tree, ast.Name):
        return [tree]
    children = tree.args if isinstance(tree, ast.Call) else ast.iter_child_nodes(tree)
    return [name for child in children for name in variables_in(child)]


def renamed(tree: ast.expr, new_name: Callable[[str], str]) -> str:
    """The tree's text, with other text in place of each variable. This changes the tree."""
    for variable in variables_in(tree):
        variable.id = new_name(variable.id)
    return ast.unparse(tree)


def with_names(source: str, texts: Mapping[str, str]) -> str:
    """Canonical arithmetic with other text in place of some of x1, x2, …"""
    return re.sub(r"\bx\d+", lambda name: texts.get(name[0], name[0]), source)


def as_typed(name: str) -> str:
    """A column's name as an expression must have it: between backquotes, unless it is one word."""
    return name if name.isidentifier() else f"`{name}`"


def identifier(name: str) -> str:
    """A column's name as it can be typed in a term."""
    return re.sub(r"\W+", "_", unicodedata.normalize("NFKC", name)).strip("_")


@lru_cache(1024)
def parsed(source: str) -> ast.expr:
    """The tree of a canonical term."""
    return ast.parse(source, mode="eval").body


def evaluate(node: ast.expr, inputs: Sequence[Any]) -> Any:
    """In doubles throughout, so that 9^9^9 is infinity at once rather than a huge integer."""
    match node:
        case ast.Constant(value=int() | float() as value):
            return np.float64(value)
        case ast.Name(id=name):
            return np.float64(CONSTANTS[name]) if name in CONSTANTS else inputs[int(name[1:]) - 1]
        case ast.UnaryOp(operand=operand):
            return -evaluate(operand, inputs)
        case ast.BinOp(left=left, op=operator, right=right):
            return OPERATIONS[SIGNS[type(operator)]](evaluate(left, inputs), evaluate(right, inputs))
        case ast.Call(func=ast.Name(id=name), args=arguments):
            return FUNCTIONS[name](*(evaluate(each, inputs) for each in arguments))
    raise AssertionError(f"not canonical: {ast.dump(node)}")
