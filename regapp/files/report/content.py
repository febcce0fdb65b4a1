"""What a report says."""

import math
from collections.abc import Iterator, Sequence
from datetime import date

from regapp.analysis.outcome import NO_POINTS
from regapp.analysis.summary import equation_for
from regapp.data import notation
from regapp.data.column import Column
from regapp.files.report.blocks import (
    Block,
    Bullets,
    Cell,
    Equation,
    Paragraph,
    Report,
    Section,
    Table,
    joined,
    split,
)
from regapp.files.report.command_line import MOST_ASKED, repeat_of
from regapp.files.report.estimates import parameter_blocks
from regapp.files.report.method import library_title, method_paragraph
from regapp.files.report.readings import Readings, readings_of
from regapp.files.report.rows import data_blocks, source_name
from regapp.files.report.subject import Fitted, Subject
from regapp.fitting.parameter import Parameter
from regapp.formulas import EquationText
from regapp.project.view import PlotKind

# About ten pages of each kind.
MOST_READINGS = 400
STATISTICS = {
    "n": "n", "r2": "R²", "adjusted_r2": "Adj. R²", "rmse": "RMSE", "residual_sd": "Resid. SD", "loo_rmse": "LOO RMSE",
    "residual_df": "Resid. df", "aic": "AIC", "chi2": "χ²", "reduced_chi2": "χ²/df", "chi2_p": "p of χ²",
}  # fmt: skip
STATISTICS_ACROSS = 9
# About so many characters of an equation fit on a line.
ONE_LINE = 70


def report_of(subject: Subject) -> Report:
    """Raises FitError if no series has a fit."""
    sections: dict[str, Sequence[Block]] = {
        "Result": [*_equations(subject), *parameter_blocks(subject)],
        "Goodness of fit": list(_statistics(subject)),
        "Notes": [Bullets(notes)] if (notes := notes_of(subject)) else [],
        "Values read off": [_readings(subject, each) for each in readings_of(subject, MOST_READINGS)],
        "Data": list(data_blocks(subject)),
        "Method": [Paragraph(method_paragraph(subject))],
        "To repeat this fit": list(_repeat(subject)),
    }
    return Report(
        [(subject.title, 0)],
        " · ".join([source_name(subject.project), date.today().isoformat(), f"regapp {subject.version}"]),
        _caption(subject),
        [Section(heading, blocks) for heading, blocks in sections.items() if blocks],
    )


def statistics_of(fitted: Fitted) -> dict[str, float]:
    """Those that are defined, by their headings."""
    figures = vars(fitted.summary.statistics) | {"test_rmse": fitted.summary.test_rmse}
    if fitted.result.outcome.joint:
        # One series' share of a joint fit has no likelihood or degrees of freedom of its own.
        figures["aic"] = figures["residual_df"] = None
    if figures["chi2"] is not None:
        # It would only be the root of χ²/df, which has not the unit of y.
        figures["residual_sd"] = None
    titles = STATISTICS | {"test_rmse": fitted.summary.test_title}
    if fitted.summary.statistics.is_uncentred:
        titles["r2"] = "R² (uncentred)"
    if fitted.fit.data.weighted:
        titles |= {"rmse": "Wtd. RMSE", "loo_rmse": "Wtd. LOO"}
    return {title: figure for name, title in titles.items() if (figure := figures[name]) is not None}


def joint_freedom(subject: Subject) -> str:
    """A sentence on the size of a joint fit, if there is one."""
    if not (joint := subject.joint):
        return ""
    # Each series' effective degrees of freedom are its share of the unknowns.
    points, unknowns = sum(fit.n for fit in joint.fits), round(sum(fit.statistics.effective_df for fit in joint.fits))
    return (
        f"The joint fit has {notation.count(points, 'point')} and {notation.count(unknowns, 'free parameter')}, "
        f"so {notation.count(points - unknowns, 'residual degree')} of freedom."
    )


def notes_of(subject: Subject) -> list[str]:
    """A note that only some series have begins with their names."""
    owners: dict[str, list[str]] = {}
    for result in subject.own:
        is_filtered_out = subject.project.rules.where and result.problem == NO_POINTS
        if result.problem and not is_filtered_out:
            owners.setdefault(result.problem, []).append(result.series.name)
    for each in subject.fitted:
        notes, sampled = list(each.summary.notes), each.summary.statistics.sampled
        if sampled:
            notes.append(f"The statistics are estimated from {sampled:,} of the points.")
        for note in notes:
            owners.setdefault(note, []).append(each.name)
    notes = [
        note
        if len(names) == len(subject.fitted) == len(subject.own)
        else f"{subject.project.series_heading} {notation.listed(names)}: {note}"
        for note, names in owners.items()
    ]
    failures = subject.tables.failures if subject.tables else {}
    return notes + [f"{name} could not be read, and is left out." for name in failures]


def _caption(subject: Subject) -> str:
    project, view = subject.project, subject.project.view
    if project.plot is PlotKind.ACTUAL:
        return "Predicted against actual values."
    if project.plot is PlotKind.SURFACE:
        return "The points and the fitted surface."
    text = "The points and the fitted curves" if len(subject.fitted) > 1 else "The points and the fitted curve"
    if held := [
        f"{column.name} at {notation.value(column, value)}"
        for axis, (column, value) in enumerate(zip(project.input_columns, project.held, strict=True))
        if axis != view.along
    ]:
        text += f" with {joined(held)}"
    text += ", and beneath them the residuals (observed − fitted)."
    for axis, shown in ((view.along, view.x_range), (-1, view.y_range)):
        ends = [end for each in subject.fitted for end in each.fit.extents[axis].tolist()]
        if shown and not shown[0] <= min(ends) <= max(ends) <= shown[1]:
            return f"{text} Some fitted points lie beyond the axes."
    return text


def _equation(fitted: Fitted) -> EquationText:
    """A spline is told by its knots."""
    equation, knots = equation_for(fitted.project, fitted.fit), fitted.fit.breaks()
    if knots is None or fitted.fit.is_smoother:
        return equation
    places = [notation.value(fitted.project.x_column, each, 6) for each in knots.tolist()]
    return EquationText(equation.terms, (f"Knots at {notation.listed(places)}",))


def _unbroken(equation: EquationText) -> str:
    """So that a long sum is broken only ahead of a sign."""
    if len(text := "".join(equation.terms)) <= ONE_LINE:
        return text
    return " ".join(
        each.strip().replace(" ", "\N{NO-BREAK SPACE}") if len(each) <= ONE_LINE else each.strip()
        for each in equation.terms
    )


def _equations(subject: Subject) -> Iterator[Block]:
    fitted = subject.fitted
    models = [each.result.describe() for each in fitted]
    equations = list(map(_equation, fitted))
    texts = list(map(_unbroken, equations))
    if len(set(models)) == 1 and len(set(equations)) == 1:
        # A typed equation is its own description, and so is a curve that has no equation.
        used = fitted[0].fit.model
        if models[0] not in texts[0] and (library_title(used) or not used.is_typed):
            yield Paragraph(models[0])
        yield Equation(texts[0], equations[0].notes)
        return
    common = [note for note in equations[0].notes if all(note in each.notes for each in equations)]
    rows: list[list[str | Cell]] = []
    for each, model, text, equation in zip(fitted, models, texts, equations, strict=True):
        details = [] if model == text or len(set(models)) == 1 else [model]
        rows.append(
            [each.name, Cell(text, "; ".join(details + [note for note in equation.notes if note not in common]))]
        )
    yield Table([subject.project.series_heading, "Curve"], rows, caption=models[0] if len(set(models)) == 1 else "")
    if common:
        yield Equation("", common)


def _statistics(subject: Subject) -> Iterator[Block]:
    fitted = [*subject.fitted, *subject.kept]
    figures = [statistics_of(each) for each in fitted]
    labels = [[each.name] if subject.has_series else [] for each in fitted]
    leading = [subject.project.series_heading] if subject.has_series else []
    if subject.kept:
        leading.append("Fit")
        for label, each in zip(labels, fitted, strict=True):
            label.append(f"{each.result.describe()} (kept)" if each.result.kept else each.result.describe())
    titles = list(dict.fromkeys(title for each in figures for title in each))
    for some in split(titles, STATISTICS_ACROSS - len(leading) + 1 - bool(subject.kept)):
        rows = [
            [*label, *(_figure(each.get(title)) for title in some)] for label, each in zip(labels, figures, strict=True)
        ]
        yield Table([*leading, *some], rows, range(len(leading), len(leading) + len(some)))
    if sentence := joint_freedom(subject):
        yield Paragraph(sentence)
    if subject.project.model.robust:
        yield Paragraph("These figures are under the robust fit's final weights, which flatter it.")
    elif subject.fitted[0].fit.data.weighted:
        yield Paragraph("The sums of squares behind these figures are weighted.")


def _figure(value: float | None) -> str:
    return f"{value:,}" if isinstance(value, int) else notation.figure(value)


def _readings(subject: Subject, readings: Readings) -> Block:
    if not readings.rows:
        return Paragraph(readings.title)
    rows = readings.rows
    columns: list[tuple[str, list[str]]] = []
    if subject.has_series:
        columns.append((subject.project.series_heading, [each.series for each in rows]))
    if readings.has_labels:
        columns.append((readings.label_heading, [each.label for each in rows]))
    first_number = len(columns)
    for place, (title, column) in enumerate(readings.given):
        columns.append((title, [notation.value(column, each.given[place], 10) for each in rows]))
    for place, found in enumerate(readings.found):
        texts = [_found(found.column, each.found[place]) for each in rows]
        if found.title:
            columns.append((found.title, [each.text for each in texts]))
        columns.append((found.interval, [each.detail for each in texts]))
    numeric = range(first_number, len(columns))
    if readings.has_flags:
        columns.append(("Remark", [each.flag for each in rows]))
    headings, cells = zip(*columns, strict=True)
    return Table(headings, list(zip(*cells, strict=True)), numeric, readings.title)


def _found(column: Column, each: Parameter) -> Cell:
    if math.isnan(each.value):
        return Cell("—")
    if column.is_date:
        # To the day, minute or second, as the error warrants.
        resolution = each.se if 0 < each.se < math.inf else 1 / 86_400
        value, low, high = (notation.reading(column, at, resolution) for at in (each.value, each.low, each.high))
        is_open = not (math.isfinite(each.low) or math.isfinite(each.high))
        return Cell(value, "unbounded" if is_open else f"{low} to {high}")
    return Cell(notation.beside_error(each.value, each.se), notation.interval(each.low, each.high, each.se))


def _repeat(subject: Subject) -> Iterator[Block]:
    repeat, file = repeat_of(subject), subject.project_file
    if not repeat.needs_project:
        yield Paragraph("Run this in the folder that holds the data:")
    else:
        state = "" if file.saved else " It had not been saved in this state when the report was written."
        yield Paragraph(
            f"Only the project file, {file.name}, can repeat this fit, since {repeat.needs_project}.{state} "
            "Run this in its folder:"
        )
    yield repeat.command
    if max(len(subject.asked.points), len(subject.asked.given_y)) > MOST_ASKED:
        yield Paragraph(f"The line reads off the first {MOST_ASKED} values of each list.")
    if any(each.result.outcome.problem for each in subject.fitted) and len(subject.fitted) > 1:
        yield Paragraph("Where a simpler model stands in for a series, the command may give the reason and no fit.")
