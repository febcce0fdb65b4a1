"""Finds the columns that label groups of rows."""

import re
from collections.abc import Sequence

import numpy as np

from regapp.data.column import Column

# Enough rows, evenly spread, to meet every group that is worth a fit.
_SAMPLE_ROWS = 20_000
_MAX_IDS = 500
_ID_NAME = re.compile(
    r"(?i)(?:(?:run|subj(?:ect)?|group|batch|lot|rep(?:licate)?|plate|well|trial|sample|series|set|cycle|scan|"
    r"channel|sensor|station|site|patient|participant|animal|mouse|rat|chick|tree|plant|plot|block|class|"
    r"exp(?:eriment)?|specimen|treatment|condition|sex)[ _.]?(?:id|n[or]\.?|num(?:ber)?|#)?|(?:.*[ _.])?id)"
)


def group_columns(columns: Sequence[Column], numeric: Sequence[int]) -> tuple[int, ...]:
    """Text with repeats, and repeated ids as long as two of the `numeric` columns remain to be fitted."""
    ids = [index for index in numeric if _ID_NAME.fullmatch(columns[index].name) and _holds_ids(columns[index])]
    ids = ids[: max(len(numeric) - 2, 0)]
    texts = [index for index, each in enumerate(columns) if 2 <= len(each.categories or ()) <= len(each.values) / 2]
    return tuple(sorted(ids + texts))


def _holds_ids(column: Column) -> bool:
    values = column.values[:: len(column.values) // _SAMPLE_ROWS + 1]
    values = values[~np.isnan(values)]
    ids = np.unique(values)
    return not column.is_date and 2 <= len(ids) <= min(len(values) / 2, _MAX_IDS) and not (ids % 1).any()
