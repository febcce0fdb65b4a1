"""How one value of a local fit is made."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regapp.arrays import Floats


@dataclass(frozen=True, eq=False)
class Lens:
    """The local fit at `x` is θ₀ + θ₁(xᵢ − x) + …, with weights kernel((xᵢ − x) / width)."""

    x: float
    width: float
    theta: Floats
    points: float
    """The effective number of points, (Σw)² / Σw²."""
    kernel: Callable[[Floats], Floats]
    reach: float
    """How many widths away the weights can still be seen."""
    symbol: str
    """What the width is called."""

    def weights(self, x: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return self.kernel((x - self.x) / self.width)

    def line(self, x: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(np.polynomial.polynomial.polyval(x - self.x, self.theta))
