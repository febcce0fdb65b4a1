"""Turns a file whose rows are series into one whose columns are."""

from dataclasses import replace

import polars as pl

from regapp.files.reading.refusals import UnreadableError, check_size
from regapp.files.reading.text.blocks import Blocks
from regapp.files.reading.text.decoding import Text
from regapp.files.reading.text.fields import as_blocks, lines_in, split_lines, tidy


def transposed(text: Text, separator: str, *, stacked: bool) -> Text:
    """`stacked` puts the series end to end against the first row, with a column that names each."""
    series: list[pl.Series] = []
    for block in text.blocks:
        rows = split_lines(lines_in(block), separator).list.eval(tidy(pl.element(), quoted=True))
        rows = rows.filter(rows.list.drop_nulls().list.len() > 1)
        check_size(columns=len(series) + len(rows))
        series += list(rows)
    # Titles and notes are too short to be series.
    length = max((each.is_not_null().arg_true()[-1] + 1 for each in series), default=0)
    series = [each.extend_constant(None, length).head(length) for each in series if len(each) * 2 > length]
    if not series:
        raise UnreadableError("none of its rows is a series of values")
    stacked = stacked and len(series) > 1
    if stacked:
        x, *ys = series
        first = max(x.str.contains(r"^\W?\d").arg_max() or 0, 1)
        names = [pl.repeat(y[0] or "", length - first, eager=True) for y in ys]
        series = [
            pl.concat([x.head(1) if first == 1 else pl.Series(["x"]), *[x[first:]] * len(ys)]),
            pl.concat([pl.Series(["Value"]), *(y[first:] for y in ys)]),
            pl.concat([pl.Series(["Series"]), *names]),
        ]
    blocks = Blocks(as_blocks(series))
    return replace(text, blocks=blocks, separator="\t", is_unfinished=False, series_column=2 if stacked else None)
