"""The command's options for reading a file."""

import argparse
import dataclasses
from typing import Any

from regapp.data.read_options import ALL_TABLES, ReadOptions

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading").add_argument
    add("--table", type=table, metavar="N|all", help="which of the file's tables, from 1; all makes each a series")
    add("--sheet", metavar="NAME", help="of a workbook")
    add("--separator", type=separator, metavar="CHAR", help="one character, or tab or space")
    add("--decimal", metavar=".|,")
    add("--encoding", metavar="NAME")
    add("--header-row", type=int, metavar="LINE", help="0 for no header")
    add("--date-order", metavar="dmy|mdy|ymd")
    add("--missing", action="append", metavar="CODE", help="a further code for a missing value; repeats")
    add("--not-missing", action="append", metavar="NUMBER", help="a measurement that looks like a code; repeats")
    add("--labels", action="append", metavar="COL", help="a column to keep as text; repeats")
    add("--transpose", action="store_const", const=True, help="each row is a series")
    add("--wrapped", action="store_const", const=True, help="the values are one series, written several a line")


def reading_options(namespace: argparse.Namespace) -> dict[str, Any]:
    """The fields of ReadOptions that were given."""
    given = {field.name: getattr(namespace, field.name) for field in dataclasses.fields(ReadOptions)}
    return {
        name: tuple(value) if isinstance(value, list) else value for name, value in given.items() if value is not None
    }


# argparse names these two in its messages.
def table(text: str) -> int | str:
    return ALL_TABLES if text.lower() == ALL_TABLES else int(text)


def separator(text: str) -> str:
    return _SEPARATOR_NAMES.get(text.lower(), text)
