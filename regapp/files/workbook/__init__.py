"""A fit as a workbook: its parameters, the data, the curve as a live formula, and charts of those cells."""

from pathlib import Path

from regapp.data.sheet import DELETED
from regapp.errors import FileError
from regapp.files.report.subject import Subject
from regapp.files.tables import new_workbook
from regapp.files.workbook.chart import draw_charts
from regapp.files.workbook.front import write_front
from regapp.files.workbook.layout import Layout
from regapp.files.workbook.values import write_curves, write_data, write_readings
from regapp.project.project import Project

# With two formulas a row and a chart of them all, more would make a spreadsheet crawl.
MOST_POINTS = 100_000
MOST_SERIES = 200
# Up to here, the charts keep a copy of their points, which a file preview needs to draw them.
MANY_POINTS = 5000
COLUMN_WIDTH, DATE_WIDTH = 17, 19


def require_workbook_size(project: Project) -> None:
    """Needs no fit, so that the refusal comes at once."""
    points = _points(project)
    for count, most, what in ((points, MOST_POINTS, "points"), (len(project.visible), MOST_SERIES, "series")):
        if count > most:
            raise FileError(
                f"A workbook with live formulas can have at most {most:,} {what}, and this has {count:,}. "
                "Export the curve or the points as a table instead."
            )


def write_workbook(path: Path, subject: Subject) -> None:
    require_workbook_size(subject.project)
    with new_workbook(path, is_large=_points(subject.project) > MANY_POINTS) as book:
        layout = Layout(book, subject)
        for write in (write_front, write_data, write_curves, write_readings, draw_charts):
            write(layout)
        has_dates = any(each.origin for each in (*layout.inputs, layout.y))
        for sheet in book.worksheets():
            sheet.set_column(0, layout.y_place + 12 + 4 * len(subject.units), DATE_WIDTH if has_dates else COLUMN_WIDTH)
            sheet.set_landscape()
            sheet.fit_to_pages(1, 0)


def _points(project: Project) -> int:
    return (project.sheet.size - len(project.sheet.rows_with(DELETED))) * len(project.choice.outputs)
