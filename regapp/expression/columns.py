"""Arithmetic on a table's columns."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from regapp.arrays import Floats
from regapp.expression.parsing import canonical, evaluate, parsed

VARIABLE = re.compile(r"\bx(\d+)\b")

ColumnValues = Callable[[int], Floats]
"""The values of the column with this id, on some rows."""


@dataclass(frozen=True)
class ColumnFormula:
    """`source` is canonical arithmetic in x1, x2, …, which stand for the columns with the ids in `inputs`."""

    source: str
    inputs: tuple[int, ...]

    @classmethod
    def parse(cls, text: str, ids: Mapping[str, int]) -> "ColumnFormula":
        """`ids` gives the id of each name that the text may use."""
        listed = list(ids.values())
        inputs: list[int] = []

        def renumbered(variable: re.Match[str]) -> str:
            column = listed[int(variable[1]) - 1]
            if column not in inputs:
                inputs.append(column)
            return f"x{inputs.index(column) + 1}"

        return cls(VARIABLE.sub(renumbered, canonical(text, list(ids))), tuple(inputs))

    def values(self, columns: ColumnValues, count: int) -> Floats:
        with np.errstate(all="ignore"):
            result = evaluate(parsed(self.source), [columns(each) for each in self.inputs])
        return np.broadcast_to(np.asarray(result, float), count).copy()
