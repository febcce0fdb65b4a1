"""The choice of model, with the controls of the chosen one."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QPushButton, QSizePolicy, QWidget

from regapp.analysis.outcome import FitOutcome
from regapp.document.document import Document
from regapp.document.latest import Latest
from regapp.fitting.catalogue import MODELS
from regapp.fitting.model import Model
from regapp.fitting.settings import Family
from regapp.ui.panels.settings import SettingsPanel
from regapp.ui.widgets import Choice, Section, check, column, literal_tip, named, on_theme_change, row

SEGMENTS = """
QPushButton { border: 1px solid palette(mid); background: palette(button); padding: 5px 0; margin-left: -1px }
QPushButton[place="first"] { border-top-left-radius: 5px; border-bottom-left-radius: 5px; margin-left: 0 }
QPushButton[place="last"] { border-top-right-radius: 5px; border-bottom-right-radius: 5px }
QPushButton:checked { background: palette(highlight); border-color: palette(highlight); color: white }
"""


FAMILIES = list(dict.fromkeys(model.family for model in MODELS.values()))


class ModelPanel(QWidget):
    """A family in `own_panels` brings its own controls, which follow the document by themselves."""

    def __init__(
        self, document: Document, outcome: Latest[FitOutcome], own_panels: Mapping[Family, Callable[[], QWidget]]
    ) -> None:
        super().__init__()
        self._document, self._outcome, self._own_panels = document, outcome, own_panels
        self._buttons = QButtonGroup(self)
        self._last: dict[Family, Model[Any]] = {}
        self._pages: dict[object, QWidget] = {}
        self._folded_pages: dict[object, QWidget] = {}
        self._holder, self._folded_holder = QWidget(), QWidget(self)
        self._folded_holder.hide()
        self._layout, self._folded_layout = column(self._holder), column(self._folded_holder)
        self.more = Section("Outliers, noise and scaling", lambda: self._folded_holder)
        column(self, self._segments(), self._holder, self.more).setSpacing(6)
        document.table_changed.connect(self._last.clear)
        for signal in (document.model_changed, document.options_changed, outcome.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _segments(self) -> QWidget:
        segments = QWidget(styleSheet=SEGMENTS)
        layout = QHBoxLayout(segments)
        layout.setSpacing(0)
        layout.setContentsMargins(0, 0, 0, 0)
        for index, family in enumerate(FAMILIES):
            keys = QKeySequence(f"Ctrl+{index + 1}")
            segment = named(QPushButton(family.title), family.title, checkable=True, shortcut=keys)
            segment.setToolTip(literal_tip(f"{family.tip} ({keys.toString(keys.SequenceFormat.NativeText)})"))
            segment.setProperty("place", {0: "first", len(FAMILIES) - 1: "last"}.get(index))
            segment.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            layout.addWidget(segment)
            self._buttons.addButton(segment, index)
        on_theme_change(self, lambda: segments.setStyleSheet(SEGMENTS))
        self._buttons.idClicked.connect(lambda index: self._choose(FAMILIES[index]))
        return segments

    def _choose(self, family: Family) -> None:
        current = self._document.project.model
        if family != current.family:
            self._last[current.family] = current
            self._document.choose_model(self._last.get(family) or _members(family)[0]())

    def _refresh(self) -> None:
        model = self._document.project.model
        self._buttons.button(FAMILIES.index(model.family)).setChecked(True)
        own = self._own_panels.get(model.family)
        key = model.family if own else model.kind
        if key not in self._pages:
            self._pages[key] = own() if own else _ModelPage(self._document, self._outcome, type(model))
            self._layout.addWidget(self._pages[key])
        if model.kind not in self._folded_pages:
            folded = [each for each in model.settings if each.is_folded]
            self._folded_pages[model.kind] = SettingsPanel(self._document, self._outcome, folded)
            self._folded_layout.addWidget(self._folded_pages[model.kind])
        for pages, wanted in ((self._pages, key), (self._folded_pages, model.kind)):
            # The old page goes first, so that the panel never has to hold both.
            for page in [page for name, page in pages.items() if name != wanted]:
                page.hide()
            if isinstance(page := pages[wanted], _ModelPage | SettingsPanel):
                page.refresh()
            page.show()


class _ModelPage(QWidget):
    """One model's settings, under the list of its family if that has others."""

    def __init__(self, document: Document, outcome: Latest[FitOutcome], model: type[Model[Any]]) -> None:
        super().__init__()
        self._document, self._kind = document, model.kind
        members = [(each.kind, each.title) for each in _members(model.family)]
        self._chooser = Choice(
            model.family.chooser or model.title, lambda kind: document.choose_model(MODELS[kind]()), members
        )
        self._chooser.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._views = {}
        if model.has_lens:
            tip = "Show how the value under the cursor is made: the weights and the local fit. A right-click parks it."
            self._views["lens"] = check("Lens", tip, partial(document.set_display, "lens"))
        if model.has_components:
            tip = "Draw each weighted function under the curve."
            self._views["components"] = check("Draw each", tip, partial(document.set_display, "components"))
        unfolded = [each for each in model.settings if not each.is_folded]
        has_list = len(members) > 1
        self._settings = SettingsPanel(document, outcome, unfolded, [] if has_list else list(self._views.values()))
        heading = row(self._chooser, *(self._views.values() if has_list else ()))
        column(self, heading, self._settings)
        heading.setVisible(has_list)

    def refresh(self) -> None:
        self._chooser.show_value(self._kind)
        self._settings.refresh()
        for name, box in self._views.items():
            box.setChecked(getattr(self._document.project.view, name))


def _members(family: Family) -> list[type[Model[Any]]]:
    return [model for model in MODELS.values() if model.family == family]
