"""Gives a workbook's sheet as columns of text."""

import io
import re
import zipfile
import zlib
from functools import cache
from typing import Any

import fastexcel
import numpy as np
import polars as pl

from regapp.files.reading.refusals import UnreadableError, check_size

_DAMAGE_ERRORS = (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
_FILLED_CELL = re.compile(rb'(?s)<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>.*?</c>')
_LIKE_THOUSANDS = r"^-?[1-9]\d{0,2}\.\d{3}$"
_ODS_TIME = re.compile(
    rb"""office:time-value=["'](-?)P(?:0+Y)?(?:0+M)?(?:(\d{1,9})D)?T?(?:(\d{1,9})H)?(?:(\d{1,9})M)?"""
    rb"""(?:(\d{1,12}(?:\.\d*)?)S)?["']"""
)
# Searching a larger sheet for stray cells would take longer than reading it.
_MAX_SEARCHED_BYTES = 20 * 1024**2
# A cell beyond so many empty rows or columns is no part of the table.
_FAR_ROWS, _FAR_COLUMNS = 10_000, 500
# A moment is a duration for sure if it falls in the calendar's first days, and may be one for some years.
_SURE_DURATION_DAYS, _MAX_DURATION_DAYS = 60, 10_000


def read_sheet(content: bytes, wanted: str | None, decimal: str | None) -> tuple[dict[str, Any], list[pl.Series]]:
    """The wanted sheet, or the first visible one with rows of values; and the sheet's name, all names and notes."""
    try:
        content, notes = _prepared(content)
        # From bytes, the library goes by content rather than by the file's extension.
        reader = fastexcel.read_excel(content)
        name, sheet = _choose_sheet(reader, wanted)
        texts = sheet.to_polars()
        empty_columns = min(each.absolute_index for each in sheet.selected_columns)
        check_size(rows=texts.height, columns=empty_columns + texts.width)
        # The library rounds numbers that it gives as text, so they are fetched again as they are.
        numbers = _load(reader, name, "float").to_polars()
        if any(column.str.contains(_LIKE_THOUSANDS).any() for column in texts):
            # The library would also make 1.5 of the text 1.500. Only true numbers have a truth value.
            flags = _load(reader, name, "boolean").to_polars()
            numbers = pl.DataFrame(
                number.set(flag.is_null() & text.str.contains(_LIKE_THOUSANDS), None)
                for text, number, flag in zip(texts, numbers, flags, strict=True)
            )
        columns = [
            _with_numbers(text, number, decimal)
            for text, number in zip(_with_durations(texts, reader, name), numbers, strict=True)
        ]
    except _DAMAGE_ERRORS as error:
        raise UnreadableError(
            "it is damaged, protected by a password, or not a workbook (.xlsx, .xls or .ods)"
        ) from error
    if wanted is None and len(reader.sheet_names) > 1:
        notes.append(f"This is the sheet '{name}', one of {len(reader.sheet_names)}.")
    facts = {"sheet": name, "sheets": reader.sheet_names, "notes": notes}
    return facts, [pl.repeat("", texts.height, eager=True)] * empty_columns + columns


def _load(reader: fastexcel.ExcelReader, name: str, dtype: fastexcel.DType) -> fastexcel.ExcelSheet:
    return reader.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)


def _choose_sheet(reader: fastexcel.ExcelReader, wanted: str | None) -> tuple[str, fastexcel.ExcelSheet]:
    names = [name for name in reader.sheet_names if wanted is None or name.casefold() == str(wanted).casefold()]
    if not names:
        raise UnreadableError(f"it has no sheet {wanted!r}; its sheets are {', '.join(reader.sheet_names)}")
    candidates = []
    for name in names:
        sheet = _load(reader, name, "string")
        if not sheet.height:
            continue
        values = sheet.to_polars().select(pl.sum_horizontal(pl.all().str.contains(r"^\W{0,2}\d"))).to_series()
        # A cover sheet with a date or a version on it is a table only for want of a better one.
        if sheet.visible == "visible" and (values > 1).sum() > 2:
            return name, sheet
        if values.sum():
            candidates.append((sheet.visible == "visible", values.sum(), name, sheet))
    if not candidates:
        where = "none of its sheets holds" if wanted is None else f"its sheet {names[0]!r} holds no"
        raise UnreadableError(f"{where} rows of numbers or dates")
    return max(candidates)[2:]


def _prepared(content: bytes) -> tuple[bytes, list[str]]:
    """The workbook without what the library cannot take, and a note for each sheet that lost cells."""
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content, []
    changed, notes = {}, []
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(size=sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            if member.filename.startswith("xl/worksheets/") and member.file_size < _MAX_SEARCHED_BYTES:
                xml, stray = _trimmed_sheet(archive.read(member))
                if stray:
                    changed[member.filename] = xml
                    notes.append(f"Cells far from all others, such as {stray}, were left out.")
            elif member.filename == "content.xml" and b"office:time-value" in (xml := archive.read(member)):
                changed[member.filename] = _ODS_TIME.sub(_time_as_text, xml)
        if not changed:
            return content, []
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as rewritten:
            for name in archive.namelist():
                rewritten.writestr(name, changed.get(name) or archive.read(name))
    return copy.getvalue(), notes


def _time_as_text(time: re.Match[bytes]) -> bytes:
    """In an .ods file, the library gives nothing for a duration that is negative or reaches 24 hours."""
    days, hours, minutes, seconds = (float(each or 0) for each in time.groups()[1:])
    whole, micros = divmod(round((((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1e6), 10**6)
    return b'office:string-value="%b%d:%02d:%02d.%06d"' % (time[1], whole // 3600, whole // 60 % 60, whole % 60, micros)


def _trimmed_sheet(xml: bytes) -> tuple[bytes, str]:
    """The sheet without its stray cells, and the reference of one of them if there are any.

    The library lays a sheet out in full, so that one distant cell could take all the memory there is.
    """
    cells = _FILLED_CELL.findall(xml)
    rows = np.array([int(row) for _, row in cells])
    columns = np.array([_column_number(letters) for letters, _ in cells])
    is_stray = np.zeros(len(cells), bool)
    for places, far in ((rows, _FAR_ROWS), (columns, _FAR_COLUMNS)):
        used = np.unique(places)
        for edge in used[:-1][np.diff(used) > far]:
            if np.mean(places > edge) <= 0.5:
                is_stray |= places > edge
    strays = {cells[index] for index in np.flatnonzero(is_stray)}
    if not strays:
        return xml, ""
    trimmed = _FILLED_CELL.sub(lambda cell: b"" if cell.groups() in strays else cell[0], xml)
    return trimmed, b"".join(min(strays)).decode()


@cache
def _column_number(letters: bytes) -> int:
    return _column_number(letters[:-1]) * 26 + letters[-1] - ord("A") + 1 if letters else 0


def _with_durations(texts: pl.DataFrame, reader: fastexcel.ExcelReader, name: str) -> list[pl.Series]:
    """As text, the library gives a time or a duration as a moment from the calendar's first day."""
    columns = texts.get_columns()
    if not any(column.str.contains(r"^(?:1899|19[0-3]\d)-\d\d-\d\d ").any() for column in columns):
        return columns
    for index, durations in enumerate(_load(reader, name, "duration").to_polars()):
        days = durations.dt.total_days()
        is_duration = days < _SURE_DURATION_DAYS
        longest = days.arg_max()
        if longest is not None and _SURE_DURATION_DAYS <= days[longest] < _MAX_DURATION_DAYS:
            # Only a row loaded alone shows each cell's own type.
            row = reader.load_sheet(name, header_row=None, skip_rows=longest, n_rows=1).to_polars()
            is_duration = days.is_not_null() & (row.dtypes[index] == pl.Duration)
        micros = durations.dt.total_microseconds()
        signs = (micros < 0).replace_strict({True: "-", False: ""})
        clock = micros.abs().cast(pl.Datetime("us")).dt.to_string(" days %H:%M:%S%.f")
        spelled = signs + days.abs().cast(pl.String) + clock
        columns[index] = spelled.zip_with(is_duration.fill_null(False), columns[index])
    return columns


def _with_numbers(texts: pl.Series, numbers: pl.Series, decimal: str | None) -> pl.Series:
    # A fourth decimal keeps a true number from looking like a group of thousands.
    exact = numbers.cast(pl.String).str.strip_suffix(".0").str.replace(_LIKE_THOUSANDS, "${0}0")
    is_number = numbers.is_not_null() & texts.cast(pl.Float64, strict=False).is_not_null()
    return exact.str.replace(".", decimal or ".", literal=True).zip_with(is_number, texts)
