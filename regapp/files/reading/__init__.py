"""Finds the table in a file or in pasted text, and decides what its columns mean.

The parsing libraries take half a second to import, so they load with the first file.
"""

from pathlib import Path

from regapp.data.read_options import ReadOptions
from regapp.files.reading.table import Doubt, Table, TableSummary

__all__ = ["Doubt", "ReadOptions", "Table", "TableSummary", "preview_table", "read_table", "read_text"]

_DETECT = ReadOptions()


def read_table(path: Path, options: ReadOptions = _DETECT) -> Table:
    """The table in a text file or a workbook. Raises FileError."""
    from regapp.files.reading.reader import read_file

    return read_file(path, options, preview=False)


def preview_table(path: Path, options: ReadOptions = _DETECT) -> Table:
    """As read_table, from the start of the file alone: later rows may settle a doubt that it has."""
    from regapp.files.reading.reader import read_file

    return read_file(path, options, preview=True)


def read_text(text: str, options: ReadOptions = _DETECT) -> Table:
    """The table in pasted cells. Raises FileError."""
    from regapp.files.reading.reader import read_pasted

    return read_pasted(text, options)
