"""Cuts the data rows into cells, and gathers each column in a ColumnTally."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import polars as pl

from regapp.arrays import Ints, Mask
from regapp.data.read_options import BLANKS
from regapp.files.reading.cells.numbers import has_decimal_point
from regapp.files.reading.cells.tally import ColumnTally
from regapp.files.reading.tables.layout import TableLayout
from regapp.files.reading.tables.shapes import TEXT, value_columns
from regapp.files.reading.text.decoding import Text
from regapp.files.reading.text.fields import cell_at, lines_in, place, split_lines, tidy
from regapp.progress import checkpoint

# For each column, the decimal mark by which to read it straight to numbers: "" for integers, None for text.
Marks = dict[int | None, str | None]
# The columns, and the rows whose cells may have shifted.
Cut = tuple[pl.DataFrame, Mask]

_TYPES = {None: pl.String, "": pl.Int64, ".": pl.Float64, ",": pl.Float64}
_PILOT_BYTES = 4096


def tally_rows(text: Text, layout: TableLayout, tallies: Sequence[ColumnTally], sources: Sequence[int | None]) -> Ints:
    """Adds the table's column sources[i] to tallies[i], and returns the rows whose cells may have shifted."""
    shifted: list[int] = []

    def add(cutting: Future[Cut], marks: Marks) -> None:
        frame, is_shifted = cutting.result()
        shifted.extend((tallies[0].rows + np.flatnonzero(is_shifted)).tolist())
        absent = pl.repeat(None, frame.height, dtype=pl.String, eager=True) if None in sources else pl.Series()
        for tally, source in zip(tallies, sources, strict=True):
            checkpoint()
            tally.add(absent if source is None else frame.to_series(source), marks.get(source))

    # polars cuts one block on another thread while this one tallies the last.
    with ThreadPoolExecutor(1) as cutter:
        waiting: list[tuple[Future[Cut], Marks]] = []
        for block in _with_pilot(text.take(layout.rows)):
            if waiting and not tallies[0].rows:
                add(*waiting.pop())
            commas = layout.separator == "," and b'"' not in block
            marks = {
                source: tally.plain_mark(unquoted_commas=commas) for tally, source in zip(tallies, sources, strict=True)
            }
            waiting.append((cutter.submit(_cut, block, layout, marks), marks))
            if len(waiting) > 1:
                add(*waiting.pop(0))
        add(*waiting.pop())
    return np.array(shifted, np.int64)


def _cut(block: bytes, layout: TableLayout, marks: Marks) -> Cut:
    """By the quickest way that the lines allow; any column may come as text."""
    width = len(layout.kinds)
    for attempt in dict.fromkeys([tuple(map(marks.get, range(width))), (None,) * width]):
        if (frame := _cut_regular(block, layout, attempt)) is not None:
            return frame, np.zeros(0, bool)
    return _cut_any(block, layout)


def _with_pilot(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """If the first block is long, a few lines go ahead to show the formats, by which the rest is cut quickly."""
    first = next(blocks)
    end = first.find(b"\n", _PILOT_BYTES) + 1 if len(first) > 32 * _PILOT_BYTES else 0
    yield from filter(None, (first[:end], first[end:]))
    yield from blocks


def _cut_regular(block: bytes, layout: TableLayout, marks: Sequence[str | None]) -> pl.DataFrame | None:
    """By polars' own reader; None unless every line is in order."""
    separator = layout.separator
    if not separator.isascii() or layout.usual_width != len(marks):
        return None
    # With a decimal comma polars still takes a point for one, and would read 1.234 as 1,234.
    decimal_comma = "," in marks and b"." not in block
    types = [_TYPES[None if mark == ("." if decimal_comma else ",") else mark] for mark in marks]
    # Separators at the ends of lines need spare columns.
    spare = max(block[: block.find(b"\n")].count(separator.encode()) + 1 - len(marks), 0)
    schema = {str(index): each for index, each in enumerate(types + [pl.String] * spare)}
    quote = '"' if b'"' in block else None
    try:
        frame = pl.read_csv(
            block, has_header=False, separator=separator, quote_char=quote, schema=schema, decimal_comma=decimal_comma
        )
    except (pl.exceptions.PolarsError, OSError):
        return None
    columns = frame.get_columns()
    if (quote and frame.height != block.count(b"\n")) or any(each.count() for each in columns[len(marks) :]):
        return None
    if separator == BLANKS and (b"\t" in block or any(each.has_nulls() for each in columns[: len(marks)])):
        return None
    frame = pl.DataFrame(columns[: len(marks)])
    if pl.String not in types:
        return frame
    # polars leaves quotes that follow a blank.
    return frame.with_columns(tidy(pl.col(pl.String), quoted=quote is not None and b' "' in block))


def _cut_any(block: bytes, layout: TableLayout) -> Cut:
    lines = lines_in(block)
    cells = split_lines(lines, layout.separator)
    width, lengths = len(layout.kinds), cells.list.len()
    if layout.spans and len(odd := (lengths != len(layout.spans)).arg_true()):
        placed = pl.Series(["\t".join(place(line, layout.spans)) for line in lines.gather(odd)])
        cells = cells.list.join("\t").scatter(odd, placed).str.split("\t")
    columns = [pl.first().list.get(index, null_on_oob=True).alias(str(index)) for index in range(width + 1)]
    frame = cells.to_frame().select(columns).select(tidy(pl.all(), quoted=b'"' in block).name.keep())
    shifted = _split_numbers(frame, layout)
    if layout.separator == BLANKS and not layout.spans and layout.kinds[0] == TEXT:
        # A label of two words moves every value on by one.
        shifted = (lengths != layout.usual_width).to_numpy()
    return frame.drop(str(width)), shifted


def _split_numbers(frame: pl.DataFrame, layout: TableLayout) -> Mask:
    """Rows with a cell too many, in which 1,234.5, or 2,5 among decimals, seems to have lost its quotes."""
    surplus = frame.to_series(layout.usual_width).is_not_null()
    if layout.separator != "," or not surplus.any():
        return np.zeros(frame.height, bool)
    signs = [pl.lit(False)]
    # One extra cell among whole numbers may be a stray; several are more likely decimals.
    recurs = surplus.sum() > 1 and not has_decimal_point(layout.sample)
    for index in value_columns(layout.kinds):
        fractional = sum("." in cell_at(row, index) for row in layout.sample) * 2 > len(layout.sample)
        pattern = r"^-?(?:\d{1,3},\d{3}(?:\.\d+)?" + (r"|\d+,\d+)$" if fractional or recurs else ")$")
        signs.append((pl.nth(index) + "," + pl.nth(index + 1)).str.contains(pattern))
    return frame.select(pl.any_horizontal(signs).fill_null(False) & surplus).to_series().to_numpy()
