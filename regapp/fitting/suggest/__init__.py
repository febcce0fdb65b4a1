"""Ranks the library's equations, the polynomial and LWR by how well they suit some points."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from regapp.data.block import PointBlock
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.fitting.model import Model
from regapp.fitting.suggest.contest import Contest
from regapp.fitting.suggest.custom import customary_equations
from regapp.fitting.suggest.suggestion import Suggestion, ranked

__all__ = ["Suggestion", "ranked", "score_meaning", "suggest", "suggestions"]

# The models are compared on a random sample of about so many points at most.
MOST_POINTS = 2000


def suggest(data: Dataset, like: Model[Any] | None = None, titles: tuple[str, str] = ("", "")) -> list[Suggestion]:
    """The models that can be fitted to the data, best first. They take Robust and the noise setting from `like`.

    The `titles` of x and y may put first the equation that is usual for such columns.
    """
    return ranked(suggestions(data, like, titles))


def suggestions(
    data: Dataset, like: Model[Any] | None = None, titles: tuple[str, str] = ("", "")
) -> Iterator[Suggestion]:
    """As `suggest`, but each as soon as it is judged, the polynomial first."""
    if data.n < 3:
        raise FitError("Comparing models needs at least 3 points.")
    sample = _sample(data)
    contest = Contest(sample, sample.n < data.n, like.robust if like else False, like.noise if like else "auto")
    return contest.run(customary_equations(data, titles))


def score_meaning(ranking: Sequence[Suggestion]) -> str:
    if ranking and ranking[0].is_customary and ranking[0].score > min(each.score for each in ranking):
        return f"A lower score is better, but {ranking[0].title} is usual for such columns, and suits the points."
    return "The score is the RMSE plus a charge for each parameter. Lower is better."


def _sample(data: Dataset) -> Dataset:
    """Random rows, since even steps could keep time with a wave. Errors in x are left out, as most models take none."""
    random, blocks = np.random.default_rng(0), []
    for block in data.blocks:
        size = len(block.points.y)
        count = min(size, math.ceil(size * MOST_POINTS / data.n))
        rows = np.setdiff1d(random.choice(size, count, replace=False), block.removed)
        blocks.append(PointBlock(block.points._replace(sd_x=None).take(rows)))
    return data.holding(*blocks).compacted()
