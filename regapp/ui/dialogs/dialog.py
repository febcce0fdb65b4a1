"""The frame that the program's own dialogs share."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QLocale, QSettings, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QPushButton, QWidget

from regapp.errors import UserError
from regapp.ui.widgets import check, column, selectable


class Dialog(QDialog):
    """`message` is a line above the buttons, where an answer's UserError is shown."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.message = selectable("Message")
        self.buttons: dict[str, QPushButton] = {}

    def lay_out(self, *widgets: QWidget, answers: Mapping[str, Callable[[], object]]) -> None:
        """The first answer is the default."""
        standard = QDialogButtonBox.StandardButton
        box = QDialogButtonBox(standard.Cancel if answers else standard.Close)
        box.buttons()[0].setIcon(QIcon())
        box.rejected.connect(self.reject)
        for text, act in answers.items():
            self.buttons[text] = box.addButton(text, QDialogButtonBox.ButtonRole.ActionRole)
            self.buttons[text].clicked.connect(lambda _=False, act=act: self.attempt(act))
        column(self, *widgets, self.message, box, margin=14).setSpacing(10)
        for first in list(self.buttons.values())[:1]:
            first.setDefault(True)

    def attempt(self, act: Callable[[], object]) -> None:
        try:
            act()
        except UserError as error:
            self.complain(str(error))

    def complain(self, text: str) -> None:
        self.say(text)
        self.message.setForegroundRole(self.palette().ColorRole.BrightText)

    def say(self, text: str) -> None:
        self.message.setText(text)
        self.message.setForegroundRole(self.palette().ColorRole.WindowText)


def uses_decimal_comma() -> bool:
    """As the user last said, or else as the system writes numbers."""
    return bool(QSettings().value("decimal comma", QLocale().decimalPoint() == ",", bool))


def decimal_comma_switch(changed: Callable[[], object] = lambda: None) -> QCheckBox:
    def toggled(on: bool) -> None:
        QSettings().setValue("decimal comma", on)
        changed()

    box = check("Decimal comma", "For a spreadsheet that writes 1,5 and separates with semicolons.", toggled)
    box.setChecked(uses_decimal_comma())
    return box
