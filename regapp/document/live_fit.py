"""Keeps a fit up with the document: the curve first, and the slower figures after it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from regapp.analysis.outcome import FitOutcome, closed_form, fit_project
from regapp.analysis.summary import FitSummary, equation_for, pin_of, summary_of_fit
from regapp.data.dataset_cache import DatasetCache
from regapp.document.document import Document
from regapp.document.tasks import Tasks
from regapp.errors import FitError
from regapp.fitting.fit import Fit
from regapp.fitting.model import Model
from regapp.fitting.settings import AUTO
from regapp.fitting.statistics import Noise, Statistics
from regapp.fitting.validation import Validation
from regapp.formulas import EquationText
from regapp.progress import linger
from regapp.project.project import Pin, Project
from regapp.scene.frame import Frame
from regapp.scene.placement import plot_of
from regapp.scene.surface import Surface, surface_of
from regapp.scene.trace import Trace, trace_of

# With more points than this, the figures wait for a pause so that they never slow a drag.
MANY_POINTS = 20_000
PAUSE = 0.08
FRAME = 1 / 60
MOST_PINS = 10


@dataclass(frozen=True, eq=False)
class DisplayedFit:
    """What is on screen. `fit` is the current iterate when gradient descent is the solver."""

    outcome: FitOutcome
    step: int | None = None
    fit: Fit | None = None
    trace: Trace | None = None
    surface: Surface | None = None

    @property
    def is_final(self) -> bool:
        return self.outcome.is_final(self.step)


class LiveFit(QObject):
    curve_changed = Signal()
    fit_changed = Signal()
    """As curve_changed, but not for a mere change of view."""
    requested = Signal()
    equation_changed = Signal()
    summary_changed = Signal()
    validation_changed = Signal()

    def __init__(self, document: Document, tasks: Tasks) -> None:
        super().__init__(document)
        self.document, self.tasks = document, tasks
        self._fitter = tasks.lane("Fitting", patience=0.25, urgent=True)
        self._analyst = tasks.lane("Analysing", patience=0.1)
        self._refiner = tasks.lane("")
        self._pinner = tasks.lane("Pinning", queue=True)
        self._refitter = _Refitter()
        self._frame: Frame | None = None
        self._asked: tuple[Any, ...] = ()
        self._choices: dict[str, float] = {}
        self._wants_validation = False
        self._equation_for: Fit | None = None
        self._validated: tuple[Any, ...] = ()
        self._has_quantiles = self._was_interrupted = False
        self.step: int | None = None
        self.shown = DisplayedFit(FitOutcome(document.project, document.project.model))
        self.equation: EquationText | None = None
        self.summary: FitSummary | None = None
        self.validation: Validation | None = None
        document.table_changed.connect(self._start_over)
        document.changed.connect(self._request)

    @property
    def model(self) -> Model[Any]:
        """The document's model with Auto's latest choice, if it has made one."""
        model = self.document.project.model
        return model.with_tuning(self._choices.get(model.kind, AUTO)) if model.is_auto else model

    @property
    def is_current(self) -> bool:
        """Whether the curve on screen is that of the present data and settings, with Auto settled."""
        project, shown = self.document.project, self.shown
        settled = not project.model.is_auto or not shown.fit or self.validation_is_current
        return settled and shown.step == self.step and shown.outcome.answers(project, self.model)

    @property
    def equation_is_current(self) -> bool:
        return self.is_current and self._equation_for is self.shown.fit

    @property
    def summary_is_current(self) -> bool:
        return self.is_current and (self.summary.fit if self.summary else None) is self.shown.fit

    @property
    def validation_is_current(self) -> bool:
        project = self.document.project
        return not (self.shown.fit and project.model.tuning_setting) or self._validated == _question(project)

    @property
    def statistics(self) -> Statistics | None:
        return self.summary.statistics if self.summary else None

    @property
    def noise(self) -> Noise | None:
        """For the bands: this fit's if it is at hand, and otherwise the last one known."""
        fit = self.shown.fit
        if fit and fit.instant_noise and not fit.robustness and self._has_quantiles:
            return fit.noise
        return self.summary.noise if self.summary else None

    def set_frame(self, frame: Frame) -> None:
        self._frame = frame
        self._request()

    def set_step(self, step: int | None) -> None:
        """Shows one iterate of gradient descent; None shows the last."""
        self.step = step
        self._request()

    def want_validation(self, wanted: bool) -> None:
        self._wants_validation = wanted
        if wanted and not self.validation_is_current:
            self._analyse()

    def result(self) -> Callable[[], Fit]:
        """A job that gives the finished fit of the data and settings as they are now, never an older one."""
        project, outcome, is_current = self.document.project, self.shown.outcome, self.is_current
        # What leaves the window must be what it shows, so gradient descent goes to its end.
        self.set_step(None)
        return cache(
            outcome.final if is_current else lambda: fit_project(DatasetCache(), project, project.model).final()
        )

    def pin(self) -> None:
        project, fit = self.document.project, self.result()

        def make() -> Pin:
            if len(project.pins) >= MOST_PINS:
                raise FitError(f"At most {MOST_PINS} curves can be pinned. Unpin one first.")
            return pin_of(project, fit())

        def keep(pin: Pin) -> None:
            if self.document.project.sheet.columns is project.sheet.columns:
                self.document.set_pins("Pin Curve", (*self.document.project.pins, pin))

        self._pinner.run(make, keep)

    def _start_over(self) -> None:
        for lane in (self._fitter, self._analyst):
            lane.abandon()
        project = self.document.project
        self._choices.clear()
        self._asked, self.step = (), None
        self._show(DisplayedFit(FitOutcome(Project(), project.model)))

    def _request(self) -> None:
        project, model, frame, step = self.document.project, self.model, self._frame, self.step
        asked = project.sheet, project.roles, model, step, project.model.is_auto, frame, project.view
        if asked == self._asked or frame is None:
            return
        before, self._asked = self._asked, asked
        if before and before[2].kind != model.kind:
            self._fitter.worker.abandon()
            # Another model's degrees or sizes mean nothing for this one.
            self.validation, self._validated = None, ()
            self.validation_changed.emit()
        if before[:4] != asked[:4]:
            self._analyst.worker.supersede(at_once=project.sheet.size > MANY_POINTS)
            self._was_interrupted = True
        elif before[4] != asked[4]:
            self._analyse()
        self.tasks.hurry(FRAME)
        self._refiner.abandon()
        job = partial(self._refitter.refit, project, model, step, frame)
        self._fitter.run(
            job, self._show, lambda reason: self._show(DisplayedFit(FitOutcome(project, model, note=reason)))
        )
        if before[:5] != asked[:5]:
            self.requested.emit()

    def _show(self, shown: DisplayedFit) -> None:
        before, self.shown = self.shown, shown
        self.tasks.hurry(FRAME / 3)
        if shown.fit is None:
            self.equation = self.summary = self.validation = self._equation_for = None
            self._validated = ()
        self.curve_changed.emit()
        self._refine()
        if shown.fit is not before.fit or shown.outcome is not before.outcome:
            self.fit_changed.emit()
            self._analyse()
        elif self._was_interrupted:
            self._analyse()
        if shown.fit is None:
            for signal in (self.equation_changed, self.summary_changed, self.validation_changed):
                signal.emit()

    def _refine(self) -> None:
        shown, project, frame = self.shown, self.document.project, self._frame

        def trace() -> Trace:
            assert shown.fit and frame
            linger(PAUSE)
            return trace_of(project, shown.fit, frame.x, fine=True)

        def take(fine: Trace) -> None:
            if self.shown is shown:
                self.shown = replace(shown, trace=fine)
                self.curve_changed.emit()

        if shown.trace and shown.trace.is_sketch and shown.is_final:
            self._refiner.run(trace, take)

    def _analyse(self) -> None:
        shown, auto = self.shown, self.document.project.model.is_auto
        fit, project, data = shown.fit, shown.outcome.project, shown.outcome.data
        self._was_interrupted = False
        if fit is None or data is None:
            return
        question = _question(project)
        validates = (
            bool(project.model.tuning_setting) and (auto or self._wants_validation) and self._validated != question
        )
        if auto and not validates and self._validated == question and self._choose():
            return

        def validated() -> Callable[[], None]:
            try:
                validation = closed_form(shown.outcome.model).validate(data)
            except FitError:
                validation = None
            return partial(self._take_validation, question, validation)

        def steps() -> Iterator[Callable[[], None]]:
            yield partial(self._take_equation, fit, equation_for(project, fit))
            if data.n > MANY_POINTS:
                linger(PAUSE)
            # The figures of a fit that Auto is about to replace are not worth a pass over large data.
            if early := validates and auto and data.n > MANY_POINTS:
                yield validated()
            yield partial(self._take_summary, summary_of_fit(fit))
            if validates and not early:
                yield validated()
            shown.outcome.model.prepare(data)

        self._analyst.run_steps(steps)

    def _take_equation(self, fit: Fit, equation: EquationText) -> None:
        if self.shown.fit:
            self._equation_for, self.equation = fit, equation
            self.equation_changed.emit()

    def _take_summary(self, summary: FitSummary) -> None:
        self._has_quantiles |= summary.noise is not None
        if self.shown.fit:
            self.summary = summary
            self.summary_changed.emit()

    def _take_validation(self, question: tuple[Any, ...], validation: Validation | None) -> None:
        # A choice for slightly older points is still the best guess during a drag.
        if self.shown.fit and question[1:] == _question(self.document.project)[1:]:
            self._validated, self.validation = question, validation
            self._choose()
            self.validation_changed.emit()

    def _choose(self) -> bool:
        """Takes up the validation's best value, and says whether that calls for a new fit."""
        before = self.model
        if self.validation:
            self._choices[before.kind] = self.validation.best
            self._request()
        return self.model != before


def _question(project: Project) -> tuple[Any, ...]:
    """All that a validation depends on."""
    return project.sheet, project.roles, closed_form(project.model).with_tuning(AUTO)


class _Refitter:
    """The fitting thread's memory, so that a change of view only resamples the last fit."""

    def __init__(self) -> None:
        self._datasets = DatasetCache()
        self._last: DisplayedFit | None = None

    def refit(self, project: Project, model: Model[Any], step: int | None, frame: Frame) -> DisplayedFit:
        last = self._last
        if last is None or not last.outcome.answers(project, model):
            last = self._last = None
            outcome = fit_project(self._datasets, project, model, guess=True)
        else:
            outcome = last.outcome
        fit = last.fit if last and last.step == step else outcome.at(step)
        self._last = shown = DisplayedFit(outcome, step, fit)
        if fit and plot_of(project) == "surface":
            return DisplayedFit(outcome, step, fit, surface=surface_of(project, fit, frame))
        if fit and plot_of(project) == "curve":
            return DisplayedFit(
                outcome, step, fit, trace_of(project, fit, frame.x, None if shown.is_final else outcome.exact)
            )
        return shown
