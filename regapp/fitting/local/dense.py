"""Local fits from kernel-weighted moments: quick, and accurate wherever data surrounds the query."""

from collections.abc import Sequence

import numpy as np

from regapp.arrays import Floats, Ints, Mask
from regapp.fitting.local.stand_ins import StandIns
from regapp.progress import checkpoint

# In units of τ: the reach of the sums by degree, and how far to look for weight that they would miss.
# A far point has more leverage on a parabola.
REACHES = (7.6, 7.6, 8.6)
LOOKOUT = 10.5
ELEMENTS_AT_ONCE = 24_000
# A value is trusted if its equations magnify errors by less than the first, and the weight at risk,
# so magnified, is less than the second × the kernel's weight. Tuned against exact arithmetic for errors under 10⁻⁸.
MOST_AMPLIFICATION, MOST_RISK = 100, 25
# Weight just out of reach is at risk by this share of what weight in the widest cell is.
MISSED_RISK = 0.02
# In units of τ. Further than this from 0, positions round by enough to matter.
FAR_FROM_ZERO = 2000
# In units of τ√2. Beyond this the kernel is nothing, and exp slows down as it underflows.
NEGLIGIBLE_DISTANCE = 15
# A window joins a group if it is this share of the longest. Below so many elements, padding beats another group.
SIMILAR_LENGTH, GROUP_OVERHEAD = 0.6, 8000


def fit_dense(
    runs: Sequence[StandIns], queries: Floats, tau: float, degree: int, span: float, full: bool
) -> tuple[Floats, Mask]:
    """The value (and, if `full`, variance and leverage) at ascending queries, and where to trust it.

    The runs of stand-ins must reach LOOKOUT beyond the queries.
    """
    unit = min(tau, span) or tau
    # The power of d in each sum: those of K·w, of K·w·y and, for the variance, of K²·w.
    orders = [*range(2 * degree + 1), *range(degree + 1)]
    if full:
        orders += range(2 * degree + 1)
    moments = np.zeros((len(orders), len(queries)))
    risk = np.zeros(len(queries))
    for near in runs:
        if len(near.position):
            _add_moments(near, queries, tau, unit, degree, full, moments)
            risk += _risk(near, queries, tau, REACHES[degree])
    with np.errstate(all="ignore"):
        # The sums came in units of τ√2.
        weight = moments[0].copy()
        moments *= (tau * 2**0.5 / unit) ** np.array(orders)[:, None] / weight
        normal, with_y, squared = np.split(moments, [2 * degree + 1, 3 * degree + 2])
        first_row, amplification = _inverse_first_row(normal)
        trusted = (amplification < MOST_AMPLIFICATION) & (risk * amplification < MOST_RISK * weight)
        out = [sum(g * m for g, m in zip(first_row, with_y, strict=True))]
        if full:
            pairs = (g * h * squared[j + k] for j, g in enumerate(first_row) for k, h in enumerate(first_row))
            out += [sum(pairs) / weight, first_row[0] / weight]
    return np.array(out), trusted


def _inverse_first_row(m: Floats) -> tuple[list[Floats], Floats]:
    """The first row of the inverse of the Hankel matrix of m (m₀ = 1), and how much it magnifies errors.

    The second is 1 for data on at least one side of the query, and NaN or large where the matrix is
    near singular.
    """
    if len(m) == 1:
        return [m[0]], m[0]
    variance = m[2] - m[1] ** 2
    amplification = np.maximum(np.maximum(m[2] / 20, 0.02) / np.abs(variance), 1)
    if len(m) == 3:
        return [m[2] / variance, -m[1] / variance], amplification
    cofactors = [m[2] * m[4] - m[3] ** 2, m[2] * m[3] - m[1] * m[4], m[1] * m[3] - m[2] ** 2]
    determinant = cofactors[0] + m[1] * cofactors[1] + m[2] * cofactors[2]
    curvature = np.maximum(0.02 * variance, m[4] * variance / 100) / np.abs(determinant)
    return [each / determinant for each in cofactors], np.maximum(amplification, curvature)


def _risk(near: StandIns, queries: Floats, tau: float, reach: float) -> Floats:
    """The weight that may be in error by about 1e-10: wide cells, and what lies just out of reach."""
    edges = np.searchsorted(near.row_ends, queries + tau * np.array([[-LOOKOUT], [-reach], [reach], [LOOKOUT]]))
    edges[3] = np.minimum(edges[3] + 1, len(near.row_ends))
    weight, rough = near.running.take(edges, axis=1)
    missed = weight[3] - weight[2] + weight[1] - weight[0]
    # A difference of running sums is only good to the last digits of the total.
    return np.asarray(rough[3] - rough[0] + MISSED_RISK * missed + 1e-14 * near.running[0, -1])


def _add_moments(
    near: StandIns, queries: Floats, tau: float, unit: float, degree: int, full: bool, moments: Floats
) -> None:
    """Adds Σ K·w·dᵏ, Σ K·w·y·dᵏ and, if `full`, Σ K²·w·dᵏ."""
    position, residue, w, wy = near[:4]
    first = np.searchsorted(position, queries - REACHES[degree] * tau)
    lengths = np.searchsorted(position, queries + REACHES[degree] * tau, side="right") - first
    scale = 1 / (tau * 2**0.5)
    # Far from 0, positions round by a noticeable share of τ, and their residue has to come along.
    coarse = max(-position[0], position[-1]) > FAR_FROM_ZERO * unit
    if not coarse:
        position, queries = position * scale, queries * scale
    for chosen, length in _by_length(lengths):
        # Points past a window's end do no harm, so windows of similar length share one shape.
        starts = np.minimum(first[chosen], len(position) - length)
        x_windows, residues, w_windows, wy_windows = (
            np.ndarray((len(each) - length + 1, length), float, each, strides=(8, 8))
            for each in (position, residue, w, wy)
        )
        step = max(1, ELEMENTS_AT_ONCE // length)
        for begin in range(0, len(chosen), step):
            checkpoint()
            some, at = chosen[begin : begin + step], starts[begin : begin + step]
            d = x_windows[at]
            d -= queries[some, None]
            if coarse:
                d += residues[at]
                d *= scale
                np.clip(d, -NEGLIGIBLE_DISTANCE, NEGLIGIBLE_DISTANCE, out=d)
            kernel = np.square(d)
            np.exp(np.negative(kernel, out=kernel), out=kernel)
            moments[:, some] += _sums(w_windows[at], wy_windows[at], kernel, d, degree, full)


def _sums(w: Floats, wy: Floats, kernel: Floats, d: Floats, degree: int, full: bool) -> list[Floats]:
    """Each sum is a dot product of K·dʲ with w, w·y or w·dᵏ, which takes the fewest passes."""
    kernels = [kernel]
    for _ in range(degree):
        kernels.append(kernels[-1] * d)
    sums = [np.vecdot(each, w) for each in kernels]
    with_y = [np.vecdot(each, wy) for each in kernels]
    squared = [np.vecdot(kernel * w, kernel)] if full else []
    for power in range(1, degree + 1):
        w *= d
        sums.append(np.vecdot(kernels[-1], w))
        if full:
            weighted = kernel * w
            squared += [np.vecdot(weighted, kernels[power - 1]), np.vecdot(weighted, kernels[power])]
    return sums + with_y + squared


def _by_length(lengths: Ints) -> list[tuple[Ints, int]]:
    """The non-empty windows in groups of similar length, each with its longest."""
    remaining = np.flatnonzero(lengths)
    groups: list[tuple[Ints, int]] = []
    while len(remaining):
        longest = int(lengths[remaining].max())
        joins = lengths[remaining] >= SIMILAR_LENGTH * longest - GROUP_OVERHEAD / len(remaining)
        groups.append((remaining[joins], longest))
        remaining = remaining[~joins]
    return groups
