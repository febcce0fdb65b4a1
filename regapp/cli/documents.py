"""Writes reports and workbooks. The command loads this only when it is asked for one."""

import argparse
from dataclasses import replace
from pathlib import Path

from regapp import __version__
from regapp.analysis.comparison import SeriesFit
from regapp.analysis.reading_off import Given
from regapp.cli.summary import Questions
from regapp.files.opening import TableSet
from regapp.files.project_file import SUFFIX, load_project
from regapp.files.report.subject import Asked, ProjectFile, Subject
from regapp.files.workbook import write_workbook
from regapp.project.project import Project


def write_documents(
    options: argparse.Namespace, reports: list[Path], project: Project, fits: list[SeriesFit], read: TableSet | None
) -> None:
    subject = Subject(project, fits, _project_file(options, project), __version__, _asked(options, project), read)
    if options.workbook:
        write_workbook(options.workbook, subject)
    for path in reports:
        from regapp.ui.page import start_qt
        from regapp.ui.report import write_report

        start_qt()
        write_report(path, subject)


def _project_file(options: argparse.Namespace, project: Project) -> ProjectFile:
    """The one that this run has written, or else the one whose table it fitted."""
    if options.out and options.out.suffix.lower() == SUFFIX:
        return ProjectFile(options.out.name, project)
    first: Path = options.files[0]
    if first.suffix.lower() == SUFFIX and not (options.files[1:] or options.data):
        return ProjectFile(first.name, load_project(first), options.test)
    return ProjectFile(first.stem + SUFFIX)


def _asked(options: argparse.Namespace, project: Project) -> Asked:
    """With no such option, what a project lists to be read off."""
    questions = Questions.of(options, project)
    points, given_y = [list(map(Given, each)) for each in questions.at], list(map(Given, questions.at_y))
    if points or given_y or questions.area:
        return Asked(points, given_y, questions.area, questions.extrema)
    return replace(Asked.of(project), extrema=questions.extrema)
