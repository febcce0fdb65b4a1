"""Writes the files that --out, --report and --workbook name."""

import argparse
import os
from collections.abc import Mapping
from pathlib import Path

from regapp.analysis.comparison import SeriesFit, parameter_table
from regapp.arrays import Floats
from regapp.cli.figure import FIGURE_SUFFIXES, dressed, write_figure
from regapp.data import notation
from regapp.errors import UserError
from regapp.files import results, tables
from regapp.files.opening import TableSet
from regapp.files.project_file import SUFFIX, save_project
from regapp.fitting.fit import Fit
from regapp.project.project import Project

PAGE_SUFFIXES = (".html", ".htm")
SUFFIXES = {
    "out": (*tables.SUFFIXES, *FIGURE_SUFFIXES, *PAGE_SUFFIXES, SUFFIX),
    "report": (".pdf", *PAGE_SUFFIXES),
    "workbook": (".xlsx",),
}
GRID_POINTS = "1000"


def add_output_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "reports", "with --at, --at-y, --area and --extrema as the values read off"
    ).add_argument
    add("--report", type=Path, metavar="FILE.pdf|html", help="the figure, the results, the method and how to repeat it")
    add("--workbook", type=Path, metavar="FILE.xlsx", help="the data, the parameters, a live formula and a chart")


def check_output(options: argparse.Namespace) -> None:
    if options.grid and not (options.out and options.out.suffix.lower() in tables.SUFFIXES):
        raise UserError("--grid goes with --out FILE.csv or FILE.xlsx.")
    targets = _targets(options)
    for option, path in targets.items():
        if path.suffix.lower() not in SUFFIXES[option]:
            *others, last = SUFFIXES[option]
            choices = f"one of {', '.join(others)}, {last}" if others else last
            raise UserError(f"--{option} must end in {choices}.")
    if len({os.path.normcase(os.path.realpath(path)) for path in targets.values()}) < len(targets):
        raise UserError("--out, --report and --workbook each need a file of their own.")
    _protect(options, *options.files, *options.data, options.test, options.grid)


def check_output_for(options: argparse.Namespace, project: Project) -> None:
    """What can be refused once the data is read, and before it is fitted."""
    _protect(options, *project.source.paths)
    if options.workbook:
        from regapp.files.workbook import require_workbook_size

        require_workbook_size(project)


def write_outputs(options: argparse.Namespace, project: Project, fits: list[SeriesFit], read: TableSet | None) -> None:
    """`read` has the tables as read, unless they came from a project file."""
    project, report = dressed(options, project), [options.report] if options.report else []
    if options.out and options.out.suffix.lower() in PAGE_SUFFIXES:
        report.append(options.out)
    elif options.out:
        _write_out(options, project, fits, read.failures if read else {})
    if report or options.workbook:
        from regapp.cli.documents import write_documents

        write_documents(options, report, project, fits, read)


def _targets(options: argparse.Namespace) -> dict[str, Path]:
    return {option: path for option in SUFFIXES if (path := getattr(options, option))}


def _protect(options: argparse.Namespace, *sources: Path | str | None) -> None:
    for option, path in _targets(options).items():
        for source in sources:
            if source and results.same_file(path, Path(source)):
                raise UserError(f"--{option} would overwrite the input, {source}.")


def _write_out(
    options: argparse.Namespace, project: Project, fits: list[SeriesFit], failures: Mapping[str, str]
) -> None:
    """`failures` has the reason for each file that could not be read."""
    suffix, own = options.out.suffix.lower(), [each for each in fits if not each.kept]
    has_several = len(own) + len(failures) > 1
    if suffix == SUFFIX:
        save_project(options.out, project)
    elif suffix in FIGURE_SUFFIXES:
        write_figure(options, project, fits)
    elif options.grid == "series" or (has_several and not options.grid):
        tables.write_table(options.out, parameter_table(own, project.view.level, failures), options.decimal_comma)
    else:
        curves = {
            each.series.name: _curve(options.grid or GRID_POINTS, project.activating(each.series), each.outcome.fit)
            for each in own
            if each.outcome.fit
        }
        table = results.by_series(curves) if has_several else curves.popitem()[1]
        tables.write_table(options.out, table, options.decimal_comma)


def _curve(grid: str, project: Project, fit: Fit) -> results.Results:
    if grid == "data":
        return results.curve_at_data(project, fit)
    return results.curve_at(project, fit, _inputs(grid, project, fit))


def _inputs(grid: str, project: Project, fit: Fit) -> list[Floats]:
    column, parts = project.x_column, grid.split(",")
    if grid.isdecimal():
        return project.along(results.grid(*fit.extents[project.view.along], count=int(grid[:12])))
    if len(parts) == 3 and not os.path.exists(grid):  # noqa: PTH110 (Path.exists raises on a long name)
        start, stop = (notation.parse_value(column, part) for part in parts[:2])
        return project.along(results.grid(start, stop, step=notation.parse_distance(column, parts[2])))
    return results.inputs_from(Path(grid), project)
