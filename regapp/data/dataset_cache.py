"""Turns each state of a sheet into a dataset that reuses the summaries of the states before it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from regapp.arrays import NO_ROWS, Floats, Ints, Mask, difference, locate, union
from regapp.data.block import PointBlock, Points
from regapp.data.column import Column
from regapp.data.dataset import LARGEST, Dataset
from regapp.data.rows import EVERY_ROW, RowFilter
from regapp.data.sheet import Roles, Sheet
from regapp.errors import FitError

# Up to this many rows, starting afresh is quicker than patching.
ALWAYS_AFRESH = 5000
MOST_PATCHED_OUT = 3000


@dataclass(frozen=True, eq=False)
class _Source:
    """The file's rows that pass a filter. `members` lists them, unless they are all."""

    columns: Mapping[int, Column]
    roles: Roles
    rows: RowFilter
    members: Ints | None

    def positions(self, rows: Ints) -> Ints:
        """Where those of these file rows that are members stand among them."""
        return rows if self.members is None else locate(self.members, rows)[1]

    def rows_at(self, positions: Ints) -> Ints:
        return positions if self.members is None else self.members[positions]


@dataclass(frozen=True, eq=False)
class _Base:
    """The source less the positions `omitted`: those that cannot be used, and those `dropped` by edits."""

    block: PointBlock
    omitted: Ints
    dropped: Ints
    invalid: Ints


@dataclass(frozen=True, eq=False)
class _Reduced:
    """The base less the rows that had a status or were changed."""

    marked: Ints
    changed: Ints
    block: PointBlock


class DatasetCache:
    """The memory of one series. An edit that leaves its points alone gives the very same dataset again."""

    def __init__(self) -> None:
        self._source: _Source | None = None
        self._base: _Base | None = None
        self._reduced: _Reduced | None = None
        self._last: tuple[PointBlock | None, Points, Dataset] | None = None

    def dataset(self, sheet: Sheet, roles: Roles, rows: RowFilter = EVERY_ROW) -> Dataset:
        source = self._source_for(sheet, roles, rows)
        changed = sheet.changed_rows((*roles.used, *rows.columns))
        edited = rows.among(sheet, difference(changed, sheet.status.rows))
        count = sheet.file_rows if source.members is None else len(source.members)
        if count + len(edited) > ALWAYS_AFRESH:
            base = self._file_block(source, sheet, changed[changed < sheet.file_rows])
            points = points_at(sheet, roles, edited)
        else:
            unedited = difference(difference(source.rows_at(np.arange(count)), changed), sheet.status.rows)
            base, points = None, points_at(sheet, roles, union(unedited, edited))
        if not (self._last and self._last[0] is base and _same(self._last[1], points)):
            blocks = (base, PointBlock(points)) if base else (PointBlock(points),)
            self._last = base, points, dataset_of(sheet, roles, *blocks)
        return self._last[2]

    def _source_for(self, sheet: Sheet, roles: Roles, rows: RowFilter) -> _Source:
        known = self._source
        if not (known and known.columns is sheet.columns and (known.roles, known.rows) == (roles, rows)):
            self._source = self._base = self._reduced = self._last = None
            known = self._source = _Source(
                sheet.columns, roles, rows, None if rows.takes_all else rows.file_rows(sheet)
            )
        return known

    def _file_block(self, source: _Source, sheet: Sheet, changed: Ints) -> PointBlock:
        marked = sheet.status.rows
        if self._reduced and self._reduced.marked is marked and np.array_equal(self._reduced.changed, changed):
            return self._reduced.block
        gone = source.positions(union(marked[: np.searchsorted(marked, sheet.file_rows)], changed))
        base = self._base
        if base is None or len(difference(base.dropped, gone)):
            base = self._rebuild(source, NO_ROWS if len(gone) <= MOST_PATCHED_OUT else gone)
        removed = difference(gone, base.omitted)
        if len(removed) > MOST_PATCHED_OUT or (len(removed) and np.abs(base.block.extents).max() > LARGEST):
            base, removed = self._rebuild(source, gone), NO_ROWS
        # This raises the error for the first bad weight that is still in use.
        points_at(sheet, source.roles, source.rows_at(difference(base.invalid, gone)[:1]))
        removed = removed - np.searchsorted(base.omitted, removed)
        before = self._reduced and self._reduced.block
        is_same = before and before.whole is base.block and np.array_equal(before.removed, removed)
        self._reduced = _Reduced(marked, changed, before if before and is_same else base.block.without(removed))
        return self._reduced.block

    def _rebuild(self, source: _Source, dropped: Ints) -> _Base:
        # Let go of the old summaries before making new ones.
        self._base = self._reduced = self._last = None
        chosen = slice(None) if source.members is None else source.members
        columns = {column: source.columns[column].values[chosen] for column in source.roles.used}
        points, usable, invalid = _points(columns, source.roles)
        usable[dropped] = False
        omitted = np.flatnonzero(~usable)
        block = PointBlock(points.take(usable) if len(omitted) else points)
        self._base = _Base(block, omitted, dropped, np.flatnonzero(invalid))
        return self._base


def dataset_of(sheet: Sheet, roles: Roles, *blocks: PointBlock) -> Dataset:
    names = [sheet.columns[column].name for column in roles.inputs]
    return Dataset.of(*blocks, names=names, has_known_sd=roles.weights_are_sd)


def weights_from(values: Floats, roles: Roles) -> Floats:
    with np.errstate(all="ignore"):
        return 1 / values**2 if roles.weights_are_sd else values


def points_at(sheet: Sheet, roles: Roles, rows: Ints) -> Points:
    """The complete points among these rows. Raises FitError for a weight that is a mistake."""
    columns = {column: sheet.values_at(column, rows) for column in roles.used}
    points, usable, invalid = _points(columns, roles)
    if invalid.any():
        at = invalid.argmax()
        is_about_x = roles.sd_x is not None and columns[roles.sd_x][at] < 0
        column = roles.sd_x if is_about_x else roles.weights
        assert column is not None
        kind = "standard deviation" if roles.weights_are_sd or is_about_x else "weight"
        value = "infinite" if np.isinf(columns[column][at]) else f"{columns[column][at]:g}"
        raise FitError(
            f"“{sheet.columns[column].name}” is {value} in data row {rows[at] + 1:,}, which cannot be a {kind}."
        )
    return points.take(usable)


def _points(columns: Mapping[int, Floats], roles: Roles) -> tuple[Points, Mask, Mask]:
    """The points, the rows that can be used, and the rows whose weight is a mistake rather than missing."""
    points = Points(tuple(columns[each] for each in roles.inputs), columns[roles.y])
    usable = np.isfinite(points.y)
    for values in points.inputs:
        usable &= np.isfinite(values)
    invalid = np.zeros(len(usable), bool)
    if roles.sd_x is not None:
        points = points._replace(sd_x=columns[roles.sd_x])
        usable &= np.isfinite(columns[roles.sd_x])
        invalid |= usable & (columns[roles.sd_x] < 0)
    if roles.weights is not None:
        given = columns[roles.weights]
        weights = weights_from(given, roles)
        points = points._replace(weights=weights)
        usable &= ~np.isnan(given)
        sound = (given > 0) & (weights >= 1 / LARGEST) & (weights <= LARGEST)
        invalid |= usable & ~sound & ((given != 0) | roles.weights_are_sd)
        usable &= sound
    return points, usable & ~invalid, invalid


def _same(first: Points, second: Points) -> bool:
    pairs = zip((*first.inputs, *first[1:]), (*second.inputs, *second[1:]), strict=True)
    return all(mine is theirs or np.array_equal(mine, theirs) for mine, theirs in pairs)  # type: ignore[arg-type]
