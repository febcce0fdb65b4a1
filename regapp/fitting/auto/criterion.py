"""The score that Auto goes by: the leave-one-out error, unless replicates or correlated noise would mislead it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from regapp.data.dataset import Dataset
from regapp.fitting.auto.drift import Drift, drift_of, is_log
from regapp.fitting.auto.replicates import Replicates, replicates_of
from regapp.fitting.validation import Trial, Validation, root_mean, rounding_error

# Mallows' Cp has 2. A little more costs little, and spares dot-joining when the noise was underestimated.
PENALTY = 2.2


@dataclass(frozen=True, eq=False)
class Criterion:
    data: Dataset
    replicates: Replicates | None = None
    drift: Drift | None = None

    @classmethod
    def of(cls, data: Dataset, noise: str) -> "Criterion":
        """With `noise` "plain", no allowance is made for correlation."""
        replicates = replicates_of(data)
        may_drift = noise != "plain" and is_log(data)
        return cls(data, replicates, drift_of(replicates.means if replicates else data) if may_drift else None)

    @property
    def points(self) -> Dataset:
        """What the scored trials are fitted to. To leave out a level's mean is to leave out all its replicates."""
        return self.replicates.means if self.replicates else self.data

    def score(self, trial: Trial) -> float:
        """The expected sum of squared errors on new data, from a trial on `points`."""
        own = trial.rss + PENALTY * self.drift.absorbed(trial.df) if self.drift else trial.press
        return own + (self.replicates.pure_error if self.replicates else 0.0)

    def rounding(self, floor: float) -> float:
        """The sum of squares of errors as small as `floor` times y's range."""
        return rounding_error(self.data, floor) ** 2 * self.data.weight

    @property
    def reason(self) -> str:
        """Why a more flexible curve's lower leave-one-out error is not to be trusted."""
        if self.drift:
            return "neighbouring errors are correlated, and it follows them"
        return "only because replicates vouch for one another" if self.replicates else ""

    def validation(self, trials: Mapping[float, Trial], scored: Mapping[float, Trial], best: float) -> Validation:
        """From the trials on the data, simplest first, and those on `points`."""
        rmse, loo_rmse = (root_mean(self.data, [trial[column] for trial in trials.values()]) for column in (0, 1))
        values = np.array(list(trials), float)
        if not (self.drift or self.replicates):
            return Validation(values, rmse, loo_rmse, float(best))
        score = root_mean(self.data, [self.score(scored[value]) if value in scored else np.nan for value in trials])
        name = "Allowing for correlated noise" if self.drift else "Leaving out replicates together"
        return Validation(values, rmse, loo_rmse, float(best), score=score, score_name=name)
