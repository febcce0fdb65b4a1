"""Finds the τ with the least leave-one-out error."""

import math
from collections.abc import Callable

import numpy as np

from regapp.arrays import Floats, runs
from regapp.data.dataset import Dataset
from regapp.fitting.auto.smoothing import MOST_FOR_DIPS
from regapp.fitting.local.chebyshev import ORDER
from regapp.fitting.local.smoother import Smoother, trees_of
from regapp.fitting.local.tree import Cover, Tree
from regapp.fitting.validation import Trial

EXACT_UP_TO = 2000
# The most stand-ins at which one τ is scored; finer τ are scored on a sample of the points.
MOST_STAND_INS = 10_000
MOST_WHILE_IMPROVING = 100_000
SAMPLE = 1500
MOST_GRID_STEPS = 48


def tau_range(data: Dataset) -> tuple[float, float]:
    """From a τ that joins the dots to one that gives a single global fit."""
    if len(data.names) > 1:
        return 0.03, 10.0
    x = trees_of(data)[0].x
    at = np.arange(0, len(x) - 1, max(1, len(x) // 1000))
    span = data.x_span or 1.0
    close = float(np.quantile(x[at + 1] - x[at], 0.25)) if len(at) else span
    return min(close / 4, span / 50), 4 * span


def tau_grid(data: Dataset, step: float) -> list[float]:
    """Values of τ about a factor `step` apart, from wide to narrow."""
    low, high = tau_range(data)
    count = min(MOST_GRID_STEPS, math.ceil(math.log(high / low, step))) * (4 if _has_stray(data) else 1)
    return [float(tau) for tau in np.geomspace(high, low, count + 1)]


def _has_stray(data: Dataset) -> bool:
    """Whether an outermost x lies far from the rest, in data small enough for that one point's error to count."""
    if len(data.names) > 1 or not 3 < data.n <= MOST_FOR_DIPS:
        return False
    x = np.sort(data.x)
    return bool(max(x[1] - x[0], x[-1] - x[-2]) > (x[-2] - x[1]) * max(0.1, 8 / data.n))


def trials_of(data: Dataset, degree: int) -> Callable[[float], Trial]:
    """The function that tries a τ on data with one input."""
    if data.n <= EXACT_UP_TO:
        return lambda tau: Trial(*Smoother(data, tau, degree).sums()[:3])
    return _Scorer(data, degree)


class _Scorer:
    """Errors of large data without a pass over it.

    Σ w(y − f)² / (1 − h)² is a smooth sum, so the tree's stand-ins give it. Once τ is so fine that they
    are many, a fixed sample of the points measures each τ against the finest one scored in full.
    """

    def __init__(self, data: Dataset, degree: int) -> None:
        self.data, self.degree = data, degree
        self.full: dict[float, Trial] = {}
        self.anchors: dict[float, Floats] = {}
        self.sample = data.sample(SAMPLE)

    def __call__(self, tau: float) -> Trial:
        smoother = Smoother(self.data, tau, self.degree)
        finest = min(self.full, default=0.0)
        improving = self.full and tau > finest / 3 and self.full[finest][1] <= min(e[1] for e in self.full.values())
        most = math.inf if tau > finest else MOST_WHILE_IMPROVING if improving else MOST_STAND_INS
        if not self.full or tau > finest / 3:
            covers = [_cover(tree, tau) for tree in smoother.trees]
            if sum(len(cover[0]) for cover in covers) * ORDER <= most:
                scores = [self._summed(smoother, *each) for each in zip(smoother.trees, covers, strict=True)]
                self.full[tau] = Trial(*np.sum(scores, axis=0).tolist())
                return self.full[tau]
        return self._estimated(smoother, finest)

    def _summed(self, smoother: Smoother, tree: Tree, cover: Cover) -> Trial:
        _, levels, cells = cover
        summarised = levels > 0
        rows = tree.rows(levels[summarised], cells[summarised])
        index = runs(cells[~summarised] * ORDER, np.full(np.count_nonzero(~summarised), ORDER))
        weight, mean, squares = tree.groups(index)
        x, y, squares = tree.x[index[weight > 0]], mean[weight > 0] - tree.centre, squares[weight > 0]
        weight = weight[weight > 0]
        value, _, leverage = smoother.at(np.concatenate([x, (rows.anchor[:, None] + rows.offset).ravel()]), True)

        residuals, own = y - value[: len(x)], leverage[: len(x)] * weight / tree.count_at(x)
        w, wy, wyy = rows.masses.reshape(3, -1)
        f, typical = value[len(x) :], leverage[len(x) :] * self.data.weight / self.data.n
        in_cells = wyy - 2 * f * wy + f * f * w
        with np.errstate(all="ignore"):
            press = (
                weight @ smoother.left_out(x, residuals, own, y) ** 2
                + np.sum(squares / (1 - own) ** 2, where=squares > 0)
                + np.sum(in_cells / (1 - typical) ** 2)
            )
        df = leverage @ np.concatenate([weight, w])
        return Trial(float(weight @ residuals**2 + squares.sum() + in_cells.sum()), float(press), float(df))

    def _estimated(self, smoother: Smoother, anchor: float) -> Trial:
        if anchor not in self.anchors:
            self.anchors[anchor] = self._sampled(Smoother(self.data, anchor, self.degree))
        before, after = self.anchors[anchor], self._sampled(smoother)
        with np.errstate(all="ignore"):
            ratio = after.sum(axis=1) / before.sum(axis=1)
            doubt = (after[1] - ratio[1] * before[1]).std() / math.sqrt(after.shape[1]) / before[1].mean()
        # A gain that the sample cannot vouch for is no reason to prefer a more flexible curve.
        if ratio[1] < 1 < ratio[1] + 3 * doubt:
            ratio[1] = 1
        return Trial(*(self.full[anchor] * ratio).tolist())

    def _sampled(self, smoother: Smoother) -> Floats:
        x, y, w = self.sample.inputs[0], self.sample.y - smoother.centre, self.sample.each_weight
        value, _, leverage = smoother.at(x, full=True)
        return np.asarray(w * [(y - value) ** 2, smoother.left_out(x, y - value, w * leverage, y) ** 2, leverage])


def _cover(tree: Tree, tau: float) -> Cover:
    return tree.cover(np.array([0]), np.array([len(tree.x)]), lambda _, low, high: high - low <= 2 * tau)
