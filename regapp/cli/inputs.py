"""The project that the command's files and options describe."""

import argparse
from dataclasses import replace
from pathlib import Path

from regapp.cli.model_options import model_from
from regapp.cli.reading import reading_options
from regapp.data import notation
from regapp.data.read_options import ReadOptions
from regapp.data.rows import Holdout, HoldoutKind
from regapp.errors import UserError
from regapp.expression.parsing import identifier
from regapp.expression.symbols import named_inputs
from regapp.files.opening import ColumnNames, TableSet, with_named_columns, with_test_file
from regapp.files.origin import Origin
from regapp.files.project_file import SUFFIX, load_project
from regapp.project.project import Project


def project_from(options: argparse.Namespace) -> tuple[Project, TableSet | None]:
    """With the tables as read, unless they came from a project file."""
    saved, paths = _saved_and_tables(options)
    names = ColumnNames(options.x, options.y, options.by, options.weights, options.sd, options.sd_x)
    reading = reading_options(options)
    tables = None
    if paths:
        usual = saved.source.options if saved else ReadOptions()
        tables = TableSet.of(list(map(Origin, paths)), replace(usual, **reading))
        if saved:
            project = _applied(saved, names, tables)
        else:
            names = _named_by_equation(options.model, names, tables) if options.model else names
            project = with_named_columns(tables.project(), names, tables, by_default=True)
    elif reading:
        raise UserError("A project holds its table as read, so the reading options do not apply.")
    else:
        assert saved
        project = replace(with_named_columns(saved, names, None, by_default=False), model=saved.model)
    project = _with_rules(project, options)
    if tables:
        tables.require_no_doubt(project)
    if options.test:
        project = with_test_file(project, Origin(options.test))
    if options.level is not None:
        if not 0 < options.level < 1:
            raise UserError("--level must lie between 0 and 1, such as 0.95.")
        project = replace(project, view=replace(project.view, level=options.level))
    if options.share and len(project.visible) < 2:
        raise UserError("--share needs several series: use --by, several --y or several files.")
    shared = tuple(dict.fromkeys(options.share)) or project.shared
    return replace(project, model=model_from(options, project), shared=shared), tables


def _saved_and_tables(options: argparse.Namespace) -> tuple[Project | None, list[Path]]:
    projects = [path for path in options.files if path.suffix.lower() == SUFFIX]
    if len(projects) > 1:
        raise UserError("Give one project at most. Tables after it are fitted with its settings.")
    if options.data and not projects:
        raise UserError("--data goes with a .regapp project, whose settings it applies to another table.")
    tables = [*options.data, *(path for path in options.files if path not in projects)]
    return load_project(projects[0]) if projects else None, tables


def _named_by_equation(text: str, names: ColumnNames, tables: TableSet) -> ColumnNames:
    """An equation such as `rate = V*conc/(K + conc)` says which columns it is about, unless it is written in x."""
    table = tables.first
    own = [table.columns[position].name for position in table.usable]
    left = text.partition("=")[0].strip(" `") if "=" in text else None
    outputs = names.outputs or [name for name in own if left in (name, identifier(name))][:1]
    inputs = [name for name in named_inputs(text, own) if name not in outputs]
    x, y = (table.columns[position].name for position in table.default_xy())
    if not outputs and {x, y} <= {*inputs}:
        # As in a*exp(-k*t) on columns t and k, where one of them has to be y.
        inputs.remove(y)
    return replace(names, inputs=names.inputs or inputs, outputs=outputs)


def _applied(saved: Project, names: ColumnNames, tables: TableSet) -> Project:
    """A project's analysis on other tables."""
    try:
        project = tables.carrying(saved)
    except UserError:
        # The options may name other columns in place of those that these tables lack.
        fresh = with_named_columns(tables.project(), names.or_those_of(saved), tables, by_default=True)
        view = replace(saved.view, x_range=None, y_range=None, held=(), along=0, lens_at=None)
        project = replace(fresh, rules=saved.rules, shared=saved.shared, view=view, style=saved.style)
    else:
        project = with_named_columns(project, names, tables, by_default=False)
    if saved.x_column.is_date != project.x_column.is_date:
        kind = "dates" if saved.x_column.is_date else "numbers"
        raise UserError(f"The project's settings are for {kind}, which “{project.x_column.name}” does not hold.")
    return replace(project, model=saved.model)


def _with_rules(project: Project, options: argparse.Namespace) -> Project:
    rules = project.rules
    if options.where is not None:
        rules = replace(rules, where=options.where.strip())
    if options.range:
        rules = replace(rules, x_range=notation.parse_range(project.input_columns[0], options.range))
    if options.hold_out:
        kind, _, text = options.hold_out.partition(",")
        share = notation.parse_number(text) if text else Holdout.share
        if kind not in ("random", "last") or not 0 < share < 1:
            raise UserError("--hold-out takes random or last, and perhaps a share between 0 and 1, as in last,0.3.")
        rules = replace(rules, holdout=Holdout(HoldoutKind(kind), share))
    return replace(project, rules=replace(rules, auto_by_test=rules.auto_by_test or options.auto_by_test))
