"""Sentences about the data that belong beside any fit of it."""

import numpy as np

from regapp.data import notation
from regapp.project.columns import carried_errors
from regapp.project.project import Project


def column_notes(project: Project) -> list[str]:
    """What the computed columns in use have done to the data."""
    notes, sheet = carried_errors(project), project.sheet
    for key in (*project.choice.inputs, *project.choice.outputs):
        column = sheet.columns[key]
        if column.formula:
            complete = np.logical_and.reduce([np.isfinite(sheet.values(each)) for each in column.formula.inputs])
            undefined = complete & ~np.isfinite(sheet.values(key))
            undefined[sheet.status.rows] = False
            if count := int(np.count_nonzero(undefined)):
                notes.append(f"“{column.name}” is undefined on {notation.count(count, 'row')}, which the fit skips.")
    return notes
