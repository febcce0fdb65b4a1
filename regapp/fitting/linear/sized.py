"""Linear models whose number of features Auto can choose."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.auto.bins import Nodes, bins_of
from regapp.fitting.auto.criterion import Criterion
from regapp.fitting.auto.size import Candidate, choose_size
from regapp.fitting.linear.fit import LEVERAGE_MARGIN, LinearFit, leave_one_out
from regapp.fitting.linear.model import LinearModel
from regapp.fitting.validation import Errors, Trial, Validation

# Least squares is exact to about this share of y's range.
FLOOR = 1e-11
# Larger data are tried on about so many bins, whose sums of squares are exact to a larger share.
EXACT_UP_TO = 20_000
BINS = 1024
BINNED_FLOOR = 1e-7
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

    def _sorts(self, data: Dataset) -> bool:
        return False

    def _validate(self, data: Dataset) -> Validation:
        assert self.tuning_setting
        name = self.tuning_setting.label
        criterion, floor = Criterion.of(data, self.noise), BINNED_FLOOR if data.n > EXACT_UP_TO else FLOOR
        validation = choose_size(criterion, lambda points: self._tried(points, data), name, floor)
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

    def _tried(self, points: Dataset, data: Dataset) -> dict[float, Candidate]:
        """Every candidate on `points`, which are the data or stand for it."""
        nodes = self._nodes(points) if points.n > EXACT_UP_TO and len(points.names) == 1 and points.x_span else None
        fitted = nodes.data if nodes else points
        fits = self._for(fitted, data)._fits(fitted)
        errors = [_binned_errors(fit, nodes) for fit in fits] if nodes else self._errors(fits)
        return {
            fit.model.tuning: Candidate(fit, Trial(*each, fit.solution.effective_df))
            for fit, each in zip(fits, errors, strict=True)
        }

    def _nodes(self, data: Dataset) -> Nodes | None:
        """A few thousand points that stand for large data with one input, if they can."""
        bins = bins_of(data)
        while np.count_nonzero(bins.coarser.sums[0]) >= BINS * 0.75:
            bins = bins.coarser
        return bins.nodes(data)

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


def _binned_errors(fit: LinearFit, nodes: Nodes) -> Errors:
    """Each of a node's points is taken to have an equal part in its leverage."""
    points = nodes.data.points
    basis, weights = fit.features.at(points.inputs), points.each_weight
    squares = weights * (points.y - fit.problem.offset - fit.solution.theta @ basis) ** 2 + nodes.leftover
    slack = 1 - weights / nodes.members * np.square(fit.solution.hat_root.T @ basis).sum(axis=0)
    return float(squares.sum()), float(np.sum(squares / np.where(slack > LEVERAGE_MARGIN, slack, np.nan) ** 2))
