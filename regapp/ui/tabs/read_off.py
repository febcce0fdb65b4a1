"""Reads values off the curve: x from y, y from x, its peaks, its area and its slope."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QPlainTextEdit, QSplitter, QWidget

from regapp.analysis.summary import FitSummary
from regapp.data import notation
from regapp.document.document import Document, Gesture
from regapp.document.latest import Latest
from regapp.document.tasks import Policy, Tasks
from regapp.errors import UserError
from regapp.files.results import Results
from regapp.fitting.fit import Fit
from regapp.ui.tabs.read_off_rows import ROWS_WITHOUT_X, Mode, Readings, column_as_text, count_unknowns, readings_of
from regapp.ui.tabs.result_table import Contents, ResultTable
from regapp.ui.tabs.slope import SlopePlot
from regapp.ui.widgets import Choice, Field, Staleness, button, column, complaint, named, row, show_text

Tabulate = Callable[[], Results]
MODES = {
    Mode.X_FROM_Y: "x from each y",
    Mode.Y_FROM_X: "y at each x",
    Mode.NEW_POINT: "A new y at each x",
    Mode.EXTREMA: "Minima and maxima",
    Mode.AREA: "Area",
    Mode.SLOPE: "Slope",
}
LISTS = {Mode.X_FROM_Y: "given_y", Mode.Y_FROM_X: "given_x", Mode.NEW_POINT: "given_x"}
CONTROLS_WIDTH = 190
MOST_GUIDES = 40


class ReadOffTab(QWidget):
    """`mark` shows places on the canvas. `final` gives a job for the fit of the project as it is now."""

    def __init__(
        self,
        document: Document,
        tasks: Tasks,
        summary: Latest[FitSummary | None],
        final: Callable[[], Callable[[], Fit]],
        mark: Callable[[list[tuple[float, float]]], object],
        copy: Callable[[Tabulate], object],
        save: Callable[[Tabulate], object],
    ) -> None:
        super().__init__()
        self._document, self._summary, self._final, self._mark = document, summary, final, mark
        self._lane = tasks.lane(Policy.BACKGROUND, "Reading off")
        self._asked: object = None
        self._answered: object = None
        self._mode = Choice("What to read off", lambda _: self._refresh(), MODES.items())
        self._values = named(QPlainTextEdit(), "Values to read off", tabChangesFocus=True, undoRedoEnabled=False)
        self._values.textChanged.connect(self._take_text)
        self._column = Choice("Take the values from", self._take_column, tip="Fill the list from the table.")
        tip = "List the y of each row of the table that has no x."
        self._unknowns = button("Take the Unknowns", partial(self._take_column, ROWS_WITHOUT_X), tip)
        self._ends = [Field(name, partial(self._set_end, end)) for end, name in enumerate(("Area from", "Area to"))]
        self._range = row(self._ends[0], "to", self._ends[1])
        controls = QWidget(maximumWidth=2 * CONTROLS_WIDTH)
        layout = column(controls, self._mode, self._unknowns, self._values, self._column, self._range, margin=6)
        layout.addStretch()
        layout.setStretchFactor(self._values, 100)
        self.table, self._problem = ResultTable("Values read off"), complaint("Problem reading off")
        self._problem.setContentsMargins(6, 8, 6, 0)
        self._slope = SlopePlot(document, tasks, summary)
        answers = QWidget()
        column(answers, self._problem, self.table, self._slope).setStretchFactor(self.table, 1)
        splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        for each in (controls, answers):
            splitter.addWidget(each)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([CONTROLS_WIDTH, 3 * CONTROLS_WIDTH])
        column(self, splitter)
        copier = button("Copy", lambda: copy(self._tabulator()), "Copy the answers with all their digits.")
        self.corner = row(copier, button("Export…", lambda: save(self._tabulator())))
        self._age = Staleness(
            self, lambda: summary.is_current and self._answered == self._question, self.table.setEnabled, summary.aged
        )
        summary.changed.connect(self._refresh)
        document.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._lane.abandon()
        self._answered = self._asked = None
        self._mark([])

    @property
    def _question(self) -> object:
        return self._summary.value, self._mode.value, self._document.project.read_off

    def _tabulator(self) -> Tabulate:
        project, fit, mode = self._document.project, self._final(), self._mode.value
        return lambda: readings_of(project, fit(), mode).table

    def _refresh(self) -> None:
        if not self.isVisible() or self._asked == (question := self._question):
            return
        self._asked = question
        project, summary, mode = self._document.project, self._summary.value, self._mode.value
        self._show_controls(mode)
        if summary is None or mode is Mode.SLOPE:
            self._lane.abandon()
            self._take(question, Readings(Contents(), [], []))
        else:
            self._lane.run(
                partial(readings_of, project, summary.fit, mode),
                partial(self._take, question),
                partial(self._fail, question),
            )

    def _show_controls(self, mode: Mode) -> None:
        project, summary = self._document.project, self._summary.value
        unlisted = count_unknowns(project) if mode is Mode.X_FROM_Y and not project.read_off.given_y else 0
        self._unknowns.setText(f"Take the {notation.count(unlisted, 'Row')} with No x")
        for widget, is_shown in (
            (self._unknowns, bool(unlisted)),
            (self._values, mode in LISTS), (self._column, mode in LISTS), (self._range, mode is Mode.AREA),
            (self.table, mode is not Mode.SLOPE), (self._slope, mode is Mode.SLOPE),
        ):  # fmt: skip
            widget.setVisible(is_shown)
        if mode in LISTS:
            given = project.y_column if mode is Mode.X_FROM_Y else project.x_column
            self._values.setPlaceholderText(f"Type or paste values of {given.name}, one a line")
            if self._values.toPlainText() != (text := getattr(project.read_off, LISTS[mode])):
                self._values.setPlainText(text)
            columns = [
                (key, each.title)
                for key, each in project.shown_columns.items()
                if not each.is_text and each.is_date == given.is_date
            ]
            unknowns = [(ROWS_WITHOUT_X, f"Rows with no {project.x_column.name}")] if mode is Mode.X_FROM_Y else []
            self._column.set_options([(None, "From a column…"), *unknowns, *columns])
        whole = summary.fit.extents[0].tolist() if summary else (math.nan, math.nan)
        for field, end in zip(self._ends, project.read_off.area or whole, strict=True):
            field.show_value(notation.cell(project.x_column, end))

    def _change(self, changes: dict[str, Any], gesture: Gesture = Gesture.NONE) -> None:
        self._document.change("Read Off Values", gesture, read_off=replace(self._document.project.read_off, **changes))

    def _take_text(self) -> None:
        if name := LISTS.get(self._mode.value):
            self._change({name: self._values.toPlainText()}, Gesture.TYPING)

    def _take_column(self, source: Any) -> None:
        self._column.show_value(None)
        if source is not None:
            name = LISTS[self._mode.value]
            job = partial(column_as_text, self._document.project, source)
            self._lane.run(job, lambda text: self._change({name: text}), partial(self._fail, self._question))

    def _set_end(self, end: int, text: str) -> None:
        project, summary = self._document.project, self._summary.value
        if summary:
            ends = list(project.read_off.area or summary.fit.extents[0].tolist())
            ends[end] = notation.parse_value(project.x_column, text)
            if not ends[0] < ends[1]:
                raise UserError("The range must end after it starts.")
            self._change({"area": tuple(ends)})

    def _fail(self, question: object, reason: str) -> None:
        self._take(question, Readings(Contents(), [], []))
        show_text(self._problem, reason)

    def _take(self, question: object, readings: Readings) -> None:
        self._answered = question
        self._problem.hide()
        self.table.show_contents(readings.contents)
        self._mark([place for place in readings.places if np.isfinite(place).all()][:MOST_GUIDES])
        self._age.renewed()
