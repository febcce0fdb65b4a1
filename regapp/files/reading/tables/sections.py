"""Divides a text into sections: stretches of like rows, joined only where they plainly continue one series."""

import re
from dataclasses import dataclass

import numpy as np

from regapp.arrays import Ints, Mask
from regapp.caching import cached_property
from regapp.data.read_options import BLANKS
from regapp.files.reading.cells.sequences import is_ordered
from regapp.files.reading.cells.tally import likeliest_values
from regapp.files.reading.lines import LineSet
from regapp.files.reading.tables.shapes import (
    COMMENT,
    EMPTY,
    MISCUT,
    MISSING,
    WORDS,
    ShapeRuns,
    count,
    value_columns,
    weight,
)
from regapp.files.reading.text.decoding import Text
from regapp.files.reading.text.fields import cell_at, split_line
from regapp.files.reading.vocabulary import VALUES, is_statistic, is_total
from regapp.progress import checkpoint

# Shapes are tried from the most common down; those after so many are settings.
_MAX_SHAPES = 50
# After so many gaps, further ones are the file's spacing, and only those with names in them are examined.
_MAX_GAPS = 2000
# How many lines above its rows count as a section's heading.
HEADING_LINES = 60
# So many rows in order, at each end of a piece, show that it is a series.
_TREND_ROWS = 3
# A series that goes on may leap this many of its steps.
_MAX_STEPS = 5
_MAX_ODD_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class RowSection:
    """`shape` is that of its usual row, and `width` counts the cells of its longest."""

    rows: LineSet
    shape: str
    width: int

    @property
    def is_labelled(self) -> bool:
        """Whether its rows start with a word, as settings do."""
        return self.shape.lstrip()[0] in WORDS


def find_sections(text: Text, runs: ShapeRuns) -> list[RowSection]:
    """In the order of the file. The commonest shape of row takes its sections first, then the next."""
    weights = np.array([weight(shape) for shape in runs.shapes])
    taken = np.zeros(len(runs.ids), bool)
    sections: list[RowSection] = []
    for _ in range(_MAX_SHAPES):
        scores = np.bincount(runs.ids, (runs.stops - runs.starts) * ~taken, len(weights)) * weights
        if not scores.any():
            break
        sections += _Pieces(text, runs, runs.shapes[scores.argmax()], taken).take_sections()
    return sorted(sections, key=lambda section: section.rows.first)


def is_row(shape: str, usual: str) -> bool:
    """Whether a line among rows of the usual shape is one of them, though spoiled, rather than a note."""
    if shape == COMMENT or not shape.strip():
        return False
    if len(shape) == len(usual):
        return len(shape.strip()) > 1 or len(shape) == 1 or not _words_for_values(shape, usual)
    return shape == MISCUT or (count(shape, WORDS) <= count(usual, WORDS) and count(shape, VALUES) > 0)


def _words_for_values(shape: str, usual: str) -> int:
    return sum(kind in WORDS and wanted in VALUES for kind, wanted in zip(shape, usual, strict=False))


class _Pieces:
    """The unbroken stretches of rows like `shape`. Piece i has the runs from firsts[i] to before stops[i]."""

    def __init__(self, text: Text, runs: ShapeRuns, shape: str, taken: Mask) -> None:
        self.text, self.runs, self.shape, self.taken = text, runs, shape, taken
        self.columns = value_columns(shape)
        names = runs.where(self._has_names)
        self.fitting = runs.where(self._fits) & ~taken
        # One row alone between a title and a header is a row of settings.
        titles = runs.where(lambda each: count(each, WORDS)) & ~names & ~self.fitting
        is_stray = (runs.stops - runs.starts == 1)[1:-1] & titles[:-2] & names[2:] & self.fitting[1:-1]
        taken[1:-1] |= is_stray
        self.fitting &= ~taken
        self.rowlike = runs.where(lambda each: is_row(each, shape))
        # Rows that change their width for good make a new piece, though no line lies between.
        widths, is_long = np.array(list(map(len, runs.shapes)))[runs.ids], runs.stops - runs.starts >= _TREND_ROWS
        goes_on = self.fitting[:-1] & self.fitting[1:] & ~(is_long[:-1] & is_long[1:] & (np.diff(widths) != 0))
        self.firsts = np.flatnonzero(self.fitting & ~np.append(False, goes_on))
        self.stops = np.flatnonzero(self.fitting & ~np.append(goes_on, False)) + 1
        self.lengths = runs.stops[self.stops - 1] - runs.starts[self.firsts]
        # A gap has the number of the piece that follows it.
        marks = np.cumsum(names | taken)
        is_marked = marks[self.firsts[1:]] > marks[self.stops[:-1] - 1]
        self.gaps = (np.flatnonzero(is_marked | (np.arange(len(is_marked)) < _MAX_GAPS)) + 1).tolist()
        self._keys: dict[int, dict[int, float]] = {}

    def take_sections(self) -> list[RowSection]:
        if not len(self.firsts):
            return []
        starts = [0]
        for gap in self.gaps:
            checkpoint()
            if not self._joins(gap, starts[-1]):
                starts.append(gap)
        spans = zip(self.firsts[starts], self.stops[np.array([*starts[1:], len(self.firsts)]) - 1], strict=True)
        usual = self.runs.shapes.index(self.shape)
        return [self._take(first, stop) for first, stop in spans if usual in self.runs.ids[first:stop]]

    def _fits(self, shape: str) -> bool:
        """Whether a line is like the usual row, allowing for gaps and for a bad cell after the first value."""
        pairs = [pair for pair in zip(shape, self.shape, strict=False) if count("".join(pair), VALUES)]
        clashes = [one != other and not count(one + other, MISSING + EMPTY) for one, other in pairs]
        is_lone = (len(shape) == 1) != (len(self.shape) == 1)
        return count(shape, VALUES) > 0 and not is_lone and not any(clashes[:1]) and sum(clashes) * 2 <= len(clashes)

    def _has_names(self, shape: str) -> bool:
        return not count(shape, VALUES) and count(shape, WORDS) > 1 and _words_for_values(shape, self.shape) > 0

    def _joins(self, gap: int, first_piece: int) -> bool:
        """Whether the piece after this gap belongs to the section that starts with `first_piece`."""
        runs, first, stop = self.runs, self.stops[gap - 1], self.firsts[gap]
        if self.taken[first:stop].any():
            return False
        shapes = runs.shapes_in(first, stop)
        has_blank = any(not shape.strip() for shape in shapes)
        has_words = any(count(shape, WORDS) for shape in shapes)
        if self._has_header(first, stop, has_blank=has_blank):
            top = runs.starts[self.firsts[first_piece]]
            if not self._wording(runs.starts[first], runs.starts[stop]) <= self._wording(top - HEADING_LINES, top):
                return False
            self.rowlike[first:stop] = False
            return self._continues(gap) or not (has_blank or self._restarts(gap))
        if len(self.shape) == 1 and has_words:
            # In a lone column, only its punctuation tells a title such as $DATA: from a bad cell.
            lines = self.text.lines(runs.starts[first:stop][:HEADING_LINES])
            if any(re.match(r"[$\[<*][^\W\d]|.*:\s*$", line) for line in lines):
                return False
        if self.rowlike[first:stop].all() and not has_words:
            return first < stop or not self._restarts(gap)
        if gap == first_piece + 1 and self.lengths[first_piece] == 1 and (has_words or COMMENT in shapes):
            # A lone row with no names above it, and words below it, is a row of settings.
            above = runs.shapes_in(max(self.firsts[first_piece] - 2, 0), self.firsts[first_piece])
            if not (self.rowlike[first:stop].all() or any(map(self._has_names, above))):
                return False
        before, after = (set(map(len, runs.shapes_in(self.firsts[each], self.stops[each]))) for each in (gap - 1, gap))
        if not before & after and self.lengths[gap - 1 : gap + 1].max() > 1:
            return len(after) > 1 and self._continues(gap)
        if self.shape.lstrip()[0] in WORDS:
            return True
        if has_blank and has_words:
            # After a title, rows must take up where the others left off.
            before_gap, after_gap = self._trend(gap)
            step = np.abs(np.diff(before_gap[-_TREND_ROWS:])).max(initial=0)
            return self._continues(gap) and abs(after_gap[0] - before_gap[-1]) <= _MAX_STEPS * step
        return not self._restarts(gap)

    def _has_header(self, first: int, stop: int, *, has_blank: bool) -> bool:
        for run, shape in enumerate(self.runs.shapes_in(first, stop), first):
            if not self._has_names(shape):
                continue
            # With no blank line to announce it, a header must be unlike a message or a row such as error,error.
            cells = split_line(self.text.lines([self.runs.starts[run]])[0], self.runs.separator)
            is_whole = self.runs.separator != BLANKS or len(shape) == len(self.shape)
            names = {cell_at(cells, index) for index in self.columns} - {""}
            if has_blank or (is_whole and (len(names) > 1 or (len(self.columns) == 1 and stop - first > 1))):
                return True
        return False

    def _wording(self, start: int, stop: int) -> set[str]:
        """What these lines say, apart from comments and from lone numbers, as in Segment 2."""
        lines = self.text.lines(range(max(start, stop - HEADING_LINES, 0), stop))
        return {" ".join(re.findall(r"[^\W\d]\w*|[%°]", line)) for line in lines if line[:1] != "#"} | {""}

    def _ends(self, piece: int) -> list[int]:
        """The first and last few lines of a piece."""
        lines = range(self.runs.starts[self.firsts[piece]], self.runs.stops[self.stops[piece] - 1])
        return sorted({*lines[:_TREND_ROWS], *lines[-_TREND_ROWS:]})

    @cached_property
    def _cells(self) -> dict[int, list[str]]:
        lines = sorted({line for gap in self.gaps for line in self._ends(gap - 1) + self._ends(gap)})
        return dict(zip(lines, (split_line(line, self.runs.separator) for line in self.text.lines(lines)), strict=True))

    def _trend(self, gap: int) -> tuple[list[float], list[float]]:
        """The values at the ends of the pieces before and after a gap, in the first column that varies."""
        for index in self.columns[:3]:
            if index not in self._keys:
                values = likeliest_values([cell_at(row, index) for row in self._cells.values()], self.shape[index])
                self._keys[index] = dict(zip(self._cells, values.tolist(), strict=True))
            before, after = ([self._keys[index][line] for line in self._ends(piece)] for piece in (gap - 1, gap))
            if len({*before, *after}) > 1:
                break
        return before, after

    def _continues(self, gap: int) -> bool:
        before, after = self._trend(gap)
        return is_ordered(np.array(before + after))

    def _restarts(self, gap: int) -> bool:
        if self.lengths[gap - 1 : gap + 1].min() < _TREND_ROWS or self._continues(gap):
            return False
        before, after = self._trend(gap)
        are_series = all(is_ordered(np.array(each)) and each[0] != each[-1] for each in (before, after))
        # A step back of less than half the way is a turn or a slip, as in a sweep or a corrected clock.
        return are_series and abs(after[0] - before[-1]) >= min(abs(each[0] - each[-1]) for each in (before, after)) / 2

    def _take(self, first: int, stop: int) -> RowSection:
        runs, width = self.runs, len(self.shape)
        full = next(run for run in range(first, stop) if len(runs.shapes[runs.ids[run]]) == width)
        # A line or two of another width on top are a size or settings, unless they lie under the table's names.
        names = [shape for shape in runs.shapes_in(max(first - 2, 0), first) if self._has_names(shape)]
        is_short = runs.stops[stop - 1] - runs.starts[first] <= 2 * _TREND_ROWS
        is_headed = any(is_short or len(shape) != len(runs.shapes[runs.ids[first]]) for shape in names)
        if runs.starts[full] - runs.starts[first] <= 2 and not is_headed:
            first = full
        body_stop = stop
        while stop < len(runs.ids) and self.rowlike[stop] and not (self.taken[stop] or self.fitting[stop]):
            shape = runs.shapes[runs.ids[stop]]
            if len(shape) != width or (_words_for_values(shape, self.shape) and not count(shape, VALUES)):
                break
            stop += 1
        self.taken[first:stop] = True
        kept = first + np.flatnonzero(self.fitting[first:stop] | self.rowlike[first:stop])
        odd = kept[~self.fitting[kept]]
        rows = LineSet(runs.starts[kept], runs.stops[kept])
        totals = self._totals(LineSet(runs.starts[odd], runs.stops[odd]).head(_MAX_ODD_ROWS))
        # Whatever follows a closing total is a statistic too.
        end = min(totals[totals >= runs.stops[body_stop - 1]], default=len(self.text))
        longest = max(len(runs.shapes[each].rstrip()) for each in np.unique(runs.ids[kept]))
        return RowSection(rows.without(totals).within(0, end), self.shape, longest)

    def _totals(self, lines: Ints) -> Ints:
        """Those of these lines that say Total, SD or the like where the first value should be."""
        labels = [cell_at(split_line(line, self.runs.separator), self.columns[0]) for line in self.text.lines(lines)]
        return np.compress([is_total(label) or is_statistic(label) for label in labels], lines)
