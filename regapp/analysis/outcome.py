"""Fits a project as the window does: with the nearest model that works, where the library would refuse."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from regapp.data.dataset import Dataset
from regapp.data.dataset_cache import DatasetCache
from regapp.errors import FitError
from regapp.fitting.fit import Fit
from regapp.fitting.linear.fit import LinearFit
from regapp.fitting.linear.model import LinearModel
from regapp.fitting.model import Model
from regapp.fitting.settings import AUTO
from regapp.learn.descent import Descent, DescentRun, descend
from regapp.project.project import Project


@dataclass(frozen=True, eq=False)
class FitOutcome:
    """`exact` is None when nothing could be fitted; `note` then says why, or else why it differs from `model`."""

    project: Project
    model: Model[Any]
    data: Dataset | None = None
    exact: Fit | None = None
    note: str = ""
    run: DescentRun | None = None
    tuning_range: tuple[float, float] | None = None
    seconds: float = 0.0

    def answers(self, project: Project, model: Model[Any]) -> bool:
        # Under Auto another value may have stood in without a note, which a value set by hand must get.
        if (
            self.project.model.is_auto != project.model.is_auto
            and self.exact
            and self.exact.model != closed_form(model)
        ):
            return False
        return self.project.sheet is project.sheet and self.project.roles == project.roles and self.model == model

    def is_final(self, step: int | None) -> bool:
        return not self.run or (not self.run.failure and self.step(step) == len(self.run.steps) - 1)

    def step(self, step: int | None) -> int:
        """The index of an iterate of the run; None means the last."""
        last = len(self.run.steps) - 1 if self.run else 0
        return last if step is None else min(step, last)

    def at(self, step: int | None) -> Fit | None:
        if self.run and isinstance(self.exact, LinearFit):
            return self.exact.with_theta(self.run.thetas[self.step(step)])
        return self.exact

    def final(self) -> Fit:
        """The result to export. Raises FitError unless there is a finished one."""
        if self.run and self.run.failure:
            raise FitError(self.run.failure)
        if (fit := self.at(None)) is None:
            raise FitError(self.note or "There are no points to fit.")
        return fit


def closed_form(model: Model[Any]) -> Model[Any]:
    return replace(model, solver=None) if isinstance(model, LinearModel) else model


def fit_project(datasets: DatasetCache, project: Project, model: Model[Any], guess: bool = False) -> FitOutcome:
    """With `guess`, Auto takes a quick first value instead of the best one."""
    started = time.perf_counter()
    try:
        data = datasets.dataset(project.sheet, project.roles)
    except FitError as error:
        return FitOutcome(project, model, note=str(error))
    if not data.n:
        return FitOutcome(project, model, data)
    reason = ""
    for attempt in _attempts(model, project.model.is_auto, data, guess):
        try:
            exact = attempt.fit(data)
            break
        except FitError as error:
            reason = reason or str(error)
    else:
        return FitOutcome(project, model, data, note=reason)
    # Auto's last choice may outrun the data for a moment, which is no news to the user.
    quiet = project.model.is_auto and exact.model.kind != "local" and (len(data.names) == 1 or exact.model.tuning)
    note = "" if quiet or not reason else f"{reason} Showing {exact.model.describe_setting()} instead."
    solver = model.solver if isinstance(model, LinearModel) else None
    run = (
        descend(solver, exact.problem, exact.data)
        if isinstance(solver, Descent) and isinstance(exact, LinearFit)
        else None
    )
    return FitOutcome(project, model, data, exact, note, run, model.tuning_range(data), time.perf_counter() - started)


def _attempts(model: Model[Any], is_auto: bool, data: Dataset, guess: bool) -> Iterator[Model[Any]]:
    """The model, then ever simpler ones. With Auto, its knob may hold a choice that other settings have outdated."""
    model = closed_form(model)
    if model.is_auto and not guess:
        yield model
    attempt: Model[Any] | None = model.guess(data) if model.is_auto else model
    while attempt:
        yield attempt
        attempt = attempt.simpler()
    if is_auto:
        yield model.with_tuning(AUTO)
