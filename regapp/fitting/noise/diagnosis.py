"""Looks at a fit's residuals, and departs from the textbook's noise where they clearly call for it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regapp.arrays import Floats
from regapp.data.block import PointBlock
from regapp.data.dataset import Dataset
from regapp.fitting.noise.correlation import LEAST_POINTS, Correlation, estimate_correlation
from regapp.fitting.noise.noise import Noise
from regapp.fitting.noise.profile import Profile
from regapp.fitting.noise.unevenness import Unevenness, estimate_unevenness, is_uneven

# The noise's size along the curve is judged from about this many points.
SAMPLE = 4000
# A point that the curve all but passes through says nothing of the noise.
LEAST_SLACK = 0.2
# Residuals below this share of y's range, or this many steps of its last digit, are rounding.
ROUNDING, ROUNDING_STEPS = 1e-9, 100
# In standard deviations: larger residuals are cut back, so that two wild neighbours are no evidence.
CLIP = 4.0
# A smaller ratio of the largest standard deviation to the least moves no band by enough to matter.
LEAST_UNEVENNESS = 1.2
# Residuals that count as fewer points than this are a few long swings, as a wrong model leaves.
SUSPICIOUSLY_FEW = 5


@dataclass(frozen=True)
class Residuals:
    """A curve and the points that it was fitted to, under their weights before any robust reweighting."""

    data: Dataset
    is_series: bool
    values: Callable[[Sequence[Floats]], Floats]
    values_and_variance: Callable[[Sequence[Floats]], tuple[Floats, Floats]]
    residual_df: float
    effective_df: float
    is_smoother: bool
    has_outliers: bool
    most_queries: float


def diagnose(noise: Noise, residuals: Residuals) -> Noise:
    """The textbook's `noise`, with the correlation and unevenness for which there is clear evidence."""
    data = residuals.data
    inputs, y, squares = _sampled_squares(residuals)
    rounding = max(ROUNDING * data.y_span, ROUNDING_STEPS * np.spacing(np.abs(data.extents[-1]).max()))
    if len(y) < LEAST_POINTS * 0.8 or not rounding**2 * data.weight / data.n < squares.mean() < math.inf:
        return noise

    series = _series(residuals)
    correlation = _correlation(residuals, series, None)
    if not data.has_known_sd and (uneven := _unevenness(residuals, inputs, y, squares, correlation)):
        relative = uneven.variance.at(inputs, y)
        sd = math.sqrt(relative.mean())
        noise = replace(
            noise,
            sd=sd * max(noise.sd / noise.scatter, 1),
            scatter=sd,
            freedom=min(noise.freedom, 1.5 * uneven.freedom),
            scatter_freedom=min(noise.scatter_freedom, uneven.freedom),
            unevenness=uneven.variance.times(sd**-2),
            notes=(_unevenness_note(relative, data),),
        )
        # Either alone misleads: a loud stretch sways the raw residuals, and the curve's error a quiet one.
        correlation = correlation and _correlation(residuals, series, noise.unevenness)
    if correlation:
        noise = _with_correlation(noise, correlation, data)
    return noise


def _unevenness(
    residuals: Residuals, inputs: Sequence[Floats], y: Floats, squares: Floats, correlation: Correlation | None
) -> Unevenness | None:
    inflation = 1.0
    if correlation:
        step = max(1, residuals.data.n // len(y))
        inflation = replace(correlation, rho=correlation.rho**step).inflation_of_squares()
    if not is_uneven(inputs, y, squares, inflation):
        return None
    uneven = estimate_unevenness(inputs, y, squares, inflation, residuals.has_outliers)
    return uneven if np.ptp(uneven.variance.logs) > 2 * math.log(LEAST_UNEVENNESS) else None


def _sampled_squares(residuals: Residuals) -> tuple[list[Floats], Floats, Floats]:
    """Some points' inputs, the curve there, and their squared residuals, raised by what the curve took of each."""
    data = residuals.data
    points = data.sample(int(min(SAMPLE, max(residuals.most_queries, 2 * LEAST_POINTS))))
    y, variance = residuals.values_and_variance(points.inputs)
    with np.errstate(all="ignore"):
        leverage = points.each_weight * variance
        # A smoother takes more than this from a residual. The total is known, and gives the factor.
        slack = 1 - leverage * (1 - residuals.residual_df / data.n) / (leverage.mean() or 1)
        kept = slack > LEAST_SLACK
        squares = points.each_weight * (points.y - y) ** 2 / slack
    return [x[kept] for x in points.inputs], y[kept], squares[kept]


def _series(residuals: Residuals) -> tuple[PointBlock, Floats] | None:
    """The largest block of rows and the curve at each, if they are in order."""
    block = max(residuals.data.blocks, key=lambda each: each.n)
    if block.n > 10 * residuals.most_queries or not residuals.is_series:
        return None
    return block, np.concatenate([residuals.values(piece.inputs) for piece in block.pieces(1 << 17)])


def _correlation(
    residuals: Residuals, series: tuple[PointBlock, Floats] | None, unevenness: Profile | None
) -> Correlation | None:
    """Its `variance` is relative to the textbook's estimate."""
    if series is None:
        return None
    block, curve = series
    misses, start = np.empty(block.n), 0
    for piece in block.pieces():
        rows = slice(start, start + len(piece.y))
        misses[rows], start = piece.y - curve[rows], rows.stop
        if piece.weights is not None:
            misses[rows] *= np.sqrt(piece.weights)
        if unevenness:
            misses[rows] /= np.sqrt(unevenness.at(piece.inputs, curve[rows]))
    sizes = np.abs(misses[:: 1 + block.n // SAMPLE])
    # Nine in ten normal errors lie within 1.645 standard deviations.
    limit = CLIP * (np.quantile(sizes, 0.9) / 1.645 or sizes.max())
    if residuals.has_outliers:
        misses[np.abs(misses) > min(limit, CLIP * np.median(sizes) / 0.6745 or limit)] = 0
    np.clip(misses, -limit, limit, out=misses)
    correlation = estimate_correlation(misses, residuals.effective_df, is_smoother=residuals.is_smoother)
    if correlation is None:
        return None
    textbook = misses @ misses / block.n * residuals.data.n / residuals.residual_df
    return replace(correlation, variance=correlation.variance / float(textbook))


def _with_correlation(noise: Noise, correlation: Correlation, data: Dataset) -> Noise:
    independent = max(1.0, data.n / float(correlation.inflation(data.n)))
    note = f"Neighbouring errors are correlated: these {data.n:,} points count as about {_rounded(independent)}."
    if independent < SUSPICIOUSLY_FEW:
        note += " The model may be missing a pattern."
    noise = replace(
        noise, freedom=min(noise.freedom, correlation.freedom), correlation=correlation, notes=(note, *noise.notes)
    )
    if data.has_known_sd:
        return noise
    factor = math.sqrt(correlation.variance)
    scatter_freedom = min(noise.scatter_freedom, max(data.n / correlation.inflation_of_squares(), noise.freedom))
    return replace(noise, sd=noise.sd * factor, scatter=noise.scatter * factor, scatter_freedom=scatter_freedom)


def _unevenness_note(variance: Floats, data: Dataset) -> str:
    low, high = np.sqrt(np.quantile(variance, [0.05, 0.95]))
    beyond = ", beyond what the weights say" if data.weighted else ""
    ratio = f"{high / low:.1f}" if high < 3 * low else _rounded(high / low)
    return f"The noise is uneven{beyond}: errors and bands allow for about {ratio} times as much in some places."


def _rounded(value: float) -> str:
    """To a whole number with at most two significant digits."""
    return f"{float(f'{value:.2g}'):,.0f}"
