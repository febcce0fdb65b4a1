"""Chooses one reading for each column from the evidence of the whole file, or says why it cannot."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regapp.files.reading.options import DATE_ORDERS, DECIMAL_MARKS, ReadOptions
from regapp.files.reading.shapes import DATE, NUMBER
from regapp.files.reading.table import Doubt
from regapp.files.reading.tally import Reading, Tally

_STYLES = (*DECIMAL_MARKS, *DATE_ORDERS, "")
# A rival that alone reads a tenth as many cells as the leader alone does is no mere typing slip.
_SLIP_SHARE = 0.1


def choose_readings(tallies: Sequence[Tally], separator: str) -> tuple[list[list[Reading]], set[str]]:
    """For each column none (text), one, or several (a doubt); and the styles that the columns show."""
    contenders = [_contenders(tally) for tally in tallies]
    for customary in (False, True):
        shown = _styles_shown(tallies, contenders)
        for index, (tally, readings) in enumerate(zip(tallies, contenders, strict=True)):
            # A column that contradicts itself is not settled by its neighbours.
            if len(readings) > 1 and _agree_on_cells(tally, readings):
                supported = [reading for reading in readings if reading.style in shown]
                contenders[index] = supported or readings
                if customary and not supported:
                    contenders[index] = _by_custom(tally, readings, separator)
    if separator == ",":
        # Only now is a plain 1.234 known for a decimal, which in turn settles a quoted "1,234".
        shown = _styles_shown(tallies, contenders)
        for index, readings in enumerate(contenders):
            if len(readings) > 1 and readings[0].style == "." and shown >= {"."} and "," not in shown:
                contenders[index] = readings[:1]
    return contenders, _styles_shown(tallies, contenders)


def doubt_about(column: int, place: str, cell: str, choices: Sequence[tuple[str, str, ReadOptions]]) -> Doubt:
    """Each choice is what `cell` would mean, the command's option, and the same as ReadOptions."""
    meanings = " or ".join(meaning for meaning, _, _ in choices)
    remedies = " or ".join(f"{option} for {meaning}" for meaning, option, _ in choices)
    return Doubt(
        column,
        f"In {place}, '{cell}' could be read in more than one way: use {remedies}.",
        f"In {place}, does '{cell}' mean {meanings}?",
        tuple((meaning, options) for meaning, _, options in choices),
    )


def example_of(tally: Tally, readings: Sequence[Reading]) -> tuple[int, str]:
    """The row and text of a cell on which the first reading differs from another."""
    return next(
        tally.examples[pair]
        for other in readings
        if (pair := frozenset((readings[0], other))) in tally.examples
    )


def choices_for(
    tally: Tally, readings: Sequence[Reading], row: int, options: ReadOptions
) -> list[tuple[str, str, ReadOptions]]:
    choices = []
    for reading in readings:
        value, style = tally.values(reading)[row], reading.style
        if np.isnan(value):
            continue
        if reading.kind == NUMBER:
            mark = "point" if style == "." else "comma"
            choices.append(
                (f"{value:.15g} (decimal {mark})", f"--decimal {style}", replace(options, decimal=style))
            )
        else:
            date = np.datetime64(int(value), "us").item()
            meaning = f"{date.day} {date:%B %Y}"
            choices.append((meaning, f"--date-order {style}", replace(options, date_order=style)))
    return choices


def _contenders(tally: Tally) -> list[Reading]:
    ranked = sorted(
        tally.counts, key=lambda each: (-tally.counts[each], _STYLES.index(each.style), each.unit)
    )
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


def _agree_on_cells(tally: Tally, readings: Sequence[Reading]) -> bool:
    first, *others = (np.isnan(tally.values(reading)) for reading in readings)
    return all(np.array_equal(first, other) for other in others)


def _styles_shown(tallies: Sequence[Tally], contenders: Sequence[Sequence[Reading]]) -> set[str]:
    """The styles of the settled columns to which style makes a difference."""
    shown = set()
    for tally, readings in zip(tallies, contenders, strict=True):
        if len(readings) == 1:
            (chosen,) = readings
            styles = DECIMAL_MARKS if chosen.kind == NUMBER else DATE_ORDERS
            counts = [tally.counts[chosen._replace(style=style)] for style in styles]
            if len(set(counts)) > 1 or any(chosen in pair for pair in tally.examples):
                shown.add(chosen.style)
    return shown


def _by_custom(tally: Tally, readings: list[Reading], separator: str) -> list[Reading]:
    """Drops the readings that are possible, but that nobody who wrote such a file would mean."""
    _, cell = example_of(tally, readings)
    if readings[0].kind == DATE:
        if re.match(r"\d+\.", cell) and readings[0].style == "dmy":
            readings = [reading for reading in readings if reading.style != "mdy"]
        # Most dates such as 21/06/16 could start with the year; that counts only if it draws them closer.
        spans = [float(np.nanmax(values) - np.nanmin(values)) for values in map(tally.values, readings)]
        return [
            each
            for each, span in zip(readings, spans, strict=True)
            if each.style != "ymd" or span <= min(spans)
        ]
    if "," in cell or separator == ";":
        return readings
    as_point, as_comma = (np.abs(tally.values(reading)) for reading in readings)
    # 1.234 is a decimal, unless it stands among whole numbers such as 987.
    wholes = as_point[as_point == as_comma]
    among_hundreds = wholes.max(initial=0) >= max(100, np.median(as_point[as_point < as_comma]))
    return readings if among_hundreds and separator != "," else readings[:1]
