"""What a user can say about a file, in place of what would be detected."""

from dataclasses import dataclass

ALL_TABLES = "all"
BLANKS = " "
DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy", "ymd")


@dataclass(frozen=True)
class ReadOptions:
    """None means detect.

    `separator` is one character, where " " stands for any run of blanks. `header_row` is a line of the
    file, counted from 1, or 0 for no header. `missing` lists further codes for a missing value.
    `transpose` says that each row is a series. `table` is one of the file's tables, counted from 1, or
    ALL_TABLES, which stacks them (or the transposed rows) as series. `not_missing` lists numbers that
    look like codes but are measurements, and `labels` names columns that are to stay text.
    `wrapped` says that the table is one series, written several values a line.
    """

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    date_order: str | None = None
    missing: tuple[str, ...] = ()
    transpose: bool = False
    sheet: str | None = None
    table: int | str | None = None
    not_missing: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    wrapped: bool = False
