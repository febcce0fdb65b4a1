import numpy as np
import pytest
from numpy.testing import assert_allclose

from regapp import Dataset, LocalRegression, Polynomial, Spline

X = np.linspace(0, 10, 200)
NOISE = np.random.default_rng(0).normal(0, 0.1, 200)


@pytest.mark.parametrize("row", [0, 9, 20, 100, 185])
@pytest.mark.parametrize("size", [16, 30])
def test_a_wild_value_does_not_cost_its_neighbours_their_say(size, row):
    y = np.sin(X) + NOISE
    y[row] = 999
    assert_allclose(Spline(size, robust=True).fit(Dataset(X, y)).predict(X[2:]), np.sin(X[2:]), atol=0.3)


@pytest.mark.parametrize("model", [Polynomial, LocalRegression, Spline])
def test_auto_is_not_led_to_oversmooth(model):
    truth = 10 * np.exp(-1.5 * X)
    y = truth + NOISE
    y[150] = 999
    assert_allclose(model(robust=True).fit(Dataset(X, y)).predict(X), truth, atol=0.4)


@pytest.mark.parametrize("code", [4294967295, 1e12, 9.9e37])
def test_an_overload_code_hides_no_other_outlier(code):
    y = 2 + 0.5 * X + NOISE
    y[5::10] += 5
    y[77] = code
    fit = Polynomial(1, robust=True).fit(Dataset(X, y))
    assert_allclose(fit.coefficients, [2, 0.5], atol=0.05)
    assert fit.robustness.played_down == 21
    assert fit.band(5.0).pi_high == pytest.approx(4.7, abs=0.1)


def test_the_prediction_band_covers_with_few_points():
    random, x, covered = np.random.default_rng(1), np.linspace(0, 6, 20), []
    for _ in range(60):
        band = Polynomial(5, robust=True).fit(Dataset(x, np.sin(x) + random.normal(0, 0.2, 20))).band(x)
        fresh = np.sin(x) + random.normal(0, 0.2, 20)
        covered.append((band.pi_low < fresh) & (fresh < band.pi_high))
    assert 0.9 < np.mean(covered) < 0.98
