"""The coefficients, and the statistics beyond the first few."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from regapp.data import notation
from regapp.data.notation import inert
from regapp.document.live_fit import LiveFit
from regapp.ui.dialogs.dialog import uses_decimal_comma
from regapp.ui.panels.result import show_figure
from regapp.ui.widgets import Staleness, button, column, form, label, literal_tip, named, selectable

STATISTICS = {
    "adjusted_r2": ("Adjusted R²", "R² after allowing for the model's degrees of freedom."),
    "residual_sd": ("Residual SD", "The estimated standard deviation of the noise."),
    "effective_df": ("Effective degrees of freedom", "How many coefficients the curve's flexibility is worth."),
    "cost": ("Cost J(θ)", "Half the sum of the squared residuals, which the fit minimises."),
    "aic": ("AIC", "Akaike's information criterion. On the same data, lower is better."),
    "bic": ("BIC", "The Bayesian information criterion, which punishes coefficients more than AIC."),
}
ROWS_SHOWN = 8


class SummaryPanel(QWidget):
    """Follows the figures while it can be seen, and is greyed while they are out of date."""

    def __init__(self, live: LiveFit) -> None:
        super().__init__()
        self._live = live
        signals = live.requested, live.fit_changed, live.validation_changed
        self._age = Staleness(self, lambda: live.summary_is_current, self.setEnabled, *signals)
        live.summary_changed.connect(self._follow)
        live.document.options_changed.connect(self._follow)

    def refresh(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if self.isVisible():
            self.refresh()
        self._age.renewed()


class StatisticsPanel(SummaryPanel):
    def __init__(self, live: LiveFit) -> None:
        super().__init__(live)
        self._values = {name: selectable(title) for name, (title, _) in STATISTICS.items()}
        self._reasons = label(muted=True, wrap=True)
        layout = form(self)
        for name, (title, tip) in STATISTICS.items():
            layout.addRow(label(title, tip=tip), self._values[name])
        layout.addRow(self._reasons)

    def refresh(self) -> None:
        statistics = self._live.statistics
        for name, (_, tip) in STATISTICS.items():
            show_figure(self._values[name], statistics, name, tip)
        self._reasons.setText(
            " ".join(dict.fromkeys(f"— {why}" for why in statistics.reasons.values())) if statistics else ""
        )
        self._reasons.setVisible(bool(self._reasons.text()))


class CoefficientsPanel(SummaryPanel):
    def __init__(self, live: LiveFit) -> None:
        super().__init__(live)
        self.table = named(
            QTableWidget(0, 5),
            "Coefficients",
            showGrid=False,
            alternatingRowColors=True,
            tabKeyNavigation=False,
            wordWrap=False,
        )
        self.table.setEditTriggers(self.table.EditTrigger.NoEditTriggers)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(22)
        self.table.horizontalHeader().setMinimumSectionSize(24)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        # The numbers keep their room, and a long name gives way.
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._copy = button("Copy Table", self._copy_table, "Copy the coefficients with all their digits.")
        self._none = label("Only a polynomial or a basis has coefficients.", muted=True, wrap=True)
        column(self, self.table, self._copy, self._none)

    def refresh(self) -> None:
        rows = self._rows()
        self.table.setHorizontalHeaderLabels(["Term", "θ", "± SE", *(f"{side:g} %" for side in self._percentiles())])
        self.table.setRowCount(len(rows))
        for line, (name, values) in enumerate(rows):
            for index, text in enumerate(
                (name, *(notation.number(*each) for each in zip(values, (4, 2, 3, 3), strict=True)))
            ):
                item = QTableWidgetItem(text)
                item.setToolTip(literal_tip(notation.number(values[index - 1], 15) if index else name))
                item.setTextAlignment(
                    Qt.AlignmentFlag.AlignVCenter
                    | (Qt.AlignmentFlag.AlignRight if index else Qt.AlignmentFlag.AlignLeft)
                )
                self.table.setItem(line, index, item)
        self.table.setFixedHeight(
            self.table.horizontalHeader().sizeHint().height() + 22 * min(len(rows), ROWS_SHOWN) + 18
        )
        for each in (self.table, self._copy, self._none):
            each.setVisible(bool(rows) != (each is self._none))

    def _percentiles(self) -> tuple[float, float]:
        level = self._live.document.project.view.level
        return 50 * (1 - level), 50 * (1 + level)

    def _rows(self) -> list[tuple[str, list[float]]]:
        if not (figures := self._live.summary):
            return []
        t = figures.noise.quantile(self._live.document.project.view.level) if figures.noise else np.nan
        return [
            ("intercept" if name == "1" else name, [value, error, value - t * error, value + t * error])
            for name, value, error in figures.coefficients
        ]

    def _copy_table(self) -> None:
        mark = "," if uses_decimal_comma() else "."
        lines = [["term", "coefficient", "standard error", *(f"limit {side:g} %" for side in self._percentiles())]]
        lines += [
            [inert(name), *(repr(value).replace(".", mark) if np.isfinite(value) else "" for value in values)]
            for name, values in self._rows()
        ]
        QGuiApplication.clipboard().setText("".join("\t".join(line) + "\n" for line in lines))
