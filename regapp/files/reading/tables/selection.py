"""Picks the tables to read from a listing, and accounts for every other line."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from regapp.data.read_options import ALL_TABLES, ReadOptions
from regapp.files.reading.lines import LineSet
from regapp.files.reading.refusals import UnreadableError, check_size
from regapp.files.reading.table import MAX_LISTED
from regapp.files.reading.tables.layout import TableLayout, without_closing_rows
from regapp.files.reading.tables.listing import Listing
from regapp.files.reading.tables.shapes import COMMENT, shape_of
from regapp.files.reading.text.decoding import Text
from regapp.files.reading.text.fields import split_line
from regapp.files.reading.vocabulary import is_statistic, is_total

A_COMMENT = "a comment"
_PREVIEW_ROWS = 100


@dataclass(frozen=True)
class Selection:
    """`parts` are the tables to read, and `layout` is the one whose columns the result has.

    `lines` numbers their rows as the file does. `ignored` has the number, kind and text of the first other
    lines that are not blank, and `ignored_count` counts them all.
    """

    parts: list[TableLayout]
    layout: TableLayout
    lines: LineSet
    ignored: list[tuple[int, str, str]]
    ignored_count: int
    note: str


def select(text: Text, listing: Listing, options: ReadOptions, *, preview: bool) -> Selection:
    parts, note = chosen_tables(listing, options)
    parts = [without_closing_rows(text, part) for part in parts]
    layout = max(parts, key=lambda part: len(part.rows) * len(part.kinds))
    left = listing.written & ~_rows_of(parts).mask(len(text))
    left[[line for part in parts for line in part.header_lines]] = False
    in_tables = _rows_of([each for each in listing.tables if each.rows.first != layout.rows.first] or parts)
    numbers = np.flatnonzero(left)[:MAX_LISTED].tolist()
    ignored = [
        (number + text.first_number, _kind_of_line(text, layout, number, line, in_tables), line)
        for number, line in zip(numbers, text.lines(numbers), strict=True)
    ]
    if preview:
        parts = [replace(part, rows=part.rows.within(0, part.rows.head(_PREVIEW_ROWS)[-1] + 1)) for part in parts]
    rows = _rows_of(parts)
    check_size(rows=len(rows))
    lines = LineSet(rows.starts + text.first_number, rows.stops + text.first_number)
    return Selection(parts, layout, lines, ignored, int(np.count_nonzero(left)), note)


def chosen_tables(listing: Listing, options: ReadOptions) -> tuple[list[TableLayout], str]:
    """The tables that the options ask for, and a note if others were passed over unasked."""
    tables, main = listing.tables, listing.tables[listing.main]
    if options.header_row or (len(tables) == 1 and options.table in (None, 1)):
        return tables, ""
    if options.table is None:
        return [main], f"This is table {listing.main + 1}, the largest of the {len(tables)} in the file."
    if options.table == ALL_TABLES:
        alike = [each for each in tables if len({*each.places_of(main)} - {None}) >= min(len(main.kinds), 2)]
        note = f"Of the file's {len(tables)} tables, only {len(alike)} have columns in common."
        return alike, note if len(alike) < len(tables) else ""
    if int(options.table) > len(tables):
        raise UnreadableError(f"it has no table {options.table}, only {len(tables)}")
    return [tables[int(options.table) - 1]], ""


def _rows_of(tables: list[TableLayout]) -> LineSet:
    return reduce(LineSet.__add__, (table.rows for table in tables))


def _kind_of_line(text: Text, layout: TableLayout, number: int, line: str, other_rows: LineSet) -> str:
    if shape_of(line, layout.separator) == COMMENT:
        return A_COMMENT
    if len(other_rows.within(number, number + 1)):
        return "part of another table"
    if number < layout.rows.first:
        return "above the table"
    if line in text.lines(layout.header_lines):
        return "a repeated header"
    if any(is_total(cell) or is_statistic(cell) for cell in split_line(line, layout.separator)[:3]):
        return "a total"
    is_unfinished = text.is_unfinished and number == len(text) - 1 and number == layout.rows.last + 1
    return "an unfinished last line" if is_unfinished else "a note"
