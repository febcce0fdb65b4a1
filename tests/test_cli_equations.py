"""The command's options for equations, and the user's saved ones."""

import shlex

import numpy as np
import pytest

from regapp import Dataset, Equation
from regapp.__main__ import main
from regapp.errors import UserError
from regapp.files.own_equations import forget_equation, own_equations, save_equation

X = np.linspace(0, 10, 101)
NOISE = np.random.default_rng(0).normal(0, 0.02, 101)
DECAY = 3 * np.exp(-X / 2) + 1 + NOISE
PEAKS = np.exp(-((X - 3) ** 2)) + 2 * np.exp(-((X - 6) ** 2)) + NOISE


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, y in (("decay", DECAY), ("peaks", PEAKS)):
        np.savetxt(f"{name}.csv", np.column_stack([X, y]), delimiter=",", header="t,signal", comments="")


def test_constraints_reach_the_fit_and_the_project(fit):
    options = "--model 'a*exp(-x/t) + c' --start a=2 --fix c=1 --bound t=2.5,inf --derive 'half=t*log(2)'"
    result = fit(f"decay.csv {options} --json --out saved.regapp")
    expected = Equation("a*exp(-x/2.5) + 1").fit(Dataset(X, DECAY)).parameters["a"].value
    assert [result["parameters"][name]["value"] for name in "atc"] == pytest.approx([expected, 2.5, 1])
    assert result["derived"]["half"]["value"] == pytest.approx(2.5 * np.log(2))
    assert any("t sits on its bound" in note for note in result["notes"])
    assert fit("saved.regapp --json")["parameters"] == result["parameters"]


def test_peaks(fit):
    result = fit("peaks.csv --model gaussian-peaks --json")
    assert (result["model"], result["peaks"]) == ("gaussian-peaks", 2)
    assert result["derived"]["area2"]["value"] == pytest.approx(2 * np.sqrt(np.pi), rel=0.02)
    one = fit("peaks.csv --model lorentzian-peaks --peaks 1 --baseline none --json")
    assert list(one["parameters"]) == ["height1", "position1", "fwhm1"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--fix a=1", "goes with an equation"), ("--model sine --peaks 2", "model of peaks"),
        ("--model line --start slope", "as in a=1"), ("--model line --bound slope=1", "two numbers"),
        ("--model line --fix slope=much", "not a finite number"), ("--model voigt-peaks --peaks many", "whole number"),
        ("--model logarithm", "log(x)"),
    ],
)  # fmt: skip
def test_mistakes_get_one_message(capsys, options, message):
    assert main(["fit", "decay.csv", *shlex.split(options)]) == 2
    assert message in capsys.readouterr().err


def test_a_saved_equation_is_listed_and_its_project_needs_it_no_more(fit, capsys):
    save_equation("my decay", Equation("a*exp(-x/t) + c", {"half": "t*log(2)"}))
    assert main(["models"]) == 0
    listing = capsys.readouterr().out
    assert all(name in listing for name in ("my decay", "logistic4", "gaussian-peaks"))
    result = fit("decay.csv --model 'my decay' --json --out saved.regapp")
    forget_equation("my decay")
    assert not own_equations()
    assert fit("saved.regapp --json")["derived"] == result["derived"] != {}


@pytest.mark.parametrize(("name", "text"), [("", "a*x"), ("Sine", "a*x"), ("broken", "a*(x")])
def test_what_cannot_be_saved(name, text):
    with pytest.raises(UserError):
        save_equation(name, Equation(text))
    assert not own_equations()
