"""Keeps the pictures of a plot's points up with the data and the view."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QObject, Signal

from regapp.document.tasks import Policy, Tasks
from regapp.scene.frame import Frame
from regapp.scene.groups import Group, Layer
from regapp.ui.plot.plot import Plot


class Layers(QObject):
    """A large group is drawn on a thread; until then its old picture moves with the view."""

    changed = Signal()

    def __init__(self, plot: Plot, tasks: Tasks, policy: Policy) -> None:
        super().__init__(plot)
        self._plot = plot
        self._lane = tasks.lane(policy)
        self._wanted: dict[object, tuple[object, Frame]] = {}
        self._asked: list[tuple[object, Frame]] = []
        self._drawn: dict[object, tuple[tuple[object, Frame], Layer]] = {}

    @property
    def shown(self) -> list[Layer]:
        return [self._drawn[name][1] for name in self._wanted if name in self._drawn]

    def clear(self) -> None:
        self._lane.abandon()
        self._wanted, self._asked, self._drawn = {}, [], {}

    def show(self, groups: list[Group]) -> None:
        frame, ratio = self._plot.frame, self._plot.devicePixelRatioF()
        self._wanted = {group.name: (group.key, frame) for group in groups}
        self._drawn = {name: each for name, each in self._drawn.items() if name in self._wanted}
        slow = []
        for group in groups:
            if group.name in self._drawn and self._drawn[group.name][0] == (group.key, frame):
                continue
            if group.quick:
                self._drawn[group.name] = (group.key, frame), group.layer(frame, ratio)
            else:
                slow.append(group)

        def steps() -> Iterator[Callable[[], None]]:
            for group in reversed(slow):
                yield partial(self._take, group, frame, group.layer(frame, ratio))

        asked = [(group.key, frame) for group in slow]
        if not all(each in self._asked for each in asked):
            self._lane.run_steps(steps)
        self._asked = asked

    def hit(self, across: float, down: float) -> tuple[int, Layer] | None:
        """The row of the nearest point within reach of a pixel, and its layer."""
        hits = [(hit, layer) for layer in self.shown if (hit := layer.points.hit(self._plot.frame, across, down))]
        if not hits:
            return None
        (_, row), layer = min(hits, key=lambda each: each[0])
        return row, layer

    def _take(self, group: Group, frame: Frame, layer: Layer) -> None:
        wanted, drawn = self._wanted.get(group.name), self._drawn.get(group.name)
        if wanted and not (drawn and drawn[0] == wanted):
            self._drawn[group.name] = (group.key, frame), layer
            self.changed.emit()
