import numpy as np
import pytest
from numpy.testing import assert_allclose

from regapp import FitError, LocalRegression, Polynomial
from regapp.learn.simulation import Simulation, fan_of, tradeoff_of


def test_a_sample_is_the_truth_plus_noise_of_the_given_size():
    x, y = Simulation("1 + x^2", -1, 3, 20_000, noise=0.5).sample()
    assert_allclose([x[0], x[-1], np.mean(y - 1 - x**2), np.std(y - 1 - x**2)], [-1, 3, 0, 0.5], atol=0.012)
    assert (Simulation(seed=1).sample()[1] != Simulation(seed=2).sample()[1]).all()


@pytest.mark.parametrize("degree", [1, 3, 9])
def test_bias_and_variance_are_those_of_the_hat_matrix(degree):
    simulation = Simulation()
    x, grid = np.linspace(0, 1, 20), simulation.grid()
    hat = np.vander(grid, degree + 1) @ np.linalg.pinv(np.vander(x, degree + 1))
    fan = fan_of(simulation, simulation.many_samples(), Polynomial(degree))
    bias = hat @ np.sin(2 * np.pi * x) - np.sin(2 * np.pi * grid)
    assert fan.squared_bias == pytest.approx(np.mean(bias**2), rel=1e-3)
    assert fan.variance == pytest.approx(0.25**2 * np.mean(np.sum(hat**2, axis=1)), rel=0.25)


@pytest.mark.parametrize("model", [Polynomial(3), LocalRegression(0.1)])
def test_flexibility_trades_bias_for_variance(model):
    simulation = Simulation()
    tradeoff = tradeoff_of(simulation, simulation.many_samples()[:10], model, model.tuning_setting)
    assert tradeoff.squared_bias[0] > 20 * tradeoff.squared_bias[-1]
    assert tradeoff.variance[-1] > 3 * tradeoff.variance[0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"curve": "log(x)"}, "undefined or too large at x = 0"),
        ({"curve": "a*x"}, "unknown"),
        ({"count": 1}, "from 2 to"),
        ({"noise": -1}, "standard deviation"),
        ({"low": 2}, "range of x"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(FitError, match=message):
        Simulation(**settings).sample()
