"""Independent answers and seeded data for the tests and benchmarks."""

import re

import mpmath
import numpy as np

SPREADS = ("even", "clustered", "tied", "heavy")


def spread_x(kind, n, seed=0):
    random = np.random.default_rng(seed)
    uniform = random.uniform(0, 10, n)
    match kind:
        case "even":
            return uniform
        case "clustered":
            return random.choice(random.uniform(0, 10, 12), n) + random.normal(0, 0.03, n)
        case "tied":
            return uniform.round(1)
        case "heavy":
            return 5 + random.standard_t(2, n)
        case "gappy":
            return np.where(uniform > 4, 7 + uniform * 0.3, uniform * 0.5)
        case "stray":
            return np.append(uniform[1:], 1e9)
        case "unix":
            return 1.7e9 + uniform
    raise ValueError(kind)


def noisy_wave(kind, n, seed=0):
    x = spread_x(kind, n, seed)
    return x, np.sin(x) + np.random.default_rng(seed + 1).normal(0, 0.3, n)


def lwr_weights(x, at, tau, degree=1, weights=None):
    """The plain formula's share of each y in the value at one query."""
    kernel = np.exp(-((x - at) ** 2) / (2 * tau**2)) * (1 if weights is None else weights)
    root = np.sqrt(kernel)
    return np.linalg.pinv(np.vander((x - at) / tau, degree + 1, increasing=True) * root[:, None])[0] * root


def loess_weights(x, at, span, degree=2, weights=None):
    """The plain formula's share of each y in LOESS's value at one query."""
    distance = np.abs(x - at)
    radius = np.sort(distance)[int(len(x) * min(span, 1) + 1e-5) - 1] * np.sqrt(max(span, 1))
    root = np.sqrt((1 - np.minimum(distance / radius, 1) ** 3) ** 3 * (1 if weights is None else weights))
    # Powers about the middle of the points inside keep their digits however far off the query is.
    middle, spread = x[root > 0].mean(), x[root > 0].std()
    design = np.vander((x - middle) / spread, degree + 1) * root[:, None]
    return np.vander([(at - middle) / spread], degree + 1)[0] @ np.linalg.pinv(design) * root


def exact_lwr(x, y, at, tau, degree=1, digits=400):
    """The formula in arbitrary precision, where no weight underflows."""
    with mpmath.workdps(digits):
        d = [mpmath.mpf(float(value)) - mpmath.mpf(float(at)) for value in x]
        w = [mpmath.exp(-(each**2) / (2 * mpmath.mpf(tau) ** 2)) for each in d]
        largest = max(w)
        w = [each / largest for each in w]
        sums = [mpmath.fsum(wi * di**k for wi, di in zip(w, d, strict=True)) for k in range(2 * degree + 1)]
        normal = mpmath.matrix([sums[k : k + degree + 1] for k in range(degree + 1)])
        right = [
            mpmath.fsum(wi * di**k * float(yi) for wi, di, yi in zip(w, d, y, strict=True)) for k in range(degree + 1)
        ]
        return float(mpmath.lu_solve(normal, right)[0])


def plain_lwr(x, y, at, tau):
    """The formula for a local line, centred so that it holds far from the data."""
    nearest = x[np.abs(x - at).argmin()]
    others = x[x != nearest]
    second = others[np.abs(others - at).argmin()]

    def depth(values):
        """Below the second nearest x, as a product, which loses no digits however far off the query is."""
        return (values - second) * ((np.maximum(values, second) - 2 * at) + np.minimum(values, second)) / (2 * tau**2)

    near = (x == nearest) | (depth(x) < 150)
    d, y = x[near] - nearest, y[near]
    # Once the second x is e⁻³⁰⁰ lighter than the first, lighter still changes nothing.
    w = np.exp(-np.where(d == 0, 0, depth(x[near]) + min(-depth(nearest), 300)))
    mean_d, mean_y = w @ d / w.sum(), w @ y / w.sum()
    slope = (w * (d - mean_d)) @ (y - mean_y) / ((w * (d - mean_d)) @ (d - mean_d))
    return float(mean_y + slope * (at - nearest - mean_d))


def nist(folder, name):
    """x, y, the certified coefficients and their errors, and R²."""
    text = (folder / "nist" / f"{name}.dat").read_text()
    table = np.array([line.split() for line in text.splitlines()[60:] if line.strip()], float)
    certified = np.array(re.findall(r"^\s*B\d+\s+(\S+)\s+(\S+)\s*$", text, re.MULTILINE), float)
    r2 = float(re.search(r"R-Squared\s+(\S+)", text)[1])
    return table[:, 1:].squeeze(), table[:, 0], certified[:, 0], certified[:, 1], r2
