"""The rows of the Compare tab."""

import math
from collections.abc import Sequence
from dataclasses import replace

from regapp.analysis.comparison import SeriesFit, common_title, common_units
from regapp.analysis.summary import FitSummary, summarise
from regapp.data import notation
from regapp.data.units import titled
from regapp.progress import checkpoint
from regapp.project.project import Project
from regapp.ui.plot.looks import curve_colour, drawn_colour, kept_colour
from regapp.ui.tabs.result_table import Cell, Contents, Row
from regapp.ui.theme import Colours


def comparison_contents(project: Project, fits: Sequence[SeriesFit], palette: Colours) -> Contents:
    fits = _each_once(fits)
    summaries: list[FitSummary | None] = []
    for each in fits:
        checkpoint(len(summaries) / len(fits))
        summaries.append(summarise(each.outcome, project.view.level) if each.outcome.fit else None)
    known = [each for each in summaries if each]
    parameters = list(dict.fromkeys(name for each in known for name in each.parameters | each.derived))
    scores = ["LOO RMSE", *(["Test RMSE"] if any(each.test_count for each in known) else []), "R²", "n"]
    compares_models = bool(project.kept or project.drawn)
    headings = ["Model", *scores, *parameters] if compares_models else [*parameters, *scores, "Model"]
    headings = [*(["Series"] if len(project.series) > 1 else []), *headings, "Notes"]
    start = headings.index("Model") + 1 + len(scores) if compares_models else len(project.series) > 1
    best = _best(project, fits, summaries) if compares_models else None

    def row_of(
        cells: dict[str, Cell], values: dict[str, Cell], subject: object, swatch: str, is_ticked: bool | None = None
    ) -> Row:
        """Parameters are apart from the other cells, since one may be called n."""
        placed = [
            (values if start <= place < start + len(parameters) else cells).get(name, Cell())
            for place, name in enumerate(headings)
        ]
        return Row([replace(placed[0], swatch=swatch, is_ticked=is_ticked), *placed[1:]], subject)

    rows = []
    for fit, summary in zip(fits, summaries, strict=True):
        swatch = kept_colour(fit.kept.id, palette) if fit.kept else curve_colour(project, fit.series, palette)
        is_ticked = True if len(project.series) > 1 and not fit.kept else None
        rows.append(
            row_of(
                _cells(fit, summary, fit is best), _parameter_cells(summary), fit.kept or fit.series, swatch, is_ticked
            )
        )
    for series in [each for each in project.series if each.is_hidden and each is not project.active]:
        rows.insert(
            min(series.id, len(rows)),
            row_of({"Series": Cell(series.name)}, {}, series, curve_colour(project, series, palette), False),
        )
    for index, drawn in enumerate(project.drawn):
        cells = {
            "Model": Cell(drawn.label),
            "LOO RMSE": _figure(drawn.loo_rmse),
            "Notes": Cell("Kept as drawn, with the error that it had then."),
        }
        rows.append(row_of(cells, {}, drawn, drawn_colour(index, palette)))
    units = common_units(project, fits, summaries)
    headings[start : start + len(parameters)] = [
        titled(common_title(known, name), units.get(name, "")) for name in parameters
    ]
    if len(project.series) > 1:
        headings[0] = project.series_heading
    if any(each.is_tuned_on_test for each in known):
        headings[headings.index("Test RMSE")] = "Validation RMSE"
    return Contents(headings, rows)


def _each_once(fits: Sequence[SeriesFit]) -> list[SeriesFit]:
    """A present fit that is also kept is listed as the kept one, unless its row stands for a series."""
    kept = [each for each in fits if each.kept]
    own = [each for each in fits if not each.kept]
    if len(own) > 1:
        return own + [each for each in kept if not any(each.is_same_curve(other) for other in own)]
    return [each for each in own if not any(each.is_same_curve(other) for other in kept)] + kept


def _best(project: Project, fits: Sequence[SeriesFit], summaries: Sequence[FitSummary | None]) -> SeriesFit | None:
    """Among the fits to the active series' points: by the test rows if there are some, and else by leaving one out."""
    scores = {}
    for fit, summary in zip(fits, summaries, strict=True):
        if summary and fit.series.has_same_points(project.active):
            score = summary.test_rmse if summary.test_count else summary.statistics.loo_rmse
            if score is not None and math.isfinite(score):
                scores[fit] = score
    return min(scores, key=scores.__getitem__) if len(scores) > 1 else None


def _cells(fit: SeriesFit, summary: FitSummary | None, is_best: bool) -> dict[str, Cell]:
    model = Cell(f"{fit.describe()}  ★ best" if is_best else fit.describe(), is_bold=is_best)
    notes = " ".join([fit.problem, *(summary.notes if summary else ())]).strip()
    cells = {"Series": Cell(fit.series.name), "Model": model, "Notes": Cell(notes)}
    if summary:
        statistics = summary.statistics
        cells |= {
            "LOO RMSE": _figure(statistics.loo_rmse),
            "Test RMSE": _figure(summary.test_rmse),
            "R²": _figure(statistics.r2),
        }
        cells["n"] = Cell(f"{statistics.n:,}", statistics.n)
    return cells


def _parameter_cells(summary: FitSummary | None) -> dict[str, Cell]:
    return {
        name: Cell(
            notation.plus_minus(each.value, each.se), each.value, notation.interval(each.low, each.high, each.se)
        )
        for name, each in (summary.parameters | summary.derived if summary else {}).items()
    }


def _figure(value: float | None) -> Cell:
    return Cell(notation.figure(value), math.nan if value is None else value)
