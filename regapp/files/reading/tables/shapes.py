"""Sums up each line of a sample as a shape: one letter for the kind of each cell."""

import re
from collections.abc import Iterable

import polars as pl

from regapp.files.reading.cells.dates import find_dates, is_clock
from regapp.files.reading.cells.numbers import is_number
from regapp.files.reading.text.fields import rows_of
from regapp.files.reading.vocabulary import is_comment, is_missing

NUMBER, DATE, CLOCK = "n", "d", "c"
TEXT, MISSING, EMPTY = "t", "-", " "
# Numbers that another separator would part: the sign of a wrong cut.
MISCUT = "x"
# The whole shape of a comment line.
COMMENT = "#"
VALUES = NUMBER + DATE + CLOCK
WORDS = TEXT + MISCUT

_MISCUT = re.compile(r"(?=.*\d)(?=.*[,;|\s])[-+\d.,;|\s:/eET\"]+|.*\d[;|\t].*|.*[;|\t]\d.*|-?\d\S*\s\s.*")


def shapes_of(lines: pl.Series, separator: str) -> list[str]:
    # With all digits alike, most lines repeat and are examined once.
    alike = lines.str.replace_all("[0-9]", "1").str.replace_all("1{6,}", "11111111")
    distinct = alike.unique()
    rows = rows_of(distinct, separator)
    kinds = _kinds({cell for row in rows for cell in row})
    shapes = {
        line: COMMENT if row and is_commented(line, row[0]) else "".join(kinds[cell] for cell in row)
        for line, row in zip(distinct, rows, strict=True)
    }
    return [shapes[line] for line in alike.to_list()]


def is_commented(line: str, first_cell: str) -> bool:
    return not line.startswith('"') and is_comment(first_cell)


def count(shape: str, kinds: str) -> int:
    return sum(map(shape.count, kinds))


def _kinds(cells: Iterable[str]) -> dict[str, str]:
    kinds = {cell: _kind(cell) for cell in cells}
    words = pl.Series([cell for cell, kind in kinds.items() if kind in WORDS], dtype=pl.String)
    return kinds | dict.fromkeys(words.filter(find_dates(words)).to_list() if len(words) else (), DATE)


def _kind(cell: str) -> str:
    if not cell:
        return EMPTY
    if is_number(cell):
        return NUMBER
    if is_clock(cell):
        return CLOCK
    if is_missing(cell):
        return MISSING
    return MISCUT if len(cell) < 1000 and _MISCUT.fullmatch(cell) else TEXT
