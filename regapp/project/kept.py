"""Fits that are kept beside the present one."""

from dataclasses import replace
from typing import Any

from regapp.errors import UserError
from regapp.fitting.model import Model
from regapp.project.project import FitSpec, Project
from regapp.project.series import Series

# One for each colour that they can have.
MOST_KEPT = 10


def with_kept(project: Project, series: Series, model: Model[Any]) -> Project:
    """A fit that is kept already is not kept again. Its id is the first that is free, and sets its colour."""
    if any(each.model == model and each.series.has_same_points(series) for each in project.kept):
        return project
    free = sorted(set(range(MOST_KEPT)) - {each.id for each in project.kept})
    if not free:
        raise UserError(f"At most {MOST_KEPT} fits can be kept. Remove one under Compare first.")
    return replace(project, kept=(*project.kept, FitSpec(free[0], series, model)))
