"""Dressing the plot on the canvas: titles, limits, the legend and each series' look."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox

from regapp.project.style import PlotStyle, SeriesStyle, Where
from regapp.scene.markup import Run
from regapp.ui.theme import colours
from tests.driver import LEFT_BUTTON, wait_until


def legend(ui, holding, name="Legend"):
    """Once it has an entry with this text."""
    wait_until(lambda: any(holding in each.accessibleDescription() for each in ui.controls()), 10)
    return ui.find(name)


def edit(ui, name, text):
    legend(ui, "Data")
    QTest.mouseClick(ui.find(name), LEFT_BUTTON)
    ui.type("Edit in place", text)


def test_an_axis_title_is_edited_in_place_and_undone(ui, opened):
    tool = ui.window.gestures.tool
    edit(ui, "Edit y title", r"Speed \omega (s^-1)")
    assert ui.canvas.axes[1].title == (Run("Speed ω (s"), Run("−1", 1), Run(")"))
    assert ui.window.gestures.tool is tool
    ui.keys("Ctrl+Z")
    assert ui.canvas.axes[1].title == "level"


def test_escape_and_an_unchanged_title_change_nothing(ui, opened):
    edit(ui, "Edit x title", "t")
    QTest.mouseClick(ui.find("Edit x title"), LEFT_BUTTON)
    ui.type("Edit in place", "other", enter=False)
    ui.keys("Escape")
    assert ui.document.project.style == PlotStyle()
    assert QApplication.focusWidget() is ui.canvas


def test_a_typed_limit_is_exact_can_be_undone_and_must_make_sense(ui, opened):
    before = ui.canvas.frame.y.range
    edit(ui, "Edit y from", "-2,5")
    assert ui.canvas.frame.y.range == (-2.5, before[1])
    for bad in ("-3", "soon", "1e200"):
        edit(ui, "Edit y to", bad)
        assert ui.canvas.frame.y.range == (-2.5, before[1])
    ui.keys("Ctrl+Z")
    assert ui.canvas.frame.y.range == before


def test_a_legend_entry_is_reworded_until_it_would_name_another_model(ui, opened):
    ui.type("Degree", "3")
    box = legend(ui, "Polynomial, degree 3; 95 % confidence band")
    QTest.mouseClick(box, LEFT_BUTTON, pos=box.legend.boxes[1].center().toPoint())
    ui.type("Edit in place", "Cubic")
    assert box.accessibleDescription() == "Data; Cubic; 95 % confidence band"
    ui.type("Degree", "4")
    assert "Cubic" not in legend(ui, "degree 4").accessibleDescription()


def test_the_legend_is_dragged_into_the_plot_in_one_step(ui, opened):
    box, frame = legend(ui, "confidence band"), ui.canvas.frame
    start = box.pos()
    ui.mouse("press", QPointF(10, 8), widget=box)
    ui.mouse("move", QPointF(310, 158), widget=box)
    ui.mouse("release", QPointF(10, 8), widget=box)
    assert ui.document.project.style.legend.where is Where.INSIDE
    assert (box.pos() - start - QPoint(300, 150)).manhattanLength() <= 2
    assert ui.canvas.frame == frame and ui.fit.n == 60
    ui.keys("Ctrl+Z")
    assert box.pos() == start


def test_the_style_is_drawn_saved_and_opened_again(ui, opened, tmp_path):
    t, level, *_ = opened
    legend(ui, "Data")
    ui.push("Style…")
    ui.type("Title", "Run 7")
    ui.push("Grid")
    for name, choice in (
        ("Colour", "Purple"),
        ("Marker", "Square"),
        ("Line", "Dotted"),
        ("Equation position", "Top r"),
    ):
        ui.pick(name, choice)
    ui.push("Close")
    assert legend(ui, "level = ", "Equation on the plot").geometry().right() > ui.canvas.width() - 30
    shown = ui.canvas.viewport().grab().toImage().pixelColor(ui.pixel(t[20], level[20]).toPoint())
    assert shown.name() == colours().series[7]
    style = ui.document.project.style
    assert (style.title, style.grid) == ("Run 7", False)
    ui.keys("Ctrl+S")
    ui.give_path(tmp_path / "dressed.regapp")
    for _ in range(6):
        ui.keys("Ctrl+Z")
    assert (ui.document.project.style, ui.document.project.active.style) == (PlotStyle(), SeriesStyle())
    for _ in range(6):
        ui.keys("Ctrl+Y")
    ui.push("Clear")
    ui.open(tmp_path / "dressed.regapp")
    assert ui.document.project.style == style
    assert ui.document.project.active.style == SeriesStyle("", "#8a4fb0", "s", "dotted")


def test_draw_each_brings_a_polynomials_terms_into_view_and_lets_go_again(ui, opened):
    ui.type("Degree", "2")
    before, (constant, *weights) = ui.canvas.frame.y.range, ui.fit.coefficients
    terms = constant + np.array(weights) * [9, 81]
    assert terms.max() > before[1] or terms.min() < before[0]
    ui.push("Draw each")
    assert ui.canvas.frame.y.low < terms.min() < terms.max() < ui.canvas.frame.y.high
    ui.push("Draw each")
    assert ui.canvas.frame.y.range == pytest.approx(before)


def test_an_unticked_box_stands_out_in_the_dark_theme(ui, opened):
    ui.menu("Dark")
    box = next(each for each in ui.controls(QCheckBox) if not each.isChecked())
    image, corner = ui.window.grab().toImage(), box.mapTo(ui.window, QPoint(0, box.height() // 2))
    lightness = [image.pixelColor(corner + QPoint(across, 0)).lightness() for across in range(8)]
    assert max(lightness) > ui.window.palette().window().color().lightness() + 60
