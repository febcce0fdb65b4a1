"""How ridge shrinks the coefficients as λ grows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from regapp.arrays import Floats
from regapp.data.dataset import Dataset
from regapp.fitting.linear.least_squares import Problem
from regapp.fitting.linear.model import RIDGE
from regapp.fitting.model import Model
from regapp.fitting.settings import AUTO
from regapp.fitting.validation import Validation
from regapp.learn.cost import CostSurface


def penalised_coefficients(problem: Problem) -> Floats:
    """θ for the features as ridge has scaled them, with any intercept. The rest's sum of squares falls as λ grows."""
    return np.asarray(CostSurface(problem, decorrelate=False).bottom)


@dataclass(frozen=True, eq=False)
class RidgePath:
    """`coefficients` has a row for each λ of the validation, and a column for each feature but the intercept."""

    validation: Validation
    labels: tuple[str, ...]
    coefficients: Floats


def ridge_path(model: Model[Any], problem: Problem, data: Dataset) -> RidgePath:
    """`problem` is the model's, at any λ."""
    validation = model.with_setting(RIDGE, AUTO).validate(data)
    first = int(problem.features.intercept)
    rows = [penalised_coefficients(replace(problem, ridge=ridge))[first:] for ridge in validation.values.tolist()]
    return RidgePath(validation, problem.features.labels[first:], np.array(rows))
