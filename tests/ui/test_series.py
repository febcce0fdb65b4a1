"""Groups, computed columns, rules on rows and test data, through the window."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from regapp.files.project_file import load_project
from regapp.scene.groups import PointStyle
from tests.driver import LEFT_BUTTON, pump

X = np.tile(np.arange(1.0, 9), 2)
IS_B = np.repeat([False, True], 8)
Y = np.where(IS_B, 10 + 2.1 * X, 1 + 2 * X) + np.random.default_rng(0).normal(0, 0.3, 16)


@pytest.fixture
def grouped(ui, tmp_path):
    rows = (f"{x},{y!r},{'b' if is_b else 'a'}" for x, y, is_b in zip(X, Y.tolist(), IS_B, strict=True))
    (tmp_path / "runs.csv").write_text("\n".join(["dose,rate,state", *rows]))
    ui.open(tmp_path / "runs.csv")
    assert "state" in ui.text("Note on the fit")
    ui.push("Fit Each Group")
    ui.type("Degree", "1")


def lines(ui):
    ui.settle()
    return {each.series.name: each.outcome.fit for each in ui.window.series.fits.value}


def shown(ui, style):
    return np.sort(np.concatenate([[], *(each.points.x for each in ui.canvas.layers.shown if each.style is style)]))


def test_each_group_gets_its_fit_and_a_drag_refits_only_its_own(ui, grouped):
    before = lines(ui)
    assert_allclose(before["b"].coefficients[::-1], np.polyfit(X[IS_B], Y[IS_B], 1))
    ui.keys("P")
    ui.drag((X[10], Y[10]), (X[10], Y[10] + 2))
    assert ui.document.project.active.name == "b"
    assert lines(ui)["a"] is before["a"] and lines(ui)["b"] is not before["b"]
    ui.click(4.5, 14)
    assert [fit.n for fit in lines(ui).values()] == [8, 9]


def test_sharing_a_slope_gives_the_test_of_the_textbook(ui, grouped):
    box = ui.find("Share dose")
    QTest.mouseClick(box, LEFT_BUTTON, pos=QPoint(9, box.height() // 2))
    joint = sm.OLS(Y, np.column_stack([~IS_B, IS_B, X])).fit()
    apart = sm.OLS(Y, np.column_stack([~IS_B, IS_B, X * ~IS_B, X * IS_B])).fit()
    assert_allclose([each.value for each in lines(ui)["b"].parameters.values()], joint.params[1:])
    assert ui.live.outcome.value.joint.comparison.p == pytest.approx(apart.compare_f_test(joint)[1])
    assert "dose" in ui.text("Notes")


def test_compare_hides_sorts_and_activates_series(ui, grouped):
    table = ui.tab("Compare").table
    header = table.horizontalHeader()
    for _ in range(2):
        QTest.mouseClick(header.viewport(), LEFT_BUTTON, pos=QPoint(header.sectionViewportPosition(1) + 20, 8))
    assert [row.cells[0].text for row in table.rows] == ["b", "a"]
    first = table.visualRect(table.model().index(0, 0))
    QTest.mouseClick(table.viewport(), LEFT_BUTTON, pos=first.center() + QPoint(first.width() // 3, 0))
    assert ui.fit.coefficients[0] == pytest.approx(10, abs=1)
    QTest.keyClick(table, Qt.Key.Key_Space)
    assert list(lines(ui)) == ["a"] and len(shown(ui, PointStyle.POINT)) == 8


def test_a_new_series_by_hand_is_saved_and_may_fail_alone(ui, tmp_path):
    for place in ((1, 1), (5, 2), (9, 4)):
        ui.click(*place)
    ui.keys("N")
    assert lines(ui)["Series 2"] is None and lines(ui)["Series 1"].n == 3
    ui.click(2, 8)
    ui.click(8, 6)
    ui.keys("Ctrl+S")
    ui.give_path(tmp_path / "two.regapp")
    project = load_project(tmp_path / "two.regapp")
    assert [len(project.rows_of(each).rows(project.sheet)) for each in project.series] == [3, 2]


def test_several_y_and_several_files_make_series(ui, opened, wave, tmp_path):
    t, level, _, z = opened
    ui.type("Degree", "1")
    QTest.mouseClick(ui.find("Several y"), LEFT_BUTTON)
    outputs = ui.find("Several y list")
    outputs.setCurrentRow(2)
    QTest.keyClick(outputs, Qt.Key.Key_Space)
    outputs.parent().close()
    assert_allclose(lines(ui)["z"].coefficients[::-1], np.polyfit(t, z, 1))
    ui.keys("Ctrl+Z")
    (tmp_path / "other.csv").write_text("level,t\n1,1\n3,2\n5,3\n")
    ui.open(wave, tmp_path / "other.csv")
    assert_allclose(lines(ui)["other.csv"].coefficients, [-1, 2])
    assert_allclose(lines(ui)["wave.csv"].coefficients[::-1], np.polyfit(t, level, 1))


def test_a_computed_column_follows_edits_and_carries_the_errors(ui, opened):
    t, level, sd, _ = opened
    ui.type("Degree", "1")
    ui.push("Errors and rows")
    ui.pick("Weights column", "sd")
    ui.pick("y column", "Expression")
    ui.type("Compute a Column", "log(levle)")
    assert "levle" in ui.text("Message")
    ui.type("Compute a Column", "log(level)")
    assert_allclose(ui.fit.coefficients[::-1], np.polyfit(t, np.log(level), 1, w=level / sd))
    ui.tab("Table").setCurrentIndex(ui.find("Table").model().index(0, 1))
    ui.find("Table").setFocus()
    QGuiApplication.clipboard().setText("9")
    ui.keys("Ctrl+V")
    level[0] = 9
    assert_allclose(ui.fit.coefficients[::-1], np.polyfit(t, np.log(level), 1, w=level / sd))


def test_a_log_axis_offers_to_fit_the_logs(ui, opened):
    t, level, *_ = opened
    ui.type("Degree", "1")
    ui.menu("Log y")
    ui.push("Fit the Logs")
    assert_allclose(ui.fit.coefficients[::-1], np.polyfit(t, np.log10(level), 1))


def test_the_range_has_handles_and_the_filter_leaves_rows_faint(ui, opened):
    t, level, _, z = opened
    ui.type("Degree", "1")
    ui.push("Errors and rows")
    ui.push("Fit range")
    ui.type("Range from", "2")
    ui.type("Range to", "8")
    middle = np.mean(ui.canvas.frame.y.range)
    ui.mouse("hover", ui.pixel(8, middle))
    ui.mouse("press", ui.pixel(8, middle))
    for x in (7.5, 7, 6):
        # pyqtgraph takes only so many moves a second.
        pump(30)
        ui.mouse("move", ui.pixel(x, middle))
    ui.mouse("release", ui.pixel(6, middle))
    assert ui.document.project.rules.x_range == pytest.approx((2, 6), abs=0.03)
    ui.type("Row filter", "zz > 1")
    assert "zz" in ui.text("Problem with the row filter")
    ui.type("Row filter", "z > 1")
    fitted = (t >= 2) & (t <= ui.document.project.rules.x_range[1]) & (z > 1)
    assert_allclose(ui.fit.coefficients[::-1], np.polyfit(t[fitted], level[fitted], 1))
    assert_allclose(shown(ui, PointStyle.OUTSIDE), t[~fitted])
    ui.keys("Ctrl+Z")
    ui.keys("Ctrl+Z")
    assert ui.document.project.rules.x_range == (2, 8)


@pytest.mark.parametrize("kind", ["A random", "The last", "The selected", "A second"])
def test_held_out_points_never_enter_the_fit_and_score_it(ui, opened, tmp_path, kind):
    t, level, *_ = opened
    ui.type("Degree", "3")
    ui.push("Errors and rows")
    if kind == "The selected":
        ui.drag((2, 2.8), (4, 7.3), Qt.KeyboardModifier.ShiftModifier)
    ui.pick("Hold out", kind)
    if kind == "A second":
        (tmp_path / "test.csv").write_text("level,t\n5,2.5\n6,7.25\n")
        ui.give_path(tmp_path / "test.csv")
        t, level = np.append(t, [2.5, 7.25]), np.append(level, [5, 6])
    is_test = np.isin(t, shown(ui, PointStyle.TEST))
    assert is_test.sum() == {"A second": 2, "The selected": 15}.get(kind, 12)

    def error(degree):
        return np.sqrt(
            np.mean((np.polynomial.Polynomial.fit(t[~is_test], level[~is_test], degree)(t) - level)[is_test] ** 2)
        )

    assert float(ui.text("Test RMSE")) == pytest.approx(error(3), rel=1e-3)
    ui.push("Auto")
    if kind != "A second":
        ui.push("Auto chooses by the test points")
    assert ui.fit.model.degree == np.argmin([error(degree) for degree in range(21)])


def test_columns_are_added_and_renamed(ui, tmp_path):
    (tmp_path / "x.txt").write_text("time\n1.5\n2\n4\n")
    ui.open(tmp_path / "x.txt")
    QGuiApplication.clipboard().setText("3\n4\n8\n")
    ui.menu("Add from Clipboard")
    header = ui.tab("Table").horizontalHeader()
    QTest.mouseDClick(
        header.viewport(), LEFT_BUTTON, pos=QPoint(header.sectionViewportPosition(header.count() - 1) + 30, 8)
    )
    ui.type("Rename Column", "height")
    ui.pick("y column", "height")
    ui.pick("x column", "time")
    ui.type("Degree", "1")
    assert_allclose(ui.fit.coefficients, [0, 2], atol=1e-12)
    QGuiApplication.clipboard().setText("3\n4\n")
    ui.menu("Add from Clipboard")
    assert "2 rows" in ui.dialog.text()


def test_a_column_of_errors_and_rows_with_no_x_are_offered(ui, tmp_path):
    rows = "1,2.1,0.1\n2,3.9,0.1\n3,6.2,0.2\n4,7.9,0.2\n,5,\n,7,\n"
    (tmp_path / "plate.csv").write_text("conc,signal,SD signal\n" + rows)
    ui.open(tmp_path / "plate.csv")
    ui.push("Read Them Off")
    assert ui.find("Values to read off").toPlainText().split() == ["5", "7"]
    ui.push("Use as Error Bars")
    assert ui.fit.statistics.chi2 is not None


def test_an_equation_is_not_offered_the_logs(ui, opened):
    ui.menu("Log y")
    assert "plain values" in ui.canvas.banner.text()
    ui.push("Equation")
    assert "plain values" not in ui.canvas.banner.text()


@pytest.mark.parametrize("condition", ["t > 2", "x > 2", "sd > 0"])
def test_a_filter_may_start_with_the_letter_of_a_shortcut(ui, opened, condition):
    ui.push("Errors and rows")
    ui.type("Row filter", condition)
    assert ui.document.project.rules.where == condition


def test_numbered_groups_go_by_their_column_and_parameters_have_units(ui, tmp_path):
    rows = (f"{1 + is_b},{x},{y!r}" for x, y, is_b in zip(X, Y.tolist(), IS_B, strict=True))
    (tmp_path / "runs.csv").write_text("\n".join(["Subject,time (h),level (mg/L)", *rows]))
    ui.open(tmp_path / "runs.csv")
    ui.push("Fit Each Group")
    ui.type("Degree", "1")
    assert ui.text("Points") == "8 points in Subject 1"
    pump(100)
    assert [key.wording for key in ui.find("Legend").legend.keys[:2]] == ["Subject 1", "Subject 2"]
    assert ui.text("Interval of intercept").endswith(" mg/L") and ui.text("Interval of time (h)").endswith(" mg/(L·h)")
