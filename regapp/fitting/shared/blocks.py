"""Least squares over several series that have some unknowns of their own and the rest in common.

Each series is reduced to the triangle R of [own columns | shared columns | y] = QR. The rows below its
own unknowns say all that it knows about the shared ones, so the cost grows only linearly with the series.
"""

import numpy as np

from regapp.arrays import Floats


def triangle_of(columns: Floats) -> Floats:
    """The square R of a matrix, or of each in a stack, however few its rows."""
    *stack, rows, size = columns.shape
    triangle = np.zeros((*stack, size, size))
    triangle[..., :rows, :] = np.linalg.qr(columns, mode="r")
    return triangle


def joined(triangles: Floats, own: int) -> Floats:
    """Each series' triangle, with what it alone says of the shared unknowns replaced by what all say.

    Solving one gives that series' part of the joint solution, and its inverse is a root of that part's
    covariance. The last corner holds the root of the joint residual sum of squares.
    """
    corners = triangles[:, own:, own:]
    together = triangles.copy()
    together[:, own:, own:] = triangle_of(corners.reshape(-1, corners.shape[-1]))
    return together


def solved(triangles: Floats) -> Floats:
    """(series, unknowns): the least-squares solution of each triangle."""
    return np.asarray(np.linalg.solve(triangles[:, :-1, :-1], triangles[:, :-1, -1:])[..., 0])
