"""What every regression method offers."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, ClassVar, Generic, Self, TypeVar

from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.fit import Fit
from regapp.fitting.robust import Robustness, reweight
from regapp.fitting.validation import Validation

F = TypeVar("F", bound=Fit)

AUTO = "auto"


@dataclass(frozen=True, kw_only=True)
class Model(ABC, Generic[F]):
    """Frozen settings. `knob` names the one that sets flexibility, which may be "auto"."""

    robust: bool = False

    kind: ClassVar[str]
    """The method's name in project files."""
    family: ClassVar[str]
    """The name that the command reports: polynomial, local or basis."""
    knob: ClassVar[str | None] = None

    def __post_init__(self) -> None:
        if not isinstance(self.robust, bool):
            raise FitError("robust must be True or False.")

    @abstractmethod
    def describe(self) -> str:
        """A few words for a legend."""

    def describe_setting(self) -> str:
        """The setting that `simpler` lowers."""
        return f"{self.knob} {self.complexity}"

    @abstractmethod
    def _fit(self, data: Dataset, robustness: Robustness | None = None) -> F:
        """The weighted least-squares fit. The knob has a value."""

    def _validate(self, data: Dataset) -> Validation:
        raise FitError("This model has no degree, size or τ to choose.")

    def guess(self, data: Dataset) -> Self:
        """These settings with a sensible value on the knob, found without a pass over the data."""
        return self

    def simpler(self) -> Self | None:
        """The next model to try when the data cannot support this one."""
        return None

    def knob_range(self, data: Dataset) -> tuple[float, float] | None:
        """The useful values of a knob whose scale depends on the data."""
        return None

    def prepare(self, data: Dataset) -> None:
        """Builds the summaries that other values of the knob would need."""
        return

    @property
    def complexity(self) -> Any:
        return getattr(self, self.knob) if self.knob else None

    @property
    def is_auto(self) -> bool:
        return bool(self.complexity == AUTO)

    def with_complexity(self, value: Any) -> Self:
        changes: dict[str, Any] = {self.knob: value} if self.knob else {}
        return replace(self, **changes)

    def validate(self, data: Dataset) -> Validation:
        """Training and leave-one-out error over the knob's range, with the best value."""
        _require_points(data)
        validation = self._validate(data)
        # Outliers dominate the plain errors, so choose again once they are played down, until the choice settles.
        tried: list[float] = []
        while self.robust and len(tried) < 6 and not any(abs(validation.best - each) <= 0.1 * each for each in tried):
            tried.append(validation.best)
            validation = self._validate(reweight(self.with_complexity(validation.best)._fit, data)[0])
        return validation

    def fit(self, data: Dataset) -> F:
        _require_points(data)
        model = self.with_complexity(self.validate(data).best) if self.is_auto else self
        return model._fit(*reweight(model._fit, data)) if self.robust else model._fit(data)


def _require_points(data: Dataset) -> None:
    if not data.n:
        raise FitError("There are no points to fit.")


def require_whole(name: str, value: object, low: int, high: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise FitError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")


def require_positive(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise FitError(f"{name} must be a positive number, not {value!r}.")
