"""A result that arrives from another thread, and knows whether it still answers the question."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal

T = TypeVar("T")


class Latest(QObject, Generic[T]):
    """The newest `value`, with the `request` that it answers. `wanted` gives the present request."""

    changed = Signal()
    aged = Signal()
    """The present request may have changed."""

    def __init__(self, parent: QObject, value: T, wanted: Callable[[], object]) -> None:
        super().__init__(parent)
        self.value, self._wanted = value, wanted
        self.request: object = _NOTHING_YET

    @property
    def is_current(self) -> bool:
        return self.request == self._wanted()

    def set(self, value: T, request: object) -> None:
        self.value, self.request = value, request
        self.changed.emit()


_NOTHING_YET = object()
