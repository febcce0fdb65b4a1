"""The search for the best minimum, with no starting values."""

import numpy as np

from regapp.arrays import Floats
from regapp.data.block import Points
from regapp.expression.algebra import nodes_in, terms_of
from regapp.fitting.nonlinear.guesses import Landscape, guesses
from regapp.fitting.nonlinear.marquardt import Minima, minimise
from regapp.fitting.nonlinear.problem import Problem
from regapp.fitting.nonlinear.samples import sample_of, summary_of
from regapp.fitting.nonlinear.sizes import natural_sizes
from regapp.progress import checkpoint

SEARCHED_POINTS = 256
# These were tuned on NIST's problems and the varied set of tests/benchmarks/equations.py.
GUESSES_A_PARAMETER = 80
MOST_GUESSES = 480
MOST_ROUNDS = 16
# A very long equation gets fewer rounds: about so many operations in all, where a special function counts as several.
MOST_OPERATIONS = 2500
SPECIAL_COSTS = {"voigt": 30, "dispersion": 30, "erf": 4, "erfc": 4}
LEADERS = 6
# Sums of squares this close are taken for one minimum.
SAME = 1e-4


def search(whole: Problem) -> Minima:
    """The best few minima, best first, on a summary of the points."""
    problem = whole.on(summary_of(whole.points, SEARCHED_POINTS, keeps_detail=whole.curve.is_periodic))
    random, sizes = np.random.default_rng(0), natural_sizes(problem)
    unknown = len(problem.separation.nonlinear)
    # A wave has a minimum for every cycle more or less, and so is as hard to search as two more parameters.
    effort = unknown + (2 if whole.curve.is_periodic else 0)
    count = min(GUESSES_A_PARAMETER * max(effort, 1), MOST_GUESSES)
    free = set(np.flatnonzero(problem.is_free).tolist())
    blank = np.where(problem.is_free, 0.0, problem.low)
    groups = _groups(problem)

    leaders = Minima(np.empty((0, len(blank))), np.empty(0), np.empty(0))
    fruitless = 0
    for _ in range(_most_rounds(problem)):
        checkpoint()
        best = leaders.theta[0] if len(leaders.rss) else None
        landscape = _landscape(whole, problem, sizes, best)
        batches = [guesses(landscape, random, np.tile(blank, (count, 1)), free)]
        if best is not None and unknown:
            for chosen in random.permutation(len(groups))[:4]:
                parents = (len(leaders.rss) * random.random(count // 4) ** 3).astype(np.intp)
                batches.append(guesses(landscape, random, leaders.theta[parents], groups[chosen]))
            batches.append(_nudged(problem, random, best, count // 2))
        found = _descended(problem, batches, effort)
        bar = leaders.rss.min() * (1 - SAME) - problem.least_rss if len(leaders.rss) else np.inf
        fruitless = 0 if (found.rss < bar).any() else fruitless + 1
        leaders = distinct(problem, leaders.joined(found))
        if len(leaders.rss) and fruitless >= _patience(problem, leaders, found):
            break
    return leaders


def distinct(problem: Problem, minima: Minima) -> Minima:
    """The best few, leaving out any that repeat a better one. Of those that tie, the slower and more positive lead."""
    kept: list[int] = []
    rss = minima.rss + problem.least_rss
    handicap = (minima.theta < 0).sum(axis=1) / 10
    if problem.curve.is_periodic:
        handicap += np.log(steepness(problem, minima.theta))
    for row in np.argsort(rss * (1 + SAME * handicap), kind="stable").tolist():
        if len(kept) == LEADERS or not np.isfinite(rss[row]):
            break
        is_tied = rss[kept] >= rss[row] * (1 - SAME)
        theta = minima.theta[row]
        is_near = (np.abs(minima.theta[kept] - theta) <= 0.02 * np.abs(theta)).all(axis=1)
        # Mirror images tie. Two are kept, since a tie can also be another solution, but no more may crowd out the rest.
        if not (is_tied & is_near).any() and is_tied.sum() < 2:
            kept.append(row)
    return minima.take(kept)


@np.errstate(all="ignore")
def steepness(problem: Problem, thetas: Floats) -> Floats:
    """Of each curve, as a multiple of the gentlest's. Evenly spaced points cannot tell a wave from faster ones."""
    inputs = sample_of(problem.points, SEARCHED_POINTS).inputs
    sums = np.array([np.nansum(np.abs(problem.curve.slope(inputs, each))) for each in thetas])
    return np.asarray(np.clip(np.nan_to_num(sums / sums.min(initial=np.inf), nan=1), 1, 1e6))


def _landscape(whole: Problem, problem: Problem, sizes: Floats, best: Floats | None) -> Landscape:
    def residuals(points: Points) -> Floats:
        if best is None:
            return np.asarray(points.y - np.median(points.y))
        return np.nan_to_num(points.y - problem.curve.values(points.inputs, best), posinf=0, neginf=0)

    fine = whole.points if problem.curve.is_periodic else problem.points
    return Landscape(problem, sizes, residuals(problem.points), (fine.inputs[0], residuals(fine)))


def _groups(problem: Problem) -> list[set[int]]:
    """Parameters to redraw together: those of each term and each function, and each one alone."""
    curve, searched = problem.curve, set(problem.separation.nonlinear)
    parts = [term for term, _ in terms_of(curve.root)]
    parts += [node for node in nodes_in(curve.root) if node.operation.isalpha() or node.operation == "**"]
    groups = {frozenset(curve.parameters_in(part) & searched) for part in parts} - {frozenset(), frozenset(searched)}
    return [set(group) for group in sorted(groups, key=sorted)]


def _nudged(problem: Problem, random: np.random.Generator, theta: Floats, count: int) -> Floats:
    """With some parameters moved by shares of all sizes, to reach neighbouring minima."""
    shape = count, len(theta)
    shares = random.normal(size=shape) * 10 ** random.uniform(-4, 0, (count, 1)) * (random.random(shape) < 0.6)
    nudged = theta * np.exp(shares)
    # Those that have hardly changed the curve would only fall back, and crowd out the rest.
    rss = problem.project(np.vstack([theta, nudged])).rss
    return np.asarray(nudged[np.abs(rss[1:] - rss[0]) > 0.01 * rss[0]])


def _descended(problem: Problem, batches: list[Floats], effort: int) -> Minima:
    """A few steps from the best guesses of each batch, and then many from the best of those."""
    share = max(4, (4 + 6 * min(effort, 6)) // len(batches))
    starts = []
    for batch in batches:
        checkpoint()
        scored = problem.project(batch)
        order = np.argsort(scored.rss, kind="stable")[: np.isfinite(scored.rss).sum()]
        # The very best guesses tend to share one basin, so ever fewer are taken from further down.
        ranks = np.unique((np.arange(share) + (len(order) / 3) * np.linspace(0, 1, share) ** 3).astype(np.intp))
        starts.append(scored.theta[order[ranks[ranks < len(order)]]])
    first = minimise(problem, np.concatenate(starts), 4 + min(effort, 8), damping=1e-2)
    ahead = np.argsort(first.rss, kind="stable")[: 3 + 2 * min(effort, 5)]
    found = minimise(problem, first.theta[ahead], 10 + 5 * min(effort, 8))
    # Steps never lead to a shaky curve, but a guess may start at one.
    is_steady = np.isfinite(found.rss) & (problem.linearise(found.theta).shakiness < 2)
    return found.take(is_steady) if is_steady.any() else found


def _most_rounds(problem: Problem) -> int:
    cost = sum(SPECIAL_COSTS.get(node.operation, 1) for node in nodes_in(*problem.curve.partials))
    return int(np.clip(MOST_OPERATIONS // cost, 2, MOST_ROUNDS))


def _patience(problem: Problem, leaders: Minima, found: Minima) -> int:
    """How many rounds in a row must bring nothing better."""
    unknown, best = len(problem.separation.nonlinear), leaders.rss[0]
    if not unknown or best <= problem.least_rss:
        return 0
    agreeing = int((found.rss <= best * (1 + SAME)).sum())
    residuals = problem.project(leaders.theta[:1]).residuals[0]
    is_patterned = residuals[1:] @ residuals[:-1] > best * 2 / np.sqrt(problem.n)
    if unknown <= 2 and agreeing >= 3 and not problem.curve.is_periodic and not problem.curve.has_kinks:
        return int(is_patterned)
    return (3 if agreeing >= 3 else 4) + 3 * int(is_patterned)
