"""The degrees of freedom for a local band's t quantile when the points are few."""

import numpy as np

from regapp.data.dataset import Dataset
from regapp.fitting.shares import Kernel

# With more, the residual degrees of freedom serve: they are a little lower, so the band errs wide.
FEW_POINTS = 100


def matched_freedom(data: Dataset, kernel: Kernel, degree: int) -> float:
    """Those of the χ² with the mean and variance of the residual sum of squares: tr(M)² / tr(M²)."""
    points = data.points
    x = points.inputs[0]
    reach = kernel.reach(x)[:, None]
    with np.errstate(all="ignore"):
        offsets = np.clip((x - x[:, None]) / np.minimum(reach, data.x_span or reach), -1e20, 1e20)
        closeness = np.sqrt(kernel.shape((x - x[:, None]) / reach))
    root = np.sqrt(points.each_weight)
    designs = (closeness * root)[..., None] * offsets[..., None] ** np.arange(degree + 1)
    leftover = np.eye(len(x)) - root[:, None] * np.linalg.pinv(designs)[:, 0] * closeness
    squares = leftover.T @ leftover
    return float(np.trace(squares) ** 2 / max(np.sum(squares**2), 1e-300))
