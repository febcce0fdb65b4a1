"""The data as a table to read and type in."""

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QMouseEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QTableView, QWidget

from regapp.arrays import difference, union
from regapp.document.changes import Changes
from regapp.document.document import Document
from regapp.errors import UserError
from regapp.project.cells import cells_of
from regapp.project.columns import with_name
from regapp.ui.dialogs.text import TextDialog
from regapp.ui.plot.canvas import Canvas
from regapp.ui.tabs.table_model import TableModel
from regapp.ui.widgets import explain, label, on_theme_change

Modifier = Qt.KeyboardModifier


class TableTab(QTableView):
    """The selection is the document's. Qt's own would visit each of millions of rows."""

    def __init__(self, document: Document, changes: Changes, canvas: Canvas) -> None:
        super().__init__(wordWrap=False, cornerButtonEnabled=False)
        self.setAccessibleName("Table")
        self.setFrameShape(self.Shape.NoFrame)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self._document, self._changes, self._model = document, changes, TableModel(document, changes)
        self._canvas = canvas
        self._anchor, self._selecting, self._run = 0, False, (-1, 0)
        self.verticalHeader().setDefaultSectionSize(22)
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.verticalHeader().sectionPressed.connect(
            lambda line: self._select(line, QGuiApplication.keyboardModifiers())
        )
        self.horizontalHeader().setDefaultSectionSize(156)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.horizontalHeader().sectionDoubleClicked.connect(self._rename)
        on_theme_change(self, self._refresh)
        self.setModel(self._model)
        self.corner = label("Type or paste into a cell. Double-click a heading to rename.", muted=True)
        self._model.typed.connect(canvas.reveal)
        self._model.refused.connect(self._explain)
        self._document.data_changed.connect(self._refresh)
        self._document.selection_changed.connect(self._follow_selection)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_selection()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._select(self.indexAt(event.position().toPoint()).row(), event.modifiers())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._select(self.rowAt(round(event.position().y())), Modifier.ShiftModifier)

    def event(self, event: QEvent) -> bool:
        """Pasting here goes to the cursor, and is not the window's command that replaces the table."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and self._is_paste(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # On a Mac, Ctrl+Tab is the system's ⌘Tab.
        if event.key() == Qt.Key.Key_Escape or (
            event.key() == Qt.Key.Key_Tab and event.modifiers() & Modifier.ControlModifier
        ):
            self._canvas.setFocus()
            return
        if self._is_paste(event):
            self._paste()
            return
        before = self.currentIndex()
        super().keyPressEvent(event)
        if self.currentIndex().row() != before.row() and event.key() in _VERTICAL_KEYS:
            self._select(self.currentIndex().row(), event.modifiers() & Modifier.ShiftModifier)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """As in a spreadsheet, Enter goes on down, to the column in which a run of Tabs began."""
        index = self.currentIndex()
        line, column = self._run if self._run[0] == index.row() else (index.row(), index.column())
        self._run = (line, column) if hint == QAbstractItemDelegate.EndEditHint.EditNextItem else (-1, 0)
        super().closeEditor(editor, hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache and index.sibling(line + 1, column).isValid():
            self.setCurrentIndex(index.sibling(line + 1, column))
        if len(self._document.selection) and self.currentIndex().row() != index.row():
            self._select(self.currentIndex().row(), Modifier.NoModifier)

    def _is_paste(self, event: QKeyEvent) -> bool:
        """An empty table is better read afresh, with its headings."""
        has_place = self.currentIndex().isValid() and self._document.project.sheet.size > 0
        return has_place and event.matches(QKeySequence.StandardKey.Paste)

    def _paste(self) -> None:
        try:
            self._model.write("Paste Cells", self.currentIndex(), cells_of(QGuiApplication.clipboard().text()))
        except UserError as error:
            self._explain(str(error))

    def _rename(self, section: int) -> None:
        key = self._model.column_at(section)
        name = self._document.project.sheet.columns[key].name
        TextDialog(
            self.window(),
            self._changes,
            "Rename Column",
            f"A new name for {name}:",
            lambda text, project: with_name(project, key, text),
            name,
        ).open()

    def _select(self, line: int, modifiers: Modifier) -> None:
        if line < 0:
            return
        self._anchor = self._anchor if modifiers & Modifier.ShiftModifier else line
        first, last = sorted((self._anchor, line))
        rows = self._model.rows_at(np.arange(first, min(last + 1, self._model.rowCount() - 1)))
        if modifiers & Modifier.ControlModifier:
            others = difference(self._document.selection, rows)
            rows = others if len(others) < len(self._document.selection) else union(others, rows)
        self._selecting = True
        self._document.select(rows)
        self._selecting = False

    def _refresh(self) -> None:
        if self.isVisible():
            self._model.refresh()
            self.verticalHeader().setFixedWidth(
                self.fontMetrics().horizontalAdvance(f"{self._model.rowCount() + 999:,}") + 16
            )
            for each in (self, self.verticalHeader()):
                each.viewport().update()

    def _follow_selection(self) -> None:
        self._refresh()
        if self.isVisible() and len(self._document.selection) and not self._selecting:
            self._anchor = self._model.line_of(int(self._document.selection[0]))
            self.scrollTo(self._model.index(self._anchor, max(self.columnAt(0), 0)))

    def _explain(self, reason: str) -> None:
        explain(self.viewport(), self.visualRect(self.currentIndex()).bottomLeft(), reason)


_VERTICAL_KEYS = (
    Qt.Key.Key_Up,
    Qt.Key.Key_Down,
    Qt.Key.Key_PageUp,
    Qt.Key.Key_PageDown,
    Qt.Key.Key_Home,
    Qt.Key.Key_End,
)
