"""Series, computed columns, rules on rows and test data, through the command and the library."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import regapp
from regapp.__main__ import main
from tests.reference import plain_lwr

RANDOM = np.random.default_rng(0)
T, RUN = np.tile(np.arange(1.0, 11), 3), np.repeat([1, 2, 3], 10)
K = np.exp(0.3 * RUN - 0.2 * T + RANDOM.normal(0, 0.05, 30))
SD = 0.05 * K * RANDOM.uniform(0.8, 1.2, 30)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [
        f"{run},{t},{k!r},{sd!r},{'abc'[run - 1]}\n"
        for run, t, k, sd in zip(RUN, T, K.tolist(), SD.tolist(), strict=True)
    ]
    header = "run,t,k,sd,odd name\n"
    Path("all.csv").write_text(header + "".join(lines))
    for run in range(3):
        Path(f"run{run + 1}.csv").write_text(header + "".join(lines[10 * run : 10 * run + 10]))


def line(x, y, **options):
    return np.polyfit(x, y, 1, **options)[::-1]


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("run == 3 and t > 2", (RUN == 3) & (T > 2)),
        ("run = 1 | 2 < t <= 5", (RUN == 1) | ((T > 2) & (T <= 5))),
        ("`odd name` == b", RUN == 2),
        ("odd_name not in ('a', \"c\") && t^2 < 50", (RUN == 2) & (T**2 < 50)),
        ("not log(k) < -0.5", np.log(K) >= -0.5),
    ],
)
def test_where_picks_the_rows_and_counts_the_rest_as_excluded(capsys, condition, rows):
    data = regapp.read("all.csv", "t", "k", where=condition)
    assert_allclose(data.y, K[rows])
    assert main(["fit", "all.csv", "--x", "t", "--y", "k", "--where", condition]) == 0
    assert f"{rows.sum()} rows used, 0 skipped, {30 - rows.sum()} excluded" in capsys.readouterr().out


def test_sd_is_absolute_and_carried_through_a_transform(fit):
    result = fit("run1.csv --x 1/t --y 'log(k)' --sd sd --degree 1 --json")
    expected = sm.WLS(np.log(K[:10]), sm.add_constant(1 / T[:10]), (K / SD)[:10] ** 2).fit()
    assert_allclose(result["coefficients"], expected.params)
    assert_allclose(result["standard_errors"], np.sqrt(np.diag(expected.normalized_cov_params)))
    assert result["chi2"] == pytest.approx(expected.ssr)
    wider = fit("run1.csv --x 1/t --y 'log(k)' --sd 10*sd --degree 1 --json")
    assert_allclose(wider["standard_errors"], 10 * np.array(result["standard_errors"]))


@pytest.mark.parametrize(
    ("rule", "weights"), [("1/y", 1 / K), ("1/y^2", K**-2), ("1/x", 1 / T), ("1/x²", T**-2), ("run/sd", RUN / SD)]
)
def test_weights_by_rule(fit, rule, weights):
    assert_allclose(
        fit(f"all.csv --x t --y k --weights {rule} --degree 1 --json")["coefficients"], line(T, K, w=weights**0.5)
    )


def test_groups_y_columns_and_files_each_make_series(fit):
    for options, names in (
        ("all.csv --by run", "123"),
        ("all.csv --by 'odd name'", "abc"),
        ("run1.csv run2.csv run3.csv", ["run1.csv", "run2.csv", "run3.csv"]),
    ):
        series = fit(f"{options} --x t --y k --degree 1 --json")["series"]
        assert [each["name"] for each in series] == list(names)
        assert_allclose(
            [each["coefficients"] for each in series], [line(T[run == RUN], K[run == RUN]) for run in (1, 2, 3)]
        )
    series = fit("all.csv --x t --y k --y sd --degree 1 --json")["series"]
    assert [each["name"] for each in series] == ["k", "sd"]
    assert_allclose(series[1]["coefficients"], line(T, SD))
    assert any("pooled" in note for note in fit("all.csv --x t --y k --json")["notes"])


def test_sharing_agrees_with_the_f_test_in_the_command_and_the_library(fit):
    runs = np.equal.outer(RUN, [1, 2, 3]) * 1.0
    joint, apart = (sm.OLS(np.log(K), np.column_stack([runs, slopes])).fit() for slopes in (T, runs * T[:, None]))
    result = fit("all.csv --x t --y 'log(k)' --by run --degree 1 --share t --json")
    assert [result["comparison"][key] for key in "fp"] == pytest.approx(apart.compare_f_test(joint)[:2])
    fits = regapp.fit_groups(regapp.Polynomial(1), regapp.read_groups("all.csv", "t", "log(k)", by="run"), share="t")
    assert fits["2"].parameters["t"].value == pytest.approx(joint.params[3])
    assert fits["2"].parameters["t"].se == pytest.approx(joint.bse[3]) == result["series"][1]["parameters"]["t"]["se"]


@pytest.mark.parametrize("settings", ["--x t --y 'log(k)' --degree 1 --range 2,9", "settings.regapp"])
def test_many_files_give_one_row_each_and_a_bad_one_stops_none(fit, settings):
    fit("run1.csv --x t --y 'log(k)' --degree 1 --range 2,9 --out settings.regapp")
    Path("bad.csv").write_text("just words\n")
    fit(f"{settings} run1.csv bad.csv run2.csv --out summary.xlsx")
    headings, *rows = openpyxl.load_workbook("summary.xlsx").active.values
    assert [row[0] for row in rows] == ["run1.csv", "run2.csv", "bad.csv"]
    assert rows[1][headings.index("t")] == pytest.approx(line(T[11:19], np.log(K[11:19]))[1])
    assert "bad.csv" in rows[2][-1]


def test_test_rows_are_scored_and_never_fitted(fit):
    result = fit("run1.csv --x t --y 'log(k)' --degree 1 --test run2.csv --json")
    intercept, slope = line(T[:10], np.log(K[:10]))
    assert (result["n"], result["test_n"], result["skipped"]) == (10, 10, 0)
    assert result["test_rmse"] == pytest.approx(
        np.sqrt(np.mean((np.log(K[10:20]) - intercept - slope * T[10:20]) ** 2))
    )
    last = fit("run1.csv --x t --y k --degree 1 --hold-out last,0.3 --json")
    assert_allclose(last["coefficients"], line(T[:7], K[:7]))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--where 'run >'", "not a condition"),
        ("--where '__import__(\"os\")'", "not a condition"),
        ("--where 'odd_name == z'", "has no “z”"),
        ("--where 'run == 9'", "no points"),
        ("--y 'log(odd_name)'", "holds text"),
        ("--y 'k*sd' --sd sd", "not clear which"),
        ("--x t-1 --weights 1/x", "infinite in data row 1"),
        ("--share t", "several series"),
        ("--by run --degree 1 --share nothing", "nothing"),
        ("--by run --formula python", "one curve"),
    ],
)
def test_bad_requests_name_their_cause(capsys, options, cause):
    assert main(["fit", "all.csv", *shlex.split(options)]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("equation", "x", "y"),
    [("a*exp(-b*t)", "t", "k"), ("sd = a*k", "k", "sd"), ("a*exp(-k*t)", "t", "k"), ("a*exp(-x/t)", "t", "k")],
)
def test_an_equation_names_its_own_columns(fit, equation, x, y):
    result = fit(f"run1.csv --model '{equation}' --json")
    assert (result["x"], result["y"]) == ([x], y)


def test_suggest_ranks_the_model_that_made_the_data_high(fit):
    x = np.linspace(0.2, 12, 60)
    np.savetxt(
        "enzyme.csv",
        np.column_stack([x, 7 * x / (2 + x) + np.random.default_rng(1).normal(0, 0.05, 60)]),
        delimiter=",",
    )
    names = [each["name"] for each in fit("enzyme.csv --suggest --json")["ranking"]]
    assert "michaelis-menten" in names[:2]
    assert names == [each.name for each in regapp.suggest(regapp.read("enzyme.csv"))]


def test_an_expression_may_leave_out_a_columns_unit(fit):
    Path("rates.csv").write_text("T (K),k [1/s]\n300,1\n320,3\n340,8\n360,99\n")
    result = fit("rates.csv --x 1/T --y 'log(k)' --where 'T < 350' --degree 1 --json")
    assert_allclose(result["coefficients"], line(1 / np.array([300, 320, 340]), np.log([1, 3, 8])))


def test_files_that_name_their_own_y_are_matched_and_others_say_what_they_lack(fit):
    Path("a.csv").write_text("nm,sample A\n1,2\n2,4\n4,8\n")
    Path("b.csv").write_text("nm,sample B\n1,3\n2,6\n4,12\n")
    Path("c.csv").write_text("p,q\n1,3\n2,6\n4,12\n")
    result = fit("a.csv b.csv c.csv --degree 1 --json")
    assert result["series"][1]["coefficients"][1] == pytest.approx(3)
    assert "“sample B”" in result["notes"][0] and "no column “nm”" in result["series"][2]["error"]


def test_too_many_groups_are_refused(capsys):
    np.savetxt("many.csv", RANDOM.normal(size=(3000, 3)), delimiter=",")
    assert main(["fit", "many.csv", "--by", "col3"]) == 2
    assert "2,000" in capsys.readouterr().err


def test_a_windows_code_page_keeps_the_minus_signs():
    command = [
        sys.executable,
        "-m",
        "regapp",
        "fit",
        Path("run1.csv").absolute(),
        "--x",
        "t",
        "--y",
        "k",
        "--degree",
        "4",
        "--sd",
        "sd",
    ]
    root = Path(__file__).parents[1]
    text = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, cwd=root).decode("cp1252")
    assert "?" not in text and "-" in text and "t^4" in text and "chi²" in text


def test_the_test_file_chooses_the_tau_of_its_least_error(fit):
    x, noise = np.linspace(0, 10, 60), np.random.default_rng(3).normal(0, 0.5, (2, 60))
    y, unseen = np.sin(x) + noise[0], np.sin(x + 0.08) + noise[1]
    np.savetxt("train.csv", np.column_stack([x, y]), delimiter=",", header="t,v", comments="")
    np.savetxt("valid.csv", np.column_stack([x + 0.08, unseen]), delimiter=",", header="t,v", comments="")
    result = fit("train.csv --tau auto --test valid.csv --auto-by-test --json")
    taus = np.geomspace(0.2, 1.5, 100)
    errors = [np.sqrt(np.mean((unseen - [plain_lwr(x, y, at, tau) for at in x + 0.08]) ** 2)) for tau in taus]
    assert result["tau"] == pytest.approx(taus[np.argmin(errors)], rel=0.03)
