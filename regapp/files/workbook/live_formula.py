"""A fitted curve as a formula in a workbook, which follows the cells of its parameters where it can."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from regapp.errors import FitError
from regapp.expression.form import DECIMAL, Form
from regapp.fitting.fit import Fit
from regapp.fitting.parameter import Parameter
from regapp.formulas.closed import Check
from regapp.formulas.dialects import Excel
from regapp.formulas.languages import SPREADSHEET_DIGITS, TOLERANCE, WITHOUT_FORMULA
from regapp.formulas.pieces import Pieces, pieces_of
from regapp.formulas.spreadsheet import LONGEST_FORMULA

OUTSIDE = "outside the fitted range"
# A spreadsheet's dates are only good to about a microsecond, so the ends of the pieces get that much slack.
DATE_SLACK = 1e-10


@dataclass(frozen=True)
class LiveFormula:
    """In `template`, {0}, {1}, … stand for the inputs. One made of `pieces` holds only within their range."""

    template: str
    follows_parameters: bool = False
    pieces: Pieces | None = None

    def holds_at(self, x: float) -> bool:
        return self.pieces is None or bool(self.pieces.breaks[0] <= x <= self.pieces.breaks[-1])

    def of(self, inputs: Sequence[str]) -> str:
        return "=" + self.template.format(*inputs)


def closed_formula(fit: Fit, parameters: Mapping[str, Parameter], cells: Mapping[str, str]) -> LiveFormula | None:
    """`cells` has the address of each parameter. None if no one expression that a spreadsheet can take will do."""
    forms = [form for form in fit.forms() if not any(name in form.body for name in WITHOUT_FORMULA)]
    if not forms:
        return None
    check, inputs = Check(fit, 1000), [f"{{{place}}}" for place in range(len(fit.data.names))]
    differences = {form: check.difference(form.rounded(SPREADSHEET_DIGITS)) for form in forms}
    form = next((each for each in forms if differences[each] <= TOLERANCE), min(forms, key=differences.__getitem__))
    variables = [*inputs, *(f"({Excel(inputs).text(each)})" for each in form.definitions)]
    if form.symbolic and set(form.symbolic.symbols) == set(cells):
        named = Excel([*inputs, *(cells[name] for name in form.symbolic.symbols)])
        formula = LiveFormula(named.text(form.symbolic.source), follows_parameters=True)
    elif source := _in_parameters(form, parameters, len(variables) + 1):
        formula = LiveFormula(Excel([*variables, *map(cells.__getitem__, parameters)]).text(source), True)
    else:
        formula = LiveFormula(Excel(variables).text(form.body))
    # An input's address may come with the origin of its dates.
    return formula if len(formula.of(["(AA1000000-Fit!$B$1000)"] * len(inputs))) <= LONGEST_FORMULA else None


def pieces_for(fit: Fit) -> Pieces | None:
    """None if the curve has several inputs, or is too rough."""
    try:
        return pieces_of(fit, SPREADSHEET_DIGITS)[0]
    except FitError:
        return None


def lookup_formula(pieces: Pieces, table: str, first: str, last: str, slack: float) -> LiveFormula:
    """`table` is the range of the pieces' starts, widths and coefficients. `first` and `last` hold their ends."""
    start, width, c0, c1, c2, c3 = (f"VLOOKUP(MAX({{0}},{first}),{table},{place})" for place in range(1, 7))
    t, margin = f"({{0}}-{start})/{width}", Excel([]).number(slack)[0]
    low, high = (f"{first}-{margin}", f"{last}+{margin}") if slack else (first, last)
    value = f"{c0}+{t}*({c1}+{t}*({c2}+{t}*{c3}))"
    return LiveFormula(f'IF(OR({{0}}<{low},{{0}}>{high}),"{OUTSIDE}",{value})', pieces=pieces)


def _in_parameters(form: Form, parameters: Mapping[str, Parameter], first: int) -> str | None:
    """The form with x<first>, … for the parameters, if each can be told by its value, as in a sum of terms or peaks."""
    values = [each.value for each in parameters.values()]
    places = {abs(value): place for place, value in enumerate(values)}
    found = set()

    def variable(match: re.Match[str]) -> str:
        sign, place = match[1], places.get(float(match[2]))
        if place is None:
            return match[0]
        found.add(place)
        name = f"x{first + place}"
        if values[place] >= 0:
            return sign + name
        # The form has the minus sign that the cell will bring.
        return {"- ": f"+ {name}", "-": name}.get(sign, f"(-{name})")

    source = re.sub(rf"(- |-|)(?<![\w.])({DECIMAL.pattern})", variable, form.body)
    return source if values and len(found) == len(values) else None
