"""A normal Q-Q plot of the residuals."""

import numpy as np

from regapp.arrays import Floats
from regapp.fitting.fit import Fit
from regapp.project.project import Project
from regapp.scene.groups import weighted_residuals

MOST_QUANTILES = 600


def normal_quantiles(project: Project, fit: Fit) -> tuple[Floats, Floats]:
    """The points of a normal Q-Q plot. Of many residuals, those that show its shape, with both extremes."""
    from scipy.special import ndtr, ndtri

    residuals: Floats
    if fit.quick_queries < project.sheet.size / 10:
        sample = fit.data.sample(int(10 * fit.quick_queries))
        residuals = (sample.y - fit.values(sample.inputs)) * np.sqrt(sample.each_weight)
    else:
        residuals = weighted_residuals(project, fit)[1]
    residuals = np.sort(residuals[np.isfinite(residuals)])
    n = len(residuals)
    ranks = np.arange(n)
    if n > MOST_QUANTILES:
        ranks = np.unique((ndtr(np.linspace(-1, 1, MOST_QUANTILES) * -ndtri(0.5 / n)) * n).astype(np.intp))
    return ndtri((ranks + 0.5) / max(n, 1)), residuals[ranks]
