import csv
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

from regapp import Dataset, LocalRegression, Polynomial
from regapp.__main__ import main
from tests.reference import noisy_wave

X, Y = noisy_wave("even", 40)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "".join(f"{x!r},{y!r},{1 + k % 3}\n" for k, (x, y) in enumerate(zip(X.tolist(), Y.tolist(), strict=True)))
    (tmp_path / "wave.csv").write_text(f"time,=1+1,sd\n{rows}11,NA,1\n")
    days = "".join(f"2024-03-{day:02},{2 * day}\n" for day in range(1, 21))
    (tmp_path / "dated.csv").write_text(f"day,level\n{days}")
    return tmp_path


def table(path, **dialect):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines(), **dialect))


def test_json_agrees_with_statsmodels(fit):
    result = fit("wave.csv --degree 2 --at -1e-1 --json")
    expected = sm.OLS(Y, np.vander(X, 3, increasing=True)).fit()
    assert [result[key] for key in ("model", "degree", "x", "y", "n", "skipped")] == [
        "polynomial",
        2,
        ["time"],
        "=1+1",
        40,
        1,
    ]
    assert_allclose([result["coefficients"], result["standard_errors"]], [expected.params, expected.bse])
    frame = expected.get_prediction([1, -0.1, 0.01]).summary_frame().drop(columns="mean_se")
    assert_allclose(list(result["predictions"][0].values()), [-0.1, *frame.iloc[0]])


def test_weights_and_several_inputs(fit):
    sd = 1 + np.arange(40) % 3
    assert_allclose(fit("wave.csv --degree 1 --sd sd --json")["coefficients"], np.polyfit(X, Y, 1, w=1 / sd)[::-1])
    result = fit("wave.csv --x time --x sd --y col2 --terms time*sd --at 2,3 --json")
    slope, intercept = np.polyfit(X * sd, Y, 1)
    assert result["predictions"][0]["y"] == pytest.approx(intercept + 6 * slope)


def test_the_curve_is_written_at_full_precision(fit, folder):
    assert "LWR, τ = 0.5" in fit("wave.csv --tau 0.5 --out curve.csv")
    header, *rows = table(folder / "curve.csv")
    x, y = np.array(rows, float).T[:2]
    assert header[:3] == ["time", "fit", "ci95_low"]
    assert (x[0], x[-1]) == (X.min(), X.max())
    assert_allclose(y, LocalRegression(0.5).fit(Dataset(X, Y)).predict(x), rtol=0, atol=1e-15)


def test_residuals_marks_and_names_reach_spreadsheets_safely(fit, folder):
    fit("wave.csv --degree 1 --out rows.csv --grid data --decimal-comma")
    header, *rows = table(folder / "rows.csv", delimiter=";")
    assert header[-3:] == ["'=1+1", "residual", "status"]
    assert [row[-1] for row in rows] == [""] * 40 + ["skipped"]
    residuals = [float(row[-2].replace(",", ".")) for row in rows[:40]]
    assert_allclose(residuals, Y - np.polyval(np.polyfit(X, Y, 1), X))
    fit("wave.csv --degree 1 --out rows.xlsx --grid data")
    sheet = openpyxl.load_workbook(folder / "rows.xlsx").active
    assert (sheet["H1"].value, sheet["H1"].data_type) == ("=1+1", "s")
    assert sheet["I2"].value == pytest.approx(residuals[0])


def test_dates(fit, folder):
    result = fit(
        "dated.csv --tau 36h --at 2024-03-02T12:00 --at-y 10 --json --out c.csv --grid 2024-03-01,2024-03-02,6h"
    )
    assert (result["tau"], result["x_min"]) == (1.5, "2024-03-01T00:00:00")
    assert result["predictions"][0]["y"] == pytest.approx(5)
    assert result["solutions"][0]["x"] == ["2024-03-05T00:00:00"]
    assert [row[0][11:] for row in table(folder / "c.csv")[1:]] == [
        "00:00:00",
        "06:00:00",
        "12:00:00",
        "18:00:00",
        "00:00:00",
    ]
    (folder / "wanted.csv").write_text("when\n2024-03-10\n2024-03-15\n")
    fit("dated.csv --degree 1 --out c.csv --grid wanted.csv")
    assert_allclose([float(row[1]) for row in table(folder / "c.csv")[1:]], [20, 30])


def test_a_project_repeats_its_fit_and_applies_to_another_table(fit, folder):
    first = fit("wave.csv --degree 3 --ridge 0.5 --json --out saved.regapp")
    assert fit("saved.regapp --json") == first
    (folder / "other.csv").write_text("=1+1,time\n" + "".join(f"{k**2},{k}\n" for k in range(9)))
    expected = Polynomial(3, ridge=0.5).fit(Dataset(np.arange(9), np.arange(9) ** 2))
    assert_allclose(fit("saved.regapp --data other.csv --json")["coefficients"], expected.coefficients)


def test_undefined_figures_are_null(fit, folder):
    (folder / "two.csv").write_text("x,y\n1,5\n2,5\n")
    result = fit("two.csv --at 3 --json")
    assert result["r2"] is result["loo_rmse"] is result["predictions"][0]["ci_low"] is None


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("absent.csv", "absent.csv"),
        ("wave.csv --x nothing", "nothing"),
        ("wave.csv --x sd --degree 3", "4 distinct sd values"),
        ("wave.csv --degree 21", "from 0 to 20"),
        ("wave.csv --degree 1.5", "whole number"),
        ("wave.csv --tau nan", "--tau"),
        ("wave.csv --tau -1", "positive"),
        ("wave.csv --tau 1 --degree 2", "not allowed"),
        ("wave.csv --tau 1 --ridge 2", "--ridge does not apply"),
        ("wave.csv --tau 1 --solver batch", "--solver does not apply"),
        ("wave.csv --size 3", "--size does not apply"),
        ("wave.csv --degree 1 --solver batch --rate 9", "largest stable rate"),
        ("wave.csv --terms log(x-5)", "undefined"),
        ("wave.csv --at 1,2", "1 input"),
        ("wave.csv --at inf", "finite"),
        ("dated.csv --at 5", "not a date"),
        ("wave.csv --level 95", "between 0 and 1"),
        ("wave.csv --out wave.csv", "overwrite the input"),
        ("wave.csv --out no/such/folder.csv", "Cannot write"),
        ("wave.csv --out curve.docx", "must end in"),
        ("wave.csv --out c.csv --grid 0,1,1e-12", "10,000,000"),
        ("dated.csv --out c.csv --grid wave.csv", "There is no column"),
        ("wave.csv --terms sin(2*x", "A bracket is missing"),
        ("wave.csv --frobnicate", "frobnicate"),
    ],
)
def test_a_bad_request_gets_one_message_and_touches_nothing(line, cause, capsys, folder):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert main(["fit", *line.split()]) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert cause in printed.err
    assert printed.err.count("\n") == 1
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize("name", ["curve.csv", "curve.xlsx", "curve.regapp", "curve.png", "curve.pdf"])
def test_a_full_disk_leaves_the_old_file_whole(name, folder):
    resource = pytest.importorskip("resource")
    (folder / name).write_text("old")
    run = subprocess.run(
        [sys.executable, "-m", "regapp", "fit", "wave.csv", "--out", name],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert (run.returncode, run.stdout) == (2, "")
    assert "Traceback" not in run.stderr
    assert (folder / name).read_text() == "old"
    assert len(list(folder.iterdir())) == 3


def test_the_command_loads_no_qt():
    code = "import sys; from regapp.__main__ import main; main(['fit', 'wave.csv', '--out', 'c.csv'])"
    code += "; print(list(sys.modules))"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "regapp.cli" in loaded
    assert "PySide6" not in loaded


def test_a_project_protects_its_data_file_and_its_kind_of_x(fit, folder, capsys):
    fit("dated.csv --tau 6h --out saved.regapp")
    before = (folder / "dated.csv").read_bytes()
    for line, reason in (("--out dated.csv", "overwrite"), ("--data wave.csv --x time --y sd", "for dates")):
        assert main(["fit", "saved.regapp", *line.split()]) == 2
        assert reason in capsys.readouterr().err
    assert (folder / "dated.csv").read_bytes() == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_stdout_gets_one_message():
    with Path("/dev/full").open("w") as full:
        run = subprocess.run([sys.executable, "-m", "regapp", "fit", "wave.csv"], stdout=full, stderr=subprocess.PIPE)
    assert (run.returncode, run.stderr) == (2, b"regapp: Cannot print the result: no space left on device.\n")
