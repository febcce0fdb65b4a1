"""Scores fits on rows that they have not seen."""

import math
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
from regapp.fitting.settings import AUTO, Setting
from regapp.fitting.validation import Validation
from regapp.learn.descent import with_descent
from regapp.progress import checkpoint

# Each value of a validation is scored on at most about this many test points.
MOST_TEST_POINTS = 20_000


@dataclass(frozen=True, eq=False)
class ValidationCurves:
    """The errors over one setting. `test_rmse` is there if some rows are held out."""

    setting: Setting
    validation: Validation
    test_rmse: Floats | None = None


def validation_request(request: FitRequest) -> FitRequest:
    """The request less all that its validation does not depend on."""
    model = with_descent(request.model, None).with_tuning(AUTO)
    return FitRequest(request.sheet, request.subset, model, request.auto_by_test)


def validate(request: FitRequest, data: Dataset) -> ValidationCurves:
    model = validation_request(request).model
    validation, test = model.validate(data), held_out_points(request)
    assert model.tuning_setting
    if test is None:
        return ValidationCurves(model.tuning_setting, validation)
    test = test.take(slice(None, None, 1 + len(test.y) // MOST_TEST_POINTS))
    errors = np.full(len(validation.values), np.nan)
    for index, value in enumerate(validation.values.tolist()):
        checkpoint(index / len(errors))
        try:
            errors[index] = rmse_on(model.with_tuning(value).fit(data), test)
        except FitError:
            continue
    if request.auto_by_test and np.isfinite(errors).any():
        best = float(validation.values[np.nanargmin(errors)])
        validation = replace(validation, best=best, notes=("Auto chose by the error on the test rows.",))
    return ValidationCurves(model.tuning_setting, validation, errors)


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
