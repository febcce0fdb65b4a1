"""The errors of LWR's local lines at each τ, from bins of x: a few short convolutions, and no sort."""

import math
from collections.abc import Callable

import numpy as np

from regapp.arrays import Floats
from regapp.data.block import PointBlock
from regapp.data.dataset import Dataset
from regapp.fitting.auto.bins import Bins, bins_of
from regapp.fitting.local.fine_detail import POINTS_SEARCHED, is_only_noise
from regapp.fitting.validation import Trial

# The kernel is taken as constant across a bin. With τ this many bins wide, that widens it by under 0.5 %.
BINS_PER_TAU = 3
LEAST_BINS = 128
# In units of τ.
REACH = 5.5
# A point with more leverage stands nearly alone, and its error left out needs the exact route.
MOST_LEVERAGE = 0.3


class BinnedTrials:
    """Tries each τ, widest first. `exact` makes the function that tries those which the bins cannot."""

    def __init__(self, data: Dataset, exact: Callable[[], Callable[[float], Trial]]) -> None:
        self.data, self.make_exact = data, exact
        self.exact: Callable[[float], Trial] | None = None
        self.made: dict[float, Trial] = {}
        self.narrowest: tuple[Bins, Floats] | None = None
        """The bins of the narrowest τ so far, with each one's estimate of its noise's sum of squares."""
        self.is_finished = False

    def __call__(self, tau: float) -> Trial:
        bins = bins_of(self.data)
        while len(bins) > LEAST_BINS and 2 * bins.width * BINS_PER_TAU <= tau:
            bins = bins.coarser
        if self.exact is None and tau >= BINS_PER_TAU * bins.width and (errors := _errors(bins, tau)) is not None:
            if tau < min(self.made, default=math.inf):
                self.narrowest = bins, np.sqrt(errors[0] * errors[1])
            self.made[tau] = Trial(*errors.sum(axis=1).tolist())
            return self.made[tau]
        if self.exact is None and tau < min(self.made, default=math.inf):
            self.is_finished = self.is_finished or self._has_nothing_finer()
            if self.is_finished:
                return Trial(math.nan, math.nan, math.nan)
        if self.exact is None:
            # The exact route measures narrow τ against a wider one, which it must have met.
            self.exact = self.make_exact()
            if self.made:
                self.exact(min(self.made))
        return self.exact(tau)

    def _has_nothing_finer(self) -> bool:
        """Whether the error has turned upward, and nearest neighbours predict no better than the narrowest τ did."""
        if self.narrowest is None or min(self.made, key=lambda tau: self.made[tau].press) == min(self.made):
            return False
        bins, squares = self.narrowest
        is_searched = np.arange(len(bins)) % max(1, self.data.n // POINTS_SEARCHED) == 0
        pieces = (piece.take(is_searched[bins.index_of(piece.inputs[0])]) for piece in self.data.pieces())
        points = Dataset.of(*map(PointBlock, pieces)).points
        if len(points.y) < 1000:
            return False
        points = points.take(np.argsort(points.inputs[0]))
        return is_only_noise(squares[is_searched].sum() / len(points.y), points, np.arange(1, len(points.y) - 1))


def _errors(bins: Bins, tau: float) -> Floats | None:
    """(3, bins): each bin's part in a trial's sums, or None if some bin's local line is too weakly held."""
    count, w, wu, wuu, wy, wuy, wyy = bins.sums
    reach = min(math.ceil(REACH * tau / bins.width), len(bins) - 1)
    d = np.arange(reach, -reach - 1, -1.0)
    kernel = np.exp(-0.5 * (d * (bins.width / tau)) ** 2)

    def near(values: Floats, power: int = 0) -> Floats:
        return np.convolve(values, kernel * d**power)[reach : reach + len(bins)]

    # The local sums about each bin's middle. A point of the bin d along lies at d + u.
    s0, s1, s2 = near(w), near(w, 1) + near(wu), near(w, 2) + 2 * near(wu, 1) + near(wuu)
    t0, t1 = near(wy), near(wy, 1) + near(wuy)
    determinant, is_occupied = s0 * s2 - s1**2, count > 0
    if not (determinant > 1e-6 * s0 * (s0 + s2))[is_occupied].all():
        return None
    determinant[~is_occupied] = np.inf
    level, slope = (s2 * t0 - s1 * t1) / determinant, (s0 * t1 - s1 * t0) / determinant
    df = (s2 * w - 2 * s1 * wu + s0 * wuu) / determinant
    leverage = df / np.maximum(count, 1)
    if leverage.max() > MOST_LEVERAGE:
        return None
    rss = np.maximum(wyy + level * (level * w + 2 * slope * wu - 2 * wy) + slope * (slope * wuu - 2 * wuy), 0)
    return np.array([rss, rss / (1 - leverage) ** 2, df])
