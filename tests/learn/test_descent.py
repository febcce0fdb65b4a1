from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from regapp import Dataset, Descent, FitError, Gaussians, Polynomial, Sigmoids, Terms
from regapp.learn.descent import descend
from tests.reference import noisy_wave


def houses(n):
    random = np.random.default_rng(0)
    area = random.uniform(800, 4500, n)
    return area, 70_000 + 135 * area + random.normal(0, 50_000, n)


@pytest.mark.parametrize("n", [10, 47, 30_000])
@pytest.mark.parametrize(("method", "tolerance"), [("batch", 1e-6), ("stochastic", 0.03)])
def test_reaches_the_closed_form_on_raw_data(n, method, tolerance):
    area, price = houses(n)
    fit = Polynomial(1, solver=Descent(method)).fit(Dataset(area, price))
    assert_allclose(fit.coefficients, np.polyfit(area, price, 1)[::-1], rtol=tolerance)


@pytest.mark.parametrize(
    "model",
    [Polynomial(0), Polynomial(9), Polynomial(5, ridge=2), Gaussians(8), Sigmoids(9), Terms("x", intercept=False)],
)
@pytest.mark.parametrize(("method", "tolerance"), [("batch", 1e-8), ("stochastic", 0.02)])
def test_solves_any_parametric_model(model, method, tolerance):
    x, y = noisy_wave("even", 200)
    data = Dataset(x, y, np.linspace(1, 3, 200))
    descended = replace(model, solver=Descent(method)).fit(data)
    assert_allclose(descended.predict(x), model.fit(data).predict(x), atol=tolerance)


def test_each_batch_step_follows_the_gradient():
    area, price = houses(20)
    fit = Polynomial(1).fit(Dataset(area, price))
    run = descend(Descent(rate=0.3, start=(1000.0, -5.0)), fit.problem, fit.data)
    design = np.array([area**0, (area - area.mean()) / area.std()]).T
    curve = 1000 - 5 * area
    for position, cost in zip(run.positions[:5], run.costs, strict=False):
        assert_allclose(np.polyval(run.surface.coefficients(position)[::-1], area), curve)
        assert cost == pytest.approx(np.sum((curve - price) ** 2) / 2)
        curve = curve - 0.3 * design @ (design.T @ (curve - price)) / 20


def test_failure_is_never_returned_as_a_fit():
    data = Dataset(*houses(30))
    with pytest.raises(FitError, match=r"diverged at learning rate 2\.5\. The largest stable rate is about 2\."):
        Polynomial(1, solver=Descent(rate=2.5)).fit(data)
    with pytest.raises(FitError, match="has not converged"):
        Polynomial(1, solver=Descent(rate=1e-9)).fit(data)


def test_the_seed_decides_a_stochastic_run():
    fit = Polynomial(1).fit(Dataset(*houses(30)))
    first, again, other = (
        descend(Descent("stochastic", seed=seed), fit.problem, fit.data).positions[5] for seed in (1, 1, 2)
    )
    assert (first == again).all()
    assert (first != other).all()


def textbook_loop(design, y, rate, steps, ridge=0.0):
    theta = np.zeros(design.shape[1])
    for _ in range(steps):
        theta = theta - rate * (design.T @ (design @ theta - y) + ridge * np.r_[0, theta[1:]]) / len(y)
    return theta


@pytest.mark.parametrize("steps", [0, 1, 2, 7, 500])
@pytest.mark.parametrize(("degree", "rate", "ridge"), [(1, 1e-7, 0), (2, 1e-14, 0), (3, 1e-22, 0), (1, 1e-7, 1e7)])
def test_unscaled_descent_is_the_textbook_loop(degree, rate, ridge, steps):
    area, price = houses(20)
    model = Polynomial(degree, ridge=ridge, scaling="none", solver=Descent(rate=rate, steps=steps))
    fit, design = model.fit(Dataset(area, price)), np.vander(area, degree + 1, increasing=True)
    expected = textbook_loop(design, price, rate, steps, ridge)
    assert_allclose(fit.coefficients, expected, rtol=1e-8)
    assert_allclose(fit.predict(area), design @ expected, rtol=1e-8, atol=1e-8)
    assert np.isnan(fit.standard_errors).all()
    assert f"stopped after {steps} step" in fit.notes[-1]


@pytest.mark.parametrize("steps", [1, 30])
def test_standardised_descent_is_the_loop_on_z_scores(steps):
    area, price = houses(20)
    powers = np.vander(area, 4, increasing=True)[:, 1:]
    design = np.column_stack([np.ones(20), (powers - powers.mean(axis=0)) / powers.std(axis=0)])
    fit = Polynomial(3, scaling="standard", solver=Descent(rate=0.5, steps=steps)).fit(Dataset(area, price))
    assert_allclose(fit.predict(area), design @ textbook_loop(design, price, 0.5, steps), rtol=1e-9)


def test_a_diverging_run_is_reported_at_its_last_step_with_a_warning():
    x, y = np.arange(5.0), np.array([1, 3, 2, 5, 4.0])
    fit = Polynomial(1, scaling="none", solver=Descent(rate=1, steps=20)).fit(Dataset(x, y))
    assert_allclose(fit.coefficients, textbook_loop(np.vander(x, 2, increasing=True), y, 1, 20))
    assert "diverging" in fit.notes[-1]
    with pytest.raises(FitError, match="diverged"):
        Polynomial(1, scaling="none", solver=Descent(rate=1, steps=5000)).fit(Dataset(x, y))


@pytest.mark.parametrize(("method", "tolerance"), [("batch", 1e-6), ("stochastic", 0.02)])
def test_a_large_level_of_y_does_not_stop_a_run_from_zero(method, tolerance):
    x, y = noisy_wave("even", 100)
    data = Dataset(x, y + 1e9)
    fit = Polynomial(2, solver=Descent(method)).fit(data)
    assert_allclose(fit.predict(x) - 1e9, np.polyval(np.polyfit(x, y, 2), x), atol=tolerance)


def test_only_a_finished_descent_has_a_leave_one_out_error():
    data = Dataset(*noisy_wave("even", 40))
    stopped, finished = (Polynomial(2, solver=Descent(steps=steps)).fit(data).statistics for steps in (3, None))
    assert stopped.loo_rmse is None and "finished" in stopped.reasons["loo_rmse"]
    assert finished.loo_rmse == pytest.approx(Polynomial(2).fit(data).statistics.loo_rmse)
