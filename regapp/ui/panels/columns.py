"""Controls that choose columns."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QToolButton, QWidget, QWidgetAction

from regapp.document.changes import Changes
from regapp.document.document import Document
from regapp.project.columns import with_choice, with_expression
from regapp.project.project import Project
from regapp.project.series import ColumnChoice
from regapp.ui.dialogs.text import TextDialog
from regapp.ui.widgets import literal_tip, named

EXPRESSION = "expression"
EXPRESSION_OPTION = (EXPRESSION, "Expression…")
MOST_ROWS_SHOWN = 14

Options = list[tuple[object, str]]
Assign = Callable[[ColumnChoice, int], ColumnChoice]
"""Gives a column its role."""


def number_columns(document: Document) -> dict[int, str]:
    """The title of each column that a fit could use, with those that are in doubt until they are asked about."""
    project, tables = document.project, document.tables
    ids = tables.ids_by_position(project) if tables else {}
    usable = {*project.shown_columns, *(ids.get(position) for position in (tables.first.usable if tables else ()))}
    return {key: each.title for key, each in project.sheet.columns.items() if key in usable and not each.is_text}


def ask_for_expression(parent: QWidget, changes: Changes, assign: Assign) -> None:
    prompt = "A column computed from others, such as 1/T or log(k). A name with spaces goes between backquotes."
    TextDialog(parent.window(), changes, "Compute a Column", prompt, partial(_with_computed, assign)).open()


def _with_computed(assign: Assign, text: str, project: Project) -> Project:
    project, column = with_expression(project, text)
    return with_choice(project, assign(project.choice, column))


class SeveralButton(QToolButton):
    """Drops a list of columns to tick. `offered` gives their titles by id, and those that are ticked now."""

    def __init__(
        self,
        name: str,
        tip: str,
        offered: Callable[[], tuple[dict[int, str], Sequence[int]]],
        chosen: Callable[[tuple[int, ...]], object],
    ) -> None:
        super().__init__()
        named(self, name, text="Several…", toolTip=literal_tip(tip))
        self._offered, self._chosen = offered, chosen
        self._ticked: tuple[int, ...] = ()
        self.list = named(QListWidget(), f"{name} list")
        self.list.itemChanged.connect(self._tick)
        # Qt reports a press only beside the box.
        self.list.itemPressed.connect(_toggle)
        self._menu = QMenu(self)
        holder = QWidgetAction(self._menu)
        holder.setDefaultWidget(self.list)
        self._menu.addAction(holder)
        self.clicked.connect(self._drop)

    def _drop(self) -> None:
        titles, ticked = self._offered()
        self._ticked = tuple(ticked)
        self.list.clear()
        for key, title in titles.items():
            item = QListWidgetItem(" ".join(title.split()))
            item.setData(Qt.ItemDataRole.UserRole, key)
            item.setCheckState(Qt.CheckState.Checked if key in ticked else Qt.CheckState.Unchecked)
            self.list.addItem(item)
        self.list.setFixedHeight(min(self.list.count(), MOST_ROWS_SHOWN) * self.list.sizeHintForRow(0) + 6)
        size = self.list.sizeHint().boundedTo(self.list.maximumSize())
        self._menu.setFixedSize(size + QSize(4, 4))
        self._menu.popup(self.mapToGlobal(self.rect().bottomRight()) - QPoint(size.width(), 0))
        self.list.setCurrentRow(0)
        self.list.setFocus()

    def _tick(self, item: QListWidgetItem) -> None:
        key = item.data(Qt.ItemDataRole.UserRole)
        if item.checkState() == Qt.CheckState.Checked:
            self._ticked = tuple(dict.fromkeys((*self._ticked, key)))
        elif self._ticked == (key,):
            item.setCheckState(Qt.CheckState.Checked)
        else:
            self._ticked = tuple(each for each in self._ticked if each != key)
        self._chosen(self._ticked)


def _toggle(item: QListWidgetItem) -> None:
    is_ticked = item.checkState() == Qt.CheckState.Checked
    item.setCheckState(Qt.CheckState.Unchecked if is_ticked else Qt.CheckState.Checked)
