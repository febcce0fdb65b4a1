"""The joint fit of an equation."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from regapp.arrays import Floats
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.fit import Fit, Inputs
from regapp.fitting.nonlinear import EquationFit, NonlinearModel, doubts
from regapp.fitting.nonlinear.curve import Curve
from regapp.fitting.nonlinear.problem import Problem
from regapp.fitting.nonlinear.solving import Solution, refine
from regapp.fitting.shared.descent import JointProblem, rss_of
from regapp.fitting.shared.joint import JointSolution, Quantity, SeriesSolution, pooled
from regapp.fitting.shared.names import positions_of

# This much damping only keeps the triangles invertible. An unknown whose error it decides is undetermined.
SLIGHTEST_DAMPING = 1e-26
BLIND_ERROR = 1e11


def _shared_positions(problem: Problem, shared: Sequence[str]) -> list[int]:
    """A derived value that follows from one parameter, as a half-life does, stands for that parameter."""
    curve = problem.curve
    sources = {name: curve.parameters_in(node) for name, node in curve.derived}
    aliases = {name: curve.parameters[min(used)] for name, used in sources.items() if len(used) == 1}
    positions = positions_of(shared, curve.parameters, aliases)
    if not problem.is_free[positions].any():
        raise FitError(f"{curve.parameters[positions[0]]} is fixed, so it is the same in every series already.")
    return [each for each in positions if problem.is_free[each]]


def solve_nonlinear(
    model: NonlinearModel, datasets: Sequence[Dataset], alone: Sequence[Fit | None], shared: Sequence[str]
) -> JointSolution:
    """`alone` holds each series' own fit, if it has one."""
    everything = pooled(datasets)
    whole = replace(model.problem(everything), joins_waves=False)
    positions, fits = _shared_positions(whole, shared), [fit if isinstance(fit, EquationFit) else None for fit in alone]
    problems = [whole.on(data.points) for data in datasets]
    for index, fit in enumerate(fits):
        if fit and not fit.robustness:
            # Under errors in x, these are the points moved to their nearest places on the series' own curve.
            problems[index] = whole.on(fit.problem.points)
    joint = JointProblem(problems, positions)

    fallback = next(filter(None, fits), None) or model.fit(everything)
    thetas, triangles, has_converged = joint.descend(joint.start(np.array([(fit or fallback).theta for fit in fits])))
    together = joint.damped(triangles, SLIGHTEST_DAMPING)[:, :-1, :-1]
    series, separate_rss = [], 0.0
    for data, fit, problem, theta, own, triangle in zip(
        datasets, fits, problems, thetas, triangles, together, strict=True
    ):
        solution = Solution(theta, rss_of(own), has_converged)
        series.append(_series_solution(model._fit_of(data, None, problem, solution), joint.unknowns, triangle))
        separate_rss += _separate_rss(problem, fit, solution)
    return JointSolution(
        tuple(whole.curve.parameters[each] for each in positions),
        series,
        rss=rss_of(triangles),
        unknowns=joint.own * len(datasets) + len(positions),
        separate_rss=separate_rss,
        separate_unknowns=sum(min(len(joint.unknowns), data.n) for data in datasets),
    )


def _separate_rss(problem: Problem, fit: Fit | None, joint: Solution) -> float:
    """A series' own least sum of squares. The joint fit may have shown the way to a better one."""
    if fit:
        residuals = problem.weighted(problem.points.y - fit.values(problem.points.inputs))
        if (rss := float(residuals @ residuals)) <= joint.rss:
            return rss
    return refine(problem, joint.theta).rss


def _series_solution(fit: EquationFit, unknowns: list[int], triangle: Floats) -> SeriesSolution:
    curve, theta, root = fit.curve, fit.theta, np.linalg.inv(triangle)
    errors = np.hypot.reduce(np.abs(root), axis=1) * np.hypot.reduce(np.abs(triangle), axis=0)
    blind = [curve.parameters[unknowns[each]] for each in np.flatnonzero(errors > BLIND_ERROR)]
    notes = *doubts.convergence_notes(fit.solution), *doubts.bound_notes(fit.problem, theta), *doubts.blind_notes(blind)

    def quantities(names: Sequence[str], values: Floats, gradients: Floats) -> dict[str, Quantity]:
        rows = zip(names, values.tolist(), np.nan_to_num(gradients[:, unknowns], posinf=0, neginf=0), strict=True)
        return {name: Quantity(value, gradient) for name, value, gradient in rows if np.isfinite(value)}

    parameters = quantities(curve.parameters, theta, np.eye(len(theta)))
    derived = quantities([name for name, _ in curve.derived], *curve.derived_values(theta))
    return SeriesSolution(fit, partial(_gradient, curve, theta, unknowns), root, parameters, derived, notes)


def _gradient(curve: Curve, theta: Floats, unknowns: list[int], inputs: Inputs) -> Floats:
    return curve.values_and_jacobian(inputs, theta)[1][unknowns]
