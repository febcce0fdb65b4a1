"""Least-squares polynomials in one input or several."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, Self

from regapp.data import notation
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.auto.bins import Nodes, bins_of
from regapp.fitting.linear.factor import condition, factor
from regapp.fitting.linear.features import MOST_FEATURES
from regapp.fitting.linear.fit import LinearFit, leave_one_out
from regapp.fitting.linear.least_squares import Problem
from regapp.fitting.linear.model import LINEAR_SETTINGS
from regapp.fitting.linear.newton import NewtonFeatures, leja_chain
from regapp.fitting.linear.sized import SizedModel
from regapp.fitting.settings import AUTO, Family, Kind, LengthFormat, Setting
from regapp.fitting.validation import Errors

HIGHEST_DEGREE = 20
# Edits keep the basis that was chosen for the unedited points until it gets this ill-conditioned.
INHERITED_CONDITION = 1e7
# The largest share of the points in one bin at which bins can stand for them.
FULLEST_BIN = 0.1

DEGREE = Setting(
    "degree",
    "Degree",
    Kind.WHOLE,
    "The highest power of x: 1 is a straight line, 2 a parabola.",
    "degree",
    high=HIGHEST_DEGREE,
    has_auto=True,
    selects_model=True,
)


@dataclass(frozen=True)
class Polynomial(SizedModel):
    """Least squares on 1, x, …, xᵈ. With several inputs, on all their products up to that degree."""

    degree: int | Literal["auto"] = "auto"

    kind: ClassVar[str] = "polynomial"
    title: ClassVar[str] = "Polynomial"
    family: ClassVar[Family] = Family(kind, title, "One polynomial through all the points, by least squares.")
    settings: ClassVar[tuple[Setting, ...]] = (DEGREE, *LINEAR_SETTINGS)

    def describe(self, length: LengthFormat = notation.number) -> str:
        return f"Polynomial, degree {self.degree}"

    def guess(self, data: Dataset) -> Self:
        return replace(self, degree=1).guess(data) if self.degree == AUTO else super().guess(data)

    def simpler(self) -> Self | None:
        degree = int(self.degree)
        return replace(self, degree=degree - 1) if degree > (not self.intercept) else None

    def candidates(self, data: Dataset) -> Sequence[int]:
        degrees = range(not self.intercept, HIGHEST_DEGREE + 1)
        # With several inputs the terms multiply, and past the first few degrees no one wants them.
        most = MOST_FEATURES if data.n <= 100_000 else 50
        return [degree for degree in degrees if degree <= 1 or _terms(data, degree) <= most]

    def is_blocked(self, value: int, data: Dataset) -> bool:
        return value == 1 and data.n > len(data.names) > 1

    def prepare(self, data: Dataset) -> None:
        basis = self._basis(data, self.candidates(data)[-1])
        if basis.size and all(basis.chains):
            factor(data, basis, self.offset(data))

    def features(self, data: Dataset) -> NewtonFeatures:
        degree = int(self.degree)
        if degree == 0 and not self.intercept:
            raise FitError("Degree 0 without an intercept leaves nothing to fit.")
        if (terms := _terms(data, degree)) > MOST_FEATURES:
            raise FitError(
                f"Degree {degree} in {len(data.names)} inputs has {terms:,} terms; the limit is {MOST_FEATURES}."
            )
        basis = self._basis(data, degree)
        lengths = [len(chain) for chain in basis.chains]
        # Edits may have given an input the further values that its basis lacks.
        if min(lengths) < (min(degree, 1) if data.is_compact else degree) or basis.degree < degree:
            name, least = data.names[lengths.index(min(lengths))], degree if min(lengths) else min(degree, 1)
            needed, found = (degree if len(lengths) == 1 else least) + self.intercept, min(lengths) + self.intercept
            values = f"distinct {'' if self.intercept else 'non-zero '}{name} value{'s' * (needed > 1)}"
            raise FitError(f"Degree {degree} needs at least {needed} {values}, but the data has {found}.")
        return replace(basis, degree=degree)

    def problem(self, data: Dataset) -> Problem:
        try:
            features, offset = self.features(data), self.offset(data)
            triangle = factor(data, self._basis(data, features.degree), offset)
        except FitError:
            if data.is_compact:
                raise
        else:
            if data.is_compact:
                return Problem.checked(data, features, offset, triangle, float(self.ridge))
            problem = Problem.of(data, features, offset, triangle, float(self.ridge))
            if condition(problem.r) < INHERITED_CONDITION and math.isfinite(problem.unexplained):
                return problem
        return self.problem(data.compacted())

    def refit(self, fit: LinearFit, data: Dataset) -> LinearFit:
        return self._fit(data)

    def _basis(self, data: Dataset, degree: int) -> NewtonFeatures:
        """The fullest basis built so far, of at least this degree if the data allows: it serves all lower."""
        block = data.blocks[0].whole
        key = ("newton", self.intercept, data.names)
        built: dict[int, NewtonFeatures] = block.summary(key, dict)
        if degree > max(built, default=-1):
            chains = block.summary(
                (key, degree), lambda: tuple(leja_chain(x, degree, not self.intercept) for x in block.points.inputs)
            )
            built[degree] = NewtonFeatures(chains, max(map(len, chains)), self.intercept, data.names)
        return built[max(built)]

    def _nodes(self, data: Dataset) -> Nodes | None:
        # Beside a stray x the rest share a bin or two, within which a polynomial can still bend.
        return super()._nodes(data) if bins_of(data).sums[0].max() < FULLEST_BIN * data.n else None

    def _fits(self, data: Dataset) -> list[LinearFit]:
        self.prepare(data)
        fits = super()._fits(data)
        basis = self._basis(data, 0)
        # After edits, some degrees may have needed a basis of their own.
        if data.is_compact or all(fit.features == replace(basis, degree=fit.model.tuning) for fit in fits):
            return fits
        return self._fits(data.compacted())

    def _errors(self, fits: Sequence[LinearFit]) -> list[Errors]:
        return super()._errors(fits) if self.ridge else leave_one_out(fits)


def _terms(data: Dataset, degree: int) -> int:
    return math.comb(len(data.names) + degree, degree)
