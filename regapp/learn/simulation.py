"""Samples from a known curve, and how a model's fits to many of them scatter about it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regapp.arrays import Floats
from regapp.data import notation
from regapp.data.dataset import LARGEST, Dataset
from regapp.errors import FitError
from regapp.expression.parsing import canonical, evaluate, parsed
from regapp.fitting.model import Model
from regapp.fitting.settings import AUTO, Kind, Setting, require_whole
from regapp.progress import checkpoint

MOST_POINTS = 1_000_000
# Enough for a variance to within about a quarter, and few enough to refit while a slider moves.
SAMPLES = 60
MOST_POINTS_FOR_MANY = 5000
GRID_POINTS = 201
MOST_SWEPT_VALUES = 16


@dataclass(frozen=True)
class Simulation:
    """`count` evenly spaced x from `low` to `high`, with y = `curve` plus normal noise of SD `noise`.

    `outliers` of the points are thrown far below the curve.
    """

    curve: str = "sin(2*pi*x)"
    low: float = 0.0
    high: float = 1.0
    count: int = 20
    noise: float = 0.25
    outliers: int = 0
    seed: int = 0

    def __post_init__(self) -> None:
        require_whole("The number of points", self.count, 2, MOST_POINTS)
        require_whole("The number of outliers", self.outliers, 0, MOST_POINTS)
        require_whole("The seed", self.seed, 0, 2**63)
        if not -LARGEST < self.low < self.high < LARGEST:
            raise FitError("The range of x must run from a smaller number to a larger one.")
        if not 0 <= self.noise < LARGEST:
            raise FitError("The noise is a standard deviation, from 0 up to 1e100.")
        canonical(self.curve, ["x"])

    def truth(self, x: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(evaluate(parsed(canonical(self.curve, ["x"])), [x]) + np.zeros(len(x)))

    def grid(self) -> Floats:
        return np.linspace(self.low, self.high, GRID_POINTS)

    def sample(self) -> tuple[Floats, Floats]:
        return next(self._samples(np.random.default_rng(self.seed)))

    def many_samples(self) -> list[Dataset]:
        """The same for any seed, so that New Sample leaves the bias and variance still."""
        if self.count > MOST_POINTS_FOR_MANY:
            raise FitError(f"Many Samples takes up to {MOST_POINTS_FOR_MANY:,} points in each.")
        samples = self._samples(np.random.default_rng(0))
        return [Dataset(*next(samples)) for _ in range(SAMPLES)]

    def _samples(self, random: np.random.Generator) -> Iterator[tuple[Floats, Floats]]:
        """In pairs with opposite noise, so that the mean of a linear method's fits holds no noise at all."""
        x = np.linspace(self.low, self.high, self.count)
        truth = self.truth(x)
        if (undefined := ~(np.abs(truth) < LARGEST)).any():
            raise FitError(f"{self.curve} is undefined or too large at x = {notation.number(x[undefined][0])}.")
        outliers = min(self.outliers, self.count // 2)
        while True:
            noise, throws = random.normal(0, self.noise, self.count), np.zeros(self.count)
            # All on one side of the range, where they tilt a line most plainly.
            thrown = self.count - 1 - random.choice(self.count // 2, outliers, replace=False)
            throws[thrown] = np.ptp(truth + noise) * random.uniform(0.5, 0.9, outliers)
            yield x, truth + noise - throws
            yield x, truth - noise - throws


@dataclass(frozen=True, eq=False)
class Fan:
    """A model's fits to many samples, a row each. Bias² and variance are means over x."""

    x: Floats
    truth: Floats
    curves: Floats

    @property
    def mean(self) -> Floats:
        return np.asarray(self.curves.mean(axis=0))

    @property
    def squared_bias(self) -> float:
        return float(np.mean((self.mean - self.truth) ** 2))

    @property
    def variance(self) -> float:
        return float(self.curves.var(axis=0).mean())


def fan_of(simulation: Simulation, samples: Sequence[Dataset], model: Model[Any]) -> Fan:
    x, curves = simulation.grid(), []
    for index, sample in enumerate(samples):
        checkpoint(index / len(samples))
        curves.append(model.fit(sample).predict(x))
    return Fan(x, simulation.truth(x), np.array(curves))


@dataclass(frozen=True, eq=False)
class Tradeoff:
    """Bias² and variance at each value of a setting."""

    setting: Setting
    values: Floats
    squared_bias: Floats
    variance: Floats


def tradeoff_of(simulation: Simulation, samples: Sequence[Dataset], model: Model[Any], setting: Setting) -> Tradeoff:
    """Over the values that Auto would try, or an even selection of them."""
    values = model.with_setting(setting, AUTO).validate(samples[0]).values.tolist()
    if setting.kind is Kind.WHOLE:
        values = [int(value) for value in values[:MOST_SWEPT_VALUES]]
    else:
        values = values[:: math.ceil(len(values) / MOST_SWEPT_VALUES)]
    rows = []
    for value in values:
        try:
            fan = fan_of(simulation, samples, model.with_setting(setting, value))
        except FitError:
            continue
        rows.append((value, fan.squared_bias, fan.variance))
    return Tradeoff(setting, *np.array(rows).reshape(-1, 3).T)
