"""The lesson of docs/methods.md, given in the window."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPointF, QRectF

from regapp import LocalRegression, Polynomial, Spline
from regapp.ui.learn.view import LearnView, Lesson
from tests.driver import pump, wait_until
from tests.learn.test_descent import textbook_loop

BABY, SINE, HOUSES = "Weight of baby", "Overfitting a noisy", "House prices"


def learn(ui, tool, example=None):
    if example:
        ui.menu(example)
    next(each for each in ui.window.commands.learn_menu.actions() if each.iconText() == tool.title).trigger()
    ui.settle()
    # The first results decide which plots there are, and Qt lays them out a moment later.
    pump(5)
    return ui.window.findChild(LearnView).pages[tool]


def status(ui):
    return ui.text("Lesson status")


def run_to_the_end(ui, page):
    page.playback.seek(page.playback.last)
    return status(ui)


def test_fitting_by_hand_and_descending_from_there(ui):
    page = learn(ui, Lesson.BY_HAND, BABY)
    x, y = ui.points()
    handles = 6.25 + np.array([-6.25, 6.25]) / np.sqrt(2)
    for at, height in zip(handles, (5, 9), strict=True):
        ui.click(at, height, plot=page.data)
    assert_allclose(page.theta, np.polyfit(handles, (5, 9), 1)[::-1])
    ui.type("θ₀", "3")
    ui.type("θ₁", "0.5")
    assert f"Your J(θ) = {np.sum((3 + 0.5 * x - y) ** 2) / 2:.4g} " in status(ui)
    assert f"Least possible = {np.polyfit(x, y, 1, full=True)[1][0] / 2:.4g}" in status(ui)
    ui.push("Best Fit")
    assert "Your J(θ) = 0.9434" in status(ui)
    ui.click(6, 0.25, plot=page.contours)
    assert_allclose(page.theta, [6, 0.25])

    ui.push("Descend from Here")
    ui.push("Reset")
    assert "Step 0:" in status(ui) and "θ = (6, 0.25)" in status(ui)


def test_descent_steps_as_the_loop_does_and_keeps_its_runs(ui):
    page = learn(ui, Lesson.DESCENT, BABY)
    x, y = ui.points()
    ui.pick("Features", "as they are")
    for rate, verdict in ((0.005, "Stopped short"), (0.04, "Diverged"), (0.035, "Stopped short")):
        ui.type("Learning rate", str(rate))
        assert verdict in run_to_the_end(ui, page)
    assert "below 0.0378" in status(ui)
    assert [each.run.rate for each in page.runs] == [0.005, 0.04, 0.035]
    ui.push("Clear Earlier Runs")
    assert [each.run.rate for each in page.runs] == [0.035]
    ui.push("Reset")
    for step in (1, 2, 3):
        ui.push("Step")
        theta = textbook_loop(np.vander(x, 2, increasing=True), y, 0.035, step)
        assert f"θ = ({theta[0]:.4g}, {theta[1]:.4g})".replace("-", "−") in status(ui)
    frame = page.contours.frame
    assert frame.x.resolution(1) == pytest.approx(frame.y.resolution(1))
    ui.push("Play")
    wait_until(lambda: page.playback.index > 4)

    ui.type("Learning rate", "0.5")
    for features, degree, verdict in (("stand", 1, "Converged"), ("stand", 3, "Stopped"), ("decor", 3, "Converged")):
        ui.pick("Features", features)
        ui.type("Degree", str(degree))
        assert verdict in run_to_the_end(ui, page)


def test_descent_starts_at_a_click_or_a_typed_theta_and_can_be_the_fit(ui):
    page = learn(ui, Lesson.DESCENT, BABY)
    view = page.contours.frame
    ui.click(2, 3, plot=page.contours)
    assert_allclose(page.runs[-1].run.positions[0], [2, 3])
    assert page.contours.frame == view
    for text in ("1, 2", "1,2", "(1; 2)", "1,0 2,0"):
        ui.type("Start", text)
        assert page.runs[-1].settings.start == (1, 2)
    ui.type("Start", "1 2 3")
    ui.type("Steps", "0")
    ui.push("Use as the fit")
    assert_allclose(ui.fit.coefficients, [1, 2])
    ui.push("Use as the fit")
    assert ui.fit.model.solver is None


def test_the_maths_lights_a_row_s_point_and_follows_the_model(ui):
    page = learn(ui, Lesson.MATHS, BABY)
    x, y = ui.points()
    ui.type("Degree", "3")
    assert_allclose(page.design.numbers.values, np.column_stack([np.vander(x, 4, increasing=True), y]))
    cell = page.design.visualRect(page.design.numbers.index(2, 1))
    ui.mouse("hover", QPointF(cell.center()), widget=page.design.viewport())
    assert page.lit_row == 2
    ui.mouse("hover", ui.pixel(x[9], y[9], page.data), widget=page.data.viewport())
    assert page.design.selectionModel().selectedRows()[0].row() == 9
    ui.push("Draw each", within=page)
    assert_allclose(page.shown.terms.sum(axis=0), page.shown.curve)
    assert page.data.frame.y.low < page.shown.terms.min() < page.shown.terms.max() < page.data.frame.y.high

    ui.document.set_model(LocalRegression(2.0))
    ui.settle()
    ui.click(4, 7, plot=page.data)
    weights = np.exp(-((x - ui.document.project.view.lens_at) ** 2) / 8)
    assert_allclose(page.design.numbers.values[:, -1], weights)
    assert_allclose(page.theta.numbers.values[:, 0], np.polyfit(x, y, 1, w=weights**0.5)[::-1])


def test_simulating_bias_and_variance(ui):
    page = learn(ui, Lesson.SIMULATE, SINE)
    before = ui.points()[1]
    ui.push("New Sample")
    assert (ui.points()[1] != before).all() and ui.fit.model.degree == 11
    ui.push("Many Samples")
    assert page.shown.fan.variance > 1000 * page.shown.fan.squared_bias
    tradeoff = page.tradeoff
    assert tradeoff.values[np.argmin(tradeoff.squared_bias + tradeoff.variance)] == 3
    ui.click(1, 0.1, plot=page.errors)
    assert ui.fit.model.degree == 1 and page.tradeoff is tradeoff
    assert page.shown.fan.squared_bias > 10 * page.shown.fan.variance

    ui.push("Many Samples")
    for name, text in (("True curve", "1 + 2*x"), ("Noise SD", "0"), ("Points", "7"), ("True curve", "log(x)")):
        ui.type(name, text)
    assert_allclose(ui.fit.coefficients, [1, 2])
    assert ui.fit.n == 7 and ui.text("True curve") == "1 + 2*x"


def test_simulate_replaces_measured_points_only_when_asked_and_undoably(ui):
    learn(ui, Lesson.SIMULATE, BABY)
    ui.type("Points", "33")
    assert ui.fit.n == 14
    ui.push("New Sample")
    assert ui.fit.n == 33
    ui.menu("Undo")
    assert ui.fit.n == 14


def test_raising_lambda_shrinks_the_coefficients(ui):
    page = learn(ui, Lesson.RIDGE, SINE)
    sizes = []
    for ridge in (1e-4, 1e-2, 1, 100):
        ui.click(ridge, 0, plot=page.coefficients)
        assert ui.fit.model.ridge == pytest.approx(ridge)
        sizes.append(page.shown.squares)
    assert sizes == sorted(sizes, reverse=True)
    ui.click(page.shown.path.validation.best, 0, plot=page.coefficients)
    assert ui.fit.model.ridge == Polynomial(11, ridge="auto").fit(ui.fit.data).model.ridge


@pytest.mark.parametrize("example", [None, BABY, HOUSES])
def test_every_tool_draws_or_explains_itself_on_a_small_screen(ui, example):
    if example:
        ui.menu(example)
    ui.window.resize(910, 480)
    for tool in Lesson:
        page = learn(ui, tool)
        for model in (Polynomial(0), Polynomial(1, ridge=2.0), Polynomial(9), Spline(6), LocalRegression()):
            ui.document.set_model(model)
            ui.settle()
            page.grab()
            assert status(ui) or ui.text("Why there is nothing to show")
            assert (ui.window.width(), ui.window.height()) == (910, 480)
    ui.push("Back to the Plot")
    assert ui.canvas.isVisible()


@pytest.mark.parametrize("tau", [0.02, 0.1, 2.0])
def test_the_lens_s_box_never_covers_the_curve(ui, monkeypatch, tau):
    ui.menu(SINE)
    ui.document.set_model(LocalRegression(tau))
    fit, boxes = ui.fit, list[QRectF]()
    monkeypatch.setattr("regapp.ui.plot.painter.draw_plate", lambda qt, box, colours: boxes.append(box))
    x = np.linspace(0, 1, 1000)
    for at in np.linspace(0, 1, 9):
        ui.document.set_view(lens_at=float(at))
        ui.settle()
        boxes.clear()
        ui.canvas.grab()
        frame = ui.canvas.frame
        curve = list(zip(frame.x.to_pixels(x), frame.y.to_pixels(fit.predict(x)), strict=True))
        assert boxes and not any(boxes[-1].contains(*place) for place in curve)
