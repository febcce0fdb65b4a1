"""The undoable changes to how the main plot is dressed, and the field in which its texts are typed."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QEvent

from regapp.data import notation
from regapp.document.document import Document
from regapp.errors import UserError
from regapp.project.project import Project
from regapp.project.series import Series
from regapp.scene.frame import Frame
from regapp.scene.markup import escaped
from regapp.ui.plot.legend import Key
from regapp.ui.plot.picture import axes_of, default_titles
from regapp.ui.widgets import Entry, Field

MARKUP_HINT = r"Type \alpha for α, m^2 for m², and V_{max} for a subscript."
TITLES = {"title": "Title", "x_title": "x title", "y_title": "y title"}
# Each limit's name, with its axis and its end.
LIMITS = {"x from": (0, 0), "x to": (0, 1), "y from": (1, 0), "y to": (1, 1)}


class TextField(Field):
    """A field for words, whose first letter must not be taken for one of the window's shortcuts."""

    def event(self, event: QEvent) -> bool:
        return Entry.event(self, event)


def restyle(document: Document, name: str, **changes: Any) -> None:
    document.change(name, style=replace(document.project.style, **changes))


def restyle_series(document: Document, series: Series, name: str, **changes: str) -> None:
    for each in document.project.series:
        if each.id == series.id:
            document.set_series(name, replace(each, style=replace(each.style, **changes)))


def title_text(project: Project, field: str) -> str:
    """As it would be typed."""
    return str(getattr(project.style, field)) or _usual_title(project, field)


def set_title(document: Document, field: str, text: str) -> None:
    """An axis with no title of the user's own follows its column."""
    restyle(document, "Edit Title", **{field: "" if text == _usual_title(document.project, field) else text})


def _usual_title(project: Project, field: str) -> str:
    return escaped(dict(zip(TITLES, ("", *default_titles(project)), strict=True))[field])


def entry_text(project: Project, key: Key) -> str:
    """A legend's entry as it would be typed."""
    typed = key.series.style.label if key.series else dict(project.style.renamed).get(key.wording)
    return typed or escaped(key.wording)


def rename_entry(document: Document, key: Key, text: str) -> None:
    text = "" if text == escaped(key.wording) else text
    if key.series:
        restyle_series(document, key.series, "Edit Legend", label=text)
    else:
        renamed = dict(document.project.style.renamed) | {key.wording: text}
        restyle(document, "Edit Legend", renamed=tuple(each for each in renamed.items() if each[1]))


def limit_text(project: Project, name: str) -> str:
    """To about a thousandth of the axis."""
    index, end = LIMITS[name]
    axis = axes_of(project)[index]
    assert axis.column
    resolution = (axis.range[end] if axis.log else axis.range[1] - axis.range[0]) / 1000
    return notation.reading(axis.column, axis.range[end], resolution)


def set_limit(document: Document, name: str, text: str) -> None:
    """Unlike a pan or a zoom, this is an undo step."""
    project, (index, end) = document.project, LIMITS[name]
    axis = axes_of(project)[index]
    assert axis.column
    value = notation.parse_value(axis.column, text) if axis.column.is_date else notation.parse_number(text)
    low, high = (value, axis.range[1]) if end == 0 else (axis.range[0], value)
    if axis.log and value <= 0:
        raise UserError("A log axis shows only values above 0.")
    if not low < high:
        raise UserError("An axis must end after it starts. Change its other end first.")
    if Frame.of((low, high), (0, 1), 1, 1, axis.log).x.range != (low, high):
        raise UserError("An axis cannot show a range so wide or so narrow.")
    ranges: dict[str, Any] = {("x_range", "y_range")[index]: (low, high)}
    document.change("Set Axis Limit", view=replace(project.view, **ranges))
