"""A report's tables of parameters: a row for each parameter, or else for each series or peak."""

from collections.abc import Iterator, Mapping, Sequence

from regapp.data import notation
from regapp.data.units import titled
from regapp.files.report.blocks import Block, Cell, Paragraph, Table, joined, percent, split
from regapp.files.report.subject import Fitted, Subject
from regapp.fitting.meanings import PEAK_TITLES, peak_names
from regapp.fitting.parameter import Parameter
from regapp.fitting.shared import SharedFit

# So many columns of estimates fit across a page beside the series' names.
ESTIMATES_ACROSS = 5
# The separate values of more series than this would fill a page.
MOST_LISTED = 12

Row = tuple[Sequence[str], Mapping[str, Cell]]
"""What the row is of, and its estimates by their headings."""


def parameter_blocks(subject: Subject) -> Iterator[Block]:
    fitted, interval = subject.fitted, f"{percent(subject.project.view.level)} confidence interval"
    caption = f"Estimate ± standard error, and beneath it the {interval}"
    leading = [subject.project.series_heading] if subject.has_series else []
    yield from _across([*leading, "Peak"], [row for each in fitted for row in _peak_rows(subject, each)], caption)
    if subject.has_series:
        yield from _series_tables(subject, caption)
    elif estimates := _apart_from_peaks(fitted[0]):
        has_units = any(subject.units[name] for name in estimates)
        headings = ["Parameter", "Estimate ± standard error", interval, "Unit"][: 3 + has_units]
        listed = [
            [subject.title_of(name), *cell, subject.units[name]][: len(headings)] for name, cell in estimates.items()
        ]
        yield Table(headings, listed, (1, 2))
    if subject.definitions:
        yield Paragraph(subject.definitions)
    if joint := subject.joint:
        yield Paragraph(f"Against separate fits, {joint.comparison.sentence}")
        if len(fitted) <= MOST_LISTED:
            yield from map(Paragraph, _separate_values(subject, joint))


def _separate_values(subject: Subject, joint: SharedFit) -> Iterator[str]:
    """The values that the test compares."""
    own = {fit: alone.parameters for fit, alone in zip(joint.fits, joint.separate, strict=True) if alone}
    for name in joint.names:
        found = [(each.name, own[each.fit][name]) for each in subject.fitted if name in own.get(each.fit, ())]
        if values := [f"{notation.plus_minus(at.value, at.se)} for {series}" for series, at in found]:
            yield f"Fitted separately, {titled(subject.title_of(name), subject.units[name])} is {joined(values)}."


def _series_tables(subject: Subject, caption: str) -> Iterator[Table]:
    """Derived values have a table of their own if one cannot hold everything."""
    estimates = {each: _apart_from_peaks(each) for each in subject.fitted}
    names = {name for each in estimates.values() for name in each}
    derived = {name for each in estimates for name in each.summary.derived} if len(names) > ESTIMATES_ACROSS else set()
    for some, title in ((names - derived, caption), (derived, "Derived values")):
        rows = [
            ([each.name], {subject.heading_of(name): cell for name, cell in own.items() if name in some})
            for each, own in estimates.items()
        ]
        yield from _across([subject.project.series_heading], rows, title)


def _across(leading: Sequence[str], rows: Sequence[Row], caption: str) -> Iterator[Table]:
    headings = list(dict.fromkeys(heading for _, cells in rows for heading in cells))
    for some in split(headings, ESTIMATES_ACROSS):
        cells: list[list[str | Cell]] = [[*names, *(own.get(each, "") for each in some)] for names, own in rows]
        yield Table([*leading, *some], cells, range(len(leading), len(leading) + len(some)), caption)
        caption = "Continued"


def _peak_rows(subject: Subject, fitted: Fitted) -> Iterator[Row]:
    estimates, series = _estimates(fitted), [fitted.name] if subject.has_series else []
    for number, names in enumerate(peak_names(fitted.fit), 1):
        known = {kind: name for kind, name in names.items() if name in estimates}
        cells = {titled(PEAK_TITLES[kind], subject.units[name]): estimates[name] for kind, name in known.items()}
        yield [*series, str(number)], cells


def _apart_from_peaks(fitted: Fitted) -> dict[str, Cell]:
    of_peaks = {name for names in peak_names(fitted.fit) for name in names.values()}
    return {name: cell for name, cell in _estimates(fitted).items() if name not in of_peaks}


def _estimates(fitted: Fitted) -> dict[str, Cell]:
    return {name: _estimate(each) for name, each in fitted.estimates.items()}


def _estimate(each: Parameter) -> Cell:
    if each.is_fixed:
        return Cell(notation.number(each.value, 12), "fixed")
    return Cell(notation.plus_minus(each.value, each.se), notation.interval(each.low, each.high, each.se))
