"""Finds the names and units above a table's first row, and fits them to its columns."""

import re
from dataclasses import dataclass
from itertools import pairwise

from regapp.caching import cached_property
from regapp.data.read_options import BLANKS
from regapp.files.reading.cells.sequences import is_ordered
from regapp.files.reading.cells.tally import likeliest_values
from regapp.files.reading.tables.shapes import COMMENT, EMPTY, TEXT, WORDS, count, value_columns
from regapp.files.reading.text.fields import Span, cell_at, place, split_line, trimmed
from regapp.files.reading.vocabulary import CLOCK, DATE, NUMBER, VALUES, is_unit, names_counter

_MAX_HEADER_LINES = 8
_MANY_COLUMNS = 20
_COMMENT_MARK = re.compile(r"^\s*(?:#+|%+|//|!)(?![,;|\t]|\s+[,;|])|^#(?=\t)")
_RULER = re.compile(r"[-=_*~+:|#,;\s]*")


@dataclass(frozen=True)
class Header:
    """`line` and `first_row` count from 0. `units_line` is None, like `line`, where there is none."""

    first_row: int
    line: int | None = None
    names: tuple[str, ...] = ()
    units_line: int | None = None
    units: tuple[str, ...] = ()


@dataclass(frozen=True)
class HeaderFinder:
    """`cells` holds the first data rows, which begin on line `start` and mostly have `width` cells."""

    lines: list[str]
    shapes: list[str]
    separator: str
    start: int
    cells: list[list[str]]
    kinds: str
    width: int
    spans: tuple[Span, ...]

    def at(self, line: int) -> Header:
        """The header on a line that the user named."""
        names = self._with_groups(line, self._names(line) or trimmed(self._split(self._uncommented(line))))
        below = self._above(self.start, line + 1)[::-1]
        units_line = next((each for each in below if self._is_units(each)), None)
        last = max([line, *(each for each in below if self._is_heading(each))])
        units = () if units_line is None else self._units(units_line)
        return Header(self._first_row_after(last), line, tuple(names), units_line, units)

    def detect(self) -> Header:
        stack = self._stack()
        for lower, upper in reversed(list(pairwise(stack))):
            could_name = self._coverage(upper) >= 0.5 and not self._is_units(upper) and not self._is_prose(upper, lower)
            # Values with a header below them are a record of settings, though units may be among them.
            is_record = lower != stack[0] and count(self.shapes[lower], NUMBER) > 1
            if could_name and self._is_units(lower) and not (is_record or self._is_setting(upper)):
                return self.at(upper)
        # Of equals, the nearest line wins.
        best = max((line for line in stack if not self._is_setting(line)), key=self._merit, default=None)
        if best is not None and self._coverage(best) >= 0.5 and (best == self.start - 1 or not self._numbered()):
            return self.at(best)
        if self._numbered():
            return Header(self.start + 1, self.start, tuple(trimmed(self.cells[0])))
        return Header(self.start)

    @cached_property
    def _used(self) -> list[bool]:
        """For each column, whether any of the first rows fills it."""
        return [any(cell_at(row, index) for row in self.cells) for index in range(self.width)]

    @cached_property
    def _core(self) -> list[int]:
        return value_columns(self.kinds)

    def _with_groups(self, line: int, names: list[str]) -> list[str]:
        """Completes blank or repeated names from a row of merged cells above them."""
        shape = self.shapes[line - 1] if line and self.separator != BLANKS else ""
        if count(shape, VALUES) or EMPTY not in shape.strip() or len(shape.rstrip()) > len(names):
            return names
        completed, group = [], ""
        for name, cell in zip(names, self._split(self.lines[line - 1]) + [""] * len(names), strict=False):
            group = cell or group
            completed.append(f"{group} {name}".strip() if name and name in completed else name or cell)
        return completed

    def _above(self, end: int, start: int) -> list[int]:
        """The lines with something to say, nearest first."""
        lines = range(end - 1, max(start, end - 4 * _MAX_HEADER_LINES) - 1, -1)
        return [line for line in lines if not _RULER.fullmatch(self.lines[line])][:_MAX_HEADER_LINES]

    def _stack(self) -> list[int]:
        """The lines that could be the header, nearest first."""
        stack: list[int] = []
        passed: list[str] = []
        for line in self._above(self.start, 0):
            shape = self.shapes[line]
            if count(shape, NUMBER) > 1 and not count(shape, WORDS):
                break
            if stack and (stack[-1] - line > 2 or not self.shapes[line + 1].strip() or not self._names(line)):
                break
            # Comments, and one marker such as [Data], may lie below a header, though not inside it.
            markers = len(passed) - (0 if shape == COMMENT else passed.count(COMMENT))
            names = self._names(line)
            is_whole = len(names) >= self.width and not count(shape, VALUES)
            if shape != NUMBER and names and (not markers or (markers == 1 and is_whole)):
                stack.append(line)
            else:
                passed.append(shape)
        return stack

    def _first_row_after(self, line: int) -> int:
        between = range(line + 1, self.start)
        return next((each for each in between if not _RULER.fullmatch(self.lines[each])), self.start)

    def _is_heading(self, line: int) -> bool:
        """A further line of the header, as opposed to a first data row that is spoiled or all missing."""
        shape = self.shapes[line].ljust(len(self.kinds))
        kinds = "".join(shape[index] for index in self._core)
        return self._is_units(line) or (len(kinds) > 1 and not count(kinds, VALUES) and count(kinds, WORDS) > 0)

    def _is_prose(self, line: int, below: int) -> bool:
        """A title or comment that a comma happens to cut, above names that could be units: "month,kg"."""
        text, spaced = self.lines[line], self.separator + " "
        is_lone_comment = self.shapes[line] == COMMENT and self.shapes[below] != COMMENT
        is_spaced = self.separator != BLANKS and spaced in text and spaced not in self.lines[below]
        is_remark = ((is_lone_comment or is_spaced) and '"' not in text) or text.startswith('"# ')
        return is_remark and any(len(name.split()) > 2 for name in self._names(line))

    def _is_setting(self, line: int) -> bool:
        """A label with its value, as opposed to a header such as "nm,254"."""
        pairs = [shape.rstrip() == TEXT + NUMBER for shape in self.shapes[max(line - 1, 0) : line + 2]]
        one_of_several = self.shapes[line].rstrip() == TEXT + NUMBER and sum(pairs) > 1 and self._core != [1]
        is_far_record = line < self.start - 1 and NUMBER in self.shapes[line] and len(self._names(line)) != self.width
        return one_of_several or is_far_record or self._names(line)[0].endswith((":", "="))

    def _coverage(self, line: int) -> float:
        names = self._names(line)
        return sum(bool(cell_at(names, index)) for index in self._core) / max(len(self._core), 1)

    def _merit(self, line: int) -> tuple[bool, int, bool]:
        """The best header is whole, then has the most names, then has no values."""
        names = self._names(line)
        # The first counts even if it is empty, as pandas leaves its index unnamed.
        named = len({names[0], *filter(None, names[: self.width])})
        return len(names) >= self.width, named, count(self.shapes[line], VALUES) == 0

    def _is_units(self, line: int) -> bool:
        cells = self._units_as_written(line)
        cells = [cells[index] for index in self._core if cell_at(cells, index)]
        known = [cell for cell in cells if is_unit(cell)]
        # t and V, or x and m, are as likely to be names.
        return len(known) * 2 > len(cells) or (len(known) * 2 == len(cells) and any(len(cell) > 1 for cell in known))

    def _units_as_written(self, line: int) -> list[str]:
        text = self._uncommented(line)
        cells = self._split(text)
        if self.separator != BLANKS or len(cells) == self.width:
            return cells
        return place(text, self.spans) if self.spans and len(cells) < self.width else self._names(line)

    def _units(self, line: int) -> tuple[str, ...]:
        units = [re.sub(r"^\[(.*)\]$|^\((.*)\)$", r"\1\2", cell).strip() for cell in self._units_as_written(line)]
        return tuple("" if unit in ("-", "#") else unit for unit in units)

    def _uncommented(self, line: int) -> str:
        text = self.lines[line]
        cells = trimmed(self._split(text))
        # A lone # may itself name a column of row numbers.
        counts = len({row[0] for row in self.cells}) == len(self.cells) and self.cells[0][0].isdecimal()
        if self.shapes[line] != COMMENT or (cells[0] == "#" and counts and len(cells) == self.width and self.width > 2):
            return text
        return _COMMENT_MARK.sub(lambda mark: " " * len(mark[0]), text)

    def _split(self, text: str) -> list[str]:
        return split_line(text, self.separator)

    def _names(self, line: int) -> list[str]:
        """The line's cells, one a column; none if it cannot be a header."""
        text = self._uncommented(line)
        names = trimmed(self._split(text))
        filled = [name for name in names if name]
        # Lines that start with @ are commands to a plotting program.
        if not filled or text.startswith("@"):
            return []
        if self.separator == BLANKS:
            return [name.rstrip(",") for name in self._names_among_blanks(line, text, names)]
        if names[0] and len(filled) == len(self.kinds) and len(filled) < len(names):
            return filled
        names_each_used = len(filled) == sum(self._used) and 1 < len(filled) < self.width
        if self.separator == "\t" and names[0] and names_each_used and len(names) != self.width:
            # Tabs were doubled to line the rows up under their names.
            remaining = iter(filled)
            return [next(remaining) if each else "" for each in self._used]
        if self.shapes[line] == COMMENT and text != self.lines[line] and len(names) < self.width:
            return []
        if len(names) == self.width - 1 and self._has_row_names(line, names):
            return ["", *names]
        if len(names) == 1 and self.width > 1:
            # Names are often parted by blanks, where the numbers are parted by tabs or commas.
            words = names[0].split() if self.separator == "\t" not in text else re.split(r"\s{2,}", names[0])
            return words if len(words) == self.width else []
        return names

    def _names_among_blanks(self, line: int, text: str, words: list[str]) -> list[str]:
        if words[0].endswith(":") and len(words) == self.width + 1:
            return words[1:]
        with_units = re.findall(r"\S+(?: (?:\([^()]*\)|\[[^\[\]]*\]|/ \S+))?", text)
        phrases = re.split(r"\s{2,}|\t", text.strip())
        ways = [words] if '"' in text else [phrases, with_units, words]
        if fitting := [names for names in ways if len(names) == self.width]:
            return fitting[0]
        if self.shapes[line] == COMMENT:
            # Prose has no wide gaps, and does not keep to the columns.
            placed = place(text, self.spans) if self.spans and len(phrases) > 1 else []
            return placed if [name for name in placed if name] == phrases else []
        # One name may cover a date and the time that follows it.
        stamp = self.kinds.find(DATE + CLOCK) + 1
        for names in (phrases, with_units):
            if stamp and len(names) == self.width - 1:
                return [*names[:stamp], "", *names[stamp:]]
        if len(words) == self.width - 1 and self._has_row_names(line, words):
            return ["", *words]
        if len(phrases) == self.width + 1 or len(phrases) < 2:
            return words if len(words) == self.width - 1 and len(words) > 1 else []
        return place(text, self.spans) if self.spans else []

    def _has_row_names(self, line: int, names: list[str]) -> bool:
        """R writes no name above its row names."""
        if not all(names):
            return False
        if self.lines[line].startswith('"') and re.match(r'"[^"]*"(?!."|$)', self.lines[self.start]):
            return self.kinds[0] != DATE
        firsts = [row[0] for row in self.cells]
        if len(names) < 2 or self.kinds[self.width - 1] == TEXT:
            return False
        if self.kinds[0] == TEXT:
            return len(set(firsts)) == len(firsts)
        counts = firsts == [str(number + 1) for number in range(len(firsts))]
        return counts and self.separator in (BLANKS, "\t") and not names_counter(names[0])

    def _numbered(self) -> bool:
        """Whether the first row is really a header whose names are numbers."""
        if len(self.cells) < 2:
            return False
        first, *rest = self.cells
        # A blank corner above a column that is otherwise full.
        if self.shapes[self.start][0] == EMPTY and all(row[0] for row in rest) and all(first[1 : self.width]):
            return True
        columns = [index for index, kind in enumerate(self.shapes[self.start]) if kind == NUMBER]
        if len(columns) >= _MANY_COLUMNS:
            # Wavelengths run in order, and spectra do not.
            head, row = (likeliest_values([cell_at(each, at) for at in columns], NUMBER) for each in (first, rest[0]))
            if is_ordered(head) and len(set(head)) == len(head) and not is_ordered(row):
                return True
        numbers = _ordered_whole_numbers(first, columns)
        if len(numbers) < 2:
            return False
        below = [_ordered_whole_numbers(row, columns) for row in rest[:2]]
        labelled = self.kinds[0] == TEXT
        if _are_years(numbers):
            return (labelled or len(numbers) > 2) and not any(map(_are_years, below))
        even = len(numbers) > 2 and len({after - before for before, after in pairwise(numbers)}) == 1
        fractions = len(rest) >= 5 and not any(cell.lstrip("-").isdigit() for row in rest for cell in row[1:])
        return even and fractions and (labelled or numbers[:2] == [0, 1])


def _ordered_whole_numbers(row: list[str], columns: list[int]) -> list[int]:
    cells = [row[index] for index in columns if index < len(row)]
    if not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return []
    numbers = [int(cell) for cell in cells]
    return numbers if sorted(set(numbers)) in (numbers, numbers[::-1]) else []


def _are_years(numbers: list[int]) -> bool:
    return bool(numbers) and min(numbers) >= 1800 and max(numbers) <= 2100
