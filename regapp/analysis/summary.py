"""The numbers that are shown beside a curve, worked out ahead so that no widget touches the data."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from regapp.arrays import Floats
from regapp.data import notation
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.fit import Fit
from regapp.fitting.lens import Lens
from regapp.fitting.linear.fit import LinearFit
from regapp.fitting.statistics import Band, Noise, Statistics, band_of
from regapp.formulas import EquationText, equation_of
from regapp.formulas.equation import describe
from regapp.project.project import Pin, Project

MOST_PINNED_SAMPLES = 20_000


@dataclass(frozen=True, eq=False)
class FitSummary:
    fit: Fit
    statistics: Statistics
    noise: Noise | None
    fingerprint: str
    coefficients: list[tuple[str, float, float]]
    """Each feature's name, coefficient and standard error."""


@dataclass(frozen=True, eq=False)
class CurvePoint:
    """The curve at one x."""

    x: float
    band: Band
    slope: float
    lens: Lens | None


def equation_for(project: Project, fit: Fit) -> EquationText:
    try:
        return equation_of(fit, project.input_columns, project.y_column)
    except FitError as error:
        return EquationText((describe(fit, project.input_columns),), (str(error),))


def summary_of_fit(fit: Fit) -> FitSummary:
    coefficients = []
    if isinstance(fit, LinearFit):
        try:
            coefficients = list(zip(fit.labels, fit.coefficients.tolist(), fit.standard_errors.tolist(), strict=True))
        except FitError:
            coefficients = [(label, np.nan, np.nan) for label in fit.labels]
    if fit.noise:
        # The first quantile imports SciPy, which the GUI thread must not have to do.
        fit.noise.quantile(0.95)
    return FitSummary(fit, fit.statistics, fit.noise, _fingerprint(fit.data), coefficients)


def reading_at(project: Project, fit: Fit, x: float, noise: Noise | None, lens: bool = False) -> CurvePoint:
    inputs = project.along(np.array([x]))
    band = band_of(*fit.values_and_variance(inputs), noise, project.view.level)
    slope = float(fit.slope(np.column_stack(inputs), project.view.along)[0])
    return CurvePoint(x, band, slope, fit.lens(x) if lens else None)


def reading_texts(project: Project, reading: CurvePoint, digits: int) -> list[str]:
    """The value, its intervals where it has them, and the slope."""
    y, ci_low, ci_high, pi_low, pi_high = (float(each[0]) for each in reading.band)
    column, percent = project.y_column, f"{100 * project.view.level:g} %"
    # A narrow interval about a large value needs more digits to show at all.
    if 0 < ci_high - ci_low < abs(y):
        digits = int(np.clip(2 + np.log10(abs(y) / (ci_high - ci_low)), digits, 14))
    shown = partial(notation.value, column, digits=digits)
    intervals = (("confidence", ci_low, ci_high), ("prediction", pi_low, pi_high))
    return [
        f"{column.name} = {shown(y)} {column.unit}".strip(),
        *(f"{percent} {name} {shown(low)} to {shown(high)}" for name, low, high in intervals if np.isfinite(low)),
        f"curve's slope {notation.number(reading.slope)}{' a day' * project.x_column.is_date}",
    ]


def solutions_for(fit: Fit, y: float, level: float) -> tuple[Floats, Floats]:
    """Each x that gives y, and how far off it may be if y is one new reading: the prediction band over the slope."""
    x = fit.solve(y)
    band = fit.band(x, level)
    with np.errstate(all="ignore"):
        return x, (band.pi_high - band.y) / np.abs(fit.slope(x))


def pin_of(project: Project, fit: Fit) -> Pin:
    if len(project.roles.inputs) == 1:
        x = fit.landmarks()
        x = np.append(x[:: len(x) // MOST_PINNED_SAMPLES + 1], x[-1])
    else:
        x = fit.across(int(min(1000, fit.quick_queries)), project.view.along)
    figures = summary_of_fit(fit)
    held = [
        f", {column.name} at {notation.value(column, at)}"
        for column, at in zip(project.input_columns, project.held, strict=True)
        if column is not project.x_column
    ]
    return Pin(
        describe(fit, project.input_columns) + "".join(held),
        project.roles.inputs[project.view.along],
        project.roles.y,
        x,
        fit.values(project.along(x)),
        figures.statistics.rmse,
        figures.statistics.loo_rmse,
        figures.fingerprint,
    )


def _fingerprint(data: Dataset) -> str:
    """Differs between datasets, but not with the order of their rows."""
    sums = sum(np.array([np.sum(each.each_weight * each.y), each.inputs[0] @ each.y]) for each in data.pieces())
    return f"{data.n} " + " ".join(f"{total:.10g}" for total in np.atleast_1d(sums))
