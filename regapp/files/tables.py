"""Writes results as CSV, as a workbook, or as cells to paste."""

import re
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np

from regapp.arrays import chunks
from regapp.data.column import Column
from regapp.data.notation import date_unit, inert
from regapp.errors import FileError
from regapp.files.atomic import replacing, write_bytes
from regapp.files.results import Results

if TYPE_CHECKING:
    import polars

SUFFIXES = (".csv", ".xlsx")
MOST_SPREADSHEET_ROWS = 1_048_575


def write_table(path: Path, results: Results, decimal_comma: bool = False) -> None:
    """With a decimal comma, a CSV takes semicolons, as spreadsheets in those countries expect."""
    if path.suffix.lower() == ".xlsx":
        _write_sheet(path, results)
        return
    with replacing(path) as stream:
        # Without this mark, Excel reads °C as Â°C.
        if not all(text.isascii() for column in results for text in (column.name, *(column.categories or ()))):
            stream.write("\ufeff".encode())
        # The disk takes one part while the next is being formatted.
        with ThreadPoolExecutor(1) as disk:
            written = disk.submit(stream.write, b"")
            for part in _lines(results, ";" if decimal_comma else ",", decimal_comma):
                written.result()
                written = disk.submit(stream.write, part)
            written.result()


def as_cells(results: Results, decimal_comma: bool) -> str:
    _require_spreadsheet_size(results)
    return b"".join(_lines(results, "\t", decimal_comma)).decode()


def as_plain_text(text: str) -> str:
    """XlsxWriter would pass a text that looks like its own rich text into the file unescaped."""
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text


def _lines(results: Results, separator: str, decimal_comma: bool) -> Iterator[bytes]:
    import polars

    quoted = (
        '"' + name.replace('"', '""') + '"' if re.search(r'[,;"]', name) else name
        for name in (inert(column.name) for column in results)
    )
    yield (separator.join(quoted) + "\n").encode()
    as_text = [
        polars.nth(index).dt.to_string(_date_format(column)) for index, column in enumerate(results) if column.is_date
    ]
    for frame in _frames(results, label=inert, size=1 << 16):
        part = BytesIO()
        frame.with_columns(as_text).write_csv(
            part, include_header=False, separator=separator, decimal_comma=decimal_comma
        )
        yield part.getvalue()


def _date_format(column: Column) -> str:
    """As much of the time of day as any of its dates needs."""
    unit = date_unit(column.to_dates(column.values))
    return "%Y-%m-%d" + {"D": "", "s": " %H:%M:%S"}.get(unit, " %H:%M:%S%.f")


def _frames(results: Results, label: Callable[[str], str], size: int) -> Iterator["polars.DataFrame"]:
    """So many rows at a time. Columns go by position, since names may repeat. `label` writes each text."""
    import polars

    labels = [polars.Series(list(map(label, column.categories or ())), dtype=polars.String) for column in results]

    def series(index: int, rows: slice) -> polars.Series:
        column, values = results[index], results[index].values[rows]
        if column.is_date:
            return polars.Series(column.to_dates(values))
        numbers = polars.Series(values)
        if not (is_finite := np.isfinite(values)).all():
            numbers = polars.Series(np.where(is_finite, values, np.nan), nan_to_null=True)
        return labels[index].gather(numbers.cast(polars.Int64)) if column.is_text else numbers

    for rows in chunks(len(results[0].values), size):
        yield polars.DataFrame({str(index): series(index, rows) for index in range(len(results))})


@contextmanager
def new_workbook(path: Path, is_large: bool) -> Iterator[Any]:
    """An XlsxWriter book, saved at the end. A large one keeps no cells in memory, so its rows must come in order."""
    import xlsxwriter

    content = BytesIO()
    try:
        with TemporaryDirectory() as scratch:
            options = {"constant_memory": is_large, "tmpdir": scratch, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
            with xlsxwriter.Workbook(content, options) as book:
                yield book
    except (OSError, xlsxwriter.exceptions.FileCreateError) as error:
        # XlsxWriter leaves its archive open. Freed later, after `content`, that would print a traceback.
        traceback.clear_frames((error.__context__ or error).__traceback__)
        raise FileError(f"Cannot build the workbook: {error}.") from None
    write_bytes(path, content.getvalue())


def _write_sheet(path: Path, results: Results) -> None:
    _require_spreadsheet_size(results)
    with new_workbook(path, is_large=True) as book:
        sheet = book.add_worksheet("regapp")
        sheet.set_column(0, len(results) - 1, 19)
        for index, name in enumerate(column.name for column in results):
            sheet.write_string(0, index, as_plain_text(name), book.add_format({"bold": True}))
        rows = (row for frame in _frames(results, label=as_plain_text, size=1000) for row in frame.rows())
        for number, row in enumerate(rows, 1):
            # Spreadsheets have no dates before 1900.
            cells = [str(each) if getattr(each, "year", 1900) < 1900 else each for each in row]
            for index, cell in enumerate(cells):
                # Any other way, a text such as {=A1} would become a formula.
                write = sheet.write_string if isinstance(cell, str) else sheet.write
                write(number, index, cell)


def _require_spreadsheet_size(results: Results) -> None:
    if (rows := len(results[0].values)) > MOST_SPREADSHEET_ROWS:
        raise FileError(f"{rows:,} rows are more than a spreadsheet's {MOST_SPREADSHEET_ROWS:,}. Save a CSV instead.")
