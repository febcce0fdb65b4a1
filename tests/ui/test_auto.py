import pytest
from numpy.testing import assert_allclose

from regapp import Dataset, Polynomial, Spline


@pytest.mark.parametrize("model", [Polynomial("auto", ridge="auto"), Spline("auto", ridge="auto")], ids=str)
def test_with_two_settings_on_auto_the_window_chooses_both_as_the_library_does(ui, opened, model):
    t, level, *_ = opened
    ui.document.set_model(model)
    expected = model.fit(Dataset(t, level))
    assert ui.fit.model == expected.model
    assert_allclose(ui.fit.predict(t), expected.predict(t))
