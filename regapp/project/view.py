"""How the fit is shown on the canvas."""

from dataclasses import dataclass
from enum import Enum


class PlotKind(Enum):
    CURVE = "curve"
    ACTUAL = "actual"
    """Predicted against actual."""
    SURFACE = "surface"


@dataclass(frozen=True)
class View:
    """Ranges are in the data's units, and None means the whole data. Changes to it are not undo steps."""

    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    log_x: bool = False
    log_y: bool = False
    level: float = 0.95
    confidence: bool = True
    prediction: bool = False
    sticks: bool = False
    components: bool = False
    lens: bool = True
    lens_at: float | None = None
    """Where the lens is parked."""
    plot: PlotKind = PlotKind.CURVE
    along: int = 0
    """With several inputs, the one on the x axis."""
    held: tuple[float, ...] = ()
    """With several inputs, the value of each when it is not on an axis; empty means typical values."""
