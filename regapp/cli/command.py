"""Runs `regapp fit`."""

import argparse
import json
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from regapp.analysis.comparison import SeriesFit, fit_project
from regapp.analysis.notes import column_notes
from regapp.analysis.outcome import Fitter
from regapp.cli import printing
from regapp.cli.equation import models_listing
from regapp.cli.inputs import project_from
from regapp.cli.options import Parser
from regapp.cli.outputs import check_output, check_output_for, write_outputs
from regapp.cli.ranking import ranking_json, ranking_lines
from regapp.cli.report import fit_lines
from regapp.cli.summary import Json, Questions, summary_of, without_nan
from regapp.data import notation
from regapp.errors import FitError, UserError
from regapp.files.opening import TableSet
from regapp.fitting.shared.comparison import Comparison
from regapp.fitting.suggest import Suggestion, suggest
from regapp.formulas import formula_of
from regapp.project.project import Project

BAD_INPUT = 2


def run_command(arguments: list[str]) -> int:
    return _print(lambda: _run(Parser().parse_intermixed_args(arguments)))


def list_models() -> int:
    return _print(models_listing)


def _print(produce: Callable[[], str]) -> int:
    """Gives the status to exit with."""
    try:
        output = produce()
    except (UserError, MemoryError) as error:
        reason = error if isinstance(error, UserError) else "There is not enough memory for this."
        printing.write(f"regapp: {reason}\n", sys.stderr)
        return BAD_INPUT
    try:
        printing.write(output, sys.stdout)
    except OSError as error:
        printing.write(f"regapp: Cannot print the result: {str(error.strerror).lower()}.\n", sys.stderr)
        # Or Python would try again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BAD_INPUT
    return 0


def _run(options: argparse.Namespace) -> str:
    check_output(options)
    project, tables = project_from(options)
    check_output_for(options, project)
    questions = Questions.of(options, project)
    fits = fit_project(project, Fitter())
    if lacking := tables and tables.lacking(project):
        fits = [
            replace(each, outcome=replace(each.outcome, problem=lacking.get(each.series.group, each.outcome.problem)))
            for each in fits
        ]
    results = _Results(project, tables, _worth_listing(project, fits), questions, options.suggest)
    if not any(each.outcome.fit for each in results.fits):
        raise FitError(results.fits[0].problem)
    if options.formula:
        output = results.formula(options.formula, options.decimal_comma)
    elif options.json:
        output = json.dumps(without_nan(results.as_json()), indent=2) + "\n"
    else:
        output = "\n".join(results.as_lines()) + "\n"
    # Last, so that a failure above leaves every file untouched.
    write_outputs(options, project, results.fits + [each for each in fits if each.kept], tables)
    return output


def _worth_listing(project: Project, fits: list[SeriesFit]) -> list[SeriesFit]:
    """The series' own fits, less the groups that the row filter leaves out altogether."""
    own = [each for each in fits if not each.kept]
    if not project.rules.where:
        return own
    return [each for each in own if len(project.rows_of(each.series).rows(project.sheet))] or own


@dataclass(frozen=True)
class _Results:
    project: Project
    tables: TableSet | None
    fits: list[SeriesFit]
    questions: Questions
    ranks_models: bool

    @property
    def failures(self) -> dict[str, str]:
        return dict(self.tables.failures) if self.tables else {}

    @property
    def has_series(self) -> bool:
        return self.project.choice.by is not None or len(self.project.series) > 1

    @property
    def comparison(self) -> Comparison | None:
        """The test of any shared parameters against separate fits."""
        return next((each.outcome.joint.comparison for each in self.fits if each.outcome.joint), None)

    def formula(self, language: str, decimal_comma: bool) -> str:
        if len(self.fits) > 1:
            raise UserError("--formula prints one curve. Choose one series with --where, or one file.")
        project = self.project.activating(self.fits[0].series)
        return formula_of(
            self.fits[0].outcome.required(), project.input_columns, project.y_column, language, decimal_comma
        ).text

    def as_json(self) -> Json:
        if not self.has_series:
            summary = self._summary(self.fits[0])
            return summary | self._ranking_json(self.fits[0]) | {"notes": self._notes() + summary["notes"]}
        listed = [{"name": each.series.name} | self._summary(each) | self._ranking_json(each) for each in self.fits]
        whole: Json = {"series": listed + [{"name": name, "error": why} for name, why in self.failures.items()]}
        if test := self.comparison:
            whole["comparison"] = {"f": test.f, "df": test.df, "p": test.p}
        return whole | {"notes": self._notes()}

    def as_lines(self) -> Iterator[str]:
        for each in self.fits:
            summary = self._summary(each)
            if self.has_series:
                yield f"[{each.series.name}]"
            if "error" in summary:
                yield summary["error"]
            else:
                tables = None if self.has_series else self.tables
                yield from fit_lines(summary, self.project.activating(each.series), each.outcome.required(), tables)
            if ranking := self._ranking(each):
                yield from ("", *ranking_lines(ranking, self.project.x_column))
            if self.has_series:
                yield ""
        for name, why in self.failures.items():
            yield from (f"[{name}]", why, "")
        yield from self._notes()

    def _summary(self, result: SeriesFit) -> Json:
        """One series that fails does not stop the rest."""
        try:
            return summary_of(self.project, result, self.questions)
        except FitError as error:
            if not self.has_series:
                raise
            return {"error": str(error)}

    def _ranking(self, result: SeriesFit) -> list[Suggestion]:
        data, titles = result.outcome.data, self.project.activating(result.series).titles
        return suggest(data, self.project.model, titles) if self.ranks_models and result.outcome.fit and data else []

    def _ranking_json(self, result: SeriesFit) -> Json:
        return {"ranking": ranking_json(self._ranking(result))} if self.ranks_models else {}

    def _notes(self) -> list[str]:
        project, tables = self.project, self.tables
        notes = [*(tables.notes(project) if tables else ()), *column_notes(project)]
        pooled = tables.group_columns(project) if tables and project.choice.by is None else []
        if unused := [key for key in pooled if key not in project.columns_in_use]:
            column = project.sheet.columns[unused[0]]
            groups = notation.count(len(column.rows_by_value), "group")
            notes.append(f"“{column.name}” labels {groups}, which are pooled here. --by fits each.")
        if self.comparison:
            notes.append(self.comparison.sentence)
        return notes
