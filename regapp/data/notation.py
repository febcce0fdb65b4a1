"""Single numbers, dates and durations as people read and type them."""

import math
import re
from datetime import UTC, datetime

import numpy as np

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
    return re.sub(r"e\+?(-?)0*(\d)", r"e\1\2", text).replace("-", "−")


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'s' * (amount != 1)}"


def duration(days: float) -> str:
    unit = next((unit for unit in ("y", "d", "h", "min", "s") if days >= 2 * DAYS_IN[unit]), "ms")
    return f"{number(days / DAYS_IN[unit])} {unit}"


def distance(column: Column, value: float) -> str:
    """A length along a column, such as τ."""
    return duration(value) if column.is_date else number(value)


def iso_dates(column: Column, days: Floats, separator: str = "T") -> list[str]:
    """As precise as the values need."""
    dates = column.to_dates(days)
    known = dates[~np.isnat(dates)]
    unit = next(unit for unit in ("D", "s", "ms", "us") if (known.astype(f"datetime64[{unit}]") == known).all())
    return [text.replace("T", separator) for text in np.datetime_as_string(dates, unit).tolist()]  # type: ignore[call-overload]


def cell(column: Column, value: float) -> str:
    """A value with all its digits, as it can be typed back."""
    if not math.isfinite(value):
        return ""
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
    if not column.is_date:
        return parse_number(text)
    try:
        moment = datetime.fromisoformat(text.strip() + "-01" * bool(re.fullmatch(r"\d{4}-\d\d", text.strip())))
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
