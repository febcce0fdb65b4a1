"""Finds the span with the least leave-one-out error."""

import math

import numpy as np

from regapp.data.dataset import Dataset
from regapp.fitting.loess.smoother import LoessSmoother
from regapp.fitting.validation import Validation, validation_of

# By this span the weights are nearly equal, and the curve is one polynomial.
WIDEST = 4.0
STEP = 1.4


def span_range(data: Dataset, degree: int) -> tuple[float, float]:
    """From a span that joins the dots to one that gives a single global fit."""
    return min((degree + 2) / data.n, 0.5), WIDEST


def validate_span(data: Dataset, degree: int, default: float) -> Validation:
    low, high = span_range(data, degree)
    errors = {}
    for span in np.geomspace(high, low, math.ceil(math.log(high / low, STEP)) + 1).tolist():
        errors[span] = LoessSmoother(data, span, degree).sums()[:2]
    return validation_of(data, errors, tie=min(0.004, 1 / data.n), floor=2e-7, default=default)
