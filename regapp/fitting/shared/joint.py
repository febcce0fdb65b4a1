"""What a joint fit finds, whichever kind of model it is of."""

from collections.abc import Callable
from dataclasses import dataclass

from regapp.arrays import Floats
from regapp.fitting.fit import Fit, Inputs


@dataclass(frozen=True, eq=False)
class SeriesSolution:
    """One series' part of a joint solution. Covariances are those under noise of standard deviation 1."""

    curve: Fit
    """A fit that draws and writes out the right curve, but knows nothing of its uncertainty."""
    spread: Callable[[Inputs], Floats]
    """(unknowns, points): columns whose squares add up to the curve's variance at each point."""
    parameters: dict[str, tuple[float, float]]
    """Each one's value and standard error."""
    derived: dict[str, tuple[float, float]]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class JointSolution:
    """The sums of squares are weighted, and the counts are of unknowns that the data determines."""

    names: tuple[str, ...]
    """The shared parameters."""
    series: list[SeriesSolution]
    rss: float
    unknowns: int
    separate_rss: float
    separate_unknowns: int
