"""Sets a report in pages. Qt lays out each block; its own paging splits rows, and loses text after a forced break."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QLocale, QMarginsF, QRectF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextCursor,
    QTextDocument,
    QTextTable,
)

from regapp.files.report import page
from regapp.files.report.blocks import Block, Command, Report, Table
from regapp.progress import checkpoint
from regapp.ui.page import MM_PER_INCH, Page
from regapp.ui.plot.text import Face

# At this resolution, the style sheet's pixels are a browser's.
DPI = 96
DOTS_PER_MM = DPI / MM_PER_INCH
WIDTH_MM = 170
WIDTH, MARGIN = WIDTH_MM * DOTS_PER_MM, 18 * DOTS_PER_MM
TEXT_POINTS, FOOTER_POINTS = 9.5, 8
GAP, CAPTION_GAP, SECTION_GAP = 6, 12, 16
# A block up to this share of a page is not split. A longer one starts with at least the second share.
KEPT_WHOLE, LEAST_START = 0.3, 0.1
# So many characters of the command's type fit across the page.
COMMAND_WIDTH = 84
PDF_STYLE = f"""
h1, h2, p, ul, table, .caption, .equation, .symbols {{ margin-top: 0; margin-bottom: 0; }}
pre {{ font-family: Menlo, Consolas, 'DejaVu Sans Mono', monospace; font-size: 8.5pt; white-space: pre-wrap; }}
td.command {{ background-color: {page.SHADE}; border-bottom: none; padding: 8px; }}
"""


@dataclass(frozen=True)
class Piece:
    """Something as wide as the text. `paint` draws what lies between two depths, and the last of `cuts` is its height.

    One that `leads` stays with the next. `head` is the height of what is repeated on each further page.
    """

    paint: Callable[[QPainter, float, float], None]
    cuts: Sequence[float]
    gap: float = GAP
    leads: bool = False
    head: float = 0


class Slice(NamedTuple):
    """The part of a piece from `start` to `stop`, set at `top` on its page."""

    piece: Piece
    start: float
    stop: float
    top: float


def pdf_of(report: Report, figure: Page) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    is_american = QLocale().measurementSystem() is QLocale.MeasurementSystem.ImperialUSSystem
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.Letter if is_american else QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setResolution(DPI)
    writer.setTitle(report.plain_title)
    writer.setCreator("regapp")
    height = writer.height() - 2 * MARGIN
    pages = paged(list(_pieces(report, figure, writer)), height)
    with QPainter(writer) as qt:
        qt.translate((writer.width() - WIDTH) / 2, MARGIN)
        for number, slices in enumerate(pages):
            checkpoint(number / len(pages))
            if number:
                writer.newPage()
            for each in slices:
                qt.save()
                qt.translate(0, each.top - each.start)
                each.piece.paint(qt, each.start, each.stop)
                qt.restore()
            qt.setFont(_font(FOOTER_POINTS))
            qt.setPen(QColor(page.MUTED))
            qt.drawText(QRectF(0, height, WIDTH, MARGIN), Qt.AlignmentFlag.AlignCenter, f"{number + 1} of {len(pages)}")
    return bytes(buffer.data().data())


def paged(pieces: Sequence[Piece], height: float) -> list[list[Slice]]:
    pages: list[list[Slice]] = [[]]
    top = 0.0
    for index, piece in enumerate(pieces):
        is_led = index > 0 and pieces[index - 1].leads
        if top and not is_led and top + _room_to_start(pieces[index:], height) > height:
            pages.append([])
            top = 0.0
        top += piece.gap if top else 0
        start = 0.0
        while start < piece.cuts[-1]:
            if start:
                head = piece.head if piece.head < KEPT_WHOLE * height else 0
                pages.append([Slice(piece, 0, head, 0)] if head else [])
                top = head
            limit = start + max(height - top, 1)
            fitting = bisect_right(piece.cuts, limit)
            # A row that is taller than a page has to be cut anywhere.
            stop = piece.cuts[fitting - 1] if fitting and piece.cuts[fitting - 1] > start else limit
            pages[-1].append(Slice(piece, start, stop, top))
            top, start = top + stop - start, stop
    return pages


def _room_to_start(pieces: Sequence[Piece], height: float) -> float:
    """For the first, and all that it has to stay with."""
    first = pieces[0]
    whole = first.gap + first.cuts[-1]
    if first.leads and pieces[1:]:
        return whole + _room_to_start(pieces[1:], height)
    return whole if whole < KEPT_WHOLE * height else first.gap + max(LEAST_START * height, first.cuts[0])


def _pieces(report: Report, figure: Page, writer: QPdfWriter) -> Iterator[Piece]:
    text, box = partial(_text, writer), QRectF(0, 0, WIDTH, figure.style.height_mm * DOTS_PER_MM)
    yield text(page.head_of(report))
    yield Piece(lambda qt, _start, _stop: figure.paint(qt, box), [box.height()])
    yield text(page.caption_of(report))
    for section in report.sections:
        yield replace(text(page.heading_of(section.heading)), gap=SECTION_GAP, leads=True)
        for block, following in zip(section.blocks, [*section.blocks[1:], None], strict=True):
            checkpoint()
            if isinstance(block, Table) and block.caption:
                yield replace(text(page.table_caption(block)), gap=CAPTION_GAP, leads=True)
                yield replace(text(_markup(replace(block, caption=""))), gap=0)
            else:
                yield replace(text(_markup(block)), leads=isinstance(following, Command))


def _font(points: float) -> QFont:
    font = Face(for_print=True).font()
    font.setPointSizeF(points)
    return font


def _text(writer: QPdfWriter, markup: str) -> Piece:
    document = QTextDocument()
    document.documentLayout().setPaintDevice(writer)
    document.setUseDesignMetrics(True)
    document.setDocumentMargin(0)
    document.setIndentWidth(18)
    document.setDefaultFont(_font(TEXT_POINTS))
    document.setDefaultStyleSheet(page.STYLE + PDF_STYLE)
    document.setHtml(markup)
    document.setTextWidth(WIDTH)
    paint, height = partial(_paint, document), document.size().height() + 1
    table = QTextCursor(document.findBlockByNumber(1)).currentTable()
    if table and table.rows() > 1:
        head, *cuts = _between_rows(document, table)
        return Piece(paint, [*cuts, height], head=head)
    return Piece(paint, [*list(_line_tops(document))[1:], height])


def _between_rows(document: QTextDocument, table: QTextTable) -> list[float]:
    """Just under the rule that ends each row but the last."""
    box = document.documentLayout().blockBoundingRect
    tops = [box(table.cellAt(row, 0).firstCursorPosition().block()).top() for row in range(1, table.rows())]
    above = max(box(table.cellAt(0, each).lastCursorPosition().block()).bottom() for each in range(table.columns()))
    return [top - (tops[0] - above) / 2 + 1 for top in tops]


def _line_tops(document: QTextDocument) -> Iterator[float]:
    for number in range(document.blockCount()):
        block = document.findBlockByNumber(number)
        if block.text():
            top, lines = document.documentLayout().blockBoundingRect(block).top(), block.layout()
            yield from (top + lines.lineAt(each).y() for each in range(lines.lineCount()))


def _paint(document: QTextDocument, qt: QPainter, start: float, stop: float) -> None:
    context, palette = QAbstractTextDocumentLayout.PaintContext(), QPalette()
    # The application's own text may be white.
    palette.setColor(QPalette.ColorRole.Text, QColor(page.INK))
    context.palette = palette
    # Rows that only touch the slice would be in the file twice, once out of sight.
    context.clip = QRectF(0, start + 3 if start else 0, WIDTH, stop - start - 6)
    qt.setClipRect(QRectF(-1, start, WIDTH + 2, stop - start))
    document.documentLayout().draw(qt, context)


def _markup(block: Block) -> str:
    if not isinstance(block, Command):
        return page.markup_of(block)
    text = page.escaped(" \\\n    ".join(_command_lines(block.pieces)))
    return f'<table width="100%"><tr><td class="command"><pre>{text}</pre></td></tr></table>'


def _command_lines(pieces: Sequence[str]) -> Iterator[str]:
    """Text that is copied from a PDF keeps its line breaks, so they must be ones that a terminal can join."""
    line = pieces[0]
    for piece in pieces[1:]:
        if len(line) + len(piece) < COMMAND_WIDTH - len("     \\"):
            line += f" {piece}"
        else:
            yield line
            line = piece
    yield line
