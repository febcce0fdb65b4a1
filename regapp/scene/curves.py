"""The curves of several fits, sampled for one view."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from regapp.analysis.comparison import SeriesFit
from regapp.analysis.summary import equation_for
from regapp.data import notation
from regapp.fitting.fit import Fit
from regapp.progress import checkpoint
from regapp.project.project import FitSpec, Project
from regapp.project.series import Series
from regapp.project.units import parameter_units
from regapp.project.view import PlotKind
from regapp.scene.frame import Scale
from regapp.scene.names import presentable
from regapp.scene.trace import Trace, trace_of

# More curves than this would be a solid mass, and more bands than this a blur.
MOST_CURVES, MOST_BANDS = 200, 6
# What one frame has time to draw, shared among the curves, and the fewest that still look smooth.
SAMPLES_IN_ALL, FEWEST_SAMPLES = 4000, 24
# With more series than this, a plot gives the equation of the active one alone.
MOST_EQUATIONS = 4


@dataclass(frozen=True, eq=False)
class Curve:
    """`label` describes the model."""

    series: Series
    fit: Fit
    label: str
    trace: Trace
    kept: FitSpec | None = None


def curves_of(project: Project, fits: Sequence[SeriesFit], scale: Scale, for_print: bool = False) -> list[Curve]:
    """Those that belong on the project's axes."""
    shown = [each for each in fits if each.outcome.fit and _is_on_axes(project, each)]
    own = [each for each in shown if not each.kept][:MOST_CURVES]
    most = float("inf") if for_print else max(SAMPLES_IN_ALL // max(len(own), 1), FEWEST_SAMPLES)
    plain = replace(project, view=replace(project.view, components=False))
    curves = []
    for each in (*own, *(each for each in shown if each.kept)):
        checkpoint()
        fit, is_active = each.outcome.required(), not each.kept and each.series.id == project.active.id
        noise = fit.noise if not each.kept and len(own) <= MOST_BANDS else None
        # Beyond its data a local fit soon runs wild, which is worth seeing on screen but not printing.
        stays_within = for_print and fit.is_smoother
        trace = trace_of(project if is_active else plain, fit, scale, noise, for_print, most, stays_within)
        curves.append(Curve(each.series, fit, each.describe(), trace, each.kept))
    return curves


def equations_of(project: Project, fits: Sequence[tuple[Series, Fit]]) -> list[tuple[Series, list[str]]]:
    """The equation of each series that has one, and then the lines that give its symbols' values and meanings."""
    if len(fits) > MOST_EQUATIONS:
        fits = [each for each in fits if each[0].id == project.active.id]
    equations = []
    for series, fit in sorted(fits, key=lambda each: each[0].id):
        if form := next(fit.forms(), None):
            equation, *notes = presentable(project, str(equation_for(project.activating(series), fit))).splitlines()
            named = fit.parameters.items() if form.symbolic else ()
            units = parameter_units(project.activating(series), fit)
            values = [
                f"{name} = {notation.plus_minus(at.value, at.se)} {units.get(name, '')}".strip() for name, at in named
            ]
            equations.append((series, [equation, *values, *notes]))
    return equations


def _is_on_axes(project: Project, fit: SeriesFit) -> bool:
    roles = fit.series.roles
    if (
        project.plot is not PlotKind.CURVE
        or roles.inputs != project.roles.inputs
        or roles.y not in project.choice.outputs
    ):
        return False
    # With several inputs, the points are moved by the active fit, which says nothing of other series.
    return len(roles.inputs) == 1 or (roles.y, fit.series.group) == (project.roles.y, project.active.group)
