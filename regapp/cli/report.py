"""The results as text to read."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from regapp.analysis.summary import TUNED_ON_TEST, equation_for
from regapp.cli.summary import Json
from regapp.data import notation
from regapp.files.opening import TableSet
from regapp.fitting.fit import Fit
from regapp.formulas.equation import describe
from regapp.project.project import Project
from regapp.project.tables import positions_in
from regapp.project.units import parameter_units

SKIPS_LISTED = 5


def fit_lines(summary: Json, project: Project, fit: Fit, tables: TableSet | None) -> Iterator[str]:
    """`tables` are given to have the skipped lines listed."""
    description = describe(fit, project.input_columns)
    yield f"{description} (auto)" if project.model.is_auto else description
    rows = f"{notation.count(fit.n, 'row')} used, {summary['skipped']:,} skipped"
    if summary["excluded"]:
        rows += f", {summary['excluded']:,} excluded"
    yield f"{summary['y']} against {', '.join(summary['x'])}: {rows}"
    if tables:
        table = tables.first
        if len(table.sheets) > 1:
            yield f"  from the sheet {table.options.sheet}; --sheet chooses another"
        skipped = (
            table.skipped(positions_in(project, table.columns, project.roles.used), SKIPS_LISTED)
            if summary["skipped"]
            else []
        )
        yield from (f"  line {line}: {why}" for line, why in skipped)
    percent = f"{100 * project.view.level:g} %"
    if summary["parameters"]:
        yield from ("", str(equation_for(project, fit)), "")
        estimates = summary["parameters"] | summary["derived"]
        units = parameter_units(project, fit)
        yield from _aligned(
            [(name, *_estimate(each, percent), units.get(name, "")) for name, each in estimates.items()]
        )
    yield ""
    yield from _figures(summary, fit)
    yield from _answers(summary, percent)
    yield from summary["notes"]


def _figures(summary: Json, fit: Fit) -> Iterator[str]:
    statistics = fit.statistics
    titles = {"r2": "R² (uncentred)" if statistics.is_uncentred else "R²", "rmse": "RMSE", "loo_rmse": "LOO RMSE"}
    if fit.data.weighted:
        titles |= {"rmse": "weighted RMSE", "loo_rmse": "weighted LOO RMSE"}
    test_title = "validation RMSE" if TUNED_ON_TEST in summary["notes"] else "test RMSE"
    titles |= {"test_rmse": test_title, "chi2": "χ²", "reduced_chi2": "χ²/df", "chi2_p": "p"}
    yield "   ".join(f"{title} {notation.figure(summary[name])}" for name, title in titles.items() if name in summary)
    yield from dict.fromkeys(
        statistics.reasons[name] for name in titles if name in statistics.reasons and name in summary
    )
    if statistics.sampled:
        yield f"These are estimated from {statistics.sampled:,} of the points."
    if fit.robustness:
        yield f"{notation.count(fit.robustness.played_down, 'point')} played down to under half weight."


def _answers(summary: Json, percent: str) -> Iterator[str]:
    for each in summary["predictions"]:
        at = ", ".join(map(_given, each["x"] if isinstance(each["x"], list) else [each["x"]]))
        if isinstance(each["y"], float) and not math.isfinite(each["y"]):
            yield f"At {at}: the curve is undefined or too large there"
            continue
        y, *ends = _by_interval(*(each[key] for key in ("y", "ci_low", "ci_high", "pi_low", "pi_high")))
        yield f"At {at}: {y}   {percent} confidence {ends[0]} to {ends[1]}, prediction {ends[2]} to {ends[3]}"
    for each in summary.get("solutions", ()):
        found = [_by_interval(x, *ends) for x, ends in zip(each["x"], each["intervals"], strict=True)]
        places = ", ".join(f"{x} ({percent}: {low} to {high})" for x, low, high in found)
        where = f"at {places}" if found else "nowhere in the data's range"
        yield f"The curve is {_given(each['y'])} {where}"
    if area := summary.get("area"):
        yield f"Area from {_given(area['from'])} to {_given(area['to'])}: {'   '.join(_estimate(area, percent))}"
    for each in summary.get("extrema", ()):
        (y, y_interval), (x, x_interval) = (_estimate(each[key], percent) for key in "yx")
        yield f"{each['kind'].capitalize()} of {y} ({y_interval}) at {x} ({x_interval})"
    if summary.get("extrema") == []:
        yield "The curve has no minimum or maximum inside the data's range."


def _estimate(estimate: Json, percent: str) -> tuple[str, str]:
    value, se = estimate["value"], estimate["se"]
    if estimate.get("fixed"):
        return notation.number(value, 12), "fixed"
    if isinstance(value, str):
        return value, f"{percent}: {_given(estimate['low'])} to {_given(estimate['high'])}"
    ends = notation.interval(estimate["low"], estimate["high"], se)
    return notation.plus_minus(value, se), f"{percent}: {ends}" if ends else ""


def _by_interval(value: Any, *ends: Any) -> list[str]:
    """A value and the ends of its intervals, rounded as the first interval's width warrants."""
    if isinstance(value, str):
        return [value, *map(_given, ends)]
    error = notation.error_of_interval(value, *ends[:2])
    return [notation.beside_error(each, error) for each in (value, *ends)]


def _given(value: float | str) -> str:
    return value if isinstance(value, str) else notation.number(value, 12)


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield ("  " + "   ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))).rstrip()
