"""The values of τ that Auto tries, and the quickest way to try them."""

import math
from collections.abc import Callable

import numpy as np

from regapp.data.dataset import Dataset
from regapp.fitting.auto.smoothing import MOST_FOR_DIPS
from regapp.fitting.local import scoring
from regapp.fitting.local.binned_trials import BinnedTrials
from regapp.fitting.local.smoother import Smoother
from regapp.fitting.validation import Trial

MOST_GRID_STEPS = 48
# The spacing of the points is judged from so many.
SAMPLE = 1000
# Up to this many points the grid is finer, and every error is exact.
FEW_POINTS = 1000


def tau_range(data: Dataset) -> tuple[float, float]:
    """From a τ that joins the dots to one that gives a single global fit."""
    if len(data.names) > 1:
        return 0.03, 10.0
    x = np.sort(data.sample(SAMPLE).inputs[0])
    gaps, span = np.diff(x), data.x_span or 1.0
    close = float(np.quantile(gaps[gaps > 0], 0.25)) if gaps.any() else span
    # The other points lie between the sample's, unless it has already met most values of x twice.
    if np.count_nonzero(gaps) > len(gaps) / 2:
        close *= len(x) / data.n
    return min(close / 4, span / 50), 4 * span


def tau_grid(data: Dataset, step: float) -> list[float]:
    """Values of τ about a factor `step` apart, from wide to narrow."""
    low, high = tau_range(data)
    count = min(MOST_GRID_STEPS, math.ceil(math.log(high / low, step)))
    return [float(tau) for tau in np.geomspace(high, low, count + 1)]


def has_stray(data: Dataset) -> bool:
    """Whether an outermost x lies far from the rest, in data small enough for that one point's error to count."""
    if len(data.names) > 1 or not 3 < data.n <= MOST_FOR_DIPS:
        return False
    x = np.sort(data.x)
    return bool(max(x[1] - x[0], x[-1] - x[-2]) > (x[-2] - x[1]) * max(0.1, 8 / data.n))


def trials_of(data: Dataset, degree: int) -> Callable[[float], Trial]:
    """The function that tries a τ on data with one input."""

    def exact() -> Callable[[float], Trial]:
        return scoring.trials_of(data, lambda tau: Smoother(data, tau, degree))

    return BinnedTrials(data, exact) if degree == 1 and data.n > FEW_POINTS and data.x_span else exact()
