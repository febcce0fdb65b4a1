"""The curve's slope with its band, over the canvas's x."""

from functools import partial

import numpy as np
from PySide6.QtGui import QShowEvent

from regapp.analysis.summary import FitSummary
from regapp.arrays import Floats
from regapp.document.document import Document
from regapp.document.latest import Latest
from regapp.document.tasks import Policy, Tasks
from regapp.fitting.fit import Fit
from regapp.project.project import Project
from regapp.project.view import PlotKind
from regapp.scene.frame import Scale, padded
from regapp.ui.plot.looks import curve_colour
from regapp.ui.plot.painter import PlotPainter
from regapp.ui.plot.picture import axes_of
from regapp.ui.plot.plot import NO_AXIS, Axis, FitPlot
from regapp.ui.theme import faded

SAMPLES = 300
BAND_OPACITY = 0.2

Slopes = tuple[Floats, Floats, Floats, Floats]
"""x, the slope, and the two edges of its band."""


class SlopePlot(FitPlot):
    def __init__(self, document: Document, tasks: Tasks, summary: Latest[FitSummary | None]) -> None:
        super().__init__("Slope", self._draw_slope, lambda: summary.is_current, summary.aged)
        self._document, self._summary, self._lane = document, summary, tasks.lane(Policy.BACKGROUND)
        self._slopes: Slopes | None = None
        summary.changed.connect(self._measure)
        document.view_changed.connect(self._measure)

    def showEvent(self, event: QShowEvent) -> None:
        self._measure()

    def _measure(self) -> None:
        project, summary = self._document.project, self._summary.value
        if not self.isVisible():
            return
        if summary and project.view.x_range and project.plot is PlotKind.CURVE:
            self._lane.run(partial(_slopes, project, summary.fit), self._take, lambda _: self._take(None))
        else:
            self._lane.abandon()
            self._take(None)

    def _take(self, slopes: Slopes | None) -> None:
        project, self._slopes = self._document.project, slopes
        known = np.concatenate(slopes[1:]) if slopes else np.empty(0)
        if len(known := known[np.isfinite(known)]):
            # The band flares at the ends, and must not flatten the rest.
            low, high = np.quantile(known, [0.01, 0.99]).tolist()
            title = "slope a day" if project.x_column.is_date else "slope"
            self.set_axes(axes_of(project)[0], Axis(title, padded((low, high), False, 0.15)))
        else:
            self.set_axes(NO_AXIS, NO_AXIS)
        self.age.renewed()
        self.redraw()

    def _draw_slope(self, painter: PlotPainter) -> None:
        if self._slopes is None:
            painter.message("The slope of the curve appears here.")
            return
        project, (x, slope, low, high) = self._document.project, self._slopes
        colour = curve_colour(project, project.active, painter.colours)
        painter.rules(painter.colours.rule, y=[0])
        painter.band(x, low, high, faded(colour, BAND_OPACITY))
        painter.line(x, slope, colour)


def _slopes(project: Project, fit: Fit) -> Slopes:
    view = project.view
    assert view.x_range
    low, high = fit.extents[view.along]
    x = Scale(*view.x_range, SAMPLES, view.log_x).from_pixels(np.arange(SAMPLES + 1.0))
    x = np.unique(np.clip(x, low, high))
    band = fit.slope_band(np.column_stack(project.along(x)), view.level, view.along)
    return x, band.slope, band.low, band.high
