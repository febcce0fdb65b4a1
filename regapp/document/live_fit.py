"""Keeps the active series' fit up with the document: the curve first, and the slower figures after it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

from PySide6.QtCore import QObject, QTimer

from regapp.analysis.outcome import FitOutcome, Fitter
from regapp.analysis.request import FitRequest, request_for
from regapp.analysis.summary import FitSummary, equation_for, summarise
from regapp.analysis.validation import ValidationCurves, validate, validation_request
from regapp.document.document import Document
from regapp.document.full_search import FullSearch
from regapp.document.latest import Latest
from regapp.document.tasks import Policy, Tasks
from regapp.errors import FitError
from regapp.fitting.fit import Fit
from regapp.fitting.noise.noise import Noise
from regapp.formulas import EquationText
from regapp.progress import linger
from regapp.project.project import Project
from regapp.project.view import PlotKind
from regapp.scene.frame import Frame
from regapp.scene.surface import Surface, surface_of
from regapp.scene.trace import Trace, trace_of

# With more points than this, the figures wait for a pause so that they never slow a drag.
MANY_POINTS = 20_000
PAUSE = 0.08
FRAME = 1 / 60
# In a drag the figures are renewed this often, in milliseconds. No one could read them faster, and frames would suffer.
FIGURES_INTERVAL = 70


@dataclass(frozen=True, eq=False)
class DisplayedFit:
    """A fit as it is drawn. `noise` is that of its bands, which in a drag may be a moment old."""

    outcome: FitOutcome
    noise: Noise | None = None
    trace: Trace | None = None
    surface: Surface | None = None


class LiveFit(QObject):
    """Its results are each a `Latest`, which is all that a panel needs of it."""

    def __init__(self, document: Document, tasks: Tasks) -> None:
        super().__init__(document)
        self._document, self._tasks = document, tasks
        self._fitting = tasks.lane(Policy.FRAME, "Fitting")
        self._analysing = tasks.lane(Policy.BACKGROUND, "Analysing")
        self._refining = tasks.lane(Policy.BACKGROUND)
        self._fitter = Fitter(simplifies=True, guesses=True)
        self._search = FullSearch(tasks, self._fitter, self._ask)
        self._frame: Frame | None = None
        self._drawn_for: object = None
        self._choices: dict[tuple[str, str], tuple[float, ...]] = {}
        self._wants_validation = self._was_interrupted = False
        self._rest = QTimer(self, singleShot=True, interval=FIGURES_INTERVAL)
        self._rest.timeout.connect(self._catch_up)
        self._is_put_off = False
        self.request = request_for(document.project)

        nothing = FitOutcome(self.request)
        self.outcome = Latest(self, nothing, self._settled_request)
        self.curve = Latest(self, DisplayedFit(nothing), self._settled_request)
        """As `outcome`, but it follows the view too, and stays while a typed model is incomplete."""
        self.equation: Latest[EquationText | None] = Latest(self, None, self._settled_request)
        self.summary: Latest[FitSummary | None] = Latest(self, None, self._settled_request)
        self.validation: Latest[ValidationCurves | None] = Latest(self, None, lambda: validation_request(self.request))
        document.table_changed.connect(self._start_over)
        document.changed.connect(self._ask)

    @property
    def fit(self) -> Fit | None:
        return self.outcome.value.fit

    @property
    def is_resting(self) -> bool:
        """Whether figures are due that no thread is working on yet."""
        return self._is_put_off

    def set_frame(self, frame: Frame) -> None:
        self._frame = frame
        self._ask()

    def want_validation(self, wanted: bool) -> None:
        self._wants_validation = wanted
        if wanted and not self.validation.is_current:
            self._analyse()

    def result(self) -> Callable[[], Fit]:
        """A job that gives the finished fit of the data and settings as they are now, never an older one."""
        if self.outcome.is_current and not self.request.is_draft:
            return self.outcome.value.required
        request = request_for(self._document.project)
        return cache(lambda: Fitter(simplifies=True).outcome(request).required())

    def _needs_choice(self, request: FitRequest) -> bool:
        """A joint fit makes Auto's choice itself, from all its series."""
        return request.model.is_auto and not request.shared

    def _settled_request(self) -> FitRequest | None:
        """None while Auto has yet to choose for the present points."""
        is_choosing = self._needs_choice(self.request) and self.fit and not self.validation.is_current
        return None if is_choosing else self.request

    def _start_over(self) -> None:
        for work in (self._fitting, self._analysing, self._refining, self._search):
            work.abandon()
        self._choices.clear()
        self._drawn_for = None
        self.request = request_for(self._document.project)
        self._show(DisplayedFit(FitOutcome(replace(self.request, sheet=Project().sheet))))

    def _ask(self) -> None:
        project, before = self._document.project, self.request
        request = request_for(project)
        if project.model.searches and self._wants_draft(request):
            request = replace(request, is_draft=True)
        if request.subset.rows.groups != before.subset.rows.groups or request.subset.roles != before.subset.roles:
            self._choices.clear()
        if self._needs_choice(request):
            request = replace(request, choices=self._choices.get(_tuned(request), ()))
        self.request = request
        if request != before:
            self._search.abandon()
        self._search_if_due()
        if self._frame is None or self._drawn_for == (wanted := (request, self._frame, project.view)):
            return
        self._drawn_for = wanted
        if _tuned(before) != _tuned(request):
            self._fitting.worker.abandon()
            # Another model's degrees or sizes mean nothing for this one.
            self.validation.set(None, None)
        if request.is_draft and not before.is_draft and self.fit:
            self._fitting.worker.abandon()
        if request != before:
            self._analysing.worker.supersede(at_once=project.sheet.size > MANY_POINTS)
            self._was_interrupted = True
        self._tasks.hurry(FRAME)
        self._refining.abandon()
        job = partial(self._fit_and_draw, project, request, self._frame, self.curve.value)
        self._fitting.run(job, self._show, lambda reason: self._show(DisplayedFit(FitOutcome(request, problem=reason))))
        if request != before:
            self._announce_ageing()

    def _wants_draft(self, request: FitRequest) -> bool:
        """In a drag, and after an edit until the full search has ended, the last fit is a good start."""
        before = replace(self.request, choices=(), is_draft=False)
        if self._document.is_dragging:
            return True
        if request == before:
            return self.request.is_draft and not self._search.has_ended(self.request)
        return replace(request, sheet=before.sheet) == before and self.fit is not None and not request.shared

    def _search_if_due(self) -> None:
        if self.request.is_draft and self.outcome.request == self.request and not self._document.is_dragging:
            self._search.begin(self.outcome.value)

    def _announce_ageing(self) -> None:
        for latest in (self.outcome, self.equation, self.summary, self.validation):
            latest.aged.emit()

    def _fit_and_draw(self, project: Project, request: FitRequest, frame: Frame, last: DisplayedFit) -> DisplayedFit:
        """On the fitting thread. For a mere change of view, the fitter has the fit at hand."""
        outcome = self._fitter.outcome(request)
        if (fit := outcome.fit) is None:
            return DisplayedFit(outcome)
        is_like_last = (
            last.outcome.request.subset == request.subset and last.outcome.request.model.kind == request.model.kind
        )
        noise = fit.noise if fit.instant_noise else last.noise if is_like_last else None
        if project.plot is PlotKind.SURFACE:
            return DisplayedFit(outcome, noise, surface=surface_of(project, fit, frame))
        if project.plot is PlotKind.CURVE:
            return DisplayedFit(outcome, noise, trace_of(project, fit, frame.x, noise))
        return DisplayedFit(outcome, noise)

    def _show(self, displayed: DisplayedFit) -> None:
        outcome, is_new = displayed.outcome, displayed.outcome is not self.outcome.value
        self._tasks.hurry(FRAME / 2)
        keeps_last = _is_half_typed(outcome, self.curve.value.outcome)
        self.outcome.value, self.outcome.request = outcome, outcome.request
        if not keeps_last:
            self.curve.set(displayed, outcome.request)
        if is_new:
            self.outcome.changed.emit()
        if outcome.fit is None and not keeps_last:
            self.equation.set(None, outcome.request)
            self.summary.set(None, outcome.request)
            self.validation.set(None, None)
        if outcome.request == self.request and self.request.is_draft and not self._document.is_dragging:
            # The draft has answered an edit at once. The figures wait for the full search.
            self._search_if_due()
            return
        self._refine()
        summary = self.summary.value
        if is_new or self._was_interrupted or (summary and summary.level != self._document.project.view.level):
            self._analyse()

    def _refine(self) -> None:
        """Draws the curve again if its peaks are finer than a pixel, or its own noise has become known."""
        displayed, project, frame, summary = self.curve.value, self._document.project, self._frame, self.summary.value
        fit, trace = displayed.outcome.fit, displayed.trace
        if not (fit and trace and frame):
            return
        noise = fit.noise if summary and summary.fit is fit else displayed.noise

        def redraw() -> Trace:
            if trace.is_sketch:
                linger(PAUSE)
            return trace_of(project, fit, frame.x, noise, fine=True)

        def take(refined: Trace) -> None:
            if self.curve.value is displayed:
                self.curve.set(replace(displayed, noise=noise, trace=refined), self.curve.request)

        if trace.is_sketch or noise is not displayed.noise:
            self._refining.run(redraw, take)

    def _catch_up(self) -> None:
        if self._is_put_off:
            self._analyse()

    def _analyse(self) -> None:
        outcome, project = self.outcome.value, self._document.project
        request, fit, data = outcome.request, outcome.fit, outcome.data
        self._was_interrupted = False
        self._is_put_off = self._rest.isActive() and self._document.is_dragging
        if fit is None or data is None or request.subset != self.request.subset or self._is_put_off:
            return
        if self._document.is_dragging and data.n <= MANY_POINTS:
            self._rest.start()
        chooses, question = self._needs_choice(request), validation_request(request)
        is_validated = self.validation.request == question
        if chooses and is_validated and self._take_up_choice():
            return
        validates = bool(request.model.tuning_setting) and (chooses or self._wants_validation) and not is_validated
        # No gesture lies behind a first fit, or behind the fit of Auto's choice.
        may_be_overtaken = self.summary.value is not None and not (chooses and is_validated)

        def validated() -> Callable[[], None]:
            try:
                return partial(self._take_validation, validate(request, data), question)
            except FitError:
                return partial(self._take_validation, None, question)

        def steps() -> Iterator[Callable[[], None]]:
            self._tasks.wait_for_frame()
            yield partial(self._take_equation, equation_for(project, fit), request)
            if data.n > MANY_POINTS and may_be_overtaken:
                linger(PAUSE)
            # The figures of a fit that Auto is about to replace are not worth a pass over large data.
            if early := validates and chooses and data.n > MANY_POINTS:
                yield validated()
            yield partial(self._take_summary, summarise(outcome, project.view.level), request)
            if validates and not early:
                yield validated()
            request.model.prepare(data)

        self._analysing.run_steps(steps)

    def _take_equation(self, equation: EquationText, request: FitRequest) -> None:
        if self.fit:
            self.equation.set(equation, request)

    def _take_summary(self, summary: FitSummary, request: FitRequest) -> None:
        if self.fit:
            self.summary.set(summary, request)
            self._refine()

    def _take_validation(self, curves: ValidationCurves | None, question: FitRequest) -> None:
        # A choice for slightly older points is still the best guess during a drag.
        if self.fit and replace(question, sheet=self.request.sheet) == validation_request(self.request):
            self.validation.value, self.validation.request = curves, question
            self._take_up_choice()
            self.validation.changed.emit()
            self._announce_ageing()

    def _take_up_choice(self) -> bool:
        """Says whether the validation's best value calls for a new fit."""
        before = self.request
        if curves := self.validation.value:
            self._choices[_tuned(before)] = curves.choices
            self._ask()
        return self.request != before


def _tuned(request: FitRequest) -> tuple[str, str]:
    """The kind of model, and the setting that its validation is about."""
    setting = request.model.tuning_setting
    return request.model.kind, setting.name if setting else ""


def _is_half_typed(new: FitOutcome, last: FitOutcome) -> bool:
    """Whether only the text of a model that worked has changed, to something that does not."""
    same_points = (new.request.sheet, new.request.subset) == (last.request.sheet, last.request.subset)
    same_kind = new.request.model.kind == last.request.model.kind
    return new.fit is None and last.fit is not None and same_points and same_kind and new.request.model.is_typed
