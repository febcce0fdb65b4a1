"""Fit by hand: the user's own curve, its residuals as squares, and its cost beside the least possible."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtWidgets import QScrollArea, QWidget

from regapp.analysis.outcome import FitOutcome
from regapp.arrays import Floats
from regapp.data import notation
from regapp.data.dataset import LARGEST
from regapp.document.document import Document
from regapp.document.latest import Latest
from regapp.document.tasks import Tasks
from regapp.errors import UserError
from regapp.fitting.linear.fit import LinearFit
from regapp.learn.cost import CostSurface
from regapp.scene.frame import Range
from regapp.ui.learn.page import LessonPage, theta_names
from regapp.ui.learn.plots import BOLD, LessonPlot, Scatter, draw_contours, draw_position, has_one_input
from regapp.ui.panels.slider import ValueSlider
from regapp.ui.plot.painter import PlotPainter, Symbol
from regapp.ui.plot.plot import Axis
from regapp.ui.theme import faded
from regapp.ui.widgets import button, column

MOST_COEFFICIENTS = 21
# More squares than this hide one another, and take longer than a frame to fill.
MOST_SQUARES = 60


@dataclass(frozen=True, eq=False)
class _Exercise:
    """`design` is Φ at the `handles`, the places along x at which the curve is held while it is dragged."""

    fit: LinearFit
    scatter: Scatter
    surface: CostSurface
    best: Floats
    ranges: list[Range]
    handles: Floats
    design: Floats


def _exercise_of(fit: LinearFit) -> _Exercise:
    problem, size, scatter = fit.problem, fit.features.size, Scatter.of(fit)
    # Over θ in the user's units, each slider moves the point along one axis. Ridge's cost depends on its scaling.
    surface = CostSurface(replace(problem, scaling="none") if size == 2 and not problem.ridge else problem)
    best, to_user = surface.coefficients(surface.bottom), fit.features.from_user_matrix()
    with np.errstate(all="ignore"):
        feature_sizes = np.hypot.reduce(np.abs(problem.r @ to_user)) / np.sqrt(problem.weight)
    if not (np.abs(best) < LARGEST / 10).all():
        raise UserError("These coefficients are too large to set by hand. Rescale x or y.")
    reach = np.maximum(1.25 * np.abs(best), (fit.data.y_span or 1.0) / np.where(feature_sizes > 0, feature_sizes, 1))
    # Crowded toward the ends, as Chebyshev's nodes are, handles keep a polynomial from swinging between them.
    low, high = fit.data.x_range
    shares = (1 - np.cos(np.pi * (np.arange(size) + 0.5) / size)) / 2
    handles = low + (high - low) * shares
    ranges = list(zip((best - reach).tolist(), (best + reach).tolist(), strict=True))
    return _Exercise(fit, scatter, surface, best, ranges, handles, fit.features.at([handles]).T)


class ByHandPage(LessonPage):
    descend_from = Signal(tuple)

    def __init__(self, document: Document, tasks: Tasks, outcome: Latest[FitOutcome]) -> None:
        super().__init__(document, tasks, outcome)
        self._exercise: _Exercise | None = None
        self.theta: Floats = np.zeros(0)
        """In the user's units."""
        self._handle = 0
        self._sliders: list[ValueSlider] = []
        self.data = LessonPlot("Your curve and its squares", self._draw_data)
        self.data.grabbed.connect(self._grab)
        self.data.on_press(self._drag, Qt.CursorShape.SizeVerCursor)
        self.contours = LessonPlot("Contours of your cost", self._draw_contours)
        self.contours.on_press(self._place, Qt.CursorShape.CrossCursor)
        self._panel = QScrollArea(widgetResizable=True)
        self._panel.setFrameShape(QScrollArea.Shape.NoFrame)
        self._panel.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._panel.setMinimumWidth(230)
        self.grid.addWidget(self.data, 0, 0, 2, 1)
        self.grid.addWidget(self._panel, 0, 1)
        self.grid.addWidget(self.contours, 1, 1)
        self.grid.setColumnStretch(0, 3)
        self.grid.setColumnStretch(1, 2)
        self.add_controls(
            button("Flat Line", self._flatten, "Start again from a level line."),
            button("Best Fit", self._solve, "Jump to the θ with the least cost."),
            button("Descend from Here", self._descend, "Let gradient descent go on from your θ."),
            None,
        )
        self.document.table_changed.connect(self._forget)

    def follow(self) -> None:
        fit = self.linear_fit()
        if not has_one_input(fit):
            raise UserError("Fitting by hand takes one input.")
        if fit.features.size > MOST_COEFFICIENTS:
            raise UserError(f"Fitting by hand takes up to {MOST_COEFFICIENTS} coefficients. Choose a smaller model.")
        self.compute(partial(_exercise_of, fit), self._show)

    def _forget(self) -> None:
        self._exercise = None

    def _show(self, exercise: _Exercise) -> None:
        before, self._exercise = self._exercise, exercise
        self.data.set_axes(*exercise.scatter.axes(self.document.project, margin=0.2))
        if has_contours := len(exercise.best) == 2:
            self._frame_contours(exercise)
        self.contours.setVisible(has_contours)
        self.grid.setRowStretch(1, int(has_contours))
        if before and before.fit.labels == exercise.fit.labels:
            self._set(self.theta)
        else:
            self._make_sliders(exercise.fit)
            self._flatten()

    def _frame_contours(self, exercise: _Exercise) -> None:
        surface, names, ranges = exercise.surface, theta_names(exercise.fit), exercise.ranges
        if not surface.is_unscaled:
            corners = np.array([surface.position([x, y]) for x in ranges[0] for y in ranges[1]])
            ranges = [(min(each), max(each)) for each in corners.T.tolist()]
            names = [f"{name}, scaled" for name in names]
        self.contours.set_axes(*map(Axis, names, ranges))

    def _make_sliders(self, fit: LinearFit) -> None:
        self._sliders = [
            ValueSlider(name, f"The coefficient of {feature}.", partial(self._slide, index), auto=False)
            for index, (name, feature) in enumerate(zip(theta_names(fit), fit.labels, strict=True))
        ]
        panel = QWidget()
        column(panel, *self._sliders, margin=8).addStretch()
        self._panel.setWidget(panel)
        self._panel.setMaximumHeight(panel.sizeHint().height() if len(self._sliders) == 2 else 100_000)

    def _set(self, theta: Floats) -> None:
        if not (exercise := self._exercise):
            return
        theta = np.nan_to_num(theta).clip(-LARGEST / 2, LARGEST / 2)
        self.theta, surface = theta, exercise.surface
        for slider, value, span in zip(self._sliders, theta.tolist(), exercise.ranges, strict=True):
            slider.set_range(*span)
            slider.show_value(value)
        with np.errstate(all="ignore"):
            cost = float(surface.cost(surface.position(theta)))
        meaning = "J is half the squares' total area"
        if exercise.fit.data.weighted:
            meaning += ", each times its weight"
        if surface.problem.ridge:
            meaning += ", plus ridge's penalty"
        if exercise.fit.n > MOST_SQUARES:
            meaning += " (only some are drawn)"
        self.status.setText(
            f"Your J(θ) = {notation.number(cost)}      Least possible = {notation.number(surface.least)}\n"
            f"Drag the curve or a slider. {meaning}."
        )
        self.data.redraw()
        self.contours.redraw()

    def _heights(self, exercise: _Exercise, x: Floats) -> Floats:
        return exercise.surface.curve(exercise.surface.position(self.theta), x)

    def _flatten(self) -> None:
        if exercise := self._exercise:
            theta = np.zeros(len(exercise.best))
            if exercise.fit.features.intercept:
                theta[0] = np.mean(exercise.scatter.y_range)
            self._set(theta)

    def _solve(self) -> None:
        if self._exercise:
            self._set(self._exercise.best)

    def _descend(self) -> None:
        if self._exercise:
            self.descend_from.emit(tuple(self.theta.tolist()))

    def _slide(self, index: int, value: float) -> None:
        theta = self.theta.copy()
        theta[index] = value
        self._set(theta)

    def _place(self, x: float, y: float) -> None:
        if self._exercise:
            self._set(self._exercise.surface.coefficients(np.array([x, y])))

    def _grab(self, across: float, _: float) -> None:
        if self._exercise:
            self._handle = int(np.abs(self.data.frame.x.to_pixels(self._exercise.handles) - across).argmin())

    def _drag(self, _: float, y: float) -> None:
        """Brings the grabbed handle to this height, and leaves the others where they are."""
        if (exercise := self._exercise) and np.isfinite(exercise.design).all():
            moves = np.zeros(len(exercise.handles))
            moves[self._handle] = y - self._heights(exercise, exercise.handles)[self._handle]
            change = np.linalg.lstsq(exercise.design, moves)[0]
            self._set(self.theta + exercise.fit.features.user_matrix() @ change)

    def _draw_data(self, painter: PlotPainter) -> None:
        if not (exercise := self._exercise):
            return
        scatter, colours = exercise.scatter, painter.colours
        some = slice(None, None, math.ceil(len(scatter.x) / MOST_SQUARES))
        across, down = painter.pixels(scatter.x[some], scatter.y[some])
        on_curve = painter.pixels(scatter.x[some], self._heights(exercise, scatter.x[some]))[1]
        painter.qt.setPen(faded(colours.curve, 0.7))
        painter.qt.setBrush(faded(colours.curve, 0.13))
        painter.qt.setRenderHint(painter.qt.RenderHint.Antialiasing, False)
        for left, top, side in zip(across, np.minimum(down, on_curve), np.abs(down - on_curve), strict=True):
            # Each square opens toward the middle, where there is room for it.
            painter.qt.drawRect(QRectF(left if left < painter.width / 2 else left - side, top, side, side))
        painter.qt.setRenderHint(painter.qt.RenderHint.Antialiasing)
        painter.line(scatter.grid, self._heights(exercise, scatter.grid), colours.curve, BOLD)
        scatter.draw(painter)
        handle = Symbol("o", 14, colours.paper, colours.curve, 2.5)
        painter.dots(exercise.handles, self._heights(exercise, exercise.handles), handle)

    def _draw_contours(self, painter: PlotPainter) -> None:
        if self._exercise and len(self.theta) == 2:
            draw_contours(painter, self._exercise.surface)
            draw_position(painter, *self._exercise.surface.position(self.theta))
