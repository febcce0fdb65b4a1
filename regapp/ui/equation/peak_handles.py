"""Handles on the canvas for each peak's centre and width, and the click that adds a peak."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from regapp.document.document import Document, Gesture
from regapp.document.latest import Latest
from regapp.document.live_fit import DisplayedFit
from regapp.fitting.nonlinear import Peaks
from regapp.fitting.nonlinear.narrowing import as_peaks, as_peaks_fit
from regapp.fitting.nonlinear.peak_search import MOST_PEAKS
from regapp.fitting.nonlinear.peaks import PeaksFit
from regapp.project.view import PlotKind
from regapp.ui.equation.constraints import constrained
from regapp.ui.plot.canvas import Canvas
from regapp.ui.theme import colours
from regapp.ui.widgets import on_theme_change

CENTRE_PIXELS, WIDTH_PIXELS = 12, 9
# Where a handle waits when a log axis cannot show its place.
OFF_SCREEN = -1000.0
ADDING_HINT = "Click where the new peak is. Esc cancels."


@dataclass(frozen=True)
class _Drag:
    """`model` is the one before the drag, with its peaks started where they were."""

    model: Peaks
    parameter: str
    centre: float


class PeakHandles(QObject):
    """A dragged value is held while the rest refit. Once it is let go, the fit settles from there.

    Make it after the canvas's Gestures, since the last event filter is the first to be asked.
    """

    adding_changed = Signal(bool)

    def __init__(self, document: Document, curve: Latest[DisplayedFit], canvas: Canvas) -> None:
        super().__init__(canvas)
        self._document, self._curve, self._canvas = document, curve, canvas
        self.items: list[Any] = []
        """For each peak its centre's handle, and then its width's."""
        self._drag: _Drag | None = None
        self._is_adding = self._is_interrupted = self._had_peaks = False
        for signal in (curve.changed, canvas.frame_changed):
            signal.connect(self._follow)
        document.model_changed.connect(self._follow_model)
        document.interrupted.connect(self._interrupt)
        on_theme_change(canvas, self._rebuild)
        canvas.viewport().installEventFilter(self)
        canvas.installEventFilter(self)

    def set_adding(self, on: bool) -> None:
        """While it is on, a click on the canvas adds a peak."""
        if on != self._is_adding:
            self._is_adding = on
            self._canvas.banner.show_hint(ADDING_HINT if on else "")
            self._canvas.setFocus()
            self.adding_changed.emit(on)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            self.set_adding(False)
        if event.type() != QEvent.Type.MouseButtonPress or not isinstance(event, QMouseEvent):
            return False
        self._is_interrupted, place = False, self._canvas.position(event)
        if self._is_adding and event.button() == Qt.MouseButton.LeftButton:
            self.set_adding(False)
            self._add(float(self._canvas.frame.x.from_pixels(place.x())))
            return True
        under = [index for index, item in enumerate(self.items) if item.contains(item.mapFromScene(place))]
        if under:
            self._canvas.setFocus()
        if under and event.button() == Qt.MouseButton.RightButton:
            self._remove(under[0] // 2)
            return True
        return False

    @property
    def _model(self) -> Peaks | None:
        return as_peaks(self._document.project.model)

    @property
    def _fit(self) -> PeaksFit | None:
        """A joint fit has no handles."""
        is_drawn = self._model and self._document.project.plot is PlotKind.CURVE
        return as_peaks_fit(self._curve.value.outcome.fit) if is_drawn else None

    def _follow_model(self) -> None:
        has_peaks, had_peaks = self._model is not None, self._had_peaks
        self._had_peaks = has_peaks
        if has_peaks != had_peaks and not (had_peaks and self._document.project.model.has_components):
            self._document.set_view(components=has_peaks)
        if not has_peaks:
            self.set_adding(False)
            self._follow()

    def _rebuild(self) -> None:
        self._canvas.overlay.remove(self.items)
        self.items = []
        self._follow()

    def _follow(self) -> None:
        places = self._places(self._fit) if self._fit else []
        self._canvas.overlay.remove(self.items[len(places) :])
        self.items = self.items[: len(places)] + [self._item(index) for index in range(len(self.items), len(places))]
        for item, place in zip(self.items, places, strict=True):
            if not (item.moving and self._drag):
                item.setPos(*place)

    def _places(self, fit: PeaksFit) -> list[list[float]]:
        """In pixels: each peak's summit, and where it has fallen to half on its right."""
        frame, (centres, widths) = self._canvas.frame, np.transpose(fit.places)
        x = np.column_stack([centres, centres + widths / 2]).ravel()
        alone = np.array(list(fit.components([x]).values()))
        y = alone[np.arange(len(x)) // 2, np.arange(len(x))]
        pixels = np.column_stack([frame.x.to_pixels(x), frame.y.to_pixels(y)])
        places: list[list[float]] = np.nan_to_num(pixels, nan=OFF_SCREEN).clip(OFF_SCREEN, 1e5).tolist()
        return places

    def _item(self, index: int) -> Any:
        import pyqtgraph as pg

        theme, is_width = colours(), index % 2 == 1
        item = pg.TargetItem(
            size=WIDTH_PIXELS if is_width else CENTRE_PIXELS,
            symbol="s" if is_width else "o",
            pen=pg.mkPen(theme.ink, width=1.4),
            brush=theme.paper,
            hoverPen=pg.mkPen(theme.ink, width=1.4),
            hoverBrush=theme.accent,
        )
        item.setCursor(Qt.CursorShape.SizeHorCursor)
        item.setToolTip(
            f"Drag the {'width' if is_width else 'centre'} of peak {index // 2 + 1}. Right-click removes it."
        )
        item.sigPositionChanged.connect(partial(self._move, index // 2, is_width))
        item.sigPositionChangeFinished.connect(lambda _: self._let_go())
        self._canvas.overlay.add(item)
        return item

    def _move(self, peak: int, is_width: bool, item: Any) -> None:
        model, fit, scale = self._model, self._fit, self._canvas.frame.x
        if not (item.moving and model and fit) or self._is_interrupted:
            return
        name = f"{'fwhm' if is_width else 'position'}{peak + 1}"
        drag = self._drag = self._drag or _Drag(model.seeded(fit.places), name, fit.places[peak][0])
        x = float(scale.from_pixels(item.pos().x()))
        value = 2 * max(abs(x - drag.centre), scale.resolution(x)) if is_width else x
        low, high = dict(model.bounds).get(name, (-np.inf, np.inf))
        held = constrained(drag.model, "fix", name, min(max(value, low), high))
        self._document.change("Move Peak", Gesture.DRAG, model=held)

    def _let_go(self) -> None:
        drag, model, fit, self._drag = self._drag, self._model, self._fit, None
        if drag and model and fit and drag.parameter not in dict(drag.model.fix):
            freed = constrained(model.seeded(fit.places), "fix", drag.parameter, None)
            freed = constrained(freed, "start", drag.parameter, dict(model.fix).get(drag.parameter))
            self._document.change("Move Peak", Gesture.DRAG, model=freed)
        self._document.end_gesture()
        self._follow()

    def _interrupt(self) -> None:
        self._is_interrupted, self._drag = self._drag is not None, None

    def _add(self, x: float) -> None:
        model, fit = self._model, self._fit
        if model and fit and len(fit.places) < MOST_PEAKS:
            # Narrower than the others, since a peak that was missed is most often a small one.
            width = min(min(width for _, width in fit.places) * 0.7, fit.data.x_span / 10)
            self._document.change("Add Peak", model=model.seeded([*fit.places, (x, width)]))

    def _remove(self, peak: int) -> None:
        """The peaks after it take other numbers, so their fixed values and bounds go too."""
        model, fit = self._model, self._fit
        if model and fit and len(places := fit.places) > 1:
            before = model.seeded(places[:peak]) if peak else Peaks(model.shape, 1, model.baseline)
            others = places[:peak] + places[peak + 1 :]
            self._document.change("Remove Peak", model=before.with_general_settings(model).seeded(others))
