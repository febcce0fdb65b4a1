"""The problem's linear approximation at one set of parameters, over all of the points."""

from typing import NamedTuple

import numpy as np

from regapp.arrays import Floats, Mask, chunks
from regapp.fitting.nonlinear.curve import CHUNK
from regapp.fitting.nonlinear.problem import MANY_POINTS, Problem, normalise

# A direction is undetermined if the curve changes this much less along it than along another.
SINGULAR = 1e-13


class Covariance(NamedTuple):
    """root · rootᵀ is the parameters' covariance under noise of variance 1, leaving out undetermined directions."""

    root: Floats
    blind: Floats
    """(parameters, directions): the changes that leave the curve as it is."""
    size: Floats
    """The length of the curve's derivative by each parameter."""

    @property
    def unit_errors(self) -> Floats:
        return np.asarray(np.hypot.reduce(np.abs(self.root), axis=1, initial=0))

    def is_undetermined(self, gradients: Floats) -> Mask:
        """For functions of the parameters, given as the rows of their derivatives."""
        scaled = gradients / self.size
        with np.errstate(all="ignore"):
            normalise(scaled)
        return np.asarray(np.linalg.norm(scaled @ self.blind, axis=1) > 1e-4)


def covariance_of(problem: Problem, theta: Floats) -> Covariance:
    covariance = sample_covariance(problem, theta)
    if problem.n <= MANY_POINTS:
        return covariance
    gram = normal_equations(problem, theta, covariance.root)[:-1, :-1]
    if not np.isfinite(gram).all():
        return covariance
    sizes, directions = np.linalg.eigh(gram)
    return covariance._replace(root=covariance.root @ directions / np.sqrt(sizes))


def sample_covariance(problem: Problem, theta: Floats) -> Covariance:
    """As `covariance_of`, but from at most MANY_POINTS of the points."""
    problem, free = problem.sample, problem.is_free
    size = np.ones(len(theta))
    with np.errstate(all="ignore"):
        slopes = problem.weighted(problem.curve.values_and_jacobian(problem.points.inputs, theta)[1][free])
        size[free] = np.where(np.isfinite(lengths := normalise(slopes)), lengths, 1)
        _, singular, directions = np.linalg.svd(np.linalg.qr(np.nan_to_num(slopes.T), mode="r"))
        rank = int((singular > SINGULAR * singular.max(initial=0)).sum())
        root, blind = np.zeros((len(theta), rank)), np.zeros((len(theta), len(directions) - rank))
        root[free], blind[free] = directions[:rank].T / singular[:rank] / size[free, None], directions[rank:].T
    return Covariance(root, blind, size)


def normal_equations(problem: Problem, theta: Floats, root: Floats) -> Floats:
    """The products of the weighted derivatives along `root`'s columns and, last, of the residuals, in one pass.

    Along the directions of a sample's covariance, the derivatives are nearly orthogonal, so squaring costs no digits.
    """
    count = root.shape[1]
    products = np.zeros((count + 1, count + 1))
    with np.errstate(all="ignore"):
        for rows in chunks(problem.n, CHUNK):
            piece = problem.points.take(rows)
            values, slopes = problem.curve.values_and_jacobian(piece.inputs, theta)
            columns = np.empty((count + 1, len(values)))
            np.matmul(root.T, slopes, out=columns[:-1])
            np.subtract(piece.y, values, out=columns[-1])
            weighted = columns if piece.weights is None else columns * piece.weights
            products += np.vecdot(weighted[:, None], columns)
    return products
