"""The fit of one series within a joint fit."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from regapp.arrays import Floats
from regapp.caching import cached_property
from regapp.data.dataset import Dataset
from regapp.expression.form import Form
from regapp.fitting.fit import Fit, Inputs
from regapp.fitting.linear.fit import LEVERAGE_MARGIN
from regapp.fitting.noise.noise import Noise
from regapp.fitting.parameter import Parameter
from regapp.fitting.parametric import ParametricFit
from regapp.fitting.robustness import Robustness
from regapp.fitting.settings import ModelSettings
from regapp.fitting.shared.joint import Quantity, SeriesSolution
from regapp.fitting.statistics import Statistics, statistics_of


class SeriesInJointFit(ParametricFit):
    """Its curve, errors and bands draw on all the series. Its statistics are of its own points."""

    def __init__(
        self,
        model: ModelSettings,
        data: Dataset,
        robustness: Robustness[Fit] | None,
        solution: SeriesSolution,
        noise: Noise | None,
    ) -> None:
        super().__init__(model, data, robustness)
        self.solution, self._curve, self._joint_noise = solution, solution.curve, noise

    @cached_property
    def noise(self) -> Noise | None:
        return self._joint_noise

    @property
    def instant_noise(self) -> bool:
        return True

    def values(self, inputs: Inputs) -> Floats:
        return self._curve.values(inputs)

    def gradient(self, inputs: Inputs) -> Floats:
        return self.solution.gradient(inputs)

    @property
    def unit_root(self) -> Floats:
        return self.solution.unit_root

    def parameters_at(self, level: float) -> dict[str, Parameter]:
        return {name: self._parameter(each, level) for name, each in self.solution.parameters.items()}

    def derived_at(self, level: float) -> dict[str, Parameter]:
        return {name: self._parameter(each, level) for name, each in self.solution.derived.items()}

    def _parameter(self, quantity: Quantity, level: float) -> Parameter:
        if not quantity.gradient.any():
            return Parameter(quantity.value, math.nan, math.nan, math.nan, is_fixed=True)
        return self.estimate(*quantity, level)

    @property
    def notes(self) -> tuple[str, ...]:
        return self.solution.notes + super().notes

    def details(self) -> dict[str, Any]:
        details = self._curve.details()
        if "standard_errors" in details:
            details["standard_errors"] = [each.se for each in self.parameters.values()]
        return details

    def forms(self) -> Iterator[Form]:
        return self._curve.forms()

    def breaks(self) -> Floats | None:
        return self._curve.breaks()

    def components(self, inputs: Inputs) -> dict[str, Floats]:
        return self._curve.components(inputs)

    def length_scale(self, axis: int = 0) -> float:
        return self._curve.length_scale(axis)

    def _slope_step(self, x: Floats, axis: int) -> Floats | float:
        return self._curve._slope_step(x, axis)

    def _statistics(self) -> Statistics:
        """The leverages add up to this series' share of the joint fit's unknowns."""
        rss = press = used = 0.0
        for piece in self.data.pieces():
            curve, variance = self.values_and_variance(piece.inputs)
            squares, leverage = piece.each_weight * (piece.y - curve) ** 2, piece.each_weight * variance
            slack = np.where(1 - leverage > LEVERAGE_MARGIN, 1 - leverage, np.nan)
            rss, press, used = rss + squares.sum(), press + np.sum(squares / slack**2), used + leverage.sum()
        intercept = getattr(self.model, "intercept", True)
        return statistics_of(self.data, rss, press, used, self.data.n - used, intercept=intercept)
