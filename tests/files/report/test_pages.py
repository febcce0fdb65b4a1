import base64
import re
import shlex
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import statsmodels.api as sm

from regapp.__main__ import main
from regapp.data import notation
from regapp.data.sheet import DELETED, EXCLUDED
from regapp.files.project_file import load_project, save_project
from regapp.project.project import ReadOff
from regapp.ui.report_pdf import Piece, paged
from tests.models import EXAMPLES

LAB = "lab.csv --x t --y level"


class Page(HTMLParser):
    """The tags of a report, its text, and the cells of each row of its tables."""

    def __init__(self, path="r.html"):
        super().__init__()
        self.tags, self.rows, self.text, self.links, self._is_in_row = set(), [], "", [], False
        self.feed(Path(path).read_text(encoding="utf-8").replace("\N{NO-BREAK SPACE}", " "))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]
        if tag == "tr":
            self._is_in_row = True
            self.rows.append([])

    def handle_endtag(self, tag):
        self._is_in_row &= tag != "tr"

    def handle_data(self, data):
        self.text += data
        if self._is_in_row:
            self.rows[-1].append(data)


def test_the_numbers_are_statsmodels_rounded_by_their_errors(fit):
    fit(f"{LAB} --degree 1 --noise plain --at 4 --report r.html")
    t, level = np.loadtxt("lab.csv", delimiter=",", skiprows=1, usecols=(0, 1)).T
    expected, page = sm.OLS(level, sm.add_constant(t)).fit(), Page()
    for name, value, se, ends in zip(
        ("intercept", "slope"), expected.params, expected.bse, expected.conf_int(), strict=True
    ):
        assert [name, notation.plus_minus(value, se), notation.interval(*ends, se)] in page.rows
    assert ["60", notation.figure(expected.rsquared)] in [row[:2] for row in page.rows]
    at = expected.get_prediction([1, 4]).summary_frame().iloc[0]
    assert page.rows[-1][:2] == ["4", f"{at['mean']:.3f}"]
    assert "level on t (60 points) was fitted by least squares with a polynomial of degree 1." in page.text


def test_the_page_stands_alone_and_names_stay_text(fit, folder):
    fit(f"\"{folder}/-it's odd.csv\" --x col1 --y col2 --y col5 --title '<script>x</script> m^2' --out r.html")
    page = Page()
    assert "<b>=1+1</b>" in page.text and "<script>x</script> m2" in page.text
    assert not page.tags & {"b", "r", "script", "link"} and "sup" in page.tags
    (figure,) = page.links
    svg = base64.b64decode(figure.removeprefix("data:image/svg+xml;base64,")).decode()
    assert "residual" in "".join(ElementTree.fromstring(svg).itertext())
    assert folder.name not in page.text + svg


@pytest.mark.parametrize("model", EXAMPLES, ids=lambda model: model.kind)
def test_every_model_has_its_own_words(fit, model):
    fit(f"{LAB} --out p.regapp")
    save_project(Path("p.regapp"), replace(load_project(Path("p.regapp")), model=model))
    fit("p.regapp --at-y 3 --area 1,5 --extrema --report r.html")
    words = {"polynomial": "degree 5", "local": "τ = 0.4", "loess": "span of 0.3", "gaussian": "6 evenly spread Gauss",
             "sigmoid": "6 evenly spread sigm", "fourier": "harmonic 3", "spline": "7 evenly", "terms": "terms x, x^2",
             "equation": "level = a·sin(w·t + p) + c", "peaks": "2 Gaussian peaks"}  # fmt: skip
    text = Page().text
    assert words[model.kind] in text.partition("Method")[2] and not re.search(r"\b(nan|None\W*$|inf)\b", text)


def test_series_get_a_row_each_and_the_test_of_sharing(fit):
    result = fit("lab.csv --x t --y rate --by kind --model michaelis-menten --share Km --report r.html --json")
    page = Page()
    assert ["kind", "Vmax", "Km (shared)"] in [row[:3] for row in page.rows]
    for each in result["series"]:
        v_max = each["parameters"]["Vmax"]
        assert [each["name"], notation.plus_minus(v_max["value"], v_max["se"])] in [row[:2] for row in page.rows]
    alone = fit("lab.csv --x t --y rate --by kind --model michaelis-menten --json")["series"]
    for each in alone:
        km = each["parameters"]["Km"]
        assert f"{notation.plus_minus(km['value'], km['se'])} for {each['name']}" in page.text
    assert "F(1, 56)" in page.text and "with Km shared" in page.text
    assert "3 free parameters, so 57 residual degrees of freedom" in page.text and "efficiency = Vmax/Km" in page.text


def test_each_peak_has_a_row_under_its_units(fit, folder):
    x = np.linspace(0, 10, 200)
    y = 1 + 5 * np.exp(-((x - 3) ** 2)) + 2 * np.exp(-((x - 7) ** 2)) + np.random.default_rng(0).normal(0, 0.05, 200)
    np.savetxt(folder / "run.csv", np.column_stack([x, y]), delimiter=",", header="t (min),A (mAU)", comments="")
    result = fit("run.csv --model gaussian-peaks --report r.html --json")
    rows, area = Page().rows, result["derived"]["area2"]
    assert rows[0] == ["Peak", "Position (min)", "Height (mAU)", "FWHM (min)", "Area (mAU·min)"]
    assert (rows[2][0], rows[2][-2]) == ("2", notation.plus_minus(area["value"], area["se"]))
    assert (rows[4][0], rows[4][-1]) == ("baseline", "mAU")


def test_all_that_was_done_to_the_rows_is_told(fit):
    fit(f"{LAB} --degree 3 --range 1,10 --hold-out last,0.1 --out p.regapp")
    project = load_project(Path("p.regapp"))
    sheet = project.sheet
    for row, status in ((10, EXCLUDED), (11, DELETED)):
        sheet = sheet.applying(sheet.marking("", np.array([row]), status))[0]
    sheet = sheet.applying(sheet.setting("", np.array([20, 60]), {0: 4.0, 1: [9.0, 2.5]}))[0]
    save_project(Path("p.regapp"), replace(project, sheet=sheet, read_off=ReadOff(given_y="well <A>\t3")))
    fit("p.regapp --report r.html")
    page = Page()
    assert "used, 49; held out, 6; filtered out, 4; excluded, 1; deleted, 1." in page.text
    changes = {row[0]: row[1:] for row in page.rows}
    assert (changes["Excluded"][0], changes["Deleted"][0], changes["Added"]) == ("11", "12", ["61", "4", "2.5"])
    assert changes["Edited"][3:] == ["9", f"was {project.sheet.values(1)[20]:.7g}"]
    assert changes["well <A>"][0] == "3"
    assert "Only the project file, p.regapp, can repeat this fit" in page.text


def test_a_table_with_no_header_is_in_x_and_y(fit, folder):
    (folder / "bare.csv").write_text("1.5,2\n2,3\n3,7\n4,8\n5.5,9\n")
    fit("bare.csv --degree 1 --report r.html")
    words, _, line = Page().text.partition("regapp fit")
    assert "dependence of y on x" in words and "col1" not in words and "--x col1" in line


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
def test_a_pdf_of_many_pages_has_every_row_once_and_all_that_follows(fit):
    places = [f"{k + 0.4375}" for k in range(100, 250)]
    fit(f"{LAB} --degree 1 --report r.pdf " + " ".join(f"--at {each}" for each in places))
    text = subprocess.check_output(["pdftotext", "-layout", "r.pdf", "-"]).decode()
    tables, _, rest = text.partition("Method")
    assert re.findall(r"\d+\.4375\b", tables) == places and tables.count("Remark") >= 3
    assert "dependence" in rest and "--degree 1" in rest


def test_pages_break_between_rows_and_never_after_a_heading():
    text, heading = Piece(None, [85], gap=0), Piece(None, [8], gap=0, leads=True)
    table = Piece(None, list(range(20, 160, 10)), gap=0, head=10)
    pages = [[each[1:] for each in page] for page in paged([text, heading, table], 100)]
    assert pages == [[(0, 85, 0)], [(0, 8, 0), (0, 90, 8)], [(0, 10, 0), (90, 150, 10)]]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--report r.docx", "--report must end in"),
        ("--workbook w.csv", "--workbook must end in .xlsx"),
        ("--report r.pdf --out ./r.pdf", "a file of their own"),
        ("--report gone/r.pdf", "Cannot write"),
        ("--x z --at-y 3 --report r.pdf", "one input"),
    ],
)
def test_a_bad_request_gets_one_message_and_writes_nothing(options, reason, folder, capsys):
    before = set(folder.iterdir())
    assert main(["fit", *shlex.split(f"{LAB} {options}")]) == 2
    assert reason in capsys.readouterr().err and set(folder.iterdir()) == before
