import csv
import re
import shutil
import subprocess

import numpy as np
import openpyxl
import pytest
from scipy import special

from regapp import Dataset, FitError, Fourier, Gaussians, LocalRegression, Polynomial, Sigmoids, Spline, Terms
from regapp.data.column import Column
from regapp.fitting.nonlinear import Equation, Peaks
from regapp.formulas import equation_of, formula_of
from tests.reference import noisy_wave

NASTY = "=1+1 <b>50% a_b \"q\" \\ */ ??/ ''' °µΩé漢 $#&{}^~\nimport os"
NOON = 1_577_880_000_000_000  # 2020-01-01 12:00, which spreadsheets count as day 43831.5


def case(model, kind="even", shift=0, scale=1, origin=None):
    x, y = noisy_wave(kind, 80)
    x = shift + scale * x
    return model.fit(Dataset(x, y)), [Column(NASTY, x, origin=origin)], Column(NASTY + "y", y)


def two_inputs():
    x = np.random.default_rng(0).uniform(0, 1, (60, 2)) * [30, 5] + [1990, 0]
    y = np.sin(x[:, 0] / 9) * x[:, 1]
    return (Polynomial(3).fit(Dataset(x, y)), [Column("year", x[:, 0]), Column("dose", x[:, 1])], Column("y", y))


CASES = {
    "constant": case(Polynomial(0)),
    "cubic": case(Polynomial(3)),
    "origin": case(Polynomial(3, intercept=False)),
    "years": case(Polynomial(6), shift=1900, scale=12),
    "unix": case(Polynomial(3), shift=1.7e9, scale=360),
    "nanometres": case(Polynomial(8), shift=4e-7, scale=3e-8),
    "twenty": case(Polynomial(20)),
    "heavy": case(Polynomial(14), "heavy"),
    "dates": case(Polynomial(4), origin=NOON),
    "gaussians": case(Gaussians(6)),
    "sigmoids": case(Sigmoids(6)),
    "fourier": case(Fourier(3), shift=-4),
    "terms": case(Terms("-x^2, 1/(x+1)/2, log2(x+1), abs(x-5)^(1/2), 2^-x, atan(x-3), (-x)^3"), shift=0.1),
    "reciprocal": case(Terms("1/(x+1), 1/(x+2)/3*x")),
    "equation": case(Equation("a*exp(-k*x)*sin(w*x + p) - c", start={"k": -0.01})),
    "equation-years": case(Equation("sine"), shift=1990),
    "equation-functions": case(Equation("a*erf(x - 5) - b*max(x, 3) + c*sign(x - 4.01)/min(x + 1, 2) + d*erfc(x)")),
    "peaks": case(Peaks("lorentzian", 2, "linear")),
    "spline": case(Spline(7)),
    "lwr": case(LocalRegression(0.5)),
    "lwr-dates": case(LocalRegression(0.8), origin=NOON),
    "lwr-gaps": case(LocalRegression(0.1), "gappy"),
    "two": two_inputs(),
}
each_case = pytest.mark.parametrize("name", CASES)


def places(name, count=41):
    fit = CASES[name][0]
    if name == "two":
        return fit.data.x[:count]
    return np.concatenate([np.linspace(*fit.data.x_range, count), fit.data.x[:9]])


def assert_matches(name, x, values, tolerance=None):
    fit = CASES[name][0]
    tolerance = tolerance or (1e-6 if name.startswith("lwr") else 1e-9)
    expected = fit.predict(x)
    scale = np.maximum(fit.data.y_span, np.abs(expected) if name == "heavy" else 0)
    assert (np.abs(np.asarray(values, float) - expected) / scale).max() <= tolerance, name


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def python_function(name):
    module = {}
    exec(formula_of(*CASES[name], "python").text, module)
    return module["f"]


@each_case
def test_python(name):
    x = places(name, 5001)
    assert_matches(name, x, python_function(name)(x))
    assert np.shape(python_function(name)(x[0])) == ()


def test_python_takes_dates_and_refuses_to_extrapolate_pieces():
    assert python_function("dates")("2020-01-03") == python_function("dates")(1.5)
    assert python_function("two")(2000, 3) == python_function("two")([2000, 3])
    with pytest.raises(ValueError, match="outside the fitted range"):
        python_function("lwr")(10.5)


@needs("cc")
@each_case
def test_c(name, tmp_path):
    x = places(name)
    calls = "".join(f'printf("%.17g\\n", f({", ".join(map(repr, np.atleast_1d(at).tolist()))}));' for at in x)
    source = f"{formula_of(*CASES[name], 'c').text}\n#include <stdio.h>\nint main(void) {{ {calls} return 0; }}"
    (tmp_path / "f.c").write_text(source)
    subprocess.run(["cc", "-std=c99", "-Wall", "-Werror", "f.c", "-lm"], cwd=tmp_path, check=True)
    assert_matches(name, x, subprocess.check_output([tmp_path / "a.out"]).split())


@needs("soffice")
def test_excel_formulas_in_libreoffice(tmp_path):
    book = openpyxl.Workbook()
    for name, (fit, inputs, y) in CASES.items():
        formula, sheet = formula_of(fit, inputs, y, "excel"), book.create_sheet(name)
        rows = [line.split("\t") for line in formula.text.splitlines()]
        assert all(len(digits.strip("0")) <= 15 for digits in re.findall(r"\d+", formula.text.replace(".", "")))
        for row in rows if formula.is_table else ():
            sheet.append([float(each) if re.fullmatch(r"[-\d.E+]+", each) else each or None for each in row])
        working = rows[1][1:4] if formula.is_table else rows[0]
        x = places(name).reshape(-1, len(inputs)) + (43831.5 if inputs[0].is_date else 0)
        for number, point in enumerate([*x.tolist(), [-1e6] * len(inputs)], 2):
            filled = [re.sub(r"(?<![$A-Z])([A-D])2\b", rf"\g<1>{number}", each) for each in working]
            for column, value in enumerate([*point, *filled], 1):
                sheet.cell(number, column, value)
    book.save(tmp_path / "in.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out", "in.xlsx"],
                   cwd=tmp_path, check=True, capture_output=True)  # fmt: skip
    computed = openpyxl.load_workbook(tmp_path / "out" / "in.xlsx", data_only=True)
    for name, (_, inputs, _) in CASES.items():
        x = places(name)
        values = [computed[name].cell(row + 2, len(inputs) + 1).value for row in range(len(x) + 1)]
        assert_matches(name, x, values[:-1])
        assert (values[-1] == "outside the fitted range") == name.startswith(("lwr", "spline"))
    assert computed["lwr"]["A1"].value.startswith("'=1+1")


def test_excel_with_a_decimal_comma():
    fit = Polynomial(1).fit(Dataset([0, 1], [0.5, 2]))
    dated = Column("t", fit.data.x, origin=0)
    assert formula_of(fit, [dated], dated, "excel", decimal_comma=True).text == "=0,5+1,5*(A2-DATE(1970;1;1))\n"
    table = formula_of(*CASES["lwr"], "excel", decimal_comma=True).text
    assert "." not in "".join("".join(row) for row in list(csv.reader(table.splitlines(), delimiter="\t"))[1:])


@needs("pdflatex")
def test_latex_compiles_whatever_the_names(tmp_path):
    body = "".join(f"\\[\n{formula_of(*each, 'latex').text}\\]\n\\newpage\n" for each in CASES.values())
    (tmp_path / "f.tex").write_text(f"\\documentclass{{article}}\\begin{{document}}\n{body}\\end{{document}}")
    run = subprocess.run(["pdflatex", "-halt-on-error", "f.tex"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout[-1500:]


def typed_in(equation, x):
    """Evaluates the text on screen, as a reader with a calculator would."""
    names = {"x": x, "t": x, "π": np.pi, "ln": np.log, "atan": np.arctan}
    names |= {name: getattr(np, name) for name in ("exp", "tanh", "sin", "cos", "log2", "abs", "sign")}
    names |= {"erf": special.erf, "erfc": special.erfc, "min": np.minimum, "max": np.maximum}

    def value(line):
        line = re.sub("[⁰¹²³⁴-⁹⁻]+", lambda match: "**" + match[0], line.split(" = ")[1])
        return eval(line.translate(str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−·×", "0123456789--**")).replace("^", "**"), names)

    if equation.notes[0].startswith("u ="):
        names["u"] = value(equation.notes[0])
    return value("".join(equation.terms))


@pytest.mark.parametrize("name", [name for name in CASES if not name.startswith(("lwr", "spline", "two"))])
def test_the_equation_on_screen_gives_the_curve(name):
    x = places(name, 400)
    assert_matches(name, x, typed_in(equation_of(*CASES[name], with_numbers=True), x), 1e-3)


def test_plain_powers_where_they_are_accurate_and_centred_where_not():
    fit = Polynomial(2).fit(Dataset([0, 1, 2, 3], [1, 1.5, 3, 5.5]))
    assert str(equation_of(fit, [Column("month", fit.data.x)], Column("kg", fit.data.y))) == "kg = 1 + 0.5·month²"
    assert equation_of(*CASES["unix"]).notes[0] == "u = (x − 1700002000) / 2000"
    assert equation_of(*CASES["dates"]).notes[0].endswith("in days since 2020-01-01 12:00:00")


def test_the_equation_has_the_coefficients_of_the_table_even_for_years():
    year = np.arange(1980.0, 2021)
    fit = Polynomial(3).fit(Dataset(year, np.sin(year / 15)))
    text = equation_of(fit, [Column("year", year)], Column("y", fit.data.y))
    assert not text.notes
    assert float(re.search(r"[\d.]+", text.terms[1])[0]) == pytest.approx(abs(fit.coefficients[1]), rel=1e-6)


def test_a_reciprocal_term_is_a_quotient():
    fit = Terms("1/x").fit(Dataset([1, 2, 4], [6086, 3044, 1523]))
    assert str(equation_of(fit, [Column("T", fit.data.x)], Column("k", fit.data.y))) == "k = 2 + 6084 / T"


def test_an_equation_is_shown_in_its_symbols():
    x = np.arange(1.0, 9)
    data, rate = Dataset(x, x / (2 + x)), Column("rate", x)
    assert str(equation_of(Equation("michaelis-menten").fit(data), [Column("conc", x)], rate)) == (
        "rate = Vmax·conc/(Km + conc)"
    )
    assert str(equation_of(Equation("a*exp(-x/t)").fit(data), [Column("t", x)], rate)) == "rate = a·exp(−x/t)\nx = t"


def test_voigt_peaks_are_written_as_pieces():
    x = np.linspace(0, 10, 80)
    fit = Peaks("voigt", 1).fit(Dataset(x, special.voigt_profile(x - 4, 0.5, 0.4)))
    formula, module = formula_of(fit, [Column("x", x)], Column("y", x), "python"), {}
    exec(formula.text, module)
    assert formula.is_table
    assert np.abs(module["f"](x) - fit.data.y).max() < 1e-6


def test_lwr_pieces_are_compact_and_limited():
    assert formula_of(*CASES["lwr"], "python").text.count("\n    [") < 150
    x, y = noisy_wave("even", 30_000)
    with pytest.raises(FitError, match="limit of 20,000 cubic pieces"):
        formula_of(LocalRegression(1e-4).fit(Dataset(x, y)), [Column("x", x)], Column("y", y), "c")


def test_a_short_computed_column_stands_in_the_equation_as_itself(fit, tmp_path):
    (path := tmp_path / "rates.csv").write_text("T,k\n1,1\n2,3\n4,4\n5,9\n")
    lines = fit(f"{path.as_posix()} --x 1/T --y 'ln(k)' --degree 1").splitlines()
    (equation,) = (line for line in lines if " = " in line and not line.startswith("Polynomial"))
    assert equation.startswith("ln(k) = ") and equation.endswith("·(1/T)")
