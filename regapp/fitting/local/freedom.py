"""The degrees of freedom for an LWR band's t quantile when the points are few."""

import numpy as np

from regapp.data.dataset import Dataset

# With more, the residual degrees of freedom serve: they are a little lower, so the band errs wide.
FEW_POINTS = 100


def matched_freedom(data: Dataset, tau: float, degree: int) -> float:
    """Those of the χ² with the mean and variance of the residual sum of squares: tr(M)² / tr(M²)."""
    points = data.points
    x = points.inputs[0]
    with np.errstate(all="ignore"):
        offsets = np.clip((x - x[:, None]) / min(tau, data.x_span or tau), -1e20, 1e20)
        closeness = np.exp(-(((x - x[:, None]) / tau) ** 2) / 4)
    root = np.sqrt(points.each_weight)
    designs = (closeness * root)[..., None] * offsets[..., None] ** np.arange(degree + 1)
    leftover = np.eye(len(x)) - root[:, None] * np.linalg.pinv(designs)[:, 0] * closeness
    squares = leftover.T @ leftover
    return float(np.trace(squares) ** 2 / max(np.sum(squares**2), 1e-300))
