import re
import shutil
import subprocess
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose

from regapp.__main__ import main
from regapp.files.project_file import load_project, save_project
from tests.models import EXAMPLES

LAB = "lab.csv --x t --y level"
CASES = {
    "shared": "lab.csv --x t --y rate --by kind --model michaelis-menten --share Km --sd sd --at 2 --at-y 4",
    "inputs": "lab.csv --x t --x z --y level --y rate --degree 2 --hold-out random",
    "groups": "lab.csv --x t --y level --by kind --span 0.5 --range 1,9",
    "dated": "dated.csv --degree 4",
    "dated_local": "dated.csv --tau 20h",
    "dated_y": "dated.csv --x level --y when --degree 1",
    "old": "old.csv --model sine",
    "high": "lab.csv --x t+2000 --y level --degree 9",
    "voigt": f"{LAB} --model voigt-peaks --peaks 1",
    "negated": f"{LAB} --terms=-x^2,1/x,2-exp(-x) --no-intercept",
}


def column(book, sheet, heading):
    rows = list(book[sheet].values)
    return [row[rows[0].index(heading)] for row in rows[1:]]


def numbers(values):
    return np.array(
        [openpyxl.utils.datetime.to_excel(each) if hasattr(each, "year") else each for each in values], float
    )


def row_of(sheet, *start):
    return next(row for row in sheet.iter_rows() if tuple(cell.value for cell in row[: len(start)]) == start)


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_a_spreadsheet_works_out_the_same_curve_from_the_formulas(fit, folder):
    fit(f"{LAB} --out p.regapp")
    for model in EXAMPLES:
        save_project(Path("p.regapp"), replace(load_project(Path("p.regapp")), model=model))
        fit(f"p.regapp --workbook {model.kind}.xlsx")
    for name, line in CASES.items():
        fit(f"{line} --workbook {name}.xlsx")
    names = sorted(path.name for path in folder.glob("*.xlsx"))
    (folder / "bare").mkdir()
    for name in names:
        # This drops the values that were stored with the formulas.
        openpyxl.load_workbook(name).save(f"bare/{name}")
    moved = openpyxl.load_workbook("shared.xlsx")
    row_of(moved["Fit"], "wt")[2].value = 7
    moved.save("bare/moved.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "done", *Path("bare").iterdir()]
    subprocess.run(command, check=True, capture_output=True, timeout=300)

    for name in names:
        ours, theirs = (openpyxl.load_workbook(path, data_only=True) for path in (name, f"done/{name}"))
        assert all(str(each).startswith("=") for each in column(openpyxl.load_workbook(name), "Curve", "Fitted")), name
        scale = np.ptp(numbers(column(ours, "Curve", "Fitted")))
        for sheet, heading in (("Data", "Fitted"), ("Data", "Residual"), ("Curve", "Fitted")):
            expected, found = (numbers(column(book, sheet, heading)) for book in (ours, theirs))
            assert_allclose(found, expected, rtol=0, atol=scale * (2e-4 if "Pieces" in ours else 1e-6), err_msg=name)
    moved = openpyxl.load_workbook("done/moved.xlsx", data_only=True)
    t, v_max = numbers(column(moved, "Data", "t")), row_of(moved["Fit"], "ko")[1].value
    assert_allclose(column(moved, "Data", "Fitted")[30:], (v_max * t / (7 + t))[30:])


def test_the_formula_is_made_of_the_parameters_cells(fit):
    fit(f"{LAB} --degree 2 --hold-out last,0.1 --at 4 --workbook w.xlsx")
    t, level = np.loadtxt("lab.csv", delimiter=",", skiprows=1, usecols=(0, 1)).T
    expected = np.polyfit(t[:54], level[:54], 2)
    book, values = openpyxl.load_workbook("w.xlsx"), openpyxl.load_workbook("w.xlsx", data_only=True)
    cells = [row_of(book["Fit"], name)[1] for name in ("intercept", "t", "t²")]
    assert_allclose([each.value for each in cells], expected[::-1])
    a, b, c = (f"Fit!$B${each.row}" for each in cells)
    assert column(book, "Data", "Fitted")[0] == f"={a}+{b}*A2+{c}*A2^2"
    assert_allclose(column(values, "Data", "Residual"), level - np.polyval(expected, t))
    assert column(book, "Data", "Status") == [None] * 54 + ["test"] * 6
    assert row_of(book["Read off"], 4)[1].value == pytest.approx(np.polyval(expected, 4))
    assert len(book["Fit"]._charts) == 2


def test_each_series_has_a_row_and_cells_show_few_of_their_digits(fit):
    result = fit("lab.csv --x t --y rate --by kind --model michaelis-menten --workbook w.xlsx --json")
    book = openpyxl.load_workbook("w.xlsx", data_only=True)
    for heading, part in (("Km", "value"), ("Km SE", "se")):
        assert_allclose(
            column(book, "Parameters", heading), [each["parameters"]["Km"][part] for each in result["series"]]
        )
    assert row_of(book["Fit"], "ko")[2].value == column(book, "Parameters", "Km")[1]
    worked_out = [*book["Data"][2][3:5], *book["Curve"][3][1:7]]
    assert all(re.fullmatch(r"0\.0{2,4}", cell.number_format) for cell in worked_out)


def test_a_curve_with_no_formula_has_its_values_and_says_so(fit):
    fit(f"{LAB} --x z --tau 0.5 --workbook w.xlsx")
    book = openpyxl.load_workbook("w.xlsx")
    assert np.isfinite(numbers(column(book, "Data", "Fitted"))).all()
    assert any("plain values" in str(row[0]) for row in book["Fit"].values)


@pytest.mark.parametrize("option", ["--workbook w.xlsx", "--out w.xlsx --grid data"])
def test_names_stay_text(fit, folder, option):
    (folder / "names.csv").write_text("=A1,<r>&</r>,g\n" + "".join(f"{k}.5,{k * k},{{=B{k % 2}}}\n" for k in range(12)))
    fit(f"names.csv --x col1 --y col2 --by g --degree 1 {option}")
    cells = [cell for sheet in openpyxl.load_workbook("w.xlsx") for row in sheet.iter_rows() for cell in row]
    assert {"=A1", "<r>&</r>", "{=B1}"} <= {cell.value.strip() for cell in cells if cell.data_type == "s"}
    with zipfile.ZipFile("w.xlsx") as archive:
        assert not any(b"f>A1<" in archive.read(name) for name in archive.namelist())


def test_too_much_data_is_refused_before_any_fit(folder, capsys, monkeypatch):
    (folder / "big.csv").write_text("x,y\n" + "".join(f"{k}.5,{k % 7}\n" for k in range(100_001)))
    monkeypatch.setattr("regapp.cli.command.fit_project", None)
    assert main(["fit", "big.csv", "--workbook", "w.xlsx"]) == 2
    assert "at most 100,000 points" in capsys.readouterr().err and not (folder / "w.xlsx").exists()
