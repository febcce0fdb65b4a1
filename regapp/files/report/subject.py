"""What a report or a workbook is about."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from regapp.analysis.comparison import SeriesFit, common_title, common_units
from regapp.analysis.reading_off import Given, parse_given
from regapp.analysis.summary import FitSummary, summarise
from regapp.caching import cached_property
from regapp.data.units import titled
from regapp.errors import FitError, UserError
from regapp.files.opening import TableSet
from regapp.files.report.blocks import joined
from regapp.fitting.fit import Fit
from regapp.fitting.meanings import definitions_of
from regapp.fitting.parameter import Parameter
from regapp.fitting.shared import SharedFit
from regapp.progress import checkpoint
from regapp.project.project import Project
from regapp.project.tables import files_held_out

MOST_NAMED = 3
# In a title. The tables and the method have names in full.
LONGEST_NAME = 60


@dataclass(frozen=True)
class Asked:
    """What is to be read off each curve. Each of the `points` has a value for every input."""

    points: Sequence[Sequence[Given]] = ()
    given_y: Sequence[Given] = ()
    area: tuple[float, float] | None = None
    extrema: bool = False

    @classmethod
    def of(cls, project: Project) -> "Asked":
        """What the Read off tab lists."""
        try:
            given_x = parse_given(project.read_off.given_x, project.x_column)
            given_y = parse_given(project.read_off.given_y, project.y_column)
        except UserError as error:
            raise UserError(f"Among the values to read off: {error}") from None
        held, along = [Given(each) for each in project.held], project.view.along
        points = [[*held[:along], each, *held[along + 1 :]] for each in given_x]
        if len(held) > 1:
            return cls(points)
        return cls(points, given_y, project.read_off.area)


@dataclass(frozen=True)
class ProjectFile:
    """The file of a project, and what it holds: None if it has yet to be saved as the project is now."""

    name: str
    saved: Project | None = None
    lacks: Path | None = None
    """A file of test rows that the project has gained since."""


@dataclass(frozen=True, eq=False)
class Fitted:
    """One series that has a fit. `project` has it active."""

    result: SeriesFit
    project: Project
    summary: FitSummary

    @property
    def name(self) -> str:
        return self.result.series.name

    @property
    def fit(self) -> Fit:
        return self.summary.fit

    @property
    def estimates(self) -> dict[str, Parameter]:
        """The parameters, and then the derived values."""
        return self.summary.parameters | self.summary.derived


@dataclass(frozen=True, eq=False)
class Subject:
    """A project with its `fits`, kept ones included."""

    project: Project
    fits: Sequence[SeriesFit]
    project_file: ProjectFile
    version: str
    """Of the program."""
    asked: Asked = field(default_factory=Asked)
    tables: TableSet | None = None

    @property
    def test_file(self) -> Path | None:
        """The last file that has given the project held-out rows."""
        paths = files_held_out(self.project)
        return Path(paths[-1]) if paths else None

    @property
    def is_tuned_on_test(self) -> bool:
        return any(each.summary.is_tuned_on_test for each in self.fitted)

    @property
    def own(self) -> list[SeriesFit]:
        return [each for each in self.fits if not each.kept]

    @property
    def has_series(self) -> bool:
        return len(self.project.series) > 1

    @cached_property
    def fitted(self) -> list[Fitted]:
        """Raises FitError if no series has a fit."""
        if not (fitted := self._summarised(self.own)):
            raise FitError(self.own[0].problem)
        return fitted

    @cached_property
    def kept(self) -> list[Fitted]:
        return self._summarised([each for each in self.fits if each.kept])

    @cached_property
    def units(self) -> dict[str, str]:
        """By the name of every parameter and derived value. One that is not certain is empty."""
        return common_units(self.project, [each.result for each in self.fitted], [each.summary for each in self.fitted])

    @property
    def joint(self) -> SharedFit | None:
        return self.fitted[0].result.outcome.joint

    @property
    def shared(self) -> tuple[str, ...]:
        return self.joint.names if self.joint else ()

    def title_of(self, parameter: str) -> str:
        return common_title([each.summary for each in self.fitted], parameter)

    def heading_of(self, parameter: str) -> str:
        title = self.title_of(parameter)
        return titled(f"{title} (shared)" if parameter in self.shared else title, self.units[parameter])

    @property
    def definitions(self) -> str:
        """A sentence that defines the derived values, if there are any."""
        shown = {name for each in self.fitted for name in each.summary.derived}
        formulas = [f"{name} = {text}" for name, text in definitions_of(self.fitted[0].fit).items() if name in shown]
        return f"Derived from the parameters: {'; '.join(formulas)}." if formulas else ""

    @property
    def x_name(self) -> str:
        return joined([each.name for each in self.project.input_columns])

    @property
    def y_name(self) -> str:
        names = [self.project.sheet.columns[each].name for each in self.project.choice.outputs]
        return joined(names) if len(names) <= MOST_NAMED else f"{len(names)} columns"

    @property
    def title(self) -> str:
        y, x = (name if len(name) <= LONGEST_NAME else f"{name[:LONGEST_NAME]}…" for name in (self.y_name, self.x_name))
        return f"{y} against {x}"

    def _summarised(self, fits: Sequence[SeriesFit]) -> list[Fitted]:
        fitted = []
        for index, each in enumerate(fits):
            checkpoint(index / len(fits))
            if each.outcome.fit:
                summary = summarise(each.outcome, self.project.view.level)
                fitted.append(Fitted(each, self.project.activating(each.series), summary))
        return fitted
