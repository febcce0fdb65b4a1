"""A drawing of a set physical size, and its PNG, SVG and PDF files."""

import math
import os
import re
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from html import escape
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QFontInfo, QGuiApplication, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from regapp.errors import UserError
from regapp.files.atomic import write_bytes
from regapp.ui.plot.text import FONT_PIXELS, Face

MM_PER_INCH, POINTS_PER_INCH = 25.4, 72
SIDES_MM, DPIS, FONT_SIZES = (20, 1200), (30, 2400), (4, 72)
SIDES_IN_PIXELS = 200, 8000
# An image of this many takes 400 MB to make.
MOST_PIXELS = 100_000_000
USUAL_PIXELS, USUAL_DPI = (1600, 1040), 300
# Qt cuts a line wherever its alphabet changes, as in "5 μm". In another font the pieces would not meet.
SPLIT_LINE = re.compile(
    r'(?P<tag><text [^>]*( y="[^"]*")[^>]*>)(?P<pieces>[^<]*(?:</text>\s*<text [^>]*\2[^>]*>[^<]*)+)'
)


@dataclass(frozen=True)
class FigureStyle:
    """A figure's size on paper and that of its text, in points. Lines and markers scale with the text.

    `equation` shows the equation even if the project hides it. `residuals` puts them beneath the plot.
    """

    width_mm: float = USUAL_PIXELS[0] / USUAL_DPI * MM_PER_INCH
    height_mm: float = USUAL_PIXELS[1] / USUAL_DPI * MM_PER_INCH
    dpi: int = USUAL_DPI
    font_size: float = 10
    equation: bool = False
    residuals: bool = False

    def __post_init__(self) -> None:
        for values, (least, most), name, unit in (
            ((self.width_mm, self.height_mm), SIDES_MM, "sides", "mm"),
            ((self.dpi,), DPIS, "resolution", "dpi"),
            ((self.font_size,), FONT_SIZES, "font size", "pt"),
        ):
            if not all(least <= value <= most for value in values):
                raise UserError(f"A figure's {name} must be from {least} to {most:,} {unit}.")

    @property
    def pixels(self) -> QSize:
        return QSize(*(round(side / MM_PER_INCH * self.dpi) for side in (self.width_mm, self.height_mm)))

    @property
    def points(self) -> QSizeF:
        return QSizeF(self.width_mm, self.height_mm) * (POINTS_PER_INCH / MM_PER_INCH)


# Journals' columns are about 85 and 175 mm wide, and their text 7 to 9 pt. The slide is 1920 × 1080 pixels.
PRESETS = {
    "Page of a report": FigureStyle(150, 100, 300, 10),
    "One column": FigureStyle(85, 65, 600, 8),
    "Two columns": FigureStyle(175, 105, 600, 9),
    "Slide": FigureStyle(254, 142.9, 192, 16),
}


def size_of_pixels(width: int, height: int, dpi: int | None) -> tuple[float, float, int]:
    """The sides in mm, and the dpi. With none given, the figure has the usual area, so text keeps its share of it."""
    least, most = SIDES_IN_PIXELS
    if not (least <= width <= most and least <= height <= most):
        raise UserError(f"A figure's sides must be from {least} to {most:,} pixels.")
    if not 0.25 <= width / height <= 4:
        raise UserError("A figure can be at most four times as wide as it is high, or the reverse.")
    if dpi is None:
        dpi = round(USUAL_DPI * math.sqrt(width * height / math.prod(USUAL_PIXELS)))
    return width / max(dpi, 1) * MM_PER_INCH, height / max(dpi, 1) * MM_PER_INCH, dpi


def font_size_for(width_mm: float, height_mm: float) -> float:
    """That of a journal's column, a page, or a slide."""
    side = math.sqrt(abs(width_mm * height_mm))
    return 8 if side < 95 else 10 if side < 170 else 16


class Page(ABC):
    """Laid out in units of which the font has FONT_PIXELS, so that one layout serves every file and resolution."""

    def __init__(self, style: FigureStyle) -> None:
        self.style = style
        self.size = style.points * (FONT_PIXELS / style.font_size)

    @abstractmethod
    def draw(self, qt: QPainter) -> None:
        """In its own units."""

    def paint(self, qt: QPainter, box: QRectF) -> None:
        """Fills a box, which should have the page's proportions, on any painter."""
        qt.save()
        qt.fillRect(box, Qt.GlobalColor.white)
        qt.translate(box.topLeft())
        qt.scale(box.width() / self.size.width(), box.height() / self.size.height())
        qt.setRenderHint(QPainter.RenderHint.Antialiasing)
        qt.setFont(Face(for_print=True).font())
        self.draw(qt)
        qt.restore()

    def image(self, within: QSize | None = None) -> QImage:
        """At the style's dpi, or else as large as fits."""
        size = self.style.pixels.scaled(within, Qt.AspectRatioMode.KeepAspectRatio) if within else self.style.pixels
        if size.width() * size.height() > MOST_PIXELS:
            raise UserError(f"An image can have at most {MOST_PIXELS:,} pixels. Lower the dpi, or use SVG or PDF.")
        image = QImage(size, QImage.Format.Format_RGB32)
        with QPainter(image) as qt:
            self.paint(qt, QRectF(image.rect()))
        image.setDotsPerMeterX(round(1000 * self.style.dpi / MM_PER_INCH))
        image.setDotsPerMeterY(image.dotsPerMeterX())
        return image

    def png(self) -> bytes:
        buffer = _buffer()
        self.image().save(buffer, "PNG")  # type: ignore[call-overload]
        return bytes(buffer.data().data())

    def svg(self) -> str:
        """Its user units are points, and its text is text."""
        buffer, box = _buffer(), QRectF(0, 0, *self.style.points.toTuple())
        drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        drawing.setOutputDevice(buffer)
        drawing.setResolution(POINTS_PER_INCH)
        drawing.setSize(box.toAlignedRect().size())
        drawing.setViewBox(box)
        drawing.setTitle("Figure")
        drawing.setDescription("Made with regapp")
        with QPainter(drawing) as qt:
            self.paint(qt, box)
        # Qt takes a size only in whole dots, and names only a font that the reader may not have.
        size = f'<svg width="{self.style.width_mm:.6g}mm" height="{self.style.height_mm:.6g}mm"'
        family = escape(QFontInfo(Face(for_print=True).font()).family())
        text = re.sub(r'<svg width="[^"]*" height="[^"]*"', size, bytes(buffer.data().data()).decode(), count=1)
        text = re.sub(r'font-family="[^"]*"', lambda _: f'font-family="{family}, sans-serif"', text)
        return SPLIT_LINE.sub(lambda line: line["tag"] + re.sub(r"</text>\s*<text [^>]*>", "", line["pieces"]), text)

    def pdf(self) -> bytes:
        buffer, width, height = _buffer(), self.style.points.width(), self.style.points.height()
        page, whole = QPdfWriter(buffer), QSizeF(math.ceil(width), math.ceil(height))
        page.setCreator("regapp")
        page.setResolution(POINTS_PER_INCH)
        page.setPageSize(QPageSize(whole, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
        page.setPageMargins(QMarginsF())
        with QPainter(page) as qt:
            self.paint(qt, QRectF(0, whole.height() - height, width, height))

        def trimmed(found: re.Match[bytes]) -> bytes:
            """Qt's pages are whole points. The file's index needs the new text to be as long as the old."""
            return (found[1] + f"{width:.3f} {height:.3f}".encode()).ljust(len(found[0]))

        return re.sub(rb"(/(?:Media|Trim)Box \[0 0 )\d+\.\d{6} \d+\.\d{6}", trimmed, bytes(buffer.data().data()))

    def write(self, path: Path) -> None:
        """In the format that the name ends in."""
        writers = {".svg": lambda: self.svg().encode(), ".pdf": self.pdf}
        write_bytes(path, writers.get(path.suffix.lower(), self.png)())


def start_qt() -> None:
    """Makes the application that fonts need, where there is no window."""
    if not QGuiApplication.instance():
        os.environ.setdefault("QT_MAC_DISABLE_FOREGROUND_APPLICATION_TRANSFORM", "1")
        QGuiApplication(["regapp", *platform_arguments(sys.platform)])


def platform_arguments(platform: str) -> list[str]:
    """Linux may have no display. Windows and macOS always have their own platform, and only it finds their fonts."""
    return [] if platform in ("win32", "darwin") else ["-platform", "offscreen"]


def _buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return buffer
