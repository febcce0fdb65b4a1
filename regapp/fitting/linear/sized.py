"""Linear models whose number of features Auto can choose."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.auto.criterion import Criterion
from regapp.fitting.auto.size import Candidate, choose_size
from regapp.fitting.linear.fit import LinearFit, leave_one_out
from regapp.fitting.linear.model import LinearModel
from regapp.fitting.validation import Errors, Trial, Validation

# Least squares is exact to about this share of y's range.
FLOOR = 1e-11
# A search that ends below this degree or size was cut short by the design, as by an input that is 0 or 1.
LEAST_LIMIT = 3


@dataclass(frozen=True)
class SizedModel(LinearModel):
    @abstractmethod
    def candidates(self, data: Dataset) -> Sequence[int]:
        """The values of the tuning setting that Auto tries, simplest first."""

    def is_blocked(self, value: int, data: Dataset) -> bool:
        """Whether failing at this value of the tuning setting is a fault in the inputs, which Auto must not hide."""
        return False

    def _validate(self, data: Dataset) -> Validation:
        assert self.tuning_setting
        name = self.tuning_setting.label
        criterion = Criterion.of(data, self.noise)
        validation = choose_size(criterion, lambda points: self._for(points, data)._tried(points), name, FLOOR)
        # With few points, it is they that set the limit, and a note would offer nothing.
        if validation.best == validation.values[-1] >= LEAST_LIMIT and criterion.points.n > 3 * validation.best:
            limit = (
                f"Auto reached its limit, {name.lower()} {validation.best:g}. Local regression can follow more detail."
            )
            return replace(validation, notes=(*validation.notes, limit))
        return validation

    def _for(self, points: Dataset, data: Dataset) -> Self:
        """This model for fewer, heavier points that stand for the data. Ridge's λ is relative to a point's weight."""
        return replace(self, ridge=float(self.ridge) * points.n / data.n)

    def _tried(self, data: Dataset) -> dict[float, Candidate]:
        fits = self._fits(data)
        return {
            fit.model.tuning: Candidate(fit, Trial(*errors, fit.solution.effective_df))
            for fit, errors in zip(fits, self._errors(fits), strict=True)
        }

    def _fits(self, data: Dataset) -> list[LinearFit]:
        """Of each candidate that the data allow."""
        fits: list[LinearFit] = []
        for value in self.candidates(data):
            try:
                fits.append(self.with_tuning(value)._fit(data))
            except FitError:
                if not fits or self.is_blocked(value, data):
                    raise
                break
        return fits

    def _errors(self, fits: Sequence[LinearFit]) -> list[Errors]:
        return [leave_one_out([fit])[0] for fit in fits]
