"""Reads cells as numbers, once with each decimal mark."""

import re
from functools import reduce

import numpy as np
import polars as pl

from regapp.arrays import Floats
from regapp.files.reading.vocabulary import CURRENCY, UNIT

_RAISED = dict(zip("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789", strict=True))
_RESPELLED = {
    **dict.fromkeys("−–‐‑－", "-"),
    **dict.fromkeys("\u00a0\u2009\u202f", " "),
    **dict(zip("０１２３４５６７８９．，＋％’", "0123456789.,+%'", strict=True)),
}
_RESPELL = str.maketrans(_RESPELLED)
# How agencies mark a value as estimated, provisional or revised.
_FLAG = r"[*#†‡]{1,3}| [bdepru]{1,3}| ?[(\[][a-zA-Z][)\]]|\[[0-9]+\]"
_PLUS_MINUS = r" ?(?:±|\+/?-) ?[0-9.,]+(?:[eE][-+]?[0-9]+)?(?: ?%)?"
# Each is replaced by its group, which drops the uncertainty from (1.2 ± 0.1), 1.2 ± 0.1 and 5.4301(2).
_UNCERTAIN = (rf"^\(([^()]+?){_PLUS_MINUS}\)", rf"([0-9]){_PLUS_MINUS}", r"(\.[0-9]+) ?\([0-9]{1,3}\)")
_TIMES_TEN = r"[eEdD]| ?[×x*·] ?10(?:\^|\*\*)"
# Cells of which a rule drops or interprets a part: 1k, (3), 3-, 7.7*, 1.2 ± 0.1, 5.43(2), 2019/20.
INTERPRETED = rf"[0-9](?:k\b|-$|{_PLUS_MINUS}|(?:{_FLAG})$)|[0-9]\)$|^[0-9]{{4}}[-/–][0-9]"
_OTHER_MARK = {".": ",", ",": "."}


def _digits(mark: str) -> str:
    group = re.escape(_OTHER_MARK[mark])
    threes = "|".join(rf"[1-9][0-9]{{0,2}}(?:{each}[0-9]{{3}})+" for each in (group, " ", "'"))
    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark == "." else ""
    return rf"(?:{threes}{lakhs}|[0-9]+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+"


def _pattern(mark: str) -> str:
    return (
        rf"^(?P<open>\()?(?P<sign>[-+])? ?(?:{CURRENCY} ?)?(?P<inner>[-(])?(?P<digits>{_digits(mark)})"
        rf"(?:(?:{_TIMES_TEN})(?P<exponent>[-+]?[0-9]+)| ?[×x*·] ?10(?P<raised>⁻?[⁰¹²³⁴-⁹]+)|"
        rf"(?P<kilo>k\b))?(?P<after>-)? ?"
        rf"(?:[%‰]|{CURRENCY}|(?P<unit>{UNIT}))?(?P<close>\))?(?:{_FLAG})?$"
    )


_PATTERNS = {mark: _pattern(mark) for mark in _OTHER_MARK}
# Cells not worth the full pattern: those with no digit, and plain decimals by the other mark.
_HOPELESS = {
    mark: rf"^\D*$|^[-+]?(?:0?[{other}]\d+|\d+[{other}](?:\d\d?|\d{{4,}}))$" for mark, other in _OTHER_MARK.items()
}
_COMPILED = [re.compile(pattern) for pattern in _PATTERNS.values()]
_SYMBOL = re.compile(rf"[%‰]|{CURRENCY}")


def is_number(cell: str) -> bool:
    cell = _certain(cell).translate(_RESPELL)
    return any(pattern.match(cell) for pattern in _COMPILED)


def has_decimal_point(rows: list[list[str]]) -> bool:
    return any(re.fullmatch(r"-?\d*\.\d+(?:[eE].*)?", cell) for row in rows for cell in row)


def symbol_of(cell: str) -> str:
    """The percent or currency sign on a number."""
    match = _SYMBOL.search(_certain(cell))
    return match[0] if match else ""


def _certain(cell: str) -> str:
    return reduce(lambda text, pattern: re.sub(pattern, r"\1", text), _UNCERTAIN, cell)


def parse_numbers(cells: pl.Series, mark: str) -> dict[str, Floats]:
    """The values by the unit written after them, NaN elsewhere: 5 mV and 5 V must not share a column."""
    plain = cells
    if mark == ",":
        plain = cells.str.replace(".", "?", literal=True).str.replace(",", ".", literal=True)
    floats = plain.cast(pl.Float64, strict=False)
    values = floats.to_numpy(writable=True)
    by_unit = {"": values}
    rows = floats.is_null().arg_true() if floats.null_count() > cells.null_count() else pl.Series()
    if len(rows):
        rows = rows.filter(~cells.gather(rows).str.contains(_HOPELESS[mark]))
    if len(rows):
        for (unit,), found in _parse_decorated(cells.gather(rows), rows, mark).group_by("unit"):
            target = by_unit.setdefault(unit or "", np.full(len(cells), np.nan))
            target[found["row"].to_numpy()] = found["value"].to_numpy()
    for each in by_unit.values():
        each[np.isinf(each)] = np.nan
    return by_unit


def _parse_decorated(cells: pl.Series, rows: pl.Series, mark: str) -> pl.DataFrame:
    """Numbers with groups, symbols or unusual signs are respelled plainly, so they too round correctly."""
    cell = pl.col("cell")
    certain = reduce(lambda text, pattern: text.str.replace(pattern, "${1}"), _UNCERTAIN, cell)
    digits = pl.col("digits").str.replace_all(f"[^0-9{mark}]", "").str.replace(",", ".", literal=True)
    exponent = pl.coalesce(
        "exponent", pl.col("raised").str.replace_many(_RAISED), pl.col("kilo").replace("k", "3"), pl.lit("0")
    )
    size = (digits + "e" + exponent).cast(pl.Float64, strict=False)
    bracketed = pl.col("open").is_not_null() | pl.col("inner").eq_missing("(")
    negative = bracketed | pl.any_horizontal(pl.col("sign", "inner", "after").eq_missing("-"))
    return (
        pl.LazyFrame({"cell": cells, "row": rows})
        .with_columns(certain.str.replace_many(_RESPELLED))
        .filter(cell.str.contains(_PATTERNS[mark]))
        .select("row", cell.str.extract_groups(_PATTERNS[mark]))
        .unnest("cell")
        .filter(bracketed == pl.col("close").is_not_null())
        .select("row", "unit", value=pl.when(negative).then(-size).otherwise(size))
        .collect()
    )
