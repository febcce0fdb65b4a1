"""Splits lines into cells, and joins cells into lines."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from regapp.data.read_options import BLANKS
from regapp.files.reading.cells.dates import MONTH
from regapp.progress import checkpoint

Span = tuple[int, int]

_CELLS_IN_BLOCK = 200_000
_QUOTED = r'"(?:[^"]|"")*"'
# Blanks part cells, except in quotes, in a date with a month's name, and before AM, PM or a lone %.
_WORD = (
    rf"{_QUOTED}|(?:[0-9]{{1,2}} {MONTH}|{MONTH} [0-9]{{1,2}},) (?:1[6-9]|20)[0-9]{{2}}\b|"
    r"[^ \t]*[0-9] (?:[AP]M\b|%|€)|[^ \t]+"
)
# In Fortran's fixed widths, a minus sign can take the only blank.
_TOUCHING = r"([ED][-+][0-9]{2})(-[0-9]?\.)"
_TRAILING_COMMENT = r"([0-9])[ \t]+#[ \t].*$"


def lines_in(block: bytes) -> pl.Series:
    # The header keeps polars from taking text that starts like a compressed file for one.
    frame = pl.read_csv(b"line\n" + block, separator="\0", quote_char=None, infer_schema=False)
    return frame.to_series().fill_null("")


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line, without quotes and padding. split_lines and tidy do the same for many."""
    if separator == BLANKS:
        cells = re.findall(_WORD, re.sub(_TOUCHING, r"\1 \2", re.sub(_TRAILING_COMMENT, r"\1", line)))
    elif '"' in line:
        cells = [cell[:-1] for cell in re.findall(_cell_pattern(re.escape(separator)), line + separator)]
    else:
        cells = line.split(separator)
    cells = [cell.strip() for cell in cells]
    return [cell[1:].removesuffix('"').replace('""', '"').strip() if cell[:1] == '"' else cell for cell in cells]


def _cell_pattern(separator: str) -> str:
    return f" *{_QUOTED} *{separator}|[^{separator}]*{separator}"


def split_lines(lines: pl.Series, separator: str) -> pl.Series:
    """A list of cells for each line, still with their quotes and padding."""
    if separator == BLANKS:
        lines = lines.str.replace(_TRAILING_COMMENT, "${1}").str.replace_all(_TOUCHING, "${1} ${2}")
        return lines.str.extract_all(_WORD)
    if not lines.str.contains('"', literal=True).any():
        return lines.str.split(separator)
    cells = (lines + separator).str.extract_all(_cell_pattern(pl.escape_regex(separator)))
    return cells.list.eval(pl.element().str.strip_suffix(separator))


def tidy(cell: pl.Expr, *, quoted: bool) -> pl.Expr:
    """Without padding and quotes; null if nothing is left."""
    cell = cell.str.strip_chars()
    if quoted:
        inner = cell.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"', literal=True)
        cell = pl.when(cell.str.starts_with('"')).then(inner.str.strip_chars()).otherwise(cell)
    return cell.replace("", None)


def cell_at(row: Sequence[str], index: int) -> str:
    """The cell, or the letter of a shape, which is "" past the end."""
    return row[index] if index < len(row) else ""


def trimmed(row: Sequence[str]) -> list[str]:
    """Without the empty cells at its end."""
    end = len(row)
    while end and not row[end - 1]:
        end -= 1
    return list(row[:end])


def column_spans(lines: Sequence[str], header: str) -> tuple[Span, ...]:
    """Where each column lies, if these lines are aligned by blanks and so can show which cell is absent."""
    if not any("  " in line or "\t" in line for line in lines):
        return ()
    words = [_words(line) for line in lines]
    inked = np.zeros(max(end for line in words for _, end, _ in line) + 2, bool)
    for line in words:
        for start, end, _ in line:
            inked[start + 1 : end + 1] = True
    edges = np.flatnonzero(np.diff(inked)).tolist()
    spans = tuple(zip(edges[::2], edges[1::2], strict=True))
    for line in words:
        for (_, end, word), (start, _, following) in pairwise(line):
            # Only the words of a label may share a column: lines that are not aligned overlap anyhow.
            is_label = start - end == 1 and re.search(r"[^\W\d_]{2}", f"{word} {following}")
            if inked[end : start + 2].all() and not is_label:
                return ()
    return spans if len(spans) <= max(map(len, [*words, _words(header)])) else ()


def place(line: str, spans: Sequence[Span]) -> list[str]:
    """A cell for each span, of the words that lie nearest to it."""
    cells, previous = [""] * len(spans), 0
    starts, ends = np.array(spans).reshape(-1, 2).T
    for start, end, word in _words(line):
        nearest = int(np.argmax(np.minimum(ends, end) - np.maximum(starts, start)))
        # A remark to the right of the table is no part of its last column.
        if cells[-1] and start > max(ends[-1], previous + 1):
            break
        cells[nearest], previous = f"{cells[nearest]} {word}".lstrip(), end
    return cells


def _words(line: str) -> list[tuple[int, int, str]]:
    line = re.sub(_TRAILING_COMMENT, r"\1", line).expandtabs()
    return [(word.start(), word.end(), word[0]) for word in re.finditer(_WORD, line)]


def as_blocks(columns: Sequence[pl.Series]) -> Iterator[bytes]:
    """Columns of text as tab-separated lines."""
    cells = pl.DataFrame({str(index): column for index, column in enumerate(columns)})
    line = pl.concat_str(pl.all().str.replace_all(r'[\t\r\n"]', " ").fill_null(""), separator="\t")
    step = max(_CELLS_IN_BLOCK // cells.width, 500)
    for start in range(0, cells.height, step):
        checkpoint(start / cells.height)
        yield cells.slice(start, step).select((line + "\n").str.join()).item().encode()
