"""Evaluates a smooth function at very many points from its values at a few."""

import itertools
from collections.abc import Callable

import numpy as np

from regapp.arrays import Floats, Ints, chunks
from regapp.fitting.local.chebyshev import DERIVATIVE, NODES, ORDER, TO_POWERS, TO_SERIES, powers

BLOCK_SIZES = (8192, 2048, 512, 128, 64)
# A block must be this many floating-point steps wide, or its nodes would round too far out of place.
LEAST_SPACINGS = 1e5


def interpolated(
    function: Callable[[Floats], Floats], x: Floats, width: float, floors: Floats, tolerances: Floats
) -> Floats:
    """function(x), of shape (outputs, points), for ascending distinct x.

    A block of neighbours no wider than `width` is interpolated from Chebyshev nodes if, for every
    output, the series ends below tolerance × max(floor, |value|). The rest are computed directly.
    """
    out = np.empty((len(floors), len(x)))
    sizes = [size for size in BLOCK_SIZES if size <= 4 * len(x)] + [1]
    starts: Ints = np.arange(0, len(x), sizes[0])
    for size, next_size in itertools.pairwise(sizes):
        starts = starts[starts < len(x)]
        low, high = x[starts], x.take(starts + size - 1, mode="clip")
        tried = np.flatnonzero(
            (high - low <= width)
            & (high - low > LEAST_SPACINGS * np.spacing(np.maximum(-low, high)))
            & (len(x) - starts >= max(size // 4, 2 * ORDER))
        )
        if len(tried):
            middle, half = (low + high)[tried, None] / 2, (high - low)[tried, None] / 2
            nodes = middle + half * NODES
            values = function(nodes.ravel()).reshape(len(floors), -1, ORDER)
            # Far from 0, the nodes round; a step along the slope puts their values back in place.
            values -= (values @ DERIVATIVE.T) * ((nodes - middle) / half - NODES)
            series = values @ TO_SERIES.T
            allowed = tolerances[:, None] * np.maximum(floors[:, None], np.abs(values).min(axis=2))
            good = (np.abs(series[..., -3:]).max(axis=2) <= allowed).all(axis=0)
            coefficients = (series[:, good] @ TO_POWERS.T).transpose(1, 0, 2)
            _fill(out, x, starts[tried[good]], size, middle[good], half[good], coefficients)
            starts = np.delete(starts, tried[good])
        starts = (starts[:, None] + np.arange(0, size, next_size)).ravel()
    if len(rest := starts[starts < len(x)]):
        out[:, rest] = function(x[rest])
    return out


def _fill(out: Floats, x: Floats, starts: Ints, size: int, middle: Floats, half: Floats, series: Floats) -> None:
    """Writes each block's polynomials, given as coefficients of powers, at its x."""
    for some in chunks(len(starts), max(1, 8192 // size)):
        index = np.minimum(starts[some, None] + np.arange(size), len(x) - 1)
        values = series[some] @ powers((x[index] - middle[some]) / half[some])
        for row, each in zip(out, values.transpose(1, 0, 2), strict=True):
            row[index] = each
