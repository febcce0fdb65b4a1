"""One model's entry in a ranking."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from regapp.fitting.fit import Fit
from regapp.fitting.model import Model
from regapp.fitting.suggest.score import Score


@dataclass(frozen=True, eq=False)
class Suggestion:
    """`model` is the one to apply. `fit` is its fit to the points that were compared, which may be a sample."""

    name: str
    model: Model[Any]
    fit: Fit
    scoring: Score
    doubt: str
    """Why the parameters cannot be trusted. Fits that are far behind get only the quick checks."""
    is_sampled: bool
    is_customary: bool = False
    """Whether it is the usual equation for such columns, and the points do not speak against it."""

    @property
    def title(self) -> str:
        return "Local (LWR)" if self.fit.is_smoother else self.fit.model.describe()

    @property
    def score(self) -> float:
        """In y's units. Lower is better."""
        return self.scoring.value


def ranked(found: Iterable[Suggestion]) -> list[Suggestion]:
    """By score, except that a customary fit is first, and a doubtful one never.

    Of two ways to write one curve, the earlier stays ahead.
    """
    ordered = sorted(found, key=lambda each: (not each.is_customary, float(f"{each.score:.9g}")))
    sound = [each for each in ordered if not each.doubt][:1]
    return sound + [each for each in ordered if each not in sound]
