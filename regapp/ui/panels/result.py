"""The equation, and the sentences that belong beside the result."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from regapp.analysis.notes import column_notes
from regapp.analysis.outcome import FitOutcome
from regapp.analysis.summary import FitSummary
from regapp.document.document import Document
from regapp.document.latest import Latest
from regapp.document.tasks import Policy, Tasks
from regapp.formulas import EquationText
from regapp.ui.widgets import Staleness, button, column, row, selectable, show_text

# A term shorter than this many characters is never broken across lines.
SHORT_TERM = 34
# An equation shorter than this is set larger, and a longer one than the next is left to Formula.
SHORT_EQUATION, LONG_EQUATION = 70, 260


class EquationPanel(QWidget):
    def __init__(self, equation: Latest[EquationText | None]) -> None:
        super().__init__()
        self._equation = equation
        self._text, self._notes = selectable("Equation"), selectable("Notes on the equation", muted=True)
        self._large = self.font()
        self._large.setPointSizeF(self._large.pointSizeF() * 1.15)
        column(self, self._text, self._notes).setSpacing(2)
        self._age = Staleness(self, lambda: equation.is_current, self.setEnabled, equation.aged)
        equation.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        equation = self._equation.value or EquationText((), ("The result appears here.",))
        terms = [
            term.strip().replace(" ", "\u00a0") if len(term) < SHORT_TERM else term.strip() for term in equation.terms
        ]
        text, notes = " ".join(terms), equation.notes
        if len(text) > LONG_EQUATION:
            text, notes = "", (f"An equation of {len(terms)} terms. Formula… writes it out.",)
        self._text.setFont(self._large if len(text) < SHORT_EQUATION else self.font())
        show_text(self._text, text)
        show_text(self._notes, "\n".join(notes))
        self._age.renewed()


class NotesPanel(QWidget):
    def __init__(
        self, document: Document, tasks: Tasks, outcome: Latest[FitOutcome], summary: Latest[FitSummary | None]
    ) -> None:
        super().__init__()
        self._document, self._outcome, self._summary = document, outcome, summary
        self._lane = tasks.lane(Policy.BACKGROUND)
        self._on_data: list[str] = []
        self._text = selectable("Notes")
        tip = "Give the errors and bands for independent noise of one size, whatever the residuals show."
        self._plain = row(button("Use the Textbook's Errors", self._make_plain, tip), None)
        column(self, self._text, self._plain)
        summary.changed.connect(self._refresh)
        document.table_changed.connect(self._follow_table)
        self._refresh()

    def _follow_table(self) -> None:
        project, tables = self._document.project, self._document.tables
        self._lane.abandon()
        self._take([])
        self._lane.run(lambda: [*(tables.notes(project) if tables else ()), *column_notes(project)], self._take)

    def _take(self, notes: list[str]) -> None:
        self._on_data = notes
        self._refresh()

    def _refresh(self) -> None:
        summary, joint = self._summary.value, self._outcome.value.joint
        if summary and self._outcome.value.request.is_draft:
            # A draft takes only a few steps, so it would say that it has not converged. The last notes stand.
            self._text.setEnabled(False)
            return
        self._text.setEnabled(True)
        notes = [*([joint.comparison.sentence] if joint else ()), *(summary.notes if summary else ()), *self._on_data]
        show_text(self._text, "\n".join(notes))
        self._plain.setVisible(bool(summary and summary.fit.allows_for_noise))

    def _make_plain(self) -> None:
        self._document.set_model(replace(self._document.project.model, noise="plain"))
