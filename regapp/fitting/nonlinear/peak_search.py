"""Finds peaks one at a time, and says how many the points support."""

import math
from dataclasses import dataclass, replace

import numpy as np

from regapp.arrays import Floats
from regapp.data.block import Points
from regapp.fitting.nonlinear.marquardt import minimise
from regapp.fitting.nonlinear.peak_curve import BASELINES, one_peak, peak_bounds, peak_curve
from regapp.fitting.nonlinear.problem import Problem
from regapp.fitting.nonlinear.samples import summary_of
from regapp.fitting.settings import AUTO

MOST_PEAKS = 20
SEARCHED_POINTS = 1400
# Up to so many peaks, one may be standing in for the baseline, so each baseline gets a search of its own.
FEW_PEAKS = 3
# Of peaks and dips, the search gives up one once its sum of squares is so many times the other's.
HOPELESS = 2.5
# Auto gives up after so many peaks in a row that gain too little.
PATIENCE = 2
# While many peaks are missing they pass for correlated noise, so one that removes this share counts as a gain too.
PROMISING = 0.12
# The noise's local size is a mean over so many points.
NEIGHBOURS = 31
# Noise below this share of y's range is taken as that large, so that exact points have an end of peaks too.
LEAST_NOISE = 1e-6


@dataclass(frozen=True, eq=False)
class Rung:
    """The best fit found for one count and baseline. `peaks` has a row of parameters for each."""

    baseline: str
    peaks: Floats
    residuals: Floats
    outside: int = 0
    """How many of the peaks have their summits beyond the points."""

    @property
    def rss(self) -> float:
        return float(self.residuals @ self.residuals)


class PeakSearch:
    """The fits with 1, 2, 3, … peaks to a summary of the points. Each starts from the one before."""

    def __init__(self, points: Points, shape: str, baseline: str) -> None:
        self.points = summary_of(points._replace(sd_x=None), SEARCHED_POINTS)
        self.x = self.points.inputs[0]
        self.shape = shape
        self.size = len(one_peak(self.shape).parameters)
        self.baselines = ("constant", "linear", "quadratic") if baseline == AUTO else (baseline,)
        self._least_variance = (LEAST_NOISE * (np.ptp(self.points.y) or 1.0)) ** 2 * self.points.each_weight
        self._rungs: dict[int, dict[int, list[Rung]]] = {}

    def rungs(self, count: int) -> list[Rung]:
        """The fit with so many peaks on each of the baselines."""
        both = self._either_way(count)
        # Peaks are far more usual than dips, which must be better by more than chance.
        return both[min(both, key=lambda sign: _least_rss(both[sign]) * (1 - 4 * sign / (len(self.x) + 8)))]

    def _either_way(self, count: int) -> dict[int, list[Rung]]:
        """By the sign of the heights. Peaks all point one way, or pairs of them could cancel to fit anything."""
        if count not in self._rungs:
            if count == 1:
                both = {sign: self._first(sign) for sign in (1, -1)}
            else:
                both = {sign: self._next(rungs, sign) for sign, rungs in self._either_way(count - 1).items()}
            least = min(map(_least_rss, both.values()))
            self._rungs[count] = {sign: rungs for sign, rungs in both.items() if _least_rss(rungs) <= HOPELESS * least}
        return self._rungs[count]

    def _next(self, rungs: list[Rung], sign: int) -> list[Rung]:
        if len(rungs[0].peaks) < FEW_PEAKS:
            return self._fitted(np.array([start for rung in rungs[::2] for start in self._starts(rung, sign)]), sign)
        before = self._chosen(rungs)
        return self._fitted(
            self._fitted_on(before.baseline, np.array(self._starts(before, sign)), sign).peaks[None], sign
        )

    def best(self, count: int) -> Rung:
        """The fit with so many peaks, on the simplest baseline that does as well as any."""
        return self._chosen(self.rungs(count))

    def supported(self) -> tuple[int, dict[int, Rung]]:
        """The count beyond which another peak gains no more than noise would give it, and the fits that were tried."""
        most = min(MOST_PEAKS, max(1, (len(np.unique(self.x)) - 4) // (self.size + 1)))
        tried, fruitless = {1: self.best(1)}, 0
        while len(tried) < most and fruitless < PATIENCE:
            last, rung = tried[len(tried)], self.best(len(tried) + 1)
            variance = self._local_variance(rung.residuals)
            is_fruitful = _score(rung, variance) < _score(last, variance) or rung.rss < (1 - PROMISING) * last.rss
            fruitless = 0 if is_fruitful and last.rss > self._least_variance.sum() else fruitless + 1
            tried[len(tried) + 1] = rung
        return len(self._chosen(list(tried.values())).peaks), tried

    def refined(self, seeds: Floats) -> Rung:
        """The fit from these peaks, on the simplest baseline that does as well as any."""
        starts = np.nan_to_num(seeds, nan=0.5)[None]
        problem = self._problem(self.shape, len(seeds), self.baselines[0], 0)
        heights = problem.project(padded(starts, problem)).theta[0, : seeds.size : self.size]
        # Only a seed that clearly points the other way frees the heights' signs.
        sign = np.sign(heights[np.argmax(np.abs(heights))])
        rungs = self._fitted(starts, sign if (sign * heights > -0.3 * np.abs(heights).max()).all() else 0)
        # A click is rough. If the search has a peak under each seed, those may be the ones meant.
        found = self.best(len(seeds))
        matched = found.peaks[np.argsort(found.peaks[:, 1])][np.argsort(np.argsort(seeds[:, 1]))]
        if (np.abs(matched[:, 1] - seeds[:, 1]) < np.maximum(matched[:, 2], seeds[:, 2])).all():
            rungs.append(replace(found, peaks=matched))
        return self._chosen(rungs)

    def _chosen(self, rungs: list[Rung]) -> Rung:
        variance = self._local_variance(min(rungs, key=lambda rung: rung.rss).residuals)
        return min(rungs, key=lambda rung: _score(rung, variance))

    def _local_variance(self, residuals: Floats) -> Floats:
        """From differences between neighbours, which peaks not yet found hardly touch. Counts are noisier on a peak."""
        rough = np.pad(np.diff(residuals) ** 2 / 2, (0, 1), mode="edge") if len(residuals) > 1 else residuals**2
        window = np.ones(min(NEIGHBOURS, len(rough)))
        local = np.convolve(rough, window, "same") / np.convolve(np.ones(len(rough)), window, "same")
        return np.asarray(np.maximum(np.maximum(local, np.median(local)), self._least_variance))

    def _first(self, sign: float) -> list[Rung]:
        level = 0 if self.baselines == ("none",) else np.quantile(self.points.y, 0.5 - 0.3 * sign)
        flat = Rung("none", np.empty((0, self.size)), (self.points.y - level) * np.sqrt(self.points.each_weight))
        return self._fitted(np.array(self._additions(flat, sign)), sign)

    def _starts(self, rung: Rung, sign: float) -> list[Floats]:
        """With a new peak where the residuals show one, or with a peak that fits badly split in two."""
        starts = self._additions(rung, sign)[:3]
        position, fwhm = rung.peaks[:, 1:3].T
        is_near = np.abs(self.x - position[:, None]) < fwhm[:, None]
        running = np.convolve(rung.residuals, np.ones(min(5, len(self.x))), "same")
        for index in np.argsort(-(is_near @ running**2) / np.sqrt(is_near.sum(axis=1) + 1), kind="stable")[:2]:
            for apart, widths in ((0.25, (0.7, 0.7)), (0.02, (0.6, 1.6))):
                halves = np.tile(rung.peaks[index], (2, 1))
                halves[:, 1] += apart * fwhm[index] * np.array([-1, 1])
                halves[:, 2] *= widths
                starts.append(np.vstack([np.delete(rung.peaks, index, axis=0), halves]))
        return starts

    def _additions(self, rung: Rung, sign: float) -> list[Floats]:
        """With a new peak over each of the runs of points whose residuals stand out most, the likeliest first."""
        root_weights, n = np.sqrt(self.points.each_weight), len(self.x)
        sums, weights = (
            np.cumsum(np.append(0, each)) for each in (sign * rung.residuals * root_weights, root_weights**2)
        )
        runs = []
        for length in np.unique(np.geomspace(min(2, n), max(n / 2, 1), 10).astype(int)).tolist():
            strength = (sums[length:] - sums[:-length]) / np.sqrt(
                np.maximum(weights[length:] - weights[:-length], 1e-300)
            )
            for _ in range(2):
                first = int(np.argmax(strength))
                runs.append((float(strength[first]), self.x[first], self.x[first + length - 1]))
                strength[max(first - length, 0) : first + length] = -np.inf
        kept: list[tuple[float, float]] = []
        for _, start, stop in sorted(runs, reverse=True):
            centre, width = (start + stop) / 2, stop - start
            if not any(abs(centre - at) <= wide and wide / 3 <= width <= 3 * wide for at, wide in kept):
                kept.append((centre, width))
        return [np.vstack([rung.peaks, [sign, centre, width, 0.5][: self.size]]) for centre, width in kept[:5]]

    def _fitted(self, starts: Floats, sign: float) -> list[Rung]:
        return [self._fitted_on(baseline, starts, sign) for baseline in self.baselines]

    def _fitted_on(self, baseline: str, starts: Floats, sign: float) -> Rung:
        """The best fit from these sets of peaks."""
        count = starts.shape[1]
        problem = self._problem(self.shape, count, baseline, sign)
        theta, tolerance = padded(starts, problem), 0.05 / problem.n
        # The true Voigt profile costs ten times as much as its likeness, which will do to choose among the starts.
        rough = self._problem("pseudo-voigt", count, baseline, sign) if self.shape == "voigt" else problem
        few = count <= FEW_PEAKS
        if len(theta) > 1 or few:
            theta = theta[np.argsort(rough.project(theta).rss, kind="stable")[: 8 if few else 5]]
            # Short first steps keep each peak near where it was put.
            found = minimise(rough, theta, 6, tolerance, damping=0.3)
            theta = found.theta[np.argsort(found.rss, kind="stable")[: 2 if few else 1]]
        fitted = problem.project(minimise(problem, theta, 25, tolerance).theta)
        best = np.argmin(fitted.rss)
        peaks = fitted.theta[best, : count * self.size].reshape(count, -1)
        outside = (peaks[:, 1] < self.x[0]) | (peaks[:, 1] > self.x[-1])
        return Rung(baseline, peaks, fitted.residuals[best], int(outside.sum()))

    def _problem(self, shape: str, count: int, baseline: str, sign: float) -> Problem:
        bounds = [*peak_bounds(shape, self.x, sign).tolist() * count, *[(-np.inf, np.inf)] * len(BASELINES[baseline])]
        low, high = np.array(bounds).T
        return Problem(peak_curve(shape, count, baseline, float(self.x[0])), self.points, low, high)


def _score(rung: Rung, variance: Floats) -> float:
    """BIC under noise that follows AR(1), with a little more for each peak, since it could have been anywhere."""
    scaled, n = rung.residuals / np.sqrt(variance), len(variance)
    correlation = np.clip(scaled[1:] @ scaled[:-1] / (scaled @ scaled or 1), 0, 1)
    # Far below `variance` lie only the rounding errors of exact points.
    innovation = max(float(np.mean((scaled[1:] - correlation * scaled[:-1]) ** 2)), 0.1)
    # The flank of a peak beyond the points is more likely a sloping baseline, so such a peak counts twice.
    parameters = rung.peaks.size + len(BASELINES[rung.baseline]) + len(rung.peaks[0]) * rung.outside
    few_points = n / max(n - parameters, 1)
    return n * math.log(innovation) + (parameters * math.log(n) + 4 * len(rung.peaks)) * few_points


def padded(peaks: Floats, problem: Problem) -> Floats:
    """Sets of peaks as rows of all the problem's parameters."""
    flat = peaks.reshape(len(peaks), -1)
    return np.pad(flat, ((0, 0), (0, len(problem.low) - flat.shape[1])))


def _least_rss(rungs: list[Rung]) -> float:
    return min(rung.rss for rung in rungs)
