r"""The markup that users type in titles: \alpha, m^2, s^-1, K_m and V_{max}."""

import re
import unicodedata
from typing import NamedTuple


class Run(NamedTuple):
    """A stretch of text. `level` is 1 for a superscript and −1 for a subscript."""

    text: str
    level: int = 0


Runs = tuple[Run, ...]
Label = str | Runs
"""A string is shown as it is. Only `parse` makes markup of one."""

# Unicode spells lambda without its b.
_GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξοπρστυφχψω"
}
SYMBOLS = (
    _GREEK
    | {name.capitalize(): letter.upper() for name, letter in _GREEK.items()}
    | {"pm": "±", "times": "×", "cdot": "·", "deg": "°", "AA": "Å", "infty": "∞", "leq": "≤", "geq": "≥"}
    | {character: character for character in "\\^_{}"}
)
_SYMBOL = r"\\(?P<symbol>" + "|".join(map(re.escape, sorted(SYMBOLS, key=len, reverse=True))) + ")"
# Without braces, a script is a number, a sign, a symbol or a last letter, so that dose_mg stays as it is.
_SCRIPT = r"(?P<mark>[_^])(?:\{(?P<group>[^{}]*)\}|(?P<short>[-+]?\d+(?:\.\d+)?|[-+*]|\\[A-Za-z]+|[^\W\d_](?![^\W_])))"
_TOKEN = re.compile(f"{_SYMBOL}|{_SCRIPT}|.", re.DOTALL)
# What XML forbids, and what no font shows.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def parse(markup: str) -> Runs:
    """Whatever is not markup stays as it was typed."""
    runs = []
    for token in _TOKEN.finditer(markup):
        if token["mark"]:
            script = re.sub(_SYMBOL, lambda found: SYMBOLS[found["symbol"]], token["group"] or token["short"] or "")
            runs.append(Run(script.replace("-", "−"), 1) if token["mark"] == "^" else Run(script, -1))
        else:
            runs.append(Run(SYMBOLS[token["symbol"]] if token["symbol"] else token[0]))
    return joined(runs)


def escaped(text: str) -> str:
    """Markup that shows this text."""
    return text if parse(text) == (Run(text),) else re.sub(r"[\\^_]", r"\\\g<0>", text)


def runs_of(label: Label) -> Runs:
    """On one line, and fit for any file."""
    runs = (Run(label),) if isinstance(label, str) else label
    return joined([Run(re.sub(" +", " ", _UNPRINTABLE.sub(" ", text)), level) for text, level in runs])


def plain(label: Label) -> str:
    return "".join(run.text for run in runs_of(label))


def joined(runs: list[Run]) -> Runs:
    """With neighbours on one level made one."""
    result: list[Run] = []
    for run in runs:
        if result and result[-1].level == run.level:
            result[-1] = Run(result[-1].text + run.text, run.level)
        elif run.text:
            result.append(run)
    return tuple(result)
