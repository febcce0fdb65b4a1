"""Random use of the real window. REGAPP_STEPS and REGAPP_SEED set a longer run."""

import os
import random
import resource

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication

from regapp import Dataset, FitError
from regapp.analysis.outcome import closed_form
from regapp.ui.plot.plot import LEFT, TOP
from tests.driver import LEFT_BUTTON, RIGHT_BUTTON, Driver, pump

STEPS, SEED = int(os.environ.get("REGAPP_STEPS", 500)), int(os.environ.get("REGAPP_SEED", 1))
KEYS = "Ctrl+Z Ctrl+Z Ctrl+Z Ctrl+Y Ctrl+1 Ctrl+2 Ctrl+3 P P P S R X I Del F L Escape Ctrl+A Ctrl+P F5"
KEYS += " Alt+1 Alt+2 Alt+3 Alt+4"
COMMANDS = (
    "Log x", "Log y", "Prediction", "Residual sticks", "Revert", "Clear", "Copy Image", "Copy Points",
    "Weight of", "Overfitting", "Outliers", "House",
)  # fmt: skip
SWITCHES = (
    "Auto", "Robust: play down outliers", "Through the origin (no intercept)", "Ridge", "Draw each", "Normal Q-Q",
    "Step", "Reset", "Unpin",
)  # fmt: skip
CHOICES = ("x column", "y column", "Weights column", "Basis functions", "Local degree", "Picture", "Solver")


class User:
    """Acts without waiting for the window, so that work overlaps."""

    def __init__(self, files, folder):
        self.random, self.files, self.folder = random.Random(SEED), files, folder
        self.start()

    def start(self):
        self.ui = Driver(patient=False)
        for section in self.ui.window.sidebar.sections:
            section.set_open(True)

    def place(self):
        width, height = self.ui.canvas.frame.size
        anywhere = QPointF(LEFT + self.random.uniform(0, width), TOP + self.random.uniform(0, height))
        markers = [layer.points for layer in self.ui.canvas.layers.shown if len(getattr(layer.points, "x", ()))]
        if not markers or self.random.random() < 0.5:
            return anywhere
        points = self.random.choice(markers)
        index = self.random.randrange(len(points.x))
        on_point = self.ui.pixel(points.x[index], points.y[index])
        return on_point if np.isfinite(on_point.toTuple()).all() else anywhere

    def visible(self, names):
        controls = [each for each in self.ui.controls() if each.accessibleName() in names and each.isEnabled()]
        return self.random.choice(controls) if controls else None

    def click(self):
        at, button = self.place(), self.random.choice([LEFT_BUTTON] * 4 + [RIGHT_BUTTON])
        self.ui.mouse("press", at, button)
        self.ui.mouse("release", at, button)

    def drag(self):
        self.ui.mouse("press", self.place())
        for _ in range(3):
            self.ui.mouse("move", at := self.place())
            self.random.choice([pump] * 9 + [self.press_key])()
        self.ui.mouse("release", at)

    def hover(self):
        self.ui.mouse("hover", self.place())
        self.ui.wheel(self.place(), self.random.choice([0, 0, -3, 3, 20]))

    def press_key(self):
        self.ui.canvas.setFocus()
        self.ui.keys(self.random.choice(KEYS.split()))

    def command(self):
        self.ui.menu(self.random.choice(COMMANDS))

    def load(self):
        self.ui.open(self.random.choice(self.files))

    def slide(self):
        if slider := self.visible([f"{name} slider" for name in ("Degree", "τ", "Size", "λ", "age at")]):
            for kind in ("press", "move", "move", "release"):
                self.ui.mouse(kind, QPointF(self.random.uniform(0, slider.width()), 8), widget=slider)

    def switch(self):
        if button := self.visible(SWITCHES):
            button.click()

    def choose(self):
        if box := self.visible(CHOICES):
            self.ui.pick(box.accessibleName(), box.itemText(self.random.randrange(box.count())))

    def save(self):
        self.ui.menu(self.random.choice(["Points…", "Save Project As"]))
        if self.ui.dialogs():
            self.ui.give_path(self.folder / f"out{self.random.getrandbits(40)}")

    def close_mid_fit(self):
        self.slide()
        self.ui.close()
        self.start()

    def undo_everything(self):
        self.ui.settle()
        before, history = self.state(), self.ui.document.history
        count = len(history.done)
        for _ in range(count):
            self.ui.document.undo()
        project = self.ui.document.project
        assert (project.sheet.size, dict(project.sheet.changes), project.pins, project.source.name) == (0, {}, (), "")
        for _ in range(count):
            self.ui.document.redo()
        assert_array_equal(self.state(), before)

    def state(self):
        project = self.ui.document.project
        sheet = project.sheet
        return [*map(sheet.values, project.roles.used), sheet.status_at(np.arange(sheet.size))]

    def check(self):
        """The curve on screen is a fresh fit of the rows on screen."""
        ui = self.ui
        ui.settle()
        project, shown = ui.document.project, ui.live.shown
        assert ui.live.is_current and ui.canvas.is_framed
        *columns, status = self.state()
        rows = (status == 0) & np.isfinite(columns).all(axis=0)
        count, weights = len(project.roles.inputs), None
        x, y, *spread = np.column_stack(columns[:count])[rows], *(each[rows] for each in columns[count:])
        if spread and (spread[0] <= 0).any():
            return
        if spread:
            weights = spread[0] ** (-2 if project.roles.weights_are_sd else 1)
        try:
            data = Dataset(x, y, weights, [each.name for each in project.input_columns])
            fresh = closed_form(project.model).fit(data)
        except FitError:
            assert shown.fit is None or shown.outcome.note or project.model.is_auto
            return
        assert shown.fit, (project.model, shown.outcome.note)
        assert ui.live.summary_is_current and ui.live.equation_is_current
        assert ui.live.summary.statistics.n == len(y)
        if shown.fit.model.tuning != pytest.approx(fresh.model.tuning):
            # On large data Auto scores τ from a sample, and edits change the sample.
            assert project.model.is_auto and len(y) > 2000
            best, fresh = fresh, fresh.model.with_tuning(shown.fit.model.tuning).fit(data)
            assert fresh.statistics.loo_rmse <= 1.01 * best.statistics.loo_rmse
        if shown.trace and not shown.outcome.run:
            near = shown.trace.supported
            expected = fresh.values(project.along(shown.trace.x[near]))
            slack = 1e-4 * np.ptp(y) + 1e-12
            assert_allclose(shown.trace.y[near], expected, rtol=1e-4, atol=slack, err_msg=str(fresh.model))

    def act(self):
        odds = {
            self.click: 22, self.drag: 12, self.hover: 6, self.press_key: 22, self.command: 4, self.load: 1.5,
            self.slide: 7, self.switch: 6, self.choose: 5, self.save: 0.5, self.close_mid_fit: 0.4,
            self.undo_everything: 0.6, self.check: 13,
        }  # fmt: skip
        self.random.choices(list(odds), list(odds.values()))[0]()
        pump(self.random.choice([0, 0, 1]))
        for dialog in self.ui.dialogs():
            dialog.reject()


def test_random_use_always_shows_the_fit_of_the_data_shown(wave, tmp_path):
    generator = np.random.default_rng(SEED)
    x = generator.uniform(0, 5, 6000)
    np.savetxt(tmp_path / "large.csv", np.column_stack([x, x**2 + generator.normal(0, 1, 6000)]), "%.6f", ",")
    (tmp_path / "dated.csv").write_text("day,v\n" + "".join(f"2024-01-{k:02},{k % 7}\n" for k in range(1, 29)))
    user = User([wave, tmp_path / "large.csv", tmp_path / "dated.csv", tmp_path / "missing.csv"], tmp_path)
    try:
        for step in range(STEPS):
            user.act()
            if step % 5000 == 4999:
                memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
                print(f"step {step + 1}: peak {memory} MB, {len(QApplication.allWidgets())} widgets", flush=True)
        user.undo_everything()
        user.check()
    finally:
        user.ui.close()
