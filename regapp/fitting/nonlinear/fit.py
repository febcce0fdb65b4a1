"""The fit of an equation."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from regapp.arrays import Floats, chunks
from regapp.caching import cached_property
from regapp.data.block import Points
from regapp.data.dataset import Dataset
from regapp.expression.algebra import Node
from regapp.expression.form import Form, Symbolic
from regapp.fitting.fit import Fit, Inputs
from regapp.fitting.nonlinear import doubts
from regapp.fitting.nonlinear.covariance import Covariance, covariance_of
from regapp.fitting.nonlinear.curve import CHUNK
from regapp.fitting.nonlinear.problem import Problem
from regapp.fitting.nonlinear.profile import derived_ends, profile_ends
from regapp.fitting.nonlinear.solving import Solution, StandIn, stand_in_for
from regapp.fitting.nonlinear.x_errors import distances
from regapp.fitting.parameter import Parameter
from regapp.fitting.parametric import ParametricFit
from regapp.fitting.robustness import Robustness
from regapp.fitting.settings import ModelSettings
from regapp.fitting.statistics import Statistics, statistics_of

# An interval stays symmetric unless the profile moves an end by this share of its reach.
LOPSIDED = 0.02
# Closer to 1 than this, a point's leverage says that the others cannot predict it.
LEVERAGE_MARGIN = 1e-9


class EquationFit(ParametricFit):
    """The `curve` at the parameters `theta`. Errors, intervals and notes are worked out when first asked for."""

    def __init__(
        self,
        model: ModelSettings,
        data: Dataset,
        robustness: Robustness[Fit] | None,
        problem: Problem,
        solution: Solution,
    ) -> None:
        super().__init__(model, data, robustness)
        self.problem, self.solution, self.curve, self.theta = problem, solution, problem.curve, solution.theta
        self._parameters: dict[float, dict[str, Parameter]] = {}
        self._derived: dict[float, dict[str, Parameter]] = {}

    def values(self, inputs: Inputs) -> Floats:
        return self.curve.values(inputs, self.theta)

    def gradient(self, inputs: Inputs) -> Floats:
        return np.asarray(self.curve.values_and_jacobian(inputs, self.theta)[1][self.problem.is_free])

    def weighted_residuals(self, points: Points) -> Floats:
        """Under errors in x, a point beside a steep stretch is near the curve, however far above it."""
        if points.sd_x is None or self.solution.y_variance is None:
            return super().weighted_residuals(points)
        return distances(self.problem.on(points), self.solution)

    @cached_property
    def stand_in(self) -> StandIn:
        """The sample that drafts fit in place of many points."""
        return self.solution.stand_in or stand_in_for(self.problem, self.solution)

    @cached_property
    def covariance(self) -> Covariance:
        # Under errors in x, the plain fit's weights may hold a variance of y that the outliers have swollen.
        plain = self.robustness.plain if self.robustness and self.solution.y_variance is None else None
        if isinstance(plain, EquationFit):
            return covariance_of(self.problem.on(plain.problem.points), self.theta)
        return covariance_of(self.problem, self.theta)

    @cached_property
    def unit_root(self) -> Floats:
        return np.asarray(self.covariance.root[self.problem.is_free])

    def _sums(self) -> tuple[float, float, float]:
        rank = self.unit_root.shape[1]
        return self.solution.rss, rank, self.data.n - rank

    def _statistics(self) -> Statistics:
        """Leave-one-out errors are those of the curve's linear approximation."""
        rss, effective_df, residual_df = self._sums()
        if self.solution.stand_in:
            # Among so many points, leaving one out changes next to nothing.
            return statistics_of(self.data, rss, rss, effective_df, residual_df)
        press = 0.0
        for rows in chunks(self.problem.n, CHUNK):
            piece = self.problem.points.take(rows)
            y, variance = self.values_and_variance(piece.inputs)
            slack = 1 - variance * piece.each_weight
            press += float(
                piece.each_weight @ np.square((piece.y - y) / np.where(slack > LEVERAGE_MARGIN, slack, np.nan))
            )
        return statistics_of(self.data, rss, press, effective_df, residual_df)

    def parameters_at(self, level: float) -> dict[str, Parameter]:
        if level not in self._parameters:
            symmetric = self._symmetric(self.theta, np.eye(len(self.theta)), level)
            ends = np.array([(each.low, each.high) for each in symmetric])
            if self.problem.separation.nonlinear or self.problem.separation.waves:
                ends = profile_ends(self.problem, self.theta, np.array([_reach(each) for each in symmetric]))
            ends = np.clip(ends, self.problem.low[:, None], self.problem.high[:, None])
            self._parameters[level] = dict(zip(self.curve.parameters, map(_with_ends, symmetric, ends), strict=True))
        return self._parameters[level]

    def derived_at(self, level: float) -> dict[str, Parameter]:
        """Those that have no finite value, such as the half-life of a growth, are left out."""
        if level not in self._derived:
            values, gradients = self.curve.derived_values(self.theta)
            symmetric = self._symmetric(values, gradients, level)
            self._derived[level] = {
                name: self._profiled(each, node, gradient, level)
                for (name, node), each, gradient in zip(self.curve.derived, symmetric, gradients, strict=True)
                if math.isfinite(each.value)
            }
        return self._derived[level]

    def _symmetric(self, values: Floats, gradients: Floats, level: float) -> list[Parameter]:
        """Functions of the parameters, with the intervals of the linear approximation."""
        gradients = np.nan_to_num(gradients, posinf=0, neginf=0) * self.problem.is_free
        found = []
        for value, gradient, is_blind in zip(
            values.tolist(), gradients, self.covariance.is_undetermined(gradients), strict=True
        ):
            if not gradient.any():
                found.append(Parameter(value, math.nan, math.nan, math.nan, is_fixed=True))
            elif is_blind:
                found.append(Parameter(value, math.nan, -math.inf, math.inf))
            else:
                with np.errstate(all="ignore"):
                    found.append(self.estimate(value, gradient[self.problem.is_free], level))
        return found

    def _profiled(self, symmetric: Parameter, node: Node, gradient: Floats, level: float) -> Parameter:
        if math.isnan(symmetric.se):
            return symmetric
        parameters = list(self.parameters_at(level).values())
        used = np.flatnonzero(np.nan_to_num(gradient) * self.problem.is_free).tolist()
        if len(used) == 1:
            # A function of one parameter takes its interval along.
            theta, nowhere = np.tile(self.theta, (2, 1)), [np.zeros(1)] * self.curve.input_count
            theta[:, used[0]] = parameters[used[0]].low, parameters[used[0]].high
            low, high = np.sort([self.curve.evaluated([node], nowhere, each)[0, 0] for each in theta])
            if low <= symmetric.value <= high:
                return _with_ends(symmetric, np.array([low, high]))
        is_skewed = any(_is_skewed(parameters[index]) for index in used)
        ends = derived_ends(self.problem, self.theta, node, _reach(symmetric)) if is_skewed else None
        return symmetric if ends is None else _with_ends(symmetric, ends)

    @cached_property
    def doubts(self) -> tuple[str, ...]:
        """Why the parameters cannot be taken as they stand. There are none for a sound fit."""
        is_blind = self.covariance.is_undetermined(np.diag(self.problem.is_free * 1.0))
        blind = [name for name, each in zip(self.curve.parameters, is_blind, strict=True) if each]
        return (
            *doubts.convergence_notes(self.solution),
            *doubts.bound_notes(self.problem, self.theta),
            *doubts.blind_notes(blind),
            *doubts.open_notes(self.parameters),
        )

    @cached_property
    def _cautions(self) -> tuple[str, ...]:
        notes = [*doubts.lopsided_notes(self.parameters), *self.solution.notes]
        notes += doubts.phase_notes(self.curve, self.parameters)
        if self.problem.separation.nonlinear:
            notes += self._chance_notes()
        if self.curve.input_count == 1:
            if not (notes or self.doubts):
                notes += doubts.plateau_notes(self)
            notes += doubts.pole_notes(self.problem, self.theta, self.across(2000))
        notes += [] if self.doubts else doubts.open_notes(self.derived)
        if self.noise and not self.covariance.blind.size and self.solution.has_converged:
            notes += doubts.rival_notes(self.problem, self.solution, self.noise.quantile(0.95))
        return tuple(notes)

    def _chance_notes(self) -> list[str]:
        explained = self.statistics.r2
        return doubts.chance_notes(explained or 0, self.data.n, self.unit_root.shape[1] - 1, "a flat line")

    @property
    def notes(self) -> tuple[str, ...]:
        return self.doubts + self._cautions + super().notes

    def details(self) -> dict[str, object]:
        return {"converged": self.solution.has_converged}

    def forms(self) -> Iterator[Form]:
        yield Form.with_values(self.curve.source, self.curve.input_count, self.theta, self._symbolic())

    def _symbolic(self) -> Symbolic:
        return Symbolic(self.curve.source, self.curve.parameters)

    def length_scale(self, axis: int = 0) -> float:
        return self._bend if self.curve.input_count == 1 else super().length_scale(axis)

    @cached_property
    def _bend(self) -> float:
        """About the shortest distance in which the curve changes by its whole range."""
        usual = super().length_scale()
        x = np.union1d(self.across(2001), self.data.sample(500).inputs[0])
        with np.errstate(all="ignore"):
            y, slope = self.values([x]), np.abs(self.curve.slope([x], self.theta))
            bend = np.ptp(y[np.isfinite(y)]) / slope[np.isfinite(slope)].max(initial=0) / 4
        return float(np.clip(bend, usual / 1e4, usual)) if bend > 0 else usual

    def _slope_step(self, x: Floats, axis: int) -> Floats | float:
        # Terms such as log(x) and 1/x bend ever faster toward 0.
        usual = self.length_scale(axis) / 1000
        return np.where(x == 0, usual, np.clip(np.abs(x) / 1000, usual / 1000, usual))


def _reach(symmetric: Parameter) -> float:
    return math.nan if math.isnan(symmetric.se) else (symmetric.high - symmetric.low) / 2


def _with_ends(symmetric: Parameter, ends: Floats) -> Parameter:
    low, high = ends.tolist()
    if not max(abs(low - symmetric.low), abs(high - symmetric.high)) > LOPSIDED * _reach(symmetric):
        return symmetric
    return replace(symmetric, low=low, high=high)


def _is_skewed(parameter: Parameter) -> bool:
    """Whether a product with this parameter could have a lopsided interval."""
    below, above = parameter.value - parameter.low, parameter.high - parameter.value
    return not (abs(above - below) <= LOPSIDED * above and above <= 0.1 * abs(parameter.value))
