"""Finds what the file leaves open, and words each as a question with the options that answer it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from regapp.arrays import Floats
from regapp.data.read_options import ALL_TABLES, BLANKS, ReadOptions
from regapp.files.reading.cells.numbers import has_decimal_point, is_number
from regapp.files.reading.cells.sequences import is_ordered
from regapp.files.reading.cells.tally import CellFormat, ColumnTally, likeliest_values
from regapp.files.reading.columns.drafts import Draft
from regapp.files.reading.lines import LineSet
from regapp.files.reading.table import Doubt, TableSummary
from regapp.files.reading.tables.layout import TableLayout
from regapp.files.reading.tables.shapes import TEXT, WORDS, count, shape_of, value_columns
from regapp.files.reading.text.fields import cell_at, trimmed
from regapp.files.reading.vocabulary import CURRENCY, NUMBER

# A button's label, the command's option, and the same as fields of ReadOptions.
_Answer = tuple[str, str, dict[str, Any]]
_WRAPPED: _Answer = ("One series, line after line", "--wrapped", {"wrapped": True})

# Numbers that were cut at their commas or blanks, with tabs in place of those.
_CUT_GROUPS, _CUT_DECIMAL = r"[1-9]\d{0,2}(?:\t\d{3})+(?:\.\d+)?", r"\d+\t\d+(?:[eE][-+]?\d+)?"
# Nines, other repeated digits, the limits of integer types (-127 is a DS18B20's), and huge overload marks.
_CODE = re.compile(
    r"-?9{2,}(?:\.9+)?|-9\.99+|-?999+\.25|-[6-8]999+|-?(?:7777+|8888+)(?:\.\d)?|-[78]{3}|-127|-999[0-8]|"
    r"-?3276[78]|-?3276\.[78]|65535|-?214748364[78]|4294967295|-?1e\+20|-?[\d.]+e\+(?:[3-9]\d|\d{3})"
)
# A year or a wavelength as a name.
_HEAD = re.compile(r"\d+(?:[.,]\d+)?(?= ?(?:nm|\[YR\d+\])?$)")
# So many numeric columns, and several times as many as there are rows, make it likely that rows are series.
_WIDE = 100
_MAX_TABLES_NAMED = 8
# Among fewer values than this, one 99 is more likely the end of a steep curve or a percentage than a code.
_FEW_VALUES = 10


@dataclass(frozen=True)
class Asker:
    """Makes the doubts about one reading of `source`, whose rows are on `lines`."""

    source: str
    options: ReadOptions
    lines: LineSet

    def _ask(self, cause: str, question: str, answers: Sequence[_Answer]) -> Doubt:
        remedies = " or ".join(f"{option} for {label[0].lower()}{label[1:]}" for label, option, _ in answers)
        choices = tuple((label, replace(self.options, **fields)) for label, _, fields in answers)
        return Doubt(f"{cause}: use {remedies}.", f"{cause}. {question}", choices)

    def _place(self, name: str, row: int) -> str:
        return f"In column '{name}' of {self.source}, line {self.lines.at(np.array([row]))[0]},"

    def which_table(self, tables: tuple[TableSummary, ...]) -> Doubt:
        labels = [each.label(number) for number, each in enumerate(tables, 1)]
        listed = [
            f"{label} ({each.rows:,} rows from line {each.line})" for label, each in zip(labels, tables, strict=True)
        ]
        if len(tables) > _MAX_TABLES_NAMED:
            listed[_MAX_TABLES_NAMED:] = ["…"]
        choices = [(label, replace(self.options, table=number)) for number, label in enumerate(labels, 1)]
        cause = f"There are {len(tables):,} tables in {self.source}"
        return Doubt(
            f"{cause}: {'; '.join(listed)}. Use --table N for one of them, or --table all for a series of each.",
            f"{cause}. Which do you want?",
            (*choices, ("All as series", replace(self.options, table=ALL_TABLES))),
            tables,
        )

    def comma(self, cell: str) -> Doubt:
        answers: list[_Answer] = [
            ("Two columns", "--separator ,", {"separator": ","}),
            (f"The number {cell.replace(',', '.')}", "--decimal ,", {"decimal": ","}),
        ]
        return self._ask(f"In {self.source}, '{cell}' could be read in more than one way", "Which is meant?", answers)

    def wrapped(self, sign: str) -> Doubt:
        answers = [_WRAPPED, ("A point in each row", "--header-row 0", {"header_row": 0})]
        cause = f"From line {self.lines.first}, {self.source} may hold one series wrapped over lines, as {sign}"
        return self._ask(cause, "Which is it?", answers)

    def cut_numbers(self, layout: TableLayout, names: int) -> Doubt | None:
        """If many rows have more cells than there are `names`, and each would fit with its numbers joined up."""
        if self.options.separator or layout.separator not in (",", BLANKS) or names < 2:
            return None
        has_commas, rows = layout.separator == ",", [trimmed(row) for row in layout.sample]
        wide = [row for row in rows if len(row) > names]
        ends_in_flag = len(rows) > 2 and len({tuple(row[names:]) for row in rows}) == 1 and len(rows[0]) == names + 1
        ends_in_remark = (names == 2 or wide != rows) and not all(is_number(row[-1]) for row in wide)
        if len(wide) * 3 <= len(rows) or ends_in_flag or ends_in_remark or (has_commas and self.options.decimal == "."):
            return None
        number = f"{_CUT_GROUPS}|{_CUT_DECIMAL}" if has_commas and not has_decimal_point(rows) else _CUT_GROUPS
        cut = re.compile(rf"(?<![^\t])[-−]?{CURRENCY}?(?:{number}) ?(?:%|{CURRENCY})?(?![^\t])")
        widths = {cut.sub("0", "\t".join(row)).count("\t") + 1 for row in wide}
        # Above blank-parted rows, a title is as likely as a header, so the fit has to be exact.
        if widths != {names} and not (has_commas and max(widths) <= names):
            return None
        mark, option = ("comma", ",") if has_commas else ("blank", "' '")
        cause = (
            f"In {self.source}, rows such as '{layout.separator.join(wide[0])[:60]}' have more cells than the header, "
            f"as if {mark}s stood inside numbers too. If they do, save the file with semicolons"
        )
        choices = ((f"Every {mark} starts a column", replace(self.options, separator=layout.separator)),)
        return Doubt(f"{cause}; if not, use --separator {option}", f"{cause}.", choices)

    def weak_table(self, layout: TableLayout, other_lines: int) -> Doubt | None:
        """If no header vouches for the rows, and they are mostly words, uneven, or led by an odd one."""
        is_vouched = layout.names and not (layout.kinds[0] == TEXT and any(map(is_number, layout.names)))
        cells = "".join(shape_of("\t".join(row), "\t") for row in layout.sample[:20])
        share = 1 - count(cells, WORDS) / max(len(cells), 1)
        is_prose = layout.separator == BLANKS and share < (0.25 if is_vouched else 0.5)
        if (is_vouched and not is_prose) or self.options.header_row is not None or self.options.table:
            return None
        widths = Counter(map(len, layout.sample))
        answers: list[_Answer] = [("Reading them as they are", "--header-row 0", {"header_row": 0})]
        if is_prose:
            fault = "are mostly words"
        elif not layout.spans and widths.total() > 4 and max(widths.values()) < 0.7 * widths.total():
            fault = "have different numbers of cells"
            answers.append(_WRAPPED)
        elif len(layout.rows) < min(other_lines / 5, 10):
            fault = "are only a few among many other lines"
        elif _starts_oddly(layout):
            fault = "the first is unlike the rest"
            line = self.lines.first
            answers.append(("Taking the first as the header", f"--header-row {line}", {"header_row": line}))
        else:
            return None
        cause = f"In {self.source}, the rows from line {self.lines.first} have no plain header, and {fault}"
        return self._ask(cause, "Are they all data?", answers)

    def rows_as_series(self, layout: TableLayout, header_row: int) -> Doubt | None:
        if self.options.header_row is not None or self.options.transpose:
            return None
        columns, rows = len(value_columns(layout.kinds)), len(layout.rows)
        heads = np.array([float(match[0].replace(",", ".")) for match in map(_HEAD.match, layout.names) if match])
        is_scale = len(heads) > 3 and is_ordered(heads) and heads[0] != heads[-1]
        are_named = not layout.names and layout.kinds[0] == TEXT and columns == len(layout.kinds) - 1
        # Channels and replicates are numbered too, but from 1.
        if is_scale and (heads.min() > 100 or len(heads) > 2 * rows + 10):
            sign = f"the header runs from {heads[0]:g} to {heads[-1]:g}"
        elif columns >= max(_WIDE, 3 * rows):
            sign = f"there are {columns:,} columns of numbers and only {rows:,} rows"
        elif are_named and rows > 1 and columns > max(3, rows):
            sign = f"each row starts with a name, such as '{layout.sample[0][0][:60]}', and no column has one"
        else:
            return None
        answers: list[_Answer] = [
            ("A series in each row", "--transpose", {"transpose": True}),
            ("All those series together", "--transpose --table all", {"transpose": True, "table": ALL_TABLES}),
            ("A point in each row", f"--header-row {header_row}", {"header_row": header_row}),
        ]
        return self._ask(f"In {self.source}, {sign}", "What is a row?", answers)

    def which_format(self, name: str, tally: ColumnTally, forms: Sequence[CellFormat]) -> Doubt:
        row, cell = next(example for pair, example in tally.examples.items() if pair <= set(forms))
        values = {form: tally.values(form)[row] for form in forms}
        answers = [_format_answer(form, value) for form, value in values.items() if not np.isnan(value)]
        cause = f"{self._place(name, row)} '{cell}' could be read in more than one way"
        return self._ask(cause, "Which is meant?", answers)

    def missing_code(self, draft: Draft, measured: set[float]) -> Doubt | None:
        """If the lowest or the highest value is a usual code for a missing one, and far from the others."""
        if draft.kind != NUMBER or (values := draft.values) is None:
            return None
        for extreme in (np.fmin.reduce(values), np.fmax.reduce(values)):
            code = f"{extreme:.15g}"
            if not _CODE.fullmatch(code) or extreme in measured or not _is_far(extreme, values):
                continue
            answers: list[_Answer] = [
                ("A missing value", f"--missing {code}", {"missing": (*self.options.missing, code)}),
                ("A measurement", f"--not-missing {code}", {"not_missing": (*self.options.not_missing, code)}),
            ]
            place = self._place(draft.name, int((values == extreme).argmax()))
            return self._ask(f"{place} {code} looks like a code for a missing value", "Which is it?", answers)
        return None

    def unreadable(self, name: str, cell: str) -> Doubt:
        cause = f"In {self.source}, column '{name}' holds cells such as '{cell}', which are no numbers or dates"
        choices = (("Fit the other columns", replace(self.options, labels=(*self.options.labels, name))),)
        remedy = f"name other columns with --x and --y, or keep it as text with --labels '{name}'"
        return Doubt(f"{cause}: {remedy}.", f"{cause}.", choices)


def _is_far(code: float, values: Floats) -> bool:
    others = values[(values != code) & ~np.isnan(values)]
    if not len(others):
        return abs(code) >= 999
    if abs(code) >= 1e20:
        # A count of atoms may be as large, but then has neighbours.
        return bool(np.abs(others).max() < abs(code) / 1e9)
    if 0 < code < 100 and len(others) < _FEW_VALUES and np.count_nonzero(values == code) == 1:
        return False
    gap = np.abs(others - code).min()
    # Skewed data reach far too, but hardly below zero, or twice to the same nines.
    is_typical = code < 0 or (code > 100 and np.count_nonzero(values == code) > 1)
    return bool(gap > abs(code) / 2 and is_typical) or bool(gap > max(np.ptp(others), abs(code) / 3))


def _starts_oddly(layout: TableLayout) -> bool:
    """Whether the first column runs in order but for its first cell, as below a row of settings."""
    if layout.kinds[0] != NUMBER or len(layout.sample) < 8:
        return False
    values = likeliest_values([cell_at(row, 0) for row in layout.sample], NUMBER)
    spread = np.ptp(values[1:])
    is_out_of_line = spread == 0 or not is_ordered(values)
    return bool(is_ordered(values[1:]) and is_out_of_line and abs(values[0] - values[1]) > spread / 10)


def _format_answer(form: CellFormat, value: float) -> _Answer:
    if form.kind == NUMBER:
        mark, other = ("point", "comma") if form.style == "." else ("comma", "point")
        meaning = f"the {other} marks thousands" if value == int(value) and abs(value) >= 1000 else f"decimal {mark}"
        return f"{value:.15g} ({meaning})", f"--decimal {form.style}", {"decimal": form.style}
    date = np.datetime64(int(value), "us").item()
    return f"{date.day} {date:%B %Y}", f"--date-order {form.style}", {"date_order": form.style}
