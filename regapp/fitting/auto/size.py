"""Chooses a degree or size: the simplest that no more flexible one beats by more than chance."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from regapp.data.dataset import Dataset
from regapp.fitting.auto.criterion import Criterion
from regapp.fitting.auto.plausibility import GROSS, Plausibility, acceptable
from regapp.fitting.fit import Fit
from regapp.fitting.validation import Trial, Validation

# The level of each F test. A few points cannot give such evidence, and for them it is CHANCE_OF_FEW / n.
CHANCE = 0.002
CHANCE_OF_FEW = 0.3
# A model whose leave-one-out error is no better needs stronger evidence, by the square of the points over this many.
FEWEST_TO_LEAVE_OUT = 6
# With fewer points than this, a constant is no safer a guess than a line, and a hint of a trend beats it.
LEAST_FOR_CONSTANT = 10
HINT = 0.15
# Between these numbers of points the test allows for uneven noise. Fewer cannot show it, and more would be slow.
LEAST_FOR_UNEVENNESS = 20
MOST_FOR_UNEVENNESS = 20_000
# A point's own residual says little of its noise, least of all where the curve is drawn to it. So many say more.
NEIGHBOURS = 15
# About how well the power of a log's slow noise is known.
DRIFT_FREEDOM = 60
# That test is on an estimate which errs high, and a log holds few independent points.
CHANCE_UNDER_DRIFT = 0.02
# The level of the test of whether the levels' means miss a curve by more than their replicates' scatter explains.
CHANCE_OF_SHARED_ERROR = 0.01
# That scatter counts only up to a parabola's degrees of freedom. Among more curves, one would pass the test by luck.
FIRST_BEND = 3
# A lower leave-one-out error is worth a note if it is lower by this share.
VISIBLE_GAIN = 0.03


class Candidate(NamedTuple):
    fit: Fit
    trial: Trial


def choose_size(
    criterion: Criterion, candidates: Callable[[Dataset], Mapping[float, Candidate]], name: str, floor: float
) -> Validation:
    """`candidates` fits every value that the points allow, simplest first. `name` is the setting's.

    Errors below `floor` times y's range differ only by rounding.
    """
    data = criterion.data
    tried = candidates(data)
    judged = candidates(criterion.points) if criterion.replicates else tried
    values = [value for value in tried if value in judged]
    looks = Plausibility(data, criterion.replicates)
    contest = _Contest(criterion, looks, criterion.rounding(floor))
    faults = {value: looks.fault(tried[value].fit) for value in values}
    allowed = acceptable(list(faults.values()))
    best, *rivals = (value for value, is_allowed in zip(values, allowed, strict=True) if is_allowed)
    for rival in rivals:
        if contest.beats(judged[rival], judged[best]):
            best = rival

    trials = {value: each.trial for value, each in tried.items()}
    validation = criterion.validation(trials, {value: judged[value].trial for value in values}, best)
    if faults[best] > GROSS:
        advice = "Try local regression, an equation or log(x)."
        return replace(validation, notes=(f"No {name.lower()} keeps the curve near the points. {advice}",))
    return replace(validation, notes=_notes(validation, criterion, name, contest.rounding))


@dataclass(frozen=True)
class _Contest:
    criterion: Criterion
    looks: Plausibility
    rounding: float

    def beats(self, flexible: Candidate, simple: Candidate) -> bool:
        points = self.criterion.points.n
        if simple.trial.df < 1.5 and points <= 2:
            # Two points have no leave-one-out error for a line, but a line is what they ask for.
            return flexible.trial.df < 2.5
        if simple.trial.rss <= self.rounding:
            return False
        scores_better = self.criterion.score(flexible.trial) < self.criterion.score(simple.trial)
        p, level = self._p_value(flexible.trial, simple.trial), max(CHANCE, CHANCE_OF_FEW / points)
        if (
            simple.trial.df < 1.5
            and points < LEAST_FOR_CONSTANT
            and (scores_better or (p < HINT and flexible.trial.df < 2.5))
        ):
            return True
        if scores_better and self.criterion.drift:
            return p < CHANCE_UNDER_DRIFT
        if not scores_better:
            # An outermost point far from the rest, as in a dilution series, is never predicted well without itself.
            level *= min(FEWEST_TO_LEAVE_OUT / points, 1) ** 2
        if p < level and LEAST_FOR_UNEVENNESS <= points <= MOST_FOR_UNEVENNESS:
            p = self._p_value(flexible.trial, simple.trial, self._unevenness(flexible.fit, simple.fit))
        return p < level and (scores_better or self.looks.bow(flexible.fit) <= 1)

    def _p_value(self, flexible: Trial, simple: Trial, unevenness: float = 1.0) -> float:
        """The chance that noise alone would lower the residual sum of squares by so much."""
        from scipy.special import fdtrc

        added, freedom = max(flexible.df - simple.df, 1), self.criterion.points.n - flexible.df
        if freedom < 0.5 or flexible.rss >= simple.rss:
            return 1.0
        scatter = flexible.rss
        if flexible.df < FIRST_BEND + 0.5:
            scatter, freedom = self._with_pure_error(scatter, freedom)
        expected = unevenness * added * scatter / freedom
        if self.criterion.data.has_known_sd:
            # Points that scatter less than their error bars say are lucky, and no evidence of a finer shape.
            expected = max(expected, added)
        if drift := self.criterion.drift:
            expected, freedom = drift.absorbed(simple.df + added) - drift.absorbed(simple.df), DRIFT_FREEDOM
        return float(fdtrc(added, freedom, (simple.rss - flexible.rss) / expected)) if expected > 0 else 0.0

    def _with_pure_error(self, rss: float, freedom: float) -> tuple[float, float]:
        """A few levels' means say little of the noise, so their replicates' scatter joins in, unless it is too small.

        It is too small where replicates share an error, as those from one vial do.
        """
        from scipy.special import fdtrc

        replicates = self.criterion.replicates
        if not (replicates and replicates.pure_error):
            return rss, freedom
        ratio = rss / freedom / (replicates.pure_error / replicates.pure_df)
        if fdtrc(freedom, replicates.pure_df, ratio) < CHANCE_OF_SHARED_ERROR:
            return rss, freedom
        return rss + replicates.pure_error, freedom + replicates.pure_df

    def _unevenness(self, flexible: Fit, simple: Fit) -> float:
        """How much noisier than the rest the points are on which the added flexibility is spent; at least 1."""
        points = self.criterion.points.points
        (curve, variance), (_, variance_before) = (fit.values_and_variance(points.inputs) for fit in (flexible, simple))
        weights = points.each_weight
        squares = weights * (points.y - curve) ** 2 / np.maximum(1 - weights * variance, 1e-6)
        if len(points.inputs) == 1:
            from scipy.ndimage import uniform_filter1d

            order = np.argsort(points.inputs[0])
            squares[order] = uniform_filter1d(squares[order], NEIGHBOURS)
        added = weights * np.maximum(variance - variance_before, 0)
        usual = added.sum() * squares.mean()
        return max(float(added @ squares / usual), 1.0) if usual > 0 else 1.0


def _notes(validation: Validation, criterion: Criterion, name: str, rounding: float) -> tuple[str, ...]:
    values, best = validation.values, validation.best
    errors = np.nan_to_num(validation.loo_rmse, nan=math.inf)
    lowest, own = int(errors.argmin()), errors[values == best][0]
    if values[lowest] <= best or errors[lowest] > (1 - VISIBLE_GAIN) * own:
        return ()
    if own**2 * criterion.data.weight <= rounding:
        return ()
    reason = "the points do not show that it is really better"
    if validation.score is not None and not validation.score[lowest] < validation.score[values == best][0]:
        reason = criterion.reason
    return (f"{name} {values[lowest]:g} has a lower leave-one-out error, but {reason}.",)
