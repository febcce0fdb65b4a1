"""A named column of numbers, dates or categories."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regapp.arrays import Floats, Ints
from regapp.caching import cached_property
from regapp.expression.columns import ColumnFormula

MICROSECONDS_PER_DAY = 86_400_000_000


@dataclass(frozen=True, eq=False)
class Column:
    """`values` is NaN where a cell is missing or unreadable.

    A date column holds days since `origin`, in microseconds from 1970, which keeps a fit's x small
    and its coefficients readable. `utc` says that the file gave time zones.

    A column of text holds each row's index in `categories`, which lists its labels in the order met.
    A computed column has a `formula`. A helper is one that the program made for its own use, such as weights by a rule.
    """

    name: str
    values: Floats
    unit: str = ""
    origin: int | None = None
    utc: bool = False
    categories: tuple[str, ...] | None = None
    formula: ColumnFormula | None = None
    is_helper: bool = False
    file_name: str = ""
    """What the file calls a column that the user has renamed."""

    @classmethod
    def of_texts(cls, name: str, texts: Sequence[str]) -> "Column":
        codes = {text: float(code) for code, text in enumerate(dict.fromkeys(filter(None, texts)))}
        return cls(name, np.array([codes.get(text, np.nan) for text in texts]), categories=tuple(codes))

    @property
    def is_date(self) -> bool:
        return self.origin is not None

    @property
    def is_text(self) -> bool:
        return self.categories is not None

    @property
    def is_empty(self) -> bool:
        """Whether this stands for a column that was not read, and holds one NaN for all its rows."""
        return bool(len(self.values) and self.values.strides == (0,) and np.isnan(self.values[0]))

    @property
    def title(self) -> str:
        unit = "UTC" if self.utc else self.unit
        name = self.name.replace("`", "") if self.formula else self.name
        return f"{name} ({unit})" if unit else name

    @property
    def short_name(self) -> str:
        """The name less any unit in brackets after it."""
        return self.name if self.formula else re.sub(r"(?<=\S)\s*(\([^()]*\)|\[[^\[\]]*\])$", "", self.name)

    @cached_property
    def codes(self) -> dict[str, float]:
        """The value that stands for each label."""
        return {label: float(code) for code, label in enumerate(self.categories or ())}

    @cached_property
    def rows_by_value(self) -> dict[float, Ints]:
        """The ascending rows of each distinct value, in the order met."""
        order = np.argsort(self.values, kind="stable")[: np.count_nonzero(~np.isnan(self.values))]
        groups = np.split(order, np.flatnonzero(np.diff(self.values[order])) + 1) if len(order) else []
        return {float(self.values[rows[0]]): rows for rows in sorted(groups, key=lambda rows: rows[0])}

    def to_dates(self, days: Floats) -> NDArray[np.datetime64]:
        micros = np.asarray(days) * MICROSECONDS_PER_DAY
        # Past about 30 years from the origin, a double's last bits reach the microseconds.
        step = np.where(np.abs(micros) < 1e15, 1, 1000)
        known = np.abs(micros) < 4e18
        whole = np.rint(np.where(known, micros, 0) / step).astype(np.int64) * step + (self.origin or 0)
        return np.where(known, whole.astype("datetime64[us]"), np.datetime64("NaT", "us"))

    def from_dates(self, dates: NDArray[np.datetime64] | np.datetime64) -> Any:
        return (dates - np.datetime64(self.origin or 0, "us")) / np.timedelta64(1, "D")
