import gc
import os
import signal
import subprocess
import sys
import weakref
from pathlib import Path

import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from regapp import app
from regapp.document import document
from regapp.document.recovery import RecoveryFolder
from regapp.files.project_file import load_project
from regapp.project.series import ColumnChoice
from regapp.ui.window import Window
from tests.driver import LEFT_BUTTON, Driver, pump, wait_until

CRASHING = """
import os, sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
from regapp.app import configure
from tests.driver import Driver, wait_until

application = QApplication([])
configure(application)
for y in (3, 7):
    if y == 3 or sys.argv[1] == "windows":
        ui = Driver()
    else:
        ui.menu("Clear")
    ui.click(5, y)
wait_until(lambda: len(list(Path(os.environ["XDG_DATA_HOME"]).rglob("work-*"))) == 2)
print("kept", flush=True)
application.exec()
"""

INTERRUPTED = """
from regapp import app

def start(window):
    import polars
    window.document.add_points("Add Point", {0: 1.0, 1: 2.0})
    print("ready", flush=True)

app.Window.offer_recovery = start
app.run_window([])
"""


def test_a_project_reopens_as_it_was(ui, opened, tmp_path):
    ui.click(2, 3.5)
    ui.keys("Ctrl+P")
    ui.push("Local")
    ui.type("τ", "0.6")
    ui.drag((3, 3.2), (4, 3.4))
    points, frame, curve = ui.points(), ui.canvas.frame, ui.live.curve.value.trace.y
    ui.keys("Ctrl+S")
    ui.give_path(tmp_path / "work")
    assert ui.window.windowTitle() == "work.regapp — regapp"
    assert ui.window.close()
    again = Driver()
    ui.window = again.window
    again.open(tmp_path / "work.regapp")
    assert_array_equal(again.points(), points)
    assert_array_equal(again.live.curve.value.trace.y, curve)
    assert again.canvas.frame == frame and len(again.document.project.kept) == 1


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
@pytest.mark.parametrize("two", ["windows", "projects in one window"])
def test_all_unsaved_work_is_offered_back_after_a_kill(ui, tmp_path, two):
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path / "home"), "XDG_CONFIG_HOME": str(tmp_path / "config")}
    root = Path(__file__).parents[2]
    command = [sys.executable, "-c", CRASHING, two]
    with subprocess.Popen(command, env=environment, cwd=root, stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout.readline() == b"kept\n"
            assert RecoveryFolder.claim_abandoned() is None
        finally:
            child.send_signal(signal.SIGKILL)
    ui.window.offer_recovery()
    ui.push("Recover")
    first, second = Window.opened
    heights = [ui.points()[1][0]]
    ui.window, ui.document = second, second.document
    ui.push("Recover")
    assert_allclose(sorted([*heights, ui.points()[1][0]]), [3, 7], atol=0.03)
    ui.keys("Ctrl+Z")
    assert second.document.has_own_work and second.recovery.copies
    first.close_without_asking()
    assert RecoveryFolder.claim_abandoned() is None


def test_an_unexpected_error_is_shown_with_its_details_and_the_work_stays(ui, tmp_path):
    ui.click(5, 5)
    app.report_fault(KeyError, KeyError("surprise"), None)
    assert isinstance(ui.dialog, QMessageBox)
    ui.push("Copy Details")
    assert "KeyError: 'surprise'" in QGuiApplication.clipboard().text()
    assert ui.fit.n == 1 and list((tmp_path / "home").rglob("work-*"))


def test_recovered_work_knows_its_project_file_and_saving_ends_its_copy(ui, tmp_path):
    ui.click(5, 5)
    ui.keys("Ctrl+S")
    ui.give_path(tmp_path / "work.regapp")
    ui.click(6, 6)
    wait_until(lambda: ui.window.recovery.copies and ui.window.tasks.is_idle)
    (copy,) = ui.window.recovery.copies.values()
    assert copy.description.startswith("work.regapp")
    assert copy.read().saved.path == tmp_path / "work.regapp"
    ui.keys("Ctrl+S")
    wait_until(lambda: not copy.folder.exists())


def test_typed_terms_are_work(ui, opened):
    ui.push("Basis")
    ui.pick("Basis functions", "My own")
    assert not ui.document.has_own_work
    ui.type("Terms", "x, sin(x)")
    ui.keys("Ctrl+E")
    ui.push("Cancel")
    assert not ui.window.close()


def test_saving_takes_the_cell_that_is_being_typed(ui, opened, tmp_path):
    table = ui.tab("Table")
    QTest.mouseClick(table.viewport(), LEFT_BUTTON, pos=table.visualRect(table.model().index(0, 1)).center())
    QTest.keyClicks(table, "5")
    QTest.keyClicks(ui.window.focusWidget(), "5")
    ui.keys("Ctrl+S")
    ui.give_path(tmp_path / "work.regapp")
    assert load_project(tmp_path / "work.regapp").sheet.values(1)[0] == 55


def test_a_closed_window_lets_go_of_its_data(wave):
    ui = Driver()
    ui.open(wave)
    ui.window.opener.choose(ColumnChoice((0, 3), (1,)))
    for tab in ("Validation", "Compare", "Read off", "Table"):
        ui.tab(tab)
    for command in ("Curve…", "Figure…", "Formula…", "Reading Options", "Lines Left", "Points…"):
        ui.menu(command)
        ui.dialog.reject()
    values = weakref.ref(ui.document.project.sheet.columns[0].values)
    ui.close()
    del ui
    pump(200)
    gc.collect()
    assert values() is None


def test_a_second_window_asks_before_it_saves_over_the_first(ui, tmp_path):
    path = tmp_path / "work.regapp"
    ui.click(5, 5)
    ui.keys("Ctrl+S")
    ui.give_path(path)
    other = Driver()
    try:
        other.open(path)
        other.click(2, 2)
        other.keys("Ctrl+S")
        assert not other.dialogs()
    finally:
        other.close()
    ui.click(7, 7)
    ui.click(8, 8)
    ui.keys("Ctrl+S")
    assert "has been changed" in ui.dialog.text() and load_project(path).sheet.size == 2
    ui.push("Overwrite")
    assert load_project(path).sheet.size == 3


@pytest.mark.skipif(sys.platform != "linux", reason="the data folder is moved through XDG_DATA_HOME")
def test_ctrl_c_ends_the_window_and_keeps_the_work(tmp_path):
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path / "home"), "XDG_CONFIG_HOME": str(tmp_path / "config")}
    with subprocess.Popen(
        [sys.executable, "-c", INTERRUPTED], env=environment, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE
    ) as child:
        try:
            assert child.stdout.readline() == b"ready\n"
            child.send_signal(signal.SIGINT)
            assert child.wait(60) == 130
        finally:
            child.kill()
    assert list((tmp_path / "home").rglob("work-*"))
