"""Finds the totals and statistics that close a table, where their labels stand in a column of text."""

from collections.abc import Sequence
from itertools import dropwhile, takewhile

import numpy as np
import polars as pl

from regapp.arrays import Floats, Ints, Mask
from regapp.files.reading.cells.tally import Parsed
from regapp.files.reading.tables.layout import Layout
from regapp.files.reading.vocabulary import is_bare_total, is_statistic, is_total

_MOST_CLOSING_ROWS = 12


def closing_totals(columns: Sequence[Parsed], keyed: Mask, layout: Layout) -> set[int]:
    """Their rows in the last block, of which those that are `keyed` have a value in the first column of values."""
    rows, found = np.flatnonzero(keyed), set[int]()
    numbers = [columns[index] for index in layout.core]
    for index, column in enumerate(columns):
        if index not in layout.core and column.cells.dtype == pl.String:
            found.update(_by_value(column.cells, rows, numbers))
            # To the right of the values, a word such as "average" may as well be a remark.
            if index < min(layout.core, default=0):
                found.update(_by_label(column.cells, rows))
    return found


def _by_value(labels: pl.Series, rows: Ints, numbers: Sequence[Parsed]) -> list[int]:
    """A Total or Mean that is one, and whatever follows it."""
    for position in range(max(len(rows) - _MOST_CLOSING_ROWS, 2), len(rows)):
        label, following = labels[int(rows[position])] or "", rows[position + 1 :].tolist()
        if is_total(label) and _is_lone(labels, label) and (is_bare_total(label) or not following):
            agree = [
                any(_sums_up(values[rows[position]], values[rows[:position]]) for values in column.values.values())
                for column in numbers
            ]
            is_borne_out = sum(agree) * 2 >= len(agree) if is_bare_total(label) else all(agree)
            if is_borne_out and all(_is_lone(labels, labels[row] or "") for row in following):
                return [int(rows[position]), *following]
    return []


def _by_label(labels: pl.Series, rows: Ints) -> list[int]:
    """The last rows, if each is plainly named as a summary, and the subtotals that lead to a total."""

    def is_summary(row: int) -> bool:
        label = labels[row] or ""
        return (is_bare_total(label) or is_statistic(label)) and _is_lone(labels, label)

    last = list(takewhile(is_summary, rows[::-1][:_MOST_CLOSING_ROWS].tolist()))[::-1]
    # SD and Se are also a state and an element, and Max alone is a person.
    closing = list(dropwhile(lambda row: len(labels[row]) < 3, last))
    if closing and not is_total(labels[closing[0]]) and (len(closing) == 1 or is_total(labels[closing[1]])):
        del closing[0]
    if any("total" in labels[row].lower() for row in closing):
        closing += (labels.str.contains(r"(?i)^total\b|\btotal$") & labels.is_unique()).arg_true().to_list()
    return closing


def _is_lone(labels: pl.Series, label: str) -> bool:
    """Among labels, a Total that recurs is a name like the others."""
    return (labels == label).sum() == 1


def _sums_up(value: float, above: Floats) -> bool:
    above = above[~np.isnan(above)]
    with np.errstate(all="ignore"):
        return bool(np.isclose(value, above.sum() / np.array([1, len(above)]), rtol=0.02, atol=0).any())
