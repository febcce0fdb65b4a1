"""How often Suggest puts the model that made the data in its top two, and how long it takes.

Run `python -m tests.benchmarks.suggest [points] [noise] [rounds]`. Times are of the processor.
"""

import sys
import time

import numpy as np
from scipy.signal import lfilter
from scipy.special import voigt_profile

from regapp import Dataset
from regapp.fitting.suggest import ranked, suggestions


def _gaussian(x, at, width):
    return np.exp(-(((x - at) / width) ** 2) / 2)


# Curves over x from 0 to 1, written apart from the library. u(low, high) draws a parameter.
SHAPES = {
    "line": lambda x, u: u(-1, 1) + u(0.5, 2) * x,
    "polynomial": lambda x, u: (x - u(0.05, 0.2)) * (x - u(0.4, 0.6)) * (x - u(0.7, 0.95)) + u(0, 1),
    "exponential": lambda x, u: np.exp(-u(3, 8) * x) + u(0.1, 1),
    "exponential2": lambda x, u: np.exp(-u(1.5, 3) * x) + u(0.7, 2) * np.exp(-u(15, 30) * x),
    "exponential2-offset": lambda x, u: np.exp(-u(4, 6) * x) + u(1, 2) * np.exp(-u(30, 45) * x) + u(0.5, 1),
    "exponential-rise": lambda x, u: 1 - np.exp(-u(3, 8) * x),
    "power": lambda x, u: x ** u(1.5, 3),
    "logarithm": lambda x, u: u(1, 5) + np.log(x),
    "michaelis-menten": lambda x, u: x / (u(0.05, 0.3) + x),
    "hill": lambda x, u: 1 / (1 + (u(0.2, 0.4) / x) ** u(2, 4)),
    "logistic4": lambda x, u: u(0.2, 1) + 1 / (1 + (x / u(0.2, 0.4)) ** u(2, 4)),
    "logistic5": lambda x, u: u(0.2, 1) + 1 / (1 + (x / u(0.15, 0.3)) ** u(7, 10)) ** u(0.15, 0.25),
    "logistic": lambda x, u: 1 / (1 + np.exp(-u(8, 15) * (x - u(0.3, 0.6)))),
    "gompertz": lambda x, u: np.exp(-np.exp(-u(5, 10) * (x - u(0.2, 0.5)))),
    "arrhenius": lambda x, u: np.exp(-u(0.5, 2) / x),
    "sine": lambda x, u: np.sin(u(10, 150) * x + u(0, 6)) + u(0, 2),
    "damped-sine": lambda x, u: np.exp(-u(2, 4) * x) * np.sin(u(15, 60) * x + u(0, 6)) + u(0, 2),
    "breakpoint": lambda x, u: u(-1, 0.3) * x + 2 * np.maximum(x - u(0.3, 0.7), 0),
    "gaussian-peaks": lambda x, u: _gaussian(x, u(0.3, 0.4), 0.05) + u(0.4, 1) * _gaussian(x, u(0.55, 0.7), 0.07) + 0.2,
    "lorentzian-peaks": lambda x, u: 1 / (1 + ((x - u(0.3, 0.7)) / u(0.03, 0.08)) ** 2) + 0.1,
    "voigt-peaks": lambda x, u: voigt_profile(x - u(0.4, 0.6), 0.04, 0.03),
}
NOISES = {
    "even": lambda rng, y: rng.normal(size=len(y)),
    "uneven": lambda rng, y: rng.normal(size=len(y)) * (0.3 + 1.2 * (y - y.min()) / np.ptp(y)),
    "correlated": lambda rng, y: lfilter([0.6], [1, -0.8], rng.normal(size=len(y) + 50))[50:],
    "heavy": lambda rng, y: rng.standard_t(3, len(y)) / 1.7,
}


def made_by(name, seed, n=1000, noise="even"):
    """Points about one shape, with noise of 1 to 4 % of its range, in units drawn over many powers of ten."""
    rng = np.random.default_rng([seed, list(SHAPES).index(name)])
    x = np.sort(rng.uniform(0.005, 1, n)) if seed % 2 else np.linspace(0.005, 1, n)
    y = SHAPES[name](x, rng.uniform)
    y = y + rng.uniform(0.01, 0.04) * np.ptp(y) * NOISES[noise](rng, y)
    return Dataset(x * 10 ** rng.uniform(-9, 4), y * 10 ** rng.uniform(-18, 8))


def main(n=1000, noise="even", rounds=3):
    places, firsts, totals = [], [], []
    for seed in range(int(rounds)):
        for name in SHAPES:
            data, found, times, started = made_by(name, seed, int(n), noise), [], [], time.process_time()
            for each in suggestions(data):
                found.append(each)
                times.append(time.process_time() - started)
            names = [each.name for each in ranked(found)]
            places.append(names.index(name) + 1 if name in names else len(names) + 1)
            firsts.append(times[2])
            totals.append(times[-1])
            if places[-1] > 2 or totals[-1] > 2:
                print(f"{name}, seed {seed}: place {places[-1]} after {names[:2]}, {totals[-1]:.1f} s")
    places = np.array(places)
    print(f"first in {np.sum(places == 1)} and in the top two in {np.sum(places <= 2)} of {len(places)}")
    for label, times in (("first three results", firsts), ("all", totals)):
        print(f"{label}: median {np.median(times):.2f} s, longest {max(times):.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
