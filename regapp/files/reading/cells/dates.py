"""Reads cells as dates, once in each order of day, month and year, or as clock times."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from regapp.arrays import Floats
from regapp.data.column import MICROSECONDS_PER_DAY
from regapp.files.reading.cells.sequences import DAY, HOUR

# In English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH_NAMES = {
    "Jan": "january januar jän jänner janv janvier ene enero gen gennaio janeiro januari",
    "Feb": "february februar fév févr février febrero febbraio fev fevereiro februari",
    "Mar": "march mär mrz märz mars marzo março mrt maart",
    "Apr": "april avr avril abr abril aprile",
    "May": "mai mayo mag maggio maio mei",
    "Jun": "june juni juin junio giu giugno junho",
    "Jul": "july juli juil juillet julio lug luglio julho",
    "Aug": "august août ago agosto augustus",
    "Sep": "sept september septembre septiembre set settembre setembro",
    "Oct": "october okt oktober octobre octubre ott ottobre out outubro",
    "Nov": "november novembre noviembre novembro",
    "Dec": "december dez dezember déc décembre dic diciembre dicembre dezembro",
}
_MONTHS = {name: month for month, names in _MONTH_NAMES.items() for name in (month.lower(), *names.split())}
# The longest first, so that no name is taken for a shorter one.
_MONTHS = dict(sorted(_MONTHS.items(), key=lambda pair: -len(pair[0])))
MONTH = f"(?i:{'|'.join(_MONTHS)})"
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONES |= {"BST": 1, "MEZ": 1, "MESZ": 2, "AEST": 10, "AEDT": 11}
_ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_QUARTERS = {"Q1": "01", "Q2": "04", "Q3": "07", "Q4": "10"}

# Rewritten before a second try, so that few formats remain.
_RESPELLINGS = (
    (r"[\s\u00a0\u202f]+", " "),
    (r"^([0-9]+\.) ([0-9]+\.) ([0-9]+)\.?", "${1}${2}${3}"),
    (r"(\.[0-9]{4} [0-9]+)\.([0-9]{2})\.([0-9]{2})$", "${1}:${2}:${3}"),
    (r"(\.[0-9]{4} [0-9]+)\.([0-9]{2})$", "${1}:${2}"),
    (r"^([0-9]{4})-?(W[0-9]{2})$", "${1}-${2}-1"),
    (r"^(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", ""),
    (rf"^({MONTH} [0-9]+) ([0-9:]+(?: [A-Z]+)?) ([0-9]{{4}})$", "${1} ${3} ${2}"),
    (r"([0-9])(?:st|nd|rd|th)\b", "${1}"),
    (rf"({MONTH})\.", "${1}"),
    (r"(?i)([ap])\. ?m\.$", "${1}m"),
    (r"([-T_ ][0-9]+:[0-9]{2}:[0-9]{2})[,:]([0-9]+)", "${1}.${2}"),
    (r"^([0-9]{4})[年 ] ?([0-9]+)月 ?([0-9]+)日", "${1}-${2}-${3}"),
    (r"^(Q[1-4])[- /]?([0-9]{4})$", "${2}-${1}"),
    (r"^([0-9]{4})[- ]?(Q[1-4])$", "${1}-${2}"),
    (r"^([0-9]{4})([0-9]{2})([0-9]{2})(?:[-T_: ]([0-9]{2})|([0-9]{2}:))", "${1}-${2}-${3} ${4}${5}"),
    (r"^([0-9]{4})[-_:]([0-9]{2})[-_:]([0-9]{2})[T_ ]([0-9]{2})[-_.h]?([0-9]{2})", "${1}-${2}-${3} ${4}:${5}"),
    (r"^([-0-9]{10} [0-9]{2}:[0-9]{2})[-_.m]?([0-9]{2})s?($|[Z.+])", "${1}:${2}${3}"),
    (r"^([0-9]+:[0-9:.]+(?: [AP]M)?),? (.+)", "${2} ${1}"),
    (r"([ T][0-9]{1,2})( ?[AaPp][Mm])$", "${1}:00${2}"),
    (r"[0-9]T[0-9]{2}$", "${0}:00"),
    (r"(UTC|GMT)([-+])([0-9])\b", "${1}${2}0${3}"),
    (r" ?(?:UTC|GMT)([-+][0-9]{2})", "${1}"),
    (r"([-+][0-9]{4}) (?:[A-Z]+|\(.*\))$", "${1}"),
)
_SUFFIXES = {zone: f"{hours:+03}:00" for zone, hours in _ZONES.items()} | _QUARTERS
# Loose, to pass quickly over cells that cannot be dates.
_DATE_LIKE = (
    r"^(?:[A-Za-z]{3,9}\.?,? |[0-9]+:[0-9:.]+(?: [AP]M)?,? )?"
    rf"(?:[0-9]{{1,4}}(?:st|nd|rd|th)?[-/. ]{{0,2}}{MONTH}|{MONTH}[-/. ]+[0-9]|"
    r"[0-9]{1,4}(?:[-/年]|\. ?[0-9]+\. ?|[- ]?[QMW])[0-9]|Q[1-4][- /]?[0-9]{4}|"
    r"[0-9]{8}[-T_: ][0-9]{2}|[0-9]{10}:|[0-9]{4}[_:][0-9]{2}[_:])"
)
_TIME = re.compile(
    r"(?P<date>.+?)(?P<gap>T|,? |[-_:]| - )\d\d?:\d\d?(?P<seconds>:\d\d?(?P<fraction>\.\d+)?)?"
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
    (r"\d{4}(-W)\d\d(-)\d", {"": "GVu"}),
    (rf"\d\d?{_GAP}{_NAME}{_GAP}\d{{4}}", {"": "dbY"}),
    (rf"\d\d?{_GAP}{_NAME}{_GAP}\d\d", {"": "dby"}),
    (rf"\d{{4}}{_GAP}{_NAME}{_GAP}\d\d?", {"": "Ybd"}),
    (rf"{_NAME}{_GAP}\d\d?([-/., ]{{1,2}})\d{{4}}", {"": "bdY"}),
    (rf"{_NAME}{_GAP}\d\d?([-/., ]{{1,2}})\d\d", {"": "bdy"}),
    (rf"{_NAME}{_GAP}\d{{4}}", {"": "bY"}),
    (rf"{_NAME}([-/ ])\d\d", {"": "by"}),
    (rf"\d{{4}}{_GAP}{_NAME}", {"": "Yb"}),
)
_CLOCK = (
    r"^(?P<sign>-)?(?:(?P<days>[0-9]+) days?,? )?(?P<first>[0-9]{1,6}):(?P<second>[0-5][0-9])"
    r"(?::(?P<third>[0-5][0-9]))?"
    r"(?:[.,](?P<fraction>[0-9]+))?(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?$"
)
# Months in Italian or Portuguese, but labels if a column has nothing else.
_LABEL = r"(?i)^(?:gen|mag|set|out)\W*[0-9]+$"
_DAY_END = r"([T ])24:00"
_YEAR_SPAN = r"^([0-9]{4})[-/–](?:[0-9]{2})?([0-9]{2})$"
_MAX_SHAPES = 200
_YEAR_1000, _YEAR_2050 = np.array(["1000", "2050"], "datetime64[us]").astype(np.int64)


class Dates(NamedTuple):
    """Microseconds from 1970 by order, NaN where unread. Orders that agree share one array."""

    micros: dict[str, Floats]
    formats: set[str]


def is_date(cell: str) -> bool:
    """Whether the cell has the form of a date, valid or not."""
    return bool(re.match(_DATE_LIKE, cell) and (_formats(cell) or _formats(_respell(pl.Series([cell]))[0])))


def is_clock(cell: str) -> bool:
    return re.match(rf"{_CLOCK}|\d\d?:\d\d?:\d\d?$", cell) is not None


def parse_dates(cells: pl.Series, orders: tuple[str, ...]) -> Dates:
    # Nearly every column has one format, so the first cell's is tried on the cells as they are.
    start = cells.is_not_null().arg_max()
    formats = _formats(cells[start] or "") if start is not None else {}
    micros = _parse_in_orders(cells, formats, orders)
    used = set(formats.values())
    unread = np.logical_and.reduce([np.isnan(values) for values in micros.values()])
    if np.count_nonzero(unread) == cells.null_count():
        return Dates(micros, used)
    rows = np.flatnonzero(unread)
    rows = rows[cells.gather(rows).str.contains(_DATE_LIKE).fill_null(False).to_numpy()]
    if not len(rows) or cells.str.contains(_LABEL).all():
        return Dates(micros, used)
    rest = _respell(cells.gather(rows))
    # Meters and loggers end a day at 24:00.
    day_ends = rest.str.contains(_DAY_END).to_numpy() * float(MICROSECONDS_PER_DAY)
    rest = rest.str.replace(_DAY_END, "${1}00:00")
    shapes = rest.str.replace_all("[0-9]", "1").unique(maintain_order=True).head(_MAX_SHAPES)
    micros = {order: values.copy() for order, values in micros.items()}
    for pairs in dict.fromkeys(tuple(_formats(shape).items()) for shape in shapes):
        used.update(each for _, each in pairs)
        for order, values in _parse_in_orders(rest, dict(pairs), orders).items():
            found = ~np.isnan(values)
            micros[order][rows[found]] = (values + day_ends)[found]
    return Dates(micros, used)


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
        .otherwise(days.fill_null(0) * DAY + hours * HOUR + second * 60 + third.fill_null(0))
    )
    spelled = pl.col("sign").fill_null("") + whole.cast(pl.Int64, strict=False).cast(pl.String)
    seconds = (spelled + "." + pl.col("fraction").fill_null("0")).cast(pl.Float64)
    return cells.str.extract_groups(_CLOCK).struct.unnest().select(seconds).to_series().to_numpy()


def parse_compact_dates(numbers: Floats) -> Floats | None:
    """Microseconds, if every number is a date such as 20200131, 2020013123, 202001 or 01.2020."""
    known = ~np.isnan(numbers)
    if not known.any() or not 0 < (largest := np.nanmax(numbers)) < 1e14:
        return None
    if largest < 13:
        months, years = np.divmod(np.round(numbers * 1e4, 6), 1e4)
        numbers = years * 100 + months
    digits = len(str(int(np.nanmax(numbers))))
    years = numbers[known] // 10.0 ** (digits - 4)
    if digits < 6 or digits % 2 or (numbers[known] % 1).any() or years.min() < 1600 or years.max() > 2100:
        return None
    # The first moment of a year supplies the fields that are left out.
    cells = pl.Series(numbers, nan_to_null=True).cast(pl.Int64).cast(pl.String) + "0101000000"[digits - 4 :]
    micros = _parse(cells, "%Y%m%d%H%M%S")
    return None if np.isnan(micros[known]).any() else micros


def parse_year_spans(cells: pl.Series) -> Floats | None:
    """The first years, if these are seasons or fiscal years such as 2010/11, which can look like months."""
    if not cells.head(_MAX_SHAPES).str.contains(_YEAR_SPAN).any():
        return None
    first, second = cells.str.extract_groups(_YEAR_SPAN).struct.unnest().cast(pl.Float64)
    are_spans = ((first + 1) % 100 == second).all() and first.drop_nulls().n_unique() > 1
    return first.to_numpy() if are_spans else None


def _respell(cells: pl.Series) -> pl.Series:
    cell = pl.first()
    for pattern, replacement in _RESPELLINGS:
        cell = cell.str.replace_all(pattern, replacement)
    cell = cell.str.replace_many(_MONTHS, ascii_case_insensitive=True, leftmost=True)
    return cells.to_frame().select(cell.str.replace_many(_SUFFIXES)).to_series()


def _formats(cell: str) -> dict[str, str]:
    """The strptime format by order; the key is "" where the cell's form leaves no choice."""
    date, time = cell, ""
    if match := _TIME.fullmatch(cell):
        date, half, zone = match["date"], match["half"], match["zone"]
        time = match["gap"] + ("%I:%M" if half else "%H:%M")
        time += (":%S" if match["seconds"] else "") + ("%.f" if match["fraction"] else "")
        for text, code in ((half, "%p"), (zone, "%#z")):
            time += re.sub(r"\S+", code, text or "")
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
        order: _parse(cells, formats[order]) if order in formats else np.full(len(cells), np.nan) for order in orders
    }


def _parse(cells: pl.Series, pattern: str) -> Floats:
    dates = cells.str.to_datetime(pattern, time_unit="us", strict=False, cache=False)
    micros = dates.to_physical().cast(pl.Float64).to_numpy(writable=True)
    if "%y" in pattern and (late := micros >= _YEAR_2050).any():
        micros[late] = dates.filter(late).dt.offset_by("-100y").to_physical().to_numpy()
    # %Y also takes two digits, as a year of the first century.
    micros[micros < _YEAR_1000] = np.nan
    if re.fullmatch("%b.%y", pattern) and _counts_days(dates.drop_nulls(), spaced=" " in pattern):
        micros[:] = np.nan
    return micros


def _counts_days(dates: pl.Series, *, spaced: bool) -> bool:
    """Whether the 30 in Jan-30, Jan-31, Feb-01 is a day. Dec-19, Dec-20 are years, but Dec 19 may not be."""
    years, months = dates.dt.year(), dates.dt.month()
    year_changes, month_changes = ((each.diff() != 0).sum() for each in (years, months))
    return year_changes > month_changes and (spaced or month_changes > 0) and years.is_between(2001, 2031).all()
