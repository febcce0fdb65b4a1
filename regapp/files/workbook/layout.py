"""Where things stand in a workbook."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from regapp.caching import cached_property
from regapp.files.report.blocks import percent
from regapp.files.report.subject import Fitted, Subject
from regapp.files.workbook.cells import Content, Scale, Tab, Value
from regapp.files.workbook.live_formula import LiveFormula

# Of the first sheet, to the left of the charts.
FRONT_COLUMNS = 7


@dataclass
class Placed:
    """One series, with its rows on the sheets of data and of curves once those are written."""

    fitted: Fitted
    formula: LiveFormula | None = None
    cells: dict[str, str] = field(default_factory=dict)
    """The address of each parameter."""
    points: range = range(0)
    left_out: range = range(0)
    curve: range = range(0)

    @property
    def precision(self) -> float:
        """For rounding: a curve is known better than its points scatter."""
        return self.fitted.summary.statistics.rmse / 10


class Layout:
    """Every table has the series' name if there are several, then the inputs, then y at `y_place`."""

    def __init__(self, book: Any, subject: Subject) -> None:
        project, sheet = subject.project, subject.project.sheet
        self.book, self.subject = book, subject
        self.series = [Placed(each) for each in subject.fitted]
        self.front = Tab(book, "Fit")
        self.parameters = Tab(book, "Parameters") if subject.has_series and subject.units else None
        self.data, self.curve = Tab(book, "Data"), Tab(book, "Curve")
        *self.inputs, self.y = (
            Scale(sheet.columns[key], sheet.values(key)) for key in (*project.roles.inputs, project.roles.y)
        )
        if len(project.choice.outputs) > 1:
            self.y.title = "y"
        self.leading = [subject.project.series_heading] if subject.has_series else []
        self.y_place = len(self.leading) + len(self.inputs)
        self.level = percent(project.view.level)

    @cached_property
    def pieces(self) -> Tab:
        """A sheet that is made only if a curve needs it."""
        tab = Tab(self.book, "Pieces")
        tab.line("Within each piece, y = c0 + c1·t + c2·t² + c3·t³, where t = (x − start) / width.", "note")
        tab.headings(self.leading, ["start", "width", "c0", "c1", "c2", "c3"])
        return tab

    @property
    def input_titles(self) -> list[str]:
        return [each.title for each in self.inputs]

    def named(self, series: Placed) -> list[Content]:
        return [series.fitted.name] if self.leading else []

    def estimate(self, series: Placed, y: float, formula: str = "") -> Value:
        """A value of y, which shows at least two digits."""
        return self.y.value(y, formula, min(series.precision, abs(y)))

    def fit_at(self, tab: Tab, series: Placed, point: Sequence[float], y: float) -> Value:
        """The curve's value for the next row, as a formula of that row's inputs wherever one holds."""
        formula = series.formula
        if formula is None or not formula.holds_at(point[0]):
            return self.estimate(series, y)
        cells = [each.variable(tab.nearby(place)) for place, each in enumerate(self.inputs, len(self.leading))]
        return self.estimate(series, y, formula.of(cells))
