"""What a plot calls its series, and the columns of a table that had no header."""

import re

from regapp.data.units import stated_unit
from regapp.project.project import Project
from regapp.project.series import Series

# The reader's stand-in for a missing name.
_STAND_IN = re.compile(r"\bcol([0-9]+)(?![0-9A-Za-z_])")


def series_title(project: Project, series: Series) -> str:
    """A group that is only a number goes by its column too, as in “Subject 1” or “Temperature 25 °C”."""
    if series.by is None or not re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?", series.group):
        return series.name
    column = project.sheet.columns[series.by]
    unit = stated_unit(column)
    words = [column.short_name, series.group, unit] if unit else [column.name, series.group]
    return series.name.removesuffix(series.group) + " ".join(words)


def presentable(project: Project, text: str) -> str:
    """With x and y in place of names such as col2, which mean nothing to a figure's reader."""

    def letter(found: re.Match[str]) -> str:
        for symbol, keys in (("x", project.choice.inputs), ("y", project.choice.outputs)):
            for place, key in enumerate(keys, 1):
                if found[0] in re.findall(r"\w+", project.sheet.columns[key].name):
                    return symbol if len(keys) == 1 else f"{symbol}{place}"
        return f"column {found[1]}"

    return _STAND_IN.sub(letter, text)
