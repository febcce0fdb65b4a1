"""Fits one model to several series at once, with one value of some parameters for all of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from regapp.data.block import PointBlock
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.fit import Fit
from regapp.fitting.linear.model import LinearModel
from regapp.fitting.model import Model
from regapp.fitting.nonlinear import NonlinearModel
from regapp.fitting.shared.alone import fit_alone
from regapp.fitting.shared.comparison import Comparison
from regapp.fitting.shared.joint import JointSolution, SeriesSolution
from regapp.fitting.shared.linear import solve_linear
from regapp.fitting.shared.nonlinear import solve_nonlinear
from regapp.fitting.shared.scatter import noises_and_comparison
from regapp.fitting.shared.series_fit import SeriesInJointFit


@dataclass(frozen=True, eq=False)
class SharedFit:
    """One fit for each series, in the order given, and the test against separate fits."""

    fits: tuple[Fit, ...]
    comparison: Comparison
    separate: tuple[Fit | None, ...]
    """Each series' own fit, if it has enough points for one."""

    @property
    def names(self) -> tuple[str, ...]:
        """The shared parameters, as `Fit.parameters` names them."""
        return self.comparison.names


def fit_shared(model: Model[Any], datasets: Sequence[Dataset], shared: Sequence[str]) -> SharedFit:
    """The least-squares fit to all the datasets in which the parameters named in `shared` have one value."""
    shared = [shared] if isinstance(shared, str) else shared
    _check(model, datasets, shared)
    model, alone = fit_alone(model, datasets)
    weighted = [_under_robust_weights(fit) if fit else data for fit, data in zip(alone, datasets, strict=True)]
    if isinstance(model, LinearModel):
        joint = solve_linear(replace(model, robust=False), weighted, shared)
    else:
        assert isinstance(model, NonlinearModel)
        joint = solve_nonlinear(replace(model, robust=False), weighted, alone, shared)

    noises, comparison = noises_and_comparison(joint, datasets, alone)
    fits = (
        SeriesInJointFit(model, data, fit.robustness if fit else None, solution, noise)
        for data, fit, solution, noise in zip(weighted, alone, _agreeing(joint), noises, strict=True)
    )
    return SharedFit(tuple(fits), comparison, tuple(alone))


def _check(model: Model[Any], datasets: Sequence[Dataset], shared: Sequence[str]) -> None:
    if not isinstance(model, LinearModel | NonlinearModel):
        raise FitError(f"{model.title} has no parameters to share. Use a polynomial or an equation.")
    if len(datasets) < 2:
        raise FitError("Sharing a parameter needs at least two series.")
    if not shared:
        raise FitError("Name at least one parameter to share.")
    if len({len(data.names) for data in datasets}) > 1:
        raise FitError("To share a parameter, the series must have the same number of inputs.")
    if len({data.has_known_sd for data in datasets}) > 1:
        raise FitError("To share a parameter, either every series has known standard deviations or none has.")
    for data in datasets:
        model._check(data)


def _under_robust_weights(fit: Fit) -> Dataset:
    """The points as a series' own robust fit weights them, which is right whether or not the series differ.

    The weights are scaled back up to their old total, so that the sums of squares stay on Huber's scale.
    """
    if not fit.robustness:
        return fit.data
    points = fit.data.points
    scale = fit.robustness.plain.data.weight / fit.data.weight
    return fit.data.holding(PointBlock(points._replace(weights=points.each_weight * scale)))


def _agreeing(joint: JointSolution) -> list[SeriesSolution]:
    """The series' solutions, without the differences that rounding leaves in their shared values."""
    common = {name: joint.series[0].parameters[name] for name in joint.names}
    return [replace(each, parameters=each.parameters | common) for each in joint.series]
