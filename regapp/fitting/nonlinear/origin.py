"""Counting x from near the points, for years and the like.

In a*exp(-x/t), a is the height at x = 0. With years or Unix times as x, no number may be large enough to hold it.
"""

import math
from dataclasses import replace
from functools import lru_cache

from regapp.arrays import Floats
from regapp.data.dataset import Dataset
from regapp.expression.algebra import nodes_in, variable
from regapp.expression.form import shifted
from regapp.expression.parsing import with_names
from regapp.fitting.nonlinear.curve import Curve
from regapp.fitting.nonlinear.marquardt import EXACT, minimise
from regapp.fitting.nonlinear.problem import Problem
from regapp.fitting.nonlinear.samples import sample_of

# 0 is far from the points when it is more than so many of their ranges away.
FAR = 5


def origin_of(data: Dataset) -> float:
    """A round number at or before the first x if 0 is far away, and otherwise 0."""
    (low, high), span = data.x_range, data.x_span
    if len(data.names) > 1 or not 0 < FAR * span < max(low, -high):
        return 0.0
    step = 10.0 ** math.floor(math.log10(span / 2))
    return float(f"{math.floor(low / step) * step:.15g}")


@lru_cache(256)
def counted_from(curve: Curve, origin: float) -> Curve:
    return replace(curve, source=with_names(curve.source, {"x1": shifted("x1", origin)})) if origin else curve


def has_own_origin(curve: Curve) -> bool:
    """Whether x appears only in differences, such as x − 2000 or x − centre."""
    return all(node.operation in ("+", "-") for node in nodes_in(curve.root) if variable(0) in node.arguments)


def is_origin_arbitrary(problem: Problem, theta: Floats) -> bool:
    """Whether other parameters would give this very curve if x were counted from elsewhere."""
    points = sample_of(problem.points, 100)
    x, y = points.inputs[0], problem.curve.values(points.inputs, theta)
    moved = problem.on(points._replace(inputs=(x + (x.max() - x.min()) / 50,), y=y, weights=None))
    return bool(minimise(moved, theta[None], 50, EXACT).rss[0] <= 1e-16 * len(y) * y.var() + moved.least_rss)
