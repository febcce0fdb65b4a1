"""The settings that apply to any model: how to fit, and what to draw."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from regapp.data import notation
from regapp.data.sheet import Roles
from regapp.document.live_fit import LiveFit
from regapp.errors import UserError
from regapp.fitting.linear.model import LinearModel
from regapp.ui.panels.slider import ValueSlider
from regapp.ui.widgets import Choice, Field, check, column, form, row

FIRST_RIDGE = 0.1
DISPLAYS = {
    "confidence": ("Confidence band", "Where the true curve is likely to lie."),
    "prediction": ("Prediction band", "Where a new point is likely to fall."),
    "sticks": ("Residual sticks", "Join each point to the curve."),
    "log_x": ("Log x", "Changes the view only, not the fit."),
    "log_y": ("Log y", "Changes the view only, not the fit."),
}


class FitOptions(QWidget):
    def __init__(self, live: LiveFit, choose: Callable[[Roles], None]) -> None:
        super().__init__()
        self._live, self._document, self._choose = live, live.document, choose
        self.weights = Choice("Weights column", self._weigh, tip="A column that says how much each point counts.")
        kinds = (True, "standard deviations"), (False, "relative weights")
        tip = "Standard deviations give weights of 1/σ², and are drawn as error bars."
        self.kind = Choice("Kind of weights", self._weigh, kinds, tip)
        tip = "Give less weight to points far from the curve (bisquare reweighting), and mark them."
        self.robust = check("Robust: play down outliers", tip, lambda on: self._change(robust=on))
        tip = "Leave out the constant term, so that a polynomial passes through (0, 0)."
        self.origin = check("Through the origin (no intercept)", tip, lambda on: self._change(intercept=not on))
        tip = "Shrink the coefficients toward 0, which tames a flexible model. Larger λ shrinks more."
        self.ridge = check("Ridge", tip, lambda on: self._change(ridge=FIRST_RIDGE * on))
        self.strength = ValueSlider("λ", tip, lambda value: self._change(ridge=value), auto=False)
        self.strength.set_range(1e-9, 1e7, log=True)
        self.strength.format = partial(notation.number, digits=3)
        self._form = form(
            self,
            ("Weights", self.weights),
            ("They are", self.kind),
            self.robust,
            self.origin,
            row(self.ridge, self.strength),
        )
        self._document.table_changed.connect(self._list_columns)
        self._document.model_changed.connect(self._refresh)
        self._list_columns()

    def _list_columns(self) -> None:
        roles = self._document.project.roles
        self.weights.set_options([(None, "None"), *self._document.choices])
        self.weights.show_value(roles.weights)
        self._form.setRowVisible(self.kind, roles.weights is not None)
        if roles.weights is not None:
            self.kind.show_value(roles.weights_are_sd)
        self._refresh()

    def _refresh(self) -> None:
        model = self._document.project.model
        linear = model if isinstance(model, LinearModel) else None
        self.robust.setChecked(model.robust)
        self.origin.setChecked(bool(linear and not linear.intercept))
        self.ridge.setChecked(bool(linear and linear.ridge))
        for each in (self.origin, self.ridge):
            each.setEnabled(bool(linear))
        self.strength.setEnabled(self.ridge.isChecked())
        self.strength.show_value(linear.ridge if linear else 0.0)

    def _weigh(self, _: object) -> None:
        project, index = self._document.project, self.weights.value
        are_sd = self.kind.value
        if index is not None and index != project.roles.weights:
            are_sd = not project.sheet.columns[index].name.lower().startswith(("w", "count", "freq"))
        self._choose(replace(project.roles, weights=index, weights_are_sd=index is not None and are_sd))
        self._list_columns()

    def _change(self, **settings: Any) -> None:
        self._document.set_model(replace(self._document.project.model, **settings))


class DisplayOptions(QWidget):
    def __init__(self, live: LiveFit) -> None:
        super().__init__()
        self._document = live.document
        self.boxes = {
            name: check(*texts, partial(self._document.set_display, name)) for name, texts in DISPLAYS.items()
        }
        self.level = Field("Level", self._set_level, width=52, tip="The level of the bands and intervals, in percent.")
        confidence, prediction, sticks, log_x, log_y = self.boxes.values()
        column(self, row(confidence, None, "Level", self.level, "%"), prediction, row(sticks, None, log_x, log_y))
        self._document.options_changed.connect(self._refresh)
        self._refresh()

    def _set_level(self, text: str) -> None:
        if not 1 <= (percent := notation.parse_number(text.removesuffix("%"))) <= 99.9999:
            raise UserError("Type a percentage from 1 to 99.9999, such as 95.")
        self._document.set_view(level=percent / 100)

    def _refresh(self) -> None:
        view = self._document.project.view
        for name, box in self.boxes.items():
            box.setChecked(getattr(view, name))
        self.level.show_value(f"{100 * view.level:g}")
