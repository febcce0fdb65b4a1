"""Stand-ins for the points, to search on."""

import numpy as np

from regapp.arrays import NO_ROWS, Ints
from regapp.data.block import Points

# A summary is made from at most so many points.
SUMMARISED_POINTS = 20_000
# Where y's range is so many times its roughness, means would do more harm by blurring than good by averaging.
PRECISE = 300
# A spike lies so many typical steps between neighbours away from the median of so many points around it.
SPIKE = 5
AROUND = 7


def summary_of(points: Points, count: int, keeps_detail: bool = False) -> Points:
    """About so many points in order of x: means of neighbours, or a sample where those would blur the curve."""
    points = sample_of(points, SUMMARISED_POINTS)
    points = points.take(np.lexsort((points.y, *points.inputs[::-1])))
    is_many = len(points.y) > 1.5 * count
    if keeps_detail or len(points.inputs) > 1 or not is_many or _is_precise(points):
        return sample_of(points, int(1.5 * count))
    x, weights = points.inputs[0], points.each_weight
    # Half of the edges divide the points evenly and half the range, so that no sparse stretch is lost in a wide bin.
    even = np.linspace(0, len(x), count // 2, endpoint=False).astype(np.intp)
    edges = np.union1d(x[even], np.linspace(x[0], x[-1], count // 2))
    # Each end has a bin to itself, since that is where a trial curve is most often undefined.
    firsts = np.union1d(np.searchsorted(x, edges), min(np.searchsorted(x, x[0], side="right"), len(x) - 1))
    total = np.add.reduceat(weights, firsts)
    mean_x, mean_y = (np.add.reduceat(weights * each, firsts) / total for each in (x, points.y))
    # A mean lies inside a bend, by half the curvature times the variance of x.
    spread = np.add.reduceat(weights * (x - np.repeat(mean_x, np.diff(firsts, append=len(x)))) ** 2, firsts) / total
    with np.errstate(all="ignore"):
        bend = np.diff(np.diff(mean_y) / np.diff(mean_x)) * (spread[1:-1] / (mean_x[2:] - mean_x[:-2]))
    mean_y[1:-1] -= np.nan_to_num(bend, posinf=0, neginf=0)
    return Points((mean_x,), mean_y, total)


def with_ends_of(whole: Points, kept: Points) -> Points:
    """`kept`, with any end of `whole` that it lacks at next to no weight, so that the curve stays defined there."""
    x, kept_x = whole.inputs[0], kept.inputs[0]
    rows = [row for row in (int(np.argmin(x)), int(np.argmax(x))) if not kept_x.min() <= x[row] <= kept_x.max()]
    if not rows:
        return kept
    inputs = tuple(np.append(own, every[rows]) for own, every in zip(kept.inputs, whole.inputs, strict=True))
    weights = np.append(kept.each_weight, [1e-30 * kept.each_weight.min()] * len(rows))
    return Points(inputs, np.append(kept.y, [kept.y[0]] * len(rows)), weights)


def _is_precise(points: Points) -> bool:
    return bool(np.median(np.abs(np.diff(points.y, 2))) * PRECISE < np.ptp(points.y))


def spikes_in(points: Points) -> Ints:
    """The rows that lie far from their neighbours along x, whatever the curve."""
    if len(points.inputs) > 1 or len(points.y) < AROUND:
        return NO_ROWS
    from scipy.ndimage import median_filter

    order = np.argsort(points.inputs[0])
    y = points.y[order]
    departures = np.abs(y - median_filter(y, AROUND, mode="mirror"))
    return np.asarray(order[departures > SPIKE * np.median(np.abs(np.diff(y)))])


def sample_of(points: Points, count: int) -> Points:
    """So many points, one from each stretch of rows, and those at the ends. Even steps could keep time with a wave."""
    if len(points.y) <= count:
        return points
    edges = np.linspace(0, len(points.y), count + 1).astype(np.intp)
    ends = [end(x) for x in points.inputs for end in (np.argmin, np.argmax)]
    return points.take(np.union1d(np.random.default_rng(0).integers(edges[:-1], edges[1:]), ends))
