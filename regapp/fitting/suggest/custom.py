"""The equations that a field customarily fits to columns of certain names."""

import re

from regapp.data.dataset import Dataset

# Liquids are rarely this hot in °C, so a temperature with no unit that stays above it is taken to be in kelvin.
LEAST_KELVIN = 150

_KELVIN = r"(t|temp\w*)\W*\b(k|kelvin)\W*"
_TEMPERATURE = r"t|temp|temperature"
_CONCENTRATION = r"(conc|concentration|dose)\b.*"
_TIME = r"(t|time|hours?|minutes?|days?)\b.*"
# The names of the equations, then patterns for the whole titles of x and of y, in lower case and with spaces for “_”.
_CUSTOMS = (
    ("arrhenius", _KELVIN, r"(k\d?|kobs|kcat|rate|d|diffusi\w+|conductivity|viscosity)\b.*"),
    ("michaelis-menten", rf"\[s\].*|substrate?\b.*|{_CONCENTRATION}", r"(v[0₀oi]?|(initial )?(rate|velocity))\b.*"),
    ("logistic4", _CONCENTRATION, r"(% ?)?(od ?\d*|(optical )?density|response|viability|inhibition)\b.*"),
    ("exponential exponential2 exponential-rise", _TIME, _CONCENTRATION),
)


def customary_equations(data: Dataset, titles: tuple[str, str]) -> list[str]:
    """Their names in the library. `titles` are those of x and y, with their units."""
    x, y = (" ".join(title.lower().replace("_", " ").split()) for title in titles)
    if re.fullmatch(_TEMPERATURE, x) and data.x_range[0] > LEAST_KELVIN:
        x += " k"
    return next(
        (names.split() for names, of_x, of_y in _CUSTOMS if re.fullmatch(of_x, x) and re.fullmatch(of_y, y)), []
    )
