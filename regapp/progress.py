"""Lets long work report progress and be cancelled, with no callback in every signature."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[float | None, bool], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
_reusable: ContextVar[bool] = ContextVar("reusable", default=False)


class Cancelled(Exception):
    """Raised by a watcher to abandon the work."""


def checkpoint(fraction: float | None = None) -> None:
    """Report the share of the current step that is done. May raise Cancelled."""
    if watcher := _watcher.get():
        watcher(fraction, _reusable.get())


def linger(seconds: float) -> None:
    """Waits before costly work, in case a newer request cancels it."""
    for _ in range(10):
        time.sleep(seconds / 10)
        checkpoint()


@contextmanager
def watched(watcher: Watcher) -> Iterator[None]:
    """Call watcher(fraction, reusable) at each checkpoint that this thread passes."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def reusable() -> Iterator[None]:
    """Marks work that the next request needs too, so that giving way to it would gain nothing."""
    token = _reusable.set(True)
    try:
        yield
    finally:
        _reusable.reset(token)
