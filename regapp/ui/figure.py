"""The plot as a figure for print: on white, with a legend, as PNG, SVG or PDF."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QPicture
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QGraphicsScene, QGraphicsView

from regapp.analysis.comparison import SeriesFit
from regapp.analysis.summary import equation_for
from regapp.errors import UserError
from regapp.files.atomic import write_bytes
from regapp.formulas.equation import describe
from regapp.project.project import Project
from regapp.project.view import PlotKind
from regapp.scene.curves import curves_of
from regapp.scene.frame import Frame
from regapp.scene.groups import groups_of
from regapp.scene.placement import main_placement, whole_view
from regapp.scene.surface import surface_of
from regapp.ui.plot.painter import Key, PlotPainter
from regapp.ui.plot.picture import Picture, axes_of
from regapp.ui.plot.plot import BOTTOM, LEFT, RIGHT, Axes, plot_font
from regapp.ui.theme import PRINT

SMALLEST, LARGEST = 200, 8000
# A figure is laid out at about this size and scaled, so that its text keeps its share of the page.
LAYOUT_AREA = 800 * 520
PITCH = 19


@dataclass(frozen=True)
class FigureStyle:
    """The size is in pixels for PNG. SVG and PDF take its proportions."""

    width: int = 1600
    height: int = 1040
    equation: bool = False

    def __post_init__(self) -> None:
        if not all(SMALLEST <= side <= LARGEST for side in (self.width, self.height)):
            raise UserError(f"A figure's sides must be from {SMALLEST} to {LARGEST:,} pixels.")
        if not 0.25 <= self.width / self.height <= 4:
            raise UserError("A figure can be at most four times as wide as it is high, or the reverse.")


class Figure:
    """Made in three steps: this, on any thread; `set_axes`, on the GUI thread; then the rest, on any."""

    def __init__(self, project: Project, fits: Sequence[SeriesFit], style: FigureStyle) -> None:
        fit = next((each.outcome.fit for each in fits if not each.kept and each.series.id == project.active.id), None)
        self._style, self._scale = style, (style.width * style.height / LAYOUT_AREA) ** 0.5
        self._size = QSize(round(style.width / self._scale), round(style.height / self._scale))
        placement, view = main_placement(project, fit), project.view
        if view.x_range is None or view.y_range is None:
            x_range, y_range = whole_view(project, placement, view)
            view = replace(view, x_range=x_range, y_range=y_range)
        self._project = project = replace(project, view=view)
        groups = groups_of(project, placement, fit=fit)

        def picture(frame: Frame, ratio: float) -> Picture:
            layers = [group.layer(frame, ratio) for group in groups]
            surface = surface_of(project, fit, frame) if fit and project.plot is PlotKind.SURFACE else None
            label = describe(fit, project.input_columns) if fit else ""
            return Picture(project, layers, curves_of(project, fits, frame.x, for_print=ratio >= 1), surface, label)

        # The legend's height depends on what is in view, and the plot's size on that height.
        self._keys = self._wrapped(picture(self._frame_under(0), 0.1).keys(PRINT))
        self._equation: list[str] = []
        if style.equation and fit and next(fit.forms(), None):
            equation = equation_for(project, fit)
            self._equation = self._lines(equation.terms) + self._lines(tuple(f"{note}    " for note in equation.notes))
        self._top = 14 + PITCH * (self._keys[-1][2] + 1 if self._keys else 0) + PITCH * len(self._equation)
        if self._top > self._size.height() / 2:
            raise UserError(
                "The legend and equation leave no room for the plot. Leave out the equation or some kept fits."
            )
        self._frame = self._frame_under(self._top)
        self._picture = picture(self._frame, min(max(self._scale, 1.0), 2.0))
        self._axes = QPicture()
        self._grid: list[list[float]] = []

    def set_axes(self) -> None:
        scene, page = QGraphicsScene(), QRectF(QPointF(-LEFT, -self._top), self._size.toSizeF())
        # pyqtgraph lays out ticks only in a scene that has a view.
        view, axes = QGraphicsView(scene), Axes(scene)
        axes.show(self._frame, *axes_of(self._project), PRINT)
        with QPainter(self._axes) as qt:
            scene.render(qt, page, page)
        self._grid = axes.grid()
        scene.clear()
        view.setScene(None)

    def image(self, within: QSize | None = None) -> QImage:
        size = QSize(self._style.width, self._style.height)
        size = size.scaled(within or size, Qt.AspectRatioMode.KeepAspectRatio)
        image = QImage(size, QImage.Format.Format_RGB32)
        self._paint(image, size.width() / self._size.width(), size.height() / self._size.height())
        return image

    def write(self, path: Path) -> None:
        buffer, suffix = QBuffer(), path.suffix.lower()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        # At any other resolution, Qt would rescale the recorded axes and nothing else.
        resolution = self._axes.logicalDpiX()
        if suffix == ".svg":
            drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
            drawing.setOutputDevice(buffer)
            drawing.setResolution(resolution)
            drawing.setSize(self._size)
            drawing.setViewBox(QRect(0, 0, self._size.width(), self._size.height()))
            self._paint(drawing)
        elif suffix == ".pdf":
            page = QPdfWriter(buffer)
            page.setResolution(resolution)
            size = QSizeF(self._size) * 72 / resolution
            page.setPageSize(QPageSize(size, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch))
            page.setPageMargins(QMarginsF())
            self._paint(page)
        else:
            self.image().save(buffer, "PNG")  # type: ignore[call-overload]
        write_bytes(path, bytes(buffer.data().data()))

    def _frame_under(self, top: int) -> Frame:
        x, y = axes_of(self._project)
        width, height = self._size.width() - LEFT - RIGHT - 16, self._size.height() - top - BOTTOM - 4
        return Frame.of(x.range, y.range, width, height, x.log, y.log)

    def _flow(self, widths: list[int]) -> list[tuple[int, int]]:
        """The left edge and the line of each of a row of things that wraps."""
        places, left, line = [], 0, 0
        for width in widths:
            if left and left + width > self._size.width() - LEFT - RIGHT:
                left, line = 0, line + 1
            places.append((left, line))
            left += width
        return places

    def _wrapped(self, keys: list[Key]) -> list[tuple[Key, int, int]]:
        places = self._flow([44 + _text_width(key.label) for key in keys])
        return [(key, *place) for key, place in zip(keys, places, strict=True)]

    def _lines(self, pieces: tuple[str, ...]) -> list[str]:
        lines: dict[int, str] = {}
        for piece, (_, line) in zip(pieces, self._flow(list(map(_text_width, pieces))), strict=True):
            lines[line] = lines.get(line, "") + piece.replace("\n", " ")
        return list(lines.values())

    def _paint(self, device: QPaintDevice, x_scale: float = 1, y_scale: float = 1) -> None:
        with QPainter(device) as qt:
            qt.scale(x_scale, y_scale)
            qt.fillRect(QRectF(-1, -1, self._size.width() + 2, self._size.height() + 2), Qt.GlobalColor.white)
            qt.translate(LEFT, self._top)
            qt.setFont(plot_font())
            painter = PlotPainter(qt, self._frame, PRINT, exact=True)
            qt.save()
            qt.setClipRect(QRectF(0, 0, *self._frame.size))
            painter.rules(PRINT.grid, *self._grid)
            self._picture.draw_points(painter)
            self._picture.draw_curves(painter)
            qt.restore()
            for key, left, line in self._keys:
                painter.key(key, left, 8 - self._top + PITCH * (line + 0.5))
            qt.setPen(QColor(PRINT.ink))
            for line, text in enumerate(reversed(self._equation)):
                qt.drawText(QPointF(0, -11 - PITCH * line), text)
            qt.drawPicture(0, 0, self._axes)


def _text_width(text: str) -> int:
    return QFontMetrics(plot_font()).horizontalAdvance(text)


def write_figure_offscreen(path: Path, project: Project, fits: Sequence[SeriesFit], style: FigureStyle) -> None:
    if not QApplication.instance():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        QApplication([])
    figure = Figure(project, fits, style)
    figure.set_axes()
    figure.write(path)
