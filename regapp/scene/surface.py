"""A fit of two inputs as heights over the visible plane, with contours."""

import math
from dataclasses import dataclass

import numpy as np

from regapp.arrays import Floats
from regapp.fitting.fit import Fit
from regapp.project.project import Project
from regapp.scene.frame import Frame, Range, Scale
from regapp.scene.ticks import ticks_for


@dataclass(frozen=True, eq=False)
class Contour:
    label: str
    x: Floats
    y: Floats


@dataclass(frozen=True, eq=False)
class Surface:
    frame: Frame
    heights: Floats
    """(down, across)."""
    y_range: Range
    contours: list[Contour]

    def share_of(self, y: Floats) -> Floats:
        low, high = self.y_range
        return (y - low) / (high - low or 1)


def surface_of(project: Project, fit: Fit, frame: Frame) -> Surface:
    side = int(np.clip(math.sqrt(min(fit.quick_queries, 6400)), 12, 80))
    centres = (np.arange(side) + 0.5) / side
    x, y = np.meshgrid(frame.x.from_pixels(centres * frame.x.pixels), frame.y.from_pixels(centres * frame.y.pixels))
    heights = fit.values([x.ravel(), y.ravel()][:: -1 if project.view.along else 1]).reshape(side, side)
    low, high = fit.extents[-1]
    levels = ticks_for(Scale(low, high, 1000)).marks if high - low > 1e-13 * max(-low, high) else []
    return Surface(frame, heights, (low, high), _contours(x, y, heights, levels))


def _contours(x: Floats, y: Floats, heights: Floats, levels: list[tuple[float, str]]) -> list[Contour]:
    from contourpy import contour_generator

    generator = contour_generator(x, y, np.ma.masked_invalid(heights))
    return [Contour(label, *np.asarray(line).T) for level, label in levels for line in generator.lines(level)]
