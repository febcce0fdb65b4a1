"""The main picture of points, curve, bands and pins, as both the canvas and a figure draw it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor, QImage

from regapp.arrays import NO_ROWS, Floats
from regapp.fitting.statistics import Noise, band_of
from regapp.project.project import Pin, Project
from regapp.scene.cloud import Box, Density, Markers
from regapp.scene.frame import Frame
from regapp.scene.groups import Layer
from regapp.scene.placement import plot_of
from regapp.scene.surface import Surface
from regapp.scene.trace import Trace, peaks
from regapp.ui.plot.painter import Key, PlotPainter, Symbol, indexed_image
from regapp.ui.plot.plot import Axis
from regapp.ui.theme import Colours, faded

STYLE_LABELS = {
    "point": "Data",
    "edited": "Added or moved by hand",
    "excluded": "Excluded",
    "played down": "Played down by the robust fit",
}
CONFIDENCE_OPACITY, PREDICTION_OPACITY = 0.2, 0.09
LONGEST_LABEL = 60
# Where along a contour its label may stand, in order of preference.
LABEL_SHARES = 0.5 + np.array([0, -1, 1, -2, 2, -3, 3, -4, 4]) / 14


def axes_of(project: Project) -> tuple[Axis, Axis]:
    view, plot = project.view, plot_of(project)
    x = project.y_column if plot == "actual" else project.x_column
    y = project.input_columns[1 - view.along] if plot == "surface" else project.y_column
    adjusted = ", adjusted to the held values" * (plot == "curve" and len(project.roles.inputs) > 1)
    return (
        Axis("predicted " * (plot == "actual") + x.title, view.x_range or Axis.range, view.log_x, x),
        Axis(y.title + adjusted, view.y_range or Axis.range, view.log_y, y),
    )


def symbol_for(style: str, count: int, colours: Colours) -> Symbol:
    size = 9 if count <= 150 else 6.5 if count <= 800 else 4
    rim = colours.paper if count <= 800 else ""
    return {
        "point": Symbol("o", size, colours.point, rim),
        "edited": Symbol("d", size * 1.6, colours.edited, colours.paper),
        "excluded": Symbol("o", size - 1, "", colours.muted),
        "played down": Symbol("x", size + 3, colours.ink, rim),
        "selected": Symbol("o", size + 5, "", colours.ink, 1.6),
    }[style]


def draw_layers(painter: PlotPainter, layers: Sequence[Layer], crowding: int = 0) -> None:
    """Markers are sized as if there were `crowding` more of them."""
    for style, points in layers:
        if isinstance(points, Density):
            symbol = symbol_for(style, 0, painter.colours)
            painter.cloud(points, symbol.fill or symbol.edge)
        else:
            painter.dots(points.x, points.y, symbol_for(style, len(points.x) + crowding, painter.colours))


@dataclass(frozen=True)
class Picture:
    """`label` names the fit in the legend."""

    project: Project
    layers: Sequence[Layer]
    trace: Trace | None = None
    surface: Surface | None = None
    noise: Noise | None = None
    label: str = ""

    def draw_points(self, painter: PlotPainter) -> None:
        """With all that lies behind them."""
        if self.surface:
            self._draw_surface(painter, self.surface)
            return
        if self.trace and self.trace.variance is not None and self.noise:
            view, colour = self.project.view, painter.colours.curve
            band = band_of(self.trace.y, self.trace.variance, self.noise, view.level)
            if view.prediction:
                painter.band(self.trace.x, band.pi_low, band.pi_high, faded(colour, PREDICTION_OPACITY))
            if view.confidence:
                painter.band(self.trace.x, band.ci_low, band.ci_high, faded(colour, CONFIDENCE_OPACITY))
        for style, points in self.layers:
            if isinstance(points, Markers) and style in ("point", "edited"):
                self._draw_bars(painter, points)
        draw_layers(painter, self.layers)

    def draw_curves(self, painter: PlotPainter) -> None:
        colours, trace = painter.colours, self.trace
        columns = painter.frame.x.from_pixels(np.arange(0, painter.width + 1))
        if plot_of(self.project) == "actual":
            painter.line(columns, columns, colours.curve)
        for pin, colour in self._pins(colours):
            seen = slice(*np.searchsorted(pin.x, painter.frame.x.range))
            if (run := int(len(pin.x[seen]) / painter.width)) > 3:
                chosen = peaks(pin.y[seen], run)
                painter.line(pin.x[seen][chosen], pin.y[seen][chosen], colour, 1.5)
            else:
                painter.line(columns, np.interp(columns, pin.x, pin.y, np.nan, np.nan), colour, 1.5)
        if trace is None:
            return
        for index, function in enumerate(() if trace.basis is None else trace.basis):
            painter.line(trace.x, function, faded(colours.pins[1 + index % (len(colours.pins) - 1)], 0.75), 1)
        if trace.goal is not None:
            painter.line(trace.x, trace.goal, QColor(colours.rule))
        solid = trace.supported[1:] & trace.supported[:-1]
        painter.line(trace.x, trace.y, colours.curve, 1.6, dashed=True, where=~solid)
        painter.line(trace.x, trace.y, colours.curve, 2.2, where=solid)

    def keys(self, colours: Colours) -> list[Key]:
        view, trace = self.project.view, self.trace
        styles = {style for style, points in self.layers if isinstance(points, Density) or len(points.x)}
        keys = [Key(label, symbol_for(style, 0, colours)) for style, label in STYLE_LABELS.items() if style in styles]
        if self.surface:
            keys = [key for key in keys if key.label != STYLE_LABELS["point"]]
            fill = QColor(_shade_table()[128]).name()
            keys.insert(0, Key("Data, coloured like the surface", Symbol("o", 9, fill, "#ffffff", 1.3)))
            keys.append(Key(f"Contours of {self.project.y_column.title}: {self.label}", colours.ink))
        elif self.label:
            keys.append(Key(self.label, colours.curve))
        if trace and trace.goal is not None:
            keys.append(Key("Exact fit", colours.rule))
        for name, shown, opacity in (
            ("confidence", view.confidence, CONFIDENCE_OPACITY),
            ("prediction", view.prediction, PREDICTION_OPACITY),
        ):
            if shown and self.noise and trace and trace.variance is not None:
                keys.append(Key(f"{100 * view.level:g} % {name} band", faded(colours.curve, opacity), shaded=True))
        keys += [Key(f"Pinned: {pin.label}", colour) for pin, colour in self._pins(colours)]
        return [key._replace(label=_short(key.label)) for key in keys]

    def hidden_by(self, frame: Frame, box: Box) -> float:
        """How much a box would cover. One point counts for more than any stretch of the curve."""
        on_curve = Markers(self.trace.x, self.trace.y, NO_ROWS).count_in(frame, box) > 0 if self.trace else 0
        return sum(layer.points.count_in(frame, box) for layer in self.layers) + on_curve / 2

    def _pins(self, colours: Colours) -> list[tuple[Pin, str]]:
        project = self.project
        on_axes = project.roles.inputs[project.view.along], project.roles.y, "curve"
        return [
            (pin, colours.pins[index % len(colours.pins)])
            for index, pin in enumerate(project.pins)
            if (pin.x_column, pin.y_column, plot_of(project)) == on_axes
        ]

    def _draw_bars(self, painter: PlotPainter, points: Markers) -> None:
        roles, x, y = self.project.roles, points.x, points.y
        floor = painter.frame.y.low if painter.frame.y.log else -np.inf
        if self.project.view.sticks and self.trace:
            on_curve = np.maximum(np.interp(x, self.trace.x, self.trace.y), floor)
            painter.segments((x, y), (x, on_curve), faded(painter.colours.curve, 0.7))
        if roles.weights is not None and roles.weights_are_sd:
            sd = self.project.sheet.values_at(roles.weights, points.rows)
            painter.segments((x, np.maximum(y - sd, floor)), (x, y + sd), faded(painter.colours.point, 0.8))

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
            if layer.style == "point" and isinstance(layer.points, Markers):
                # A point that the fit gets right has the colour of the surface around it.
                y = self.project.sheet.values_at(self.project.roles.y, layer.points.rows)
                shades = _shade_indices(surface.share_of(y)) // 8 * 8
                for shade in np.unique(shades).tolist():
                    symbol = Symbol(
                        "o", 9 if len(y) < 800 else 5, QColor(_shade_table()[shade + 4]).name(), "#ffffff", 1.3
                    )
                    painter.dots(layer.points.x[shades == shade], layer.points.y[shades == shade], symbol)
            else:
                draw_layers(painter, [layer])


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
