import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from scipy.optimize import brentq

from tests.driver import LEFT_BUTTON, PLAIN, pump


def click_cell(table, line, column, modifiers=PLAIN):
    QTest.mouseClick(
        table.viewport(), LEFT_BUTTON, modifiers, table.visualRect(table.model().index(line, column)).center()
    )


def type_in_cell(ui, text):
    for character in text:
        QTest.keyClicks(QApplication.focusWidget(), character)
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Return)
    pump(5)
    ui.settle()


def test_residuals_share_the_x_axis(ui, opened):
    t, level, *_ = opened
    ui.type("Degree", "2")
    tab = ui.tab("Residuals")
    assert_allclose(tab.layers.shown[0].points.y, level - np.polyval(np.polyfit(t, level, 2), t))
    ui.drag((2, 3.2), (3, 3.2))
    assert tab.plot.frame.x == ui.canvas.frame.x
    ui.push("Normal Q-Q")
    assert tab.plot.frame.x.low == -tab.plot.frame.x.high


def test_a_click_on_validation_sets_the_value(ui, opened):
    plot = ui.tab("Validation").plot
    ui.click(12.2, plot.frame.y.high * 0.9, plot=plot)
    assert ui.fit.model.degree == 12 and not ui.find("Auto").isChecked()
    assert ui.live.validation.value.validation.loo_rmse[12] == pytest.approx(ui.fit.statistics.loo_rmse)
    ui.push("Local")
    ui.click(2.0, plot.frame.y.high * 0.9, plot=plot)
    assert ui.fit.model.tau == pytest.approx(2, rel=0.01)


def test_points_can_be_typed_into_an_empty_table(ui):
    table = ui.tab("Table")
    for line, column, text in ((0, 0, "100"), (0, 1, "2,5"), (1, 0, "300"), (1, 1, "6.5"), (1, 1, "six")):
        click_cell(table, line, column)
        type_in_cell(ui, text)
    assert_allclose(ui.fit.coefficients, [0.5, 0.02])
    assert ui.canvas.frame.x.low < 100 and ui.canvas.frame.x.high > 300
    assert table.model().rowCount() == 3


def test_tab_and_enter_fill_rows_as_in_a_spreadsheet(ui):
    table = ui.tab("Table")
    for text in ("1\t2", "3\t4", "5\t7", "6"):
        type_in_cell(ui, text)
    assert_array_equal(ui.points(), [[1, 3, 5], [2, 4, 7]])
    assert ui.text("Points") == "3 points (1 incomplete)"
    ui.keys("Ctrl+Tab")
    assert not table.hasFocus()


def test_the_table_edits_deletes_and_shares_its_selection(ui, opened):
    t, level, *_ = opened
    table = ui.tab("Table")
    click_cell(table, 1, 1)
    type_in_cell(ui, "7.25")
    assert ui.points()[1][1] == 7.25
    assert table.currentIndex().row() == 2 and ui.document.selection.tolist() == [2]
    ui.keys("X")
    assert ui.fit.n == 59
    ui.keys("Ctrl+Z")
    click_cell(table, 2, 0)
    click_cell(table, 4, 0, Qt.KeyboardModifier.ShiftModifier)
    assert_array_equal(ui.canvas.layers.shown[-1].points.x, t[2:5])
    ui.keys("Del")
    assert float(table.model().index(2, 0).data()) == t[5]
    ui.click(t[50], level[50])
    assert table.rowAt(0) <= 47 <= table.rowAt(table.viewport().height() - 2)
    assert table.model().index(47, 0).data(Qt.ItemDataRole.BackgroundRole)
    ui.keys("Ctrl+Z")
    ui.keys("Ctrl+Z")
    assert_array_equal(ui.points(), (t, level))


def cells(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


def copied(ui):
    ui.push("Copy")
    return [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]


def test_pasting_in_the_table_goes_to_the_cursor(ui, opened):
    table = ui.tab("Table")
    click_cell(table, 59, 0)
    QGuiApplication.clipboard().setText("9\t1,5\n10\t2\n")
    ui.keys("Ctrl+V")
    assert_array_equal(np.array(ui.points())[:, -2:], [[9, 10], [1.5, 2]])
    ui.keys("Ctrl+Z")
    assert ui.fit.n == 60
    ui.keys("Escape")
    assert not table.hasFocus()


def test_kept_fits_follow_the_points_and_the_best_is_marked(ui, opened):
    ui.type("Degree", "1")
    table = ui.tab("Compare").table
    for _ in range(2):
        ui.push("Keep Fit")
    assert [row[0] for row in cells(table)] == ["Polynomial, degree 1"]
    ui.type("Degree", "5")
    ui.click(2, 3.5)
    x, y = ui.points()
    influence = sm.OLS(y, sm.add_constant(x)).fit().get_influence()
    present, kept = cells(table)
    assert "best" in present[0] and present[1] == ui.text("LOO RMSE")
    assert float(kept[1]) == pytest.approx(np.sqrt(np.mean(influence.resid_press**2)), rel=1e-3)
    assert [each.label for each in ui.canvas.picture().curves if each.kept] == ["Polynomial, degree 1"]
    ui.push("Use")
    assert ui.fit.model.degree == 1
    ui.push("Remove")
    assert not ui.document.project.kept


def test_a_list_is_read_off_with_intervals_and_flags(ui, tmp_path):
    x = np.repeat(np.arange(1.0, 7), 2)
    y = 2 + 3 * x + np.random.default_rng(0).normal(0, 0.3, 12)
    rows = [f"std,{a},{b}" for a, b in zip(x, y, strict=True)] + ["A,,10", "B,,15.5", "C,,60"]
    (tmp_path / "plate.csv").write_text("\n".join(["well,conc,signal", *rows]))
    ui.open(tmp_path / "plate.csv")
    ui.type("Degree", "1")
    ui.tab("Read off")
    ui.pick("Take the values from", "Rows with no conc")
    headings, *answers = copied(ui)
    assert headings == ["sample", "signal", "conc", "low95", "high95", "flag"]
    line = sm.OLS(y, sm.add_constant(x)).fit()

    def miss(at, edge, signal):
        return line.get_prediction([[1, at]]).conf_int(obs=True)[0, edge] - signal

    for answer, signal in zip(answers, (10, 15.5), strict=False):
        expected = [
            (signal - line.params[0]) / line.params[1],
            *(brentq(miss, 1, 6, (edge, signal)) for edge in (1, 0)),
        ]
        assert_allclose(np.array(answer[2:5], float), expected, rtol=1e-6)
    assert (answers[2][0], answers[2][-1]) == ("C", "above the standards")


def test_area_extrema_and_slope_are_read_off(ui, opened):
    t, level, *_ = opened
    curve = np.polynomial.Polynomial.fit(t, level, 5)
    ui.type("Degree", "5")
    ui.tab("Read off")
    ui.pick("What to read off", "Area")
    ui.type("Area from", "2")
    assert float(copied(ui)[1][2]) == pytest.approx(curve.integ()(9) - curve.integ()(2))
    ui.pick("What to read off", "Minima")
    turns = [root.real for root in curve.deriv().roots() if not root.imag and 1 < root.real < 9]
    assert_allclose([float(row[1]) for row in copied(ui)[1:]], turns, rtol=1e-5)
    ui.pick("What to read off", "Slope")
    x, slope = np.array(copied(ui)[1:], float).T[:2]
    assert_allclose(slope, curve.deriv()(x), atol=1e-6)
    assert ui.find("Slope").frame.x.range == ui.canvas.frame.x.range
