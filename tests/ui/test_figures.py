"""Exported figures: their size, their text and what they show."""

import re
import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PySide6.QtCore import QPoint, QRectF
from PySide6.QtGui import QColor, QContextMenuEvent, QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from regapp.__main__ import main
from regapp.data.dataset import Dataset
from regapp.scene.frame import Frame, Scale
from regapp.scene.markup import Run, escaped, parse, plain
from regapp.scene.support import supported
from regapp.scene.ticks import ticks_for
from regapp.scene.trace import Trace
from regapp.ui.page import platform_arguments
from regapp.ui.plot.curves import draw_band
from regapp.ui.plot.painter import PlotPainter
from regapp.ui.plot.text import Face
from regapp.ui.theme import PRINT, faded

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def draw(tmp_path, monkeypatch, wave):
    """Runs the command, and gives the path of its figure, or else its status."""

    def run(suffix, *options, table=wave):
        path = tmp_path / f"figure{suffix}"
        monkeypatch.setattr("sys.argv", ["regapp", "fit", str(table), "--out", str(path), *map(str, options)])
        return main() or path

    return run


def texts(path):
    return [each.text.strip() for each in ET.parse(path).iter(f"{SVG}text")]


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    return np.array(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)[..., 2::-1].astype(int)


def export(ui, path):
    ui.keys("Ctrl+Shift+E")
    ui.push("Save…")
    ui.give_path(path)
    return path


def painted(paint, exact):
    """Of a plot of 200 × 100 pixels, whose units are pixels."""
    image = QImage(200, 100, QImage.Format.Format_RGB32)
    image.fill(QColor("white"))
    with QPainter(image) as qt:
        paint(PlotPainter(qt, Frame.of((0, 200), (0, 100), 200, 100), PRINT, exact))
    return pixels(image)[::-1]


@pytest.mark.parametrize(
    ("options", "size", "dpi"),
    [
        ("", (1600, 1040), 300),
        ("--size-mm 85 60", (1004, 709), 300),
        ("--size-mm 50.8 76.2 --dpi 150", (300, 450), 150),
        ("--pixels 801 523", (801, 523), 151),
        ("--pixels 900 600 --dpi 200", (900, 600), 200),
    ],
)
def test_a_png_has_the_size_and_dpi_asked_for(draw, options, size, dpi):
    content = draw(".png", *options.split()).read_bytes()
    assert tuple(np.frombuffer(content, ">u4", 2, content.index(b"IHDR") + 4)) == size
    assert_allclose(np.frombuffer(content, ">u4", 2, content.index(b"pHYs") + 4) * 0.0254, dpi, atol=0.02)


def test_a_pdf_page_is_the_size_asked_for_and_its_index_is_sound(draw):
    content = draw(".pdf", "--size-mm", 85, 35.2).read_bytes()
    box = re.search(rb"/MediaBox \[(.*?)\]", content)[1].split()
    assert_allclose(np.array(box, float) * 25.4 / 72, [0, 0, 85, 35.2], atol=0.001)
    assert content[int(re.search(rb"startxref\s+(\d+)", content)[1]) :].startswith(b"xref")


def test_an_svg_has_its_size_in_mm_and_text_of_the_size_asked_for_in_a_generic_family(draw):
    root = ET.parse(draw(".svg", "--size-mm", 85, 62.5, "--font-size", 7)).getroot()
    assert (root.get("width"), root.get("height")) == ("85mm", "62.5mm")
    points_a_unit = 85 / 25.4 * 72 / float(root.get("viewBox").split()[2])
    found = [(group, text) for group in root.iter(f"{SVG}g") for text in group.findall(f"{SVG}text")]
    assert len(found) > 8
    for group, text in found:
        scale = np.hypot(*map(float, re.search(r"\((.*)\)", group.get("transform"))[1].split(",")[:2]))
        assert float(text.get("font-size")) * scale * points_a_unit == pytest.approx(7, abs=0.01)
        assert text.get("font-family").endswith(", sans-serif")


@pytest.mark.parametrize(
    "options",
    [
        "--size-mm 0 60", "--size-mm nan 60", "--dpi 0", "--font-size 200", "--pixels 100 100",
        "--pixels 800 600 --size-mm 85 60", "--size-mm 1000 1000 --dpi 2400", "--size-mm 30 30 --font-size 30",
    ],
)  # fmt: skip
def test_an_impossible_figure_is_refused(draw, options, tmp_path, capsys):
    assert draw(".png", *options.split()) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert not (tmp_path / "figure.png").exists()


def test_typed_titles_are_markup_and_the_names_of_columns_are_not(draw, tmp_path):
    (tmp_path / "odd.csv").write_text('<b>t_1</b>,"]]>&amp;\\alpha^2"\n1.5,2\n2,3\n3,7\n4,8\n')
    title = '\\beta \x01<svg width="1" font-family="x"> m^2'
    shown = texts(draw(".svg", "--title", title, "--equation", table=tmp_path / "odd.csv"))
    assert {"<b>t_1</b>", "]]>&amp;\\alpha^2", 'β <svg width="1" font-family="x"> m', "2"} <= set(shown)


def test_a_table_with_no_header_is_labelled_x_and_y(draw, tmp_path):
    np.savetxt(tmp_path / "bare.csv", [[1, 2], [2, 3.5], [3, 7], [4, 8]], delimiter=",")
    shown = texts(draw(".svg", "--degree", 2, "--equation", "--residuals", table=tmp_path / "bare.csv"))
    assert {"x", "y", "residual"} <= set(shown) and any(each.startswith("y = ") for each in shown)
    assert "col" not in "".join(shown)


def test_a_figure_gives_large_values_in_full(draw, tmp_path):
    np.savetxt(tmp_path / "hum.csv", [[k, 1e6 + k / 100] for k in range(5)], "%.2f", ",")
    assert "1000000.02" in texts(draw(".svg", "--y-label", "long " * 60, table=tmp_path / "hum.csv"))


def test_the_equation_of_a_named_model_comes_with_its_values(draw, tmp_path):
    x = np.arange(1.0, 9)
    y = 3 * x + [0.2, -0.2, 0.1, 0, -0.3, 0.3, 0.1, -0.1]
    np.savetxt(tmp_path / "line.csv", np.column_stack([x, y]), delimiter=",")
    slope = x @ y / (x @ x)
    error = np.sqrt(np.sum((y - slope * x) ** 2) / 7 / (x @ x))
    shown = texts(draw(".svg", "--model", "k*x", "--noise", "plain", "--equation", table=tmp_path / "line.csv"))
    assert f"k = {slope:.3f} ± {error:.3f}" in shown


@pytest.mark.parametrize(("count", "entries"), [(3, {"w0", "w1", "w2", "95 % confidence band"}), (40, {"40 series"})])
def test_series_are_named_while_they_can_be_told_apart(draw, tmp_path, count, entries):
    rows = "".join(f"{t},{k * t + (t * k) % 3},w{k}\n" for k in range(count) for t in range(6))
    (tmp_path / "plate.csv").write_text(f"t,od,well\n{rows}")
    path = draw(".svg", "--by", "well", "--degree", 1, "--residuals", "--size-mm", 85, 85, table=tmp_path / "plate.csv")
    assert entries <= set(texts(path))


@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
def test_many_points_make_a_small_file(draw, tmp_path, suffix):
    np.savetxt(tmp_path / "cloud.csv", np.random.default_rng(0).normal(size=(50_000, 2)), "%.4f", ",")
    content = draw(suffix, "--degree", 1, "--residuals", table=tmp_path / "cloud.csv").read_bytes()
    assert b"<image" in content or b"/Image" in content
    assert len(content) < 1_000_000


def test_figures_are_white_in_the_dark_theme_and_svg_png_and_clipboard_agree(ui, opened, tmp_path):
    ui.menu("Dark")
    ui.keys("Ctrl+Shift+E")
    ui.pick("Size", "Slide")
    ui.push("Residuals beneath")
    ui.push("Save…")
    ui.give_path(tmp_path / "plot.png")
    png, svg = QImage(tmp_path / "plot.png"), export(ui, tmp_path / "plot.svg")
    assert (png.width(), png.height(), png.pixelColor(2, 2).name()) == (1920, 1080, "#ffffff")
    assert {"level", "t", "4", "residual", "95 % confidence band"} <= set(texts(svg))
    assert "<image" not in svg.read_text() and PRINT.curve in svg.read_text()
    drawn = QImage(png.size(), png.format())
    with QPainter(drawn) as painter:
        QSvgRenderer(str(svg)).render(painter, QRectF(drawn.rect()))
    assert (np.abs(pixels(drawn) - pixels(png)).max(axis=2) > 100).mean() < 0.02
    ui.keys("Ctrl+Shift+C")
    assert_array_equal(pixels(QGuiApplication.clipboard().image()), pixels(png))


def test_kept_fits_and_the_parked_lens_are_in_the_figure(ui, opened, tmp_path):
    ui.type("Degree", "2")
    ui.push("Keep Fit")
    ui.push("Local")
    ui.document.set_view(lens_at=4.0)
    shown = texts(export(ui, tmp_path / "plot.svg"))
    assert {"Polynomial, degree 2", "weight 1"} <= set(shown)


def test_any_plot_is_exported_from_its_context_menu(ui, opened, tmp_path):
    viewport, at = ui.tab("Residuals").plot.viewport(), QPoint(200, 40)
    QApplication.sendEvent(viewport, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, viewport.mapToGlobal(at)))
    menu = QApplication.activePopupWidget()
    menu.actions()[-1].trigger()
    menu.close()
    ui.push("Save…")
    ui.give_path(tmp_path / "residuals.svg")
    assert {"residual", "t"} <= set(texts(tmp_path / "residuals.svg"))
    assert len(list(ET.parse(tmp_path / "residuals.svg").iter(f"{SVG}circle"))) == 60


@pytest.mark.parametrize("exact", [False, True])
def test_a_band_fades_away_from_the_data(exact):
    x = np.arange(0.0, 201, 2)
    trace = Trace(x, x * 0 + 50, x <= 100)
    row = painted(lambda painter: draw_band(painter, trace, trace.y - 20, trace.y + 20, faded("#000000", 0.2)), exact)[
        50
    ]
    assert_allclose(row[[10, 95, 130, 190], 0], [204, 204, 255, 255], atol=1)
    assert 215 < row[105, 0] < 245


@pytest.mark.parametrize("exact", [False, True])
def test_error_bars_have_caps(exact):
    image = painted(lambda painter: painter.segments(([50], [20]), ([50], [80]), "#000000", 2, cap=12), exact)
    assert (image[[20, 20, 79, 79, 50], [45, 54, 45, 54, 50]] == 0).all()
    assert (image[[50, 20], [45, 58]] == 255).all()


@pytest.mark.parametrize("copies", [2, 2000])
@pytest.mark.parametrize(
    ("levels", "log", "solid", "dashed"),
    [
        (12.5 / 2.0 ** np.arange(8), False, [0.2, 9.4], [0.05, 13]),
        ([0, 0.1, 1, 10, 100], False, [0.05, 55], [101]),
        (np.logspace(-9, -3, 13), True, [2e-9, 6e-4], [1e-10]),
        ([1e-4, *range(1, 31)], True, [1.5, 25], [0.01]),
        ([*range(10), *range(90, 100)], False, [5, 95], [50]),
    ],
)
def test_dashes_follow_the_axis_and_spare_a_series_of_standards(levels, log, solid, dashed, copies):
    x = np.repeat(np.array(levels, float), copies)
    found = supported(Dataset(x, x), 0, np.array([*solid, *dashed]), log)
    assert found.tolist() == [True] * len(solid) + [False] * len(dashed)


@pytest.mark.parametrize(
    ("typed", "runs"),
    [
        (r"\Delta\lambda (\mum)", [("Δλ (μm)", 0)]),
        ("s^-1 K_m", [("s", 0), ("−1", 1), (" K", 0), ("m", -1)]),
        (r"H_2O V_{\alpha max}", [("H", 0), ("2", -1), ("O V", 0), ("α max", -1)]),
        (r"Ca^{2+} a\_1", [("Ca", 0), ("2+", 1), (" a_1", 0)]),
        (r"dose_mg \what ^{ $5", [(r"dose_mg \what ^{ $5", 0)]),
    ],
)
def test_markup(typed, runs):
    assert parse(typed) == tuple(Run(*each) for each in runs)


@given(st.text(r"\^_{}a1 mu", min_size=1), st.floats(1, 200))
def test_any_text_can_be_escaped_and_wraps_with_nothing_lost(text, width):
    assert parse(escaped(text)) == (Run(text),)
    lines = Face().wrapped(text, width, most_lines=1000)
    assert "".join(map(plain, lines)).replace(" ", "") == text.replace(" ", "")


def test_a_short_axis_has_a_scale_and_a_log_axis_one_notation():
    assert [label for _, label in ticks_for(Scale(-1.9, 1.9, 50, flipped=True)).marks] == ["−1", "0", "1"]
    scale = replace(Scale(1e-6, 1e-3, 200), log=True)
    assert [label for _, label in ticks_for(scale).marks] == ["1e−6", "1e−5", "1e−4", "1e−3"]


def test_windows_and_macs_keep_the_platform_that_has_their_fonts():
    assert [platform_arguments(each) for each in ("win32", "darwin", "linux")] == [[], [], ["-platform", "offscreen"]]
