"""A fit as LaTeX mathematics that needs no package."""

import unicodedata
from collections.abc import Sequence

from regapp.data.column import Column
from regapp.expression.form import Form
from regapp.formulas.dialects import Latex
from regapp.formulas.equation import meaning, scaled_symbols
from regapp.formulas.pieces import Pieces

CHARACTERS_A_LINE = 110
SPECIAL = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''", "−": "-", "–": "--", "—": "---", "ß": r"\ss{}",
    "°": r"\ensuremath{^\circ}", "²": r"\ensuremath{^2}", "³": r"\ensuremath{^3}", "µ": r"\ensuremath{\mu}",
    "·": r"\ensuremath{\cdot}", "×": r"\ensuremath{\times}", "±": r"\ensuremath{\pm}", "ø": r"\o{}", "Ø": r"\O{}",
}  # fmt: skip
ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"


def latex(form: Form | Pieces, inputs: Sequence[Column], y: Column, accuracy: str) -> str:
    symbols = ["x"] if len(inputs) == 1 else [f"x_{{{index + 1}}}" for index in range(len(inputs))]
    rows = _pieces(form) if isinstance(form, Pieces) else _closed(form, symbols)
    rows += [
        rf"{symbol} & = \textrm{{{escaped(meaning(column))}}}"
        for symbol, column in zip([*symbols, "y"], [*inputs, y], strict=True)
        if column.title != symbol or column.is_date
    ]
    return f"% {accuracy}\n\\begin{{array}}{{r@{{\\;}}l}}\n" + " \\\\\n".join(rows) + "\n\\end{array}\n"


def escaped(text: str) -> str:
    """A character that LaTeX's standard fonts lack appears as its code point."""
    out = []
    for character in unicodedata.normalize("NFC", " ".join(text.split())):
        base, *marks = list(unicodedata.normalize("NFD", character))
        if character in SPECIAL or (character.isascii() and character.isprintable()):
            out.append(SPECIAL.get(character, character))
        elif character in GREEK:
            name = unicodedata.name(character).split()[-1].lower().replace("lamda", "lambda")
            out.append(rf"\ensuremath{{\{name.capitalize() if character.isupper() else name}}}")
        elif base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in ACCENTS:
            out.append(rf"\{ACCENTS[marks[0]]}{{{base}}}")
        else:
            out.append(f"[U+{ord(character):04X}]")
    return "".join(out)


def _closed(form: Form, symbols: list[str]) -> list[str]:
    scaled = [f"u_{{{name[1:]}}}" if name[1:] else name for name in scaled_symbols(len(form.definitions))]
    printer = Latex([*symbols, *scaled])
    first, *rest = printer.summands(form.body)
    rows = [f"y & = {first}"]
    for term in rest:
        if len(rows[-1] + term) > CHARACTERS_A_LINE:
            rows.append(r" & \quad {}")
        rows[-1] += term
    return rows + [f"{name} & = {printer.text(each)}" for name, each in zip(scaled, form.definitions, strict=True)]


def _pieces(form: Pieces) -> list[str]:
    printer = Latex([])
    breaks = [printer.text(repr(value)) for value in form.breaks.tolist()]
    rows = [
        r"y & = c_0 + c_1 t + c_2 t^2 + c_3 t^3, \quad t = \frac{x - a}{b - a}, \quad a \le x \le b",
        rf" & \textrm{{defined only for }} {breaks[0]} \le x \le {breaks[-1]}",
        r"(a, b) & : c_0, c_1, c_2, c_3",
    ]
    for low, high, row in zip(breaks, breaks[1:], form.coefficients.tolist(), strict=False):
        rows.append(f"({low}, {high}) & : " + r",\; ".join(printer.text(repr(value)) for value in row))
    return rows
