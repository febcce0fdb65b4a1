"""A slider with a typed field and, where it applies, an Auto switch."""

import math
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QHBoxLayout, QSlider, QStyle, QWidget

from regapp.data import notation
from regapp.errors import UserError
from regapp.fitting.settings import AUTO
from regapp.scene.frame import Scale
from regapp.ui.widgets import Field, check, label, literal_tip, named

STEPS = 400
AUTO_TIP = "Choose the value that best predicts points that the fit has not seen. The Validation tab shows how."


class Slider(QSlider):
    let_go = Signal()

    def __init__(self, orientation: Qt.Orientation) -> None:
        super().__init__(orientation)
        self.is_held = False
        """Unlike isSliderDown, true from the first change of value that a press makes."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.is_held = False
        self.let_go.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """The handle comes to a click, instead of creeping toward it."""
        self.is_held = True
        handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength)
        at, span = round(event.position().x() - handle / 2), self.width() - handle
        if abs(at - QStyle.sliderPositionFromValue(0, self.maximum(), self.value(), span)) >= handle / 2 - 1:
            self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), at, span))
        super().mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class ValueSlider(QWidget):
    """`chosen` gets a number or AUTO. `parse` and `format` may be replaced, as for durations."""

    def __init__(
        self, name: str, tip: str, chosen: Callable[[Any], object], auto: bool = True, width: int = 72
    ) -> None:
        super().__init__()
        self.parse: Callable[[str], float] = notation.parse_number
        self.format: Callable[[float], str] = notation.number
        self._chosen, self._scale, self._whole = chosen, Scale(0, 1, 1), False
        self._value: Any = AUTO
        self.title = label(name, tip=tip)
        self.slider = named(Slider(Qt.Orientation.Horizontal), f"{name} slider", toolTip=literal_tip(tip))
        self.slider.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.slider.valueChanged.connect(self._slid)
        self.field = Field(name, self._typed, width=width, tip=tip)
        self.auto = check("Auto", AUTO_TIP, self._switched)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for each in (self.title, self.slider, self.field, self.auto):
            layout.addWidget(each)
        self.auto.setVisible(auto)

    def set_range(self, low: float, high: float, *, whole: bool = False, log: bool = False) -> None:
        if high > low and not self.slider.isSliderDown():
            self._scale, self._whole = Scale(low, high, high - low if whole else STEPS, log), whole

    def show_value(self, value: Any, is_auto: bool = False) -> None:
        """The value is AUTO until Auto has made its choice."""
        self._value = value
        self.auto.setChecked(is_auto)
        self.field.show_value("…" if value == AUTO else self.format(value))
        if not self.slider.isSliderDown():
            self.slider.blockSignals(True)
            self.slider.setRange(0, int(self._scale.pixels))
            self.slider.setSingleStep(1 if self._whole else 4)
            self.slider.setPageStep(2 if self._whole else 40)
            position = 0.0 if value == AUTO else float(self._scale.to_pixels(value))
            self.slider.setValue(round(min(max(position, 0), STEPS)) if math.isfinite(position) else 0)
            self.slider.blockSignals(False)

    def _slid(self, position: int) -> None:
        value = float(self._scale.from_pixels(position))
        # What the field shows is exactly what is fitted.
        if self._whole:
            value = round(value)
        elif self._scale.log:
            value = self.parse(self.format(value))
        self._chosen(value)

    def _typed(self, text: str) -> None:
        if not self.auto.isHidden() and text.lower() == AUTO:
            self._chosen(AUTO)
            return
        value = self.parse(text)
        if self._whole and not (value.is_integer() and self._scale.low <= value <= self._scale.high):
            raise UserError(f"Type a whole number from {self._scale.low} to {self._scale.high}.")
        self._chosen(int(value) if self._whole else value)

    def _switched(self, on: bool) -> None:
        if on:
            self._chosen(AUTO)
        elif self._value == AUTO:
            self._slid(self.slider.value())
        else:
            self._chosen(self._value)
