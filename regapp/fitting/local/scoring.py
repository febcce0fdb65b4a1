"""The errors of a local fit at each value of its τ or span, without a pass over large data."""

import math
from collections.abc import Callable

import numpy as np

from regapp.arrays import Floats, Ints, Mask, runs
from regapp.data.dataset import Dataset
from regapp.fitting.local.chebyshev import ORDER
from regapp.fitting.local.fine_detail import POINTS_SEARCHED, is_only_noise
from regapp.fitting.local.smoother import LocalSmoother
from regapp.fitting.local.tree import Cover, Tree
from regapp.fitting.validation import Trial

EXACT_UP_TO = 1000
# The most stand-ins at which a value is scored in full: as a rule, and while narrower values keep doing better.
MOST_STAND_INS, MOST_WHILE_IMPROVING = 6000, 100_000
# A value is scored in full only if it is within this factor of one that was.
LONGEST_STEP = 3
SAMPLE = 1500
# A sample vouches for a gain of this many standard errors.
SURE = 3
# The search toward narrower values may end at one that loses by this share.
CLEARLY_WORSE = 0.002


def trials_of(data: Dataset, smoother_for: Callable[[float], LocalSmoother]) -> Callable[[float], Trial]:
    """The function that tries a value on the data. Give it the widest first."""
    if data.n <= EXACT_UP_TO:
        return lambda value: Trial(*smoother_for(value).sums()[:3])
    return _Scorer(data, smoother_for)


class _Scorer:
    """Σ w(y − f)² / (1 − h)² is a smooth sum, so the tree's stand-ins give it.

    Once the window is so narrow that they are many, a fixed sample of the points measures each value
    against the narrowest one scored in full.
    """

    def __init__(self, data: Dataset, smoother_for: Callable[[float], LocalSmoother]) -> None:
        self.smoother_for, self.sample = smoother_for, data.sample(SAMPLE)
        self.in_full: dict[float, Trial] = {}
        self.anchors: dict[float, Floats] = {}
        self.n = data.n
        self.made: dict[float, Trial] = {}
        self.last_useful = 0.0

    def __call__(self, value: float) -> Trial:
        if value < self.last_useful:
            return Trial(math.nan, math.nan, math.nan)
        smoother = self.smoother_for(value)
        trial = self.made[value] = self._scored(smoother, value)
        if value == min(self.made) and self._is_too_narrow(smoother, trial):
            self.last_useful = value
        return trial

    def _is_too_narrow(self, smoother: LocalSmoother, trial: Trial) -> bool:
        """Whether it would lose even with no point standing alone, and there is no finer detail to find."""
        if not self._gcv(trial) > (1 + CLEARLY_WORSE) * min(map(self._gcv, self.made.values())):
            return False
        points = max((tree.sorted for tree in smoother.trees), key=lambda each: len(each.y))
        rows = np.arange(1, len(points.y) - 1, 1 + len(points.y) // POINTS_SEARCHED)
        return is_only_noise(math.sqrt(trial.rss * self._gcv(trial)) / self.n, points, rows)

    def _gcv(self, trial: Trial) -> float:
        """The leave-one-out sum of squares if every point had the same leverage."""
        return trial.rss / max(1 - trial.df / self.n, 1e-3) ** 2

    def _scored(self, smoother: LocalSmoother, value: float) -> Trial:
        if most := self._most_stand_ins(value):
            covers = [_cover(smoother, tree) for tree in smoother.trees]
            if sum(len(cover[0]) for cover in covers) * ORDER <= most:
                scores = [_summed(smoother, tree, cover) for tree, cover in zip(smoother.trees, covers, strict=True)]
                self.in_full[value] = Trial(*np.sum(scores, axis=0).tolist())
                return self.in_full[value]
        return self._estimated(smoother, min(self.in_full))

    def _most_stand_ins(self, value: float) -> float:
        narrowest = min(self.in_full, default=0.0)
        if value > narrowest:
            return math.inf
        if value <= narrowest / LONGEST_STEP:
            return 0
        is_improving = self.in_full[narrowest].press <= min(trial.press for trial in self.in_full.values())
        return MOST_WHILE_IMPROVING if is_improving else MOST_STAND_INS

    def _estimated(self, smoother: LocalSmoother, anchor: float) -> Trial:
        if anchor not in self.anchors:
            self.anchors[anchor] = self._sampled(self.smoother_for(anchor))
        before, after = self.anchors[anchor], self._sampled(smoother)
        with np.errstate(all="ignore"):
            ratio = after.sum(axis=1) / before.sum(axis=1)
            doubt = (after[1] - ratio[1] * before[1]).std() / math.sqrt(after.shape[1]) / before[1].mean()
        # A gain that the sample cannot vouch for is no reason to prefer a more flexible curve.
        if ratio[1] < 1 < ratio[1] + SURE * doubt:
            ratio[1] = 1
        return Trial(*(self.in_full[anchor] * ratio).tolist())

    def _sampled(self, smoother: LocalSmoother) -> Floats:
        """(3, sample): each point's part in a trial's three sums."""
        x, y, w = self.sample.inputs[0], self.sample.y - smoother.centre, self.sample.each_weight
        value, _, leverage = smoother.at(x, full=True)
        return np.asarray(w * [(y - value) ** 2, smoother.left_out(x, y - value, w * leverage, y) ** 2, leverage])


def _cover(smoother: LocalSmoother, tree: Tree) -> Cover:
    def accept(owner: Ints, low: Floats, high: Floats) -> Mask:
        return high - low <= smoother.smooth_length((low + high) / 2)

    return tree.cover(np.array([0]), np.array([len(tree.x)]), accept)


def _summed(smoother: LocalSmoother, tree: Tree, cover: Cover) -> Trial:
    """The sums over one tree: its summarised cells, and the distinct x outside them."""
    _, levels, cells = cover
    is_summarised = levels > 0
    rows = tree.rows(levels[is_summarised], cells[is_summarised])
    index = runs(cells[~is_summarised] * ORDER, np.full(np.count_nonzero(~is_summarised), ORDER))
    index = index[tree.groups(index)[0] > 0]
    weight, mean, squares = tree.groups(index)
    x, y = tree.x[index], mean - tree.centre
    value, _, leverage = smoother.at(np.concatenate([x, (rows.anchor[:, None] + rows.offset).ravel()]), full=True)

    residuals, own = y - value[: len(x)], leverage[: len(x)] * weight / tree.count_at(x)
    w, wy, wyy = rows.masses.reshape(3, -1)
    f, typical = value[len(x) :], leverage[len(x) :] * smoother.data.weight / smoother.data.n
    in_cells = wyy - 2 * f * wy + f * f * w
    with np.errstate(all="ignore"):
        press = (
            weight @ smoother.left_out(x, residuals, own, y) ** 2
            + np.sum(squares / (1 - own) ** 2, where=squares > 0)
            + np.sum(in_cells / (1 - typical) ** 2)
        )
    rss = weight @ residuals**2 + squares.sum() + in_cells.sum()
    return Trial(float(rss), float(press), float(leverage @ np.concatenate([weight, w])))
