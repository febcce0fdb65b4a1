"""A parameter's value, which the mouse can drag while the other parameters refit."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QLabel

from regapp.document.document import Document, Gesture
from regapp.fitting.nonlinear.narrowing import adjustable
from regapp.fitting.parameter import Parameter
from regapp.ui.equation.constraints import OPEN, constrained

DRAG_PIXELS = 3
# The first pixels move a value by a standard error in so many, and further ones by ever more.
PIXELS_AN_ERROR, PIXELS_TO_SPEED_UP, FARTHEST_PIXELS = 15, 35, 600
# What stands in for the standard error of a value that has none.
SHARE_OF_VALUE = 0.02


class ValueLabel(QLabel):
    """Dragging it fixes the parameter at the value reached. With no parameter, its text can be selected instead."""

    clicked = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._document, self._name = document, ""
        self._value = self._unit = math.nan
        self._pressed_at: float | None = None
        self._is_dragged = False
        document.interrupted.connect(self._let_go)

    def stand_for(self, name: str, parameter: Parameter | None) -> None:
        if self._pressed_at is not None:
            return
        if name != self._name:
            self._unit = math.nan
        self._name, self._value = name, parameter.value if parameter else math.nan
        if parameter and 0 < parameter.se < math.inf:
            self._unit = min(parameter.se, abs(parameter.value) or math.inf)
        flags = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flags.NoTextInteraction if parameter else flags.TextSelectableByMouse)
        self.setCursor(Qt.CursorShape.SizeHorCursor if parameter else Qt.CursorShape.IBeamCursor)

    def show_age(self, is_current: bool) -> None:
        """It stays enabled while it is held, or it would lose the mouse."""
        self.setEnabled(is_current or self._pressed_at is not None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if math.isfinite(self._value) and event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at, self._is_dragged = event.globalPosition().x(), False
            self.setFocus()
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        model = adjustable(self._document.project.model)
        if self._pressed_at is None or model is None:
            super().mouseMoveEvent(event)
            return
        pixels = event.globalPosition().x() - self._pressed_at
        self._is_dragged |= abs(pixels) >= DRAG_PIXELS
        if self._is_dragged:
            low, high = dict(model.bounds).get(self._name, OPEN)
            value = min(max(self._value_at(pixels), low), high)
            self._document.change("Fix Parameter", Gesture.DRAG, model=constrained(model, "fix", self._name, value))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = self._pressed_at is not None and not self._is_dragged
        self._let_go()
        self._document.end_gesture()
        super().mouseReleaseEvent(event)
        if is_click:
            self.clicked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._document.cancel_gesture()
        else:
            super().keyPressEvent(event)

    def _let_go(self) -> None:
        self._pressed_at = None

    def _value_at(self, pixels: float) -> float:
        """To no more digits than a pixel can tell."""
        unit = self._unit if self._unit > 0 else SHARE_OF_VALUE * (abs(self._value) or 1.0)
        turn = min(max(pixels, -FARTHEST_PIXELS), FARTHEST_PIXELS) / PIXELS_TO_SPEED_UP
        step = unit / PIXELS_AN_ERROR
        value = self._value + step * PIXELS_TO_SPEED_UP * math.sinh(turn)
        return round(value, -math.floor(math.log10(step * math.cosh(turn))))
