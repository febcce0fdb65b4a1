"""Simulate: samples from a typed curve, the fan of fits to many of them, and bias² and variance."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent

from regapp.analysis.outcome import FitOutcome
from regapp.arrays import Floats
from regapp.data import notation
from regapp.data.dataset import Dataset
from regapp.document.document import Document, Gesture
from regapp.document.latest import Latest
from regapp.document.tasks import Policy, Tasks
from regapp.errors import UserError
from regapp.files.examples import simulated_project
from regapp.fitting.fit import Fit
from regapp.fitting.model import Model
from regapp.fitting.settings import AUTO, Kind
from regapp.learn.descent import with_descent
from regapp.learn.simulation import SAMPLES, Fan, Simulation, Tradeoff, fan_of, tradeoff_of
from regapp.scene.frame import padded
from regapp.ui.learn import plots
from regapp.ui.learn.page import LessonPage, parse_whole
from regapp.ui.learn.plots import BOLD, LessonPlot, Scatter
from regapp.ui.plot.painter import Key, PlotPainter, Symbol
from regapp.ui.plot.plot import Axis
from regapp.ui.theme import faded
from regapp.ui.widgets import Field, button, check

# More curves than this add nothing to the eye, and would not be drawn within a frame.
CURVES_DRAWN = 30
# The view of the errors reaches this far below and above the least total.
BELOW_LEAST, ABOVE_LEAST = 100, 300


@dataclass(frozen=True, eq=False)
class _SampleFit:
    scatter: Scatter
    curve: Floats
    model: Model[Any]
    fan: Fan | None


@lru_cache(1)
def _samples(simulation: Simulation) -> list[Dataset]:
    """Kept, with their summaries, for the next position of the slider."""
    return simulation.many_samples()


def _shown_for(fit: Fit, model: Model[Any], simulation: Simulation | None) -> _SampleFit:
    scatter = Scatter.of(fit)
    fan = fan_of(simulation, _samples(simulation), model) if simulation else None
    return _SampleFit(scatter, fit.predict(scatter.grid), model, fan)


class SimulatePage(LessonPage):
    def __init__(self, document: Document, tasks: Tasks, outcome: Latest[FitOutcome]) -> None:
        super().__init__(document, tasks, outcome)
        self._draft = Simulation()
        """What the fields show. It reaches the document at once only when that holds a simulation already."""
        self.shown: _SampleFit | None = None
        self.tradeoff: Tradeoff | None = None
        self._tradeoff_is_for: object = None
        self._tradeoff_note = ""
        self._sweeper = tasks.lane(Policy.BACKGROUND, "Simulating")

        def field(name: str, title: str, parse: Any, width: int, tip: str) -> Field:
            return Field(title, lambda text: self._change(**{name: parse(text)}), width=width, tip=tip)

        self._fields = {
            "curve": field("curve", "True curve", str, 0, "Any arithmetic in x, such as sin(2*pi*x)."),
            "low": field("low", "Least x", notation.parse_number, 50, "The points are evenly spaced from here."),
            "high": field("high", "Greatest x", notation.parse_number, 50, "The points are evenly spaced up to here."),
            "count": field("count", "Points", parse_whole, 66, "How many points each sample has."),
            "noise": field("noise", "Noise SD", notation.parse_number, 56, "The standard deviation of the noise."),
        }
        tip = f"Fit the model to {SAMPLES} samples, and measure its bias and variance."
        self._many = check("Many Samples", tip, lambda _: self.refresh())
        new = button("New Sample", self._new_sample, "Draw fresh noise. Undo brings back the points that were there.")
        curve, low, high, count, noise = self._fields.values()
        self.add_controls("True curve  y =", curve, "x from", low, "to", high)
        self.add_controls("n", count, "Noise", noise, new, self._many, None)
        self.data = LessonPlot("Samples and the true curve", self._draw_data)
        self.errors = LessonPlot("Bias and variance", self._draw_errors)
        self.errors.on_press(self._choose, Qt.CursorShape.PointingHandCursor)
        self.errors.released.connect(document.end_gesture)
        self.grid.addWidget(self.data, 0, 0)
        self.grid.addWidget(self.errors, 0, 1)
        self.grid.setColumnStretch(0, 1)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if self.tradeoff is None:
            self._sweep(None, None)

    def follow(self) -> None:
        simulation = self.simulation
        self._draft = simulation or self._draft
        for name, field in self._fields.items():
            value = getattr(self._draft, name)
            field.show_value(notation.number(value, 6) if isinstance(value, float) else str(value))
        if simulation is None:
            raise UserError("Type a true curve and press New Sample. The sample takes the place of any points here.")
        fit = self.current_fit()
        model = with_descent(self.model_of(fit), None)
        many = replace(simulation, seed=0) if self._many.isChecked() else None
        self.compute(partial(_shown_for, fit, model, many), self._show)
        self._sweep(many, model)

    def _sweep(self, simulation: Simulation | None, model: Model[Any] | None) -> None:
        """Works out the tradeoff afresh, unless only the setting that it runs over has changed."""
        setting = self.document.project.model.tuning_setting
        question = (simulation, model.with_setting(setting, AUTO)) if simulation and model and setting else None
        if question == self._tradeoff_is_for:
            return
        self._sweeper.abandon()
        self._tradeoff_is_for, self.tradeoff, self._tradeoff_note = question, None, "Fitting every sample…"
        if simulation and model and setting:
            # Its own samples, since a dataset's summaries are not to be built on two threads at once.
            self._sweeper.run(
                lambda: tradeoff_of(simulation, simulation.many_samples(), model, setting),
                self._show_tradeoff,
                self._explain_tradeoff,
            )

    def _change(self, **changes: Any) -> None:
        draft = replace(self._draft, **changes)
        if self.simulation:
            self._draw_sample(draft)
        self._draft = draft
        self.refresh()

    def _new_sample(self) -> None:
        try:
            self._draw_sample(replace(self._draft, seed=self._draft.seed + 1))
        except UserError as error:
            self.refuse(str(error))

    def _draw_sample(self, simulation: Simulation) -> None:
        self.document.replace_table("New Sample", simulated_project(simulation))
        # The canvas frames itself anew, as the curve or its range may have changed.
        self.document.set_view(x_range=None, y_range=None)

    def _choose(self, value: float, _: float) -> None:
        if tradeoff := self.tradeoff:
            setting = tradeoff.setting
            if setting.kind is Kind.WHOLE:
                value = int(tradeoff.values[np.abs(tradeoff.values - value).argmin()])
            else:
                value = float(f"{np.clip(value, tradeoff.values.min(), tradeoff.values.max()):.3g}")
            self.document.set_model(self.document.project.model.with_setting(setting, value), Gesture.DRAG)

    def _show(self, shown: _SampleFit) -> None:
        self.shown, simulation, fan = shown, self._draft, shown.fan
        has_errors = self._tradeoff_is_for is not None
        self.errors.setVisible(has_errors)
        self.grid.setColumnStretch(1, int(has_errors))
        # The view follows from the truth alone, so that it keeps still from one sample to the next.
        truth = self._truth()
        truth, reach = truth[np.isfinite(truth)], 3 * simulation.noise
        self.data.set_axes(*shown.scatter.axes(self.document.project, truth.min() - reach, truth.max() + reach))
        if fan:
            squared_bias, variance = fan.squared_bias, fan.variance
            self.status.setText(
                f"bias² {notation.number(squared_bias, 3)}  +  variance {notation.number(variance, 3)}  =  "
                f"{notation.number(squared_bias + variance, 3)}, the mean squared miss of the truth\n"
                f"{shown.model.describe()}, fitted to {SAMPLES} samples."
            )
        else:
            miss = np.nanmean((np.interp(simulation.grid(), shown.scatter.grid, shown.curve) - self._truth()) ** 2)
            self.status.setText(
                f"This fit's mean squared miss of the truth: {notation.number(float(miss), 3)}\n"
                "Press New Sample, and watch how far the fit moves."
            )
        self.data.redraw()
        self.errors.redraw()

    def _truth(self) -> Floats:
        return self._draft.truth(self._draft.grid())

    def _show_tradeoff(self, tradeoff: Tradeoff) -> None:
        total = tradeoff.squared_bias + tradeoff.variance
        if not (total > 0).any():
            self._explain_tradeoff("There is no error to divide up.")
            return
        self.tradeoff, setting, least = tradeoff, tradeoff.setting, total[total > 0].min()
        span, is_whole = (tradeoff.values.min(), tradeoff.values.max()), setting.kind is Kind.WHOLE
        self.errors.set_axes(
            Axis(setting.label, padded(span, not is_whole, 0.04), log=not is_whole, whole=is_whole),
            Axis(
                "mean squared error",
                padded((least / BELOW_LEAST, min(np.nanmax(total), least * ABOVE_LEAST)), True),
                log=True,
            ),
        )
        self.errors.redraw()

    def _explain_tradeoff(self, reason: str) -> None:
        self._tradeoff_note = reason
        self.errors.redraw()

    def _draw_data(self, painter: PlotPainter) -> None:
        if not (shown := self.shown):
            return
        colours, scatter = painter.colours, shown.scatter
        keys = [Key("true curve", colours.ink, line="dashed")]
        if fan := shown.fan:
            for curve in fan.curves[:CURVES_DRAWN]:
                painter.line(fan.x, curve, faded(colours.curve, 0.3), 1)
            painter.line(fan.x, fan.mean, colours.lens, 3.4)
            keys += [Key("fits", faded(colours.curve, 0.5)), Key("their mean", colours.lens)]
        else:
            scatter.draw(painter)
            painter.line(scatter.grid, shown.curve, colours.curve, BOLD)
            keys.append(Key("fit", colours.curve))
        self.draw_truth(painter)
        plots.draw_legend(painter, keys, (scatter.x, scatter.y), (self._draft.grid(), self._truth()))

    def _draw_errors(self, painter: PlotPainter) -> None:
        if not ((tradeoff := self.tradeoff) and self.shown):
            painter.message(self._tradeoff_note)
            return
        colours, fan = painter.colours, self.shown.fan
        now = getattr(self.shown.model, tradeoff.setting.name, None)
        keys, drawn = [], []
        if now is not None:
            plots.draw_mark(painter, now)
        for name, colour, errors, current in (
            ("bias²", colours.lens, tradeoff.squared_bias, fan and fan.squared_bias),
            ("variance", colours.curve, tradeoff.variance, fan and fan.variance),
            ("sum", colours.ink, tradeoff.squared_bias + tradeoff.variance, fan and fan.squared_bias + fan.variance),
        ):
            drawn.append((tradeoff.values, np.maximum(errors, painter.frame.y.low / 10)))
            painter.line(*drawn[-1], colour, 2.2)
            keys.append(Key(name, colour))
            if now is not None and current:
                painter.dots([now], [current], Symbol("o", 10, colour, colours.paper))
        plots.draw_legend(painter, keys, *drawn)
