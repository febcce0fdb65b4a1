"""A workbook's charts, which plot its cells and so follow them."""

import math
from typing import Any

import numpy as np

from regapp.files.workbook.cells import DAY, Scale, Tab
from regapp.files.workbook.layout import FRONT_COLUMNS, Layout

# Okabe and Ito's colours, which most colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = ("circle", "square", "triangle", "diamond")
MOST_SERIES = len(COLOURS) * len(MARKERS)
GREY, GRID = "#8c959f", "#e6e9ec"
WIDTH, HEIGHT, RESIDUALS_HEIGHT, GAP = 640, 400, 220, 10
# Above so many points, markers are made small.
CROWD = 1000
MOST_STEPS = 6
# In seconds.
CLOCK_STEPS = (1, 5, 15, 30, 60, 300, 900, 1800, 3600, 10_800, 21_600, 43_200)
# The share of the points' range that an axis adds at each end, so that the curve stays in view.
SPARE = 0.05

Options = dict[str, Any]


def draw_charts(layout: Layout) -> None:
    """With several inputs, the points are plotted against their fitted values."""
    project, data, y = layout.subject.project, layout.data, layout.y_place
    shown, has_one_input = layout.series[:MOST_SERIES], len(layout.inputs) == 1
    ends = np.concatenate([each.fitted.fit.extents for each in shown], axis=1)
    y_axis = _axis(data, y) | _range(layout.y, ends[-1].min(), ends[-1].max(), project.view.log_y, SPARE)
    if has_one_input:
        x = y - 1
        # Held-out rows often lie beyond the fitted ones.
        values = project.sheet.values(project.roles.inputs[0])
        values = values[np.isfinite(values)] if any(each.left_out for each in shown) else ends[0]
        x_axis = _axis(data, x) | _range(layout.inputs[0], values.min(), values.max(), project.view.log_x, 0)
    else:
        x = y + 1
        x_axis = y_axis | _axis(data, x)
    main = _Chart(layout.book, x_axis, y_axis, HEIGHT)
    residuals = _Chart(layout.book, x_axis, _axis(data, y + 2), RESIDUALS_HEIGHT)
    first_left_out = next((each for each in shown if each.left_out), None)
    for index, each in enumerate(shown):
        name = [data.name, each.points.start, 0] if layout.leading else "Data"
        bars = _bars(index, data, each.points, y + 3) if project.roles.weights_are_sd else {}
        main.add(data, each.points, x, y, name, _marker(index, len(each.points)) | bars)
        crosses = {"marker": {"type": "x", "size": 6, "fill": {"none": True}, "border": {"color": GREY}}}
        main.add(data, each.left_out, x, y, "Not fitted" if each is first_left_out else None, crosses)
        residuals.add(data, each.points, x, y + 2, None, _marker(index, len(each.points)))
        if not has_one_input:
            main.add(data, each.points, x, x, None if index else "Perfect fit", _line(GREY))
        elif layout.leading:
            main.add(layout.curve, each.curve, x, y, None, _line(_colour(index)))
        else:
            dashed = _line(_colour(1), width=0.75, dash_type="dash")
            main.add(layout.curve, each.curve, x, y, "Fit", _line(_colour(1)))
            main.add(layout.curve, each.curve, x, y + 1, f"{layout.level} confidence", dashed)
            main.add(layout.curve, each.curve, x, y + 2, None, dashed)
    if len(shown) < len(layout.series):
        layout.front.line(f"The charts show the first {len(shown)} series.", "note")
    main.place(layout.front, max(FRONT_COLUMNS, y + 2), GAP)
    residuals.place(layout.front, max(FRONT_COLUMNS, y + 2), HEIGHT + 2 * GAP)


class _Chart:
    def __init__(self, book: Any, x: Options, y: Options, height: int) -> None:
        self._chart, self._is_listed = book.add_chart({"type": "scatter"}), list[bool]()
        self._chart.set_size({"width": WIDTH, "height": height})
        self._chart.set_title({"none": True})
        self._chart.set_chartarea({"border": {"color": GRID}})
        self._chart.set_x_axis(x)
        self._chart.set_y_axis(y)

    def add(self, tab: Tab, rows: range, x: int, y: int, name: Any, look: Options) -> None:
        """A series with no name is kept out of the legend."""
        if rows:
            across, up = ([tab.name, rows[0], column, rows[-1], column] for column in (x, y))
            self._chart.add_series({"name": name, "categories": across, "values": up, **look})
            self._is_listed.append(name is not None)

    def place(self, tab: Tab, column: int, top: int) -> None:
        unlisted = [index for index, is_listed in enumerate(self._is_listed) if not is_listed]
        legend = {"position": "top", "delete_series": unlisted} if any(self._is_listed) else {"none": True}
        self._chart.set_legend(legend)
        tab.sheet.insert_chart(0, column, self._chart, {"y_offset": top})


def _colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def _marker(index: int, count: int) -> Options:
    paint = {"color": _colour(index)}
    shape = {"type": MARKERS[index % len(MARKERS)], "size": 2 if count > CROWD else 5}
    return {"marker": shape | {"fill": paint, "border": paint}}


def _line(colour: str, **look: Any) -> Options:
    return {"marker": {"type": "none"}, "line": {"color": colour, "width": 1.75, **look}}


def _bars(index: int, tab: Tab, rows: range, column: int) -> Options:
    cells = f"={tab.address(column, rows.start)}:{tab.address(column, rows.stop - 1).partition('!')[2]}"
    sizes = {"type": "custom", "plus_values": cells, "minus_values": cells}
    return {"y_error_bars": sizes | {"line": {"color": _colour(index)}}}


def _axis(tab: Tab, column: int) -> Options:
    """Its title is the column's heading cell, since a text that began with = would be taken for a formula."""
    return {
        "name": [tab.name, 0, column],
        "data": [tab.titles[column]],
        "name_font": {"bold": False, "size": 10},
        "label_position": "low",
        "line": {"color": GREY},
        "major_gridlines": {"visible": True, "line": {"color": GRID}},
    }


def _range(scale: Scale, low: float, high: float, is_log: bool, spare: float) -> Options:
    """Left to itself, a spreadsheet often starts an axis at 0, however far away the data are."""
    if is_log and low > 0:
        return {"log_base": 10, "crossing": "min"}
    if not (span := float(high - low)):
        return {}
    size = 10.0 ** math.floor(math.log10(span / MOST_STEPS))
    step = next(size * each for each in (1, 2, 5, 10, 20) if span / (size * each) <= MOST_STEPS)
    options: Options = {}
    if scale.origin:
        if step < 1:
            step = next(each / 86_400 for each in CLOCK_STEPS if span * 86_400 / each <= MOST_STEPS)
        options["num_format"] = DAY if step >= 1 else "mm-dd hh:mm" if step >= 1 / 24 else "hh:mm:ss"
    # Values that are all positive get no negative stretch.
    start = scale.origin + (max(low - spare * span, 0) if low >= 0 else low - spare * span)
    stop = scale.origin + high + spare * span
    return options | {"min": math.floor(start / step) * step, "max": math.ceil(stop / step) * step, "major_unit": step}
