"""Cuts a block of lines into a table's columns, with one row for each line."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from regapp.arrays import Mask
from regapp.files.reading.cells.numbers import has_decimal_point
from regapp.files.reading.options import BLANKS
from regapp.files.reading.tables.layout import Layout
from regapp.files.reading.text.decoding import count_lines
from regapp.files.reading.text.fields import lines_in, place, split_lines, tidy

# For each column, the decimal mark by which to read it straight to numbers: "" for integers, None for text.
Marks = Sequence[str | None]
# The columns, and the rows in which a number seems to be cut in two by its comma.
Cut = tuple[pl.DataFrame, Mask]

_TYPES = {None: pl.String, "": pl.Int64, ".": pl.Float64, ",": pl.Float64}


def cut(block: bytes, layout: Layout, marks: Marks) -> Cut:
    """By the quickest way that the lines allow; any column may come as text."""
    if layout.separator.isascii() and layout.usual_width == len(layout.kinds):
        for attempt in dict.fromkeys([tuple(marks), (None,) * len(marks)]):
            frame = _cut_regular(block, layout.separator, attempt)
            if frame is not None:
                return frame, np.zeros(frame.height, bool)
    return _cut_any(block, layout)


def _cut_regular(block: bytes, separator: str, marks: Marks) -> pl.DataFrame | None:
    """None unless every line is in order."""
    # With a decimal comma polars still takes a point for one, and would read 1.234 as 1,234.
    decimal_comma = "," in marks and b"." not in block
    types = [_TYPES[None if mark == ("." if decimal_comma else ",") else mark] for mark in marks]
    # Separators at the ends of lines need a spare column.
    spare = max(block[: block.find(b"\n")].count(separator.encode()) + 1 - len(marks), 0)
    schema = {str(index): each for index, each in enumerate(types + [pl.String] * spare)}
    quoted = b'"' in block
    try:
        frame = pl.read_csv(
            block,
            has_header=False,
            separator=separator,
            quote_char='"' if quoted else None,
            schema=schema,
            decimal_comma=decimal_comma,
            missing_columns="insert",
        )
    except (pl.exceptions.PolarsError, OSError):
        return None
    columns = frame.get_columns()
    if frame.height != count_lines(block) or any(each.count() for each in columns[len(marks) :]):
        return None
    if separator == BLANKS and (b"\t" in block or any(each.has_nulls() for each in columns[: len(marks)])):
        return None
    frame = pl.DataFrame(columns[: len(marks)])
    if pl.String not in types:
        return frame
    # polars leaves quotes that follow a blank.
    return frame.with_columns(tidy(pl.col(pl.String), quoted=quoted and b' "' in block))


def _cut_any(block: bytes, layout: Layout) -> Cut:
    lines = lines_in(block)
    cells = split_lines(lines, layout.separator)
    width = len(layout.kinds)
    if layout.spans:
        lengths = cells.list.len()
        odd = ((lengths != len(layout.spans)) & (lengths > 0)).arg_true()
        if len(odd):
            placed = pl.Series(["\t".join(place(line, layout.spans)) for line in lines.gather(odd)])
            cells = cells.list.join("\t").scatter(odd, placed).str.split("\t")
    columns = [pl.first().list.get(index, null_on_oob=True).alias(str(index)) for index in range(width + 1)]
    frame = cells.to_frame().select(columns).select(tidy(pl.all(), quoted=b'"' in block).name.keep())
    return frame.drop(str(width)), _split_numbers(frame, layout)


def _split_numbers(frame: pl.DataFrame, layout: Layout) -> Mask:
    """Rows with a cell too many, in which 1,234.5, or 2,5 among decimals, seems to have lost its quotes."""
    surplus = frame.to_series(layout.usual_width).is_not_null()
    if layout.separator != "," or not surplus.any():
        return np.zeros(frame.height, bool)
    signs = [pl.lit(False)]
    # One extra cell among whole numbers may be a stray; several are more likely decimals.
    recurs = surplus.sum() > 1 and not has_decimal_point(layout.sample)
    for index in layout.core:
        fractional = sum("." in "".join(row[index : index + 1]) for row in layout.sample) * 2 > len(layout.sample)
        pattern = r"^-?(?:\d{1,3},\d{3}(?:\.\d+)?" + (r"|\d+,\d+)$" if fractional or recurs else ")$")
        signs.append((pl.nth(index) + "," + pl.nth(index + 1)).str.contains(pattern))
    return frame.select(pl.any_horizontal(signs).fill_null(False) & surplus).to_series().to_numpy()
