"""A workbook's parameters, whose cells the curves' formulas follow."""

from regapp.data.units import titled
from regapp.files.report.blocks import split
from regapp.files.workbook.cells import Content, Tab, Value, rounded
from regapp.files.workbook.layout import FRONT_COLUMNS, Layout, Placed
from regapp.fitting.parameter import Parameter


def write_parameters(layout: Layout) -> None:
    subject, front = layout.subject, layout.front
    if not subject.units:
        return
    front.section("Parameters")
    if layout.parameters:
        _write_values(layout)
        _write_errors(layout, layout.parameters)
    else:
        _write_list(layout, layout.series[0])
    front.paragraph(subject.definitions, "note")
    if joint := subject.joint:
        front.paragraph(joint.comparison.sentence)


def _write_list(layout: Layout, series: Placed) -> None:
    front, summary = layout.front, series.fitted.summary
    front.headings(["Parameter"], ["Value", "Standard error", f"{layout.level} low", f"{layout.level} high"], [""])
    for name, each in series.fitted.estimates.items():
        if name in summary.parameters:
            series.cells[name] = front.address(1)
        remarks = [layout.subject.units[name], "fixed" if each.is_fixed else ""]
        front.add([layout.subject.title_of(name), *_numbers(each)], ", ".join(filter(None, remarks)))


def _write_values(layout: Layout) -> None:
    """A row for each series. A shared parameter has one cell, to which those of the later series point."""
    front, units, first = layout.front, layout.subject.units, layout.series[0]
    shared = layout.subject.shared
    for some in split(list(units), FRONT_COLUMNS - 1):
        front.headings(layout.leading, [layout.subject.heading_of(name) for name in some])
        for series in layout.series:
            estimates, cells = series.fitted.estimates, layout.named(series)
            for name in some:
                value = _numbers(estimates[name])[0] if name in estimates else None
                if value and name in shared and name in first.cells:
                    value = value._replace(formula=f"={first.cells[name]}")
                if name in series.fitted.summary.parameters:
                    series.cells[name] = front.address(len(cells))
                cells.append(value)
            front.add(cells)
        front.line()
    front.line("The sheet Parameters has their standard errors and intervals.", "note")


def _write_errors(layout: Layout, tab: Tab) -> None:
    units = layout.subject.units
    parts = ("SE", f"{layout.level} low", f"{layout.level} high")
    titles = [(layout.subject.title_of(name), unit) for name, unit in units.items()]
    headings = [[titled(title, unit), *(f"{title} {part}" for part in parts)] for title, unit in titles]
    tab.headings(layout.leading, [heading for some in headings for heading in some])
    tab.sheet.freeze_panes(1, 1)
    for series in layout.series:
        estimates, cells = series.fitted.estimates, layout.named(series)
        for name in units:
            blank: list[Content] = [None] * (1 + len(parts))
            cells += _numbers(estimates[name]) if name in estimates else blank
        tab.add(cells)


def _numbers(each: Parameter) -> list[Value]:
    return [rounded(number, each.se) for number in (each.value, each.se, each.low, each.high)]
