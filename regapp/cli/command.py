"""Runs `regapp fit`."""

import argparse
import io
import json
import os
import sys
from dataclasses import replace
from pathlib import Path

from regapp.arrays import Floats
from regapp.cli.options import Parser, project_from
from regapp.cli.report import readable, summary_of
from regapp.data import notation
from regapp.data.dataset_cache import DatasetCache
from regapp.errors import UserError
from regapp.files import results, tables
from regapp.files.project_file import SUFFIX, save_project
from regapp.fitting.fit import Fit
from regapp.formulas import formula_of
from regapp.project.project import Project

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")


def run_command(arguments: list[str]) -> int:
    try:
        output = _run(Parser().parse_args(arguments))
    except (UserError, MemoryError) as error:
        reason = error if isinstance(error, UserError) else "There is not enough memory for this."
        print(f"regapp: {reason}", file=sys.stderr)
        return 2
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        print(output, end="", flush=True)
    except OSError as error:
        print(f"regapp: Cannot print the result: {str(error.strerror).lower()}.", file=sys.stderr)
        # Or Python would try again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    return 0


def _run(options: argparse.Namespace) -> str:
    _check_output(options)
    project, table = project_from(options)
    _protect(options.out, project.source.path)
    at = [_point(project, text) for text in options.at]
    at_y = [notation.parse_value(project.y_column, text) for text in options.at_y]
    fit = project.model.fit(DatasetCache().dataset(project.sheet, project.roles))
    if options.formula:
        output = formula_of(fit, project.input_columns, project.y_column, options.formula, options.decimal_comma).text
    else:
        summary = summary_of(project, fit, at, at_y)
        output = json.dumps(summary, indent=2) + "\n" if options.json else readable(summary, project, fit, table)
    # Last, so that a failure above leaves every file untouched.
    if options.out:
        _write(options, project, fit)
    return output


def _check_output(options: argparse.Namespace) -> None:
    suffixes = (*tables.SUFFIXES, *FIGURE_SUFFIXES, SUFFIX)
    if options.grid and not (options.out and options.out.suffix.lower() in tables.SUFFIXES):
        raise UserError("--grid goes with --out FILE.csv or FILE.xlsx.")
    if not options.out:
        return
    if options.out.suffix.lower() not in suffixes:
        raise UserError(f"--out must end in one of {', '.join(suffixes)}.")
    _protect(options.out, options.file, options.data, options.grid)


def _protect(out: Path | None, *sources: Path | str | None) -> None:
    for source in sources:
        if out and source and results.same_file(out, Path(source)):
            raise UserError(f"--out would overwrite the input, {source}.")


def _point(project: Project, text: str) -> list[float]:
    columns = project.input_columns
    parts = text.split(",")
    if len(parts) != len(columns):
        raise UserError(
            f"--at {text} has {notation.count(len(parts), 'value')}, "
            f"but the fit has {notation.count(len(columns), 'input')}."
        )
    return [notation.parse_value(*each) for each in zip(columns, parts, strict=True)]


def _write(options: argparse.Namespace, project: Project, fit: Fit) -> None:
    suffix = options.out.suffix.lower()
    if suffix == SUFFIX:
        save_project(options.out, project)
    elif suffix in FIGURE_SUFFIXES:
        from regapp.ui.figure import FigureStyle, write_figure_offscreen

        style = replace(FigureStyle(*options.pixels), equation=options.equation)
        write_figure_offscreen(options.out, project, fit, style)
    elif options.grid == "data":
        tables.write_table(options.out, results.curve_at_data(project, fit), options.decimal_comma)
    else:
        curve = results.curve_at(project, fit, _grid(options.grid or "1000", project, fit))
        tables.write_table(options.out, curve, options.decimal_comma)


def _grid(text: str, project: Project, fit: Fit) -> list[Floats]:
    column, parts = project.x_column, text.split(",")
    if text.isdecimal():
        return project.along(results.grid(*fit.extents[project.view.along], count=int(text[:12])))
    if len(parts) == 3 and not os.path.exists(text):  # noqa: PTH110 (Path.exists raises on a long name)
        start, stop = (notation.parse_value(column, part) for part in parts[:2])
        return project.along(results.grid(start, stop, step=notation.parse_distance(column, parts[2])))
    return results.inputs_from(Path(text), project)
