"""Lays out, places and paints a legend. The equation on a plot is one too, whose entries are only text."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from regapp.project.series import Series
from regapp.project.style import Position, Where
from regapp.scene.cloud import Box
from regapp.scene.markup import Label
from regapp.ui.plot.primitives import DASHES, Colour, Symbol, draw_shapes, pen_of
from regapp.ui.plot.text import Face
from regapp.ui.theme import Colours, faded

# In pixels: the width of an entry's sample, the room after it, that between entries, and that around them all.
SAMPLE, GAP, BETWEEN, PADDING = 22, 5, 14, 5
# How far a legend keeps from the plot's edges.
INSET = 6
MOST_LINES = 8
# The corners, and then the middles of the sides, in order of preference.
PLACES = [
    Position(Where.INSIDE, across, down)
    for across, down in ((0, 0), (1, 0), (1, 1), (0, 1), (1, 0.5), (0, 0.5), (0.5, 0), (0.5, 1))
]


class Key(NamedTuple):
    """An entry of a legend: a symbol, a line of this colour or, if `shaded`, a band."""

    label: Label
    look: Symbol | Colour | None = None
    shaded: bool = False
    line: str = "solid"
    marker: Symbol | None = None
    """Drawn on the line."""
    series: Series | None = None
    """That which the label names."""
    wording: str = ""
    """The label as the program has it, before any renaming."""


class Legend:
    """No wider than `room`. The entries make a column, or else run on `in_rows`. `boxes` has the place of each."""

    def __init__(self, keys: Sequence[Key], face: Face, room: float, in_rows: bool = False) -> None:
        self.keys, self._face = list(keys), face
        self._lines = [face.wrapped(key.label, room - _indent(key) - 2 * PADDING, MOST_LINES) for key in keys]
        self.boxes: list[QRectF] = []
        whole = QRectF(PADDING, PADDING / 2, 0, 0)
        for key, lines in zip(keys, self._lines, strict=True):
            size = QSizeF(_indent(key) + max(map(face.width, lines), default=1), face.pitch * max(len(lines), 1))
            corner = QPointF(PADDING, whole.bottom())
            if in_rows and self.boxes and self.boxes[-1].right() + BETWEEN + size.width() <= room - PADDING:
                corner = self.boxes[-1].topRight() + QPointF(BETWEEN, 0)
            self.boxes.append(QRectF(corner, size))
            whole = whole.united(self.boxes[-1])
        self.size = QSizeF(whole.right() + PADDING, whole.bottom() + PADDING / 2)

    def box_at(self, position: Position, area: QRectF) -> Box:
        free = self._free(area)
        left, top = free.left() + position.across * free.width(), free.top() + position.down * free.height()
        return left, top, left + self.size.width(), top + self.size.height()

    def position_at(self, corner: QPointF, area: QRectF) -> Position:
        """The nearest one to having its top left corner there."""
        free = self._free(area)
        shares = (corner.x() - free.left()) / max(free.width(), 1), (corner.y() - free.top()) / max(free.height(), 1)
        return Position(Where.INSIDE, *np.clip(shares, 0, 1).round(3).tolist())

    def clearest(self, area: QRectF, hidden_by: Callable[[Box], float]) -> Box:
        """The usual place where it hides least."""
        scored = []
        for position in PLACES:
            box = self.box_at(position, area)
            if not (hidden := hidden_by(box)):
                return box
            scored.append((hidden, box))
        return min(scored, key=lambda each: each[0])[1]

    def paint(self, qt: QPainter, colours: Colours, left: float, top: float, on_plate: bool) -> None:
        qt.save()
        qt.translate(left, top)
        qt.setRenderHint(QPainter.RenderHint.Antialiasing)
        if on_plate:
            draw_plate(qt, QRectF(QPointF(), self.size).adjusted(0.5, 0.5, -0.5, -0.5), colours)
        for key, lines, box in zip(self.keys, self._lines, self.boxes, strict=True):
            middle = box.top() + self._face.pitch / 2
            _draw_sample(qt, key, box.left(), middle)
            qt.setPen(QColor(colours.ink))
            for index, line in enumerate(lines):
                self._face.draw(qt, line, box.left() + _indent(key), middle + index * self._face.pitch)
        qt.restore()

    def _free(self, area: QRectF) -> QRectF:
        """Where its top left corner may lie."""
        room = (area.size() - self.size - QSizeF(2 * INSET, 2 * INSET)).expandedTo(QSizeF(0, 0))
        return QRectF(area.topLeft() + QPointF(INSET, INSET), room)


def draw_plate(qt: QPainter, box: QRectF, colours: Colours) -> None:
    """A ground on which text can be read."""
    qt.setPen(QColor(colours.grid))
    qt.setBrush(faded(colours.paper, 0.9))
    qt.drawRoundedRect(box, 3, 3)


def _indent(key: Key) -> float:
    return 0 if key.look is None else SAMPLE + GAP


def _draw_sample(qt: QPainter, key: Key, left: float, middle: float) -> None:
    centre = np.array([[left + SAMPLE / 2, middle]])
    if isinstance(key.look, Symbol):
        draw_shapes(qt, centre, key.look)
    elif key.look is not None and key.shaded:
        qt.fillRect(QRectF(left, middle - 5, SAMPLE, 10), QColor(key.look))
    elif key.look is not None:
        qt.setPen(pen_of(key.look, 1.8, DASHES[key.line]))
        qt.drawLine(QLineF(left, middle, left + SAMPLE, middle))
    if key.marker:
        draw_shapes(qt, centre, key.marker)
