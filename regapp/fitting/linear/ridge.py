"""The range of λ that matters for a problem, and the choice of one by leave-one-out error."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.linear.fit import LinearFit, leave_one_out
from regapp.fitting.linear.least_squares import Problem
from regapp.fitting.validation import Errors, Validation, validation_of
from regapp.progress import checkpoint

# A direction of variance s² is shrunk by λ / (s² + λ): by 99 % at the top of the range, by 0.01 % at the bottom.
ABOVE_LARGEST = 1e2
BELOW_SMALLEST = 1e-4
MOST_DECADES = 24
PER_DECADE = 4
# With more points each leverage is tiny, and their mean can stand in for all (generalised cross-validation).
EXACT_UP_TO_ROWS = 20_000


def ridge_values(problem: Problem) -> list[float]:
    """Round values of λ, from one that flattens the curve down to one that leaves it alone."""
    first = int(problem.features.intercept)
    design = (problem.r @ replace(problem, ridge=1.0).scaler())[first:, first:]
    variances = np.linalg.svd(design, compute_uv=False) ** 2 * problem.n / problem.weight
    if not variances.any():
        return [1.0]
    top = math.ceil(math.log10(variances[0] * ABOVE_LARGEST))
    bottom = math.floor(math.log10(max(variances[-1] * BELOW_SMALLEST, 10.0 ** (top - MOST_DECADES))))
    return [float(f"{value:.2g}") for value in np.logspace(top, bottom, (top - bottom) * PER_DECADE + 1)]


def validate_ridge(data: Dataset, problem: Problem, fit_at: Callable[[float], LinearFit]) -> Validation:
    errors: dict[float, Errors] = {}
    for ridge in ridge_values(problem):
        checkpoint()
        try:
            fit = fit_at(ridge)
        except FitError:
            if not errors:
                raise
            break
        if data.n <= EXACT_UP_TO_ROWS:
            errors[ridge] = leave_one_out([fit])[0]
        else:
            errors[ridge] = fit.solution.rss, fit.solution.rss / (1 - fit.solution.effective_df / data.n) ** 2
    return validation_of(data, errors, tie=0, floor=1e-11, default=min(errors))
