import gc

import numpy as np
import pytest
from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QApplication

from regapp.app import configure
from regapp.document import recovery
from regapp.ui.window import Window
from tests.driver import Driver


@pytest.fixture(autouse=True)
def program(qapp, qtbot, tmp_path, monkeypatch):
    """The application as it runs, with settings and recovery copies in a scratch folder."""
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    monkeypatch.setattr(recovery, "_root", lambda: tmp_path / "home" / "regapp" / "regapp" / "recovery")
    configure(qapp)
    yield
    assert not Window.opened
    gc.enable()


@pytest.fixture
def ui():
    driver = Driver()
    yield driver
    driver.close()


@pytest.fixture
def wave(tmp_path):
    """A file of 60 noisy points, with a column of standard deviations and a second input."""
    random = np.random.default_rng(1)
    t, z, sd = np.linspace(1, 9, 60), random.uniform(0, 4, 60), random.uniform(0.1, 0.3, 60)
    level = 5 + 2 * np.sin(t) + random.normal(0, sd)
    path = tmp_path / "wave.csv"
    np.savetxt(path, np.column_stack([t, level, sd, z]), "%.17g", ",", header="t,level,sd,z", comments="")
    return path


@pytest.fixture
def opened(ui, wave):
    """The columns of the wave, which the window has open with the Point tool."""
    ui.open(wave)
    ui.keys("P")
    return np.loadtxt(wave, delimiter=",", skiprows=1).T
