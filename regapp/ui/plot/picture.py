"""The main picture of points, curve, bands and kept fits, as both the canvas and a figure draw it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF

from regapp.arrays import Floats
from regapp.caching import cached_property
from regapp.project.project import DrawnCurve, Project
from regapp.project.series import Series
from regapp.project.units import title_with_units
from regapp.project.view import PlotKind
from regapp.scene.cloud import Box, Density, Markers
from regapp.scene.curves import Curve
from regapp.scene.frame import Frame
from regapp.scene.groups import LOOKS, Layer, PointStyle
from regapp.scene.markup import parse
from regapp.scene.names import presentable
from regapp.scene.surface import Surface
from regapp.scene.trace import Trace, peaks
from regapp.ui.plot.axes import Axis
from regapp.ui.plot.curves import draw_band, draw_components, draw_traces, label_components
from regapp.ui.plot.looks import (
    NO_LINE,
    curve_colour,
    drawn_colour,
    kept_colour,
    line_pattern,
    point_colour,
    symbol_for,
)
from regapp.ui.plot.painter import PlotPainter
from regapp.ui.plot.surface import draw_shaded_points, draw_surface, label_contours
from regapp.ui.theme import faded

# More series than this have thin curves, and no entries of their own in the legend.
FEW_SERIES = 12
CONFIDENCE_OPACITY, PREDICTION_OPACITY = 0.2, 0.09
FULL_BANDS = 2.5
# The caps of more error bars than this would run together.
MOST_CAPS = 150
# How near a point's centre may come to a legend, in pixels.
CLEARANCE = 4
# Faint on both light and dark paper.
OUTSIDE_GREY = "#9aa3b0"


def default_titles(project: Project) -> tuple[str, str]:
    """Of the two axes, from the columns' names."""
    plot, x_title = project.plot, title_with_units(project.sheet, project.roles.inputs[project.view.along])
    if plot is PlotKind.ACTUAL:
        x_title = f"predicted {project.y_column.title}"
    if len(project.roles.inputs) == 1:
        y_title = ", ".join(title_with_units(project.sheet, key) for key in project.choice.outputs)
    elif plot is PlotKind.SURFACE:
        y_title = project.input_columns[1 - project.view.along].title
    elif plot is PlotKind.CURVE:
        y_title = f"{project.y_column.title}, adjusted to the held values"
    else:
        y_title = project.y_column.title
    return presentable(project, x_title), presentable(project, y_title)


def axes_of(project: Project) -> tuple[Axis, Axis]:
    view, plot, style = project.view, project.plot, project.style
    x = project.y_column if plot is PlotKind.ACTUAL else project.x_column
    y = project.input_columns[1 - view.along] if plot is PlotKind.SURFACE else project.y_column
    x_title, y_title = default_titles(project)
    return (
        Axis(parse(style.x_title) or x_title, view.x_range or Axis.range, view.log_x, x),
        Axis(parse(style.y_title) or y_title, view.y_range or Axis.range, view.log_y, y),
    )


def draw_layers(painter: PlotPainter, layers: Sequence[Layer], is_alone: bool, crowding: int = 0) -> None:
    """Markers are sized as if there were `crowding` more of them."""
    fitted = [each.points for each in layers if each.style is PointStyle.POINT]
    count = painter.crowd(sum(len(each.x) for each in fitted if isinstance(each, Markers)))
    for style, series, points in layers:
        if isinstance(points, Density):
            symbol = symbol_for(style, 0, painter.colours, series, is_alone)
            own = point_colour(series, painter.colours) if style is PointStyle.POINT else symbol.fill or symbol.edge
            painter.cloud(points, OUTSIDE_GREY if style is PointStyle.OUTSIDE else own)
        else:
            alike = max(len(points.x), count if style in (PointStyle.POINT, PointStyle.OUTSIDE, PointStyle.TEST) else 0)
            painter.dots(points.x, points.y, symbol_for(style, alike + crowding, painter.colours, series, is_alone))


@dataclass(frozen=True)
class Picture:
    """`label` describes the active series' model."""

    project: Project
    layers: Sequence[Layer]
    curves: Sequence[Curve] = ()
    surface: Surface | None = None
    label: str = ""

    @property
    def trace(self) -> Trace | None:
        """That of the active series."""
        return next((each.trace for each in self.own_curves if each.series.id == self.project.active.id), None)

    @property
    def is_alone(self) -> bool:
        return len(self.project.series) == 1

    @cached_property
    def own_curves(self) -> list[Curve]:
        return [each for each in self.curves if not each.kept]

    @cached_property
    def kept_curves(self) -> list[Curve]:
        """Less any that is the present fit over again."""
        return [
            each
            for each in self.curves
            if each.kept
            and not any(
                each.fit.model == other.fit.model and each.series.has_same_points(other.series)
                for other in self.own_curves
            )
        ]

    @property
    def drawn_curves(self) -> list[tuple[int, DrawnCurve]]:
        project = self.project
        on_axes = project.roles.inputs[project.view.along], project.roles.y, PlotKind.CURVE
        return [
            (index, each)
            for index, each in enumerate(project.drawn)
            if (each.x_column, each.y_column, project.plot) == on_axes
        ]

    @property
    def banded_curves(self) -> list[Curve]:
        return [each for each in self.own_curves if each.trace.band and each.series.style.line != NO_LINE]

    @property
    def band_strength(self) -> float:
        """Many bands are fainter, or together they would hide the points."""
        return min(1, FULL_BANDS / max(len(self.banded_curves), 1))

    def draw_points(self, painter: PlotPainter) -> None:
        """With all that lies behind them."""
        if self.surface:
            self._draw_surface(painter, self.surface)
            return
        view, strength = self.project.view, self.band_strength
        for curve in self.banded_curves:
            band, colour = curve.trace.band, curve_colour(self.project, curve.series, painter.colours)
            if band and view.prediction:
                draw_band(painter, curve.trace, band.pi_low, band.pi_high, faded(colour, strength * PREDICTION_OPACITY))
            if band and view.confidence:
                draw_band(painter, curve.trace, band.ci_low, band.ci_high, faded(colour, strength * CONFIDENCE_OPACITY))
        fitted = self._fitted_markers()
        for series, points in fitted:
            self._draw_bars(painter, series, points, sum(len(each.x) for _, each in fitted) <= MOST_CAPS)
        draw_layers(painter, self.layers, self.is_alone)

    def draw_curves(self, painter: PlotPainter) -> None:
        project, colours = self.project, painter.colours
        columns = painter.frame.x.from_pixels(np.arange(0, painter.width + 1))
        if project.plot is PlotKind.ACTUAL:
            painter.line(columns, columns, colours.curve)
        if (simulation := project.source.simulation) and len(project.roles.inputs) == 1:
            painter.line(columns[::3], simulation.truth(columns[::3]), colours.muted, 1.5, dashed=True)
        for index, drawn in self.drawn_curves:
            painter.line(*_in_view(drawn, columns), drawn_colour(index, colours), 1.5)
        for curve in self.kept_curves:
            assert curve.kept
            kept = curve.trace
            painter.line(kept.x, kept.y, kept_colour(curve.kept.id, colours), 1.5, where=kept.solid)
        trace = self.trace
        if trace:
            draw_components(painter, trace)
        self._draw_own_curves(painter)
        if trace and trace.components:
            label_components(painter, trace, [presentable(project, name) for name in trace.components])

    def heights(self) -> list[Floats]:
        """What a view should hold beside the points: the ends of error bars, and the curves that add up to the fit."""
        heights: list[Floats] = []
        for series, points in self._fitted_markers():
            if (sd := self._sd(series, points)) is not None:
                heights += [points.y - sd, points.y + sd]
        if trace := self.trace:
            heights += [each[trace.supported] for each in trace.components.values()]
        return heights

    def fitted_heights(self) -> list[Floats]:
        """Of the curves and bands, where they have data near."""
        return [each[curve.trace.supported] for curve in self.own_curves for each in self._edges(curve.trace)]

    def hidden_by(self, frame: Frame, box: Box, taken: Sequence[QRectF] = ()) -> float:
        """How much a box would cover. One point counts for more than any stretch of a curve, band or error bar."""
        left, top, right, bottom = box
        if any(each.intersects(QRectF(left, top, right - left, bottom - top)) for each in taken):
            return np.inf
        around = left - CLEARANCE, top - CLEARANCE, right + CLEARANCE, bottom + CLEARANCE
        points = sum(layer.points.count_in(frame, around) for layer in self.layers)
        across, (low, high) = frame.x.to_pixels(self._uprights[0]), frame.y.to_pixels(self._uprights[1:])
        crossed = (across >= left) & (across <= right) & (high <= bottom) & ~(low < top)
        return points + float(crossed.any()) / 2

    @cached_property
    def _uprights(self) -> Floats:
        """Rows of x, a lower y and an upper y, for upright lines that cover the curves, bands and error bars."""
        pieces = [np.empty((3, 0))]
        for trace in (each.trace for each in self.curves):
            for y in (trace.y, *trace.components.values()):
                pieces.append(np.array([trace.x[1:], np.minimum(y[1:], y[:-1]), np.maximum(y[1:], y[:-1])]))
            pieces.append(np.array([trace.x, *self._edges(trace)])[:, trace.supported])
        for series, points in self._fitted_markers():
            if (sd := self._sd(series, points)) is not None:
                pieces.append(np.array([points.x, points.y - sd, points.y + sd]))
        return np.hstack(pieces)

    def _edges(self, trace: Trace) -> tuple[Floats, Floats]:
        """Those of the widest band, or else the curve twice."""
        if band := trace.band:
            return (band.pi_low, band.pi_high) if self.project.view.prediction else (band.ci_low, band.ci_high)
        return trace.y, trace.y

    def _fitted_markers(self) -> list[tuple[Series, Markers]]:
        return [
            (series, points)
            for style, series, points in self.layers
            if isinstance(points, Markers) and style in (PointStyle.POINT, PointStyle.EDITED) and not self.surface
        ]

    def _sd(self, series: Series, points: Markers) -> Floats | None:
        roles = series.roles
        if roles.weights is None or not roles.weights_are_sd:
            return None
        return self.project.sheet.values_at(roles.weights, points.rows)

    def _draw_own_curves(self, painter: PlotPainter) -> None:
        """Those that look alike are drawn in one go. On screen, the active one is bold and lies on top."""
        is_crowded, bold = len(self.own_curves) > FEW_SERIES, 1.8 if painter.exact else 2.2
        alike: dict[tuple[bool, str, str], list[Trace]] = {}
        for curve in self.own_curves:
            if curve.series.style.line != NO_LINE:
                is_active = curve.series.id == self.project.active.id and not painter.exact
                look = is_active, curve_colour(self.project, curve.series, painter.colours), line_pattern(curve.series)
                alike.setdefault(look, []).append(curve.trace)
        for (is_active, colour, pattern), traces in sorted(alike.items(), key=lambda each: each[0][0]):
            draw_traces(painter, traces, colour, 1 if is_crowded and not is_active else bold, pattern)

    def _draw_bars(self, painter: PlotPainter, series: Series, points: Markers, has_caps: bool) -> None:
        project, x, y = self.project, points.x, points.y
        # On a log axis, a bar that reaches zero runs out of the plot.
        left, floor = (scale.from_pixels(end) if scale.log else -np.inf for scale, end in (
            (painter.frame.x, -CLEARANCE), (painter.frame.y, painter.height + CLEARANCE)
        ))  # fmt: skip
        if project.view.sticks and len(project.series) <= LOOKS:
            for curve in self.own_curves:
                if curve.series.id == series.id and len(curve.trace.x):
                    on_curve = np.maximum(np.interp(x, curve.trace.x, curve.trace.y), floor)
                    painter.segments((x, y), (x, on_curve), faded(curve_colour(project, series, painter.colours), 0.7))
        colour = faded(point_colour(series, painter.colours), 1 if has_caps else 0.5)
        width, cap = (1.2, 8 if painter.exact else 11) if has_caps else (1, 0)
        if (sd := self._sd(series, points)) is not None:
            painter.segments((x, np.maximum(y - sd, floor)), (x, y + sd), colour, width, cap)
        if series.roles.sd_x is not None:
            sd = project.sheet.values_at(series.roles.sd_x, points.rows)
            painter.segments((np.maximum(x - sd, left), y), (x + sd, y), colour, width, cap)

    def _draw_surface(self, painter: PlotPainter, surface: Surface) -> None:
        draw_surface(painter, surface)
        for layer in self.layers:
            if layer.style is PointStyle.POINT and isinstance(layer.points, Markers):
                y = self.project.sheet.values_at(self.project.roles.y, layer.points.rows)
                draw_shaded_points(painter, layer.points, surface.share_of(y))
            else:
                draw_layers(painter, [layer], self.is_alone)
        label_contours(painter, surface, partial(self.hidden_by, painter.frame))


def _in_view(drawn: DrawnCurve, columns: Floats) -> tuple[Floats, Floats]:
    """A drawn curve at each column of pixels, or its peaks where it has many samples to a column."""
    seen = slice(*np.searchsorted(drawn.x, columns[[0, -1]]))
    if (run := len(drawn.x[seen]) // len(columns)) > 3:
        chosen = peaks(drawn.y[seen], run)
        return drawn.x[seen][chosen], drawn.y[seen][chosen]
    return columns, np.interp(columns, drawn.x, drawn.y, np.nan, np.nan)
