import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QComboBox, QLabel, QLineEdit, QScrollBar
from scipy.signal import lfilter

from regapp import Dataset, LocalRegression, Polynomial
from regapp.files.examples import examples
from regapp.scene.groups import PointStyle
from regapp.ui.theme import DARK, colours
from tests.driver import Driver, wait_until
from tests.reference import exact_lwr


def number(text):
    return float(text.replace("−", "-"))


def copied_parameters(ui):
    ui.push("Copy")
    return np.array(QGuiApplication.clipboard().text().splitlines()[1].split("\t")[1:17], float).reshape(4, 4)


def test_auto_is_on_for_a_file_until_the_slider_moves(ui, opened):
    t, level, *_ = opened
    assert ui.find("Auto").isChecked()
    assert ui.fit.model.degree == Polynomial().fit(Dataset(t, level)).model.degree == int(ui.text("Degree"))
    ui.slide("Degree", "press", 0.5)
    ui.slide("Degree", "move", 0.1)
    assert ui.fit.model.degree == 2
    ui.slide("Degree", "release", 0.1)
    assert not ui.find("Auto").isChecked()
    ui.push("Local")
    assert ui.fit.model.tau == LocalRegression().fit(Dataset(t, level)).model.tau
    ui.push("Polynomial")
    assert ui.fit.model.degree == 2


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_the_tau_slider_follows_the_scale_of_the_data(ui, tmp_path, scale):
    x = np.linspace(1, 2, 40) * scale
    np.savetxt(tmp_path / "scaled.csv", np.column_stack([x, np.sin(9 * x / scale)]), "%.17g", ",")
    ui.open(tmp_path / "scaled.csv")
    ui.push("Local")
    taus = []
    for share in (0, 0.5, 1):
        ui.slide("τ", "press", share)
        ui.slide("τ", "release", share)
        taus.append(ui.fit.model.tau)
        assert taus[-1] == number(ui.text("τ"))
    assert taus[0] < scale / 40 and taus[2] > scale
    assert taus[1] == pytest.approx(np.sqrt(taus[0] * taus[2]), rel=0.1)


@pytest.mark.parametrize("typed", ["21", "-1", "2.5", "nan", "many", ""])
def test_a_bad_degree_is_refused_and_the_old_one_stays(ui, opened, typed):
    ui.type("Degree", "3")
    ui.type("Degree", typed)
    assert (ui.fit.model.degree, ui.text("Degree")) == (3, "3")


def test_weights_and_the_copied_coefficients_match_statsmodels(ui, opened):
    t, level, sd, _ = opened
    ui.type("Degree", "3")
    for heading in ("More statistics", "Errors and rows", "Bands and axes"):
        ui.push(heading)
    ui.pick("Weights column", "sd")
    ui.type("Level", "90")
    ui.tab("Compare")
    expected = sm.WLS(level, np.vander(t, 4, increasing=True), 1 / sd**2).fit()
    known_errors = np.sqrt(np.diag(expected.normalized_cov_params))
    ui.push("Outliers, noise and scaling")
    ui.pick("Noise", "Plain")
    assert_allclose(copied_parameters(ui)[:, 1], known_errors)
    assert number(ui.text("χ²")) == pytest.approx(expected.ssr, rel=1e-3)
    ui.pick("Kind of weights", "relative")
    expected = sm.WLS(level, np.vander(t, 4, increasing=True), sd).fit()
    assert_allclose(
        copied_parameters(ui), np.column_stack([expected.params, expected.bse, expected.conf_int(0.1)]), rtol=1e-8
    )
    assert number(ui.text("AIC")) == pytest.approx(expected.aic, rel=1e-3)
    ui.push("Through the origin")
    assert ui.fit.predict(0.0) == 0
    assert any(each.text() == "R² uncentred" for each in ui.controls(QLabel))
    ui.push("Ridge")
    assert ui.fit.statistics.effective_df < 3


def test_robust_marks_the_points_that_it_plays_down(ui):
    ui.menu("Outliers")
    ui.push("Outliers, noise and scaling")
    ui.push("Robust: play down outliers")
    assert ui.fit.coefficients[1] == pytest.approx(0.8, abs=0.06)
    marked = next(layer.points for layer in ui.canvas.layers.shown if layer.style is PointStyle.PLAYED_DOWN)
    x, y = ui.points()
    assert set(x[2 + 0.8 * x - y > 2]) <= set(marked.x)
    assert f"{len(marked.x)} played down" in ui.text("Points")


def test_model_changes_are_undo_steps_and_a_drag_is_one(ui, opened):
    ui.type("Degree", "1")
    ui.slide("Degree", "press", 0.5)
    for share in (0.4, 0.3, 0.2):
        ui.slide("Degree", "move", share)
    ui.slide("Degree", "release", 0.2)
    ui.push("Basis")
    ui.pick("Basis functions", "My own terms")
    ui.find("Terms").setFocus()
    ui.type("Terms", "t, sin(t)", enter=False)
    ui.keys("Ctrl+Z")
    assert (ui.fit.model.terms, ui.fit.n) == ("x", 60)
    for _ in range(2):
        ui.keys("Ctrl+Z")
    assert ui.fit.model.degree == 4
    ui.keys("Ctrl+Z")
    assert ui.fit.model.degree == 1


def test_correlated_noise_is_said_and_one_click_gives_the_textbook(ui, tmp_path):
    x, noise = np.arange(2000.0), lfilter([1], [1, -0.85], np.random.default_rng(0).normal(size=2000))
    np.savetxt(tmp_path / "log.csv", np.column_stack([x, 0.01 * x + noise]), "%.17g", ",")
    ui.open(tmp_path / "log.csv")
    ui.type("Degree", "1")
    textbook = sm.OLS(0.01 * x + noise, sm.add_constant(x)).fit().bse
    assert "correlated" in ui.text("Notes") and ui.fit.standard_errors[1] > 2 * textbook[1]
    ui.push("Use the Textbook's Errors")
    assert_allclose(ui.fit.standard_errors, textbook)


def test_terms_are_checked_as_they_are_typed(ui, opened):
    t, level, *_ = opened
    ui.push("Basis")
    ui.pick("Basis functions", "My own terms")
    ui.type("Terms", "t, log(t - 3)", enter=False)
    assert ui.fit is None and "log(t - 3)" in ui.text("Problem with the terms")
    assert "log" not in ui.canvas.banner.text() and ui.canvas.picture().trace is not None
    ui.type("Terms", "sin(t)", enter=False)
    assert_allclose(ui.fit.coefficients[::-1], np.polyfit(np.sin(t), level, 1))


@pytest.mark.parametrize("kind", ["Gaussian", "Sigmoids", "Fourier", "Cubic"])
def test_the_drawn_basis_functions_add_up_to_the_curve(ui, opened, kind):
    ui.push("Basis")
    ui.pick("Basis functions", kind)
    ui.type("Size", "4")
    ui.push("Draw each")
    trace, intercept = ui.live.curve.value.trace, ui.fit.coefficients[0]
    assert_allclose(intercept + (np.array(list(trace.components.values())) - intercept).sum(axis=0), trace.y, atol=1e-8)


def test_several_inputs_in_each_picture(ui, opened):
    t, level, _, z = opened
    QTest.mouseClick(ui.find("Several x"), Qt.MouseButton.LeftButton)
    inputs = ui.find("Several x list")
    inputs.setCurrentRow(2)
    QTest.keyClick(inputs, Qt.Key.Key_Space)
    line = inputs.visualItemRect(inputs.item(1))
    for place, count in ((line.center(), 3), (QPoint(10, line.center().y()), 2)):
        QTest.mouseClick(inputs.viewport(), Qt.MouseButton.LeftButton, pos=place)
        ui.settle()
        assert len(ui.document.project.roles.inputs) == count
    inputs.parent().close()
    ui.type("Degree", "1")
    theta = np.linalg.lstsq(np.column_stack([np.ones(60), t, z]), level)[0]
    assert_allclose(ui.fit.coefficients, theta)
    ui.type("z at", "3")
    trace = ui.live.curve.value.trace
    assert_allclose(trace.y, theta[0] + theta[1] * trace.x + theta[2] * 3)
    assert_allclose(ui.canvas.layers.shown[0].points.y, level + theta[2] * (3 - z))
    ui.pick("Picture", "Predicted")
    assert_allclose(ui.canvas.layers.shown[0].points.x, theta @ [np.ones(60), t, z])
    ui.pick("Picture", "Surface")
    for contour in ui.live.curve.value.surface.contours:
        assert_allclose(theta[0] + theta[1] * contour.x + theta[2] * contour.y, number(contour.label))
    assert ui.live.curve.value.surface.contours
    ui.push("Local")
    assert "standardised" in ui.text("Equation")


def test_choosing_columns_renames_the_axes_and_can_be_undone(ui, opened):
    t, level, _, z = opened
    ui.push("Local")
    ui.type("τ", "0.7")
    ui.pick("x column", "z")
    assert_allclose(ui.points()[0], np.sort(z))
    assert "z" in str(ui.canvas.axes[0].title)
    ui.keys("Ctrl+Z")
    assert ui.fit.predict(4.0) == pytest.approx(exact_lwr(t, level, 4.0, 0.7))


@pytest.mark.parametrize("example", examples(), ids=lambda example: example.title)
def test_each_example_opens_with_a_fit(ui, example):
    ui.menu(example.title)
    project = example.project()
    assert ui.fit.n == len(project.rows_of(project.active).rows(project.sheet))
    assert example.title in ui.window.windowTitle() and "regapp" in ui.window.windowTitle()


def test_every_control_has_a_name_and_the_window_fits_a_small_screen(ui, opened):
    for section in ui.window.sidebar.sections:
        section.set_open(True)
    for title in ("Validation", "Compare", "Read off", "Table"):
        ui.tab(title)
    controls = [
        each
        for kind in (QAbstractButton, QAbstractSlider, QComboBox, QLineEdit)
        for each in ui.window.findChildren(kind)
    ]
    own = [
        each for each in controls if not isinstance(each, QScrollBar) and each.focusPolicy() != Qt.FocusPolicy.NoFocus
    ]
    assert len(own) > 40
    assert [each for each in own if not each.accessibleName()] == []
    smallest = ui.window.minimumSizeHint()
    assert smallest.width() <= 910 and smallest.height() <= 480


def test_layout_and_theme_are_remembered(ui, qapp):
    ui.push("More statistics")
    ui.menu("Dark")
    assert colours() is DARK
    ui.window.close()
    again = Driver()
    assert [each.heading.text() for each in again.window.sidebar.sections if each.is_open] == ["More statistics"]
    assert next(each for each in again.window.findChildren(QAction) if each.text() == "&Dark").isChecked()
    ui.window = again.window


def test_an_idle_window_runs_no_timer(ui, opened):
    ui.click(2, 3.5)
    wait_until(lambda: not any(timer.isActive() for timer in ui.window.findChildren(QTimer)), 10)
    assert ui.window.tasks.is_idle


def test_shortcuts_work_again_once_a_number_is_entered(ui, opened):
    ui.push("Local")
    ui.type("τ", "0.5")
    ui.keys("L")
    assert ui.text("τ") == "0.5" and not ui.document.project.view.lens
    ui.type("τ", "auto")
    assert ui.find("Auto").isChecked()


def test_a_word_typed_into_a_narrow_field_sets_off_no_shortcut(ui, opened):
    ui.type("Degree", "2")
    ui.type("Degree", "auto")
    assert ui.document.project.model.is_auto
    ui.keys("Ctrl+Z")
    assert ui.document.project.model.degree == 2
    # N would start a new series.
    ui.type("Degree", "nine", enter=False)
    assert ui.text("Degree") == "nine" and len(ui.document.project.series) == 1
