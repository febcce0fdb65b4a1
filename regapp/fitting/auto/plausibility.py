"""What the eye checks and no sum of squares does: that a curve stays near the data, between the points too."""

import math
from collections.abc import Sequence

import numpy as np

from regapp.arrays import Floats
from regapp.caching import cached_property
from regapp.data.dataset import Dataset
from regapp.fitting.auto.replicates import Replicates
from regapp.fitting.fit import Fit

# In shares of y's range: how far a curve may swing beyond that range, and bow away from the chord across a gap.
MOST_SWING = 0.2
MOST_BOW = 0.2
# A parabola through three levels bows by a quarter of their range, so among few levels a little more is let pass.
MOST_BOW_OF_FEW = 0.27
# How far it may turn beyond both ends of a gap, where it is less sure than this many points' noise.
MOST_HUMP = 0.1
UNSURE = 2.0
# A measure of this many times its limit is plain to see.
GROSS = 1.45
WIDEST_GAPS = 24
MOST_LEVELS = 5000
PLACES_IN_GAP = 8
# With so few levels, leaving one out says little, and the curve must pass near every level's mean:
# within this share of y's range for each level that there is, plus some standard errors of the mean.
FEW_LEVELS = 12
MISS_PER_LEVEL = 0.015
STANDARD_ERRORS = 3.0


class Plausibility:
    """Measures of a fit to `data`, each in units of its limit, so that up to 1 is acceptable."""

    def __init__(self, data: Dataset, replicates: Replicates | None) -> None:
        self.data, self.replicates = data, replicates
        self.y_span = data.y_span or 1.0

    @cached_property
    def places(self) -> Floats:
        """(gaps, places): across each of the widest gaps between x values, with both its ends."""
        levels = self.replicates.means if self.replicates else self.data
        x = np.union1d(levels.sample(MOST_LEVELS).inputs[0], levels.x_range)
        widest = np.sort(np.argsort(np.diff(x))[-WIDEST_GAPS:])
        return np.linspace(x[widest], x[widest + 1], PLACES_IN_GAP + 1, axis=1)

    @property
    def has_gaps(self) -> bool:
        return len(self.data.names) == 1 and len(self.places) > 0

    def swing(self, fit: Fit) -> float:
        """How far the curve leaves y's range."""
        if not self.has_gaps:
            return 0.0
        low, high = self.data.extents[-1]
        if self.replicates:
            y = fit.values([self.places.ravel()])
        else:
            # Where the points pin the curve down better than one of them would, a peak in a gap may well be real.
            y, variance = fit.values_and_variance([self.places.ravel()])
            y = y[~(variance < self.data.n / self.data.weight)]
        return self._share(np.maximum(y - high, low - y), MOST_SWING)

    def bow(self, fit: Fit, limit: float = MOST_BOW) -> float:
        """How far the curve leaves the straight line between its own values at the ends of a gap."""
        if not self.has_gaps:
            return 0.0
        y = fit.values([self.places.ravel()]).reshape(self.places.shape)
        return self._share(np.abs(y - np.linspace(y[:, 0], y[:, -1], PLACES_IN_GAP + 1, axis=1)), limit)

    def hump(self, fit: Fit) -> float:
        """How far the curve rises or dips beyond both ends of a gap, where the points say little of it."""
        if not self.has_gaps:
            return 0.0
        y, variance = (each.reshape(self.places.shape) for each in fit.values_and_variance([self.places.ravel()]))
        ends = np.sort(y[:, [0, -1]])
        beyond = np.maximum(y - ends[:, 1:], ends[:, :1] - y)
        return self._share(beyond[variance > UNSURE * self.data.n / self.data.weight], MOST_HUMP)

    def miss(self, fit: Fit) -> float:
        """How far the curve passes from the means of a few levels, beyond what their replicates' scatter explains."""
        if not (self.replicates and self.replicates.pure_error and self.replicates.means.n <= FEW_LEVELS):
            return 0.0
        means = self.replicates.means.points
        error = np.sqrt(self.replicates.pure_error / self.replicates.pure_df / means.each_weight)
        beyond = np.abs(means.y - fit.values(means.inputs)) - STANDARD_ERRORS * error
        return self._share(beyond, MISS_PER_LEVEL * len(means.y))

    def fault(self, fit: Fit) -> float:
        """The worst of the measures that apply to every candidate."""
        has_few_levels = self.replicates and self.replicates.means.n <= FEW_LEVELS
        swing = self.swing(fit)
        worst = max(swing, self.miss(fit))
        if has_few_levels:
            worst = max(worst, self.bow(fit, MOST_BOW_OF_FEW), self.hump(fit))
        # A curve that invents values misleads more than one that is plainly too stiff.
        return max(worst, 2 * swing) if swing > GROSS else worst

    def _share(self, distances: Floats, limit: float) -> float:
        worst = float(distances.max(initial=0))
        return math.inf if math.isnan(worst) else worst / (limit * self.y_span)


def acceptable(faults: Sequence[float]) -> list[bool]:
    """Which candidates may be chosen: those without fault, or else those with about the least."""
    limit = max(1.0, 1.02 * min(faults))
    return [fault <= limit for fault in faults]
