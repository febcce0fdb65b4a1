"""A variance that changes along the curve."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from regapp.arrays import Floats

# Each step lets a profile bend about half as often again.
KNOT_COUNTS = (2, 3, 4, 6, 9, 14, 20)
# Keeps the logarithm of a value of 0 finite.
TINY = 1e-300


@dataclass(frozen=True)
class Covariate:
    """What a variance depends on: the input `axis`, or the curve's height if that is None."""

    axis: int | None
    is_logged: bool = False

    def of(self, inputs: Sequence[Floats], y: Floats) -> Floats:
        values = y if self.axis is None else inputs[self.axis]
        return np.log(np.maximum(np.abs(values), TINY)) if self.is_logged else values


@dataclass(frozen=True, eq=False)
class Profile:
    """A variance whose logarithm runs straight between knots, and level beyond them."""

    covariate: Covariate
    knots: Floats
    logs: Floats

    @classmethod
    def constant(cls, variance: float) -> "Profile":
        return cls(Covariate(None), np.zeros(1), np.log([variance]))

    def at(self, inputs: Sequence[Floats], y: Floats) -> Floats:
        return np.exp(np.interp(self.covariate.of(inputs, y), self.knots, self.logs))

    def times(self, factor: float) -> "Profile":
        return Profile(self.covariate, self.knots, self.logs + np.log(factor))


EVEN = Profile.constant(1.0)


def covariates(inputs: Sequence[Floats], y: Floats) -> Iterator[Covariate]:
    """Each input and the height, also logged where they are nowhere 0."""
    for axis, values in (*enumerate(inputs), (None, y)):
        yield Covariate(axis)
        if values.all():
            yield Covariate(axis, is_logged=True)


def knots_and_basis(values: Floats, count: int) -> tuple[Floats, Floats]:
    """Up to `count` knots with equally many values between them, and each knot's (values, knots) share."""
    ordered = np.sort(values)
    knots = np.unique(ordered[np.linspace(0, len(values) - 1, count).round().astype(int)])
    place = np.interp(values, knots, np.arange(len(knots)))
    return knots, np.maximum(1 - np.abs(place[:, None] - np.arange(len(knots))), 0)
