"""Chooses how much a smoother smooths: its τ or span."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from regapp.arrays import Floats
from regapp.data.dataset import Dataset
from regapp.fitting.auto.criterion import Criterion
from regapp.fitting.auto.plausibility import Plausibility, acceptable
from regapp.fitting.fit import Fit
from regapp.fitting.validation import Trial, Validation

Trials = Callable[[Dataset], Callable[[float], Trial]]
"""For some points, the function that tries a value on them. It gives NaN for a value that cannot be fitted."""

# A smoother curve wins if its mean squared error is within this share, or 1/n if that is less.
TIE = 0.004
# Under correlated noise the margin is instead the noise that one degree of freedom takes up. A drift passes so
# easily for a bend that the smoothest curve of all gets this many times as much.
MARGIN_OF_SMOOTHEST = 10
# Smoothers are exact to about this share of y's range.
FLOOR = 2e-7
# Each round halves the step about the best value, and on smaller data about other dips of the error too.
ROUNDS = 3
ROUNDS_FOR_DIPS = 6
ROUNDS_FOR_STRAY = 2
MOST_FOR_DIPS = 20_000
# On large data in several inputs each trial is slow, and its sample too rough to tell closer values apart.
ROUNDS_IN_SEVERAL_INPUTS = 1
# Among more levels than this, no gap is wide enough for a swing to show.
MOST_LEVELS_TO_SWING = 500
# The level of the F test of whether near-replicates share their errors.
CHANCE = 0.01


class Grid(NamedTuple):
    """Values in a geometric series, smoothest first. A stray x can hide narrow dips of the error between them."""

    values: Sequence[float]
    has_narrow_dips: bool = False


def choose_smoothing(
    data: Dataset,
    grid: Grid,
    trials: Trials,
    fit: Callable[[Dataset, float], Fit],
    *,
    default: float,
    noise: str,
    name: str,
) -> Validation:
    """Searches about a grid of the setting called `name`.

    `default` stands when no value has a score.
    """
    criterion = Criterion.of(data, noise)
    replicates, looks = criterion.replicates, Plausibility(data, criterion.replicates)

    @cache
    def fault(value: float) -> float:
        if not replicates or replicates.means.n > MOST_LEVELS_TO_SWING or math.isnan(on_data(value).rss):
            return 0.0
        return looks.fault(fit(data, value))

    on_data = cache(trials(data))
    scored, best = _search(criterion, grid, trials(criterion.points) if replicates else on_data, fault, default)
    if best in scored and _are_independent(criterion, on_data(best)):
        criterion = Criterion(data)
        scored, best = _search(criterion, grid, on_data, fault, default)
    validation = criterion.validation({value: on_data(value) for value in scored}, scored, best)

    lowest = validation.values[np.nan_to_num(validation.loo_rmse, nan=np.inf).argmin()]
    if criterion.reason and lowest < best / 1.5:
        return replace(
            validation, notes=(f"A smaller {name} has a lower leave-one-out error, but {criterion.reason}.",)
        )
    return validation


def _are_independent(criterion: Criterion, trial: Trial) -> bool:
    """Whether near-replicates agree no better than other points, so that each can be left out by itself."""
    replicates = criterion.replicates
    if not replicates or replicates.are_exact or criterion.drift or not replicates.pure_error:
        return False
    from scipy.special import fdtrc

    freedom = max(replicates.means.n - trial.df, 1)
    ratio = max(trial.rss - replicates.pure_error, 0) / freedom / (replicates.pure_error / replicates.pure_df)
    return bool(fdtrc(freedom, replicates.pure_df, ratio) > CHANCE)


def _search(
    criterion: Criterion,
    grid: Grid,
    trial: Callable[[float], Trial],
    fault: Callable[[float], float],
    default: float,
) -> tuple[dict[float, Trial], float]:
    """The trials made, smoothest first, and the best of their values."""
    trials: dict[float, Trial] = {}
    scores: dict[float, float] = {}

    def extend(more: Sequence[float]) -> tuple[Floats, Floats]:
        """All the values tried and their scores, with infinity for those that may not be chosen."""
        for value in more:
            trials[value] = trial(value)
            scores[value] = criterion.score(trials[value])
        values = sorted(trials, reverse=True)
        errors = np.array([scores[value] for value in values])
        faults = [fault(value) if math.isfinite(scores[value]) else math.inf for value in values]
        return np.array(values), np.where(np.isfinite(errors) & acceptable(faults), np.maximum(errors, 0), np.inf)

    def halve(steps: Iterable[int]) -> tuple[Floats, Floats]:
        """Tries the middle of each of these steps, from one value to the next."""
        return extend([math.sqrt(values[step]) * math.sqrt(values[step + 1]) for step in sorted(steps)])

    values, errors = extend(grid.values)
    for _ in range(ROUNDS_FOR_STRAY if grid.has_narrow_dips else 0):
        # No score falls below the training error.
        values, errors = halve(step for step, value in enumerate(values[1:]) if trials[value].rss < errors.min())
    if np.isinf(errors).all():
        return trials, default
    rounding, n = criterion.rounding(FLOOR), criterion.points.n
    rounds = ROUNDS_FOR_DIPS
    if n > MOST_FOR_DIPS:
        rounds = ROUNDS if len(criterion.data.names) == 1 else ROUNDS_IN_SEVERAL_INPUTS
    for round_ in range(rounds):
        places = [int(np.argmax(errors <= errors.min() + rounding))] if round_ < ROUNDS else []
        if n <= MOST_FOR_DIPS:
            places += _dips(errors, np.array([trials[value].rss for value in values]))
        values, errors = halve({step for place in places for step in (place - 1, place) if 0 <= step < len(values) - 1})

    margins = np.full(len(values), errors.min() * min(TIE, 1 / criterion.data.n))
    if criterion.drift:
        margins[:] = criterion.drift.absorbed(1)
        margins[0] *= MARGIN_OF_SMOOTHEST
    best = float(values[np.argmax(errors <= errors.min() + margins + rounding)])
    return dict(sorted(trials.items(), reverse=True)), best


def _dips(errors: Floats, rss: Floats) -> list[int]:
    """The places worth a closer look. One stray x, predicted from afar, makes the error rise and dip sharply."""
    padded = np.pad(errors, 1, "edge")
    before, after = padded[:-2], padded[2:]
    is_dip = (errors <= before) & (errors <= after) & (np.maximum(before, after) > (1 + TIE) * errors)
    # No score falls below the training error.
    dips = np.flatnonzero(is_dip & (rss < errors.min()))
    return [int(place) for place in dips[np.argsort(errors[dips])[:4]]]
