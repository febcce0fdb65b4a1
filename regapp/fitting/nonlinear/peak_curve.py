"""A sum of peaks on a baseline, as an equation."""

import math
from functools import lru_cache

import numpy as np

from regapp.arrays import Floats
from regapp.expression.algebra import substituted, variable
from regapp.expression.form import shifted
from regapp.expression.parsing import with_names
from regapp.fitting.nonlinear.curve import Curve, curve_of
from regapp.fitting.nonlinear.library import PEAK_SHAPES

BASELINES = {
    "none": (),
    "constant": ("baseline",),
    "linear": ("baseline", "slope"),
    "quadratic": ("baseline", "slope", "curvature"),
}
"""The coefficients of each baseline, by rising power."""
# The formula for a Voigt peak's Gaussian width fails just short of a pure Lorentzian.
MOST_LORENTZ = {"voigt": 0.9999, "pseudo-voigt": 1.0}


def one_peak(shape: str) -> Curve:
    return curve_of(PEAK_SHAPES[shape].equation, ("x",), PEAK_SHAPES[shape].derived)


@lru_cache(256)
def peak_curve(shape: str, count: int, baseline: str, origin: float) -> Curve:
    """The parameters are height1, position1, fwhm1, …, then the baseline's, in powers of x − origin."""
    peak = one_peak(shape)
    size, terms, derived = len(peak.parameters), [], []
    for index in range(count):
        moved = {f"x{k + 2}": f"x{k + 2 + index * size}" for k in range(size)}
        terms.append(with_names(peak.source, moved))
        places = {k + 1: variable(k + 1 + index * size) for k in range(size)}
        derived += [(f"{name}{index + 1}", substituted(node, places)) for name, node in peak.derived]
    terms += baseline_terms(baseline, origin, count * size + 2)
    names = [f"{name}{index + 1}" for index in range(count) for name in peak.parameters]
    return Curve(" + ".join(terms), 1, (*names, *BASELINES[baseline]), tuple(derived))


def baseline_terms(baseline: str, origin: float, first: int) -> list[str]:
    """Canonical arithmetic, with the variable of this number as the first coefficient."""
    powers = ("", f" * {shifted('x1', origin)}", f" * {shifted('x1', origin)} ** 2")
    return [f"x{first + power}{powers[power]}" for power in range(len(BASELINES[baseline]))]


def peak_bounds(shape: str, x: Floats, sign: float = 0) -> Floats:
    """(a peak's parameters, 2): it lies in or near the range, and is wider than the points are apart.

    With a `sign`, its height has that sign.
    """
    distinct = np.unique(x)
    span = float(np.ptp(distinct)) or 1.0
    gap = float(np.quantile(np.diff(distinct), 0.1)) if len(distinct) > 1 else span
    height = (0 if sign > 0 else -math.inf, 0 if sign < 0 else math.inf)
    bounds = [height, (distinct[0] - span / 4, distinct[-1] + span / 4), (gap, 4 * span)]
    return np.array(bounds + ([(0, MOST_LORENTZ[shape])] if shape in MOST_LORENTZ else []))
