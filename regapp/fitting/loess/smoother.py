"""LOESS in one input, at any size."""

import numpy as np

from regapp.arrays import Floats, chunks
from regapp.data.dataset import Dataset
from regapp.fitting.lens import Lens
from regapp.fitting.local.smoother import LocalSmoother
from regapp.fitting.local.sparse import nearest
from regapp.fitting.loess.interpolation import interpolated
from regapp.fitting.loess.neighbourhoods import Neighbourhoods
from regapp.fitting.loess.tricube import fit_tricube, tricube, widened

# For the value (as a share of y's range), the variance and the leverage.
INTERPOLATION_TOLERANCES = np.array([2e-9, 1e-7, 1e-7])


class LoessSmoother(LocalSmoother):
    def __init__(self, data: Dataset, span: float, degree: int) -> None:
        super().__init__(data, degree)
        self.span, self.neighbourhoods = span, Neighbourhoods(self.trees, span)

    def radii(self, x: Floats) -> Floats:
        """The distance from each x at which its weights reach 0."""
        return widened(x, self.neighbourhoods.radii(x), nearest(self.trees, x, self.degree + 1))

    def _distinct(self, x: Floats, full: bool) -> Floats:
        outputs = 3 if full else 1
        floors, tolerances = np.array([self.data.y_span, 0, 0])[:outputs], INTERPOLATION_TOLERANCES[:outputs]

        def direct(queries: Floats, radii: Floats) -> Floats:
            out = np.empty((outputs, len(queries)))
            for some in chunks(len(queries), 1024):
                out[:, some] = fit_tricube(self.trees, queries[some], radii[some], self.degree, full)
            return out

        return interpolated(direct, x, self.neighbourhoods.radii(x), floors, tolerances)

    def _without_own(self, x: Floats) -> Floats:
        radii = self.neighbourhoods.radii(x)
        return np.asarray(fit_tricube(self.trees, x, radii, self.degree, full=False, skip_own=True)[0])

    def smooth_length(self, x: Floats) -> Floats:
        return self.neighbourhoods.radii(x) / 2

    def lens(self, x: float) -> Lens:
        queries = np.full(self.degree + 1, x)
        radii = self.radii(queries)
        step = min(float(radii[0]), self.data.x_span)
        theta = self.coefficients(
            x, step, lambda at: fit_tricube(self.trees, queries, radii, self.degree, False, at=at)
        )
        variance = fit_tricube(self.trees, queries[:1], radii[:1], 0, full=True)[1, 0]
        return Lens(x, float(radii[0]), theta, self.effective_points(variance), tricube, 1, "d")
