"""The command's options for figures."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING

from regapp.analysis.comparison import SeriesFit
from regapp.errors import UserError
from regapp.project.project import Project

if TYPE_CHECKING:
    from regapp.ui.page import FigureStyle

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")


def add_figure_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("figures").add_argument
    add("--title", metavar="TEXT", help=r"may hold \alpha, m^2 and V_{max}, as may the labels")
    add("--x-label", metavar="TEXT", help="the title of the x axis")
    add("--y-label", metavar="TEXT", help="the title of the y axis")
    add("--size-mm", type=float, nargs=2, metavar=("W", "H"), help="on paper; a journal's column is about 85 wide")
    add("--pixels", type=int, nargs=2, metavar=("WIDTH", "HEIGHT"), help="in place of --size-mm; default 1600 1040")
    add("--dpi", type=int, metavar="N", help="of a PNG; default 300")
    add("--font-size", type=float, metavar="PT", help="default 8, 10 or 16, by the figure's size")
    add("--log-x", action="store_true", help="a logarithmic x axis; the fit is the same")
    add("--log-y", action="store_true", help="a logarithmic y axis")
    add("--equation", action="store_true", help="print the equation on a figure")
    add("--residuals", action="store_true", help="plot the residuals beneath the fit")


def dressed(options: argparse.Namespace, project: Project) -> Project:
    """With the titles and axes that the options ask for."""
    given = {"title": options.title, "x_title": options.x_label, "y_title": options.y_label}
    titles = {name: text for name, text in given.items() if text is not None}
    view = project.view
    if options.log_x and not view.log_x:
        view = replace(view, log_x=True, x_range=None)
    if options.log_y and not view.log_y:
        view = replace(view, log_y=True, y_range=None)
    return replace(project, view=view, style=replace(project.style, **titles))


def figure_style(options: argparse.Namespace) -> "FigureStyle":
    from regapp.ui.page import USUAL_DPI, FigureStyle, font_size_for, size_of_pixels

    usual, dpi = FigureStyle(), USUAL_DPI if options.dpi is None else options.dpi
    width, height = options.size_mm or (usual.width_mm, usual.height_mm)
    if options.pixels:
        if options.size_mm:
            raise UserError("Give --size-mm or --pixels, not both. --dpi sets the pixels of a size in mm.")
        width, height, dpi = size_of_pixels(options.pixels[0], options.pixels[1], options.dpi)
    font_size = font_size_for(width, height) if options.font_size is None else options.font_size
    return FigureStyle(width, height, dpi, font_size, options.equation, options.residuals)


def write_figure(options: argparse.Namespace, project: Project, fits: list[SeriesFit]) -> None:
    from regapp.ui.figure import Figure
    from regapp.ui.page import start_qt

    style = figure_style(options)
    start_qt()
    Figure(dressed(options, project), fits, style).write(options.out)
