"""The main plot, kept up with the document and its fit."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor

from regapp.analysis.outcome import FitOutcome
from regapp.arrays import Ints
from regapp.document.document import Document
from regapp.document.latest import Latest
from regapp.document.live_fit import DisplayedFit
from regapp.document.probe import Probe
from regapp.document.tasks import Policy, Tasks
from regapp.fitting.fit import Fit
from regapp.formulas.equation import describe
from regapp.project.view import PlotKind, View
from regapp.scene.cloud import MOST_MARKERS
from regapp.scene.curves import Curve
from regapp.scene.frame import Range
from regapp.scene.groups import groups_of
from regapp.scene.placement import Placement, main_placement, needs_fit, whole_view
from regapp.scene.trace import widened
from regapp.ui.dialogs.style import StyleDialog
from regapp.ui.plot.banner import Banner
from regapp.ui.plot.captions import Captions
from regapp.ui.plot.fit_range import FitRange
from regapp.ui.plot.layers import Layers
from regapp.ui.plot.lens import draw_lens, draw_veil
from regapp.ui.plot.overlay import Overlay
from regapp.ui.plot.painter import PlotPainter, Symbol
from regapp.ui.plot.picture import Picture, axes_of
from regapp.ui.plot.plot import Plot
from regapp.ui.plot.text import Face
from regapp.ui.theme import faded

EMPTY_HINT = "Click to add points, drop a CSV here, or open an example"
CURVE_WAIT_MS = 12


class Canvas(Plot):
    shows_project = True

    def __init__(
        self,
        document: Document,
        tasks: Tasks,
        outcome: Latest[FitOutcome],
        curve: Latest[DisplayedFit],
        others: Latest[list[Curve]],
    ) -> None:
        super().__init__("Canvas", self._draw_all)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumHeight(190)
        self._document, self._tasks, self._curve, self._others = document, tasks, curve, others
        self._outcome = outcome
        self._measurer = tasks.lane(Policy.VIEW)
        self._wait = QTimer(self, singleShot=True, interval=CURVE_WAIT_MS, timerType=Qt.TimerType.PreciseTimer)
        self._guides: Sequence[tuple[float, float]] = ()
        self._measuring: tuple[object, ...] = ()
        self._components_of: object = None
        self._captions = Captions(document, tasks, self, self.picture)
        self.placement: Placement = main_placement(document.project, None)
        self.layers, self.banner = Layers(self, tasks, Policy.VIEW), Banner(document, outcome, self)
        self.hover, self.parked = Probe(document, tasks, curve), Probe(document, tasks, curve)
        self.overlay = Overlay(self)
        self.decorations: list[Callable[[PlotPainter], None]] = []
        """Each is drawn over the rest."""
        self.rubber_band: QRectF | None = None
        FitRange(document, self, self.overlay)
        self._captions.button.clicked.connect(self.edit_style)
        self.addAction("Edit Title", lambda: self._captions.edit_title("title"))
        self.addAction("Style…", self.edit_style)

        document.table_changed.connect(self.layers.clear)
        for signal in (document.view_changed, document.data_changed, document.style_changed):
            signal.connect(self._follow)
        for signal in (document.selection_changed, self.frame_changed, outcome.changed):
            signal.connect(self._place)
        for signal in (
            self._wait.timeout, self.hover.changed, self.parked.changed, curve.changed,
            document.selection_changed, document.kept_changed,
        ):  # fmt: skip
            signal.connect(self.redraw)
        curve.changed.connect(self._follow_components)
        for signal in (self.layers.changed, others.changed):
            signal.connect(self._redraw_unless_waiting)
        self._follow()

    @property
    def is_framed(self) -> bool:
        """False while the extent of new data is still being measured."""
        return self._document.project.view.x_range is not None and self._document.project.view.y_range is not None

    def redraw(self) -> None:
        self._wait.stop()
        self._captions.refresh_soon()
        super().redraw()

    def redraw_soon(self) -> None:
        """If a new curve is on its way, waits a moment for it, so that one repaint shows all."""
        if not self._wait.isActive():
            self._wait.start()

    def has_menu_at(self, place: QPointF) -> bool:
        """Inside the axes, a right-click removes a point or parks the lens."""
        return not QRectF(0, 0, *self.frame.size).contains(place)

    def edit_style(self) -> None:
        dialog = self.window().findChild(StyleDialog)
        if dialog is None:
            dialog = StyleDialog(self.window(), self._document)
            # Over the sidebar, so that the plot stays in sight.
            corner = self.window().geometry().topRight()
            dialog.move(corner.x() - dialog.sizeHint().width(), self.mapToGlobal(self.rect().topLeft()).y())
        dialog.show()
        dialog.activateWindow()

    def fit_view(self) -> None:
        self._measure(View())

    def fit_height(self) -> None:
        self._measure(View(x_range=self._document.project.view.x_range))

    def reveal(self, rows: Ints) -> None:
        """Fits the view if one of these rows lies outside it."""
        if not self.placement.fit:
            places = zip(
                self.placement.at(self._document.project.sheet, rows), (self.frame.x, self.frame.y), strict=True
            )
            if any(((at < scale.low) | (at > scale.high)).any() for at, scale in places):
                self.fit_view()

    def set_guides(self, guides: Sequence[tuple[float, float]]) -> None:
        """Marks places on the curve that were read off."""
        if guides or self._guides:
            self._guides = guides
            self.redraw()

    def picture(self) -> Picture:
        project, displayed = self._document.project, self._curve.value
        label = describe(self._fit, project.input_columns) if self._fit else ""
        curves = self._others.value
        if self._fit and displayed.trace:
            # The active series has a newer curve than the one that came with the others.
            curves = [each for each in curves if each.kept or each.series.id != project.active.id]
            curves.append(Curve(project.active, self._fit, label, displayed.trace))
        return Picture(project, self.layers.shown, curves, displayed.surface, label)

    @property
    def _fit(self) -> Fit | None:
        """That on screen, unless it belongs to a series that is no longer the active one."""
        project, outcome = self._document.project, self._curve.value.outcome
        subset = outcome.request.subset
        is_active = (subset.roles, subset.rows.groups) == (project.roles, project.rows_of(project.active).groups)
        return outcome.fit if is_active else None

    def _redraw_unless_waiting(self) -> None:
        if not self._wait.isActive():
            self.redraw()

    def _follow(self) -> None:
        view, self._has_grid = self._document.project.view, self._document.project.style.grid
        if self.is_framed:
            self._measuring = ()
            self.set_axes(*axes_of(self._document.project))
        self.parked.point_at(view.lens_at if view.lens else None)
        self._place()
        self.redraw_soon()

    def _follow_components(self) -> None:
        """The curves that add up to a fit may lie far from its points."""
        trace, fit = self._curve.value.trace, self._fit
        model = fit.model if fit and trace and trace.components else None
        if trace and model != self._components_of:
            self._components_of = model
            self.fit_height()

    def _place(self) -> None:
        project, outcome = self._document.project, self._outcome.value
        placement = main_placement(project, self._fit)
        if placement.key != self.placement.key:
            self.placement = placement
        if self.is_framed:
            self.layers.show(groups_of(project, self.placement, self._document.selection, self._fit))
            return
        self.layers.clear()
        waits_for_fit = needs_fit(project) and outcome.request.sheet.columns is not project.sheet.columns
        if not waits_for_fit and self._measuring != (measuring := (self.placement, project.view)):
            self._measuring = measuring
            self._measure(project.view)

    def _measure(self, keeping: View) -> None:
        """Sets each range that `keeping` lacks to that of the points."""
        project, placement = self._document.project, self.placement

        def show(ranges: tuple[Range, Range]) -> None:
            now = self._document.project
            # Other columns or a move by hand may have overtaken the measuring.
            if (now.sheet.columns, now.choice, now.view) == (project.sheet.columns, project.choice, project.view):
                self._document.set_view(x_range=ranges[0], y_range=ranges[1])
                if keeping.y_range is None and (heights := self.picture().heights()):
                    self._document.set_view(y_range=widened(self.frame.y, heights))
            elif not self.is_framed:
                self._measuring = ()
                self._place()

        measure = partial(whole_view, project, placement, keeping)
        if project.sheet.size <= MOST_MARKERS and not placement.fit:
            self._measurer.abandon()
            self._tasks.post(partial(show, measure()))
        else:
            self._measurer.run(measure, show)

    def _draw_all(self, painter: PlotPainter) -> None:
        project, colours = self._document.project, painter.colours
        if not project.sheet.size:
            painter.qt.setFont(Face(17).font())
            painter.message(EMPTY_HINT)
            painter.qt.setFont(painter.face.font())
        if not self.is_framed:
            return
        picture, point = self.picture(), self.hover.point
        lens = next((each.lens for each in (self.parked.point, point) if each and each.lens), None)
        picture.draw_points(painter)
        if lens:
            draw_veil(painter, lens)
        picture.draw_curves(painter)
        for x, y in self._guides if project.plot is PlotKind.CURVE else ():
            painter.line([painter.frame.x.low, x, x], [y, y, painter.frame.y.low], colours.ink, 1, dashed=True)
            painter.dots([x], [y], Symbol("o", 8, colours.paper, colours.ink, 1.5))
        if lens and (trace := picture.trace):
            top, hidden_by = (
                8 + self.banner.height() * self.banner.isVisible(),
                partial(picture.hidden_by, painter.frame),
            )
            draw_lens(painter, lens, project.x_column, top, (trace.x, trace.y), hidden_by)
        if point and not lens:
            painter.dots([point.x], point.band.y, Symbol("o", 7, colours.paper, colours.curve, 1.8))
        for decorate in self.decorations:
            decorate(painter)
        if self.rubber_band:
            painter.qt.setPen(QColor(colours.accent))
            painter.qt.setBrush(faded(colours.accent, 0.12))
            painter.qt.drawRect(self.rubber_band)
        if self._outcome.is_current:
            self._tasks.frame_is_drawn()
