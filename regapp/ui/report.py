"""Writes a report with its figure, as a PDF or as one HTML page. All of it may run on any thread."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from regapp.files.atomic import write_bytes
from regapp.files.report.blocks import Report, reworded
from regapp.files.report.content import report_of
from regapp.files.report.page import html_page
from regapp.files.report.readings import unknowns_of
from regapp.files.report.subject import Subject
from regapp.scene.markup import parse
from regapp.scene.names import presentable
from regapp.ui.figure import Figure
from regapp.ui.page import FigureStyle
from regapp.ui.report_pdf import WIDTH_MM, pdf_of

FIGURE = FigureStyle(width_mm=WIDTH_MM, height_mm=105, font_size=9, residuals=True)


def write_report(path: Path, subject: Subject) -> None:
    """As a PDF if the name says so, and otherwise as HTML."""
    project, report = subject.project, _worded_as_the_figure(subject)
    # The page has the title, so the figure does without.
    untitled = replace(project, style=replace(project.style, title=""))
    figure = Figure(untitled, subject.fits, FIGURE, unknowns_of(subject))
    if path.suffix.lower() == ".pdf":
        write_bytes(path, pdf_of(report, figure))
    else:
        write_bytes(path, html_page(report, figure.svg()).encode())


def _worded_as_the_figure(subject: Subject) -> Report:
    """With the figure's title, and with its x and y for the columns of a table that had no header."""
    project, report = subject.project, report_of(subject)
    reword = partial(presentable, project)
    # An equation calls a computed column x or y already, and a file's name must stay as it is.
    has_computed = any(project.sheet.columns[key].formula for key in project.choice.used)
    names = " ".join([report.byline, subject.project_file.name])
    if not has_computed and reword(names) == names:
        report = reworded(report, reword)
    return replace(report, title=parse(project.style.title) or [(reword(subject.title), 0)])
