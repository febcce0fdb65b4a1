"""Asks at which x values to export the curve."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QRadioButton, QWidget

from regapp.data import notation
from regapp.data.column import MICROSECONDS_PER_DAY
from regapp.errors import UserError
from regapp.files import results
from regapp.fitting.fit import Fit
from regapp.project.project import Project
from regapp.scene.frame import Range
from regapp.ui.dialogs.dialog import Dialog, decimal_comma_switch
from regapp.ui.dialogs.paths import ask_to_open
from regapp.ui.widgets import button, form, label, named, row

Tabulate = Callable[[Fit], results.Results]
Answer = Callable[[Tabulate, Path | None], object]
"""Gets the job, and any file that it reads."""


class CurveDialog(Dialog):
    def __init__(self, parent: QWidget, project: Project, extent: Range, save: Answer, copy: Answer) -> None:
        super().__init__(parent, "Export Curve")
        self._project, self._column, self._span = project, project.x_column, extent
        self.source: Path | None = None
        self.on_grid = named(QRadioButton("On an even grid"), "On an even grid", checked=True)
        self.at_data = QRadioButton("At the data's own x, with residuals")
        self.from_file = QRadioButton("At the x values in another file")
        self.start, self.stop = named(QLineEdit(), "From"), named(QLineEdit(), "To")
        self.count = named(QLineEdit("1000"), "Points")
        self.step = named(QLineEdit(), "Step", placeholderText="such as 1 h" if self._column.is_date else "")
        self.count.textEdited.connect(lambda _: self.step.clear())
        self.step.textEdited.connect(self._follow_step)
        grid = QWidget()
        spans = (
            button("Whole Data", partial(self._show_span, extent)),
            button("Visible Range", partial(self._show_span, project.view.x_range or extent)),
        )
        form(
            grid,
            ("From", row(self.start, spans[0])),
            ("To", row(self.stop, spans[1])),
            ("Points", row(self.count, "or a step of", self.step)),
        )
        grid.setContentsMargins(22, 0, 0, 0)
        for each in spans:
            each.setFixedWidth(110)
        self.on_grid.toggled.connect(grid.setEnabled)
        self._file_name = label(muted=True)
        choose = button("Choose…", partial(ask_to_open, self, "File of x Values", self._take_file))
        answers = {"Save…": partial(self._answer, save), "Copy": partial(self._answer, copy)}
        self.bands, self.slope = QCheckBox("Confidence and prediction bands"), QCheckBox("Slope")
        self.bands.setChecked(True)
        self.slope.setChecked(True)
        self.lay_out(
            label("The fitted curve:"),
            self.on_grid,
            grid,
            self.at_data,
            self.from_file,
            row("    ", choose, self._file_name, None),
            row("With", self.bands, self.slope, None),
            decimal_comma_switch(),
            answers=answers,
        )
        self.setMinimumWidth(480)
        self._show_span(extent)

    def _show_span(self, span: Range) -> None:
        # The data's own ends keep every digit, so that the grid lies within the data.
        exact = span == self._span or not span[1] > span[0]
        for field, value in zip((self.start, self.stop), span, strict=True):
            shown = value if exact else notation.rounded(self._column, value, (span[1] - span[0]) / 500)
            field.setText(notation.cell(self._column, float(shown)))
        self._loose_start = notation.parse_value(self._column, self.start.text())
        if self.step.text():
            self._follow_step(self.step.text())

    def _follow_step(self, text: str) -> None:
        """Hourly values belong on the hour, unless the user has typed where to start."""
        self.count.clear()
        try:
            step = notation.parse_distance(self._column, text)
        except UserError:
            return
        if step > 0 and not self.start.isModified() and abs(self._loose_start) < 1e12 * step:
            since_midnight = (self._column.origin or 0) % MICROSECONDS_PER_DAY / MICROSECONDS_PER_DAY
            unit = min(step, 1) if self._column.is_date else step
            start = math.ceil((self._loose_start + since_midnight) / unit - 1e-9) * unit - since_midnight
            self.start.setText(notation.cell(self._column, start if self._column.is_date else float(f"{start:.15g}")))

    def _take_file(self, path: Path) -> None:
        self.source = path
        self._file_name.setText(path.name)
        self.from_file.setChecked(True)

    def _answer(self, act: Answer) -> None:
        tabulate = self._tabulate()
        self.accept()
        act(tabulate, self.source)

    def _tabulate(self) -> Tabulate:
        project, source = self._project, self.source
        extras = results.Extras(self.bands.isChecked(), self.slope.isChecked())
        if self.at_data.isChecked():
            return partial(results.curve_at_data, project, extras=extras)
        if self.from_file.isChecked():
            if source is None:
                raise UserError("Choose the file of x values.")
            return lambda fit: results.curve_at(project, fit, results.inputs_from(source, project), extras)
        start, stop = (notation.parse_value(self._column, each.text()) for each in (self.start, self.stop))
        if self.step.text().strip():
            x = results.grid(start, stop, step=notation.parse_distance(self._column, self.step.text()))
        else:
            x = results.grid(start, stop, count=int(notation.parse_number(self.count.text())))
        return lambda fit: results.curve_at(project, fit, project.along(x), extras)
