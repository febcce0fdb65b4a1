"""A set of a file's lines."""

from dataclasses import dataclass

import numpy as np

from regapp.arrays import Ints, Mask
from regapp.caching import cached_property


@dataclass(frozen=True, eq=False)
class LineSet:
    """Ascending ranges of lines, counted from 0. Ten million rows are usually one range."""

    starts: Ints
    stops: Ints

    def __len__(self) -> int:
        return int(self._ends[-1]) if len(self.starts) else 0

    @cached_property
    def _ends(self) -> Ints:
        return np.cumsum(self.stops - self.starts)

    @property
    def first(self) -> int:
        return int(self.starts[0])

    @property
    def last(self) -> int:
        return int(self.stops[-1]) - 1

    def at(self, positions: Ints) -> Ints:
        ranges = np.searchsorted(self._ends, positions, side="right")
        return self.stops[ranges] - (self._ends[ranges] - positions)

    def head(self, count: int) -> Ints:
        return self.at(np.arange(min(count, len(self))))

    def tail(self, count: int) -> Ints:
        return self.at(np.arange(max(len(self) - count, 0), len(self)))

    def within(self, start: int, stop: int) -> "LineSet":
        part = slice(np.searchsorted(self.stops, start, side="right"), np.searchsorted(self.starts, stop))
        return LineSet(self.starts[part].clip(min=start), self.stops[part].clip(max=stop))

    def without(self, lines: Ints) -> "LineSet":
        """`lines` must all be in this set."""
        starts, stops = np.sort(np.append(self.starts, lines + 1)), np.sort(np.append(self.stops, lines))
        return LineSet(starts[starts < stops], stops[starts < stops])

    def __add__(self, later: "LineSet") -> "LineSet":
        return LineSet(np.append(self.starts, later.starts), np.append(self.stops, later.stops))

    def mask(self, length: int) -> Mask:
        edges = np.concatenate([[0], np.column_stack([self.starts, self.stops]).ravel(), [length]])
        return np.repeat(np.arange(len(edges) - 1) % 2 == 1, np.diff(edges))
