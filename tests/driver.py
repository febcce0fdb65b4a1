"""Drives a real window through mouse and key events, for the tests and the benchmark."""

import faulthandler
import sys
import time

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLineEdit, QMenu, QWidget

from regapp.data.dataset_cache import DatasetCache
from regapp.ui.plot.plot import LEFT, TOP
from regapp.ui.window import Window

LEFT_BUTTON, RIGHT_BUTTON = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN = Qt.KeyboardModifier.NoModifier


def pump(milliseconds=1):
    """Runs the event loop. Unlike QTest.qWait, it lets other threads have the interpreter."""
    loop, timer = QEventLoop(), QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(loop.quit)
    timer.start(milliseconds)
    loop.exec()


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            faulthandler.dump_traceback(sys.__stderr__)
            raise AssertionError("the window did not get there in time")
        pump()


class Driver:
    def __init__(self, patient=True):
        """A patient driver waits after each action for the window to finish its work."""
        self.patient = patient
        self.window = Window()
        self.window.resize(1240, 700)
        self.window.show()
        self.document, self.live, self.canvas = self.window.document, self.window.live, self.window.canvas
        self.activate()
        self.settle()

    def activate(self):
        while popup := QApplication.activePopupWidget():
            popup.close()
        if not (self.window.isActiveWindow() or self.dialogs()):
            self.window.activateWindow()
            wait_until(lambda: self.window.isActiveWindow() or self.dialogs(), 10)

    def close(self):
        for dialog in self.dialogs():
            dialog.reject()
        self.window.close_without_asking()
        wait_until(lambda: self.window not in Window.opened)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def settle(self):
        QApplication.processEvents()
        wait_until(lambda: self.window.tasks.is_idle and not self.window.live.is_resting)

    def pause(self):
        if self.patient:
            self.settle()

    @property
    def fit(self):
        self.settle()
        assert self.live.outcome.is_current
        return self.live.fit

    def points(self):
        """The points in use, in order of x."""
        project = self.document.project
        data = DatasetCache().dataset(project.sheet, project.roles, project.rows_of(project.active))
        order = np.lexsort((data.y, data.points.inputs[0]))
        return data.x[order], data.y[order]

    def open(self, *paths):
        self.window.opener.open(*paths)
        self.pause()

    def controls(self, kind=QWidget):
        """Those that are visible in the top dialog, or else in the window."""
        return [each for each in (self.dialogs() or [self.window])[-1].findChildren(kind) if each.isVisible()]

    def find(self, name, kind=QWidget):
        found = [each for each in self.controls(kind) if each.accessibleName() == name]
        assert found, f"no visible control is called {name}"
        return found[-1]

    def text(self, name):
        self.settle()
        return self.find(name).text()

    def dialogs(self):
        return [each for each in self.window.findChildren(QDialog) if each.isVisible()]

    @property
    def dialog(self):
        self.settle()
        assert self.dialogs(), "no dialog is open"
        return self.dialogs()[-1]

    def push(self, text, within=None):
        """Clicks a button or a check box."""
        buttons = within.findChildren(QAbstractButton) if within else self.controls(QAbstractButton)
        button = next(each for each in buttons if each.text().replace("&", "") == text)
        QTest.mouseClick(button, LEFT_BUTTON, pos=QPoint(9, button.height() // 2))
        self.pause()

    def type(self, name, text, enter=True):
        """Types over what a field holds. It is clicked first, since the focus decides whether a key is a shortcut."""
        field = self.find(name, QLineEdit)
        if field.window() is self.window:
            self.activate()
        elif field.window().windowType() != Qt.WindowType.Popup and not field.isActiveWindow():
            field.activateWindow()
            wait_until(field.isActiveWindow, 10)
        QTest.mouseClick(field, LEFT_BUTTON)
        field.setFocus()
        field.selectAll()
        if text:
            QTest.keyClicks(field, text)
        else:
            QTest.keyClick(field, Qt.Key.Key_Backspace)
        if enter:
            QTest.keyClick(field, Qt.Key.Key_Return)
        self.pause()

    def pick(self, name, text):
        box = self.find(name)
        box.showPopup()
        view, line = box.view(), box.findText(text, Qt.MatchFlag.MatchStartsWith)
        assert line >= 0, f"{name} does not offer {text}"
        view.setCurrentIndex(view.model().index(line, 0))
        QTest.keyClick(view, Qt.Key.Key_Return)
        self.pause()

    def keys(self, sequence):
        self.activate()
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(sequence))
        self.pause()

    def menu(self, start):
        """Triggers the menu item whose text starts so."""
        actions = [action for menu in self.window.findChildren(QMenu) for action in menu.actions()]
        next(each for each in actions if each.text().replace("&", "").startswith(start)).trigger()
        self.pause()

    def give_path(self, path):
        dialog = self.dialog
        assert isinstance(dialog, QFileDialog)
        field = dialog.findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.pause()

    def tab(self, title):
        bar = self.window.tabs.tabBar()
        index = [bar.tabText(each) for each in range(bar.count())].index(title)
        QTest.mouseClick(bar, LEFT_BUTTON, pos=bar.tabRect(index).center())
        self.settle()
        return self.window.tabs.built[index]

    def pixel(self, x, y, plot=None):
        frame = (plot or self.canvas).frame
        return QPointF(LEFT + frame.x.to_pixels(x), TOP + frame.y.to_pixels(y))

    def mouse(self, kind, at, button=LEFT_BUTTON, widget=None, modifiers=PLAIN):
        """`kind` is press, move, release or hover."""
        types, none = QEvent.Type, Qt.MouseButton.NoButton
        event_type, changed, held = {
            "press": (types.MouseButtonPress, button, button),
            "move": (types.MouseMove, none, button),
            "release": (types.MouseButtonRelease, button, none),
            "hover": (types.MouseMove, none, none),
        }[kind]
        widget = widget or self.canvas.viewport()
        QApplication.sendEvent(widget, QMouseEvent(event_type, at, widget.mapToGlobal(at), changed, held, modifiers))

    def click(self, x, y, button=LEFT_BUTTON, plot=None):
        for kind in ("press", "release"):
            self.mouse(kind, self.pixel(x, y, plot), button, plot and plot.viewport())
        self.pause()

    def drag(self, start, stop, modifiers=PLAIN, release=True):
        first, last = self.pixel(*start), self.pixel(*stop)
        self.mouse("press", first, modifiers=modifiers)
        for share in np.linspace(0, 1, 6)[1:]:
            self.mouse("move", first + (last - first) * share, modifiers=modifiers)
        if release:
            self.mouse("release", last, modifiers=modifiers)
        self.pause()

    def wheel(self, at, notches):
        viewport, phase = self.canvas.viewport(), Qt.ScrollPhase.NoScrollPhase
        turn = QPoint(0, round(120 * notches))
        event = QWheelEvent(at, viewport.mapToGlobal(at), QPoint(), turn, Qt.MouseButton.NoButton, PLAIN, phase, False)
        QApplication.sendEvent(viewport, event)

    def slide(self, name, kind, share):
        slider = self.find(f"{name} slider")
        self.mouse(kind, QPointF(8 + share * (slider.width() - 16), slider.height() / 2), widget=slider)
