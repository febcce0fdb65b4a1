"""A fit sampled for the visible range."""

from dataclasses import dataclass

import numpy as np

from regapp.arrays import Floats, Mask
from regapp.files.project import Project
from regapp.fitting.fit import Fit
from regapp.fitting.linear import LinearFit
from regapp.fitting.newton import NewtonFeatures
from regapp.scene.frame import Scale

# The least and most pixels from one sample to the next.
SPACING = 1.0, 3.0
# With this few points the curve is also sampled at each, so that it is seen to pass through them.
FEW_POINTS = 100


@dataclass(frozen=True, eq=False)
class Trace:
    x: Floats
    y: Floats
    supported: Mask
    variance: Floats | None = None
    basis: Floats | None = None
    """(functions, samples): each weighted basis function on top of the intercept."""
    goal: Floats | None = None
    """The closed form, while gradient descent is on its way there."""


def trace_of(project: Project, fit: Fit, scale: Scale, goal: Fit | None = None) -> Trace:
    view = project.view
    bend = fit.detail(view.along) * scale.pixels / (scale.high - scale.low)
    count = int(min(scale.pixels / np.clip(bend / 1.5, *SPACING) + 2, fit.quick_queries))
    own = fit.data.points.inputs[view.along] if fit.data.n <= FEW_POINTS else fit.data.extents[view.along]
    x = np.union1d(scale.from_pixels(np.linspace(0, scale.pixels, count)), own[(own > scale.low) & (own < scale.high)])
    inputs = project.along(x)
    banded = (view.confidence or view.prediction) and not goal
    y, variance = fit.values_and_variance(inputs) if banded else (fit.values(inputs), None)
    supported = fit.supported(x, view.along)
    for axis, (low, high) in enumerate(fit.data.extents[:-1]):
        if axis != view.along and not low <= inputs[axis][0] <= high:
            supported[:] = False
    basis = None
    if view.basis and isinstance(fit, LinearFit) and not isinstance(fit.features, NewtonFeatures):
        first = int(fit.features.intercept)
        with np.errstate(all="ignore"):
            basis = (fit.coefficients[:, None] * fit.features.at(inputs))[first:] + first * fit.coefficients[0]
    return Trace(x, y, supported, variance, basis, goal.values(inputs) if goal else None)
