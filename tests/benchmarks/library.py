"""The library, beside NumPy, fastlowess and R's KernSmooth."""

import subprocess
from pathlib import Path

import numpy as np
from fastlowess import Lowess

from regapp import Dataset, Descent, FitError, Fourier, Gaussians, LocalRegression, Polynomial, Sigmoids, Spline, Terms
from tests.benchmarks.table import milliseconds, wave

# The range of x over τ.
WIDE, NARROW = np.geomspace(500, 2, 25), np.geomspace(1e6, 600, 25)
MODELS = {
    "Gaussian bumps, size 12": Gaussians(12),
    "Sigmoids, size 12": Sigmoids(12),
    "Fourier terms, size 6": Fourier(6),
    "B-splines, size 12": Spline(12),
    "Terms `x, sin(x)`": Terms("x, sin(x)"),
    "Ridge, degree 10": Polynomial(10, ridge=1),
    "Robust cubic": Polynomial(3, robust=True),
    "Batch descent, cubic": Polynomial(3, solver=Descent()),
    "Stochastic descent, line": Polynomial(1, solver=Descent("stochastic")),
}


def measure(table, sizes, spreads, folder):
    for size in sizes:
        for spread in spreads:
            _against_peers(table.adder(size, spread), *wave(spread, size), folder)
    for size in (size for size in sizes if size != "10M"):
        x, y = wave("even", size)
        for name, model in MODELS.items():
            table.add(f"Library: {name}", size, "even", _first_curve(model, x, y))
        table.add("Library: robust LWR", size, "even", _first_curve(LocalRegression(0.2, robust=True), x, y))
        both = np.column_stack([x, wave("heavy", size)[1]])
        for name, model in (("quadratic", Polynomial(2)), ("LWR", LocalRegression(0.3))):
            table.add(
                f"Library: two inputs, {name}, 100 values", size, "even", _first_curve(model, both, y, both[:100])
            )


def _first_curve(model, x, y, grid=None):
    return milliseconds(
        lambda: model.fit(Dataset(x, y)).predict(np.linspace(x.min(), x.max(), 1000) if grid is None else grid)
    )


def _against_peers(add, x, y, folder):
    def beside(what, ours, peer, theirs):
        add(f"Library: {what}", ours)
        if np.isfinite(theirs):
            add(f"… × faster than {peer}", theirs / ours)

    data, span, grid = Dataset(x, y), np.ptp(x), np.linspace(x.min(), x.max(), 1000)
    locpoly, dpill = _kernsmooth(x, y, folder)
    with np.testing.suppress_warnings() as suppressed:
        suppressed.filter(np.exceptions.RankWarning)
        numpy_fit = milliseconds(lambda: np.polynomial.Polynomial.fit(x, y, 10)(grid))

    def each_once(models):
        return [milliseconds(lambda model=model: model.fit(data).predict(grid), repeats=1) for model in models]

    local = LocalRegression(span / 40)
    local.fit(data).predict(grid)
    beside("a new τ, range/500 and up", np.median(each_once(map(LocalRegression, span / WIDE))), "`locpoly`", locpoly)
    add("Library: a new τ down to range/10⁶, slowest", max(each_once(map(LocalRegression, span / NARROW))))
    first = _first_curve(local, x, y)
    fastlowess = milliseconds(lambda: Lowess(fraction=0.1, iterations=0).fit(x, y), 3) if len(x) <= 1e6 else np.nan
    beside("first LWR curve", first, "fastlowess", fastlowess)
    add("… × faster than `locpoly`'s first", locpoly / first)
    beside(
        "LWR at every x",
        milliseconds(lambda: local.fit(data).predict(x)),
        "one `Polynomial.fit`, for LWR values",
        numpy_fit,
    )
    beside(
        "LWR statistics",
        milliseconds(lambda: local.fit(data).statistics),
        "one `Polynomial.fit`, for statistics",
        numpy_fit,
    )
    beside("Auto τ from raw arrays", milliseconds(lambda: LocalRegression().fit(Dataset(x, y)), 3), "`dpill`", dpill)
    try:
        beside("first polynomial, degree 10", _first_curve(Polynomial(10), x, y), "`Polynomial.fit`", numpy_fit)
    except FitError:
        return
    Polynomial(10).fit(data)
    beside("a new degree", np.median(each_once(map(Polynomial, range(10)))), "`Polynomial.fit` again", numpy_fit)
    add("Library: polynomial statistics", milliseconds(lambda: Polynomial(10).fit(data).statistics))
    add("Library: Auto degree from raw arrays", milliseconds(lambda: Polynomial().fit(Dataset(x, y)), 3))


def _kernsmooth(x, y, folder):
    np.concatenate([x, y]).tofile(folder / "xy")
    command = ["Rscript", Path(__file__).with_name("peers.R"), folder / "xy", str(len(x)), *map(str, WIDE)]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [float(each.replace("NA", "nan")) for each in printed.split()]
