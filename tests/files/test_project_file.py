import dataclasses
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regapp import Descent, Fourier, LocalRegression, Polynomial, Terms
from regapp.data.column import Column
from regapp.data.dataset_cache import DatasetCache
from regapp.data.sheet import DELETED, EXCLUDED, Roles, Sheet
from regapp.errors import FileError, FitError
from regapp.files.project_file import load_project, save_project
from regapp.files.reading import ReadOptions
from regapp.project.project import Pin, Project, Source, View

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
        ]
    )
    sheet = sheet.applying(sheet.adding("", 2, {0: [0.1, 0.7], 1: 1 / 3, 3: 1}))[0]
    sheet = sheet.applying(sheet.marking("", np.array([4, 13]), EXCLUDED))[0]
    sheet = sheet.applying(sheet.marking("", np.array([5]), DELETED))[0]
    pin = Pin("old", 0, 1, values[0], values[2], 0.1 + 0.7, None, "abc")
    view = View((0.1, np.pi), (1e-300, 2.0), log_y=True, level=0.9)
    return Project(
        sheet,
        Roles((0,), 1, 3, True),
        model,
        (pin,),
        view,
        Source("a", str(Path("b").absolute()), ReadOptions(missing=("-9",))),
    )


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
    save_project(tmp_path / "a.regapp", project)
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
    save_project(path, full_project(Polynomial(1)))
    return path


def test_a_newer_file_says_so(saved, tmp_path):
    with pytest.raises(FileError, match=r"newer regapp \(format 2\)"):
        load_project(rewritten(saved, tmp_path / "b.regapp", lambda manifest: manifest.update(version=2)))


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


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "auto", "arrays/0", "arrays/3"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["a", "rows"]), inner),
    max_leaves=3,
)


@settings(max_examples=400)
@given(st.randoms(), JSON)
def test_any_manifest_gives_a_usable_project_or_a_message(saved, random, value):
    def change(node):
        key = random.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if isinstance(node[key], dict | list) and node[key] and random.random() < 0.85:
            change(node[key])
        else:
            node[key] = value

    try:
        project = load_project(rewritten(saved, saved.with_name("fuzzed.regapp"), change))
        fit = project.model.fit(DatasetCache().dataset(project.sheet, project.roles))
    except (FileError, FitError) as error:
        assert str(error).endswith(".")
    else:
        assert np.isfinite(fit.statistics.rmse)


def test_the_source_is_kept_relative_to_the_project(tmp_path):
    (tmp_path / "first").mkdir()
    source = Source("a.csv", str(tmp_path / "first" / "a.csv"))
    save_project(tmp_path / "first" / "p.regapp", replace(Project(), source=source))
    assert tmp_path.name.encode() not in (tmp_path / "first" / "p.regapp").read_bytes()
    moved = (tmp_path / "first").rename(tmp_path / "moved")
    assert load_project(moved / "p.regapp").source.path == str(moved / "a.csv")
