"""Fits each candidate in turn, the quickest first, and spends little on those that cannot win."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.linear.polynomial import Polynomial
from regapp.fitting.local import LocalRegression
from regapp.fitting.model import Model
from regapp.fitting.nonlinear import LIBRARY, PEAK_SHAPES, Equation, EquationFit, Peaks, doubts
from regapp.fitting.suggest.score import Scorer
from regapp.fitting.suggest.suggestion import Suggestion
from regapp.progress import checkpoint

# A polynomial's degree stops rising after so many that bring nothing. An even or odd curve skips every other one.
PATIENCE = 4
# The search for peaks slows with the square of their number. With this many, the count is left to Auto.
MOST_PEAKS = 10
# A fit within this factor of the best score is a contender. Only those are worth profile intervals, or Voigt peaks.
CONTENDING = 1.25


class Contest:
    def __init__(self, data: Dataset, is_sampled: bool, robust: bool, noise: str) -> None:
        self._data, self._is_sampled = data, is_sampled
        self._general: dict[str, Any] = {"robust": robust, "noise": noise}
        self._scorer = Scorer(data.points, robust)
        self._best_score = self._least_error = math.inf

    def run(self) -> Iterator[Suggestion]:
        for found in filter(None, self._entries()):
            found = replace(found, doubt=self._doubt(found))
            self._least_error = min(self._least_error, found.scoring.error)
            if not found.doubt:
                self._best_score = min(self._best_score, found.score)
            yield found

    def _entries(self) -> Iterator[Suggestion | None]:
        is_one_input = len(self._data.names) == 1
        yield self._polynomial()
        for entry in sorted(LIBRARY.values(), key=lambda entry: len(entry.typical)) if is_one_input else ():
            yield self._tried(entry.name, Equation(entry.name))
        yield self._tried(LocalRegression.kind, LocalRegression())
        if is_one_input:
            yield (gaussian := self._peaks("gaussian", range(1, MOST_PEAKS + 1)))
            yield (lorentzian := self._peaks("lorentzian", range(1, MOST_PEAKS + 1)))
            # A Voigt peak lies between those two.
            counts = [each.fit.model.tuning for each in (gaussian, lorentzian) if each and self._is_contender(each)]
            yield self._peaks("voigt", range(1, min(counts, default=0) + 1))

    def _polynomial(self) -> Suggestion | None:
        """At the degree with the best score."""
        best, fruitless = None, 0
        for degree in Polynomial().candidates(self._data):
            found = self._tried(Polynomial.kind, Polynomial(degree))
            if found and (best is None or found.score < best.score):
                best, fruitless = found, 0
            elif not found or (fruitless := fruitless + 1) == PATIENCE:
                break
        return best

    def _peaks(self, shape: str, counts: Iterable[int]) -> Suggestion | None:
        """Adds peaks while the score improves, and while a perfect fit with that many could still come first."""
        best = None
        for count in counts:
            found = self._tried(PEAK_SHAPES[shape].name, Peaks(shape, count))
            if found is None or (best and found.score >= best.score):
                break
            best = found if count < MOST_PEAKS else replace(found, model=found.model.with_tuning("auto"))
            hope = self._least_error * self._scorer.charge(found.scoring.parameters, self._data.n)
            if min(found.score, hope) > self._best_score:
                break
        return best

    def _tried(self, name: str, model: Model[Any]) -> Suggestion | None:
        checkpoint()
        model = replace(model, **self._general)
        try:
            # Most candidates do not suit the points, and some overflow on the way.
            with np.errstate(all="ignore"):
                fit = model.fit(self._data)
        except (FitError, np.linalg.LinAlgError):
            return None
        # Auto's τ is fitted to the points too.
        used = len(fit.theta) if isinstance(fit, EquationFit) else fit.statistics.effective_df + model.is_auto
        score = self._scorer.score(fit, used)
        return Suggestion(name, model, fit, score, "", self._is_sampled) if math.isfinite(score.value) else None

    def _is_contender(self, found: Suggestion) -> bool:
        return found.score <= CONTENDING * self._best_score

    def _doubt(self, found: Suggestion) -> str:
        fit = found.fit
        if not isinstance(fit, EquationFit):
            return ""
        quick = *doubts.convergence_notes(fit.solution), *doubts.bound_notes(fit.problem, fit.theta)
        return " ".join(quick or (fit.doubts if self._is_contender(found) else ()))
