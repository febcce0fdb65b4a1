"""A row for each series and each kept fit."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from regapp.analysis.comparison import SeriesFit, parameter_table
from regapp.analysis.outcome import FitOutcome
from regapp.analysis.summary import FitSummary
from regapp.document.document import Document
from regapp.document.latest import Latest
from regapp.document.tasks import Policy, Tasks
from regapp.files.results import Results
from regapp.project.project import DrawnCurve, FitSpec
from regapp.project.series import Series
from regapp.ui.tabs.compare_rows import comparison_contents
from regapp.ui.tabs.result_table import Contents, ResultTable
from regapp.ui.theme import colours
from regapp.ui.widgets import Staleness, button, column, label, on_theme_change, row, show_text

Tabulate = Callable[[], Results]
HINT = "Keep Fit adds a row here to compare with the next model, and so does each series."
SHARING_HINT = "To test whether the series differ in a parameter, tick “share” beside it under Result."


class CompareTab(QWidget):
    """`copy` and `save` get a job that makes the table with all its digits."""

    def __init__(
        self, document: Document, tasks: Tasks, outcome: Latest[FitOutcome], summary: Latest[FitSummary | None],
        others: Latest[list[SeriesFit]], final: Callable[[], Callable[[], list[SeriesFit]]],
        copy: Callable[[Tabulate], object], save: Callable[[Tabulate], object],
    ) -> None:  # fmt: skip
        """`final` gives a job for the fits of the project as it is now."""
        super().__init__()
        self._document, self._outcome, self._summary, self._others, self._final = (
            document,
            outcome,
            summary,
            others,
            final,
        )
        self._lane = tasks.lane(Policy.BACKGROUND, "Comparing")
        self.table, self._sentence = ResultTable("Comparison"), label(wrap=True)
        self._sentence.setAccessibleName("Verdict")
        self._sentence.setContentsMargins(8, 0, 8, 4)
        self.table.clicked.connect(self._choose)
        self.table.activated.connect(self._choose)
        self.table.ticked.connect(self._show_series)
        self._use = button("Use", self._use_kept, "Go back to the chosen kept fit's model.")
        self._remove = button("Remove", self._remove_kept, "Remove the chosen kept fit, or else the last.")
        copier = button("Copy", lambda: copy(self._tabulator()), "Copy the table with all its digits.")
        self.corner = row(self._use, self._remove, copier, button("Export…", lambda: save(self._tabulator())))
        column(self, self.table, self._sentence)
        self._age = Staleness(
            self, lambda: others.is_current and summary.is_current, self._show_age, others.aged, summary.aged
        )
        for signal in (others.changed, summary.changed, document.kept_changed):
            signal.connect(self._refresh)
        on_theme_change(self, self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _tabulator(self) -> Tabulate:
        fits, level = self._final(), self._document.project.view.level
        return lambda: parameter_table(fits(), level)

    def _refresh(self) -> None:
        project, fits = self._document.project, self._others.value
        if not self.isVisible():
            return
        if len(project.series) == 1:
            outcome = self._outcome.value
            is_awaited = not (outcome.fit or self._outcome.is_current)
            fits = [] if is_awaited else [SeriesFit(project.active, outcome), *(each for each in fits if each.kept)]
        self._use.setVisible(bool(project.kept))
        self._remove.setVisible(bool(project.kept or project.drawn))
        self._lane.run(partial(comparison_contents, project, fits, colours()), self._take)

    def _take(self, contents: Contents) -> None:
        self.table.show_contents(contents)
        show_text(self._sentence, self._verdict(len(contents.rows)))
        self._age.renewed()

    def _verdict(self, rows: int) -> str:
        outcome = self._outcome.value
        if outcome.joint:
            return outcome.joint.comparison.sentence
        if len(self._document.project.series) > 1 and outcome.fit and not outcome.fit.is_smoother:
            return SHARING_HINT
        return HINT if rows < 2 else ""

    def _show_age(self, is_current: bool) -> None:
        self._sentence.setEnabled(is_current)
        self.table.setStyleSheet("" if is_current else "QTableView { color: palette(placeholder-text) }")

    def _choose(self) -> None:
        series = self.table.current_subject
        if isinstance(series, Series) and (now := self._present(series)) and not now.is_hidden:
            self._document.activate(now)

    def _present(self, series: Series) -> Series | None:
        """The table may be a moment older than the project."""
        return next((each for each in self._document.project.series if each.id == series.id), None)

    def _show_series(self, listed: Series, is_shown: bool) -> None:
        project = self._document.project
        series, others = self._present(listed), [each for each in project.visible if each.id != listed.id]
        if series and (is_shown or others):
            if not is_shown and series.id == project.active.id:
                self._document.activate(others[0])
            self._document.set_series(
                "Show Series" if is_shown else "Hide Series", replace(series, is_hidden=not is_shown)
            )

    def _chosen_kept(self) -> FitSpec | DrawnCurve | None:
        project, subject = self._document.project, self.table.current_subject
        listed: list[FitSpec | DrawnCurve] = [*project.drawn, *project.kept]
        return subject if subject in listed else listed[-1] if listed else None

    def _use_kept(self) -> None:
        if isinstance(kept := self._chosen_kept(), FitSpec):
            self._document.change("Change Model", model=kept.model, shared=())

    def _remove_kept(self) -> None:
        project, chosen = self._document.project, self._chosen_kept()
        kept, drawn = (
            tuple(each for each in project.kept if each != chosen),
            tuple(each for each in project.drawn if each != chosen),
        )
        self._document.change("Remove Kept Fit", kept=kept, drawn=drawn)
