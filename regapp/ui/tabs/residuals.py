"""The residuals against the canvas's x, or against normal quantiles."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from regapp.analysis.outcome import FitOutcome
from regapp.analysis.summary import FitSummary
from regapp.arrays import Floats
from regapp.document.document import Document
from regapp.document.latest import Latest
from regapp.document.live_fit import MANY_POINTS
from regapp.document.tasks import Policy, Tasks
from regapp.fitting.fit import Fit
from regapp.scene.frame import Range, padded
from regapp.scene.groups import PointStyle, groups_of
from regapp.scene.placement import Placement, residual_placement, residual_reach
from regapp.scene.quantiles import normal_quantiles
from regapp.ui.plot.layers import Layers
from regapp.ui.plot.looks import symbol_for
from regapp.ui.plot.painter import PlotPainter
from regapp.ui.plot.picture import axes_of, draw_layers
from regapp.ui.plot.plot import NO_AXIS, Axis, FitPlot
from regapp.ui.widgets import check, column


class ResidualsTab(QWidget):
    def __init__(
        self, document: Document, tasks: Tasks, outcome: Latest[FitOutcome], summary: Latest[FitSummary | None]
    ) -> None:
        super().__init__()
        self._document, self._outcome, self._lane = document, outcome, tasks.lane(Policy.BACKGROUND)
        self._fit: Fit | None = None
        self._placement: Placement | None = None
        self._quantiles: tuple[Floats, Floats] | None = None
        self._range: Range = (-1, 1)
        self.plot = FitPlot(
            "Residuals", self._draw, lambda: outcome.is_current and self._fit is outcome.value.fit, outcome.aged
        )
        self.layers = Layers(self.plot, tasks, Policy.BACKGROUND)
        tip = "Plot the sorted residuals against a normal distribution's. If they follow the line, the noise is normal."
        self.corner = check("Normal Q-Q", tip, lambda _: self._measure())
        column(self, self.plot)
        outcome.changed.connect(self._follow_fit)
        summary.changed.connect(self._follow_figures)
        document.options_changed.connect(self._measure)
        document.table_changed.connect(self._forget)
        for signal in (
            document.view_changed,
            document.series_changed,
            document.selection_changed,
            self.plot.frame_changed,
        ):
            signal.connect(self._place)
        self.layers.changed.connect(self.plot.redraw)

    def showEvent(self, event: QShowEvent) -> None:
        self._measure()

    def hideEvent(self, event: QHideEvent) -> None:
        self._forget()

    def _forget(self) -> None:
        self._lane.abandon()
        self.layers.clear()
        self._fit = self._placement = self._quantiles = None
        self._place()

    def _follow_fit(self) -> None:
        # Many residuals wait, like the figures, for a pause in a drag.
        if self._document.project.sheet.size <= MANY_POINTS or not self._outcome.value.fit:
            self._measure()

    def _follow_figures(self) -> None:
        if self._document.project.sheet.size > MANY_POINTS and self._fit is not self._outcome.value.fit:
            self._measure()

    def _measure(self) -> None:
        project, fit = self._document.project, self._outcome.value.fit
        if fit is None or not self.isVisible():
            self._forget()
        elif self.corner.isChecked():
            self._lane.run(partial(normal_quantiles, project, fit), partial(self._take_quantiles, fit))
        else:
            placement = residual_placement(project, fit)
            self._lane.run(partial(residual_reach, project, placement), partial(self._take, fit, placement))

    def _take_quantiles(self, fit: Fit, quantiles: tuple[Floats, Floats]) -> None:
        self._take(fit, None, (quantiles[1][0], quantiles[1][-1]) if len(quantiles[1]) else None, quantiles)

    def _take(
        self, fit: Fit, placement: Placement | None, span: Range | None, quantiles: tuple[Floats, Floats] | None = None
    ) -> None:
        # Rounding noise is not worth magnifying.
        reach = max(*np.abs(span or (0,)), 1e-9 * fit.data.y_span or 0.5)
        if not 1.1 * reach < self._range[1] < 1.8 * reach:
            self._range = padded((-reach, reach), False, 0.15)
        self._fit, self._placement, self._quantiles = fit, placement, quantiles
        self._place()
        self.plot.age.renewed()

    def _place(self) -> None:
        document, y = self._document, Axis("residual", self._range)
        if not self.isVisible():
            return
        if self._fit is None:
            self.plot.set_axes(NO_AXIS, NO_AXIS)
        elif self._quantiles:
            reach = 1.1 * max(2.0, float(self._quantiles[0].max(initial=0)))
            self.plot.set_axes(Axis("normal quantile", (-reach, reach)), y)
        else:
            self.plot.set_axes(replace(axes_of(document.project)[0], title=""), y)
        if self._placement:
            self.layers.show(groups_of(document.project, self._placement, document.selection))
        else:
            self.layers.clear()
        self.plot.redraw()

    def _draw(self, painter: PlotPainter) -> None:
        project = self._document.project
        if not self._outcome.value.fit:
            painter.message(
                "Each point's distance from the curve appears here. A pattern means that the model misses something."
            )
        elif self._quantiles and len(self._quantiles[0]):
            x, y = self._quantiles
            # The line through the quartiles, which outliers do not tilt.
            low, high = np.interp([-0.6745, 0.6745], x, y)
            ends = np.array(painter.frame.x.range)
            painter.line(ends, (low + high) / 2 + ends * (high - low) / 1.349, painter.colours.curve, 1.5)
            painter.dots(x, y, symbol_for(PointStyle.POINT, 200 + 2 * len(x), painter.colours, project.active))
        elif project.view.x_range:
            draw_layers(painter, self.layers.shown, len(project.series) == 1, crowding=200)
            painter.rules(painter.colours.curve, y=[0])
