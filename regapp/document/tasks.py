"""Runs jobs on background threads and hands their results to the GUI thread."""

import gc
import time
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot

from regapp.errors import UserError
from regapp.progress import Cancelled
from regapp.worker import Worker

T = TypeVar("T")

ALLOCATIONS_BETWEEN_COLLECTIONS = 30_000


class Policy(Enum):
    """How a lane treats its jobs."""

    FRAME = auto()
    """What a gesture waits for. It gives way to nothing, and a job that is overtaken still has time to finish."""
    VIEW = auto()
    """The picture of the points. It gives way to a frame, and a new job soon replaces the last."""
    BACKGROUND = auto()
    """Figures and diagnostics. As VIEW, but it gives way to that too."""
    FILE = auto()
    """Reading and writing. Every job runs, in order, unless the user cancels."""


# The seconds for which a job may run on once a newer one waits. In a drag, a slightly old result beats none.
PATIENCE = {Policy.FRAME: 0.25, Policy.VIEW: 0.04, Policy.BACKGROUND: 0.1, Policy.FILE: 0.0}


class Tasks(QObject):
    """Owns a window's threads. `failed` carries the message of an error that no one else took."""

    failed = Signal(str)
    started = Signal()
    _finished = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.lanes: list[Lane] = []
        self._views: list[Lane] = []
        self._closed, self._hurry_ends = False, 0.0
        self.undelivered: list[object] = []
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def lane(self, policy: Policy, activity: str = "") -> "Lane":
        """`activity` names the work beside the progress bar; work with no name is not shown."""

        def gives_way() -> bool:
            if policy is Policy.FRAME:
                return False
            if policy is Policy.BACKGROUND and any(lane.worker.busy_for for lane in self._views):
                return True
            return time.monotonic() < self._hurry_ends

        worker = Worker(activity or "regapp", PATIENCE[policy], policy is Policy.FILE, gives_way)
        self.lanes.append(lane := Lane(self, activity, worker, cancellable=policy is Policy.FILE))
        if policy is Policy.VIEW:
            self._views.append(lane)
        return lane

    def hurry(self, seconds: float) -> None:
        """A frame is being made, and will be for about this long."""
        self._hurry_ends = time.monotonic() + seconds

    def frame_is_drawn(self) -> None:
        self._hurry_ends = 0.0

    def wait_for_frame(self) -> None:
        """On another thread: lets the frame that is being made be drawn first, since both need the interpreter."""
        ends = self._hurry_ends
        while time.monotonic() < min(ends, self._hurry_ends):
            time.sleep(0.001)

    @property
    def is_idle(self) -> bool:
        return all(lane.worker.is_idle for lane in self.lanes) and not self.undelivered

    def post(self, call: Callable[[], object], sender: object = None) -> None:
        """From any thread: has the GUI thread make this call."""
        self.undelivered.append(sender)
        self._finished.emit(call, sender)

    def close(self) -> None:
        self._closed = True
        for lane in self.lanes:
            lane.worker.close()

    def join(self) -> None:
        for lane in self.lanes:
            lane.worker.join()

    @Slot(object, object)
    def _deliver(self, call: Callable[[], object], sender: object) -> None:
        self.undelivered.remove(sender)
        if not self._closed:
            call()
        # The program collects garbage only here: on another thread, that could destroy Qt objects.
        if not gc.isenabled() and gc.get_count()[0] > ALLOCATIONS_BETWEEN_COLLECTIONS:
            gc.collect()


class Lane:
    """One thread's worth of work. Callbacks run on the GUI thread."""

    def __init__(self, tasks: Tasks, activity: str, worker: Worker, cancellable: bool) -> None:
        self._tasks, self.activity, self.worker, self.cancellable = tasks, activity, worker, cancellable
        self._era = 0

    @property
    def is_idle(self) -> bool:
        """Whether nothing runs here, and no result is on its way that might start more."""
        return self.worker.is_idle and self not in self._tasks.undelivered

    def run(
        self, job: Callable[[], T], done: Callable[[T], object], failed: Callable[[str], object] | None = None
    ) -> None:
        def steps() -> Iterator[Callable[[], object]]:
            yield partial(done, job())

        self.run_steps(steps, failed)

    def run_steps(
        self, job: Callable[[], Iterator[Callable[[], object]]], failed: Callable[[str], object] | None = None
    ) -> None:
        """The job yields calls for the GUI thread to make, as its results come."""
        era, report = self._era, failed or self._tasks.failed.emit

        def post(call: Callable[[], object]) -> None:
            self._tasks.post(lambda: era == self._era and call(), self)

        def work() -> None:
            try:
                for call in job():
                    post(call)
            except Cancelled:
                raise
            except UserError as error:
                post(partial(report, str(error)))
            except MemoryError:
                post(partial(report, "There is not enough memory for this."))
            except BaseException as error:
                post(partial(_raise, error))

        self.worker.submit(work)
        self._tasks.started.emit()

    def abandon(self) -> None:
        """Stops the work, and drops any result that is on its way."""
        self._era += 1
        self.worker.abandon()


def _raise(error: BaseException) -> Any:
    raise error
