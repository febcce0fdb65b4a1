"""The main plot, kept up with the document and its fit."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QColor

from regapp.arrays import Ints
from regapp.document.live_fit import LiveFit
from regapp.document.probe import Probe
from regapp.formulas.equation import describe
from regapp.project.project import View
from regapp.scene.cloud import MOST_MARKERS
from regapp.scene.frame import Range
from regapp.scene.groups import groups_of
from regapp.scene.placement import Placement, main_placement, needs_fit, plot_of, whole_view
from regapp.ui.plot.banner import Banner
from regapp.ui.plot.layers import Layers
from regapp.ui.plot.lens import draw_lens, draw_veil
from regapp.ui.plot.painter import PlotPainter, Symbol
from regapp.ui.plot.picture import Picture, axes_of
from regapp.ui.plot.plot import Plot, plot_font
from regapp.ui.theme import faded

EMPTY_HINT = "Click to add points, drop a CSV here, or open an example"
CURVE_WAIT_MS = 12


class Canvas(Plot):
    def __init__(self, live: LiveFit) -> None:
        super().__init__("Canvas", self._draw_all)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumHeight(220)
        self._live, self._document = live, live.document
        self._measurer = live.tasks.lane("")
        self._wait = QTimer(self, singleShot=True, interval=CURVE_WAIT_MS, timerType=Qt.TimerType.PreciseTimer)
        self._guides: Sequence[tuple[float, float]] = ()
        self._measuring: tuple[object, ...] = ()
        self._noise_drawn: object = None
        self.placement: Placement = main_placement(self._document.project, None)
        self.layers, self.banner = Layers(self, live.tasks), Banner(live, self)
        self.hover, self.typed = Probe(live), Probe(live)
        self.rubber_band: QRectF | None = None

        document = self._document
        document.table_changed.connect(self.layers.clear)
        document.view_changed.connect(self._follow)
        document.data_changed.connect(self._follow)
        document.selection_changed.connect(self._place)
        self.frame_changed.connect(self._follow_frame)
        live.fit_changed.connect(self._place)
        for signal in (
            self._wait.timeout, self.hover.changed, self.typed.changed, live.curve_changed,
            document.selection_changed, document.pins_changed,
        ):  # fmt: skip
            signal.connect(self.redraw)
        self.layers.changed.connect(lambda: None if self._wait.isActive() else self.redraw())
        live.summary_changed.connect(self._follow_noise)
        self._follow()

    @property
    def is_framed(self) -> bool:
        """False while the extent of new data is still being measured."""
        return self._document.project.view.x_range is not None and self._document.project.view.y_range is not None

    def redraw(self) -> None:
        self._wait.stop()
        super().redraw()

    def redraw_soon(self) -> None:
        """If a new curve is on its way, waits a moment for it, so that one repaint shows all."""
        if not self._wait.isActive():
            self._wait.start()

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
        project, shown = self._document.project, self._live.shown
        label = describe(shown.fit, project.input_columns) if shown.fit else ""
        return Picture(project, self.layers.shown, shown.trace, shown.surface, self._live.noise, label)

    def _follow(self) -> None:
        if self.is_framed:
            self._measuring = ()
            self.set_axes(*axes_of(self._document.project))
        self._place()
        self.redraw_soon()

    def _follow_frame(self) -> None:
        self._live.set_frame(self.frame)
        self._place()

    def _follow_noise(self) -> None:
        if self._live.noise != self._noise_drawn:
            self.redraw()

    def _place(self) -> None:
        project, shown = self._document.project, self._live.shown
        placement = main_placement(project, shown.fit)
        if placement.key != self.placement.key:
            self.placement = placement
        if self.is_framed:
            self.layers.show(groups_of(project, self.placement, self._document.selection, shown.fit))
            return
        self.layers.clear()
        waits_for_fit = needs_fit(project) and shown.outcome.project.roles != project.roles
        if not waits_for_fit and self._measuring != (measuring := (self.placement, project.view)):
            self._measuring = measuring
            self._measure(project.view)

    def _measure(self, keeping: View) -> None:
        """Sets each range that `keeping` lacks to that of the points."""
        project, placement = self._document.project, self.placement

        def show(ranges: tuple[Range, Range]) -> None:
            now = self._document.project
            # Other columns or a move by hand may have overtaken the measuring.
            if (now.sheet.columns, now.roles, now.view) == (project.sheet.columns, project.roles, project.view):
                self._document.set_view(x_range=ranges[0], y_range=ranges[1])

        measure = partial(whole_view, project, placement, keeping)
        if project.sheet.size <= MOST_MARKERS and not placement.fit:
            self._measurer.abandon()
            self._live.tasks.post(partial(show, measure()))
        else:
            self._measurer.run(measure, show)

    def _draw_all(self, painter: PlotPainter) -> None:
        project, colours = self._document.project, painter.colours
        if not project.sheet.size:
            painter.qt.setFont(plot_font(17))
            painter.message(EMPTY_HINT)
            painter.qt.setFont(plot_font())
        if not self.is_framed:
            return
        picture, reading = self.picture(), self.hover.reading or self.typed.reading
        self._noise_drawn = picture.noise
        picture.draw_points(painter)
        if reading and reading.lens:
            draw_veil(painter, reading.lens)
        picture.draw_curves(painter)
        for x, y in self._guides if plot_of(project) == "curve" else ():
            painter.line([painter.frame.x.low, x, x], [y, y, painter.frame.y.low], colours.ink, 1, dashed=True)
            painter.dots([x], [y], Symbol("o", 8, colours.paper, colours.ink, 1.5))
        top = 8 + self.banner.height() * self.banner.isVisible()
        is_marked = any(layer.style not in ("point", "selected") for layer in picture.layers)
        needs_legend = (project.pins or picture.surface or is_marked) and not (reading and reading.lens)
        if needs_legend and (keys := picture.keys(colours)):
            painter.legend(keys, partial(picture.hidden_by, painter.frame), top)
        if reading and reading.lens:
            draw_lens(painter, reading.lens, project.x_column, top)
        elif reading and self.hover.reading:
            painter.dots([reading.x], reading.band.y, Symbol("o", 7, colours.paper, colours.curve, 1.8))
        if self.rubber_band:
            painter.qt.setPen(QColor(colours.accent))
            painter.qt.setBrush(faded(colours.accent, 0.12))
            painter.qt.drawRect(self.rubber_band)
