"""Single numbers, dates and durations as people read and type them."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray

from regapp.arrays import Floats
from regapp.data.column import Column
from regapp.errors import UserError

SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
DAYS_IN = {"y": 365.25, "w": 7.0, "d": 1.0, "h": 1 / 24, "min": 1 / 1440, "s": 1 / 86_400, "ms": 1 / 86_400_000}
UNIT_NAMES = {
    "y": "y yr year years", "w": "w wk week weeks", "d": "d day days", "h": "h hr hour hours",
    "min": "min mins minute minutes", "s": "s sec second seconds", "ms": "ms",
}  # fmt: skip


def number(value: float | None, digits: int = 4) -> str:
    if value is None or not math.isfinite(value):
        return "—"
    text = f"{value + 0.0:.{digits}g}"
    if "e+" in text and abs(value) < 1e7:
        text = f"{value:.0f}"
    return _plain_exponent(text)


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}" if amount == 1 else f"{amount:,} {noun}s"


def listed(names: Sequence[str], most: int = 30) -> str:
    return ", ".join([*names[:most], "…"] if len(names) > most else names)


def with_error(value: float, error: float) -> tuple[str, str]:
    """The error to two digits, and the value to the same decimal place: the one rounding rule for results."""
    if not (math.isfinite(value) and 0 < error < math.inf):
        return number(value, 6), number(error, 2)
    place = math.floor(math.log10(float(f"{error:.2g}"))) - 1
    # A double has no more digits to give.
    place = max(place, math.floor(math.log10(abs(value) or error)) - 14)
    return to_place(value, place), to_place(error, math.floor(math.log10(float(f"{error:.2g}"))) - 1)


def beside_error(value: float, error: float) -> str:
    """A value, such as the end of an interval, rounded as its error warrants."""
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return with_error(value, error)[0]


def error_of_interval(value: float, low: float, high: float) -> float:
    """About the standard error behind a 95 % interval, from its nearer end. For rounding only."""
    return min(abs(value - low), abs(high - value)) / 2


def interval(low: float, high: float, error: float) -> str:
    """Empty if it is undefined."""
    if math.isnan(low) or math.isnan(high):
        return ""
    return f"{beside_error(low, error)} to {beside_error(high, error)}"


def figure(value: float | None) -> str:
    """A statistic to four digits, or more where those would round it to 1."""
    is_nearly_one = value is not None and 0.9995 < value < 1
    return number(value, 6 if is_nearly_one else 4)


def plus_minus(value: float, error: float) -> str:
    shown, doubt = with_error(value, error)
    # An error is hard to compare with a value in the other notation.
    if "e" in shown and 1e4 <= error < math.inf:
        doubt = _plain_exponent(f"{error:.1e}")
    elif "e" not in shown and 1e-7 <= error < 1e-4:
        doubt = np.format_float_positional(float(f"{error:.2g}"), min_digits=len(shown.partition(".")[2]))
    return f"{shown} ± {doubt}" if math.isfinite(error) else shown


def to_place(value: float, place: int) -> str:
    """Rounded to a multiple of 10 to the power `place`, keeping the zeros that are significant."""
    value = round(value, -place) + 0.0
    if not value:
        return f"{0:.{-place}f}" if -7 < place < 0 else "0"
    magnitude = math.floor(math.log10(abs(value)))
    if -5 < magnitude < 7:
        return f"{value:.{max(-place, 0)}f}".replace("-", "−")
    return _plain_exponent(f"{value:.{max(magnitude - place, 0)}e}")


def _plain_exponent(text: str) -> str:
    return re.sub(r"e\+?(-?)0*(\d)", r"e\1\2", text).replace("-", "−")


def duration(days: float) -> str:
    unit = next((unit for unit in ("y", "d", "h", "min", "s") if days >= 2 * DAYS_IN[unit]), "ms")
    return f"{number(days / DAYS_IN[unit])} {unit}"


def distance(column: Column, value: float) -> str:
    """A length along a column, such as τ."""
    return duration(value) if column.is_date else number(value)


def date_unit(dates: NDArray[np.datetime64]) -> str:
    """NumPy's name for the coarsest of days, seconds, milliseconds and microseconds that holds them all."""
    known = dates[~np.isnat(dates)]
    return next(unit for unit in ("D", "s", "ms", "us") if (known.astype(f"datetime64[{unit}]") == known).all())


def iso_dates(column: Column, days: Floats, separator: str = "T") -> list[str]:
    """As precise as the values need."""
    dates = column.to_dates(days)
    unit = date_unit(dates)
    return [text.replace("T", separator) for text in np.datetime_as_string(dates, unit).tolist()]  # type: ignore[call-overload]


def cell(column: Column, value: float) -> str:
    """A value with all its digits, as it can be typed back."""
    if not math.isfinite(value):
        return ""
    if column.categories is not None:
        return column.categories[int(value)]
    return iso_dates(column, np.array([value]), " ")[0] if column.is_date else repr(value).removesuffix(".0")


def value(column: Column, amount: float, digits: int = 4) -> str:
    """A number to so many digits, or a date to the second."""
    return reading(column, amount, 1 / 86_400) if column.is_date else number(amount, digits)


def rounded(column: Column, value: float, resolution: float) -> float:
    """To the precision at which `resolution` is about the last digit."""
    if not (math.isfinite(value) and 0 < resolution < math.inf):
        return value
    if column.is_date:
        step = next((step for step in (1, 1 / 1440, 1 / 86_400) if step <= resolution), 1 / 86_400_000)
        phase = (column.origin or 0) / 86_400e6 % step
        return round((value + phase) / step) * step - phase
    return round(value, -math.floor(math.log10(resolution)))


def reading(column: Column, value: float, resolution: float) -> str:
    """The text of the rounded value."""
    if not (math.isfinite(value) and 0 < resolution < math.inf):
        return number(value)
    if column.is_date:
        return cell(column, rounded(column, value, resolution))
    digits = math.floor(math.log10(max(abs(value), resolution))) - math.floor(math.log10(resolution)) + 1
    return number(rounded(column, value, resolution), min(digits, 16))


def inert(name: str) -> str:
    """Text that no spreadsheet will take for a formula."""
    name = re.sub(r"\s+", " ", name).strip()
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name


def parse_number(text: str) -> float:
    """Takes a decimal point or comma, except where a comma could as well group thousands."""
    typed = text.strip().replace("−", "-")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", typed):
        raise UserError(
            f"“{text}” could mean {typed.replace(',', '')} or {typed.replace(',', '.')}. Type one of those."
        )
    try:
        value = float(typed.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise UserError(f"“{text}” is not a finite number.")
    return value


def parse_value(column: Column, text: str) -> float:
    if column.categories is not None:
        if text not in column.codes:
            raise UserError(f"“{column.name}” has no “{text}”. It has {listed(column.categories)}.")
        return column.codes[text]
    if not column.is_date:
        return parse_number(text)
    try:
        is_month = re.fullmatch(r"\d{4}-\d\d", text.strip())
        moment = datetime.fromisoformat(f"{text.strip()}-01" if is_month else text.strip())
        if moment.tzinfo:
            moment = moment.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError):
        raise UserError(f"“{text}” is not a date such as 2024-03-31 or 2024-03-31T14:30.") from None
    return float(column.from_dates(np.datetime64(moment, "us")))


def parse_distance(column: Column, text: str) -> float:
    """A length along a column. For dates, a duration such as 6h; a bare number means days."""
    if not column.is_date or not (match := re.fullmatch(r"(.*\d\.?)\s*([a-z]+)", text.strip().lower())):
        return parse_number(text)
    for unit, names in UNIT_NAMES.items():
        if match[2] in names.split():
            return parse_number(match[1]) * DAYS_IN[unit]
    raise UserError(f"“{text}” is not a duration. The units are {', '.join(DAYS_IN)}.")


def parse_range(column: Column, text: str) -> tuple[float, float]:
    """Two values with a comma between them, the lower first."""
    ends = text.split(",")
    if len(ends) != 2:
        raise UserError(f"“{text}” is not a range such as 2,10.")
    low, high = (parse_value(column, each) for each in ends)
    if not low < high:
        raise UserError(f"The range “{text}” must end after it starts.")
    return low, high


def raised(name: str, power: int) -> str:
    """A column's name to a power. A name that is itself a sum, product or quotient goes in brackets."""
    if power == 1:
        return name
    is_compound = re.search(r"[+*/^]|\s[-−]\s", re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", name))
    return (f"({name})" if is_compound else name) + str(power).translate(SUPERSCRIPTS)
