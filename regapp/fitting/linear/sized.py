"""Linear models whose number of features Auto can choose."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.linear.fit import leave_one_out
from regapp.fitting.linear.model import LinearModel
from regapp.fitting.validation import Errors, Validation, validation_of


@dataclass(frozen=True)
class SizedModel(LinearModel):
    @abstractmethod
    def candidates(self, data: Dataset) -> Sequence[int]:
        """The values of the tuning setting that Auto tries, simplest first."""

    def is_blocked(self, value: int, data: Dataset) -> bool:
        """Whether failing at this value of the tuning setting is a fault in the inputs, which Auto must not hide."""
        return False

    def _validate(self, data: Dataset) -> Validation:
        errors = self._errors(data)
        tie = min(0.02, 6 / data.n)
        return validation_of(data, errors, tie=tie, floor=1e-11, default=next(iter(errors)))

    def _errors(self, data: Dataset) -> dict[float, Errors]:
        errors: dict[float, Errors] = {}
        for value in self.candidates(data):
            try:
                fit = self.with_tuning(value)._fit(data)
            except FitError:
                if not errors or self.is_blocked(value, data):
                    raise
                break
            errors[value] = leave_one_out([fit])[0]
        return errors
