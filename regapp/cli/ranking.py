"""Suggest's ranking, as the command prints it."""

from collections.abc import Sequence
from typing import Any

from regapp.data import notation
from regapp.data.column import Column
from regapp.fitting.suggest import Suggestion, score_meaning


def ranking_json(ranking: Sequence[Suggestion]) -> list[dict[str, Any]]:
    """The JSON's `ranking`, best first."""
    return [
        {
            "name": each.name,
            "title": each.title,
            "score": each.score,
            "rmse": each.scoring.error,
            "effective_df": each.scoring.parameters,
            "n": each.fit.n,
            "doubt": each.doubt or None,
        }
        for each in ranking
    ]


def ranking_lines(ranking: Sequence[Suggestion], x: Column | None = None) -> list[str]:
    """The ranking as a table for reading. `x` lets a length along dates be written as a duration."""
    rows = [("", "name", "model", "score", "RMSE", "parameters", "")]
    for place, each in enumerate(ranking, 1):
        model = each.fit.model.describe(lambda length: notation.distance(x, length) if x else notation.number(length))
        figures = (
            notation.number(each.score),
            notation.number(each.scoring.error),
            notation.number(each.scoring.parameters, 3),
        )
        rows.append((f"{place}.", each.name, model, *figures, "doubtful" if each.doubt else ""))
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    lines = [
        "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, "><<>>><", widths, strict=True)).rstrip()
        for row in rows
    ]
    lines.append(score_meaning(ranking))
    if any(each.doubt for each in ranking):
        lines.append("A doubtful fit has not converged, or has parameters that the data does not determine.")
    if ranking and ranking[0].is_sampled:
        lines.append(f"The models were compared on a random {ranking[0].fit.n:,} of the points.")
    return lines
