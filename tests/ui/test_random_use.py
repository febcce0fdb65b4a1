"""Random use of the real window. REGAPP_STEPS and REGAPP_SEED set a longer run."""

import os
import random
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication, QFileDialog, QPushButton

from regapp import FitError
from regapp.data.block import PointBlock
from regapp.data.dataset_cache import dataset_of, points_at
from regapp.ui.learn.plots import LessonPlot
from regapp.ui.plot.plot import LEFT, TOP
from tests.driver import LEFT_BUTTON, RIGHT_BUTTON, Driver, pump

STEPS, SEED = int(os.environ.get("REGAPP_STEPS", 500)), int(os.environ.get("REGAPP_SEED", 1))
KEYS = "Ctrl+Z Ctrl+Z Ctrl+Z Ctrl+Y Ctrl+1 Ctrl+2 Ctrl+3 P P P S R X I Del F L Escape Ctrl+A Ctrl+P F5"
KEYS += " Alt+1 Alt+2 Alt+3 Alt+4 Alt+5 Ctrl+4 N T"
COMMANDS = (
    "Log x", "Log y", "Prediction", "Residual sticks", "Revert", "Clear", "Copy Image", "Copy Points",
    "Weight of", "Overfitting", "Outliers", "House", "An enzyme", "Dose", "Two overlapping",
    "New Series", "Hold Out", "Style…",
)  # fmt: skip
SWITCHES = (
    "Auto", "Robust: play down outliers", "Through the origin", "Ridge", "Draw each", "Normal Q-Q",
    "Remove", "Use", "Fit range", "Take the offer", "Auto chooses by the test points", "Share intercept", "Redraw",
    "Suggest", "Add Peak", "Fix a", "Fix t", "Limits of a", "Share a",
    "Play", "Step", "Reset", "Best Fit", "Flat Line", "Descend from Here", "New Sample", "Many Samples",
    "Clear Earlier Runs",
)  # fmt: skip
CHOICES = (
    "x column",
    "y column",
    "Weights column",
    "Basis functions",
    "Local degree",
    "Picture",
    "Width",
    "Group by",
    "Active series",
    "Hold out",
    "What to read off",
    "Noise",
    "x errors",
    "Features",
    "Method",
)

TEXTS = {
    "Row filter": ("", "x > 2", "y < 5 or x < 3", "x >", "run == 'b'"),
    "Terms": ("x, sin(x)", "log(x)", "x, "),
    "Typed equation": ("a + b*x", "a*exp(-x/t) + c", "a*", "a*sin(b*x) + c"),
    "Learning rate": ("", "0.01", "5", "-1"),
    "True curve": ("sin(x)", "1/x", "x +"),
}
LESSONS = ("Fit by Hand", "The Maths", "Descent", "Simulate", "Ridge")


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
        self.ui.open(*self.random.sample(self.files, self.random.choice([1] * 5 + [2])))

    def slide(self):
        if slider := self.visible([f"{name} slider" for name in ("Degree", "τ", "Size", "λ", "Span", "age at")]):
            for kind in ("press", "move", "move", "release"):
                self.ui.mouse(kind, QPointF(self.random.uniform(0, slider.width()), 8), widget=slider)

    def switch(self):
        if button := self.visible(SWITCHES):
            button.click()

    def choose(self):
        if (box := self.visible(CHOICES)) and box.count():
            self.ui.pick(box.accessibleName(), box.itemText(self.random.randrange(box.count())))

    def type(self):
        if field := self.visible(list(TEXTS)):
            self.ui.type(field.accessibleName(), self.random.choice(TEXTS[field.accessibleName()]))

    def save(self):
        self.ui.menu(self.random.choice(["Points…", "Save Project As", "Report…", "Workbook…", "Figure…", "Curve…"]))
        if any(each.text() == "Save…" for each in self.ui.controls(QPushButton)) and self.ui.dialogs():
            self.ui.push("Save…")
        # A message about an earlier action, such as a missing file, may come up over the chooser.
        if self.ui.dialogs() and isinstance(self.ui.dialog, QFileDialog):
            self.ui.give_path(self.folder / f"out{self.random.getrandbits(40)}")

    def read_off(self):
        self.ui.keys("Alt+4")
        if box := self.visible(["Values to read off"]):
            box.setPlainText(self.random.choice(["", "1\n2.5\n1e9", "A 3\nB 4", "none"]))

    def learn(self):
        self.ui.menu(self.random.choice(LESSONS))
        for _ in range(5):
            self.random.choice([self.switch, self.choose, self.type, self.press_lesson])()
            pump(5)
        self.ui.menu("Back to the Plot")

    def press_lesson(self):
        for plot in self.ui.controls(LessonPlot)[-1:]:
            at = QPointF(self.random.uniform(0, plot.width()), self.random.uniform(0, plot.height()))
            for kind in ("press", "release"):
                self.ui.mouse(kind, at, widget=plot.viewport())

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
        assert (project.sheet.size, dict(project.sheet.changes), project.kept, project.source.name) == (0, {}, (), "")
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
        project, outcome, trace = ui.document.project, ui.live.outcome.value, ui.live.curve.value.trace
        assert ui.live.outcome.is_current and ui.canvas.is_framed
        if project.shared or project.rules.auto_by_test:
            return
        try:
            points = points_at(project.sheet, project.roles, project.rows_of(project.active).rows(project.sheet))
            data = dataset_of(project.sheet, project.roles, PointBlock(points))
            fresh = project.model.fit(data)
        except FitError:
            assert outcome.fit is None or outcome.problem or project.model.is_auto
            return
        assert outcome.fit, (project.model, outcome.problem)
        assert ui.live.summary.is_current and ui.live.equation.is_current and ui.window.series.fits.is_current
        assert ui.live.summary.value.statistics.n == data.n
        if outcome.fit.model.tuning != pytest.approx(fresh.model.tuning):
            # On large data Auto scores from a sample, and edits change the sample.
            assert project.model.is_auto and data.n > 2000
            best, fresh = fresh, project.model.with_tuning(outcome.fit.model.tuning).fit(data)
            assert fresh.statistics.rmse <= 1.02 * best.statistics.rmse
        if trace:
            expected = fresh.values(project.along(trace.x[trace.supported]))
            slack = 1e-4 * data.y_span + 1e-12
            assert_allclose(trace.y[trace.supported], expected, rtol=1e-4, atol=slack, err_msg=str(fresh.model))

    def act(self):
        odds = {
            self.click: 22, self.drag: 12, self.hover: 6, self.press_key: 22, self.command: 4, self.load: 1.5,
            self.slide: 7, self.switch: 6, self.choose: 5, self.type: 2, self.save: 0.8, self.close_mid_fit: 0.4,
            self.undo_everything: 0.6, self.read_off: 0.5, self.learn: 1, self.check: 13,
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
    (tmp_path / "runs.csv").write_text(
        "t,level,run\n" + "".join(f"{k % 9},{k % 9 + k % 4},{'abc'[k // 9]}\n" for k in range(27))
    )
    user = User(
        [wave, tmp_path / "runs.csv", tmp_path / "large.csv", tmp_path / "dated.csv", tmp_path / "missing.csv"],
        tmp_path,
    )
    try:
        for step in range(STEPS):
            user.act()
            if step % 5000 == 4999:
                print(
                    f"step {step + 1}: {sys.getallocatedblocks():,} objects, {len(QApplication.allWidgets())} widgets",
                    flush=True,
                )
        user.undo_everything()
        user.check()
    except AssertionError as error:
        project = user.ui.document.project
        error.add_note(f"{project.source.name}, {project.sheet.size} rows: {project.model}, {project.choice}")
        raise
    finally:
        user.ui.close()
