"""Writes results as CSV, as a workbook, or as cells to paste."""

import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from regapp.arrays import chunks
from regapp.data.notation import inert
from regapp.errors import FileError
from regapp.files.atomic import replacing, write_bytes
from regapp.files.results import MARKS, Results

if TYPE_CHECKING:
    import polars

SUFFIXES = (".csv", ".xlsx")
MOST_SPREADSHEET_ROWS = 1_048_575


def write_table(path: Path, results: Results, decimal_comma: bool = False) -> None:
    """With a decimal comma, a CSV takes semicolons, as spreadsheets in those countries expect."""
    if path.suffix.lower() == ".xlsx":
        write_bytes(path, _workbook(results))
        return
    with replacing(path) as stream:
        # Without this mark, Excel reads °C as Â°C.
        if not all(column.name.isascii() for column in results.columns):
            stream.write("\ufeff".encode())
        for text in _lines(results, ";" if decimal_comma else ",", decimal_comma):
            stream.write(text.encode())


def as_cells(results: Results, decimal_comma: bool) -> str:
    _require_spreadsheet_size(results)
    return "".join(_lines(results, "\t", decimal_comma))


def _names(results: Results) -> list[str]:
    return [column.name for column in results.columns] + ["status"] * (results.marks is not None)


def _lines(results: Results, separator: str, decimal_comma: bool) -> Iterator[str]:
    quoted = (
        '"' + name.replace('"', '""') + '"' if re.search(r'[,;"]', name) else name
        for name in map(inert, _names(results))
    )
    yield separator.join(quoted) + "\n"
    frame = _frame(results)
    for index, column in enumerate(results.columns):
        if column.is_date:
            dates = frame[str(index)]
            whole_days, whole_seconds = ((dates.dt.truncate(unit) == dates).all() for unit in ("1d", "1s"))
            time = "" if whole_days else " %H:%M:%S" + ("" if whole_seconds else "%.f")
            frame = frame.with_columns(dates.dt.to_string("%Y-%m-%d" + time))
    for rows in chunks(len(frame)):
        yield frame[rows].write_csv(include_header=False, separator=separator, decimal_comma=decimal_comma)


def _frame(results: Results) -> "polars.DataFrame":
    """Columns go by position, since names may repeat."""
    import polars

    series = [
        polars.Series(column.to_dates(column.values))
        if column.is_date
        else polars.Series(np.where(np.isfinite(column.values), column.values, np.nan), nan_to_null=True)
        for column in results.columns
    ]
    if results.marks is not None:
        series.append(polars.Series([mark or None for mark in MARKS]).gather(results.marks))
    return polars.DataFrame({str(index): each for index, each in enumerate(series)})


def _workbook(results: Results) -> bytes:
    import xlsxwriter

    _require_spreadsheet_size(results)
    frame, content = _frame(results), BytesIO()
    try:
        with TemporaryDirectory() as scratch:
            options = {"constant_memory": True, "tmpdir": scratch, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
            book = xlsxwriter.Workbook(content, options)
            sheet = book.add_worksheet("regapp")
            sheet.set_column(0, frame.width - 1, 19)
            try:
                for index, name in enumerate(_names(results)):
                    sheet.write_string(0, index, name, book.add_format({"bold": True}))
                for rows in chunks(len(frame), 1000):
                    for number, row in enumerate(frame[rows].rows(), rows.start + 1):
                        # Spreadsheets have no dates before 1900.
                        cells = [str(each) if getattr(each, "year", 1900) < 1900 else each for each in row]
                        sheet.write_row(number, 0, cells)
            finally:
                book.close()
    except (OSError, xlsxwriter.exceptions.FileCreateError) as error:
        raise FileError(f"Cannot build the workbook: {error}.") from None
    return content.getvalue()


def _require_spreadsheet_size(results: Results) -> None:
    if (rows := len(results.columns[0].values)) > MOST_SPREADSHEET_ROWS:
        raise FileError(f"{rows:,} rows are more than a spreadsheet's {MOST_SPREADSHEET_ROWS:,}. Save a CSV instead.")
