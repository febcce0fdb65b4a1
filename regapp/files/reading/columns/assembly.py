"""Turns a body's tallies into named columns, and those into a Table."""

import unicodedata
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise, takewhile

import numpy as np

from regapp.arrays import chunks
from regapp.data.column import Column
from regapp.data.read_options import ReadOptions
from regapp.files.reading.body import Body
from regapp.files.reading.cells.formats import choose_readings
from regapp.files.reading.cells.numbers import is_number
from regapp.files.reading.cells.tally import CellFormat
from regapp.files.reading.columns.defaults import group_columns
from regapp.files.reading.columns.doubts import find_doubt
from regapp.files.reading.columns.drafts import Draft
from regapp.files.reading.options import DATE_ORDERS, DECIMAL_MARKS
from regapp.files.reading.refusals import NoTableError
from regapp.files.reading.table import Doubt, Table
from regapp.files.reading.tables.layout import Layout
from regapp.files.reading.tables.shapes import DATE, NUMBER
from regapp.files.reading.vocabulary import declared_missing, names_counter, names_quantity
from regapp.progress import checkpoint


def assemble(body: Body, source: str, options: ReadOptions) -> Table:
    readings, styles = choose_readings(body.tallies, body.layout.separator)
    drafts, doubts = _drafts(body, readings, source, options)
    usable = [index for index, draft in enumerate(drafts) if draft.kind]
    if not usable:
        raise NoTableError
    merged = _merge_times(drafts)
    if all(draft.kind != DATE for draft in drafts):
        for draft in drafts:
            draft.count_on()
    candidates = [index for index in usable if index not in merged]
    if len(usable) == 1:
        name = "Row number" if any(draft.name == "Row" for draft in drafts) else "Row"
        candidates.insert(0, len(drafts))
        usable.append(len(drafts))
        drafts.append(Draft(name, "", NUMBER, np.arange(1.0, body.rows + 1)))
    columns = [draft.finish(body.rows) for draft in drafts]
    groups = group_columns(columns, candidates)
    candidates = [index for index in candidates if index not in groups]
    return Table(
        source,
        tuple(columns),
        # Options that are shown come back as given, and must not then silence a doubt.
        options if list(doubts) == usable else _options_used(options, body.layout, set() if doubts else styles),
        tuple(usable),
        tuple(body.ignored),
        body.ignored_count,
        body.other_lines,
        tuple(draft.faults for draft in drafts),
        doubts,
        _default_xy(columns, candidates if len(candidates) > 1 else usable),
        group_columns=groups,
    )


def _drafts(
    body: Body, readings: list[list[CellFormat]], source: str, options: ReadOptions
) -> tuple[list[Draft], dict[int, Doubt]]:
    codes = _numbers_in({*options.missing, *declared_missing(body.notes)})
    split_rows = np.array(body.split_rows, np.int64)
    drafts, doubts = [], {}
    for index, name in enumerate(_distinct_names(body.layout)):
        checkpoint()
        draft = Draft(name, "".join(body.layout.header.units[index : index + 1]), "")
        if readings[index] and not _holds_settings(index, body):
            draft.kind = readings[index][0].kind
            if doubt := find_doubt(body, index, readings[index], name, source):
                doubts[index] = doubt
            else:
                draft.fill(body.tallies[index], readings[index][0], codes)
                draft.void(split_rows, "is unsure: a comma in a number gives the row a cell too many")
        else:
            cells = body.tallies[index].unread_cells(None)
            draft.faults = {row: f"is '{cell}'" for row, cell in islice(cells.items(), 20) if cell}
            draft.values, draft.categories = body.tallies[index].categories() or (None, None)
        body.tallies[index].release()
        drafts.append(draft)
    return drafts, doubts


def _merge_times(drafts: list[Draft]) -> set[int]:
    """The columns that are the time of day for a date beside them, which now includes it."""
    merged: set[int] = set()
    neighbours = list(pairwise(range(len(drafts))))
    for date, time in neighbours + [pair[::-1] for pair in neighbours]:
        if time not in merged and date + 1 not in merged and drafts[date].take_time(drafts[time]):
            merged.add(time)
    return merged


def _holds_settings(index: int, body: Body) -> bool:
    """Oscilloscopes list their settings, label and value, beside the first rows."""
    layout = body.layout
    is_named = any(name and not is_number(name) for name in layout.header.names[index : index + 1])
    if index == 0 or is_named or index >= max(layout.core, default=0) - 1:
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


def _numbers_in(codes: set[str]) -> list[float]:
    numbers = []
    for code in codes:
        with suppress(ValueError):
            numbers.append(float(code.replace(",", ".")))
    return numbers


def _default_xy(columns: list[Column], candidates: list[int]) -> tuple[int, int]:
    # A station's number, say, cannot serve as x.
    constant = takewhile(lambda index: _is_constant(columns[index]), candidates[:-2])
    rest = candidates[sum(1 for _ in constant) :]
    if rest != candidates and columns[candidates[0]].name.lower() != "x" and not _is_constant(columns[rest[0]]):
        candidates = rest
    counters = (index for index in candidates[:2] if _counts_rows(columns[index], is_first=index == candidates[0]))
    # One counter only: a second, such as the day in R's output, is data.
    counter = next(counters, 0 if _are_row_labels(columns) else None) if len(candidates) > 2 else None
    x, y, *_ = (index for index in candidates if index != counter)
    return x, y


def _is_constant(column: Column) -> bool:
    return bool(np.fmin.reduce(column.values) == np.fmax.reduce(column.values))


def _counts_rows(column: Column, *, is_first: bool) -> bool:
    values = column.values
    plausible = names_counter(column.name) or (is_first and values[0] in (0, 1) and not names_quantity(column.title))
    return (
        plausible
        and not column.is_date
        and all(
            np.array_equal(values[part] - values[0], np.arange(part.start, part.stop)) for part in chunks(len(values))
        )
    )


def _are_row_labels(columns: list[Column]) -> bool:
    """R and pandas write the old row numbers, unnamed, even after rows are dropped or sorted."""
    first = columns[0].values[:1000]
    unnamed = columns[0].name == "col1" and columns[1].name[:1].isalpha() and columns[1].name != "col2"
    whole = not columns[0].is_date and not (first % 1).any()
    small = first.min() >= 0 and first.max() < 20 * len(columns[0].values)
    # Even steps are more likely wavelengths or the like.
    uneven = len(np.unique(first)) == len(first) and len(np.unique(np.diff(first))) > 1
    return bool(unnamed and whole and small and uneven and not 1500 < first.min() < first.max() < 2200)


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
