"""Units of measure: told from a column's name, and multiplied together. An empty text stands for an unknown one."""

import re
import unicodedata
from collections import Counter

from regapp.data.column import Column
from regapp.data.notation import SUPERSCRIPTS
from regapp.expression.functions import FUNCTIONS

PURE = "1"
"""The unit of a pure number, such as a logarithm."""

# Brackets after a name also hold remarks, as in “rate (treated)”, so only these count as units there.
_SYMBOL = (
    r"[fpnuµμmcdhkMG]?(?:m|s|g|l|L|M|V|A|W|Wh|J|N|Pa|Hz|mol|bar|eV|Ω|F|H|S|Da|cal|Bq|Gy|rad|AU|U|IU)|°[CF]?|K|%|[$€£]|"
    r"(?:sec|second|min|minute|hr|hour|day|week|month|year|count|cell|lb|volt)s?|h|d|yr|pp[mbt]|rpm|cp[ms]|psi|atm|"
    r"ft|deg|OD|RFU|RLU|CFU|a\.u\.|USD|EUR|GBP"
)
_FACTOR = re.compile(rf"({_SYMBOL})(?:\^?([-−]?[1-9]))?")
_LOGARITHM = re.compile(r"(?i)(?<![a-z])(?:ln|log)(?![a-z])|^-?log")


def stated_unit(column: Column) -> str:
    """That which the file gives for a column of numbers, in a row of units, in its cells, or after its name."""
    bracketed = column.name.removeprefix(column.short_name).strip()[1:-1].strip()
    # The unit after “log dose” is that of the dose.
    if column.is_date or _LOGARITHM.search(column.name) or column.short_name in FUNCTIONS:
        return ""
    return column.unit or (bracketed if _powers(bracketed) is not None else "")


def titled(name: str, unit: str) -> str:
    """For a heading. A name or a unit that has brackets of its own takes a comma instead."""
    if not unit:
        return name
    return f"{name}, {unit}" if "(" in name + unit else f"{name} ({unit})"


def product(*factors: tuple[str, int]) -> str:
    """Of units, each to a power. Empty if one of them is unknown, or if they cancel."""
    used = [(unit, power) for unit, power in factors if power and unit != PURE]
    if not all(unit for unit, _ in used):
        return ""
    if len(used) == 1 and used[0][1] == 1:
        return used[0][0]
    total = Counter[str]()
    for unit, power in used:
        for symbol, own in (_powers(unit) or {unit if unit.isalpha() else f"({unit})": 1}).items():
            total[symbol] += own * power
    above, below = ([_raised(symbol, power) for symbol, power in side.items()] for side in (+total, -total))
    if not below:
        return "·".join(above)
    return f"{'·'.join(above) or 1}/" + (f"({'·'.join(below)})" if below[1:] else below[0])


def _powers(unit: str) -> dict[str, int] | None:
    """The power of each symbol. None if one is unknown, or if the text is as ambiguous as J/mol K."""
    above, *below = unit.split("/")
    powers = Counter[str]()
    for part, sign in ((above, 1), *((each, -1) for each in below)):
        text = re.sub("[⁰¹²³⁴-⁹⁻]+", lambda raised: unicodedata.normalize("NFKC", raised[0]), part.strip())
        words = re.split(r"[·*\s]+", text.strip("()"))
        if sign < 0 and words[1:] and not text.startswith("("):
            return None
        for word in [] if below and text == "1" else words:
            if not (found := _FACTOR.fullmatch(word)):
                return None
            powers[found[1]] += sign * int((found[2] or "1").replace("−", "-"))
    return powers


def _raised(symbol: str, power: int) -> str:
    return symbol if power == 1 else symbol + str(power).translate(SUPERSCRIPTS)
