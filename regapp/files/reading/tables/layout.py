"""Works out a section's columns, header, title and data rows."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from regapp.caching import cached_property
from regapp.data.read_options import BLANKS
from regapp.files.reading.lines import LineSet
from regapp.files.reading.refusals import check_size
from regapp.files.reading.table import TableSummary
from regapp.files.reading.tables.header import Header, HeaderFinder
from regapp.files.reading.tables.sections import HEADING_LINES, RowSection, is_row
from regapp.files.reading.tables.shapes import COMMENT, MISSING, TEXT, WORDS, count, shape_of
from regapp.files.reading.tables.totals import MAX_CLOSING_ROWS, closing_totals, has_summary, is_cut_short
from regapp.files.reading.text.decoding import Text
from regapp.files.reading.text.fields import Span, cell_at, column_spans, place, split_line
from regapp.files.reading.vocabulary import VALUES

_SAMPLE_ROWS, _SUMMARY_ROWS = 100, 20
_MAX_TITLED_LINES = 10
# The most rows above a total that are searched for subtotals, and added up to check it.
_SUMMED_ROWS = 20_000


@dataclass(frozen=True)
class TableLayout:
    """One table of a file.

    `kinds` has a letter for each column: the kind of value that it nearly always holds, or else TEXT.
    `usual_width` counts the columns that most rows fill, and `spans` places them, if blanks align them.
    `header_lines` are those of the names and the units, and `sample` holds the first rows' cells.
    """

    separator: str
    title: str
    header_lines: tuple[int, ...]
    names: tuple[str, ...]
    units: tuple[str, ...]
    rows: LineSet
    kinds: str
    usual_width: int
    spans: tuple[Span, ...]
    sample: list[list[str]]

    @cached_property
    def distinct_names(self) -> list[str]:
        """One for every column, with col1, col2, … for those that have none."""
        names: dict[str, None] = {}
        for index in range(len(self.kinds)):
            written = unicodedata.normalize("NFC", " ".join(cell_at(self.names, index).split()))
            name = base = written or f"col{index + 1}"
            repeat = 1
            while name in names:
                repeat += 1
                name = f"{base}_{repeat}"
            names[name] = None
        return list(names)

    def places_of(self, other: "TableLayout") -> list[int | None]:
        """Where each of the other table's columns is in this one: by name, or else by place if the two are alike."""
        own, names = {name: index for index, name in enumerate(self.distinct_names)}, other.distinct_names
        are_alike = len(own) == len(names) or not (self.names and other.names)
        free = {own[name] for name in own.keys() - names} if are_alike else set()
        return [own.get(name, index if index in free else None) for index, name in enumerate(names)]

    def summary(self, first_number: int) -> TableSummary:
        units = (cell_at(self.units, index) for index in range(len(self.kinds)))
        names = [f"{name} ({unit})" if unit else name for name, unit in zip(self.distinct_names, units, strict=True)]
        sample = tuple(map(tuple, self.sample[:_SUMMARY_ROWS]))
        return TableSummary(self.title, self.rows.first + first_number, len(self.rows), tuple(names), sample)


def find_layout(text: Text, separator: str, section: RowSection, top: int, header_row: int | None) -> TableLayout:
    """The heading is looked for from line `top` on. `header_row` is as in ReadOptions, but for this text."""
    check_size(columns=section.width)
    rows, first = section.rows, section.rows.first
    top = header_row - 1 if header_row else max(top, first - HEADING_LINES)
    heading, lines = text.lines(range(top, first)), text.lines(rows.head(_SAMPLE_ROWS))
    shapes = [shape_of(line, separator) for line in lines]
    spans = column_spans(lines, heading[-1] if heading else "") if separator == BLANKS else ()
    sample = [split_line(line, separator) for line in lines]
    if spans and set(map(len, shapes)) != {len(spans)}:
        # Gaps, or labels of several words: only their places tell the columns apart.
        sample = [place(line, spans) for line in lines]
        shapes = [shape_of("\t".join(row), "\t") for row in sample]
    widths = Counter(len(shape.rstrip()) for shape in shapes)
    width = len(spans) or max(widths, key=lambda each: (widths[each], each))
    kinds = _column_kinds(shapes).ljust(len(spans) or section.width, TEXT)

    window = heading + lines[:1]
    window_shapes = [shape_of(line, separator) for line in window]
    finder = HeaderFinder(window, window_shapes, separator, len(heading), sample, kinds, width, spans)
    if header_row is None:
        header = finder.detect()
    elif header_row:
        header = finder.at(0)
    else:
        header = Header(len(heading))
    if header.first_row > len(heading):
        rows, sample = rows.without(rows.head(1)), sample[1:]
    # Spoiled rows may lie between the header and the first good one.
    between = enumerate(window_shapes[header.first_row : -1], top + header.first_row)
    spoiled = np.array([line for line, shape in between if is_row(shape, section.shape)], np.int64)
    rows = LineSet(spoiled, spoiled + 1) + rows
    kinds = kinds.ljust(len(header.names), TEXT)
    check_size(columns=len(kinds))
    header_lines = tuple(top + line for line in (header.line, header.units_line) if line is not None)
    title = _title(heading[: header.line], window_shapes)
    width = max(width, len(header.names))
    return TableLayout(separator, title, header_lines, header.names, header.units, rows, kinds, width, spans, sample)


def without_closing_rows(text: Text, layout: TableLayout) -> TableLayout:
    def last_rows(amount: int) -> list[list[str]]:
        return [split_line(line, layout.separator) for line in text.lines(layout.rows.tail(amount))]

    if text.is_unfinished and layout.rows.last == len(text) - 1 and is_cut_short(last_rows(50)):
        layout = replace(layout, rows=layout.rows.without(layout.rows.tail(1)))
    if TEXT in layout.kinds and has_summary(last_rows(MAX_CLOSING_ROWS)):
        totals = layout.rows.tail(_SUMMED_ROWS)[closing_totals(last_rows(_SUMMED_ROWS), layout.kinds)]
        layout = replace(layout, rows=layout.rows.without(totals))
    return layout


def _column_kinds(shapes: list[str]) -> str:
    kinds = ""
    for index in range(max(len(shape.rstrip()) for shape in shapes)):
        seen = "".join(cell_at(shape, index) for shape in shapes)
        kind = max(VALUES, key=seen.count)
        is_usual = count(seen, kind + MISSING) * 2 >= len(shapes) and kind in seen
        kinds += kind if is_usual and seen.count(kind) > 2 * seen.count(TEXT) - 2 else TEXT
    return kinds


def _title(lines: list[str], shapes: list[str]) -> str:
    """The first line of the last paragraph above the header, or the last line of a long one."""
    paragraph: list[str] = []
    for line, shape in reversed(list(zip(lines, shapes, strict=False))):
        if count(shape, WORDS + COMMENT):
            paragraph.insert(0, line)
        elif paragraph:
            break
    if not paragraph:
        return ""
    title = paragraph[0] if len(paragraph) <= _MAX_TITLED_LINES else paragraph[-1]
    return " ".join(re.sub(r'[\t"]|[,;]{2,}', " ", title).strip("#[]:,; ").split())[:60]
