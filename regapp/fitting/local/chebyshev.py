"""Interpolation at Chebyshev nodes on [−1, 1], which both summaries and shortcuts rest on."""

import numpy as np
from numpy.polynomial import chebyshev

from regapp.arrays import Floats

ORDER = 16
NODES: Floats = chebyshev.chebpts1(ORDER)

TO_SERIES: Floats = np.linalg.inv(chebyshev.chebvander(NODES, ORDER - 1))
"""Values at the nodes to Chebyshev coefficients."""
TO_POWERS: Floats = np.array(
    [np.pad(chebyshev.cheb2poly(np.eye(ORDER)[k]), (0, ORDER - 1 - k)) for k in range(ORDER)]
).T
"""Chebyshev coefficients to those of powers. Merged with TO_SERIES, it would round far worse."""
DERIVATIVE: Floats = chebyshev.chebvander(NODES, ORDER - 2) @ chebyshev.chebder(TO_SERIES)
"""Values at the nodes to slopes at the nodes."""


def powers(u: Floats) -> Floats:
    """(rows, ORDER, columns): u⁰, u¹, … for u of shape (rows, columns)."""
    out = np.empty((ORDER, *u.shape))
    out[0] = 1
    for k in range(1, ORDER):
        np.multiply(out[k - 1], u, out=out[k])
    return out.transpose(1, 0, 2)
