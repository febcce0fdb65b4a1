"""A fit as Python, C, an Excel formula or LaTeX."""

import json
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from regapp.data import notation
from regapp.data.column import Column
from regapp.expression.form import ALL_DIGITS, Form
from regapp.fitting.fit import Fit
from regapp.formulas import dialects
from regapp.formulas.closed import Check, closed_forms
from regapp.formulas.equation import meaning, scaled_symbols, shortest
from regapp.formulas.latex import latex
from regapp.formulas.pieces import Pieces, pieces_of
from regapp.formulas.spreadsheet import spreadsheet

LANGUAGES = {"python": "Python", "excel": "Excel", "c": "C", "latex": "LaTeX"}
# A fifth of the promised 1e-9, since each language rounds powers in its own way.
TOLERANCE = 2e-10
# In LaTeX, the first form that needs no more digits than this is taken.
COMFORTABLE_DIGITS = 13
# Excel drops any digits after these.
SPREADSHEET_DIGITS = 15
# Functions that C and Excel lack.
WITHOUT_FORMULA = ("voigt", "dispersion")


@dataclass(frozen=True)
class Formula:
    text: str
    difference: float
    """The largest difference between the printed digits and the fit, as a share of y's range."""
    is_table: bool

    @property
    def accuracy(self) -> str:
        return _accuracy(self.difference)


def formula_of(fit: Fit, inputs: Sequence[Column], y: Column, language: str, decimal_comma: bool = False) -> Formula:
    digits = SPREADSHEET_DIGITS if language == "excel" else ALL_DIGITS
    form, difference = _form(fit, digits, fewest_digits=language == "latex")
    accuracy = _accuracy(difference)
    writers: dict[str, Callable[[], str]] = {
        "python": lambda: _python(form, inputs, _comments(inputs, y, accuracy)),
        "c": lambda: _c(form, len(inputs), _comments(inputs, y, accuracy)),
        "excel": lambda: spreadsheet(form, inputs, y, decimal_comma),
        "latex": lambda: latex(form, inputs, y, accuracy),
    }
    return Formula(writers[language](), difference, isinstance(form, Pieces))


def _form(fit: Fit, digits: int, fewest_digits: bool) -> tuple[Form | Pieces, float]:
    first = next(fit.forms(), None)
    if first is None or any(name in first.body for name in WITHOUT_FORMULA):
        return pieces_of(fit, digits)
    check = Check(fit, 1000)
    differences: dict[Form, float] = {}
    forms = [shortest(fit, check, TOLERANCE, COMFORTABLE_DIGITS)] if fewest_digits else closed_forms(fit, check)
    for form in forms:
        differences[form.rounded(digits)] = difference = check.difference(form.rounded(digits))
        if difference <= TOLERANCE:
            break
    return min(differences.items(), key=lambda each: each[1])


def _accuracy(difference: float) -> str:
    return f"Largest difference from the fit over the data's range: {difference:.1e} of y's range."


def _arguments(count: int) -> list[str]:
    return ["x"] if count == 1 else [f"x{index + 1}" for index in range(count)]


def _comments(inputs: Sequence[Column], y: Column, accuracy: str) -> list[str]:
    """JSON strings keep any name on one line of ASCII. The first two lines could set an encoding."""
    named = zip([*_arguments(len(inputs)), "f"], [*inputs, y], strict=True)
    return ["Fitted with regapp.", accuracy, *(f"{name}: {json.dumps(meaning(column))}" for name, column in named)]


def _statements(form: Form, dialect: type[dialects.Dialect], count: int) -> tuple[list[str], str]:
    """The definitions as assignments, and the result with a term on each line."""
    scaled = scaled_symbols(len(form.definitions))
    printer = dialect([*_arguments(count), *scaled])
    lines = [f"{name} = {printer.text(each)}" for name, each in zip(scaled, form.definitions, strict=True)]
    return lines, "\n        ".join(term.strip() for term in printer.summands(form.body))


def _listed(values: Sequence[float]) -> str:
    return textwrap.fill(", ".join(map(repr, values)), 96, initial_indent="    ", subsequent_indent="    ",
                         break_on_hyphens=False)  # fmt: skip


def _python(form: Form | Pieces, inputs: Sequence[Column], comments: list[str]) -> str:
    names = _arguments(len(inputs))
    head = [f"# {line}" for line in comments]
    if isinstance(form, Form) and "erf" in form.body:
        head.append("import math")
    head += ["import numpy as np", ""]
    if isinstance(form, Pieces):
        head += [f"BREAKS = np.array([\n{_listed(form.breaks.tolist())}\n])", "COEFFICIENTS = np.array(["]
        head += [*(f"    {row}," for row in form.coefficients.tolist()), "])", ""]
    if any(column.is_date for column in inputs):
        head += [
            "",
            "def days(x, origin):",
            '    """Takes dates, or numbers that already count days from the origin."""',
            "    x = np.asarray(x)",
            '    if x.dtype.kind in "iuf":',
            "        return x.astype(float)",
            '    return (x.astype("datetime64[us]") - np.datetime64(origin)) / np.timedelta64(1, "D")',
            "",
        ]
    body = []
    if len(inputs) > 1:
        body += [
            f'"""Takes {", ".join(names)} as separate arguments, or as the last axis of one array."""',
            f"{', '.join(names)} = (x, *others) if others else np.moveaxis(np.asarray(x), -1, 0)",
        ]
    for name, column in zip(names, inputs, strict=True):
        origin = notation.cell(column, 0.0)
        body.append(
            f'{name} = days({name}, "{origin}")' if column.is_date else f"{name} = np.asarray({name}, dtype=float)"
        )
    if isinstance(form, Pieces):
        body += [
            "if np.any((x < BREAKS[0]) | (x > BREAKS[-1])):",
            '    raise ValueError(f"x is outside the fitted range, {BREAKS[0]} to {BREAKS[-1]}")',
            'k = np.minimum(np.searchsorted(BREAKS, x, side="right"), len(COEFFICIENTS)) - 1',
            "t = (x - BREAKS[k]) / (BREAKS[k + 1] - BREAKS[k])",
            "c = COEFFICIENTS[k]",
            "return c[..., 0] + t * (c[..., 1] + t * (c[..., 2] + t * c[..., 3]))",
        ]
    else:
        lines, result = _statements(form, dialects.Dialect, len(inputs))
        shaped = "" if "x" in form.body else f" + np.zeros_like({names[0]})"
        body += [*lines, f"return (\n        {result}{shaped}\n    )"]
    signature = "def f(x):" if len(inputs) == 1 else "def f(x, *others):"
    return "\n".join([*head, "", signature, *(f"    {line}" for line in body)]) + "\n"


def _c(form: Form | Pieces, count: int, comments: list[str]) -> str:
    # These pairs would end the comment, nest one, or start a trigraph.
    safe = (line.replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?") for line in comments)
    head = [*(f"/* {line} */" for line in safe), "#include <math.h>", ""]
    if isinstance(form, Pieces):
        pieces = len(form.coefficients)
        head += [f"static const double breaks[{pieces + 1}] = {{\n{_listed(form.breaks.tolist())}\n}};"]
        head += [f"static const double coefficients[{pieces}][4] = {{"]
        head += [*(f"    {{{str(row)[1:-1]}}}," for row in form.coefficients.tolist()), "};", ""]
        body = [
            f"int low = 0, high = {pieces};",
            "if (!(x >= breaks[low] && x <= breaks[high])) return NAN; /* outside the fitted range */",
            "while (high - low > 1) {",
            "    int middle = (low + high) / 2;",
            "    if (x < breaks[middle]) high = middle; else low = middle;",
            "}",
            "const double t = (x - breaks[low]) / (breaks[high] - breaks[low]), *c = coefficients[low];",
            "return c[0] + t * (c[1] + t * (c[2] + t * c[3]));",
        ]
    else:
        lines, result = _statements(form, dialects.C, count)
        body = [*(f"const double {line};" for line in lines), f"return {result};"]
    signature = f"double f({', '.join(f'double {name}' for name in _arguments(count))})"
    return "\n".join([*head, signature, "{", *(f"    {line}" for line in body), "}"]) + "\n"
