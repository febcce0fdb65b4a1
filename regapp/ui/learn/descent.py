"""Plays gradient descent step by step: the curve, the cost, and the path across the cost's contours."""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent

from regapp.analysis.outcome import FitOutcome
from regapp.arrays import Floats
from regapp.data import notation
from regapp.document.document import Document, Gesture
from regapp.document.latest import Latest
from regapp.document.tasks import Tasks
from regapp.errors import UserError
from regapp.fitting.linear.fit import LinearFit
from regapp.fitting.linear.model import SCALING
from regapp.learn.descent import DIVERGED, Descent, DescentRun, descend, descent_of, takes_descent, with_descent
from regapp.scene.cost_contours import evenly_scaled
from regapp.scene.frame import padded
from regapp.ui.learn import plots
from regapp.ui.learn.page import LessonPage, parse_whole, theta_names
from regapp.ui.learn.playback import Playback
from regapp.ui.learn.plots import BOLD, LessonPlot, Scatter
from regapp.ui.plot.painter import Key, PlotPainter
from regapp.ui.plot.plot import Axis
from regapp.ui.widgets import Choice, Field, button, check, row

METHODS = ("batch", "Batch"), ("stochastic", "Stochastic")
FEATURES = {"none": "as they are", "standard": "standardised", "auto": "decorrelated"}
# Enough to see a run crawl, and few enough to work out while the start is dragged.
USUAL_STEPS = 1000
RUNS_KEPT = 5
COEFFICIENTS_SHOWN = 4


@dataclass(frozen=True, eq=False)
class _PlayedRun:
    """A run, with its costs up to where it has plainly diverged."""

    fit: LinearFit
    settings: Descent
    scatter: Scatter
    run: DescentRun
    costs: Floats

    @property
    def scaling(self) -> str:
        return self.fit.problem.scaling

    @property
    def name(self) -> tuple[str, str, float]:
        """What tells this run from the others on the plot."""
        return self.settings.method, self.scaling, self.run.rate

    def shares_cost_with(self, other: "_PlayedRun") -> bool:
        """Whether both start from the same θ on the same J. With ridge, J depends on the scaling."""
        mine, theirs = self.fit.problem, other.fit.problem
        return (
            (self.settings.start, mine.features, mine.ridge) == (other.settings.start, theirs.features, theirs.ridge)
            and np.array_equal(mine.z, theirs.z)
            and (not mine.ridge or mine.scaling == theirs.scaling)
        )


def _run(fit: LinearFit, settings: Descent) -> _PlayedRun:
    run = descend(settings, fit.problem, fit.data)
    with np.errstate(all="ignore"):
        costs = np.maximum(run.costs, 1e-12 * run.costs[0] or 1e-12)
    too_high = np.flatnonzero(costs > DIVERGED * max(costs[0], run.surface.variance * fit.problem.weight))
    return _PlayedRun(fit, settings, Scatter.of(fit), run, costs[: too_high[0] + 1] if len(too_high) else costs)


class DescentPage(LessonPage):
    def __init__(self, document: Document, tasks: Tasks, outcome: Latest[FitOutcome]) -> None:
        super().__init__(document, tasks, outcome)
        self._settings = Descent(steps=USUAL_STEPS)
        self._plays_next_run = False
        self.runs: list[_PlayedRun] = []
        """The last is the one being played."""
        self.playback = Playback(self)
        self.playback.moved.connect(self._show_step)
        self._make_controls()
        self.data = LessonPlot("The curve at this step", self._draw_data)
        self.costs = LessonPlot("Cost by step", self._draw_costs)
        self.costs.on_press(self._seek, Qt.CursorShape.PointingHandCursor)
        self.contours = LessonPlot("Contours of the cost", self._draw_contours)
        self.contours.on_press(self._start_at, Qt.CursorShape.CrossCursor)
        self.contours.released.connect(document.end_gesture)
        self.contours.frame_changed.connect(self._frame_contours)
        self.grid.addWidget(self.data, 0, 0)
        self.grid.addWidget(self.costs, 1, 0)
        self.grid.addWidget(self.contours, 0, 1, 2, 1)
        self.grid.setColumnStretch(0, 1)
        self.document.table_changed.connect(self._forget)

    def _make_controls(self) -> None:
        def optional(name: str, parse: Any) -> Any:
            return lambda text: self._change(Gesture.NONE, **{name: parse(text) if text else None})

        tip = "Batch descent takes each step from all the points; stochastic descent from a few at a time."
        self._method = Choice("Method", lambda method: self._change(method=method), METHODS, tip)
        self._method.setMinimumContentsLength(7)
        tip = (
            "The features on which the steps are taken. Standardised: each has mean 0 and variance 1. "
            "Decorrelated: also mixed so that the contours are circles."
        )
        self._features = Choice("Features", self._scale, FEATURES.items(), tip)
        self._features.setMinimumContentsLength(9)
        tip = "The learning rate. Too large diverges; too small crawls. Empty picks a stable one."
        tip += " Enter runs it, and earlier rates stay drawn for comparison."
        self._rate = Field("Learning rate", optional("rate", notation.parse_number), "auto", 70, tip)
        self._steps = Field("Steps", optional("steps", parse_whole), "all", 56, "Stop after this many steps.")
        tip = "The first θ, in your units, such as 2; 0.5. Empty is θ = 0. A click on the contours sets it too."
        self._start = Field("Start", optional("start", self._parse_start), "0", tip=tip)
        self._start.setMaximumWidth(190)
        self._batch = Field("Batch size", optional("batch_size", parse_whole), "auto", 44, "Points in each step.")
        self._seed = Field("Seed", lambda text: self._change(seed=parse_whole(text or "0")), "", 36, "Of the shuffle.")
        self._stochastic = row("Batch", self._batch, "Seed", self._seed)
        tip = "Make the last θ of this run the result, in place of the closed form's."
        self._is_used = check("Use as the fit", tip, self._use)
        self.add_controls(self._method, "Features", self._features, "α", self._rate, "Steps", self._steps, None)
        self.add_controls(*self.playback.buttons, "Start θ", self._start, self._stochastic, None)
        self._clear = button("Clear Earlier Runs", self._clear_earlier)
        self._clear.setEnabled(False)
        self.add_to_footer(self._clear)
        self.add_to_footer(self._is_used)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.playback.pause()

    def start_from(self, theta: tuple[float, ...]) -> None:
        self._change(start=theta)

    def follow(self) -> None:
        model = self.document.project.model
        settings = self._settings = descent_of(model) or self._settings
        self._is_used.setChecked(descent_of(model) is not None)
        self._method.show_value(settings.method)
        self._features.show_value(getattr(model, SCALING.name, None))
        self._stochastic.setVisible(settings.method == "stochastic")
        self._rate.show_value(notation.number(settings.rate, 6) if settings.rate else "")
        self._steps.show_value("" if settings.steps is None else str(settings.steps))
        self._batch.show_value(str(settings.batch_size or ""))
        self._seed.show_value(str(settings.seed))
        fit = self.linear_fit()
        start = settings.start if settings.start and len(settings.start) == fit.features.size else ()
        self._start.show_value("; ".join(map(notation.number, start)))
        self.compute(partial(_run, fit, settings), self._show)

    def _forget(self) -> None:
        self.runs = []
        self._settings = replace(self._settings, start=None, rate=None)
        self.playback.seek(0)

    def _clear_earlier(self) -> None:
        self.runs = self.runs[-1:]
        self._show_step()

    def _change(self, gesture: Gesture = Gesture.NONE, **changes: Any) -> None:
        self._settings, self._plays_next_run = replace(self._settings, **changes), True
        self._use(self._is_used.isChecked(), gesture)
        self.refresh()

    def _use(self, is_used: bool, gesture: Gesture = Gesture.NONE) -> None:
        model = with_descent(self.document.project.model, self._settings if is_used else None)
        self.document.set_model(model, gesture)

    def _scale(self, scaling: str) -> None:
        model = self.document.project.model
        if takes_descent(model) and getattr(model, SCALING.name) != scaling:
            self._plays_next_run = True
            self.document.set_model(model.with_setting(SCALING, scaling))

    def _parse_start(self, text: str) -> tuple[float, ...]:
        # A comma with no space after it is a decimal comma, unless that leaves too few numbers.
        size, text = self.linear_fit().features.size, text.strip("()[] ")
        parts = re.split(r"[,;]?\s+|;", text)
        if len(parts) < size:
            parts = text.split(",")
        if len(parts) != size:
            raise UserError(f"This model needs {notation.count(size, 'number')}, with spaces between them.")
        return tuple(map(notation.parse_number, parts))

    def _start_at(self, x: float, y: float) -> None:
        if self.runs:
            theta = self.runs[-1].run.surface.coefficients(np.array([x, y]))
            self._change(Gesture.DRAG, start=tuple(theta.tolist()))

    def _seek(self, step: float, _: float) -> None:
        if self.runs:
            self.playback.seek(int(np.abs(np.array(self.runs[-1].run.steps) - step).argmin()))

    def _show(self, shown: _PlayedRun) -> None:
        watched = self.runs if self.playback.index else self.runs[:-1]
        earlier = [each for each in watched if each.shares_cost_with(shown) and each.name != shown.name]
        if shown.settings.rate:
            # Typed rates are being compared, and the automatic one was never asked for.
            earlier = [each for each in earlier if each.settings.rate]
        self.runs = [*earlier, shown][-RUNS_KEPT:]
        self._rate.setPlaceholderText(notation.number(shown.run.rate, 2))
        self.data.setVisible(plots.has_one_input(shown.fit))
        self.contours.setVisible(shown.fit.features.size == 2)
        self.grid.setColumnStretch(1, int(shown.fit.features.size == 2))
        low, high = shown.scatter.y_range
        # The curve of θ = 0 is kept in view, unless that would squash the points.
        zero = (0.0,) if max(low, -high) < 2 * (high - low) else ()
        self.data.set_axes(*shown.scatter.axes(self.document.project, *zero))
        self._frame_contours()
        self.playback.set_last(len(shown.costs) - 1)
        if self._plays_next_run and shown.settings == self._settings:
            self._plays_next_run = False
            self.playback.seek(0)
            self.playback.play()

    def _frame_contours(self) -> None:
        if not self.runs or self.runs[-1].fit.features.size != 2:
            return
        shown, size = self.runs[-1], self.contours.frame.size
        start, places = shown.run.positions[0], np.array([np.zeros(2), shown.run.surface.bottom])
        view = evenly_scaled(places, *size)
        # A clicked start is in view already, and must not move the view under the pointer.
        slack = 0.01 * (view[0][1] - view[0][0])
        if not all(low - slack <= at <= high + slack for at, (low, high) in zip(start, view, strict=True)):
            view = evenly_scaled(np.vstack([places, start]), *size)
        first, second = theta_names(shown.fit)
        self.contours.set_axes(Axis(f"{first}, features {FEATURES[shown.scaling]}", view[0]), Axis(second, view[1]))

    def _show_step(self) -> None:
        if not self.runs:
            return
        shown = self.runs[-1]
        run, index = shown.run, min(self.playback.index, len(shown.costs) - 1)
        longest = max(each.run.steps[len(each.costs) - 1] for each in self.runs)
        floor, first = max(run.surface.least, min(each.costs.min() for each in self.runs) / 30), shown.costs[0]
        ceiling = min(max(each.costs.max() for each in self.runs), 30 * first)
        self.costs.set_axes(
            Axis("step", (0, 1.02 * max(min(max(2 * run.steps[index], 30), longest), 1)), whole=True),
            Axis("cost J(θ)", padded((min(floor, ceiling), ceiling), True, 0.1), log=True),
        )
        theta = [notation.number(each) for each in run.surface.coefficients(run.positions[index]).tolist()]
        if len(theta) > COEFFICIENTS_SHOWN:
            theta[COEFFICIENTS_SHOWN:] = ["…"]
        self.status.setText(
            f"Step {run.steps[index]:,}:  J = {notation.number(shown.costs[index], 5)},  "
            f"θ = ({', '.join(theta)}) in your units\n{self._verdict(shown, index)}"
        )
        self._clear.setEnabled(len(self.runs) > 1)
        for plot in (self.data, self.costs, self.contours):
            plot.redraw()

    def _verdict(self, shown: _PlayedRun, index: int) -> str:
        run = shown.run
        facts = f"Least J = {notation.number(run.surface.least, 5)}; α below {run.stable_rate:.3g} is stable."
        if index < len(shown.costs) - 1:
            return facts
        if run.has_converged:
            return f"Converged. {facts}"
        return f"Diverged. {facts}" if shown.costs[-1] > shown.costs[0] else f"Stopped short. {facts}"

    def _played(self, shown: _PlayedRun) -> slice:
        """The steps to draw: all those of an earlier run."""
        count = len(shown.costs)
        return slice(min(self.playback.index + 1, count) if shown is self.runs[-1] else count)

    def _colour(self, painter: PlotPainter, shown: _PlayedRun) -> str:
        return plots.line_colour(painter.colours, self.runs.index(shown))

    def _draw_data(self, painter: PlotPainter) -> None:
        if self.runs and plots.has_one_input(self.runs[-1].fit):
            shown = self.runs[-1]
            surface, grid = shown.run.surface, shown.scatter.grid
            shown.scatter.draw(painter)
            painter.line(grid, surface.curve(surface.bottom, grid), painter.colours.muted, 1.5, dashed=True)
            position = shown.run.positions[self._played(shown)][-1]
            painter.line(grid, surface.curve(position, grid), painter.colours.curve, BOLD)

    def _draw_costs(self, painter: PlotPainter) -> None:
        if not self.runs:
            return
        least = self.runs[-1].run.surface.least
        painter.line(painter.frame.x.range, [least] * 2, painter.colours.muted, 1.5, dashed=True)
        keys, drawn = [], []
        for shown in self.runs:
            played, colour = self._played(shown), self._colour(painter, shown)
            drawn.append((np.array(shown.run.steps[played], float), shown.costs[played]))
            painter.line(*drawn[-1], colour, BOLD if shown is self.runs[-1] else 1.6)
            keys.append(Key(self._label(shown), colour))
        if not painter.exact:
            plots.draw_position(painter, drawn[-1][0][-1], drawn[-1][1][-1])
        plots.draw_names(painter, [*keys[::-1], Key("least J (dashed)", painter.colours.muted)])

    def _label(self, shown: _PlayedRun) -> str:
        words = [f"α = {notation.number(shown.run.rate, 3)}"]
        if len({each.scaling for each in self.runs}) > 1:
            words.append(FEATURES[shown.scaling])
        if len({each.settings.method for each in self.runs}) > 1:
            words.append(shown.settings.method)
        return ", ".join(words)

    def _draw_contours(self, painter: PlotPainter) -> None:
        if not self.runs or self.runs[-1].fit.features.size != 2:
            return
        last = self.runs[-1]
        plots.draw_contours(painter, last.run.surface)
        for shown in self.runs:
            if shown.scaling == last.scaling:
                positions = shown.run.positions[self._played(shown)]
                plots.draw_path(painter, positions, self._colour(painter, shown), 2.2 if shown is last else 1.2)
        plots.draw_position(painter, *last.run.positions[self._played(last)][-1])
