from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.interpolate import make_lsq_spline

from regapp import Dataset, FitError, Fourier, Gaussians, Sigmoids, Spline, Terms
from tests.reference import noisy_wave

X = np.linspace(1, 11, 60)
Y = np.sin(X) + np.random.default_rng(0).normal(0, 0.1, 60)
CENTRES = np.linspace(1, 11, 5)[:, None]


@pytest.mark.parametrize(
    ("model", "features"),
    [
        (Gaussians(5), np.exp(-((X - CENTRES) ** 2) / (2 * 2.5**2))),
        (Sigmoids(5), 1 / (1 + np.exp(-(X - CENTRES) / 1.25))),
        (Fourier(2, period=0.7), [wave(2 * np.pi * k * X / 0.7) for k in (1, 2) for wave in (np.sin, np.cos)]),
        (Terms("x, ln(x), sin(2*pi*x/12), -x^2"), [X, np.log(X), np.sin(2 * np.pi * X / 12), -(X**2)]),
    ],
)
def test_agrees_with_statsmodels(model, features):
    fit = replace(model, noise="plain").fit(Dataset(X, Y))
    expected = sm.OLS(Y, sm.add_constant(np.transpose(features))).fit()
    assert_allclose(fit.coefficients, expected.params, rtol=1e-8)
    assert_allclose(fit.standard_errors, expected.bse, rtol=1e-8)
    assert fit.statistics.press == pytest.approx(expected.get_influence().ess_press)


def test_splines_agree_with_scipy():
    expected = make_lsq_spline(X, Y, np.pad(np.linspace(1, 11, 7), 3, mode="edge"))
    assert_allclose(Spline(8).fit(Dataset(X, Y)).predict(X), expected(X), atol=1e-10)


@pytest.mark.parametrize("basis", [Gaussians, Sigmoids, Fourier, Spline])
def test_auto_size_reaches_the_noise(basis):
    assert basis().fit(Dataset(*noisy_wave("even", 500))).statistics.loo_rmse < 0.31


def test_terms_use_column_names():
    x = np.random.default_rng(0).uniform(1, 2, (20, 2))
    data = Dataset(x, 3 * x[:, 0] * x[:, 1], names=["Floor area, m²", "rooms"])
    for terms in ("`Floor area, m²`*Rooms", "x1*x2", "Floor_area_m2 * rooms"):
        assert_allclose(Terms(terms, intercept=False).fit(data).coefficients, [3])


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("x, log(x - 2)", r"log\(x - 2\) is undefined or too large on 6 rows, such as where x = 1"),
        ("x, x^2, 3*x + 1", r"“3\*x \+ 1” repeats"),
        ("x, 5", "“5” repeats"),
        ("9^9^9^9", "undefined or too large"),
        ("z", "“z” is unknown"),
        ("2x", "mistyped"),
        ("x # 2", "mistyped"),
        ("__import__('os').getcwd()", "not arithmetic"),
        ("open(x)", "not one of the functions"),
        ("x.real", "not arithmetic"),
        ("[x for x in x]", "not arithmetic"),
        ("-" * 500 + "x", "nested deeper|mistyped"),
        ("x" + "+x" * 2000, "longer than the limit"),
        ("", "at least one term"),
    ],
)
def test_bad_terms_are_named(terms, message):
    with pytest.raises(FitError, match=message):
        Terms(terms).fit(Dataset(X, Y))


TOKENS = st.sampled_from([*"x()+-*/^,.`'[]:= 019e\n\0²", "log(", "sin(", "pi", "1e308", "lambda", "x1", "if"])


@settings(max_examples=500)
@given(st.lists(TOKENS, max_size=12).map("".join) | st.text(max_size=12))
def test_any_text_gives_a_fit_or_a_message(terms):
    try:
        fit = Terms(terms).fit(Dataset(X, Y))
    except FitError as error:
        assert str(error)
    else:
        assert np.isfinite(fit.predict(X)).all()
