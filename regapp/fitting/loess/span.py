"""The spans that are worth trying."""

import math

import numpy as np

from regapp.data.dataset import Dataset

# By this span the weights are nearly equal, and the curve is nearly one polynomial.
WIDEST = 4.0
# The factor from one span to the next, on data up to and beyond this size.
STEPS, LARGE = (1.4, 2.0), 1000


def span_range(data: Dataset, degree: int) -> tuple[float, float]:
    """From a span that joins the dots to one that gives a single global fit."""
    # The furthest of the points has the weight 0.
    return min((degree + 2) / data.n, 0.5), WIDEST


def span_grid(data: Dataset, degree: int) -> list[float]:
    """Auto's candidates, widest first. The narrowest still smooths when a point is left out."""
    low = min((degree + 4) / data.n, 1)
    step = STEPS[1] if data.n > LARGE else STEPS[0]
    return [float(span) for span in np.geomspace(WIDEST, low, math.ceil(math.log(WIDEST / low, step)) + 1)]
