"""Starts the window."""

import gc
import importlib
import signal
import sys
import traceback
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

from regapp.ui.dialogs.messages import show_fault
from regapp.ui.theme import apply_theme
from regapp.ui.window import Window


def run_window(path: Path | None) -> int:
    application = QApplication(sys.argv[:1])
    configure(application)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.excepthook = report_fault
    window = Window()
    window.show()
    if path:
        window.opener.open(path)
    QTimer.singleShot(0, window, window.offer_recovery)
    QTimer.singleShot(100, window, lambda: window.tasks.lane("").run(warm_up, lambda _: gc.freeze()))
    return application.exec()


def configure(application: QApplication) -> None:
    application.setOrganizationName("regapp")
    application.setApplicationName("regapp")
    application.setStyle("Fusion")

    def follow_theme() -> None:
        apply_theme(str(QSettings().value("theme")))

    follow_theme()
    application.styleHints().colorSchemeChanged.connect(follow_theme)
    # The GUI thread asks for the interpreter many times a frame, and by default waits 5 ms each time.
    sys.setswitchinterval(0.0002)
    # Tasks collects garbage on the GUI thread instead.
    gc.disable()


def warm_up() -> None:
    """Loads what the first fit and the first file will need, while the user is still looking."""
    from threadpoolctl import threadpool_limits

    importlib.import_module("scipy.special")
    # Spinning BLAS threads would take the GUI thread's core, and the matrices are too small to gain.
    threadpool_limits(1, "blas")
    importlib.import_module("regapp.files.reading.reader")


def report_fault(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    details = "".join(traceback.format_exception(kind, error, trace))
    print(details, file=sys.stderr)
    for window in Window.opened:
        window.recovery.keep()
    if Window.opened:
        active = QApplication.activeWindow()
        show_fault(active if isinstance(active, Window) else Window.opened[-1], details)
