"""Writes a workbook's sheet out as tab-separated text, for the one reader to take from there."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from pathlib import Path

import fastexcel
import polars as pl

from regapp.files.reading.refusals import NoTableError, UnreadableError, check_size
from regapp.files.reading.text.fields import as_blocks
from regapp.progress import checkpoint

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PREVIEW_ROWS = 2000
_MAX_CELLS = 100_000_000
_EXTENT = re.compile(r'<dimension ref="([A-Z]+\d+:([A-Z]+)(\d+))"')
_DAMAGE_ERRORS = (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
_DAMAGED = "it is damaged, protected by a password, or not a workbook (.xlsx, .xls or .ods)"


def is_workbook(start: bytes) -> bool:
    return start.startswith((_ZIP, _COMPOUND_FILE))


class Workbook:
    def __init__(self, path: Path) -> None:
        with _library_errors():
            if zipfile.is_zipfile(path):
                with zipfile.ZipFile(path) as archive:
                    check_size(size=sum(member.file_size for member in archive.infolist()))
                    _check_extents(archive)
            # From bytes, the library goes by content rather than by the file's extension.
            self._reader = fastexcel.read_excel(path.read_bytes())
        self.sheets = tuple(self._reader.sheet_names)
        # Known of a sheet only once it has been loaded.
        self.hidden: set[str] = set()

    def blocks(self, sheet: str, decimal: str | None, *, preview: bool) -> Iterator[bytes]:
        texts, first_column = self._load(sheet, "string", preview)
        if texts.is_empty():
            raise NoTableError
        check_size(columns=first_column + texts.width)
        # The library rounds numbers that it gives as text, so they are fetched again as they are.
        numbers, _ = self._load(sheet, "float", preview)
        cells = [pl.repeat("", texts.height, eager=True)] * first_column
        cells += [_cells(text, number, decimal) for text, number in zip(texts, numbers, strict=True)]
        return as_blocks(cells)

    def _load(self, sheet: str, dtype: fastexcel.DType, preview: bool) -> tuple[pl.DataFrame, int]:
        """The cells, and how many empty columns lie to their left."""
        checkpoint()
        rows = _PREVIEW_ROWS if preview else None
        with _library_errors():
            loaded = self._reader.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=rows, dtypes=dtype)
            if loaded.visible != "visible":
                self.hidden.add(sheet)
            return loaded.to_polars(), min((each.absolute_index for each in loaded.selected_columns), default=0)


def _check_extents(archive: zipfile.ZipFile) -> None:
    """The library lays a sheet out in full, so one distant cell could take all the memory there is."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            with archive.open(name) as sheet:
                extent = _EXTENT.search(sheet.read(4096).decode("latin-1"))
            if extent:
                width = reduce(lambda total, letter: total * 26 + int(letter, 36) - 9, extent[2], 0)
                if width * int(extent[3]) > _MAX_CELLS:
                    raise UnreadableError(f"a sheet spans {extent[1]}, more than the limit of {_MAX_CELLS:,} cells")


def _cells(texts: pl.Series, numbers: pl.Series, decimal: str | None) -> pl.Series:
    text, number = pl.col("text"), pl.col("number")
    # A fourth decimal keeps a true number from looking like a group of thousands.
    exact = number.cast(pl.String).str.strip_suffix(".0").str.replace(r"^(-?[1-9]\d{0,2}\.\d{3})$", "${1}0")
    is_number = number.is_not_null() & text.cast(pl.Float64, strict=False).is_not_null()
    other = text
    if texts.str.starts_with("1899-12-3").any():
        # Times and durations are stored as moments from the calendar's first day.
        date = text.str.head(10).str.to_date("%Y-%m-%d", strict=False)
        days = (date - pl.date(1899, 12, 31)).dt.total_days().clip(0)
        other = pl.when(days < 60).then(days.cast(pl.String) + " days" + text.str.slice(10)).otherwise(text)
    cell = pl.when(is_number).then(exact.str.replace(".", decimal or ".", literal=True)).otherwise(other)
    return pl.DataFrame({"text": texts, "number": numbers}).select(cell).to_series()


@contextmanager
def _library_errors() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A damaged file can make the library's Rust code panic, with a class that cannot be imported.
        if isinstance(error, _DAMAGE_ERRORS) or type(error).__name__ == "PanicException":
            raise UnreadableError(_DAMAGED) from error
        raise
