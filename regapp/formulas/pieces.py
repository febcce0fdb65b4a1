"""A curve with no single equation, as cubic pieces."""

from dataclasses import dataclass

import numpy as np

from regapp.arrays import Floats, Ints
from regapp.errors import FitError
from regapp.fitting.fit import Fit
from regapp.formulas.closed import largest_share, y_scale

TOLERANCE = 1e-6
# A curve with a kink at every point, as LOESS has, gets as near as the limit on pieces allows.
LOOSEST = 1e-4
MOST_PIECES = 20_000
# A piece is fitted at the first four of these shares of its width, and tested at the rest.
NODES = np.array([0.04, 0.31, 0.69, 0.96, 0, 0.15, 0.4, 0.5, 0.6, 0.85, 0.9999])


@dataclass(frozen=True, eq=False)
class Pieces:
    """From breaks[k] up to breaks[k + 1], Σⱼ coefficients[k, j]·tʲ, with t running from 0 to 1."""

    breaks: Floats
    coefficients: Floats

    def values(self, x: Floats) -> Floats:
        piece = self.index(x)
        t = (x - self.breaks[piece]) / np.diff(self.breaks)[piece]
        return np.asarray(np.polynomial.polynomial.polyval(t, self.coefficients[piece].T, tensor=False))

    def index(self, x: Floats) -> Ints:
        return np.clip(np.searchsorted(self.breaks, x, side="right") - 1, 0, len(self.coefficients) - 1)


def pieces_of(fit: Fit, digits: int) -> tuple[Pieces, float]:
    """The pieces, with numbers of `digits` digits, and their largest difference from the fit."""
    if len(fit.data.names) > 1:
        raise FitError("In several inputs, this model has no formula. Export a table of its values instead.")
    low, high = fit.extents[0].tolist()
    if low == high:
        raise FitError("A formula for this fit needs at least 2 distinct x values.")
    # With a tiny τ, the curve turns sharply at each point and halfway to its neighbours.
    x = np.unique(fit.data.sample(MOST_PIECES).inputs[0])
    probes = np.unique(np.concatenate([fit.landmarks(), x, (x[1:] * 0.501 + x[:-1] * 0.499)]))
    truth, scale = fit.predict(probes), y_scale(fit)

    known = fit.breaks()
    breaks = _short(np.array([low, high]) if known is None else known, digits)
    breaks[[0, -1]] = _outward(low, -1, digits), _outward(high, 1, digits)
    breaks = np.unique(breaks)
    tolerance = TOLERANCE
    while True:
        starts, widths = breaks[:-1, None], np.diff(breaks)[:, None]
        at = starts + widths * NODES
        y = fit.predict(at)
        t = (at - starts) / widths
        coefficients = np.linalg.pinv(t[:, :4, None] ** np.arange(4)) @ (y[:, :4] - y[:, :1])[:, :, None]
        coefficients[:, 0, 0] += y[:, 0]
        pieces = Pieces(breaks, _short(coefficients[:, :, 0], digits))
        tested, expected = np.concatenate([probes, at.ravel()]), np.concatenate([truth, y.ravel()])
        values = pieces.values(tested)
        # Half the tolerance leaves room for what lies between the tested points.
        allowed = np.maximum(tolerance / 2 * scale, 20 * 10.0 ** -min(digits, 15) * np.abs(expected))
        failing = np.unique(pieces.index(tested[np.abs(values - expected) > allowed]))
        finer = np.union1d(breaks, _short((breaks[failing] + breaks[failing + 1]) / 2, min(digits, 15)))
        if len(finer) == len(breaks):
            return pieces, largest_share(values, expected, scale)
        if len(finer) > MOST_PIECES and tolerance < LOOSEST / 2:
            tolerance *= 10
            continue
        if len(finer) > MOST_PIECES:
            raise FitError(
                f"This curve needs more than the limit of {MOST_PIECES:,} cubic pieces. "
                "Use a smoother curve, or export a table of its values."
            )
        breaks = finer


def _short(values: Floats, digits: int) -> Floats:
    return np.array([float(f"{value:.{digits}g}") for value in values.ravel().tolist()]).reshape(values.shape)


def _outward(end: float, direction: int, digits: int) -> float:
    """The nearest short number that keeps `end` inside the range."""
    short = float(f"{end:.{digits}g}")
    if (short - end) * direction >= 0:
        return short
    return float(f"{end + direction * abs(end) * 10.0 ** (1 - digits):.{digits}g}")
