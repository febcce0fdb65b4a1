"""The Reset, Play and Step buttons, and the place that they have reached in a run."""

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from regapp.ui.widgets import IconButton

STEP_MS = 110
# The early steps are the ones worth watching, so the pace grows by one step a tick after every so many.
STEPS_AT_EACH_PACE = 20


class Playback(QObject):
    """`index` counts from 0 to `last`."""

    moved = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.index = self.last = 0
        self._timer = QTimer(self, interval=STEP_MS)
        self._timer.timeout.connect(lambda: self._go_to(self.index + 1 + self.index // STEPS_AT_EACH_PACE))
        self._play = IconButton("play", "Play")
        self._play.setMinimumWidth(70)
        self.buttons = [IconButton("reset", "Reset"), self._play, IconButton("step", "Step")]
        acts = (lambda: self.seek(0), self._toggle, lambda: self.seek(self.index + 1))
        for each, act in zip(self.buttons, acts, strict=True):
            each.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            each.clicked.connect(act)

    def set_last(self, last: int) -> None:
        """A run that had been played to its end stays at its end."""
        was_at_end = self.last > 0 and self.index == self.last
        self.last = last
        self._go_to(last if was_at_end else self.index)

    def seek(self, index: int) -> None:
        self.pause()
        self._go_to(index)

    def play(self) -> None:
        self._timer.start()
        self._play.show_as("pause", "Pause")

    def pause(self) -> None:
        self._timer.stop()
        self._play.show_as("play", "Play")

    def _toggle(self) -> None:
        if self._timer.isActive():
            self.pause()
            return
        if self.index == self.last:
            self._go_to(0)
        self.play()

    def _go_to(self, index: int) -> None:
        self.index = min(index, self.last)
        if self.index == self.last:
            self.pause()
        self.moved.emit()
