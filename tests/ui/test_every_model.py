"""Every model gives the library's numbers in the window, the command, the formulas, validation and saving."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPushButton

from regapp import Dataset, Equation
from regapp.files.project_file import load_project, save_project
from regapp.fitting.settings import Kind
from regapp.project.project import Project
from tests.models import EXAMPLES

each_model = pytest.mark.parametrize("model", EXAMPLES, ids=lambda model: model.kind)


@each_model
def test_the_window_the_command_and_the_formula_agree(ui, opened, model, tmp_path, fit):
    t, level, *_ = opened
    expected = model.fit(Dataset(t, level, names=["t"]))
    ui.document.set_model(model)
    assert_allclose(ui.fit.predict(t), expected.predict(t), rtol=1e-7)
    assert ui.find(model.family.title, QPushButton).isChecked()
    for setting in model.settings:
        if setting.has_auto and setting.switched_on is None:
            assert float(ui.text(setting.label)) == getattr(model, setting.name)
    for name, parameter in expected.parameters.items():
        shown = ui.text(f"Value of {name}").split()[0].replace("−", "-")
        assert float(shown) == pytest.approx(parameter.value, abs=0.06 * parameter.se)

    ui.tab("Validation")
    assert (ui.live.validation.value is not None) == bool(model.tuning_setting)
    ui.push("Formula…")
    ui.push("Copy")
    module = {}
    exec(QGuiApplication.clipboard().text(), module)
    assert_allclose(module["f"](t), expected.predict(t), atol=1e-5)

    ui.keys("Ctrl+S")
    ui.give_path(tmp_path / "work.regapp")
    assert load_project(tmp_path / "work.regapp").model == model
    result = fit(f"'{tmp_path / 'work.regapp'}' --at 4 --json")
    assert_allclose(
        [result["predictions"][0][edge] for edge in expected.band(4.0)._fields], expected.band(4.0), rtol=1e-6
    )
    assert list(result["parameters"]) == list(expected.parameters)


@pytest.mark.parametrize(
    "model", [each for each in EXAMPLES if each.family != Equation.family], ids=lambda model: model.kind
)
def test_each_setting_is_an_option_and_a_key(wave, model, fit):
    given = [each for each in model.settings if each.kind is not Kind.SWITCH and getattr(model, each.name)]
    options = " ".join(f"--{each.option} '{getattr(model, each.name)}'" for each in given)
    basis = "" if any(each.selects_model for each in given) else f"--basis {model.kind}"
    result = fit(f"'{wave}' {basis} {options} --json")
    assert {key: result[key] for key in model.identity()} == model.identity()


def test_infinite_bounds_and_nested_settings_come_back(tmp_path):
    model = Equation("a*exp(-x/t)", bounds={"t": (0, np.inf), "a": (-np.inf, 5)}, fix={"a": 2})
    save_project(tmp_path / "p.regapp", replace(Project(), model=model))
    assert load_project(tmp_path / "p.regapp").model == model
