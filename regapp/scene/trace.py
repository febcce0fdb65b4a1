"""A fit sampled for the visible range."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from regapp.arrays import Floats, Ints, Mask
from regapp.caching import cached_property
from regapp.fitting.fit import Fit
from regapp.fitting.noise.noise import Noise
from regapp.fitting.statistics import Band
from regapp.project.project import Project
from regapp.scene.frame import Range, Scale, padded
from regapp.scene.support import supported

# The least and most pixels from one sample to the next.
SPACING = 1.0, 3.0
# A local fit is slow to sample, but cannot bend within its window. A wide one may be sampled this much more thinly.
SMOOTH_SPACING, SAMPLES_PER_BEND = 7.0, 4
# So may one that turns within a pixel, until its fine trace is ready.
SKETCH_SPACING = 2.5
# With this few points the curve is also sampled at each, so that it is seen to pass through them.
FEW_POINTS = 100
FINEST_SAMPLES = 60_000
# A view grows by at most this many times its height at each end, or the data would be flattened.
MOST_GROWTH = 8


@dataclass(frozen=True, eq=False)
class Trace:
    x: Floats
    y: Floats
    supported: Mask
    band: Band | None = None
    components: dict[str, Floats] = field(default_factory=dict)
    is_sketch: bool = False

    @cached_property
    def solid(self) -> Mask:
        """Whether each step, from one sample to the next, has data near it."""
        return self.supported[1:] & self.supported[:-1]


def trace_of(
    project: Project,
    fit: Fit,
    scale: Scale,
    noise: Noise | None,
    fine: bool = False,
    most: float = math.inf,
    stays_within: bool = False,
) -> Trace:
    """Of at most about `most` samples, with bands if there is `noise`.

    Where the curve turns within a pixel, only a `fine` trace, which is slower, has its peaks. With
    `stays_within`, it ends where the data do.
    """
    view, most = project.view, min(most, fit.quick_queries)
    step = fit.length_scale(view.along) / 1.5 * scale.pixels / (scale.high - scale.low)
    spacing = _spacing(step, fit.is_smoother and not scale.log, fine)
    count = int(min(scale.pixels / spacing + 2, most))
    is_sketch = step < spacing / 2 and count < most
    each = int(np.clip(2 / step, 1, FINEST_SAMPLES / count)) if is_sketch and fine else 1
    # Evenly spaced samples of a quick wave would show a slow one that is not there.
    jitter = np.random.default_rng(0).uniform(-0.5, 0.5, count * each) / each if is_sketch else 0
    x = scale.from_pixels(np.linspace(0, scale.pixels, count * each) + jitter * 0.99)
    if each > 1:
        x = x[peaks(fit.values(project.along(x)), each)]
    is_few = fit.data.n <= min(FEW_POINTS, most)
    own = fit.data.points.inputs[view.along] if is_few else fit.data.extents[view.along]
    x = np.union1d(x, own[(own > scale.low) & (own < scale.high)])
    # Several curves that all ran on beyond their data would only hide each other.
    if len(project.series) > 1 or stays_within:
        low, high = fit.extents[view.along]
        x = x[(x >= low) & (x <= high)]
    inputs = project.along(x)
    band = fit.band_at(inputs, view.level, noise) if noise and (view.confidence or view.prediction) else None
    is_near = supported(fit.data, view.along, x, scale.log)
    for axis, (low, high) in enumerate(fit.data.extents[:-1]):
        if axis != view.along and not low <= project.held[axis] <= high:
            is_near[:] = False
    components = fit.components(inputs) if view.components and fit.model.has_components else {}
    return Trace(x, band.y if band else fit.values(inputs), is_near, band, components, is_sketch and not fine)


def _spacing(step: float, is_local: bool, fine: bool) -> float:
    """The pixels from one sample to the next, for a curve that can turn within `step`."""
    if not is_local:
        return float(np.clip(step, *SPACING))
    if step < SPACING[0] and not fine:
        return SKETCH_SPACING
    return float(np.clip(step / SAMPLES_PER_BEND, np.clip(step, *SPACING), SMOOTH_SPACING))


def widened(scale: Scale, heights: Iterable[Floats], growth: float = MOST_GROWTH) -> Range:
    """The range of a scale, grown to hold these values."""
    pixels = scale.to_pixels(np.concatenate([[], *heights])).clip(-growth * scale.pixels, (1 + growth) * scale.pixels)
    shown = scale.from_pixels(pixels[np.isfinite(pixels)])
    if not len(shown):
        return scale.range
    low, high = padded((shown.min(), shown.max()), scale.log, 0.04) if np.ptp(shown) else (shown[0], shown[0])
    return float(min(low, scale.low)), float(max(high, scale.high))


def peaks(y: Floats, run: int) -> Ints:
    """The ascending indices of the least and greatest value in each run of so many."""
    runs = np.pad(y, (0, -len(y) % run), "edge").reshape(-1, run)
    ends = np.sort([runs.argmin(axis=1), runs.argmax(axis=1)], axis=0) + np.arange(0, len(y), run)
    return np.asarray(ends.T.ravel())
