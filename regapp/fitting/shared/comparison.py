"""The test of whether the shared parameters differ between the series."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from regapp.data import notation

SIGNIFICANCE = 0.05
SMALLEST_P_SHOWN = 1e-4


@dataclass(frozen=True)
class Comparison:
    """The extra-sum-of-squares F test of the joint fit against separate fits. What is undefined is NaN."""

    names: tuple[str, ...]
    f: float
    df: tuple[int, int]
    p: float

    @classmethod
    def of(cls, names: Sequence[str], extra: float, expected: float, df: tuple[int, int]) -> "Comparison":
        """`extra` is what sharing adds to the residual sum of squares, and `expected` what chance alone would add."""
        from scipy.special import fdtrc

        if min(df) < 1 or not (extra or expected):
            return cls(tuple(names), math.nan, df, math.nan)
        f = extra / expected if expected else math.inf
        return cls(tuple(names), f, df, float(fdtrc(*df, f)))

    @property
    def differs(self) -> bool:
        return self.p < SIGNIFICANCE

    @property
    def sentence(self) -> str:
        *others, last = self.names
        subject = f"{', '.join(others)} and {last}" if others else last
        if math.isnan(self.p):
            reason = "the points have no scatter" if min(self.df) >= 1 else "the series have too few points"
            return f"There is no test of whether the series differ in {subject}, since {reason}."
        if self.differs:
            verb = "taken together differ" if others else "differs"
        else:
            verb = "do not differ" if others else "does not differ"
        return f"{subject} {verb} between the series by more than chance: {self._figures()}."

    def _figures(self) -> str:
        f = notation.number(self.f, 2 if self.f < 10 else 3) if math.isfinite(self.f) else "∞"
        p = f"p = {self.p:.2g}" if self.p >= SMALLEST_P_SHOWN else f"p < {SMALLEST_P_SHOWN:g}"
        return f"F({self.df[0]}, {self.df[1]}) = {f}, {p}"
