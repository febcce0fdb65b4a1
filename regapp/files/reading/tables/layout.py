"""Everything about a table that the start of its file can tell."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from regapp.data.read_options import ReadOptions
from regapp.files.reading.cells.numbers import has_decimal_point, is_number
from regapp.files.reading.options import BLANKS
from regapp.files.reading.refusals import UnreadableError, check_size
from regapp.files.reading.tables.header import Header, HeaderFinder
from regapp.files.reading.tables.sections import Run, find_run
from regapp.files.reading.tables.shapes import TEXT, VALUES, shapes_of
from regapp.files.reading.text.fields import Span, column_spans, place, rows_of, trimmed
from regapp.files.reading.vocabulary import CURRENCY

_SAMPLE_ROWS = 100
_SEPARATOR_LINE = re.compile(r'(?i)"?sep=([^\d"])"?[,;\t]*')
# Numbers that were cut at their commas or blanks, with tabs in place of those.
_CUT_GROUPS, _CUT_DECIMAL = r"[1-9]\d{0,2}(?:\t\d{3})+(?:\.\d+)?", r"\d+\t\d+(?:[eE][-+]?\d+)?"


@dataclass(frozen=True)
class Layout:
    """`kinds` has a letter for each column, as in a Run, and `usual_width` counts those that most rows fill.

    `sample` holds the first rows' cells. `spans` places the columns, if blanks align them.
    """

    separator: str
    header: Header
    kinds: str
    usual_width: int
    sample: list[list[str]]
    spans: tuple[Span, ...] = ()
    # Rows such as 1,5 under a single name: two columns, or one with a decimal comma?
    comma_in_doubt: bool = False
    # A row in which the separator may also stand inside numbers.
    cut_row: tuple[str, ...] = ()

    @cached_property
    def core(self) -> list[int]:
        """The columns in which a data row is expected to have values."""
        return [index for index, kind in enumerate(self.kinds) if kind in VALUES]


def find_separator(lines: pl.Series, options: ReadOptions) -> str:
    return _given_separator(lines, options) or find_run(lines, None).separator


def find_layout(lines: pl.Series, options: ReadOptions) -> Layout:
    layout = _layout(lines, options, _given_separator(lines, options))
    if layout.separator == "," and options.separator is None and options.decimal != ".":
        return _reconsider_commas(layout, lines, options)
    if layout.separator == BLANKS and options.separator is None and (first_row := layout.header.first_row):
        words = lines[first_row - 1].split()
        has_groups = lines.slice(first_row, _SAMPLE_ROWS).str.contains(r"\d \d{3}").any()
        if has_groups and len(words) > 1 and not any(map(is_number, words)):
            return replace(layout, cut_row=_row_with_cut_numbers(layout.sample, len(words), decimals=False))
    return layout


def _given_separator(lines: pl.Series, options: ReadOptions) -> str | None:
    declared = _SEPARATOR_LINE.fullmatch(lines[0])
    return options.separator or (declared[1] if declared else None)


def _layout(lines: pl.Series, options: ReadOptions, separator: str | None) -> Layout:
    run = _run_below(lines, options.header_row or 0, separator)
    check_size(columns=len(run.kinds))
    texts = lines.head(len(run.shapes)).to_list()
    rows = run.rows[:_SAMPLE_ROWS]
    sample = rows_of(lines.gather(rows), run.separator)
    widths = Counter(len(run.shapes[row].rstrip()) for row in run.rows)
    kinds, width = run.kinds.ljust(max(widths), TEXT), max(widths, key=lambda each: (widths[each], each))
    above = texts[rows[0] - 1] if rows[0] else ""
    spans = column_spans([texts[row] for row in rows], above) if run.separator == BLANKS else ()
    if spans and (len(widths) > 1 or width != len(spans)):
        # Gaps, or labels of several words: only their places tell the columns apart.
        placed = pl.Series(["\t".join(place(texts[row], spans)) for row in rows])
        kinds, width = find_run(placed, "\t").kinds.ljust(len(spans), TEXT), len(spans)
        sample = rows_of(placed, "\t")
    finder = HeaderFinder(texts, run.shapes, run.separator, rows[0], sample, kinds, width, spans)
    if options.header_row is None:
        header = finder.detect()
    else:
        header = finder.at(options.header_row - 1) if options.header_row else Header(rows[0])
    kinds = kinds.ljust(len(header.names), TEXT)
    check_size(columns=len(kinds))
    return Layout(run.separator, header, kinds, max(width, len(header.names)), sample, spans)


def _run_below(lines: pl.Series, header_row: int, separator: str | None) -> Run:
    if not header_row:
        return find_run(lines, separator)
    if header_row >= len(lines):
        raise UnreadableError(f"there are no rows near its start below line {header_row}, the header row")
    run = find_run(lines.slice(header_row), separator)
    above = shapes_of(lines.head(header_row), run.separator)
    return replace(run, shapes=above + run.shapes, rows=[row + header_row for row in run.rows])


def _reconsider_commas(layout: Layout, lines: pl.Series, options: ReadOptions) -> Layout:
    """Commas between whole numbers may be decimal commas, or thousands groups, that lack their quotes."""
    rows = [trimmed(row) for row in layout.sample]
    first_row, names = layout.header.first_row, layout.header.names
    if len(names) > 1:
        return replace(layout, cut_row=_row_with_cut_numbers(rows, len(names), decimals=True))
    text = "\n".join(lines.slice(first_row, len(rows)))
    if not re.fullmatch(r"(?:-?\d+(?:,\d+)?(?:\n+|$))+", text):
        return layout
    lone = _layout(lines, options, "\t")
    padded = any(re.fullmatch(r"0\d+", row[-1]) for row in rows if len(row) == 2)
    if options.decimal == "," or padded:
        return lone
    above = lines[first_row - 1] if first_row else ""
    if not re.match(r'"?[^\W\d]', above):
        return layout
    wholes = [float(row[0]) for row in rows]
    counts_up = all(len(row) == 2 for row in rows) and wholes == sorted(set(wholes))
    is_title = len(above.split()) > 2
    return layout if counts_up and is_title else replace(lone, comma_in_doubt=counts_up or is_title)


def _row_with_cut_numbers(rows: list[list[str]], width: int, *, decimals: bool) -> tuple[str, ...]:
    """An example, if many rows are wider than the header and each would fit once its numbers were joined up."""
    wide = [row for row in rows if len(row) > width]
    ends_in_flag = len(rows) > 2 and len({tuple(row[width:]) for row in rows}) == 1 and len(rows[0]) == width + 1
    ends_in_remark = (width == 2 or wide != rows) and not all(is_number(row[-1]) for row in wide)
    if len(wide) * 3 <= len(rows) or ends_in_flag or ends_in_remark:
        return ()
    number = f"{_CUT_GROUPS}|{_CUT_DECIMAL}" if decimals and not has_decimal_point(rows) else _CUT_GROUPS
    cut = re.compile(rf"(?<![^\t])[-−]?{CURRENCY}?(?:{number}) ?(?:%|{CURRENCY})?(?![^\t])")
    widths = {cut.sub("0", "\t".join(row)).count("\t") + 1 for row in wide}
    # Above blank-parted rows, a title is as likely as a header, so the fit has to be exact.
    return tuple(wide[0]) if widths == {width} or (decimals and max(widths) <= width) else ()
