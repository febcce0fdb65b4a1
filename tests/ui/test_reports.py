import threading

import numpy as np
import openpyxl
import pytest

from regapp.data import notation
from regapp.ui import exporting


def report(ui, path):
    ui.menu("Report…")
    ui.give_path(path)
    return path.read_text(encoding="utf-8")


def test_a_report_has_the_fit_on_screen_and_is_written_off_the_gui_thread(ui, opened, wave, tmp_path, monkeypatch):
    threads, write = [], exporting.write_report
    monkeypatch.setattr(
        exporting, "write_report", lambda *each: (threads.append(threading.current_thread()), write(*each))
    )
    text = report(ui, tmp_path / "r.html")
    assert all(notation.plus_minus(each.value, each.se) in text for each in ui.fit.parameters.values())
    assert f"regapp fit {wave.name} " in text and str(wave.parent) not in text
    ui.menu("Report…")
    ui.give_path(tmp_path / "r")
    assert (tmp_path / "r.pdf").read_bytes().startswith(b"%PDF")
    assert len(threads) == 2 and threading.main_thread() not in threads


def test_a_clicked_point_makes_the_report_name_the_project(ui, opened, tmp_path):
    ui.click(2, 3.5)
    assert "had not been saved" in report(ui, tmp_path / "r.html")
    ui.keys("Ctrl+S")
    ui.give_path(tmp_path / "mine.regapp")
    text = report(ui, tmp_path / "s.html")
    assert "<pre>regapp fit mine.regapp</pre>" in text and "1 row added" in text and "had not been saved" not in text


def test_a_workbook_has_the_points_and_the_curve(ui, opened, tmp_path):
    ui.menu("Workbook…")
    ui.give_path(tmp_path / "w")
    x, y, fitted = np.array(
        [row[:3] for row in openpyxl.load_workbook(tmp_path / "w.xlsx", data_only=True)["Data"].values][1:]
    ).T
    assert (x, y, fitted) == tuple(map(pytest.approx, (opened[0], opened[1], ui.fit.predict(x))))
