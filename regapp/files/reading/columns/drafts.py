"""A column between its tally and its final form, while its values may still change."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from regapp.arrays import Floats, Ints, chunks
from regapp.data.column import MICROSECONDS_PER_DAY, Column
from regapp.files.reading.cells.dates import parse_compact_dates
from regapp.files.reading.cells.sequences import DAY, count_on, join_centuries, settle_short_times, swap_back_days
from regapp.files.reading.cells.tally import CellFormat, ColumnTally
from regapp.files.reading.table import MAX_LISTED, Doubt
from regapp.files.reading.vocabulary import CLOCK, DATE, NUMBER, is_missing, spellings_of_one_label

_DATE_NAME = re.compile(
    r"(?i)(?<!candi)date|datum|fecha|yyyymm|yearmo|timestamp|^(?:time|day|month|monat|mois|period|year)$"
)
_PLAIN_DATE_NAME = re.compile(r"(?i)date(?:.?time)?|datum|fecha|timestamp")
# The days by which spreadsheets count the years 1950 to 2049.
_SERIAL_DATES = 18_264, 54_789
_DURATION_NAME = re.compile(r"(?i)dur|dauer|elapsed|length|pace|lap|sun|sleep|result|finish")
_NOUNS = {NUMBER: "a number", DATE: "a date", CLOCK: "a time"}


@dataclass
class Draft:
    """`kind` is "" for text. Dates are microseconds from 1970.

    `faults` describes the first bad cells by row, and `notes` say what rules did to the values.
    """

    name: str
    unit: str = ""
    kind: str = ""
    values: Floats | None = None
    categories: tuple[str, ...] | None = None
    utc: bool = False
    doubt: Doubt | None = None
    faults: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def fill(self, tally: ColumnTally, form: CellFormat, missing_codes: Iterable[float]) -> None:
        title = f"{self.name} ({self.unit})"
        self.kind = form.kind
        self.values = values = tally.settle(form)
        self.unit = "s" if self.kind == CLOCK else self.unit or form.unit or tally.symbol
        for row, cell in tally.unread_cells(form).items():
            if cell is None:
                self.faults[row] = "is empty"
            elif is_missing(cell) or cell in tally.options.missing:
                self.faults[row] = f"is missing ('{cell}')"
            else:
                self.faults[row] = f"is '{cell}', not {_NOUNS[self.kind]} like the others"
        if self.kind == DATE:
            self.utc = any("z" in each for each in tally.date_formats)
            if all("%y" in each for each in tally.date_formats):
                self.notes.append(join_centuries(values))
            if len({each.startswith("%Y") for each in tally.date_formats}) == 2:
                self.notes.append(swap_back_days(values))
        elif self.kind == CLOCK:
            if len(short := np.concatenate(tally.short_times)):
                self.notes.append(settle_short_times(values, short, title))
        else:
            self._settle_numbers(values, tally, missing_codes)

    def _settle_numbers(self, values: Floats, tally: ColumnTally, missing_codes: Iterable[float]) -> None:
        if tally.interpreted and not np.isnan(value := values[tally.interpreted[0]]):
            self.notes.append(f"'{tally.interpreted[1]}' was read as {value:.15g}, and cells like it likewise")
        for code in missing_codes:
            if len(rows := np.flatnonzero(values == code)):
                self.void(rows, f"is missing ('{code:.15g}')")
                self.notes.append(f"{code:.15g} was taken for a missing value")
        # 20200131 is a number like any other, unless its column is called a date.
        if _DATE_NAME.search(self.name) and (micros := parse_compact_dates(values)) is not None:
            self.values, self.kind = micros, DATE
        elif _PLAIN_DATE_NAME.fullmatch(self.name) and _are_serial_dates(values):
            self.notes.append("the numbers look like a spreadsheet's dates without their format, and count days")

    def fill_with_text(self, tally: ColumnTally) -> None:
        self.values, self.categories = tally.categories() or (None, None)
        self.faults = {row: f"is '{cell}'" if cell else "is empty" for row, cell in tally.unread_cells(None).items()}

    def join_spellings(self) -> None:
        """Makes one group, under its commonest spelling, of labels such as Control, control and "control."."""
        labels, codes = self.categories, self.values
        if labels is None or codes is None or len(labels) > MAX_LISTED:
            return
        usual: dict[str, str] = {}
        for alike in spellings_of_one_label(labels):
            rows = Counter({label: int(np.count_nonzero(codes == labels.index(label))) for label in alike})
            (commonest, _), (other, _) = rows.most_common(2)
            usual |= dict.fromkeys(alike, commonest)
            self.notes.append(f"'{other}' was taken for '{commonest}'")
        if usual:
            respelt = [usual.get(label, label) for label in labels]
            self.categories = tuple(dict.fromkeys(respelt))
            known, new_codes = ~np.isnan(codes), np.array([self.categories.index(label) for label in respelt])
            codes[known] = new_codes[codes[known].astype(np.intp)]

    def void(self, rows: Ints, fault: str) -> None:
        if self.values is not None:
            self.values[rows] = np.nan
            self.faults |= dict.fromkeys(rows[:MAX_LISTED].tolist(), fault)

    def take_time(self, clock: "Draft") -> bool:
        """Adds `clock` to these dates if it is their time of day, and says whether it was."""
        seconds, dates = clock.values, self.values
        if (self.kind, clock.kind) != (DATE, CLOCK) or seconds is None or dates is None:
            return False
        if _DURATION_NAME.search(clock.name) or np.fmin.reduce(seconds) < 0 or np.fmax.reduce(seconds) > DAY:
            return False
        days = (dates[part] / MICROSECONDS_PER_DAY for part in chunks(len(dates)))
        if any((each > np.floor(each)).any() for each in days):
            return False
        if (np.isnan(seconds) & ~np.isnan(dates)).any():
            self.notes.append(f"a date with no time in '{clock.name}' was put at the start of its day")
        dates += np.rint(np.nan_to_num(seconds) * 1e6)
        return True

    def count_on(self) -> None:
        if self.kind == CLOCK and self.values is not None and not _DURATION_NAME.search(self.name):
            self.notes.append(count_on(self.values))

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


def _are_serial_dates(values: Floats) -> bool:
    return bool(_SERIAL_DATES[0] <= np.fmin.reduce(values) <= np.fmax.reduce(values) <= _SERIAL_DATES[1])
