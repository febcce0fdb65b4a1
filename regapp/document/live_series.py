"""Keeps the fits of all the series, and the kept fits, up with the document. They follow the active one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from PySide6.QtCore import QObject

from regapp.analysis.comparison import SeriesFit, fit_project
from regapp.analysis.outcome import Fitter
from regapp.data.sheet import Sheet
from regapp.document.document import Document
from regapp.document.latest import Latest
from regapp.document.live_fit import MANY_POINTS, PAUSE
from regapp.document.tasks import Policy, Tasks
from regapp.fitting.fit import Fit
from regapp.fitting.model import Model
from regapp.progress import linger
from regapp.project.kept import with_kept
from regapp.project.project import FitSpec, Project
from regapp.project.series import RowRules, Series
from regapp.scene.curves import Curve, curves_of
from regapp.scene.frame import Frame

# With more series than this, the others wait for a pause in a drag.
MANY_SERIES = 12


@dataclass(frozen=True)
class _Request:
    sheet: Sheet
    series: tuple[Series, ...]
    rules: RowRules
    model: Model[Any]
    shared: tuple[str, ...]
    kept: tuple[FitSpec, ...]

    @classmethod
    def of(cls, project: Project) -> "_Request":
        return cls(project.sheet, project.series, project.rules, project.model, project.shared, project.kept)


class LiveSeries(QObject):
    """A lone series is left to LiveFit, so `fits` then lists only the kept ones."""

    def __init__(self, document: Document, tasks: Tasks) -> None:
        super().__init__(document)
        self._document = document
        self._fitting, self._drawing = tasks.lane(Policy.BACKGROUND, "Fitting"), tasks.lane(Policy.BACKGROUND)
        self._keeping = tasks.lane(Policy.FILE, "Keeping")
        self._fitter = Fitter(simplifies=True)
        self._frame: Frame | None = None
        self._asked: _Request | None = None
        self.fits: Latest[list[SeriesFit]] = Latest(self, [], lambda: self._asked)
        self.curves: Latest[list[Curve]] = Latest(self, [], lambda: self._asked)
        document.table_changed.connect(self._forget)
        document.options_changed.connect(self._draw)
        document.changed.connect(self._ask)

    def set_frame(self, frame: Frame) -> None:
        self._frame = frame
        self._draw()

    def result(self, active: Callable[[], Fit]) -> Callable[[], list[SeriesFit]]:
        """A job that gives every fit as the project is now. `active` is the same job for the active series."""
        project = self._document.project
        known = self.fits.value if self.fits.is_current else None

        def job() -> list[SeriesFit]:
            others = _fit_others(project, Fitter(simplifies=True)) if known is None else known
            if len(project.series) > 1:
                return others
            return [SeriesFit.of(project, active), *others]

        return cache(job)

    def keep(self, fit: Callable[[], Fit]) -> None:
        """Keeps the active series' model as it was fitted, with Auto's choice."""
        project = self._document.project

        def add(model: Model[Any]) -> None:
            now = self._document.project
            if now.sheet.columns is project.sheet.columns:
                self._document.apply("Keep Fit", now, with_kept(now, project.active, model))

        def settled() -> Model[Any]:
            model = fit().model
            assert isinstance(model, Model)
            with_kept(project, project.active, model)
            return model

        self._keeping.run(settled, add)

    def _forget(self) -> None:
        self._fitting.abandon()
        self._drawing.abandon()
        self._asked = None
        self.fits.set([], None)
        self.curves.set([], None)

    def _ask(self) -> None:
        project = self._document.project
        if (request := _Request.of(project)) == self._asked:
            return
        self._asked = request
        if len(project.series) == 1 and not project.kept:
            self._fitting.abandon()
            self._fitter = Fitter(simplifies=True)
            if self.fits.value or self.fits.request is None:
                self._take(request, [])
            self.fits.request = request
            return

        def job(fitter: Fitter) -> list[SeriesFit]:
            if project.sheet.size > MANY_POINTS or len(project.series) > MANY_SERIES:
                linger(PAUSE)
            return _fit_others(project, fitter)

        self._fitting.run(partial(job, self._fitter), partial(self._take, request))
        self.fits.aged.emit()

    def _take(self, request: _Request, fits: list[SeriesFit]) -> None:
        self.fits.set(fits, request)
        self._draw()

    def _draw(self) -> None:
        project, fits, request = self._document.project, self.fits.value, self.fits.request
        if fits and self._frame:
            self._drawing.run(
                partial(curves_of, project, fits, self._frame.x), lambda curves: self.curves.set(curves, request)
            )
        elif self.curves.value:
            self._drawing.abandon()
            self.curves.set([], request)


def _fit_others(project: Project, fitter: Fitter) -> list[SeriesFit]:
    return fit_project(project, fitter, project.visible if len(project.series) > 1 else [])
