"""Arithmetic typed by users: parsed to a syntax tree of known nodes, and never run as code."""

import ast
import math
import re
import unicodedata
import warnings
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from regapp.errors import FitError

LONGEST_TEXT = 2000
DEEPEST_NESTING = 40

FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "sin": np.sin, "cos": np.cos, "tan": np.tan, "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan,
    "sinh": np.sinh, "cosh": np.cosh, "tanh": np.tanh, "exp": np.exp, "log": np.log, "log10": np.log10,
    "log2": np.log2, "sqrt": np.sqrt, "abs": np.abs,
}  # fmt: skip
SYNONYMS = {"ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "π": "pi"}
CONSTANTS = {"pi": math.pi, "e": math.e}
OPERATORS: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: lambda left, right: left + right,
    ast.Sub: lambda left, right: left - right,
    ast.Mult: lambda left, right: left * right,
    ast.Div: lambda left, right: left / right,
    ast.Pow: lambda left, right: left**right,
}
TYPED_SIGNS = str.maketrans({"^": "**", "−": "-", "×": "*", "·": "*", "÷": "/", "²": "**2", "³": "**3"})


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
    for spell in (lambda name: identifier(name).lower(), identifier):
        variables |= {spell(name): k for k, name in enumerate(names)}

    def unquoted(match: re.Match[str]) -> str:
        if match[1] not in names:
            raise FitError(f"In “{term}”, no input is called “{match[1]}”.")
        return f" _input_{names.index(match[1])} "

    def checked(node: ast.AST, depth: int) -> ast.expr:
        if depth > DEEPEST_NESTING:
            raise FitError(f"A term is nested deeper than the limit of {DEEPEST_NESTING}.")
        match node:
            case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
                if not abs(value) < 1e308:
                    raise FitError(f"A number in “{term}” is too large.")
                return ast.Constant(value if abs(value) < 2**53 else float(value))
            case ast.Name(id=name):
                known = name if name in variables else SYNONYMS.get(name.lower(), name.lower())
                if known in variables:
                    return ast.Name(f"x{variables[known] + 1}")
                if known in CONSTANTS:
                    return ast.Name(known)
                choices = ", ".join(dict.fromkeys(["x"] * (len(names) == 1) + list(map(identifier, names))))
                raise FitError(f"In “{term}”, “{name}” is unknown. The inputs are: {choices}.")
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                inner = checked(operand, depth + 1)
                return ast.UnaryOp(sign, inner) if isinstance(sign, ast.USub) else inner
            case ast.BinOp(left=left, op=operator, right=right) if type(operator) in OPERATORS:
                return ast.BinOp(checked(left, depth + 1), operator, checked(right, depth + 1))
            case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]):
                if (known := SYNONYMS.get(name.lower(), name.lower())) not in FUNCTIONS:
                    raise FitError(f"In “{term}”, “{name}” is not one of the functions: {', '.join(FUNCTIONS)}.")
                return ast.Call(ast.Name(known), [checked(argument, depth + 1)], [])
        raise FitError(f"“{term}” is not arithmetic. Use numbers, inputs, + − * / ^ and functions of one value.")

    variables |= {f"_input_{k}": k for k in range(len(names))}
    source = re.sub(r"`([^`]*)`", unquoted, term).translate(TYPED_SIGNS).strip()
    try:
        # Python would take the rest as a comment and drop it.
        if "#" in source:
            raise SyntaxError
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        hint = "Write products with *, as in 2*x" if source.count("(") == source.count(")") else "A bracket is missing"
        raise FitError(f"“{term}” is incomplete or mistyped. {hint}.") from None
    return ast.unparse(checked(tree.body, 0))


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
            return OPERATORS[type(operator)](evaluate(left, inputs), evaluate(right, inputs))
        case ast.Call(func=ast.Name(id=name), args=[argument]):
            return FUNCTIONS[name](evaluate(argument, inputs))
    raise AssertionError(f"not canonical: {ast.dump(node)}")
