"""Turns a stream of bytes into blocks of UTF-8 in which each line is one record."""

import codecs
import math
import re
from collections.abc import Iterator
from typing import BinaryIO

import charset_normalizer
import numpy as np

from regapp.files.reading.refusals import UnreadableError
from regapp.progress import checkpoint

# The first block is searched for the table, and is all that a preview reads.
HEAD_BYTES = 256 * 1024
# Small enough that no step on a block holds the interpreter for long.
BLOCK_BYTES = 4 * 1024**2

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_HEAD_LINES = 40
_MAX_HEAD_BYTES = 16 * 1024**2
_ENCODING_SAMPLE_BYTES = 1024**2
_MAX_LINES_IN_CELL = 50
_CONTROL_CODES = bytes([*range(1, 9), *range(14, 26), *range(28, 32)])
_QUOTED_CELL = re.compile(rb'(?<![^,;|\t\n ])"(?!\r?\n)(?:[^"]++|"")*+"(?![^,;|\t\r\n ])')
_ROW_START = re.compile(rb'[^,;|\t"]*\d[,;|\t] ?-?\d|\s*$')
_NOT_TEXT = "it is not a workbook, nor text in UTF-8, UTF-16 or Windows-1252 (name any other encoding)"


def detect_encoding(stream: BinaryIO) -> str:
    sample = stream.read(_ENCODING_SAMPLE_BYTES)
    stream.seek(0)
    if len(sample) == _ENCODING_SAMPLE_BYTES:
        # An even length that stops before an ASCII byte cuts no character in two.
        sample = sample[: next((end for end in range(len(sample) - 2, 0, -2) if sample[end] < 0x80), None)]
    # The library's ranking is made for prose, and puts Windows-1252 first for UTF-8 that is rich in symbols.
    matches = charset_normalizer.from_bytes(
        sample, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    if not matches:
        raise UnreadableError(_NOT_TEXT)
    return codecs.lookup(min((match.encoding for match in matches), key=_ENCODINGS.index)).name


def text_blocks(stream: BinaryIO, size: int, encoding: str) -> Iterator[bytes]:
    """Whole lines that end in LF or CRLF, as many as the file has."""
    decoder = _decoder(encoding)
    pending, is_head, last = b"", True, False
    while not last:
        checkpoint(min(stream.tell() / max(size, 1), 1.0))
        wanted = HEAD_BYTES if is_head else BLOCK_BYTES
        raw = stream.read(wanted)
        last = len(raw) < wanted
        try:
            pending += _without_padding(decoder.decode(raw, last)).encode(errors="replace")
        except UnicodeError as error:
            raise UnreadableError(f"it is not text in the encoding {encoding}") from error
        if is_head:
            if (len(pending) - len(pending.translate(None, _CONTROL_CODES))) * 50 > len(pending):
                raise UnreadableError(_NOT_TEXT)
            if not last and max(pending.count(b"\n"), pending.count(b"\r")) < _HEAD_LINES:
                if len(pending) > _MAX_HEAD_BYTES:
                    raise UnreadableError("its lines are too long to be the rows of a table")
                continue
        if last and pending and not pending.endswith(b"\n"):
            pending += b"\n"
        if end := len(pending) if last else _end_of_records(pending):
            yield _one_record_a_line(pending[:end])
            pending, is_head = pending[end:], False


def _without_padding(text: str) -> str:
    """Loggers pad with NULs, DOS ends on ^Z, and joined files keep their byte-order marks."""
    for character in "\0\x1a\ufeff":
        # Looking is several times quicker than replacing nothing.
        if character in text:
            text = text.replace(character, "")
    return text


def count_lines(block: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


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
    end = last = text.rfind(line_end, 0, len(text) - 2) + 1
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
