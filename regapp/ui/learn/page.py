"""What the pages of the Learn view share: controls above, plots in the middle and a few words below."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QPalette, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QStackedWidget, QWidget

from regapp.analysis.outcome import FitOutcome
from regapp.data import notation
from regapp.document.document import Document
from regapp.document.latest import Latest
from regapp.document.tasks import Policy, Tasks
from regapp.errors import UserError
from regapp.fitting.fit import Fit
from regapp.fitting.linear.fit import LinearFit
from regapp.fitting.linear.model import as_linear
from regapp.fitting.model import Model
from regapp.formulas.equation import subscript
from regapp.learn.simulation import Simulation
from regapp.ui.plot.painter import PlotPainter
from regapp.ui.widgets import column, label, named, row, selectable

T = TypeVar("T")

# On a page this wide, the words below the plots grow, so that a room can read them.
PROJECTED_WIDTH = 900
PROJECTED_TEXT = 1.35


class LessonPage(QWidget):
    """Follows the live fit while it is in sight. Where it cannot, the reason takes the place of its plots."""

    def __init__(self, document: Document, tasks: Tasks, outcome: Latest[FitOutcome]) -> None:
        super().__init__()
        self.document, self.outcome = document, outcome
        self._lane = tasks.lane(Policy.FRAME)
        plots = QWidget(autoFillBackground=True)
        self.grid = QGridLayout(plots)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setSpacing(0)
        self._reason = named(label(muted=True, wrap=True), "Why there is nothing to show", margin=40)
        self._reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._reason.setAutoFillBackground(True)
        self._stack = QStackedWidget()
        for each in (plots, self._reason):
            each.setBackgroundRole(QPalette.ColorRole.Base)
            self._stack.addWidget(each)
        self.status = selectable("Lesson status")
        self.status.setWordWrap(False)
        self._footer = QHBoxLayout()
        self._footer.setContentsMargins(8, 0, 8, 0)
        self._footer.addWidget(self.status, 1)
        self._layout = column(self, self._stack)
        self._layout.addLayout(self._footer)
        self._layout.setContentsMargins(0, 4, 0, 0)
        self._layout.setSpacing(4)
        self._layout.setStretch(0, 1)
        outcome.changed.connect(self.refresh)

    def add_controls(self, *widgets: QWidget | str | None) -> None:
        """One more row above the plots."""
        controls = row(*widgets)
        controls.setContentsMargins(8, 0, 8, 0)
        self._layout.insertWidget(self._layout.indexOf(self._stack), controls)

    def add_to_footer(self, widget: QWidget) -> None:
        self._footer.addWidget(widget)

    def resizeEvent(self, event: QResizeEvent) -> None:
        font = self.font()
        if self.width() >= PROJECTED_WIDTH:
            font.setPointSizeF(self.fontInfo().pointSizeF() * PROJECTED_TEXT)
        self.status.setFont(font)
        self.status.setFixedHeight(2 * self.status.fontMetrics().lineSpacing() + 2)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._lane.abandon()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        try:
            self.follow()
        except UserError as error:
            self._lane.abandon()
            # Between one table and the fit of the next there is nothing to explain.
            if self.outcome.value.fit or self.outcome.is_current:
                self.refuse(str(error))

    def follow(self) -> None:
        """Brings the page up to date, or raises UserError with the reason why it cannot be."""
        raise NotImplementedError

    def compute(self, job: Callable[[], T], show: Callable[[T], object]) -> None:
        def done(result: T) -> None:
            self._stack.setCurrentIndex(0)
            show(result)

        self._lane.run(job, done, self.refuse)

    def refuse(self, reason: str) -> None:
        self._reason.setText(reason)
        self._stack.setCurrentIndex(1)
        self.status.clear()

    def current_fit(self) -> Fit:
        outcome = self.outcome.value
        if outcome.fit is None:
            raise UserError(outcome.problem or "There are no points yet. Open an example, or go to Simulate.")
        return outcome.fit

    def model_of(self, fit: Fit) -> Model[Any]:
        """The model as it was fitted, with Auto's choices."""
        return cast(Model[Any], fit.model)

    @property
    def simulation(self) -> Simulation | None:
        return self.document.project.source.simulation

    def draw_truth(self, painter: PlotPainter) -> None:
        if simulation := self.simulation:
            x = np.linspace(simulation.low, simulation.high, int(painter.width))
            painter.line(x, simulation.truth(x), painter.colours.ink, 1.8, dashed=True)

    def linear_fit(self) -> LinearFit:
        if fit := as_linear(self.current_fit()):
            return fit
        raise UserError("This needs a curve that is a weighted sum of features, θᵀφ(x). Choose Polynomial or Basis.")


def parse_whole(text: str) -> int:
    value = notation.parse_number(text)
    if not value.is_integer():
        raise UserError(f"“{text}” is not a whole number.")
    return int(value)


def theta_name(index: int) -> str:
    return "θ" + subscript(index)


def theta_names(fit: LinearFit) -> list[str]:
    """θ₀ is always the intercept, so without one they start at θ₁."""
    first = int(not fit.features.intercept)
    return [theta_name(first + index) for index in range(fit.features.size)]
