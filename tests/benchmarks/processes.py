"""Whole processes: the command, the start of the window, and its memory and idling."""

import compileall
import contextlib
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import polars

import regapp
from regapp.files.reading import read_table
from tests.benchmarks.table import SEED, milliseconds, wave_file

PANDAS = """
import sys, pandas, statsmodels.api as sm
table = pandas.read_csv(sys.argv[1])
curve = sm.nonparametric.lowess(table.y, table.x, frac=0.1, it=0, delta=0.01 * (table.x.max() - table.x.min()))
pandas.DataFrame(curve[:: max(1, len(curve) // 1000)]).to_csv(sys.argv[2])
"""
OTHER_COMMANDS = {
    "an equation, with intervals": "--model sine --json",
    "Suggest": "--degree 1 --suggest --json",
    "a PDF report of a cubic": "--degree 3 --report report.pdf",
}
# Each ends at its first frame.
FIRST_FRAME = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
def run():
    window = next(each for each in QApplication.topLevelWidgets() if each.isVisible())
    while not window.windowHandle().isExposed():
        QApplication.processEvents()
    QApplication.processEvents()
    os._exit(0)
QApplication.exec = staticmethod(run)
"""
OURS = FIRST_FRAME + "from regapp.__main__ import main; main([])"
BARE = FIRST_FRAME + "import pyqtgraph as pg; plot = pg.plot([1, 2, 3]); QApplication.exec()"
EDITS = """
import pathlib, sys, time
from PySide6.QtCore import QPointF
from tests.benchmarks.window import start
from tests.driver import Driver, pump
start()
ui = Driver()
ui.open(pathlib.Path(sys.argv[1]))
ui.push("Local")
ui.keys("P")
for edit in range(1000):
    at = QPointF(150 + edit * 0.6, 190 + edit % 40)
    ui.mouse("press", at), ui.mouse("move", at + QPointF(5, 9)), ui.mouse("release", at)
    ui.settle() if edit % 100 == 99 else pump(15)
assert len(ui.document.history.done) > 900
pump(3000)
before = time.process_time()
pump(5000)
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0], (time.process_time() - before) / 5 * 100)
ui.close()
"""


def _python(*arguments):
    return subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def measure(table, sizes, spreads, folder):
    # As after an install, and as the peers are.
    compileall.compile_dir(Path(regapp.__file__).parent, quiet=1)
    for size in sizes:
        for spread in spreads:
            table.add("Command: CSV to an exported LWR curve", size, spread, _command(wave_file(folder, spread, size)))
        for name, options in OTHER_COMMANDS.items():
            command = partial(_python, "-m", "regapp", "fit", wave_file(folder, "even", size), *options.split())
            with contextlib.chdir(folder):
                table.add(f"Command: {name}", size, "even", milliseconds(command, 3))
    _two_million(table, folder)
    ours, bare = np.median(
        [[milliseconds(lambda c=code: _python("-c", c), 1) for code in (OURS, BARE)] for _ in range(7)], 0
    )
    table.add("Start to the first frame: regapp / bare pyqtgraph", "100", "even", ours, bare)
    if "10M" in sizes:
        kilobytes, busy = map(float, _python("-c", EDITS, wave_file(folder, "even", "10M")).split())
        table.add("Peak memory after Auto and 1,000 edits, MB", "10M", "even", kilobytes * 1024 / 1e6)
        table.add("Idle, % of one core", "10M", "even", busy)


def _command(path):
    return milliseconds(
        lambda: _python("-m", "regapp", "fit", path, "--tau", "0.2", "--out", path.with_name("out.csv"))
    )


def _two_million(table, folder):
    random, path = np.random.default_rng(SEED), folder / "two.csv"
    x = random.uniform(0, 10, 2_000_000)
    frame = polars.DataFrame({"x": x, "y": np.sin(x) + random.normal(0, 0.3, len(x))})
    frame.write_csv(path, float_precision=6)
    script = milliseconds(lambda: _python("-c", PANDAS, path, folder / "out.csv"))
    table.add("Command, 2M rows: regapp / pandas and statsmodels", "1M", "even", _command(path), script)
    dated = frame.with_columns(x=np.datetime64("2024-01-01", "ms") + np.arange(len(x)) * 10_000)
    for name, content, options in (
        ("clean", frame, {}),
        ("decimal commas", frame, {"separator": ";", "decimal_comma": True}),
        ("dated", dated, {}),
    ):
        content.write_csv(path, float_precision=6, datetime_format="%Y-%m-%d %H:%M:%S", **options)
        readers = lambda: read_table(path), lambda options=options: polars.read_csv(path, **options)
        times = np.median([[milliseconds(read, 1) for read in readers] for _ in range(9)], 0)
        table.add(f"Read 2M rows, {name}: regapp / `polars.read_csv`", "1M", "even", *times)
