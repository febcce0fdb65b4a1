"""Takes results out of the window: tables, figures, formulas and reports, to files or the clipboard."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from regapp import __version__
from regapp.analysis.comparison import fit_project
from regapp.analysis.outcome import Fitter
from regapp.document.document import Document
from regapp.document.live_fit import LiveFit
from regapp.document.live_series import LiveSeries
from regapp.document.tasks import Policy, Tasks
from regapp.errors import UserError
from regapp.files import results
from regapp.files.atomic import write_bytes
from regapp.files.project_file import SUFFIX
from regapp.files.report.subject import Asked, ProjectFile, Subject
from regapp.files.tables import as_cells, write_table
from regapp.files.workbook import require_workbook_size, write_workbook
from regapp.formulas import Formula, formula_of
from regapp.ui.dialogs.curve import CurveDialog, Tabulate
from regapp.ui.dialogs.dialog import uses_decimal_comma
from regapp.ui.dialogs.formula import FormulaDialog
from regapp.ui.dialogs.messages import tell
from regapp.ui.dialogs.paths import ask_to_save
from regapp.ui.figure_exporting import FigureExporter
from regapp.ui.report import write_report

WORKBOOKS = {".xlsx": "Excel workbook"}
TABLES = {".csv": "CSV", **WORKBOOKS}
REPORTS = {".pdf": "PDF document", ".html": "Web page"}


class Exporter(QObject):
    """Each export takes the data and settings as they are when it is asked for, and fits them if need be."""

    finished = Signal(str)

    def __init__(self, window: QWidget, document: Document, tasks: Tasks, live: LiveFit, series: LiveSeries) -> None:
        super().__init__(window)
        self._window, self._document, self._live = window, document, live
        self.lane, self._previewer = tasks.lane(Policy.FILE, "Exporting"), tasks.lane(Policy.BACKGROUND)
        figures = FigureExporter(
            window, document, tasks, self.lane, lambda: series.result(live.result()), self._ask_path
        )
        figures.finished.connect(self.finished)
        self.figure, self.copy_image = figures.export_shown, figures.copy_shown

    def curve(self) -> None:
        project, shown, fit = self._document.project, self._live.fit, self._live.result()

        def save(tabulate: Tabulate, source: Path | None) -> None:
            self.save_table("Export Curve", "curve", lambda: tabulate(fit()), source)

        def copy(tabulate: Tabulate, _: Path | None) -> None:
            self.copy_table(lambda: tabulate(fit()))

        if shown:
            low, high = shown.extents[project.view.along].tolist()
            CurveDialog(self._window, project, (low, high), save, copy).open()

    def points(self) -> None:
        self.save_table("Export Points", "points", partial(results.points, self._document.project))

    def copy_points(self) -> None:
        """The selected rows, or else all."""
        project, rows = self._document.project, self._document.selection
        columns = list(project.shown_columns)
        self.copy_table(
            partial(results.cells, project.sheet, rows, columns) if len(rows) else partial(results.points, project)
        )

    def formula(self) -> None:
        project, fit = self._document.project, self._live.result()

        def write(language: str, decimal_comma: bool) -> Formula:
            return formula_of(fit(), project.input_columns, project.y_column, language, decimal_comma)

        def save(text: str, kinds: dict[str, str]) -> None:
            self._ask_path(
                "Save Formula",
                "fit",
                kinds,
                lambda path: self.lane.run(partial(write_bytes, path, text.encode()), partial(self._saved, path)),
            )

        FormulaDialog(self._window, self._previewer, write, save, partial(self._copy_text, "formula")).open()

    def report(self) -> None:
        self._write_up("Export Report", "report", REPORTS, write_report)

    def workbook(self) -> None:
        try:
            require_workbook_size(self._document.project)
        except UserError as error:
            tell(self._window, str(error))
            return
        self._write_up("Export Workbook", "workbook", WORKBOOKS, write_workbook)

    def _write_up(self, title: str, what: str, kinds: dict[str, str], write: Callable[[Path, Subject], None]) -> None:
        document = self._document
        project, tables = document.project, document.tables
        is_saved = document.path is not None and not document.has_own_work
        name = document.path.name if document.path else document.stem + SUFFIX
        file = ProjectFile(name, document.state.saved.project if is_saved else None)

        def job(path: Path) -> None:
            # Fitted afresh, as the command would, since the fits on screen do not keep how Auto chose.
            asked, fits = Asked.of(project), fit_project(project, Fitter(simplifies=True))
            write(path, Subject(project, fits, file, __version__, asked, tables))

        self._ask_path(title, what, kinds, lambda path: self.lane.run(partial(job, path), partial(self._saved, path)))

    def _copy_text(self, what: str, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self.finished.emit(f"Copied the {what}.")

    def copy_table(self, tabulate: Callable[[], results.Results]) -> None:
        decimal_comma = uses_decimal_comma()
        self.lane.run(lambda: as_cells(tabulate(), decimal_comma), partial(self._copy_text, "cells"))

    def save_table(
        self, title: str, what: str, tabulate: Callable[[], results.Results], source: Path | None = None
    ) -> None:
        decimal_comma = uses_decimal_comma()

        def write(path: Path) -> None:
            self.lane.run(lambda: write_table(path, tabulate(), decimal_comma), partial(self._saved, path))

        self._ask_path(title, what, TABLES, write, source)

    def _ask_path(
        self, title: str, what: str, kinds: dict[str, str], write: Callable[[Path], object], source: Path | None = None
    ) -> None:
        def chosen(path: Path) -> None:
            if any(
                each and results.same_file(path, Path(each)) for each in (source, *self._document.project.source.paths)
            ):
                tell(self._window, f"{path.name} is the file that the data comes from. Choose another name.")
            else:
                write(path)

        ask_to_save(self._window, title, f"{self._document.stem}_{what}", kinds, chosen)

    def _saved(self, path: Path, _: object) -> None:
        self.finished.emit(f"Saved {path.name}.")
