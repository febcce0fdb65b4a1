"""Runs the full search that follows a draft, away from the thread that answers gestures."""

from collections.abc import Callable
from functools import partial

from regapp.analysis.outcome import FitOutcome, Fitter
from regapp.analysis.request import FitRequest
from regapp.document.tasks import Policy, Tasks


class FullSearch:
    """It leaves its result with the fitter, and calls `ended` so that the finished fit is asked for."""

    def __init__(self, tasks: Tasks, fitter: Fitter, ended: Callable[[], object]) -> None:
        self._tasks, self._fitter, self._ended = tasks, fitter, ended
        self._lane = tasks.lane(Policy.BACKGROUND, "Fitting")
        self._begun: FitRequest | None = None
        self._done: FitRequest | None = None

    def has_ended(self, draft: FitRequest) -> bool:
        return draft == self._done

    def begin(self, draft: FitOutcome) -> None:
        if draft.request != self._begun:
            self._begun = draft.request
            # If it fails, so will the fit that is asked for, and that one tells the user.
            self._lane.run(partial(self._search, draft), self._end, self._end)

    def abandon(self) -> None:
        self._begun = self._done = None
        self._lane.abandon()

    def _search(self, draft: FitOutcome) -> None:
        self._tasks.wait_for_frame()
        self._fitter.search_ahead(draft)

    def _end(self, _: object) -> None:
        self._done = self._begun
        self._ended()
