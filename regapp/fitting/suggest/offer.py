"""Whether some model suits the points so much better than a polynomial that it is worth a line unasked."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from regapp.fitting.linear.polynomial import Polynomial
from regapp.fitting.suggest import Suggestion

# A difference in BIC of more than 10 is Kass and Raftery's "very strong" evidence.
VERY_STRONG = 10
# Below this share of the polynomial's error, a fit is far closer, and not only simpler.
FAR_CLOSER = 0.8
# An equation that is no closer must save at least so many parameters.
FAR_SIMPLER = 2


class Offer(NamedTuple):
    suggestion: Suggestion
    sentence: str


def offer_among(ranking: Sequence[Suggestion]) -> Offer | None:
    """The first of a ranking, if it beats the best polynomial by far."""
    polynomial = next((each for each in ranking if each.name == Polynomial.kind), None)
    if polynomial is None or (best := ranking[0]).doubt or not 0 < best.score < polynomial.score:
        return None
    ours, theirs = best.scoring, polynomial.scoring
    if 2 * ours.independent * math.log(theirs.value / ours.value) < VERY_STRONG:
        return None
    if ours.error < FAR_CLOSER * theirs.error:
        return Offer(best, f"{best.title}: a far closer fit than a polynomial.")
    if best.fit.is_smoother or ours.parameters > theirs.parameters - FAR_SIMPLER:
        return None
    counts = f"{ours.parameters:.0f} parameters do what takes a polynomial {theirs.parameters:.0f}"
    return Offer(best, f"{best.title}: {counts}.")
