"""The cost J over a straight line's intercept and slope, with the path that descent takes on it."""

from dataclasses import dataclass

import numpy as np

from regapp.analysis.outcome import FitOutcome
from regapp.arrays import Floats
from regapp.fitting.linear.fit import LinearFit
from regapp.scene.frame import Range, padded

CONTOURS = (0.08, 0.2, 0.4, 0.65, 1.0, 1.4, 1.9, 2.5)


@dataclass(frozen=True, eq=False)
class Valley:
    """Arrays have a row for the intercept and one for the slope, in the user's units."""

    bottom: Floats
    contours: list[Floats]
    path: Floats
    box: tuple[Range, Range]


def valley_of(outcome: FitOutcome) -> Valley | None:
    """None unless the fit has just an intercept and one feature."""
    fit = outcome.exact
    if not (isinstance(fit, LinearFit) and fit.features.size == 2 and fit.features.intercept):
        return None
    problem, to_user = fit.problem, fit.features.user_matrix()
    origin = fit.features.to_user(np.zeros(2), problem.offset)[:, None]
    # J is quadratic, so its contours are circles in R·θ. The scale is that of y's whole spread.
    inverse = to_user @ np.linalg.pinv(problem.r)
    radius = np.sqrt(problem.z @ problem.z + problem.unexplained) or 1.0
    angles = np.linspace(0, 2 * np.pi, 120)
    ring = radius * inverse @ np.array([np.cos(angles), np.sin(angles)])
    centre = origin + inverse @ problem.z[:, None]
    low, high = (centre + 1.25 * ring).min(axis=1), (centre + 1.25 * ring).max(axis=1)
    path = origin + to_user @ outcome.run.thetas.T if outcome.run else np.empty((2, 0))
    box = padded((low[0], high[0]), False), padded((low[1], high[1]), False)
    return Valley(fit.coefficients, [centre + size * ring for size in CONTOURS], path, box)
