"""A table as the user has edited it: the file's columns under a sparse layer of changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from regapp.arrays import NO_ROWS, Floats, Ints, locate, union
from regapp.data.column import Column
from regapp.expression.columns import ColumnFormula

# The key in `Sheet.changes` of the rows' status, which is one of the three below or absent.
STATUS = -1
EXCLUDED, DELETED, HELD_OUT = 1, 2, 3


class Sparse(NamedTuple):
    """Values at ascending rows."""

    rows: Ints
    values: NDArray[Any]

    def swapped(self, rows: Ints, new: "Sparse") -> tuple["Sparse", "Sparse"]:
        """This with its entries among `rows` replaced by `new`, and the entries that they replace."""
        if not len(self.rows):
            return new, self
        _, positions = locate(self.rows, rows)
        old = Sparse(self.rows[positions], self.values[positions])
        if np.array_equal(old.rows, new.rows):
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

    @property
    def nbytes(self) -> int:
        return sum(rows.nbytes + new.rows.nbytes + new.values.nbytes for rows, new in self.changes.values())


@dataclass(frozen=True)
class Roles:
    """The ids of the columns that a fit uses."""

    inputs: tuple[int, ...] = (0,)
    y: int = 1
    weights: int | None = None
    weights_are_sd: bool = False
    sd_x: int | None = None

    @property
    def used(self) -> tuple[int, ...]:
        return tuple(each for each in (*self.inputs, self.y, self.weights, self.sd_x) if each is not None)


@dataclass(frozen=True, eq=False)
class Sheet:
    """Rows keep their numbers for good: added ones follow the file's, and deleted ones stay, marked.

    Columns go by id, which a column keeps when others come and go, and when its file is read again.
    """

    columns: Mapping[int, Column]
    size: int
    changes: Mapping[int, Sparse] = field(default_factory=dict)

    @classmethod
    def of(cls, columns: Sequence[Column]) -> "Sheet":
        return cls(dict(enumerate(columns)), len(columns[0].values))

    @classmethod
    def blank(cls) -> "Sheet":
        return cls.of([Column(name, np.empty(0)) for name in "xy"])

    @property
    def file_rows(self) -> int:
        return len(next(iter(self.columns.values())).values)

    @property
    def status(self) -> Sparse:
        return self.changes.get(STATUS, NOTHING)

    @property
    def is_edited(self) -> bool:
        return any(len(each.rows) for each in self.changes.values())

    def reverted(self) -> "Sheet":
        return Sheet(self.columns, self.file_rows)

    def with_column(self, column: Column, column_id: int | None = None) -> tuple["Sheet", int]:
        """The sheet with this column added, or in place of the one with this id, and its id."""
        column_id = max(self.columns) + 1 if column_id is None else column_id
        return replace(self, columns={**self.columns, column_id: column}), column_id

    def with_computed(
        self, name: str, formula: ColumnFormula, is_helper: bool = False, column_id: int | None = None
    ) -> tuple["Sheet", int]:
        """The sheet with a column of this formula, which it may have already, and its id."""
        for known, column in self.columns.items():
            if (column.formula, column.is_helper) == (formula, is_helper) and column_id is None:
                return self, known
        values = formula.values(lambda each: self.columns[each].values, self.file_rows)
        sheet, column_id = self.with_column(Column(name, values, formula=formula, is_helper=is_helper), column_id)
        if len(rows := union(self.changed_rows(formula.inputs), np.arange(self.file_rows, self.size))):
            edited = Sparse(rows, formula.values(partial(self.values_at, rows=rows), len(rows)))
            sheet = replace(sheet, changes={**sheet.changes, column_id: edited})
        return sheet, column_id

    def sources(self, column: int) -> set[int]:
        """A column, and all that it is computed from."""
        formula = self.columns[column].formula
        return {column}.union(*map(self.sources, formula.inputs if formula else ()))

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
        values = self.columns[column].values.take(rows, mode="clip") if self.file_rows else np.empty(len(rows))
        values[rows >= self.file_rows] = np.nan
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
        """Gives ascending rows new values, by column. Rows past the end are added, and computed columns follow."""
        new = {column: np.broadcast_to(np.asarray(each, float), len(rows)).copy() for column, each in values.items()}

        def latest(column: int) -> Floats:
            return new[column] if column in new else self.values_at(column, rows)

        size = max(self.size, int(rows.max(initial=-1)) + 1)
        # A computed column comes after those that it is made from.
        for column_id, column in self.columns.items():
            if column.formula and column_id not in new and (size > self.size or new.keys() & column.formula.inputs):
                new[column_id] = column.formula.values(latest, len(rows))
        return Edit(name, size, {column: (rows, Sparse(rows, each)) for column, each in new.items()})

    def restoring(self, name: str, touched: Mapping[int, Ints]) -> Edit:
        """The edit that brings these ascending rows of a later sheet back to how they are in this one."""
        changes = {}
        for key, rows in touched.items():
            entries = self.changes.get(key, NOTHING)
            positions = locate(entries.rows, rows)[1]
            changes[key] = rows, Sparse(entries.rows[positions], entries.values[positions])
        return Edit(name, self.size, changes)

    def adding(self, name: str, count: int, values: Mapping[int, Any]) -> Edit:
        return self.setting(name, np.arange(self.size, self.size + count), values)

    def marking(self, name: str, rows: Ints, status: int | None) -> Edit:
        """Excludes, deletes or holds out ascending rows or, with None, includes them again."""
        entries = Sparse(rows, np.full(len(rows), status, np.int8)) if status else NOTHING
        return Edit(name, self.size, {STATUS: (rows, entries)})
