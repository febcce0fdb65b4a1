"""The `regapp fit` line that repeats a result."""

import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from regapp.data import notation
from regapp.data.column import Column
from regapp.data.read_options import ReadOptions
from regapp.data.rows import Holdout, HoldoutKind
from regapp.errors import UserError
from regapp.expression.parsing import NAME, as_typed, identifier, with_names
from regapp.files.opening import ColumnNames, TableSet, with_named_columns, with_test_file
from regapp.files.origin import Origin
from regapp.files.report.blocks import Command
from regapp.files.report.subject import Subject
from regapp.fitting.model import Model
from regapp.fitting.nonlinear.model import EQUATIONS
from regapp.fitting.settings import Kind
from regapp.learn.descent import Descent, descent_of
from regapp.project.columns import with_name
from regapp.project.project import Project
from regapp.project.series import RowRules
from regapp.project.tables import namesakes
from regapp.project.view import View

# Of each list of values to read off. More would bury the rest of the line.
MOST_ASKED = 24
SEPARATOR_NAMES = {"\t": "tab", " ": "space"}

Option = tuple[str, str | None]
"""A name without its dashes, and its value if it takes one."""


@dataclass(frozen=True)
class Repeat:
    """`needs_project` is empty if the line works on the data's own files, and otherwise says why it cannot."""

    command: Command
    needs_project: str = ""


class _NeedsProject(Exception):
    """No options can say this, so the line has to name a project file."""


def repeat_of(subject: Subject) -> Repeat:
    project = replace(subject.project, model=_model_in_effect(subject))
    try:
        files, options, reason = file_names(project), _from_tables(subject, project), ""
    except _NeedsProject as error:
        files, options, reason = [subject.project_file.name], _from_project_file(subject, project), str(error)
    options += _question_options(subject)
    names = [_quoted(f"./{name}" if name.startswith("-") else name) for name in files]
    return Repeat(Command(["regapp fit", *names, *map(_written, options)]), reason)


def file_names(project: Project) -> list[str]:
    """Without their folders, whichever system the project was saved on."""
    return [PureWindowsPath(path).name for path in project.source.paths]


def _model_in_effect(subject: Subject) -> Model[Any]:
    """The window shows a simpler model where the data cannot support the chosen one. The command would refuse."""
    model = subject.project.model
    if all(each.result.outcome.problem for each in subject.fitted):
        used = {each.fit.model for each in subject.fitted}
        if len(used) == 1:
            shown = used.pop()
            return replace(model, **{each.name: getattr(shown, each.name) for each in model.settings})
    return model


def _from_tables(subject: Subject, project: Project) -> list[Option]:
    """The options for the data's own files. Those on columns are tried on the tables, to see that they hold."""
    _require_options_suffice(project)
    try:
        origins = [Origin(Path(path)) for path in project.source.paths]
        tables = subject.tables or TableSet.of(origins, project.source.options)
    except UserError:
        raise _NeedsProject(_edits_or(project, "the data's own file can no longer be read")) from None
    names, rules = _as_in_the_file(subject, project, tables)
    return [
        *_reading_options(project.source.options),
        *_column_options(names),
        *_rule_options(project, rules, RowRules()),
        *([("test", subject.test_file.name)] if subject.test_file else []),
        *_model_options(project.model, None),
        *_result_options(project, (), View.level),
    ]


def _from_project_file(subject: Subject, project: Project) -> list[Option]:
    """The options that turn what the file holds into this project."""
    saved = subject.project_file.saved or subject.project
    has_other_columns = project.choice != saved.choice
    return [
        *(_column_options(_names(project, lambda key: project.sheet.columns[key].name)) if has_other_columns else ()),
        *_rule_options(project, project.rules, RowRules() if has_other_columns else saved.rules),
        *([("test", test.name)] if (test := subject.project_file.lacks) else []),
        *(_model_options(project.model, saved.model) if project.model != saved.model else ()),
        *_result_options(project, saved.shared, saved.view.level),
    ]


def _require_options_suffice(project: Project) -> None:
    descent, names = descent_of(project.model), file_names(project)
    if not names:
        raise _NeedsProject("the data came from no file")
    if len(set(names)) < len(names):
        raise _NeedsProject("some of the files have the same name")
    if len(project.visible) < len(project.series):
        raise _NeedsProject("some series were hidden")
    if project.rules.holdout.kind is HoldoutKind.RANDOM and project.rules.holdout.seed != Holdout.seed:
        raise _NeedsProject("the held-out rows were drawn afresh")
    if descent and descent.start:
        raise _NeedsProject("the descent was started at a chosen point")


def _as_in_the_file(subject: Subject, project: Project, tables: TableSet) -> tuple[ColumnNames, RowRules]:
    """Names for the columns, the plainest that work, and the rules in terms of those."""
    columns, positions = project.sheet.columns, namesakes(project.sheet.columns, tables.first.columns)

    def by_name(key: int) -> str:
        return columns[key].file_name or columns[key].name

    def spelt_out(key: int) -> str:
        if not (formula := columns[key].formula):
            return by_name(key)
        parts = [
            f"({spelt_out(each)})" if columns[each].formula else as_typed(by_name(each)) for each in formula.inputs
        ]
        return with_names(formula.source, {f"x{number}": part for number, part in enumerate(parts, 1)})

    def by_position(key: int) -> str:
        return f"col{positions[key] + 1}" if key in positions else spelt_out(key)

    for name in (by_name, spelt_out, by_position):
        try:
            names, rules = _names(project, name, tables.has_several_files), _with_file_names(project).rules
            again = replace(with_named_columns(tables.project(), names, tables, by_default=True), rules=rules)
            tables.require_no_doubt(again)
            if subject.test_file:
                again = with_test_file(again, Origin(subject.test_file))
            if _has_same_points(project, again) and not _misses_a_name(project, again):
                return names, rules
        except UserError:
            continue
    raise _NeedsProject(_edits_or(project, "the columns or series are not as the data's own file has them"))


def _edits_or(project: Project, reason: str) -> str:
    return "rows were edited, added or left out by hand" if project.sheet.is_edited else reason


def _names(project: Project, name: Callable[[int], str], has_several_files: bool = False) -> ColumnNames:
    choice = project.choice
    by, errors, sd_x = (None if key is None else name(key) for key in (choice.by, choice.weights, choice.sd_x))
    if has_several_files and by:
        # Each file is a series unasked. Groups within files have a column that is named for both.
        by = by.partition(", ")[2] or None
    sd = errors if choice.weights_are_sd else None
    weights = None if sd else choice.weight_rule.replace("²", "^2") or errors
    return ColumnNames(list(map(name, choice.inputs)), list(map(name, choice.outputs)), by, weights, sd, sd_x)


def _with_file_names(project: Project) -> Project:
    for key, column in project.sheet.columns.items():
        if column.file_name:
            project = with_name(project, key, column.file_name)
    return project


def _has_same_points(ours: Project, theirs: Project) -> bool:
    if [each.group for each in ours.series] != [each.group for each in theirs.series]:
        return False
    used = [(*each.columns_in_use, *each.series[0].roles.used) for each in (ours, theirs)]
    return (
        len(used[0]) == len(used[1])
        and all(map(np.array_equal, ours.sheet.status, theirs.sheet.status))
        and all(
            np.array_equal(ours.sheet.values(one), theirs.sheet.values(other), equal_nan=True)
            for one, other in zip(*used, strict=True)
        )
    )


def _misses_a_name(ours: Project, theirs: Project) -> bool:
    """Whether the model speaks of an input by a name that the command would not know."""
    typed = [getattr(ours.model, each.name) for each in ours.model.settings if each.kind is Kind.TEXT]
    words = set(re.findall(NAME, " ".join([*typed, *ours.shared]).casefold()))
    lost = [
        one.name for one, other in zip(ours.input_columns, theirs.input_columns, strict=True) if one.name != other.name
    ]
    return any(
        identifier(name).casefold() in words or any(f"`{name}`" in each for each in typed) or name in ours.shared
        for name in lost
    )


def _reading_options(options: ReadOptions) -> Iterator[Option]:
    options = replace(options, separator=SEPARATOR_NAMES.get(options.separator or "", options.separator))
    for field in fields(options):
        option, value = field.name.replace("_", "-"), getattr(options, field.name)
        if value is True:
            yield option, None
        elif value != field.default:
            yield from ((option, str(each)) for each in (value if isinstance(value, tuple) else [value]))


def _column_options(names: ColumnNames) -> Iterator[Option]:
    yield from (("x", each) for each in names.inputs)
    yield from (("y", each) for each in names.outputs)
    others = {"by": names.by, "weights": names.weights, "sd": names.sd, "sd-x": names.sd_x}
    yield from ((option, name) for option, name in others.items() if name)


def _rule_options(project: Project, rules: RowRules, base: RowRules) -> Iterator[Option]:
    if rules.where != base.where:
        yield "where", rules.where
    if rules.x_range and rules.x_range != base.x_range:
        yield "range", ",".join(_value(project.input_columns[0], end) for end in rules.x_range)
    if rules.holdout.kind is not HoldoutKind.NONE and rules.holdout != base.holdout:
        yield "hold-out", f"{rules.holdout.kind.value},{_text(rules.holdout.share)}"
    if rules.auto_by_test and not base.auto_by_test:
        yield "auto-by-test", None


def _model_options(model: Model[Any], saved: Model[Any] | None) -> Iterator[Option]:
    """What differs from the saved model's settings, or else from the defaults, after what chooses the model."""
    base = saved if saved and saved.kind == model.kind else type(model)()
    settings = model.settings
    if model.family is EQUATIONS:
        yield "model", getattr(model, "equation", None) or model.identity()["model"]
        # That option has named the equation, or the shape of the peaks, and starts from the defaults.
        base, settings = type(model)(), settings[1:]
    elif not any(each.selects_model for each in settings):
        yield "basis", model.kind
    for setting in settings:
        value = getattr(model, setting.name)
        has_changed = value != getattr(base, setting.name) or (
            setting.is_general and value != getattr(saved, setting.name, value)
        )
        if setting.kind is Kind.SWITCH:
            if value != setting.inverted:
                yield setting.option, None
        elif setting.selects_model or has_changed:
            yield setting.option, _text(value)
    for option, field in (("start", "start"), ("fix", "fix"), ("bound", "bounds"), ("derive", "derived")):
        yield from ((option, f"{name}={_text(value)}") for name, value in getattr(model, field, ()))
    yield from _descent_options(descent_of(model), descent_of(base))


def _descent_options(descent: Descent | None, saved: Descent | None) -> Iterator[Option]:
    if descent is None:
        if saved:
            yield "solver", "exact"
        return
    # --solver starts afresh, which would lose a saved starting point.
    if saved is None or descent.start is None:
        saved = Descent(descent.method)
        yield "solver", descent.method
    for name in ("rate", "steps", "batch_size", "seed"):
        if getattr(descent, name) != getattr(saved, name):
            yield name.replace("_", "-"), _text(getattr(descent, name))


def _result_options(project: Project, shared: tuple[str, ...], level: float) -> Iterator[Option]:
    if project.shared != shared and len(project.visible) > 1:
        yield from (("share", name) for name in project.shared)
    if project.view.level != level:
        yield "level", _text(project.view.level)


def _question_options(subject: Subject) -> Iterator[Option]:
    project, asked = subject.project, subject.asked
    for point in asked.points[:MOST_ASKED]:
        yield "at", ",".join(map(_value, project.input_columns, (each.value for each in point)))
    for each in asked.given_y[:MOST_ASKED]:
        yield "at-y", _value(project.y_column, each.value)
    if asked.area:
        yield "area", ",".join(_value(project.x_column, end) for end in asked.area)
    if asked.extrema:
        yield "extrema", None


def _value(column: Column, value: float) -> str:
    return notation.cell(column, value).replace(" ", "T")


def _text(value: object) -> str:
    """With every digit."""
    if isinstance(value, tuple):
        return ",".join(map(_text, value))
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)


def _written(option: Option) -> str:
    name, value = option
    if value is None:
        return f"--{name}"
    # Set apart, such a value would be taken for another option.
    return f"--{name}={_quoted(value)}" if value.startswith("-") else f"--{name} {_quoted(value)}"


def _quoted(word: str) -> str:
    """Double quotes wherever they will do, since Windows' terminal knows no others."""
    if re.fullmatch(r"[\w./:=+-]+", word):
        return word
    return shlex.quote(word) if re.search(r'["$`\\!]', word) else f'"{word}"'
