"""What the command prints: one summary, as JSON or for reading."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from regapp.data import notation
from regapp.data.column import Column
from regapp.data.sheet import EXCLUDED
from regapp.files.reading import Table
from regapp.fitting.fit import Fit
from regapp.fitting.linear.fit import LinearFit
from regapp.formulas import equation_of
from regapp.formulas.equation import describe
from regapp.project.project import Project

FIGURES = ("r2", "rmse", "loo_rmse", "adjusted_r2", "residual_sd", "press", "effective_df", "cost", "aic", "bic")
SKIPS_LISTED = 5


def summary_of(project: Project, fit: Fit, at: Sequence[Sequence[float]], at_y: Sequence[float]) -> dict[str, Any]:
    model, inputs, y = fit.model, project.input_columns, project.y_column
    summary: dict[str, Any] = model.identity()
    summary |= {"x": [column.name for column in inputs], "y": y.name, "n": fit.n}
    excluded = len(project.sheet.rows_with(EXCLUDED))
    summary["skipped"] = project.sheet.size - len(project.sheet.status.rows) + excluded - fit.n
    low, high = fit.extents[0].tolist()
    summary |= {"x_min": _value(inputs[0], low), "x_max": _value(inputs[0], high)}
    if inputs[0].is_date:
        summary |= {"x_origin": _value(inputs[0], 0.0), "x_unit": "day"}
    if isinstance(fit, LinearFit):
        summary["features"] = list(fit.labels)
        summary["coefficients"] = list(map(_finite, fit.coefficients))
        summary["standard_errors"] = list(map(_finite, fit.standard_errors))
    summary |= {name: _finite(getattr(fit.statistics, name)) for name in FIGURES}
    if fit.statistics.sampled:
        summary["estimated_from"] = fit.statistics.sampled
    if fit.robustness:
        summary["played_down"] = fit.robustness.played_down
    summary["predictions"] = []
    for point in at:
        x = [_value(*each) for each in zip(inputs, point, strict=True)]
        band = fit.band(point if len(point) > 1 else point[0], project.view.level)
        values = {name: _value(y, float(value)) for name, value in band._asdict().items()}
        summary["predictions"].append({"x": x if len(x) > 1 else x[0], **values})
    if at_y:
        summary["solutions"] = [
            {"y": _value(y, value), "x": [_value(inputs[0], x) for x in fit.solve(value).tolist()]} for value in at_y
        ]
    return summary


def readable(summary: dict[str, Any], project: Project, fit: Fit, table: Table | None) -> str:
    def shown(value: Any, digits: int = 6) -> str:
        if isinstance(value, list):
            return ", ".join(map(shown, value))
        return value if isinstance(value, str) else notation.number(value, digits)

    lines = [
        f"{describe(fit, project.input_columns)}{' (auto)' * project.model.is_auto}",
        f"{summary['y']} against {shown(summary['x'])}: {notation.count(fit.n, 'row')} used, "
        f"{summary['skipped']:,} skipped",
    ]
    if table and len(table.sheets) > 1:
        lines.append(f"  from the sheet {table.options.sheet}; --sheet chooses another")
    lines += [f"  line {line}: {why}" for line, why in table.skipped(project.roles.used, SKIPS_LISTED)] if table else []
    if isinstance(fit, LinearFit):
        lines += ["", str(equation_of(fit, project.input_columns, project.y_column)), ""]
        width = max(map(len, fit.labels))
        for label, value, error in zip(fit.labels, summary["coefficients"], summary["standard_errors"], strict=True):
            lines.append(f"  {label:<{width}}  {shown(value, 15):>22}  ± {shown(error, 4)}")
    lines += ["", f"R² {shown(summary['r2'])}   RMSE {shown(summary['rmse'])}   LOO RMSE {shown(summary['loo_rmse'])}"]
    lines += dict.fromkeys(fit.statistics.reasons[name] for name in FIGURES[:3] if name in fit.statistics.reasons)
    if fit.statistics.sampled:
        lines.append(f"These are estimated from {fit.statistics.sampled:,} of the points.")
    if fit.robustness:
        lines.append(f"{notation.count(fit.robustness.played_down, 'point')} played down to under half weight.")
    for each in summary["predictions"]:
        if each["y"] is None:
            lines.append(f"At {shown(each['x'], 12)}: the curve is undefined or too large there")
            continue
        lines.append(
            f"At {shown(each['x'], 12)}: {shown(each['y'], 8)}   {100 * project.view.level:g} % confidence "
            f"{shown(each['ci_low'])} to {shown(each['ci_high'])}, "
            f"prediction {shown(each['pi_low'])} to {shown(each['pi_high'])}"
        )
    for each in summary.get("solutions", ()):
        where = f"at {shown(each['x'])}" if each["x"] else "nowhere in the data's range"
        lines.append(f"The curve is {shown(each['y'])} {where}")
    # A column's name must not steer the terminal.
    return "".join(each if each.isprintable() or each == "\n" else " " for each in "\n".join(lines)) + "\n"


def _finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


def _value(column: Column, value: float) -> float | str | None:
    if not column.is_date or not math.isfinite(value):
        return _finite(value)
    text = notation.iso_dates(column, np.array([value]))[0]
    return text + "T00:00:00" * ("T" not in text) + "Z" * column.utc
