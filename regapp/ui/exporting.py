"""Takes results out of the window: tables, figures and formulas, to files or the clipboard."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from regapp.document.document import Document
from regapp.document.live_fit import LiveFit
from regapp.document.live_series import LiveSeries
from regapp.document.tasks import Policy, Tasks
from regapp.files import results
from regapp.files.atomic import write_bytes
from regapp.files.tables import as_cells, write_table
from regapp.formulas import Formula, formula_of
from regapp.ui.dialogs.curve import CurveDialog, Tabulate
from regapp.ui.dialogs.dialog import uses_decimal_comma
from regapp.ui.dialogs.formula import FormulaDialog
from regapp.ui.dialogs.messages import tell
from regapp.ui.dialogs.paths import ask_to_save
from regapp.ui.figure_exporting import FigureExporter

TABLES = {".csv": "CSV", ".xlsx": "Excel workbook"}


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
        self.figure, self.copy_image = lambda: figures.export(), lambda: figures.copy()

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
