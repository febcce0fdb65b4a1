"""What a result answers."""

from dataclasses import dataclass, replace
from typing import Any

from regapp.data.rows import RowFilter, Side
from regapp.data.sheet import Roles, Sheet
from regapp.fitting.model import Model
from regapp.project.project import Project
from regapp.project.series import Series


@dataclass(frozen=True)
class Subset:
    """The columns and rows of one series."""

    roles: Roles
    rows: RowFilter

    @property
    def test_side(self) -> "Subset":
        """Test rows are scored unweighted, since a second file may come with no errors."""
        return Subset(Roles(self.roles.inputs, self.roles.y), replace(self.rows, side=Side.TEST))


@dataclass(frozen=True)
class FitRequest:
    """All that a fit depends on, so a result is current exactly when its request equals the present one."""

    sheet: Sheet
    subset: Subset
    model: Model[Any]
    auto_by_test: bool = False
    shared: tuple[str, ...] = ()
    partners: tuple[Subset, ...] = ()
    """With `shared`, every series of the joint fit, this one included."""
    choices: tuple[float, ...] = ()
    """The values that a validation has chosen already, for the settings on Auto in turn."""
    is_draft: bool = False
    """Whether a model that searches may go on from its last solution, as in a drag or right after an edit."""

    @property
    def chooses_by_test(self) -> bool:
        """Whether Auto goes by any held-out rows. A joint fit never does."""
        return self.auto_by_test and self.model.is_auto and not self.shared

    @property
    def chosen_model(self) -> Model[Any]:
        model = self.model
        for value in self.choices:
            if model.is_auto:
                model = model.with_tuning(value)
        return model


def requests_for(project: Project, series: list[Series]) -> list[FitRequest]:
    """The fit of the project's model to each of these series."""
    partners = tuple(_subset(project, each) for each in project.visible) if project.shared else ()
    shared = project.shared if len(partners) > 1 else ()
    return [
        FitRequest(project.sheet, _subset(project, each), project.model, project.rules.auto_by_test, shared, partners)
        for each in series
    ]


def request_for(project: Project) -> FitRequest:
    """The fit of the active series."""
    return requests_for(project, [project.active])[0]


def kept_requests(project: Project) -> list[FitRequest]:
    return [FitRequest(project.sheet, _subset(project, each.series), each.model) for each in project.kept]


def _subset(project: Project, series: Series) -> Subset:
    return Subset(series.roles, project.rows_of(series))
