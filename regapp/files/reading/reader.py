"""Runs the steps of reading in order, for a file, a sheet or pasted text."""

import io
import stat
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import polars as pl

from regapp.data.read_options import ReadOptions
from regapp.files.reading.body import Body
from regapp.files.reading.columns.assembly import assemble
from regapp.files.reading.options import check_options
from regapp.files.reading.refusals import NoTableError, UnreadableError, check_size, refusing
from regapp.files.reading.table import Table
from regapp.files.reading.tables.layout import find_layout, find_separator
from regapp.files.reading.text.decoding import detect_encoding, text_blocks
from regapp.files.reading.text.fields import as_blocks, lines_in, split_lines, tidy
from regapp.files.reading.text.repairs import mender_for
from regapp.files.reading.text.workbook import Workbook, is_workbook

_PILOT_BYTES = 4096


def read_file(path: Path, options: ReadOptions, *, preview: bool) -> Table:
    source = path.name or str(path)
    with refusing(source):
        check_options(options)
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("it is a folder" if stat.S_ISDIR(status.st_mode) else "it is not a regular file")
        check_size(size=status.st_size)
        with path.open("rb") as stream:
            if is_workbook(stream.peek()):
                return _read_workbook(Workbook(path), source, options, preview=preview)
            if options.sheet is not None:
                raise UnreadableError(f"it is not a workbook, so it has no sheet {options.sheet!r}")
            encoding = detect_encoding(stream) if options.encoding is None else options.encoding
            blocks = text_blocks(stream, status.st_size, encoding)
            table = _read_blocks(islice(blocks, 1 if preview else None), source, options)
    return replace(table, options=replace(table.options, encoding=encoding))


def read_pasted(text: str, options: ReadOptions) -> Table:
    source = "the pasted text"
    with refusing(source):
        check_options(options)
        encoded = text.encode(errors="replace")
        return _read_blocks(text_blocks(io.BytesIO(encoded), len(encoded), "utf-8"), source, options)


def _read_workbook(workbook: Workbook, source: str, options: ReadOptions, *, preview: bool) -> Table:
    sheets = workbook.sheets
    if options.sheet is not None:
        named = [sheet for sheet in sheets if sheet.casefold() == str(options.sheet).casefold()]
        if not named:
            raise UnreadableError(f"it has no sheet {options.sheet!r}; its sheets are {', '.join(sheets)}")
        sheets = (named[0],)
    tables = []
    for sheet in sheets:
        try:
            blocks = workbook.blocks(sheet, options.decimal, preview=preview)
            table = _read_blocks(blocks, source, replace(options, sheet=sheet), separator="\t")
        except NoTableError:
            continue
        tables.append(table)
        # A cover sheet with a date or a version on it is a table only for want of a better one.
        if (
            sheet not in workbook.hidden
            and len(table.columns[0].values) > 2
            and table.default_xy()[0] < table.default_xy()[1]
        ):
            break
    else:
        if not tables:
            where = "none of its sheets holds" if options.sheet is None else f"its sheet {sheets[0]!r} holds no"
            raise NoTableError(f"{where} rows of numbers or dates")
        table = max(tables, key=lambda each: (each.options.sheet not in workbook.hidden, len(each.columns[0].values)))
    return replace(table, sheets=workbook.sheets, options=replace(table.options, separator=None))


def _read_blocks(blocks: Iterator[bytes], source: str, options: ReadOptions, separator: str | None = None) -> Table:
    """`separator` is that of text which this package wrote itself."""
    head = next(blocks, b"")
    if not head.strip():
        raise NoTableError("it is empty")
    mend = mender_for(head)
    head, blocks = mend(head), map(mend, blocks)
    lines = lines_in(head)
    cutting = replace(options, separator=separator or options.separator)
    if options.transpose:
        written = find_separator(lines, cutting)
        blocks = as_blocks(_transposed(chain([head], blocks), written))
        head = next(blocks)
        lines, cutting = lines_in(head), replace(options, separator="\t")
    layout = find_layout(lines, cutting)
    first_row = layout.header.first_row
    body = Body(layout, options, lines.head(first_row))
    body.read(filter(None, chain(_first_blocks(head, first_row), blocks)))
    table = assemble(body, source, options)
    return replace(table, options=replace(table.options, separator=written)) if options.transpose else table


def _first_blocks(head: bytes, first_row: int) -> list[bytes]:
    """The head from the table's first row on. If it is long, a few lines go ahead to show the formats."""
    rows = head.split(b"\n", first_row)[-1]
    end = rows.find(b"\n", _PILOT_BYTES) + 1 if len(rows) > 32 * _PILOT_BYTES else 0
    return [rows[:end], rows[end:]]


def _transposed(blocks: Iterator[bytes], separator: str) -> list[pl.Series]:
    """A column for each line that is a series, which titles and notes are too short to be."""
    series: list[pl.Series] = []
    for block in blocks:
        rows = split_lines(lines_in(block), separator).list.eval(tidy(pl.element(), quoted=True))
        rows = rows.filter(rows.list.drop_nulls().list.len() > 1)
        check_size(columns=len(series) + len(rows))
        series += list(rows)
    if not series:
        raise NoTableError("none of its rows is a series of values")
    length = max(map(len, series))
    return [each.extend_constant(None, length - len(each)) for each in series if len(each) * 2 > length]
