"""A curve written out as arithmetic."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from regapp.arrays import Floats
from regapp.expression.parsing import evaluate, parsed, with_names

DECIMAL = re.compile(r"\d+\.\d*(?:e[+-]?\d+)?|\d+e[+-]?\d+")
ALL_DIGITS = 17


class Symbolic(NamedTuple):
    """Canonical arithmetic in the inputs and then in further variables, which are to be shown as `symbols`."""

    source: str
    symbols: tuple[str, ...]


@dataclass(frozen=True)
class Form:
    """The sum of `terms`, which are canonical arithmetic in the inputs x1 … xm.

    The definitions give the variables after xm.
    """

    terms: tuple[str, ...]
    definitions: tuple[str, ...] = ()
    symbolic: Symbolic | None = None
    """The same curve with names in place of its numbers, if they have names."""

    @classmethod
    def weighted_sum(cls, coefficients: Floats, features: Sequence[str], definitions: tuple[str, ...] = ()) -> "Form":
        """An empty feature is the constant."""
        pairs = zip(coefficients.tolist(), features, strict=True)
        return cls(tuple(f"{value!r} * {feature}" if feature else repr(value) for value, feature in pairs), definitions)

    @classmethod
    def with_values(cls, source: str, input_count: int, values: Floats, symbolic: Symbolic) -> "Form":
        """An equation with numbers in place of its parameters, which are the variables after the inputs."""
        numbers = {f"x{index}": f"({value!r})" for index, value in enumerate(values.tolist(), input_count + 1)}
        text = ast.unparse(parsed(with_names(source, numbers)))
        return cls((text.replace("--", "").replace("- -", "+ "),), symbolic=symbolic)

    @property
    def body(self) -> str:
        return " + ".join(self.terms).replace("+ -", "- ") or "0.0"

    def rounded(self, digits: int) -> "Form":
        def shorter(match: re.Match[str]) -> str:
            value = float(match[0])
            # A short number, such as a period of 365.25, was chosen rather than computed.
            return match[0] if float(f"{value:.6g}") == value else repr(float(f"{value:.{digits}g}"))

        return replace(self, terms=tuple(DECIMAL.sub(shorter, term) for term in self.terms))

    def values(self, inputs: Sequence[Floats]) -> Floats:
        with np.errstate(all="ignore"):
            defined = [evaluate(parsed(each), inputs) for each in self.definitions]
            return np.asarray(evaluate(parsed(self.body), [*inputs, *defined]))


def shifted(variable: str, by: float) -> str:
    """Canonical arithmetic for variable − by."""
    if not by:
        return variable
    return f"({variable} - {by!r})" if by > 0 else f"({variable} + {-by!r})"
