"""A fit sampled for the visible range."""

from dataclasses import dataclass

import numpy as np

from regapp.arrays import Floats, Ints, Mask
from regapp.fitting.fit import Fit
from regapp.fitting.linear.fit import LinearFit
from regapp.fitting.linear.newton import NewtonFeatures
from regapp.project.project import Project
from regapp.scene.frame import Scale

# The least and most pixels from one sample to the next.
SPACING = 1.0, 3.0
# With this few points the curve is also sampled at each, so that it is seen to pass through them.
FEW_POINTS = 100
FINEST_SAMPLES = 60_000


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
    is_sketch: bool = False


def trace_of(project: Project, fit: Fit, scale: Scale, goal: Fit | None = None, fine: bool = False) -> Trace:
    """Where the curve turns within a pixel, only a `fine` trace, which is slower, has its peaks."""
    view = project.view
    step = fit.length_scale(view.along) / 1.5 * scale.pixels / (scale.high - scale.low)
    count = int(min(scale.pixels / np.clip(step, *SPACING) + 2, fit.quick_queries))
    is_sketch = step < SPACING[0] / 2 and count < fit.quick_queries
    each = int(np.clip(2 / step, 1, FINEST_SAMPLES / count)) if is_sketch and fine else 1
    # Evenly spaced samples of a quick wave would show a slow one that is not there.
    jitter = np.random.default_rng(0).uniform(-0.5, 0.5, count * each) / each if is_sketch else 0
    x = scale.from_pixels(np.linspace(0, scale.pixels, count * each) + jitter * 0.99)
    if each > 1:
        x = x[peaks(fit.values(project.along(x)), each)]
    own = fit.data.points.inputs[view.along] if fit.data.n <= FEW_POINTS else fit.data.extents[view.along]
    x = np.union1d(x, own[(own > scale.low) & (own < scale.high)])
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
    return Trace(x, y, supported, variance, basis, goal.values(inputs) if goal else None, is_sketch and not fine)


def peaks(y: Floats, run: int) -> Ints:
    """The ascending indices of the least and greatest value in each run of so many."""
    runs = np.pad(y, (0, -len(y) % run), "edge").reshape(-1, run)
    ends = np.sort([runs.argmin(axis=1), runs.argmax(axis=1)], axis=0) + np.arange(0, len(y), run)
    return np.asarray(ends.T.ravel())
