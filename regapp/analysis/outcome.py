"""From a request to a fit."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from regapp.analysis.request import FitRequest, Subset
from regapp.analysis.validation import validate
from regapp.data.dataset import Dataset
from regapp.data.dataset_cache import DatasetCache
from regapp.data.sheet import Sheet
from regapp.errors import FitError
from regapp.fitting.fit import Fit
from regapp.fitting.model import Model
from regapp.fitting.shared import SharedFit, fit_shared

NO_POINTS = "There are no points to fit."
_ANY_SHEET = Sheet.blank()


@dataclass(frozen=True, eq=False)
class FitOutcome:
    """`fit` is None when nothing could be fitted. `problem` then says why, or else why a simpler model stands in."""

    request: FitRequest
    data: Dataset | None = None
    fit: Fit | None = None
    problem: str = ""
    joint: SharedFit | None = None
    tuning_range: tuple[float, float] | None = None
    seconds: float = 0.0

    def required(self) -> Fit:
        """The fit, or a FitError that says why there is none."""
        if self.fit is None:
            raise FitError(self.problem or NO_POINTS)
        return self.fit


class _Searched(NamedTuple):
    model: Model[Any]
    data: Dataset
    fit: Fit
    seconds: float


class Fitter:
    """Fits requests on one thread, and redoes only what an edit has touched.

    One that `simplifies` falls back to the nearest model that works, as the window does. One that `guesses`
    takes a quick first value for Auto, unless the request brings its choices.
    """

    def __init__(self, simplifies: bool = False, guesses: bool = False) -> None:
        self._simplifies, self._guesses = simplifies, guesses
        self._datasets: dict[Subset, DatasetCache] = {}
        self._outcomes: dict[FitRequest, FitOutcome] = {}
        self._joint: tuple[FitRequest, dict[Subset, Fit], SharedFit] | None = None
        self._previous: FitOutcome | None = None
        self._ahead: _Searched | None = None

    def outcomes(self, requests: Iterable[FitRequest]) -> Iterator[FitOutcome]:
        """A request that fails does not stop the rest. What these do not need is forgotten."""
        requests = list(requests)
        subsets = {subset for each in requests for subset in (each.subset, *each.partners)}
        self._datasets = {subset: self._datasets.get(subset) or DatasetCache() for subset in subsets}
        keys = [replace(each, sheet=_ANY_SHEET) for each in requests]
        self._outcomes = {key: self._outcomes[key] for key in keys if key in self._outcomes}
        for key, request in zip(keys, requests, strict=True):
            self._outcomes[key] = self._previous = self._outcome(request, self._outcomes.get(key))
            yield self._previous

    def outcome(self, request: FitRequest) -> FitOutcome:
        return next(self.outcomes([request]))

    def search_ahead(self, draft: FitOutcome) -> None:
        """Finds the finished fit that a draft stands for, and keeps it. Unlike the rest, any thread may call this."""
        model, data = draft.request.chosen_model, draft.data
        if draft.fit and data and not (model.is_auto or draft.request.shared):
            started = time.perf_counter()
            fit = model.fit(data)
            # The first draft after a search has the most to prepare.
            model.follow(data, fit)
            self._ahead = _Searched(model, data, fit, time.perf_counter() - started)

    def _outcome(self, request: FitRequest, last: FitOutcome | None) -> FitOutcome:
        if last and last.request == request:
            return last
        started = time.perf_counter()
        try:
            data = self._dataset(request.sheet, request.subset)
        except FitError as error:
            return FitOutcome(request, problem=str(error))
        if not data.n:
            return FitOutcome(request, data)
        if last and last.data is data and not request.shared and not request.auto_by_test:
            return replace(last, request=request)
        ahead, self._ahead = self._ahead, None
        if ahead and ahead.model == request.chosen_model and ahead.data is data and not request.shared:
            return FitOutcome(request, data, ahead.fit, seconds=ahead.seconds)
        try:
            outcome = self._shared(request, data) if request.shared else self._alone(request, data)
        except FitError as error:
            return FitOutcome(request, data, problem=str(error))
        return replace(outcome, tuning_range=request.model.tuning_range(data), seconds=time.perf_counter() - started)

    def _dataset(self, sheet: Sheet, subset: Subset) -> Dataset:
        return self._datasets[subset].dataset(sheet, subset.roles, subset.rows)

    def _alone(self, request: FitRequest, data: Dataset) -> FitOutcome:
        problem = ""
        for model in self._attempts(request, data):
            try:
                fit = self._fit(model, request, data)
            except FitError as error:
                problem = problem or str(error)
                continue
            # Auto's last choice may outrun the data for a moment, which is no news to the user.
            only_retuned = request.model.is_auto and fit.model == request.model.with_tuning(fit.model.tuning)
            if not problem or (only_retuned and (len(data.names) == 1 or fit.model.tuning)):
                return FitOutcome(request, data, fit)
            return FitOutcome(request, data, fit, f"{problem} Showing {fit.model.describe_setting()} instead.")
        raise FitError(problem)

    def _fit(self, model: Model[Fit], request: FitRequest, data: Dataset) -> Fit:
        previous = self._previous if request.is_draft else None
        if (
            previous
            and previous.fit
            and previous.request.subset == request.subset
            and previous.fit.model.kind == model.kind
        ):
            fit = model.follow(data, previous.fit)
        elif model.is_auto and request.auto_by_test:
            validation = validate(request, data).validation
            fit = model.with_tuning(validation.best).fit(data).chosen_by(validation)
        else:
            fit = model.fit(data)
        return fit

    def _attempts(self, request: FitRequest, data: Dataset) -> Iterator[Model[Any]]:
        """The model, then ever simpler ones. Auto's choice may have been outdated by other settings."""
        model = request.chosen_model
        if not (model.is_auto and self._guesses):
            yield model
        if not self._simplifies:
            return
        attempt = model.guess(data) if model.is_auto else model.simpler()
        while attempt:
            yield attempt
            attempt = None if attempt.is_auto else attempt.simpler()
        if request.model.is_auto and self._guesses:
            yield request.model

    def _shared(self, request: FitRequest, data: Dataset) -> FitOutcome:
        """One joint fit answers the requests of all its series."""
        key = replace(request, subset=request.partners[0])
        if not (self._joint and self._joint[0] == key):
            datasets = {subset: self._dataset(request.sheet, subset) for subset in request.partners}
            datasets = {subset: each for subset, each in datasets.items() if each.n}
            joint = fit_shared(request.model, list(datasets.values()), request.shared)
            self._joint = key, dict(zip(datasets, joint.fits, strict=True)), joint
        _, fits, joint = self._joint
        return FitOutcome(request, data, fits[request.subset], joint=joint)
