"""The window's questions about how to read a file."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest


@pytest.fixture
def report(tmp_path):
    path = tmp_path / "report.txt"
    path.write_text("[Detector]\nt,Signal\n0,15\n1,90\n2,21\n3,14\n\n[Oven]\nt,Heat\n0,35\n1,36\n2,38\n")
    return path


def test_a_table_is_picked_from_a_list_with_previews(ui, report):
    ui.open(report)
    dialog = ui.dialog
    assert dialog.preview.item(1, 1).text() == "90"
    second = dialog.tables.visualItemRect(dialog.tables.item(1)).center()
    QTest.mouseClick(dialog.tables.viewport(), Qt.MouseButton.LeftButton, pos=second)
    assert (dialog.preview.horizontalHeaderItem(1).text(), dialog.preview.item(1, 1).text()) == ("Heat", "36")
    ui.push("Open")
    assert ui.points()[1].tolist() == [35, 36, 38]


def test_a_likely_code_is_asked_about(ui, tmp_path):
    (path := tmp_path / "wind.csv").write_text("day,wind\n1,12.5\n2,-999\n3,14\n5,9.5\n")
    ui.open(path)
    ui.push("A missing value")
    assert ui.points()[1].tolist() == [12.5, 14, 9.5]
