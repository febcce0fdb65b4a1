"""Training and leave-one-out error against a model's complexity, and the choice made from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regapp.arrays import Floats
from regapp.data.dataset import Dataset

Errors = tuple[float, float]
"""A fit's weighted residual sum of squares, then the leave-one-out version (NaN where undefined)."""


class Trial(NamedTuple):
    """`Errors`, with the fit's effective degrees of freedom."""

    rss: float
    press: float
    df: float


@dataclass(frozen=True, eq=False)
class Validation:
    """`values` of the degree, size or τ run from the simplest model to the most flexible."""

    values: Floats
    rmse: Floats
    loo_rmse: Floats
    best: float
    notes: tuple[str, ...] = ()
    """Sentences on the choice, such as that it reached a limit."""
    score: Floats | None = None
    """What Auto went by, in y's units, where that is not the leave-one-out error."""
    score_name: str = ""


def validation_of(
    data: Dataset, errors: Mapping[float, Errors], *, tie: float, floor: float, default: float
) -> Validation:
    """Chooses the simplest of `errors` (simplest first) that is as good as the best.

    As good means that its mean squared error is within the share `tie`, or that its root is below
    `floor` times y's range, where only rounding tells the models apart.
    """
    values = np.array(list(errors), float)
    training, left_out = (root_mean(data, [each[column] for each in errors.values()]) for column in (0, 1))
    best = default
    if not np.isnan(left_out).all():
        allowed = np.nanmin(left_out) ** 2 * (1 + tie) + rounding_error(data, floor) ** 2
        best = float(values[np.argmax(left_out**2 <= allowed)])
    return Validation(values, training, left_out, best)


def root_mean(data: Dataset, sums: Sequence[float]) -> Floats:
    """Weighted sums of squares as errors in y's units, with NaN for any that is not finite."""
    squares = np.maximum(np.array(sums, float), 0) / data.weight
    return np.sqrt(np.where(np.isfinite(squares), squares, np.nan))


def rounding_error(data: Dataset, floor: float) -> float:
    """The error of a method that is exact to the share `floor` of y's range."""
    return float(max(floor * data.y_span, 1e-15 * np.abs(data.extents[-1]).max()))
