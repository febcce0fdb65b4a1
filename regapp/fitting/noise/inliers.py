"""The scatter of the points that are not clearly outliers.

A flexible robust curve through few points can hug most of them and drop some good ones. Their median residual
then understates the noise, so points are taken back, nearest first, until one lies too far out.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from regapp.arrays import Floats
from regapp.data.dataset import Dataset

SAMPLE = 4000
# This share of the points is taken as good, since a robust fit cannot stand many more outliers than the rest.
SURELY_GOOD = 0.6
LEAST_FREEDOM = 2
# The chance that a good point is taken for an outlier.
FALSE_OUTLIERS = 1e-4


def inlier_scatter(
    data: Dataset, curve: Callable[[Sequence[Floats]], Floats], residual_df: float
) -> tuple[float, float]:
    """Their standard deviation at weight 1, and its degrees of freedom."""
    from scipy.special import stdtrit

    points = data.sample(SAMPLE)
    sizes = np.sort(np.abs(points.y - curve(points.inputs)) * np.sqrt(points.each_weight))
    n, slack = len(sizes), residual_df / data.n
    counts = np.arange(1, n + 1)
    freedom = counts - n * (1 - slack)
    with np.errstate(all="ignore"):
        sd = np.sqrt(np.cumsum(sizes**2) / freedom)
        judged = np.flatnonzero((counts >= SURELY_GOOD * n) & (freedom >= LEAST_FREEDOM) & (counts < n))
        # A point that the curve has not followed misses it by the curve's error too.
        limit = sd[judged] / math.sqrt(slack) * stdtrit(freedom[judged], 1 - FALSE_OUTLIERS / 2)
    last = min(judged[sizes[judged + 1] > limit], default=n - 1)
    return float(sd[last]), float(freedom[last])
