"""Finds the totals and statistics that close a table, where their labels stand in a column of text."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np
import polars as pl

from regapp.arrays import Mask
from regapp.files.reading.layout import Layout
from regapp.files.reading.vocabulary import is_statistic, is_total

_MOST_CLOSING_ROWS = 12


def closing_totals(columns: Sequence[pl.Series], keyed: Mask, layout: Layout) -> set[int]:
    """Their rows in the last block, of which those that are `keyed` have a value in the first column of values."""
    rows: set[int] = set()
    for index, cells in enumerate(columns):
        if index not in layout.core and cells.dtype == pl.String:
            rows.update(_labelled(cells, keyed, is_remark=index > min(layout.core, default=0)))
    return rows


def _labelled(labels: pl.Series, keyed: Mask, *, is_remark: bool) -> Iterator[int]:
    def is_summary(row: int) -> bool:
        label = labels[row] or ""
        # Among labels, a Total that recurs is a name like the others.
        is_lone = (is_total(label) or is_statistic(label)) and (labels == label).sum() == 1
        return is_lone and not (is_remark and len(label.split()) > 2)

    closing = list(takewhile(is_summary, np.flatnonzero(keyed)[::-1][:_MOST_CLOSING_ROWS].tolist()))
    # Max and SD are also a person and a state, unless another statistic follows.
    if closing and not is_total(labels[closing[-1]]) and (len(closing) == 1 or is_total(labels[closing[-2]])):
        closing.pop()
    are_codes = all(len(labels[row]) < 3 for row in closing)
    if are_codes or (is_remark and labels.filter(keyed).count() > len(closing) + np.count_nonzero(keyed) / 2):
        return
    yield from closing
    if not is_remark:
        subtotals = labels.str.contains(r"(?i)^total\b|\btotal$") & labels.is_unique()
        yield from subtotals.arg_true().to_list()
