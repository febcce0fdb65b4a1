"""What reading gives: the columns, and an account of every line."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from regapp.arrays import chunks
from regapp.data import notation
from regapp.data.column import Column
from regapp.data.read_options import ReadOptions
from regapp.errors import FileError
from regapp.files.reading.lines import LineSet

# How many ignored lines, and how many bad cells of each column, keep their text.
MAX_LISTED = 1000

_BRACKETED_UNIT = re.compile(r"\s*(\([^()]*\)|\[[^\[\]]*\])$")


@dataclass(frozen=True)
class TableSummary:
    """One of a file's tables, as a list shows it. `line` is its first row's, and `sample` has its first rows."""

    title: str
    line: int
    rows: int
    names: tuple[str, ...]
    sample: tuple[tuple[str, ...], ...]

    def label(self, number: int) -> str:
        return f"{number}. {self.title or ', '.join(self.names)[:60]}"


@dataclass(frozen=True)
class Doubt:
    """Something that can be read in more than one way.

    `message` is for the command and `question` for the window. Each choice is a label that shows an
    example as it would be read, and the options that read it so. Where the question is which table to
    read, `tables` describes them: the choices are those tables in order, and then all of them as series.
    """

    message: str
    question: str
    choices: tuple[tuple[str, ReadOptions], ...]
    tables: tuple[TableSummary, ...] = ()


@dataclass(frozen=True, eq=False)
class Table:
    """`columns` go by position in the file; one in doubt is all NaN, and one of text holds categories.

    `usable` indexes those of numbers or dates. `ignored` lists the lines that are neither blank nor data
    rows, and `ignored_count` counts them, as the list is capped. `group_columns` label groups of rows, and
    `series_column` is the one, if any, whose groups must be fitted apart. `tables` lists all that the file has.
    """

    source: str
    columns: tuple[Column, ...]
    options: ReadOptions
    usable: tuple[int, ...]
    ignored: tuple[tuple[int, str], ...]
    ignored_count: int
    # The line of each row, counted as the file does.
    _lines: LineSet = field(repr=False)
    # For each column, the text of its first bad cells by row.
    _bad_cells: tuple[Mapping[int, str], ...] = field(repr=False)
    _doubts: Mapping[int, Doubt] = field(repr=False)
    _default_xy: tuple[int, int] = field(repr=False)
    # A doubt that naming other columns than the default ones answers.
    _doubt_of_defaults: Doubt | None = field(repr=False)
    # Each with its column, or None if it is about the whole table.
    _notes: tuple[tuple[int | None, str], ...] = field(repr=False)
    group_columns: tuple[int, ...]
    series_column: int | None
    tables: tuple[TableSummary, ...]
    sheets: tuple[str, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        """A sentence for every rule that changed a value or chose among the file's parts."""
        return self.notes_for(range(len(self.columns)))

    def notes_for(self, indices: Iterable[int]) -> tuple[str, ...]:
        """The notes on the whole table and on these columns."""
        wanted = {None, *indices}
        return tuple(note for index, note in self._notes if index in wanted)

    def default_xy(self) -> tuple[int, int]:
        """The first two usable columns, passing over constants, ids, counters and second clocks."""
        return self._default_xy

    def find(self, name: str) -> int:
        """As index_of, for a column that must be there and hold numbers or dates."""
        index = self.index_of(name)
        if index is None:
            listed = notation.listed([column.name for column in self.columns])
            raise FileError(f"There is no column '{name}' in {self.source}; its columns are {listed}.")
        if index not in self.usable:
            fault = next(iter(self._bad_cells[index].values()), None)
            example = f"; its first cell {fault}" if fault else ""
            raise FileError(f"Column '{self.columns[index].name}' of {self.source} holds no numbers or dates{example}.")
        return index

    def doubt(self, indices: Iterable[int]) -> Doubt | None:
        """The first doubt about fitting these columns together."""
        indices = list(indices)
        if self._doubt_of_defaults and set(self._default_xy) <= set(indices):
            return self._doubt_of_defaults
        return next((self._doubts[index] for index in indices if index in self._doubts), None)

    def skipped(self, indices: Iterable[int], limit: int = MAX_LISTED) -> list[tuple[int, str]]:
        """The line and the reason for each data row in which one of these columns has no value."""
        indices = list(indices)
        reasons: dict[int, str] = {}
        for part in chunks(len(self.columns[0].values)):
            for index in indices:
                gaps = np.flatnonzero(np.isnan(self.columns[index].values[part]))[:limit] + part.start
                for row in gaps.tolist():
                    reasons.setdefault(row, self._reason(index, row))
            if len(reasons) >= limit:
                break
        rows = sorted(reasons)[:limit]
        lines = self._lines.at(np.array(rows, np.int64)).tolist()
        return [(line, reasons[row]) for line, row in zip(lines, rows, strict=True)]

    def _reason(self, index: int, row: int) -> str:
        return f"{self.columns[index].name} {self._bad_cells[index].get(row, 'has no value')}"

    def index_of(self, name: str) -> int | None:
        """The one column with this name, or at the position col1, col2, …"""
        names = [column.name for column in self.columns]
        wanted = _folded(name)
        for spellings, spelling in (
            (names, name),
            (map(_folded, names), wanted),
            ((_folded(column.title) for column in self.columns), wanted),
            ((f"col{position + 1}" for position in range(len(names))), wanted),
            ((_folded(_BRACKETED_UNIT.sub("", each)) for each in names), wanted),
        ):
            matches = [index for index, each in enumerate(spellings) if each == spelling]
            if len(matches) == 1:
                return matches[0]
        return None


def _folded(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).replace("[", "(").replace("]", ")")
