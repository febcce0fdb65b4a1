"""A pop-up grid of small pictures, of which one click picks one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHideEvent, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from regapp.ui.equation.thumbnail import Thumbnail
from regapp.ui.theme import colours, faded
from regapp.ui.widgets import column, label, literal_tip, named

GAP, PADDING = 3, 5
DOUBTFUL_OPACITY = 0.5


@dataclass(frozen=True, eq=False)
class Tile:
    title: str
    picture: Thumbnail | str
    """Text stands in where there is no picture."""
    pick: Callable[[], object]
    caption: str = ""
    tip: str = ""
    is_marked: bool = False
    is_doubtful: bool = False
    remove: Callable[[], object] | None = None


class Gallery(QFrame):
    """It is gone once it closes. `footer` is a line of text below the pictures."""

    closed = Signal()
    pointer_left = Signal()

    def __init__(self, anchor: QWidget, name: str, tile_size: QSize, columns: int, rows: int) -> None:
        super().__init__(anchor, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        # Otherwise a click on the button that opened it would close it and open it again.
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.tiles: list[Tile] = []
        self.list = named(QListWidget(), name, viewMode=QListWidget.ViewMode.IconMode, gridSize=tile_size)
        self.list.setMovement(QListWidget.Movement.Static)
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.viewport().setAutoFillBackground(False)
        self.list.setMouseTracking(True)
        self.list.setItemDelegate(_TilePainter(self, tile_size))
        bar = self.list.style().pixelMetric(QStyle.PixelMetric.PM_ScrollBarExtent)
        self.list.setFixedSize(columns * tile_size.width() + bar + 2, rows * tile_size.height() + 2)
        self.list.itemClicked.connect(self._pick)
        self.list.itemEntered.connect(self.list.setCurrentItem)
        self.footer = label(muted=True, wrap=True)
        self.footer.setContentsMargins(GAP, 0, GAP, 0)
        column(self, self.list, self.footer, margin=8)

    @property
    def is_pointed_at(self) -> bool:
        """Whether the pointer has moved onto a picture."""
        return self.list.underMouse() and self.list.currentRow() >= 0

    def pop_up(self) -> None:
        """Below its anchor and ending at its right edge, as far as the window has room."""
        anchor = self.parentWidget()
        assert anchor
        self.adjustSize()
        room = anchor.window().geometry().intersected(anchor.screen().availableGeometry())
        corner = anchor.mapToGlobal(QPoint(anchor.width(), anchor.height() + 2))
        left, top = corner.x() - self.width(), min(corner.y(), room.bottom() - self.height())
        self.move(max(left, room.left()), max(top, room.top()))
        self.show()
        self.list.setFocus()
        self.list.setCurrentRow(-1)

    def show_tiles(self, tiles: Sequence[Tile]) -> None:
        self.tiles = list(tiles)
        while self.list.count() > len(tiles):
            self.list.takeItem(self.list.count() - 1)
        for row, tile in enumerate(tiles):
            item = self.list.item(row) or QListWidgetItem(self.list)
            item.setText(tile.title)
            item.setToolTip(literal_tip(tile.tip))
        self.list.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        item = self.list.currentItem() or self.list.item(0)
        if item and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._pick(item)
        elif item and event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            if remove := self.tiles[self.list.row(item)].remove:
                remove()
        else:
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer_left.emit()

    def hideEvent(self, event: QHideEvent) -> None:
        self.closed.emit()

    def _pick(self, item: QListWidgetItem) -> None:
        tile = self.tiles[self.list.row(item)]
        self.close()
        tile.pick()


class _TilePainter(QStyledItemDelegate):
    def __init__(self, gallery: Gallery, size: QSize) -> None:
        super().__init__(gallery)
        self._gallery, self._size = gallery, size

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return self._size

    def paint(self, qt: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> None:
        tile, theme, metrics = self._gallery.tiles[index.row()], colours(), option.fontMetrics
        card = QRectF(option.rect).adjusted(GAP + 0.5, GAP + 0.5, -GAP - 0.5, -GAP - 0.5)
        is_current = bool(option.state & QStyle.StateFlag.State_Selected)
        qt.save()
        qt.setRenderHint(QPainter.RenderHint.Antialiasing)
        qt.setPen(QPen(QColor(theme.accent), 1.6) if tile.is_marked or is_current else QPen(QColor(theme.rule), 1))
        for fill in (QColor(theme.paper), faded(theme.accent, 0.12 if is_current else 0)):
            qt.setBrush(fill)
            qt.drawRoundedRect(card, 5, 5)

        inside = card.adjusted(PADDING, PADDING, -PADDING, -GAP)
        qt.setOpacity(DOUBTFUL_OPACITY if tile.is_doubtful else 1)
        # Two lines are kept for text: a title and its caption, or else a title that may wrap.
        text = inside.adjusted(0, inside.height() - 2 * metrics.height(), 0, 0)
        above = inside.adjusted(0, 0, 0, -text.height() - 1)
        if isinstance(tile.picture, str):
            qt.setPen(QColor(theme.curve))
            qt.drawText(above, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, tile.picture)
        else:
            tile.picture.paint(qt, above)
        qt.setPen(QColor(theme.ink))
        room = int(text.width())
        if tile.caption:
            qt.drawText(
                text, Qt.AlignmentFlag.AlignHCenter, metrics.elidedText(tile.title, Qt.TextElideMode.ElideRight, room)
            )
            qt.setPen(QColor(theme.muted))
            qt.drawText(text, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, tile.caption)
        else:
            title = metrics.elidedText(tile.title, Qt.TextElideMode.ElideRight, int(1.7 * room))
            qt.drawText(text, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, title)
        qt.restore()
