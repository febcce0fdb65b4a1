"""Turns a body's tallies into named columns, and those into a Table."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import replace

import numpy as np

from regapp.arrays import Floats, chunks
from regapp.data.column import MICROSECONDS_PER_DAY, Column
from regapp.files.reading.body import Body
from regapp.files.reading.choosing import choices_for, choose_readings, doubt_about, example_of
from regapp.files.reading.dates import parse_compact_dates
from regapp.files.reading.layout import Layout
from regapp.files.reading.options import DATE_ORDERS, DECIMAL_MARKS, ReadOptions
from regapp.files.reading.refusals import NoTableError
from regapp.files.reading.shapes import CLOCK, DATE, NUMBER
from regapp.files.reading.table import MAX_LISTED, Doubt, Table, lines_of
from regapp.files.reading.tally import Reading, Tally
from regapp.files.reading.vocabulary import declared_missing, is_missing, names_counter, names_quantity
from regapp.progress import checkpoint

_DATE_NAME = re.compile(r"(?i)date|datum|fecha|yyyymmdd|^day$")
_DURATION_NAME = re.compile(r"(?i)dur|dauer|elapsed|length|pace|lap|sun|sleep|result|finish")
_NOUNS = {NUMBER: "a number", DATE: "a date", CLOCK: "a time"}


def assemble(body: Body, source: str, options: ReadOptions) -> Table:
    layout, tallies = body.layout, body.tallies
    readings, styles = choose_readings(tallies, layout.separator)
    for index in range(len(tallies)):
        if _holds_settings(index, body):
            readings[index] = []
    names = _distinct_names(layout)
    doubts = _doubts(body, readings, names, source, options)
    codes = _numbers_in({*options.missing, *declared_missing(body.notes)})
    values: dict[int, Floats] = {}
    bad_cells: list[dict[int, str]] = [{} for _ in tallies]
    for index, tally in enumerate(tallies):
        checkpoint()
        if readings[index] and index not in doubts:
            values[index], bad_cells[index] = _values(tally, readings[index][0], codes, body.split_rows)
        tally.release()
    kinds = [each[0].kind if each else "" for each in readings]
    _read_compact_dates(values, kinds, names)
    times_of_dates = {
        index for index in range(1, len(kinds)) if _is_time_of_date(index, kinds, names, values)
    }
    for index in times_of_dates:
        if index - 1 in values:
            values[index - 1] += np.rint(values[index] * 1e6)
            bad_cells[index - 1] = (
                dict.fromkeys(bad_cells[index], "has no time of day") | bad_cells[index - 1]
            )
    units = layout.header.units + ("",) * len(names)
    columns = [
        _column(
            names[index], values[index], kinds[index], units[index] or readings[index][0].unit, tallies[index]
        )
        if index in values
        else Column(names[index], np.broadcast_to(np.nan, body.rows), units[index])
        for index in range(len(names))
    ]
    usable = [index for index, each in enumerate(readings) if each]
    if not usable:
        raise NoTableError
    candidates = [index for index in usable if index not in times_of_dates]
    if len(usable) == 1:
        row_name = "Row" if "Row" not in names else "Row number"
        columns.append(Column(row_name, np.arange(1.0, body.rows + 1)))
        bad_cells.append({})
        candidates = [len(names), *usable]
        usable.append(len(names))
    for column in columns:
        column.values.flags.writeable = False
    return Table(
        source,
        tuple(columns),
        _options_used(options, layout, styles if not doubts else set()),
        tuple(usable),
        tuple(body.ignored),
        body.ignored_count,
        body.other_lines,
        tuple(bad_cells),
        doubts,
        _default_xy(columns, candidates if len(candidates) > 1 else usable),
    )


def _holds_settings(index: int, body: Body) -> bool:
    """Oscilloscopes list their settings, label and value, beside the first rows."""
    layout, names = body.layout, body.layout.header.names
    if (
        index == 0
        or any(names[index : index + 1])
        or (not any(other > index + 1 for other in layout.core) and index in layout.core)
    ):
        return False
    labels, tally = body.tallies[index - 1], body.tallies[index]
    filled = max(tally.counts.values(), default=0) + tally.junk
    return not labels.counts and 0 < labels.junk < body.rows and filled <= labels.junk


def _distinct_names(layout: Layout) -> list[str]:
    names: dict[str, None] = {}
    for index in range(len(layout.kinds)):
        written = "".join(layout.header.names[index : index + 1])
        name = base = unicodedata.normalize("NFC", " ".join(written.split())) or f"col{index + 1}"
        repeat = 1
        while name in names:
            repeat += 1
            name = f"{base}_{repeat}"
        names[name] = None
    return list(names)


def _doubts(
    body: Body, readings: list[list[Reading]], names: list[str], source: str, options: ReadOptions
) -> dict[int, Doubt]:
    other_lines = body.other_lines

    def place(index: int, row: int) -> str:
        return f"column '{names[index]}' of {source}, line {lines_of(np.array([row]), other_lines)[0]}"

    if body.layout.comma_in_doubt:
        cell = body.layout.sample[0][0]
        two = ("two columns", "--separator ,", replace(options, separator=","))
        one = (f"the number {cell.replace(',', '.')}", "--decimal ,", replace(options, decimal=","))
        return {0: doubt_about(0, place(0, 0), cell, [two, one])}
    doubts = {}
    for index, tally in enumerate(body.tallies):
        if len(readings[index]) > 1:
            row, cell = example_of(tally, readings[index])
            choices = choices_for(tally, readings[index], row, options)
            doubts[index] = doubt_about(index, place(index, row), cell, choices)
    return doubts


def _numbers_in(codes: set[str]) -> list[float]:
    numbers = []
    for code in codes:
        with suppress(ValueError):
            numbers.append(float(code.replace(",", ".")))
    return numbers


def _values(
    tally: Tally, reading: Reading, codes: list[float], split_rows: list[int]
) -> tuple[Floats, dict[int, str]]:
    """The column's values, and what is wrong with its first bad cells."""
    values = tally.values(reading)
    faults = {}
    for row, cell in tally.unread_cells(reading).items():
        if cell is None:
            faults[row] = "is empty"
        elif is_missing(cell) or cell in tally.options.missing:
            faults[row] = f"is missing ('{cell}')"
        else:
            faults[row] = f"is '{cell}', not {_NOUNS[reading.kind]} like the others"
    if codes and reading.kind == NUMBER:
        coded = np.flatnonzero(np.isin(values, codes))
        faults |= {row: f"is missing ('{values[row]:.15g}')" for row in coded[:MAX_LISTED].tolist()}
        values[coded] = np.nan
    values[split_rows] = np.nan
    faults |= dict.fromkeys(
        split_rows[:MAX_LISTED], "is unsure: a comma in a number gives the row a cell too many"
    )
    return values, faults


def _read_compact_dates(values: dict[int, Floats], kinds: list[str], names: list[str]) -> None:
    """20200131 is a number like any other, unless its column is called a date."""
    for index in values:
        if kinds[index] == NUMBER and _DATE_NAME.search(names[index]):
            micros = parse_compact_dates(values[index])
            if micros is not None:
                values[index], kinds[index] = micros, DATE


def _is_time_of_date(index: int, kinds: list[str], names: list[str], values: dict[int, Floats]) -> bool:
    if kinds[index - 1 : index + 1] != [DATE, CLOCK] or _DURATION_NAME.search(names[index]):
        return False
    seconds, dates = values[index], values.get(index - 1, np.zeros(1))
    return not any(
        ((seconds[part] < 0) | (seconds[part] > 86_400)).any()
        or (dates[part] % MICROSECONDS_PER_DAY > 0).any()
        for part in chunks(len(seconds))
    )


def _column(name: str, values: Floats, kind: str, unit: str, tally: Tally) -> Column:
    if kind != DATE:
        return Column(name, values, "s" if kind == CLOCK else unit or tally.symbol)
    origin = float(np.nan_to_num(np.fmin.reduce(values)))
    values -= origin
    values /= MICROSECONDS_PER_DAY
    return Column(name, values, origin=int(origin), utc=tally.zoned)


def _default_xy(columns: list[Column], candidates: list[int]) -> tuple[int, int]:
    counters = (
        index for index in candidates[:2] if _counts_rows(columns[index], is_first=index == candidates[0])
    )
    # One counter only: a second, such as the day in R's output, is data.
    counter = next(counters, None) if len(candidates) > 2 else None
    x, y, *_ = (index for index in candidates if index != counter)
    return x, y


def _counts_rows(column: Column, *, is_first: bool) -> bool:
    values = column.values
    plausible = names_counter(column.name) or (
        is_first and values[0] in (0, 1) and not names_quantity(column.title)
    )
    return (
        plausible
        and not column.is_date
        and all(
            np.array_equal(values[part] - values[0], np.arange(part.start, part.stop))
            for part in chunks(len(values))
        )
    )


def _options_used(options: ReadOptions, layout: Layout, styles: set[str]) -> ReadOptions:
    def only(choices: tuple[str, ...]) -> str | None:
        shown = styles.intersection(choices)
        return shown.pop() if len(shown) == 1 else None

    return replace(
        options,
        separator=None if layout.comma_in_doubt else layout.separator,
        header_row=0 if layout.header.line is None else layout.header.line + 1,
        decimal=options.decimal or only(DECIMAL_MARKS),
        date_order=options.date_order or only(DATE_ORDERS),
    )
