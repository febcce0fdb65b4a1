import dataclasses
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from regapp import Descent, Fourier, LocalRegression, Polynomial, Terms
from regapp.__main__ import main
from regapp.data.column import Column
from regapp.data.rows import Holdout, HoldoutKind
from regapp.data.sheet import DELETED, EXCLUDED, Sheet
from regapp.errors import FileError
from regapp.files.project_file import load_project, save_project
from regapp.files.reading import ReadOptions
from regapp.project.columns import with_choice, with_expression
from regapp.project.project import DrawnCurve, FitSpec, Project, Source
from regapp.project.series import ColumnChoice, RowRules
from regapp.project.view import View

FULLY_SET = Fourier(2, 0.1 + 0.2, ridge=1 / 3, solver=Descent("stochastic", 0.01, start=(1.0, 2.0)))


def full_project(model=FULLY_SET):
    values = np.random.default_rng(0).normal(size=(3, 12))
    values[1, :3] = np.nan, -0.0, 5e-324
    sheet = Sheet.of(
        [
            Column("when", values[0], origin=123_456_789, utc=True),
            Column("<b>\n=1 °", values[1], "µA"),
            Column("text", np.broadcast_to(np.nan, 12)),
            Column("sd", np.abs(values[2])),
            Column.of_texts("run", list("aaaaaabbbbbb")),
        ]
    )
    sheet = sheet.applying(sheet.adding("", 2, {0: [0.1, 0.7], 1: 1 / 3, 3: 1, 4: 0}))[0]
    sheet = sheet.applying(sheet.marking("", np.array([4, 13]), EXCLUDED))[0]
    sheet = sheet.applying(sheet.marking("", np.array([5]), DELETED))[0]
    view = View((0.1, np.pi), (1e-300, 2.0), log_y=True, level=0.9)
    source = Source("a", (str(Path("b").absolute()),), ReadOptions(missing=("-9",)))
    rules = RowRules("run != 'b' or sd < 2", (-5.0, 9.0), Holdout(HoldoutKind.RANDOM, 0.1, 3))
    drawn = DrawnCurve("old", 0, 1, values[0], values[2], 0.1 + 0.7, None)
    project, doubled = with_expression(Project(sheet, source=source), "2*y")
    project = with_choice(project, ColumnChoice((0,), (doubled,), 4, 3, True))
    kept = FitSpec(3, project.series[1], Polynomial(1, robust=True))
    return replace(project, model=model, rules=rules, view=view, kept=(kept,), drawn=(drawn,), active_id=1)


def bits(value):
    if dataclasses.is_dataclass(value):
        return type(value), [bits(getattr(value, each.name)) for each in dataclasses.fields(value)]
    if isinstance(value, dict):
        return {key: bits(each) for key, each in value.items()}
    if isinstance(value, tuple):
        return [bits(each) for each in value]
    return (value.dtype, value.tobytes()) if isinstance(value, np.ndarray) else repr(value)


@pytest.mark.parametrize("model", [full_project().model, Polynomial(), LocalRegression(0.1 + 0.2, 2), Terms("x")])
def test_everything_comes_back_bit_for_bit(tmp_path, model):
    project = full_project(model)
    save_project(tmp_path / "a.regapp", project, with_deleted=True)
    assert bits(load_project(tmp_path / "a.regapp")) == bits(project)


def rewritten(source, target, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        manifest = json.loads(old.read("project.json"))
        change(manifest)
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == "project.json" else old.read(name))
    return target


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("project") / "a.regapp"
    save_project(path, replace(full_project(Polynomial(1)), source=Source("a")))
    return path


def test_a_newer_file_says_so(saved, tmp_path):
    with pytest.raises(FileError, match=r"newer regapp \(format 3\)"):
        load_project(rewritten(saved, tmp_path / "b.regapp", lambda manifest: manifest.update(version=3)))


def test_damage_anywhere_is_refused_or_harmless(saved, tmp_path):
    content, expected, path = saved.read_bytes(), bits(load_project(saved)), tmp_path / "b.regapp"
    for position in range(0, len(content), 7):
        for damaged in (
            content[:position],
            content[:position] + bytes([content[position] ^ 0x55]) + content[position + 1 :],
        ):
            path.write_bytes(damaged)
            try:
                assert bits(load_project(path)) == expected
            except FileError as error:
                assert "b.regapp" in str(error)


def test_a_table_beside_the_project_is_found_after_both_move(tmp_path):
    (tmp_path / "first").mkdir()
    source = Source("a.csv", (str(tmp_path / "first" / "a.csv"),))
    save_project(tmp_path / "first" / "p.regapp", replace(Project(), source=source))
    moved = (tmp_path / "first").rename(tmp_path / "moved")
    assert load_project(moved / "p.regapp").source.paths == (str(moved / "a.csv"),)


def test_a_project_holds_only_what_can_be_seen_yet_its_author_can_reload(tmp_path, monkeypatch):
    secret, table = 1234.56789, tmp_path / "Clients" / "a.csv"
    columns = [
        Column("x", np.array([1, secret, 3])),
        Column("y", np.ones(3)),
        Column.of_texts("who", ["Ann", "Hidden", "Bo"]),
    ]
    sheet = Sheet.of(columns)
    sheet = sheet.applying(sheet.adding("", 1, {0: secret, 1: 2}))[0]
    sheet = sheet.applying(sheet.marking("", np.array([1, 3]), DELETED))[0]
    save_project(tmp_path / "p.regapp", Project(sheet, source=Source("a.csv", (str(table),))))
    content = (tmp_path / "p.regapp").read_bytes()
    assert not any(each in content for each in (b"Clients", b"Hidden", np.float64(secret).tobytes()))
    assert load_project(tmp_path / "p.regapp").source.paths == (str(table),)
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "someone else")
    assert load_project(tmp_path / "p.regapp").source.paths == (str(tmp_path / "a.csv"),)


OLD = Path(__file__).with_name("projects-v1")
EXPECTED = json.loads((OLD / "expected.json").read_text())


def check_old_project(path, expected, capsys):
    assert main(["fit", str(path), "--at", expected["at"], "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["n"], result["x"]) == (expected["n"], expected["x"])
    assert (result["predictions"][0]["y"], result["rmse"]) == pytest.approx((expected["y"], expected["rmse"]), rel=1e-7)


@pytest.mark.parametrize("name", EXPECTED)
def test_format_1_opens_and_survives_being_saved_again(name, tmp_path, capsys):
    check_old_project(OLD / name, EXPECTED[name], capsys)
    save_project(tmp_path / name, load_project(OLD / name))
    check_old_project(tmp_path / name, EXPECTED[name], capsys)


def test_the_reference_projects_open(shared_data, capsys):
    for name, expected in json.loads((shared_data / "projects-v1" / "expected.json").read_text()).items():
        check_old_project(shared_data / "projects-v1" / name, expected, capsys)


def test_format_1_keeps_its_pins_edits_and_view():
    project = load_project(OLD / "edited.regapp")
    assert [(each.label, each.loo_rmse) for each in project.drawn] == [("Polynomial, degree 1", 1.5)]
    assert (project.view.log_x, project.view.level, project.view.x_range) == (True, 0.9, (0.5, 10))
    assert (project.sheet.size, project.source.paths) == (32, (str(OLD / "t.csv"),))
