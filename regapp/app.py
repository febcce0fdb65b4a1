"""Starts the window."""

import gc
import importlib
import os
import signal
import socket
import sys
import time
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QSettings, QSocketNotifier, QTimer
from PySide6.QtWidgets import QApplication

from regapp.document.tasks import Policy
from regapp.errors import INTERRUPTED
from regapp.ui.dialogs.messages import show_fault
from regapp.ui.theme import apply_theme
from regapp.ui.window import Window

# In seconds.
LONGEST_LAST_COPY = 5


def run_window(paths: Sequence[Path]) -> int:
    application = QApplication(sys.argv[:1])
    configure(application)
    sys.excepthook = report_fault
    window = Window()
    window.show()
    if paths:
        window.opener.open(*paths)
    QTimer.singleShot(0, window, window.offer_recovery)
    QTimer.singleShot(100, window, lambda: window.tasks.lane(Policy.BACKGROUND).run(warm_up, lambda _: gc.freeze()))
    # Python handles a signal only when it next runs, and a byte on this socket wakes it.
    listener, waker = socket.socketpair()
    with listener, waker:
        waker.setblocking(False)
        signal.set_wakeup_fd(waker.fileno())
        QSocketNotifier(listener.fileno(), QSocketNotifier.Type.Read, application).activated.connect(
            lambda: listener.recv(1)
        )
        # polars passes the signal on to a handler, but swallows the default one.
        signal.signal(signal.SIGINT, lambda *_: interrupt())
        status = application.exec()
        signal.set_wakeup_fd(-1)
    return status


def interrupt() -> None:
    """Ends at once after Ctrl+C, but leaves unsaved work for the next start to offer back."""
    for window in Window.opened:
        window.recovery.keep()
    deadline = time.monotonic() + LONGEST_LAST_COPY
    while not all(window.recovery.is_written for window in Window.opened) and time.monotonic() < deadline:
        time.sleep(0.01)
    os._exit(INTERRUPTED)


def configure(application: QApplication) -> None:
    application.setOrganizationName("regapp")
    application.setApplicationName("regapp")
    application.setStyle("Fusion")

    def follow_theme() -> None:
        apply_theme(str(QSettings().value("theme")))

    follow_theme()
    application.styleHints().colorSchemeChanged.connect(follow_theme)
    # The GUI thread asks for the interpreter many times a frame, and by default waits 5 ms each time.
    # Windows waits in whole milliseconds, and would spin on anything shorter.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0002)
    # Tasks collects garbage on the GUI thread instead.
    gc.disable()


def warm_up() -> None:
    """Loads what the first fit, file and handle will need, while the user is still looking."""
    from threadpoolctl import threadpool_limits

    importlib.import_module("scipy.special")
    # Spinning BLAS threads would take the GUI thread's core, and the matrices are too small to gain.
    threadpool_limits(1, "blas")
    importlib.import_module("regapp.files.reading.reader")
    importlib.import_module("pyqtgraph")


def report_fault(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    details = "".join(traceback.format_exception(kind, error, trace))
    print(details, file=sys.stderr)
    for window in Window.opened:
        window.recovery.keep()
    if Window.opened:
        active = QApplication.activeWindow()
        show_fault(active if isinstance(active, Window) else Window.opened[-1], details)
