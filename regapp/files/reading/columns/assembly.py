"""Reads the chosen tables of a text into a Table."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from regapp.data.read_options import BLANKS, DATE_ORDERS, DECIMAL_MARKS, ReadOptions
from regapp.files.reading.cells.formats import choose_formats
from regapp.files.reading.cells.numbers import is_number
from regapp.files.reading.cells.tally import ColumnTally
from regapp.files.reading.columns.defaults import (
    date_from_parts,
    default_xy,
    group_columns,
    takes_turns,
    unreadable_default,
)
from regapp.files.reading.columns.doubts import Asker
from regapp.files.reading.columns.drafts import Draft
from regapp.files.reading.columns.rows import tally_rows
from regapp.files.reading.refusals import NO_TABLE, UnreadableError
from regapp.files.reading.table import Doubt, Table, TableSummary
from regapp.files.reading.tables.layout import TableLayout
from regapp.files.reading.tables.listing import Listing
from regapp.files.reading.tables.selection import A_COMMENT, Selection
from regapp.files.reading.tables.shapes import value_columns
from regapp.files.reading.tables.wrapping import sign_of_wrapping
from regapp.files.reading.text.decoding import Text
from regapp.files.reading.text.fields import cell_at
from regapp.files.reading.vocabulary import CLOCK, DATE, NUMBER, ROW_NUMBER, declared_missing
from regapp.progress import checkpoint

_RATIO_NAME = re.compile(r"(?i)dilut|verdünn|ratio\b|tit(?:er|re)")


def assemble(text: Text, listing: Listing, selection: Selection, source: str, options: ReadOptions) -> Table:
    layout, rows = selection.layout, len(selection.lines)
    asker = Asker(source, options, selection.lines)
    summaries = tuple(each.summary(text.first_number) for each in listing.tables)
    whole_doubt = _doubt_of_whole(text, listing, selection, asker, summaries)
    drafts, styles = _read_columns(text, selection, asker)
    series = _add_series(drafts, selection.parts, text.series_column)
    candidates = _add_axis(drafts, rows)
    columns = [draft.finish(rows) for draft in drafts]

    groups = group_columns(columns, candidates)
    clocks = {index for index in candidates if drafts[index].kind in (DATE, CLOCK)}
    xy = default_xy(columns, [index for index in candidates if index not in groups], clocks)
    if unreadable := unreadable_default(drafts, layout, groups, xy, options.labels):
        index, cell, xy = unreadable
        drafts[index].doubt = asker.unreadable(drafts[index].name, cell)
    if series is None and not layout.names:
        series = next((index for index in groups if index < xy[1] and takes_turns(columns[index])), None)

    usable = [index for index, draft in enumerate(drafts) if draft.kind or draft.doubt]
    doubts = {index: doubt for index in usable if (doubt := whole_doubt or drafts[index].doubt)}
    notes: list[tuple[int | None, str]] = [(None, note) for note in (*text.notes, selection.note) if note]
    for index, draft in enumerate(drafts):
        if index in doubts:
            columns[index] = Draft(draft.name, draft.unit).finish(rows)
        else:
            notes += [(index, f"In '{draft.name}', {note}.") for note in draft.notes if note]
    header_row = layout.header_lines[0] + text.first_number if layout.header_lines else 0
    wide_doubt = None if whole_doubt else asker.rows_as_series(layout, header_row)
    # Options that are shown come back as given, and must not then silence a doubt or choose another table.
    if not (whole_doubt or wide_doubt):
        options = replace(options, **({} if doubts else _styles_as_options(styles)))
        if len(summaries) == 1 and not text.separator:
            options = replace(options, separator=layout.separator, header_row=header_row)
    return Table(
        source=source,
        columns=tuple(columns),
        options=replace(options, encoding=text.encoding),
        usable=tuple(usable),
        ignored=tuple((at, f"{kind}: {' '.join(line[:200].split())[:60]}") for at, kind, line in selection.ignored),
        ignored_count=selection.ignored_count,
        _lines=selection.lines,
        _bad_cells=tuple(draft.faults for draft in drafts),
        _doubts=doubts,
        _default_xy=xy,
        _doubt_of_defaults=wide_doubt,
        _notes=tuple(notes),
        group_columns=tuple(groups if series is None else sorted({*groups, series})),
        series_column=series,
        tables=summaries,
        sheets=text.sheets,
    )


def _doubt_of_whole(
    text: Text, listing: Listing, selection: Selection, asker: Asker, summaries: tuple[TableSummary, ...]
) -> Doubt | None:
    layout = selection.layout
    if not (listing.is_plain or asker.options.table):
        return asker.which_table(summaries)
    if listing.comma_in_doubt:
        return asker.comma(layout.sample[0][0])
    if asker.options.wrapped:
        return None
    if asker.options.header_row is None and not asker.options.transpose and (sign := sign_of_wrapping(text, layout)):
        return asker.wrapped(sign)
    names = len(layout.names)
    if layout.separator == BLANKS:
        above, row = text.lines([max(layout.rows.first - 1, 0), layout.rows.first])
        names = len(above.split()) if re.search(r"\d \d{3}", row) and not any(map(is_number, above.split())) else 0
    uncommented = sum(kind != A_COMMENT for _, kind, _ in selection.ignored)
    return asker.cut_numbers(layout, names) or asker.weak_table(layout, uncommented)


def _read_columns(text: Text, selection: Selection, asker: Asker) -> tuple[list[Draft], set[str]]:
    """And the decimal marks and date orders that they show."""
    layout, options, names = selection.layout, asker.options, selection.layout.distinct_names
    rows = len(selection.lines)
    tallies = [
        ColumnTally(options, kind, rows, keeps_text=names[index] in options.labels or index == text.series_column)
        for index, kind in enumerate(layout.kinds)
    ]
    shifted = np.concatenate([tally_rows(text, part, tallies, part.places_of(layout)) for part in selection.parts])
    formats, styles = choose_formats(tallies, layout.separator)
    measured = _numbers_in(options.not_missing)
    codes = _numbers_in([*options.missing, *declared_missing(line for _, _, line in selection.ignored)]) - measured
    drafts = []
    for index, (name, tally, forms) in enumerate(zip(names, tallies, formats, strict=True)):
        checkpoint()
        units = {cell_at(part.units, index) for part in selection.parts}
        draft = Draft(name, units.pop() if len(units) == 1 else "")
        if not forms or tally.keeps_text or _holds_settings(layout, tallies, index) or _holds_ratios(name, tally):
            draft.fill_with_text(tally)
            if not tally.keeps_text:
                draft.join_spellings()
        else:
            draft.doubt = asker.which_format(name, tally, forms) if len(forms) > 1 else None
            draft.fill(tally, forms[0], codes)
            draft.void(shifted, "is unsure: the row has a cell too many or too few")
            draft.doubt = draft.doubt or asker.missing_code(draft, measured)
        tally.release()
        drafts.append(draft)
    return drafts, styles


def _add_series(drafts: list[Draft], parts: list[TableLayout], given: int | None) -> int | None:
    """The column that names each row's series, which is added if tables were stacked."""
    if len(parts) == 1:
        return given
    titles = [part.title for part in parts]
    if not all(titles) or len(set(titles)) < len(titles):
        titles = [f"Table {number}" for number in range(1, len(titles) + 1)]
    codes = np.repeat(np.arange(len(titles), dtype=float), [len(part.rows) for part in parts])
    return _append(drafts, Draft("Table", values=codes, categories=tuple(titles)))


def _add_axis(drafts: list[Draft], rows: int) -> list[int]:
    """Completes the dates, or numbers the rows of a lone column. Returns the columns that may be x or y."""
    usable = [index for index, draft in enumerate(drafts) if draft.kind]
    if not usable:
        raise UnreadableError(NO_TABLE)
    spent = _merge_times(drafts)
    if len(usable) == 1:
        return [_append(drafts, Draft(ROW_NUMBER, kind=NUMBER, values=np.arange(1.0, rows + 1))), *usable]
    if dated := date_from_parts(drafts):
        usable.insert(0, _append(drafts, dated[0]))
        spent.update(dated[1])
    candidates = [index for index in usable if index not in spent]
    return candidates if len(candidates) > 1 else usable


def _append(drafts: list[Draft], added: Draft) -> int:
    while any(draft.name == added.name for draft in drafts):
        added.name += "_2"
    drafts.append(added)
    return len(drafts) - 1


def _styles_as_options(styles: set[str]) -> dict[str, Any]:
    shown = {"decimal": styles.intersection(DECIMAL_MARKS), "date_order": styles.intersection(DATE_ORDERS)}
    return {name: each.pop() for name, each in shown.items() if len(each) == 1}


def _merge_times(drafts: list[Draft]) -> set[int]:
    """Gives dates the time of day beside them, and returns those columns. With no dates, clocks count on."""
    merged: set[int] = set()
    neighbours = list(pairwise(range(len(drafts))))
    for date, time in neighbours + [pair[::-1] for pair in neighbours]:
        if time not in merged and date + 1 not in merged and drafts[date].take_time(drafts[time]):
            merged.add(time)
    if all(draft.kind != DATE for draft in drafts):
        for draft in drafts:
            draft.count_on()
    return merged


def _holds_settings(layout: TableLayout, tallies: list[ColumnTally], index: int) -> bool:
    """Oscilloscopes list their settings, label and value, beside the first rows."""
    name, labels, tally = cell_at(layout.names, index), tallies[index - 1], tallies[index]
    if index == 0 or (name and not is_number(name)) or labels.counts or not 0 < labels.junk < tally.rows:
        return False
    filled = max(tally.counts.values()) + tally.junk
    return filled <= labels.junk and index < max(value_columns(layout.kinds), default=0) - 1


def _holds_ratios(name: str, tally: ColumnTally) -> bool:
    """A dilution such as 1:10 has the form of a time, though its neighbour 1:100 has not."""
    if not tally.short_times:
        return False
    unread = (cell or "" for cell in tally.unread_cells(None).values())
    return bool(_RATIO_NAME.search(name)) or any(re.fullmatch(r"1:\d+", cell) for cell in unread)


def _numbers_in(codes: Iterable[str]) -> set[float]:
    numbers = set()
    for code in codes:
        with suppress(ValueError):
            numbers.add(float(code.replace(",", ".")))
    return numbers
