"""How well and how fast equations are fitted: python -m tests.benchmarks.equations [--nist FOLDER] [--seeds N]

Times are processor time, so run it with OMP_NUM_THREADS=1.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from scipy.optimize import curve_fit

from regapp import Dataset
from regapp.fitting.nonlinear import Equation, model_named
from tests import nist
from tests.benchmarks.table import SEED
from tests.varied_equations import CASES, trial


def _gaussian(x, height, position, fwhm):
    return height * np.exp(-4 * np.log(2) * ((x - position) / fwhm) ** 2)


# Each model, with the same curve for curve_fit and its true parameters.
LARGE = {
    "michaelis-menten": (lambda x, top, half: top * x / (half + x), [3, 2]),
    "a*exp(-x/t) + c": (lambda x, a, t, c: a * np.exp(-x / t) + c, [3, 2, 1]),
    "logistic4": (lambda x, bottom, top, half, hill: bottom + (top - bottom) / (1 + (half / x) ** hill), [1, 3, 3, 2]),
    "damped-sine": (lambda x, a, k, t, p, c: a * np.exp(-k * x) * np.sin(2 * np.pi * x / t + p) + c, [3, 0.2, 2, 1, 1]),
    "gaussian-peaks": (lambda x, *p: _gaussian(x, *p[:3]) + _gaussian(x, *p[3:6]) + p[6], [3, 4, 1, 2, 6, 1.5, 1]),
}


def timed(work, *arguments):
    started = time.process_time()
    result = work(*arguments)
    return result, time.process_time() - started


def nist_rows(folder):
    solved, times, value_digits, error_digits = 0, [], [], []
    for name in nist.NAMES:
        problem = nist.reference(folder, name)
        fit, seconds = timed(Equation(problem.equation).fit, problem.data)
        solved += fit.solution.rss <= problem.rss * (1 + 1e-8) + 1e-26
        times.append(seconds)
        found = Equation(problem.equation, start=problem.second_start, noise="plain").fit(problem.data).parameters
        value_digits.append(nist.digits({key: each.value for key, each in found.items()}, problem.values))
        if name != "Lanczos1":
            error_digits.append(nist.digits({key: each.se for key, each in found.items()}, problem.errors))
    yield "NIST, no starts", f"{solved} of {len(times)} certified minima; {_spread(times)}"
    yield "NIST, second start", f"at least {min(value_digits):.1f} digits; {min(error_digits):.1f} in the errors"


def varied_rows(seeds):
    good, times = 0, []
    for each in (trial(case, SEED + seed) for case in range(len(CASES)) for seed in range(seeds)):
        fit, seconds = timed(Equation(each.equation).fit, each.data)
        good += fit.solution.rss <= each.rss
        times.append(seconds)
    yield f"{len(CASES)} other equations", f"{good:,} of {len(times):,} as good as the truth; {_spread(times)}"


def large_rows():
    random = np.random.default_rng(SEED)
    for name, (curve, truth) in LARGE.items():
        x, model = random.uniform(0.01, 10, 1_000_000), model_named(name)
        y = curve(x, *truth) + random.normal(0, 0.1, len(x))
        ours = min(timed(lambda m=model, x=x, y=y: m.fit(Dataset(x, y)))[1] for _ in range(3))
        theirs = min(timed(curve_fit, curve, x, y, 1.05 * np.array(truth))[1] for _ in range(3))
        yield f"1M points, `{name}`", f"{1000 * ours:.0f} ms, {theirs / ours:.1f}× as fast as curve_fit"
        fit, times = model.fit(Dataset(x[:10_000], y[:10_000])), []
        for _ in range(30):
            y[0] += 0.2
            fit, seconds = timed(model.follow, Dataset(x[:10_000], y[:10_000]), fit)
            times.append(seconds)
        yield f"Dragging one of 10,000 points, `{name}`", _spread(times)


def plate_rows():
    random, dose = np.random.default_rng(SEED), np.geomspace(0.01, 100, 100)
    curve = LARGE["logistic4"][0]
    wells = [curve(dose, 0, 2, *random.uniform([0.1, 0.7], [10, 2])) + random.normal(0, 0.05, 100) for _ in range(96)]
    fits, fitting = timed(lambda: [Equation("logistic4").fit(Dataset(dose, y)) for y in wells])
    _, rest = timed(lambda: [(fit.parameters, fit.derived, fit.notes, fit.statistics) for fit in fits])
    yield "96 series of 100 points, `logistic4`", f"{fitting:.2f} s, and {rest:.2f} s for intervals and notes"


def _spread(times):
    return f"median {1000 * np.median(times):.1f} ms, slowest {1000 * max(times):.1f} ms"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nist", type=Path, help="the folder that holds nist-nonlinear/*.dat")
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    print("| What | Result |\n| --- | --- |")
    for rows in (
        nist_rows(options.nist) if options.nist else (),
        varied_rows(options.seeds),
        large_rows(),
        plate_rows(),
    ):
        for what, result in rows:
            print(f"| {what} | {result} |", flush=True)
