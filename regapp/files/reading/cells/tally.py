"""Reads a column in every way that its cells allow, block by block, and counts how each way fares."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from regapp.arrays import Floats, Ints, Mask
from regapp.data.read_options import DATE_ORDERS, DECIMAL_MARKS, ReadOptions
from regapp.files.reading.cells.dates import parse_clocks, parse_dates, parse_year_spans
from regapp.files.reading.cells.numbers import INTERPRETED, parse_numbers, symbol_of
from regapp.files.reading.table import MAX_LISTED
from regapp.files.reading.vocabulary import CLOCK, DATE, MISSING, NUMBER

# With this many more cells than any rival, a format goes first, and rivals see only what it leaves.
_CLEAR_LEAD = 20
# More labels than this are no groups, and would cost more memory than the numbers do.
_MAX_CATEGORIES = 100_000


class CellFormat(NamedTuple):
    """One way to read a cell. `style` is a number's decimal mark or a date's order."""

    kind: str
    style: str = ""
    unit: str = ""


@dataclass
class ParsedBlock:
    """One block of a column. Cells that are neither `read` nor `junk` are empty or marked as missing."""

    cells: pl.Series
    values: dict[CellFormat, Floats]
    read: Mask
    junk: Mask


@dataclass
class ColumnTally:
    """A column's cells as each format reads them.

    `expected` is the kind to try first, and `length` the number of rows to come. `examples` has a row and cell on
    which two formats differ.
    """

    options: ReadOptions
    expected: str
    length: int
    keeps_text: bool = False
    counts: Counter[CellFormat] = field(default_factory=Counter)
    examples: dict[frozenset[CellFormat], tuple[int, str]] = field(default_factory=dict)
    rows: int = 0
    junk: int = 0
    date_formats: set[str] = field(default_factory=set)
    symbol: str = ""
    # The row and text of the first number that a rule had to interpret.
    interpreted: tuple[int, str] | None = None
    # The rows, block by block, of times such as 12:30, which could be hours or minutes.
    short_times: list[Ints] = field(default_factory=list)
    _texts: list[pl.Series] = field(default_factory=list)
    _whole: bool = True
    _was_plain: bool = True
    _blocks: list[tuple[slice, dict[CellFormat, Floats]]] = field(default_factory=list)
    _suspects: dict[CellFormat | None, dict[int, str | None]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._column: Floats = np.empty(self.length)

    def plain_mark(self, *, unquoted_commas: bool) -> str | None:
        """How polars may read the next block straight to numbers: by this mark, as integers (""), or not."""
        if self.keeps_text or not self._was_plain or not self.counts:
            return None
        if lead := self._clear_lead():
            return lead.style if lead.kind == NUMBER and not lead.unit else None
        if any(form.kind != NUMBER for form in self.counts):
            return None
        if self._whole:
            return ""
        return "." if unquoted_commas and self.options.decimal != "," else None

    def _parse(self, cells: pl.Series, mark: str | None) -> ParsedBlock:
        if cells.dtype == pl.String:
            return self._parse_text(cells)
        values = cells.to_numpy().astype(float, copy=False)
        read = np.isfinite(values)
        if not read.all():
            values = np.where(read, values, np.nan)
        formats = {CellFormat(NUMBER, each): values for each in ([mark] if mark else self._styles(NUMBER))}
        return ParsedBlock(cells, formats, read, np.zeros(len(cells), bool))

    def add(self, cells: pl.Series, mark: str | None = None) -> None:
        """Takes the next block. `mark` is the one by which `cells` were read, if they are numbers already."""
        block = self._parse(cells, mark)
        size, is_text = len(block.cells), block.cells.dtype == pl.String
        values = {}
        for form, each in block.values.items():
            gaps = np.isnan(each) if is_text else ~block.read
            if found := size - int(np.count_nonzero(gaps)):
                values[form] = each
                self.counts[form] += found
                if found < size:
                    self._remember(form, block.cells, gaps & block.read)
        if not block.read.all():
            self._remember(None, block.cells, ~block.read)
        if is_text and values:
            self._study(block, values)
        rows = slice(self.rows, self.rows + size)
        if values:
            # The likeliest values go straight to their final place, so that a column is never held twice.
            leading = values[max(values, key=self.counts.__getitem__)]
            self._column[rows] = leading
            values = {form: self._column[rows] if each is leading else each for form, each in values.items()}
        self._blocks.append((rows, values))
        if is_text and (not values or block.junk.any() or self.keeps_text or self.rows < _MAX_CATEGORIES):
            self._texts.append(block.cells)
        self.junk += int(np.count_nonzero(block.junk))
        self.rows += size

    def values(self, form: CellFormat) -> Floats:
        joined = np.empty(self.rows)
        for rows, values in self._blocks:
            joined[rows] = values.get(form, np.nan)
        return joined

    def settle(self, form: CellFormat) -> Floats:
        """As `values`, without a copy. The other formats' values are lost."""
        for rows, values in self._blocks:
            if form not in values or values[form].base is not self._column:
                self._column[rows] = values.get(form, np.nan)
        return self._column

    def unread_cells(self, form: CellFormat | None) -> dict[int, str | None]:
        """The first cells, by row, to which this format gives no value."""
        return self._suspects.get(None, {}) | self._suspects.get(form, {})

    def categories(self) -> tuple[Floats, tuple[str, ...]] | None:
        """Each row's code and the labels in the order met, unless the labels are too many to keep."""
        if not self.rows or sum(map(len, self._texts)) < self.rows:
            return None
        cells = pl.concat(self._texts)
        if cells.head(2 * _MAX_CATEGORIES).n_unique() > _MAX_CATEGORIES:
            return None
        labels = cells.unique(maintain_order=True).drop_nulls()
        if not 0 < len(labels) <= _MAX_CATEGORIES:
            return None
        codes = cells.cast(pl.Enum(labels)).to_physical().cast(pl.Float64)
        return codes.to_numpy(writable=True), tuple(labels)

    def release(self) -> None:
        self._texts.clear()
        self._blocks.clear()
        self._column = np.empty(0)

    def _styles(self, kind: str) -> tuple[str, ...]:
        if kind == NUMBER:
            return (self.options.decimal,) if self.options.decimal else DECIMAL_MARKS
        return (self.options.date_order,) if self.options.date_order else DATE_ORDERS

    def _clear_lead(self) -> CellFormat | None:
        (lead, most), (_, next_most), *_ = [*self.counts.most_common(2), (None, 0), (None, 0)]
        return lead if most - next_most >= _CLEAR_LEAD else None

    def _parse_text(self, cells: pl.Series) -> ParsedBlock:
        size = len(cells)
        values: dict[CellFormat, Floats] = {}
        read, junk, labels = np.zeros((3, size), bool)
        unread = cells.is_not_null().to_numpy(writable=True)
        if self.options.missing:
            unread &= ~cells.is_in([code.strip() for code in self.options.missing]).fill_null(False).to_numpy()
        if self.junk >= _CLEAR_LEAD and not self.counts:
            # In a column that has held only words, whatever starts with a letter is one more.
            labels = unread & cells.is_between(pl.lit("A"), pl.lit("{")).fill_null(False).to_numpy()
            unread &= ~labels
        kinds = sorted((NUMBER, DATE, CLOCK), key=lambda kind: kind != self.expected)
        attempts = [(kind, self._styles(kind)) for kind in kinds]
        if lead := self._clear_lead():
            attempts.insert(0, (lead.kind, (lead.style,)))
        for position, (kind, styles) in enumerate(attempts):
            if position == 1 and unread.any():
                # Words cannot be values, and a column of them should cost little.
                has_digit = cells.str.contains(r"\d").fill_null(False).to_numpy()
                junk, unread = unread & ~has_digit, unread & has_digit
            if not unread.any():
                break
            rows = None if unread.all() else np.flatnonzero(unread)
            for form, found in self._read_as(cells if rows is None else cells.gather(rows), kind, styles).items():
                if rows is not None:
                    spread = values.get(form, np.full(size, np.nan))
                    spread[rows] = found
                    found = spread
                values[form] = found
                read |= ~np.isnan(found)
            unread &= ~read
        junk |= unread
        if junk.any():
            junk[junk] = ~cells.filter(junk).str.contains(MISSING).to_numpy()
        return ParsedBlock(cells, values, read, junk | labels)

    def _read_as(self, cells: pl.Series, kind: str, styles: tuple[str, ...]) -> dict[CellFormat, Floats]:
        if kind == CLOCK:
            return {CellFormat(CLOCK): parse_clocks(cells)}
        if kind == DATE:
            if (years := parse_year_spans(cells)) is not None:
                return {CellFormat(NUMBER, mark): years for mark in self._styles(NUMBER)}
            dates = parse_dates(cells, styles)
            self.date_formats |= dates.formats
            return {CellFormat(DATE, order): micros for order, micros in dates.micros.items()}
        return {
            CellFormat(NUMBER, mark, unit): values
            for mark in styles
            for unit, values in parse_numbers(cells, mark).items()
        }

    def _remember(self, form: CellFormat | None, cells: pl.Series, gaps: Mask) -> None:
        kept = self._suspects.setdefault(form, {})
        if len(kept) < MAX_LISTED and gaps.any():
            rows = np.flatnonzero(gaps)[: MAX_LISTED - len(kept)]
            texts = cells.gather(rows).cast(pl.String).str.head(60)
            kept.update(zip((rows + self.rows).tolist(), texts.to_list(), strict=True))

    def _study(self, block: ParsedBlock, values: dict[CellFormat, Floats]) -> None:
        """Notes what only the text can show, before it is let go."""
        formats = list(values)
        for position, one in enumerate(formats):
            for other in formats[:position]:
                pair = frozenset((one, other))
                if one.kind != other.kind or values[one] is values[other] or pair in self.examples:
                    continue
                differ = np.abs(values[one] - values[other]) > 0
                if differ.any():
                    row = int(differ.argmax())
                    self.examples[pair] = (self.rows + row, block.cells[row])
                elif np.array_equal(values[one], values[other], equal_nan=True):
                    values[one] = values[other]
        if CellFormat(CLOCK) in values:
            short = block.cells.str.contains(r"^-?\d+:\d\d$").arg_true()
            self.short_times.append(self.rows + short.to_numpy().astype(int))
        if any(form.kind == NUMBER for form in formats):
            first = block.cells[int(block.read.argmax())]
            self.symbol = self.symbol or symbol_of(first)
            self._was_plain = not symbol_of(first) and not block.junk.any()
            if not self.interpreted and len(rows := block.cells.str.contains(INTERPRETED).arg_true()):
                self.interpreted = self.rows + rows[0], block.cells[rows[0]]
            self._whole = self._whole and not block.cells.str.contains("[.,eE][0-9+-]").any()


def likeliest_values(cells: list[str], kind: str) -> Floats:
    """The values by whichever format reads the most cells: good enough to see their order or their sum."""
    tally = ColumnTally(ReadOptions(), kind, len(cells))
    tally.add(pl.Series(cells, dtype=pl.String).replace("", None))
    return tally.settle(max(tally.counts, key=tally.counts.__getitem__, default=CellFormat(kind)))
