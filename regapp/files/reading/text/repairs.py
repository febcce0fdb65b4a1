"""Undoes what hides the cells of every line, where the start of the file shows it beyond doubt."""

import re
from collections.abc import Callable

_SAMPLE_LINES = 200
_NUMBER = rb" ?-?[\d.]+(?:[eE][-+]?\d+)? ?"
_QUOTED_LINE = re.compile(rb'(?m)^"((?:[^"\n]|"")*+)"(?=\r?$)')
_BRACKETED_LINE = re.compile(rb"(?m)^ *[(\[]+(%b(?:[,;]%b)+)[)\]]+,? *(?=\r?$)" % (_NUMBER, _NUMBER))
_TOUCHING = re.compile(rb"(\.\d+)(?=-\d+\.\d)")


def repair_for(head: bytes) -> Callable[[bytes], bytes] | None:
    lines = [line.rstrip(b"\r") for line in head.split(b"\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]
    if _were_pasted_into_one_column(lines):
        return lambda block: _QUOTED_LINE.sub(lambda line: line[1].replace(b'""', b'"'), block)
    if len(lines) > 1 and all(map(_BRACKETED_LINE.fullmatch, lines[1:])):
        return lambda block: _BRACKETED_LINE.sub(rb"\1", block)
    if _minus_takes_the_blank(lines):
        return lambda block: _TOUCHING.sub(rb"\1 ", block)
    return None


def _were_pasted_into_one_column(lines: list[bytes]) -> bool:
    """A spreadsheet then saves each line in quotes. A lone column of "1,5" has no header such as "x,y"."""
    is_quoted = len(lines) > 1 and all(map(_QUOTED_LINE.fullmatch, lines))
    return is_quoted and bool(re.search(rb'[^\d\s"],\S|"",', lines[0])) and lines[0].count(b",") == lines[1].count(b",")


def _minus_takes_the_blank(lines: list[bytes]) -> bool:
    """As in 23.4-0.4. Parting such numbers must give rows of different lengths the same length."""
    rows = lines[len(lines) // 2 :] if any(map(_TOUCHING.search, lines)) else []
    lengths = {len(row.split()) for row in rows}
    parted = {len(_TOUCHING.sub(rb"\1 ", row).split()) for row in rows}
    pairs = re.findall(rb"(\d+\.\d+)-(\d+\.\d+)", b" ".join(rows))
    are_ranges = all(float(low) < float(high) for low, high in pairs)
    evens_out = len(lengths) > 1 and len(parted) == 1
    return evens_out and not are_ranges and not re.search(rb"[,;|\t]", b"".join(rows))
