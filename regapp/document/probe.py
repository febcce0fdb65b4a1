"""Reads the curve at one x, and again whenever the fit changes."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from regapp.analysis.curve_point import CurvePoint, curve_point
from regapp.document.document import Document
from regapp.document.latest import Latest
from regapp.document.live_fit import DisplayedFit
from regapp.document.tasks import Policy, Tasks
from regapp.project.view import PlotKind


class Probe(QObject):
    changed = Signal()

    def __init__(self, document: Document, tasks: Tasks, curve: Latest[DisplayedFit]) -> None:
        super().__init__(document)
        self._document, self._curve, self._lane = document, curve, tasks.lane(Policy.FRAME)
        self._x: float | None = None
        self.point: CurvePoint | None = None
        curve.changed.connect(self._read)

    def point_at(self, x: float | None) -> None:
        if x != self._x:
            self._x = x
            self._read()

    def _read(self) -> None:
        project, displayed = self._document.project, self._curve.value
        if self._x is None or displayed.outcome.fit is None or project.plot is not PlotKind.CURVE:
            self._lane.abandon()
            if self.point:
                self._take(None)
        else:
            self._lane.run(partial(curve_point, project, displayed.outcome.fit, self._x, displayed.noise), self._take)

    def _take(self, point: CurvePoint | None) -> None:
        self.point = point
        self.changed.emit()
