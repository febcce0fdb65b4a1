"""Message boxes, which show their text as it is."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox, QWidget

Icon = QMessageBox.Icon
ButtonRole = QMessageBox.ButtonRole
Answers = Mapping[str, Callable[[], object]]


def _box(parent: QWidget, icon: Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "regapp", text, parent=parent, textFormat=Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def tell(parent: QWidget, text: str) -> None:
    box = _box(parent, Icon.Warning, text)
    box.addButton("OK", ButtonRole.AcceptRole)
    box.open()


def ask(parent: QWidget, text: str, answers: Answers, default: bool = True, cancel: str = "Cancel") -> None:
    """With `default`, Enter gives the first answer. Escape gives that named `cancel`, which need not do anything."""
    box = _box(parent, Icon.Question, text)
    buttons = {
        name: box.addButton(name.replace("&", "&&"), ButtonRole.RejectRole if name == cancel else ButtonRole.ActionRole)
        for name in dict.fromkeys([*answers, cancel])
    }
    box.setEscapeButton(buttons[cancel])
    box.setDefaultButton(buttons[next(iter(answers)) if default else cancel])
    box.finished.connect(lambda: [act() for name, act in answers.items() if buttons[name] is box.clickedButton()])
    box.open()


def show_fault(parent: QWidget, details: str) -> None:
    if any(box.detailedText() for box in parent.findChildren(QMessageBox) if box.isVisible()):
        return
    box = _box(
        parent,
        Icon.Critical,
        "regapp met an error that it did not expect. Your work is still here, and you can save it.",
    )
    box.setDetailedText(details)
    box.addButton("Copy Details", ButtonRole.ActionRole).clicked.connect(
        lambda: QGuiApplication.clipboard().setText(details)
    )
    box.setEscapeButton(box.addButton(QMessageBox.StandardButton.Close))
    box.open()
