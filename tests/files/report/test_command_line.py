"""The line in a report is run, and must give the result that the report has."""

import json
import shlex
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from regapp import Equation, Polynomial, Terms
from regapp.analysis.comparison import fit_project
from regapp.analysis.outcome import Fitter
from regapp.cli.inputs import project_from
from regapp.cli.options import Parser
from regapp.data.rows import Holdout, HoldoutKind
from regapp.data.sheet import EXCLUDED
from regapp.files.project_file import save_project
from regapp.files.report.command_line import repeat_of
from regapp.files.report.subject import Asked, ProjectFile, Subject
from regapp.project.columns import with_name
from regapp.project.project import ReadOff, Source
from tests.models import EXAMPLES

LAB = "lab.csv --x t --y level"


def project_of(line):
    return project_from(Parser().parse_intermixed_args(shlex.split(line)))[0]


def repeated(project, fit):
    """Runs the project's line, checks it against the project's fits, and gives it."""
    fits = fit_project(project, Fitter(simplifies=True))
    repeat = repeat_of(Subject(project, fits, ProjectFile("work.regapp"), "1", Asked.of(project)))
    if repeat.needs_project:
        save_project(Path("work.regapp"), project)
    result = fit(str(repeat.command).removeprefix("regapp fit ") + " --json")
    for again, ours in zip(result.get("series", [result]), fits, strict=True):
        statistics = ours.outcome.fit.statistics
        assert (again["n"], again["rss"]) == (statistics.n, pytest.approx(statistics.rss, rel=1e-12))
    return repeat


@pytest.fixture
def reported(fit, monkeypatch):
    """Runs a command, and gives its JSON and the line that its report would have."""

    def run(line):
        found = []
        monkeypatch.setattr("regapp.cli.documents.write_workbook", lambda _, subject: found.append(repeat_of(subject)))
        return fit(f"{line} --json --workbook unused.xlsx"), found[0]

    return run


@pytest.mark.parametrize("model", EXAMPLES, ids=lambda model: model.kind)
@pytest.mark.parametrize("general", [{}, {"robust": True, "noise": "plain"}], ids=["usual", "robust"])
def test_every_model_is_repeated(fit, model, general):
    model = replace(model, **general)
    repeat = repeated(replace(project_of(LAB), model=model), fit)
    assert not repeat.needs_project
    assert project_of(str(repeat.command).removeprefix("regapp fit")).model == model


@pytest.mark.parametrize(
    "line",
    [
        "lab.csv",
        f"{LAB} --degree 3 --ridge auto --no-intercept --scaling none --level 0.9",
        f"{LAB} --basis fourier --size auto --period 6.283185307179586 --at -1e-3 --at-y 3.2 --area 1,2 --extrema",
        f"{LAB} --tau auto --local-degree 2 --hold-out random,0.25 --auto-by-test",
        f"{LAB} --degree 2 --solver stochastic --rate 0.01 --steps 50 --batch-size 4 --seed 3",
        f"{LAB} --where 'kind == \"wt\" and z < 1.9' --range 1,9 --hold-out last --weights 1/y^2",
        f"{LAB} --terms=-x,log(t) --weights z --test more.csv",
        f"{LAB} --model lorentzian-peaks --peaks 1 --baseline linear --start position1=8",
        "lab.csv --x t --y rate --by kind --model michaelis-menten --share Km --sd sd",
        "lab.csv --x t --y rate --model 'V*t/(K+t)+c' --fix c=-0.1 --bound K=0,inf --derive 'e2=V/K' --sd sd --sd-x sd",
        "lab.csv --x t --x z --y level --y rate --degree 1 --share z --at 2,1.5",
        "lab.csv --x 'log(t)' --y 1/rate --sd sd --degree 2",
        "lab.csv more.csv --x t --y level --degree 4",
        "lab.csv more.csv --x t --y rate --by kind --degree 2",
        '"./-it\'s odd.csv" --x col1 --y col2 --y col4 --degree 2',
        "dated.csv --tau 20h --range 2024-03-02T01:00,2024-03-15 --at 2024-03-05T12:30",
        "local.txt --separator ';' --decimal , --date-order dmy --missing 77 --header-row 1 --encoding utf-8",
    ],
)
def test_a_command_s_report_repeats_the_command(fit, reported, folder, line):
    result, repeat = reported(line)
    assert not repeat.needs_project and str(folder) not in str(repeat.command)
    assert fit(str(repeat.command).removeprefix("regapp fit ") + " --json") == result


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")
def test_a_shell_passes_odd_names_on_as_they_are(reported):
    line = str(reported("\"./-it's odd.csv\" --x col1 --y col2 --model 'a*x^2 + b'")[1].command)
    words = subprocess.check_output(["sh", "-c", f"printf '%s\\n' {line}"], text=True).splitlines()
    assert words == shlex.split(line) and "--x=-dose $HOME" in words


def test_the_line_names_no_folder(reported, folder):
    assert (
        str(reported(f"{folder / 'lab.csv'} --x t --y z")[1].command) == "regapp fit lab.csv --x t --y z --degree auto"
    )


def test_a_renamed_column_goes_by_the_file_s_name_unless_the_model_uses_the_new_one(fit):
    project = with_name(project_of(f"{LAB} --where 't > 2' --degree 3"), 0, "time")
    assert '--x t --y level --where "t > 2"' in str(repeated(project, fit).command)
    assert repeated(replace(project, model=Terms("time, time^2")), fit).needs_project
    assert repeated(replace(project, model=Equation("a + b*time")), fit).needs_project


def test_a_stand_in_for_too_flexible_a_model_is_what_is_repeated(fit):
    project = replace(project_of(f"{LAB} --range 0,1"), model=Polynomial(9))
    assert "--degree 3" in str(repeated(project, fit).command)


def test_values_listed_in_the_window_are_asked_for(fit):
    project = replace(project_of(LAB), read_off=ReadOff("well A\t3.5", "1 2.5", (1.0, 4.0)))
    assert str(repeated(project, fit).command).endswith('--at 1 --at 2.5 --at-y 3.5 --area "1,4"')


def test_what_no_option_can_say_takes_the_project(fit):
    project = project_of("lab.csv --x t --y rate --by kind --degree 2")
    sheet, rows = project.sheet, np.array([3])
    changed = {
        "by hand": replace(project, sheet=sheet.applying(sheet.marking("", rows, EXCLUDED))[0]),
        "edited": replace(project, sheet=sheet.applying(sheet.setting("", rows, {2: 9.0}))[0]),
        "no file": replace(project, source=Source("Pasted cells")),
        "hidden": replace(project, series=(project.series[0], replace(project.series[1], is_hidden=True))),
        "afresh": replace(project, rules=replace(project.rules, holdout=Holdout(HoldoutKind.RANDOM, seed=4))),
    }
    for reason, each in changed.items():
        repeat = repeated(each, fit)
        assert reason in repeat.needs_project and str(repeat.command) == "regapp fit work.regapp"


def test_a_file_that_has_changed_since_is_not_named(fit, folder):
    project = project_of(LAB)
    shutil.copy(folder / "more.csv", folder / "lab.csv")
    assert repeated(project, fit).needs_project


PROJECTS = Path(__file__).parents[1] / "projects-v1"


@pytest.mark.parametrize("name", json.loads((PROJECTS / "expected.json").read_text()))
@pytest.mark.parametrize("options", ["", "--degree 1 --ridge 0 --solver exact --hold-out last --level 0.8"])
def test_options_given_with_a_project_are_repeated(fit, reported, folder, name, options):
    name = Path(name).with_suffix(".regapp").name
    shutil.copy(PROJECTS / name, folder)
    result, repeat = reported(f"{name} {options}")
    assert fit(str(repeat.command).removeprefix("regapp fit ") + " --json") == result


def test_a_test_file_is_remembered_by_a_saved_project(fit):
    save_project(Path("tested.regapp"), project_of(f"{LAB} --degree 2 --test more.csv"))
    fit("tested.regapp --report r.html")
    page = Path("r.html").read_text(encoding="utf-8")
    assert "tested on the rows of more.csv" in page and "by hand" not in page
