"""What must hold for every model."""

import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose

from regapp import Dataset, FitError, Fourier, LocalRegression, Polynomial, Spline
from regapp.fitting.catalogue import MODELS
from tests.models import EXAMPLES
from tests.reference import noisy_wave

GRID = np.linspace(0.5, 9.5, 23)
each_model = pytest.mark.parametrize("model", EXAMPLES, ids=lambda model: model.kind)


def test_every_model_is_covered():
    assert {type(model) for model in EXAMPLES} == set(MODELS.values())


@each_model
def test_order_offset_and_units_do_not_matter(model):
    x, y = noisy_wave("tied", 300)
    expected = model.fit(Dataset(x, y)).predict(GRID)
    assert_allclose(model.fit(Dataset(x[::-1], 1e6 + 3 * y[::-1])).predict(GRID), 1e6 + 3 * expected, atol=1e-8)
    for shift, scale in ((2000, 1), (0, 1e-9), (0, 1e40)):
        scaled = model.with_tuning(0.4 * scale) if model.kind == "local" else model
        assert_allclose(scaled.fit(Dataset(shift + scale * x, y)).predict(shift + scale * GRID), expected, atol=1e-7)


@each_model
def test_a_weight_of_two_counts_a_point_twice(model):
    x, y = noisy_wave("even", 80)
    if model.kind == "loess":
        # A span counts rows, as in R, so only one that takes them all is the same either way.
        model = model.with_tuning(2.0)
    twice = model.fit(Dataset(np.r_[x, x[:30]], np.r_[y, y[:30]]))
    assert_allclose(model.fit(Dataset(x, y, np.r_[[2] * 30, [1] * 50])).predict(GRID), twice.predict(GRID), atol=1e-9)


@each_model
def test_slope_is_the_derivative(model):
    fit = model.fit(Dataset(*noisy_wave("even", 200)))
    assert_allclose(fit.slope(GRID), (fit.predict(GRID + 1e-5) - fit.predict(GRID - 1e-5)) / 2e-5, atol=1e-5)


@each_model
@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize("auto", [False, True])
@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([], []), ([1], [2]), ([1, 2], [2, 3]), ([1, 1, 1], [1, 2, 3]), ([1, 2, 3], [1, 5, 2]),
        (range(20), [7] * 20), (range(20), [0] * 20), (np.arange(20) * 1e98, np.arange(20) ** 2 * 1e97),
        (np.arange(20) * 1e-99, np.arange(20) ** 2 * 1e-99),
    ],
)  # fmt: skip
def test_degenerate_data_gives_a_curve_or_a_reason(model, robust, auto, x, y):
    model = dataclasses.replace(model.with_tuning("auto") if auto else model, robust=robust)
    try:
        fit = model.fit(Dataset(x, y))
    except FitError as error:
        assert str(error).endswith(".")
    else:
        assert np.isfinite(fit.band(x).y).all()
        # A search stops at the last digits, where a linear solution is exact.
        rounding = 1e-14 * np.abs(y).max() * model.searches
        assert fit.statistics.rmse <= np.std(y) * (1 + 1e-9) + rounding


@each_model
def test_results_keep_the_shape_of_x_and_ignore_later_changes(model):
    x, y = noisy_wave("even", 50)
    data = Dataset(x, y)
    expected = model.fit(Dataset(x, y)).predict(GRID)
    x[:] = y[:] = 0
    fit = model.fit(data)
    assert_allclose(fit.predict(GRID), expected)
    assert fit.predict(3.0).shape == ()
    assert fit.predict([]).shape == (0,)
    assert fit.predict(GRID[:6].reshape(2, 3)).shape == (2, 3)
    assert np.isnan(fit.predict([1, np.nan, 2])).tolist() == [False, True, False]


@pytest.mark.parametrize(
    "build",
    [
        lambda: Polynomial(21), lambda: Polynomial(-1), lambda: Polynomial(2.5), lambda: Polynomial(1, ridge=-1),
        lambda: Polynomial(1, ridge=np.nan), lambda: LocalRegression(0), lambda: LocalRegression(np.inf),
        lambda: LocalRegression("wide"), lambda: LocalRegression(1, 3), lambda: Spline(2), lambda: Fourier(2, 0),
        lambda: Dataset([1, 2], [1]), lambda: Dataset([1, np.nan], [1, 2]), lambda: Dataset([1, 2], [1, np.inf]),
        lambda: Dataset(["a"], [1]), lambda: Dataset([1, 2], [1, 2], [1, -1]), lambda: Dataset([0, 1e300], [1, 2]),
        lambda: Dataset([0, 1e-300], [1, 2]), lambda: Dataset([1j], [1]),
    ],
)  # fmt: skip
def test_absurd_input_is_refused(build):
    with pytest.raises(FitError):
        build()
