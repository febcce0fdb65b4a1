"""The equations that a field customarily fits to columns of certain names."""

import re

from regapp.data.dataset import Dataset

# Liquids are rarely this hot in °C, so a temperature with no unit that stays above it is taken to be in kelvin.
LEAST_KELVIN = 150

_KELVIN = r"(t|temp\w*)\W*\b(k|kelvin)\W*"
_TEMPERATURE = r"t|temp|temperature"
_CONCENTRATION = r"(conc|concentration|dose)\b.*"
# The name of the equation, then patterns for the whole titles of x and of y, in lower case and with spaces for “_”.
_CUSTOMS = (
    ("arrhenius", _KELVIN, r"(k\d?|kobs|kcat|rate|d|diffusi\w+|conductivity|viscosity)\b.*"),
    ("michaelis-menten", rf"\[s\].*|substrate\b.*|{_CONCENTRATION}", r"(v[0₀oi]?|(initial )?(rate|velocity))\b.*"),
    ("logistic4", _CONCENTRATION, r"(% ?)?(od ?\d*|(optical )?density|response|viability|inhibition)\b.*"),
)


def customary_equation(data: Dataset, titles: tuple[str, str]) -> str:
    """The library's name for it, or else empty. `titles` are those of x and y, with their units."""
    x, y = (" ".join(title.lower().replace("_", " ").split()) for title in titles)
    if re.fullmatch(_TEMPERATURE, x) and data.x_range[0] > LEAST_KELVIN:
        x += " k"
    return next((name for name, for_x, for_y in _CUSTOMS if re.fullmatch(for_x, x) and re.fullmatch(for_y, y)), "")
