"""The errors of the points, and the rules on which rows are fitted or held out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from regapp.data import notation
from regapp.data.rows import HoldoutKind
from regapp.data.sheet import HELD_OUT
from regapp.document.changes import Changes
from regapp.document.document import Document
from regapp.errors import UserError
from regapp.project.project import Project
from regapp.project.series import WEIGHT_RULES, ColumnChoice
from regapp.project.tables import files_held_out
from regapp.project.view import PlotKind
from regapp.scene.frame import Scale
from regapp.ui.panels.columns import EXPRESSION, EXPRESSION_OPTION, ask_for_expression, number_columns
from regapp.ui.widgets import Choice, Field, button, check, complaint, explain, form, row, show_text

SELECTION, SECOND_FILE = "selection", "file"
HOLDOUTS = (
    (HoldoutKind.NONE, "No share"),
    (HoldoutKind.RANDOM, "A random share"),
    (HoldoutKind.LAST, "The last share"),
    (SELECTION, "The selected points"),
    (SECOND_FILE, "A second file…"),
)
# A column whose name starts so is first taken for relative weights, and any other for standard deviations.
WEIGHT_NAMES = ("w", "count", "freq")
# A new range leaves this share of the view free on each side, so that its handles are easy to find.
RANGE_INSET = 0.15


class RowsPanel(QWidget):
    def __init__(
        self,
        document: Document,
        changes: Changes,
        choose: Callable[[ColumnChoice], None],
        browse_for_test: Callable[[], None],
    ) -> None:
        super().__init__()
        self._document, self._changes, self._choose, self._browse_for_test = document, changes, choose, browse_for_test
        self._weights = Choice(
            "Weights column", self._weigh, tip="A column or a rule that says how much each point counts."
        )
        kinds = (True, "standard deviations"), (False, "relative weights")
        tip = "Standard deviations are taken as they are: they set the size of the errors, and are drawn as bars."
        self._kind = Choice("Kind of weights", lambda are_sd: self._change(weights_are_sd=are_sd), kinds, tip)
        self._sd_x = Choice(
            "x errors", self._set_sd_x, tip="Standard deviations of x. They need an equation as the model."
        )
        self._where = Field(
            "Row filter", self._filter, "run == 3 and t > 2", tip="Only the rows that meet this are fitted."
        )
        self._problem = complaint("Problem with the row filter")
        self._has_range = check(
            "Fit range", "Fit only a stretch of x. Drag its handles on the canvas.", self._switch_range
        )
        self._ends = [Field(name, partial(self._set_end, end)) for end, name in enumerate(("Range from", "Range to"))]
        self._range = row(self._ends[0], "to", self._ends[1])
        self._holdout = Choice("Hold out", self._hold_out, HOLDOUTS, "Points that never enter the fit, and test it.")
        self._share = Field("Share held out", self._set_share, width=40)
        self._again = button("Redraw", self._draw_again, "Pick other points at random.")
        self._share_row = row(self._share, "%", self._again, None)
        tip = "Let Auto choose by the error on the held-out points, which is then no independent test."
        self._by_test = check(
            "Auto chooses by the test points", tip, lambda on: document.set_rules("Change Auto", auto_by_test=on)
        )
        self._form = form(
            self,
            ("y errors", self._weights),
            ("They are", self._kind),
            ("x errors", self._sd_x),
            ("Only rows", self._where),
            self._problem,
            row(self._has_range, self._range),
            ("Hold out", self._holdout),
            ("Share", self._share_row),
            self._by_test,
        )
        document.table_changed.connect(self._list_columns)
        document.data_changed.connect(self._show_rules)
        self._shown: object = None
        self._list_columns()
        self._show_rules()

    def _list_columns(self) -> None:
        choice, titles = self._document.project.choice, number_columns(self._document).items()
        self._weights.set_options(
            [(None, "None"), *titles, *((rule, f"Weights {rule}") for rule in WEIGHT_RULES), EXPRESSION_OPTION]
        )
        self._weights.show_value(choice.weight_rule or choice.weights)
        self._kind.show_value(choice.weights_are_sd)
        self._form.setRowVisible(self._kind, choice.weights is not None)
        self._sd_x.set_options([(None, "None"), *titles, EXPRESSION_OPTION])
        self._sd_x.show_value(choice.sd_x)

    def _show_rules(self) -> None:
        project = self._document.project
        rules, holdout = project.rules, project.rules.holdout
        if self._shown == (shown := (rules, project.input_columns[0], id(project.sheet.status))):
            return
        self._shown = shown
        self._where.show_value(rules.where)
        self._problem.hide()
        self._has_range.setChecked(bool(rules.x_range))
        self._range.setEnabled(bool(rules.x_range))
        for field, end in zip(self._ends, rules.x_range or (float("nan"),) * 2, strict=True):
            field.show_value(notation.cell(project.input_columns[0], end))
        has_share = holdout.kind is not HoldoutKind.NONE
        # With no share held out, the list names any file that is.
        tested_on = ", ".join(Path(path).name for path in files_held_out(project))
        self._holdout.set_options((dict(HOLDOUTS) | ({HoldoutKind.NONE: tested_on} if tested_on else {})).items())
        self._holdout.show_value(holdout.kind)
        self._share.show_value(f"{100 * holdout.share:g}")
        self._again.setVisible(holdout.kind is HoldoutKind.RANDOM)
        self._form.setRowVisible(self._share_row, has_share)
        self._form.setRowVisible(self._by_test, has_share or bool((project.sheet.status.values == HELD_OUT).any()))
        self._by_test.setChecked(rules.auto_by_test)

    def _change(self, **changes: Any) -> None:
        self._choose(replace(self._document.project.choice, **changes))
        # Until the change is made, and if it is refused, the old columns stand.
        self._list_columns()

    def _weigh(self, value: Any) -> None:
        if value == EXPRESSION:
            ask_for_expression(
                self,
                self._changes,
                lambda choice, key: replace(choice, weights=key, weights_are_sd=True, weight_rule=""),
            )
            self._list_columns()
        elif value is None or value in WEIGHT_RULES:
            self._change(weights=None, weights_are_sd=False, weight_rule=value or "")
        else:
            name = self._document.project.sheet.columns[value].name
            self._change(weights=value, weights_are_sd=not name.lower().startswith(WEIGHT_NAMES), weight_rule="")

    def _set_sd_x(self, value: Any) -> None:
        if value == EXPRESSION:
            ask_for_expression(self, self._changes, lambda choice, key: replace(choice, sd_x=key))
            self._list_columns()
        else:
            self._change(sd_x=value)

    def _filter(self, text: str) -> None:
        """A filter that is refused stays in its field, to be mended."""
        project, tables = self._document.project, self._document.tables
        filtered = replace(project, rules=replace(project.rules, where=text))
        self._where.show_value(text)
        try:
            in_use = filtered.columns_in_use
        except UserError as error:
            show_text(self._problem, str(error))
            return
        doubt = tables.doubt(project, in_use) if tables else None
        show_text(self._problem, doubt.question if doubt else "")
        if not doubt:
            self._document.set_rules("Filter Rows", where=text)

    def _switch_range(self, on: bool) -> None:
        self._document.set_rules("Change Fit Range", x_range=_first_range(self._document.project) if on else None)

    def _set_end(self, end: int, text: str) -> None:
        project = self._document.project
        if project.rules.x_range:
            ends = list(project.rules.x_range)
            ends[end] = notation.parse_value(project.input_columns[0], text)
            if not ends[0] < ends[1]:
                raise UserError("The range must end after it starts.")
            self._document.set_rules("Change Fit Range", x_range=tuple(ends))

    def _hold_out(self, value: Any) -> None:
        holdout = self._document.project.rules.holdout
        if isinstance(value, HoldoutKind):
            self._document.set_rules("Hold Out Points", holdout=replace(holdout, kind=value))
            return
        self._holdout.show_value(holdout.kind)
        if value == SECOND_FILE:
            self._browse_for_test()
        elif len(self._document.selection):
            self._changes.mark_selection("Hold Out Points", HELD_OUT)
        else:
            explain(self._holdout, self._holdout.rect().bottomLeft(), "Select some points first.")

    def _set_share(self, text: str) -> None:
        if not 1 <= (percent := notation.parse_number(text.removesuffix("%"))) <= 90:
            raise UserError("Type a percentage from 1 to 90.")
        self._document.set_rules(
            "Hold Out Points", holdout=replace(self._document.project.rules.holdout, share=percent / 100)
        )

    def _draw_again(self) -> None:
        holdout = self._document.project.rules.holdout
        self._document.set_rules("Hold Out Points", holdout=replace(holdout, seed=holdout.seed + 1))


def _first_range(project: Project) -> tuple[float, float]:
    view, column = project.view, project.input_columns[0]
    shows_x = view.x_range and view.along == 0 and project.plot is PlotKind.CURVE
    middle = project.held[0]
    low, high = view.x_range if shows_x and view.x_range else (middle - (abs(middle) or 1), middle + (abs(middle) or 1))
    scale = Scale(low, high, 1000, log=bool(shows_x) and view.log_x)
    first, last = (float(scale.from_pixels(1000 * share)) for share in (RANGE_INSET, 1 - RANGE_INSET))
    return notation.rounded(column, first, scale.resolution(first)), notation.rounded(
        column, last, scale.resolution(last)
    )
