"""Reads the curve at one x, and again whenever the fit changes."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from regapp.analysis.summary import CurvePoint, reading_at
from regapp.document.live_fit import LiveFit
from regapp.scene.placement import plot_of


class Probe(QObject):
    changed = Signal()

    def __init__(self, live: LiveFit) -> None:
        super().__init__(live)
        self._live, self._lane = live, live.tasks.lane("", patience=0.25, urgent=True)
        self._x: float | None = None
        self.reading: CurvePoint | None = None
        for signal in (live.curve_changed, live.summary_changed):
            signal.connect(self._read)
        live.document.table_changed.connect(partial(self.point_at, None))

    def point_at(self, x: float | None) -> None:
        self._x = x
        self._read()

    def _read(self) -> None:
        project, fit = self._live.document.project, self._live.shown.fit
        if self._x is None or fit is None or plot_of(project) != "curve":
            self._lane.abandon()
            if self.reading:
                self._take(None)
        else:
            noise = self._live.noise if self._live.shown.is_final else None
            self._lane.run(partial(reading_at, project, fit, self._x, noise, project.view.lens), self._take)

    def _take(self, reading: CurvePoint | None) -> None:
        self.reading = reading
        self.changed.emit()
