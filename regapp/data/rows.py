"""Rules that say which rows of a sheet a fit uses."""

from dataclasses import dataclass, replace
from enum import Enum
from functools import partial

import numpy as np

from regapp.arrays import NO_ROWS, Ints, Mask, chunks, difference, union
from regapp.data.sheet import HELD_OUT, Sheet
from regapp.expression.conditions import Condition

# The start of the last share is found among this many rows.
QUANTILE_SAMPLE = 20_000


class HoldoutKind(Enum):
    NONE = "none"
    RANDOM = "random"
    LAST = "last"


@dataclass(frozen=True)
class Holdout:
    """A share of the rows that is kept from the fit, to test it on. The last rows are those of greatest x."""

    kind: HoldoutKind = HoldoutKind.NONE
    share: float = 0.2
    seed: int = 0


class Side(Enum):
    FITTED = "fitted"
    TEST = "test"
    OUTSIDE = "outside"
    """Beyond the range, or failing the condition."""


@dataclass(frozen=True)
class RowFilter:
    """The rows on one `side` of the rules, among those whose column `by` has one of the values in `groups`."""

    x: int = 0
    by: int | None = None
    groups: tuple[float, ...] = ()
    x_range: tuple[float, float] | None = None
    condition: Condition | None = None
    holdout: Holdout = Holdout()
    side: Side = Side.FITTED

    @property
    def has_limits(self) -> bool:
        return bool(self.x_range or self.condition)

    @property
    def holds_out(self) -> bool:
        return self.holdout.kind is not HoldoutKind.NONE

    @property
    def takes_all(self) -> bool:
        return self.side is Side.FITTED and self.by is None and not self.has_limits and not self.holds_out

    @property
    def columns(self) -> tuple[int, ...]:
        """Those whose edits can move a row across the rules, x aside."""
        return (*(() if self.by is None else (self.by,)), *(self.condition.inputs if self.condition else ()))

    def among(self, sheet: Sheet, rows: Ints) -> Ints:
        """Those of these rows that pass, whatever their status."""
        if self.takes_all or not len(rows):
            return rows
        rows = self.in_group(sheet, rows)
        inside = self._is_inside(sheet, rows)
        if self.side is Side.OUTSIDE:
            return rows[~inside]
        return np.compress(inside & (self._is_held_out(sheet, rows) == (self.side is Side.TEST)), rows)

    def in_group(self, sheet: Sheet, rows: Ints) -> Ints:
        return rows if self.by is None else rows[np.isin(sheet.values_at(self.by, rows), self.groups)]

    def file_rows(self, sheet: Sheet) -> Ints:
        """The rows that pass as the file has them, with no edit or status."""
        rows: Ints
        if self.by is None:
            rows = np.arange(sheet.file_rows)
        else:
            known = sheet.columns[self.by].rows_by_value
            rows = union(*(known.get(value, NO_ROWS) for value in self.groups))
        rules = replace(self, by=None)
        if rules.takes_all:
            return rows
        unedited = sheet.reverted()
        return np.concatenate([NO_ROWS, *(rules.among(unedited, rows[some]) for some in chunks(len(rows), 1 << 18))])

    def rows(self, sheet: Sheet) -> Ints:
        """All that pass now and have no status, but on the test side those held out by hand too."""
        changed = sheet.changed_rows((self.x, *self.columns))
        added = np.arange(sheet.file_rows, sheet.size)
        passing = union(difference(self.file_rows(sheet), changed), self.among(sheet, union(changed, added)))
        passing = difference(passing, sheet.status.rows)
        if self.side is Side.TEST:
            marked = self.in_group(sheet, sheet.rows_with(HELD_OUT))
            return union(passing, marked[self._is_inside(sheet, marked)])
        return passing

    def _is_inside(self, sheet: Sheet, rows: Ints) -> Mask:
        inside = np.ones(len(rows), bool)
        if self.x_range:
            x = sheet.values_at(self.x, rows)
            # A row with no x is not outside the range, only incomplete.
            inside &= ~((x < self.x_range[0]) | (x > self.x_range[1]))
        if self.condition:
            inside &= self.condition.holds(partial(sheet.values_at, rows=rows), len(rows))
        return inside

    def _is_held_out(self, sheet: Sheet, rows: Ints) -> Mask:
        if self.holdout.kind is HoldoutKind.RANDOM:
            return _one_in_each_run(rows, self.holdout.share, self.holdout.seed)
        if self.holdout.kind is HoldoutKind.LAST:
            return sheet.values_at(self.x, rows) > self._start_of_last_share(sheet)
        return np.zeros(len(rows), bool)

    def _start_of_last_share(self, sheet: Sheet) -> float:
        """From the file, if there is one, so that edits leave it be."""
        source = sheet.reverted() if sheet.file_rows else sheet
        sample = np.arange(0, source.size, max(1, source.size // QUANTILE_SAMPLE))
        x = source.values_at(self.x, sample[self._is_inside(source, sample)])
        x = x[np.isfinite(x)]
        return float(np.quantile(x, 1 - self.holdout.share)) if len(x) else np.inf


EVERY_ROW = RowFilter()


@np.errstate(over="ignore")
def _one_in_each_run(rows: Ints, share: float, seed: int) -> Mask:
    """Picks one row at random from each run of 1/share, so the share is exact and added rows change nothing."""
    run = np.floor(rows * share + 1e-9)
    start, stop = np.ceil(run / share - 1e-6), np.ceil((run + 1) / share - 1e-6)
    draws = np.random.default_rng(seed).random(8191)
    return np.asarray(rows == start + np.floor(draws[run.astype(np.intp) % len(draws)] * (stop - start)))
