"""The import dialog, with its live preview, and the account of lines that were left out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QSpinBox, QTableWidget, QTableWidgetItem, QTreeWidget, QTreeWidgetItem, QWidget

from regapp.data import notation
from regapp.document.tasks import Lane
from regapp.files.reading import ReadOptions, Table
from regapp.ui.dialogs.dialog import Dialog
from regapp.ui.widgets import Choice, check, form, label, named, row

PREVIEW_ROWS, PREVIEW_COLUMNS = 60, 40
CHOICES: dict[str, tuple[str, dict[str, str]]] = {
    "sheet": ("Sheet", {}),
    "separator": ("Separator", {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe", " ": "Blanks"}),
    "decimal": ("Decimal mark", {".": "Point (1.5)", ",": "Comma (1,5)"}),
    "date_order": ("Date order", {"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"}),
}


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
        self.table = named(QTableWidget(), "Preview", tabKeyNavigation=False)
        self.table.setEditTriggers(self.table.EditTrigger.NoEditTriggers)
        self.table.verticalHeader().setDefaultSectionSize(22)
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
        sheets = {name: name for name in table.sheets} if table else {}
        for key, choice in self.choices.items():
            names, wanted = CHOICES[key][1] or sheets, getattr(self.options, key)
            found = getattr(table.options, key) if table and wanted is None else None
            detect = f"Detect: {names[found]}" if found in names else "Detect"
            choice.set_options([(None, detect), *(({wanted: wanted} if wanted else {}) | names).items()])
            choice.show_value(wanted)
        self._form.setRowVisible(self.choices["sheet"], bool(sheets or self.options.sheet))
        if table and table.options.encoding:
            self.encoding.setPlaceholderText(f"Detect: {table.options.encoding}")

    def _fail(self, reason: str) -> None:
        self.table.setColumnCount(0)
        self.table.setRowCount(0)
        self.complain(reason)

    def _show(self, table: Table) -> None:
        self._list_choices(table)
        columns = table.columns[:PREVIEW_COLUMNS]
        self.table.setColumnCount(len(columns))
        self.table.setRowCount(min(len(columns[0].values), PREVIEW_ROWS))
        self.table.setHorizontalHeaderLabels([" ".join(each.title.split()) for each in columns])
        for index, column in enumerate(columns):
            blank = (
                "" if index in table.usable and not table.doubt([index]) else "?" if index in table.usable else "text"
            )
            for line, value in enumerate(column.values[:PREVIEW_ROWS].tolist()):
                item = QTableWidgetItem(notation.cell(column, value) or blank)
                item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                item.setFlags(Qt.ItemFlag.NoItemFlags if blank else Qt.ItemFlag.ItemIsEnabled)
                self.table.setItem(line, index, item)
        self.table.resizeColumnsToContents()
        doubt = table.doubt(table.usable)
        self.complain(doubt.question) if doubt else self.say("The first rows, as they will be read.")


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
