"""The curve at one x."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from regapp.data import notation
from regapp.fitting.fit import Fit
from regapp.fitting.lens import Lens
from regapp.fitting.noise.noise import Noise
from regapp.fitting.statistics import Band
from regapp.project.project import Project


@dataclass(frozen=True, eq=False)
class CurvePoint:
    x: float
    band: Band
    slope: float
    lens: Lens | None


def curve_point(project: Project, fit: Fit, x: float, noise: Noise | None) -> CurvePoint:
    inputs = project.along(np.array([x]))
    slope = float(fit.slope(np.column_stack(inputs), project.view.along)[0])
    return CurvePoint(
        x, fit.band_at(inputs, project.view.level, noise), slope, fit.lens(x) if project.view.lens else None
    )


def point_texts(project: Project, point: CurvePoint) -> list[str]:
    """The value, its confidence interval where it has one, and the slope."""
    y, low, high = (float(each[0]) for each in point.band[:3])
    column, digits = project.y_column, 4
    # A narrow interval about a large value needs more digits to show at all.
    if 0 < high - low < abs(y):
        digits = int(np.clip(2 + np.log10(abs(y) / (high - low)), digits, 14))
    shown = partial(notation.value, column, digits=digits)
    texts = [f"{column.name} = {shown(y)} {column.unit}".strip()]
    if np.isfinite(low):
        texts.append(f"{100 * project.view.level:g} % confidence {shown(low)} to {shown(high)}")
    slope = f"curve's slope {notation.number(point.slope)}"
    return [*texts, f"{slope} a day" if project.x_column.is_date else slope]
