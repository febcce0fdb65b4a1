"""Words the question about a column that the file allows to be read in more than one way."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regapp.data.read_options import ReadOptions
from regapp.files.reading.body import Body
from regapp.files.reading.cells.tally import CellFormat
from regapp.files.reading.table import Doubt, lines_of
from regapp.files.reading.tables.layout import Layout
from regapp.files.reading.tables.shapes import NUMBER

# What the example would mean, the command's option for that, and the same as ReadOptions.
_Choice = tuple[str, str, ReadOptions]


def find_doubt(body: Body, index: int, readings: Sequence[CellFormat], name: str, source: str) -> Doubt | None:
    tally = body.tallies[index]
    options = tally.options
    if body.layout.cut_row:
        return _cut_numbers(body.layout, index, source, options)
    if _may_run_across(body):
        return _rows_or_columns(body.layout, index, source, options)
    if body.layout.comma_in_doubt:
        row, cell = 0, body.layout.sample[0][0]
        choices = [
            ("two columns", "--separator ,", replace(options, separator=",")),
            (f"the number {cell.replace(',', '.')}", "--decimal ,", replace(options, decimal=",")),
        ]
    elif len(readings) > 1:
        row, cell = next(example for pair, example in tally.examples.items() if pair <= set(readings))
        meanings = {reading: tally.values(reading)[row] for reading in readings}
        choices = [_choice(each, value, options) for each, value in meanings.items() if not np.isnan(value)]
    else:
        return None
    place = f"In column '{name}' of {source}, line {lines_of(np.array([row]), body.other_lines)[0]},"
    remedies = " or ".join(f"{option} for {meaning}" for meaning, option, _ in choices)
    return Doubt(
        f"{place} '{cell}' could be read in more than one way: use {remedies}.",
        f"{place} does '{cell}' mean {' or '.join(meaning for meaning, _, _ in choices)}?",
        tuple((meaning, settled) for meaning, _, settled in choices),
    )


def _cut_numbers(layout: Layout, index: int, source: str, options: ReadOptions) -> Doubt:
    mark, option = ("comma", ",") if layout.separator == "," else ("blank", "' '")
    cause = (
        f"In {source}, rows such as '{layout.separator.join(layout.cut_row)[:60]}' have more cells than the header, "
        f"as if {mark}s stood inside numbers too. If they do, save the file with semicolons"
    )
    choices = ((f"Every {mark} starts a column", replace(options, separator=layout.separator)),)
    return Doubt(f"{cause}; if not, use --separator {option}", f"{cause}.", choices)


def _may_run_across(body: Body) -> bool:
    """Whether a few long rows each start with a name, and no header names the columns."""
    layout, options = body.layout, body.tallies[0].options
    is_open = options.header_row is None and not options.transpose and layout.header.line is None
    is_wide = len(layout.core) == len(layout.kinds) - 1 > max(3, body.rows) and 0 not in layout.core
    return is_open and is_wide and len({row[0] for row in layout.sample}) == len(layout.sample) > 1


def _rows_or_columns(layout: Layout, index: int, source: str, options: ReadOptions) -> Doubt:
    cause = f"In {source}, each row starts with a name, such as '{layout.sample[0][0][:60]}', and no column has one"
    return Doubt(
        f"{cause}: use --transpose if each row is a series, or --header-row 0 if each is a point.",
        f"{cause}. What is a row?",
        (("A series", replace(options, transpose=True)), ("A point", replace(options, header_row=0))),
    )


def _choice(reading: CellFormat, value: float, options: ReadOptions) -> _Choice:
    style = reading.style
    if reading.kind == NUMBER:
        mark = "point" if style == "." else "comma"
        return f"{value:.15g} (decimal {mark})", f"--decimal {style}", replace(options, decimal=style)
    date = np.datetime64(int(value), "us").item()
    return f"{date.day} {date:%B %Y}", f"--date-order {style}", replace(options, date_order=style)
