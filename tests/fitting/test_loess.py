import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from regapp import Dataset, FitError
from regapp.data.block import PointBlock, Points
from regapp.fitting.loess import Loess
from regapp.formulas.pieces import pieces_of
from tests.reference import SPREADS, loess_weights, noisy_wave

X = [0.3, 0.9, 1.1, 2, 2, 2.7, 3.9, 4.4, 5.8, 6, 7.5, 8.1, 9.6, 12]
Y = [1.2, 2.9, 2.4, 4.8, 4.1, 4.4, 2.6, 1.9, -0.7, -1.3, 0.4, 1.8, 5.2, 3.3]
# From R's loess(y ~ x, weights = rep(c(1, 2.5), 7), surface = "direct"): the values at −2, 2, 5 and 14, and trace.hat.
FROM_R = [
    (0.5, 1, [-2.003966699326, 4.124176724937, 0.6949071667012, 4.712474641471], 4.893905760157),
    (0.75, 2, [-10.20597606979, 4.39406361709, 0.4240469593902, 4.297740577335], 5.488745644077),
    (3, 2, [6.742371381615, 2.885554035517, 1.42683045831, 5.869571855845], 3.089284701003),
]


def formula(x, y, grid, span, degree=2, weights=None):
    return np.array([loess_weights(x, at, span, degree, weights) @ y for at in grid])


@pytest.mark.parametrize(("span", "degree", "values", "trace"), FROM_R)
def test_matches_r(span, degree, values, trace):
    weights, grid = np.tile([1, 2.5], 7), [-2, 2, 5, 14]
    fit = Loess(span, degree).fit(Dataset(X, Y, weights))
    assert_allclose(fit.predict(grid), values, rtol=1e-10)
    assert_allclose(formula(np.array(X), Y, grid, span, degree, weights), values, rtol=1e-10)
    assert fit.statistics.effective_df == pytest.approx(trace, rel=1e-10)


@pytest.mark.parametrize("n", [300, 20_000])
@pytest.mark.parametrize("kind", [*SPREADS, "gappy", "unix"])
def test_matches_the_formula(kind, n):
    x, y = noisy_wave(kind, n)
    weights = np.random.default_rng(3).uniform(0.2, 3, n)
    data, grid = Dataset(x, y, weights), np.r_[np.linspace(x.min() - 1, x.max() + 1, 9), x[:3]]
    for span, degree in ((0.1, 1), (0.29, 2), (1, 2), (2.5, 1)):
        shares = np.array([loess_weights(x, at, span, degree, weights) for at in grid])
        value, variance = Loess(span, degree, noise="plain").fit(data).values_and_variance([grid])
        assert_allclose(value, shares @ y, rtol=1e-8, atol=1e-8)
        assert_allclose(variance, shares**2 @ (1 / weights), rtol=1e-7)


@pytest.mark.parametrize("kind", ["even", "clustered", "heavy", "unix"])
def test_predicting_at_many_points_equals_predicting_at_few(kind):
    x, y = noisy_wave(kind, 60_000)
    fit = Loess(0.4).fit(Dataset(x, y))
    assert_allclose(fit.predict(x)[:1500], fit.predict(x[:1500]), rtol=0, atol=2e-8)


def test_edited_data_gives_the_curve_of_the_points_that_are_left():
    x, y = noisy_wave("even", 30_000)
    x[:300] = x[:300].round()
    removed = np.unique(np.r_[0:400:3, x.argmin(), x.argmax()])
    added_x, added_y = np.array([3.0, -1, 3, 5.5, 14]), np.array([4.0, 0, -2, 1, 1])
    edited = Dataset.of(Dataset(x, y).blocks[0].without(removed), PointBlock(Points((added_x,), added_y)))
    x, y, grid = np.r_[np.delete(x, removed), added_x], np.r_[np.delete(y, removed), added_y], np.arange(-2, 16, 0.97)
    for span in (0.01, 0.5, 1):
        assert_allclose(Loess(span).fit(edited).predict(grid), formula(x, y, grid, span), rtol=1e-8, atol=1e-8)


@settings(max_examples=100)
@given(
    st.lists(st.tuples(st.integers(0, 8), st.integers(-9, 9)), min_size=3, max_size=30),
    st.floats(0.001, 1.5),
    st.integers(1, 2),
)
def test_on_ties_it_is_defined_and_reproduces_a_polynomial(points, span, degree):
    x, y = np.array(points, float).T / 10
    model, grid = Loess(span, degree), np.arange(-4, 21) / 20
    if len(set(x)) <= degree:
        with pytest.raises(FitError, match="distinct x values"):
            model.fit(Dataset(x, y))
        return
    assert_allclose(model.fit(Dataset(x, y)).predict(grid), model.fit(Dataset(x[::-1], y[::-1])).predict(grid), 0, 1e-8)
    assert_allclose(model.fit(Dataset(x, 2 - x**degree)).predict(grid), 2 - grid**degree, atol=1e-8)


@pytest.mark.parametrize("degree", [1, 2])
def test_a_span_within_one_group_of_replicates_joins_their_means_without_a_jump(degree):
    x, y = np.repeat([0, 1, 2, 3, 5, 8, 13.0], 10), np.random.default_rng(0).normal(size=70)
    fit = Loess(0.1, degree).fit(Dataset(x, y))
    assert_allclose(fit.predict(x[::10]), y.reshape(7, 10).mean(axis=1), atol=1e-9)
    assert np.abs(np.diff(fit.predict(np.linspace(0, 13, 5001)))).max() < 0.02


@pytest.mark.parametrize("kind", ["even", "tied", "stray"])
def test_leave_one_out_keeps_each_window_and_drops_its_own_point(kind):
    x, y = noisy_wave(kind, 120)
    if kind == "stray":
        x[-1] = 300
    misses = [y[i] - loess_weights(x, x[i], 0.3, 1, np.arange(120) != i) @ y for i in range(120)]
    assert Loess(0.3, 1).fit(Dataset(x, y)).statistics.press == pytest.approx(np.sum(np.square(misses)), rel=1e-7)


def test_the_lens_shows_the_local_parabola():
    x, y = noisy_wave("even", 3000)
    lens = Loess(0.2).fit(Dataset(x, y)).lens(3.0)
    weights = lens.weights(x)
    assert np.count_nonzero(weights) == 599
    assert_allclose(lens.theta, np.polyfit(x - 3, y, 2, w=np.sqrt(weights))[::-1], rtol=1e-7)
    assert lens.points == pytest.approx(weights.sum() ** 2 / np.sum(weights**2))


def test_robust_fit_ignores_outliers():
    x, y = noisy_wave("even", 400)
    y[::20] += 30
    fit = Loess(robust=True).fit(Dataset(x, y))
    assert np.abs(fit.predict(x) - np.sin(x)).max() < 0.3
    assert fit.robustness.weights(y - fit.predict(x))[::20].max() == 0


@pytest.mark.parametrize(("kind", "n", "span"), [("even", 12, 0.35), ("even", 300, 0.3), ("tied", 300, 0.02)])
def test_cubic_pieces_follow_the_kinks(kind, n, span):
    x, y = noisy_wave(kind, n)
    fit, grid = Loess(span).fit(Dataset(x, y)), np.random.default_rng(0).uniform(x.min(), x.max(), 20_000)
    assert_allclose(pieces_of(fit, 17)[0].values(grid), fit.predict(grid), rtol=0, atol=1e-6 * np.ptp(y))


def test_several_inputs_are_refused():
    with pytest.raises(FitError, match="one input"):
        Loess(0.5).fit(Dataset(np.eye(2), [1, 2]))


@pytest.mark.parametrize("n", [40, 400, 8000])
@pytest.mark.parametrize("kind", SPREADS)
def test_auto_is_as_good_as_a_fine_grid(kind, n):
    data = Dataset(*noisy_wave(kind, n, seed=3))
    grid = [Loess(span).fit(data).statistics.loo_rmse for span in np.geomspace(max(8 / n, 0.005), 2, 12)]
    fit = Loess().fit(data)
    assert fit.statistics.loo_rmse <= 1.02 * min(grid)
    shown = fit.validation.loo_rmse[fit.validation.values == fit.model.span]
    assert shown == pytest.approx(fit.statistics.loo_rmse, rel=1e-4)


@pytest.mark.parametrize(("kind", "n", "span"), [("even", 200, 0.4), ("even", 50_000, 0.2), ("tied", 600, 0.01)])
def test_slopes_and_areas_have_intervals(kind, n, span):
    x, y = noisy_wave(kind, n)
    fit, grid = Loess(span).fit(Dataset(x, y)), np.arange(1, 9.1, 0.25)
    slope, low, high = fit.slope_band(grid)
    assert np.mean((low < np.cos(grid)) & (np.cos(grid) < high)) > 0.8
    assert ((low < slope) & (slope < high)).all()
    area = fit.area(1, 9)
    assert area.low < np.cos(1) - np.cos(9) < area.high
