"""Turns each state of a sheet into a dataset that reuses the summaries of the states before it."""

from dataclasses import dataclass

import numpy as np

from regapp.arrays import NO_ROWS, Floats, Ints, Mask, difference, union
from regapp.data.block import PointBlock, Points
from regapp.data.dataset import LARGEST, Dataset
from regapp.data.sheet import Roles, Sheet
from regapp.errors import FitError

# Up to this many rows, starting afresh is quicker than patching.
ALWAYS_AFRESH = 5000
MOST_PATCHED_OUT = 3000


@dataclass(frozen=True, eq=False)
class _Base:
    """The file's rows less the `omitted`: those that cannot be used, and those `dropped` by edits."""

    sheet: Sheet
    roles: Roles
    block: PointBlock
    omitted: Ints
    dropped: Ints
    invalid: Ints


class DatasetCache:
    def __init__(self) -> None:
        self._base: _Base | None = None
        self._reduced: tuple[Ints, Ints, PointBlock] | None = None

    def dataset(self, sheet: Sheet, roles: Roles) -> Dataset:
        changed = sheet.changed_rows(roles.used)
        names = [sheet.columns[column].name for column in roles.inputs]
        if not len(changed) or sheet.size > ALWAYS_AFRESH:
            rows = difference(changed, sheet.status.rows)
            extra = PointBlock(_checked(sheet, roles, rows))
            return Dataset.of(
                self._file_block(sheet, roles, changed[changed < sheet.file_rows]),
                extra,
                names=names,
                has_known_sd=roles.weights_are_sd,
            )
        rows = difference(np.arange(sheet.size), sheet.status.rows)
        return Dataset.of(PointBlock(_checked(sheet, roles, rows)), names=names, has_known_sd=roles.weights_are_sd)

    def _file_block(self, sheet: Sheet, roles: Roles, changed: Ints) -> PointBlock:
        base, hidden = self._base, sheet.status.rows
        if base is None or base.sheet.columns is not sheet.columns or base.roles != roles:
            base = self._base = self._reduced = None
        if self._reduced and self._reduced[0] is hidden and np.array_equal(self._reduced[1], changed):
            return self._reduced[2]
        gone = union(hidden[hidden < sheet.file_rows], changed)
        few = len(gone) <= MOST_PATCHED_OUT and sheet.size > ALWAYS_AFRESH
        if base is None or len(difference(base.dropped, gone)):
            base = self._rebuild(sheet, roles, NO_ROWS if few else gone)
        removed = difference(gone, base.omitted)
        most = MOST_PATCHED_OUT if sheet.size > ALWAYS_AFRESH else 0
        if len(removed) > most or (len(removed) and np.abs(base.block.extents).max() > LARGEST):
            base, removed = self._rebuild(sheet, roles, gone), NO_ROWS
        _checked(sheet, roles, difference(base.invalid, gone)[:1])
        block = base.block.without(removed - np.searchsorted(base.omitted, removed))
        self._reduced = hidden, changed, block
        return block

    def _rebuild(self, sheet: Sheet, roles: Roles, dropped: Ints) -> _Base:
        # Let go of the old summaries before making new ones.
        self._base = self._reduced = None
        points, usable, invalid = _points([sheet.columns[column].values for column in roles.used], roles)
        usable[dropped] = False
        omitted = np.flatnonzero(~usable)
        block = PointBlock(points.take(usable) if len(omitted) else points)
        self._base = _Base(sheet.reverted(), roles, block, omitted, dropped, np.flatnonzero(invalid))
        return self._base


def weights_from(values: Floats, roles: Roles) -> Floats:
    with np.errstate(all="ignore"):
        return 1 / values**2 if roles.weights_are_sd else values


def _points(columns: list[Floats], roles: Roles) -> tuple[Points, Mask, Mask]:
    """The points, the rows that can be used, and the rows whose weight is a mistake rather than missing."""
    usable = np.logical_and.reduce([np.isfinite(values) for values in columns])
    count = len(roles.inputs)
    if roles.weights is None:
        return Points(tuple(columns[:count]), columns[count]), usable, np.zeros(0, bool)
    weights = weights_from(columns[-1], roles)
    sound = (columns[-1] > 0) & (weights >= 1 / LARGEST) & (weights <= LARGEST)
    invalid = usable & ~sound & ((columns[-1] != 0) | roles.weights_are_sd)
    return Points(tuple(columns[:count]), columns[count], weights), usable & sound, invalid


def _checked(sheet: Sheet, roles: Roles, rows: Ints) -> Points:
    columns = [sheet.values_at(column, rows) for column in roles.used]
    points, usable, invalid = _points(columns, roles)
    if invalid.any():
        row, kind = invalid.argmax(), "standard deviation" if roles.weights_are_sd else "weight"
        raise FitError(
            f"“{sheet.columns[roles.used[-1]].name}” is {columns[-1][row]:g} in data row {rows[row] + 1:,}, "
            f"which cannot be a {kind}."
        )
    return points.take(usable)
