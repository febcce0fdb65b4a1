"""The parameters with their errors, and which of them the series share."""

import math
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel, QWidget

from regapp.analysis.summary import FitSummary
from regapp.data import notation
from regapp.document.document import Document
from regapp.document.latest import Latest
from regapp.fitting.parameter import Parameter
from regapp.ui.widgets import Staleness, check, label, literal_tip, named

# More than this are a table rather than an answer, and are listed under Compare.
MOST_SHOWN = 24


@dataclass
class _Row:
    name: QLabel
    value: QLabel
    interval: QLabel
    share: QCheckBox


class ParametersPanel(QWidget):
    def __init__(self, document: Document, summary: Latest[FitSummary | None]) -> None:
        super().__init__()
        self.setAccessibleName("Parameters")
        self._document, self._summary = document, summary
        self._rows: list[_Row] = []
        self._names: list[str] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(2)
        self._grid.setColumnStretch(1, 1)
        self._more = label(muted=True)
        self._grid.addWidget(self._more, MOST_SHOWN, 0, 1, 4)
        self._age = Staleness(self, lambda: summary.is_current, self._show_age, summary.aged)
        for signal in (summary.changed, document.series_changed, document.model_changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        summary, project = self._summary.value, self._document.project
        listed = summary.parameters | summary.derived if summary else {}
        # A name that made the joint fit fail must stay, so that it can be unticked.
        listed |= {
            name: Parameter(math.nan, math.nan, math.nan, math.nan) for name in project.shared if name not in listed
        }
        self._names = list(listed)[:MOST_SHOWN]
        while len(self._rows) < len(self._names):
            self._rows.append(self._new_row(len(self._rows)))
        for index, row in enumerate(self._rows):
            for each in (row.name, row.value, row.interval):
                each.setVisible(index < len(self._names))
            name = self._names[index] if index < len(self._names) else None
            can_share = len(project.series) > 1 and name is not None and not (summary and name in summary.derived)
            row.share.setVisible(can_share)
            if name is not None:
                self._fill(row, name, listed[name], beside_share=len(project.series) > 1)
        self._more.setText(f"and {len(listed) - MOST_SHOWN:,} more, under Compare")
        self._more.setVisible(len(listed) > MOST_SHOWN)
        self._age.renewed()

    def _new_row(self, index: int) -> _Row:
        share = check(
            "share",
            "Fit one value of this for all the series, and test whether they differ.",
            partial(self._share, index),
        )
        row = _Row(label(wrap=True), label(), label(muted=True), share)
        row.value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        for place, each in enumerate((row.name, row.value, row.interval, row.share)):
            self._grid.addWidget(each, index, place)
        return row

    def _fill(self, row: _Row, name: str, parameter: Parameter, beside_share: bool) -> None:
        interval = notation.interval(parameter.low, parameter.high, parameter.se)
        percent = f"{100 * self._document.project.view.level:g} %"
        tip = literal_tip(
            f"{parameter.value!r}. {percent} confidence: {interval}" if interval else repr(parameter.value)
        )
        row.name.setText(name)
        named(row.value, f"Value of {name}", text=notation.plus_minus(parameter.value, parameter.se), toolTip=tip)
        named(row.interval, f"Interval of {name}", text=interval, toolTip=tip)
        # Where there is no room for the interval, the tooltip has it.
        row.interval.setVisible(not beside_share and len(name + row.value.text() + interval) < 46)
        named(row.share, f"Share {name}", checked=name in self._document.project.shared)

    def _share(self, index: int, on: bool) -> None:
        shared = tuple(each for each in self._document.project.shared if each != self._names[index])
        self._document.change("Share Parameter", shared=(*shared, self._names[index]) if on else shared)

    def _show_age(self, is_current: bool) -> None:
        for row in self._rows:
            row.value.setEnabled(is_current)
            row.interval.setEnabled(is_current)
