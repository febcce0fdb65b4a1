"""The search reaches the best curve, whatever the equation and its units."""

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit

from regapp import Dataset, FitError
from regapp.fitting.nonlinear import LIBRARY, Equation
from tests import nist
from tests.random_equations import equations
from tests.varied_equations import CASES, trial

X = np.linspace(0, 10, 80)


def noise(size, count=80, seed=0):
    return np.random.default_rng(seed).normal(0, size, count)


def values(fit):
    return {name: each.value for name, each in fit.parameters.items()}


@pytest.mark.parametrize("name", nist.NAMES)
def test_nist(shared_data, name):
    problem = nist.reference(shared_data, name)
    # The residuals of Lanczos1 are the rounding of its data.
    is_rounding = name == "Lanczos1"
    rss = Equation(problem.equation).fit(problem.data).statistics.rss
    assert rss == pytest.approx(problem.rss, rel=0.1 if is_rounding else 1e-9, abs=0)
    fit = Equation(problem.equation, start=problem.second_start, noise="plain").fit(problem.data)
    assert nist.digits(values(fit), problem.values) >= 9
    assert is_rounding or nist.digits({name: each.se for name, each in fit.parameters.items()}, problem.errors) >= 6
    assert not fit.doubts


def test_varied_equations_fit_as_well_as_the_truth():
    trials = [trial(case, seed=0) for case in range(len(CASES))]
    missed = [each.equation for each in trials if Equation(each.equation).fit(each.data).solution.rss > each.rss]
    assert len(missed) <= 0.02 * len(trials), missed


@pytest.mark.parametrize("name", LIBRARY)
def test_each_entry_recovers_its_own_shape(name):
    x, entry = np.linspace(0.02, 1, 60), LIBRARY[name]
    fit = Equation(name).fit(Dataset(x * 1e-9, 1e8 * _typical(entry, x)))
    assert fit.statistics.rmse < 1e-7 * fit.data.y_span
    assert not fit.doubts


def _typical(entry, x):
    data = Dataset(x, x)
    return Equation(entry.name).fit_at(data, np.array(entry.typical, float)).predict(x)


@settings(max_examples=60)
@given(equations)
def test_any_equation_gives_a_curve_or_a_reason(text):
    data = Dataset(X[1::4], np.sqrt(X[1::4]) + noise(0.1, 20))
    try:
        fit = Equation(text).fit(data)
    except FitError as error:
        assert str(error).endswith((".", "?"))
        return
    assert np.isfinite(fit.predict(data.x)).all()
    assert all(not each.low > each.value and not each.high < each.value for each in fit.parameters.values())
    assert all(note.endswith(".") for note in fit.notes)


def test_like_terms_are_in_order_and_widths_positive_whatever_the_order_of_rows():
    y = 2 * np.exp(-((X - 7) ** 2) / 2) + np.exp(-((X - 3) ** 2) / 0.5) + noise(0.02)
    model = Equation("a*exp(-((x - m)/s)^2/2) + b*exp(-((x - n)/t)^2/2)")
    fit = model.fit(Dataset(X, y))
    assert_allclose(fit.theta, [1, 3, 0.5, 2, 7, 1], rtol=0.03)
    assert_allclose(model.fit(Dataset(X[::-1], y[::-1])).theta, fit.theta, rtol=1e-9)
    assert (model.fit(Dataset(X, y)).theta == fit.theta).all()


def test_a_wave_is_the_slowest_that_fits_with_a_positive_amplitude():
    fit = Equation("a*sin(w*x + p)").fit(Dataset(X, -2 * np.sin(9 * X + 1) + noise(0.05)))
    assert_allclose(fit.theta, [2, 9, 1 - np.pi], rtol=0.01)
    assert not fit.notes


@pytest.mark.parametrize("hill", [1.5, -1.5])
def test_zero_doses(hill):
    dose = np.repeat([0, 0.1, 0.3, 1, 3, 10, 30], 3)
    y = 10 + 80 * (hill < 0) + np.sign(hill) * 80 * dose**1.5 / (2**1.5 + dose**1.5) + noise(0.5, 21)
    fit = Equation("logistic4").fit(Dataset(dose, y))
    assert_allclose(fit.theta, [10, 90, 2, hill], rtol=0.05)
    assert np.isfinite(fit.band(dose)).all()


@pytest.mark.parametrize(("first", "unit"), [(2000, 1), (1.7e9, 60)])
@pytest.mark.parametrize(
    "equation", ["a*exp(-x/t) + c", "exponential", "a*sin(x/t + p) + c", "a + b*x + c*x^2 + d*x^3"]
)
def test_years_and_unix_times_fit_as_well_as_small_numbers(equation, first, unit):
    y = 3 * np.exp(-X / 1.5) + 1 + noise(0.02) if "exp" in equation else np.sin(X) + noise(0.02)
    model, data = Equation(equation), Dataset(first + unit * X, y)
    fit = model.fit(data)
    assert_allclose(fit.predict(data.x), model.fit(Dataset(X, y)).predict(X), atol=2e-3)
    assert_allclose(model.follow(data, fit).predict(data.x), fit.predict(data.x), atol=2e-3)
    assert not fit.doubts


def test_x_is_counted_from_elsewhere_only_where_that_is_needed_and_changes_nothing():
    def fit(equation, y):
        return Equation(equation).fit(Dataset(2000 + X, y))

    assert fit("a*exp(-x/t)", np.exp(-X / 2)).notes[0].startswith("x is counted from 2000")
    assert values(fit("a*exp(-x/t)", np.exp(-X / 20)))["a"] == pytest.approx(np.exp(100))
    assert fit("a*x^2", X**2).model.origin is None


def test_many_points_agree_with_scipy():
    x = np.random.default_rng(0).uniform(0, 10, 400_000)
    y, weights = 3 * np.exp(-x / 2) + 1 + noise(0.3, len(x), 1), 1 + x
    expected, covariance = curve_fit(
        lambda x, a, t, c: a * np.exp(-x / t) + c, x, y, [3, 2, 1], weights**-0.5, ftol=1e-14
    )
    fit = Equation("a*exp(-x/t) + c", noise="plain").fit(Dataset(x, y, weights))
    assert_allclose(fit.theta, expected, rtol=1e-6)
    assert_allclose([each.se for each in fit.parameters.values()], np.sqrt(np.diag(covariance)), rtol=1e-4)


def test_following_a_drag_or_a_scrub_reaches_the_full_fit():
    y = 3 * np.exp(-X / 2) + 1 + noise(0.05)
    before = Equation("a*exp(-x/t) + c").fit(Dataset(X, y))
    y[10] += 1
    for model in (Equation("a*exp(-x/t) + c"), Equation("a*exp(-x/t) + c", fix={"c": 0.8}), Equation("sine")):
        assert_allclose(model.follow(Dataset(X, y), before).theta, model.fit(Dataset(X, y)).theta, rtol=1e-4)


@pytest.mark.parametrize("wild", [[0], [0, 30, 79], [40]])
@pytest.mark.parametrize("size", [5, 9.9e37])
def test_robust_is_not_captured_by_a_spike(wild, size):
    y = np.exp(-((X - 6) ** 2) / 2) + 0.3 + noise(0.02)
    y[wild] += size
    fit = Equation("a*exp(-((x - m)/s)^2/2) + c", robust=True).fit(Dataset(X, y))
    assert_allclose(fit.theta, [1, 6, 1, 0.3], rtol=0.04)
    assert fit.parameters["m"].se < 0.02


def test_a_draft_on_large_data_is_close_to_the_full_fit():
    random = np.random.default_rng(0)
    x = random.uniform(0, 8, 100_000)
    data = Dataset(x, 3 * np.exp(-x / 2) + 1 + random.normal(0, 0.3, len(x)))
    model = Equation("a*exp(-x/t) + c", fix={"t": 1})
    before = model.fit(data)
    dragged = data.holding(*data.blocks, *Dataset([4.0], [2000.0]).blocks)
    draft, full = model.follow(dragged, before), model.fit(dragged)
    assert_allclose(draft.theta - before.theta, full.theta - before.theta, rtol=0.1)
    assert draft.statistics.rmse == pytest.approx(full.statistics.rmse, rel=0.01)
    scrubbed = Equation("a*exp(-x/t) + c", fix={"t": 2})
    assert_allclose(scrubbed.follow(data, before).theta, scrubbed.fit(data).theta, rtol=0.02)


def test_errors_in_x_that_overflow_on_the_curve_are_refused():
    with pytest.raises(FitError, match="too steep"):
        Equation("a*x").fit(Dataset(X * 1e-90, X * 1e90 + noise(1e88), sd_x=1e10))
