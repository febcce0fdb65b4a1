"""The library, beside NumPy, fastlowess and R's KernSmooth and loess."""

import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
from fastlowess import Lowess

from regapp import (
    Dataset,
    Descent,
    Equation,
    FitError,
    Fourier,
    Gaussians,
    LocalRegression,
    Polynomial,
    Sigmoids,
    Spline,
    Terms,
)
from regapp.data.block import PointBlock
from regapp.fitting.loess import Loess
from tests.benchmarks.table import SEED, milliseconds, wave

# The range of x over τ.
WIDE, NARROW = np.geomspace(500, 2, 25), np.geomspace(1e6, 600, 25)
SPAN, SPANS = 0.3, np.geomspace(1, 0.01, 15)
MODELS = {
    "Gaussian bumps, size 12": Gaussians(12),
    "Sigmoids, size 12": Sigmoids(12),
    "Fourier terms, size 6": Fourier(6),
    "B-splines, size 12": Spline(12),
    "Auto size of Gaussian bumps": Gaussians("auto"),
    "Auto size of Fourier terms": Fourier("auto"),
    "Auto size of B-splines": Spline("auto"),
    "Equation `sine`": Equation("sine"),
    "Terms `x, sin(x)`": Terms("x, sin(x)"),
    "Ridge, degree 10": Polynomial(10, ridge=1),
    "Robust cubic": Polynomial(3, robust=True),
    "Robust LWR": LocalRegression(0.2, robust=True),
    "Robust LOESS": Loess(SPAN, robust=True),
    "Batch descent, cubic": Polynomial(3, solver=Descent()),
    "Stochastic descent, line": Polynomial(1, solver=Descent("stochastic")),
}


class RTimes(NamedTuple):
    locpoly: float
    dpill: float
    loess_direct: float
    loess_interpolated: float


def measure(table, sizes, spreads, folder):
    for size in sizes:
        for spread in spreads:
            x, y = wave(spread, size)
            add, r = table.adder(size, spread), _r_times(x, y, folder)
            with np.testing.suppress_warnings() as suppressed:
                suppressed.filter(np.exceptions.RankWarning)
                numpy_fit = milliseconds(lambda x=x, y=y: np.polynomial.Polynomial.fit(x, y, 10)(_grid(x)))
            _lwr(add, x, y, r, numpy_fit)
            _loess(add, x, y, r)
            _polynomials(add, x, y, numpy_fit)
    for size in (size for size in sizes if size != "10M"):
        x, y = wave("even", size)
        add = table.adder(size, "even", "Library: ")
        for name, model in MODELS.items():
            add(name, _first_curve(model, x, y))
        _two_inputs(add, x, y)


def _grid(x):
    return np.linspace(x.min(), x.max(), 1000)


def _first_curve(model, x, y, grid=None):
    grid = _grid(x) if grid is None else grid
    return milliseconds(lambda: model.fit(Dataset(x, y)).predict(grid))


def _each_once(models, data):
    grid = np.linspace(*data.x_range, 1000)
    return [milliseconds(lambda model=model: model.fit(data).predict(grid), repeats=1) for model in models]


def _beside(add, what, ours, peers):
    add(f"Library: {what}", ours)
    for peer, theirs in peers.items():
        if np.isfinite(theirs):
            add(f"… × faster than {peer}", theirs / ours)


def _at_every_x(fit, x):
    """Values, bands and slope, a part at a time as the export takes them."""
    for part in np.array_split(np.sort(x), len(x) // 2**18 + 1):
        fit.band(part)
        fit.slope(part)


def _lwr(add, x, y, r, numpy_fit):
    data, span = Dataset(x, y), np.ptp(x)
    local = LocalRegression(span / 40)
    fastlowess = milliseconds(lambda: Lowess(fraction=0.1, iterations=0).fit(x, y), 3) if len(x) <= 1e6 else np.nan
    _beside(
        add, "first LWR curve", _first_curve(local, x, y), {"fastlowess": fastlowess, "`locpoly`'s first": r.locpoly}
    )
    statistics = milliseconds(lambda: local.fit(data).statistics)
    _beside(add, "LWR statistics", statistics, {"one `Polynomial.fit`, for statistics": numpy_fit})
    new_tau = np.median(_each_once(map(LocalRegression, span / WIDE), data))
    _beside(add, "a new τ, range/500 and up", new_tau, {"`locpoly`": r.locpoly})
    add("Library: a new τ down to range/10⁶, slowest", max(_each_once(map(LocalRegression, span / NARROW), data)))
    values = milliseconds(lambda: local.fit(data).predict(x))
    _beside(add, "LWR at every x", values, {"one `Polynomial.fit`, for LWR values": numpy_fit})
    add("Library: LWR values, bands and slope at every x", milliseconds(lambda: _at_every_x(local.fit(data), x), 3))
    auto = milliseconds(lambda: LocalRegression().fit(Dataset(x, y)), 3)
    _beside(add, "Auto τ from raw arrays", auto, {"`dpill`": r.dpill})


def _loess(add, x, y, r):
    data, loess = Dataset(x, y), Loess(SPAN)
    peers = {"R's `loess`, direct": r.loess_direct, "R's `loess`, interpolated": r.loess_interpolated}
    _beside(add, "first LOESS curve", _first_curve(loess, x, y), peers)
    add("Library: LOESS statistics", milliseconds(lambda: loess.fit(data).statistics, 3))
    add("Library: a new span, 0.01 to 1", np.median(_each_once(map(Loess, SPANS), data)))

    def with_a_point_moved():
        moved = PointBlock(data.points.take(slice(0, 1))._replace(y=y[:1] + 1))
        return loess.fit(data.holding(data.blocks[0].without(np.array([0])), moved)).predict(grid)

    grid = _grid(x)
    add("Library: LOESS with a point moved", milliseconds(with_a_point_moved))
    add("Library: LOESS values, bands and slope at every x", milliseconds(lambda: _at_every_x(loess.fit(data), x), 3))
    add("Library: Auto span from raw arrays", milliseconds(lambda: Loess().fit(Dataset(x, y)), 3))


def _polynomials(add, x, y, numpy_fit):
    try:
        _beside(add, "first polynomial, degree 10", _first_curve(Polynomial(10), x, y), {"`Polynomial.fit`": numpy_fit})
    except FitError:
        return
    data = Dataset(x, y)
    Polynomial(10).fit(data)
    new_degree = np.median(_each_once(map(Polynomial, range(10)), data))
    _beside(add, "a new degree", new_degree, {"`Polynomial.fit` again": numpy_fit})
    add("Library: polynomial statistics", milliseconds(lambda: Polynomial(10).fit(data).statistics))
    add("Library: Auto degree from raw arrays", milliseconds(lambda: Polynomial().fit(Dataset(x, y)), 3))


def _two_inputs(add, x, y):
    second = np.random.default_rng(SEED + 2).normal(size=len(x))
    both, y, local = np.column_stack([x, second]), y + np.cos(second), LocalRegression(0.3)
    add("two inputs, quadratic, 100 values", _first_curve(Polynomial(2), both, y, both[:100]))
    add("two inputs, LWR, 100 values", _first_curve(local, both, y, both[:100]))
    add("two inputs, LWR at every row", _first_curve(local, both, y, both))
    add("two inputs, Auto τ", milliseconds(lambda: LocalRegression().fit(Dataset(both, y)), 3))


def _r_times(x, y, folder):
    np.concatenate([x, y]).tofile(folder / "xy")
    command = ["Rscript", Path(__file__).with_name("peers.R"), folder / "xy", *map(str, (len(x), SPAN, *WIDE))]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return RTimes(*(float(each.replace("NA", "nan")) for each in printed.split()))
