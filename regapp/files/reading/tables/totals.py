"""Finds the last rows that are no data: totals labelled in a column of text, and a line that was cut short."""

import re
from collections import Counter

import numpy as np

from regapp.files.reading.cells.tally import likeliest_values
from regapp.files.reading.tables.shapes import TEXT, value_columns
from regapp.files.reading.text.fields import cell_at
from regapp.files.reading.vocabulary import NUMBER, is_bare_total, is_statistic, is_total

MAX_CLOSING_ROWS = 12


def has_summary(rows: list[list[str]]) -> bool:
    return any(is_total(cell) or is_statistic(cell) for row in rows for cell in row if cell[:1].isalpha())


def closing_totals(rows: list[list[str]], kinds: str) -> list[int]:
    """The positions of a closing total or statistic, of the rows after it, and of the subtotals that lead to it."""
    columns = value_columns(kinds)
    for index in [index for index, kind in enumerate(kinds) if kind == TEXT]:
        labels = [cell_at(row, index) for row in rows]
        times = Counter(labels)
        for position in range(max(len(rows) - MAX_CLOSING_ROWS, 2), len(rows)):
            label, closing = labels[position], labels[position:]
            # Among labels, a Total that recurs is a name like the others.
            if any(times[each] > 1 for each in closing):
                continue
            # To the right of the values, a word such as "average" may as well be a remark.
            is_named = index < min(columns, default=0) and _are_summaries(closing)
            is_claimed = is_bare_total(label) or (is_total(label) and len(closing) == 1)
            if is_named or (is_claimed and _sums_up(rows[: position + 1], columns, is_bare_total(label))):
                subtotals = (re.search(r"(?i)^(?:sub.?)?total\b|\btotal$", each) for each in labels[:position])
                earlier = [row for row, found in enumerate(subtotals) if found and "total" in label.lower()]
                return [*earlier, *range(position, len(rows))]
    return []


def _are_summaries(labels: list[str]) -> bool:
    # SD and Se are also a state and an element, and Max alone is a person.
    is_plain = is_total(labels[0]) or (len(labels[0]) > 2 and len(labels) > 1 and not is_total(labels[1]))
    return is_plain and all(is_bare_total(label) or is_statistic(label) for label in labels)


def _sums_up(rows: list[list[str]], columns: list[int], half_will_do: bool) -> bool:
    """Whether the last row is, to 2 %, the sum or the mean of the others."""
    agree = []
    for index in columns:
        *above, last = likeliest_values([cell_at(row, index) for row in rows], NUMBER).tolist()
        above = [value for value in above if not np.isnan(value)]
        agree.append(any(abs(last - sum(above) / each) <= 0.02 * abs(last) for each in (1, len(above) or 1)))
    return sum(agree) * 2 >= len(agree) if half_will_do else all(agree)


def is_cut_short(rows: list[list[str]]) -> bool:
    """Whether the last row has fewer cells than all the others, or fewer of their fixed decimals."""
    *others, last = rows
    if len(others) < 2:
        return False
    if len(last) != (fewest := min(map(len, others))):
        return len(last) < fewest
    *decimals, last_decimals = (len(re.sub(r"^[-+]?\d*", "", row[-1])) for row in rows)
    # A zero at the end shows that a program wrote them: by hand, 2.50 is 2.5.
    are_fixed = len(set(decimals)) == 1 and any(re.fullmatch(r"[-+]?\d*[.,]\d+(?:0|[eE].*)", row[-1]) for row in others)
    # 4e-05 below 3.5e-05 is shorter too, but no cut takes digits out of the middle.
    form, usual = (re.sub(r"\d", "0", re.sub(r"^[-+]?\d*|[-+]", "", row[-1])) for row in (last, others[-1]))
    is_start = usual.startswith(form) and re.fullmatch(r"[-+\d.,eE]+", last[-1]) is not None
    return are_fixed and last_decimals < decimals[0] and is_start
