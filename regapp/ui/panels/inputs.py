"""With several inputs: the choice of picture, and the values at which the others are held."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from regapp.analysis.outcome import FitOutcome
from regapp.data import notation
from regapp.document.document import Document
from regapp.document.latest import Latest
from regapp.project.view import PlotKind
from regapp.ui.panels.slider import ValueSlider
from regapp.ui.widgets import Choice, column, form

MOST_HELD_SHOWN = 20


class InputsPanel(QWidget):
    def __init__(self, document: Document, outcome: Latest[FitOutcome], fit_height: Callable[[], None]) -> None:
        super().__init__()
        self._document, self._outcome, self._fit_height = document, outcome, fit_height
        self._picture = Choice("Picture", self._choose_picture)
        self._held = QWidget()
        self._held_layout = column(self._held)
        self._sliders: list[ValueSlider] = []
        self._form = form(self, ("Show", self._picture), self._held)
        document.table_changed.connect(self._rebuild)
        document.options_changed.connect(self._refresh)
        outcome.changed.connect(self._refresh)
        self.hide()

    def _rebuild(self) -> None:
        inputs = self._document.project.input_columns
        pictures = [((PlotKind.CURVE, axis), f"The fit along {each.name}") for axis, each in enumerate(inputs)]
        pictures.append(((PlotKind.ACTUAL, 0), "Predicted against actual"))
        if len(inputs) == 2:
            pictures.append(((PlotKind.SURFACE, 0), "Surface and contours"))
        self._picture.set_options(pictures)
        for slider in self._sliders:
            slider.hide()
            slider.deleteLater()
        self._sliders = []
        for axis, each in enumerate(inputs[:MOST_HELD_SHOWN] if len(inputs) > 1 else ()):
            name = self.fontMetrics().elidedText(" ".join(each.name.split()), Qt.TextElideMode.ElideRight, 90)
            tip = f"The value at which {each.name} is held while the curve follows another input."
            slider = ValueSlider(f"{name} at", tip, partial(self._hold, axis), auto=False, width=92)
            slider.parse = partial(notation.parse_value, each)
            slider.slider.sliderReleased.connect(self._fit_height)
            self._held_layout.addWidget(slider)
            self._sliders.append(slider)
        self.setVisible(bool(self._sliders))
        self._refresh()

    def _refresh(self) -> None:
        project, data = self._document.project, self._outcome.value.data
        if not self._sliders or len(self._sliders) > len(project.roles.inputs):
            return
        is_curve = project.plot is PlotKind.CURVE
        self._form.setRowVisible(self._held, is_curve)
        self._picture.show_value((project.plot, project.view.along if is_curve else 0))
        for axis, (slider, value) in enumerate(zip(self._sliders, project.held, strict=False)):
            slider.setVisible(axis != project.view.along)
            if data and len(data.names) == len(project.roles.inputs):
                slider.set_range(*data.extents[axis])
                resolution = float(np.ptp(data.extents[axis])) / 1000
                slider.format = partial(notation.reading, project.input_columns[axis], resolution=resolution)
            slider.show_value(value)

    def _hold(self, axis: int, value: float) -> None:
        held = self._document.project.held
        self._document.set_view(held=(*held[:axis], value, *held[axis + 1 :]))
        if not self._sliders[axis].slider.isSliderDown():
            self._fit_height()

    def _choose_picture(self, picture: tuple[PlotKind, int]) -> None:
        self._document.set_view(plot=picture[0], along=picture[1], x_range=None, y_range=None, log_x=False, log_y=False)
