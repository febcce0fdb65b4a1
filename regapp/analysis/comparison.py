"""Every series and kept fit of a project, side by side."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from regapp.analysis.outcome import NO_POINTS, FitOutcome, Fitter
from regapp.analysis.request import kept_requests, request_for, requests_for
from regapp.analysis.summary import FitSummary, summarise
from regapp.data.column import Column
from regapp.errors import FitError
from regapp.fitting.fit import Fit
from regapp.fitting.meanings import title_of
from regapp.formulas.equation import describe
from regapp.progress import checkpoint
from regapp.project.project import FitSpec, Project
from regapp.project.series import Series
from regapp.project.units import parameter_units

HEADLINES = ("n", "r2", "rmse", "loo_rmse")
FIGURES = (*HEADLINES, "test_rmse")


@dataclass(frozen=True, eq=False)
class SeriesFit:
    """The fit of one series: with the project's model, or else with that of the `kept` specification."""

    series: Series
    outcome: FitOutcome
    kept: FitSpec | None = None

    @classmethod
    def of(cls, project: Project, fit: Callable[[], Fit]) -> "SeriesFit":
        """For the active series, from a job that gives its fit."""
        try:
            return cls(project.active, FitOutcome(request_for(project), fit=fit()))
        except FitError as error:
            return cls(project.active, FitOutcome(request_for(project), problem=str(error)))

    @property
    def problem(self) -> str:
        return self.outcome.problem or ("" if self.outcome.fit else NO_POINTS)

    def is_same_curve(self, other: "SeriesFit") -> bool:
        mine, theirs = self.outcome.fit, other.outcome.fit
        is_joint = self.outcome.joint or other.outcome.joint
        return bool(
            mine
            and theirs
            and mine.model == theirs.model
            and not is_joint
            and self.series.has_same_points(other.series)
        )

    def describe(self) -> str:
        sheet = self.outcome.request.sheet
        if self.outcome.fit is None:
            return self.outcome.request.model.describe()
        return describe(self.outcome.fit, [sheet.columns[each] for each in self.series.roles.inputs])


def fit_project(project: Project, fitter: Fitter, series: Sequence[Series] | None = None) -> list[SeriesFit]:
    """The fits of these series, by default all the visible ones, and then the kept fits."""
    chosen = project.visible if series is None else list(series)
    owners: list[tuple[Series, FitSpec | None]] = [(each, None) for each in chosen]
    owners += [(each.series, each) for each in project.kept]
    fits: list[SeriesFit] = []
    outcomes = fitter.outcomes(requests_for(project, chosen) + kept_requests(project))
    for (owner, kept), outcome in zip(owners, outcomes, strict=True):
        fits.append(SeriesFit(owner, outcome, kept))
        checkpoint(len(fits) / len(owners))
    return fits


def common_units(project: Project, fits: Sequence[SeriesFit], summaries: Sequence[FitSummary | None]) -> dict[str, str]:
    """The unit of each parameter for a table's heading: empty unless it is the same in every fit."""
    common: dict[str, str] = {}
    for each, summary in zip(fits, summaries, strict=True):
        if summary and summary.parameters:
            units = parameter_units(project.activating(each.series), summary.fit)
            for name in summary.parameters | summary.derived:
                unit = units.get(name, "")
                common[name] = unit if common.get(name, unit) == unit else ""
    return common


def common_title(summaries: Sequence[FitSummary], parameter: str) -> str:
    """What a table's heading calls a parameter of these fits."""
    titles = {title_of(each.fit, parameter) for each in summaries if parameter in each.parameters}
    return titles.pop() if len(titles) == 1 else parameter


def parameter_table(fits: Sequence[SeriesFit], level: float, failures: Mapping[str, str] | None = None) -> list[Column]:
    """One row a series: its name, each parameter with its error and interval, the main figures and any notes.

    `failures` gives the reason for each file that made no series.
    """
    rows: list[dict[str, float | None]] = []
    names, models, notes = [], [], []
    for each in fits:
        checkpoint(len(rows) / len(fits))
        summary = summarise(each.outcome, level) if each.outcome.fit else None
        rows.append(_numbers(summary) if summary else {})
        names.append(each.series.name)
        models.append(each.describe())
        notes.append(" ".join([each.problem, *(summary.notes if summary else ())]).strip())
    for name, reason in (failures or {}).items():
        rows.append({})
        names.append(name)
        models.append("")
        notes.append(reason)
    sheet, by = fits[0].outcome.request.sheet, fits[0].series.by
    headings = sorted(dict.fromkeys(name for row in rows for name in row), key=lambda name: name in FIGURES)
    return [
        Column.of_texts("series" if by is None else sheet.columns[by].name, names),
        *(Column(name, np.array([row.get(name) for row in rows], float)) for name in headings),
        Column.of_texts("model", models),
        Column.of_texts("notes", notes),
    ]


def _numbers(summary: FitSummary) -> dict[str, float | None]:
    numbers: dict[str, float | None] = {}
    for name, each in (summary.parameters | summary.derived).items():
        # A parameter may be called n, too.
        label = f"{name} (parameter)" if name in FIGURES else name
        numbers |= {label: each.value, f"{name}_se": each.se, f"{name}_low": each.low, f"{name}_high": each.high}
    numbers |= {name: getattr(summary.statistics, name) for name in HEADLINES}
    return numbers | ({"test_rmse": summary.test_rmse} if summary.test_count else {})
