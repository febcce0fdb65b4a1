"""Evaluates LOESS at very many points from its values at a few.

The radius zigzags along x, so the curve has a kink at every step and no polynomial follows it. But
the local fit is smooth in its place and its radius taken as two free variables. A block of queries
is therefore interpolated in both: along x, and in the radius's departure from a straight line.
"""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev, polynomial

from regapp.arrays import Floats, Ints, chunks

BLOCK_SIZES = (16_384, 4096, 1024, 256, 96)
# As a share of the radius. Wider blocks hardly ever pass the test.
WIDEST_BLOCK = 0.12
PLACES: Floats = chebyshev.chebpts2(7)
DEPARTURES: Floats = chebyshev.chebpts1(3)
# Real queries, at which a block's interpolation is tested, as shares of the way through it.
TESTED = np.array([0.03, 0.16, 0.37, 0.63, 0.84, 0.97])

LocalFits = Callable[[Floats, Floats], Floats]
"""(outputs, points), from each point's x and radius."""


def interpolated(function: LocalFits, x: Floats, radii: Floats, floors: Floats, tolerances: Floats) -> Floats:
    """function(x, radii) for ascending distinct x.

    A block is interpolated if, at the queries tested, every output is within tolerance × max(floor, |value|).
    The rest are computed directly.
    """
    out = np.empty((len(floors), len(x)))
    pending: Ints = np.arange(len(x))
    for size in BLOCK_SIZES:
        blocks = pending[: len(pending) // size * size].reshape(-1, size)
        first, last = blocks[:, 0], blocks[:, -1]
        width = x[last] - x[first]
        is_narrow = width <= WIDEST_BLOCK * np.minimum(radii[first], radii[last])
        tried = blocks[is_narrow & (width > 1000 * np.spacing(np.abs(x[first])))]
        is_done = np.zeros(len(x), bool)
        for some in chunks(len(tried), max(1, 65_536 // size)):
            rows = tried[some]
            values, tested, expected = _interpolate(function, x[rows], radii[rows])
            allowed = tolerances[:, None, None] * np.maximum(floors[:, None, None], np.abs(expected))
            is_good = (np.abs(tested - expected) <= allowed).all(axis=(0, 2))
            out[:, rows[is_good]] = values[:, is_good]
            is_done[rows[is_good]] = True
        pending = pending[~is_done[pending]]
    out[:, pending] = function(x[pending], radii[pending])
    return out


def _interpolate(function: LocalFits, x: Floats, radii: Floats) -> tuple[Floats, Floats, Floats]:
    """For rows of queries: (outputs, rows, queries) interpolated, then the same at those tested, and their truth."""
    count, size = x.shape
    middle, half = (x[:, -1:] + x[:, :1]) / 2, (x[:, -1:] - x[:, :1]) / 2
    place = (x - middle) / half
    slope = (radii[:, -1:] - radii[:, :1]) / 2
    departure = radii - slope * place
    least, greatest = departure.argmin(axis=1, keepdims=True), departure.argmax(axis=1, keepdims=True)
    low, high = np.take_along_axis(departure, least, 1), np.take_along_axis(departure, greatest, 1)
    level, swing = (high + low) / 2, (high - low) / 2
    departure -= level
    departure /= np.where(swing > 0, swing, 1)

    # Far from 0 the nodes round, so the polynomial goes through them where they really are.
    node_x = middle + half * PLACES
    node_places = (node_x - middle) / half
    node_radii = (level + slope * node_places)[:, :, None] + swing[:, :, None] * DEPARTURES
    tested = np.hstack([np.tile((TESTED * size).astype(int), (count, 1)), least, greatest])
    asked_x = np.hstack([np.repeat(node_x, len(DEPARTURES), axis=1), np.take_along_axis(x, tested, 1)])
    asked_radii = np.hstack([node_radii.reshape(count, -1), np.take_along_axis(radii, tested, 1)])
    answers = function(asked_x.ravel(), asked_radii.ravel()).reshape(-1, *asked_x.shape)
    at_nodes, expected = np.split(answers, [-tested.shape[1]], axis=2)

    by_departure = at_nodes.reshape(-1, *node_radii.shape) @ np.linalg.inv(np.vander(DEPARTURES, increasing=True)).T
    coefficients = np.linalg.solve(polynomial.polyvander(node_places, len(PLACES) - 1), by_departure)
    along_x = coefficients.swapaxes(2, 3) @ polynomial.polyvander(place, len(PLACES) - 1).swapaxes(1, 2)
    values = polynomial.polyval(departure, np.moveaxis(along_x, 2, 0), tensor=False)
    return values, np.take_along_axis(values, tested[None], 2), expected
