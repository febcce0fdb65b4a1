"""The main picture of points, curve, bands and kept fits, as both the canvas and a figure draw it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor, QImage

from regapp.arrays import NO_ROWS, Floats
from regapp.project.project import DrawnCurve, Project
from regapp.project.series import Series
from regapp.project.view import PlotKind
from regapp.scene.cloud import Box, Density, Markers
from regapp.scene.curves import Curve
from regapp.scene.frame import Frame
from regapp.scene.groups import LOOKS, Layer, PointStyle
from regapp.scene.surface import Surface
from regapp.scene.trace import Trace, peaks
from regapp.ui.plot.looks import curve_colour, drawn_colour, kept_colour, point_colour, symbol_for
from regapp.ui.plot.painter import Key, PlotPainter, Symbol, indexed_image
from regapp.ui.plot.plot import Axis
from regapp.ui.theme import Colours, faded

STYLE_LABELS = {
    PointStyle.EDITED: "Added or moved by hand",
    PointStyle.EXCLUDED: "Excluded",
    PointStyle.OUTSIDE: "Not fitted",
    PointStyle.TEST: "Held out for testing",
    PointStyle.PLAYED_DOWN: "Played down by the robust fit",
}
MOST_SERIES_IN_LEGEND = 12
CONFIDENCE_OPACITY, PREDICTION_OPACITY = 0.2, 0.09
LONGEST_LABEL = 60
# Where along a contour its label may stand, in order of preference.
LABEL_SHARES = 0.5 + np.array([0, -1, 1, -2, 2, -3, 3, -4, 4]) / 14


def axes_of(project: Project) -> tuple[Axis, Axis]:
    view, plot = project.view, project.plot
    x = project.y_column if plot is PlotKind.ACTUAL else project.x_column
    y = project.input_columns[1 - view.along] if plot is PlotKind.SURFACE else project.y_column
    x_title, y_title = f"predicted {x.title}" if plot is PlotKind.ACTUAL else x.title, y.title
    if len(project.roles.inputs) == 1:
        y_title = ", ".join(project.sheet.columns[key].title for key in project.choice.outputs)
    elif plot is PlotKind.CURVE:
        y_title += ", adjusted to the held values"
    return Axis(x_title, view.x_range or Axis.range, view.log_x, x), Axis(
        y_title, view.y_range or Axis.range, view.log_y, y
    )


def draw_layers(painter: PlotPainter, layers: Sequence[Layer], is_alone: bool, crowding: int = 0) -> None:
    """Markers are sized as if there were `crowding` more of them."""
    fitted = [each.points for each in layers if each.style is PointStyle.POINT]
    count = sum(len(each.x) for each in fitted if isinstance(each, Markers))
    for style, series, points in layers:
        if isinstance(points, Density):
            symbol = symbol_for(style, 0, painter.colours, series, is_alone)
            painter.cloud(points, painter.colours.rule if style is PointStyle.OUTSIDE else symbol.fill or symbol.edge)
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
        return next((each.trace for each in self._own_curves if each.series.id == self.project.active.id), None)

    @property
    def needs_legend(self) -> bool:
        is_marked = any(layer.style in STYLE_LABELS and _has_points(layer) for layer in self.layers)
        return bool(is_marked or self.surface or not self._is_alone or self._kept_curves or self._drawn_curves)

    def draw_points(self, painter: PlotPainter) -> None:
        """With all that lies behind them."""
        if self.surface:
            self._draw_surface(painter, self.surface)
            return
        view = self.project.view
        for curve in self._own_curves:
            x, band, colour = curve.trace.x, curve.trace.band, curve_colour(self.project, curve.series, painter.colours)
            if band and view.prediction:
                painter.band(x, band.pi_low, band.pi_high, faded(colour, PREDICTION_OPACITY))
            if band and view.confidence:
                painter.band(x, band.ci_low, band.ci_high, faded(colour, CONFIDENCE_OPACITY))
        for style, series, points in self.layers:
            if isinstance(points, Markers) and style in (PointStyle.POINT, PointStyle.EDITED):
                self._draw_bars(painter, series, points)
        draw_layers(painter, self.layers, self._is_alone)

    def draw_curves(self, painter: PlotPainter) -> None:
        project, colours = self.project, painter.colours
        columns = painter.frame.x.from_pixels(np.arange(0, painter.width + 1))
        if project.plot is PlotKind.ACTUAL:
            painter.line(columns, columns, colours.curve)
        if (simulation := project.source.simulation) and len(project.roles.inputs) == 1:
            painter.line(columns[::3], simulation.truth(columns[::3]), colours.muted, 1.5, dashed=True)
        for index, drawn in self._drawn_curves:
            painter.line(*_in_view(drawn, columns), drawn_colour(index, colours), 1.5)
        for curve in self._kept_curves:
            assert curve.kept
            trace = curve.trace
            painter.line(
                trace.x,
                trace.y,
                kept_colour(curve.kept.id, colours),
                1.5,
                where=trace.supported[1:] & trace.supported[:-1],
            )
        for curve in sorted(self._own_curves, key=lambda each: each.series.id == project.active.id):
            trace, colour = curve.trace, curve_colour(project, curve.series, colours)
            for index, function in enumerate(trace.components.values()):
                painter.line(trace.x, function, faded(kept_colour(1 + index % 4, colours), 0.75), 1)
            solid = trace.supported[1:] & trace.supported[:-1]
            painter.line(trace.x, trace.y, colour, 1.6, dashed=True, where=~solid)
            is_bold = curve.series.id == project.active.id or len(self._own_curves) <= MOST_SERIES_IN_LEGEND
            painter.line(trace.x, trace.y, colour, 2.2 if is_bold else 1, where=solid)

    def keys(self, colours: Colours) -> list[Key]:
        project, view, active = self.project, self.project.view, self.project.active
        styles = {layer.style for layer in self.layers if _has_points(layer)}
        keys = self._series_keys(colours) if PointStyle.POINT in styles or not self._is_alone else []
        keys += [
            Key(label, symbol_for(style, 0, colours, active, self._is_alone))
            for style, label in STYLE_LABELS.items()
            if style in styles
        ]
        colour = curve_colour(project, active, colours) if self._is_alone else colours.muted
        if self.surface:
            keys.append(Key(f"Contours of {project.y_column.title}: {self.label}", colours.ink))
        elif self.label and self._is_alone:
            keys.append(Key(self.label, colour))
        if project.source.simulation:
            keys.append(Key("True curve", colours.muted))
        for name, shown, opacity in (
            ("confidence", view.confidence, CONFIDENCE_OPACITY),
            ("prediction", view.prediction, PREDICTION_OPACITY),
        ):
            if shown and any(each.trace.band for each in self._own_curves):
                keys.append(Key(f"{100 * view.level:g} % {name} band", faded(colour, opacity), shaded=True))
        for curve in self._kept_curves:
            assert curve.kept
            label = curve.label if self._is_alone else f"{curve.series.name}: {curve.label}"
            keys.append(Key(label, kept_colour(curve.kept.id, colours)))
        keys += [Key(drawn.label, drawn_colour(index, colours)) for index, drawn in self._drawn_curves]
        return [key._replace(label=_short(key.label)) for key in keys]

    def hidden_by(self, frame: Frame, box: Box) -> float:
        """How much a box would cover. One point counts for more than any stretch of a curve."""
        traces = [each.trace for each in self.curves[:MOST_SERIES_IN_LEGEND]]
        on_curve = any(Markers(each.x, each.y, NO_ROWS).count_in(frame, box) for each in traces)
        return sum(layer.points.count_in(frame, box) for layer in self.layers) + on_curve / 2

    @property
    def _is_alone(self) -> bool:
        return len(self.project.series) == 1

    @property
    def _own_curves(self) -> list[Curve]:
        return [each for each in self.curves if not each.kept]

    @property
    def _kept_curves(self) -> list[Curve]:
        """Less any that is the present fit over again."""
        own = self._own_curves
        return [
            each
            for each in self.curves
            if each.kept
            and not any(each.model == other.model and each.series.has_same_points(other.series) for other in own)
        ]

    @property
    def _drawn_curves(self) -> list[tuple[int, DrawnCurve]]:
        project = self.project
        on_axes = project.roles.inputs[project.view.along], project.roles.y, PlotKind.CURVE
        return [
            (index, each)
            for index, each in enumerate(project.drawn)
            if (each.x_column, each.y_column, project.plot) == on_axes
        ]

    def _series_keys(self, colours: Colours) -> list[Key]:
        project = self.project
        if self.surface:
            return [
                Key(
                    "Data, coloured like the surface",
                    Symbol("o", 9, QColor(_shade_table()[128]).name(), "#ffffff", 1.3),
                )
            ]
        listed = project.visible if len(project.roles.inputs) == 1 else [project.active]
        listed = listed if len(listed) <= MOST_SERIES_IN_LEGEND else [project.active]
        return [
            Key(
                each.style.label or ("Data" if self._is_alone else each.name),
                symbol_for(PointStyle.POINT, 0, colours, each),
            )
            for each in listed
        ]

    def _draw_bars(self, painter: PlotPainter, series: Series, points: Markers) -> None:
        roles, sheet, x, y = series.roles, self.project.sheet, points.x, points.y
        floor = painter.frame.y.low if painter.frame.y.log else -np.inf
        colour = faded(point_colour(series, painter.colours), 0.8)
        trace = next((each.trace for each in self._own_curves if each.series.id == series.id), None)
        if self.project.view.sticks and trace and len(trace.x) and len(self.project.series) <= LOOKS:
            on_curve = np.maximum(np.interp(x, trace.x, trace.y), floor)
            painter.segments((x, y), (x, on_curve), faded(curve_colour(self.project, series, painter.colours), 0.7))
        if roles.weights is not None and roles.weights_are_sd:
            sd = sheet.values_at(roles.weights, points.rows)
            painter.segments((x, np.maximum(y - sd, floor)), (x, y + sd), colour)
        if roles.sd_x is not None:
            sd = sheet.values_at(roles.sd_x, points.rows)
            painter.segments((x - sd, y), (x + sd, y), colour)

    def _draw_surface(self, painter: PlotPainter, surface: Surface) -> None:
        painter.image(_shaded(surface), surface.frame, smooth=True)
        for contour in surface.contours:
            painter.line(contour.x, contour.y, faded("#000000", 0.45), 1)
        for contour in surface.contours:
            across, down = painter.pixels(contour.x, contour.y)
            if len(across) > 12 and np.isfinite(across + down).all():
                places = [(across[at], down[at]) for at in (len(across) * LABEL_SHARES).astype(int)]
                x, y = min(
                    places,
                    key=lambda at: self.hidden_by(painter.frame, (at[0] - 24, at[1] - 16, at[0] + 24, at[1] + 16)),
                )
                painter.text(contour.label, x, y - 7, painter.colours.ink, 0.5, True)
        for layer in self.layers:
            if layer.style is PointStyle.POINT and isinstance(layer.points, Markers):
                # A point that the fit gets right has the colour of the surface around it.
                y = self.project.sheet.values_at(self.project.roles.y, layer.points.rows)
                shades = _shade_indices(surface.share_of(y)) // 8 * 8
                for shade in np.unique(shades).tolist():
                    symbol = Symbol(
                        "o", 9 if len(y) < 800 else 5, QColor(_shade_table()[shade + 4]).name(), "#ffffff", 1.3
                    )
                    painter.dots(layer.points.x[shades == shade], layer.points.y[shades == shade], symbol)
            else:
                draw_layers(painter, [layer], self._is_alone)


def _has_points(layer: Layer) -> bool:
    return isinstance(layer.points, Density) or len(layer.points.x) > 0


def _in_view(drawn: DrawnCurve, columns: Floats) -> tuple[Floats, Floats]:
    """A drawn curve at each column of pixels, or its peaks where it has many samples to a column."""
    seen = slice(*np.searchsorted(drawn.x, columns[[0, -1]]))
    if (run := len(drawn.x[seen]) // len(columns)) > 3:
        chosen = peaks(drawn.y[seen], run)
        return drawn.x[seen][chosen], drawn.y[seen][chosen]
    return columns, np.interp(columns, drawn.x, drawn.y, np.nan, np.nan)


def _short(label: str) -> str:
    label = " ".join(label.split())
    return label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…"


def _shade_indices(shares: Floats) -> np.ndarray:
    return (np.clip(np.nan_to_num(shares), 0, 1) * 254 + 1).astype(np.uint8) * np.isfinite(shares)


@cache
def _shade_table() -> list[int]:
    """Clear where there is no value, then viridis."""
    table = pg.colormap.get("viridis").getLookupTable(0.15, 0.95, 255, alpha=False).tolist()
    return [0, *(QColor(*colour).rgba() for colour in table)]


@lru_cache(maxsize=2)
def _shaded(surface: Surface) -> QImage:
    return indexed_image(_shade_indices(surface.share_of(surface.heights)), _shade_table())
