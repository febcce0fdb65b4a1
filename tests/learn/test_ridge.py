import numpy as np
import pytest
from numpy.testing import assert_allclose

from regapp import Dataset, FitError, Polynomial, Terms


def sine(n=15):
    random = np.random.default_rng(1)
    x = np.sort(random.uniform(0, 1, n))
    return x, np.sin(2 * np.pi * x) + random.normal(0, 0.25, n)


def textbook_ridge(design, y, ridge, intercept=True):
    penalty = ridge * np.eye(design.shape[1])
    if intercept:
        penalty[0, 0] = 0
    return np.linalg.solve(design.T @ design + penalty, design.T @ y)


@pytest.mark.parametrize("ridge", [1e-4, 1, 50])
@pytest.mark.parametrize("intercept", [True, False])
def test_unscaled_ridge_solves_the_textbook_equations(ridge, intercept):
    x, y = sine()
    design = np.vander(x + 0.5, 6, increasing=True)[:, int(not intercept) :]
    expected = textbook_ridge(design, y, ridge, intercept)
    for model in Polynomial, lambda degree, **settings: Terms("x, x^2, x^3, x^4, x^5", **settings):
        fit = model(5, ridge=ridge, scaling="none", intercept=intercept).fit(Dataset(x + 0.5, y))
        assert_allclose(fit.coefficients, expected, rtol=1e-6)


def test_unscaled_ridge_in_two_inputs():
    a, b, y = np.random.default_rng(0).normal(2, 1, (3, 30))
    fit = Polynomial(2, ridge=3, scaling="none").fit(Dataset(np.column_stack([a, b]), y))
    assert_allclose(fit.coefficients, textbook_ridge(np.column_stack([a**0, a, b, a * a, a * b, b * b]), y, 3))


def test_standardised_ridge_works_on_z_scores():
    x, y = sine()
    powers = np.vander(x, 5, increasing=True)[:, 1:]
    design = np.column_stack([x**0, (powers - powers.mean(axis=0)) / powers.std(axis=0)])
    fit = Polynomial(4, ridge=0.3, scaling="standard").fit(Dataset(x, y))
    assert_allclose(fit.predict(x), design @ textbook_ridge(design, y, 0.3))


def test_auto_takes_the_least_error_of_refits_without_each_point():
    x, y = sine()
    design = np.vander(x, 10, increasing=True)
    fit = Polynomial(9, ridge="auto", scaling="none").fit(Dataset(x, y))
    values = fit.validation.values[fit.validation.values > 1e-7]
    misses = [
        [y[i] - design[i] @ textbook_ridge(np.delete(design, i, 0), np.delete(y, i), ridge) for i in range(len(x))]
        for ridge in values
    ]
    errors = np.sqrt(np.mean(np.square(misses), axis=1))
    assert_allclose(fit.validation.loo_rmse[: len(values)], errors, rtol=1e-5)
    assert fit.model.ridge == values[errors.argmin()]


@pytest.mark.parametrize("n", [40, 30_000])
@pytest.mark.parametrize("model", [Polynomial(ridge="auto"), Polynomial(12, ridge="auto", robust=True)])
def test_auto_finds_the_curve(model, n):
    fit = model.fit(Dataset(*sine(n)))
    grid = np.linspace(0.1, 0.9, 20)
    assert_allclose(fit.predict(grid), np.sin(2 * np.pi * grid), atol=2 / np.sqrt(n) + 0.01)


def test_powers_beyond_floating_point_are_refused():
    x, y = sine()
    with pytest.raises(FitError, match="scaling to auto"):
        Polynomial(9, ridge=1, scaling="none").fit(Dataset(x * 1e60, y))
