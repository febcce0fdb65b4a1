"""Equations that have names."""

from dataclasses import dataclass, field

import numpy as np

from regapp.arrays import Floats
from regapp.fitting.nonlinear.curve import curve_of


@dataclass(frozen=True)
class Entry:
    """An equation in x, with formulas for the values that follow from its parameters.

    `typical` gives the parameters, in the order met, for a picture of the shape over x from 0 to 1.
    """

    name: str
    title: str
    equation: str
    typical: tuple[float, ...] = ()
    derived: tuple[tuple[str, str], ...] = ()
    positive: tuple[str, ...] = ()
    """Parameters that mean nothing below 0."""
    ascending: tuple[str, ...] = ()
    """Parameters that are to be in this order, where the same curve can be written either way."""
    has_origin: bool = False
    """Whether some parameters give the curve's state at x = 0, which for years lies uselessly far away."""
    dimensions: dict[str, str] = field(default_factory=dict, compare=False)
    """The names of the parameters and derived values that are certain to have each unit, in terms of x's and y's."""

    def shape(self, count: int = 60) -> Floats:
        """Heights from 0 to 1 at even steps of x, for a small picture. An entry with no typical values has none."""
        if not self.typical:
            return np.empty(0)
        y = curve_of(self.equation, ("x",)).values([np.linspace(0.02, 1, count)], np.array(self.typical, float))
        return np.asarray((y - y.min()) / (np.ptp(y) or 1))


def _half_life(name: str, rate: str) -> tuple[str, str]:
    """Infinite, and so not shown, for a rate of the wrong sign."""
    return name, f"log(2)/max({rate}, 0)"


_TWO_HALF_LIVES = (_half_life("half_life_slow", "min(k1, k2)"), _half_life("half_life_fast", "max(k1, k2)"))
_TWO_PHASES = {"y": "a1 a2 c", "1/x": "k1 k2", "x": "half_life_slow half_life_fast"}
_WAVE = (("frequency", "1/period"),)
_ENTRIES = (
    Entry("line", "Straight line", "intercept + slope*x", (0, 1), dimensions={"y": "intercept", "y/x": "slope"}),
    Entry(
        "exponential", "Exponential", "a*exp(-k*x) + c", (1, 4, 0),
        (_half_life("half_life", "k"), _half_life("doubling_time", "-k"), ("time_constant", "1/abs(k)")),
        has_origin=True, dimensions={"y": "a c", "1/x": "k", "x": "half_life doubling_time time_constant"},
    ),
    Entry(
        "exponential2", "Exponential, two phases", "a1*exp(-k1*x) + a2*exp(-k2*x)", (1, 1.5, 1.5, 25),
        _TWO_HALF_LIVES, has_origin=True, dimensions=_TWO_PHASES,
    ),
    Entry(
        "exponential2-offset", "Two phases to a plateau", "a1*exp(-k1*x) + a2*exp(-k2*x) + c", (1, 4, 1.5, 30, 1),
        _TWO_HALF_LIVES, has_origin=True, dimensions=_TWO_PHASES,
    ),
    Entry(
        "exponential-rise", "Rise to a plateau", "plateau*(1 - exp(-k*x))", (1, 5),
        (_half_life("half_time", "k"), ("time_constant", "1/k")), positive=("k",),
        dimensions={"y": "plateau", "1/x": "k", "x": "half_time time_constant"},
    ),
    Entry("power", "Power", "a*x^b", (1, 2.5)),
    Entry("logarithm", "Logarithm", "a + b*log(x)", (0, 1), dimensions={"y": "a b"}),
    Entry(
        "michaelis-menten", "Michaelis–Menten", "Vmax*x/(Km + x)", (1, 0.15), (("efficiency", "Vmax/Km"),),
        positive=("Km",), dimensions={"y": "Vmax", "x": "Km", "y/x": "efficiency"},
    ),
    Entry("hill", "Hill", "Vmax/(1 + (K/x)^n)", (1, 0.3, 3), dimensions={"y": "Vmax", "x": "K"}),
    Entry(
        "logistic4", "Dose–response (4PL)", "bottom + (top - bottom)/(1 + (EC50/x)^hill)", (0, 1, 0.45, 6),
        (("logEC50", "log10(EC50)"),), ascending=("bottom", "top"), dimensions={"y": "bottom top", "x": "EC50"},
    ),
    Entry(
        "logistic4-log", "Dose–response, x is log dose", "bottom + (top - bottom)/(1 + 10^((logEC50 - x)*hill))",
        (1, 0, 0.5, 6), (("EC50", "10^logEC50"),), ascending=("bottom", "top"), dimensions={"y": "bottom top"},
    ),
    Entry(
        "logistic5", "Dose–response (5PL)", "d + (a - d)/(1 + (x/c)^b)^g", (1, 0, 0.3, 9, 0.25),
        (("EC50", "c*(2^(1/g) - 1)^(1/b)"),), positive=("g",), dimensions={"y": "a d", "x": "c EC50"},
    ),
    Entry(
        "logistic", "Logistic growth", "capacity/(1 + exp(-rate*(x - midpoint)))", (1, 11, 0.5),
        (_half_life("doubling_time", "rate"), ("steepest_slope", "capacity*rate/4")),
        dimensions={"y": "capacity", "1/x": "rate", "x": "midpoint doubling_time", "y/x": "steepest_slope"},
    ),
    Entry(
        "gompertz", "Gompertz growth", "capacity*exp(-exp(-rate*(x - inflection)))", (1, 6, 0.3),
        (("steepest_slope", "capacity*rate/exp(1)"), ("lag", "inflection - 1/rate")),
        dimensions={"y": "capacity", "1/x": "rate", "x": "inflection lag", "y/x": "steepest_slope"},
    ),
    # With x in kelvin, Ea is in joules a mole.
    Entry("arrhenius", "Arrhenius", "A*exp(-Ea/(8.314462618*x))", (1, 25), (("lnA", "log(A)"),), dimensions={"y": "A"}),
    Entry(
        "sine", "Sine", "amplitude*sin(2*pi*x/period + phase) + c", (1, 0.45, 0, 0), _WAVE, has_origin=True,
        dimensions={"y": "amplitude c", "x": "period", "1/x": "frequency"},
    ),
    Entry(
        "damped-sine", "Damped sine", "amplitude*exp(-k*x)*sin(2*pi*x/period + phase) + c", (1, 3, 0.28, 0, 0),
        (*_WAVE, _half_life("half_life", "k")), has_origin=True,
        dimensions={"y": "amplitude c", "x": "period half_life", "1/x": "k frequency"},
    ),
    Entry(
        "breakpoint", "Line with a breakpoint", "y0 + slope1*min(x - x0, 0) + slope2*max(x - x0, 0)",
        (0, 0.2, 0.55, 2), (("slope_change", "slope2 - slope1"),),
        dimensions={"y": "y0", "x": "x0", "y/x": "slope1 slope2 slope_change"},
    ),
)  # fmt: skip
LIBRARY = {entry.name: entry for entry in _ENTRIES}

_GAUSSIAN = "exp(-4*log(2)*((x - position)/fwhm)^2)"
_LORENTZIAN = "1/(1 + 4*((x - position)/fwhm)^2)"
_GAUSSIAN_AREA = "sqrt(pi/log(2))/2"
# Olivero and Longbothum's formula for the whole width, good to 0.02 %, solved for σ√2 of the Gaussian part.
_SPREAD = "(fwhm*sqrt(((1 - 0.5346*lorentz)^2 - 0.2166*lorentz^2)/log(2))/2)"
_SUMMIT = f"voigt(0, lorentz*fwhm/2/{_SPREAD})"
_OF_A_PEAK = {"y": "height", "x": "position fwhm", "y·x": "area"}
PEAK_SHAPES = {
    entry.name.removesuffix("-peaks"): entry
    for entry in (
        Entry(
            "gaussian-peaks", "Gaussian peaks", f"height*{_GAUSSIAN}", (1, 0.5, 0.25),
            (("area", f"height*fwhm*{_GAUSSIAN_AREA}"),), dimensions=_OF_A_PEAK,
        ),
        Entry(
            "lorentzian-peaks", "Lorentzian peaks", f"height{_LORENTZIAN[1:]}", (1, 0.5, 0.14),
            (("area", "height*fwhm*pi/2"),), dimensions=_OF_A_PEAK,
        ),
        Entry(
            "voigt-peaks", "Voigt peaks",
            f"height*voigt((x - position)/{_SPREAD}, lorentz*fwhm/2/{_SPREAD})/{_SUMMIT}", (1, 0.5, 0.2, 0.5),
            (("area", f"height*{_SPREAD}*sqrt(pi)/{_SUMMIT}"),), dimensions=_OF_A_PEAK,
        ),
        Entry(
            "pseudo-voigt-peaks", "Pseudo-Voigt peaks",
            f"height*({_GAUSSIAN}*(1 - lorentz) + lorentz{_LORENTZIAN[1:]})", (1, 0.5, 0.2, 0.5),
            (("area", f"height*fwhm*((1 - lorentz)*{_GAUSSIAN_AREA} + lorentz*pi/2)"),), dimensions=_OF_A_PEAK,
        ),
    )
}  # fmt: skip
"""One peak of each shape. Its parameters are height, position, fwhm and, for some, the Lorentzian share."""
