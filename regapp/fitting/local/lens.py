"""How one value of an LWR curve is made."""

import numpy as np

from regapp.arrays import Floats
from regapp.fitting.lens import Lens
from regapp.fitting.local.smoother import Smoother
from regapp.fitting.local.sparse import fit_sparse

# In units of τ. Past this the weights are under a thousandth of the largest.
VISIBLE_REACH = 4


def _gaussian(u: Floats) -> Floats:
    return np.exp(-(u**2) / 2)


def lens_at(smoother: Smoother, x: float) -> Lens:
    data, degree = smoother.data, smoother.degree
    # The local polynomial is read off at a few places, far enough apart to lose no digits.
    step = max(min(smoother.tau, data.x_span), data.x_span / 1000) or 1.0
    offsets = np.array([0.0, 1.0, -1.0])[: degree + 1]
    queries = np.full(degree + 1, x)
    values = fit_sparse(smoother.trees, queries, smoother.tau, degree, full=False, at=x + step * offsets)[0]
    theta = np.linalg.solve(np.vander(offsets, increasing=True), values) / step ** np.arange(degree + 1)
    theta[0] += smoother.centre
    variance = fit_sparse(smoother.trees, queries[:1], smoother.tau, 0, full=True)[1, 0]
    return Lens(x, smoother.tau, theta, float(data.n / data.weight / variance), _gaussian, VISIBLE_REACH, "τ")
