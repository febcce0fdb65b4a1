"""Tells what each column is for: which label groups, which keep time, and which to fit by default."""

import re
from collections.abc import Sequence
from functools import reduce

import numpy as np

from regapp.arrays import Floats
from regapp.data.column import Column
from regapp.files.reading.cells.dates import parse_compact_dates
from regapp.files.reading.cells.sequences import is_ordered
from regapp.files.reading.columns.drafts import Draft
from regapp.files.reading.vocabulary import DATE, NUMBER, names_counter, names_quantity

# Enough rows, evenly spread, to meet every group that is worth a fit.
_SAMPLE_ROWS = 20_000
_MAX_IDS = 500
ID_NAME = re.compile(
    r"(?i)(?:run|subj(?:ect)?|group|batch|lot|rep(?:licate)?|plate|well|trial|sample|series|set|cycle|scan|stn|"
    r"channel|sensor|station|site|patient|participant|animal|mouse|rat|chick|tree|plant|plot|block|class|"
    r"exp(?:eriment)?|specimen|treatment|condition|sex)[ _.]?(?:id|n[or]\.?|num(?:ber)?|#)?|(?:.*[ _.])?(?:id|code)"
)
_CLOCK_WORDS = (
    r"(?:date|time)(?:time|stamp)?|unix\w*|epoch|when|utc|gmt|millis|elapsed|datum|zeit|m?jd|doy|jday|year|yr|quarter|"
    r"month|week(?:day)?|day|hours?|hr|hhmm|minutes?|seconds?"
)
CLOCK_NAME = re.compile(rf"(?i)(?<![a-z])(?:{_CLOCK_WORDS})(?![a-z])|^(?-i:t)\b")
# The parts of a date, largest first: their names, how high one with no name must reach, and how high one can.
_DATE_PARTS = (
    (r"(?i)year|yr|y{2,4}|jahr|année|año", 1600, 2100),
    (r"(?i)month|mon?|mm|monat|mois|mes", 12, 12),
    (r"(?i)day|d[dya]|tag|jour|día", 28, 31),
    (r"(?i)hour|h[hr]|stunde|heure|hora", 23, 24),
    (r"(?i)minute|min|m[mn]", 60, 59),
)


def date_from_parts(drafts: Sequence[Draft]) -> tuple[Draft, list[int]] | None:
    """A date made of columns such as Year, Month and Day, and the positions of those."""
    if any(draft.kind == DATE for draft in drafts):
        return None
    parts: list[int] = []
    values: list[Floats] = []
    for pattern, reached, highest in _DATE_PARTS:
        named = [index for index, draft in enumerate(drafts[:12]) if re.fullmatch(pattern, draft.name)]
        # With no name to go by, a part follows the last one and takes its whole range.
        following = parts[-1] + 1 if parts else 0
        index = next((index for index in named if index not in parts), following)
        if index == len(drafts) or drafts[index].kind != NUMBER or (part := drafts[index].values) is None:
            break
        top = np.fmax.reduce(part)
        if top > highest or not (index in named or (drafts[index].name == f"col{index + 1}" and top >= reached)):
            break
        parts.append(index)
        values.append(part)
    micros = parse_compact_dates(reduce(lambda digits, part: digits * 100 + part, values[:3])) if parts[1:] else None
    if micros is None or sum(bool(draft.kind) for draft in drafts) == len(parts):
        return None
    for part, seconds in zip(values[3:], (3600, 60), strict=False):
        micros += part * seconds * 1e6
    note = f"the dates were put together from {', '.join(drafts[index].name for index in parts)}"
    name = "Date" if all(draft.name != "Date" for draft in drafts) else "Whole date"
    return Draft(name, kind=DATE, values=micros, notes=[note]), parts


def group_columns(columns: Sequence[Column], numeric: Sequence[int]) -> list[int]:
    """Text with repeats, and repeated ids as long as two of the `numeric` columns remain to be fitted."""
    ids = [index for index in numeric if ID_NAME.fullmatch(columns[index].name) and _holds_ids(columns[index])]
    texts = [index for index, each in enumerate(columns) if 2 <= len(each.categories or ()) <= len(each.values) / 2]
    return sorted(ids[: max(len(numeric) - 2, 0)] + texts)


def takes_turns(column: Column) -> bool:
    """Whether its labels come round and round, as those of several quantities in one log do."""
    period, codes = len(column.categories or ()), column.values[:_SAMPLE_ROWS]
    return period > 0 and np.mean(codes[period:] == codes[:-period]) > 0.8


def default_xy(columns: Sequence[Column], candidates: list[int], clocks: set[int]) -> tuple[int, int]:
    """`clocks` are the columns of dates or times. A column is passed over only while two others remain."""
    remaining = list(candidates)
    for index in candidates:
        if len(remaining) > 2 and _is_constant(columns[index]) and columns[index].name.lower() != "x":
            remaining.remove(index)
    for position, index in enumerate(list(remaining)):
        if len(remaining) > 2 and _is_index(columns, index, is_first=index == 0 or position == 0):
            remaining.remove(index)
    x, *others = remaining
    if columns[others[0]].is_date and x not in clocks and not CLOCK_NAME.search(columns[x].name):
        x, others[0] = others[0], x
    if x in clocks or CLOCK_NAME.search(columns[x].name):
        return x, next((y for y in others if y not in clocks and not _keeps_time(columns[y], columns[x])), others[0])
    return x, next((y for y in others if not columns[y].is_date), others[0])


def _sample(column: Column) -> Floats:
    values = column.values[:: len(column.values) // _SAMPLE_ROWS + 1]
    return values[~np.isnan(values)]


def _holds_ids(column: Column) -> bool:
    values = _sample(column)
    ids = np.unique(values)
    return not column.is_date and 2 <= len(ids) <= min(len(values) / 2, _MAX_IDS) and not (ids % 1).any()


def _is_constant(column: Column) -> bool:
    # The first rows usually show at once that it is not.
    parts = (column.values[:100], column.values)
    return len(column.values) > 1 and not any(np.fmin.reduce(part) < np.fmax.reduce(part) for part in parts)


def _is_index(columns: Sequence[Column], index: int, *, is_first: bool) -> bool:
    column = columns[index]
    values = column.values[:_SAMPLE_ROWS]
    if column.is_date or (values % 1).any():
        return False
    steps = np.diff(values)
    if re.fullmatch(r"(?i)(?:.*[ _.])?id|#|n[or]\.?|row(?:names)?|unnamed: 0", column.name):
        return True
    if (steps == 1).all():
        return names_counter(column.name) or (is_first and values[0] in (0, 1) and not names_quantity(column.title))
    # R and pandas write the old row numbers, unnamed, even after rows are dropped or sorted.
    is_unnamed = column.name == "col1" and columns[1].name[:1].isalpha() and columns[1].name != "col2"
    are_row_numbers = values.min() >= 0 and values.max() < 20 * len(column.values) and len(set(values)) == len(values)
    # Even steps are more likely wavelengths, and four digits years.
    return is_unnamed and are_row_numbers and len(set(steps)) > 1 and not 1500 < values.min() < values.max() < 2200


def _keeps_time(column: Column, clock: Column) -> bool:
    """Whether a column of numbers is a second clock, by its name or because it keeps step with the first."""
    if re.fullmatch(rf"(?i)(?:{_CLOCK_WORDS})\W*(?:\(.*\))?", column.name):
        return True
    values, times = column.values[:_SAMPLE_ROWS], clock.values[:_SAMPLE_ROWS]
    if CLOCK_NAME.search(column.name):
        return is_ordered(values)
    # Unix times count the seconds or milliseconds of a date.
    elapsed = (times - times[0]) * 86_400
    return (
        clock.is_date and values[0] > 1e8 and any(np.allclose(values - values[0], elapsed * each) for each in (1, 1e3))
    )
