"""The choice of columns and, with several inputs, of the picture."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QSizePolicy, QWidget, QWidgetAction

from regapp.data import notation
from regapp.data.sheet import Roles
from regapp.document.live_fit import LiveFit
from regapp.scene.placement import plot_of
from regapp.ui.panels.slider import ValueSlider
from regapp.ui.plot.canvas import Canvas
from regapp.ui.widgets import Choice, button, column, form, named, row

SEVERAL = -1
MOST_HELD_SHOWN = 20


class DataPanel(QWidget):
    """`choose` applies other roles, after any question about how to read their columns."""

    def __init__(self, live: LiveFit, canvas: Canvas, choose: Callable[[Roles], None]) -> None:
        super().__init__()
        self._live, self._document, self._choose = live, live.document, choose
        self._canvas = canvas
        self.x_choice = Choice("x column", self._choose_x)
        self.y_choice = Choice("y column", self._choose_y)
        self.inputs = named(QListWidget(), "Inputs")
        self.inputs.itemChanged.connect(self._tick)
        # Qt reports a press only beside the box.
        self.inputs.itemPressed.connect(_toggle)
        self.several = button("Several…", self._drop_inputs, "Tick several x columns to fit y on all of them.")
        self.several.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._menu = menu = QMenu(self)
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(self.inputs)
        menu.addAction(holder)
        self.picture = Choice("Picture", self._choose_picture)
        self._held = QWidget()
        self._held_layout = column(self._held)
        self._knobs: list[ValueSlider] = []
        self._form = form(
            self, ("x", row(self.x_choice, self.several)), ("y", self.y_choice), ("Show", self.picture), self._held
        )
        self._document.table_changed.connect(self.rebuild)
        self._document.options_changed.connect(self._refresh)
        live.fit_changed.connect(self._refresh)
        self.rebuild()

    def rebuild(self) -> None:
        project, options = self._document.project, self._document.choices
        names = [each.name for each in project.input_columns]
        self.x_choice.set_options([(SEVERAL, ", ".join(names))] * (len(names) > 1) + options)
        self.x_choice.show_value(SEVERAL if len(names) > 1 else project.roles.inputs[0])
        self.y_choice.set_options(options)
        self.y_choice.show_value(project.roles.y)
        self.several.setVisible(len(options) > 2)
        pictures = [(("curve", axis), f"The fit along {name}") for axis, name in enumerate(names)]
        pictures += [(("actual", 0), "Predicted against actual"), (("surface", 0), "Surface and contours")]
        self.picture.set_options(pictures if len(names) == 2 else pictures[:-1])
        self._form.setRowVisible(self.picture, len(names) > 1)
        for knob in self._knobs:
            knob.hide()
            knob.deleteLater()
        self._knobs = []
        for axis, each in enumerate(project.input_columns[:MOST_HELD_SHOWN] if len(names) > 1 else ()):
            name = self.fontMetrics().elidedText(" ".join(each.name.split()), Qt.TextElideMode.ElideRight, 90)
            tip = f"The value at which {each.name} is held while the curve follows another input."
            knob = ValueSlider(f"{name} at", tip, partial(self._hold, axis), auto=False, width=92)
            knob.parse = partial(notation.parse_value, each)
            knob.slider.sliderReleased.connect(self._canvas.fit_height)
            self._held_layout.addWidget(knob)
            self._knobs.append(knob)
        self._refresh()

    def _refresh(self) -> None:
        project, data = self._document.project, self._live.shown.outcome.data
        plot = plot_of(project)
        self._form.setRowVisible(self._held, bool(self._knobs) and plot == "curve")
        if not self._knobs:
            return
        self.picture.show_value((plot, project.view.along if plot == "curve" else 0))
        for axis, (knob, value) in enumerate(zip(self._knobs, project.held, strict=False)):
            knob.setVisible(axis != project.view.along)
            if data and len(data.names) == len(project.roles.inputs):
                knob.set_range(*data.extents[axis])
                resolution = float(np.ptp(data.extents[axis])) / 1000
                knob.format = partial(notation.reading, project.input_columns[axis], resolution=resolution)
            knob.show_value(value)

    def _hold(self, axis: int, value: float) -> None:
        held = self._document.project.held
        self._document.set_view(held=(*held[:axis], value, *held[axis + 1 :]))
        if not self._knobs[axis].slider.isSliderDown():
            self._canvas.fit_height()

    def _choose_picture(self, picture: tuple[str, int]) -> None:
        self._document.set_view(plot=picture[0], along=picture[1], x_range=None, y_range=None, log_x=False, log_y=False)

    def _choose_x(self, index: int) -> None:
        roles = self._document.project.roles
        if index != SEVERAL:
            self._apply(replace(roles, inputs=(index,), y=roles.inputs[0] if index == roles.y else roles.y))

    def _choose_y(self, index: int) -> None:
        roles = self._document.project.roles
        self._apply(replace(roles, inputs=tuple(each for each in roles.inputs if each != index) or (roles.y,), y=index))

    def _apply(self, roles: Roles) -> None:
        self._choose(roles)
        # If a question came first, the old columns still stand.
        if self._document.project.roles != roles:
            self.rebuild()

    def _drop_inputs(self) -> None:
        roles = self._document.project.roles
        self.inputs.clear()
        for index, title in self._document.choices:
            if index != roles.y:
                item = QListWidgetItem(" ".join(title.split()))
                item.setData(Qt.ItemDataRole.UserRole, index)
                item.setCheckState(Qt.CheckState.Checked if index in roles.inputs else Qt.CheckState.Unchecked)
                self.inputs.addItem(item)
        self.inputs.setFixedHeight(min(self.inputs.count(), 14) * self.inputs.sizeHintForRow(0) + 6)
        size = self.inputs.sizeHint().boundedTo(self.inputs.maximumSize())
        self._menu.setFixedSize(size + QSize(4, 4))
        self._menu.popup(self.several.mapToGlobal(self.several.rect().bottomRight()) - QPoint(size.width(), 0))
        self.inputs.setCurrentRow(0)
        self.inputs.setFocus()

    def _tick(self, item: QListWidgetItem) -> None:
        roles, index = self._document.project.roles, item.data(Qt.ItemDataRole.UserRole)
        inputs = tuple(each for each in roles.inputs if each != index)
        if item.checkState() == Qt.CheckState.Checked:
            inputs = roles.inputs if index in roles.inputs else (*inputs, index)
        if inputs:
            self._apply(replace(roles, inputs=inputs))
        else:
            item.setCheckState(Qt.CheckState.Checked)


def _toggle(item: QListWidgetItem) -> None:
    is_ticked = item.checkState() == Qt.CheckState.Checked
    item.setCheckState(Qt.CheckState.Unchecked if is_ticked else Qt.CheckState.Checked)
