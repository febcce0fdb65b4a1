import numpy as np
import pytest
from numpy.testing import assert_allclose

from regapp import Dataset, Gaussians, LocalRegression, Polynomial
from regapp.learn.matrices import linear_equations, local_equations
from regapp.learn.shrinkage import ridge_path
from regapp.learn.simulation import Simulation

X, Y = Simulation(low=1, high=2).sample()


def test_the_design_is_the_powers_of_x():
    fit = Polynomial(3).fit(Dataset(X[::-1], Y[::-1]))
    equations, design = linear_equations(fit.problem, fit.data), np.vander(X, 4, increasing=True)
    assert_allclose(equations.design, design)
    assert_allclose(equations.matrix, design.T @ design)
    assert_allclose(equations.right_side, design.T @ Y)
    assert_allclose(equations.theta, np.polyfit(X, Y, 3)[::-1])


@pytest.mark.parametrize("weights", [None, X])
@pytest.mark.parametrize("scaling", ["auto", "standard", "none"])
@pytest.mark.parametrize("ridge", [0, 0.5])
@pytest.mark.parametrize("model", [Polynomial, Gaussians])
def test_the_equations_hold_and_give_the_fit(model, ridge, scaling, weights):
    fit = model(3, ridge=ridge, scaling=scaling).fit(Dataset(X, Y + 50, weights))
    equations = linear_equations(fit.problem, fit.data)
    assert_allclose(equations.matrix @ equations.theta, equations.right_side, atol=1e-8)
    assert_allclose(equations.design @ equations.theta, fit.predict(X))


@pytest.mark.parametrize("degree", [0, 1, 2])
def test_the_local_theta_is_a_weighted_polynomial_in_x(degree):
    fit = LocalRegression(0.2, degree).fit(Dataset(X, Y))
    equations, weights = local_equations(fit.lens(1.3), fit.data), np.exp(-((X - 1.3) ** 2) / 0.08)
    assert_allclose(equations.weights, weights)
    assert_allclose(equations.theta, np.polyfit(X, Y, degree, w=weights**0.5)[::-1], rtol=1e-6)


@pytest.mark.parametrize("scaling", ["auto", "standard", "none"])
def test_raising_lambda_shrinks_the_plotted_coefficients(scaling):
    fit = Polynomial(9, scaling=scaling).fit(Dataset(X, Y))
    path = ridge_path(fit.model, fit.problem, fit.data)
    sizes = np.linalg.norm(path.coefficients[np.argsort(path.validation.values)], axis=1)
    assert (np.diff(sizes) < 0).all() and sizes[-1] < 1e-3 * sizes[0]
