"""Reads NIST's nonlinear reference problems."""

import re
from typing import NamedTuple

import numpy as np

from regapp import Dataset

NAMES = """
Bennett5 BoxBOD Chwirut1 Chwirut2 DanWood ENSO Eckerle4 Gauss1 Gauss2 Gauss3 Hahn1 Kirby2 Lanczos1 Lanczos2 Lanczos3
MGH09 MGH10 MGH17 Misra1a Misra1b Misra1c Misra1d Nelson Rat42 Rat43 Roszman1 Thurber
""".split()  # noqa: SIM905


class Reference(NamedTuple):
    equation: str
    data: Dataset
    second_start: dict
    values: dict
    errors: dict
    rss: float


def reference(folder, name):
    text = (folder / "nist-nonlinear" / f"{name}.dat").read_text()
    left, equation = re.search(r"(y|log\[y\]) += (.*?)\+ +e\s", text[text.index("Model:") :], re.DOTALL).groups()
    rows = np.loadtxt(text.splitlines()[60:])
    y = rows[:, 0] if left == "y" else np.log(rows[:, 0])
    table = re.findall(r"(b\d) = +\S+ +(\S+) +(\S+) +(\S+)", text)
    starts, values, errors = ({row[0]: float(row[column]) for row in table} for column in (1, 2, 3))
    rss = float(re.search(r"Residual Sum of Squares: +(\S+)", text)[1])
    return Reference(equation, Dataset(rows[:, 1:], y), starts, values, errors, rss)


def digits(found, certified):
    """The fewest digits to which any of the values agrees."""
    return min(-np.log10(abs(found[name] / value - 1) + 1e-16) for name, value in certified.items())
