"""Changes to a project's columns, and the series that follow from them."""

import re
from dataclasses import replace

import numpy as np

from regapp.data import notation
from regapp.data.column import Column
from regapp.data.sheet import NOTHING, Roles, Sheet
from regapp.errors import UserError
from regapp.expression.algebra import derivative
from regapp.expression.columns import ColumnFormula
from regapp.expression.parsing import as_typed, identifier
from regapp.project.project import Project, ReadOff, ids_by_name
from regapp.project.series import ColumnChoice, Series

MOST_SERIES = 2000
# A column with too many groups nearly always shows it in a sample this large, which spares a sort of it all.
GROUP_SAMPLE = 50_000


def with_choice(project: Project, choice: ColumnChoice) -> Project:
    """The project with these columns fitted. A series keeps its look if it is still there."""
    sheet = project.sheet
    for column in (*choice.inputs, *choice.outputs, choice.weights, choice.sd_x):
        if column is not None and sheet.columns[column].is_text:
            raise UserError(f"“{sheet.columns[column].name}” holds text, not numbers or dates.")
    groups = [""] if choice.by is None else _groups(sheet, choice.by, MOST_SERIES // len(choice.outputs))
    wanted = []
    for output in choice.outputs:
        sheet, roles = _roles(sheet, choice, output)
        for group in groups:
            words = [sheet.columns[output].name] if len(choice.outputs) > 1 or not group else []
            wanted.append(Series(0, ", ".join([*words, group] if group else words), roles, choice.by, group))
    series = _keeping_looks(wanted, project.series)
    changed = replace(project, sheet=sheet, choice=choice, series=series, shared=project.shared if series[1:] else ())
    if (choice.inputs, choice.outputs) != (project.choice.inputs, project.choice.outputs):
        view = replace(project.view, x_range=None, y_range=None, along=0, held=(), lens_at=None)
        changed = replace(changed, view=view)
    if choice.inputs != project.choice.inputs:
        changed = replace(changed, model=project.model.for_other_inputs(), rules=replace(project.rules, x_range=None))
        changed = replace(changed, style=replace(changed.style, x_title=""))
    if choice.outputs != project.choice.outputs:
        changed = replace(changed, style=replace(changed.style, y_title=""), read_off=ReadOff())
    return replace(changed, active_id=changed.active.id)


def with_expression(project: Project, text: str) -> tuple[Project, int]:
    """The id of the column of this name or else of this expression, which the project gains."""
    columns = project.shown_columns
    ids = ids_by_name(columns, project.choice)
    if text in ids:
        return project, ids[text]
    formula = ColumnFormula.parse(text, ids)
    for column in map(columns.__getitem__, formula.inputs):
        if column.is_text:
            raise UserError(f"“{column.name}” holds text, which “{text}” cannot compute with.")
    if formula.source == "x1":
        return project, formula.inputs[0]
    sheet, column_id = project.sheet.with_computed(text.strip(), formula)
    return replace(project, sheet=sheet), column_id


def with_logs(project: Project) -> Project:
    """The project fitted in the logarithms of whatever its log axes show, on plain axes."""
    view, choice = project.view, project.choice

    def logged(column: int) -> int:
        nonlocal project
        name = f"log10({as_typed(project.sheet.columns[column].name)})"
        sheet, column_id = project.sheet.with_computed(name, ColumnFormula("log10(x1)", (column,)))
        project = replace(project, sheet=sheet)
        return column_id

    inputs = tuple(
        logged(each) if view.log_x and axis == view.along else each for axis, each in enumerate(choice.inputs)
    )
    outputs = tuple(logged(each) if view.log_y else each for each in choice.outputs)
    rules = project.rules
    if rules.x_range and inputs[0] != choice.inputs[0]:
        low, high = np.log10(np.maximum(rules.x_range, np.finfo(float).tiny)).tolist()
        rules = replace(rules, x_range=(low, high))
    project = with_choice(project, replace(choice, inputs=inputs, outputs=outputs))
    return replace(project, rules=rules, view=replace(project.view, log_x=False, log_y=False))


def with_name(project: Project, column: int, name: str) -> Project:
    """Renames a column, in the row filter too."""
    old = project.sheet.columns[column]
    if not name or any(each.name == name for key, each in project.shown_columns.items() if key != column):
        raise UserError(f"Another column is called “{name}”." if name else "A column needs a name.")
    spellings = "|".join(re.escape(each) for each in (identifier(old.name), identifier(old.short_name)) if each)
    quoted = "|".join(f"`{re.escape(each)}`" for each in (old.name, old.short_name))
    # Text in quotes, and other columns' names in backquotes, are matched only to be left as they are.
    mention = re.compile(rf"""{quoted}|("[^"]*"|'[^']*'|`[^`]*`)|\b(?:{spellings or "(?!)"})\b""")
    where = mention.sub(lambda match: match[1] or as_typed(name), project.rules.where)
    sheet = project.sheet.with_column(replace(old, name=name, file_name=old.file_name or old.name), column)[0]
    return with_choice(replace(project, sheet=sheet, rules=replace(project.rules, where=where)), project.choice)


def with_new_series(project: Project) -> Project:
    """Starts an empty series, and makes it the active one."""
    sheet, choice = project.sheet, project.choice
    if choice.by is None:
        sheet, by = sheet.with_column(Column("series", np.zeros(sheet.file_rows), categories=("Series 1",)))
        sheet = sheet.applying(sheet.setting("", np.arange(sheet.file_rows, sheet.size), {by: 0}))[0]
        choice = replace(choice, by=by)
    assert choice.by is not None
    column = sheet.columns[choice.by]
    if column.categories is None:
        label = notation.cell(column, float(np.nanmax(sheet.values(choice.by), initial=0)) + 1)
        fresh = replace(project.active, id=max(each.id for each in project.series) + 1, name=label, group=label)
        return replace(project, series=(*project.series, fresh), active_id=fresh.id)
    numbers = range(len(column.categories) + 1, 2 * len(column.categories) + 2)
    label = next(name for number in numbers if (name := f"Series {number}") not in column.codes)
    project = with_label(replace(project, sheet=sheet, choice=choice), choice.by, label)
    return replace(project, active_id=next(each.id for each in project.series if each.group == label))


def with_label(project: Project, column: int, label: str) -> Project:
    """Gives a column of text a further label."""
    old = project.sheet.columns[column]
    sheet = project.sheet.with_column(replace(old, categories=(*(old.categories or ()), label)), column)[0]
    return with_choice(replace(project, sheet=sheet), project.choice)


def with_crossed_groups(project: Project, first: int, second: int) -> tuple[Project, int]:
    """The project with a column that has a label for each pair of groups in two others, and its id."""
    columns = project.sheet.columns[first], project.sheet.columns[second]
    pairs = np.column_stack([each.values for each in columns])
    known = ~np.isnan(pairs).any(axis=1)
    distinct, codes = np.unique(pairs[known], axis=0, return_inverse=True)
    values = np.full(len(pairs), np.nan)
    values[known] = codes
    labels = tuple(", ".join(map(notation.cell, columns, pair)) for pair in distinct[: MOST_SERIES + 1].tolist())
    sheet, column_id = project.sheet.with_column(
        Column(f"{columns[0].name}, {columns[1].name}", values, categories=labels)
    )
    return replace(project, sheet=sheet), column_id


def carried_errors(project: Project) -> list[str]:
    """A sentence for each standard deviation that was carried through a transform."""
    roles, choice, columns = project.roles, project.choice, project.sheet.columns
    pairs = ((roles.weights, choice.weights, roles.y), (roles.sd_x, choice.sd_x, roles.inputs[0]))
    return [
        f"“{columns[given].name}” is taken as the error of the measured values, "
        f"and carried through “{columns[of].name}”."
        for used, given, of in pairs
        if given is not None and used != given
    ]


def _groups(sheet: Sheet, by: int, most: int) -> list[str]:
    column = sheet.columns[by]
    sample = column.values[:: max(1, sheet.file_rows // GROUP_SAMPLE)]
    values: list[float] = []
    if len(column.codes) <= most and len(np.unique(sample)) <= most + 1:
        edited = sheet.changes.get(by, NOTHING).values
        met = [*column.rows_by_value, *np.unique(edited[np.isfinite(edited)]).tolist(), *column.codes.values()]
        values = list(dict.fromkeys(met))
        if not values:
            raise UserError(f"“{column.name}” is empty, so it makes no groups.")
    if not 0 < len(values) <= most:
        raise UserError(
            f"“{column.name}” has more than {most:,} different values; the limit is {MOST_SERIES:,} series."
        )
    return [notation.cell(column, value) for value in values]


def _keeping_looks(wanted: list[Series], before: tuple[Series, ...]) -> tuple[Series, ...]:
    """Numbers the series in order. A group keeps its look, and so does a y column."""
    by_group = {(each.by, each.group): each for each in before}
    by_both = {(each.by, each.group, each.roles.y): each for each in before}
    has_one_y = len({each.roles.y for each in wanted}) == 1
    series = []
    for number, each in enumerate(wanted):
        old = by_both.get((each.by, each.group, each.roles.y)) or (has_one_y and by_group.get((each.by, each.group)))
        looks = replace(each, is_hidden=old.is_hidden, style=old.style) if old else each
        series.append(replace(looks, id=number))
    return tuple(series)


def _roles(sheet: Sheet, choice: ColumnChoice, output: int) -> tuple[Sheet, Roles]:
    """The columns that one y is fitted with, of which the sheet may have to gain some."""
    weights, sd_x = choice.weights, choice.sd_x
    if choice.weight_rule:
        source = "1 / x1 ** 2" if choice.weight_rule.endswith("²") else "1 / abs(x1)"
        formula = ColumnFormula(source, (output if "y" in choice.weight_rule else choice.inputs[0],))
        sheet, weights = sheet.with_computed(choice.weight_rule, formula, is_helper=True)
    elif weights is not None and choice.weights_are_sd:
        sheet, weights = _carried(sheet, weights, output, exact=choice.inputs)
    if sd_x is not None:
        sheet, sd_x = _carried(sheet, sd_x, choice.inputs[0], exact=())
    return sheet, Roles(choice.inputs, output, weights, choice.weights is not None and choice.weights_are_sd, sd_x)


def _carried(sheet: Sheet, sd: int, column: int, exact: tuple[int, ...]) -> tuple[Sheet, int]:
    """The standard deviation of a computed column, from that of the measured one: σ·|df/dy|."""
    formula = sheet.columns[column].formula
    if formula is None:
        return sheet, sd
    known = {source for each in exact for source in sheet.sources(each)}
    measured = [each for each in formula.inputs if each not in known] or list(formula.inputs)
    if len(measured) != 1:
        raise UserError(
            f"“{sheet.columns[column].name}” is made of several columns, so it is not clear which of them "
            f"“{sheet.columns[sd].name}” is the error of. Give the error in a file, or as relative weights."
        )
    sheet, sd = _carried(sheet, sd, measured[0], exact)
    slope = derivative(formula.source, f"x{formula.inputs.index(measured[0]) + 1}")
    ids = {f"x{number}": key for number, key in enumerate((*formula.inputs, sd), 1)}
    carried = ColumnFormula.parse(f"abs({slope}) * x{len(ids)}", ids)
    return sheet.with_computed(f"σ of {sheet.columns[column].name}", carried, is_helper=True)
