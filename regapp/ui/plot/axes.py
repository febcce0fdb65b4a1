"""The two axes of a plot: their lines, ticks, numbers and titles."""

import re
from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor, QPainter

from regapp.data.column import Column
from regapp.scene.frame import Frame, Range, Scale
from regapp.scene.markup import Label, Run, Runs
from regapp.scene.ticks import Ticks, ticks_for
from regapp.ui.plot.primitives import draw_segments, pen_of
from regapp.ui.plot.text import FONT_PIXELS, Face
from regapp.ui.theme import Colours

# In pixels: the lengths of ticks, and the room on each side of the numbers.
TICK, MINOR_TICK, GAP = 4, 2.2, 3


@dataclass(frozen=True)
class Axis:
    """What an axis shows. `column` says whether the values are dates; `whole` keeps to whole numbers."""

    title: Label = ""
    range: Range = (0.0, 10.0)
    log: bool = False
    column: Column | None = None
    whole: bool = False
    has_ticks: bool = True
    has_numbers: bool = True


class _Side:
    """One axis, laid out along its scale."""

    def __init__(self, axis: Axis, scale: Scale, title_face: Face, length: float) -> None:
        for_print = title_face.for_print
        self.ticks = ticks_for(scale, axis.column, axis.whole, for_print) if axis.has_ticks else Ticks([])
        self.values = [value for value, _ in self.ticks.marks]
        self.places = scale.to_pixels(np.array(self.values))
        self.minor_places = scale.to_pixels(np.array(self.ticks.minor))
        self.numbers = [_with_power(label, scale.log) for _, label in self.ticks.marks] if axis.has_numbers else []
        # The numbers would mislead without their note, so it is the title that is cut short.
        note = f", {self.ticks.note}" if self.ticks.note and axis.has_numbers else ""
        self.title = title_face.wrapped(axis.title, length - title_face.width(note), 3 if for_print else 1)
        if note:
            self.title[-1:] = [(*self.title[-1], Run(note))] if self.title else [(Run(self.ticks.note),)]


class Axes:
    """Painted around a frame whose top left corner is the origin."""

    def __init__(self, frame: Frame, x: Axis, y: Axis, for_print: bool = False) -> None:
        self.frame, self._face = frame, Face(for_print=for_print)
        self._title_face = self._face if for_print else Face(FONT_PIXELS + 1)
        self._x = _Side(x, frame.x, self._title_face, frame.x.pixels + 16)
        self._y = _Side(y, frame.y, self._title_face, frame.y.pixels + 16)

    @property
    def grid(self) -> tuple[list[float], list[float]]:
        return self._x.values, self._y.values

    @property
    def left(self) -> float:
        """The margin that they need on this side, as do `right` and `bottom`."""
        numbers = max(map(self._face.width, self._y.numbers), default=0)
        return TICK + 2 * GAP + numbers + len(self._y.title) * self._title_face.pitch + 1

    @property
    def right(self) -> float:
        ends = [at + self._face.width(each) / 2 for at, each in zip(self._x.places, self._x.numbers, strict=False)]
        return float(max([self.frame.x.pixels, *ends]) - self.frame.x.pixels)

    @property
    def bottom(self) -> float:
        numbers = self._face.pitch + 1 if self._x.numbers else 0
        return TICK + numbers + len(self._x.title) * self._title_face.pitch + GAP

    def paint_lines(self, qt: QPainter, colours: Colours) -> None:
        (width, height), ends = self.frame.size, []
        base = height + 0.5
        for length, across, down in (
            (TICK, self._x.places, self._y.places),
            (MINOR_TICK, self._x.minor_places, self._y.minor_places),
        ):
            if not self._face.for_print:
                across, down = np.floor(across) + 0.5, np.floor(down) + 0.5
            ends += [(at, base, at, base + length) for at in across.tolist()]
            ends += [(-0.5 - length, at, -0.5, at) for at in down.tolist()]
        qt.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_segments(qt, np.array([(-0.5, 0, -0.5, base), (-1, base, width, base), *ends]), pen_of(colours.rule, 1))

    def paint_text(self, qt: QPainter, colours: Colours, left: float) -> None:
        """The title of y stands at the outer edge of a margin of `left` pixels."""
        (width, height), face, title = self.frame.size, self._face, self._title_face
        qt.setPen(QColor(colours.muted))
        for at, number in zip(self._x.places.tolist(), self._x.numbers, strict=False):
            face.draw(qt, number, at, height + TICK + 2 + face.pitch / 2, 0.5)
        for at, number in zip(self._y.places.tolist(), self._y.numbers, strict=False):
            face.draw(qt, number, -TICK - GAP, at, 1)
        qt.setPen(QColor(colours.ink))
        for index, line in enumerate(reversed(self._x.title)):
            title.draw(qt, line, width / 2, height + self.bottom - (index + 0.5) * title.pitch, 0.5)
        qt.save()
        qt.rotate(-90)
        for index, line in enumerate(self._y.title):
            title.draw(qt, line, -height / 2, (index + 0.5) * title.pitch - left, 0.5)
        qt.restore()


def _with_power(number: str, log: bool) -> Runs:
    """2e−5 as print has it."""
    if not (found := re.fullmatch(r"(.+)e(−?\d+)", number)):
        return (Run(number),)
    return Run("10" if log and found[1] == "1" else f"{found[1]}×10"), Run(found[2], 1)
