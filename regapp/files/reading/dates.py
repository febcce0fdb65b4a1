"""Reads cells as dates, once in each order of day, month and year, or as clock times."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from regapp.arrays import Floats

MONTH = (
    r"(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|"
    r"sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONES |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_QUARTERS = {"Q1": "01", "Q2": "04", "Q3": "07", "Q4": "10"}

# Rewritten before a second try, so that few formats remain.
_RESPELLINGS = (
    (r"[\s\u00a0\u202f]+", " "),
    (r"^(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", ""),
    (rf"^({MONTH} [0-9]+) ([0-9:]+(?: [A-Z]+)?) ([0-9]{{4}})$", "${1} ${3} ${2}"),
    (r"([0-9])(?:st|nd|rd|th)\b", "${1}"),
    (r"(?i)(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?", "${1}"),
    (r"(?i)([ap])\. ?m\.$", "${1}m"),
    (r"(:[0-9]{2}:[0-9]{2})[,:]([0-9]+)", "${1}.${2}"),
    (r"^([0-9]{4})[年 ] ?([0-9]+)月 ?([0-9]+)日", "${1}-${2}-${3}"),
    (r"^(Q[1-4])[- /]?([0-9]{4})$", "${2}-${1}"),
    (r"^([0-9]{4})[- ]?(Q[1-4])$", "${1}-${2}"),
    (
        r"^([0-9]{4})([0-9]{2})([0-9]{2})([T ][0-9]{2}):?([0-9]{2}):?([0-9]{2})",
        "${1}-${2}-${3}${4}:${5}:${6}",
    ),
    (r"([0-9]) ?(?:UTC|GMT)([-+][0-9]{2})", "${1}${2}"),
    (r"([-+][0-9]{4}) [A-Z]+$", "${1}"),
)
_SUFFIXES = {zone: f"{hours:+03}:00" for zone, hours in _ZONES.items()} | _QUARTERS
# Loose, to pass quickly over cells that cannot be dates.
_DATE_LIKE = (
    rf"^(?:[A-Za-z]{{3,9}}\.?,? )?(?:[0-9]{{1,4}}(?:st|nd|rd|th)?[-/. ]{{0,2}}{MONTH}|{MONTH}[-/. ]+[0-9]|"
    r"[0-9]{1,4}(?:[-/年]|\.[0-9]+\.|[- ]?[QM])[0-9]|Q[1-4][- /]?[0-9]{4}|[0-9]{8}[T ][0-9]{2})"
)
_TIME = re.compile(
    r"(?P<date>.+?)(?P<gap>T|,? |_| - )\d\d?:\d\d(?P<seconds>:\d\d(?P<fraction>\.\d+)?)?"
    r"(?P<half> ?[AaPp][Mm])?(?P<zone> ?(?:Z|[-+]\d\d(?::?\d\d)?))?"
)
_NAME = r"[A-Za-z]{3}"
_GAP = r"([-/., ]{0,2})"
# Each form of date, with its fields and the order that they imply, if any.
_FORMS = (
    (r"\d{4}([-/.])\d\d?([-/.])\d\d?", {"": "Ymd"}),
    (r"\d\d?([-/.])\d\d?([-/.])\d{4}", {"dmy": "dmY", "mdy": "mdY"}),
    (r"\d\d([-/.])\d\d?([-/.])\d\d", {"dmy": "dmy", "mdy": "mdy", "ymd": "ymd"}),
    (r"\d([-/.])\d\d?([-/.])\d\d", {"dmy": "dmy", "mdy": "mdy"}),
    (r"\d{4}([-/]|-?M)\d\d?", {"": "Ym"}),
    (r"\d\d?([-/])\d{4}", {"": "mY"}),
    (rf"\d\d?{_GAP}{_NAME}{_GAP}\d{{4}}", {"": "dbY"}),
    (rf"\d\d?{_GAP}{_NAME}{_GAP}\d\d", {"": "dby"}),
    (rf"\d{{4}}{_GAP}{_NAME}{_GAP}\d\d?", {"": "Ybd"}),
    (rf"{_NAME}{_GAP}\d\d?([-/., ]{{1,2}})\d{{4}}", {"": "bdY"}),
    (rf"{_NAME}{_GAP}\d\d?([-/., ]{{1,2}})\d\d", {"": "bdy"}),
    (rf"{_NAME}{_GAP}\d{{4}}", {"": "bY"}),
    (rf"{_NAME}(-)\d\d", {"": "by"}),
    (rf"\d{{4}}{_GAP}{_NAME}", {"": "Yb"}),
)
_CLOCK = (
    r"^(?P<sign>-)?(?:(?P<days>[0-9]+) days?,? )?(?P<first>[0-9]+):(?P<second>[0-5][0-9])"
    r"(?::(?P<third>[0-5][0-9]))?"
    r"(?:[.,](?P<fraction>[0-9]+))?(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?$"
)
_MAX_SHAPES = 200
_YEAR_1000, _YEAR_2050 = np.array(["1000", "2050"], "datetime64[us]").astype(np.int64)


class Dates(NamedTuple):
    """Microseconds from 1970 by order, NaN where unread. Orders that agree share one array."""

    micros: dict[str, Floats]
    zoned: bool


def find_dates(cells: pl.Series) -> pl.Series:
    """Which cells have the form of a date, valid or not."""
    rows = cells.str.contains(_DATE_LIKE).arg_true()
    found = [bool(_formats(cell)) for cell in _respell(cells.gather(rows))] if len(rows) else []
    return pl.repeat(False, len(cells), eager=True).scatter(rows, pl.Series(found, dtype=pl.Boolean))


def is_clock(cell: str) -> bool:
    return re.match(_CLOCK, cell) is not None


def parse_dates(cells: pl.Series, orders: tuple[str, ...]) -> Dates:
    # Nearly every column has one format, so the first cell's is tried on the cells as they are.
    start = cells.is_not_null().arg_max()
    formats = _formats(cells[start] or "") if start is not None else {}
    micros = _parse_in_orders(cells, formats, orders)
    zoned = any("z" in each for each in formats.values())
    unread = np.logical_and.reduce([np.isnan(values) for values in micros.values()])
    if np.count_nonzero(unread) == cells.null_count():
        return Dates(micros, zoned)
    rows = np.flatnonzero(unread)
    rows = rows[cells.gather(rows).str.contains(_DATE_LIKE).fill_null(False).to_numpy()]
    if not len(rows):
        return Dates(micros, zoned)
    rest = _respell(cells.gather(rows))
    shapes = rest.str.replace_all("[0-9]", "1").unique(maintain_order=True).head(_MAX_SHAPES)
    micros = {order: values.copy() for order, values in micros.items()}
    for pairs in dict.fromkeys(tuple(_formats(shape).items()) for shape in shapes):
        zoned |= any("z" in each for _, each in pairs)
        for order, values in _parse_in_orders(rest, dict(pairs), orders).items():
            found = ~np.isnan(values)
            micros[order][rows[found]] = values[found]
    return Dates(micros, zoned)


def parse_clocks(cells: pl.Series) -> Floats:
    """Seconds. Two fields are hours and minutes, unless a fraction makes them minutes and seconds."""
    times = cells.str.to_time("%H:%M:%S%.f", strict=False, cache=False)
    seconds: Floats = times.to_physical().to_numpy() / 1e9
    if times.has_nulls():
        rest = np.isnan(seconds)
        seconds[rest] = _parse_other_clocks(cells.filter(rest))
    return seconds


def _parse_other_clocks(cells: pl.Series) -> Floats:
    days, first, second, third = (
        pl.col(name).cast(pl.Float64, strict=False) for name in ("days", "first", "second", "third")
    )
    half = pl.col("half").str.to_lowercase()
    hours = pl.when(half.is_null()).then(first).when(first <= 12).then(first % 12 + (half == "p") * 12)
    whole = (
        pl.when(third.is_null() & pl.col("fraction").is_not_null())
        .then(first * 60 + second)
        .otherwise(days.fill_null(0) * 86_400 + hours * 3600 + second * 60 + third.fill_null(0))
    )
    spelled = pl.col("sign").fill_null("") + whole.cast(pl.Int64, strict=False).cast(pl.String)
    seconds = (spelled + "." + pl.col("fraction").fill_null("0")).cast(pl.Float64)
    return cells.str.extract_groups(_CLOCK).struct.unnest().select(seconds).to_series().to_numpy()


def parse_compact_dates(numbers: Floats) -> Floats | None:
    """Microseconds, if every number is a date such as 20200131."""
    known = numbers[~np.isnan(numbers)]
    if not len(known) or known.min() < 1e7 or known.max() >= 1e8 or (known % 1).any():
        return None
    micros = _parse(pl.Series(numbers, nan_to_null=True).cast(pl.Int64).cast(pl.String), "%Y%m%d")
    return micros if np.count_nonzero(~np.isnan(micros)) == len(known) else None


def _respell(cells: pl.Series) -> pl.Series:
    cell = pl.first()
    for pattern, replacement in _RESPELLINGS:
        cell = cell.str.replace_all(pattern, replacement)
    return cells.to_frame().select(cell.str.replace_many(_SUFFIXES)).to_series()


def _formats(cell: str) -> dict[str, str]:
    """The strptime format by order; the key is "" where the cell's form leaves no choice."""
    date, time = cell, ""
    if match := _TIME.fullmatch(cell):
        date, half, zone = match["date"], match["half"], match["zone"]
        time = match["gap"] + ("%I:%M" if half else "%H:%M")
        time += (":%S" if match["seconds"] else "") + ("%.f" if match["fraction"] else "")
        for text, code in ((half, "%p"), (zone, "%#z")):
            time += (" " * text.startswith(" ") + code) if text else ""
    for form, fields_by_order in _FORMS:
        if match := re.fullmatch(form, date):
            gaps = (*match.groups(), time)
            return {
                order: "".join(f"%{field}{gap}" for field, gap in zip(fields, gaps, strict=True))
                for order, fields in fields_by_order.items()
                if not time or "d" in fields
            }
    return {}


def _parse_in_orders(cells: pl.Series, formats: dict[str, str], orders: tuple[str, ...]) -> dict[str, Floats]:
    if "" in formats:
        return dict.fromkeys(orders, _parse(cells, formats[""]))
    return {
        order: _parse(cells, formats[order]) if order in formats else np.full(len(cells), np.nan)
        for order in orders
    }


def _parse(cells: pl.Series, pattern: str) -> Floats:
    dates = cells.str.to_datetime(pattern, time_unit="us", strict=False, cache=False)
    micros = dates.to_physical().cast(pl.Float64).to_numpy(writable=True)
    if "%y" in pattern and (late := micros >= _YEAR_2050).any():
        micros[late] = dates.filter(late).dt.offset_by("-100y").to_physical().to_numpy()
    # %Y also takes two digits, as a year of the first century.
    micros[micros < _YEAR_1000] = np.nan
    return micros
