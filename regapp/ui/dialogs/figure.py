"""Sets a figure's size and content, with a preview."""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial

from PySide6.QtCore import QSettings, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QImage, QPalette, QPixmap
from PySide6.QtWidgets import QDoubleSpinBox, QLabel, QWidget

from regapp.ui.dialogs.dialog import Dialog
from regapp.ui.page import DPIS, FONT_SIZES, PRESETS, SIDES_MM, FigureStyle
from regapp.ui.widgets import Choice, check, form, named, row

# With the controls beside it, the dialog fits a laptop's screen at 1.5× scale.
PREVIEW = QSize(540, 340)
# Each field of the style with its name, limits, unit and decimals.
NUMBERS = {
    "width_mm": ("Width", SIDES_MM, " mm", 1),
    "height_mm": ("Height", SIDES_MM, " mm", 1),
    "font_size": ("Font size", FONT_SIZES, " pt", 1),
    "dpi": ("Resolution", DPIS, " dpi", 0),
}


def remembered_style() -> FigureStyle:
    settings, first = QSettings(), asdict(next(iter(PRESETS.values())))
    numbers = {name: float(str(settings.value(f"figure/{name}", first[name]))) for name in NUMBERS}
    equation, residuals = (bool(settings.value(f"figure/{name}", False, bool)) for name in ("equation", "residuals"))
    return _style_of(numbers, equation, residuals)


def _style_of(numbers: dict[str, float], equation: bool, residuals: bool) -> FigureStyle:
    width, height, font_size, dpi = (numbers[name] for name in NUMBERS)
    return FigureStyle(width, height, round(dpi), font_size, equation, residuals)


class FigureDialog(Dialog):
    """`preview` is asked for a picture of a style, and answers through `show_preview` or `complain`."""

    def __init__(
        self, parent: QWidget, preview: Callable[["FigureDialog", FigureStyle], object],
        save: Callable[[FigureStyle], object], copy: Callable[[FigureStyle], object], is_of_fit: bool = True,
    ) -> None:  # fmt: skip
        super().__init__(parent, "Export Figure")
        self._preview, style = preview, remembered_style()
        self.picture = named(QLabel(alignment=Qt.AlignmentFlag.AlignCenter), "Preview", autoFillBackground=True)
        self.picture.setBackgroundRole(QPalette.ColorRole.Mid)
        self.picture.setFixedSize(PREVIEW)
        self.picture.setMargin(10)
        sizes = [*((each, name) for name, each in PRESETS.items()), (None, "Custom")]
        self._preset = Choice("Size", self._take_preset, sizes)
        self._preset.setMinimumContentsLength(15)
        self._numbers: dict[str, QDoubleSpinBox] = {}
        for field, (name, (least, most), unit, decimals) in NUMBERS.items():
            box = named(QDoubleSpinBox(decimals=decimals, minimum=least, maximum=most, suffix=unit), name)
            box.setValue(getattr(style, field))
            box.valueChanged.connect(self._refresh)
            self._numbers[field] = box
        self._equation = check("Show the equation", "Even if the canvas does not.", self._refresh)
        self._equation.setChecked(style.equation)
        self._residuals = check("Residuals beneath", "Plot each point's distance from the curve.", self._refresh)
        self._residuals.setChecked(style.residuals)
        rows: list[QWidget | tuple[str, QWidget]] = [("Size", self._preset)]
        rows += [(box.accessibleName(), box) for box in self._numbers.values()]
        if is_of_fit:
            rows += [self._residuals, self._equation]
        controls = QWidget()
        form(controls, *rows).setContentsMargins(8, 0, 0, 0)
        answers = {"Save…": partial(self._answer, save), "Copy Image": partial(self._answer, copy)}
        self.lay_out(row(self.picture, controls), answers=answers)
        self._refresh()

    @property
    def preview_size(self) -> QSize:
        """In the screen's own pixels."""
        return (PREVIEW - QSize(20, 20)) * self.devicePixelRatioF()

    def show_preview(self, image: QImage) -> None:
        image.setDevicePixelRatio(self.devicePixelRatioF())
        self.picture.setPixmap(QPixmap.fromImage(image))
        pixels = self._style().pixels
        self.say(f"A PNG has {pixels.width():,} × {pixels.height():,} pixels. SVG and PDF are sharp at any size.")

    def _style(self) -> FigureStyle:
        numbers = {field: box.value() for field, box in self._numbers.items()}
        return _style_of(numbers, self._equation.isChecked(), self._residuals.isChecked())

    def _take_preset(self, preset: FigureStyle | None) -> None:
        if preset:
            for field, box in self._numbers.items():
                with QSignalBlocker(box):
                    box.setValue(getattr(preset, field))
            self._refresh()

    def _refresh(self, *_: object) -> None:
        size = replace(self._style(), equation=False, residuals=False)
        self._preset.show_value(size if size in PRESETS.values() else None)
        self.attempt(lambda: self._preview(self, self._style()))

    def _answer(self, act: Callable[[FigureStyle], object]) -> None:
        style = self._style()
        for name, value in asdict(style).items():
            QSettings().setValue(f"figure/{name}", value)
        self.accept()
        act(style)
