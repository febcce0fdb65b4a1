"""The features φ of a model h(x) = θᵀφ(x)."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from regapp.arrays import Floats
from regapp.expression.form import Form
from regapp.fitting.fit import Inputs

MOST_FEATURES = 200


class Features(ABC):
    """A hashable value, so that a dataset can keep what it has computed for it.

    With an intercept, the first feature is the constant 1. The features that are computed may differ
    from those that the user sees, as long as they span the same curves.
    """

    intercept: bool

    @property
    @abstractmethod
    def labels(self) -> tuple[str, ...]:
        """The names of the user's features, in the order of the coefficients."""

    @abstractmethod
    def fill(self, inputs: Inputs, out: Floats) -> None:
        """Writes each feature's values into its row of `out`, of shape (size, points)."""

    @property
    def size(self) -> int:
        return len(self.labels)

    def at(self, inputs: Inputs) -> Floats:
        out = np.empty((self.size, len(inputs[0])))
        with np.errstate(all="ignore"):
            self.fill(inputs, out)
        return out

    def to_user(self, theta: Floats, offset: float) -> Floats:
        """The user's coefficients for the curve offset + θᵀφ."""
        return np.asarray(theta + offset * (np.arange(self.size) == 0))

    def user_matrix(self) -> Floats:
        """The linear part of `to_user`."""
        return np.eye(self.size)

    def from_user_matrix(self) -> Floats:
        """The inverse of `user_matrix`: columns that combine these features into the user's."""
        return np.eye(self.size)

    def ridge_matrix(self, factor: Floats) -> Floats:
        """Columns that combine these features into the ones that ridge standardises by default."""
        return np.eye(self.size)

    def forms(self, theta: Floats, offset: float, extents: Floats) -> Iterator[Form]:
        """Ways to write offset + θᵀφ as one expression, the most familiar first."""
        return iter(())

    def breaks(self) -> Floats | None:
        """Where cubic pieces meet, with both ends, if the features are made of such pieces."""
        return None

    def slope_step(self, x: Floats, usual: float) -> Floats | float:
        """The step for a numerical derivative at x."""
        return usual

    def explain_dependence(self, index: int) -> str:
        return f"The data cannot tell {self.labels[index]} from the other features."

    def explain_undefined(self, index: int, count: int, example: str) -> str:
        rows = "1 row" if count == 1 else f"{count:,} rows"
        return f"{self.labels[index]} is undefined or too large on {rows}, such as where {example}."
