"""A pop-up in which one parameter is fixed, bounded or given a start."""

import math
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QWidget

from regapp.data import notation
from regapp.document.document import Document
from regapp.fitting.nonlinear import NonlinearModel
from regapp.fitting.nonlinear.narrowing import adjustable
from regapp.ui.widgets import Field, form, heading, row

M = TypeVar("M", bound=NonlinearModel)

FIELDS = ("fix", "bounds", "start")
OPEN = -math.inf, math.inf
FIELD_WIDTH = 84


def constrained(model: M, field: str, name: str, value: Any) -> M:
    """The model with one entry of `fix`, `bounds` or `start` set, or with None, taken out."""
    entries = dict(getattr(model, field)) | {name: value}
    changed: dict[str, Any] = {field: {each: at for each, at in entries.items() if at is not None}}
    return replace(model, **changed)


def constrained_names(model: NonlinearModel) -> list[str]:
    return [name for field in FIELDS for name in dict(getattr(model, field))]


def keeping(model: M, names: Collection[str]) -> M:
    """The model less its constraints on any other parameters than these."""
    kept: dict[str, Any] = {
        field: {name: at for name, at in dict(getattr(model, field)).items() if name in names} for field in FIELDS
    }
    return replace(model, **kept)


class ConstraintsPopup(QFrame):
    def __init__(self, anchor: QWidget, document: Document, name: str) -> None:
        super().__init__(anchor, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self._document, self._name = document, name
        tip = "Only needed to choose between solutions that fit equally well."
        self._fields = (
            Field("Fixed at", partial(self._set, "fix"), "free", FIELD_WIDTH),
            Field("Lower bound", partial(self._set_bound, 0), "−∞", FIELD_WIDTH),
            Field("Upper bound", partial(self._set_bound, 1), "∞", FIELD_WIDTH),
            Field("Start", partial(self._set, "start"), "automatic", FIELD_WIDTH, tip),
        )
        fixed, low, high, start = self._fields
        layout = form(self, heading(name), ("Fixed at", fixed), ("Between", row(low, "and", high)), ("Start", start))
        layout.setContentsMargins(10, 8, 10, 10)
        document.model_changed.connect(self._refresh)
        self._refresh()
        self.adjustSize()
        corner = anchor.mapToGlobal(QPoint(anchor.width() - self.width(), anchor.height()))
        self.move(corner.x(), min(corner.y(), anchor.screen().availableGeometry().bottom() - self.height()))
        self.show()
        fixed.setFocus()

    def _refresh(self) -> None:
        if model := adjustable(self._document.project.model):
            ends = dict(model.bounds).get(self._name, OPEN)
            values = dict(model.fix).get(self._name), *ends, dict(model.start).get(self._name)
            for field, value in zip(self._fields, values, strict=True):
                field.show_value("" if value is None or math.isinf(value) else notation.number(value, 12))

    def _set(self, field: str, text: str) -> None:
        if model := adjustable(self._document.project.model):
            self._document.set_model(
                constrained(model, field, self._name, notation.parse_number(text) if text else None)
            )

    def _set_bound(self, end: int, text: str) -> None:
        if model := adjustable(self._document.project.model):
            ends = list(dict(model.bounds).get(self._name, OPEN))
            ends[end] = OPEN[end] if text.lstrip("+-−") in ("", "inf", "∞") else notation.parse_number(text)
            self._document.set_model(constrained(model, "bounds", self._name, None if tuple(ends) == OPEN else ends))
