"""Random starting values that suit the equation and the data, in any units.

The equation is walked from the outside in. Each part is told roughly how large to be, and passes that on, until a
parameter is reached: an exponent should change by about 1 between two of the points, a term should be comparable with
the rest of its sum, and a number that is taken from x should lie among the points.
"""

from typing import Any, NamedTuple

import numpy as np

from regapp.arrays import Floats, Ints, Mask
from regapp.caching import cached_property
from regapp.expression.algebra import Node, apply, computed, factors_of, terms_of
from regapp.expression.functions import PERIODIC
from regapp.fitting.nonlinear.periodogram import most_cycles, strongest_cycles
from regapp.fitting.nonlinear.problem import Problem


class Aim(NamedTuple):
    """What a part of the equation should do, in each guess. Without a `size`, it is free.

    It should equal `size` at the row `far`, or where `is_change`, rise by that much from the row `centre` to there.
    """

    centre: Ints
    far: Ints
    size: Floats | None = None
    is_change: Mask | bool = False
    level: Floats | None = None
    """The value at `centre` of a part that has a constant to adjust."""

    def at(self, size: Floats | None) -> "Aim":
        return Aim(self.centre, self.far, size)


class Landscape:
    """What guesses are drawn from: the points in order of x, and what a fit so far leaves of them."""

    def __init__(self, problem: Problem, sizes: Floats, residuals: Floats, fine: tuple[Floats, Floats]) -> None:
        """`fine` holds x and the residuals of all the points, of which `problem` may have only a sample."""
        self.problem, self.sizes, self._fine = problem, sizes, fine
        self._interest = np.cumsum(np.abs(residuals) / (np.abs(residuals).max() or 1.0) + 1e-9)
        x = problem.points.inputs[0]
        self._firsts = np.flatnonzero(np.diff(x, prepend=-np.inf))

    @cached_property
    def cycles(self) -> Floats:
        return strongest_cycles(*self._fine)

    @cached_property
    def most_cycles(self) -> float:
        return most_cycles(self._fine[0])

    def places(self, random: np.random.Generator, count: int) -> Aim:
        """Pairs of rows at all distances apart. Half of the centres favour large residuals."""
        n, firsts = self.problem.n, self._firsts
        favoured = np.minimum(np.searchsorted(self._interest, random.random(count) * self._interest[-1]), n - 1)
        centre = np.where(random.random(count) < 0.5, favoured, random.integers(n, size=count))
        if self.problem.curve.input_count > 1 or len(firsts) < 2:
            return Aim(centre, random.integers(n, size=count))
        rank = np.searchsorted(firsts, centre, side="right") - 1
        distance = np.ceil((len(firsts) / 2) ** (1 - random.random(count) ** 1.5)).astype(np.intp)
        distance = np.minimum(distance, len(firsts) // 2) * random.choice([-1, 1], count)
        is_inside = (rank + distance >= 0) & (rank + distance < len(firsts))
        return Aim(centre, firsts[np.where(is_inside, rank + distance, rank - distance)])


def guesses(landscape: Landscape, random: np.random.Generator, theta: Floats, redrawn: set[int]) -> Floats:
    """Each row of `theta`, with new values for the parameters in `redrawn`."""
    with np.errstate(all="ignore"):
        return _Guesser(landscape, random, theta, redrawn).guesses()


class _Guesser:
    def __init__(self, landscape: Landscape, random: np.random.Generator, theta: Floats, redrawn: set[int]) -> None:
        self.landscape, self.problem, self.curve = landscape, landscape.problem, landscape.problem.curve
        self.random, self.theta, self.count = random, theta.copy(), len(theta)
        self.redrawn = redrawn
        self.open = {self.curve.input_count + index for index in redrawn}

    def guesses(self) -> Floats:
        places = self.landscape.places(self.random, self.count)
        self.settle(self.curve.root, places.at(self.problem.points.y[places.far]))
        # Some guesses know nothing but the natural sizes, in case the walk has misread the equation.
        is_plain = self.chance(0.12)
        for index in sorted(self.redrawn):
            plain = self.landscape.sizes[index] * self.signs(0.75) * self.decades(-2, 1.5)
            is_lost = is_plain | ~np.isfinite(self.theta[:, index]) | (self.theta[:, index] == 0)
            self.theta[:, index] = self.within_bounds(index, np.where(is_lost, plain, self.theta[:, index]))
        return self.theta

    def settle(self, node: Node, aim: Aim) -> None:
        """Gives values to the node's open parameters."""
        if not self.is_open(node):
            return
        match node.operation:
            case "variable":
                self.settle_parameter(node.index - self.curve.input_count, aim)
            case "+" | "-":
                self.settle_sum(node, aim)
            case "*" | "/" | "negative":
                self.settle_product(node, aim)
            case "**":
                self.settle_power(node.arguments[0], node.arguments[1], aim)
            case "sqrt":
                self.settle(node.arguments[0], aim.at(None if aim.size is None else aim.size**2))
            case "abs" | "sign":
                self.settle(node.arguments[0], aim)
            case "min" | "max":
                self.settle_extreme(node.arguments[0], node.arguments[1], aim)
            case "log" | "log10" | "log2":
                is_sum = len(terms_of(node.arguments[0])) > 1
                self.settle(node.arguments[0], aim.at(None if is_sum else self.decades(-1, 2)))
            case "asin" | "acos":
                self.settle(node.arguments[0], aim.at(self.signs(0.7) * self.random.random(self.count)))
            case "exp":
                self.settle_argument(node.arguments[0], 1.0, None if aim.size is None else np.log(np.abs(aim.size)))
            case operation if operation in PERIODIC:
                self.settle_angle(node.arguments[0])
            case _:
                for argument in node.arguments:
                    self.settle_argument(argument, 1.0, None)

    def settle_parameter(self, index: int, aim: Aim) -> None:
        free = self.landscape.sizes[index] * self.signs(0.85) * self.decades(-1, 1)
        self.theta[:, index] = self.within_bounds(index, free if aim.size is None else aim.size)
        self.open.remove(self.curve.input_count + index)

    def settle_argument(self, node: Node, unit: Floats | float, level: Floats | None) -> None:
        """The argument of a function, such as exp, that does something of note over a change of `unit`."""
        if not self.curve.has_inputs(node):
            size = self.signs(0.7) * self.decades(-1, 0.5) if level is None else level
            anywhere = np.zeros(self.count, np.intp)
            self.settle(node, Aim(anywhere, anywhere, size * unit))
            return
        places = self.landscape.places(self.random, self.count)
        size, is_change = self.signs(0.5) * self.decades(-0.8, 0.7), self.chance(0.7)
        if level is None:
            level = self.random.normal(0, 0.7, self.count)
        elif len(terms_of(node)) == 1:
            # With no constant to adjust, only the argument's size can reach the level.
            size = np.where(is_change | self.chance(0.3), size, level)
        self.settle(node, places._replace(size=size * unit, is_change=is_change, level=level * unit))

    def settle_angle(self, node: Node) -> None:
        axes = [axis for axis in range(self.curve.input_count) if axis in node.variables]
        if not axes:
            self.settle_argument(node, 1.0, None)
            return
        found, x = self.landscape.cycles, self.problem.points.inputs[axes[0]]
        strong, other = found[(len(found) * self.random.random((2, self.count)) ** 2.5).astype(np.intp)]
        # A wave that modulates another shows only as the distance between two peaks.
        strong = np.where(self.chance(0.25) & (strong != other), np.abs(strong - other), strong)
        # The square of a wave has twice its frequency, and a harmonic's fundamental may be the weaker.
        strong = strong * self.random.choice([1, 0.5, 2], self.count, p=[0.72, 0.22, 0.06])
        strong = strong + self.random.normal(0, 0.15, self.count)
        cycles = np.where(self.chance(0.65), strong, self.decades(-0.7, np.log10(self.landscape.most_cycles)))
        first, last = np.full((2, self.count), [[np.argmin(x)], [np.argmax(x)]])
        phase = self.random.uniform(-np.pi, np.pi, self.count)
        self.settle(node, Aim(first, last, 2 * np.pi * cycles, True, phase))

    def settle_power(self, base: Node, exponent: Node, aim: Aim) -> None:
        if self.curve.has_inputs(exponent):
            self.settle_exponential(base, exponent, aim)
            return
        usual = self.signs(0.7) * self.decades(-0.6, 0.8)
        if aim.size is not None and not self.is_open(base):
            usual = np.where(self.chance(0.3), np.log(np.abs(aim.size)) / np.log(self.value(base, aim.far)), usual)
        self.settle(exponent, aim.at(usual))
        power = self.value(exponent, aim.far)
        if aim.size is not None:
            self.settle(base, aim.at(np.abs(aim.size) ** (1 / power)))
        elif exponent.variables and len(terms_of(base)) == 1:
            self.settle(base, aim.at(self.decades(-0.5, 0.5)))
        else:
            self.settle(base, aim)

    def settle_exponential(self, base: Node, exponent: Node, aim: Aim) -> None:
        if self.is_open(base) and not self.is_open(exponent):
            change = self.signs(0.5) * self.decades(-0.8, 0.7) / self.measure(exponent, aim._replace(is_change=True))
            self.settle(base, aim.at(np.exp(change)))
            return
        self.settle(base, aim.at(self.decades(-1, 1)))
        level = None if aim.size is None else np.log(np.abs(aim.size))
        self.settle_argument(exponent, 1 / np.log(np.abs(self.value(base, aim.far))), level)

    def settle_extreme(self, first: Node, second: Node, aim: Aim) -> None:
        """The two values of a min or max, which should cross among the points."""
        places = self.landscape.places(self.random, self.count)
        if first.variables and second.variables and self.is_open(first) and self.is_open(second):
            self.settle(first if self.curve.has_inputs(first) else second, aim)
        self.settle(apply("-", first, second), places._replace(level=np.zeros(self.count)))

    def settle_product(self, node: Node, aim: Aim) -> None:
        """One factor, the last to be settled, makes up the size that the product should have."""
        factors = factors_of(node)
        while len(waiting := [each for each in factors if self.is_open(each[0])]) > 1:
            last = max(waiting, key=lambda each: self.scope(each[0], [other for other, _ in waiting]))
            waiting.remove(last)
            self.settle(max(waiting, key=lambda each: self.curve.has_inputs(each[0]))[0], aim.at(None))
        if not waiting:
            return
        factor, power = waiting[0]
        if aim.size is None:
            self.settle(factor, aim)
            return

        def others(rows: Ints) -> Any:
            return np.prod([self.value(each, rows) ** sign for each, sign in factors if each is not factor], axis=0)

        if not self.curve.has_inputs(factor):
            measured = others(aim.far) - np.where(aim.is_change, others(aim.centre), 0)
            self.settle(factor, aim.at((aim.size / measured) ** power))
        elif power == 1:
            level = None if aim.level is None else aim.level / others(aim.centre)
            self.settle(factor, aim._replace(size=aim.size / others(aim.far), level=level))
        else:
            self.settle(factor, aim.at(others(aim.far) / aim.size))

    def scope(self, factor: Node, factors: list[Node]) -> tuple[bool, bool, bool]:
        """How freely a factor can take any size: the greater the better."""
        shared = {index for other in factors if other is not factor for index in other.variables}
        is_scalable = factor.operation in ("+", "-") and all(self.is_open(term) for term, _ in terms_of(factor))
        return bool(factor.variables & self.open - shared), not self.curve.has_inputs(factor), is_scalable

    def settle_sum(self, node: Node, aim: Aim) -> None:
        """Terms that vary with x come first, and constants then place them."""
        terms = sorted(terms_of(node), key=lambda each: not self.curve.has_inputs(each[0]))
        is_first = True
        for term, sign in terms:
            if not self.is_open(term):
                continue
            known = [each for each in terms if not self.is_open(each[0])]
            is_last = all(other is term or not self.is_open(other) for other, _ in terms)
            if self.curve.has_inputs(term):
                self.settle(term, self.aim_of_varying(known, sign, aim, is_first, is_last))
            else:
                self.settle(term, aim.at(self.size_of_constant(known, sign, aim, is_last)))
            is_first = False

    def aim_of_varying(self, known: list[tuple[Node, int]], sign: int, aim: Aim, is_first: bool, is_last: bool) -> Aim:
        places = aim if is_first else self.landscape.places(self.random, self.count)
        if aim.size is not None and aim.level is not None:
            share = 1.0 if is_first else self.signs(0.5) * self.decades(-1.5, 0)
            return aim._replace(size=sign * share * aim.size)
        if aim.size is not None and not (known and is_last):
            return places.at(aim.size * self.signs(0.75) * self.decades(-1, 0.2))
        if not known:
            return places.at(None)
        rest = self.total(known, places.far)
        comparable = np.abs(rest) * self.signs(0.8) * self.decades(-1.5, 1.5)
        if aim.size is None:
            return places.at(comparable)
        return places.at(np.where(self.chance(0.5), comparable, sign * (aim.size - rest)))

    def size_of_constant(self, known: list[tuple[Node, int]], sign: int, aim: Aim, is_last: bool) -> Floats | None:
        if not known:
            return None if aim.size is None else aim.size * self.decades(-0.5, 0.5)
        centre, far = self.total(known, aim.centre), self.total(known, aim.far)
        if aim.level is not None and is_last:
            # A kink exactly at a point would have no slope to follow.
            return np.asarray(sign * (aim.level - centre + (far - centre) * self.random.normal(0, 0.05, self.count)))
        choices = [np.abs(far) * self.signs(0.85) * self.decades(-1.5, 1.2)]
        if any(self.curve.has_inputs(term) for term, _ in known):
            ends = [self.total(known, np.full(self.count, row)) for row in (0, self.problem.n - 1)]
            near, other = np.where(self.chance(0.5), ends, ends[::-1])
            beyond = -sign * (near + (near - other) * self.decades(-2.5, 0.7))
            among = -sign * (centre + (far - centre) * self.random.normal(0, 0.15, self.count))
            # x − a is mostly a distance from a place, and x + a mostly a sum of like amounts.
            choices += [beyond, among, *([among] * 3 if self.is_difference(known, sign) else choices * 2)]
        if aim.size is not None:
            choices += [sign * (aim.size - far)] * max(1, len(choices) // 3)
        return np.array(choices)[self.random.integers(len(choices), size=self.count), np.arange(self.count)]

    def is_difference(self, known: list[tuple[Node, int]], sign: int) -> bool:
        return any(other != sign for term, other in known if self.curve.has_inputs(term))

    def within_bounds(self, index: int, values: Floats) -> Floats:
        low, high = self.problem.low[index], self.problem.high[index]
        if not self.problem.is_bounded[index]:
            return values
        if np.isfinite(high - low):
            inside = low + (high - low) * self.random.random(self.count)
        else:
            edge, inward = (low, 1) if np.isfinite(low) else (high, -1)
            inside = edge + inward * (abs(edge) or self.landscape.sizes[index]) * self.decades(-2, 1)
        for candidate in (-values, values):
            inside = np.where((candidate >= low) & (candidate <= high), candidate, inside)
        return np.asarray(inside)

    def is_open(self, node: Node) -> bool:
        return not self.open.isdisjoint(node.variables)

    def value(self, node: Node, rows: Ints) -> Floats:
        values = computed([node], [*(x[rows] for x in self.problem.points.inputs), *self.theta.T])[0]
        return np.asarray(values + np.zeros(self.count))

    def measure(self, node: Node, aim: Aim) -> Floats:
        return self.value(node, aim.far) - np.where(aim.is_change, self.value(node, aim.centre), 0)

    def total(self, terms: list[tuple[Node, int]], rows: Ints) -> Floats:
        return np.asarray(sum(sign * self.value(term, rows) for term, sign in terms))

    def chance(self, share: float) -> Mask:
        return self.random.random(self.count) < share

    def signs(self, positive: float) -> Floats:
        return np.where(self.chance(positive), 1.0, -1.0)

    def decades(self, low: float, high: float) -> Floats:
        return np.asarray(10 ** self.random.uniform(low, max(low, high), self.count))
