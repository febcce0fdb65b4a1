"""The equation on screen: as few digits as will still draw the visible curve."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from regapp.data import notation
from regapp.data.column import Column
from regapp.expression.form import ALL_DIGITS, Form
from regapp.expression.functions import FUNCTIONS
from regapp.expression.parsing import CONSTANTS, NAME
from regapp.fitting.fit import Fit
from regapp.formulas.closed import Check, closed_forms
from regapp.formulas.dialects import Compact, Dialect, Typeset

# A share of y's range: under half a pixel when the data fills the canvas.
TOLERANCE = 5e-4
# Plain powers have the coefficients of the parameter table, and are shown unless they need more digits than this.
COMFORTABLE_DIGITS = 12
# Of a polynomial's three forms, the nested one is hard to read, and must save this many digits to be worth it.
HANDICAPS = (0, 0, 4)
# A computed column with a longer name than this gets a letter.
LONGEST_INLINE = 16


@dataclass(frozen=True)
class EquationText:
    """`terms` join to the equation, and a line may break between them. `notes` define its symbols."""

    terms: tuple[str, ...]
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "\n".join(["".join(self.terms), *self.notes])


def equation_of(fit: Fit, inputs: Sequence[Column], y: Column, with_numbers: bool = False) -> EquationText:
    """An equation with named parameters is shown in those, unless `with_numbers`."""
    if (breaks := fit.breaks()) is not None and not fit.is_smoother:
        pieces = notation.count(len(breaks) - 1, "cubic piece")
        return EquationText((f"A spline of {pieces}",), ("Formula… gives the coefficients.",))
    if (form := next(fit.forms(), None)) is None:
        return EquationText(
            (describe(fit, inputs),), ("Each x gets its own weighted fit, so there is no one equation.",)
        )
    dialect: Dialect
    if form.symbolic and not with_numbers:
        symbols = _shown_symbols([*inputs, y], form.symbolic.symbols)
        dialect, source, notes = Compact([*symbols[:-1], *form.symbolic.symbols]), form.symbolic.source, []
    else:
        form = shortest(fit, Check(fit, 150, for_show=True), TOLERANCE, COMFORTABLE_DIGITS)
        symbols, scaled = _shown_symbols([*inputs, y]), scaled_symbols(len(form.definitions), subscript)
        dialect, source = Typeset([*symbols[:-1], *scaled]), form.body
        notes = [f"{symbol} = {dialect.text(each)}" for symbol, each in zip(scaled, form.definitions, strict=True)]
    first, *rest = dialect.summands(source)
    notes += [
        f"{symbol} = {meaning(column)}"
        for symbol, column in zip(symbols, [*inputs, y], strict=True)
        if symbol not in (column.name, f"({column.name})")
    ]
    return EquationText((f"{symbols[-1]} = {first}", *rest), tuple(notes))


def shortest(fit: Fit, check: Check, tolerance: float, comfortable: int) -> Form:
    """The first form that needs no more than `comfortable` digits, or else the one that needs fewest."""
    needs: dict[Form, int] = {}
    for form in closed_forms(fit, check):
        needs[form] = check.fewest_digits(form, tolerance) or ALL_DIGITS + 1
        if needs[form] <= comfortable:
            break
    if min(needs.values()) > ALL_DIGITS:
        return min(needs, key=check.difference)
    handicaps = dict(zip(needs, HANDICAPS, strict=False))
    best = min(needs, key=lambda form: needs[form] + handicaps.get(form, 0))
    if needs[best] > ALL_DIGITS:
        best = min(needs, key=needs.__getitem__)
    return best.rounded(needs[best])


def describe(fit: Fit, inputs: Sequence[Column]) -> str:
    """The model with its setting in the columns' own terms, for a legend."""

    def length(value: float) -> str:
        if len(inputs) > 1:
            return f"{notation.number(value)} SD of standardised inputs"
        return notation.distance(inputs[0], value)

    words = [fit.model.describe(length), *fit.model.qualifiers()]
    if fit.plain_data.weighted:
        words.append("weighted")
    return ", ".join(words)


def meaning(column: Column) -> str:
    if not column.is_date:
        return column.title
    return f"{column.name} in days since {notation.cell(column, 0.0)}{' UTC' if column.utc else ''}"


def symbols_for(columns: Sequence[Column], taken: Sequence[str] = ()) -> list[str]:
    """Each column's name where it reads as one variable that is not `taken`, and otherwise a letter. The last is y."""
    letters = ["t" if column.is_date and "t" not in taken else "x" for column in columns[:-1]]
    if len(letters) > 1:
        letters = [letter + subscript(index) for index, letter in enumerate(letters, 1)]
    letters.append("y")
    names = [column.name for column in columns]
    reserved = {*letters, *FUNCTIONS, *CONSTANTS, *taken, "u"}
    symbols = []
    for name, column, letter in zip(names, columns, letters, strict=True):
        is_word = re.fullmatch(r"[^\W\d_][^\W¹²³⁰⁴-⁹]{0,13}", name)
        is_free = names.count(name) == 1 and name not in reserved
        symbols.append(name if is_word and is_free and not column.is_date else letter)
    return symbols


def _shown_symbols(columns: Sequence[Column], taken: Sequence[str] = ()) -> list[str]:
    """As symbols_for, but a computed column with a short name stands as itself, in brackets where it needs them."""
    symbols = symbols_for(columns, taken)
    for place, column in enumerate(columns):
        name = column.name
        clashes = set(re.findall(NAME, name)) & {*taken, "u", "x", "y"}
        if column.formula and len(name) <= LONGEST_INLINE and "`" not in name and not clashes:
            is_closed = place == len(columns) - 1 or re.fullmatch(r"\w+(\([^()]*\))?", name)
            symbols[place] = name if is_closed else f"({name})"
    return symbols


def scaled_symbols(count: int, numbered: Callable[[int], str] = str) -> list[str]:
    return ["u"] if count == 1 else ["u" + numbered(index + 1) for index in range(count)]


def subscript(index: int) -> str:
    return str(index).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
