"""Turns the mouse and keys on the canvas into edits and moves of the view."""

import math
from collections.abc import Callable
from enum import Enum
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QInputDevice, QKeyEvent, QMouseEvent, QNativeGestureEvent, QWheelEvent

from regapp.arrays import NO_ROWS, Ints, union
from regapp.data import notation
from regapp.data.sheet import DELETED, Sheet
from regapp.document.document import Document, Gesture
from regapp.document.tasks import Policy, Tasks
from regapp.project.project import Project
from regapp.project.series import Series
from regapp.project.view import PlotKind
from regapp.scene.frame import Frame, Scale
from regapp.ui.plot.canvas import Canvas

DRAG_PIXELS = 4
SPRAY_PIXELS, SPRAY_POINTS, SPRAY_MS = 14, 2, 40
ZOOM_A_NOTCH = 1.3
PAN_KEYS = {Qt.Key.Key_Left: (1, 0), Qt.Key.Key_Right: (-1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
ZOOM_KEYS = {Qt.Key.Key_Plus: 1, Qt.Key.Key_Equal: 1, Qt.Key.Key_Minus: -1}
Button = Qt.MouseButton
Modifier = Qt.KeyboardModifier


class Tool(Enum):
    POINT = "point"
    SPRAY = "spray"
    SELECT = "select"


class Gestures(QObject):
    """A press chooses what a drag from there does, and what a release does with and without one."""

    refused = Signal(str)
    tool_changed = Signal()

    def __init__(self, document: Document, tasks: Tasks, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas, self._document, self._selector = canvas, document, tasks.lane(Policy.VIEW, "Selecting")
        self.tool = Tool.POINT
        self._button, self._start, self._at, self._dragged = Button.NoButton, QPointF(), QPointF(), False
        self._on_drag: Callable[[], None] | None = None
        self._on_click: Callable[[], None] | None = None
        self._on_drop: Callable[[], None] | None = None
        self._random = np.random.default_rng()
        self._sprayer = QTimer(self, interval=SPRAY_MS)
        self._sprayer.timeout.connect(self._spray)
        self._document.interrupted.connect(self._finish)
        canvas.viewport().setMouseTracking(True)
        canvas.viewport().installEventFilter(self)
        canvas.installEventFilter(self)

    def set_tool(self, tool: Tool) -> None:
        self.tool = tool
        self.tool_changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Leave:
            self._canvas.hover.point_at(None)
        elif kind in (QEvent.Type.WindowBlocked, QEvent.Type.WindowDeactivate):
            # A dialog that opens in a drag gets the release.
            self._finish()
        elif kind == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            return self._key(event)
        elif isinstance(event, QWheelEvent):
            self._scroll(event)
            return True
        elif isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            event.accept()
            self.zoom(
                math.log(max(1 + event.value(), 0.1), ZOOM_A_NOTCH), self._canvas.position(event), event.modifiers()
            )
            return True
        elif isinstance(event, QMouseEvent) and watched is not self._canvas:
            self._mouse(event)
            return True
        return False

    def _mouse(self, event: QMouseEvent) -> None:
        kind, self._at = event.type(), self._canvas.position(event)
        if kind == QEvent.Type.MouseMove and self._button != Button.NoButton and not event.buttons() & self._button:
            self._finish()
        if self._button == Button.NoButton and self._canvas.overlay.takes(event):
            self._canvas.hover.point_at(None)
        elif kind == QEvent.Type.MouseMove:
            self._move()
        elif kind == QEvent.Type.MouseButtonRelease:
            self._release(event.button())
        elif self._button == Button.NoButton and self._canvas.is_framed:
            self._press(event.button(), event.modifiers())

    def _scroll(self, event: QWheelEvent) -> None:
        """Two fingers on a touchpad pan, and a wheel zooms."""
        self._canvas.setFocus()
        frame, moved = self._canvas.frame, event.pixelDelta()
        is_touchpad = (
            event.device().type() == QInputDevice.DeviceType.TouchPad or event.phase() != Qt.ScrollPhase.NoScrollPhase
        )
        if is_touchpad and not moved.isNull() and not event.modifiers():
            self._show(frame.x.panned(moved.x()), frame.y.panned(moved.y()))
        else:
            self.zoom(
                (event.angleDelta().y() or event.angleDelta().x()) / 120,
                self._canvas.position(event),
                event.modifiers(),
            )

    def zoom(self, notches: float, about: QPointF | None = None, modifiers: Modifier = Modifier.NoModifier) -> None:
        """Over an axis, or with Ctrl (x) or Shift (y), only that axis zooms."""
        frame, factor = self._canvas.frame, ZOOM_A_NOTCH ** float(np.clip(notches, -20, 20))
        about = QPointF(*frame.size) / 2 if about is None else about
        x_only = about.y() > frame.y.pixels or modifiers & Modifier.ControlModifier
        y_only = about.x() < 0 or modifiers & Modifier.ShiftModifier
        if self._button == Button.NoButton:
            self._show(frame.x if y_only else frame.x.zoomed(factor, about.x()),
                       frame.y if x_only else frame.y.zoomed(factor, about.y()))  # fmt: skip

    def select_all(self) -> None:
        project = self._document.project
        self._choose(
            lambda: _visible(project, np.delete(np.arange(project.sheet.size), project.sheet.rows_with(DELETED))),
            adding=False,
        )

    def _key(self, event: QKeyEvent) -> bool:
        key, frame = Qt.Key(event.key()), self._canvas.frame
        if key == Qt.Key.Key_Escape:
            self._document.cancel_gesture()
            self._document.select(NO_ROWS)
            self._document.set_view(lens_at=None)
            self._finish()
        elif key in PAN_KEYS:
            self._show(frame.x.panned(40 * PAN_KEYS[key][0]), frame.y.panned(40 * PAN_KEYS[key][1]))
        elif key in ZOOM_KEYS:
            self.zoom(ZOOM_KEYS[key])
        else:
            return False
        return True

    def _press(self, button: Button, modifiers: Modifier) -> None:
        self._canvas.setFocus()
        self._canvas.hover.point_at(None)
        self._button, self._start, self._dragged = button, self._at, False
        row, adding = self._row_here(), bool(modifiers & (Modifier.ShiftModifier | Modifier.ControlModifier))
        if row is not None and self.tool is not Tool.SPRAY:
            self._activate_series_here()
        rows = NO_ROWS if row is None else np.array([row])
        self._on_drag = partial(self._pan, self._canvas.frame)
        if button == Button.RightButton:
            self._on_click = self._park_lens if row is None else partial(self._remove, rows)
        if button != Button.LeftButton or not self._is_inside():
            return
        if self.tool is Tool.SELECT or adding:
            self._on_drag, self._on_drop = self._stretch, partial(self._select_box, adding)
            is_idle_click = row is None and not len(self._document.selection)
            self._on_click = self._park_lens if is_idle_click else partial(self._choose, lambda: rows, adding)
        elif self.tool is Tool.SPRAY:
            self._on_drag = self._spray
            self._sprayer.start()
            self._spray()
        elif row is None:
            self._on_click = lambda: self._add("Add Point", [self._start])
        else:
            self._on_drag, self._on_click = self._mover(rows), partial(self._document.select, rows)

    def _move(self) -> None:
        if self._button == Button.NoButton:
            inside, on_point = self._is_inside(), self.tool is not Tool.SPRAY and self._row_here() is not None
            shape = Qt.CursorShape.PointingHandCursor if on_point else Qt.CursorShape.CrossCursor
            self._canvas.viewport().setCursor(shape if inside else Qt.CursorShape.ArrowCursor)
            self._canvas.hover.point_at(float(self._canvas.frame.x.from_pixels(self._at.x())) if inside else None)
            return
        self._dragged |= (self._at - self._start).manhattanLength() >= DRAG_PIXELS
        if self._dragged and self._on_drag:
            self._on_drag()

    def _release(self, button: Button) -> None:
        if button == self._button:
            act = self._on_drop if self._dragged else self._on_click
            self._finish()
            if act:
                act()

    def _finish(self) -> None:
        self._button, self._on_drag, self._on_click, self._on_drop = Button.NoButton, None, None, None
        self._sprayer.stop()
        self._document.end_gesture()
        if self._canvas.rubber_band is not None:
            self._canvas.rubber_band = None
            self._canvas.redraw()

    def _is_inside(self) -> bool:
        return QRectF(0, 0, *self._canvas.frame.size).contains(self._at)

    def _park_lens(self) -> None:
        """A click where it is parked lets it go again."""
        project, scale = self._document.project, self._canvas.frame.x
        if project.model.has_lens and project.view.lens and self._is_inside():
            parked = project.view.lens_at
            is_there = parked is not None and abs(scale.to_pixels(parked) - self._at.x()) < 2 * DRAG_PIXELS
            self._document.set_view(
                lens_at=None if is_there else self._value(project.roles.inputs[0], scale, self._at.x())
            )

    def _remove(self, rows: Ints) -> None:
        project = self._document.project
        if len(project.choice.outputs) > 1:
            # The row holds the points of other series too.
            self._document.edit(project.sheet.setting("Remove Point", rows, {project.roles.y: np.nan}))
        else:
            self._document.edit(project.sheet.marking("Remove Point", rows, DELETED))

    def _activate_series_here(self) -> None:
        project, hit = self._document.project, self._canvas.layers.hit(self._at.x(), self._at.y())
        if hit and (series := _series_of(project, hit[0], hit[1].series.roles.y)):
            self._document.activate(series)

    def _row_here(self) -> int | None:
        hit, sheet = self._canvas.layers.hit(self._at.x(), self._at.y()), self._document.project.sheet
        row = hit[0] if hit else None
        # The picture of a large cloud may be a moment older than the data.
        gone = row is None or row >= sheet.size or sheet.status_at(np.array([row]))[0] == DELETED
        return None if gone else row

    def _show(self, x: Scale, y: Scale) -> None:
        if self._canvas.is_framed:
            self._document.set_view(x_range=x.range, y_range=y.range)

    def _pan(self, frame: Frame) -> None:
        moved = self._at - self._start
        self._show(frame.x.panned(moved.x()), frame.y.panned(moved.y()))

    def _columns(self) -> tuple[int | None, int]:
        """The sheet's columns that the two axes show."""
        project = self._document.project
        inputs, along, plot = project.roles.inputs, project.view.along, project.plot
        return None if plot is PlotKind.ACTUAL else inputs[along], inputs[
            1 - along
        ] if plot is PlotKind.SURFACE else project.roles.y

    def _value(self, column: int, scale: Scale, pixel: float, offset: float = 0.0) -> float:
        """To no more digits than a pixel can tell."""
        value, described = float(scale.from_pixels(pixel)), self._document.project.sheet.columns[column]
        return notation.rounded(described, value + offset, scale.resolution(value))

    def _add(self, name: str, places: list[QPointF], gesture: Gesture = Gesture.NONE) -> None:
        (x, y), frame = self._columns(), self._canvas.frame
        if x is None or y != self._document.project.roles.y:
            self.refused.emit("To add points, show the fit along one input, or type them in the Table.")
            return
        values = {
            x: [self._value(x, frame.x, place.x()) for place in places],
            y: [self._value(y, frame.y, place.y()) for place in places],
        }
        self._document.select(NO_ROWS)
        self._document.add_points(name, values, len(places), gesture)

    def _spray(self) -> None:
        scatter = self._random.normal(0, SPRAY_PIXELS, (SPRAY_POINTS, 2))
        self._add("Spray Points", [self._at + QPointF(*each) for each in scatter], Gesture.DRAG)

    def _mover(self, rows: Ints) -> Callable[[], None]:
        sheet, frame, (x, y) = self._document.project.sheet, self._canvas.frame, self._columns()
        # The point keeps its place under the cursor, and any adjustment for the other inputs.
        shown_x, shown_y = (float(each[0]) for each in self._canvas.placement.at(sheet, rows))
        grip = QPointF(frame.x.to_pixels(shown_x), frame.y.to_pixels(shown_y)) - self._start
        adjustment = float(sheet.values_at(y, rows)[0]) - shown_y

        def move() -> None:
            place = self._at + grip
            values = {y: self._value(y, frame.y, place.y(), adjustment)}
            if x is not None:
                values[x] = self._value(x, frame.x, place.x())
            if np.isfinite(list(values.values())).all():
                self._document.edit(self._document.project.sheet.setting("Move Point", rows, values), Gesture.DRAG)

        return move

    def _stretch(self) -> None:
        self._canvas.rubber_band = QRectF(self._start, self._at).normalized()
        self._canvas.redraw()

    def _select_box(self, adding: bool) -> None:
        frame, box = self._canvas.frame, QRectF(self._start, self._at).normalized()
        x = frame.x.from_pixels(box.left()), frame.x.from_pixels(box.right())
        y = frame.y.from_pixels(box.bottom()), frame.y.from_pixels(box.top())
        project, placement = self._document.project, self._canvas.placement
        self._choose(lambda: _visible(project, placement.rows_within(project.sheet, (x, y))), adding)

    def _choose(self, find: Callable[[], Ints], adding: bool) -> None:
        sheet, kept = self._document.project.sheet, self._document.selection if adding else NO_ROWS
        self._selector.run(lambda: union(kept, find()), partial(self._select_in, sheet))

    def _select_in(self, sheet: Sheet, rows: Ints) -> None:
        if sheet is self._document.project.sheet:
            self._document.select(rows)


def _series_of(project: Project, row: int, y: int) -> Series | None:
    by = project.choice.by
    group = (
        ""
        if by is None
        else notation.cell(project.sheet.columns[by], float(project.sheet.values_at(by, np.array([row]))[0]))
    )
    return next((each for each in project.series if (each.group, each.roles.y) == (group, y)), None)


def _visible(project: Project, rows: Ints) -> Ints:
    """Less the rows of hidden series."""
    return project.rows_of(*project.visible).in_group(project.sheet, rows)
