"""The limits on sizes and options, and the one form that every refusal takes."""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from regapp.data.read_options import ALL_TABLES, DATE_ORDERS, DECIMAL_MARKS, ReadOptions
from regapp.errors import FileError

MAX_BYTES = 2 * 1024**3
MAX_ROWS = 25_000_000
MAX_COLUMNS = 5_000
NO_TABLE = "it holds no rows of numbers or dates"


class UnreadableError(Exception):
    """Its message is the cause, which completes "Cannot read data.csv: …"."""


@contextmanager
def refusing(source: str) -> Iterator[None]:
    """Turns each failure into a FileError that names `source`."""
    try:
        yield
    except (UnreadableError, OSError, EOFError, zlib.error) as error:
        raise FileError(f"Cannot read {source}: {_cause(error)}.") from error


def _cause(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return "there is no such file"
    if isinstance(error, PermissionError):
        return "it is locked by another program, or you have no permission to open it"
    if isinstance(error, EOFError | zlib.error):
        return "it is compressed, and damaged or cut short"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return str(error)


def check_size(*, size: int = 0, rows: int = 0, columns: int = 0) -> None:
    if size > MAX_BYTES:
        raise UnreadableError(f"it holds more than the limit of {MAX_BYTES // 1024**3} GB")
    if rows > MAX_ROWS:
        raise UnreadableError(f"it has more than the limit of {MAX_ROWS:,} rows")
    if columns > MAX_COLUMNS:
        raise UnreadableError(f"it has {columns:,} columns, more than the limit of {MAX_COLUMNS:,}")


def check_options(options: ReadOptions) -> None:
    separator, row, table = options.separator, options.header_row, options.table
    if separator is not None and not (isinstance(separator, str) and re.fullmatch(r'[^\d"\0-\x1f]|\t', separator)):
        raise UnreadableError(f"the separator must be one character, other than a digit or a quote, not {separator!r}")
    if options.decimal not in (None, *DECIMAL_MARKS):
        raise UnreadableError(f"the decimal mark must be a point or a comma, not {options.decimal!r}")
    if options.date_order not in (None, *DATE_ORDERS):
        raise UnreadableError(f"the date order must be dmy, mdy or ymd, not {options.date_order!r}")
    if row is not None and not (isinstance(row, int) and row >= 0):
        raise UnreadableError(f"the header row must be a line number, or 0 for none, not {row!r}")
    if table not in (None, ALL_TABLES) and not (isinstance(table, int) and table > 0):
        raise UnreadableError(f"the table must be a number from 1, or all, not {table!r}")
    for texts in (options.missing, options.not_missing, options.labels):
        if not isinstance(texts, tuple | list) or not all(isinstance(text, str) for text in texts):
            raise UnreadableError(f"missing codes and labels must be lists of texts, not {texts!r}")
