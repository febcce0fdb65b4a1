"""Polynomial features that stay well-conditioned on any x.

They are the Newton products (x − a₀)(x − a₁)…, each scaled to at most 1 on the data, where every
node aₖ is the data point at which the product so far is largest (Leja's order). Unlike Chebyshev
polynomials on the data's range, they suit clustered x and a stray x alike; and since they are
products of differences, an offset such as a Unix time costs no digits.
"""

import itertools
import math
import operator
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regapp.arrays import Floats, chunks
from regapp.caching import cached_property
from regapp.data.notation import raised
from regapp.errors import FitError
from regapp.expression.form import Form, shifted
from regapp.fitting.fit import Inputs
from regapp.fitting.linear.features import Features
from regapp.progress import reusable

BINS = 32_768
# With ten bins or more to each node of the highest degree, no two nodes belong in one bin.
LEAST_FILLED_BINS = 200

Chain = tuple[tuple[float, float], ...]
"""For one input, each (node, scale): Nₖ₊₁ = Nₖ · (x − node) · scale."""


@reusable()
def leja_chain(x: Floats, degree: int, through_zero: bool) -> Chain:
    """Shorter than `degree` when x has too few distinct values."""
    x = _representatives(x)
    product = np.ones(len(x))
    node, scale = 0.0 if through_zero else float(x.min()), 1.0
    chain = []
    for _ in range(degree):
        peak, peak_row = 0.0, 0
        for rows in chunks(len(x), 65_536):
            part = product[rows]
            part *= scale
            part *= np.abs(x[rows] - node)
            if part[row := int(part.argmax())] > peak:
                peak, peak_row = float(part[row]), rows.start + row
        if peak < 1e-200:
            break
        # A power of two scales without rounding.
        scale = 2.0 ** -math.ceil(math.log2(peak))
        chain.append((node, scale))
        node = float(x[peak_row])
    return tuple(chain)


def _representatives(x: Floats) -> Floats:
    """The ends and one x from each narrow bin, which give as good nodes as all. Huddled x must all be searched."""
    if len(x) < 4 * BINS or not 0 < (spread := float(x.max()) - (low := float(x.min()))) < math.inf:
        return x
    found = np.full(BINS + 1, np.nan)
    for rows in chunks(len(x)):
        found[((x[rows] - low) / spread * BINS).astype(np.intp)] = x[rows]
    found = found[~np.isnan(found)]
    return np.append(found, [low, x.max()]) if len(found) >= LEAST_FILLED_BINS else x


@lru_cache(64)
def exponents(inputs: int, degree: int) -> tuple[tuple[int, ...], ...]:
    """Each monomial's powers, by total degree: 1, x₁, x₂, x₁², x₁x₂, x₂², …"""
    return tuple(
        tuple(factors.count(axis) for axis in range(inputs))
        for total in range(degree + 1)
        for factors in itertools.combinations_with_replacement(range(inputs), total)
    )


@dataclass(frozen=True)
class NewtonFeatures(Features):
    """Products of the inputs' Newton polynomials up to a total degree.

    An input with a shorter chain, such as one that is 0 or 1, lacks the powers that would only repeat its lower ones.
    """

    chains: tuple[Chain, ...]
    degree: int
    intercept: bool
    names: tuple[str, ...]

    @cached_property
    def monomials(self) -> tuple[tuple[int, ...], ...]:
        """With the constant, whether or not it is a feature."""
        most = [len(chain) for chain in self.chains]
        return tuple(each for each in exponents(len(most), self.degree) if all(map(operator.le, each, most)))

    @property
    def powers(self) -> tuple[tuple[int, ...], ...]:
        return self.monomials[not self.intercept :]

    @property
    def size(self) -> int:
        return len(self.powers)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(
            "·".join(raised(name, power) for name, power in zip(self.names, powers, strict=True) if power) or "1"
            for powers in self.powers
        )

    @cached_property
    def recipe(self) -> list[tuple[int | None, int, float, float]]:
        """For each feature but the constant: the earlier one that it extends, and the new factor."""
        row_of = {powers: row for row, powers in enumerate(self.powers) if any(powers)}
        recipe = []
        for powers in row_of:
            axis = next(axis for axis, power in enumerate(powers) if power)
            parent = tuple(power - (index == axis) for index, power in enumerate(powers))
            recipe.append((row_of.get(parent), axis, *self.chains[axis][powers[axis] - 1]))
        return recipe

    def fill(self, inputs: Inputs, out: Floats) -> None:
        if self.intercept:
            out[0] = 1
        # The scales are a few powers of two, so scaling x first is exact, and spares each feature a pass.
        scaled: dict[tuple[int, float], Floats] = {}
        for row, (parent, axis, node, scale) in zip(out[int(self.intercept) :], self.recipe, strict=True):
            if (axis, scale) not in scaled:
                scaled[axis, scale] = inputs[axis] * scale
            np.subtract(scaled[axis, scale], node * scale, out=row)
            if parent is not None:
                row *= out[parent]

    def in_powers(self, theta: Floats, offset: float, centres: Sequence[float], scales: Sequence[float]) -> Floats:
        """The coefficients of offset + θᵀφ in powers of (x − centre) / scale, rounded only once.

        The constant comes first, with or without an intercept.
        """
        every = self.monomials
        values = [Fraction(0)] * (not self.intercept) + [Fraction(value) for value in theta.tolist()]
        terms = dict(zip(every, values, strict=True))
        terms[every[0]] += Fraction(offset)
        for axis, chain in enumerate(self.chains):
            for start in (powers for powers in every if not powers[axis]):
                line = [
                    (*start[:axis], k, *start[axis + 1 :]) for k in range(min(self.degree - sum(start), len(chain)) + 1)
                ]
                expanded = _expand([terms[powers] for powers in line], chain, centres[axis], scales[axis])
                terms.update(zip(line, expanded, strict=True))
        try:
            rounded = np.array([float(value) for value in terms.values()])
            if all(abs(near) > 1e-300 or not exact for near, exact in zip(rounded, terms.values(), strict=True)):
                return rounded
        except OverflowError:
            pass
        raise FitError("The coefficients of these powers of x do not fit in floating point. Rescale x.")

    def to_user(self, theta: Floats, offset: float) -> Floats:
        count = len(self.chains)
        return self.in_powers(theta, offset, [0.0] * count, [1.0] * count)[not self.intercept :]

    def forms(self, theta: Floats, offset: float, extents: Floats) -> Iterator[Form]:
        """Plain powers, then powers of centred and scaled inputs, then nested products."""
        count = len(self.chains)
        centres, scales = zip(*(_round_frame(*ends) for ends in extents[:-1].tolist()), strict=True)
        scaled = tuple(
            shifted(f"x{axis + 1}", centre) + (f" / {scale!r}" if scale != 1 else "")
            for axis, (centre, scale) in enumerate(zip(centres, scales, strict=True))
        )
        for definitions, frame in (((), ([0.0] * count, [1.0] * count)), (scaled, (centres, scales))):
            monomials = [_monomial(powers, first_variable=len(definitions) + 1) for powers in self.monomials]
            with suppress(FitError):
                yield Form.weighted_sum(self.in_powers(theta, offset, *frame), monomials, definitions)
        if "inf" not in (nested := self._nested(theta.tolist(), offset)):
            yield Form((nested,))

    def _nested(self, theta: list[float], offset: float) -> str:
        """The Newton form that the fit itself uses, which holds on any x."""
        first = int(self.intercept)

        def branch(row: int | None, constant: float, scale: float) -> str:
            parts = [repr(constant)] if constant or row is not None else []
            for child, (parent, axis, node, step) in enumerate(self.recipe, first):
                if parent == row:
                    inner = branch(child, theta[child] * scale * step, scale * step)
                    parts.append(f"{shifted(f'x{axis + 1}', node)} * ({inner})")
            return " + ".join(parts) or "0.0"

        return branch(None, offset + theta[0] * first, 1.0)

    def user_matrix(self) -> Floats:
        tables = np.zeros((len(self.chains), self.degree + 1, self.degree + 1))
        tables[:, 0, 0] = 1
        with np.errstate(all="ignore"):
            for table, chain in zip(tables, self.chains, strict=True):
                for k, (node, scale) in enumerate(chain[: self.degree]):
                    table[:, k + 1] = (np.roll(table[:, k], 1) - node * table[:, k]) * scale
            return self._tensor(tables)

    def from_user_matrix(self) -> Floats:
        tables = np.zeros((len(self.chains), self.degree + 1, self.degree + 1))
        tables[:, 0, 0] = 1
        with np.errstate(all="ignore"):
            for table, chain in zip(tables, self.chains, strict=True) if self.degree else ():
                _fill_powers(table, chain[: self.degree], -chain[0][0], 1.0)
            return self._tensor(tables)

    def ridge_matrix(self, factor: Floats) -> Floats:
        """Powers of each input about its mean, so that neither its unit nor its origin matters."""
        tables = np.zeros((len(self.chains), self.degree + 1, self.degree + 1))
        tables[:, 0, 0] = 1
        for axis, (table, chain) in enumerate(zip(tables, self.chains, strict=True) if self.degree else ()):
            scale = chain[0][1]
            # The first row of R holds the features' means, and feature 1 + axis is linear in x.
            mean = factor[0, 1 + axis] / factor[0, 0] / scale if self.intercept else 0.0
            _fill_powers(table, chain[: self.degree], mean, scale)
        return self._tensor(tables)

    def _tensor(self, tables: NDArray[Any]) -> Floats:
        """The change of basis that one table per input makes together."""
        powers = np.array(self.powers).T
        return np.asarray(np.prod([table[np.ix_(k, k)] for table, k in zip(tables, powers, strict=True)], axis=0))


def _fill_powers(table: Floats, chain: Chain, shift: float, scale: float) -> None:
    """Writes ((x − first node − shift) · scale)ᵏ into column k, as weights of the Newton polynomials."""
    nodes, scales = np.array(chain).T
    top = len(nodes)
    for k in range(top):
        table[:top, k + 1] = table[:top, k] * (nodes - nodes[0] - shift) * scale
        table[1 : top + 1, k + 1] += table[:top, k] * scale / scales


def _expand(newton: Sequence[Fraction], chain: Chain, centre: float, unit: float) -> list[Fraction]:
    """Horner's rule on polynomials: Newton coefficients to those of ((x − centre) / unit)ᵏ."""
    powers, zero = [newton[-1]], Fraction(0)
    for value, (node, scale) in zip(newton[-2::-1], chain[: len(newton) - 1][::-1], strict=True):
        shift, stretch = ((Fraction(centre) - Fraction(node)) * Fraction(scale), Fraction(unit) * Fraction(scale))
        powers = [low * stretch + same * shift for low, same in zip([zero, *powers], [*powers, zero], strict=True)]
        powers[0] += value
    return powers


def _monomial(powers: Sequence[int], first_variable: int) -> str:
    factors = [(f"x{number}", power) for number, power in enumerate(powers, first_variable) if power]
    return " * ".join(f"{name} ** {power}" if power > 1 else name for name, power in factors)


def _round_frame(low: float, high: float) -> tuple[float, float]:
    """A centre and a half-width that are short to write."""
    half = float(f"{(high - low) / 2:.1g}") or 1.0
    return round((low + high) / 2, -math.floor(math.log10(half))) + 0.0, half
