"""A smooth function as cubics over equal steps, which gives it at very many points in any order."""

import math
from collections.abc import Callable

import numpy as np

from regapp.arrays import Floats, chunks

# A cubic through four evenly spaced values is out by at most this × their fourth difference, between the middle two.
CUBIC_ERROR = 3 / 128
FROM_VALUES: Floats = np.linalg.inv(np.vander([-1.0, 0, 1, 2], increasing=True))


class Tabulation:
    """The table of a function that takes ascending x and has several outputs, from `low` to `high`.

    A step is kept if, for every output, its error is within tolerance × max(floor, |value|).
    """

    def __init__(
        self,
        function: Callable[[Floats], Floats],
        low: float,
        high: float,
        step: float,
        floors: Floats,
        tolerances: Floats,
    ) -> None:
        # A power of two puts every node exactly in place, however far from 0.
        self.step = 2.0 ** math.floor(math.log2(step))
        first, last = math.floor(low / self.step) - 1, math.ceil(high / self.step) + 1
        self.start = first * self.step
        values = function(np.arange(first - 2, last + 4) * self.step)
        with np.errstate(all="ignore"):
            self.coefficients = FROM_VALUES @ np.stack([values[:, k : k - 5] for k in range(1, 5)], axis=1)
            fourth = np.abs(np.diff(values, 4))
            allowed = tolerances[:, None] * np.maximum(floors[:, None], np.abs(values[:, 2:-3]))
            is_good = np.asarray((CUBIC_ERROR * np.maximum(fourth[:, :-1], fourth[:, 1:]) <= allowed).all(axis=0))
        # The outermost steps stand for all that lies beyond them.
        is_good[[0, -1]] = False
        self.coefficients[:, :, ~is_good] = np.nan

    def at(self, x: Floats) -> Floats:
        """(outputs, points), with NaN where the table does not hold."""
        out = np.empty((len(self.coefficients), len(x)))
        with np.errstate(all="ignore"):
            for some in chunks(len(x), 16_384):
                place = x[some] - self.start
                place *= 1 / self.step
                steps = np.floor(place)
                place -= steps
                index = steps.astype(np.intp)
                for value, cubic in zip(out[:, some], self.coefficients, strict=True):
                    cubic[3].take(index, out=value, mode="clip")
                    for coefficient in cubic[2::-1]:
                        value *= place
                        value += coefficient.take(index, mode="clip")
        return out
