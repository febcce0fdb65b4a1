"""The parameters with their errors, which of them the series share, and which are fixed."""

import math
from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel, QSizePolicy, QToolButton, QWidget

from regapp.analysis.summary import FitSummary
from regapp.data import notation
from regapp.document.document import Document
from regapp.document.latest import Latest
from regapp.fitting.meanings import definitions_of, title_of
from regapp.fitting.nonlinear.narrowing import adjustable
from regapp.fitting.parameter import Parameter
from regapp.project.units import parameter_units
from regapp.ui.equation.constraints import ConstraintsPopup, constrained, constrained_names
from regapp.ui.equation.scrubbing import ValueLabel
from regapp.ui.widgets import Staleness, check, label, literal_tip, named

# More than this are a table rather than an answer, and are listed under Compare.
MOST_SHOWN = 24
MOST_WITH_TWO_LINES = 8
UNKNOWN = Parameter(math.nan, math.nan, math.nan, math.nan)
SPACING, MORE_WIDTH = 6, 20
SMALL_PRINT = 0.9
SHARE_TIP = "Fit one value of this for all the series, and test whether they differ."
FIX_TIP = "Hold this value while the others are fitted. Dragging the value sideways does so too."
MORE_TIP = "Fix it at a typed value, bound it, or give it a start."


@dataclass
class _Row:
    name: QLabel
    value: ValueLabel
    interval: QLabel
    share: QCheckBox
    fix: QCheckBox
    more: QToolButton

    @property
    def widgets(self) -> list[QWidget]:
        return [self.name, self.value, self.interval, self.share, self.fix, self.more]


class ParametersPanel(QWidget):
    def __init__(self, document: Document, summary: Latest[FitSummary | None]) -> None:
        super().__init__()
        self.setAccessibleName("Parameters")
        self._document, self._summary = document, summary
        self._rows: list[_Row] = []
        self._are_below = False
        self._listed: list[tuple[str, Parameter]] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(2)
        self._grid.setHorizontalSpacing(SPACING)
        self._grid.setColumnStretch(2, 1)
        self._small = self.font()
        self._small.setPointSizeF(self._small.pointSizeF() * SMALL_PRINT)
        self._titles = [
            label("", muted=True),
            label("share", muted=True, tip=SHARE_TIP),
            label("fix", muted=True, tip=FIX_TIP),
        ]
        for place, title in enumerate(self._titles, 2):
            title.setFont(self._small)
            self._grid.addWidget(title, 0, place)
        self._titles[0].setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._more = label(muted=True)
        self._grid.addWidget(self._more, 2 * MOST_SHOWN + 1, 0, 1, 6)
        self._age = Staleness(self, lambda: summary.is_current, self._show_age, summary.aged)
        for signal in (summary.changed, document.series_changed, document.model_changed):
            signal.connect(self._refresh)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_intervals()

    def _refresh(self) -> None:
        summary, project = self._summary.value, self._document.project
        model, derived = adjustable(project.model), summary.derived if summary else {}
        listed = summary.parameters | derived if summary else {}
        # A name that made the fit fail must stay, so that it can be unticked.
        names = *project.shared, *(constrained_names(model) if model and not summary else ())
        listed |= {name: UNKNOWN for name in names if name not in listed}
        self._listed = list(listed.items())[:MOST_SHOWN]
        while len(self._rows) < len(self._listed):
            self._rows.append(self._new_row(len(self._rows)))
        can_share = len(project.series) > 1 and bool(listed)
        can_fix = bool(model and listed) and (not summary or summary.fit.model.kind == project.model.kind)
        units = parameter_units(project, summary.fit) if summary and summary.parameters else {}
        definitions = definitions_of(summary.fit) if summary else {}
        for row, (name, parameter) in zip(self._rows, self._listed, strict=False):
            is_own = name not in derived
            self._fill(row, name, parameter, units.get(name, ""), can_share and is_own, can_fix and is_own)
            row.name.setText(title_of(summary.fit, name) if summary else name)
            row.name.setToolTip(literal_tip(f"{name} = {definitions[name]}" if name in definitions else ""))
        for row in self._rows[len(self._listed) :]:
            for each in row.widgets:
                each.hide()
        self._titles[1].setVisible(can_share)
        self._titles[2].setVisible(can_fix)
        self._place_intervals()
        self._more.setText(f"and {len(listed) - MOST_SHOWN:,} more, under Compare")
        self._more.setVisible(len(listed) > MOST_SHOWN)
        self._age.renewed()

    def _new_row(self, index: int) -> _Row:
        row = _Row(
            label(wrap=True),
            ValueLabel(self._document),
            label(muted=True),
            check("", SHARE_TIP, partial(self._share, index)),
            check("", FIX_TIP, partial(self._fix, index)),
            named(QToolButton(), "", text="…", autoRaise=True, checkable=True, toolTip=literal_tip(MORE_TIP)),
        )
        row.interval.setFont(self._small)
        row.interval.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        row.more.setFixedSize(MORE_WIDTH, self.fontMetrics().height() + 1)
        for signal in (row.more.clicked, row.value.clicked):
            signal.connect(lambda *_: self._open_constraints(index))
        for place, each in enumerate(row.widgets):
            self._grid.addWidget(each, 2 * index + 1, place)
        return row

    def _fill(self, row: _Row, name: str, parameter: Parameter, unit: str, can_share: bool, can_fix: bool) -> None:
        project = self._document.project
        model = adjustable(project.model) if can_fix else None
        fixed = dict(model.fix).get(name) if model else None
        if fixed is not None:
            # The fit follows a dragged value a moment later.
            parameter = Parameter(fixed, math.nan, math.nan, math.nan, is_fixed=True)
        interval = notation.interval(parameter.low, parameter.high, parameter.se)
        tip = f"{parameter.value!r} {unit}".strip()
        if interval:
            tip += f". {self._percent} confidence: {interval}"
        row.value.stand_for(name, parameter if model else None)
        text = notation.plus_minus(parameter.value, parameter.se)
        named(row.value, f"Value of {name}", text=text, toolTip=literal_tip(tip), visible=True)
        named(row.interval, f"Interval of {name}", text=f"{interval} {unit}".strip(), toolTip=literal_tip(tip))
        named(row.share, f"Share {name}", checked=name in project.shared, visible=can_share)
        named(row.fix, f"Fix {name}", checked=fixed is not None, visible=can_fix)
        is_bounded = bool(model and name in dict(model.bounds))
        named(row.more, f"Limits of {name}", checked=is_bounded, visible=can_fix)
        row.name.show()

    @property
    def _percent(self) -> str:
        return f"{100 * self._document.project.view.level:g} %"

    def _place_intervals(self) -> None:
        """All beside their values if they fit whole, or else below them. In a long table, the tooltips must do."""
        rows = self._rows[: len(self._listed)]
        intervals = [row.interval for row in rows if row.interval.text()]
        fits = not intervals or max(each.sizeHint().width() for each in intervals) <= self._room_beside(rows)
        # A row must not move while its value is dragged.
        if not self._document.is_dragging:
            self._are_below = not fits and len(rows) <= MOST_WITH_TWO_LINES
        for index, row in enumerate(rows):
            place = (2 * index + 2, 1, 1, 5) if self._are_below else (2 * index + 1, 2, 1, 1)
            if self._grid.getItemPosition(self._grid.indexOf(row.interval)) != place:
                self._grid.removeWidget(row.interval)
                self._grid.addWidget(row.interval, *place)
            row.interval.setVisible(self._are_below or fits)
        self._titles[0].setText(f"{self._percent} interval" if intervals and fits and not self._are_below else "")
        self._titles[0].setVisible(bool(rows))

    def _room_beside(self, rows: list[_Row]) -> int:
        widths = [max(map(_width, column)) for column in zip(*(row.widgets for row in rows), strict=True)]
        name, value, _, share, fix, more = widths
        boxes = max(share, _width(self._titles[1])) + max(fix, _width(self._titles[2]))
        return self.width() - name - value - boxes - more - SPACING * (len(widths) - 1)

    def _share(self, index: int, on: bool) -> None:
        name = self._listed[index][0]
        shared = tuple(each for each in self._document.project.shared if each != name)
        self._document.change("Share Parameter", shared=(*shared, name) if on else shared)

    def _fix(self, index: int, on: bool) -> None:
        name, parameter = self._listed[index]
        if model := adjustable(self._document.project.model):
            value = parameter.value if on and math.isfinite(parameter.value) else None
            self._document.change("Fix Parameter", model=constrained(model, "fix", name, value))
        self._refresh()

    def _open_constraints(self, index: int) -> None:
        ConstraintsPopup(self._rows[index].more, self._document, self._listed[index][0])
        self._refresh()

    def _show_age(self, is_current: bool) -> None:
        for row in self._rows:
            row.value.show_age(is_current)
            row.interval.setEnabled(is_current)


def _width(widget: QWidget) -> int:
    return 0 if widget.isHidden() else min(widget.sizeHint().width(), widget.maximumWidth())
