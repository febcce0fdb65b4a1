"""The words that files use around their numbers. Each pattern suits both `re` and polars."""

import re
import unicodedata
from collections.abc import Iterable

# The kinds of value that a cell can hold.
NUMBER, DATE, CLOCK = "n", "d", "c"
# Read as a date, but agencies list quarters and months as two tables with nothing between them.
QUARTER = "q"
VALUES = NUMBER + DATE + CLOCK + QUARTER
# The name of the column that is made up to go with a lone one.
ROW_NUMBER = "Row"

MISSING = (
    r"(?i)^(?:[-–—−*?.:_/#x]+|[-+]?(?:nan|inf|infinity|∞)|n[./]?[ad]\.?|<na>|nat|null|none|nil|missing|"
    r"no data|m|(?-i:MM)|: [a-z]+|\\n|#[a-z/0-9]+[!?]|#n/?[av]|#nv|err(?:or|:\d+)?|-?1\.#[a-z]+\d*|"
    r"[<>]=? ?[\d.,]+|<lo[dq]|bdl)$"
)
COMMENT = r"^(?:#|%|//|!|@)"
CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪¢]|USD|EUR|GBP|CHF|JPY|kr\.?|zł|Kč)"
UNIT = (
    r"(?:[pnuµμmcdhkMG]?(?:m|s|g|l|L|V|A|W|Wh|J|N|Pa|Hz|mol|bar|eV|Ω|[Oo]hms?)|[°º] ?[CFK]?|K|dBm?|"
    r"min|h|ppm|ppb|rpm|psi|lbs?|ft|mph)(?:/(?:s|h|l|L|mL|kg|m[23²³]))?"
)

_UNIT_WORD = re.compile(
    rf"[\[(].*[\])]|(?:{UNIT}|{CURRENCY}|[CF%‰#-]|TS|RN|UTC)(?:\^?-?[123²³])?|[°%].*|\w{{1,4}}/\w{{1,4}}|"
    r"(?i:(?:milli|micro|kilo)?(?:sec(?:ond)?|volt|amp(?:ere)?|watt|met(?:er|re)|gram)s?|"
    r"deg(?:rees?)?[ _]?\w?|"
    r"celsius|kelvin|minutes|hours|days|years|hr|yr|mo|dy|mn|counts|cps|a\.?u\.?|units?|percent|pcs|"
    r"[ymdhs]{2,4}(?:[-/.: ][ymdhs]{2,4})+)"
)
_TOTAL = re.compile(
    r"(?i)(?:(?:grand|sub)[ -]?)?(?:totals?|totale|totaal|sum|summe|suma|somme|gesamt|insgesamt|"
    r"mean|average|avg|mittelwert|moyenne)\b.{0,20}|.{0,30} total"
)
_STATISTIC = re.compile(
    r"(?i)(?:min|max)(?:imum)?|median|st(?:d|andard)?[. ]*(?:dev\w*|err\w*)?\.?|stabw|s\.?[de]\.?(?:m\.?)?|"
    r"%? ?(?:cv|rsd) ?\(?%?\)?|var(?:iance)?|range|count|n"
)
_COUNTER = re.compile(
    r"(?i)#|[in]|(?:\w+[ _.])?(?:n[or]\.?|num(?:ber)?|id|index|idx|#)|row(?:names)?|rec(?:ord)?|obs|step|trial|run|"
    r"sample|scan|pt|(?:data ?)?point|seq|unnamed: 0"
)
_QUANTITY = re.compile(r"(?i)[xyt]|(?:time|second|minute|hour|day|week|month|year|age)s?|.*[\])]")

_SPEAKS_OF_MISSING = re.compile(
    r"(?i)missing|no[ _-]?data|fill[ _]?value|\bnull\b|not available|invalid|fehl(?:wert|end)|manquant|bad_flag"
)
_NINES = re.compile(r"(?<![\w.,-])(?:-9{2,}|-9(?=[.,]9)|9{3,}|99(?=\.9))(?:[.,]\d+)?(?![\w%]|\.\d)")
# Climate indices declare their missing value by a line such as -99.99 below the table.
_LONE_CODE = re.compile(r"-9(?:9+|(?=\.9))(?:\.\d+)?")
_NINES_AFTER_SEPARATOR = re.compile(r",(?=-9)")
_NAMED_CODE = re.compile(
    # After a bare colon, a small positive number is more likely a count of the missing values.
    r"(?i)(?:missing|no[ _-]?data|fill|bad_flag)[ _a-z]{0,30}?"
    r"(?:(?:code|flag|(?:denot|mark|cod|flagg|indicat|represent)ed (?:by|as|with))[\s:=,;\"']*"
    r"|[:=,;\t][\s\"']*(?=-|[\d.]+e))(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)"
)


def is_missing(cell: str) -> bool:
    return not cell or re.match(MISSING, cell) is not None


def is_comment(first_cell: str) -> bool:
    """#N/A is not one, though a lone # is."""
    return re.match(COMMENT, first_cell) is not None and not (is_missing(first_cell) and len(first_cell) > 1)


def is_unit(cell: str) -> bool:
    return _UNIT_WORD.fullmatch(cell) is not None


def is_total(label: str) -> bool:
    return _TOTAL.fullmatch(label) is not None


def is_bare_total(label: str) -> bool:
    """As opposed to Total protein, which may be a thing that was measured."""
    return is_total(label) and re.fullmatch(r"(?i)(?:grand )?\w+\W*(?:\(.*\))?", label) is not None


def is_statistic(label: str) -> bool:
    """Such a word may also be a name, so it counts only where a number or date should be."""
    return _STATISTIC.fullmatch(label.rstrip(":")) is not None


def names_counter(name: str) -> bool:
    return _COUNTER.fullmatch(name) is not None


def names_quantity(title: str) -> bool:
    """Whether a column with this title is a measure even if it runs 1, 2, 3."""
    return _QUANTITY.fullmatch(title) is not None


def declared_missing(notes: Iterable[str]) -> set[str]:
    """The numbers that a file's notes declare to stand for a missing value."""
    codes: set[str] = set()
    for note in notes:
        if _SPEAKS_OF_MISSING.search(note) or _LONE_CODE.fullmatch(note.strip()):
            codes.update(_NINES.findall(_NINES_AFTER_SEPARATOR.sub(" ", note)) or _NAMED_CODE.findall(note))
    return codes


def spellings_of_one_label(labels: Iterable[str]) -> list[list[str]]:
    """The sets of labels that are one word but for its case, its spacing or a closing point."""
    by_word: dict[str, list[str]] = {}
    for label in labels:
        text = " ".join(unicodedata.normalize("NFKC", label).split()).removesuffix(".")
        word = text.lower()
        # Case is the whole meaning in Co and CO, in mPa and MPa, and in genotypes such as aabbcc.
        is_word = re.search(r"[^\W\d_]{3}", word) and not re.fullmatch(r"(?:(\w)\1\W?)+", word)
        if is_word and text in (word, word.upper(), word.capitalize(), word.title()):
            by_word.setdefault(word, []).append(label)
    return [alike for alike in by_word.values() if len(alike) > 1]
