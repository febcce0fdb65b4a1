"""A background thread on which one job runs and at most one waits."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from regapp.progress import Cancelled, watched

Job = Callable[[], None]

# Seconds of processor time. A job that needs no more than this never gives way.
HEAD_START = 0.002


@dataclass
class _Running:
    started: float
    processor_started: float
    superseded: bool = False
    abandoned: bool = False
    is_one_pass: bool = True


class Worker:
    """A new job replaces the waiting one, or with `queue` lines up behind it.

    A job that has been superseded may run on until it is `patience` seconds old, because during a
    drag a slightly stale result is better than none. While `gives_way()` holds, it sleeps at its
    checkpoints, which leaves the interpreter to more urgent threads. Jobs handle their own errors.
    """

    def __init__(self, name: str, patience: float, queue: bool, gives_way: Callable[[], bool]) -> None:
        self._name, self._patience, self._queue = name, patience, queue
        self._gives_way = gives_way
        self._waiting: deque[Job] = deque(maxlen=None if queue else 1)
        self._changed = threading.Condition()
        self._running: _Running | None = None
        self._thread: threading.Thread | None = None
        self._closed = False
        self.progress: float | None = None

    @property
    def busy_for(self) -> float:
        running = self._running
        return time.monotonic() - running.started if running else 0.0

    @property
    def is_idle(self) -> bool:
        with self._changed:
            return not (self._running or self._waiting)

    def submit(self, job: Job) -> None:
        with self._changed:
            if self._closed:
                return
            self._waiting.append(job)
            if self._running and not self._queue:
                self._running.superseded = True
            if self._thread is None:
                self._thread = threading.Thread(target=self._serve, name=self._name, daemon=True)
                self._thread.start()
            self._changed.notify()

    def supersede(self, at_once: bool) -> None:
        """As submit, with nothing to run next. `at_once` leaves no patience."""
        with self._changed:
            self._waiting.clear()
            if self._running:
                self._running.superseded = True
                self._running.started -= self._patience * at_once

    def abandon(self) -> None:
        """Stops at the next checkpoint, however young or reusable the work."""
        with self._changed:
            self._waiting.clear()
            if self._running:
                self._running.abandoned = True

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self.abandon()
            self._changed.notify()

    def join(self) -> None:
        if self._thread:
            self._thread.join()

    def _serve(self) -> None:
        while self._run_next():
            pass

    def _run_next(self) -> bool:
        with self._changed:
            self._running = self.progress = None
            self._changed.wait_for(lambda: self._waiting or self._closed)
            if self._closed:
                return False
            job, self._running = self._waiting.popleft(), _Running(time.monotonic(), time.thread_time())
        try:
            with watched(self._watch):
                job()
        except Cancelled:
            pass
        return True

    def _watch(self, fraction: float | None, reusable: bool) -> None:
        running = self._running
        assert running
        while self._gives_way() and time.thread_time() - running.processor_started > HEAD_START:
            if running.abandoned:
                break
            time.sleep(0.002)
        if running.abandoned or (running.superseded and not reusable and self.busy_for > self._patience):
            raise Cancelled
        if fraction is not None:
            # Work in several passes has no one share that is done.
            running.is_one_pass &= fraction >= (self.progress or 0)
            self.progress = fraction if running.is_one_pass else None
