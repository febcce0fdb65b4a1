"""The command's options, and the project that they describe."""

import argparse
import dataclasses
import re
from pathlib import Path
from typing import Any, NoReturn

from regapp.data import notation
from regapp.data.sheet import Roles, Sheet
from regapp.errors import FileError, UserError
from regapp.files.project_file import SUFFIX, load_project
from regapp.files.reading import ReadOptions, Table, read_table
from regapp.fitting.catalogue import MODELS
from regapp.fitting.linear.basis import Basis
from regapp.fitting.model import Model
from regapp.fitting.settings import AUTO
from regapp.formulas import LANGUAGES
from regapp.learn.descent import METHODS, Descent
from regapp.project.project import Project, Source, View

SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}


def number(text: str) -> float:
    """argparse names the type in its message."""
    return notation.parse_number(text)


class Parser(argparse.ArgumentParser):
    def __init__(self) -> None:
        super().__init__(prog="regapp fit", description="Fit a curve with no window.", allow_abbrev=False)
        # Values such as -1e-3 and -1.5,20 are not options.
        self._negative_number_matcher = re.compile(r"-\.?\d")
        self.add_argument("file", type=Path, help="a table, or a .regapp project to fit again")
        bases = [kind for kind, model in MODELS.items() if issubclass(model, Basis)]

        add = self.add_argument_group("columns").add_argument
        add("--x", action="append", default=[], metavar="COL", help="a name or col1, col2, …; repeat for several")
        add("--y", metavar="COL")
        add("--data", type=Path, metavar="FILE", help="apply the project's settings to this table")
        add = self.add_argument_group("weights").add_mutually_exclusive_group().add_argument
        add("--weights", metavar="COL", help="relative weights")
        add("--sd", metavar="COL", help="standard deviations, for weights of 1/sd^2")

        add = self.add_argument_group("model").add_mutually_exclusive_group().add_argument
        add("--degree", metavar="N|auto", help="a polynomial (the default, with auto)")
        add("--tau", metavar="T|auto", help="LWR; with dates, a duration such as 6h")
        add("--terms", metavar="TERMS", help="your own features, such as 'x, log(x)'")
        add("--basis", choices=bases)
        add = self.add_argument_group("model settings").add_argument
        add("--local-degree", type=int, choices=range(3))
        add("--size", metavar="N|auto", help="of the basis")
        add("--period", metavar="P", help="of the Fourier basis")
        add("--no-intercept", action="store_const", const=True)
        add("--ridge", metavar="L")
        add("--robust", action="store_true", help="play down outliers")
        add("--solver", choices=("exact", *METHODS))
        add("--rate", type=number, help="gradient descent's learning rate")
        add("--batch-size", type=int, metavar="N")
        add("--seed", type=int, metavar="N")

        add = self.add_argument_group("reading").add_argument
        add("--separator", metavar="CHAR", help="one character, or tab or space")
        add("--decimal", metavar=".|,")
        add("--encoding", metavar="NAME")
        add("--header-row", type=int, metavar="LINE", help="0 for no header")
        add("--date-order", metavar="dmy|mdy|ymd")
        add("--missing", action="append", metavar="CODE", help="a further code for a missing value; repeats")
        add("--transpose", action="store_const", const=True, help="each row is a series")
        add("--sheet", metavar="NAME", help="of a workbook")

        add = self.add_argument_group("results").add_argument
        add("--at", action="append", default=[], metavar="X", help="predict there; repeats; several inputs: 1.5,20")
        add("--at-y", action="append", default=[], metavar="Y", help="find every x that gives this y; repeats")
        add("--level", type=number, metavar="P", help="of the intervals (default 0.95)")
        add("--out", type=Path, metavar="FILE", help=".csv, .xlsx, .png, .svg, .pdf or .regapp")
        add("--grid", metavar="GRID", help="the rows of --out: a count, FROM,TO,STEP, 'data', or a file of x values")
        add("--pixels", type=int, nargs=2, default=(), metavar=("WIDTH", "HEIGHT"), help="of a figure")
        add("--equation", action="store_true", help="print the equation on a figure")
        add("--decimal-comma", action="store_true", help="in a CSV or an Excel formula")
        add = self.add_argument_group("printing").add_mutually_exclusive_group().add_argument
        add("--formula", choices=LANGUAGES, help="print only the formula")
        add("--json", action="store_true", help="print only JSON")

    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message[0].upper()}{message[1:]}. See regapp fit --help.")


def project_from(options: argparse.Namespace) -> tuple[Project, Table | None]:
    """The project that the options describe, and the table as read unless it came from a project file."""
    saved = load_project(options.file) if options.file.suffix.lower() == SUFFIX else None
    if options.data and not saved:
        raise UserError("--data goes with a .regapp project, whose settings it applies to another table.")
    project, table = saved or Project(), None
    inputs, y, weights = options.x, options.y, options.weights or options.sd
    are_sd = bool(options.sd) or (project.roles.weights_are_sd and not weights)
    reading = {each.name: getattr(options, each.name) for each in dataclasses.fields(ReadOptions)}
    reading = {
        name: tuple(value) if name == "missing" else value for name, value in reading.items() if value is not None
    }
    if "separator" in reading:
        reading["separator"] = SEPARATOR_NAMES.get(reading["separator"].lower(), reading["separator"])

    if saved:
        names = [column.name for column in saved.sheet.columns]
        inputs, y = inputs or [names[index] for index in saved.roles.inputs], y or names[saved.roles.y]
        weights = weights or (None if saved.roles.weights is None else names[saved.roles.weights])
    if saved and not options.data:
        if reading:
            raise UserError("A project holds its table as read, so the reading options do not apply.")
        found = [_saved_column(saved, name) for name in (*inputs, y, *([weights] if weights else []))]
        roles = Roles(tuple(found[: len(inputs)]), found[len(inputs)], found[-1] if weights else None, are_sd)
        if roles != saved.roles:
            project = dataclasses.replace(saved, roles=roles, view=View(level=saved.view.level))
    else:
        path = options.data or options.file
        read_options = dataclasses.replace(project.source.options, **reading)
        table = read_table(path, read_options)
        roles = roles_in(table, inputs, y, weights, are_sd)
        if doubt := table.doubt(roles.used):
            raise FileError(doubt.message)
        view = dataclasses.replace(project.view, x_range=None, y_range=None, held=(), along=0)
        source = Source(path.name, str(path.resolve()), read_options)
        project = Project(Sheet.of(table.columns), roles, project.model, (), view, source)
        if saved and saved.x_column.is_date != project.x_column.is_date:
            kind = "dates" if saved.x_column.is_date else "numbers"
            raise UserError(f"The project's settings are for {kind}, which “{project.x_column.name}” does not hold.")

    if options.level is not None:
        if not 0 < options.level < 1:
            raise UserError("--level must lie between 0 and 1, such as 0.95.")
        project = dataclasses.replace(project, view=dataclasses.replace(project.view, level=options.level))
    return dataclasses.replace(project, model=_model(options, project)), table


def _saved_column(project: Project, name: str) -> int:
    names = [column.name for column in project.sheet.columns]
    for spellings in (names, [f"col{index + 1}" for index in range(len(names))]):
        if name in spellings:
            return spellings.index(name)
    raise FileError(f"There is no column '{name}' in the project; its columns are {', '.join(names[:30])}.")


def _model(options: argparse.Namespace, project: Project) -> Model[Any]:
    def along_x(text: str) -> float:
        one = len(project.roles.inputs) == 1
        return notation.parse_distance(project.x_column, text) if one else notation.parse_number(text)

    def parsed(option: str, parse: Any) -> Any:
        text = getattr(options, option)
        try:
            return AUTO if text.lower() == AUTO else parse(text)
        except ValueError as error:
            reason = error if isinstance(error, UserError) else f"“{text}” is not a whole number or auto."
            raise UserError(f"--{option}: {reason}") from None

    model, changes = project.model, dict[str, Any]()
    kind = options.basis or model.kind
    for option, named, parse in (("degree", "polynomial", int), ("tau", "local", along_x), ("terms", "terms", str)):
        if getattr(options, option) is not None:
            kind, changes[option] = named, parsed(option, parse)
    if kind != model.kind:
        model = MODELS[kind](robust=model.robust)

    def give(option: str, setting: str, value: Any, applies: bool = True) -> None:
        if not (applies and hasattr(model, setting)):
            raise UserError(f"--{option} does not apply to the {model.kind} model.")
        changes[setting] = value

    for option, parse in (("size", int), ("period", along_x), ("ridge", notation.parse_number)):
        if getattr(options, option) is not None:
            give(option, option, parsed(option, parse))
    if options.local_degree is not None:
        give("local-degree", "degree", options.local_degree, model.family.name == "local")
    if options.no_intercept:
        give("no-intercept", "intercept", False)
    solver = getattr(model, "solver", None)
    if options.solver:
        solver = None if options.solver == "exact" else Descent(options.solver)
    tuning = {name: value for name in ("rate", "batch_size", "seed") if (value := getattr(options, name)) is not None}
    if tuning and not solver:
        raise UserError("--rate, --batch-size and --seed go with --solver batch or stochastic.")
    if solver or hasattr(model, "solver"):
        give("solver", "solver", solver and dataclasses.replace(solver, **tuning))
    return dataclasses.replace(model, robust=model.robust or options.robust, **changes)


def roles_in(table: Table, inputs: list[str], y: str | None, weights: str | None, are_sd: bool) -> Roles:
    """The named columns, with the table's defaults for those not named."""
    chosen = [table.find(name) for name in inputs]
    output, weight = (None if name is None else table.find(name) for name in (y, weights))
    default_x, default_y = table.default_xy()

    def first_free(*preferred: int) -> int:
        for index in (*preferred, *table.usable):
            if index not in (*chosen, output, weight):
                return index
        raise FileError(f"{table.source} has too few columns of numbers for this fit.")

    chosen = chosen or [first_free(default_x, default_y)]
    return Roles(tuple(chosen), first_free(default_y, default_x) if output is None else output, weight, are_sd)
