"""Reads the lines below the header, telling data rows from comments, totals and notes."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import polars as pl

from regapp.arrays import Ints, Mask
from regapp.data.read_options import ReadOptions
from regapp.files.reading.cells.tally import Parsed, Tally
from regapp.files.reading.columns.rows import Cut, Marks, cut
from regapp.files.reading.refusals import check_size
from regapp.files.reading.table import MAX_LISTED
from regapp.files.reading.tables.layout import Layout
from regapp.files.reading.tables.sections import heads_new_table
from regapp.files.reading.tables.shapes import MISCUT, VALUES, WORDS, count, is_commented, shapes_of
from regapp.files.reading.tables.totals import closing_totals
from regapp.files.reading.text.fields import lines_in, rows_of, trimmed
from regapp.files.reading.vocabulary import COMMENT, is_lone_code, is_statistic, is_total
from regapp.progress import checkpoint

_BATCH = 2000
_BLOCKS_AHEAD = 2
# Among how many of the last rows footnotes are looked for.
_LAST_ROWS = 4
_AFTER_TABLE = "part of another table"


class Body:
    """Gathers the data rows into a Tally for each column, and accounts for all other lines.

    `notes` holds the text of those lines. `split_rows` are data rows left without values because
    a number in them was cut in two.
    """

    def __init__(self, layout: Layout, options: ReadOptions, above: pl.Series) -> None:
        self.layout = layout
        self.tallies = [Tally(options, kind) for kind in layout.kinds]
        self.ignored: list[tuple[int, str]] = []
        self.ignored_count = 0
        self.notes: list[str] = above.to_list()
        self.split_rows: list[int] = []
        self._core = layout.core or [0]
        self._next_line = len(above) + 1
        self._other_lines: list[Ints] = [np.arange(1, self._next_line)]
        self._ended = False
        self._after_data = True
        rows = [tuple(trimmed(row)) for row in rows_of(above, layout.separator)]
        self._headings = set(rows)
        self._settings = {row[0] for row in rows if len(row) > 1 and row[0]}
        for index, (text, row) in enumerate(zip(above, rows, strict=True)):
            if row and index not in (layout.header.line, layout.header.units_line):
                self._ignore(index + 1, "a comment" if is_commented(text, row[0]) else "above the table", text)

    @property
    def rows(self) -> int:
        return self.tallies[0].rows

    @property
    def other_lines(self) -> Ints:
        return np.concatenate(self._other_lines)

    def read(self, blocks: Iterator[bytes]) -> None:
        # polars cuts blocks on other threads, while this one decodes the next and tallies the last.
        with ThreadPoolExecutor(_BLOCKS_AHEAD) as cutter:
            waiting: deque[tuple[bytes, Marks, Future[Cut]]] = deque()
            for block in blocks:
                # The first block's tallies say how to cut the others quickly.
                if waiting and not self.rows:
                    self._add(*waiting.popleft(), last=False)
                unquoted_commas = self.layout.separator == "," and b'"' not in block
                marks = [tally.plain_mark(unquoted_commas=unquoted_commas) for tally in self.tallies]
                waiting.append((block, marks, cutter.submit(cut, block, self.layout, marks)))
                if len(waiting) > _BLOCKS_AHEAD:
                    self._add(*waiting.popleft(), last=False)
            while waiting:
                oldest = waiting.popleft()
                self._add(*oldest, last=not waiting)

    def _add(self, block: bytes, marks: Marks, cutting: Future[Cut], *, last: bool) -> None:
        if self._ended:
            lines = lines_in(block)
            self._ignore_rest(lines, 0)
            self._next_line += len(lines)
            return
        frame, split = cutting.result()
        columns = []
        for tally, cells, mark in zip(self.tallies, frame.get_columns(), marks, strict=True):
            checkpoint()
            columns.append(tally.parse(cells, mark))
        is_data = self._data_rows(block, columns, last=last)
        if split.any():
            self.split_rows += (self.rows + np.flatnonzero(split[is_data])).tolist()
        all_data = is_data.all()
        for tally, column in zip(self.tallies, columns, strict=True):
            tally.add(column if all_data else column.only(is_data))
        check_size(rows=self.rows)
        if not all_data:
            self._other_lines.append(np.flatnonzero(~is_data) + self._next_line)
        self._next_line += len(is_data)
        self._after_data = bool(is_data[-1])

    def _data_rows(self, block: bytes, columns: list[Parsed], *, last: bool) -> Mask:
        key, first = columns[self._core[0]], columns[0]
        if key is first and key.read.all() and not (last and columns[-1].junk[-1]):
            return np.ones(len(key.read), bool)
        is_data: Mask = np.logical_or.reduce([column.cells.is_not_null().to_numpy() for column in columns])
        has_words = np.logical_or.reduce([column.junk for column in columns])
        # Only rows with words and without a value in the first column of values need a closer look.
        suspect = has_words & ~key.read
        if first.cells.dtype == pl.String:
            suspect |= first.cells.str.contains(f"{COMMENT}|(?i:sub.?total)").fill_null(False).to_numpy()
        keyed = np.flatnonzero(key.read)
        # Totals and footnotes lie from here on.
        foot = (keyed[-_LAST_ROWS:][0] if len(keyed) else 0) if last else len(is_data)
        suspect[foot:] |= has_words[foot:]
        if last and len(columns) > 2:
            suspect[keyed[-1:]] = True
        totals = closing_totals(columns, key.read, self.layout) if last else set()
        suspect[list(totals)] = True
        if suspect.any():
            self._set_aside(lines_in(block), np.flatnonzero(suspect), is_data, key.read, foot, totals)
        return is_data

    def _set_aside(
        self, lines: pl.Series, suspects: Ints, is_data: Mask, key: Mask, foot: int, totals: set[int]
    ) -> None:
        separator, names = self.layout.separator, sorted(self.layout.header.names)
        last_keyed = len(key) - 1 - int(key[::-1].argmax()) if key.any() else -1
        for start in range(0, len(suspects), _BATCH):
            checkpoint()
            rows = suspects[start : start + _BATCH]
            texts = lines.gather(rows)
            shapes = shapes_of(texts, separator)
            shapes_below = shapes_of(lines.gather(np.minimum(rows + 1, len(lines) - 1)), separator)
            for row, text, cells, shape, below in zip(
                rows.tolist(), texts, rows_of(texts, separator), shapes, shapes_below, strict=True
            ):
                after_data = is_data[row - 1] if row else self._after_data
                cells = trimmed(cells)
                if not cells:
                    continue
                reorders = len(cells) > 1 and sorted(cells) == names
                if tuple(cells) in self._headings and not key[row]:
                    what = "a repeated header"
                elif cells[0] in self._settings and self._core[0] == 0 and not (key[row] or reorders):
                    what = "a setting"
                elif row >= foot and len(self._core) > 2 and is_lone_code(text):
                    what = "the code for a missing value"
                elif is_commented(text, cells[0]):
                    what = "a comment"
                elif reorders or (
                    not after_data and heads_new_table(shape, below) and (self.rows or is_data[:row].any())
                ):
                    self._ended, is_data[row:] = True, False
                    self._ignore_rest(lines, row)
                    return
                elif row in totals or self._is_total(cells, is_keyed=key[row]):
                    what = "a total"
                elif not key[row] and self._is_note(shape, trailing=row > last_keyed >= foot, after_data=after_data):
                    what = "a note"
                else:
                    continue
                is_data[row] = False
                self._ignore(self._next_line + row, what, text)
                if len(self.notes) < 10 * MAX_LISTED:
                    self.notes.append(text)

    def _is_total(self, cells: list[str], *, is_keyed: bool) -> bool:
        for index, label in enumerate(cells[: len(self.tallies)]):
            if any(cells[:index]) and is_keyed:
                break
            if is_total(label) and (index in self._core or label.lower().startswith("sub")):
                return True
            if index in self._core and is_statistic(label):
                return True
        return False

    def _is_note(self, shape: str, *, trailing: bool, after_data: bool) -> bool:
        """As opposed to a data row with bad or missing cells, which is reported as skipped."""
        core = "".join(shape[index : index + 1] for index in self._core)
        if trailing and not after_data:
            return True
        if len(self.layout.kinds) == 1:
            return trailing and count(core, WORDS) > 0
        if shape.strip() == MISCUT and not trailing:
            return False
        if len(shape.strip()) == 1 and not count(shape, VALUES):
            return count(core, WORDS) > 0 or trailing or len(shape) < len(self.layout.kinds)
        return count(core, WORDS) > count(core, VALUES) and len(shape.rstrip()) != self.layout.usual_width

    def _ignore_rest(self, lines: pl.Series, start: int) -> None:
        rows = lines.slice(start).str.contains(r"[^\s,;]").arg_true() + start
        listed = rows.head(MAX_LISTED)
        for row in listed:
            self._ignore(self._next_line + row, _AFTER_TABLE, lines[row])
        self.ignored_count += len(rows) - len(listed)

    def _ignore(self, line: int, what: str, text: str) -> None:
        self.ignored_count += 1
        if len(self.ignored) < MAX_LISTED:
            self.ignored.append((line, f"{what}: {' '.join(text[:200].split())[:60]}"))
