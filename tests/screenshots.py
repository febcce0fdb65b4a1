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
POINTS = [(0.4, 9.0), (1.0, 6.0), (1.7, 2.9), (2.5, 2.3), (3.3, 4.1), (4.0, 6.3), (4.8, 6.6), (5.6, 5.4), (6.4, 4.0),
          (7.2, 4.2), (8.0, 5.0), (8.7, 5.6), (9.4, 5.4)]  # fmt: skip
EQUATION = "a*exp(-x/t)*cos(w*x) + c"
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

    ui.push("Local")
    ui.canvas.setFocus()
    for place in POINTS:
        ui.click(*place)
        frame(22, ui.pixel(*place))
    slider = ui.find("τ slider")
    shares = [*np.linspace(0.2, 0.6, 8), *np.linspace(0.55, 0.25, 7)]
    for step, share in enumerate(shares):
        ui.slide("τ", "move" if step else "press", share)
        frame(14, QPointF(8 + share * (slider.width() - 16), 9), slider)
    ui.slide("τ", "release", shares[-1])
    for x in np.linspace(2, 7, 9):
        ui.mouse("hover", ui.pixel(x, 5.5))
        frame(14, ui.pixel(x, 5.5))
    ui.mouse("hover", QPointF(2, 2))
    ui.push("Equation")
    for end in (1, 5, 8, 11, 15, 18, 20, len(EQUATION)):
        ui.type("Typed equation", EQUATION[:end], enter=False)
        pump(400)
        frame(35, None)
    ui.type("Typed equation", EQUATION)
    ui.canvas.setFocus()
    frame(200, None)
    # The first frame is the one that a still viewer shows.
    frames[:0] = ["-delay", "80", frames[-1]]
    ui.mouse("press", ui.pixel(4.8, 6.6))
    for y in 6.6 + 2.5 * np.sin(np.linspace(0.3, np.pi, 10)):
        ui.mouse("move", ui.pixel(4.8, y))
        frame(9, ui.pixel(4.8, y))
    ui.mouse("release", ui.pixel(4.8, 6.6))
    subprocess.run(["convert", *frames, "+dither", "-layers", "optimize", IMAGES / "tour.gif"], check=True)


def stills(ui):
    ui.menu("House")
    ui.pick("Picture", "Surface")
    ui.canvas.banner.show_hint()
    shoot(ui, IMAGES / "surface.png")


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
