"""Tells what each column is for: which label groups, which keep time, and which to fit by default."""

import re
from collections.abc import Sequence
from functools import reduce

import numpy as np

from regapp.arrays import Floats
from regapp.data.column import Column
from regapp.files.reading.cells.dates import parse_compact_dates
from regapp.files.reading.cells.sequences import DAY, is_ordered
from regapp.files.reading.columns.drafts import Draft
from regapp.files.reading.tables.layout import TableLayout
from regapp.files.reading.text.fields import cell_at
from regapp.files.reading.vocabulary import DATE, NUMBER, names_counter, names_quantity

# Enough rows, evenly spread, to meet every group that is worth a fit.
_SAMPLE_ROWS = 20_000
_MAX_IDS = 500
_ID_NAME = re.compile(
    r"(?i)(?:run|subj(?:ect)?|group|batch|lot|rep(?:licate)?|plate|well|trial|sample|series|set|cycle|scan|stn|"
    r"channel|sensor|station|site|patient|participant|animal|mouse|rat|chick|tree|plant|plot|block|class|"
    r"exp(?:eriment)?|specimen|treatment|condition|sex)[ _.]?(?:id|n[or]\.?|num(?:ber)?|#)?|(?:.*[ _.])?(?:id|code)"
)
_CLOCK_WORDS = (
    r"(?:date|time)(?:time|stamp)?|unix\w*|epoch|when|utc|gmt|millis|elapsed|datum|zeit|m?jd|doy|jday|year|yr|quarter|"
    r"month|week(?:day)?|day|hours?|hr|hhmm|minutes?|seconds?|msec"
)
_CLOCK_NAME = re.compile(rf"(?i)(?<![a-z])(?:{_CLOCK_WORDS})(?![a-z])|^(?-i:t)\b")
_VALUE_LIKE = re.compile(r"[-+−(\[<≈~]*\.?\d|.*\d:\d\d")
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
    return Draft("Date", kind=DATE, values=micros, notes=[note]), parts


def group_columns(columns: Sequence[Column], numeric: Sequence[int]) -> list[int]:
    """Text with repeats, and repeated ids as long as two of the `numeric` columns remain to be fitted."""
    ids = [index for index in numeric if _ID_NAME.fullmatch(columns[index].name) and _holds_ids(columns[index])]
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
    timed = next((index for index in remaining[:-1] if _CLOCK_NAME.match(columns[index].name)), remaining[0])
    if all(_is_flag(columns[index]) for index in remaining[: remaining.index(timed)]):
        remaining = remaining[remaining.index(timed) :]
    x, *others = remaining
    date = next((index for index in others if columns[index].is_date), None)
    is_year = re.fullmatch(_DATE_PARTS[0][0], columns[x].name)
    timers = clocks | {index for index in remaining if _CLOCK_NAME.search(columns[index].name)}
    if date is not None and (is_year or (date == others[0] and x not in timers)):
        x, others = date, [index for index in remaining if index != date]
    if x in timers:
        return x, next((y for y in others if y not in clocks and not _keeps_time(columns[y], columns[x])), others[0])
    return x, next((y for y in others if not columns[y].is_date), others[0])


def unreadable_default(
    drafts: Sequence[Draft], layout: TableLayout, groups: list[int], xy: tuple[int, int], labels: Sequence[str]
) -> tuple[int, str, tuple[int, int]] | None:
    """A column of text that would be x or y were it readable: its place, its first cell, and x and y with it."""
    x, y = xy
    is_lone = x >= len(layout.kinds) and drafts[x].kind == NUMBER
    # The column of the file that holds the first axis. With x made of date parts, none has a better claim to it.
    other = y if is_lone else x
    first = other if other < len(layout.kinds) else 0
    for index, draft in enumerate(drafts[: len(layout.kinds) if is_lone else y]):
        if draft.kind or draft.name in labels:
            continue
        cells = [cell for row in layout.sample if (cell := cell_at(row, index))]
        if len(cells) * 2 <= len(layout.sample):
            continue
        has_values = sum(_VALUE_LIKE.match(cell) is not None for cell in cells) * 2 > len(cells)
        is_label = _ID_NAME.fullmatch(draft.name) or len(set(cells)) == 1 or (index in groups and not is_lone)
        is_clock = (
            index < first and _CLOCK_NAME.match(draft.name) and (index not in groups or re.search(r"\d", cells[0]))
        )
        if is_clock or (has_values and not is_label):
            return index, cells[0][:60], (index, other) if index < first else (other, index)
    return None


def _sample(column: Column) -> Floats:
    values = column.values[:: len(column.values) // _SAMPLE_ROWS + 1]
    return values[~np.isnan(values)]


def _holds_ids(column: Column) -> bool:
    values = _sample(column)
    ids = np.unique(values)
    return not column.is_date and 2 <= len(ids) <= min(len(values) / 2, _MAX_IDS) and not (ids % 1).any()


def _is_flag(column: Column) -> bool:
    """Whether it holds only a few small whole numbers over many rows, as an instrument's mode does."""
    values = _sample(column)
    return len(values) >= 30 and not column.is_date and bool(np.isin(values, range(4)).all())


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
    if re.fullmatch(rf"(?i)(?:{_CLOCK_WORDS}|(?-i:ms))\W*(?:\(.*\))?", column.name):
        return True
    values, times = column.values[:_SAMPLE_ROWS], clock.values[:_SAMPLE_ROWS]
    if _CLOCK_NAME.search(column.name):
        return is_ordered(values)
    if not clock.is_date:
        return False
    # Unix times count the seconds or milliseconds from 1970, and decimal years run with the calendar.
    seconds = (clock.origin or 0) / 1e6 + times * DAY
    is_unix = any(np.allclose(values / each, seconds, rtol=0, atol=DAY) for each in (1, 1e3))
    return is_unix or np.allclose(values, 1970 + seconds / (365.25 * DAY), rtol=0, atol=1)
