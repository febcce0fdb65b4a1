"""Equations, peaks and Suggest, through the window. The expected values and errors are those of R's nls."""

import numpy as np
import polars
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from regapp.fitting.nonlinear import Equation
from regapp.ui.plot.plot import LEFT, TOP
from tests.driver import LEFT_BUTTON, RIGHT_BUTTON, pump, wait_until

DNASE = {
    "bottom": (-0.00789714, 0.0171997),
    "top": (2.377239, 0.109516),
    "EC50": (4.514989, 0.460889),
    "hill": (0.9411069, 0.0504804),
}
PUROMYCIN = {"Vmax": (212.6837, 6.94716), "Km": (0.06412128, 0.00828095)}
INDOMETH = {
    "a1": (0.1915479, 0.110626),
    "k1": (0.1673307, 0.13171),
    "a2": (2.029278, 0.109903),
    "k2": (1.784949, 0.2225),
}
PEAKS = {
    "height1": (5.018214, 0.0431579),
    "position1": (4.173609, 0.0143986),
    "fwhm1": (1.565594, 0.0232253),
    "height2": (3.109625, 0.0550531),
    "position2": (5.675803, 0.0210283),
    "fwhm2": (1.42667, 0.0321943),
    "baseline": (0.9966912, 0.00945723),
}
X = np.linspace(0, 10, 120)
NOISE = np.random.default_rng(0).normal(0, 0.08, 120)


def bump(at, fwhm):
    return np.exp(-4 * np.log(2) * ((X - at) / fwhm) ** 2)


def open_points(ui, folder, y):
    np.savetxt(folder / "points.csv", np.column_stack([X, y]), delimiter=",", header="time,signal", comments="")
    ui.open(folder / "points.csv")


def pick_tile(ui, title):
    ui.settle()
    tiles = QApplication.activePopupWidget().list
    (item,) = tiles.findItems(title, Qt.MatchFlag.MatchExactly)
    tiles.scrollToItem(item)
    QTest.mouseClick(tiles.viewport(), LEFT_BUTTON, pos=tiles.visualItemRect(item).center())
    ui.settle()


def press(ui, name):
    QTest.mouseClick(ui.find(name), LEFT_BUTTON)
    ui.settle()


def from_library(ui, title):
    ui.push("Equation")
    press(ui, "Library")
    pick_tile(ui, title)


def assert_agrees(ui, expected):
    found = ui.fit.parameters
    assert found.keys() == expected.keys()
    for name, (value, error) in expected.items():
        assert (found[name].value, found[name].se) == pytest.approx((value, error), rel=1e-4)


def drag(ui, start, by, widget=None, release=True):
    ui.mouse("hover", start, widget=widget)
    ui.mouse("press", start, widget=widget)
    for share in (0.3, 0.6, 1):
        # pyqtgraph drops moves that come less than 10 ms apart.
        pump(15)
        ui.mouse("move", start + QPointF(by * share, 0), widget=widget)
    ui.settle()
    if release:
        ui.mouse("release", start + QPointF(by, 0), widget=widget)
        ui.settle()


def handle(ui, index):
    return QPointF(ui.window.peak_handles.items[index].pos()) + QPointF(LEFT, TOP)


@pytest.fixture
def decay(ui, tmp_path):
    open_points(ui, tmp_path, 4 * np.exp(-0.5 * X) + 1 + NOISE)
    ui.push("Equation")


@pytest.fixture
def peaks(ui, tmp_path):
    open_points(ui, tmp_path, 1 + 5 * bump(4.2, 1.6) + 3 * bump(5.7, 1.4) + NOISE)
    from_library(ui, "Gaussian peaks")


@pytest.mark.parametrize(
    ("file", "group", "title", "expected"),
    [
        ("DNase", {"Run": 1}, "Dose–response (4PL)", DNASE),
        ("Puromycin", {"state": "treated"}, "Michaelis–Menten", PUROMYCIN),
        ("Indometh", {"Subject": 1}, "Exponential, two phases", INDOMETH),
    ],
)
def test_a_picture_from_the_library_fits_as_r_does(ui, shared_data, tmp_path, file, group, title, expected):
    polars.read_csv(shared_data / "lab" / f"{file}.csv").filter(**group).drop(group).write_csv(tmp_path / "one.csv")
    ui.open(tmp_path / "one.csv")
    from_library(ui, title)
    assert_agrees(ui, expected)
    assert any("half_life_slow is not determined" in each for each in ui.fit.notes) == (file == "Indometh")


def test_a_half_typed_equation_keeps_the_curve_and_says_why_once(ui, decay):
    ui.type("Typed equation", "a*exp(-x/t) + c", enter=False)
    assert ui.fit.parameters["t"].value == pytest.approx(2, abs=0.1)
    press(ui, "Fix c")
    good = ui.fit
    QTest.keyClicks(ui.find("Typed equation"), " + sin(")
    problem = ui.text("Problem with the equation")
    assert problem and problem != ui.canvas.banner.text()
    assert ui.live.curve.value.outcome.fit.parameters["c"].value == good.parameters["c"].value
    ui.type("Typed equation", "b*exp(-k*x)")
    assert list(ui.fit.parameters) == ["b", "k"]


def test_a_saved_equation_joins_the_library(ui, decay):
    ui.type("Typed equation", "a/(1 + x/t) + c")
    ui.push("Save…")
    ui.type("Name", "<b>Hyperbola")
    ui.activate()
    from_library(ui, "Power")
    from_library(ui, "<b>Hyperbola")
    assert ui.text("Typed equation") == "a/(1 + x/t) + c"


def test_scrubbing_fixes_a_value_while_the_others_refit_and_is_one_undo_step(ui, decay):
    free = ui.fit.parameters["k"]
    drag(ui, QPointF(10, 5), 60, ui.find("Value of k"))
    k = ui.fit.parameters["k"].value
    assert k > free.high and ui.find("Fix k").isChecked()
    a, c = np.polyfit(np.exp(-k * X), 4 * np.exp(-0.5 * X) + 1 + NOISE, 1)
    assert (ui.fit.parameters["a"].value, ui.fit.parameters["c"].value) == pytest.approx((a, c))
    ui.keys("Ctrl+Z")
    assert ui.document.project.model == Equation()


def test_a_bound_and_a_start_are_typed_beside_the_parameter(ui, decay):
    press(ui, "Limits of k")
    ui.type("Upper bound", "0.3")
    ui.type("Lower bound", "0.4")
    ui.type("Start", "0.2")
    QApplication.activePopupWidget().close()
    assert ui.document.project.model == Equation(bounds={"k": (-np.inf, 0.3)}, start={"k": 0.2})
    assert "k sits on its bound of 0.3" in ui.text("Notes")


def test_two_overlapping_peaks_are_found_drawn_and_listed(ui, peaks):
    assert_agrees(ui, PEAKS)
    assert list(ui.live.curve.value.trace.components) == ["Peak 1", "Peak 2", "Baseline"]
    table = ui.tab("Peaks").table
    area = PEAKS["height2"][0] * PEAKS["fwhm2"][0] * np.sqrt(np.pi / np.log(16))
    assert table.rows[1].cells[4].number == pytest.approx(area, rel=1e-4)
    ui.push("Copy")
    assert QGuiApplication.clipboard().text().startswith("peak\tposition\tposition_se")


def test_a_peak_follows_its_handles_and_settles_when_let_go(ui, peaks):
    for index, name in ((2, "position2"), (1, "fwhm1")):
        start, before = handle(ui, index), ui.document.project.model
        drag(ui, start, 30, release=False)
        moved = 30 * ui.canvas.frame.x.resolution(5) * (2 if name == "fwhm1" else 1)
        assert ui.live.fit.parameters[name].value == pytest.approx(PEAKS[name][0] + moved, abs=0.05)
        ui.mouse("release", start + QPointF(30, 0))
        assert_agrees(ui, PEAKS)
        ui.keys("Ctrl+Z")
        assert ui.document.project.model == before


def test_a_click_adds_a_peak_and_a_right_click_removes_one(ui, peaks):
    ui.type("Peaks", "1")
    ui.push("Add Peak")
    ui.click(6, 4)
    assert_agrees(ui, PEAKS)
    for kind in ("press", "release"):
        ui.mouse(kind, handle(ui, 0), RIGHT_BUTTON)
    assert (len(ui.fit.places), ui.fit.n) == (1, 120)


def test_suggest_shows_pictures_that_one_click_applies(ui, decay):
    ui.push("Polynomial")
    ui.push("Suggest")
    tiles = QApplication.activePopupWidget().tiles
    assert tiles[0].title == "Exponential" and len(tiles) > 12
    pick_tile(ui, "Exponential")
    assert ui.document.project.model == Equation("exponential")


def test_a_far_better_model_is_offered_when_a_file_opens(ui, tmp_path):
    open_points(ui, tmp_path, np.sin(9 * X) + NOISE)
    wait_until(lambda: "far better" in ui.canvas.banner.text(), 60)
    ui.push("Use It")
    assert ui.fit.parameters["period"].value == pytest.approx(2 * np.pi / 9, rel=0.01)


def test_intervals_are_shown_whole_for_all_rows_or_for_none(ui, tmp_path):
    open_points(ui, tmp_path, 1e-7 * (np.sin(X) + NOISE))
    for degree in (1, 3, 11):
        ui.type("Degree", str(degree))
        pump(30)
        shown = [each for each in ui.controls(QLabel) if each.accessibleName().startswith("Interval of")]
        assert len(shown) == degree + 1 or (degree == 11 and not shown)
        assert all(each.width() >= each.sizeHint().width() for each in shown)


def test_rate_constants_against_temperature_are_offered_arrhenius(ui, tmp_path):
    rates = [0.00357, 0.009343, 0.02285, 0.05303, 0.1022, 0.2112, 0.3968, 0.6792]
    (tmp_path / "k.csv").write_text("T (K),k (1/s)\n" + "".join(f"{290 + 10 * n},{k}\n" for n, k in enumerate(rates)))
    ui.open(tmp_path / "k.csv")
    wait_until(lambda: "Arrhenius" in ui.canvas.banner.text(), 60)
    ui.push("Suggest")
    assert QApplication.activePopupWidget().tiles[0].title == "Arrhenius"


def test_a_draft_in_a_drag_is_not_said_to_have_failed(ui, peaks, monkeypatch):
    monkeypatch.setattr("regapp.fitting.nonlinear.model.DRAFT_STEPS", 1)
    start = handle(ui, 2)
    drag(ui, start, 90, release=False)
    assert not ui.live.fit.solution.has_converged
    assert not any("converged" in each.text() for each in ui.controls(QLabel))
    ui.mouse("release", start + QPointF(90, 0))
