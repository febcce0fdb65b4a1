"""Asks for a file, starting in the folder used last."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from regapp.ui.dialogs.messages import ask

TABLES = "Tables and projects (*.csv *.tsv *.txt *.dat *.xlsx *.xls *.ods *.regapp)"


def _dialog(parent: QWidget, title: str, chosen: Callable[[Path], object]) -> QFileDialog:
    def accept() -> None:
        path = Path(dialog.selectedFiles()[0])
        QSettings().setValue("folder", str(path.parent))
        chosen(path)

    dialog = QFileDialog(parent, title, str(QSettings().value("folder", "")))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(accept)
    return dialog


def ask_to_open(parent: QWidget, title: str, chosen: Callable[[Path], object]) -> None:
    dialog = _dialog(parent, title, chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    # Instruments give their tables any extension.
    dialog.setNameFilters(["All files (*)", TABLES])
    dialog.open()


def ask_to_save(
    parent: QWidget, title: str, stem: str, kinds: Mapping[str, str], chosen: Callable[[Path], object]
) -> None:
    """`kinds` names each suffix. A name that ends in none of them gets that of the chosen kind."""
    filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}

    def complete(path: Path) -> None:
        if path.suffix.lower() in kinds:
            chosen(path)
        elif (whole := path.with_name(path.name + filters[dialog.selectedNameFilter()])).exists():
            ask(parent, f"{whole.name} already exists. Replace it?", {"Replace": lambda: chosen(whole)}, default=False)
        else:
            chosen(whole)

    dialog = _dialog(parent, title, complete)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(filters))
    dialog.selectFile(stem + next(iter(kinds)))
    dialog.open()
