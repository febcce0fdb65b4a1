"""A small table that compares the pinned fits with the present one."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from regapp.data import notation
from regapp.document.live_fit import LiveFit
from regapp.ui.panels.details import SummaryPanel
from regapp.ui.theme import colours
from regapp.ui.widgets import button, column, label, literal_tip, named, on_theme_change


class PinsPanel(SummaryPanel):
    def __init__(self, live: LiveFit) -> None:
        super().__init__(live)
        self.table = named(QTreeWidget(), "Pinned fits", rootIsDecorated=False, uniformRowHeights=True)
        self.table.setHeaderLabels(["Fit", "LOO RMSE"])
        self.table.header().setStretchLastSection(False)
        self.table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self._footnote = label("* Other points or weights, so not comparable.", muted=True)
        column(
            self, self.table, self._footnote, button("Unpin", self._unpin, "Remove the chosen pin, or else the last.")
        )
        self.setContentsMargins(0, 0, 0, 4)
        self.hide()
        on_theme_change(self, self.refresh)
        live.document.pins_changed.connect(self._follow_pins)

    def refresh(self) -> None:
        pins, figures, palette = self._live.document.project.pins, self._live.summary, colours()
        rows = [
            (
                pin.label,
                pin.loo_rmse,
                bool(figures and figures.fingerprint == pin.fingerprint),
                palette.pins[index % len(palette.pins)],
            )
            for index, pin in enumerate(pins)
        ]
        rows.append(("The present fit", figures.statistics.loo_rmse if figures else None, True, palette.curve))
        best = min((error for _, error, comparable, _ in rows if comparable and error is not None), default=-1)
        self.table.clear()
        for text, error, comparable, colour in rows:
            item, swatch = (
                QTreeWidgetItem(self.table, [text, notation.number(error) + " *" * (not comparable)]),
                QPixmap(14, 3),
            )
            swatch.fill(QColor(colour))
            item.setIcon(0, swatch)
            item.setToolTip(0, literal_tip(text))
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            font = item.font(1)
            font.setBold(comparable and error == best)
            item.setFont(1, font)
        self.table.setFixedHeight(
            self.table.header().sizeHint().height() + len(rows) * self.table.sizeHintForRow(0) + 4
        )
        self._footnote.setVisible(not all(comparable for _, _, comparable, _ in rows))

    def _follow_pins(self) -> None:
        self.setVisible(bool(self._live.document.project.pins))
        self.refresh()

    def _unpin(self) -> None:
        pins = self._live.document.project.pins
        chosen = min(self.table.currentIndex().row() % (len(pins) + 1), len(pins) - 1)
        self._live.document.set_pins("Unpin Curve", pins[:chosen] + pins[chosen + 1 :])
