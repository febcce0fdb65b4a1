"""Auto's choice for a robust fit. Outliers dominate every score, so it is made without them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.auto.plausibility import Plausibility
from regapp.fitting.auto.replicates import replicates_of
from regapp.fitting.fit import Fit
from regapp.fitting.robust import inliers, without_wild_ends
from regapp.fitting.validation import Validation

MOST_CHOICES = 6
# The choice has settled when it comes within this share of an earlier one.
SETTLED = 0.1
# Among more points, dropping a few opens no gap that the curve could swing in.
MOST_TO_SWING = 200


def choose_robustly(
    data: Dataset, validate: Callable[[Dataset], Validation], fit: Callable[[float], Fit], can_swing: bool
) -> Validation:
    """Chooses, fits and finds the outliers in turn. `fit` gives the robust fit to all the data at a value.

    A curve that `can_swing` far from the points where outliers were dropped is kept from doing so.
    """
    fit = lru_cache(1)(fit)
    kept = without_wild_ends(data)
    validation = validate(kept)
    tried: list[float] = []
    while len(tried) < MOST_CHOICES and not any(abs(validation.best - each) <= SETTLED * each for each in tried):
        tried.append(validation.best)
        before, kept = kept, inliers(fit(validation.best), data)
        if not kept.n == before.n == data.n:
            validation = validate(kept)
    if data.n > MOST_TO_SWING or not can_swing:
        return validation

    # Reweighting can drop a whole level of replicates, and leave the curve free to swing there.
    looks = Plausibility(data, replicates_of(data))
    steps_away = np.abs(np.arange(len(validation.values)) - np.argmax(validation.values == validation.best))
    for value in [validation.best, *validation.values[np.argsort(steps_away, kind="stable")].tolist()]:
        with suppress(FitError):
            if looks.swing(fit(value)) <= 1:
                return validation if value == validation.best else replace(validation, best=value, notes=())
    return validation
