"""A fitted number with its uncertainty."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parameter:
    """`low` and `high` are the ends of its confidence interval. What is undefined is NaN."""

    value: float
    se: float
    low: float
    high: float
    is_fixed: bool = False
