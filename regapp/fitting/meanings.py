"""What a fit's parameters stand for, as far as its model says: their dimensions, definitions and peaks."""

import re
from typing import NamedTuple

from regapp.fitting.fit import Fit
from regapp.fitting.linear.polynomial import Polynomial
from regapp.fitting.nonlinear import PEAK_SHAPES, Equation, Peaks
from regapp.fitting.nonlinear.peak_curve import BASELINES, one_peak
from regapp.fitting.nonlinear.peaks import Peak


class Dimension(NamedTuple):
    """The powers of y's unit and of x's."""

    y: int
    x: int


DIMENSIONS = {
    "y": Dimension(1, 0), "x": Dimension(0, 1), "1/x": Dimension(0, -1), "y/x": Dimension(1, -1), "y·x": Dimension(1, 1)
}  # fmt: skip
PEAK_TITLES = {
    "position": "Position",
    "height": "Height",
    "fwhm": "FWHM",
    "area": "Area",
    "lorentz": "Lorentzian share",
}


def dimensions_of(fit: Fit) -> dict[str, Dimension]:
    """For a line, a sum of peaks or an equation from the library. A typed one may hold constants that have units."""
    match model := fit.model:
        case Equation():
            return _listed(model.entry.dimensions)
        case Peaks():
            one = _listed(PEAK_SHAPES[model.shape].dimensions)
            own = {names[kind]: each for names in peak_names(fit) for kind, each in one.items()}
            return own | {name: Dimension(1, -power) for power, name in enumerate(BASELINES[model.baseline])}
        case Polynomial(degree=0 | 1) if len(fit.data.names) == 1:
            return {"intercept": DIMENSIONS["y"], fit.data.names[0]: DIMENSIONS["y/x"]}
    return {}


def title_of(fit: Fit, parameter: str) -> str:
    """What to call it on a page. A line's slope is keyed by its column, whose name would suggest another unit."""
    is_line = isinstance(fit.model, Polynomial) and fit.model.degree == 1
    return "slope" if is_line and fit.data.names == (parameter,) else parameter


def definitions_of(fit: Fit) -> dict[str, str]:
    """The formula of each derived value of an equation, as it is to be read."""
    if not isinstance(model := fit.model, Equation):
        return {}
    return {name: _readable(formula) for name, formula in (*model.entry.derived, *dict(model.derived).items())}


def peak_names(fit: Fit) -> list[dict[str, str]]:
    """For each peak, the names of its values by their kinds, such as area2 by area. Other fits have none."""
    if not isinstance(model := fit.model, Peaks):
        return []
    kinds = dict.fromkeys([*Peak._fields, *one_peak(model.shape).parameters])
    return [{kind: f"{kind}{number}" for kind in kinds} for number in range(1, model.tuning + 1)]


def _listed(dimensions: dict[str, str]) -> dict[str, Dimension]:
    return {name: DIMENSIONS[dimension] for dimension, names in dimensions.items() for name in names.split()}


def _readable(formula: str) -> str:
    """Less the guard that hides a half-life when the rate has the wrong sign."""
    plain = re.sub(r"^log\(2\)/max\((.*), 0\)$", r"log(2)/\1", formula).replace("/-k", "/(-k)")
    return re.sub(r"\blog\(", "ln(", plain).replace("*", "·").replace("-", "−")
