"""The results as the JSON has them."""

import argparse
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regapp.analysis.comparison import SeriesFit
from regapp.analysis.summary import row_counts, summarise
from regapp.data import notation
from regapp.data.column import Column
from regapp.errors import UserError
from regapp.fitting.fit import Fit
from regapp.fitting.parameter import Parameter
from regapp.project.project import Project

Json = dict[str, Any]

FIGURES = ("r2", "rmse", "loo_rmse", "adjusted_r2", "residual_sd", "rss", "press", "effective_df", "cost", "aic", "bic")
CHI_SQUARED = ("chi2", "reduced_chi2", "chi2_p")


@dataclass(frozen=True)
class Questions:
    """What is to be read off each curve."""

    at: Sequence[Sequence[float]]
    at_y: Sequence[float]
    area: tuple[float, float] | None
    extrema: bool

    @classmethod
    def of(cls, options: argparse.Namespace, project: Project) -> "Questions":
        return cls(
            [_point(project, text) for text in options.at],
            [notation.parse_value(project.y_column, text) for text in options.at_y],
            notation.parse_range(project.x_column, options.area) if options.area else None,
            options.extrema,
        )


def summary_of(project: Project, result: SeriesFit, questions: Questions) -> Json:
    project = project.activating(result.series)
    inputs, found = project.input_columns, summarise(result.outcome, project.view.level)
    fit, counts = found.fit, row_counts(result.outcome.request, found.fit.n)
    low, high = fit.extents[0].tolist()
    summary = fit.model.identity() | {
        "x": [column.name for column in inputs],
        "y": project.y_column.name,
        "n": fit.n,
        "skipped": counts.skipped,
        "excluded": counts.excluded,
        "x_min": _value(inputs[0], low),
        "x_max": _value(inputs[0], high),
    }
    if inputs[0].is_date:
        summary |= {"x_origin": _value(inputs[0], 0.0), "x_unit": "day"}
    for key, parameters in (("parameters", found.parameters), ("derived", found.derived)):
        summary[key] = {name: _estimate(each) for name, each in parameters.items()}
    summary |= fit.details()
    names = (*FIGURES, *CHI_SQUARED) if fit.data.has_known_sd else FIGURES
    summary |= {name: getattr(found.statistics, name) for name in names}
    if found.statistics.sampled:
        summary["estimated_from"] = found.statistics.sampled
    if fit.robustness:
        summary["played_down"] = fit.robustness.played_down
    if found.test_count:
        summary |= {"test_rmse": found.test_rmse, "test_n": found.test_count}
    return summary | _answers(project, fit, questions) | {"notes": list(found.notes)}


def without_nan(value: Any) -> Any:
    """JSON has null for what is undefined or infinite."""
    if isinstance(value, dict):
        return {key: without_nan(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [without_nan(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _answers(project: Project, fit: Fit, questions: Questions) -> Json:
    x_column, y_column, level = project.input_columns[0], project.y_column, project.view.level
    answers: Json = {"predictions": []}
    for point in questions.at:
        x = [_value(*each) for each in zip(project.input_columns, point, strict=True)]
        band = fit.band(point if len(point) > 1 else point[0], level)
        values = {name: _value(y_column, float(value)) for name, value in band._asdict().items()}
        answers["predictions"].append({"x": x if len(x) > 1 else x[0], **values})
    if questions.at_y:
        answers["solutions"] = [
            {
                "y": _value(y_column, y),
                "x": [_value(x_column, x) for x in fit.solve(y).tolist()],
                "intervals": [
                    [_value(x_column, end) for end in ends] for ends in fit.solve_intervals(y, level).tolist()
                ],
            }
            for y in questions.at_y
        ]
    if questions.area:
        start, stop = (_value(x_column, each) for each in questions.area)
        answers["area"] = {"from": start, "to": stop} | _estimate(fit.area(*questions.area, level))
    if questions.extrema:
        answers["extrema"] = [
            {
                "kind": "maximum" if each.is_maximum else "minimum",
                "x": _estimate(each.x, x_column),
                "y": _estimate(each.y, y_column),
            }
            for each in fit.extrema(level)
        ]
    return answers


def _estimate(parameter: Parameter, column: Column | None = None) -> Json:
    value, low, high = (
        _value(column, each) if column else each for each in (parameter.value, parameter.low, parameter.high)
    )
    estimate: Json = {"value": value, "se": parameter.se, "low": low, "high": high}
    return estimate | {"fixed": True} if parameter.is_fixed else estimate


def _value(column: Column, value: float) -> float | str:
    """A date is ISO 8601 text."""
    if not column.is_date or not math.isfinite(value):
        return value
    text = notation.iso_dates(column, np.array([value]))[0]
    text = text if "T" in text else f"{text}T00:00:00"
    return f"{text}Z" if column.utc else text


def _point(project: Project, text: str) -> list[float]:
    columns, parts = project.input_columns, text.split(",")
    if len(parts) != len(columns):
        raise UserError(
            f"--at {text} has {notation.count(len(parts), 'value')}, "
            f"but the fit has {notation.count(len(columns), 'input')}."
        )
    return [notation.parse_value(*each) for each in zip(columns, parts, strict=True)]
