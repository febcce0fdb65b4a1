"""What is drawn beside the points and the curve."""

from functools import partial

from PySide6.QtWidgets import QWidget

from regapp.data import notation
from regapp.document.document import Document
from regapp.errors import UserError
from regapp.ui.widgets import Field, check, column, row

DISPLAYS = {
    "confidence": ("Confidence band", "Where the true curve is likely to lie."),
    "prediction": ("Prediction band", "Where a new point is likely to fall."),
    "sticks": ("Residual sticks", "Join each point to the curve."),
    "log_x": ("Log x", "Changes the view. One more click fits the logs too."),
    "log_y": ("Log y", "Changes the view. One more click fits the logs too."),
}


class DisplayOptions(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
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
