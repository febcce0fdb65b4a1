"""The joint fit of a model that is linear in its coefficients."""

from collections.abc import Sequence

import numpy as np

from regapp.arrays import Floats
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.linear.factor import condition, factor
from regapp.fitting.linear.features import Features
from regapp.fitting.linear.fit import LinearFit
from regapp.fitting.linear.least_squares import WORST_CONDITION, Problem, Solution
from regapp.fitting.linear.model import LinearModel
from regapp.fitting.shared.blocks import joined, solved, triangle_of
from regapp.fitting.shared.joint import JointSolution, Quantity, SeriesSolution, pooled
from regapp.fitting.shared.names import linear_aliases, positions_of


def solve_linear(model: LinearModel, datasets: Sequence[Dataset], shared: Sequence[str]) -> JointSolution:
    if model.ridge:
        raise FitError("Parameters cannot be shared under ridge, which biases the test. Turn ridge off.")
    # A coefficient means the same in every series only if they all have the same features.
    whole = model._fit(pooled(datasets))
    features, offset, names = whole.features, whole.problem.offset, list(whole.parameters)
    positions = positions_of(shared, names, linear_aliases(names, whole.data.names))
    own = features.size - len(positions)

    separate = np.array([factor(data, features, offset) for data in datasets])
    rotation = _own_then_shared(features, positions)
    together = joined(triangle_of(np.concatenate([separate[..., :-1] @ rotation, separate[..., -1:]], axis=-1)), own)
    _require_determined(together, own)
    thetas = solved(together) @ rotation.T
    roots = rotation @ np.linalg.inv(together[:, :-1, :-1])

    series = []
    for data, triangle, theta, root in zip(datasets, separate, thetas, roots, strict=True):
        problem = Problem.of(data, features, offset, triangle, 0.0)
        solution = Solution(theta, problem.rss(theta), root, root, features.size, data.n - features.size)
        curve = LinearFit(model, data, None, problem, solution, model.refit)
        coefficients = map(Quantity, curve.coefficients.tolist(), features.user_matrix())
        series.append(SeriesSolution(curve, features.at, root, dict(zip(names, coefficients, strict=True)), {}))
    separate_rss, ranks = zip(*map(_least_squares, separate), strict=True)
    return JointSolution(
        tuple(names[position] for position in positions),
        series,
        rss=float(together[0, -1, -1] ** 2),
        unknowns=own * len(datasets) + len(positions),
        separate_rss=sum(separate_rss),
        separate_unknowns=sum(ranks),
    )


def _own_then_shared(features: Features, positions: list[int]) -> Floats:
    """Orthonormal directions for θ: first those that leave the shared coefficients as they are, then the rest."""
    rows = features.user_matrix()[positions]
    directions = np.linalg.qr(rows.T / np.abs(rows).max(axis=1), mode="complete").Q
    return np.roll(directions, -len(positions), axis=1)


def _require_determined(together: Floats, own: int) -> None:
    for number, triangle in enumerate(together, 1):
        if own and not condition(triangle[:own, :own]) < WORST_CONDITION:
            raise FitError(f"Series {number} has too few distinct points for the parameters that are not shared.")
    if not all(condition(triangle[:-1, :-1]) < WORST_CONDITION for triangle in together):
        raise FitError("Even together, the series do not determine the shared parameters.")


def _least_squares(triangle: Floats) -> tuple[float, int]:
    """One series' own residual sum of squares and rank. It may have too few points to be fitted alone."""
    columns, y = triangle[:, :-1], triangle[:, -1]
    lengths = np.linalg.norm(columns, axis=0)
    columns = columns / np.where(lengths > 0, lengths, 1)
    theta, _, rank, _ = np.linalg.lstsq(columns, y, rcond=1 / WORST_CONDITION)
    rss = y[-1] ** 2 if rank == len(theta) else np.sum((columns @ theta - y) ** 2)
    return float(rss), int(rank)
