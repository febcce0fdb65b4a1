"""Values read off a curve: y for a list of x, or x for a list of y."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from regapp.data import notation
from regapp.data.column import Column
from regapp.errors import UserError
from regapp.fitting.fit import Fit
from regapp.progress import checkpoint
from regapp.project.project import Project

MOST_VALUES = 10_000
# Enough to tell at which end a curve is highest.
SURVEY_POINTS = 50
ABOVE, BELOW = "above the standards", "below the standards"


class Given(NamedTuple):
    """A value to read off, with the name of its sample if it has one."""

    value: float
    label: str = ""


@dataclass(frozen=True)
class Answer:
    """What the curve gives for one `given` value, with its interval. `value` is NaN if it gives none."""

    given: Given
    value: float
    low: float
    high: float
    flag: str = ""


def parse_given(text: str, column: Column) -> list[Given]:
    """One or more values a line. A line of a name, a tab and a value keeps the name."""
    values = []
    for line in filter(None, map(str.strip, text.splitlines())):
        name, tab, rest = line.rpartition("\t")
        if tab and not _is_value(name.split("\t")[0], column):
            values.append(Given(notation.parse_value(column, rest), " ".join(name.split())))
            continue
        # One comma may be a decimal mark, and a date may hold a space.
        cells = re.split(r"[\t;,]+" if column.is_date else r",?[\s;]+", line)
        cells = [part for cell in cells for part in (cell.split(",") if cell.count(".") > 1 else [cell])]
        values += [Given(notation.parse_value(column, each)) for each in cells if each.strip()]
    return values


def _is_value(text: str, column: Column) -> bool:
    try:
        notation.parse_value(column, text)
    except UserError:
        return False
    return True


def x_for(fit: Fit, y: Sequence[Given], level: float) -> list[Answer]:
    """Every x in the data's range at which the curve has each y, taken as one new reading."""
    _check_count(y)
    answers = []
    for index, given in enumerate(y):
        checkpoint(index / len(y))
        found = fit.solve(given.value).tolist()
        if not found:
            answers.append(Answer(given, math.nan, math.nan, math.nan, _flag_of_miss(fit, given.value)))
        for x, (low, high) in zip(found, fit.solve_intervals(given.value, level).tolist(), strict=True):
            flags = [f"one of {len(found)}"] if len(found) > 1 else []
            if math.isinf(low) or math.isinf(high):
                flags.append("interval runs past the standards")
            answers.append(Answer(given, x, low, high, "; ".join(flags)))
    return answers


def _flag_of_miss(fit: Fit, y: float) -> str:
    """For a y that the curve never has. On a falling curve, a high reading stands for a low x."""
    heights = fit.predict(fit.across(SURVEY_POINTS))
    heights = heights[np.isfinite(heights)]
    is_above = y > np.median(heights)
    nearest = heights.argmax() if is_above else heights.argmin()
    if is_above:
        return f"{ABOVE}, so x is below them" if nearest == 0 else ABOVE
    return f"{BELOW}, so x is above them" if nearest == len(heights) - 1 else BELOW


def flag_beyond(x: float, first: float, last: float) -> str:
    return BELOW if x < first else ABOVE if x > last else ""


def y_for(project: Project, fit: Fit, x: Sequence[Given], of_new_point: bool) -> list[Answer]:
    """The curve at each x, with the confidence interval or else that of a new point."""
    _check_count(x)
    band = fit.band(np.column_stack(project.along(np.array([each.value for each in x]))), project.view.level)
    ends = (band.pi_low, band.pi_high) if of_new_point else (band.ci_low, band.ci_high)
    first, last = fit.extents[project.view.along]
    rows = zip(x, *(each.tolist() for each in (band.y, *ends)), strict=True)
    return [Answer(at, y, low, high, flag_beyond(at.value, first, last)) for at, y, low, high in rows]


def answer_table(answers: Sequence[Answer], given: Column, found: Column, level: float) -> list[Column]:
    def like(column: Column, name: str, values: list[float]) -> Column:
        return replace(column, name=name, unit="", values=np.array(values, float), formula=None)

    percent = f"{100 * level:g}"
    labels = [each.given.label for each in answers]
    return [
        *([Column.of_texts("sample", labels)] if any(labels) else []),
        like(given, given.title, [each.given.value for each in answers]),
        like(found, found.title, [each.value for each in answers]),
        like(found, f"low{percent}", [each.low for each in answers]),
        like(found, f"high{percent}", [each.high for each in answers]),
        Column.of_texts("flag", [each.flag for each in answers]),
    ]


def _check_count(values: Sequence[Given]) -> None:
    if len(values) > MOST_VALUES:
        raise UserError(
            f"There are {len(values):,} values to read off; the limit is {MOST_VALUES:,}. Export the curve instead."
        )
