"""Where an axis is marked, and with what."""

import math
from typing import NamedTuple

import numpy as np

from regapp.data import notation
from regapp.data.column import Column
from regapp.scene.frame import Scale

CHARACTER_PIXELS = 7.5
LONGEST_Y_LABEL = 8
# A short axis has its marks up to twice as close as usual, to keep this many steps.
FEWEST_STEPS = 7.1
# A very short y axis has them closer still, down to the height of a label, so that it keeps two.
SHORT_STEPS, LABEL_PIXELS = 5.1, 15
# The length of a decade from which its unlabelled ticks can be told apart.
MINOR_FROM_PIXELS = 30
# Each step as a NumPy unit and a count, with its length in seconds.
DATE_STEPS = [
    (unit, count, count * seconds)
    for unit, seconds, counts in (
        ("ms", 0.001, (1, 2, 5, 10, 20, 50, 100, 200, 500)), ("s", 1, (1, 2, 5, 10, 15, 30)),
        ("m", 60, (1, 2, 5, 10, 15, 30)), ("h", 3600, (1, 2, 3, 6, 12)), ("D", 86_400, (1, 2, 7, 14)),
        ("M", 2_629_800, (1, 2, 3, 6)), ("Y", 31_557_600, (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000)),
    )
    for count in counts
]  # fmt: skip


class Ticks(NamedTuple):
    marks: list[tuple[float, str]]
    note: str = ""
    """What the labels leave out, for the axis title."""
    minor: tuple[float, ...] = ()


def ticks_for(scale: Scale, column: Column | None = None, whole: bool = False, any_width: bool = False) -> Ticks:
    """`column` says whether the values are dates; `whole` keeps to whole numbers.

    The labels of a y axis are kept short, unless its margin can have `any_width`.
    """
    spacing = 46 if scale.flipped else 84
    if column and column.is_date and max(-scale.low, scale.high) < 2e6:
        dates = _dates(scale, column, spacing if scale.flipped else 96)
        if any_width or not scale.flipped:
            return dates
        return dates._replace(
            marks=[(at, day[-LONGEST_Y_LABEL:] if len(day) == 10 else day) for at, day in dates.marks]
        )
    if scale.log and scale.high / scale.low > 5:
        return _decades(scale, spacing * 0.6)
    ticks = _even(scale, 34 if whole else spacing, whole)
    longest = max((len(label) for _, label in ticks.marks), default=0)
    if not scale.flipped:
        return _even(scale, 2 * longest * CHARACTER_PIXELS + 20, whole) if longest > 4 and not whole else ticks
    if longest <= LONGEST_Y_LABEL or any_width:
        return ticks
    # The axis keeps its width, so that the plot never shifts under the mouse.
    base, label = ticks.marks[0]
    step = ticks.marks[1][0] - base if len(ticks.marks) > 1 else 1.0
    offsets = [
        (value, "+" + notation.number(float(f"{index * step:.2g}"))) for index, (value, _) in enumerate(ticks.marks)
    ]
    return Ticks(offsets, f"from {label}")


def _even(scale: Scale, spacing: float, whole: bool) -> Ticks:
    fewest = min(FEWEST_STEPS, 2 * scale.pixels / spacing)
    if scale.flipped:
        fewest = max(fewest, min(SHORT_STEPS, scale.pixels / LABEL_PIXELS))
    least = (scale.high - scale.low) / max(scale.pixels / spacing, fewest, 1)
    decade = 10.0 ** math.floor(math.log10(least))
    steps = [decade * factor for factor in (0.5, 1, 2, 5, 10)]
    index = next(index for index, step in enumerate(steps) if step >= least * 0.999)
    # One mark alone would give no scale.
    is_lone = math.floor(scale.high / steps[index]) <= math.ceil(scale.low / steps[index])
    step = steps[index - 1] if is_lone else steps[index]
    step = max(step, 1.0) if whole else step
    values = [count * step for count in range(math.ceil(scale.low / step), math.floor(scale.high / step) + 1)]
    if 1e-4 <= step < 1 and max(-scale.low, scale.high) < 1e7:
        return Ticks([(value, notation.to_place(value, math.floor(math.log10(step * 1.001)))) for value in values])
    digits = math.floor(math.log10(max(-scale.low, scale.high, step))) - math.floor(math.log10(step * 1.001)) + 1
    return Ticks(_labelled(values, min(max(digits, 1), 16)))


def _decades(scale: Scale, spacing: float) -> Ticks:
    first, last = math.floor(math.log10(scale.low)), math.ceil(math.log10(scale.high))
    per_decade = scale.pixels / math.log10(scale.high / scale.low)
    factors = (1, 2, 5) if per_decade > 3 * spacing else (1, 3) if per_decade > 2 * spacing else (1,)
    stride = math.ceil(spacing / per_decade)
    values = (factor * 10.0**power for power in range(first, last + 1) if power % stride == 0 for factor in factors)
    marks = _labelled([value for value in values if scale.low <= value <= scale.high], 1)
    between = range(1, 10) if per_decade > MINOR_FROM_PIXELS else (1,) if stride <= 5 else ()
    minor = (factor * 10.0**power for power in range(first, last + 1) for factor in between)
    return Ticks(marks, minor=tuple(value for value in minor if scale.low <= value <= scale.high))


def _labelled(values: list[float], digits: int) -> list[tuple[float, str]]:
    """If one needs a power of ten, all but zero get one."""
    labels = [notation.number(value, digits) for value in values]
    if any("e" in label for label in labels):
        powers = (np.format_float_scientific(value, digits - 1, trim="-", exp_digits=1) for value in values)
        labels = [each.replace("+", "").replace(".e", "e").replace("-", "−") if float(each) else "0" for each in powers]
    return list(zip(values, labels, strict=True))


def _dates(scale: Scale, column: Column, spacing: float) -> Ticks:
    least = (scale.high - scale.low) * 86_400 / max(scale.pixels / spacing, 2)
    unit, count, _ = next((step for step in DATE_STEPS if step[2] >= least), DATE_STEPS[-1])
    first, last = column.to_dates(np.array(scale.range)).astype(f"datetime64[{unit}]").astype(np.int64)
    # Years count from 1970, and weeks from a Thursday.
    phase = {"Y": 1970, "D": 3}.get(unit, 0)
    dates = np.arange(first - (first + phase) % count, last + 1, count).astype(f"datetime64[{unit}]")
    days = column.from_dates(dates.astype("datetime64[us]"))
    shown = (days >= scale.low) & (days <= scale.high)
    labels = np.datetime_as_string(dates[shown].astype("datetime64[m]") if unit == "h" else dates[shown]).tolist()
    note = ""
    if labels and "T" in labels[0]:
        if not any("T00:00" in label and not label[11:].strip("0:.") for label in labels):
            note = f"on {labels[0][:10]}"
        labels = [label[11:] if label[11:].strip("0:.") else label[:10] for label in labels]
    return Ticks(list(zip(days[shown].tolist(), labels, strict=True)), note)
