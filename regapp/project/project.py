"""Everything that a project file keeps."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from regapp.arrays import Floats
from regapp.data.column import Column
from regapp.data.read_options import ReadOptions
from regapp.data.sheet import Roles, Sheet
from regapp.fitting.linear.polynomial import Polynomial
from regapp.fitting.model import Model
from regapp.fitting.settings import AUTO

PLOTS = ("curve", "actual", "surface")


@dataclass(frozen=True)
class View:
    """How the fit is shown. Ranges are in the data's units, and None means the whole data."""

    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    log_x: bool = False
    log_y: bool = False
    level: float = 0.95
    confidence: bool = True
    prediction: bool = False
    sticks: bool = False
    basis: bool = False
    lens: bool = True
    plot: str = "curve"
    along: int = 0
    """With several inputs, the one on the x axis."""
    held: tuple[float, ...] = ()
    """With several inputs, the value of each when it is not on an axis; empty means typical values."""


@dataclass(frozen=True, eq=False)
class Pin:
    """A curve kept as it was drawn, with its figures. `fingerprint` identifies the data behind it."""

    label: str
    x_column: int
    y_column: int
    x: Floats
    y: Floats
    rmse: float
    loo_rmse: float | None
    fingerprint: str


@dataclass(frozen=True)
class Source:
    """Where the table came from; `path` is empty for clicked, pasted and example data."""

    name: str = ""
    path: str = ""
    options: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True, eq=False)
class Project:
    sheet: Sheet = field(default_factory=Sheet.blank)
    roles: Roles = field(default_factory=Roles)
    model: Model[Any] = field(default_factory=Polynomial)
    pins: tuple[Pin, ...] = ()
    view: View = field(default_factory=View)
    source: Source = field(default_factory=Source)

    @property
    def input_columns(self) -> list[Column]:
        return [self.sheet.columns[index] for index in self.roles.inputs]

    @property
    def x_column(self) -> Column:
        """The input on the x axis."""
        return self.input_columns[self.view.along]

    @property
    def y_column(self) -> Column:
        return self.sheet.columns[self.roles.y]

    @property
    def held(self) -> tuple[float, ...]:
        """The value of each input when it is not on an axis."""
        return self.view.held or tuple(self.sheet.typical(index) for index in self.roles.inputs)

    def changes_for(self, roles: Roles) -> dict[str, Any]:
        """The fields that must change for these columns to be fitted."""
        changes: dict[str, Any] = {"roles": roles} if roles != self.roles else {}
        if (roles.inputs, roles.y) != (self.roles.inputs, self.roles.y):
            changes["view"] = replace(self.view, x_range=None, y_range=None, along=0, held=())
        # A τ in one column's units means nothing in another's.
        if roles.inputs != self.roles.inputs and self.model.kind == "local":
            changes["model"] = self.model.with_tuning(AUTO)
        return changes

    def along(self, x: Floats) -> list[Floats]:
        """The inputs at these places on the x axis, with the others held."""
        if len(self.roles.inputs) == 1:
            return [x]
        return [x if axis == self.view.along else np.full(len(x), at) for axis, at in enumerate(self.held)]
