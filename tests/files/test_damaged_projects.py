"""Whatever is done to a project file, it opens and can be fitted and saved, or gets one quick message."""

import copy
import json
import tracemalloc
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regapp import Equation, LocalRegression, Loess, Peaks, Polynomial, Spline, Terms
from regapp.__main__ import main
from regapp.analysis.comparison import fit_project
from regapp.analysis.outcome import Fitter
from regapp.errors import FileError, UserError
from regapp.files.examples import simulated_project
from regapp.files.project_file import load_project, save_project, source_name
from regapp.learn.simulation import Simulation
from regapp.project.project import Source
from tests.files.test_project_file import FULLY_SET, full_project

MANIFEST = "project.json"
MODELS = [
    FULLY_SET, Polynomial(1), Spline(3), Terms("x"), LocalRegression(0.5), Loess(0.9), Peaks(count=1),
    Equation("a*x + b", start={"a": 1}, fix={"b": 0}, bounds={"a": (0, np.inf)}),
]  # fmt: skip
ODD_VALUES = [
    None, True, False, -1, 0, 1, 2, 7, 30_000_000, 2**31, 2**63, 10**400, 0.5, -0.0, 5e-324, 1e308, -1e308,
    "", "auto", "x", "x9", "arrays/0", "arrays/3", "../a", "\0", "(" * 3000,
    [], [[]], [0], [1, 0], ["a", "b"], [["a", 1]], [["a", [1]]],
    [0] * 3000, {}, {"a": 1}, {"number": "nan"}, {"number": "inf"}, {"kind": "descent", "settings": {}},
    {"kind": "polynomial", "settings": {}},
]  # fmt: skip
# The files are of a few kB.
MOST_BYTES = 30_000_000


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return members | {MANIFEST: json.loads(members[MANIFEST])}


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    path, found = tmp_path_factory.mktemp("projects") / "a.regapp", []
    projects = [replace(full_project(model), source=Source("a")) for model in MODELS]
    for project in [*projects, simulated_project(Simulation())]:
        save_project(path, project)
        found.append(members_of(path))
    return found + [members_of(each) for each in sorted(Path(__file__).with_name("projects-v1").glob("*.regapp"))]


def write(path, members, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return path


def places(node):
    """Every container in the JSON, with each of its keys."""
    if isinstance(node, dict | list):
        for key in list(node) if isinstance(node, dict) else range(min(len(node), 8)):
            yield node, key
            yield from places(node[key])


def change_manifest(manifest, random):
    every = list(places(manifest))
    of_model = list(places(manifest.get("model")))
    node, key = random.choice(of_model if of_model and random.random() < 0.3 else every)
    change = random.choice(["odd", "alike", "alike", "alike", "borrowed", "dropped", "repeated"])
    if change == "dropped":
        del node[key]
    elif change == "repeated" and isinstance(node, list):
        node.append(copy.deepcopy(node[key]))
    elif change == "borrowed":
        other, other_key = random.choice(every)
        node[key] = copy.deepcopy(other[other_key])
    else:
        # A value of the same type gets past the schema.
        alike = [each for each in ODD_VALUES if type(each) is type(node[key]) and each is not None]
        node[key] = copy.deepcopy(random.choice(alike if change == "alike" and alike else ODD_VALUES))


def change_array(members, random):
    name = random.choice([name for name in members if name != MANIFEST])
    content = members.pop(name)
    value = np.float64(random.choice([np.nan, np.inf, -1, 0.5, 1e308, 1e15, 0])).tobytes()
    changed = [None, b"", content[:-3], content[:-8], content * 2, value + content[8:], value * (len(content) // 8)]
    if (content := random.choice(changed)) is not None:
        members[name] = content


def opened(path):
    """The project or the refusal, either of which must take little memory."""
    tracemalloc.start()
    try:
        source_name(path)
        result = load_project(path)
    except FileError as error:
        result = error
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < MOST_BYTES
    return result


@settings(max_examples=300)
@given(st.randoms(use_true_random=True))
def test_a_changed_project_is_usable_or_refused(originals, tmp_path_factory, random):
    members, path = copy.deepcopy(random.choice(originals)), tmp_path_factory.getbasetemp() / "changed.regapp"
    for _ in range(random.choice([1, 1, 2])):
        if random.random() < 0.15:
            change_array(members, random)
        else:
            change_manifest(members[MANIFEST], random)
    project = opened(write(path, members))
    if isinstance(project, FileError):
        assert "changed.regapp" in str(project)
        return
    assert main(["fit", str(path), "--json"]) in (0, 2)
    try:
        fits = fit_project(project, Fitter())
    except UserError as error:
        assert str(error).endswith(".")
    else:
        assert all(np.isfinite(each.outcome.fit.statistics.rmse) if each.outcome.fit else each.problem for each in fits)
    save_project(path, project)
    assert load_project(path).sheet.size == project.sheet.size


@pytest.mark.parametrize("counts", [["rows"], ["rows", "file_rows"]])
def test_a_small_file_cannot_claim_millions_of_rows(originals, tmp_path, counts):
    members = copy.deepcopy(originals[0])
    members[MANIFEST] |= dict.fromkeys(counts, 30_000_000)
    if "file_rows" in counts:
        members[MANIFEST]["columns"] = [column | {"values": None} for column in members[MANIFEST]["columns"]]
    assert "its size" in str(opened(write(tmp_path / "a.regapp", members)))


@pytest.mark.parametrize("compression", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
@pytest.mark.parametrize("hides_size", [False, True])
def test_a_small_file_cannot_unpack_to_a_large_one(tmp_path, compression, hides_size):
    with zipfile.ZipFile(path := tmp_path / "a.regapp", "w", compression) as archive:
        archive.writestr(MANIFEST, b" " * (MOST_BYTES + 1))
        if hides_size:
            archive.getinfo(MANIFEST).file_size = 100
    assert isinstance(opened(path), FileError)


def test_a_small_project_that_was_zipped_again_opens(originals, tmp_path):
    assert load_project(write(tmp_path / "a.regapp", originals[0], zipfile.ZIP_DEFLATED)).model == FULLY_SET
