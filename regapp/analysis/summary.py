"""The numbers that stand beside a curve, worked out ahead so that no widget touches the data."""

from dataclasses import dataclass, replace

from regapp.analysis.outcome import FitOutcome
from regapp.analysis.request import FitRequest
from regapp.analysis.validation import held_out_points, rmse_on
from regapp.data.rows import Side
from regapp.data.sheet import EXCLUDED
from regapp.errors import FitError
from regapp.fitting.fit import Fit
from regapp.fitting.parameter import Parameter
from regapp.fitting.statistics import Statistics
from regapp.formulas import EquationText, equation_of
from regapp.formulas.equation import describe
from regapp.project.project import Project

TUNED_ON_TEST = "Auto chose by the held-out rows, so their error is no longer an independent test."


@dataclass(frozen=True, eq=False)
class FitSummary:
    """The parameters' intervals are at the confidence `level`."""

    fit: Fit
    level: float
    statistics: Statistics
    parameters: dict[str, Parameter]
    derived: dict[str, Parameter]
    notes: tuple[str, ...]
    test_rmse: float | None
    test_count: int
    is_tuned_on_test: bool

    @property
    def test_title(self) -> str:
        """What to call `test_rmse`."""
        return "Validation RMSE" if self.is_tuned_on_test else "Test RMSE"


@dataclass(frozen=True)
class RowCounts:
    """What became of a series' rows. Excluded ones were left out by hand or by a rule; skipped ones lack a value."""

    excluded: int
    skipped: int


def summarise(outcome: FitOutcome, level: float) -> FitSummary:
    fit, test = outcome.required(), held_out_points(outcome.request)
    notes = fit.notes
    try:
        parameters, derived = fit.parameters_at(level), fit.derived_at(level)
    except FitError as error:
        parameters, derived, notes = {}, {}, (str(error), *notes)
    # The bands need it, and this is the thread that has time for it.
    fit.noise  # noqa: B018
    test_rmse, test_count = (rmse_on(fit, test), len(test.y)) if test else (None, 0)
    if is_tuned := bool(test) and outcome.request.chooses_by_test:
        notes = (TUNED_ON_TEST, *notes)
    return FitSummary(fit, level, fit.statistics, parameters, derived, notes, test_rmse, test_count, is_tuned)


def equation_for(project: Project, fit: Fit) -> EquationText:
    try:
        return equation_of(fit, project.input_columns, project.y_column)
    except FitError as error:
        return EquationText((describe(fit, project.input_columns),), (str(error),))


def row_counts(request: FitRequest, fitted: int) -> RowCounts:
    """`fitted` is the number of points in the fit."""
    sheet, rows = request.sheet, request.subset.rows
    excluded = len(rows.in_group(sheet, sheet.rows_with(EXCLUDED)))
    if rows.has_limits:
        excluded += len(replace(rows, side=Side.OUTSIDE).rows(sheet))
    offered = sheet.size - len(sheet.status.rows) if rows.takes_all else len(rows.rows(sheet))
    return RowCounts(excluded, offered - fitted)
