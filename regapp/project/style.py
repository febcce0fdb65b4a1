"""How a figure is dressed. An empty text means the program's own choice, and titles and labels are markup."""

from dataclasses import dataclass
from enum import Enum


@dataclass(frozen=True)
class SeriesStyle:
    label: str = ""
    colour: str = ""
    marker: str = ""
    line: str = ""


class Where(Enum):
    AUTO = "auto"
    INSIDE = "inside"
    ABOVE = "above"
    HIDDEN = "hidden"


@dataclass(frozen=True)
class Position:
    """Where a legend goes. Inside the plot, `across` and `down` run from 0 at the top left corner to 1."""

    where: Where = Where.AUTO
    across: float = 0.0
    down: float = 0.0


@dataclass(frozen=True)
class PlotStyle:
    title: str = ""
    x_title: str = ""
    y_title: str = ""
    grid: bool = True
    legend: Position = Position()
    equation: Position = Position(Where.HIDDEN)
    renamed: tuple[tuple[str, str], ...] = ()
    """Legend entries as the program words them, each with the user's wording. So a name lapses with what it named."""
