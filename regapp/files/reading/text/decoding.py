"""Turns a stream of bytes into Text: blocks of UTF-8 in which each line is one record."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import IO

import chardet
import numpy as np

from regapp.arrays import Ints
from regapp.caching import cached_property
from regapp.files.reading.lines import LineSet
from regapp.files.reading.refusals import UnreadableError, check_size
from regapp.files.reading.text.blocks import Blocks
from regapp.progress import checkpoint

# The first block is small, as it holds the titles and so takes the slow way through each later step.
HEAD_BYTES = 256 * 1024
# Small enough that no step on a block holds the interpreter for long.
BLOCK_BYTES = 4 * 1024**2
# Beyond so many blocks, reading a file again costs less than the memory to hold it.
BLOCKS_HELD = 4

# Left to choose among all code pages, the library takes a lone ° or µ for Thai or Cyrillic.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_MAX_LINE_BYTES = 16 * 1024**2
_MAX_LINES_IN_CELL = 50
_QUOTED_CELL = re.compile(rb'(?<![^,;|\t\n ])"(?!\r?\n)(?:[^"]++|"")*+"(?![^,;|\t\r\n ])')
_ROW_START = re.compile(rb'[^,;|\t"]*\d[,;|\t] ?-?\d|\s*$')


@dataclass(eq=False)
class Text:
    """Blocks of whole lines, and what their source knows about them."""

    blocks: Blocks
    # Known if this package wrote the text itself.
    separator: str | None = None
    # The file's own number for the first line, which is 0 for a header that was added.
    first_number: int = 1
    # Whether the file stops without a line ending, as one does that is still being written.
    is_unfinished: bool = False
    encoding: str | None = None
    # The column that names each row's series, if this package stacked them.
    series_column: int | None = None
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    _line_starts: dict[int, Ints] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return int(self.block_starts[-1])

    @cached_property
    def block_starts(self) -> Ints:
        return np.cumsum([0, *self.blocks.line_counts])

    def lines(self, numbers: Iterable[int]) -> list[str]:
        wanted = np.fromiter(numbers, np.int64)
        blocks = np.searchsorted(self.block_starts, wanted, side="right") - 1
        lines = []
        for block, line in zip(blocks.tolist(), (wanted - self.block_starts[blocks]).tolist(), strict=True):
            offsets = self._offsets(block)
            lines.append(self.blocks[block][offsets[line] : offsets[line + 1]].decode().rstrip("\r\n"))
        return lines

    def sample(self, start: int = 0) -> list[str]:
        """The first 200 lines from `start`, 40 from each of two places in the rest, and the last 40."""
        numbers = [*range(start, min(start + 200, len(self)))]
        for share in (0.33, 0.67, 1):
            first = max(numbers[-1] + 1, start + int(share * (len(self) - start)) - 40)
            numbers += range(first, min(first + 40, len(self)))
        return self.lines(numbers)

    def take(self, lines: LineSet) -> Iterator[bytes]:
        """These lines in blocks. To spare memory, the blocks that they use up are gone afterwards."""
        for index, (start, stop) in enumerate(zip(self.block_starts, self.block_starts[1:], strict=False)):
            if not len(part := lines.within(start, stop)):
                continue
            block = self.blocks[index]
            if len(part) < stop - start:
                offsets = self._offsets(index)
                ranges = zip(offsets[part.starts - start], offsets[part.stops - start], strict=True)
                block = b"".join([block[first:last] for first, last in ranges])
            checkpoint(0.3 + 0.7 * start / len(self))
            if stop <= lines.last:
                self.blocks.release(index)
            yield block

    def _offsets(self, block: int) -> Ints:
        if block not in self._line_starts:
            ends = np.flatnonzero(np.frombuffer(self.blocks[block], np.uint8) == ord("\n"))
            self._line_starts[block] = np.append(0, ends + 1)
        return self._line_starts[block]


def detect_encoding(start: bytes) -> str:
    # Padding is no part of the text, and would pass for binary.
    sample = start.replace(b"\0\0", b"").rstrip(b"\0\x1a")
    encoding = chardet.detect(sample, max_bytes=len(start) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise UnreadableError("it is not a workbook, nor text in UTF-8, UTF-16 or Windows-1252 (name any other)")
    return codecs.lookup(encoding).name.replace("ascii", "utf-8")


def decode(stream: IO[bytes], size: int, encoding: str, max_blocks: int | None = None) -> Text:
    """`size` is the expected number of bytes, for the progress bar. A plain file must stay open for the text."""
    is_plain_file = isinstance(stream, io.BufferedReader)
    decoder, text = _decoder(encoding), Text(Blocks())
    pending, last = b"", False
    while not last and len(text.blocks) != max_blocks:
        checkpoint(0.3 * min(stream.tell() / max(size, 1), 1.0))
        check_size(size=stream.tell())
        wanted = BLOCK_BYTES if text.blocks else HEAD_BYTES
        raw = stream.read(wanted) + stream.readline(wanted)
        last = len(raw) < wanted
        try:
            is_ready = decoder.getstate() == (b"", 0) and encoding == "utf-8" and raw.isascii()
            pending += _without_padding(raw if is_ready else decoder.decode(raw, last).encode(errors="replace"))
        except UnicodeError as error:
            raise UnreadableError(f"it is not text in the encoding {encoding}") from error
        if last and pending and not pending.endswith(b"\n"):
            text.is_unfinished = not pending.endswith(b"\r")
            pending += b"\n"
        if end := len(pending) if last else _end_of_records(pending):
            block, pending = _one_record_a_line(pending[:end]), pending[end:]
            can_read_again = is_plain_file and len(text.blocks) >= BLOCKS_HELD and block == raw
            text.blocks.append(block, stream if can_read_again else None)
        elif len(pending) > _MAX_LINE_BYTES:
            raise UnreadableError("its lines are too long to be the rows of a table")
    return text


def _without_padding(text: bytes) -> bytes:
    """Loggers pad with NULs, DOS ends on ^Z, and joined files keep their byte-order marks."""
    for padding in (b"\0", b"\x1a", codecs.BOM_UTF8):
        # Looking for one byte is several times quicker than replacing nothing.
        if padding[:1] in text:
            text = text.replace(padding, b"")
    return text


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)  # Refuses codecs such as zip, which are not for text.
        # A stray byte then spoils only its own cell, which is reported.
        return codecs.getincrementaldecoder(encoding)("replace")
    except (LookupError, TypeError, ValueError) as error:
        raise UnreadableError(f"there is no encoding called {encoding!r}") from error


def _end_of_records(text: bytes) -> int:
    """Where the last whole line ends, short of any quoted cell that is still open."""
    line_end = b"\n" if b"\n" in text else b"\r"
    # A CR at the very end may be the start of a CRLF.
    end = last = text.rfind(line_end, 0, len(text) - (0 if line_end == b"\n" else 2)) + 1
    quotes = text.count(b'"', 0, end) if b'"' in text else 0
    for _ in range(_MAX_LINES_IN_CELL):
        if quotes % 2 == 0:
            return end or last
        start = text.rfind(line_end, 0, max(end - 1, 0)) + 1
        quotes -= text.count(b'"', start, end)
        end = start
    return last


def _one_record_a_line(block: bytes) -> bytes:
    codes = np.frombuffer(block, np.uint8)
    if b"\r" in block and (block.endswith(b"\r") or ((codes[:-1] == 13) & (codes[1:] != 10)).any()):
        block = block.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return _join_quoted_lines(block) if b'"' in block else block


def _join_quoted_lines(block: bytes) -> bytes:
    """Puts a record with line breaks in its cells on its first line; blank lines keep the count."""
    codes = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(codes == ord("\n"))
    starts = np.concatenate([[0], ends[:-1] + 1])
    unbalanced = np.flatnonzero(np.bitwise_xor.reduceat(codes == ord('"'), starts))
    pieces, done = [], 0
    for first, last in zip(unbalanced[:-1].tolist(), unbalanced[1:].tolist(), strict=True):
        if starts[first] < done or last - first > _MAX_LINES_IN_CELL:
            continue
        record = block[starts[first] : ends[last]]
        # Two stray quotes in a column of notes must not swallow the rows between them.
        are_rows = all(map(_ROW_START.match, record.splitlines()))
        if b"\n" not in _QUOTED_CELL.sub(b"", record) and not are_rows:
            pieces += [block[done : starts[first]], b" ".join(record.splitlines()), b"\n" * (last - first)]
            done = ends[last]
    return b"".join([*pieces, block[done:]]) if pieces else block
