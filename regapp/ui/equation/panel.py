"""The controls of the Equation family: the library, and then a typed equation or a sum of peaks."""

import re
from dataclasses import replace

from PySide6.QtWidgets import QComboBox, QSizePolicy, QWidget

from regapp.analysis.outcome import FitOutcome
from regapp.document.document import Document, Gesture
from regapp.document.latest import Latest
from regapp.expression.parsing import NAME
from regapp.fitting.nonlinear import PEAK_SHAPES, Equation
from regapp.fitting.nonlinear.equation import EQUATION
from regapp.fitting.nonlinear.narrowing import as_equation, as_peaks
from regapp.ui.equation.constraints import keeping
from regapp.ui.equation.library import SaveDialog, show_library
from regapp.ui.equation.peak_handles import PeakHandles
from regapp.ui.equation.peaks import PeaksControls
from regapp.ui.widgets import Entry, button, column, complaint, literal_tip, named, row, show_text

OWN_TITLE = "My own equation"


class _LibraryBox(QComboBox):
    """It looks like any other list, but opens the pictures."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        named(self, "Library", toolTip=literal_tip("Pick an equation by its shape."))
        self._document = document
        self.addItem("")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def showPopup(self) -> None:
        show_library(self, self._document, self.currentText())


class EquationControls(QWidget):
    def __init__(self, document: Document, outcome: Latest[FitOutcome], handles: PeakHandles) -> None:
        super().__init__()
        self._document, self._outcome = document, outcome
        self._typed: Equation | None = None
        self._before_typing = Equation()
        self._library = _LibraryBox(document)
        self._save = button("Save…", self._ask_for_name, "Add this equation to the library.")
        self._save.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        tip = f"{EQUATION.tip} F1 lists the functions."
        self._entry = named(Entry(), "Typed equation", placeholderText=EQUATION.hint, toolTip=literal_tip(tip))
        self._entry.textEdited.connect(self._type)
        self._entry.editingFinished.connect(document.end_gesture)
        self._text_row, self._problem = row("y =", self._entry), complaint("Problem with the equation")
        self._peaks = PeaksControls(document, outcome, handles)
        column(self, row(self._library, self._save), self._text_row, self._problem, self._peaks)
        for signal in (document.model_changed, outcome.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        model, outcome = self._document.project.model, self._outcome.value
        is_about_text = model.is_typed and outcome.request.model.kind == model.kind and outcome.data
        show_text(self._problem, outcome.problem if is_about_text else "")
        if equation := as_equation(model):
            entry = equation.entry
            self._peaks.hide()
            self._library.setItemText(0, entry.title if entry.name else OWN_TITLE)
            self._save.setVisible(not entry.name)
            self._save.setEnabled(outcome.fit is not None)
            if equation is not self._typed and self._entry.text() != entry.equation:
                self._entry.setText(entry.equation)
                self._entry.home(False)
            self._text_row.show()
        elif peaks := as_peaks(model):
            self._text_row.hide()
            self._save.hide()
            self._library.setItemText(0, PEAK_SHAPES[peaks.shape].title)
            self._peaks.show()

    def _type(self, text: str) -> None:
        """A fixed value outlasts a moment in which its name is missing. Derived values may no longer hold, and go."""
        model = as_equation(self._document.project.model)
        if model and model is not self._typed:
            self._before_typing = model
        before = self._before_typing
        if text == before.entry.equation:
            self._typed = replace(before)
        else:
            self._typed = keeping(replace(before, equation=text, derived=()), re.findall(NAME, text))
        self._document.set_model(self._typed, Gesture.TYPING)

    def _ask_for_name(self) -> None:
        if model := as_equation(self._document.project.model):
            SaveDialog(self, model).open()
