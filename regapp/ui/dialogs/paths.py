"""Asks for a file, starting in the folder used last."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from regapp.ui.dialogs.messages import ask

TABLES = "Tables and projects (*.csv *.tsv *.txt *.dat *.xlsx *.xls *.ods *.json *.jsonl *.parquet *.gz *.regapp)"


def _dialog(parent: QWidget, title: str, chosen: Callable[[list[Path]], object]) -> QFileDialog:
    def accept() -> None:
        paths = list(map(Path, dialog.selectedFiles()))
        QSettings().setValue("folder", str(paths[0].parent))
        chosen(paths)

    dialog = QFileDialog(parent, title, str(QSettings().value("folder", "")))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(accept)
    return dialog


def ask_to_open(parent: QWidget, title: str, chosen: Callable[[Path], object]) -> None:
    _open(_dialog(parent, title, lambda paths: chosen(paths[0])), QFileDialog.FileMode.ExistingFile)


def ask_to_open_several(parent: QWidget, title: str, chosen: Callable[[list[Path]], object]) -> None:
    _open(_dialog(parent, title, chosen), QFileDialog.FileMode.ExistingFiles)


def _open(dialog: QFileDialog, mode: QFileDialog.FileMode) -> None:
    dialog.setFileMode(mode)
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

    dialog = _dialog(parent, title, lambda paths: complete(paths[0]))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(filters))
    dialog.selectFile(stem + next(iter(kinds)))
    dialog.open()
