"""Array types and the index arithmetic that every layer shares."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regapp.progress import checkpoint

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

NO_ROWS: Ints = np.empty(0, np.intp)


def chunks(length: int, size: int = 32_768) -> Iterator[slice]:
    """Cache-sized slices of range(length), with a chance to cancel before each."""
    for start in range(0, length, size):
        checkpoint(start / length)
        yield slice(start, min(start + size, length))


def runs(starts: Ints, counts: Ints) -> Ints:
    """range(start, start + count) for each pair, joined."""
    ends = np.cumsum(counts)
    return np.asarray(np.arange(ends[-1] if len(ends) else 0) + np.repeat(starts - (ends - counts), counts))


def locate(ordered: Ints, wanted: Ints) -> tuple[Mask, Ints]:
    """Which of `wanted` are in the ascending array `ordered`, and the positions of those."""
    if not len(ordered):
        return np.zeros(wanted.shape, bool), NO_ROWS
    positions = np.minimum(np.searchsorted(ordered, wanted), len(ordered) - 1)
    found = ordered[positions] == wanted
    return found, positions[found]


def union(*ascending: Ints) -> Ints:
    """The sorted union of ascending arrays; unlike np.union1d, in linear time."""
    filled = [each for each in ascending if len(each)] or [NO_ROWS]
    if all(each is filled[0] for each in filled):
        return filled[0]
    merged = np.sort(np.concatenate(filled), kind="stable")
    return np.asarray(merged[np.concatenate([[True], merged[1:] != merged[:-1]])])


def difference(rows: Ints, ascending: Ints) -> Ints:
    return rows[~locate(ascending, rows)[0]] if len(ascending) else rows
