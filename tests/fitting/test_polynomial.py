from fractions import Fraction

import mpmath
import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from regapp import Dataset, FitError, Polynomial
from tests.reference import nist, noisy_wave

NIST = {
    "Norris": (1, 7), "Pontius": (2, 7), "Filip": (10, 12), "Wampler1": (5, 7), "Wampler2": (5, 7),
    "Wampler3": (5, 7), "Wampler4": (5, 7), "Wampler5": (5, 7), "Longley": (1, 10), "NoInt1": (1, 10),
    "NoInt2": (1, 10),
}  # fmt: skip


@pytest.mark.parametrize("after_auto", [False, True])
@pytest.mark.parametrize("name", NIST)
def test_nist_certified_values(shared_data, name, after_auto):
    x, y, coefficients, errors, r2 = nist(shared_data, name)
    degree, digits = NIST[name]
    data, model = Dataset(x, y), Polynomial(intercept="NoInt" not in name)
    if after_auto:
        model.fit(data)
    fit = model.with_tuning(degree).fit(data)
    assert_allclose(fit.coefficients, coefficients, rtol=10.0**-digits)
    assert_allclose(fit.standard_errors, errors, rtol=1e-7, atol=0 if errors.any() else 1e-8)
    assert fit.statistics.r2 == pytest.approx(r2, rel=1e-10)


@pytest.mark.parametrize("n", [40, 30_000])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("weighted", [False, True])
def test_agrees_with_statsmodels(n, intercept, weighted):
    x, y = noisy_wave("even", n)
    weights = np.random.default_rng(2).uniform(0.2, 5, n) if weighted else np.ones(n)
    fit = Polynomial(4, intercept=intercept, noise="plain").fit(Dataset(x, y, weights if weighted else None))

    def design(values):
        return np.vander(values, 5, increasing=True)[:, not intercept :]

    expected = sm.WLS(y, design(x), weights).fit(method="qr")
    assert_allclose(fit.coefficients, expected.params, rtol=1e-8)
    assert_allclose(fit.standard_errors, expected.bse, rtol=1e-8)
    assert_allclose(fit.intervals(0.9), expected.conf_int(0.1), rtol=1e-7)
    figures = fit.statistics
    assert_allclose(
        [figures.r2, figures.adjusted_r2, figures.aic, figures.bic, figures.cost, figures.residual_sd**2],
        [expected.rsquared, expected.rsquared_adj, expected.aic, expected.bic, expected.ssr / 2, expected.scale],
        rtol=1e-8,
    )
    root = np.sqrt(weights)
    press = sm.OLS(y * root, design(x) * root[:, None]).fit().get_influence().ess_press
    assert figures.press == pytest.approx(press, rel=1e-8)
    grid = np.linspace(-1, 11, 7)
    frame = expected.get_prediction(design(grid), weights=np.ones(7)).summary_frame(0.05).drop(columns="mean_se")
    # Arbitrary weights do not say what a new point's is, so its band is checked under a rule, below.
    compared = 3 if weighted else 5
    assert_allclose(np.transpose(fit.band(grid))[:, :compared], frame.iloc[:, :compared], rtol=1e-7)


def test_weighted_prediction_band_agrees_with_statsmodels():
    x, y = noisy_wave("even", 40)
    grid = np.linspace(1, 11, 7)
    fit = Polynomial(4, noise="plain").fit(Dataset(x, y, 1 / x))
    expected = sm.WLS(y, np.vander(x, 5), 1 / x).fit().get_prediction(np.vander(grid, 5), weights=1 / grid)
    assert_allclose(np.transpose(fit.band(grid)), expected.summary_frame(0.05).drop(columns="mean_se"), rtol=1e-6)


@pytest.mark.parametrize("kind", ["clustered", "heavy", "stray", "unix"])
@pytest.mark.parametrize("degree", [3, 12, 20])
def test_awkward_x_matches_exact_arithmetic(kind, degree):
    x, y = noisy_wave(kind, 60)
    with mpmath.workdps(600):
        design = mpmath.matrix([[mpmath.mpf(float(value)) ** k for k in range(degree + 1)] for value in x])
        exact = design * mpmath.lu_solve(design.T * design, design.T * mpmath.matrix(y.tolist()))
    assert_allclose(Polynomial(degree).fit(Dataset(x, y)).predict(x), [float(v) for v in exact], atol=1e-9)


@given(st.lists(st.tuples(st.integers(-50, 50), st.integers(-1000, 1000)), min_size=2, max_size=20))
def test_a_line_matches_the_textbook_formula(points):
    x, y = zip(*points, strict=True)
    n = len(x)
    if len(set(x)) < 2:
        with pytest.raises(FitError, match="needs at least 2 distinct x values, but the data has 1"):
            Polynomial(1).fit(Dataset(x, y))
        return
    slope = Fraction(n * sum(a * b for a, b in points) - sum(x) * sum(y), n * sum(a * a for a in x) - sum(x) ** 2)
    expected = [float((sum(y) - slope * sum(x)) / n), float(slope)]
    assert_allclose(Polynomial(1).fit(Dataset(x, y)).coefficients, expected, rtol=1e-10, atol=1e-10)


def test_leave_one_out_refits_a_stray_point():
    x, y = noisy_wave("stray", 30)
    misses = [y[i] - Polynomial(2).fit(Dataset(np.delete(x, i), np.delete(y, i))).predict(x[i]) for i in range(30)]
    assert Polynomial(2).fit(Dataset(x, y)).statistics.press == pytest.approx(np.sum(np.square(misses)), rel=1e-9)


@pytest.mark.parametrize(
    ("x", "y", "degree"),
    [
        (np.arange(30.0), (np.arange(30.0) - 7) ** 3, 3),
        (np.arange(30.0), np.full(30, 0.1), 0),
        ([1, 2], [3, 5], 1),
        ([1, 2], [5, 5], 1),
        ([1], [3], 0),
        ([1, 2, 3], [2, 4, 6], 1),
        ([1, 1, 1, 2, 2, 2], [1, 1.1, 0.9, 5, 5.1, 4.9], 1),
        (np.linspace(-1, 1, 500), np.linspace(-3, 3, 500) ** 2 + np.random.default_rng(0).normal(size=500), 2),
    ],
)
def test_auto_degree(x, y, degree):
    assert Polynomial().fit(Dataset(x, y)).model.degree == degree


def test_validation_matches_separate_fits():
    data = Dataset(*noisy_wave("even", 25))
    validation = Polynomial().validate(data)
    for degree in range(10):
        figures = Polynomial(degree).fit(data).statistics
        assert_allclose([validation.rmse[degree], validation.loo_rmse[degree]], [figures.rmse, figures.loo_rmse])


def test_several_inputs_give_products_in_order():
    x = np.random.default_rng(0).uniform(100, 110, (50, 2))
    a, b = x.T
    fit = Polynomial(2).fit(Dataset(x, 1 + 2 * a + 3 * b + 4 * a * a + 5 * a * b + 6 * b * b, names=["a", "b"]))
    assert fit.labels == ("1", "a", "b", "a²", "a·b", "b²")
    assert_allclose(fit.coefficients, [1, 2, 3, 4, 5, 6], rtol=1e-6)
    with pytest.raises(FitError, match="231 terms; the limit is 200"):
        Polynomial(20).fit(fit.data)


def test_ridge_is_the_standardised_formula_and_ignores_units():
    x, y = noisy_wave("even", 50)
    powers = np.vander(x - x.mean(), 5, increasing=True)[:, 1:]
    z = (powers - powers.mean(axis=0)) / powers.std(axis=0)
    hat = z @ np.linalg.solve(z.T @ z + 3 * np.eye(4), z.T) + 1 / 50
    for units in (x, 1e6 * x + 32):
        fit = Polynomial(4, ridge=3).fit(Dataset(units, y))
        assert_allclose(fit.predict(units), hat @ y, atol=1e-10)
        assert fit.statistics.effective_df == pytest.approx(np.trace(hat))
        assert fit.statistics.press == pytest.approx(np.sum(((y - hat @ y) / (1 - np.diag(hat))) ** 2))
        assert_allclose(fit.values_and_variance([units])[1], (hat**2).sum(axis=1))


def test_robust_fit_agrees_with_statsmodels():
    x = np.linspace(0, 10, 60)
    y = 1 + 2 * x + np.random.default_rng(0).normal(0, 0.5, 60)
    y[[3, 40, 41]] += 25
    fit = Polynomial(1, robust=True).fit(Dataset(x, y))
    expected = sm.RLM(y, sm.add_constant(x), sm.robust.norms.TukeyBiweight()).fit(conv="coefs", tol=1e-12)
    assert_allclose(fit.coefficients, expected.params, rtol=1e-7)
    assert_allclose(fit.standard_errors, expected.bse, rtol=1e-6)
    assert_allclose(fit.robustness.weights(y - fit.predict(x)), expected.weights, atol=1e-6)
    assert fit.robustness.played_down == np.count_nonzero(expected.weights < 0.5)
    assert fit.statistics.n == 60


def test_undefined_figures_have_reasons():
    exact = Polynomial(2).fit(Dataset([1, 2, 3], [1, 5, 2]))
    assert exact.statistics.loo_rmse is exact.statistics.residual_sd is None
    assert "degrees of freedom" in exact.statistics.reasons["residual_sd"]
    assert np.isnan(exact.standard_errors).all()
    flat = Polynomial(1).fit(Dataset([1, 2, 3], [0.1, 0.1, 0.1]))
    assert flat.statistics.r2 is None
    assert "constant" in flat.statistics.reasons["r2"]


def test_solving_finds_crossings_and_touches():
    x = np.linspace(-2, 3, 9)
    fit = Polynomial(2).fit(Dataset(x, x * x))
    assert_allclose(fit.solve(1), [-1, 1])
    assert_allclose(fit.solve(9), [3])
    assert_allclose(fit.solve(1e-8), [-1e-4, 1e-4], rtol=1e-6)
    assert_allclose(fit.solve(0), [0], atol=1e-6)
    assert len(fit.solve(-1)) == 0


@pytest.mark.parametrize("ridge", [0, 1e-9])
def test_an_input_of_zeros_and_ones_does_not_cap_the_degree(ridge):
    a, b = np.linspace(-2, 3, 40), np.arange(40) % 2
    y = 1 + 2 * a + 3 * b + 4 * a**2 + 5 * a * b + np.random.default_rng(0).normal(0, 0.01, 40)
    fit = Polynomial(ridge=ridge).fit(Dataset(np.column_stack([a, b]), y, names="ab"))
    expected = sm.OLS(y, np.column_stack([a**0, a, b, a**2, a * b])).fit()
    assert fit.labels == ("1", "a", "b", "a²", "a·b")
    assert [fit.coefficients, fit.standard_errors] == [
        pytest.approx(each, 1e-6) for each in (expected.params, expected.bse)
    ]


@pytest.mark.parametrize("slope", [0, 2])
def test_auto_names_an_input_that_adds_nothing(slope):
    a = np.arange(30.0)
    with pytest.raises(FitError, match="spare"):
        Polynomial().fit(Dataset(np.column_stack([a, slope * a]), a + np.sin(a), names=["a", "spare"]))
