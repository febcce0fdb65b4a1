"""Training and leave-one-out error against a model's complexity, and the choice made from them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from regapp.arrays import Floats
from regapp.data.dataset import Dataset

Errors = tuple[float, float]
"""A fit's weighted residual sum of squares, then the leave-one-out version (NaN where undefined)."""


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
    training, left_out = np.maximum(np.array(list(errors.values())).reshape(-1, 2), 0).T / data.weight
    left_out[~np.isfinite(left_out)] = np.nan
    best = default
    if not np.isnan(left_out).all():
        rounding = max(floor * data.y_span, 1e-15 * np.abs(data.extents[-1]).max())
        best = float(values[np.argmax(left_out <= np.nanmin(left_out) * (1 + tie) + rounding**2)])
    return Validation(values, np.sqrt(training), np.sqrt(left_out), best)
