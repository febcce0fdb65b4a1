"""Measures, wraps and paints labels, with their superscripts and subscripts."""

from dataclasses import dataclass, replace
from functools import lru_cache

from PySide6.QtCore import QPointF
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from regapp.scene.markup import Label, Run, Runs, joined, runs_of

FONT_PIXELS = 12
# What journals ask for, and then its stand-ins.
PRINT_FAMILIES = ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"]
# As shares of the font's size: a script's own size, how far it is raised, and the distance between lines.
SCRIPT_SIZE, RISE, LEADING = 0.75, {1: 0.38, 0: 0.0, -1: -0.2}, 1.3
# The middle of a digit or capital lies this far above the baseline.
MIDDLE = 0.36
# More than fits on the lines that any label is given.
MOST_CHARACTERS = 1000


@dataclass(frozen=True)
class Face:
    """A font. One `for_print` has the same proportions at every scale."""

    pixels: int = FONT_PIXELS
    for_print: bool = False
    bold: bool = False

    @property
    def pitch(self) -> float:
        """The height of a line."""
        return LEADING * self.pixels

    def font(self) -> QFont:
        font = QFont()
        font.setPixelSize(self.pixels)
        font.setBold(self.bold)
        if self.for_print:
            font.setFamilies(PRINT_FAMILIES)
            font.setStyleHint(QFont.StyleHint.SansSerif, QFont.StyleStrategy.NoSubpixelAntialias)
            font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        return font

    def width(self, label: Label) -> float:
        return sum(width for *_, width in _measured(self, label))

    def draw(self, qt: QPainter, label: Label, across: float, middle: float, anchor: float = 0) -> None:
        """One line, in the pen's colour. `anchor` is the share of its width that lies to the left of `across`."""
        left, before = across - anchor * self.width(label), qt.font()
        for run, face, width in _measured(self, label):
            qt.setFont(face.font())
            qt.drawText(QPointF(left, middle + (MIDDLE - RISE[run.level]) * self.pixels), run.text)
            left += width
        qt.setFont(before)

    def wrapped(self, label: Label, width: float, most_lines: int) -> list[Runs]:
        """Broken at spaces where it can be. What does not fit on the last line gives way to an ellipsis."""
        if self.width(label) <= width:
            return [runs] if (runs := runs_of(label)) else []
        rest = [Run(character, level) for text, level in runs_of(label) for character in text][:MOST_CHARACTERS]
        lines: list[Runs] = []
        while rest:
            count = self._fitting(rest, width)
            if count < len(rest) and len(lines) + 1 >= most_lines:
                return [*lines, joined([*rest[: max(count - 2, 1)], Run("…")])]
            spaces = [at for at in range(1, count + 1) if count < len(rest) and _may_break(rest, at)]
            lines.append(joined(rest[: spaces[-1] if spaces else count]))
            rest = rest[spaces[-1] + 1 if spaces else count :]
        return lines

    def _fitting(self, characters: list[Run], width: float) -> int:
        """How many fit, and at least one."""
        for count, character in enumerate(characters):
            width -= self.width((character,))
            if width < 0:
                return max(count, 1)
        return len(characters)


def _may_break(characters: list[Run], at: int) -> bool:
    """At a space, but a sign stays with what follows it, and an error with its value."""
    neighbours = characters[at - 1].text, characters[min(at + 1, len(characters) - 1)].text
    return characters[at] == Run(" ") and neighbours[0] not in "+−=±" and neighbours[1] not in "=±"


@lru_cache(maxsize=2000)
def _measured(face: Face, label: Label) -> list[tuple[Run, Face, float]]:
    script = replace(face, pixels=round(SCRIPT_SIZE * face.pixels))
    faces = [(run, script if run.level else face) for run in runs_of(label)]
    return [(run, each, QFontMetricsF(each.font()).horizontalAdvance(run.text)) for run, each in faces]
