"""The document and its live fit, with no window."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from regapp import Dataset, Polynomial
from regapp.data.column import Column
from regapp.data.sheet import EXCLUDED
from regapp.document import history
from regapp.document.document import Document, Gesture
from regapp.document.history import State
from regapp.document.live_fit import LiveFit
from regapp.document.tasks import Tasks
from regapp.project.project import Source
from regapp.project.series import ColumnChoice
from regapp.project.tables import project_of
from regapp.scene.frame import Frame
from tests.reference import noisy_wave

X, Y = noisy_wave("even", 80)


@pytest.fixture
def document(qapp):
    document = Document()
    document.open("Open", State(project_of([Column("x", X), Column("y", Y)], ColumnChoice(), Source())))
    return document


@pytest.fixture
def live(document):
    tasks = Tasks()
    live = LiveFit(document, tasks)
    live.set_frame(Frame.of((0, 10), (-2, 2), 500, 300))
    yield live
    tasks.close()
    tasks.join()


def test_a_result_is_current_only_while_it_answers_the_present_request(qtbot, document, live):
    qtbot.waitUntil(lambda: live.summary.is_current, timeout=60_000)
    assert live.fit.model == Polynomial().fit(Dataset(X, Y)).model
    fit = live.fit
    document.set_view(x_range=(1, 2))
    assert live.summary.is_current
    document.set_model(Polynomial(2))
    assert not live.outcome.is_current and not live.summary.is_current and live.fit is fit
    assert_allclose(live.result()().coefficients[::-1], np.polyfit(X, Y, 2))
    qtbot.waitUntil(lambda: live.summary.is_current, timeout=60_000)
    assert list(live.summary.value.parameters) == ["intercept", "x", "x²"]


def test_a_long_gesture_is_taken_back_by_one_edit(document):
    for step in range(300):
        document.add_points("Spray Points", {0: step, 1: 1.0}, 2, Gesture.DRAG)
    document.end_gesture()
    document.undo()
    assert (document.project.sheet.size, dict(document.project.sheet.changes)) == (80, {})
    document.redo()
    assert_allclose(document.project.sheet.values(0)[80::2], np.arange(300))


def test_undo_memory_is_bounded_and_an_open_stays(document, monkeypatch):
    monkeypatch.setattr(history, "MOST_EDIT_BYTES", 5000)
    for status in (EXCLUDED, None) * 20:
        document.edit(document.project.sheet.marking("Mark", np.arange(80), status))
    done = document.history.done
    assert done[0].name == "Open" and 2 < len(done) < 10
    while document.history.done:
        document.undo()
    assert document.project.sheet.size == 0


def test_a_change_to_nothing_new_is_no_step(document):
    steps = len(document.history.done)
    document.set_model(replace(document.project.model))
    assert len(document.history.done) == steps
