"""Reads y from a typed x, and every x from a typed y."""

import math
from functools import partial

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from regapp.analysis.summary import reading_texts, solutions_for
from regapp.arrays import Floats
from regapp.data import notation
from regapp.document.live_fit import LiveFit
from regapp.ui.plot.canvas import Canvas
from regapp.ui.widgets import Field, Staleness, form, selectable

MOST_LISTED = 24


class ReadOff(QWidget):
    def __init__(self, live: LiveFit, canvas: Canvas) -> None:
        super().__init__()
        self._live, self._canvas, self._solver = live, canvas, live.tasks.lane("Solving")
        self._x: float | None = None
        self._y: float | None = None
        self._found: list[tuple[float, float]] = []
        self._solved_for: object = None
        self.x_field = Field("Read at x", self._set_x, "type an x to get y")
        self.y_field = Field(
            "Find x for y", self._set_y, "type a y to get x", tip="Finds every x in the data's range that gives this y."
        )
        self.at_x, self.at_y = selectable("Value at x"), selectable("Solutions for y")
        self._form = form(self, ("At x", self.x_field), self.at_x, ("At y", self.y_field), self.at_y)
        signals = live.requested, live.fit_changed, live.validation_changed, live.summary_changed
        self._x_age = Staleness(self, lambda: live.summary_is_current, self.at_x.setEnabled, *signals)
        self._y_age = Staleness(
            self, lambda: live.is_current and self._solved_for is live.shown.fit, self.at_y.setEnabled, *signals
        )
        canvas.typed.changed.connect(self._show_value)
        live.summary_changed.connect(self._solve)
        live.document.options_changed.connect(self._solve)
        live.document.table_changed.connect(self._clear)
        self._clear()

    def showEvent(self, event: QShowEvent) -> None:
        self._canvas.typed.point_at(self._x)
        self._solve()

    def hideEvent(self, event: QHideEvent) -> None:
        self._canvas.typed.point_at(None)
        self._canvas.set_guides([])

    def _clear(self) -> None:
        self._set_x("")
        self._set_y("")
        self._show_value()

    def _set_x(self, text: str) -> None:
        self._x = notation.parse_value(self._live.document.project.x_column, text) if text else None
        self.x_field.show_value(text)
        self._canvas.typed.point_at(self._x)

    def _set_y(self, text: str) -> None:
        self._y = notation.parse_value(self._live.document.project.y_column, text) if text else None
        self.y_field.show_value(text)
        self._solve()

    def _show_value(self) -> None:
        reading = self._canvas.typed.reading
        lines = reading_texts(self._live.document.project, reading, 6) if reading else []
        self.at_x.setText("\n".join(lines) + self._caveat * bool(lines))
        self._form.setRowVisible(self.at_x, bool(reading))
        self._mark()

    def _solve(self) -> None:
        fit, y = self._live.shown.fit, self._y
        if fit is None or y is None or not self.isVisible():
            self._solver.abandon()
            self._show_solutions(fit, [], "")
        else:
            solve = partial(solutions_for, fit, y, self._live.document.project.view.level)
            self._solver.run(solve, partial(self._take, fit, y), partial(self._show_solutions, fit, []))

    @property
    def _caveat(self) -> str:
        weighted = self._live.document.project.roles.weights is not None
        return "\nA new point is taken to have the average weight." * weighted

    def _take(self, fit: object, y: float, solutions: tuple[Floats, Floats]) -> None:
        project, (x, reach) = self._live.document.project, (each[:MOST_LISTED].tolist() for each in solutions)
        column, count = project.x_column, len(solutions[0])
        lines = [
            f"{column.name} = {notation.value(column, at, 7)}"
            + (f" ± {notation.distance(column, float(f'{doubt:.2g}'))}" if math.isfinite(doubt) else "")
            + f" {column.unit}".rstrip()
            for at, doubt in zip(x, reach, strict=True)
        ]
        lines += [f"and {count - MOST_LISTED:,} more"] * (count > MOST_LISTED)
        if any(map(math.isfinite, reach)):
            lines.append(f"± is {100 * project.view.level:g} %, if y is one new reading.{self._caveat}")
        text = "\n".join(lines) or "The curve does not reach this value within the data's range."
        self._show_solutions(fit, [(each, y) for each in x], text)

    def _show_solutions(self, fit: object, found: list[tuple[float, float]], text: str) -> None:
        self._solved_for, self._found = fit, found
        self.at_y.setText(text)
        self._form.setRowVisible(self.at_y, bool(text))
        self._y_age.renewed()
        self._mark()

    def _mark(self) -> None:
        reading = self._canvas.typed.reading
        self._canvas.set_guides(
            self._found + ([(reading.x, float(reading.band.y[0]))] if reading else []) if self.isVisible() else []
        )
