"""Which points are fitted: the choice of columns, the series that it makes, and the rules on rows."""

from dataclasses import dataclass, field

from regapp.data.rows import Holdout
from regapp.data.sheet import Roles
from regapp.project.style import SeriesStyle

WEIGHT_RULES = ("1/y", "1/y²", "1/x", "1/x²")


@dataclass(frozen=True)
class ColumnChoice:
    """The ids of the columns as the user chose them. Each y makes a series, and so does each group in `by`."""

    inputs: tuple[int, ...] = (0,)
    outputs: tuple[int, ...] = (1,)
    by: int | None = None
    weights: int | None = None
    weights_are_sd: bool = False
    weight_rule: str = ""
    """One of WEIGHT_RULES, in place of a column."""
    sd_x: int | None = None

    @property
    def used(self) -> tuple[int, ...]:
        chosen = (*self.inputs, *self.outputs, self.by, self.weights, self.sd_x)
        return tuple(each for each in chosen if each is not None)


@dataclass(frozen=True)
class Series:
    """Points that get a curve of their own. `group` is their label in the column `by`, if there is one."""

    id: int = 0
    name: str = "y"
    roles: Roles = field(default_factory=Roles)
    by: int | None = None
    group: str = ""
    is_hidden: bool = False
    style: SeriesStyle = field(default_factory=SeriesStyle)

    def has_same_points(self, other: "Series") -> bool:
        """With the same weights, so that the errors of their fits can be compared."""
        return (self.roles, self.by, self.group) == (other.roles, other.by, other.group)


@dataclass(frozen=True)
class RowRules:
    """Which rows are fitted, and which are held out. Being rules, they carry to the next file."""

    where: str = ""
    x_range: tuple[float, float] | None = None
    holdout: Holdout = field(default_factory=Holdout)
    auto_by_test: bool = False
    """Whether Auto goes by the error on the held-out rows, when there are some."""
