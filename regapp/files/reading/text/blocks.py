"""The blocks of a text, of which a large file's are read again when needed rather than held."""

from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from regapp.files.reading.refusals import UnreadableError

_SLICE_BYTES = 120_000
# So many bytes at each end of a block show whether the file has been written over.
_END_BYTES = 256


class _Place(NamedTuple):
    file: IO[bytes]
    start: int
    size: int
    ends: bytes


class Blocks:
    """Stretches of whole lines in UTF-8, and how many lines each has."""

    def __init__(self, blocks: Iterable[bytes] = ()) -> None:
        self._blocks: list[bytes | _Place] = []
        self._last_read = -1, b""
        self.line_counts: list[int] = []
        for block in blocks:
            self.append(block)

    def __len__(self) -> int:
        return len(self._blocks)

    def __iter__(self) -> Iterator[bytes]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int) -> bytes:
        block = self._blocks[index]
        if isinstance(block, bytes):
            return block
        if self._last_read[0] != block.start:
            block.file.seek(block.start)
            content = block.file.read(block.size)
            if len(content) != block.size or _ends(content) != block.ends:
                raise UnreadableError("it changed while it was being read")
            self._last_read = block.start, content
        return self._last_read[1]

    def append(self, block: bytes, file: IO[bytes] | None = None) -> None:
        """With a `file` that has just given exactly these bytes, only their place is kept."""
        self._blocks.append(_Place(file, file.tell() - len(block), len(block), _ends(block)) if file else block)
        self.line_counts.append(sum(int(np.count_nonzero(codes == ord("\n"))) for codes in in_slices(block)))

    def release(self, index: int) -> None:
        self._blocks[index] = b""


def in_slices(block: bytes) -> Iterator[NDArray[np.uint8]]:
    """Its bytes in slices small enough to be counted within the processor's cache."""
    codes = np.frombuffer(block, np.uint8)
    return (codes[start : start + _SLICE_BYTES] for start in range(0, len(codes), _SLICE_BYTES))


def _ends(block: bytes) -> bytes:
    return block[:_END_BYTES] + block[-_END_BYTES:]
