"""Seeded simulations of Auto's choices. `python -m tests.fitting.auto_simulation` prints the tables of docs/auto.md."""

import sys
from dataclasses import replace

import numpy as np
from scipy.signal import lfilter

from regapp import Dataset, Fourier, Gaussians, LocalRegression, Polynomial, Sigmoids, Spline
from regapp.fitting.loess import Loess

MODELS = {
    "Polynomial": Polynomial(),
    "Splines": Spline(),
    "Bumps": Gaussians(),
    "Sigmoids": Sigmoids(),
    "Fourier": Fourier(),
    "LWR": LocalRegression(),
    "LOESS": Loess(),
}
SHAPES = {
    "line": lambda t: 2 * t,
    "sine": lambda t: np.sin(3 * np.pi * t),
    "decay": lambda t: 3 * np.exp(-5 * t),
    "peak": lambda t: 3 * np.exp(-(((t - 0.5) / 0.03) ** 2) / 2),
    "daily cycle": lambda t: 2 * t + np.sin(2 * np.pi * np.arange(len(t)) / 24),
    "fast signal": lambda t: np.sin(2 * np.pi * np.arange(len(t)) / 10),
    "steps": lambda t: np.floor(4.99 * t) % 2 * 2,
}
DESIGNS = ("twofold dilutions", "near-replicates", "threefold dilutions", "even levels", "no replicates")


def assay(design, random):
    """A saturating response at 5 to 10 levels. Replicates share most of their error, as a well's duplicates do."""
    count, repeats = random.integers(5, 11), 1 if design == "no replicates" else random.integers(2, 5)
    levels = (3.0 if design == "threefold dilutions" else 2.0) ** -np.arange(count)
    if design == "even levels":
        levels = np.linspace(0, 1, count)
    x = np.repeat(levels, repeats)
    if design == "near-replicates":
        x = x * (1 + random.normal(0, 0.005, len(x)))
    half, hill = random.uniform(0.1, 0.5), random.uniform(1, 2)
    noise = np.repeat(random.normal(0, 0.015, count), repeats) + random.normal(0, 0.005, len(x))
    return x, x**hill / (half**hill + x**hill) + noise


def stray(fit, x, y):
    """The curve's greatest distance from the line that joins the mean y at each x, over y's range."""
    levels, level = np.unique(x, return_inverse=True)
    grid = np.union1d(np.linspace(levels[0], levels[-1], 400), levels)
    joined = np.interp(grid, levels, np.bincount(level, y) / np.bincount(level))
    return np.abs(fit.predict(grid) - joined).max() / np.ptp(y)


def worst_stray(model, design, runs, seed=0):
    random = np.random.default_rng(seed)
    return max(stray(model.fit(Dataset(x, y)), x, y) for x, y in (assay(design, random) for _ in range(runs)))


def chosen_degrees(degree, n, runs, seed=0):
    """On a line or parabola, with skewed x and noise that grows with x, as house prices have."""
    random, chosen = np.random.default_rng(seed), []
    for _ in range(runs):
        x = random.lognormal(0, 0.35, n)
        y = 2 * x + (degree == 2) * 4 * (x - 1) ** 2 + random.normal(0, 0.3, n) * np.sqrt(x)
        chosen.append(Polynomial().fit(Dataset(x, y)).model.degree)
    return np.array(chosen)


def log(shape, n, rho, white, random):
    """Even x, the true curve, and y with AR(1) noise of standard deviation 0.3 and `white` times as much on top."""
    t = np.linspace(0, 1, n)
    drift = lfilter([np.sqrt(1 - rho**2)], [1, -rho], random.normal(size=n + 300))[300:]
    truth = SHAPES[shape](t)
    return 1.7e9 + 60.0 * np.arange(n), truth, truth + 0.3 * (drift + white * random.normal(size=n))


def error_ratio(model, shape, n, rho, white, runs, seed=0):
    """Auto's mean RMS error against the true curve, over that of the value which is best in each run."""
    random, errors = np.random.default_rng(seed), []
    for _ in range(runs):
        x, truth, y = log(shape, n, rho, white, random)
        data = Dataset(x, y)
        validation = model.validate(data)
        fits = (model.with_tuning(value).fit(data) for value in validation.values)
        each = np.array([np.sqrt(np.mean((fit.predict(x) - truth) ** 2)) for fit in fits])
        errors.append((each[validation.values == validation.best][0], np.nanmin(each)))
    chosen, best = np.mean(errors, axis=0)
    return chosen / best


def share_at_minimum(shape, n, runs, seed=0):
    """How often τ is at the leave-one-out minimum under independent noise, with x even and random in turn."""
    random, count = np.random.default_rng(seed), 0
    for run in range(runs):
        t = np.sort(random.uniform(0, 1, n)) if run % 2 and shape in ("line", "sine", "decay", "peak") else None
        t = np.linspace(0, 1, n) if t is None else t
        validation = LocalRegression().validate(Dataset(t, SHAPES[shape](t) + random.normal(0, 0.3, n)))
        count += validation.loo_rmse[validation.values == validation.best][0] <= 1.003 * np.nanmin(validation.loo_rmse)
    return count / runs


def share_following(model, shape, n, runs, seed=0):
    """How often a robust fit goes over a quarter of the way to an end point that is 20 to 500 σ out."""
    random, count = np.random.default_rng(seed), 0
    for run in range(runs):
        t = np.linspace(0, 1, n) if run % 2 else np.sort(random.uniform(0, 1, n))
        truth, end = SHAPES[shape](t), random.choice([0, -1])
        y = truth + random.normal(0, 0.1, n)
        jump = random.choice([-2, 2]) * 25 ** random.uniform()
        y[end] += jump
        fit = replace(model, robust=True).fit(Dataset(t, y))
        count += (fit.predict(t[end]) - truth[end]) / jump > 0.25
    return count / runs


def _table(title, columns, rows, cell):
    print(f"\n| {title} | " + " | ".join(map(str, columns)) + " |\n" + "| --- " * (len(columns) + 1) + "|")
    for row in rows:
        print(f"| {row} | " + " | ".join(cell(row, column) for column in columns) + " |", flush=True)


def replicates(runs=30):
    _table("Design", MODELS, DESIGNS, lambda design, name: f"{worst_stray(MODELS[name], design, runs):.2f}")


def luck(runs=200):
    truths = {"line": 1, "parabola": 2}

    def cell(truth, n):
        chosen = chosen_degrees(truths[truth], n, runs)
        return f"{np.mean(chosen == truths[truth]):.0%}, {np.mean(chosen > truths[truth]):.0%}"

    _table("Points", (12, 47, 200, 1000), truths, cell)


NOISES = {"ρ 0.5": (0.5, 0), "ρ 0.85": (0.85, 0), "ρ 0.85 + white": (0.85, 1), "ρ 0.95 + white": (0.95, 1)}


def logs(runs=10):
    cases = {f"LWR, {shape}, 1000": ("LWR", shape, 1000) for shape in SHAPES}
    cases |= {f"LWR, sine, {n}": ("LWR", "sine", n) for n in (200, 5000)}
    cases |= {f"{name}, sine, 1000": (name, "sine", 1000) for name in ("Polynomial", "Splines", "LOESS")}

    def cell(case, noise):
        name, shape, n = cases[case]
        return f"{error_ratio(MODELS[name], shape, n, *NOISES[noise], runs):.2f}"

    _table("Model, curve, points", NOISES, cases, cell)


def independent(runs=20):
    _table("Curve", (30, 100, 300, 1000), SHAPES, lambda shape, n: f"{share_at_minimum(shape, n, runs):.0%}")


def wild(runs=20):
    cases = {f"{shape}, {n}": (shape, n) for shape in ("line", "sine") for n in (12, 30, 100)}
    names = ("Polynomial", "Splines", "Bumps", "LWR", "LOESS")
    _table("Curve, points", names, cases, lambda case, name: f"{share_following(MODELS[name], *cases[case], runs):.0%}")


if __name__ == "__main__":
    for table in (replicates, luck, logs, independent, wild):
        if table.__name__ in sys.argv[1:] or not sys.argv[1:]:
            table()
