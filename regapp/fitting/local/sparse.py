"""LWR that stays exact in gaps, beyond the data and at tiny τ, where weights span any range.

Weights are taken relative to those of the nearest distinct x values that the fit needs.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from regapp.arrays import Floats, Ints, Mask
from regapp.fitting.local.gram_schmidt import Windows, batches, solve
from regapp.fitting.local.tree import Cover, Tree

# As log weights: how far below the last needed x points still count, and a gap as good as infinite.
DEPTH = 42.0
WIDEST_GAP = 200.0
# Log weights are kept in this range, so that products of weights neither overflow nor vanish.
DEPTH_RANGE = (-30, 640)
# For 16 nodes to follow the kernel: a cell's greatest width in τ, and the most that the log weight may fall across it.
WIDEST_CELL, STEEPEST_CELL = 1.2, 4
# Within so much of the greatest depth, points weigh so little that their cells may be coarser.
FAINT_DEPTH = 26


def nearest(trees: Sequence[Tree], queries: Floats, count: int, skip_own: bool = False) -> Floats:
    """(count, queries): the nearest distinct x, nearest first, with infinity where they run out."""
    each_side = count + 1 if skip_own else count
    found = np.sort(np.hstack([tree.neighbours(queries, each_side) for tree in trees]), axis=1)
    found[:, 1:][found[:, 1:] == found[:, :-1]] = np.inf
    if skip_own:
        found[found == queries[:, None]] = np.inf
    offsets = found - queries[:, None]
    # From far away, distinct x can round to one distance: the x itself then breaks the tie.
    order = np.lexsort((np.where(offsets < 0, -found, found), np.abs(offsets)), axis=1)[:, :count]
    return np.take_along_axis(found, order, axis=1).T


def fit_sparse(
    trees: Sequence[Tree],
    queries: Floats,
    tau: float,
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
    out = np.full((3 if full else 1, len(queries)), np.nan)
    possible = np.flatnonzero(np.isfinite(anchors[-1]))
    at = (queries if at is None else at)[possible]
    queries, anchors = queries[possible], anchors[:, possible]
    span = max(tree.x[-1] for tree in trees) - min(tree.x[0] for tree in trees)
    with np.errstate(all="ignore"):
        radius, covers = _covers(trees, queries, anchors, tau, skip_own)
        unit = np.minimum(2 * radius, span)
        for some, windows in batches(trees, covers, len(queries)):
            kernel = _relative_kernel(windows, queries[some], anchors[:, some], tau)
            if skip_own:
                kernel[windows.distances(queries[some]) == 0] = 0
            value, leverage, influence = solve(windows, kernel, anchors[:, some], at[some], unit[some], full)
            out[0, possible[some]] = value
            if influence is not None:
                influence *= kernel
                own_kernel = np.exp(np.minimum(((anchors[0, some] - queries[some]) / tau) ** 2 / 2, 50))
                out[1:, possible[some]] = windows.total(influence * windows.w, influence), leverage * own_kernel
    return out


def _relative_kernel(windows: Windows, queries: Floats, anchors: Floats, tau: float) -> Floats:
    """The Gaussian weights over that of the nearest x. A depth is minus the logarithm of such a weight."""
    owner = windows.owner
    depths = [np.zeros(len(queries))]
    for nearer, further in itertools.pairwise(anchors):
        mirror, rounding = _mirror(nearer, queries)
        gap = (further - nearer) / tau * ((further - mirror - rounding) / (2 * tau))
        depths.append(depths[-1] + np.clip(gap, 0, WIDEST_GAP))
    mirror, rounding = _mirror(anchors[-1], queries)
    depth = windows.distances(mirror) - rounding[owner]
    depth *= 0.5 / tau
    depth *= windows.distances(anchors[-1]) / tau
    depth += depths[-1][owner]
    for anchor, known in zip(anchors[:-1], depths, strict=False):
        np.copyto(depth, known[owner], where=windows.distances(anchor) == 0)
    return np.asarray(np.exp(-np.clip(depth, *DEPTH_RANGE)))


def _mirror(x: Floats, queries: Floats) -> tuple[Floats, Floats]:
    """x reflected in the query, and what rounding took from that.

    A difference of squared distances is (x′ − x)(x′ − mirror), which is free of cancellation.
    """
    mirror = 2 * queries - x
    taken = mirror - 2 * queries
    return mirror, (2 * queries - (mirror - taken)) - (x + taken)


def _covers(
    trees: Sequence[Tree], queries: Floats, anchors: Floats, tau: float, skip_own: bool
) -> tuple[Floats, list[Cover]]:
    """How far each query has to look, and for each tree the cells that it finds there."""
    needed = np.abs(anchors[-1] - queries)
    depth = np.full(len(queries), DEPTH)
    if len(anchors) > 1:
        # When the nearest x huddle together, far lighter points still have a say in the slope.
        huddle = np.diff(np.sort(anchors, axis=0), axis=0).min(axis=0)
        decay = tau / np.maximum(1, needed / tau)
        depth += 2 * (len(anchors) - 1) * np.log(np.clip(10 * decay / huddle, 1, 1e20))
    radius = np.hypot(needed, tau * np.sqrt(2 * depth)) * (1 + 1e-15) + np.spacing(np.abs(queries))

    def accept(owner: Ints, low: Floats, high: Floats) -> Mask:
        left, right = (low - queries[owner]) / tau, (high - queries[owner]) / tau
        near, far = np.maximum(np.maximum(left, -right), 0), np.maximum(right, -left)
        # The kernel falls by exp(width·far) across a cell. Where it is negligible, more is allowed.
        spare = np.maximum((near**2 - (needed[owner] / tau) ** 2) / 2 - (depth[owner] - FAINT_DEPTH), 0)
        width = (high - low) / tau
        fits = (width <= WIDEST_CELL + spare / 10) & (width * far <= STEEPEST_CELL + spare / 2)
        return np.asarray(fits & (near > 0) if skip_own else fits)

    return radius, [tree.cover_around(queries, radius, accept) for tree in trees]
