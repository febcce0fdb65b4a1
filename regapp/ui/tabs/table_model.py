"""The sheet as Qt's table view asks for it, a block of rows at a time."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor

from regapp.arrays import NO_ROWS, Ints, locate
from regapp.data import notation
from regapp.data.sheet import DELETED, EXCLUDED, HELD_OUT, NOTHING
from regapp.document.changes import Changes
from regapp.document.document import Document
from regapp.errors import UserError
from regapp.project.cells import with_cells
from regapp.ui.theme import colours, faded
from regapp.ui.widgets import literal_tip

BLOCK = 32
ROOT = QModelIndex()
Role = Qt.ItemDataRole
Index = QModelIndex | QPersistentModelIndex
FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsEditable | Qt.ItemFlag.ItemNeverHasChildren
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class TableModel(QAbstractTableModel):
    """Lines are the rows that are not deleted, and one empty line to type a new row in."""

    refused = Signal(str)
    typed = Signal(object)

    def __init__(self, document: Document, changes: Changes) -> None:
        super().__init__(document)
        self._document, self._changes, self._sheet = document, changes, document.project.sheet
        self._cells: dict[tuple[int, int], list[dict[int, Any]]] = {}
        self._columns: list[int] = []
        self._deleted = self._lines_before = NO_ROWS
        self._status: object = None
        self._lines = 0

    def refresh(self) -> None:
        project = self._document.project
        sheet, columns = project.sheet, list(project.shown_columns)
        other_table = columns != self._columns or sheet.file_rows != self._sheet.file_rows
        if sheet.status is not self._status:
            self._status, self._deleted = sheet.status, sheet.rows_with(DELETED)
            self._lines_before = self._deleted - np.arange(len(self._deleted))
        self._sheet, lines = sheet, sheet.size - len(self._deleted) + 1
        self._cells.clear()
        if other_table:
            self.beginResetModel()
            self._columns, self._lines = columns, lines
            self.endResetModel()
        elif lines > self._lines:
            self.beginInsertRows(ROOT, self._lines, lines - 1)
            self._lines = lines
            self.endInsertRows()
        elif lines < self._lines:
            self.beginRemoveRows(ROOT, lines, self._lines - 1)
            self._lines = lines
            self.endRemoveRows()
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(columns) - 1)

    def column_at(self, section: int) -> int:
        return self._columns[section]

    def write(self, name: str, index: Index, lines: list[list[str]]) -> None:
        """Puts cells into the table from this one on, down and to the right."""
        rows = self.rows_at(np.arange(index.row(), index.row() + len(lines)))
        change = partial(with_cells, rows=rows, columns=self._columns[index.column() :], lines=lines)
        self._changes.run(name, change, self.refused.emit, partial(self.typed.emit, rows))

    def rows_at(self, lines: Ints) -> Ints:
        return lines + np.searchsorted(self._lines_before, lines, side="right")

    def line_of(self, row: int) -> int:
        return row - int(np.searchsorted(self._deleted, row))

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._lines

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return FLAGS

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Role.ToolTipRole and orientation == Qt.Orientation.Horizontal:
            return literal_tip(self._sheet.columns[self._columns[section]].title)
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return "new" if section == self._lines - 1 else f"{self.rows_at(np.array([section]))[0] + 1:,}"
        return " ".join(self._sheet.columns[self._columns[section]].title.split())

    def data(self, index: Index, role: int = 0) -> Any:
        block, offset = divmod(index.row(), BLOCK)
        if (key := (block, index.column())) not in self._cells:
            if len(self._cells) > 400:
                self._cells.clear()
            self._cells[key] = self._block(block, self._columns[index.column()])
        return self._cells[key][offset].get(role)

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        sheet, column, text = self._sheet, self._columns[index.column()], str(value).strip()
        if text == self.data(index, Role.EditRole):
            return False
        if sheet.columns[column].is_text or column == self._document.project.choice.by:
            self.write("Type Value", index, [[text]])
            return True
        try:
            number = notation.parse_value(sheet.columns[column], text) if text else np.nan
        except UserError as error:
            self.refused.emit(str(error))
            return False
        rows = self.rows_at(np.array([index.row()]))
        values, project = {column: number}, self._document.project
        if rows[0] >= sheet.size and project.active.by is not None:
            values[project.active.by] = project.group_value(project.active)
        self._document.edit(sheet.setting("Type Value", rows, values))
        self.typed.emit(rows)
        return True

    def _block(self, block: int, column: int) -> list[dict[int, Any]]:
        sheet, palette, rows = (self._sheet, colours(), self.rows_at(np.arange(block * BLOCK, (block + 1) * BLOCK)))
        edited = locate(sheet.changes.get(column, NOTHING).rows, rows)[0] & bool(sheet.file_rows)
        status, selected = sheet.status_at(rows), locate(self._document.selection, rows)[0]
        cells = []
        for at, value in enumerate(sheet.values_at(column, rows).tolist()):
            text = notation.cell(sheet.columns[column], value)
            cell: dict[int, Any] = {
                Role.DisplayRole: text,
                Role.EditRole: text,
                Role.TextAlignmentRole: LEFT if sheet.columns[column].is_text else RIGHT,
            }
            if status[at] == EXCLUDED:
                cell |= {Role.ForegroundRole: faded(palette.muted, 0.6), Role.ToolTipRole: "Excluded from the fit"}
            elif status[at] == HELD_OUT:
                cell |= {Role.ForegroundRole: QColor(palette.lens), Role.ToolTipRole: "Held out for testing"}
            elif edited[at]:
                cell |= {Role.ForegroundRole: QColor(palette.edited), Role.ToolTipRole: "Typed or moved by hand"}
            if selected[at]:
                cell[Role.BackgroundRole] = faded(palette.accent, 0.25)
            cells.append(cell)
        return cells
