"""Knows formats by their signatures, so that none is taken for plain columns."""

import re

from regapp.files.reading.refusals import UnreadableError

GZIP = b"\x1f\x8b"
WORKBOOK, PARQUET, JSON = "workbook", "Parquet", "JSON"

_CONVERTED = {
    WORKBOOK: rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    PARQUET: rb"PAR1[\x00-\x1f]",
    JSON: rb'(?:\xef\xbb\xbf)?\s*(?:\{\s*"|\[\s*[{\[]|\[[-+\d.,eE\s]+\]\s*\Z)',
}
_BINARY = {
    "a PDF": rb"%PDF-",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*",
    "an HDF5 or netCDF file": rb"\x89HDF|CDF[\x01\x02\x05]",
    "a MATLAB file": rb"MATLAB \d\.\d MAT-file",
    "a NumPy file": rb"\x93NUMPY",
    "an SQLite database": rb"SQLite format 3",
    "an archive other than gzip": rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|(?s:.{257})ustar[\0 ]",
}
_JCAMP = rb"(?is)\s*##(?:TITLE|JCAMP).*"
_TEXTUAL = {
    "a web page (HTML)": rb"(?i)\s*<(?:!doctype html|html|table)\b",
    "XML": rb"(?s)\s*<\?xml|\s*<([\w:]+)[^<>]*>.*</\1>\s*\Z",
    "rich text (RTF)": rb"\{\\rtf",
    "JCAMP-DX with packed rows": _JCAMP + rb"(?:\(X\+\+\(|\(XY\.\.XY\)\s+(?:[-+\d.e]+[,; \t]+){2}[-\d])",
    "JCAMP-DX with scaled values": _JCAMP + rb"##[XY]FACTOR= *(?!1(?:\.0*)?(?:e\+?0+)?\s)\S",
    "a log of NMEA sentences": rb"(?:.*\n)?(?:\$G[A-Z]{4},.*\s+){3}",
    "a map in ESRI's grid format": rb"(?i)ncols\s+\d+\s+nrows\s",
}


def converted_format(start: bytes) -> str | None:
    """The format, if a library has to turn this file into text. Refuses the binary formats that none does."""
    _refuse_any(_BINARY, start)
    return next((name for name, signature in _CONVERTED.items() if re.match(signature, start)), None)


def refuse_other_text(first_block: bytes, last_block: bytes) -> None:
    _refuse_any(_TEXTUAL, first_block + last_block[-200:])


def _refuse_any(signatures: dict[str, bytes], content: bytes) -> None:
    for name, signature in signatures.items():
        if re.match(signature, content):
            raise UnreadableError(f"it is {name}, which regapp does not read; export its table as CSV")
