"""Sums up each line as a shape, with one letter for the kind of each cell, and finds the separator by them."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from regapp.arrays import Ints, Mask
from regapp.data.read_options import BLANKS
from regapp.files.reading.cells.dates import is_clock, is_date
from regapp.files.reading.cells.numbers import is_number
from regapp.files.reading.text.blocks import in_slices
from regapp.files.reading.text.decoding import Text
from regapp.files.reading.text.fields import lines_in, split_line
from regapp.files.reading.vocabulary import CLOCK, DATE, NUMBER, QUARTER, VALUES, is_comment, is_missing
from regapp.progress import checkpoint

TEXT, MISSING, EMPTY = "t", "-", " "
# Numbers that another separator would part: the sign of a wrong cut.
MISCUT = "x"
# The whole shape of a comment line.
COMMENT = "#"
WORDS = TEXT + MISCUT

_MISCUT = re.compile(r"(?=.*\d)(?=.*[,;|\s])[-+\d.,;|\s:/eET\"]+|.*\d[;|\t].*|.*[;|\t]\d.*|-?\d\S*\s\s.*")
_DIGITS_ALIKE = str.maketrans("0123456789", "1" * 10)
# In order of preference. A lone column is cut at tabs, that is, nowhere.
_SEPARATORS = ("\t", ";", "|", ",", BLANKS)
_SEPARATOR_LINE = re.compile(r'(?i)"?sep=([^\d"])"?[,;\t]*')
# A later separator has to do this much better than an earlier one.
_PREFERENCE = 1.08
# The most that a setting, with one value beside its label, can weigh.
SETTING_WEIGHT = 0.1
# In a block of fewer lines, no shortcut repays its cost.
_MANY_LINES = 500


@dataclass(frozen=True)
class ShapeRuns:
    """A text as runs of lines of one shape. Run i has the shape shapes[ids[i]] and starts on line starts[i]."""

    separator: str
    shapes: list[str]
    ids: Ints
    starts: Ints
    stops: Ints

    def where(self, test: Callable[[str], object]) -> Mask:
        return np.array([bool(test(shape)) for shape in self.shapes])[self.ids]

    def below(self, line: int) -> "ShapeRuns":
        kept = self.stops > line
        return ShapeRuns(self.separator, self.shapes, self.ids[kept], self.starts[kept].clip(line), self.stops[kept])

    def shapes_in(self, first: int, stop: int) -> list[str]:
        return [self.shapes[each] for each in self.ids[first:stop].tolist()]


def count(shape: str, kinds: str) -> int:
    return sum(map(shape.count, kinds))


def value_columns(shape: str) -> list[int]:
    return [index for index, kind in enumerate(shape) if kind in VALUES]


def shape_of(line: str, separator: str) -> str:
    # With all digits alike, most lines and cells repeat, and are examined once.
    return _shape(line.translate(_DIGITS_ALIKE), separator)


@lru_cache(maxsize=1024)
def _shape(line: str, separator: str) -> str:
    cells = split_line(line, separator)
    return COMMENT if cells and line[:1] != '"' and is_comment(cells[0]) else "".join(map(_kind, cells))


@lru_cache(maxsize=16_384)
def _kind(cell: str) -> str:
    if not cell:
        return EMPTY
    if len(cell) > 1000:
        return TEXT
    for kind, test in ((NUMBER, is_number), (CLOCK, is_clock), (MISSING, is_missing), (DATE, is_date)):
        if test(cell):
            return QUARTER if kind == DATE and "Q" in cell else kind
    return MISCUT if _MISCUT.fullmatch(cell) else TEXT


@lru_cache(maxsize=1024)
def weight(shape: str) -> float:
    """How much a line looks like a data row, from 0 to 1."""
    values, words = count(shape, VALUES), count(shape, WORDS)
    share = values / max(values + words, 1)
    if values > 1:
        likeness = 0.15 + 0.85 * share**3
    elif words:
        likeness = SETTING_WEIGHT * (1 + share) / 2 * values
    else:
        likeness = 0.3 * values
    return likeness / 10 if MISCUT in shape else likeness


def evidence(weights: Sequence[float], times: int = 1) -> float:
    """The sum of `times` these weights, in which no list of settings outweighs a few rows of data."""
    slight = times * sum(each for each in weights if each < SETTING_WEIGHT)
    return times * sum(weights) - slight + math.log1p(slight) / 2


def find_separator(lines: list[str]) -> str:
    """The one that a sep= line declares, or that gives the most rows of values of one width."""
    if declared := _SEPARATOR_LINE.fullmatch(lines[0]):
        return declared[1]
    lines = [line[:2000] for line in lines]
    best, best_score = "\t", 0.0
    # Blanks also part the words of a label, so they earn no more on a line than a separator that fits it.
    ceilings: dict[int, float] = {}
    for separator in _SEPARATORS:
        if separator not in ("\t", BLANKS) and not any(separator in line for line in lines):
            continue
        shapes = [shape_of(line, separator) for line in lines]
        weights = [weight(shape) for shape in shapes]
        for row, shape in enumerate(shapes):
            if separator == BLANKS:
                weights[row] = min(weights[row], ceilings.get(row) or 1)
            elif len(shape.strip()) > 1 and MISCUT not in shape:
                ceilings[row] = max(ceilings.get(row, 0), weights[row])
        widths = Counter[int]()
        for shape, each in zip(shapes, weights, strict=True):
            widths[len(shape.rstrip())] += round(1000 * each)
        usual = max(widths, key=widths.__getitem__)
        score = evidence(
            [each if len(shape.rstrip()) == usual else each / 4 for shape, each in zip(shapes, weights, strict=True)]
        )
        if score > best_score * _PREFERENCE:
            best, best_score = separator, score
    return best


def shape_runs(text: Text, separator: str) -> ShapeRuns:
    known: dict[str, int] = {}

    def id_of(line: str) -> int:
        checkpoint()
        shape = shape_of(line, separator)
        if separator == BLANKS and count(shape, VALUES):
            # A label is one cell, however many words it has.
            shape = re.sub(f"{TEXT}+", TEXT, shape)
        return known.setdefault(shape, len(known))

    ids, starts = [], []
    for block, start, length in zip(text.blocks, text.block_starts[:-1], text.blocks.line_counts, strict=True):
        by_line = _shape_ids(block, length, separator, id_of)
        changes = np.flatnonzero(np.diff(by_line, prepend=-1))
        ids.append(by_line[changes])
        starts.append(changes + start)
    first_lines = np.concatenate(starts)
    return ShapeRuns(separator, list(known), np.concatenate(ids), first_lines, np.append(first_lines[1:], len(text)))


def _shape_ids(block: bytes, length: int, separator: str, id_of: Callable[[str], int]) -> Ints:
    """An id for each line, or a single one for them all. Only lines unlike a middle one are looked at singly."""
    start = block.rfind(b"\n", 0, len(block) // 2) + 1
    middle = block[start : block.find(b"\n", start) + 1]
    example = middle.decode().rstrip("\r\n")
    has_usual_row = length > _MANY_LINES and count(shape_of(example, separator), VALUES) > 0
    if has_usual_row and b"#" not in block and (_census(block, separator) == length * _census(middle, separator)).all():
        return np.array([id_of(example)])
    lines = lines_in(block)
    ids, odd = np.full(length, id_of(example)), np.arange(length)
    if has_usual_row and len(example) < 2000:
        odd = (~lines.str.contains(_pattern_of_rows_like(example, separator))).arg_true().to_numpy()
    ids[odd] = [id_of(line) for line in lines.gather(odd).to_list()]
    return ids


def _census(block: bytes, separator: str) -> Ints:
    """The numbers of cells and of letters, other than an exponent's. A title or a gap would change one of them."""
    cells = letters = 0
    was_inked = False
    for codes in in_slices(block):
        if separator == BLANKS:
            inked = np.append(was_inked, codes > ord(" "))
            cells, was_inked = cells + int(np.count_nonzero(inked[:-1] > inked[1:])), inked[-1]
        else:
            cells += int(np.count_nonzero(codes == separator.encode()[-1]))
        if codes.max() >= ord("A"):
            letters += int(np.count_nonzero(codes >= ord("A")) - np.count_nonzero(codes | 32 == ord("e")))
    return np.array([cells, letters])


def _pattern_of_rows_like(line: str, separator: str) -> str:
    mark = rf"\x{{{ord(separator):x}}}"
    patterns: list[str] = []
    for cell, kind in zip(split_line(line, separator), shape_of(line, separator), strict=True):
        if kind == TEXT:
            pattern = rf'"\pL[^"]*"|\pL[^{mark}\t]*'
        elif re.fullmatch(r"-?[\d.]+(?:[eE][-+]?\d+)?", cell):
            pattern = r"-?[0-9.]+(?:[eE][-+]?[0-9]+)?" + ("|NA|NaN|nan" if patterns else "")
        else:
            pattern = "-?" + re.sub(r"[0-9]+|[A-Za-z]+|.", _pattern_of_token, cell.removeprefix("-"))
        patterns.append(f'"?(?:{pattern})"?')
    return "^ *" + (r"[ \t]+" if separator == BLANKS else f" *{mark} *").join(patterns) + " *$"


def _pattern_of_token(token: re.Match[str]) -> str:
    if token[0].isascii() and token[0].isalnum():
        return "[0-9]+" if token[0].isdigit() else "[A-Za-z]+"
    return rf"\x{{{ord(token[0]):x}}}"
