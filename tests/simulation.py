"""How often bands and intervals hold the truth, by seeded simulation.

`python -m tests.simulation [RUNS [WORD …]]` prints the tables of docs/statistics.md, or their rows with these words.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter
from scipy.special import ndtr

from regapp import Dataset, LocalRegression, Polynomial
from regapp.fitting.loess.model import Loess
from regapp.fitting.model import Model
from regapp.fitting.nonlinear.equation import Equation

LOW, HIGH = 0.5, 10.0
GRID = np.linspace(LOW, HIGH, 39)


def line(x):
    return 1 + 2 * x


def peak(x):
    return 3 * np.exp(-((x - 5) ** 2) / (2 * 0.3**2))


def decay(x):
    return 20 * np.exp(-x / 3)


def even(x):
    return np.full(x.shape, 0.3)


def growing(x):
    return 0.1 * x


def burst(x):
    return 0.1 + 0.5 * np.exp(-((x - 6) ** 2) / 2)


@dataclass(frozen=True)
class Case:
    name: str
    model: Model
    n: int
    truth: Callable = line
    sd: Callable = even
    rho: float = 0.0
    white: float = 0.0
    """The share of the variance that is independent, on top of AR(1) noise."""
    given: str = ""
    """What the fit is told of the noise: "weights", "sd", "1/y²" or nothing."""
    outliers: float = 0.0

    def data(self, random):
        x = np.linspace(LOW, HIGH, self.n)
        shocks = random.normal(size=self.n)
        shocks[1:] *= np.sqrt(1 - self.rho**2)
        errors = np.sqrt(1 - self.white) * lfilter([1], [1, -self.rho], shocks)
        errors += np.sqrt(self.white) * random.normal(size=self.n)
        errors += (random.random(self.n) < self.outliers) * random.choice([-15, 15], self.n)
        y = self.truth(x) + self.sd(x) * errors
        told = {"": {}, "weights": {"weights": self.sd(x) ** -2}, "sd": {"sd": self.sd(x)}, "1/y²": {"weights": y**-2}}
        return Dataset(x, y, **told[self.given])

    def fits(self, runs):
        random = np.random.default_rng(0)
        return (self.model.fit(self.data(random)) for _ in range(runs))


LINE, ROBUST_LINE, LWR = Polynomial(1), Polynomial(1, robust=True), LocalRegression()
CASES = [
    Case("Plain noise, line", LINE, 200),
    Case("Plain noise, LWR with Auto", LWR, 200, np.sin),
    Case("Plain noise, LOESS with Auto", Loess(), 200, np.sin),
    Case("AR(1), line", LINE, 100, rho=0.85),
    Case("AR(1), line", LINE, 1000, rho=0.85),
    Case("AR(1) and white, line", LINE, 200, rho=0.85, white=0.5),
    Case("AR(1) and white, line", LINE, 1000, rho=0.85, white=0.5),
    Case("AR(1), LWR at τ = 0.4", LocalRegression(0.4), 300, np.sin, rho=0.85),
    Case("AR(1), LWR with Auto", LWR, 1000, np.sin, rho=0.85),
    Case("AR(1) and white, LWR at τ = 0.4", LocalRegression(0.4), 1000, np.sin, rho=0.85, white=0.5),
    Case("AR(1) and white, LWR with Auto", LWR, 1000, np.sin, rho=0.85, white=0.5),
    Case("AR(1) and white, LOESS at span 0.4", Loess(0.4), 1000, np.sin, rho=0.85, white=0.5),
    Case("Sharp peak, LWR with Auto", LWR, 200, peak),
    Case("Sharp peak, LOESS with Auto", Loess(), 200, peak),
    Case("σ ∝ x, weights 1/σ², line", LINE, 12, sd=growing, given="weights"),
    Case("σ ∝ x, known σ, line", LINE, 12, sd=growing, given="sd"),
    Case("σ ∝ y, weights 1/y², line", LINE, 24, sd=lambda x: 0.05 * line(x), given="1/y²"),
    Case("σ ∝ x, no weights, line", LINE, 60, sd=growing),
    Case("σ ∝ x, no weights, line", LINE, 200, sd=growing),
    Case("σ ∝ x, no weights, LWR with Auto", LWR, 200, np.sin, growing),
    Case("A burst of noise, line", LINE, 300, sd=burst),
    Case("σ ∝ x and AR(1), line", LINE, 1000, sd=growing, rho=0.85),
    Case("σ ∝ x and AR(1), equation", Equation("a*exp(-x/t) + c"), 500, decay, growing, rho=0.85),
    Case("Robust line", ROBUST_LINE, 20),
    Case("Robust polynomial with Auto", Polynomial(robust=True), 20, lambda x: np.sin(x / 2)),
    Case("Robust LWR with Auto", LocalRegression(robust=True), 20, np.sin),
    Case("Robust line, 5 % outliers", ROBUST_LINE, 100, outliers=0.05),
    Case("Robust line, 5 % outliers, σ ∝ x", ROBUST_LINE, 200, sd=growing, outliers=0.05),
    Case("Robust line, 5 % outliers, AR(1)", ROBUST_LINE, 1000, rho=0.85, outliers=0.05),
]
# Where the bands are known to fall short.
LIMITS = [
    Case("Too few points: AR(1), line", LINE, 40, rho=0.85),
    Case("Too little evidence: AR(1) and white, line", LINE, 100, rho=0.85, white=0.5),
    Case(
        "A curve that follows the noise: AR(1) and white, LWR at τ = 0.03",
        LocalRegression(0.03),
        1000,
        np.sin,
        rho=0.85,
        white=0.5,
    ),
    Case("The wrong formula: polynomial with Auto on a sine", Polynomial(), 50, np.sin),
]


def band_coverage(case, runs):
    """The coverage of the confidence and the prediction band at each x, and how often noise was allowed for."""
    truth, sd = case.truth(GRID), case.sd(GRID)
    curve, points, allowed = [], [], []
    for fit in case.fits(runs):
        band = fit.band(GRID)
        curve.append((band.ci_low <= truth) & (truth <= band.ci_high))
        points.append(np.nan_to_num(ndtr((band.pi_high - truth) / sd) - ndtr((band.pi_low - truth) / sd)))
        allowed.append(fit.allows_for_noise)
    return np.mean(curve, axis=0), np.mean(points, axis=0), np.mean(allowed)


def arch(x):
    return 4 - (x - 5) ** 2 / 8


def wave(x):
    return 2 * np.cos((x - 5) / 1.5)


READING_CASES = [
    Case("Plain noise, parabola", Polynomial(2), 30, arch),
    Case("σ ∝ x, parabola", Polynomial(2), 200, arch, growing),
    Case("AR(1) and white, parabola", Polynomial(2), 1000, arch, rho=0.85, white=0.5),
    Case("Plain noise, LWR with Auto", LWR, 200, wave),
    Case("Plain noise, LOESS at span 0.5", Loess(0.5), 200, wave),
    Case("σ ∝ x, LWR at τ = 0.5", LocalRegression(0.5), 200, wave, growing),
    Case("AR(1) and white, LWR at τ = 0.5", LocalRegression(0.5), 1000, wave, rho=0.85, white=0.5),
]


def reading_coverage(case, runs):
    """For a curve that peaks at 5: the coverage of an area, the slope, the peak's x and y, and an x read from a y."""
    fine = np.linspace(3, 8, 2001)
    area = np.trapezoid(case.truth(fine), fine)
    slope = (case.truth(GRID + 1e-6) - case.truth(GRID - 1e-6)) / 2e-6
    random, unknown, held = np.random.default_rng(1), np.array([2.5]), []
    for fit in case.fits(runs):
        found, band = fit.area(3, 8), fit.slope_band(GRID)
        top = max((each for each in fit.extrema() if each.is_maximum), key=lambda each: each.y.value)
        low, high = fit.solve_intervals((case.truth(unknown) + case.sd(unknown) * random.normal()).item()).T
        held.append(
            [
                found.low <= area <= found.high,
                np.mean((band.low <= slope) & (slope <= band.high)),
                top.x.low <= 5 <= top.x.high,
                top.y.low <= case.truth(5) <= top.y.high,
                np.any((low <= unknown) & (unknown <= high)),
            ]
        )
    return np.mean(held, axis=0)


def main(runs="400", *words):
    def chosen(cases):
        return [case for case in cases if all(word in case.name for word in words)]

    def row(case, *cells):
        print("", case.name, f"{case.n:,}", *cells, "", sep=" | ", flush=True)

    for case in chosen(CASES + LIMITS):
        *bands, allowed = band_coverage(case, int(runs))
        row(case, *(f"{100 * each.mean():.0f} ({100 * each.min():.0f})" for each in bands), f"{100 * allowed:.0f}")
    print()
    for case in chosen(READING_CASES):
        row(case, *(f"{100 * each:.0f}" for each in reading_coverage(case, int(runs))))


if __name__ == "__main__":
    main(*sys.argv[1:])
