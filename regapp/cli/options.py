"""The command's options."""

import argparse
import re
from pathlib import Path
from typing import NoReturn

from regapp.cli.descent import add_descent_options, number
from regapp.cli.figure import add_figure_options
from regapp.cli.model_options import add_model_options
from regapp.cli.outputs import add_output_options
from regapp.cli.reading import add_reading_options
from regapp.errors import UserError
from regapp.formulas import LANGUAGES


class Parser(argparse.ArgumentParser):
    def __init__(self) -> None:
        super().__init__(prog="regapp fit", description="Fit a curve with no window.", allow_abbrev=False)
        # Values such as -1e-3, -1.5,20 and -log(x) are not options.
        self._negative_number_matcher = re.compile(r"-(\.?\d|\w*[(*/^+])")
        self.add_argument(
            "files", type=Path, nargs="+", metavar="FILE", help="tables, or a .regapp project to fit again"
        )
        self._add_columns()
        add_model_options(self)
        add_descent_options(self)
        add_reading_options(self)
        self._add_results()
        add_figure_options(self)
        add_output_options(self)

    def _add_columns(self) -> None:
        group = self.add_argument_group("columns", "COL is a name, col1, col2, … or an expression such as 'log(conc)'")
        add = group.add_argument
        add("--x", action="append", default=[], metavar="COL", help="repeat for several inputs")
        add("--y", action="append", default=[], metavar="COL", help="repeat for a series each")
        add("--by", metavar="COL", help="a series for each group in this column")
        add("--sd-x", metavar="COL", help="known standard deviations of x")
        add = group.add_mutually_exclusive_group().add_argument
        add("--sd", metavar="COL", help="known standard deviations of y")
        add("--weights", metavar="COL", help="relative weights: a column, or 1/y, 1/y^2, 1/x or 1/x^2")

        add = self.add_argument_group("rows").add_argument
        add("--where", metavar="CONDITION", help="the rows to fit, such as 'run == 3 and t > 2'")
        add("--range", metavar="FROM,TO", help="the stretch of x to fit")
        add("--test", type=Path, metavar="FILE", help="score the fit on these rows, without refitting")
        add("--hold-out", metavar="random|last[,SHARE]", help="score the fit on a share of the rows (default 0.2)")
        add("--auto-by-test", action="store_true", help="let Auto choose by the error on the test rows")
        add(
            "--data",
            type=Path,
            action="append",
            default=[],
            metavar="FILE",
            help="apply the project's settings to this table",
        )

    def _add_results(self) -> None:
        group = self.add_argument_group("results")
        add = group.add_argument
        add(
            "--share",
            action="append",
            default=[],
            metavar="NAME",
            help="one value of this parameter for all series; repeats",
        )
        add("--suggest", action="store_true", help="rank the models that suit the data")
        add("--at", action="append", default=[], metavar="X", help="predict there; repeats; several inputs: 1.5,20")
        add("--at-y", action="append", default=[], metavar="Y", help="find every x that gives this y; repeats")
        add("--area", metavar="FROM,TO", help="the area under the curve")
        add("--extrema", action="store_true", help="the curve's minima and maxima")
        add("--level", type=number, metavar="P", help="of the intervals (default 0.95)")
        add("--out", type=Path, metavar="FILE", help="a table, a figure, a report or a project, by its suffix")
        add(
            "--grid",
            metavar="GRID",
            help="the rows of --out: a count, FROM,TO,STEP, data, series, or a file of x values",
        )
        add("--decimal-comma", action="store_true", help="in a CSV or an Excel formula")
        add = group.add_mutually_exclusive_group().add_argument
        add("--formula", choices=LANGUAGES, help="print only the formula")
        add("--json", action="store_true", help="print only JSON")

    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message[0].upper()}{message[1:]}. See regapp fit --help.")
