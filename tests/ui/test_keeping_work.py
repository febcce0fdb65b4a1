import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox

from regapp import app
from regapp.document import document
from regapp.document.recovery import Shelter
from regapp.ui.window import Window
from tests.driver import Driver, wait_until

CRASHING = """
import sys
from PySide6.QtWidgets import QApplication
from regapp.app import configure
from tests.driver import Driver, wait_until

application = QApplication([])
configure(application)
for y in (3, 7):
    ui = Driver()
    ui.click(5, y)
    wait_until(lambda: list(ui.window.recovery.shelter.folder.glob("work-*")))
print("kept", flush=True)
application.exec()
"""


def test_a_project_reopens_as_it_was(ui, opened, tmp_path):
    ui.click(2, 3.5)
    ui.keys("Ctrl+P")
    ui.push("Local (LWR)")
    ui.type("τ", "0.6")
    ui.drag((3, 3.2), (4, 3.4))
    points, frame, curve = ui.points(), ui.canvas.frame, ui.live.shown.trace.y
    ui.keys("Ctrl+S")
    ui.give_path(tmp_path / "work")
    assert ui.window.windowTitle() == "work.regapp — regapp"
    assert ui.window.close()
    again = Driver()
    ui.window = again.window
    again.open(tmp_path / "work.regapp")
    assert_array_equal(again.points(), points)
    assert_array_equal(again.live.shown.trace.y, curve)
    assert again.canvas.frame == frame and len(again.document.project.pins) == 1


def test_closing_asks_about_unsaved_work_and_can_save_it(ui, tmp_path):
    ui.click(5, 5)
    assert not ui.window.close()
    ui.push("Cancel")
    assert not ui.window.close()
    ui.push("Save")
    ui.give_path(tmp_path / "work.regapp")
    wait_until(lambda: not Window.opened)
    assert (tmp_path / "work.regapp").exists()
    ui.window = Driver().window


def test_closing_asks_about_work_that_only_undo_still_holds(ui, wave):
    ui.click(5, 5)
    ui.open(wave)
    ui.keys("Ctrl+S")
    ui.give_path(wave.with_suffix(".regapp"))
    assert not ui.window.close()
    assert "Undo would bring it back" in ui.dialog.text()


def test_opening_asks_first_when_undo_could_not_keep_the_work(ui, opened, monkeypatch):
    monkeypatch.setattr(document, "MOST_CELLS_IN_HISTORY", 10)
    ui.click(2, 3.5)
    ui.menu("Outliers")
    ui.push("Cancel")
    assert ui.fit.n == 61


@pytest.mark.skipif(sys.platform != "linux", reason="the data folder is moved through XDG_DATA_HOME")
def test_the_work_of_two_killed_windows_is_offered_back(ui, tmp_path):
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path / "home"), "XDG_CONFIG_HOME": str(tmp_path / "config")}
    root = Path(__file__).parents[2]
    with subprocess.Popen([sys.executable, "-c", CRASHING], env=environment, cwd=root, stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout.readline() == b"kept\n"
            assert Shelter.claim_abandoned() is None
        finally:
            child.send_signal(signal.SIGKILL)
    ui.window.offer_recovery()
    ui.push("Recover")
    first, second = Window.opened
    heights = [ui.points()[1][0]]
    ui.window, ui.document = second, second.document
    ui.push("Recover")
    assert_allclose(sorted([*heights, ui.points()[1][0]]), [3, 7], atol=0.03)
    assert second.document.has_own_work
    first.close_without_asking()
    assert Shelter.claim_abandoned() is None


def test_an_unexpected_error_is_shown_with_its_details_and_the_work_stays(ui):
    ui.click(5, 5)
    app.report_fault(KeyError, KeyError("surprise"), None)
    assert isinstance(ui.dialog, QMessageBox)
    ui.push("Copy Details")
    assert "KeyError: 'surprise'" in QGuiApplication.clipboard().text()
    assert ui.fit.n == 1 and list(ui.window.recovery.shelter.folder.glob("work-*"))
