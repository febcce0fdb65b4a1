"""The controls of a sum of peaks, and the table of them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QSizePolicy, QTabWidget, QWidget

from regapp.analysis.outcome import FitOutcome
from regapp.analysis.summary import FitSummary
from regapp.data import notation
from regapp.data.column import Column
from regapp.data.units import titled
from regapp.document.document import Document, Gesture
from regapp.document.latest import Latest
from regapp.fitting.meanings import PEAK_TITLES
from regapp.fitting.nonlinear import Peaks
from regapp.fitting.nonlinear.narrowing import as_peaks
from regapp.fitting.nonlinear.peak_curve import BASELINES
from regapp.fitting.nonlinear.peaks import BASELINE, COUNT, Peak, peaks_in
from regapp.fitting.parameter import Parameter
from regapp.fitting.settings import AUTO
from regapp.project.units import parameter_units
from regapp.ui.equation.constraints import constrained_names, keeping
from regapp.ui.equation.peak_handles import PeakHandles
from regapp.ui.panels.slider import ValueSlider
from regapp.ui.tabs.result_table import Cell, Contents, ResultTable, Row
from regapp.ui.widgets import Choice, Staleness, button, check, column, label, literal_tip, row


class PeaksControls(QWidget):
    def __init__(self, document: Document, outcome: Latest[FitOutcome], handles: PeakHandles) -> None:
        super().__init__()
        self._document, self._outcome = document, outcome
        self._count = ValueSlider(COUNT.label, COUNT.tip, self._set_count, width=40)
        self._count.set_range(COUNT.low, COUNT.high, whole=True)
        self._count.slider.let_go.connect(document.end_gesture)
        self._count.auto.setToolTip(literal_tip("Take as many peaks as stand out from the noise."))
        self._baseline = Choice(BASELINE.label, self._set_baseline, BASELINE.choices, BASELINE.tip)
        self._baseline.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        tip = "Then click the plot where a peak is missing. A right-click on a peak's top handle removes it."
        add = button("Add Peak", lambda: handles.set_adding(add.isChecked()), tip)
        add.setCheckable(True)
        handles.adding_changed.connect(add.setChecked)
        self._each = check("Draw each", "Draw each peak alone.", partial(document.set_display, "components"))
        title = label(BASELINE.label)
        for each in (title, self._each, add):
            each.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        column(self, self._count, row(title, self._baseline, self._each, add))
        for signal in (document.model_changed, document.options_changed, outcome.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        project, fit = self._document.project, self._outcome.value.fit
        if model := as_peaks(project.model):
            is_chosen = model.is_auto and fit and fit.model.kind == model.kind
            self._count.show_value(fit.model.tuning if fit and is_chosen else model.count, model.is_auto)
            self._baseline.show_value(model.baseline)
            self._each.setChecked(project.view.components)

    def _set_count(self, count: Any) -> None:
        """Another count numbers the peaks afresh, so what was said of them no longer holds."""
        if model := as_peaks(self._document.project.model):
            fit = self._outcome.value.fit
            if not (fit and model.is_auto and count == fit.model.tuning):
                model = keeping(model, BASELINES["quadratic"])
            gesture = Gesture.DRAG if self._count.slider.is_held else Gesture.NONE
            self._document.set_model(replace(model, count=count), gesture)

    def _set_baseline(self, baseline: str) -> None:
        if model := as_peaks(self._document.project.model):
            gone = set() if baseline == AUTO else set(BASELINES["quadratic"]) - set(BASELINES[baseline])
            self._document.set_model(keeping(replace(model, baseline=baseline), set(constrained_names(model)) - gone))


class PeaksTab(QWidget):
    """`copy` and `save` take a job that makes the table's columns."""

    def __init__(
        self,
        document: Document,
        summary: Latest[FitSummary | None],
        copy: Callable[[Callable[[], list[Column]]], object],
        save: Callable[[Callable[[], list[Column]]], object],
    ) -> None:
        super().__init__()
        self._document, self._summary = document, summary
        self.table = ResultTable("Table of peaks")
        column(self, self.table)
        self.corner = row(
            button("Copy", lambda: copy(partial(_columns, self._peaks())), "Copy the table, with all its digits."),
            button("Export…", lambda: save(partial(_columns, self._peaks())), "Save the table to a file."),
        )
        self._age = Staleness(self, lambda: summary.is_current, self._show_age, summary.aged)
        summary.changed.connect(self._refresh)
        self._refresh()

    def _peaks(self) -> list[Peak]:
        summary = self._summary.value
        if not (summary and summary.parameters and as_peaks(summary.fit.model)):
            return []
        return peaks_in(summary.parameters | summary.derived, summary.fit.model.tuning)

    def _refresh(self) -> None:
        rows, x = [], self._document.project.x_column
        for number, peak in enumerate(self._peaks(), 1):
            cells = [Cell(str(number), number), *map(_cell, peak)]
            if x.is_date:
                cells[1] = replace(cells[1], text=notation.value(x, peak.position.value))
                cells[3] = replace(cells[3], text=notation.distance(x, peak.fwhm.value))
            rows.append(Row(cells))
        summary = self._summary.value
        units = parameter_units(self._document.project, summary.fit) if summary and rows and not x.is_date else {}
        headings = [titled(PEAK_TITLES[kind], units.get(f"{kind}1", "")) for kind in Peak._fields]
        self.table.show_contents(Contents(["Peak", *headings], rows))
        self._age.renewed()

    def _show_age(self, is_current: bool) -> None:
        self.table.setEnabled(is_current)
        self.corner.setEnabled(is_current and bool(self.table.rows))


def show_tab_with_peaks(document: Document, tabs: QTabWidget, index: int) -> None:
    """Brings a tab forward when the model becomes a sum of peaks, and keeps it out of sight otherwise."""

    def follow() -> None:
        if (is_wanted := document.project.model.kind == Peaks.kind) != tabs.isTabVisible(index):
            if tabs.currentIndex() == index:
                tabs.setCurrentIndex(0)
            tabs.setTabVisible(index, is_wanted)
            if is_wanted:
                tabs.setCurrentIndex(index)

    document.model_changed.connect(follow)
    follow()


def _cell(parameter: Parameter) -> Cell:
    interval = notation.interval(parameter.low, parameter.high, parameter.se)
    return Cell(notation.plus_minus(parameter.value, parameter.se), parameter.value, interval)


def _columns(peaks: list[Peak]) -> list[Column]:
    columns = [Column("peak", np.arange(1.0, len(peaks) + 1))]
    for name, parameters in zip(Peak._fields, zip(*peaks, strict=True), strict=True):
        for suffix, part in (("", "value"), ("_se", "se"), ("_low", "low"), ("_high", "high")):
            columns.append(Column(name + suffix, np.array([getattr(each, part) for each in parameters])))
    return columns
