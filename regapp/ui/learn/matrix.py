"""A table of numbers that is only read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableView

from regapp.arrays import Floats
from regapp.data import notation

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
# A column is as wide as the longest of this many of its numbers, with a digit to spare.
ROWS_MEASURED = 24


class _Numbers(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.values: Floats = np.empty((0, 0))
        self.headings: Sequence[str] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return int(self.values.shape[0])

    def columnCount(self, parent: Index = ROOT) -> int:
        return int(self.values.shape[1])

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return notation.number(float(self.values[index.row(), index.column()]))
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        is_heading = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return self.headings[section] if is_heading and self.headings else None


class MatrixView(QTableView):
    row_hovered = Signal(int)
    """−1 once the pointer has left."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.numbers = _Numbers(self)
        self.setModel(self.numbers)
        self.setMouseTracking(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        metrics, rows, columns = self.fontMetrics(), self.verticalHeader(), self.horizontalHeader()
        rows.hide()
        rows.setMinimumSectionSize(metrics.height())
        rows.setDefaultSectionSize(metrics.height() + 3)
        columns.setHighlightSections(False)
        columns.setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        columns.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setMinimumSize(60, 70)
        self.entered.connect(lambda index: self.row_hovered.emit(index.row()))

    def show_matrix(self, values: Floats, headings: Sequence[str] = ()) -> None:
        """New numbers of the same shape keep the table's place."""
        numbers = self.numbers
        if values.shape == numbers.values.shape and headings == numbers.headings:
            numbers.values = values
            self.viewport().update()
        else:
            numbers.beginResetModel()
            numbers.values, numbers.headings = values, headings
            numbers.endResetModel()
        measured = values[np.unique(np.linspace(0, len(values) - 1, ROWS_MEASURED).astype(int))]
        for index, entries in enumerate(measured.T.tolist()):
            texts = [*headings[index : index + 1], *map(notation.number, entries)]
            self.setColumnWidth(index, self.fontMetrics().horizontalAdvance(max(texts, key=len) + "88") + 8)

    @property
    def full_width(self) -> int:
        """The width that shows every column beside a scroll bar."""
        return self.horizontalHeader().length() + self.verticalScrollBar().sizeHint().width() + 2 * self.frameWidth()

    def leaveEvent(self, event: QEvent) -> None:
        self.row_hovered.emit(-1)
