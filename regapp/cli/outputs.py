"""Writes the file that --out names."""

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
from regapp.files.project_file import SUFFIX, save_project
from regapp.fitting.fit import Fit
from regapp.project.project import Project

SUFFIXES = (*tables.SUFFIXES, *FIGURE_SUFFIXES, SUFFIX)
GRID_POINTS = "1000"


def check_output(options: argparse.Namespace) -> None:
    if options.grid and not (options.out and options.out.suffix.lower() in tables.SUFFIXES):
        raise UserError("--grid goes with --out FILE.csv or FILE.xlsx.")
    if options.out and options.out.suffix.lower() not in SUFFIXES:
        raise UserError(f"--out must end in one of {', '.join(SUFFIXES)}.")
    protect(options.out, *options.files, *options.data, options.test, options.grid)


def protect(out: Path | None, *sources: Path | str | None) -> None:
    for source in sources:
        if out and source and results.same_file(out, Path(source)):
            raise UserError(f"--out would overwrite the input, {source}.")


def write_output(
    options: argparse.Namespace, project: Project, fits: list[SeriesFit], failures: Mapping[str, str]
) -> None:
    """`failures` has the reason for each file that could not be read."""
    suffix, own = options.out.suffix.lower(), [each for each in fits if not each.kept]
    has_several = len(own) + len(failures) > 1
    if suffix == SUFFIX:
        save_project(options.out, dressed(options, project))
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
    return (
        results.curve_at_data(project, fit)
        if grid == "data"
        else results.curve_at(project, fit, _inputs(grid, project, fit))
    )


def _inputs(grid: str, project: Project, fit: Fit) -> list[Floats]:
    column, parts = project.x_column, grid.split(",")
    if grid.isdecimal():
        return project.along(results.grid(*fit.extents[project.view.along], count=int(grid[:12])))
    if len(parts) == 3 and not os.path.exists(grid):  # noqa: PTH110 (Path.exists raises on a long name)
        start, stop = (notation.parse_value(column, part) for part in parts[:2])
        return project.along(results.grid(start, stop, step=notation.parse_distance(column, parts[2])))
    return results.inputs_from(Path(grid), project)
