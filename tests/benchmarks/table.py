"""Collects timings, and lays them out."""

import statistics
import sys
import time

import numpy as np

from tests.reference import noisy_wave

SIZES = {"100": 100, "10k": 10_000, "1M": 1_000_000, "10M": 10_000_000}
# Not a seed that the tests use.
SEED = 2027


def milliseconds(work, repeats=5):
    """The median of up to so many runs; slow work gets fewer."""
    times = []
    while len(times) < repeats and sum(times) < 2000:
        started = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def wave(spread, size):
    return noisy_wave(spread, SIZES[size], SEED)


def wave_file(folder, spread, size):
    import polars

    path = folder / f"{spread}-{size}.csv"
    if not path.exists():
        polars.DataFrame(dict(zip("xy", wave(spread, size), strict=True))).write_csv(path, float_precision=9)
    return path


class Table:
    """A cell holds the figure for even x and then, in brackets, the worst for the other spreads."""

    def __init__(self):
        self.rows = {}

    def add(self, what, size, spread, *figures):
        self.rows.setdefault(what, {}).setdefault(size, {})[spread] = figures
        print(f"{what}, {size}, {spread}: {_text(figures)}", file=sys.stderr, flush=True)

    def adder(self, size, spread, prefix=""):
        return lambda what, *figures: self.add(prefix + what, size, spread, *figures)

    def __str__(self):
        lines = [["", *SIZES], ["---"] + ["---:"] * len(SIZES)]
        for what, cells in self.rows.items():
            lines.append([what, *(_cell(cells.get(size, {}), worst=min if "×" in what else max) for size in SIZES)])
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(by_spread, worst):
    if not by_spread:
        return ""
    first, *others = by_spread.values()
    return _text(first) + (f" ({_text([worst(each) for each in zip(*others, strict=True)])})" if others else "")


def _text(figures):
    return " / ".join(
        f"{each:,.0f}" if each >= 10 else np.format_float_positional(each, 2, False, False, "-") for each in figures
    )
