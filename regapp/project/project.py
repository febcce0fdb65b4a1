"""Everything that a project file keeps."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from regapp.arrays import Floats
from regapp.caching import cached_property
from regapp.data import notation
from regapp.data.column import Column
from regapp.data.read_options import ReadOptions
from regapp.data.rows import RowFilter
from regapp.data.sheet import Roles, Sheet
from regapp.errors import UserError
from regapp.expression.conditions import Condition, parse_condition
from regapp.fitting.linear.polynomial import Polynomial
from regapp.fitting.model import Model
from regapp.learn.simulation import Simulation
from regapp.project.series import ColumnChoice, RowRules, Series
from regapp.project.style import PlotStyle
from regapp.project.view import PlotKind, View


@dataclass(frozen=True)
class FitSpec:
    """A model kept for one series. It is fitted again as the data changes, and scored beside the present one."""

    id: int
    series: Series
    model: Model[Any]


@dataclass(frozen=True, eq=False)
class DrawnCurve:
    """A curve known only by its samples, as format 1 kept its pins, with the errors that it had then."""

    label: str
    x_column: int
    y_column: int
    x: Floats
    y: Floats
    rmse: float
    loo_rmse: float | None


@dataclass(frozen=True)
class ReadOff:
    """The lists of values to read off the curve, as typed, and the range whose area is wanted."""

    given_y: str = ""
    given_x: str = ""
    area: tuple[float, float] | None = None


@dataclass(frozen=True)
class Source:
    """Where the table came from. Clicked, pasted and example data have no `paths`.

    `test_paths` are the files whose rows were added to test the fit.
    """

    name: str = ""
    paths: tuple[str, ...] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    simulation: Simulation | None = None
    test_paths: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Project:
    """One `model` fits every series, with one value for all of each parameter in `shared`.

    `series` follows from `choice`: change them together, through `project.columns.with_choice`.
    """

    sheet: Sheet = field(default_factory=Sheet.blank)
    choice: ColumnChoice = field(default_factory=ColumnChoice)
    series: tuple[Series, ...] = (Series(),)
    active_id: int = 0
    rules: RowRules = field(default_factory=RowRules)
    model: Model[Any] = field(default_factory=Polynomial)
    shared: tuple[str, ...] = ()
    kept: tuple[FitSpec, ...] = ()
    drawn: tuple[DrawnCurve, ...] = ()
    read_off: ReadOff = field(default_factory=ReadOff)
    view: View = field(default_factory=View)
    style: PlotStyle = field(default_factory=PlotStyle)
    source: Source = field(default_factory=Source)

    @cached_property
    def active(self) -> Series:
        """The series that clicked points join, and whose result the sidebar shows."""
        return next((each for each in self.series if each.id == self.active_id), self.series[0])

    @property
    def visible(self) -> list[Series]:
        return [each for each in self.series if not each.is_hidden or each is self.active]

    @property
    def roles(self) -> Roles:
        return self.active.roles

    @property
    def input_columns(self) -> list[Column]:
        return [self.sheet.columns[column] for column in self.roles.inputs]

    @property
    def x_column(self) -> Column:
        """The input on the x axis."""
        return self.input_columns[self.view.along]

    @property
    def y_column(self) -> Column:
        return self.sheet.columns[self.roles.y]

    @property
    def titles(self) -> tuple[str, str]:
        """Those of x and y."""
        return self.x_column.title, self.y_column.title

    @property
    def series_heading(self) -> str:
        """For a column that names the series."""
        by = self.choice.by
        return "Series" if by is None or self.choice.outputs[1:] else self.sheet.columns[by].name

    @property
    def held(self) -> tuple[float, ...]:
        """The value of each input when it is not on an axis."""
        return self.view.held or tuple(self.sheet.typical(column) for column in self.roles.inputs)

    @property
    def plot(self) -> PlotKind:
        """The chosen picture, if the number of inputs allows it."""
        count = len(self.roles.inputs)
        is_possible = count == 2 if self.view.plot is PlotKind.SURFACE else count > 1
        return self.view.plot if is_possible else PlotKind.CURVE

    @property
    def shown_columns(self) -> dict[int, Column]:
        """Those that the user can see and choose."""
        columns = self.sheet.columns.items()
        return {
            key: each for key, each in columns if not each.is_helper and (not each.is_empty or key in self.choice.used)
        }

    @cached_property
    def condition(self) -> Condition | None:
        """Raises UserError if the rule does not suit the columns."""
        if not self.rules.where:
            return None
        columns = self.shown_columns
        labelled = {key for key, each in columns.items() if each.is_text or each.is_date}
        return parse_condition(
            self.rules.where,
            ids_by_name(columns, self.choice),
            labelled,
            lambda column, label: notation.parse_value(columns[column], label),
        )

    @property
    def columns_in_use(self) -> tuple[int, ...]:
        """Those that are fitted, and those that the row filter looks at."""
        return (*self.choice.used, *(self.condition.inputs if self.condition else ()))

    def activating(self, series: Series) -> "Project":
        """The project with this series active, be it one of its own or that of a kept fit."""
        return replace(self, active_id=series.id, series=self.series if series in self.series else (series,))

    def rows_of(self, *series: Series) -> RowFilter:
        """The rule for the fitted rows of one series, or of several groups of one y."""
        by = series[0].by
        groups = () if by is None else tuple(self.group_value(each) for each in series)
        x, rules = series[0].roles.inputs[0], self.rules
        x_range = rules.x_range if x == self.choice.inputs[0] else None
        return RowFilter(x, by, groups, x_range, self.condition, rules.holdout)

    def group_value(self, series: Series) -> float:
        """What the rows of a group hold in their column. No row holds infinity, which stands for a group now gone."""
        assert series.by is not None
        try:
            return notation.parse_value(self.sheet.columns[series.by], series.group)
        except UserError:
            return math.inf

    def parse_length(self, text: str) -> float:
        """A distance along x, such as τ. With several inputs it is in standard deviations."""
        return notation.parse_number(text) if self.roles.inputs[1:] else notation.parse_distance(self.x_column, text)

    def format_length(self, length: float) -> str:
        return notation.number(length) if self.roles.inputs[1:] else notation.distance(self.x_column, length)

    def along(self, x: Floats) -> list[Floats]:
        """The inputs at these places on the x axis, with the others held."""
        if len(self.roles.inputs) == 1:
            return [x]
        return [x if axis == self.view.along else np.full(len(x), at) for axis, at in enumerate(self.held)]


def ids_by_name(columns: Mapping[int, Column], choice: ColumnChoice | None = None) -> dict[str, int]:
    """The names for expressions: each column's own and, where they are free, that less its unit, and x and y."""
    ids = {column.name: key for key, column in reversed(list(columns.items()))}
    ids = dict(reversed(ids.items()))
    short = Counter(each.short_name for each in columns.values())
    ids |= {each.short_name: key for key, each in columns.items() if short[each.short_name] == 1}
    if choice:
        taken = {name.lower() for name in ids}
        ids |= {name: key for name, key in (("x", choice.inputs[0]), ("y", choice.outputs[0])) if name not in taken}
    return ids
