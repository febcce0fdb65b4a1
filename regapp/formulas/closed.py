"""Ways to write a parametric fit as one expression, and how far each strays from the fit."""

import ast
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeGuard

import numpy as np

from regapp.arrays import Floats
from regapp.errors import FitError
from regapp.expression.parsing import evaluate
from regapp.fitting.fit import Fit
from regapp.fitting.linear.model import LinearFit
from regapp.fitting.linear.newton import NewtonFeatures
from regapp.fitting.linear.terms import TermFeatures, shifted

DECIMAL = re.compile(r"\d+\.\d*(?:e[+-]?\d+)?|\d+e[+-]?\d+")
ALL_DIGITS = 17


@dataclass(frozen=True)
class Closed:
    """Canonical arithmetic in the inputs x1 … xm. The definitions give the variables after xm."""

    body: str
    definitions: tuple[str, ...] = ()

    def rounded(self, digits: int) -> "Closed":
        def shorter(match: re.Match[str]) -> str:
            value = float(match[0])
            # A short number, such as a period of 365.25, was chosen rather than computed.
            return match[0] if float(f"{value:.6g}") == value else repr(float(f"{value:.{digits}g}"))

        return replace(self, body=DECIMAL.sub(shorter, self.body))

    def values(self, inputs: Sequence[Floats]) -> Floats:
        with np.errstate(all="ignore"):
            defined = [evaluate(tree(each), inputs) for each in self.definitions]
            return np.asarray(evaluate(tree(self.body), [*inputs, *defined]))


def tree(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


class Check:
    """The fit's values across the data's range, to compare printed formulas with.

    `for_show` allows more error where the curve swings far out of view.
    """

    def __init__(self, fit: Fit, count: int, for_show: bool = False) -> None:
        extents, sample = fit.extents[:-1], fit.data.sample(count).inputs
        random = np.random.default_rng(0)
        self.inputs: list[Floats] = [
            np.concatenate([x, ends, random.permutation(fit.across(count, axis))])
            for axis, (x, ends) in enumerate(zip(sample, extents, strict=True))
        ]
        self.y = fit.values(self.inputs)
        self.scale = y_scale(fit)
        swing = np.abs(self.y - np.median(self.y[np.isfinite(self.y)])) / 10
        self._scales = np.maximum(self.scale, swing) if for_show else self.scale

    def difference(self, form: Closed) -> float:
        return largest_share(form.values(self.inputs), self.y, self._scales)

    def fewest_digits(self, form: Closed, tolerance: float, fewest: int = 3) -> int | None:
        if not self.difference(form) <= tolerance:
            return None
        low, high = fewest, ALL_DIGITS
        while low < high:
            middle = min((low + high) // 2, 2 * low - fewest + 1)
            low, high = (low, middle) if self.difference(form.rounded(middle)) <= tolerance else (middle + 1, high)
        return high


def y_scale(fit: Fit) -> float:
    return fit.data.y_span or abs(float(fit.data.extents[-1, 0])) or 1.0


def largest_share(values: Floats, truth: Floats, scale: Floats | float) -> float:
    """The largest difference, as a share of `scale`."""
    with np.errstate(all="ignore"):
        shares = (np.abs(values - truth) / scale)[np.isfinite(truth)]
    return float(shares.max()) if np.isfinite(shares).all() else math.inf


def has_closed_form(fit: Fit) -> TypeGuard[LinearFit]:
    return isinstance(fit, LinearFit) and isinstance(fit.features, TermFeatures | NewtonFeatures)


def closed_forms(fit: LinearFit, check: Check) -> Iterator[Closed]:
    """The most familiar form first."""
    features, count = fit.features, len(fit.data.names)
    if isinstance(features, TermFeatures):
        terms = ("",) * features.intercept + tuple(f"({source})" for source in features.sources)
        yield _sum(fit.coefficients, terms, (), check)
    if not isinstance(features, NewtonFeatures):
        return
    centres, scales = zip(*(_round_frame(*ends) for ends in fit.extents[:-1].tolist()), strict=True)
    scaled = tuple(
        f"{shifted(f'x{axis + 1}', centre)}" + (f" / {scale!r}" if scale != 1 else "")
        for axis, (centre, scale) in enumerate(zip(centres, scales, strict=True))
    )
    for definitions, frame in (((), ([0.0] * count, [1.0] * count)), (scaled, (centres, scales))):
        monomials = [
            " * ".join(
                f"x{len(definitions) + axis + 1}" + (f" ** {power}" if power > 1 else "")
                for axis, power in enumerate(powers)
                if power
            )
            for powers in features.monomials
        ]
        with suppress(FitError):
            coefficients = features.in_powers(fit.solution.theta, fit.problem.offset, *frame)
            yield _sum(coefficients, monomials, definitions, check)
    if "inf" not in (body := _nested(fit, features)):
        yield Closed(body)


def _sum(coefficients: Floats, terms: Sequence[str], definitions: tuple[str, ...], check: Check) -> Closed:
    """Leaves out terms that are only rounding noise."""
    pieces = [f"{value!r}{' * ' * bool(term)}{term}" for value, term in zip(coefficients.tolist(), terms, strict=True)]
    kept = [
        piece
        for piece in pieces
        if not np.abs(Closed(piece, definitions).values(check.inputs)).max() < 1e-13 * check.scale
    ]
    return Closed(" + ".join(kept).replace("+ -", "- ") or "0.0", definitions)


def _nested(fit: LinearFit, features: NewtonFeatures) -> str:
    """The Newton form that the fit itself uses, which holds on any x."""
    first, theta = int(features.intercept), fit.solution.theta.tolist()

    def branch(row: int | None, constant: float, scale: float) -> str:
        parts = [repr(constant)] if constant or row is not None else []
        for child, (parent, axis, node, step) in enumerate(features.recipe, first):
            if parent == row:
                inner = branch(child, theta[child] * scale * step, scale * step)
                parts.append(f"{shifted(f'x{axis + 1}', node)} * ({inner})")
        return " + ".join(parts) or "0.0"

    return branch(None, fit.problem.offset + theta[0] * first, 1.0)


def _round_frame(low: float, high: float) -> tuple[float, float]:
    """A centre and a half-width that are short to write."""
    half = float(f"{(high - low) / 2:.1g}") or 1.0
    return round((low + high) / 2, -math.floor(math.log10(half))) + 0.0, half
