"""Holds the pyqtgraph items that users drag on a plot."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QGraphicsView

from regapp.ui.plot.plot import Plot


class Overlay(QObject):
    """Its items are placed in the pixels of the plot's frame, so their owners move them on `frame_changed`."""

    def __init__(self, plot: Plot) -> None:
        super().__init__(plot)
        self._plot = plot
        self._box: Any = None
        self._items: list[Any] = []
        self._is_over = self._is_held = False
        plot.frame_changed.connect(self._lay_out)

    def add(self, item: Any) -> None:
        if self._box is None:
            # Loading pyqtgraph would take a third of the time to the first frame, so it waits for its first item.
            import pyqtgraph as pg

            # Its scene gives the items the hover and drag events that they expect.
            self._plot.setScene(pg.GraphicsScene(parent=self._plot))
            self._box = pg.ViewBox(enableMouse=False, enableMenu=False, invertY=True, defaultPadding=0)
            self._plot.scene().addItem(self._box)
            self._plot.setInteractive(True)
            self._lay_out()
        self._items.append(item)
        # An item that entered the scene with no parent would take our plain view for one of pyqtgraph's.
        item.setParentItem(self._box.childGroup)
        self._box.addItem(item, ignoreBounds=True)
        self._box.show()
        self._plot.redraw()

    def remove(self, items: Iterable[Any]) -> None:
        for item in list(items):
            self._items.remove(item)
            self._box.removeItem(item)
            # An empty box would still cost time in every frame.
            self._box.setVisible(bool(self._items))
            self._plot.redraw()

    def takes(self, event: QMouseEvent) -> bool:
        """Hands a mouse event to the items if one is held or lies under it, and says whether it did."""
        was_over = self._is_over
        if event.type() == QEvent.Type.MouseMove and not event.buttons():
            self._is_held = False
        self._is_over = self._is_held or self._has_item_at(self._plot.position(event))
        if self._is_over or (was_over and event.type() == QEvent.Type.MouseMove):
            self._is_held = self._is_over and bool(event.buttons())
            handlers = {
                QEvent.Type.MouseMove: QGraphicsView.mouseMoveEvent,
                QEvent.Type.MouseButtonRelease: QGraphicsView.mouseReleaseEvent,
            }
            handlers.get(event.type(), QGraphicsView.mousePressEvent)(self._plot, event)
            self._plot.redraw()
        return self._is_over

    def _has_item_at(self, place: QPointF) -> bool:
        return any(item.isVisible() and item.contains(item.mapFromScene(place)) for item in self._items)

    def _lay_out(self) -> None:
        if self._box is not None:
            width, height = self._plot.frame.size
            self._box.setGeometry(QRectF(0, 0, width, height))
            self._box.setRange(xRange=(0, width), yRange=(0, height), padding=0)
            self._box.prepareForPaint()
