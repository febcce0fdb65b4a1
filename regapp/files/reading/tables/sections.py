"""Finds the separator, and the run of lines that is the table, among titles, settings and notes."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import polars as pl

from regapp.files.reading.options import BLANKS
from regapp.files.reading.refusals import NoTableError
from regapp.files.reading.tables.shapes import COMMENT, EMPTY, MISCUT, MISSING, TEXT, VALUES, WORDS, count, shapes_of
from regapp.progress import checkpoint

# In order of preference. A lone column is cut at tabs, that is, nowhere.
_SEPARATORS = ("\t", ";", "|", ",", BLANKS)
_FIRST_LOOK = 200
_LONGEST_LOOK = 5000
_LONE_VALUE_WEIGHT = 0.05


@dataclass(frozen=True)
class Run:
    """`shapes` covers the sample, in which `rows` are the table's.

    `kinds` has a letter a column: the kind of value that it nearly always holds, or else TEXT.
    """

    separator: str
    shapes: list[str]
    rows: list[int]
    kinds: str
    score: float

    @property
    def core(self) -> list[int]:
        return [index for index, kind in enumerate(self.kinds) if kind in VALUES]


def find_run(lines: pl.Series, separator: str | None) -> Run:
    run = _best_run(lines.head(_FIRST_LOOK), separator)
    convincing = run and run.score > _FIRST_LOOK / 3 and run.rows[-1] > _FIRST_LOOK - 5
    if len(lines) > _FIRST_LOOK and not convincing:
        run = _best_run(lines.head(_LONGEST_LOOK), separator)
    if run is None:
        raise NoTableError
    return run


def heads_new_table(shape: str, shape_below: str) -> bool:
    """Whether a line that follows a break is a row of names for the line below."""
    return (
        count(shape, VALUES) == 0
        and count(shape, WORDS) >= 2
        and count(shape_below, VALUES) > 0
        and len(shape.rstrip()) == len(shape_below.rstrip())
    )


def _best_run(lines: pl.Series, given: str | None) -> Run | None:
    texts = lines.to_list()
    sample = "".join(texts)
    separators = [given] if given else [each for each in _SEPARATORS if each in sample + "\t"]
    if not given and BLANKS not in separators and "\t" in sample:
        separators.append(BLANKS)
    best = None
    # Blanks also part the words of a label, so they earn no more on a line than a separator that fits it.
    ceilings = [0.0] * len(texts)
    for separator in separators:
        checkpoint()
        shapes = shapes_of(lines, separator)
        weights = [_weight(shape) for shape in shapes]
        if separator == BLANKS:
            weights = [min(weight, ceiling or weight) for weight, ceiling in zip(weights, ceilings, strict=True)]
        for row, shape in enumerate(shapes):
            if len(shape.split()) + len(shape.strip()) > 2 and MISCUT not in shape:
                ceilings[row] = max(ceilings[row], weights[row])
        for rows in _chains(shapes, texts):
            score = _score(rows, shapes, weights)
            # A later run wins a tie, as data follow their description; a later separator has to do better.
            if best is None or score >= best.score * (1 if separator == best.separator else 1.08):
                best = Run(separator, shapes, rows, "", score)
    return best and _from_first_row(best)


@lru_cache(maxsize=1024)
def _weight(shape: str) -> float:
    """How much a line looks like a data row. A setting, with one value beside its label, barely does."""
    values, words = count(shape, VALUES), count(shape, WORDS)
    if not values:
        return 0.0
    share = values / (values + words)
    weight = 0.15 + 0.85 * share**3 if values > 1 else _LONE_VALUE_WEIGHT * (1 + share) + 0.2 * (not words)
    return weight * (0.1 if MISCUT in shape else 1)


def _score(rows: list[int], shapes: list[str], weights: list[float]) -> float:
    width = Counter(len(shapes[row]) for row in rows).most_common(1)[0][0]
    earned = [weights[row] * (1 if len(shapes[row]) == width else 0.6) for row in rows]
    # No list of settings, however long, outweighs a few rows of data.
    slight = sum(weight for weight in earned if weight < 2 * _LONE_VALUE_WEIGHT)
    return sum(earned) - slight + math.log1p(slight) / 2


def _typical(rows: list[int], shapes: list[str]) -> str:
    tally = Counter(shapes[row] for row in reversed(rows))
    return max(tally, key=lambda shape: tally[shape] * _weight(shape))


def _chains(shapes: list[str], texts: list[str]) -> list[list[int]]:
    """Lines with values, joined across blank lines, notes and repeated headers."""
    chains: list[list[int]] = []
    # By the row of names above it, each chain so far: settings may lie between the parts of a table.
    by_names: dict[str, list[int]] = {}
    typical = ""
    for has_values, group in groupby(range(len(shapes)), lambda row: _weight(shapes[row]) > 0):
        if not has_values:
            continue
        rows = list(group)
        previous, typical = typical, _typical(rows, shapes)
        names = texts[rows[0] - 1] if rows[0] and count(shapes[rows[0] - 1], WORDS) > 1 else ""
        if names in by_names:
            chains.append(chains.pop(chains.index(by_names[names])))
            chains[-1] += rows
            continue
        if chains and _alike(previous, typical):
            above = set(texts[max(chains[-1][0] - 10, 0) : chains[-1][0] + 1])
            gap = range(chains[-1][-1] + 2, rows[0])
            if not any(heads_new_table(shapes[row], typical) and texts[row] not in above for row in gap):
                chains[-1] += rows
                continue
        chains.append(rows)
        if names:
            by_names[names] = rows
    return chains


def _alike(one: str, other: str) -> bool:
    """Whether two lines could be rows of one table, allowing for gaps and for a bad cell after the first."""
    pairs = [(a, b) for a, b in zip(one, other, strict=False) if a in VALUES or b in VALUES]
    clashes = [a != b and a not in MISSING + EMPTY and b not in MISSING + EMPTY for a, b in pairs]
    lone = min(len(one), len(other)) == 1 < max(len(one), len(other))
    return not lone and not any(clashes[:1]) and sum(clashes) * 2 <= len(clashes)


def _from_first_row(run: Run) -> Run:
    """Leaves out the settings and numbered headers that lead into the rows."""
    shapes = run.shapes
    typical = _typical(run.rows, shapes)
    first = next(position for position, row in enumerate(run.rows) if shapes[row] == typical)
    kinds = _column_kinds([shapes[row] for row in run.rows[first:]], typical)
    for position in reversed(range(first)):
        # One spoiled row does not end the search, but a row of names below a setting does.
        row = run.rows[position]
        named = any(count(shape, WORDS) > 1 for shape in shapes[row + 1 : run.rows[position + 1]])
        if first - position > 2 or (named and count(shapes[row], WORDS) > count(typical, WORDS)):
            break
        if _fits(shapes[row], kinds):
            first = position
    return Run(run.separator, shapes, run.rows[first:], kinds, run.score)


def _column_kinds(shapes: list[str], typical: str) -> str:
    tally = Counter(shapes)
    kinds = []
    for index in range(max(len(shape.rstrip()) for shape in tally)):
        seen: Counter[str] = Counter()
        for shape, times in tally.items():
            seen[shape[index : index + 1]] += times
        kind = max(VALUES, key=seen.__getitem__)
        usual = (seen[kind] + seen[MISSING]) * 2 > len(shapes) or typical[index : index + 1] == kind
        kinds.append(kind if usual and seen[kind] > 2 * seen[TEXT] - 2 and seen[kind] else TEXT)
    return "".join(kinds)


def _fits(shape: str, kinds: str) -> bool:
    expected = "".join(kind if kind in VALUES else EMPTY for kind in kinds)
    agrees = any(kind == wanted != EMPTY for kind, wanted in zip(shape, expected, strict=False))
    return shape != COMMENT and agrees and _alike(shape, expected)
