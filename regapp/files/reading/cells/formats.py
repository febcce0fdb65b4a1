"""Chooses one format for each column from the evidence of the whole file, or says why it cannot."""

import re
from collections.abc import Sequence

import numpy as np

from regapp.data.read_options import DATE_ORDERS, DECIMAL_MARKS
from regapp.files.reading.cells.tally import CellFormat, ColumnTally
from regapp.files.reading.vocabulary import DATE, NUMBER

_STYLES = (*DECIMAL_MARKS, *DATE_ORDERS, "")
# A rival that alone reads a tenth as many cells as the leader alone does is no mere typing slip.
_SLIP_SHARE = 0.1


def choose_formats(tallies: Sequence[ColumnTally], separator: str) -> tuple[list[list[CellFormat]], set[str]]:
    """For each column none (text), one, or several (a doubt); and the styles that the columns show."""
    contenders = [_contenders(tally) for tally in tallies]
    # A column that contradicts itself is settled neither by its neighbours nor by custom.
    open_columns = [
        index
        for index, formats in enumerate(contenders)
        if len(formats) > 1 and _agree_on_cells(tallies[index], formats)
    ]

    def follow_neighbours() -> None:
        shown = _styles_shown(tallies, contenders)
        for index in open_columns:
            supported = [form for form in contenders[index] if form.style in shown]
            contenders[index] = supported or contenders[index]

    follow_neighbours()
    # Nor does custom say what 1.234 is in a file that uses both marks.
    has_both_marks = separator != "," and _styles_shown(tallies, contenders) >= set(DECIMAL_MARKS)
    for index in open_columns:
        if len(contenders[index]) > 1 and not (has_both_marks and contenders[index][0].kind == NUMBER):
            contenders[index] = _by_custom(tallies[index], contenders[index], separator)
    if separator == ",":
        # Between commas a plain 1.234 is sure enough to settle a quoted "1,234" in its turn.
        follow_neighbours()
    return contenders, _styles_shown(tallies, contenders)


def _contenders(tally: ColumnTally) -> list[CellFormat]:
    ranked = sorted(tally.counts, key=lambda each: (-tally.counts[each], _STYLES.index(each.style), each.unit))
    if not ranked or tally.counts[ranked[0]] < tally.junk:
        return []
    best = ranked[0]
    rivals = [other for other in ranked[1:] if frozenset((best, other)) in tally.examples]
    if not rivals:
        return [best]
    read = ~np.isnan(tally.values(best))
    contenders = [best]
    for rival in rivals:
        rival_read = ~np.isnan(tally.values(rival))
        if np.count_nonzero(rival_read & ~read) >= _SLIP_SHARE * np.count_nonzero(read & ~rival_read):
            contenders.append(rival)
    return contenders


def _agree_on_cells(tally: ColumnTally, formats: Sequence[CellFormat]) -> bool:
    first, *others = (np.isnan(tally.values(form)) for form in formats)
    return all(np.array_equal(first, other) for other in others)


def _styles_shown(tallies: Sequence[ColumnTally], contenders: Sequence[Sequence[CellFormat]]) -> set[str]:
    """The styles of the settled columns to which style makes a difference."""
    shown = set()
    for tally, formats in zip(tallies, contenders, strict=True):
        if len(formats) == 1:
            (chosen,) = formats
            styles = DECIMAL_MARKS if chosen.kind == NUMBER else DATE_ORDERS
            counts = [tally.counts[chosen._replace(style=style)] for style in styles]
            if len(set(counts)) > 1 or any(chosen in pair for pair in tally.examples):
                shown.add(chosen.style)
    return shown


def _by_custom(tally: ColumnTally, formats: list[CellFormat], separator: str) -> list[CellFormat]:
    """Drops the formats that are possible, but that nobody who wrote such a file would mean."""
    if formats[0].kind == DATE:
        dotted = any(re.match(r"\d+\.", cell) for _, cell in tally.examples.values())
        if dotted and formats[0].style == "dmy":
            formats = [form for form in formats if form.style != "mdy"]
        # Most dates such as 21/06/16 could start with the year; that counts only if it draws them closer.
        spans = [float(np.nanmax(values) - np.nanmin(values)) for values in map(tally.values, formats)]
        return [each for each, span in zip(formats, spans, strict=True) if each.style != "ymd" or span <= min(spans)]
    as_point, as_comma = (np.abs(tally.values(form)) for form in formats)
    has_comma = (as_point > as_comma).any()
    if has_comma or separator == ";":
        return formats
    # 1.234 is a decimal, unless it stands among whole numbers such as 987.
    wholes = as_point[as_point == as_comma]
    among_hundreds = wholes.max(initial=0) >= max(100, np.median(as_point[as_point < as_comma]))
    return formats if among_hundreds and separator != "," else formats[:1]
