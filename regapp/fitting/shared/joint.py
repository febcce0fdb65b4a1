"""What a joint fit finds, whichever kind of model it is of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from regapp.arrays import Floats
from regapp.data.block import PointBlock
from regapp.data.dataset import Dataset
from regapp.fitting.fit import Fit, Inputs


class Quantity(NamedTuple):
    """A parameter or a derived value, with its derivative by each unknown."""

    value: float
    gradient: Floats


@dataclass(frozen=True, eq=False)
class SeriesSolution:
    """One series' part of a joint solution."""

    curve: Fit
    """A fit that draws and writes out the right curve, but knows nothing of its uncertainty."""
    gradient: Callable[[Inputs], Floats]
    unit_root: Floats
    """As for any parametric fit. Its last columns are the shared unknowns', and mean the same in every series."""
    parameters: dict[str, Quantity]
    derived: dict[str, Quantity]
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


def pooled(datasets: Sequence[Dataset]) -> Dataset:
    """All the series' points, without their weights."""
    blocks = (PointBlock(data.points._replace(weights=None, sd_x=None)) for data in datasets)
    return Dataset.of(*blocks, names=datasets[0].names).compacted()
