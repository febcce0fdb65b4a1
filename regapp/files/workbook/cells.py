"""Writes the cells of a workbook: text as text, dates as dates, and formulas with their present values."""

import math
import textwrap
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from regapp.arrays import Floats
from regapp.data import notation
from regapp.data.column import MICROSECONDS_PER_DAY, Column
from regapp.files.tables import as_plain_text
from regapp.formulas.equation import meaning

# As a spreadsheet counts days: 1 January 1970, and 1 March 1900, before which its calendar is wrong or absent.
UNIX_EPOCH, FIRST_DAY = 25_569, 61
GENERAL, DAY, MOMENT = "General", "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"
HEADING = {"bold": True, "bottom": 1, "text_wrap": True}
STYLES: dict[str, dict[str, Any]] = {
    "plain": {},
    "title": {"bold": True, "font_size": 15},
    "section": {"bold": True, "font_size": 12},
    "heading": HEADING,
    "number_heading": HEADING | {"align": "right"},
    "remark_heading": HEADING | {"indent": 1},
    "note": {"font_color": "#57606a"},
    "remark": {"font_color": "#57606a", "indent": 1},
    "input": {"bg_color": "#fff8dc", "border": 1, "border_color": "#d0d7de"},
}
# So many characters stay clear of the charts.
LINE_LENGTH = 105


class Value(NamedTuple):
    """A number, or a formula's present value."""

    number: float
    shown_as: str = GENERAL
    formula: str = ""
    is_input: bool = False


Content = str | float | Value | None


def rounded(number: float, error: float) -> Value:
    """With every digit, but showing only those that its error warrants, or six if it has none."""
    return shown_like(number, notation.beside_error(number, error))


def shown_like(number: float, text: str) -> Value:
    """With every digit, but showing as many as this text of it has."""
    digits, has_exponent, _ = text.partition("e")
    decimals = len(digits.partition(".")[2])
    shown_as = f"0.{'0' * decimals}" if decimals else "0"
    return Value(number, f"{shown_as}E+00" if has_exponent else shown_as)


class Scale:
    """How one column's values stand in a workbook. Dates that are too early for it stay a count of days."""

    def __init__(self, column: Column, values: Floats) -> None:
        self.title, self.origin, self.shown_as = column.title, 0.0, GENERAL
        if column.origin is None:
            return
        origin = UNIX_EPOCH + column.origin / MICROSECONDS_PER_DAY
        days = origin + values[np.isfinite(values)]
        if days.min(initial=origin) < FIRST_DAY:
            self.title = meaning(column)
        else:
            self.origin, self.shown_as = origin, DAY if len(days) and not (days % 1).any() else MOMENT

    def value(self, number: float, formula: str = "", error: float | None = None) -> Value:
        """One that is worked out has an `error`, by which it is shown rounded. One that was given is shown as it is."""
        if error is not None and not self.origin:
            return rounded(number, error)._replace(formula=formula)
        if formula and self.origin:
            formula += f"+{self.origin!r}"
        return Value(number + self.origin, self.shown_as, formula)

    def variable(self, cell: str) -> str:
        """The cell's value in the terms of the fit."""
        return f"({cell}-{self.origin!r})" if self.origin else cell


class Tab:
    """One sheet, written from the top. `row` is the index of the next."""

    def __init__(self, book: Any, name: str) -> None:
        self.name, self.sheet, self.row = name, book.add_worksheet(name), 0
        self.titles: list[str] = []
        """The last headings written."""
        self._format = cache(lambda style, shown_as: book.add_format(STYLES[style] | {"num_format": shown_as}))

    def line(self, text: str = "", style: str = "plain") -> None:
        self._write_text(0, text, style)
        self.row += 1

    def section(self, title: str) -> None:
        if self.row:
            self.line()
        self.line(title, "section")

    def paragraph(self, text: str, style: str = "plain") -> None:
        for line in text.splitlines():
            for part in textwrap.wrap(line, LINE_LENGTH):
                self.line(part, style)

    def headings(self, texts: Sequence[str], numbers: Sequence[str], remarks: Sequence[str] = ()) -> None:
        """Those of the columns of text, then of numbers, then of any remarks."""
        styles = ["heading"] * len(texts) + ["number_heading"] * len(numbers) + ["remark_heading"] * len(remarks)
        for column, (text, style) in enumerate(zip([*texts, *numbers, *remarks], styles, strict=True)):
            self._write_text(column, text, style)
        self.titles = [*texts, *numbers, *remarks]
        self.row += 1

    def add(self, cells: Sequence[Content], remark: str = "") -> None:
        """What is empty or not finite is left blank."""
        for column, cell in enumerate(cells):
            if isinstance(cell, str):
                self._write_text(column, cell, "plain")
            elif cell is not None:
                self._write_value(column, cell if isinstance(cell, Value) else Value(cell))
        self._write_text(len(cells), remark, "remark")
        self.row += 1

    def address(self, column: int, row: int | None = None) -> str:
        """Of a cell, by default in the next row, for use from any sheet."""
        return f"{self.name}!${_letters(column)}${(self.row if row is None else row) + 1}"

    def nearby(self, column: int) -> str:
        """The address of a cell in the next row, for a formula that may be filled down."""
        return f"{_letters(column)}{self.row + 1}"

    def _write_text(self, column: int, text: str, style: str) -> None:
        if text:
            # Any other way, a text such as {=A1} would become a formula.
            self.sheet.write_string(self.row, column, as_plain_text(text), self._format(style, GENERAL))

    def _write_value(self, column: int, value: Value) -> None:
        if not math.isfinite(value.number):
            return
        style = self._format("input" if value.is_input else "plain", value.shown_as)
        if value.formula:
            self.sheet.write_formula(self.row, column, value.formula, style, value.number)
        else:
            self.sheet.write_number(self.row, column, value.number, style)


@cache
def _letters(column: int) -> str:
    from xlsxwriter.utility import xl_col_to_name

    return str(xl_col_to_name(column))
