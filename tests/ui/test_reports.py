import base64
import re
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


def test_auto_goes_by_a_second_file_and_its_error_is_then_no_test(ui, opened, tmp_path):
    t = np.linspace(1.1, 8.9, 40)
    level = 5 + np.sin(t)
    np.savetxt(tmp_path / "valid.csv", np.column_stack([t, level]), delimiter=",", header="t,level", comments="")
    ui.push("Local")
    by_itself = ui.fit.model.tau
    ui.push("Errors and rows")
    ui.pick("Hold out", "A second file")
    ui.give_path(tmp_path / "valid.csv")
    fit = ui.fit
    errors = [
        np.linalg.norm(level - fit.model.with_tuning(fit.model.tau * by).fit(fit.data).predict(t))
        for by in (0.8, 1, 1.25)
    ]
    assert np.argmin(errors) == 1 and "no longer an independent test" in ui.text("Notes")
    text = report(ui, tmp_path / "r.html")
    assert "Validation RMSE" in text and "Test RMSE" not in text and "tuned on the rows of valid.csv" in text
    assert "--test valid.csv" in text and "--auto-by-test" in text
    ui.push("Auto chooses by the test points")
    assert ui.fit.model.tau == by_itself and not ui.live.summary.value.notes
    assert "Test RMSE" in report(ui, tmp_path / "s.html")


def test_unknowns_in_the_file_are_one_click_away_flagged_and_drawn(ui, tmp_path):
    standards = "".join(f"S,{dose},{10 - dose + 0.05 * (-1) ** dose}\n" for dose in range(1, 9))
    (tmp_path / "plate.csv").write_text(f"well,dose,signal\n{standards}A,,5.5\nB,,12\nC,,0.5\n")
    ui.open(tmp_path / "plate.csv")
    ui.type("Degree", "1")
    table = ui.tab("Read off").table
    ui.push("Take the 3 Rows with No x")
    flags = ["", "above the standards, so x is below them", "below the standards, so x is above them"]
    assert [row.cells[-1].text for row in table.rows] == flags
    figure = re.search(r'base64,([^"]*)', report(ui, tmp_path / "r.html"))[1]
    assert "Read off the curve" in base64.b64decode(figure).decode()
