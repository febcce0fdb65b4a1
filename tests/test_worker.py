from threading import Event

import pytest

from regapp.progress import checkpoint, reusable
from regapp.worker import Worker


class Gate:
    """A job that passes one checkpoint when it is let through."""

    def __init__(self, log, is_reusable=False):
        self.log, self.is_reusable, self.entered, self.opened = log, is_reusable, Event(), Event()

    def __call__(self):
        self.entered.set()
        assert self.opened.wait(30)
        if self.is_reusable:
            with reusable():
                checkpoint()
        else:
            checkpoint()
        self.log.append("gate")


def outcome(patience, queue=False, is_reusable=False):
    log, done, worker = [], Event(), Worker("test", patience, queue, lambda: False)
    worker.submit(gate := Gate(log, is_reusable))
    assert gate.entered.wait(30)
    worker.submit(lambda: log.append("second"))
    worker.submit(lambda: (log.append("third"), done.set()))
    gate.opened.set()
    assert done.wait(30)
    worker.close()
    worker.join()
    return log


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"patience": -1}, ["third"]),
        ({"patience": 60}, ["gate", "third"]),
        ({"patience": -1, "is_reusable": True}, ["gate", "third"]),
        ({"patience": -1, "queue": True}, ["gate", "second", "third"]),
    ],
)
def test_which_jobs_finish(settings, expected):
    assert outcome(**settings) == expected


def test_closing_stops_even_reusable_work_and_drops_what_waits():
    log, worker = [], Worker("test", 60, True, lambda: False)
    worker.submit(gate := Gate(log, is_reusable=True))
    assert gate.entered.wait(30)
    worker.submit(lambda: log.append("waiting"))
    worker.close()
    gate.opened.set()
    worker.join()
    assert log == []
