import csv

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel

from tests.reference import exact_lwr


def read(path):
    return np.genfromtxt(path, delimiter=",", skip_header=1).T


def test_the_exported_curve_is_the_fit_at_full_precision(ui, opened, tmp_path):
    t, level, *_ = opened
    ui.push("Local")
    ui.type("τ", "0.4")
    ui.keys("Ctrl+E")
    ui.type("Points", "9", enter=False)
    ui.push("Save…")
    ui.give_path(tmp_path / "curve")
    x, y, *_ = read(tmp_path / "curve.csv")
    assert_array_equal(x, np.arange(1, 10))
    assert_allclose(y, [exact_lwr(t, level, each, 0.4) for each in x], rtol=1e-10)


def test_the_bands_and_the_slope_can_be_left_out(ui, opened, tmp_path):
    ui.keys("Ctrl+E")
    for choice in ("At the data's own x, with residuals", "Confidence and prediction bands", "Slope", "Save…"):
        ui.push(choice)
    ui.give_path(tmp_path / "curve.csv")
    header, *lines = (tmp_path / "curve.csv").read_text().splitlines()
    assert header.split(",")[1:] == ["fit", ui.document.project.y_column.title, "residual", "status"]
    x, fit, y, residual = np.array([line.split(",")[:4] for line in lines], float).T
    assert_allclose(fit, ui.fit.predict(x))
    assert_allclose(residual, y - fit)


def test_an_export_asked_for_mid_fit_has_the_new_settings(ui, opened, tmp_path):
    t, level, *_ = opened
    ui.slide("Degree", "press", 0.1)
    ui.slide("Degree", "release", 0.1)
    ui.patient = False
    ui.keys("Ctrl+E")
    ui.patient = True
    ui.push("At the data's own x, with residuals")
    ui.push("Save…")
    ui.give_path(tmp_path / "curve.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "curve.xlsx").active.values)
    assert_allclose(
        [row[rows[0].index("residual")] for row in rows[1:]], level - np.polyval(np.polyfit(t, level, 2), t)
    )


def test_hourly_values_of_a_dated_file_fall_on_the_hour(ui, tmp_path):
    times = np.datetime64("2024-03-01T00:07:11") + np.arange(200) * np.timedelta64(97, "s")
    (tmp_path / "log.csv").write_text("time,v\n" + "".join(f"{at},{k / 7}\n" for k, at in enumerate(times)))
    ui.open(tmp_path / "log.csv")
    ui.keys("Ctrl+E")
    ui.type("Step", "1 h", enter=False)
    ui.push("Decimal comma")
    ui.push("Copy")
    rows = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()[1:]]
    assert [row[0] for row in rows] == [f"2024-03-01 0{hour}:00:00" for hour in range(1, 6)]
    assert "," in rows[0][1]
    assert float(rows[0][1].replace(",", ".")) == pytest.approx((3600 - 431) / 97 / 7)


def test_a_bad_grid_keeps_the_dialog_open(ui, opened):
    ui.keys("Ctrl+E")
    ui.type("Points", "1e12", enter=False)
    ui.push("Copy")
    assert "10,000,000" in ui.text("Message")


def test_points_export_with_their_marks_but_never_over_their_file(ui, opened, wave, tmp_path):
    before = wave.read_bytes()
    ui.click(2, 3.5)
    ui.menu("Points…")
    ui.give_path(tmp_path / "points.csv")
    assert list(csv.reader((tmp_path / "points.csv").read_text().splitlines()))[-1] == ["2.0", "3.5", "added"]
    assert_array_equal(read(tmp_path / "points.csv")[:2, :60], opened[:2])
    ui.menu("Points…")
    ui.give_path(wave.with_suffix(""))
    ui.push("Replace")
    assert "the data comes from" in ui.dialog.text()
    assert wave.read_bytes() == before


def test_the_copied_python_gives_the_curve(ui, opened):
    ui.push("Formula…")
    assert "Largest difference" in ui.text("Message")
    ui.push("Copy")
    module = {}
    exec(QGuiApplication.clipboard().text(), module)
    assert_allclose(module["f"](opened[0]), ui.fit.predict(opened[0]), atol=4e-9)


def test_names_are_never_markup(ui, tmp_path):
    (tmp_path / "odd.csv").write_text("<b>t</b>,<i>&amp;\n1.5,2\n2,3\n3,7\n4,8\n")
    ui.open(tmp_path / "odd.csv")
    ui.type("Degree", "2")
    ui.mouse("hover", ui.pixel(2.5, 5))
    showing = [each for each in ui.window.findChildren(QLabel) if "<b>t" in each.text()]
    assert len(showing) >= 2 and all(each.textFormat().name == "PlainText" for each in showing)


def test_an_unwritable_place_gives_a_message(ui, opened, tmp_path):
    (tmp_path / "gone").mkdir()
    ui.menu("Points…")
    ui.dialog.fileSelected.connect(lambda _: (tmp_path / "gone").rmdir())
    ui.give_path(tmp_path / "gone" / "points.csv")
    assert "Cannot write" in ui.dialog.text()
