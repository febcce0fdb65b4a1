"""Plays gradient descent step by step."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShortcut, QShowEvent
from PySide6.QtWidgets import QSplitter, QWidget

from regapp.data import notation
from regapp.document.live_fit import LiveFit
from regapp.errors import UserError
from regapp.fitting.linear.model import LinearModel
from regapp.learn.descent import Descent
from regapp.scene.cost_contours import Valley, valley_of
from regapp.scene.frame import padded
from regapp.ui.plot.painter import FARTHEST_PIXEL, PlotPainter, Symbol
from regapp.ui.plot.plot import Axis, Plot
from regapp.ui.widgets import Choice, Field, IconButton, column, label, row

STEP_MS = 70
NUDGES = {Qt.Key.Key_Left: (-16, 0), Qt.Key.Key_Right: (16, 0), Qt.Key.Key_Up: (0, -8), Qt.Key.Key_Down: (0, 8)}
SOLVERS = (None, "Closed form"), ("batch", "Batch descent"), ("stochastic", "Stochastic descent")


class DescentTab(QWidget):
    def __init__(self, live: LiveFit) -> None:
        super().__init__()
        self._live, self._document = live, live.document
        self._valley: Valley | None = None
        self._timer = QTimer(self, interval=STEP_MS)
        self._timer.timeout.connect(self._tick)
        tip = "Batch descent takes each step from all the points; stochastic descent from a few at a time."
        self.solver = Choice("Solver", self._choose, SOLVERS, tip)
        self.solver.setMinimumContentsLength(13)
        self.play = IconButton("play", "Play")
        buttons = [IconButton("reset", "Reset"), self.play, IconButton("step", "Step")]
        for each, act in zip(buttons, (self._reset, self._toggle, self._step), strict=True):
            each.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            each.clicked.connect(act)
        self.play.setMinimumWidth(70)
        tip = "The size of each step. Too large diverges; too small crawls. Empty picks a stable one."
        self.rate = Field(
            "Learning rate",
            lambda text: self._change(rate=notation.parse_number(text) if text else None),
            "auto",
            70,
            tip,
        )
        self.batch = Field(
            "Batch size", lambda text: self._change(batch_size=_whole(text)), "auto", 50, "Points in each step."
        )
        self.seed = Field(
            "Seed", lambda text: self._change(seed=_whole(text) or 0), "", 44, "Sets the order of the points."
        )
        self._stochastic = row("Batch", self.batch, "Seed", self.seed)
        self._controls = row(self.solver, *buttons, "Learning rate", self.rate, self._stochastic, None)
        self._controls.setContentsMargins(8, 6, 8, 0)
        self.costs, self.map = (
            Plot("Cost by iteration", self._draw_costs),
            Plot("Contours of the cost", self._draw_map),
        )
        self.map.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.map.pressed.connect(self._start_at)
        self.map.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for key, move in NUDGES.items():
            QShortcut(key, self.map, partial(self._nudge_start, *move), context=Qt.ShortcutContext.WidgetShortcut)
        plots = QSplitter(childrenCollapsible=False, handleWidth=0)
        for plot in (self.costs, self.map):
            plots.addWidget(plot)
        plots.setSizes([1000, 1000])
        self.corner = label(muted=True)
        column(self, self._controls, plots).setStretch(1, 1)
        live.fit_changed.connect(self._refresh)
        self._document.model_changed.connect(self._refresh)
        self._document.table_changed.connect(self._pause)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    @property
    def _settings(self) -> Descent | None:
        model = self._document.project.model
        return model.solver if isinstance(model, LinearModel) and isinstance(model.solver, Descent) else None

    def _set_solver(self, solver: Descent | None) -> None:
        if isinstance(model := self._document.project.model, LinearModel):
            self._document.set_model(replace(model, solver=solver))

    def _change(self, **settings: Any) -> None:
        self._set_solver(replace(self._settings or Descent(), **settings))

    def _choose(self, method: str | None) -> None:
        self._pause()
        self._live.set_step(None)
        self._change(method=method, rate=None) if method else self._set_solver(None)

    def _reset(self) -> None:
        self._pause()
        self._live.set_step(0)
        self._change()

    def _pause(self) -> None:
        self._timer.stop()
        self.play.show_as("play", "Play")

    def _toggle(self) -> None:
        if self._timer.isActive():
            self._pause()
            return
        if self._live.step is None or not self._settings:
            self._reset()
        self._timer.start()
        self.play.show_as("pause", "Pause")

    def _step(self) -> None:
        self._pause()
        self._reset() if self._live.step is None or not self._settings else self._advance(1)

    def _tick(self) -> None:
        if self._live.step is None or not self._settings:
            self._pause()
        elif self._live.is_current:
            # The early steps are the ones worth watching.
            self._advance(1 + self._live.step // 25)

    def _advance(self, count: int) -> None:
        run, step = self._live.shown.outcome.run, (self._live.step or 0) + count
        self._live.set_step(step if run and step < len(run.steps) - 1 else None)

    def _start_at(self, across: float, down: float) -> None:
        if self._valley:
            self._reset()
            self._change(start=(self.map.frame.x.from_pixels(across), self.map.frame.y.from_pixels(down)))
            self._toggle()

    def _nudge_start(self, across: float, down: float) -> None:
        if self._valley:
            x, y = self._valley.path[:, 0] if self._valley.path.size else self._valley.bottom
            self._start_at(self.map.frame.x.to_pixels(x) + across, self.map.frame.y.to_pixels(y) + down)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        settings, shown = self._settings, self._live.shown
        run = shown.outcome.run
        self._controls.setEnabled(isinstance(self._document.project.model, LinearModel))
        self.solver.show_value(settings and settings.method)
        self._stochastic.setVisible(bool(settings and settings.method == "stochastic"))
        self.rate.setPlaceholderText(notation.number(run.rate, 2) if run else "auto")
        self.rate.show_value(notation.number(settings.rate) if settings and settings.rate else "")
        self.batch.show_value(str((settings and settings.batch_size) or ""))
        self.seed.show_value(str(settings.seed if settings else 0))
        self._valley = valley_of(shown.outcome)
        self.map.setVisible(bool(self._valley))
        if self._valley:
            self.map.set_axes(Axis("intercept θ₀", self._valley.box[0]), Axis("slope θ₁", self._valley.box[1]))
        text = ""
        if run:
            step = shown.outcome.step(shown.step)
            costs = np.maximum(run.costs, 1e-12 * run.costs[0] or 1)
            self.costs.set_axes(
                Axis("iteration", (0, max(run.steps[min(max(2 * step, 30), len(costs) - 1)], 1) * 1.02), whole=True),
                Axis("cost J(θ)", padded((costs.min(), costs.max()), True, 0.1), log=True),
            )
            state = "Converged after" if shown.is_final else "Stopped after" if step == len(costs) - 1 else "So far"
            text = f"{state} {notation.count(run.steps[step], 'step')}: J = {notation.number(run.costs[step], 6)}"
        self.corner.setText(text)
        self.costs.redraw()
        self.map.redraw()

    def _draw_costs(self, painter: PlotPainter) -> None:
        shown = self._live.shown
        if run := shown.outcome.run:
            last = shown.outcome.step(shown.step) + 1
            painter.line(run.steps[:last], run.costs[:last], painter.colours.curve)
            painter.dots(run.steps[last - 1 : last], run.costs[last - 1 : last], Symbol("o", 8, painter.colours.curve))
        elif self._controls.isEnabled():
            painter.message("Press Play to watch the curve find its way down the cost J(θ).")
        else:
            painter.message("LWR has no one θ to descend on. Choose Polynomial or Basis.")

    def _draw_map(self, painter: PlotPainter) -> None:
        if valley := self._valley:
            colours, shown = painter.colours, self._live.shown
            for contour in valley.contours:
                painter.line(contour[0], contour[1], colours.rule, 1)
            painter.dots(valley.bottom[:1], valley.bottom[1:], Symbol("star", 14, colours.edited))
            x, y = valley.path[:, : shown.outcome.step(shown.step) + 1]
            # Far outside the plot, the painter would bend a diverging path.
            across, down = painter.pixels(x, y)
            near = np.maximum(np.abs(across), np.abs(down)) < FARTHEST_PIXEL
            painter.line(x, y, colours.curve, 1.5, where=near[1:] & near[:-1])
            painter.dots(x[:60], y[:60], Symbol("o", 4, colours.curve))
            painter.dots(x[-1:], y[-1:], Symbol("o", 9, colours.curve, colours.paper))
            painter.text("Click to start from there", painter.width, 2, colours.muted)


def _whole(text: str) -> int | None:
    if text and not (text.isdecimal() and len(text) < 12):
        raise UserError(f"“{text}” is not a whole number.")
    return int(text) if text else None
