"""Finds the parameters that the user asked to share."""

import unicodedata
from collections.abc import Mapping, Sequence

from regapp.data.notation import raised
from regapp.errors import FitError

NAMES_LISTED = 12


def positions_of(asked: Sequence[str], names: Sequence[str], aliases: Mapping[str, str] | None = None) -> list[int]:
    """Where each asked name stands in `names`, ascending. Case counts only where it tells two names apart."""
    positions = set()
    for each in asked:
        typed = each.strip()
        matches = [name for name in names if name == typed]
        matches = matches or [name for name in names if _plain(name) == _plain(typed)]
        matches = matches or [name for alias, name in (aliases or {}).items() if _plain(alias) == _plain(typed)]
        if len(matches) != 1:
            listed = ", ".join(names[:NAMES_LISTED]) + (", …" if len(names) > NAMES_LISTED else "")
            raise FitError(f"This model has no parameter “{typed}” to share. Its parameters are {listed}.")
        positions.add(names.index(matches[0]))
    return sorted(positions)


def linear_aliases(names: Sequence[str], inputs: Sequence[str]) -> dict[str, str]:
    """Other names for a linear model's coefficients, which do not depend on what the input is called."""
    aliases = dict.fromkeys(("1", "constant", "const", "offset"), "intercept")
    if len(inputs) == 1:
        aliases |= dict.fromkeys(("slope", "gradient", "x"), inputs[0])
        for power in range(2, len(names) + 1):
            aliases[f"x^{power}"] = raised(inputs[0], power)
    return {alias: name for alias, name in aliases.items() if name in names}


def _plain(name: str) -> str:
    """A name as it can be typed on any keyboard: x² is x^2 or x**2, and x·y is x*y."""
    text = unicodedata.normalize("NFKC", name).casefold()
    return text.replace("**", "").replace("^", "").replace("·", "*").replace(" ", "")
