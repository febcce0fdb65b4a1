"""The import dialog, the choice among a file's tables, and the account of lines that were left out."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QLineEdit,
    QListWidget,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from regapp.data import notation
from regapp.data.column import Column
from regapp.data.read_options import ALL_TABLES
from regapp.document.tasks import Lane
from regapp.files.reading import Doubt, ReadOptions, Table
from regapp.ui.dialogs.dialog import Dialog
from regapp.ui.widgets import Choice, check, form, label, named, row

PREVIEW_ROWS, PREVIEW_COLUMNS = 60, 40
CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "sheet": ("Sheet", {}),
    "table": ("Table", {}),
    "separator": ("Separator", {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe", " ": "Blanks"}),
    "decimal": ("Decimal mark", {".": "Point (1.5)", ",": "Comma (1,5)"}),
    "date_order": ("Date order", {"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"}),
}


class Preview(QTableWidget):
    """A table's first rows, to look at only."""

    def __init__(self) -> None:
        super().__init__()
        named(self, "Preview", tabKeyNavigation=False, editTriggers=self.EditTrigger.NoEditTriggers)
        self.verticalHeader().setDefaultSectionSize(22)

    def show_cells(self, titles: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.clear()
        self.setColumnCount(min(len(titles), PREVIEW_COLUMNS))
        self.setRowCount(len(rows))
        self.setHorizontalHeaderLabels([" ".join(title.split()) for title in titles[:PREVIEW_COLUMNS]])
        for line, cells in enumerate(rows):
            for index, cell in enumerate(cells[: self.columnCount()]):
                item = QTableWidgetItem(cell)
                item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                item.setFlags(Qt.ItemFlag.ItemIsEnabled)
                self.setItem(line, index, item)
        self.resizeColumnsToContents()


class ImportDialog(Dialog):
    def __init__(
        self, parent: QWidget, name: str, options: ReadOptions, lane: Lane,
        preview: Callable[[ReadOptions], Table], chosen: Callable[[ReadOptions], object],
    ) -> None:  # fmt: skip
        super().__init__(parent, f"Import {name}")
        self.options, self._lane, self._preview = options, lane, preview
        self.choices = {key: Choice(title, partial(self._set, key)) for key, (title, _) in CHOICES.items()}
        self.encoding = named(QLineEdit(options.encoding or ""), "Encoding", placeholderText="Detect")
        self.encoding.textEdited.connect(lambda text: self._set("encoding", text.strip() or None))
        self.header = named(QSpinBox(), "Header row", minimum=-1, maximum=1_000_000, specialValueText="Detect")
        self.header.setValue(-1 if options.header_row is None else options.header_row)
        self.header.setToolTip("The line of the file that holds the names; 0 for none.")
        self.header.valueChanged.connect(lambda line: self._set("header_row", None if line < 0 else line))
        self.missing = named(QLineEdit(" ".join(options.missing)), "Missing code", placeholderText="such as -999")
        self.missing.textEdited.connect(lambda text: self._set("missing", tuple(text.split())))
        transpose = check("Each row is a series", "Swap the rows and the columns.", partial(self._set, "transpose"))
        transpose.setChecked(options.transpose)
        settings = QWidget()
        self._form = form(
            settings, *((title, self.choices[key]) for key, (title, _) in CHOICES.items()),
            ("Encoding", self.encoding), ("Header row", self.header), ("Missing code", self.missing), transpose,
        )  # fmt: skip
        settings.setFixedWidth(290)
        self.table = Preview()
        self.lay_out(row(settings, self.table), answers={"Open": self.accept})
        self.accepted.connect(lambda: chosen(self.options))
        self.finished.connect(lambda _: lane.abandon())
        self.resize(860, 440)
        self._list_choices(None)
        self._read()

    def _set(self, name: str, value: Any) -> None:
        self.options = replace(self.options, **{name: value})
        self._read()

    def _read(self) -> None:
        self._lane.run(partial(self._preview, self.options), self._show, self._fail)

    def _list_choices(self, table: Table | None) -> None:
        listed: dict[str, dict[Any, str]] = {"sheet": {}, "table": {}}
        if table:
            listed["sheet"] = {name: name for name in table.sheets}
        if table and (len(table.tables) > 1 or self.options.transpose):
            listed["table"] = {number: each.label(number) for number, each in enumerate(table.tables, 1)}
            listed["table"][ALL_TABLES] = "All as series"
        for key, choice in self.choices.items():
            names, wanted = listed.get(key, CHOICES[key][1]), getattr(self.options, key)
            found = getattr(table.options, key) if table and wanted is None else None
            detect = f"Detect: {names[found]}" if found in names else "Detect"
            choice.set_options([(None, detect), *(({wanted: str(wanted)} if wanted else {}) | names).items()])
            choice.show_value(wanted)
            self._form.setRowVisible(choice, bool(names or wanted))
        if table and table.options.encoding:
            self.encoding.setPlaceholderText(f"Detect: {table.options.encoding}")

    def _fail(self, reason: str) -> None:
        self.table.show_cells([], [])
        self.complain(reason)

    def _show(self, table: Table) -> None:
        self._list_choices(table)
        columns = table.columns[:PREVIEW_COLUMNS]
        cells = [_first_cells(column, in_doubt=bool(table.doubt([index]))) for index, column in enumerate(columns)]
        self.table.show_cells([column.title for column in columns], list(zip(*cells, strict=True)))
        if doubt := table.doubt(table.usable):
            self.complain(doubt.question)
        else:
            self.say("The first rows, as they will be read.")


def _first_cells(column: Column, *, in_doubt: bool) -> list[str]:
    values = column.values[:PREVIEW_ROWS].tolist()
    if column.categories is not None:
        return ["" if math.isnan(code) else column.categories[int(code)] for code in values]
    return ["?" if in_doubt else notation.cell(column, value) for value in values]


class TableDialog(Dialog):
    """Lists the tables of a doubt about which to read, and shows the first rows of the one selected."""

    def __init__(self, parent: QWidget, doubt: Doubt, chosen: Callable[[ReadOptions], object]) -> None:
        super().__init__(parent, "Choose a table")
        self._doubt, self._chosen = doubt, chosen
        self.preview = Preview()
        self.tables = named(QListWidget(), "Tables", fixedWidth=270, spacing=3)
        self.tables.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for (name, _), table in zip(doubt.choices, doubt.tables, strict=False):
            self.tables.addItem(f"{name}\n{notation.count(table.rows, 'row')} from line {table.line:,}")
        self.tables.currentRowChanged.connect(self._show)
        self.tables.itemDoubleClicked.connect(lambda _: self._open_selected())
        self.tables.setCurrentRow(0)
        answers = {"Open": self._open_selected, "Open All as Series": lambda: self._open(-1)}
        self.lay_out(label(doubt.question, wrap=True), row(self.tables, self.preview), answers=answers)
        self.resize(780, 420)

    def _show(self, position: int) -> None:
        table = self._doubt.tables[position]
        self.preview.show_cells(table.names, table.sample)

    def _open_selected(self) -> None:
        self._open(self.tables.currentRow())

    def _open(self, position: int) -> None:
        _, options = self._doubt.choices[position]
        self.accept()
        self._chosen(options)


class AccountDialog(Dialog):
    def __init__(self, parent: QWidget, table: Table, skipped: Sequence[tuple[int, str]], skipped_count: int) -> None:
        super().__init__(parent, "Lines left out")
        self.lines = named(QTreeWidget(), "Lines left out", rootIsDecorated=False, uniformRowHeights=True)
        self.lines.setHeaderLabels(["Line", "Outcome", "Reason"])
        listed = [(line, "skipped", why) for line, why in skipped] + [
            (line, "not data", why) for line, why in table.ignored
        ]
        self.lines.addTopLevelItems([QTreeWidgetItem([f"{line:,}", *rest]) for line, *rest in sorted(listed)])
        summary = (
            f"{table.source}: {notation.count(len(table.columns[0].values), 'row')} of data, "
            f"of which {skipped_count:,} "
            f"lack a value in the chosen columns, and {notation.count(table.ignored_count, 'other line')}."
        )
        self.lay_out(label(summary, wrap=True), self.lines, answers={})
        if len(listed) < skipped_count + table.ignored_count:
            self.say(f"The first {len(listed):,} are listed.")
        self.resize(640, 400)
