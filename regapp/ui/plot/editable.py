"""The widgets through which text on the canvas is edited in place, and a legend dragged."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from regapp.scene.markup import Label, plain
from regapp.ui.plot.legend import Legend
from regapp.ui.plot.styling import TextField
from regapp.ui.plot.text import Face
from regapp.ui.theme import colours, faded
from regapp.ui.widgets import column, label, literal_tip, named

HOVER_OPACITY = 0.12


class InPlaceEditor(QFrame):
    """A field that floats over what it changes. Enter or a click elsewhere takes the text, and Escape drops it."""

    def __init__(self, parent: QWidget, over: QRect, text: str, apply: Callable[[str], object], hint: str) -> None:
        super().__init__(parent, frameShape=QFrame.Shape.StyledPanel)
        self.setAutoFillBackground(True)
        self._plot, self._field = parent, TextField("Edit in place", apply)
        self._field.show_value(text)
        self._field.editingFinished.connect(self._close)
        self._field.installEventFilter(self)
        column(self, self._field, label(hint, muted=True), margin=4).setSpacing(2)
        box = QRect(QPoint(), self.sizeHint())
        box.moveCenter(over.center() + QPoint(0, box.height() // 4))
        self.setGeometry(box)
        self.move(
            max(min(box.left(), parent.width() - box.width()), 0),
            max(min(box.top(), parent.height() - box.height()), 0),
        )
        self.show()
        self._field.setFocus()
        self._field.selectAll()

    def eventFilter(self, watched: object, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            if event.key() == Qt.Key.Key_Escape:
                self._field.setModified(False)
                self._close()
                return True
        elif event.type() == QEvent.Type.FocusOut and not (
            self._field.isModified() or QApplication.activePopupWidget()
        ):
            self._close()
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Keys that the field does not use must not pan the plot behind it."""

    def _close(self) -> None:
        if self._field.hasFocus():
            self._plot.setFocus()
        self.hide()
        self.deleteLater()


class Hotspot(QWidget):
    """Lights up under the pointer, and calls back for a click. It may show a `text` of its own."""

    def __init__(self, parent: QWidget, name: str, tip: str, clicked: Callable[[], object]) -> None:
        super().__init__(parent)
        named(self, name, toolTip=literal_tip(tip), cursor=Qt.CursorShape.IBeamCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self._clicked = clicked
        self._text: tuple[Face, Label] = Face(), ""

    def show_text(self, face: Face, text: Label) -> None:
        if (face, text) != self._text:
            self._text = face, text
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._clicked()

    def paintEvent(self, event: QPaintEvent) -> None:
        face, text = self._text
        if text or self.underMouse():
            with QPainter(self) as qt:
                if self.underMouse():
                    qt.fillRect(self.rect(), faded(colours().accent, HOVER_OPACITY))
                qt.setPen(QColor(colours().ink))
                face.draw(qt, text, self.width() / 2, self.height() / 2, 0.5)


class LegendBox(QWidget):
    """A legend that can be dragged, and whose entries can be clicked."""

    clicked = Signal(int)
    dropped = Signal()

    def __init__(self, parent: QWidget, name: str, tip: str) -> None:
        super().__init__(parent)
        named(self, name, toolTip=literal_tip(tip), cursor=Qt.CursorShape.OpenHandCursor)
        self.hide()
        self.legend = Legend([], Face(), 0)
        self.is_dragged = False
        self._grip: QPoint | None = None
        self._drawn: tuple[object, ...] = ()
        self._image = QPixmap()

    def show_legend(self, legend: Legend, corner: QPoint, on_plate: bool) -> None:
        """It is painted once, since the plot behind it is painted in every frame."""
        self.legend, ratio, size = legend, self.devicePixelRatioF(), legend.size.toSize() + QSize(1, 1)
        if (wanted := (legend.keys, legend.boxes, on_plate, ratio, colours())) != self._drawn:
            self._drawn, self._image = wanted, QPixmap(size * ratio)
            self._image.setDevicePixelRatio(ratio)
            self._image.fill(Qt.GlobalColor.transparent)
            with QPainter(self._image) as qt:
                legend.paint(qt, colours(), 0, 0, on_plate)
            self.setAccessibleDescription("; ".join(plain(key.label) for key in legend.keys))
            self.update()
        self.setGeometry(QRect(corner, size))
        self.show()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as qt:
            qt.drawPixmap(0, 0, self._image)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._grip = event.position().toPoint()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None:
            moved = event.position().toPoint() - self._grip
            self.is_dragged |= moved.manhattanLength() >= QApplication.startDragDistance()
            if self.is_dragged:
                self.move(self.pos() + moved)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        grip, was_dragged = self._grip, self.is_dragged
        self._grip, self.is_dragged = None, False
        if was_dragged:
            self.dropped.emit()
        elif grip is not None:
            for index, box in enumerate(self.legend.boxes):
                if box.contains(QPointF(grip)):
                    self.clicked.emit(index)
                    return
