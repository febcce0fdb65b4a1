"""The command's options for figures."""

import argparse
from dataclasses import replace

from regapp.analysis.comparison import SeriesFit
from regapp.project.project import Project

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")


def add_figure_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("figures").add_argument
    add("--pixels", type=int, nargs=2, default=(), metavar=("WIDTH", "HEIGHT"), help="of a figure")
    add("--equation", action="store_true", help="print the equation on a figure")


def write_figure(options: argparse.Namespace, project: Project, fits: list[SeriesFit]) -> None:
    from regapp.ui.figure import FigureStyle, write_figure_offscreen

    style = replace(FigureStyle(*options.pixels), equation=options.equation)
    write_figure_offscreen(options.out, project, fits, style)
