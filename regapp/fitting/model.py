"""What every regression method offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Generic, Self, TypeVar

from regapp.data.block import PointBlock
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.auto.outliers import choose_robustly
from regapp.fitting.fit import Fit
from regapp.fitting.robust import reweight
from regapp.fitting.robustness import Robustness
from regapp.fitting.settings import Kind, ModelSettings, Setting
from regapp.fitting.validation import Validation

F = TypeVar("F", bound=Fit)

ROBUST = Setting(
    "robust",
    "Robust: play down outliers",
    Kind.SWITCH,
    "Give less weight to points far from the curve (bisquare reweighting), and mark them.",
    "robust",
    is_general=True,
    is_folded=True,
)
NOISE = Setting(
    "noise",
    "Noise",
    Kind.CHOICE,
    "Errors, bands and Auto allow for correlated or uneven noise where the data clearly show it. "
    "Plain gives the textbook's numbers, whatever the residuals show.",
    "noise",
    choices=(("auto", "As the residuals show"), ("plain", "Plain: independent and even")),
    is_general=True,
    is_folded=True,
)
GENERAL_SETTINGS = (ROBUST, NOISE)


@dataclass(frozen=True, kw_only=True)
class Model(ModelSettings, ABC, Generic[F]):
    """A regression method with its settings."""

    robust: bool = False
    noise: str = "auto"

    searches: ClassVar[bool] = False
    """Whether `follow` is only a draft of what `fit` would find."""
    takes_x_errors: ClassVar[bool] = False

    def qualifiers(self) -> list[str]:
        return ["robust"] if self.robust else []

    @abstractmethod
    def _fit(self, data: Dataset, robustness: Robustness[Fit] | None = None) -> F:
        """The weighted least-squares fit. The tuning setting has a value."""

    def _fit_near(self, data: Dataset, previous: F, robustness: Robustness[Fit] | None = None) -> F:
        """`_fit`, when `previous` is the fit to the same points under other weights. A search can start from it."""
        return self._fit(data, robustness)

    def _sorts(self, data: Dataset) -> bool:
        """Whether `_fit` would sort the points. A robust fit then sorts them once, for all its rounds."""
        return len(data.names) == 1

    def _validate(self, data: Dataset) -> Validation:
        raise FitError("This model has no degree, size or τ to choose.")

    def guess(self, data: Dataset) -> Self:
        """This model with a sensible value for its tuning setting, found without a pass over the data."""
        return self

    def simpler(self) -> Self | None:
        """The next model to try when the data cannot support this one."""
        return None

    def tuning_range(self, data: Dataset) -> tuple[float, float] | None:
        """The useful values of a tuning setting whose scale depends on the data."""
        return None

    def prepare(self, data: Dataset) -> None:
        """Builds the summaries that other values of the tuning setting would need."""
        return

    def follow(self, data: Dataset, previous: Fit) -> F:
        """The fit during a drag, when `previous` is that of a moment ago."""
        return self.fit(data)

    def validate(self, data: Dataset) -> Validation:
        """Training and leave-one-out error over the tuning setting's range, with the value that Auto chooses."""
        self._check(data)
        if not self.robust:
            return self._validate(data)
        if data.has_x_errors:
            # No score allows for them, and they would make each of the many trial fits slow.
            data = data.holding(PointBlock(data.points._replace(sd_x=None)))

        def fit(value: float) -> F:
            return self.with_tuning(value)._fit_robustly(data)

        # A peak may rightly rise above its points, and a search at every count would take minutes.
        return choose_robustly(data, self._validate, fit, can_swing=not self.searches)

    def fit(self, data: Dataset) -> F:
        if self.is_auto:
            validation = self.validate(data)
            return self.with_tuning(validation.best).fit(data).chosen_by(validation)
        self._check(data)
        return self._fit_robustly(data) if self.robust else self._fit(data)

    def _fit_robustly(self, data: Dataset) -> F:
        latest: list[F] = []

        def fit(weighted: Dataset) -> F:
            latest[:] = [self._fit_near(weighted, latest[0]) if latest else self._fit(weighted)]
            return latest[0]

        weighted, robustness = reweight(fit, data, sort=self._sorts(data))
        return self._fit_near(weighted, latest[0], robustness)

    def _check(self, data: Dataset) -> None:
        if not data.n:
            raise FitError("There are no points to fit.")
        if data.has_x_errors and not self.takes_x_errors:
            raise FitError("Errors in x need an equation as the model, such as a + b*x.")
