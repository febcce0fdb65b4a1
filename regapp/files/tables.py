"""Writes results as CSV, as a workbook, or as cells to paste."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np

from regapp.arrays import chunks
from regapp.data.column import Column
from regapp.data.notation import inert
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
        for text in _lines(results, ";" if decimal_comma else ",", decimal_comma):
            stream.write(text.encode())


def as_cells(results: Results, decimal_comma: bool) -> str:
    _require_spreadsheet_size(results)
    return "".join(_lines(results, "\t", decimal_comma))


def as_plain_text(text: str) -> str:
    """XlsxWriter would pass a text that looks like its own rich text into the file unescaped."""
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text


def _lines(results: Results, separator: str, decimal_comma: bool) -> Iterator[str]:
    quoted = (
        '"' + name.replace('"', '""') + '"' if re.search(r'[,;"]', name) else name
        for name in (inert(column.name) for column in results)
    )
    yield separator.join(quoted) + "\n"
    frame = _frame(results, label=inert)
    for index, column in enumerate(results):
        if column.is_date:
            dates = frame[str(index)]
            whole_days, whole_seconds = ((dates.dt.truncate(unit) == dates).all() for unit in ("1d", "1s"))
            time = "" if whole_days else " %H:%M:%S" + ("" if whole_seconds else "%.f")
            frame = frame.with_columns(dates.dt.to_string("%Y-%m-%d" + time))
    for rows in chunks(len(frame)):
        yield frame[rows].write_csv(include_header=False, separator=separator, decimal_comma=decimal_comma)


def _frame(results: Results, label: Callable[[str], str]) -> "polars.DataFrame":
    """Columns go by position, since names may repeat. `label` writes each text."""
    import polars

    def series(column: Column) -> polars.Series:
        if column.is_date:
            return polars.Series(column.to_dates(column.values))
        values = polars.Series(np.where(np.isfinite(column.values), column.values, np.nan), nan_to_null=True)
        if column.categories is None:
            return values
        return polars.Series(list(map(label, column.categories)), dtype=polars.String).gather(values.cast(polars.Int64))

    return polars.DataFrame({str(index): series(column) for index, column in enumerate(results)})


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
        raise FileError(f"Cannot build the workbook: {error}.") from None
    write_bytes(path, content.getvalue())


def _write_sheet(path: Path, results: Results) -> None:
    _require_spreadsheet_size(results)
    frame = _frame(results, label=as_plain_text)
    with new_workbook(path, is_large=True) as book:
        sheet = book.add_worksheet("regapp")
        sheet.set_column(0, frame.width - 1, 19)
        for index, name in enumerate(column.name for column in results):
            sheet.write_string(0, index, as_plain_text(name), book.add_format({"bold": True}))
        for rows in chunks(len(frame), 1000):
            for number, row in enumerate(frame[rows].rows(), rows.start + 1):
                # Spreadsheets have no dates before 1900.
                cells = [str(each) if getattr(each, "year", 1900) < 1900 else each for each in row]
                for index, cell in enumerate(cells):
                    # Any other way, a text such as {=A1} would become a formula.
                    write = sheet.write_string if isinstance(cell, str) else sheet.write
                    write(number, index, cell)


def _require_spreadsheet_size(results: Results) -> None:
    if (rows := len(results[0].values)) > MOST_SPREADSHEET_ROWS:
        raise FileError(f"{rows:,} rows are more than a spreadsheet's {MOST_SPREADSHEET_ROWS:,}. Save a CSV instead.")
