"""How far a written form of a fit strays from the fit."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regapp.arrays import Floats
from regapp.expression.form import ALL_DIGITS, Form
from regapp.fitting.fit import Fit

# A share of y's range that double precision cannot tell from 0.
ROUNDING = 1e-13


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

    def difference(self, form: Form) -> float:
        return largest_share(form.values(self.inputs), self.y, self._scales)

    def fewest_digits(self, form: Form, tolerance: float, fewest: int = 3) -> int | None:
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


def closed_forms(fit: Fit, check: Check) -> Iterator[Form]:
    """The fit's forms, less the terms that are only rounding noise."""
    for form in fit.forms():
        sizes = [np.abs(replace(form, terms=(term,)).values(check.inputs)).max() for term in form.terms]
        yield replace(
            form, terms=tuple(t for t, size in zip(form.terms, sizes, strict=True) if not size < ROUNDING * check.scale)
        )
