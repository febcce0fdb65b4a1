"""The choice of x, y and groups, and of the active series."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from regapp.document.changes import Changes
from regapp.document.document import Document
from regapp.project.series import ColumnChoice
from regapp.ui.panels.columns import (
    EXPRESSION,
    EXPRESSION_OPTION,
    Assign,
    SeveralButton,
    ask_for_expression,
    number_columns,
)
from regapp.ui.widgets import Choice, form, row

SEVERAL = "several"


class DataPanel(QWidget):
    """`choose` applies other columns, after any question about how to read them."""

    def __init__(self, document: Document, changes: Changes, choose: Callable[[ColumnChoice], None]) -> None:
        super().__init__()
        self._document, self._changes, self._choose = document, changes, choose
        self._x, self._y = (
            Choice("x column", partial(self._pick, _with_x)),
            Choice("y column", partial(self._pick, _with_y)),
        )
        self._inputs = SeveralButton(
            "Several x", "Tick several x columns to fit y on all of them.", self._offered_inputs, self._set_inputs
        )
        self._outputs = SeveralButton(
            "Several y", "Tick several y columns to get a series for each.", self._offered_outputs, self._set_outputs
        )
        self._by = Choice("Group by", self._set_by, tip="Each group in this column gets a curve of its own.")
        self._active = Choice(
            "Active series", self._activate, tip="The series that clicked points join, and whose result is shown."
        )
        self._groups = row(self._by, self._active)
        self._form = form(
            self, ("x", row(self._x, self._inputs)), ("y", row(self._y, self._outputs)), ("by", self._groups)
        )
        document.table_changed.connect(self._list_columns)
        document.series_changed.connect(self._list_series)
        self._list_columns()
        self._list_series()

    def _list_columns(self) -> None:
        project, titles = self._document.project, number_columns(self._document)
        choice, columns = project.choice, project.sheet.columns
        for box, keys in ((self._x, choice.inputs), (self._y, choice.outputs)):
            several = [(SEVERAL, ", ".join(columns[key].name for key in keys))] if len(keys) > 1 else []
            box.set_options([*several, *titles.items(), EXPRESSION_OPTION])
            box.show_value(SEVERAL if several else keys[0])
        for button in (self._inputs, self._outputs):
            button.setVisible(len(titles) > 2)
        tables, shown = self._document.tables, project.shown_columns
        likely = [
            *(tables.group_columns(project) if tables else ()),
            *(key for key, each in shown.items() if each.is_text),
        ]
        others = [key for key in shown if key not in (*choice.inputs, *choice.outputs)]
        listed = dict.fromkeys(key for key in (*likely, *others, choice.by) if key is not None)
        self._by.set_options([(None, "No groups"), *((key, columns[key].title) for key in listed)])
        self._by.show_value(choice.by)
        # A saved project no longer knows which of its numbers are labels.
        may_group = bool(likely or (others and not tables))
        self._form.setRowVisible(self._groups, may_group or len(project.series) > 1 or choice.by is not None)

    def _list_series(self) -> None:
        project = self._document.project
        self._active.set_options((each.id, each.name) for each in project.series)
        self._active.show_value(project.active.id)
        self._active.setVisible(len(project.series) > 1)

    def _pick(self, assign: Assign, value: Any) -> None:
        if value == EXPRESSION:
            ask_for_expression(self, self._changes, assign)
        elif value != SEVERAL:
            self._choose(assign(self._document.project.choice, value))
        # Until the change is made, and if it is refused, the old columns stand.
        self._list_columns()

    def _set_by(self, by: int | None) -> None:
        self._choose(replace(self._document.project.choice, by=by))
        self._list_columns()

    def _activate(self, series_id: int) -> None:
        self._document.activate(next(each for each in self._document.project.series if each.id == series_id))

    def _offered_inputs(self) -> tuple[dict[int, str], tuple[int, ...]]:
        choice = self._document.project.choice
        return {
            key: title for key, title in number_columns(self._document).items() if key not in choice.outputs
        }, choice.inputs

    def _offered_outputs(self) -> tuple[dict[int, str], tuple[int, ...]]:
        choice = self._document.project.choice
        return {
            key: title for key, title in number_columns(self._document).items() if key not in choice.inputs
        }, choice.outputs

    def _set_inputs(self, inputs: tuple[int, ...]) -> None:
        self._choose(replace(self._document.project.choice, inputs=inputs))

    def _set_outputs(self, outputs: tuple[int, ...]) -> None:
        self._choose(replace(self._document.project.choice, outputs=outputs))


def _with_x(choice: ColumnChoice, x: int) -> ColumnChoice:
    """Choosing y's column swaps the two."""
    return replace(
        choice, inputs=(x,), outputs=tuple(each for each in choice.outputs if each != x) or choice.inputs[:1]
    )


def _with_y(choice: ColumnChoice, y: int) -> ColumnChoice:
    return replace(
        choice, inputs=tuple(each for each in choice.inputs if each != y) or choice.outputs[:1], outputs=(y,)
    )
