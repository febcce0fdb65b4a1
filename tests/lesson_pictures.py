"""Remakes the pictures of docs/methods.md: xvfb-run -s '-screen 0 1366x768x24' python -m tests.lesson_pictures"""

import os
import tempfile

from PySide6.QtWidgets import QApplication

from regapp.app import configure
from regapp.ui.learn.view import Lesson
from tests.driver import RIGHT_BUTTON, Driver
from tests.screenshots import IMAGES, shoot
from tests.ui.test_learn import BABY, SINE, learn


def take_pictures(ui, folder):
    page = learn(ui, Lesson.BY_HAND, BABY)
    ui.click(2, 6.2, plot=page.data)
    ui.click(11, 8.8, plot=page.data)
    shoot(ui, folder / "by-hand.png")

    page = learn(ui, Lesson.DESCENT)
    ui.pick("Features", "as they are")
    page.playback.seek(0)
    for rate in ("0.005", "0.035"):
        ui.type("Learning rate", rate)
        page.playback.seek(40)
    shoot(ui, folder / "descent.png")

    learn(ui, Lesson.SIMULATE, SINE)
    ui.push("Many Samples")
    shoot(ui, folder / "bias-variance.png")

    page = learn(ui, Lesson.RIDGE)
    ui.click(page.shown.path.validation.best, 0, plot=page.coefficients)
    shoot(ui, folder / "ridge.png")

    ui.push("Back to the Plot")
    ui.push("Local")
    ui.type("τ", "0.07")
    ui.click(0.42, -0.5, RIGHT_BUTTON)
    shoot(ui, folder / "lens.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home)
        configure(QApplication([]))
        driver = Driver()
        driver.window.resize(1120, 676)
        take_pictures(driver, IMAGES)
        driver.close()
