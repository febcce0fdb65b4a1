import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.driver import LEFT_BUTTON, PLAIN, pump, wait_until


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
    assert ui.live.validation.loo_rmse[12] == pytest.approx(ui.fit.statistics.loo_rmse)
    ui.push("Local (LWR)")
    ui.click(2.0, plot.frame.y.high * 0.9, plot=plot)
    assert ui.fit.model.tau == pytest.approx(2, rel=0.01)


def test_descent_steps_plays_to_the_closed_form_and_says_when_it_is_not_there(ui, opened):
    t, level, *_ = opened
    exact = np.polyfit(t, level, 1)[::-1]
    ui.type("Degree", "1")
    tab = ui.tab("Descent")
    ui.push("Reset")
    ui.push("Step")
    assert "step 1 and has not converged" in ui.text("Note on the fit")
    assert "Not converged" in ui.text("Notes on the equation")
    assert_allclose(ui.live.shown.trace.goal, np.polyval(exact[::-1], ui.live.shown.trace.x))
    ui.click(4.0, 0.2, plot=tab.map)
    assert_allclose(ui.live.shown.outcome.at(0).coefficients, [4, 0.2])
    tab.map.setFocus()
    ui.keys("Right")
    intercept, slope = ui.live.shown.outcome.at(0).coefficients
    assert intercept > 4 and slope == pytest.approx(0.2)
    ui.type("Learning rate", "0.9")
    wait_until(lambda: ui.live.step is None)
    assert_allclose(ui.fit.coefficients, exact, rtol=1e-6)
    assert tab.corner.text().startswith("Converged")


def test_a_diverged_descent_names_the_stable_rate_and_is_not_exported(ui, opened, tmp_path):
    ui.type("Degree", "1")
    ui.tab("Descent")
    ui.type("Learning rate", "5")
    assert "largest stable rate is about 2" in ui.text("Note on the fit")
    ui.keys("Ctrl+E")
    ui.push("Save…")
    ui.give_path(tmp_path / "curve.csv")
    assert "diverged" in ui.dialog.text()
    assert not (tmp_path / "curve.csv").exists()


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
