"""The maths: Φ and the normal equations of the present fit, or of one value of a local fit."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from regapp.analysis.outcome import FitOutcome
from regapp.arrays import Floats
from regapp.data import notation
from regapp.document.document import Document
from regapp.document.latest import Latest
from regapp.document.tasks import Tasks
from regapp.errors import UserError
from regapp.fitting.fit import Fit
from regapp.fitting.lens import Lens
from regapp.fitting.linear.fit import LinearFit
from regapp.fitting.linear.model import as_linear
from regapp.learn.matrices import NormalEquations, design_at, linear_equations, local_equations
from regapp.ui.learn import plots
from regapp.ui.learn.matrix import MatrixView
from regapp.ui.learn.page import LessonPage, theta_name, theta_names
from regapp.ui.learn.plots import BOLD, LessonPlot, Scatter
from regapp.ui.plot.lens import draw_bump, draw_local_line, draw_veil
from regapp.ui.plot.painter import PlotPainter, Symbol
from regapp.ui.widgets import check, column, label

HOVER_PIXELS = 14
TERMS_WRITTEN = 4
COLUMN_PIXELS = 80


@dataclass(frozen=True, eq=False)
class _WorkedFit:
    """`terms` has a row for each θⱼφⱼ(x) over the scatter's grid. With several inputs there is no `curve`."""

    equations: NormalEquations
    names: list[str]
    scatter: Scatter
    curve: Floats | None
    summary: str
    terms: Floats = field(default_factory=lambda: np.empty((0, 0)))
    lens: Lens | None = None

    def term(self, index: int) -> str:
        feature = self.equations.labels[index]
        return self.names[index] if feature == "1" else f"{self.names[index]}·{feature}"


def _linear(fit: LinearFit) -> _WorkedFit:
    problem, scatter = fit.problem, Scatter.of(fit)
    equations = linear_equations(problem, fit.data)
    summary = "Hover over a row of Φ to light its point."
    if problem.ridge and problem.scaling != "none":
        summary = "Ridge works on standardised features, so Φ and θ are theirs."
    if not plots.has_one_input(fit):
        return _WorkedFit(equations, theta_names(fit), scatter, None, summary)
    terms = (design_at(problem, [scatter.grid]) * equations.theta).T
    return _WorkedFit(equations, theta_names(fit), scatter, fit.predict(scatter.grid), summary, terms)


def _local(fit: Fit, x: float) -> _WorkedFit:
    lens = fit.lens(x) if plots.has_one_input(fit) else None
    if lens is None:
        raise UserError("There are matrices to show for Polynomial, Basis, and Local with one input.")
    scatter, names = Scatter.of(fit), [theta_name(index) for index in range(len(lens.theta))]
    summary = f"At x = {notation.number(x)} that is {notation.number(lens.theta[0])}. Drag on the plot to move x."
    return _WorkedFit(local_equations(lens, fit.data), names, scatter, fit.predict(scatter.grid), summary, lens=lens)


class MathsPage(LessonPage):
    def __init__(self, document: Document, tasks: Tasks, outcome: Latest[FitOutcome]) -> None:
        super().__init__(document, tasks, outcome)
        self.shown: _WorkedFit | None = None
        self.lit_row = -1
        self.data = LessonPlot("The points of Φ", self._draw_data)
        self.data.on_press(self._park_lens, Qt.CursorShape.ArrowCursor)
        self.data.viewport().setMouseTracking(True)
        self.data.hovered.connect(self._hover)
        self.data.left.connect(lambda: self._light(-1))
        self.design, self.matrix, self.theta, self.right_side = map(MatrixView, ("Φ", "ΦᵀΦ", "θ", "Φᵀy"))
        self.design.row_hovered.connect(self._light)
        self._design_title, self._matrix_title, self._right_title = label(), label(), label()
        above, below = QWidget(), QWidget()
        column(above, self._design_title, self.design, margin=6).setSpacing(2)
        equation = QGridLayout(below)
        equation.setContentsMargins(6, 0, 6, 6)
        equation.setVerticalSpacing(2)
        titles = self._matrix_title, label("θ"), self._right_title
        for place, title, view in zip((0, 2, 4), titles, (self.matrix, self.theta, self.right_side), strict=True):
            equation.addWidget(title, 0, place)
            equation.addWidget(view, 1, place)
            view.setSelectionMode(view.SelectionMode.NoSelection)
            view.horizontalHeader().hide()
            # The three scroll as one, so that their rows stay side by side.
            view.verticalScrollBar().valueChanged.connect(self._scroll)
        equation.addWidget(label("×"), 1, 1)
        equation.addWidget(label("="), 1, 3)
        equation.setColumnStretch(0, 1000)
        equation.setColumnStretch(5, 1)
        self._equation, self._beside = below, above
        self.grid.setColumnStretch(1, 1)
        self.grid.addWidget(self.data, 0, 0)
        self.grid.addWidget(above, 0, 1)
        self.grid.addWidget(below, 1, 0, 1, 2)
        self.grid.setRowStretch(0, 3)
        self.grid.setRowStretch(1, 2)
        self._draws_each = check("Draw each", "Draw each term θⱼφⱼ(x). They add up to the curve.", self._frame_data)
        self.add_to_footer(self._draws_each)
        self.document.options_changed.connect(self.refresh)

    def follow(self) -> None:
        fit, parked = self.current_fit(), self.document.project.view.lens_at
        if linear := as_linear(fit):
            self.compute(partial(_linear, linear), self._show)
        else:
            self.compute(partial(_local, fit, sum(fit.data.x_range) / 2 if parked is None else parked), self._show)

    def _show(self, shown: _WorkedFit) -> None:
        self.shown, equations = shown, shown.equations
        columns, headings, product = [equations.design, equations.points.y], [*equations.labels, "y"], "Φᵀ"
        title = "Φ, a row for each point, and y"
        if equations.weights is not None:
            columns, headings, product = [*columns, equations.weights], [*headings, "weight"], "ΦᵀW"
            title = "Φ, y and the weights W"
        self._design_title.setText(title)
        self._matrix_title.setText(f"{product}Φ + λI" if equations.penalties.any() else f"{product}Φ")
        self._right_title.setText(f"{product}y")
        self.design.show_matrix(np.column_stack(columns), headings)
        self.matrix.show_matrix(equations.matrix)
        self.theta.show_matrix(equations.theta[:, None])
        self.right_side.show_matrix(equations.right_side[:, None])
        size, row_height = len(equations.theta), self.matrix.verticalHeader().defaultSectionSize()
        self._equation.setMaximumHeight(max(size + 2, 5) * row_height + 8)
        self.matrix.setMaximumWidth(max(self.matrix.full_width, self.matrix.minimumWidth()))
        for view in (self.theta, self.right_side):
            view.setFixedWidth(view.full_width)
        terms = [shown.term(index) for index in range(size)]
        if size > TERMS_WRITTEN:
            terms[TERMS_WRITTEN:] = ["…"]
        self.status.setText(f"h(x) = θᵀ{'x' if shown.lens else 'φ(x)'} = {' + '.join(terms)}\n{shown.summary}")
        self.data.setVisible(shown.curve is not None)
        self.grid.setColumnStretch(0, int(shown.curve is not None))
        # Φ takes up to half the page. Its width ignores its numbers, or a drag would resize the plot under it.
        wanted = len(headings) * COLUMN_PIXELS + 12
        self._beside.setMaximumWidth(
            max(wanted, self._beside.minimumSizeHint().width()) if shown.curve is not None else 100_000
        )
        self._draws_each.setVisible(bool(shown.terms.size))
        self._frame_data(self._draws_each.isChecked())

    def _frame_data(self, draws_each: bool) -> None:
        if shown := self.shown:
            terms = shown.terms[np.isfinite(shown.terms)]
            heights = (terms.min(), terms.max()) if draws_each and terms.size else ()
            self.data.set_axes(*shown.scatter.axes(self.document.project, *heights, margin=0.3 if shown.lens else 0.12))
            self.data.redraw()

    def _scroll(self, row: int) -> None:
        for view in (self.matrix, self.theta, self.right_side):
            view.verticalScrollBar().setValue(row)

    def _park_lens(self, x: float, _: float) -> None:
        if self.shown and self.shown.lens:
            column, resolution = self.document.project.x_column, self.data.frame.x.resolution(x)
            self.document.set_view(lens_at=notation.rounded(column, x, resolution))

    def _hover(self, across: float, down: float) -> None:
        if self.shown:
            points, frame = self.shown.equations.points, self.data.frame
            distances = np.hypot(frame.x.to_pixels(points.inputs[0]) - across, frame.y.to_pixels(points.y) - down)
            self._light(int(distances.argmin()) if distances.min() < HOVER_PIXELS else -1)

    def _light(self, row: int) -> None:
        if row == self.lit_row:
            return
        self.lit_row = row
        if row < 0:
            self.design.clearSelection()
        else:
            self.design.selectRow(row)
        self.data.redraw()

    def _draw_data(self, painter: PlotPainter) -> None:
        if not (shown := self.shown) or shown.curve is None:
            return
        scatter, points = shown.scatter, shown.equations.points
        scatter.draw(painter)
        if shown.lens:
            draw_veil(painter, shown.lens)
        painter.line(scatter.grid, shown.curve, painter.colours.curve, BOLD)
        if shown.lens:
            draw_bump(painter, shown.lens)
            draw_local_line(painter, shown.lens)
        elif self._draws_each.isChecked():
            labels = [shown.term(index) for index in range(len(shown.terms))]
            plots.draw_labelled_curves(painter, scatter.grid, shown.terms, labels)
        if 0 <= self.lit_row < len(points.y):
            lit = slice(self.lit_row, self.lit_row + 1)
            painter.dots(points.inputs[0][lit], points.y[lit], Symbol("o", 20, "", painter.colours.ink, 2.5))
