"""Sets a figure's size and content, with a preview."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QLabel, QSpinBox, QWidget

from regapp.ui.dialogs.dialog import Dialog
from regapp.ui.figure import LARGEST, SMALLEST, FigureStyle
from regapp.ui.widgets import check, row

PREVIEW = 680, 440


def remembered_style() -> FigureStyle:
    settings, default = QSettings(), FigureStyle()
    width, height = (settings.value(f"figure/{name}", getattr(default, name), int) for name in ("width", "height"))
    return FigureStyle(int(str(width)), int(str(height)), bool(settings.value("figure/equation", False, bool)))


class FigureDialog(Dialog):
    """`preview` is asked for a picture of a style, and answers through `show_preview` or `complain`."""

    def __init__(
        self, parent: QWidget, preview: Callable[["FigureDialog", FigureStyle], object],
        save: Callable[[FigureStyle], object], copy: Callable[[FigureStyle], object],
    ) -> None:  # fmt: skip
        super().__init__(parent, "Export Figure")
        self._preview, style = preview, remembered_style()
        self.picture = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.picture.setAccessibleName("Preview")
        self.picture.setFixedSize(*PREVIEW)
        self.sides = [QSpinBox(minimum=SMALLEST, maximum=LARGEST, singleStep=100, suffix=" px") for _ in range(2)]
        for side, name, value in zip(self.sides, ("Width", "Height"), (style.width, style.height), strict=True):
            side.setValue(value)
            side.setAccessibleName(name)
            side.valueChanged.connect(self._refresh)
        self.equation = check("Show the equation", "Print the equation above the plot.", self._refresh)
        self.equation.setChecked(style.equation)
        answers = {"Save…": partial(self._answer, save), "Copy Image": partial(self._answer, copy)}
        self.lay_out(
            self.picture, row("Width", self.sides[0], "Height", self.sides[1], None, self.equation), answers=answers
        )
        self._refresh()

    def show_preview(self, image: QImage) -> None:
        image.setDevicePixelRatio(self.devicePixelRatioF())
        self.picture.setPixmap(QPixmap.fromImage(image))
        self.say("Save as PNG at this size, or as SVG or PDF in these proportions.")

    def _style(self) -> FigureStyle:
        return FigureStyle(self.sides[0].value(), self.sides[1].value(), self.equation.isChecked())

    def _refresh(self, *_: object) -> None:
        self.attempt(lambda: self._preview(self, self._style()))

    def _answer(self, act: Callable[[FigureStyle], object]) -> None:
        style = self._style()
        for name, value in vars(style).items():
            QSettings().setValue(f"figure/{name}", value)
        self.accept()
        act(style)
