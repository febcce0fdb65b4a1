"""Ridge: the curve, its coefficients shrinking as λ grows, and the errors by which Auto chooses λ."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import Qt

from regapp.analysis.outcome import FitOutcome
from regapp.arrays import Floats
from regapp.data import notation
from regapp.document.document import Document, Gesture
from regapp.document.latest import Latest
from regapp.document.tasks import Tasks
from regapp.errors import UserError
from regapp.fitting.linear.fit import LinearFit
from regapp.fitting.linear.model import RIDGE
from regapp.learn.descent import takes_descent, with_descent
from regapp.learn.shrinkage import RidgePath, penalised_coefficients, ridge_path
from regapp.scene.frame import padded
from regapp.ui.learn import plots
from regapp.ui.learn.page import LessonPage, theta_names
from regapp.ui.learn.plots import BOLD, LessonPlot, Scatter
from regapp.ui.plot.painter import Key, PlotPainter, Symbol
from regapp.ui.plot.plot import Axis

SCALED = {"auto": "θ, standardised", "standard": "θ, standardised", "none": "θ"}
# With less height than this for each, the labels would hide the curves.
PIXELS_PER_LABEL = 16


@dataclass(frozen=True, eq=False)
class _RidgeFit:
    fit: LinearFit
    scatter: Scatter
    path: RidgePath
    curve: Floats | None
    squares: float | None
    """Σθ² of the coefficients that ridge shrinks, unless it is off."""

    @property
    def unit(self) -> float:
        """A power of ten below the coefficients at the best λ."""
        at_best = self.path.coefficients[self.path.validation.values == self.path.validation.best]
        return float(10 ** np.floor(np.log10(np.abs(at_best).max() / 3 or 1.0)))

    def heights(self, theta: Floats) -> Floats:
        """Even near 0 and logarithmic beyond, since without ridge a flexible fit's coefficients are huge."""
        return np.asarray(np.arcsinh(theta / self.unit))


def _shown_for(fit: LinearFit, path: RidgePath) -> _RidgeFit:
    scatter, squares = Scatter.of(fit), None
    if fit.problem.ridge:
        squares = float(np.sum(penalised_coefficients(fit.problem)[int(fit.features.intercept) :] ** 2))
    return _RidgeFit(fit, scatter, path, fit.predict(scatter.grid) if plots.has_one_input(fit) else None, squares)


class RidgePage(LessonPage):
    def __init__(self, document: Document, tasks: Tasks, outcome: Latest[FitOutcome]) -> None:
        super().__init__(document, tasks, outcome)
        self.shown: _RidgeFit | None = None
        self._path_is_for: object = None
        self.data = LessonPlot("The curve with ridge", self._draw_data)
        self.coefficients = LessonPlot("Coefficients against λ", self._draw_coefficients)
        self.errors = LessonPlot("Errors against λ", self._draw_errors)
        for plot in (self.coefficients, self.errors):
            plot.on_press(self._choose, Qt.CursorShape.PointingHandCursor)
            plot.released.connect(document.end_gesture)
        self.grid.addWidget(self.data, 0, 0, 2, 1)
        self.grid.addWidget(self.coefficients, 0, 1)
        self.grid.addWidget(self.errors, 1, 1)
        self.grid.setColumnStretch(1, 1)

    def follow(self) -> None:
        fit, outcome = self.linear_fit(), self.outcome.value
        if fit.features.size == int(fit.features.intercept):
            raise UserError("Ridge leaves the intercept free, and this model has nothing else. Raise the degree.")
        model = with_descent(self.model_of(fit), None).with_setting(RIDGE, 0.0)
        # The path does not depend on λ, so a drag of λ only moves the mark.
        question = outcome.request.sheet, outcome.request.subset, model
        path = self.shown.path if self.shown and self._path_is_for == question else None
        self.compute(
            lambda: _shown_for(fit, path or ridge_path(model, fit.problem, fit.plain_data)),
            partial(self._show, question),
        )

    def _choose(self, ridge: float, _: float) -> None:
        model = self.document.project.model
        if self.shown and takes_descent(model):
            best, scale = self.shown.path.validation.best, self.errors.frame.x
            is_at_best = abs(scale.to_pixels(best) - scale.to_pixels(ridge)) < 4
            ridge = best if is_at_best else float(f"{ridge:.2g}")
            self.document.set_model(model.with_setting(RIDGE, ridge), Gesture.DRAG)

    def _show(self, question: object, shown: _RidgeFit) -> None:
        self._path_is_for, self.shown = question, shown
        validation, problem = shown.path.validation, shown.fit.problem
        self.data.setVisible(shown.curve is not None)
        self.grid.setColumnStretch(0, int(shown.curve is not None))
        self.data.set_axes(*shown.scatter.axes(self.document.project, margin=0.25))
        along = Axis("λ", padded((validation.values.min(), validation.values.max()), True, 0.02), log=True)
        heights = shown.heights(shown.path.coefficients)
        span = padded((heights.min(initial=0), heights.max(initial=0)), False, 0.12)
        self.coefficients.set_axes(along, Axis(SCALED[problem.scaling], span, has_ticks=False))
        errors = np.append(validation.rmse, validation.loo_rmse)
        errors = errors[errors > 0]
        span = (errors.min(), min(errors.max(), 6 * errors[0])) if len(errors) else (0.1, 1)
        self.errors.set_axes(along, Axis("RMSE", padded(span, True, 0.14), log=True))
        state = "Ridge is off: λ = 0."
        if shown.squares is not None:
            state = (
                f"λ = {notation.number(problem.ridge, 3)}:  Σθⱼ² = {notation.number(shown.squares)},  "
                f"{notation.number(shown.fit.solution.effective_df, 3)} effective coefficients of {len(problem.z)}"
            )
        best = notation.number(validation.best, 3)
        self.status.setText(f"{state}\nDrag along λ to set it. The leave-one-out error is least at λ = {best}.")
        for plot in (self.data, self.coefficients, self.errors):
            plot.redraw()

    def _draw_data(self, painter: PlotPainter) -> None:
        if (shown := self.shown) and shown.curve is not None:
            self.draw_truth(painter)
            shown.scatter.draw(painter)
            painter.line(shown.scatter.grid, shown.curve, painter.colours.curve, BOLD)

    def _draw_coefficients(self, painter: PlotPainter) -> None:
        if shown := self.shown:
            names = theta_names(shown.fit)[int(shown.fit.features.intercept) :]
            self._draw_scale(painter, shown)
            self._draw_mark(painter, shown)
            labels = names if len(names) * PIXELS_PER_LABEL <= painter.height else []
            heights = shown.heights(shown.path.coefficients.T)
            plots.draw_labelled_curves(painter, shown.path.validation.values, heights, labels)

    def _draw_scale(self, painter: PlotPainter, shown: _RidgeFit) -> None:
        """Along the right edge, where ridge has left room."""
        scale, pitch = painter.frame.y, painter.qt.fontMetrics().height()
        sizes = shown.unit * 10.0 ** np.arange(int(max(-scale.low, scale.high) / np.log(10)) + 1)
        taken: list[float] = []
        for value in (0.0, *sizes, *-sizes):
            height = float(shown.heights(np.array(value)))
            down = float(scale.to_pixels(height))
            if pitch < down < painter.height and all(abs(down - other) > pitch for other in taken):
                taken.append(down)
                painter.rules(painter.colours.grid if value else painter.colours.rule, y=[height])
                painter.text(notation.number(value), painter.width, down - pitch, painter.colours.muted, 1)

    def _draw_errors(self, painter: PlotPainter) -> None:
        if shown := self.shown:
            validation, colours = shown.path.validation, painter.colours
            values, is_best = validation.values, validation.values == validation.best
            self._draw_mark(painter, shown)
            painter.line(values, validation.rmse, colours.point, 2)
            painter.line(values, validation.loo_rmse, colours.curve, 2)
            star = Symbol("star", 17, colours.edited, colours.paper)
            painter.dots(values[is_best], validation.loo_rmse[is_best], star)
            keys = [Key("leave-one-out", colours.curve), Key("training", colours.point)]
            plots.draw_legend(painter, keys, (values, validation.rmse), (values, validation.loo_rmse))

    def _draw_mark(self, painter: PlotPainter, shown: _RidgeFit) -> None:
        if shown.fit.problem.ridge:
            plots.draw_mark(painter, shown.fit.problem.ridge)
