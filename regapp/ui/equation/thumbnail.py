"""A small picture of a curve, with or without its points."""

from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from regapp.arrays import Floats
from regapp.fitting.fit import Fit
from regapp.scene.frame import Frame, Range, padded
from regapp.ui.plot.painter import PlotPainter, Symbol
from regapp.ui.theme import colours

CURVE_STEPS = 160
MOST_DOTS = 250
FEW_DOTS = 60


@dataclass(frozen=True, eq=False)
class Thumbnail:
    """It shows the range of its points, or of its curve if it has none."""

    curve: Floats
    """(2, steps): x and y."""
    points: Floats = field(default_factory=lambda: np.empty((2, 0)))
    log_x: bool = False
    log_y: bool = False

    @classmethod
    def of_fit(cls, fit: Fit, log_x: bool, log_y: bool) -> "Thumbnail":
        """With several inputs, it shows y against the fitted values."""
        sample = fit.plain_data.sample(MOST_DOTS)
        if len(sample.inputs) > 1:
            return cls(fit.extents[[-1, -1]], np.array([fit.values(sample.inputs), sample.y]))
        ends = _span(sample.inputs[0], log_x)
        x = np.geomspace(*ends, CURVE_STEPS) if log_x and ends else fit.across(CURVE_STEPS)
        return cls(np.array([x, fit.values([x])]), np.array([sample.inputs[0], sample.y]), log_x, log_y)

    def paint(self, qt: QPainter, box: QRectF) -> None:
        x, y = self.points if self.points.size else self.curve
        ranges = padded(_span(x, self.log_x), self.log_x), padded(_span(y, self.log_y), self.log_y, margin=0.12)
        qt.save()
        qt.setClipRect(box)
        qt.translate(box.topLeft())
        painter = PlotPainter(qt, Frame.of(*ranges, box.width(), box.height(), self.log_x, self.log_y), colours())
        size = 5 if self.points.shape[1] <= FEW_DOTS else 3
        painter.dots(self.points[0], self.points[1], Symbol("o", size, painter.colours.point))
        painter.line(self.curve[0], self.curve[1], painter.colours.curve, 1.6)
        qt.restore()


def _span(values: Floats, log: bool) -> Range | None:
    shown = values[np.isfinite(values) & ((values > 0) | (not log))]
    return (float(shown.min()), float(shown.max())) if len(shown) else None
