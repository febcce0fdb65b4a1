"""Conditions on a table's rows, such as `run == 3 and t > 2`."""

import ast
import re
import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from regapp.arrays import Mask
from regapp.errors import UserError
from regapp.expression.columns import ColumnFormula, ColumnValues

LONGEST_CONDITION = 2000
COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], Any]] = {
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
# As people write them in R, SQL and spreadsheets.
SPELLINGS = {
    "=": "==", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "&": " and ", "&&": " and ", "|": " or ", "||": " or ",
    "!": " not ", "AND": "and", "OR": "or", "NOT": "not", "IN": "in", "^": "**", "−": "-",
}  # fmt: skip
TOKEN = re.compile(r"""`[^`]*`|"[^"]*"|'[^']*'|[<>=!]=|<>|&&|\|\||\w+|.""", re.DOTALL)

LabelValue = Callable[[int, str], float]
"""The value that a label or a date has in the column with this id."""


@dataclass(frozen=True)
class SimpleCondition:
    left: ColumnFormula
    operator: type[ast.cmpop]
    right: ColumnFormula

    @property
    def inputs(self) -> tuple[int, ...]:
        return self.left.inputs + self.right.inputs

    def holds(self, columns: ColumnValues, count: int) -> Mask:
        """False where a value is missing."""
        left, right = self.left.values(columns, count), self.right.values(columns, count)
        return np.asarray(COMPARISONS[self.operator](left, right) & ~np.isnan(left) & ~np.isnan(right))


@dataclass(frozen=True)
class CompoundCondition:
    """All or any of its parts, or with `is_negated` the opposite."""

    parts: tuple["Condition", ...]
    needs_all: bool = True
    is_negated: bool = False

    @property
    def inputs(self) -> tuple[int, ...]:
        return tuple(column for part in self.parts for column in part.inputs)

    def holds(self, columns: ColumnValues, count: int) -> Mask:
        join = np.logical_and if self.needs_all else np.logical_or
        holds: Mask = reduce(join, (part.holds(columns, count) for part in self.parts))
        return ~holds if self.is_negated else holds


Condition = SimpleCondition | CompoundCondition


def parse_condition(text: str, ids: Mapping[str, int], labelled: Collection[int], value_of: LabelValue) -> Condition:
    """`ids` names the columns, of which the `labelled` ones hold text or dates."""
    if len(text) > LONGEST_CONDITION:
        raise UserError(f"The condition is longer than the limit of {LONGEST_CONDITION:,} characters.")
    try:
        return _Parser(text, dict(ids), labelled, value_of).parse()
    except (SyntaxError, UnicodeError, RecursionError, MemoryError):
        raise UserError(f"“{text}” is not a condition such as run == 3 and t > 2.") from None


@dataclass
class _Parser:
    text: str
    ids: dict[str, int]
    labelled: Collection[int]
    value_of: LabelValue

    def parse(self) -> Condition:
        with warnings.catch_warnings(action="ignore"):
            return self._condition(ast.parse(TOKEN.sub(self._respelt, self.text).strip(), mode="eval").body)

    def _respelt(self, match: re.Match[str]) -> str:
        token = match[0]
        if token in ("#", "\0"):
            raise SyntaxError
        if len(token) > 1 and token.startswith("`"):
            if token[1:-1] not in self.ids:
                raise UserError(f"No column is called “{token[1:-1]}”.")
            stand_in = f"quoted_column_{self.ids[token[1:-1]]}"
            self.ids[stand_in] = self.ids[token[1:-1]]
            return f" {stand_in} "
        return token if token in self.ids else SPELLINGS.get(token, token)

    def _condition(self, node: ast.expr) -> Condition:
        match node:
            case ast.BoolOp(op=operator, values=parts):
                return CompoundCondition(tuple(map(self._condition, parts)), needs_all=isinstance(operator, ast.And))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return CompoundCondition((self._condition(operand),), is_negated=True)
            case ast.Compare(
                left=left, ops=[ast.In() | ast.NotIn() as word], comparators=[ast.Tuple() | ast.List() as listed]
            ) if listed.elts:
                is_in = isinstance(word, ast.In)
                tests = (self._compared(left, ast.Eq if is_in else ast.NotEq, each) for each in listed.elts)
                return CompoundCondition(tuple(tests), needs_all=not is_in)
            case ast.Compare(left=left, ops=operators, comparators=others):
                steps = zip([left, *others], map(type, operators), others, strict=False)
                return CompoundCondition(tuple(self._compared(*step) for step in steps))
        raise SyntaxError

    def _compared(self, left: ast.expr, operator: type[ast.cmpop], right: ast.expr) -> SimpleCondition:
        if operator not in COMPARISONS:
            raise SyntaxError
        return SimpleCondition(self._operand(left, right), operator, self._operand(right, left))

    def _operand(self, node: ast.expr, other: ast.expr) -> ColumnFormula:
        """Beside a column of text or dates, whatever is not a column is one of its labels."""
        column = self._column(other)
        if column is not None and column in self.labelled and self._column(node) is None:
            label = str(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)
            return ColumnFormula(repr(self.value_of(column, label)), ())
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            raise UserError(f"“{node.value}” is text, which can only be compared with a column of text or dates.")
        return ColumnFormula.parse(ast.unparse(node), self.ids)

    def _column(self, node: ast.expr) -> int | None:
        if not isinstance(node, ast.Name):
            return None
        try:
            return next(iter(ColumnFormula.parse(node.id, self.ids).inputs), None)
        except UserError:
            return None
