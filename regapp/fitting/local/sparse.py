"""Local fits that stay exact in gaps, beyond the data and at tiny τ, where weights span any range.

Weights are taken relative to those of the nearest distinct x values that the fit needs, and the
local polynomial is built by Gram-Schmidt on Newton products through those values. The products
vanish exactly on the heaviest points, so the lightest ones still decide the slope, as the formula
says they must.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from regapp.arrays import Floats, Ints, Mask
from regapp.fitting.local.tree import Cover, Tree

# As log weights: how far below the last needed x points still count, and a gap as good as infinite.
DEPTH = 42.0
WIDEST_GAP = 200.0
ROWS_AT_ONCE = 3000

Gathered = tuple[Ints, Floats, Floats, Floats, Floats]
"""Each row's query and anchor, then offsets, w and w·y of shape (16, rows)."""


def nearest(trees: Sequence[Tree], queries: Floats, count: int, skip_own: bool = False) -> Floats:
    """(count, queries): the nearest distinct x, nearest first, with infinity where they run out."""
    found = np.sort(np.hstack([tree.neighbours(queries, count + skip_own) for tree in trees]), axis=1)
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
    places = np.array([queries, queries if at is None else at])[:, possible]
    queries, anchors = places[0], anchors[:, possible]
    span = max(tree.x[-1] for tree in trees) - min(tree.x[0] for tree in trees)
    with np.errstate(all="ignore"):
        radius, covers = _windows(trees, queries, anchors, tau, skip_own)
        unit = np.minimum(2 * radius, span)
        # Arrays that fit the processor's cache make the many passes below several times quicker.
        batches = 1 + sum(len(cover[0]) for cover in covers) // ROWS_AT_ONCE
        for first, stop in itertools.pairwise(np.unique(np.arange(batches + 1) * len(queries) // batches)):
            some = slice(first, stop)
            rows = _gathered(trees, covers, first, stop)
            out[:, possible[some]] = _solve(rows, places[:, some], anchors[:, some], unit[some], tau, full, skip_own)
    return out


def _solve(
    rows: Gathered, places: Floats, anchors: Floats, unit: Floats, tau: float, full: bool, skip_own: bool
) -> Floats:
    degree, (queries, at) = len(anchors) - 1, places
    owner, anchor, offset, w, wy = rows

    def total(values: Floats, by: Floats) -> Floats:
        return np.asarray(np.bincount(owner, np.einsum("ij,ij->j", values, by), len(queries)), float)

    from_anchor = [offset + (anchor - each[owner]) for each in anchors]
    depths = [np.zeros(len(queries))]
    for nearer, further in itertools.pairwise(anchors):
        mirror, rounding = _mirror(nearer, queries)
        gap = (further - nearer) / tau * ((further - mirror - rounding) / (2 * tau))
        depths.append(depths[-1] + np.clip(gap, 0, WIDEST_GAP))
    mirror, rounding = _mirror(anchors[-1], queries)
    depth = offset + (anchor - mirror[owner]) - rounding[owner]
    depth *= 0.5 / tau
    depth *= from_anchor[-1] / tau
    depth += depths[-1][owner]
    for distance, known in zip(from_anchor[:-1], depths, strict=False):
        np.copyto(depth, known[owner], where=distance == 0)
    kernel = np.exp(-np.clip(depth, -30, 640))
    if skip_own:
        kernel[offset + (anchor - queries[owner]) == 0] = 0
    # Scaling the weights keeps the lightest of them clear of underflow.
    weight = total(kernel, w)
    kernel *= (1 / weight)[owner]
    kw, kwy = kernel * w, kernel * wy

    value = np.bincount(owner, kwy.sum(axis=0), len(queries)).astype(float)
    kwy -= kw * value[owner]
    influence, leverage = np.ones_like(kw) if full else None, np.ones(len(queries))
    product, product_at_query = np.ones(1), np.ones(len(queries))
    basis: list[tuple[Floats, Floats, Floats, Floats]] = []
    for k in range(degree):
        factor = np.clip(from_anchor[k] * (1 / unit)[owner], -2, 2)
        product = product * factor if k else factor
        product_at_query = product_at_query * (at - anchors[k]) / unit
        mean = total(kw, product)
        shape, at_query = product - mean[owner], product_at_query - mean
        for earlier, weighted, earlier_at_query, norm in basis:
            overlap = total(weighted, shape) / norm
            shape, at_query = shape - overlap[owner] * earlier, at_query - overlap * earlier_at_query
        weighted = kw * shape
        norm = total(weighted, shape)
        coefficient = total(kwy, shape) / norm
        value += coefficient * at_query
        if k + 1 < degree:
            kwy -= weighted * coefficient[owner]
            basis.append((shape, weighted, at_query, norm))
        if influence is not None:
            influence += shape * (at_query / norm)[owner]
            leverage += at_query / norm * at_query
    if influence is None:
        return value[None]
    influence *= kernel
    own_kernel = np.exp(np.minimum(((anchors[0] - queries) / tau) ** 2 / 2, 50))
    return np.array([value, total(influence * w, influence), leverage * own_kernel / weight])


def _mirror(x: Floats, queries: Floats) -> tuple[Floats, Floats]:
    """x reflected in the query, and what rounding took from that.

    A difference of squared distances is (x′ − x)(x′ − mirror), which is free of cancellation.
    """
    mirror = 2 * queries - x
    taken = mirror - 2 * queries
    return mirror, (2 * queries - (mirror - taken)) - (x + taken)


def _windows(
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
        spare = np.maximum((near**2 - (needed[owner] / tau) ** 2) / 2 - (depth[owner] - 26), 0)
        width = (high - low) / tau
        fits = (width <= 1.2 + spare / 10) & (width * far <= 4 + spare / 2)
        return np.asarray(fits & (near > 0) if skip_own else fits)

    return radius, [
        tree.cover(
            np.searchsorted(tree.x, queries - radius), np.searchsorted(tree.x, queries + radius, "right"), accept
        )
        for tree in trees
    ]


def _gathered(trees: Sequence[Tree], covers: Sequence[Cover], first: int, stop: int) -> Gathered:
    found = []
    for tree, (owner, levels, cells) in zip(trees, covers, strict=True):
        chosen = np.flatnonzero((owner >= first) & (owner < stop))
        rows = tree.rows(levels[chosen], cells[chosen], channels=2)
        found.append((owner[chosen] - first, rows.anchor, rows.offset.T, rows.masses[0].T, rows.masses[1].T))
    owner, anchor, offset, w, wy = (
        np.ascontiguousarray(np.concatenate(each, axis=-1)) for each in zip(*found, strict=True)
    )
    return owner, anchor, offset, w, wy
