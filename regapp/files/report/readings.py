"""The values that are read off each curve, with all their digits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regapp.analysis.reading_off import Given, flag_beyond, x_for
from regapp.data import notation
from regapp.data.column import Column
from regapp.files.report.blocks import percent
from regapp.files.report.subject import Fitted, Subject
from regapp.fitting.parameter import Parameter

# More marks than this would hide the curve.
MOST_MARKED = 200


class Found(NamedTuple):
    """A quantity that is read off, and the name of its interval. One with no `title` is only a further interval."""

    title: str
    column: Column
    interval: str


class Reading(NamedTuple):
    series: str
    label: str
    given: Sequence[float]
    found: Sequence[Parameter]
    flag: str = ""


@dataclass(frozen=True)
class Readings:
    """One kind of question, and its answers for every series."""

    title: str
    given: Sequence[tuple[str, Column]]
    found: Sequence[Found]
    rows: Sequence[Reading]
    label_heading: str = "Sample"

    @property
    def has_labels(self) -> bool:
        return any(each.label for each in self.rows)

    @property
    def has_flags(self) -> bool:
        return any(each.flag for each in self.rows)


def readings_of(subject: Subject, most: int) -> Iterator[Readings]:
    """Each list of values is cut to give about `most` rows over all the series, and its title then says so."""
    project, asked, fitted = subject.project, subject.asked, subject.fitted
    x, y, level = project.input_columns[0], project.y_column, project.view.level
    y_title = y.title if len(project.choice.outputs) == 1 else "y"
    confidence, count = f"{percent(level)} confidence", max(1, most // len(fitted))

    def titled(title: str, values: Sequence[object]) -> str:
        return f"{title}: the first {count:,} of {len(values):,} values" if len(values) > count else title

    if asked.points:
        yield Readings(
            titled("The curve at given values", asked.points),
            [(each.title, each) for each in project.input_columns],
            [Found(y_title, y, confidence), Found("", y, f"{percent(level)} prediction")],
            [row for each in fitted for row in _curve_at(each, asked.points[:count])],
        )
    if asked.given_y:
        yield Readings(
            titled("Where the curve has given values", asked.given_y),
            [(y_title, y)],
            [Found(x.title, x, f"{percent(level)} interval, for one reading")],
            [
                Reading(
                    each.name, one.given.label, [one.given.value], [_within(one.value, one.low, one.high)], one.flag
                )
                for each in fitted
                for one in x_for(each.fit, asked.given_y[:count], level)
            ],
        )
    if asked.area:
        yield Readings(
            "The area under the curve",
            [("From", x), ("To", x)],
            [Found("Area (x in days)" if x.is_date else "Area", Column("area", np.empty(0)), confidence)],
            [Reading(each.name, "", asked.area, [each.fit.area(*asked.area, level)]) for each in fitted],
        )
    if asked.extrema:
        rows = [
            Reading(each.name, "maximum" if one.is_maximum else "minimum", [], [one.x, one.y])
            for each in fitted
            for one in each.fit.extrema(level)
        ]
        title = "Minima and maxima" if rows else "The curve has no minimum or maximum inside the data's range."
        yield Readings(title, [], [Found(x.title, x, confidence), Found(y_title, y, confidence)], rows, "Kind")


def unknowns_of(subject: Subject) -> list[tuple[float, float]]:
    """The places on the curves that have the given values of y, for the figure."""
    given = subject.asked.given_y[: MOST_MARKED // len(subject.fitted)]
    return [(x, y.value) for each in subject.fitted for y in given for x in each.fit.solve(y.value).tolist()]


def _curve_at(fitted: Fitted, points: Sequence[Sequence[Given]]) -> Iterator[Reading]:
    x = np.array([[each.value for each in point] for point in points])
    band, (low, high) = fitted.fit.band(x, fitted.summary.level), fitted.fit.extents[:-1].T
    for point, at, (y, *ends) in zip(points, x, np.column_stack(band).tolist(), strict=True):
        flag = "; ".join(dict.fromkeys(filter(None, map(flag_beyond, at, low, high))))
        label = "".join(each.label for each in point)
        yield Reading(fitted.name, label, at.tolist(), [_within(y, *ends[:2]), _within(y, *ends[2:])], flag)


def _within(value: float, low: float, high: float) -> Parameter:
    return Parameter(value, notation.error_of_interval(value, low, high), low, high)
