"""A workbook's first sheet: the model, its parameters, a place to try the formula, and the statistics."""

import numpy as np

from regapp.analysis.summary import equation_for
from regapp.data import notation
from regapp.files.report.blocks import split
from regapp.files.report.content import joint_freedom, notes_of, statistics_of
from regapp.files.report.rows import source_name
from regapp.files.workbook.cells import Value, shown_like
from regapp.files.workbook.layout import FRONT_COLUMNS, Layout, Placed
from regapp.files.workbook.live_formula import DATE_SLACK, LiveFormula, closed_formula, lookup_formula, pieces_for
from regapp.files.workbook.parameters import write_parameters
from regapp.progress import checkpoint


def write_front(layout: Layout) -> None:
    subject, front = layout.subject, layout.front
    front.sheet.hide_gridlines(2)
    front.line(subject.title, "title")
    front.line(f"{source_name(subject.project)} · regapp {subject.version}", "note")
    _write_model(layout)
    write_parameters(layout)
    for each in layout.series:
        checkpoint()
        formula = closed_formula(each.fitted.fit, each.fitted.summary.parameters, each.cells)
        each.formula = formula or _write_pieces(layout, each)
    _write_calculator(layout)
    _write_statistics(layout)
    if notes := notes_of(subject):
        front.section("Notes")
        front.paragraph("\n".join(notes))


def _write_model(layout: Layout) -> None:
    """The equations of several series are told by their parameters, unless they all read the same."""
    front, fitted = layout.front, layout.subject.fitted
    front.section("Model")
    models = list(dict.fromkeys(each.result.describe() for each in fitted))
    for line in models if len(models) == 1 else [f"{each.name}: {each.result.describe()}" for each in fitted]:
        front.paragraph(line)
    equations = {equation_for(each.project, each.fit) for each in fitted}
    if len(equations) == 1 and next(fitted[0].fit.forms(), None):
        front.paragraph(str(equations.pop()))


def _write_pieces(layout: Layout, series: Placed) -> LiveFormula | None:
    """Gives the formula that looks them up."""
    if not (pieces := pieces_for(series.fitted.fit)):
        return None
    tab, left = layout.pieces, len(layout.leading)
    first = tab.address(left)
    for row in np.column_stack([pieces.breaks[:-1], np.diff(pieces.breaks), pieces.coefficients]).tolist():
        tab.add([*layout.named(series), *row])
    corner, last = tab.address(left + 5, tab.row - 1).partition("!")[2], tab.address(left)
    tab.add([*layout.named(series), float(pieces.breaks[-1])])
    return lookup_formula(pieces, f"{first}:{corner}", first, last, DATE_SLACK if layout.inputs[0].origin else 0)


def _write_calculator(layout: Layout) -> None:
    front, live = layout.front, [each for each in layout.series if each.formula]
    formulas = [each.formula for each in live if each.formula]
    front.section("The curve at any value")
    notes = []
    if live:
        front.headings(layout.leading, [*layout.input_titles, "Fitted"])
        notes.append("Type in a shaded cell.")
    for each in live:
        fit = each.fitted.fit
        point = [float(np.sort(values)[len(values) // 2]) for values in fit.data.sample(1000).inputs]
        y = float(fit.values([np.array([at]) for at in point])[0])
        typed = [scale.value(at)._replace(is_input=True) for scale, at in zip(layout.inputs, point, strict=True)]
        front.add([*layout.named(each), *typed, layout.fit_at(front, each, point, y)])
    if live and all(each.follows_parameters for each in formulas):
        notes.append("The curve follows the parameters above; errors, bands and derived values do not.")
    elif any(each.pieces for each in formulas):
        notes.append("The formula looks up cubic pieces on the sheet Pieces, within the fitted range.")
    elif live:
        notes.append("The formula holds its own numbers, and does not follow the parameters above.")
    if len(live) < len(layout.series):
        notes.append("A curve that no spreadsheet formula can give has plain values on the other sheets.")
    front.paragraph(" ".join(notes), "note")


def _write_statistics(layout: Layout) -> None:
    def cell(figure: float | None) -> Value | None:
        return None if figure is None else shown_like(figure, notation.figure(figure))

    front, figures = layout.front, [statistics_of(each.fitted) for each in layout.series]
    titles = list(dict.fromkeys(title for each in figures for title in each))
    front.section("Goodness of fit")
    for place, some in enumerate(split(titles, FRONT_COLUMNS - len(layout.leading) - 1)):
        if place:
            front.line()
        front.headings(layout.leading, some)
        for each, own in zip(layout.series, figures, strict=True):
            front.add([*layout.named(each), *(cell(own.get(title)) for title in some)])
    front.paragraph(joint_freedom(layout.subject))
