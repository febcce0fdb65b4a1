"""Runs the stages of reading in order, for a file or for pasted text."""

import gzip
import io
import stat
from dataclasses import replace
from pathlib import Path
from typing import IO, cast

import numpy as np

from regapp.data.read_options import ALL_TABLES, ReadOptions
from regapp.files.reading.columns.assembly import assemble
from regapp.files.reading.refusals import UnreadableError, check_options, check_size, refusing
from regapp.files.reading.table import Table
from regapp.files.reading.tables.listing import list_tables
from regapp.files.reading.tables.selection import chosen_tables, select
from regapp.files.reading.tables.shapes import find_separator, shape_of, value_columns
from regapp.files.reading.tables.wrapping import unwrapped
from regapp.files.reading.text import signatures
from regapp.files.reading.text.blocks import Blocks
from regapp.files.reading.text.conversion import convert
from regapp.files.reading.text.decoding import Text, decode, detect_encoding
from regapp.files.reading.text.labelled_lines import is_labelled, labels_as_columns
from regapp.files.reading.text.repairs import repair_for
from regapp.files.reading.text.transposition import transposed

# What the format and the encoding are judged on.
_START_BYTES = 1024**2
_PREVIEW_BLOCKS = 4


def read_file(path: Path, options: ReadOptions, *, preview: bool) -> Table:
    source = path.name or str(path)
    with refusing(source):
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("it is a folder" if stat.S_ISDIR(status.st_mode) else "it is not a regular file")
        check_size(size=status.st_size)
        with path.open("rb") as file, gzip.GzipFile(fileobj=file) as unpacked:
            stream = cast(IO[bytes], unpacked) if file.peek().startswith(signatures.GZIP) else file
            text, found = _read_text(stream, status.st_size, options, preview=preview)
            return _read_table(text, source, found, preview=preview)


def read_pasted(content: str, options: ReadOptions) -> Table:
    source, encoded = "the pasted text", content.encode(errors="replace")
    with refusing(source):
        text, found = _read_text(io.BytesIO(encoded), len(encoded), replace(options, encoding="utf-8"), preview=False)
        text = replace(text, is_unfinished=False, encoding=options.encoding)
        return _read_table(text, source, replace(found, encoding=options.encoding), preview=False)


def _read_text(stream: IO[bytes], size: int, options: ReadOptions, *, preview: bool) -> tuple[Text, ReadOptions]:
    """The text, and the options with the sheet that gave it."""
    check_options(options)
    start = stream.read(_START_BYTES)
    stream.seek(0)
    kind = signatures.converted_format(start)
    if options.sheet is not None and kind != signatures.WORKBOOK:
        raise UnreadableError(f"it is not a workbook, so it has no sheet {options.sheet!r}")
    if kind == signatures.WORKBOOK:
        text, sheet = convert(stream, kind, options.sheet, options.decimal)
        return text, replace(options, sheet=sheet)
    if kind and not (kind == signatures.JSON and options.separator):
        return convert(stream, kind, None, None)[0], replace(options, decimal=".")

    encoding = options.encoding or detect_encoding(start)
    is_start_enough = preview and not (options.table or options.header_row or options.transpose or options.wrapped)
    text = decode(stream, size, encoding, _PREVIEW_BLOCKS if is_start_enough else None)
    if not any(map(bytes.strip, text.blocks)):
        raise UnreadableError("it is empty")
    signatures.refuse_other_text(text.blocks[0], text.blocks[-1])
    if repair := repair_for(text.blocks[0]):
        text.blocks = Blocks(map(repair, text.blocks))
    if not options.separator and not options.header_row and is_labelled(text.sample()):
        text = labels_as_columns(text)
    text.encoding = encoding
    return text, options


# Values near the limits of a double overflow in the checks on them, which then simply fail.
@np.errstate(all="ignore")
def _read_table(text: Text, source: str, options: ReadOptions, *, preview: bool) -> Table:
    if not len(text):
        raise UnreadableError("it holds no table")
    # The table is found by `finding`, and read by `options`, which are those that the user is shown.
    finding = options
    if options.transpose:
        separator = text.separator or options.separator or find_separator(text.sample())
        options = options if text.separator else replace(options, separator=separator)
        text = transposed(text, separator, stacked=options.table == ALL_TABLES)
        if options.header_row is None and not value_columns(shape_of(text.lines([0])[0], "\t")):
            # The first column holds the names, where a file has several of text.
            finding = replace(options, header_row=1)
    listing, choosing = list_tables(text, finding), options
    # Which table is meant has to be asked first.
    if options.wrapped and (listing.is_plain or options.table):
        table, *others = chosen_tables(listing, options)[0]
        if others:
            raise UnreadableError("a wrapped series is read from one table, not from all")
        text, choosing = unwrapped(text, table), ReadOptions(separator=table.separator, header_row=0)
        listing = list_tables(text, choosing)
    return assemble(text, listing, select(text, listing, choosing, preview=preview), source, options)
