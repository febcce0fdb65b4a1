"""A column between its tally and its final form, while its values may still change."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from regapp.arrays import Floats, Ints, chunks
from regapp.data.column import MICROSECONDS_PER_DAY, Column
from regapp.files.reading.cells.dates import parse_compact_dates
from regapp.files.reading.cells.sequences import count_on, join_centuries, settle_short_times, swap_back_days
from regapp.files.reading.cells.tally import CellFormat, Tally
from regapp.files.reading.table import MAX_LISTED
from regapp.files.reading.tables.shapes import CLOCK, DATE, NUMBER
from regapp.files.reading.vocabulary import is_missing

_DATE_NAME = re.compile(r"(?i)(?<!candi)date|datum|fecha|yyyymm|timestamp|^(?:day|month|monat|mois|period|year)$")
_DURATION_NAME = re.compile(r"(?i)dur|dauer|elapsed|length|pace|lap|sun|sleep|result|finish")
_NOUNS = {NUMBER: "a number", DATE: "a date", CLOCK: "a time"}


@dataclass
class Draft:
    """`kind` is "" for text. Dates are microseconds from 1970. `faults` describes the first bad cells."""

    name: str
    unit: str
    kind: str
    values: Floats | None = None
    utc: bool = False
    faults: dict[int, str] = field(default_factory=dict)
    categories: tuple[str, ...] | None = None

    def fill(self, tally: Tally, reading: CellFormat, missing_codes: Sequence[float]) -> None:
        self.values = values = tally.values(reading)
        title = f"{self.name} ({self.unit})"
        self.unit = "s" if self.kind == CLOCK else self.unit or reading.unit or tally.symbol
        self.utc = any("z" in each for each in tally.date_formats)
        if self.kind == DATE and all("%y" in each for each in tally.date_formats):
            join_centuries(values)
        if self.kind == DATE and len({each.startswith("%Y") for each in tally.date_formats}) == 2:
            swap_back_days(values)
        if self.kind == CLOCK:
            settle_short_times(values, np.concatenate(tally.short_times), title)
        for row, cell in tally.unread_cells(reading).items():
            if cell is None:
                self.faults[row] = "is empty"
            elif is_missing(cell) or cell in tally.options.missing:
                self.faults[row] = f"is missing ('{cell}')"
            else:
                self.faults[row] = f"is '{cell}', not {_NOUNS[self.kind]} like the others"
        if self.kind == NUMBER:
            for code in missing_codes:
                self.void(np.flatnonzero(values == code), f"is missing ('{code:.15g}')")
            # 20200131 is a number like any other, unless its column is called a date.
            if _DATE_NAME.search(self.name) and (micros := parse_compact_dates(values)) is not None:
                self.values, self.kind = micros, DATE

    def void(self, rows: Ints, fault: str) -> None:
        if self.values is not None:
            self.values[rows] = np.nan
            self.faults |= dict.fromkeys(rows[:MAX_LISTED].tolist(), fault)

    def take_time(self, clock: "Draft") -> bool:
        """Adds `clock` to these dates if it is their time of day, and says whether it was."""
        seconds, dates = clock.values, self.values
        if (self.kind, clock.kind) != (DATE, CLOCK) or seconds is None or _DURATION_NAME.search(clock.name):
            return False
        if np.fmin.reduce(seconds) < 0 or np.fmax.reduce(seconds) > 86_400:
            return False
        if dates is not None:
            days = (dates[part] / MICROSECONDS_PER_DAY for part in chunks(len(dates)))
            if any((each > np.floor(each)).any() for each in days):
                return False
            dates += np.rint(seconds * 1e6)
            self.faults = dict.fromkeys(clock.faults, "has no time of day") | self.faults
        return True

    def count_on(self) -> None:
        if self.kind == CLOCK and self.values is not None and not _DURATION_NAME.search(self.name):
            count_on(self.values)

    def finish(self, rows: int) -> Column:
        values = self.values
        if values is None:
            return Column(self.name, np.broadcast_to(np.nan, rows), self.unit)
        column = Column(self.name, values, self.unit, categories=self.categories)
        if self.kind == DATE:
            origin = float(np.nan_to_num(np.fmin.reduce(values)))
            values -= origin
            values /= MICROSECONDS_PER_DAY
            column = Column(self.name, values, origin=int(origin), utc=self.utc)
        values.flags.writeable = False
        return column
