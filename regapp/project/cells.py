"""Text that is typed or pasted into the table's cells."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regapp.arrays import Ints
from regapp.data import notation
from regapp.errors import UserError
from regapp.project.columns import with_choice
from regapp.project.project import Project

MOST_PASTED_CELLS = 1_000_000


def cells_of(text: str) -> list[list[str]]:
    """Cells as a spreadsheet puts them on the clipboard."""
    lines = [[cell.strip() for cell in line.split("\t")] for line in text.rstrip("\r\n").splitlines()]
    if sum(map(len, lines)) > MOST_PASTED_CELLS:
        raise UserError(
            f"At most {MOST_PASTED_CELLS:,} cells can be pasted into the table. Paste them on the canvas instead."
        )
    return lines


def with_cells(project: Project, rows: Ints, columns: Sequence[int], lines: Sequence[Sequence[str]]) -> Project:
    """Writes a line of texts into each of these rows. A new label joins its column, and may start a series."""
    width = max(map(len, lines), default=0)
    if width > len(columns):
        raise UserError(
            f"The cells are {width} columns wide, but only {len(columns)} lie from the cursor on. "
            "Edit ▸ Columns adds more."
        )
    sheet = project.sheet
    for place, key in enumerate(columns[:width]):
        reached = np.array([place < len(line) for line in lines])
        texts, column = [line[place] for line in lines if place < len(line)], sheet.columns[key]
        if column.categories is not None and (
            fresh := [text for text in dict.fromkeys(texts) if text and text not in column.codes]
        ):
            column = replace(column, categories=(*column.categories, *fresh))
            sheet = sheet.with_column(column, key)[0]
        values = [notation.parse_value(column, text) if text else np.nan for text in texts]
        sheet = sheet.applying(sheet.setting("", rows[reached], {key: values}))[0]
    project = replace(project, sheet=sheet)
    return with_choice(project, project.choice) if project.choice.by in columns[:width] else project
