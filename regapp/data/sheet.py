"""A table as the user has edited it: the file's columns under a sparse layer of changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from regapp.arrays import NO_ROWS, Floats, Ints, locate, union
from regapp.data.column import Column

# The key in `Sheet.changes` of the rows' status, which is one of the two below or absent.
STATUS = -1
EXCLUDED, DELETED = 1, 2


class Sparse(NamedTuple):
    """Values at ascending rows."""

    rows: Ints
    values: NDArray[Any]

    def swapped(self, rows: Ints, new: "Sparse") -> tuple["Sparse", "Sparse"]:
        """This with its entries among `rows` replaced by `new`, and the entries that they replace."""
        _, positions = locate(self.rows, rows)
        old = Sparse(self.rows[positions], self.values[positions])
        if np.array_equal(old.rows, new.rows) and len(self.rows):
            # Keeping the same array of rows tells caches that a drag has touched no new row.
            values = self.values.copy()
            values[positions] = new.values
            return Sparse(self.rows, values), old
        kept = Sparse(np.delete(self.rows, positions), np.delete(self.values, positions))
        if not len(kept.rows):
            return new, old
        at = np.searchsorted(kept.rows, new.rows)
        return Sparse(np.insert(kept.rows, at, new.rows), np.insert(kept.values, at, new.values)), old


NOTHING = Sparse(NO_ROWS, np.empty(0))


@dataclass(frozen=True, eq=False)
class Edit:
    """For each column (or STATUS), the rows concerned and their new entries. It holds nothing else."""

    name: str
    size: int
    changes: Mapping[int, tuple[Ints, Sparse]]


@dataclass(frozen=True)
class Roles:
    """Which columns a fit uses."""

    inputs: tuple[int, ...] = (0,)
    y: int = 1
    weights: int | None = None
    weights_are_sd: bool = False

    @property
    def used(self) -> tuple[int, ...]:
        return (*self.inputs, self.y) + (() if self.weights is None else (self.weights,))


@dataclass(frozen=True, eq=False)
class Sheet:
    """Rows keep their numbers for good: added ones follow the file's, and deleted ones stay, marked."""

    columns: tuple[Column, ...]
    size: int
    changes: Mapping[int, Sparse] = field(default_factory=dict)

    @classmethod
    def of(cls, columns: Sequence[Column]) -> "Sheet":
        return cls(tuple(columns), len(columns[0].values))

    @classmethod
    def blank(cls) -> "Sheet":
        return cls.of([Column(name, np.empty(0)) for name in "xy"])

    @property
    def file_rows(self) -> int:
        return len(self.columns[0].values)

    @property
    def status(self) -> Sparse:
        return self.changes.get(STATUS, NOTHING)

    @property
    def is_edited(self) -> bool:
        return any(len(each.rows) for each in self.changes.values())

    def reverted(self) -> "Sheet":
        return Sheet(self.columns, self.file_rows)

    def rows_with(self, status: int) -> Ints:
        return np.compress(self.status.values == status, self.status.rows)

    def status_at(self, rows: Ints) -> Ints:
        found, positions = locate(self.status.rows, rows)
        status = np.zeros(len(rows), np.int8)
        status[found] = self.status.values[positions]
        return status

    def changed_rows(self, columns: Sequence[int]) -> Ints:
        """The rows in which any of these columns was typed, dragged or added."""
        return union(*(self.changes.get(column, NOTHING).rows for column in columns))

    def values_at(self, column: int, rows: Ints) -> Floats:
        values = np.full(len(rows), np.nan)
        in_file = rows < self.file_rows
        values[in_file] = self.columns[column].values[rows[in_file]]
        changes = self.changes.get(column, NOTHING)
        found, positions = locate(changes.rows, rows)
        values[found] = changes.values[positions]
        return values

    def values(self, column: int) -> Floats:
        """The whole column with its changes: a copy unless there are none."""
        changes, values = self.changes.get(column, NOTHING), self.columns[column].values
        if self.size > self.file_rows or len(changes.rows):
            values = np.concatenate([values, np.full(self.size - self.file_rows, np.nan)])
            values[changes.rows] = changes.values
        return values

    def typical(self, column: int) -> float:
        """About the median of a column: that of the file, if it has values, so that edits leave it be."""
        values = self.columns[column].values[:: max(1, self.file_rows // 2000)]
        if not np.isfinite(values).any():
            values = self.changes.get(column, NOTHING).values
        values = values[np.isfinite(values)]
        return float(np.median(values)) if len(values) else 1.0

    def applying(self, edit: Edit) -> tuple["Sheet", Edit]:
        """The edited sheet, and the edit that takes it back."""
        changes, inverse = dict(self.changes), {}
        for key, (rows, new) in edit.changes.items():
            changes[key], old = changes.get(key, NOTHING).swapped(rows, new)
            inverse[key] = rows, old
            if not len(changes[key].rows):
                del changes[key]
        return replace(self, size=edit.size, changes=changes), Edit(edit.name, self.size, inverse)

    def setting(self, name: str, rows: Ints, values: Mapping[int, Any]) -> Edit:
        """Gives ascending rows new values, by column. Rows past the end are added."""
        cells = {
            column: (rows, Sparse(rows, np.broadcast_to(np.asarray(each, float), len(rows)).copy()))
            for column, each in values.items()
        }
        return Edit(name, max(self.size, int(rows.max(initial=-1)) + 1), cells)

    def adding(self, name: str, count: int, values: Mapping[int, Any]) -> Edit:
        return self.setting(name, np.arange(self.size, self.size + count), values)

    def marking(self, name: str, rows: Ints, status: int | None) -> Edit:
        """Excludes or deletes ascending rows or, with None, includes them again."""
        entries = Sparse(rows, np.full(len(rows), status, np.int8)) if status else NOTHING
        return Edit(name, self.size, {STATUS: (rows, entries)})
