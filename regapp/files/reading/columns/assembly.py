"""Reads the chosen tables of a text into a Table."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import pairwise

import numpy as np

from regapp.data.column import Column
from regapp.data.read_options import ALL_TABLES, BLANKS, DATE_ORDERS, DECIMAL_MARKS, ReadOptions
from regapp.files.reading.cells.formats import choose_formats
from regapp.files.reading.cells.numbers import is_number
from regapp.files.reading.cells.tally import Tally
from regapp.files.reading.columns.defaults import (
    CLOCK_NAME,
    ID_NAME,
    date_from_parts,
    default_xy,
    group_columns,
    takes_turns,
)
from regapp.files.reading.columns.doubts import Asker
from regapp.files.reading.columns.drafts import Draft
from regapp.files.reading.columns.rows import tally_rows
from regapp.files.reading.lines import LineSet
from regapp.files.reading.refusals import NO_TABLE, UnreadableError, check_size
from regapp.files.reading.table import MAX_LISTED, Doubt, Table, TableSummary
from regapp.files.reading.tables.layout import Layout, without_closing_rows
from regapp.files.reading.tables.listing import Listing
from regapp.files.reading.tables.shapes import COMMENT, shape_of, value_columns
from regapp.files.reading.text.decoding import Text
from regapp.files.reading.text.fields import cell_at, split_line
from regapp.files.reading.text.transposition import SERIES
from regapp.files.reading.vocabulary import CLOCK, DATE, NUMBER, declared_missing, is_statistic, is_total
from regapp.progress import checkpoint

_PREVIEW_ROWS, _SUMMARY_ROWS = 100, 20
_RATIO_NAME = re.compile(r"(?i)dilut|verdünn|ratio\b|tit(?:er|re)")


class Assembly:
    """Holds what the steps of assembling share. `layout` is the table whose columns the result has."""

    def __init__(self, text: Text, listing: Listing, source: str, options: ReadOptions, *, preview: bool) -> None:
        self.text, self.listing, self.source, self.options = text, listing, source, options
        self.notes = list(text.notes)
        self.parts = [without_closing_rows(text, layout) for layout in self._chosen_tables()]
        self.layout = max(self.parts, key=lambda part: len(part.rows) * len(part.kinds))
        self.lines = reduce(LineSet.__add__, (part.rows for part in self.parts))
        self.ignored, self.ignored_count = self._ignored_lines()
        if preview:
            self.parts = [
                replace(part, rows=part.rows.within(0, part.rows.head(_PREVIEW_ROWS)[-1] + 1)) for part in self.parts
            ]
            self.lines = reduce(LineSet.__add__, (part.rows for part in self.parts))
        check_size(rows=len(self.lines))
        numbered = LineSet(self.lines.starts + text.first_number, self.lines.stops + text.first_number)
        self.asker = Asker(source, options, numbered)
        self.doubts: dict[int, Doubt] = {}
        self.styles: set[str] = set()

    def table(self) -> Table:
        summaries = tuple(map(self._summary, self.listing.tables))
        whole_doubt = self._doubt_of_whole(summaries)
        drafts = self._drafts()
        spent = _merge_times(drafts)
        series = self._add_series(drafts)
        usable = [index for index, draft in enumerate(drafts) if draft.kind]
        if not usable:
            raise UnreadableError(NO_TABLE)
        candidates = [index for index in usable if index not in spent]
        if dated := date_from_parts(drafts):
            candidates = [len(drafts), *(index for index in candidates if index not in dated[1])]
            drafts.append(dated[0])
        if is_lone := len(usable) == 1:
            name = "Row number" if any(draft.name == "Row" for draft in drafts) else "Row"
            candidates.insert(0, len(drafts))
            drafts.append(Draft(name, kind=NUMBER, values=np.arange(1.0, len(self.lines) + 1)))
        columns = [draft.finish(len(self.lines)) for draft in drafts]
        groups = group_columns(columns, candidates)
        candidates = [index for index in candidates if index not in groups] if len(candidates) > 1 else usable
        xy = default_xy(columns, candidates, {index for index in candidates if drafts[index].kind in (DATE, CLOCK)})
        xy = self._with_unreadable(drafts, groups, xy, is_lone=is_lone)
        if series is None and not self.layout.names:
            series = next((index for index in groups if index < xy[1] and takes_turns(columns[index])), None)

        usable = sorted({*xy, *(index for index, draft in enumerate(drafts) if draft.kind)})
        doubts = dict.fromkeys(usable, whole_doubt) if whole_doubt else self.doubts
        for index in doubts:
            columns[index] = Column(columns[index].name, np.broadcast_to(np.nan, len(self.lines)), columns[index].unit)
        notes: list[tuple[int | None, str]] = [(None, note) for note in self.notes]
        for index, draft in enumerate(drafts):
            notes += [(index, f"In '{draft.name}', {note}.") for note in draft.notes if note and index not in doubts]
        header_row = self.layout.header_lines[0] + self.text.first_number if self.layout.header_lines else 0
        wide_doubt = None if len(self.listing.tables) > 1 else self.asker.rows_as_series(self.layout, header_row)
        return Table(
            source=self.source,
            columns=tuple(columns),
            # Options that are shown come back as given, and must not then silence a doubt.
            options=self.options if whole_doubt or wide_doubt else self._options_used(header_row),
            usable=tuple(usable),
            ignored=tuple((line, f"{what}: {' '.join(text[:200].split())[:60]}") for line, what, text in self.ignored),
            ignored_count=self.ignored_count,
            _lines=self.asker.lines,
            _bad_cells=tuple(draft.faults for draft in drafts),
            _doubts=doubts,
            _default_xy=xy,
            _doubt_of_defaults=wide_doubt,
            _notes=tuple(notes),
            group_columns=tuple(groups if series in (None, *groups) else [*groups, len(self.layout.kinds)]),
            series_column=series,
            tables=summaries,
            sheets=self.text.sheets,
        )

    def _chosen_tables(self) -> list[Layout]:
        tables, wanted = self.listing.tables, self.options.table
        if wanted == ALL_TABLES or self.options.header_row:
            names = _names(tables[self.listing.main])
            alike = [each for each in tables if len(set(_sources(each, names)) - {None}) >= min(len(names), 2)]
            if len(alike) < len(tables):
                self.notes.append(f"Of the file's {len(tables)} tables, only {len(alike)} have columns in common.")
            return alike
        number = int(wanted or self.listing.main + 1)
        if number > len(tables):
            raise UnreadableError(f"it has no table {number}, only {len(tables)}")
        if len(tables) > 1 and not wanted:
            self.notes.append(f"This is table {number}, the largest of the {len(tables)} in the file.")
        return [tables[number - 1]]

    def _summary(self, layout: Layout) -> TableSummary:
        units = (cell_at(layout.units, index) for index in range(len(layout.kinds)))
        names = [f"{name} ({unit})" if unit else name for name, unit in zip(_names(layout), units, strict=True)]
        sample = tuple(map(tuple, layout.sample[:_SUMMARY_ROWS]))
        return TableSummary(
            layout.title, layout.rows.first + self.text.first_number, len(layout.rows), tuple(names), sample
        )

    def _ignored_lines(self) -> tuple[list[tuple[int, str, str]], int]:
        """The number, kind and text of the first lines that are neither blank nor read, and the count of all."""
        text, layout = self.text, self.layout
        left = self.listing.written & ~self.lines.mask(len(text))
        left[[line for part in self.parts for line in part.header_lines]] = False
        numbers = np.flatnonzero(left)[:MAX_LISTED].tolist()
        header, listed = text.lines(layout.header_lines), []
        others = [each.rows for each in self.listing.tables if each.rows.first != layout.rows.first][:MAX_LISTED]
        in_others = reduce(LineSet.__add__, others).mask(len(text)) if others else None
        for number, line in zip(numbers, text.lines(numbers), strict=True):
            if shape_of(line, layout.separator) == COMMENT:
                what = "a comment"
            elif in_others is not None and in_others[number]:
                what = "part of another table"
            elif number < self.lines.first:
                what = "above the table"
            elif line in header:
                what = "a repeated header"
            elif any(is_total(cell) or is_statistic(cell) for cell in split_line(line, layout.separator)[:3]):
                what = "a total"
            elif text.is_unfinished and number == len(text) - 1 == self.lines.last + 1:
                what = "an unfinished last line"
            else:
                what = "a note"
            listed.append((number + text.first_number, what, line))
        return listed, int(np.count_nonzero(left))

    def _doubt_of_whole(self, summaries: tuple[TableSummary, ...]) -> Doubt | None:
        layout, first = self.layout, self.layout.rows.first
        if not (self.listing.is_plain or self.options.table):
            return self.asker.which_table(summaries)
        if self.listing.comma_in_doubt:
            return self.asker.comma(layout.sample[0][0])
        names = len(layout.names)
        if layout.separator == BLANKS:
            above, row = self.text.lines([max(first - 1, 0), first])
            names = len(above.split()) if re.search(r"\d \d{3}", row) and not any(map(is_number, above.split())) else 0
        uncommented = sum(what != "a comment" for _, what, _ in self.ignored)
        return self.asker.cut_numbers(layout, names) or self.asker.weak_table(layout, uncommented)

    def _drafts(self) -> list[Draft]:
        layout, options, names = self.layout, self.options, _names(self.layout)
        labels = {*options.labels, SERIES} if self._is_melted else set(options.labels)
        tallies = [Tally(options, kind, name in labels) for kind, name in zip(layout.kinds, names, strict=True)]
        shifted = np.concatenate([tally_rows(self.text, part, tallies, _sources(part, names)) for part in self.parts])
        formats, self.styles = choose_formats(tallies, layout.separator)
        measured = _numbers_in(options.not_missing)
        codes = _numbers_in([*options.missing, *declared_missing(text for _, _, text in self.ignored)]) - measured
        drafts = []
        for index, (name, tally, forms) in enumerate(zip(names, tallies, formats, strict=True)):
            checkpoint()
            units = {cell_at(part.units, index) for part in self.parts}
            draft = Draft(name, units.pop() if len(units) == 1 else "")
            if not forms or name in labels or _holds_settings(layout, tallies, index) or _holds_ratios(name, tally):
                draft.fill_with_text(tally)
            else:
                draft.fill(tally, forms[0], codes)
                draft.void(shifted, "is unsure: the row has a cell too many or too few")
                if len(forms) > 1:
                    self.doubts[index] = self.asker.which_format(name, tally, forms)
                elif doubt := self.asker.missing_code(draft, measured):
                    self.doubts[index] = doubt
            tally.release()
            drafts.append(draft)
        return drafts

    @property
    def _is_melted(self) -> bool:
        return self.options.transpose and self.options.table == ALL_TABLES and self.layout.names[2:] == (SERIES,)

    def _add_series(self, drafts: list[Draft]) -> int | None:
        """The column that names each row's series, which is added if tables were stacked."""
        if len(self.parts) == 1:
            return 2 if self._is_melted else None
        titles = [part.title for part in self.parts]
        if not all(titles) or len(set(titles)) < len(titles):
            titles = [f"Table {number}" for number in range(1, len(titles) + 1)]
        codes = np.repeat(np.arange(len(titles), dtype=float), [len(part.rows) for part in self.parts])
        name = "Table" if all(draft.name != "Table" for draft in drafts) else "Table in file"
        drafts.append(Draft(name, values=codes, categories=tuple(titles)))
        return len(drafts) - 1

    def _with_unreadable(
        self, drafts: list[Draft], groups: list[int], xy: tuple[int, int], *, is_lone: bool
    ) -> tuple[int, int]:
        """Puts a column in doubt, as x or y, if it would be one of them were its cells readable."""
        x, y = xy
        for index, draft in enumerate(drafts[: len(self.layout.kinds) if is_lone else y]):
            cells = [cell for row in self.layout.sample if (cell := cell_at(row, index))]
            if draft.kind or draft.name in self.options.labels or len(cells) * 2 <= len(self.layout.sample):
                continue
            is_first = index < (y if is_lone else x) and not (x >= len(self.layout.kinds) and not is_lone)
            has_values = sum(bool(re.match(r"[-+−(\[<≈~]*\.?\d|.*\d:\d\d", cell)) for cell in cells) * 2 > len(cells)
            is_clock = is_first and CLOCK_NAME.match(draft.name) and (index not in groups or re.search(r"\d", cells[0]))
            is_label = ID_NAME.fullmatch(draft.name) or len(set(cells)) == 1 or (index in groups and not is_lone)
            if is_clock or (has_values and not is_label):
                self.doubts[index] = self.asker.unreadable(draft.name, cells[0][:60])
                first, second = (y, y) if is_lone else (x, x)
                return (index, first) if is_first else (second, index)
        return x, y

    def _options_used(self, header_row: int) -> ReadOptions:
        def only(choices: tuple[str, ...]) -> str | None:
            shown = self.styles.intersection(choices)
            return shown.pop() if len(shown) == 1 and not self.doubts else None

        is_single = (len(self.listing.tables) == 1 and self.layout.rows.first > 0) or not self.layout.names
        return replace(
            self.options,
            separator=self.options.separator if self.text.separator else self.layout.separator,
            header_row=header_row if is_single and self.text.first_number else self.options.header_row,
            decimal=self.options.decimal or only(DECIMAL_MARKS),
            date_order=self.options.date_order or only(DATE_ORDERS),
        )


def _names(layout: Layout) -> list[str]:
    """A distinct name for every column."""
    names: dict[str, None] = {}
    for index in range(len(layout.kinds)):
        name = base = unicodedata.normalize("NFC", " ".join(cell_at(layout.names, index).split())) or f"col{index + 1}"
        repeat = 1
        while name in names:
            repeat += 1
            name = f"{base}_{repeat}"
        names[name] = None
    return list(names)


def _sources(part: Layout, names: list[str]) -> list[int | None]:
    """For each name, the part's column of that name, or else an unclaimed one in its place, if both are as wide."""
    own = {name: index for index, name in enumerate(_names(part))}
    free = {own[name] for name in own.keys() - names} if len(own) == len(names) else set()
    return [own.get(name, index if index in free else None) for index, name in enumerate(names)]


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


def _holds_settings(layout: Layout, tallies: list[Tally], index: int) -> bool:
    """Oscilloscopes list their settings, label and value, beside the first rows."""
    name, labels, tally = cell_at(layout.names, index), tallies[index - 1], tallies[index]
    if index == 0 or (name and not is_number(name)) or labels.counts or not 0 < labels.junk < tally.rows:
        return False
    return (
        index < max(value_columns(layout.kinds), default=0) - 1
        and max(tally.counts.values()) + tally.junk <= labels.junk
    )


def _holds_ratios(name: str, tally: Tally) -> bool:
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
