"""Prints text on any terminal or to any file, whatever its encoding."""

import re
import unicodedata
from typing import TextIO

SUPERSCRIPT_RUN = re.compile("[⁰¹²³⁴-⁹⁻]+")
PLAIN_SIGNS = {
    "−": "-", "–": "-", "—": "-", "·": "*", "×": "*", "±": "+/-", "∞": "inf", "≈": "~", "≤": "<=", "≥": ">=",
    "“": '"', "”": '"', "’": "'", "…": "...", "√": "sqrt",
}  # fmt: skip


def write(text: str, stream: TextIO) -> None:
    """What the stream's encoding lacks is spelt out, since a minus sign that became “?” would change a number."""
    # A column's name must not steer the terminal.
    text = "".join(each if each.isprintable() or each in "\n\t" else " " for each in text)
    encoding = stream.encoding or "utf-8"

    def can_write(piece: str) -> bool:
        return piece.encode(encoding, "ignore").decode(encoding) == piece

    def power(run: re.Match[str]) -> str:
        return run[0] if can_write(run[0]) else "^" + unicodedata.normalize("NFKC", run[0])

    if not can_write(text):
        text = "".join(each if can_write(each) else _spelt(each) for each in SUPERSCRIPT_RUN.sub(power, text))
    print(text, end="", file=stream, flush=True)


def _spelt(character: str) -> str:
    name = unicodedata.name(character, "")
    if character in PLAIN_SIGNS:
        return PLAIN_SIGNS[character]
    if name.startswith("GREEK"):
        return name.split()[-1].lower().replace("lamda", "lambda")
    return unicodedata.normalize("NFKC", character).encode("ascii", "backslashreplace").decode()
