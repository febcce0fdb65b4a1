import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtWidgets import QApplication

from regapp.data.sheet import Roles
from regapp.files.examples import examples
from regapp.fitting.linear.polynomial import Polynomial
from regapp.progress import checkpoint
from regapp.project.columns import with_name
from regapp.project.series import Series
from regapp.scene.cloud import Density
from regapp.scene.groups import PointStyle
from regapp.ui.dialogs.messages import tell
from regapp.ui.plot.looks import symbol_for
from regapp.ui.theme import LIGHT, colours
from tests.driver import RIGHT_BUTTON, pump, wait_until
from tests.reference import exact_lwr

CLICKS = [(1, 2), (3, 5), (5, 4), (7, 8), (9, 7)]


@pytest.fixture
def clicked(ui):
    for place in CLICKS:
        ui.click(*place)


def colour_at(ui, x, y):
    pump(20)
    return ui.canvas.viewport().grab().toImage().pixelColor(ui.pixel(x, y).toPoint()).name()


def test_clicks_add_points_under_the_cursor_and_the_line_is_their_fit(ui):
    frame = ui.canvas.frame
    for place in CLICKS:
        ui.click(*place)
    x, y = ui.points()
    assert_allclose(np.column_stack([x, y]), CLICKS, atol=0.02)
    slope, intercept = np.polyfit(x, y, 1)
    assert_allclose(ui.fit.coefficients, [intercept, slope])
    assert ui.canvas.frame == frame
    assert colour_at(ui, 3, 5) == colours().point
    # Antialiasing blends a thin line's pixels, so the one nearest to its colour in a short column is taken.
    image, at = ui.canvas.viewport().grab().toImage(), ui.pixel(4, intercept + 4 * slope).toPoint()
    column = np.array([image.pixelColor(at.x(), at.y() + step).getRgb() for step in range(-2, 3)])
    assert np.abs(column - QColor(colours().curve).getRgb()).max(axis=1).min() < 60
    assert float(ui.text("R²")) == pytest.approx(np.corrcoef(x, y)[0, 1] ** 2, abs=1e-4)
    assert ui.text("n") == "5"


def test_the_curve_follows_a_drag_before_it_ends_and_one_undo_takes_it_back(ui, clicked):
    before = ui.points()
    ui.drag((5, 4), (6, 9), release=False)
    x, y = ui.points()
    assert_allclose((x[2], y[2]), (6, 9), atol=0.03)
    assert_allclose(ui.fit.coefficients[::-1], np.polyfit(x, y, 1))
    ui.mouse("release", ui.pixel(6, 9))
    ui.keys("Ctrl+Z")
    assert_array_equal(ui.points(), before)
    for redo in ("Ctrl+Shift+Z", "Ctrl+Y"):
        ui.keys(redo)
        assert_array_equal(ui.points(), (x, y))
        ui.keys("Ctrl+Z")


def test_escape_cancels_a_drag(ui, clicked):
    before = ui.points()
    ui.drag((5, 4), (6, 9), release=False)
    ui.keys("Escape")
    ui.mouse("move", ui.pixel(2, 2))
    ui.mouse("release", ui.pixel(2, 2))
    assert_array_equal(ui.points(), before)


def test_right_click_removes_and_clear_can_be_undone(ui, clicked):
    ui.click(3, 5, RIGHT_BUTTON)
    ui.click(2, 9, RIGHT_BUTTON)
    assert_allclose(ui.points()[0], [1, 5, 7, 9], atol=0.02)
    ui.push("Clear")
    assert ui.fit is None
    ui.keys("Ctrl+Z")
    assert ui.fit.n == 4


def test_dragging_empty_canvas_pans_and_the_wheel_zooms_about_the_cursor(ui, clicked):
    ui.drag((2, 8), (4, 7))
    assert_allclose([ui.canvas.frame.x.range, ui.canvas.frame.y.range], [(-2, 8), (1, 11)])
    anchor = ui.pixel(5, 4)
    ui.wheel(anchor, 15)
    assert (ui.pixel(5, 4) - anchor).manhattanLength() < 1e-6
    assert ui.fit.n == 5
    sampled = ui.live.curve.value.trace.x
    assert np.ptp(sampled) < 1 and len(sampled) > 200
    ui.keys("F")
    low, high = ui.canvas.frame.x.range
    assert 0 < low < 1 and 9 < high < 10


def test_too_few_points_give_the_highest_degree_that_works_and_say_so(ui, clicked):
    ui.type("Degree", "9")
    assert ui.fit.model.degree == 4
    assert "Showing degree 4" in ui.text("Note on the fit")
    assert "left out" in ui.find("LOO RMSE").toolTip()
    assert ui.text("LOO RMSE") == "—"


def test_the_curve_is_dashed_beyond_the_data(ui, clicked):
    trace = ui.live.curve.value.trace
    assert not trace.supported[(trace.x < 0.97) | (trace.x > 9.03)].any()
    assert trace.supported[(trace.x > 1.03) & (trace.x < 8.97)].all()


def test_edits_on_a_file_look_different_are_counted_and_revert(ui, opened):
    t, level, *_ = opened
    ui.click(2, 3.5)
    ui.drag((t[30], level[30]), (t[30], 6.5))
    ui.click(t[0], level[0], RIGHT_BUTTON)
    assert ui.text("Points") == "60 points (1 added, 1 moved, 1 removed)"
    assert colour_at(ui, 2, 3.5) == colours().edited
    ui.menu("Revert")
    assert_array_equal(ui.points(), (t, level))
    assert ui.text("Points") == "60 points"


def test_a_rectangle_selects_points_to_exclude_include_or_delete(ui, clicked):
    ui.keys("R")
    ui.drag((2, 3), (6, 6))
    ui.keys("X")
    assert_allclose(ui.points()[0], [1, 7, 9], atol=0.02)
    assert [len(layer.points.x) for layer in ui.canvas.layers.shown if layer.style is PointStyle.EXCLUDED] == [2]
    ui.keys("Ctrl+A")
    ui.keys("I")
    assert ui.fit.n == 5
    ui.keys("P")
    ui.drag((6, 9), (9.5, 6), Qt.KeyboardModifier.ShiftModifier)
    ui.keys("Del")
    assert_allclose(ui.points()[0], [1, 3, 5], atol=0.02)


def test_a_spray_is_one_step(ui):
    ui.keys("S")
    ui.drag((2, 2), (8, 8))
    assert ui.fit.n >= 12
    assert ui.fit.coefficients[1] == pytest.approx(1, abs=0.3)
    ui.keys("Ctrl+Z")
    assert ui.fit is None


def test_log_axes_change_the_view_only_and_clicks_stay_right(ui, opened):
    before = ui.fit.coefficients
    ui.menu("Log x")
    ui.menu("Log y")
    assert_array_equal(ui.fit.coefficients, before)
    assert ui.pixel(4, 5).x() - ui.pixel(2, 5).x() == pytest.approx(ui.pixel(8, 5).x() - ui.pixel(4, 5).x())
    ui.click(1.5, 3.5)
    sheet = ui.document.project.sheet
    assert_allclose([sheet.values(0)[-1], sheet.values(1)[-1]], [1.5, 3.5], atol=0.01)


def test_the_lens_shows_the_local_fit_under_the_cursor(ui, opened):
    t, level, *_ = opened
    ui.push("Local")
    ui.type("τ", "0.5")
    ui.mouse("hover", ui.pixel(4, 6))
    assert "t = 4 " in ui.text("Read-out")
    lens, weights = ui.canvas.hover.point.lens, np.exp(-((t - 4) ** 2) / 0.5)
    assert_allclose(lens.theta[::-1], np.polyfit(t - 4, level, 1, w=np.sqrt(weights)))
    assert lens.points == pytest.approx(weights.sum() ** 2 / np.sum(weights**2))
    assert colour_at(ui, t[-1], level[-1]) != colours().point
    ui.push("Lens")
    assert ui.canvas.hover.point.lens is None
    assert ui.canvas.hover.point.band.y == pytest.approx(exact_lwr(t, level, 4.0, 0.5))


def test_a_lone_outlier_in_a_large_cloud_shows_and_can_be_grabbed(ui, tmp_path):
    random = np.random.default_rng(0)
    x, y = random.uniform(0, 10, 60_000), random.normal(0, 1, 60_000)
    x[777], y[777] = 5, 30
    np.savetxt(tmp_path / "cloud.csv", np.column_stack([x, y]), "%.17g", ",")
    ui.open(tmp_path / "cloud.csv")
    ui.keys("P")
    assert isinstance(ui.canvas.layers.shown[0].points, Density)
    blank = {colours().paper, colours().grid}
    assert colour_at(ui, 5, 30) not in blank
    ui.drag((5, 30), (7, 20))
    sheet = ui.document.project.sheet
    x[777], y[777] = sheet.values(0)[777], sheet.values(1)[777]
    assert_allclose((x[777], y[777]), (7, 20), atol=0.1)
    assert_allclose(ui.fit.predict([3.0]), np.polyval(np.polyfit(x, y, ui.fit.model.degree), 3))
    assert colour_at(ui, 5, 30) in blank


def test_a_slow_fit_leaves_the_window_live_greys_old_figures_and_does_not_hold_up_closing(ui, opened, monkeypatch):
    entered = threading.Event()

    def endless(*_):
        entered.set()
        while True:
            checkpoint()
            threading.Event().wait(0.001)

    monkeypatch.setattr(Polynomial, "_fit", endless)
    ui.slide("Degree", "press", 0.9)
    wait_until(entered.is_set)
    wait_until(lambda: not ui.find("R²").isEnabled())
    before = ui.canvas.frame
    ui.wheel(QPointF(300, 200), 1)
    assert ui.canvas.frame != before
    wait_until(lambda: ui.window.status.progress.isVisible())


def test_a_wave_finer_than_the_pixels_is_drawn_at_its_full_height_everywhere(ui, tmp_path):
    x = np.arange(20_000.0)
    np.savetxt(tmp_path / "hum.csv", np.column_stack([x, np.sin(x / 4)]), "%.17g", ",")
    ui.open(tmp_path / "hum.csv")
    ui.push("Local")
    ui.type("τ", "1")
    trace = ui.live.curve.value.trace
    for start in range(0, 20_000, 100):
        heights = trace.y[(trace.x >= start) & (trace.x < start + 100)]
        assert heights.min() < -0.9 and heights.max() > 0.9


def test_a_stray_click_on_an_opened_file_adds_nothing(ui, wave):
    ui.open(wave)
    ui.click(2, 3.5)
    assert ui.fit.n == 60 and ui.find("Select").isChecked()
    for start in ("Overfitting", "Clear"):
        ui.menu(start)
        assert ui.find("Point").isChecked()


@pytest.mark.parametrize("tool", ["P", "S"])
def test_a_dialog_in_the_middle_of_a_drag_ends_it(ui, clicked, tool):
    ui.keys(tool)
    ui.drag((5, 4), (6, 9), release=False)
    tell(ui.window, "Something happened.")
    ui.push("OK")
    before = ui.points()
    ui.mouse("hover", ui.pixel(2, 2))
    pump(100)
    assert_array_equal(ui.points(), before)


def test_a_click_parks_the_lens_while_tau_changes(ui, opened):
    ui.push("Local")
    ui.keys("R")
    ui.click(4, 6.8)
    ui.type("τ", "0.5")
    assert (ui.canvas.parked.point.lens.x, ui.canvas.parked.point.lens.width) == (pytest.approx(4, abs=0.02), 0.5)
    ui.click(4, 6.8, RIGHT_BUTTON)
    assert ui.canvas.parked.point is None


def test_two_fingers_pan_and_a_pinch_zooms(ui, clicked):
    viewport, at, before = ui.canvas.viewport(), ui.pixel(5, 5), ui.canvas.frame
    phase, plain = Qt.ScrollPhase.ScrollUpdate, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(
        viewport, QWheelEvent(at, at, QPoint(30, 0), QPoint(60, 0), Qt.MouseButton.NoButton, plain, phase, False)
    )
    assert ui.pixel(5, 5).x() - at.x() == pytest.approx(30) and ui.canvas.frame.y == before.y
    kind, device = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice()
    QApplication.sendEvent(viewport, QNativeGestureEvent(kind, device, 2, at, at, at, 0.25, QPointF()))
    assert np.ptp(ui.canvas.frame.y.range) == pytest.approx(np.ptp(before.y.range) / 1.25)


def test_the_view_is_found_though_a_change_to_another_column_overtakes_its_measuring(ui, wave):
    ui.open(wave)
    document = ui.document
    document.set_view(x_range=None, y_range=None)
    document.apply("Rename Column", document.project, with_name(document.project, 3, "spare"))
    ui.settle()
    assert ui.canvas.is_framed


def test_a_hint_leaves_the_points_of_a_small_window_in_view(ui):
    ui.window.resize(ui.window.minimumSizeHint())
    hint, banner = examples()[6].hint, ui.canvas.banner
    ui.menu(examples()[6].title)
    assert banner.text() == hint and hint in banner.toolTip()
    assert banner.geometry().bottom() < 3 * banner.fontMetrics().lineSpacing()


def test_a_marker_does_not_hide_its_error_bar():
    barred = Series(roles=Roles(weights=2, weights_are_sd=True))
    plain, with_bars = (symbol_for(PointStyle.POINT, 8, LIGHT, each) for each in (Series(), barred))
    assert plain.edge and not with_bars.edge and with_bars.size < plain.size
