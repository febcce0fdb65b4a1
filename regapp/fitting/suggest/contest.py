"""Fits each candidate in turn, the quickest first, and spends little on those that cannot win."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from regapp.data.block import PointBlock
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.fit import Fit
from regapp.fitting.linear.polynomial import Polynomial
from regapp.fitting.local import LocalRegression
from regapp.fitting.model import Model
from regapp.fitting.nonlinear import LIBRARY, PEAK_SHAPES, Equation, EquationFit, Peaks, doubts
from regapp.fitting.suggest.score import Scorer
from regapp.fitting.suggest.suggestion import Suggestion, ranked
from regapp.progress import checkpoint

# A polynomial's degree stops rising after so many that bring nothing. An even or odd curve skips every other one.
PATIENCE = 4
# The search for peaks slows with the square of their number. With this many, the count is left to Auto.
MOST_PEAKS = 10
# A fit within this factor of the best score is a contender. Only those are worth profile intervals, or Voigt peaks.
CONTENDING = 1.25
# On points with no wave in them, its search takes as long as most of the library's.
SLOWEST = "damped-sine"
# Noise cannot be in proportion to a y below this share of the largest, which is as good as 0.
LEAST_SHARE = 1e-12
# A curve whose χ² has a greater chance than this agrees with the error bars.
LEAST_CHANCE = 0.01


class Contest:
    def __init__(self, data: Dataset, is_sampled: bool, robust: bool, noise: str) -> None:
        self._data, self._is_sampled = data, is_sampled
        self._general: dict[str, Any] = {"robust": robust, "noise": noise}
        self._scorer = Scorer(data.points, robust)
        self._leader: Suggestion | None = None
        self._least_error = math.inf

    def run(self, customary: Collection[str]) -> Iterator[Suggestion]:
        """The `customary` equations come last, since the best of them is judged against the winner."""
        usual = []
        for found in filter(None, self._entries()):
            found = replace(found, doubt=self._doubt(found, found.name in customary))
            self._least_error = min(self._least_error, found.scoring.error)
            self._leader = ranked([self._leader or found, found])[0]
            if found.name in customary:
                usual.append(found)
            else:
                yield found
        if usual and self._leader:
            best, *others = ranked(usual)
            yield replace(best, is_customary=not best.doubt and self._holds_up(best, self._leader))
            yield from others

    def _holds_up(self, usual: Suggestion, leader: Suggestion) -> bool:
        """Whether it fits about as well, under even noise or, if no weights say otherwise, noise in proportion to y.

        Rates over several decades have the latter, and even weights let a spare parameter chase their largest few.
        """
        if leader.model == Polynomial(1, **self._general) and leader.scoring.parameters < usual.scoring.parameters:
            return False
        if not leader.scoring.is_far_ahead_of(usual.scoring):
            return True
        if self._data.has_known_sd:
            return (usual.fit.statistics.chi2_p or 0) > LEAST_CHANCE
        points = self._data.points
        if self._data.weighted or points.y.min() <= LEAST_SHARE * np.abs(points.y).max():
            return False
        weighted = self._data.holding(PointBlock(points._replace(weights=(points.y.max() / points.y) ** 2)))
        again = Contest(weighted, self._is_sampled, **self._general)
        ours, theirs = (again._tried(each.name, each.model) for each in (usual, leader))
        return bool(ours and theirs and not theirs.scoring.is_far_ahead_of(ours.scoring))

    def _entries(self) -> Iterator[Suggestion | None]:
        yield self._polynomial()
        entries = sorted(LIBRARY.values(), key=lambda entry: len(entry.typical)) if len(self._data.names) == 1 else []
        for entry in entries:
            if entry.name != SLOWEST:
                yield self._tried(entry.name, Equation(entry.name))
        yield self._tried(LocalRegression.kind, LocalRegression())
        if not entries:
            return
        if self._may_be_a_wave():
            yield self._tried(SLOWEST, Equation(SLOWEST))
        yield (gaussian := self._peaks("gaussian", MOST_PEAKS))
        if gaussian and (self._is_contender(gaussian) or not self._leading_equation):
            # It takes more Gaussians to imitate Lorentzian peaks, never fewer. A Voigt peak lies between the two.
            yield (lorentzian := self._peaks("lorentzian", min(gaussian.fit.model.tuning + 1, MOST_PEAKS)))
            counts = [each.fit.model.tuning for each in (gaussian, lorentzian) if each and self._is_contender(each)]
            yield self._peaks("voigt", min(counts, default=0))

    @property
    def _best_score(self) -> float:
        return self._leader.score if self._leader else math.inf

    @property
    def _leading_equation(self) -> EquationFit | None:
        """The leader's fit, if it is of an equation other than a sum of peaks."""
        fit = self._leader.fit if self._leader and self._leader.name in LIBRARY else None
        return fit if isinstance(fit, EquationFit) else None

    def _may_be_a_wave(self) -> bool:
        """Not if a sloping line leads, or any other equation but a wave."""
        if self._leading_equation:
            return self._leading_equation.curve.is_periodic
        return not (self._leader and self._leader.model == Polynomial(1, **self._general))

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

    def _peaks(self, shape: str, most: int) -> Suggestion | None:
        """Adds peaks while the score improves, and while a perfect fit with that many could still come first."""
        best = None
        for count in range(1, most + 1):
            found = self._tried(PEAK_SHAPES[shape].name, Peaks(shape, count))
            if found is None or (best and found.score >= best.score):
                break
            # A slight gain from a peak on its bounds is a spike that has found one noisy point.
            if best and CONTENDING * found.score > best.score and _quick_doubts(found.fit):
                break
            best = found if count < MOST_PEAKS else replace(found, model=found.model.with_tuning("auto"))
            hope = self._least_error * self._scorer.charge(found.scoring.parameters, self._data.n)
            # An equation that has beaten both flexible curves leaves nothing for more peaks to find.
            if found.score > self._best_score and (hope > self._best_score or self._leading_equation):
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

    def _doubt(self, found: Suggestion, is_usual: bool) -> str:
        fit, may_win = found.fit, is_usual or self._is_contender(found)
        if not (quick := _quick_doubts(fit)) and isinstance(fit, EquationFit) and may_win:
            return " ".join(fit.doubts)
        return " ".join(quick)


def _quick_doubts(fit: Fit) -> list[str]:
    if not isinstance(fit, EquationFit):
        return []
    return doubts.convergence_notes(fit.solution) + doubts.bound_notes(fit.problem, fit.theta)
