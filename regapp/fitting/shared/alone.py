"""Each series' own fit, which starts the joint one and is what it is tested against."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.model import Model
from regapp.fitting.nonlinear import EquationFit, NonlinearModel
from regapp.fitting.nonlinear.symmetry import tidied
from regapp.fitting.parametric import ParametricFit
from regapp.progress import checkpoint

# Beyond so many series, each starts from the one before, and gets a search of its own only if that goes badly.
ALWAYS_SEARCHED = 6
# A fit goes badly if neighbouring residuals correlate by this many standard errors, or it has too few to tell.
PATTERNED = 2.5
LEAST_POINTS = 8


def fit_alone(model: Model[Any], datasets: Sequence[Dataset]) -> tuple[Model[Any], list[ParametricFit | None]]:
    """The model with the most flexible of Auto's choices, and its fits.

    A series that is too small to fit alone gets None. It may yet do well with the others' help.
    """
    fits: list[ParametricFit | None] = []
    for data in datasets:
        checkpoint(len(fits) / len(datasets))
        near = _from_neighbour(model, data, fits[-1]) if len(fits) >= ALWAYS_SEARCHED else None
        fits.append(near or _fit(model, data))
    fullest = max(filter(None, fits), key=lambda fit: len(fit.unit_root), default=None)
    if fullest is None:
        return model.guess(datasets[0]) if model.is_auto else model, fits
    chosen = fullest.model
    assert isinstance(chosen, Model)
    pairs = zip(fits, datasets, strict=True)
    return chosen, [fit if fit and fit.model == chosen else _fit(chosen, data) for fit, data in pairs]


def _fit(model: Model[Any], data: Dataset) -> ParametricFit | None:
    with suppress(FitError):
        fit: ParametricFit = model.fit(data)
        return fit
    return None


def _from_neighbour(model: Model[Any], data: Dataset, neighbour: ParametricFit | None) -> EquationFit | None:
    if not (isinstance(model, NonlinearModel) and neighbour) or model.robust or model.is_auto or data.n < LEAST_POINTS:
        return None
    try:
        fit = model._fit_near(data, model.follow(data, neighbour))
    except FitError:
        return None
    points = data.points.take(np.argsort(data.points.inputs[0], kind="stable"))
    residuals = (points.y - fit.values(points.inputs)) * np.sqrt(points.each_weight)
    is_patterned = residuals[1:] @ residuals[:-1] > PATTERNED * (residuals @ residuals) / math.sqrt(data.n)
    is_sound = fit.solution.has_converged and not fit.covariance.blind.size and not is_patterned
    # A mirror image, such as a dose–response curve with its top and bottom exchanged, would not share with the rest.
    is_tidy = np.allclose(tidied(fit.problem, fit.theta), fit.theta, rtol=1e-3, atol=0)
    return fit if is_sound and is_tidy and not fit.problem.is_on_bound(fit.theta).any() else None
