import json
import threading

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from regapp.files.origin import Origin
from regapp.progress import checkpoint
from regapp.ui.opening import recent_files
from tests.driver import LEFT_BUTTON, PLAIN, wait_until


def test_the_menu_opens_a_file_and_remembers_it(ui, wave):
    ui.keys("Ctrl+O")
    ui.give_path(wave)
    assert ui.fit.n == 60
    assert ui.window.windowTitle() == "wave.csv — regapp"
    assert recent_files() == [wave]
    ui.keys("Ctrl+O")
    assert ui.dialog.directory().path() == str(wave.parent)


def test_a_dropped_file_opens(ui, wave):
    content, copy = QMimeData(), Qt.DropAction.CopyAction
    content.setUrls([QUrl.fromLocalFile(wave)])
    QApplication.sendEvent(ui.canvas.viewport(), QDragEnterEvent(QPointF(200, 200), copy, content, LEFT_BUTTON, PLAIN))
    QApplication.sendEvent(ui.canvas.viewport(), QDropEvent(QPointF(200, 200), copy, content, LEFT_BUTTON, PLAIN))
    assert ui.fit.n == 60


def test_pasted_cells_open_and_undo_brings_back_what_was_there(ui):
    ui.click(5, 5)
    QGuiApplication.clipboard().setText("dose\tresponse\n1,5\t2\n2,5\t4\n3,5\t7\n")
    ui.keys("Ctrl+V")
    assert_array_equal(ui.points(), [[1.5, 2.5, 3.5], [2, 4, 7]])
    ui.keys("Ctrl+Z")
    assert ui.fit.n == 1


@pytest.mark.parametrize("content", [b"", bytes(range(256)) * 9, b"<b>just words</b>\n", None])
@pytest.mark.parametrize("name", ["bad.csv", "bad.regapp"])
def test_a_bad_file_gets_a_message_and_the_work_stays(ui, tmp_path, content, name):
    ui.click(5, 5)
    if content is not None:
        (tmp_path / name).write_bytes(content)
    ui.open(tmp_path / name)
    assert name in ui.dialog.text()
    assert ui.fit.n == 1


def test_an_ambiguous_file_asks_and_shows_both_readings(ui, tmp_path):
    (tmp_path / "dates.csv").write_text("day,kg\n03/04/2020,1\n05/06/2020,2\n07/08/2020,4\n")
    ui.open(tmp_path / "dates.csv")
    assert ui.document.project.sheet.size == 0
    answers = [button.text() for button in ui.dialog.buttons()]
    assert any("March" in each for each in answers)
    ui.push(next(each for each in answers if "April" in each))
    column = ui.document.project.x_column
    assert column.to_dates(column.values)[0] == np.datetime64("2020-04-03")
    ui.push("Local")
    ui.type("τ", "36 h")
    assert (ui.fit.model.tau, ui.text("τ")) == (1.5, "36 h")


def test_a_doubtful_column_asks_only_when_chosen_and_edits_survive(ui, tmp_path):
    (tmp_path / "sales.txt").write_text("a\tb\tc\n2\t5\t1,234\n4\t6\t2,345\n7\t9\t3,456\n9\t8\t4,567\n")
    ui.open(tmp_path / "sales.txt")
    ui.click(4, 6, Qt.MouseButton.RightButton)
    ui.pick("y column", "c")
    ui.push(next(button.text() for button in ui.dialog.buttons() if "1234" in button.text().replace(" ", "")))
    assert_array_equal(ui.points(), [[2, 7, 9], [1234, 3456, 4567]])


def test_skipped_rows_lead_to_their_lines(ui, tmp_path):
    (tmp_path / "gaps.csv").write_text("My title\nx,y\n1,2\n2,NA\n3,5\n4,oops\n5,9\n")
    ui.open(tmp_path / "gaps.csv")
    link = ui.find("Rows read")
    assert "3 rows read, 2 skipped" in link.text()
    QTest.mouseClick(link, LEFT_BUTTON)
    lines = ui.find("Lines left out")
    assert [lines.topLevelItem(index).text(0) for index in range(3)] == ["1", "4", "6"]
    assert "oops" in lines.topLevelItem(2).text(2)


def test_the_import_dialog_previews_each_option(ui, tmp_path):
    (tmp_path / "coded.csv").write_text("x,y\n1,2\n2,-9\n3,6\n")
    ui.open(tmp_path / "coded.csv")
    ui.menu("Reading Options")
    assert ui.find("Preview").item(1, 1).text() == "-9"
    ui.type("Encoding", "klingon", enter=False)
    assert "klingon" in ui.text("Message")
    ui.type("Encoding", "", enter=False)
    ui.type("Missing code", "-9", enter=False)
    assert ui.find("Preview").item(1, 1).text() == ""
    ui.push("Open")
    assert_array_equal(ui.points(), [[1, 3], [2, 6]])


def test_another_sheet_can_be_chosen(ui, tmp_path):
    book = openpyxl.Workbook()
    for sheet, slope in ((book.active, 2), (book.create_sheet("Second"), 3)):
        for line in [("p", "q"), *((x, slope * x) for x in (1.5, 2, 4))]:
            sheet.append(line)
    book.save(tmp_path / "book.xlsx")
    ui.open(tmp_path / "book.xlsx")
    assert "chooses another" in ui.text("Note on the fit")
    ui.menu("Reading Options")
    ui.pick("Sheet", "Second")
    ui.push("Open")
    assert ui.fit.predict(3.0) == pytest.approx(9)


def test_reload_keeps_the_columns_and_settings(ui, opened, wave):
    ui.pick("x column", "z")
    ui.type("Degree", "2")
    wave.write_text(wave.read_text() + "10,5,0.2,9\n")
    ui.keys("F5")
    assert (ui.fit.n, ui.fit.model.degree, ui.points()[0][-1]) == (61, 2, 9)


def test_a_long_load_shows_progress_and_can_be_cancelled(ui, wave, monkeypatch):
    def endless(*_):
        while True:
            checkpoint(0.4)
            threading.Event().wait(0.001)

    ui.click(5, 5)
    monkeypatch.setattr(Origin, "read", endless)
    ui.window.opener.open(wave)
    wait_until(ui.window.status.cancel.isVisible)
    assert ui.find("Progress").value() == 40
    ui.push("Cancel")
    assert ui.fit.n == 1


def test_real_files_open_with_no_question(ui, shared_data):
    for name in (each["file"] for each in json.loads((shared_data / "wild" / "expected.json").read_text())):
        ui.open(shared_data / "wild" / name)
        assert not ui.dialogs(), name
        assert name in ui.window.windowTitle() and ui.fit.n > 5


def test_reload_matches_columns_by_name_and_keeps_the_project(ui, tmp_path):
    path, days = tmp_path / "log.csv", range(5, 25)
    path.write_text("day,level\n" + "".join(f"2024-03-{day:02},{day**2}\n" for day in days))
    ui.open(path)
    ui.type("Degree", "1")
    ui.push("Keep Fit")
    ui.push("Errors and rows")
    ui.push("Fit range")
    ui.type("Range from", "2024-03-10")
    ui.type("Range to", "2024-03-20")
    ui.push("Basis")
    ui.pick("Basis functions", "My own")
    ui.type("Terms", "day, day^2")
    ui.keys("Ctrl+S")
    ui.give_path(tmp_path / "work.regapp")
    path.write_text("note,day,level\n" + "".join(f"n{day},2024-03-{day:02},{day**2}\n" for day in range(1, 25)))
    ui.keys("F5")
    assert (ui.fit.model.terms, ui.fit.n, ui.document.path.name) == ("day, day^2", 11, "work.regapp")
    assert ui.text("Range from") == "2024-03-10" and ui.document.has_own_work
    (kept,) = ui.window.series.fits.value
    # Days count from the first, which is now 1 March.
    assert kept.outcome.fit.predict(14.0) == pytest.approx(
        np.polyval(np.polyfit(np.arange(10, 21), np.arange(10, 21) ** 2, 1), 15)
    )
    path.write_text("day,height\n2024-03-01,1\n2024-03-02,3\n")
    ui.keys("F5")
    assert "level" in ui.dialog.text() and ui.fit.n == 11


def test_a_file_with_the_same_columns_keeps_the_analysis(ui, opened, wave, tmp_path):
    ui.pick("x column", "z")
    ui.type("Degree", "2")
    (tmp_path / "next.csv").write_text("z,level,t\n1,1,0\n2,4,0\n3,9,0\n5,25,0\n")
    ui.open(tmp_path / "next.csv")
    assert ui.fit.coefficients == pytest.approx([0, 0, 1], abs=1e-9)
