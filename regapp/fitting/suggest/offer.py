"""Whether some model suits the points so much better than a polynomial that it is worth a line unasked."""

from collections.abc import Sequence
from typing import NamedTuple

from regapp.fitting.fit import Fit
from regapp.fitting.linear.polynomial import Polynomial
from regapp.fitting.suggest import Suggestion, ranked, suggestions

# Below this share of the polynomial's error, a fit is far closer, and not only simpler.
FAR_CLOSER = 0.8
# An equation that is no closer must save at least so many parameters.
FAR_SIMPLER = 2
# Fewer points say too little to bother anyone with. From the second number on, a missed shape shows in the residuals.
LEAST_POINTS, ENOUGH_FOR_PATTERNS = 6, 30


class FarBetter(NamedTuple):
    suggestion: Suggestion
    sentence: str


def far_better(shown: Fit, titles: tuple[str, str]) -> FarBetter | None:
    """The best model for a polynomial's data, if it is the usual one, or far ahead of this and the best polynomial."""
    data = shown.data
    if data.n < LEAST_POINTS or len(data.names) > 1:
        return None
    found = suggestions(data, titles=titles)
    if (polynomial := next(found, None)) is None:
        return None
    is_line = polynomial.scoring.parameters <= FAR_SIMPLER
    if is_line and polynomial.scoring.independent == polynomial.fit.n >= ENOUGH_FOR_PATTERNS:
        return None
    return far_better_among(ranked([polynomial, *found]), shown)


def far_better_among(ranking: Sequence[Suggestion], shown: Fit | None = None) -> FarBetter | None:
    polynomial = next((each for each in ranking if each.name == Polynomial.kind), None)
    if polynomial is None or (best := ranking[0]).doubt:
        return None
    if best.is_customary:
        return FarBetter(best, f"{best.title} is usual for such columns, and suits these points.")
    ours, theirs = best.scoring, polynomial.scoring
    if not (ours.value and ours.is_far_ahead_of(theirs)):
        return None
    if shown:
        theirs = theirs._replace(error=shown.statistics.rmse, parameters=shown.statistics.effective_df)
    if ours.error < FAR_CLOSER * theirs.error:
        return FarBetter(best, f"{best.title}: a far better fit than a polynomial.")
    if best.fit.is_smoother or ours.parameters > theirs.parameters - FAR_SIMPLER:
        return None
    counts = f"{ours.parameters:.0f} parameters instead of {theirs.parameters:.0f}"
    return FarBetter(best, f"{best.title}: as close as a polynomial, with {counts}.")
