"""Settles, in place, what a date or time leaves open and only its whole column shows.

Each function returns the note that says what it changed, or "".
"""

import re

import numpy as np
import polars as pl

from regapp.arrays import Floats, Ints
from regapp.data.column import MICROSECONDS_PER_DAY

HOUR, DAY = 3600, 86_400
_MINUTES_FIRST = re.compile(r"(?i)(?<![a-z:])(?:mm?|min) ?[:.] ?(?:ss?|se[ck])\b|[(\[]min(?:ute[sn]?)?\b")


def join_centuries(micros: Floats) -> str:
    """Moves late two-digit years back a century, where a series such as 49, 50, 51 would be torn apart."""
    if not np.fmax.reduce(micros) - np.fmin.reduce(micros) > 89 * 365 * MICROSECONDS_PER_DAY:
        return ""
    dates = _as_dates(micros)
    years = dates.dt.year()
    seen = years.drop_nulls().unique().sort().to_numpy()
    gaps = np.diff(seen)
    if gaps.max() <= seen[0] + 100 - seen[-1]:
        return ""
    late = (years > seen[gaps.argmax()]).fill_null(False)
    micros[late.to_numpy()] = dates.filter(late).dt.offset_by("-100y").to_physical().to_numpy()
    return "two-digit years were put in the 1900s, where that keeps the series together"


def swap_back_days(micros: Floats) -> str:
    """A spreadsheet set to another country turns 10/03 into 3 October, and leaves 13/03 as text."""
    if is_ordered(micros):
        return ""
    dates = _as_dates(micros)
    swapped = dates.dt.to_string("%Y-%d-%m %T%.f").str.to_datetime("%F %T%.f", time_unit="us", strict=False)
    mended = swapped.fill_null(dates).to_physical().to_numpy().astype(float)
    if not is_ordered(mended):
        return ""
    micros[:] = mended
    return "day and month were swapped back in some dates, as only that puts them in order"


def settle_short_times(seconds: Floats, rows: Ints, title: str) -> str:
    """Makes minutes of these rows' hours, if the title says mm:ss, or if they are 59:30 beside 1:00:00."""
    longest = np.fmax.reduce(seconds[rows], initial=0)
    shortest_other = np.fmin.reduce(np.delete(seconds, rows), initial=np.inf)
    # Read as minutes, the longest must come nearer to the other times than it does as hours.
    if _MINUTES_FIRST.search(title) or HOUR <= shortest_other < longest / 60**0.5 < 60**0.5 * HOUR:
        seconds[rows] /= 60
        return "times such as 1:30 were read as minutes and seconds"
    return "times such as 1:30 were read as hours and minutes"


def count_on(seconds: Floats) -> str:
    """Lets a log's times run on where its clock starts again: at midnight, after 12:59, or after 59:59.9."""
    known = ~np.isnan(seconds)
    times = seconds[known]
    if len(times) < 3 or times.min() < 0 or times.max() > DAY or is_ordered(times):
        return ""
    period = DAY
    if times.max() < HOUR:
        period = HOUR
    elif times.min() >= HOUR and times.max() < 13 * HOUR:
        period = DAY // 2
    unwrapped = np.unwrap(times, period=period)
    turns = np.rint((unwrapped - times) / period)
    steps, restarts = np.abs(np.diff(unwrapped)), np.diff(turns) != 0
    if restarts.all() or not is_ordered(unwrapped):
        return ""
    # Repeated runs also start again, but after a leap, or near where the first began.
    step = steps[~restarts].max()
    if steps[restarts].max(initial=0) > 3 * step or (np.abs(times[1:][restarts] - times[0]) <= step).any():
        return "the clock starts again, and its times were left as they are"
    seconds[known] = times + period * (turns - turns.min())
    return f"times count on past {'midnight' if period == DAY else 'the point where the clock starts again'}"


def _as_dates(micros: Floats) -> pl.Series:
    return pl.Series(micros, nan_to_null=True).cast(pl.Int64).cast(pl.Datetime("us"))


def is_ordered(values: Floats) -> bool:
    steps = np.diff(values[~np.isnan(values)])
    return bool((steps >= 0).all() or (steps <= 0).all())
