"""The real window: from an input event to the painted new curve."""

import gc
import time
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEventLoop, QPointF, Qt, QTimer
from PySide6.QtWidgets import QApplication

from regapp import Equation, Loess, Polynomial, Spline
from regapp.app import configure, warm_up
from regapp.document.document import Gesture
from regapp.ui.plot.picture import Picture
from tests.benchmarks.table import SEED, SIZES, milliseconds, wave, wave_file
from tests.driver import RIGHT_BUTTON, Driver, pump

EVENTS, FRAME_MS = 60, 1000 / 60


class Stopwatch:
    """Notes each painting of the canvas's curve."""

    def __init__(self, ui):
        self.ui, self.loop, self.is_answered = ui, QEventLoop(), lambda: False
        self.deadline = QTimer(singleShot=True, interval=20_000)
        self.deadline.timeout.connect(self.loop.quit)

    def painted(self):
        if self.is_answered():
            self.loop.quit()

    def shows_present_fit(self):
        """An equation's draft counts, though a full search is still to follow."""
        shown, wanted = self.ui.live.curve.request, self.ui.live.request
        return shown is not None and replace(shown, is_draft=wanted.is_draft) == wanted

    def time(self, act, is_answered):
        """Milliseconds from the event until the frame that answers it has been handed to the screen."""
        self.is_answered, started = is_answered, time.perf_counter()
        act()
        self.deadline.start()
        self.loop.exec()
        self.deadline.stop()
        return 1000 * (time.perf_counter() - started)

    def series(self, act, is_answered=None):
        """The median and 95th percentile, with an event every frame or as soon after as the last is answered."""
        self.ui.settle()
        times = []
        for step in range(EVENTS):
            times.append(self.time(lambda step=step: act(step), is_answered or self.shows_present_fit))
            pump(max(0, round(FRAME_MS - times[-1])))
        return np.percentile(times, [50, 95])


@contextmanager
def longest_stall(report):
    ticks, timer = [time.perf_counter()], QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    yield
    ticks.append(time.perf_counter())
    report(1000 * (ticks[-1] - ticks[0]), 1000 * np.diff(ticks).max())


def start():
    application = QApplication.instance() or QApplication([])
    configure(application)
    warm_up()
    gc.freeze()


def measure(table, sizes, spreads, folder):
    start()
    for size in sizes:
        for spread in spreads:
            _one_file(table.adder(size, spread, "Window: "), wave_file(folder, spread, size), spread == "even")
        if size in ("10k", "1M"):
            _groups(table.adder(size, "even", "Window: "), folder / f"groups-{size}.csv")
        if SIZES[size] <= 1e6:
            table.add("Peer: one frame of a stock `ScatterPlotItem`", size, "even", _stock_frame(*wave("even", size)))


def _one_file(add, path, also_write):
    ui = Driver()
    with _watching(ui) as watch:
        _with_auto(add, ui, "open with Auto degree", lambda: ui.open(path))
        ui.menu("Prediction")
        ui.keys("P")
        _drag_slider(add, ui, watch, "Degree", lambda step: (1 + abs(step % 22 - 11)) / 20)
        _edit(add, ui, watch, "polynomial")
        _with_auto(add, ui, "switch to LWR with Auto τ", lambda: ui.push("Local"))
        _drag_slider(add, ui, watch, "τ", lambda step: 0.05 + 0.9 * ((step + 1) * 7 % 121) / 120)
        ui.type("τ", "0.1")
        _edit(add, ui, watch, "LWR")
        _look(add, ui, watch)
        if also_write:
            _write(add, ui, path.parent)
            _other_families(add, ui, watch)
            _many_rows(add, ui, watch)


def _with_auto(add, ui, what, act):
    started, shown = time.perf_counter(), []

    def note():
        if ui.live.fit and ui.live.curve.is_current:
            shown.append(1000 * (time.perf_counter() - started))

    ui.live.curve.changed.connect(note)
    ui.live.validation.changed.connect(note)
    with longest_stall(lambda *figures: add(f"{what}; Auto's curve / total / stall", shown[0], *figures)):
        act()
    ui.live.curve.changed.disconnect(note)
    ui.live.validation.changed.disconnect(note)


def _drag_slider(add, ui, watch, name, share):
    ui.slide(name, "press", 0.02)
    add(f"drag {name.lower()}", *watch.series(lambda step: ui.slide(name, "move", share(step))))
    ui.slide(name, "release", share(EVENTS - 1))


def _drag_point(add, ui, watch, model):
    project = ui.document.project
    grip = ui.pixel(project.x_column.values[7], project.y_column.values[7])
    ui.settle()
    ui.mouse("press", grip)
    add(f"drag a point, {model}", *watch.series(lambda step: ui.mouse("move", grip + QPointF(5 + step, step / 2))))
    ui.mouse("release", grip)


def _edit(add, ui, watch, model):
    _drag_point(add, ui, watch, model)

    def click(step):
        for kind in ("press", "release"):
            ui.mouse(kind, QPointF(130 + 11 * step, 14))

    add(f"add a point, {model}", *watch.series(click))
    ui.patient = False
    add(f"undo, {model}", *watch.series(lambda _: ui.keys("Ctrl+Z")))
    ui.patient = True
    ui.keys("Ctrl+Z")


def _look(add, ui, watch):
    canvas, before = ui.canvas, [None]

    def hover(step):
        before[0] = canvas.hover.point
        ui.mouse("hover", QPointF(150 + 10 * step, 150))

    def answered_after(act):
        def move(step):
            before[0] = ui.live.curve.value
            act(step)

        return watch.series(move, lambda: ui.live.curve.value is not before[0])

    add("hover the lens", *watch.series(hover, lambda: canvas.hover.point is not before[0]))
    ui.mouse("press", QPointF(400, 200), RIGHT_BUTTON)
    add("pan", *answered_after(lambda step: ui.mouse("move", QPointF(406 + 2 * step, 200), RIGHT_BUTTON)))
    ui.mouse("release", QPointF(400, 200), RIGHT_BUTTON)
    centre = ui.pixel(5, 0)
    ui.mouse("hover", QPointF(5, 5))
    add("zoom", *answered_after(lambda step: ui.wheel(centre, 1 if step < EVENTS / 2 else -1)))
    sharp = []
    for notches in (1, 1, 3, -3, -2):
        ui.settle()
        before[0] = canvas.layers.shown[0]
        sharp.append(watch.time(lambda n=notches: ui.wheel(centre, n), lambda: canvas.layers.shown[0] is not before[0]))
    add("sharp picture after a zoom", np.median(sharp))
    scroller = ui.tab("Table").verticalScrollBar()
    jumps = iter(np.linspace(0, scroller.maximum(), 21).astype(int).tolist()[1:])
    add("scroll the table", milliseconds(lambda: (scroller.setValue(next(jumps)), QApplication.processEvents()), 20))
    ui.tab("Residuals")


def _write(add, ui, folder):
    def save(what, suffix):
        ui.settle()
        with longest_stall(lambda *figures: add(f"{what}; total / stall", *figures)):
            ui.give_path(folder / f"{time.time_ns()}{suffix}")

    ui.keys("Ctrl+S")
    save("save the project", ".regapp")
    for what, left_out in (("", ()), (", with no bands or slope", ("Confidence and prediction bands", "Slope"))):
        ui.keys("Ctrl+E")
        for choice in ("At the data's own x, with residuals", *left_out, "Save…"):
            ui.push(choice)
        save(f"export the curve at every x{what}", ".csv")
    ui.keys("Ctrl+Shift+E")
    ui.push("Save…")
    save("export a PDF", ".pdf")
    ui.push("Outliers, noise and scaling")
    with longest_stall(lambda *figures: add("robust LWR; total / stall", *figures)):
        ui.push("Robust: play down outliers")
    ui.push("Robust: play down outliers")
    ui.push("Outliers, noise and scaling")


def _other_families(add, ui, watch):
    ui.keys("F")
    for name, model in (("LOESS", Loess(0.1)), ("splines", Spline(12)), ("an equation", Equation("sine"))):
        with longest_stall(lambda *figures, name=name: add(f"switch to {name}; total / stall", *figures)):
            ui.document.set_model(model)
            ui.settle()
        _edit(add, ui, watch, name)
        if model.kind == "loess":
            _drag_slider(add, ui, watch, "Span", lambda step: 0.2 + 0.6 * ((step + 1) * 7 % 121) / 120)
    ui.document.set_model(Polynomial(5))


def _many_rows(add, ui, watch):
    with longest_stall(lambda *figures: add("select all, exclude and undo; total / stall", *figures)):
        for keys in ("Ctrl+A", "X", "Ctrl+Z"):
            ui.keys(keys)
    for step in range(2000):
        ui.document.add_points("Spray Points", {0: step / 200, 1: 0.0}, 2, Gesture.DRAG)
    ui.document.end_gesture()
    ui.settle()
    add("undo a spray of 4,000 points", watch.time(ui.document.undo, watch.shows_present_fit))


def _groups(add, path):
    """96 dose-response curves of 100 points, or 1,000 lines in a million rows."""
    import polars

    many, groups = path.stem.endswith("1M"), np.random.default_rng(SEED)
    count, each = (1000, 1000) if many else (96, 100)
    run, x = np.repeat(np.arange(count), each), np.tile(np.geomspace(0.01, 100, each), count)
    y = 1 / (1 + groups.uniform(0.3, 5, count)[run] / x) + groups.normal(0, 0.03, len(x))
    polars.DataFrame({"dose": x, "response": y, "well": [f"w{k}" for k in run]}).write_csv(path)
    ui = Driver()
    with _watching(ui) as watch:
        ui.open(path)
        ui.keys("P")
        ui.document.set_model(Polynomial(2) if many else Equation("logistic4"))
        ui.settle()
        with longest_stall(lambda *figures: add("group and fit 96 or 1,000 series; total / stall", *figures)):
            ui.pick("Group by", "well")
        _drag_point(add, ui, watch, "one of those series")


@contextmanager
def _watching(ui):
    watch, draw = Stopwatch(ui), Picture.draw_curves
    Picture.draw_curves = lambda picture, painter: (draw(picture, painter), painter.exact or watch.painted())
    try:
        yield watch
    finally:
        Picture.draw_curves = draw
        ui.close()
        gc.collect()


def _stock_frame(x, y):
    plot = pg.PlotWidget()
    plot.resize(880, 420)
    plot.addItem(pg.ScatterPlotItem(x, y, size=4, pen=None))
    plot.show()
    pump(200)
    frame = milliseconds(plot.viewport().repaint, 9)
    plot.close()
    return frame
