"""The page of gestures and keys, and the About box."""

import platform

import numpy
import pyqtgraph
from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QMessageBox, QTextBrowser, QWidget

from regapp import __version__
from regapp.assets import resource
from regapp.ui.dialogs.dialog import Dialog
from regapp.ui.widgets import named


def show_help(parent: QWidget) -> None:
    dialog, page = Dialog(parent, "Gestures and Keys"), named(QTextBrowser(), "Gestures and keys")
    page.document().setDocumentMargin(14)
    page.setMarkdown(resource("help.md").read_text("utf-8"))
    dialog.lay_out(page, answers={})
    dialog.message.hide()
    dialog.resize(640, 620)
    dialog.show()


def show_about(parent: QWidget) -> None:
    text = (
        f"<h3>regapp {__version__}</h3><p>Fit curves by hand and eye.</p>"
        f"<p>Python {platform.python_version()}, Qt {qVersion()}, pyqtgraph {pyqtgraph.__version__}, "
        f"NumPy {numpy.__version__}</p>"
    )
    box = QMessageBox(QMessageBox.Icon.NoIcon, "About regapp", text, parent=parent)
    box.setIconPixmap(parent.windowIcon().pixmap(64))
    box.finished.connect(box.deleteLater)
    box.open()
