import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regapp.data.column import Column
from regapp.scene.cloud import Density, render
from regapp.scene.frame import Frame, Scale, padded
from regapp.scene.ticks import ticks_for

VALUES = st.floats(-1e300, 1e300)


@given(VALUES, VALUES, st.booleans(), st.booleans(), st.floats(-40, 40))
def test_any_data_at_any_zoom_gets_distinct_ticks_in_view(first, second, log, is_date, zoom):
    span = tuple(sorted(abs(each) + 1e-300 if log else each for each in (first, second)))
    frame = Frame.of(padded(span, log), padded(span, log), 800, 400, log, log)
    for scale in (frame.x.zoomed(2**zoom, 100), frame.y.zoomed(2**zoom, 100)):
        marks = ticks_for(scale, Column("t", np.empty(0), origin=0 if is_date else None)).marks
        assert len(marks) <= 40 and (marks or is_date)
        assert all(-1 <= scale.to_pixels(value) <= scale.pixels + 1 for value, _ in marks)
        assert is_date or len({label for _, label in marks}) == len(marks)


def test_a_day_is_marked_in_hours():
    column = Column("t", np.empty(0), origin=int(np.datetime64("2024-03-01T06:30", "us").astype(int)))
    labels = [label for _, label in ticks_for(Scale(0, 1, 800), column).marks]
    assert labels == ["09:00", "12:00", "15:00", "18:00", "21:00", "2024-03-02", "03:00", "06:00"]


@pytest.mark.parametrize("ratio", [1, 2])
@pytest.mark.parametrize("count", [50, 50_000])
def test_a_click_finds_the_point_under_it_unless_that_is_left_out(count, ratio):
    random = np.random.default_rng(0)
    x, y = random.uniform(0, 1, (2, count))
    x[[7, 9]], y[[7, 9]] = (5, 8), (9, 3)
    frame = Frame.of((0, 10), (0, 10), 500, 300)
    picture = render(x, y, frame, ratio, omit=np.array([9]))
    assert isinstance(picture, Density) == (count > 50)
    assert picture.hit(frame, 253, 28)[1] == 7
    assert picture.hit(frame, 400, 210) is None
