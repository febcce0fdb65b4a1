"""The functions that may be typed, with their derivatives."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np


def _special(name: str, value: Any) -> Any:
    import scipy.special

    return getattr(scipy.special, name)(value)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sin": np.sin, "cos": np.cos, "tan": np.tan, "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan,
    "sinh": np.sinh, "cosh": np.cosh, "tanh": np.tanh, "exp": np.exp, "log": np.log, "log10": np.log10,
    "log2": np.log2, "sqrt": np.sqrt, "abs": np.abs, "sign": np.sign, "min": np.minimum, "max": np.maximum,
    "erf": lambda u: _special("erf", u),
    "erfc": lambda u: _special("erfc", u),
    # The real and imaginary parts of the Faddeeva function w(u + ia): Voigt's line shape, and its dispersion.
    "voigt": lambda u, a: _special("wofz", u + 1j * a).real,
    "dispersion": lambda u, a: _special("wofz", u + 1j * a).imag,
}  # fmt: skip
OPERATIONS: dict[str, Callable[..., Any]] = FUNCTIONS | {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "**": operator.pow,
    "negative": operator.neg,
}  # fmt: skip

_VOIGT_ALONG = "2 * (x2 * dispersion(x1, x2) - x1 * voigt(x1, x2))"
_VOIGT_ACROSS = "2 * (x1 * dispersion(x1, x2) + x2 * voigt(x1, x2) - 1 / sqrt(pi))"

SLOPES: dict[str, tuple[str, ...]] = {
    "sin": ("cos(x1)",),
    "cos": ("-sin(x1)",),
    "tan": ("1 + tan(x1) ** 2",),
    "asin": ("1 / sqrt(1 - x1 ** 2)",),
    "acos": ("-1 / sqrt(1 - x1 ** 2)",),
    "atan": ("1 / (1 + x1 ** 2)",),
    "sinh": ("cosh(x1)",),
    "cosh": ("sinh(x1)",),
    "tanh": ("1 - tanh(x1) ** 2",),
    "exp": ("exp(x1)",),
    "log": ("1 / x1",),
    "log10": ("1 / (log(10) * x1)",),
    "log2": ("1 / (log(2) * x1)",),
    "sqrt": ("0.5 / sqrt(x1)",),
    "abs": ("sign(x1)",),
    "sign": ("0",),
    "min": ("(1 - sign(x1 - x2)) / 2", "(1 + sign(x1 - x2)) / 2"),
    "max": ("(1 + sign(x1 - x2)) / 2", "(1 - sign(x1 - x2)) / 2"),
    "erf": ("2 / sqrt(pi) * exp(-x1 ** 2)",),
    "erfc": ("-2 / sqrt(pi) * exp(-x1 ** 2)",),
    "voigt": (_VOIGT_ALONG, _VOIGT_ACROSS),
    "dispersion": (f"-{_VOIGT_ACROSS}", _VOIGT_ALONG),
}
"""Each function's derivative by each of its arguments, x1 and x2."""

OF_TWO_VALUES = frozenset(name for name, slopes in SLOPES.items() if len(slopes) == 2)
PERIODIC = frozenset({"sin", "cos", "tan"})
KINKED = frozenset({"abs", "sign", "min", "max"})
