"""The pages of help, and the About box."""

import platform
import sys
from pathlib import Path

import numpy
from PySide6.QtCore import QSize, Qt, QUrl, qVersion
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QMessageBox, QTextBrowser, QWidget

from regapp import __version__
from regapp.assets import manual, resource
from regapp.ui.dialogs.dialog import Dialog
from regapp.ui.widgets import named

PAGE_WIDTH = 760


def show_help(parent: QWidget) -> None:
    text = resource("help.md").read_text("utf-8")
    if sys.platform == "darwin":
        text = text.replace("Ctrl+", "⌘").replace("Ctrl", "⌘").replace("Alt+", "⌥")
    _show_page(parent, "Gestures and Keys", text, resource())


def show_methods(parent: QWidget) -> None:
    page = manual("methods.md")
    _show_page(parent, "Methods", page.read_text("utf-8"), page.parent)


def _show_page(parent: QWidget, title: str, text: str, folder: Path) -> None:
    dialog, page = Dialog(parent, title), named(_Page(folder), title.capitalize(), openLinks=False)
    page.document().setDocumentMargin(14)
    page.setMarkdown(text)
    dialog.lay_out(page, answers={})
    dialog.message.hide()
    dialog.resize(QSize(PAGE_WIDTH, 640).boundedTo(parent.screen().availableSize() * 0.9))
    dialog.show()


class _Page(QTextBrowser):
    """Shrinks its pictures to fit."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        ratio = self.devicePixelRatioF()
        image = QImage(str(self._folder / QUrl(name).path()))
        image = image.scaledToWidth(round((PAGE_WIDTH - 90) * ratio), Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image


def show_about(parent: QWidget) -> None:
    import pyqtgraph

    text = (
        f"<h3>regapp {__version__}</h3><p>Fit curves by hand and eye.</p>"
        f"<p>Python {platform.python_version()}, Qt {qVersion()}, pyqtgraph {pyqtgraph.__version__}, "
        f"NumPy {numpy.__version__}</p>"
    )
    box = QMessageBox(QMessageBox.Icon.NoIcon, "About regapp", text, parent=parent)
    box.setIconPixmap(parent.windowIcon().pixmap(64))
    box.finished.connect(box.deleteLater)
    box.open()
