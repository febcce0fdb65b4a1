"""Weighted sums of a curve's values, such as its slope or an area, and estimates of them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from regapp.arrays import Floats
from regapp.fitting.parameter import Parameter


class Combination(NamedTuple):
    """Several sums Σ factor·h(x). Each input, like the factors, has the shape (sums, terms)."""

    inputs: Sequence[Floats]
    factors: Floats

    def of(self, function: Callable[[Sequence[Floats]], Floats]) -> Floats:
        """The sums for a function whose last axis runs over the points."""
        with np.errstate(all="ignore"):
            values = function([x.ravel() for x in self.inputs])
            return np.asarray(np.vecdot(values.reshape(*values.shape[:-1], *self.factors.shape), self.factors))


class Estimates(NamedTuple):
    """Values with their standard errors and the ends of their confidence intervals."""

    value: Floats
    se: Floats
    low: Floats
    high: Floats

    @classmethod
    def around(cls, value: Floats, se: Floats, quantile: float) -> "Estimates":
        with np.errstate(all="ignore"):
            return cls(value, se, value - quantile * se, value + quantile * se)

    @classmethod
    def without_errors(cls, value: Floats) -> "Estimates":
        return cls(value, *np.full((3, *value.shape), np.nan))

    def parameters(self) -> list[Parameter]:
        return [Parameter(*row) for row in np.column_stack(self).tolist()]
