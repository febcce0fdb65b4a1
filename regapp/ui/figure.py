"""The main plot as a figure for print: on white, at a physical size, with its legend, equation and residuals.

    start_qt()  # From regapp.ui.page; needed only where there is no window.
    figure = Figure(project, fits, FigureStyle(width_mm=160, height_mm=120, font_size=9, residuals=True))
    figure.svg()           # A whole SVG document, as text. Its ids are not unique, so put it in HTML as an <img>.
    figure.paint(qt, box)  # On any QPainter, such as a PDF's. Text has its size if `box` is as large as the style says.
    figure.png(), figure.pdf(), figure.image(), figure.write(path)

`fits` are those of `analysis.comparison.fit_project`. All of this may run on any thread. A figure whose text leaves
no room for the plot raises UserError.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from regapp.analysis.comparison import SeriesFit
from regapp.fitting.fit import Fit
from regapp.formulas.equation import describe
from regapp.progress import checkpoint
from regapp.project.project import Project
from regapp.project.style import Position, Where
from regapp.project.view import PlotKind
from regapp.scene.curves import MOST_CURVES, curves_of, equations_of
from regapp.scene.frame import Frame, padded
from regapp.scene.groups import Group, groups_of
from regapp.scene.markup import parse
from regapp.scene.placement import main_placement, residual_placement, residual_reach, whole_view
from regapp.scene.surface import surface_of
from regapp.scene.trace import widened
from regapp.ui.page import FigureStyle, Page
from regapp.ui.plot.axes import Axis
from regapp.ui.plot.keys import equation_keys, legend_keys
from regapp.ui.plot.legend import INSET, PADDING, Key, Legend
from regapp.ui.plot.lens import draw_lens, draw_veil
from regapp.ui.plot.painter import PlotPainter, Symbol
from regapp.ui.plot.panels import BORDER, Panel, legend_above, stacked
from regapp.ui.plot.picture import Picture, axes_of, draw_layers
from regapp.ui.plot.text import FONT_PIXELS, Face
from regapp.ui.theme import PRINT

__all__ = ["Figure", "FigureStyle"]

FACE, TITLE_FACE = Face(for_print=True), Face(FONT_PIXELS + 1, for_print=True, bold=True)
UNKNOWN = Symbol("d", 9, PRINT.paper, PRINT.ink, 1.3)
RESIDUALS_SHARE = 0.25
# The pixels of a cloud's image to one of the page's units: about 300 dpi with text of 8 pt.
CLOUD_RATIO = 3
# A view of the whole data grows by up to this share of its height at each end, to hold the curves and bands.
GROWTH_FOR_CURVES = 0.15
# A legend that would cover more of the plot than this goes above it.
LARGEST_SHARE_INSIDE = 0.3


class Figure(Page):
    """`unknowns` are places that were read off the curves."""

    def __init__(
        self,
        project: Project,
        fits: Sequence[SeriesFit],
        style: FigureStyle,
        unknowns: Sequence[tuple[float, float]] = (),
    ) -> None:
        super().__init__(style)
        self._fits, self._unknowns = fits, unknowns if project.plot is PlotKind.CURVE else ()
        own = [(each.series, each.outcome.fit) for each in fits if not each.kept and each.outcome.fit]
        self._fit: Fit | None = next((fit for series, fit in own if series.id == project.active.id), None)
        self._project, placement = project, main_placement(project, self._fit)
        self._groups = groups_of(project, placement, fit=self._fit)
        view = project.view
        if view.x_range is None or view.y_range is None:
            self._show(*whole_view(project, placement, view))
        self._residual_groups: list[Group] = []
        self._residual_axis = self._find_residuals() if style.residuals and own else None
        self._title = TITLE_FACE.wrapped(parse(project.style.title), self.size.width() - 2 * BORDER, 3)
        frame = self._stack(0)[0].axes.frame
        self._picture = self._picture_in(frame, 1)
        if view.y_range is None:
            low, high = widened(frame.y, self._picture.heights())
            fitted = widened(frame.y, self._picture.fitted_heights(), GROWTH_FOR_CURVES)
            self._show(frame.x.range, (min(low, fitted[0]), max(high, fitted[1])))

        equation = project.style.equation
        if style.equation and equation.where is Where.HIDDEN:
            equation = Position()
        equations = [] if equation.where is Where.HIDDEN else equations_of(project, own)
        marked = [Key("Read off the curve", UNKNOWN)] if self._unknowns else []
        self._legends: list[tuple[Legend, QPointF, bool]] = []
        self._panels = self._arrange(
            [
                (legend_keys(self._picture, PRINT) + marked, project.style.legend),
                (equation_keys(project, equations, PRINT), equation),
            ]
        )
        self._picture = self._picture_in(self._panels[0].axes.frame, CLOUD_RATIO)
        self._residuals = [group.layer(self._panels[-1].axes.frame, CLOUD_RATIO) for group in self._residual_groups]
        is_parked = view.lens and view.lens_at is not None and project.plot is PlotKind.CURVE
        self._lens = self._fit.lens(view.lens_at or 0.0) if self._fit and is_parked else None

    def draw(self, qt: QPainter) -> None:
        main, grid = self._panels[0], self._project.style.grid
        qt.setPen(QColor(PRINT.ink))
        for index, line in enumerate(self._title):
            half = TITLE_FACE.width(line) / 2
            middle = min(main.box.center().x(), self.size.width() - BORDER - half)
            TITLE_FACE.draw(qt, line, middle, BORDER + (index + 0.5) * TITLE_FACE.pitch, 0.5)
        main.paint(qt, self._draw_main, grid)
        for panel in self._panels[1:]:
            panel.paint(qt, self._draw_residuals, grid)
        for legend, corner, is_inside in self._legends:
            legend.paint(qt, PRINT, corner.x(), corner.y(), on_plate=is_inside)

    def _draw_main(self, painter: PlotPainter) -> None:
        picture = self._picture
        picture.draw_points(painter)
        if self._lens:
            draw_veil(painter, self._lens)
        picture.draw_curves(painter)
        if self._unknowns:
            across, up = zip(*self._unknowns, strict=True)
            painter.dots(across, up, UNKNOWN)
        if self._lens and (trace := picture.trace):
            taken = [QRectF(corner - self._panels[0].box.topLeft(), each.size) for each, corner, _ in self._legends]
            column, curve = self._project.x_column, (trace.x, trace.y)
            draw_lens(painter, self._lens, column, INSET, curve, partial(picture.hidden_by, painter.frame, taken=taken))

    def _draw_residuals(self, painter: PlotPainter) -> None:
        draw_layers(painter, self._residuals, self._picture.is_alone)
        painter.rules(PRINT.rule, y=[0])

    def _show(self, x_range: tuple[float, float], y_range: tuple[float, float]) -> None:
        self._project = replace(self._project, view=replace(self._project.view, x_range=x_range, y_range=y_range))

    def _picture_in(self, frame: Frame, ratio: float) -> Picture:
        project, fit = self._project, self._fit
        layers = [group.layer(frame, ratio) for group in self._groups]
        surface = surface_of(project, fit, frame) if fit and project.plot is PlotKind.SURFACE else None
        curves = curves_of(project, self._fits, replace(frame.x, pixels=frame.x.pixels * ratio), for_print=True)
        return Picture(project, layers, curves, surface, describe(fit, project.input_columns) if fit else "")

    def _find_residuals(self) -> Axis:
        """Of each series that is plotted. Gives the axis that holds them all."""
        project, reach = self._project, 0.0
        for each in [each for each in self._fits if not each.kept][:MOST_CURVES]:
            checkpoint()
            if (fit := each.outcome.fit) and (len(project.roles.inputs) == 1 or fit is self._fit):
                own = project.activating(each.series)
                placement = residual_placement(own, fit)
                self._residual_groups += groups_of(own, placement, fit=fit)
                # Rounding noise is not worth magnifying.
                reach = max(reach, *map(abs, residual_reach(own, placement) or (0,)), 1e-9 * fit.data.y_span)
        return Axis("residual", padded((-reach, reach), False, 0.12))

    def _stack(self, above: float) -> list[Panel]:
        """The plots, under the title and so much else."""
        x, y = axes_of(self._project)
        ys = [(y, 1 - RESIDUALS_SHARE), (self._residual_axis, RESIDUALS_SHARE)] if self._residual_axis else [(y, 1.0)]
        return stacked(x, ys, self.size.width(), self._top + above, self.size.height())

    @property
    def _top(self) -> float:
        return BORDER + len(self._title) * TITLE_FACE.pitch

    def _arrange(self, wanted: list[tuple[list[Key], Position]]) -> list[Panel]:
        """Places each list of keys. One that finds no clear place goes above."""
        wanted = [each for each in wanted if each[0] and each[1].where is not Where.HIDDEN]
        self._legends, above, first = [], 0.0, self._stack(0)[0]
        for keys, position in wanted:
            if position.where is Where.ABOVE:
                legend, corner = legend_above(keys, self.size.width(), first.box.left())
                self._legends.append((legend, corner + QPointF(0, self._top + above), False))
                above += legend.size.height() - PADDING / 2
        panels = self._stack(above)
        frame, area = panels[0].axes.frame, QRectF(0, 0, *panels[0].axes.frame.size)
        taken: list[QRectF] = []
        for index, (keys, position) in sorted(enumerate(wanted), key=lambda each: each[1][1] == Position()):
            if position.where is Where.ABOVE:
                continue
            legend = Legend(keys, FACE, area.width() - 2 * INSET)
            box = legend.box_at(position, area)
            if position.where is Where.AUTO:
                box = legend.clearest(area, partial(self._picture.hidden_by, frame, taken=taken))
                share = legend.size.width() * legend.size.height() / (area.width() * area.height())
                is_too_large = share > LARGEST_SHARE_INSIDE or box[3] > area.height()
                if is_too_large or self._picture.hidden_by(frame, box, taken) or self._picture.surface:
                    wanted[index] = keys, Position(Where.ABOVE)
                    return self._arrange(wanted)
            taken.append(QRectF(QPointF(*box[:2]), legend.size))
            self._legends.append((legend, panels[0].box.topLeft() + QPointF(*box[:2]), True))
        return panels
