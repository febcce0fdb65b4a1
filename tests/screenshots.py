"""Remakes the pictures in docs/ from the real window: xvfb-run -s '-screen 0 1400x900x24' python -m tests.screenshots

The animation needs ImageMagick.
"""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QCursor, QPainter
from PySide6.QtWidgets import QApplication

from regapp.app import configure
from tests.driver import Driver, pump

IMAGES = Path(__file__).parents[1] / "docs" / "images"
POINTS = [(0.6, 2.4), (1.4, 4.9), (2.1, 5.6), (2.9, 7.7), (3.7, 7.1), (4.4, 7.2), (5.2, 5.1), (6.0, 4.6), (6.8, 2.9),
          (7.6, 3.4), (8.5, 3.5), (9.3, 5.8)]  # fmt: skip
ARROW = [(0, 0), (0, 17), (4, 13), (7, 20), (10, 19), (7, 12), (12, 12)]


def shoot(ui, path, cursor=None, widget=None):
    ui.settle()
    pump(80)
    picture = ui.window.grab()
    if cursor:
        tip = (widget or ui.canvas.viewport()).mapTo(ui.window, cursor)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor("white"))
            painter.setBrush(QColor("black"))
            painter.drawPolygon([tip + QPointF(*corner) for corner in ARROW])
    picture.save(str(path))


def animation(ui, folder):
    frames = []

    def frame(hundredths, cursor, widget=None):
        frames.extend(["-delay", str(hundredths), folder / f"{len(frames)}.png"])
        shoot(ui, frames[-1], cursor, widget)

    ui.type("Degree", "3")
    ui.canvas.setFocus()
    for place in POINTS:
        ui.click(*place)
        frame(22, ui.pixel(*place))
    # The first frame is the one that a still viewer shows.
    frames[:0] = ["-delay", "80", frames[-1]]
    ui.mouse("press", ui.pixel(6.0, 4.6))
    for y in 4.6 + 4 * np.sin(np.linspace(0.3, np.pi, 12)):
        ui.mouse("move", ui.pixel(6.0, y))
        frame(8, ui.pixel(6.0, y))
    ui.mouse("release", ui.pixel(6.0, 4.6))
    slider = ui.find("Degree slider")
    for degree in range(4, 10):
        ui.slide("Degree", "press" if degree == 4 else "move", degree / 20)
        frame(35, QPointF(8 + degree / 20 * (slider.width() - 16), 9), slider)
    ui.slide("Degree", "release", 9 / 20)
    ui.push("Local")
    ui.type("τ", "0.8")
    ui.canvas.setFocus()
    for x in np.linspace(2, 7.5, 14):
        ui.mouse("hover", ui.pixel(x, 5.5))
        frame(14, ui.pixel(x, 5.5))
    subprocess.run(["convert", *frames, "+dither", "-layers", "optimize", IMAGES / "tour.gif"], check=True)


def stills(ui):
    ui.mouse("hover", ui.pixel(4.8, 5))
    shoot(ui, IMAGES / "lens.png")
    ui.mouse("hover", QPointF(2, 2))
    ui.push("Polynomial")
    ui.tab("Validation")
    shoot(ui, IMAGES / "overfitting.png")
    ui.tab("Residuals")
    ui.push("Basis")
    ui.pick("Basis functions", "Cubic")
    ui.type("Size", "6")
    ui.push("Draw each")
    ui.menu("Confidence")
    ui.canvas.setFocus()
    shoot(ui, IMAGES / "basis.png")
    ui.menu("House")
    ui.pick("Picture", "Surface")
    ui.canvas.banner.show_hint()
    shoot(ui, IMAGES / "surface.png")
    ui.menu("Weight of")
    ui.type("Degree", "1")
    tab = ui.tab("Descent")
    ui.click(1.0, 0.1, plot=tab.map)
    for _ in range(7):
        ui.push("Step")
    ui.canvas.setFocus()
    shoot(ui, IMAGES / "descent.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"XDG_CONFIG_HOME": scratch, "XDG_DATA_HOME": scratch}
        application = QApplication([])
        configure(application)
        QCursor.setPos(1399, 899)
        driver = Driver()
        driver.window.resize(1120, 676)
        animation(driver, Path(scratch))
        stills(driver)
        driver.close()
