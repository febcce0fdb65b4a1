"""Checks the reading options that a user gave."""

from regapp.data.read_options import ReadOptions
from regapp.files.reading.refusals import UnreadableError

BLANKS = " "
DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy", "ymd")


def check_options(options: ReadOptions) -> None:
    separator = options.separator
    if separator is not None and not (
        isinstance(separator, str)
        and len(separator) == 1
        and (separator.isprintable() or separator == "\t")
        and not separator.isdigit()
        and separator != '"'
    ):
        raise UnreadableError(f"the separator must be one character, other than a digit or a quote, not {separator!r}")
    if options.decimal not in (None, *DECIMAL_MARKS):
        raise UnreadableError(f"the decimal mark must be a point or a comma, not {options.decimal!r}")
    if options.date_order not in (None, *DATE_ORDERS):
        raise UnreadableError(f"the date order must be dmy, mdy or ymd, not {options.date_order!r}")
    row = options.header_row
    if row is not None and not (isinstance(row, int) and row >= 0):
        raise UnreadableError(f"the header row must be a line number, or 0 for none, not {row!r}")
    missing = options.missing
    if not isinstance(missing, tuple | list) or not all(isinstance(code, str) for code in missing):
        raise UnreadableError(f"the missing codes must be a list of texts, not {missing!r}")
