"""What a plot calls the columns of a table that had no header."""

import re

from regapp.project.project import Project

# The reader's stand-in for a missing name.
_STAND_IN = re.compile(r"\bcol([0-9]+)(?![0-9A-Za-z_])")


def presentable(project: Project, text: str) -> str:
    """With x and y in place of names such as col2, which mean nothing to a figure's reader."""

    def letter(found: re.Match[str]) -> str:
        for symbol, keys in (("x", project.choice.inputs), ("y", project.choice.outputs)):
            for place, key in enumerate(keys, 1):
                if found[0] in re.findall(r"\w+", project.sheet.columns[key].name):
                    return symbol if len(keys) == 1 else f"{symbol}{place}"
        return f"column {found[1]}"

    return _STAND_IN.sub(letter, text)
