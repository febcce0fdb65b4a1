"""A table of results to read and sort, whose cells are made off the GUI thread."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QTableView

from regapp.ui.widgets import literal_tip

Role = Qt.ItemDataRole
Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
ROW_HEIGHT, WIDEST_COLUMN = 22, 420
# Only this many rows are measured to size the columns.
ROWS_MEASURED = 40


@dataclass(frozen=True)
class Cell:
    """One with a `number` is sorted by it, and set to the right."""

    text: str = ""
    number: float | None = None
    tip: str = ""
    swatch: str = ""
    is_bold: bool = False
    is_ticked: bool | None = None


@dataclass(frozen=True)
class Row:
    """`subject` is what the row stands for."""

    cells: Sequence[Cell]
    subject: Any = None


@dataclass(frozen=True)
class Contents:
    headings: Sequence[str] = ()
    rows: Sequence[Row] = field(default_factory=list)


class _Model(QAbstractTableModel):
    ticked = Signal(object, bool)

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.contents, self.rows = Contents(), list[Row]()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.contents.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_heading = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.contents.headings[section] if is_heading else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags if self._cell(index).is_ticked is None else flags | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = 0) -> Any:
        cell = self._cell(index)
        if role == Role.DisplayRole:
            return cell.text
        if role == Role.ToolTipRole:
            return literal_tip(cell.tip or cell.text)
        if role == Role.TextAlignmentRole and cell.number is not None:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == Role.DecorationRole and cell.swatch:
            return QColor(cell.swatch)
        if role == Role.CheckStateRole and cell.is_ticked is not None:
            return Qt.CheckState.Checked if cell.is_ticked else Qt.CheckState.Unchecked
        if role == Role.FontRole and cell.is_bold:
            font = QFont()
            font.setBold(True)
            return font
        return None

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        self.ticked.emit(self.rows[index.row()].subject, Qt.CheckState(value) == Qt.CheckState.Checked)
        return True

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.show(self.contents, column, order)

    def show(self, contents: Contents, column: int, order: Qt.SortOrder) -> None:
        def key(row: Row) -> tuple[float, str]:
            cell = row.cells[column]
            return math.inf if cell.number is None or math.isnan(cell.number) else cell.number, cell.text

        rows = list(contents.rows)
        if 0 <= column < len(contents.headings):
            rows.sort(key=key, reverse=order == Qt.SortOrder.DescendingOrder)
        if (contents.headings, len(rows)) == (self.contents.headings, len(self.rows)) and rows:
            # This keeps the scroll position while the figures follow a drag.
            self.contents, self.rows = contents, rows
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(contents.headings) - 1))
            return
        self.beginResetModel()
        self.contents, self.rows = contents, rows
        self.endResetModel()

    def _cell(self, index: Index) -> Cell:
        return self.rows[index.row()].cells[index.column()]


class ResultTable(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__(wordWrap=False, showGrid=False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.setFrameShape(self.Shape.NoFrame)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setIconSize(QSize(10, 10))
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self._model = _Model(self)
        self.ticked = self._model.ticked
        self.setModel(self._model)
        header = self.horizontalHeader()
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        header.setHighlightSections(False)
        self.setSortingEnabled(True)

    @property
    def rows(self) -> Sequence[Row]:
        """In the order shown."""
        return self._model.rows

    @property
    def current_subject(self) -> Any:
        line = self.currentIndex().row()
        return self.rows[line].subject if 0 <= line < len(self.rows) else None

    def show_contents(self, contents: Contents) -> None:
        header, metrics = self.horizontalHeader(), self.fontMetrics()
        is_same = contents.headings == self._model.contents.headings
        self._model.show(contents, header.sortIndicatorSection(), header.sortIndicatorOrder())
        for place, heading in enumerate(contents.headings):
            cells = [row.cells[place] for row in contents.rows[:ROWS_MEASURED]]
            marks = 22 * any(cell.swatch for cell in cells) + 22 * any(cell.is_ticked is not None for cell in cells)
            widest = max((cell.text for cell in cells), key=len, default="")
            width = max(
                int(1.12 * metrics.horizontalAdvance(widest)) + marks + 18, metrics.horizontalAdvance(heading) + 30
            )
            # Columns only grow while the figures change, so that none trembles.
            self.setColumnWidth(place, min(max(width, self.columnWidth(place) if is_same else 0), WIDEST_COLUMN))
