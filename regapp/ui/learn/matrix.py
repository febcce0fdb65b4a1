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
        return self.headings[section] if is_heading else None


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
        columns.setMinimumSectionSize(metrics.horizontalAdvance("−8.888e−8") + 8)
        columns.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.setMinimumSize(columns.minimumSectionSize() + 20, 70)
        self.entered.connect(lambda index: self.row_hovered.emit(index.row()))

    def show_matrix(self, values: Floats, headings: Sequence[str]) -> None:
        """New numbers of the same shape keep the table's place."""
        numbers = self.numbers
        if values.shape == numbers.values.shape and headings == numbers.headings:
            numbers.values = values
            self.viewport().update()
            return
        numbers.beginResetModel()
        numbers.values, numbers.headings = values, headings
        numbers.endResetModel()

    def leaveEvent(self, event: QEvent) -> None:
        self.row_hovered.emit(-1)
