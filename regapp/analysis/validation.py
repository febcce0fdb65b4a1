"""Scores fits on rows that they have not seen."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from regapp.analysis.request import FitRequest
from regapp.arrays import Floats
from regapp.data.block import Points
from regapp.data.dataset import Dataset
from regapp.data.dataset_cache import points_at
from regapp.data.sheet import HELD_OUT
from regapp.errors import FitError
from regapp.fitting.fit import Fit
from regapp.fitting.settings import AUTO, Kind, Setting
from regapp.fitting.validation import Validation
from regapp.learn.descent import with_descent
from regapp.progress import checkpoint

# Each value of a validation is scored on at most about this many test points.
MOST_TEST_POINTS = 20_000
# A τ or span that the test points choose is found to within this share.
PRECISION = 0.005


@dataclass(frozen=True, eq=False)
class ValidationCurves:
    """The errors over one setting. `test_rmse` is there if some rows are held out."""

    setting: Setting
    validation: Validation
    test_rmse: Floats | None = None
    next_choice: float | None = None
    """With a second setting on Auto, as λ beside the degree, its value at the first one's best."""

    @property
    def choices(self) -> tuple[float, ...]:
        return (self.validation.best,) if self.next_choice is None else (self.validation.best, self.next_choice)


def validation_request(request: FitRequest) -> FitRequest:
    """The request less all that its validation does not depend on."""
    model = with_descent(request.model, None).with_tuning(AUTO)
    return FitRequest(request.sheet, request.subset, model, request.auto_by_test)


def validate(request: FitRequest, data: Dataset) -> ValidationCurves:
    curves = _first_setting(request, data)
    chosen = validation_request(request).model.with_tuning(curves.validation.best)
    return replace(curves, next_choice=chosen.validate(data).best) if chosen.is_auto else curves


def _first_setting(request: FitRequest, data: Dataset) -> ValidationCurves:
    model = validation_request(request).model
    validation, test = model.validate(data), held_out_points(request)
    assert model.tuning_setting
    if test is None:
        return ValidationCurves(model.tuning_setting, validation)
    test = test.take(slice(None, None, 1 + len(test.y) // MOST_TEST_POINTS))

    def error_at(value: float) -> float:
        checkpoint()
        try:
            return rmse_on(model.with_tuning(value).fit(data), test)
        except FitError:
            return math.nan

    errors = np.array([error_at(value) for value in validation.values.tolist()])
    if not (request.auto_by_test and np.isfinite(errors).any()):
        return ValidationCurves(model.tuning_setting, validation, errors)
    # Auto no longer goes by its own score.
    validation = replace(validation, score=None, score_name="")
    place = int(np.nanargmin(errors))
    best, least = float(validation.values[place]), float(errors[place])
    if model.tuning_setting.kind is not Kind.WHOLE:
        best, least = _refined(error_at, validation.values[max(place - 1, 0) : place + 2], best, least)
    if best not in validation.values:
        place = int(np.flatnonzero(np.diff(np.sign(validation.values - best)))[0]) + 1
        validation = _with_value(validation, place, best, model.with_tuning(best).fit(data))
        errors = np.insert(errors, place, least)
    validation = replace(validation, best=best, notes=())
    return ValidationCurves(model.tuning_setting, validation, errors)


def _refined(error_at: Callable[[float], float], around: Floats, best: float, least: float) -> tuple[float, float]:
    """The value with the least error between the neighbours of the best on the grid, and that error."""
    from scipy.optimize import minimize_scalar

    if not 0 < around.min() < around.max():
        return best, least
    found = minimize_scalar(
        lambda log: np.nan_to_num(error_at(math.exp(log)), nan=2 * least),
        bounds=(math.log(around.min()), math.log(around.max())),
        method="bounded",
        options={"xatol": PRECISION},
    )
    return (math.exp(found.x), float(found.fun)) if found.fun < least else (best, least)


def _with_value(validation: Validation, place: int, value: float, fit: Fit) -> Validation:
    loo_rmse = fit.statistics.loo_rmse
    return replace(
        validation,
        values=np.insert(validation.values, place, value),
        rmse=np.insert(validation.rmse, place, fit.statistics.rmse),
        loo_rmse=np.insert(validation.loo_rmse, place, math.nan if loo_rmse is None else loo_rmse),
    )


def held_out_points(request: FitRequest) -> Points | None:
    sheet, test = request.sheet, request.subset.test_side
    if not (test.rows.holds_out or (sheet.status.values == HELD_OUT).any()):
        return None
    points = points_at(sheet, test.roles, test.rows.rows(sheet))
    return points if len(points.y) else None


def rmse_on(fit: Fit, points: Points) -> float:
    """NaN if the curve is undefined at one of them."""
    with np.errstate(all="ignore"):
        error = math.sqrt(np.mean((points.y - fit.values(points.inputs)) ** 2))
    return error if math.isfinite(error) else math.nan
