"""Words the question about a column that the file allows to be read in more than one way."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regapp.files.reading.body import Body
from regapp.files.reading.options import ReadOptions
from regapp.files.reading.shapes import NUMBER
from regapp.files.reading.table import Doubt, lines_of
from regapp.files.reading.tally import Reading

# What the example would mean, the command's option for that, and the same as ReadOptions.
_Choice = tuple[str, str, ReadOptions]


def find_doubt(body: Body, index: int, readings: Sequence[Reading], column: str) -> Doubt | None:
    """`column` names the column and its file."""
    tally = body.tallies[index]
    options = tally.options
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
    place = f"In {column}, line {lines_of(np.array([row]), body.other_lines)[0]},"
    remedies = " or ".join(f"{option} for {meaning}" for meaning, option, _ in choices)
    return Doubt(
        index,
        f"{place} '{cell}' could be read in more than one way: use {remedies}.",
        f"{place} does '{cell}' mean {' or '.join(meaning for meaning, _, _ in choices)}?",
        tuple((meaning, settled) for meaning, _, settled in choices),
    )


def _choice(reading: Reading, value: float, options: ReadOptions) -> _Choice:
    style = reading.style
    if reading.kind == NUMBER:
        mark = "point" if style == "." else "comma"
        return f"{value:.15g} (decimal {mark})", f"--decimal {style}", replace(options, decimal=style)
    date = np.datetime64(int(value), "us").item()
    return f"{date.day} {date:%B %Y}", f"--date-order {style}", replace(options, date_order=style)
