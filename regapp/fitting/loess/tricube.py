"""Local fits under tricube weights, from the tree's cells.

The weight (1 − |u|³)³ is a polynomial on each side of the query, so a cell's 16 nodes give its sums
exactly unless it holds a joint: the query, or an edge of the window. There only the third
derivative jumps, so a narrow cell is still nearly exact. Each fit bounds what such cells may have
cost it, and is repeated with narrower ones if that is too much.
"""

from collections.abc import Sequence

import numpy as np

from regapp.arrays import Floats, Ints, Mask
from regapp.fitting.local.gram_schmidt import Windows, batches, solve
from regapp.fitting.local.sparse import nearest
from regapp.fitting.local.tree import Cover, Tree

# As shares of the radius: the widest cell at a joint in each attempt. The last opens them all.
JOINT_WIDTHS = (0.008, 0.001, 0.0)
# The weights in a cell at a joint are out by at most this × (its width / the radius)³, as measured.
JOINT_ERROR = 1e-3
# The most that the shares of all the points in a value may be out, together. Measured errors are 50 times smaller.
TOLERANCE = 3e-8
# The squared weight, which the variance needs, is of too high a degree for a wider cell.
WIDEST_FOR_VARIANCE = 0.3
# A point this close to the edge, as a share of the radius, is on it but for rounding.
EDGE_ROUNDING = 1e-9


def tricube(u: Floats) -> Floats:
    size = np.minimum(np.abs(u), 1)
    inside = 1 - size * size * size
    return np.asarray(inside * inside * inside)


def widened(queries: Floats, radii: Floats, anchors: Floats) -> Floats:
    """The radii, but wider where ties or a tiny span leave too few distinct x inside for the polynomial.

    Such a window passes the last x that it needs by the distance to the nearest. The curve then goes
    through the mean at each x, and passes smoothly from one x to the next.
    """
    nearest_distance, needed = np.abs(anchors[[0, -1]] - queries)
    margin = EDGE_ROUNDING * needed + 4 * np.spacing(np.abs(queries))
    return np.where(radii > needed + margin, radii, needed + np.maximum(nearest_distance, margin))


def fit_tricube(
    trees: Sequence[Tree],
    queries: Floats,
    radii: Floats,
    degree: int,
    full: bool,
    skip_own: bool = False,
    at: Floats | None = None,
) -> Floats:
    """The value (and, if `full`, variance and leverage); NaN where distinct x are too few.

    `skip_own` leaves out the points at the query's own x. `at` reads each query's local polynomial
    somewhere other than at the query.
    """
    anchors = nearest(trees, queries, degree + 1, skip_own)
    at = queries if at is None else at
    out = np.full((3 if full else 1, len(queries)), np.nan)
    span = max(tree.x[-1] for tree in trees) - min(tree.x[0] for tree in trees)
    pending = np.flatnonzero(np.isfinite(anchors[-1]))
    with np.errstate(all="ignore"):
        radii = widened(queries, radii, anchors)
        unit = np.minimum(radii, span)
        for joint_width in JOINT_WIDTHS[-1:] if skip_own else JOINT_WIDTHS:
            covers = [_cover(tree, queries[pending], radii[pending], joint_width, full) for tree in trees]
            error = np.empty(len(pending))
            for some, windows in batches(trees, covers, len(pending)):
                rows = pending[some]
                u = windows.distances(queries[rows])
                u /= radii[rows][windows.owner]
                kernel = tricube(u)
                if skip_own:
                    kernel[u == 0] = 0
                value, leverage, influence = solve(windows, kernel, anchors[:, rows], at[rows], unit[rows], True)
                assert influence is not None
                error[some] = _error_bound(windows, u, radii[rows], influence)
                out[0, rows] = value
                if full:
                    influence *= kernel
                    out[1:, rows] = windows.total(influence * windows.w, influence), leverage
            pending = pending[~(error <= TOLERANCE)]
            if not len(pending):
                break
    return out


def _holds_joint(left: Floats, right: Floats) -> Mask:
    """Whether cells that reach into a window hold its middle or an edge; their ends are in radii from the middle."""
    return (left <= -1) | (right >= 1) | ((left <= 0) & (right >= 0))


def _cover(tree: Tree, queries: Floats, radii: Floats, joint_width: float, full: bool) -> Cover:
    def accept(owner: Ints, low: Floats, high: Floats) -> Mask:
        middle, radius = queries[owner], radii[owner]
        left, right = (low - middle) / radius, (high - middle) / radius
        width = (high - low) / radius
        return width < np.where(_holds_joint(left, right), joint_width, WIDEST_FOR_VARIANCE if full else 1)

    return tree.cover_around(queries, radii, accept)


def _error_bound(windows: Windows, u: Floats, radii: Floats, influence: Floats) -> Floats:
    """How far the shares of the points in each value may be out, together."""
    rough = np.flatnonzero(_holds_joint(u[0], u[-1]) & (windows.cell_width > 0))
    owner = windows.owner[rough]
    weight_error = JOINT_ERROR * (windows.cell_width[rough] / radii[owner]) ** 3
    greatest_influence = np.maximum(np.abs(influence[0, rough]), np.abs(influence[-1, rough]))
    errors = weight_error * greatest_influence * windows.w[:, rough].sum(axis=0)
    return np.asarray(np.bincount(owner, errors, windows.queries), float)
