"""The controls of a model's settings, built from how it describes them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from regapp.analysis.outcome import FitOutcome
from regapp.data import notation
from regapp.document.document import Document, Gesture
from regapp.document.latest import Latest
from regapp.fitting.settings import AUTO, Kind, Setting
from regapp.ui.panels.slider import ValueSlider
from regapp.ui.widgets import Choice, Entry, Field, check, column, complaint, literal_tip, named, row, show_text

# The width of a slider's field in pixels, by what it holds.
FIELD_WIDTHS = {Kind.WHOLE: 40, Kind.NUMBER: 72, Kind.LENGTH: 80}


class SettingsPanel(QWidget):
    """Sliders and fields take a row each, and the switches share one, with any `further` ones."""

    def __init__(
        self,
        document: Document,
        outcome: Latest[FitOutcome],
        settings: Sequence[Setting],
        further: Sequence[QWidget] = (),
    ) -> None:
        super().__init__()
        self._document, self._outcome = document, outcome
        self._refreshers: list[Callable[[], None]] = []
        self._switches: list[QWidget] = []
        rows, optional_rows = [], []
        for setting in settings:
            if setting.kind is Kind.SWITCH:
                self._add_switch(setting)
            elif setting.switched_on is not None:
                optional_rows.append(self._switched_slider(setting))
            else:
                rows.append(self._control(setting))
        if self._switches or further:
            rows.append(row(*self._switches, *further, None))
        column(self, *rows, *optional_rows)

    def refresh(self) -> None:
        """The document's model must be one that has these settings."""
        for refresh in self._refreshers:
            refresh()

    def _given(self, setting: Setting) -> Any:
        return getattr(self._document.project.model, setting.name)

    def _in_force(self, setting: Setting) -> Any:
        """With Auto's choice, once it has made one."""
        value, fit = self._given(setting), self._outcome.value.fit
        is_chosen = setting.has_auto and value == AUTO and fit and fit.model.kind == self._document.project.model.kind
        return getattr(fit.model, setting.name) if fit and is_chosen else value

    def _set(self, setting: Setting, value: Any, gesture: Gesture = Gesture.NONE) -> None:
        model = self._document.project.model
        if setting.has_auto and value == AUTO and model.is_auto and model.tuning_setting:
            # Auto chooses one setting at a time, so the other keeps the value that it has.
            model = model.with_tuning(self._in_force(model.tuning_setting))
        self._document.set_model(model.with_setting(setting, value), gesture)

    def _control(self, setting: Setting) -> QWidget:
        if setting.kind is Kind.CHOICE:
            choice = Choice(setting.label, partial(self._set, setting), setting.choices, setting.tip)
            choice.setMinimumContentsLength(min(max(len(text) for _, text in setting.choices), 22))
            self._refreshers.append(lambda: choice.show_value(self._given(setting)))
            return row(setting.label, choice, None)
        if setting.kind is Kind.TEXT:
            return self._text(setting)
        return self._optional_number(setting) if setting.hint else self._slider(setting, setting.label)

    def _add_switch(self, setting: Setting) -> None:
        box = check(setting.label, setting.tip, lambda on: self._set(setting, on != setting.inverted))
        self._refreshers.append(lambda: box.setChecked(self._given(setting) != setting.inverted))
        self._switches.append(box)

    def _switched_slider(self, setting: Setting) -> QWidget:
        """A label such as “Ridge λ” gives the switch its name and the slider its symbol."""
        name, _, symbol = setting.label.rpartition(" ")
        box = check(name or symbol, setting.tip, lambda on: self._set(setting, setting.switched_on if on else 0.0))
        slider = self._slider(setting, symbol)
        slider.format = partial(notation.number, digits=3)

        def refresh() -> None:
            box.setChecked(bool(self._given(setting)))
            slider.setVisible(box.isChecked())

        self._refreshers.append(refresh)
        self._switches.append(box)
        return slider

    def _slider(self, setting: Setting, name: str) -> ValueSlider:
        def chosen(value: Any) -> None:
            self._set(setting, value, Gesture.DRAG if slider.slider.is_held else Gesture.NONE)

        def refresh() -> None:
            project, outcome = self._document.project, self._outcome.value
            if setting.kind is Kind.LENGTH:
                slider.parse, slider.format = project.parse_length, project.format_length
            if outcome.tuning_range and outcome.request.model.tuning_setting == setting:
                slider.set_range(*outcome.tuning_range, whole=is_whole, log=not is_whole)
            slider.show_value(self._in_force(setting), self._given(setting) == AUTO)

        is_whole = setting.kind is Kind.WHOLE
        slider = ValueSlider(name, setting.tip, chosen, setting.has_auto, FIELD_WIDTHS[setting.kind])
        slider.set_range(*(setting.slider or (setting.low, setting.high)), whole=is_whole, log=not is_whole)
        slider.slider.let_go.connect(self._document.end_gesture)
        self._refreshers.append(refresh)
        return slider

    def _optional_number(self, setting: Setting) -> QWidget:
        is_length = setting.kind is Kind.LENGTH

        def typed(text: str) -> None:
            parse = self._document.project.parse_length if is_length else notation.parse_number
            self._set(setting, parse(text) if text else None)

        def refresh() -> None:
            written = self._document.project.format_length if is_length else notation.number
            field.show_value(written(self._given(setting)) if self._given(setting) else "")

        field = Field(setting.label, typed, setting.hint, tip=setting.tip)
        self._refreshers.append(refresh)
        return row(setting.label, field)

    def _text(self, setting: Setting) -> QWidget:
        entry = named(Entry(), setting.label, placeholderText=setting.hint, toolTip=literal_tip(setting.tip))
        entry.textEdited.connect(lambda text: self._set(setting, text, Gesture.TYPING))
        entry.editingFinished.connect(self._document.end_gesture)
        problem = complaint(f"Problem with the {setting.label.lower()}")

        def refresh() -> None:
            outcome = self._outcome.value
            if entry.text() != self._given(setting):
                entry.setText(self._given(setting))
            is_about_text = outcome.request.model.is_typed and outcome.data
            show_text(problem, outcome.problem if is_about_text else "")

        self._refreshers.append(refresh)
        holder = QWidget()
        column(holder, entry, problem)
        return holder
