"""Writes a report with its figure, as a PDF or as one HTML page. All of it may run on any thread."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QLocale, QMarginsF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)

from regapp.files.atomic import write_bytes
from regapp.files.report import page
from regapp.files.report.blocks import Block, Command, Report
from regapp.files.report.content import report_of
from regapp.files.report.subject import Subject
from regapp.progress import checkpoint
from regapp.scene.markup import parse
from regapp.scene.names import presentable
from regapp.ui.figure import Figure
from regapp.ui.page import MM_PER_INCH, FigureStyle
from regapp.ui.plot.text import Face

FIGURE = FigureStyle(width_mm=170, height_mm=105, font_size=9, residuals=True)
# At this resolution, the style sheet's pixels are a browser's.
DPI = 96
DOTS_PER_MM = DPI / MM_PER_INCH
MARGIN = 18 * DOTS_PER_MM
TEXT_POINTS, FOOTER_POINTS = 9.5, 8
# A table or paragraph up to this share of a page is not split. A longer one starts with at least so much.
KEPT_WHOLE, LEAST_START = 0.3, 0.12
# So many characters of the command's type fit across the page.
COMMAND_WIDTH = 88
PDF_STYLE = f"""
pre {{ font-family: Menlo, Consolas, 'DejaVu Sans Mono', monospace; font-size: 8.5pt; white-space: pre-wrap; }}
td.command {{ background-color: {page.SHADE}; border-bottom: none; padding: 8px; }}
"""


def write_report(path: Path, subject: Subject) -> None:
    """As a PDF if the name says so, and otherwise as HTML."""
    project, report = subject.project, report_of(subject)
    title = parse(project.style.title) or [(presentable(project, subject.title), 0)]
    report = replace(report, title=title)
    # The page has the title, so the figure does without.
    figure = Figure(replace(project, style=replace(project.style, title="")), subject.fits, FIGURE)
    if path.suffix.lower() == ".pdf":
        write_bytes(path, _pdf(report, figure))
    else:
        write_bytes(path, page.html_page(report, figure.svg()).encode())


def _pdf(report: Report, figure: Figure) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    is_american = QLocale().measurementSystem() is QLocale.MeasurementSystem.ImperialUSSystem
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.Letter if is_american else QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(DPI)
    writer.setTitle(report.plain_title)
    writer.setCreator("regapp")
    size = QSizeF(FIGURE.width_mm * DOTS_PER_MM, writer.height() - 2 * MARGIN)
    document, figure_box = _document(report, writer, size)
    with QPainter(writer) as qt:
        qt.translate((writer.width() - size.width()) / 2, MARGIN)
        count = document.pageCount()
        for number in range(count):
            checkpoint(number / count)
            if number:
                writer.newPage()
            _paint_text(qt, document, number)
            if not number:
                figure.paint(qt, figure_box)
            qt.setFont(_font(FOOTER_POINTS))
            qt.setPen(QColor(page.MUTED))
            footer = QRectF(0, size.height(), size.width(), MARGIN)
            qt.drawText(footer, Qt.AlignmentFlag.AlignCenter, f"{number + 1} of {count}")
    return bytes(buffer.data().data())


def _font(points: float) -> QFont:
    font = Face(for_print=True).font()
    font.setPointSizeF(points)
    return font


def _document(report: Report, writer: QPdfWriter, size: QSizeF) -> tuple[QTextDocument, QRectF]:
    """The text in pages of this size, and the gap that it leaves on the first for the figure."""
    document = QTextDocument()
    document.documentLayout().setPaintDevice(writer)
    document.setUndoRedoEnabled(False)
    document.setUseDesignMetrics(True)
    document.setDocumentMargin(0)
    document.setIndentWidth(18)
    document.setDefaultFont(_font(TEXT_POINTS))
    document.setDefaultStyleSheet(page.STYLE + PDF_STYLE)
    parts = [page.head_of(report), page.caption_of(report)]
    for section in report.sections:
        parts += [page.heading_of(section.heading), *map(_markup, section.blocks)]
    document.setHtml("".join(parts))
    document.setPageSize(size)

    caption, height = document.findBlockByNumber(2), FIGURE.height_mm * DOTS_PER_MM
    layout, spacing = document.documentLayout(), caption.blockFormat()
    top = layout.blockBoundingRect(caption).top()
    spacing.setTopMargin(height + 12)
    QTextCursor(caption).setBlockFormat(spacing)
    # Qt scales a margin by the screen's resolution, so the gap is measured.
    gap = layout.blockBoundingRect(caption).top() - top
    spacing.setTopMargin((height + 12) ** 2 / gap)
    QTextCursor(caption).setBlockFormat(spacing)
    _keep_together(document)
    return document, QRectF(0, top + 6, size.width(), height)


def _markup(block: Block) -> str:
    if not isinstance(block, Command):
        return page.markup_of(block)
    text = page.escaped(" \\\n    ".join(_command_lines(block.pieces)))
    return f'<table width="100%"><tr><td class="command"><pre>{text}</pre></td></tr></table>'


def _command_lines(pieces: Sequence[str]) -> Iterator[str]:
    """Text that is copied from a PDF keeps its line breaks, so they must be ones that a terminal can join."""
    line = pieces[0]
    for piece in pieces[1:]:
        if len(line) + len(piece) + len("     \\") < COMMAND_WIDTH:
            line += f" {piece}"
        else:
            yield line
            line = piece
    yield line


def _keep_together(document: QTextDocument) -> None:
    """Moves a heading or caption to the next page if what it introduces would be cut off from it."""
    layout, height = document.documentLayout(), document.pageSize().height()
    for first, last in list(_groups(document)):
        checkpoint()
        top, bottom = layout.blockBoundingRect(first).top(), layout.blockBoundingRect(last).bottom()
        room = height - top % height
        is_short = bottom - top < KEPT_WHOLE * height
        if bottom - top > room and (is_short or room < LEAST_START * height):
            policy = QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore
            if table := QTextCursor(first).currentTable():
                frame = table.format()
                frame.setPageBreakPolicy(policy)
                table.setFormat(frame)
            else:
                spacing = first.blockFormat()
                spacing.setPageBreakPolicy(policy)
                QTextCursor(first).setBlockFormat(spacing)


def _groups(document: QTextDocument) -> Iterator[tuple[QTextBlock, QTextBlock]]:
    """The first and last block of each table, with the line before it, and of each heading with what follows."""
    block, waiting = document.begin(), list[QTextBlock]()
    while block.isValid():
        if table := QTextCursor(block).currentTable():
            last = table.lastCursorPosition().block()
            yield (waiting or [block])[0], last
            block, waiting = last, []
        elif block.text():
            waiting.append(block)
            if not block.blockFormat().headingLevel() and not QTextCursor(block.next()).currentTable():
                yield waiting[0], block
                waiting = []
        block = block.next()


def _paint_text(qt: QPainter, document: QTextDocument, number: int) -> None:
    size, context = document.pageSize(), QAbstractTextDocumentLayout.PaintContext()
    area, palette = QRectF(0, number * size.height(), size.width(), size.height()), QPalette()
    # The application's own text may be white.
    palette.setColor(QPalette.ColorRole.Text, QColor(page.INK))
    context.palette, context.clip = palette, area
    qt.save()
    qt.translate(0, -area.top())
    qt.setClipRect(area)
    document.documentLayout().draw(qt, context)
    qt.restore()
