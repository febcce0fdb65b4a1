import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from regapp import Dataset, FitError, LocalRegression, Loess
from regapp.fitting.local.tree import has_tree
from tests.reference import SPREADS, exact_lwr, lwr_weights, noisy_wave, plain_lwr


@pytest.mark.parametrize("n", [12, 300, 20_000])
@pytest.mark.parametrize("kind", [*SPREADS, "gappy", "stray", "unix"])
def test_matches_the_formula_at_any_tau(kind, n):
    x, y = noisy_wave(kind, n)
    data = Dataset(x, y)
    low, high = np.quantile(x, [0, 0.9])
    grid = np.concatenate([np.linspace(low - 2, high + 4, 1500), x[:5], np.linspace(x.min(), x.max(), 5)])
    checked = np.r_[0:1500:97, 1500:1510]
    for tau in (1e-7, 2e-3, 0.02, 0.2, 3, 1e4, 1e9, 1e14):
        expected = np.array([plain_lwr(x, y, at, tau) for at in grid[checked]])
        error = np.abs(LocalRegression(tau).fit(data).predict(grid)[checked] - expected)
        assert (error <= 1e-9 * np.maximum(np.ptp(y), np.abs(expected))).all(), tau


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.integers(0, 60), st.integers(-9, 9)), min_size=3, max_size=14),
    st.floats(-20, 80),
    st.sampled_from([1.0, 3.0, 20.0, 1e6]),
    st.integers(0, 2),
)
def test_every_local_degree_matches_exact_arithmetic(points, at, tau, degree):
    x, y = np.array(points, float).T
    if len(set(x)) <= degree:
        with pytest.raises(FitError, match="distinct x values"):
            LocalRegression(tau, degree).fit(Dataset(x, y))
        return
    expected = exact_lwr(x, y, at, tau, degree, digits=3000)
    assert LocalRegression(tau, degree).fit(Dataset(x, y)).predict(at) == pytest.approx(expected, 1e-8, 1e-8)


@pytest.mark.parametrize("degree", [0, 2])
@pytest.mark.parametrize("kind", ["clustered", "heavy", "stray"])
def test_other_degrees_on_summarised_data(kind, degree):
    x, y = noisy_wave(kind, 700)
    for tau in (0.3, 2, 1e9):
        grid = np.linspace(-1, 12, 5)
        expected = [exact_lwr(x, y, at, tau, degree, digits=200) for at in grid]
        assert_allclose(LocalRegression(tau, degree).fit(Dataset(x, y)).predict(grid), expected, 1e-8, 1e-8)


def test_a_tiny_tau_joins_the_two_nearest_points():
    fit = LocalRegression(1e-300).fit(Dataset([0, 1, 3, 3], [0, 1, 4, 6]))
    assert_allclose(fit.predict([-1, 0.25, 2.5, 3, 10]), [-1, 0.25, 4, 5, 19])


@pytest.mark.parametrize("degree", [0, 1, 2])
@pytest.mark.parametrize("kind", ["even", "tied"])
def test_statistics_match_brute_force(kind, degree):
    x, y = noisy_wave(kind, 150)
    weights = np.random.default_rng(5).uniform(0.5, 2, 150)
    fit = LocalRegression(0.4, degree).fit(Dataset(x, y, weights))
    smoother = np.array([lwr_weights(x, at, 0.4, degree, weights) for at in x])
    misses = [
        y[i] - lwr_weights(np.delete(x, i), x[i], 0.4, degree, np.delete(weights, i)) @ np.delete(y, i)
        for i in range(150)
    ]
    assert fit.statistics.press == pytest.approx(weights @ np.square(misses), rel=1e-8)
    assert fit.statistics.cost == pytest.approx(weights @ (y - smoother @ y) ** 2 / 2, rel=1e-8)
    assert fit.statistics.effective_df == pytest.approx(np.trace(smoother), rel=1e-8)
    assert_allclose(fit.values_and_variance([x])[1], smoother**2 @ (1 / weights), rtol=1e-7)


@pytest.mark.parametrize("tau", [1e-4, 0.05])
def test_leave_one_out_of_isolated_points(tau):
    x, y = noisy_wave("heavy", 200)
    misses = [y[i] - plain_lwr(np.delete(x, i), np.delete(y, i), x[i], tau) for i in range(200)]
    assert LocalRegression(tau).fit(Dataset(x, y)).statistics.press == pytest.approx(np.sum(np.square(misses)), 1e-7)


def test_predicting_at_many_points_equals_predicting_at_few():
    x, y = noisy_wave("gappy", 100_000)
    fit = LocalRegression(0.05).fit(Dataset(x, y))
    value, variance = fit.values_and_variance([x])
    assert_allclose(value[:20], [plain_lwr(x, y, at, 0.05) for at in x[:20]], atol=1e-9)
    assert_allclose(variance[:20], [np.sum(lwr_weights(x, at, 0.05) ** 2) for at in x[:20]], rtol=1e-7)


@pytest.mark.parametrize("n", [15, 400, 20_000])
@pytest.mark.parametrize("kind", [*SPREADS, "stray"])
def test_auto_is_as_good_as_a_fine_grid(kind, n):
    data = Dataset(*noisy_wave(kind, n, seed=3))
    grid = [LocalRegression(tau).fit(data).statistics.loo_rmse for tau in np.geomspace(0.01, 50, 50)]
    assert LocalRegression().fit(data).statistics.loo_rmse <= 1.01 * min(grid)


@pytest.mark.parametrize("model", [LocalRegression(), LocalRegression(degree=2), Loess()], ids=str)
def test_on_uneven_x_the_search_goes_on_to_a_fine_cycle(model):
    random = np.random.default_rng(4)
    x = random.normal(5, 1.5, 6000)
    truth = np.sin(x) + 0.3 * np.sin(60 * x)
    fit = model.fit(Dataset(x, truth + random.normal(0, 0.1, len(x))))
    inner = np.abs(x - 5) < 2
    assert np.std((fit.predict(x) - truth)[inner]) < 0.05


def test_auto_finds_a_fine_cycle_under_a_broad_one():
    x = np.arange(150_000.0)
    y = np.sin(x / 20_000) + 0.5 * np.sin(x / 8) + np.random.default_rng(0).normal(0, 0.1, len(x))
    data = Dataset(x, y)
    grid = [LocalRegression(tau).fit(data).statistics.loo_rmse for tau in (1.5, 2, 2.5, 3, 4)]
    assert LocalRegression().fit(data).statistics.loo_rmse <= 1.01 * min(grid)


@pytest.mark.parametrize("n", [20, 5000])
def test_auto_keeps_a_noise_free_line_simple(n):
    x = np.linspace(0, 1, n)
    assert LocalRegression().fit(Dataset(x, 3 * x + 1)).model.tau >= 1


def test_bands_cover_as_often_as_they_claim():
    random, x, at = np.random.default_rng(0), np.linspace(0, 10, 120), np.array([2.0, 5.0, 8.0])
    curve = points = 0
    for _ in range(400):
        band = LocalRegression(0.5, noise="plain").fit(Dataset(x, np.sin(x / 3) + random.normal(0, 0.3, 120))).band(at)
        truth = np.sin(at / 3)
        new = truth + random.normal(0, 0.3, 3)
        curve += np.sum((band.ci_low < truth) & (truth < band.ci_high))
        points += np.sum((band.pi_low < new) & (new < band.pi_high))
    assert 0.93 < curve / 1200 < 0.97
    assert 0.93 < points / 1200 < 0.97


def test_robust_fit_ignores_outliers():
    x, y = noisy_wave("even", 400)
    y[::20] += 30
    fit = LocalRegression(robust=True).fit(Dataset(x, y))
    assert np.abs(fit.predict(x) - np.sin(x)).max() < 0.3
    assert fit.robustness.weights(y - fit.predict(x))[::20].max() == 0


@pytest.mark.parametrize("degree", [0, 1, 2])
@pytest.mark.parametrize("tau", [0.12, 0.8])
def test_several_inputs_use_standardised_distance(tau, degree):
    random = np.random.default_rng(0)
    x = random.uniform(0, 1, (120, 2)) * [1000, 0.01]
    y = np.sin(x[:, 0] / 300) + 100 * x[:, 1] + random.normal(0, 0.1, 120)
    z = (x - x.mean(axis=0)) / x.std(axis=0)

    def formula(at, rows):
        a, b = (z[rows] - at).T
        root = np.exp(-(a * a + b * b) / (4 * tau**2))
        design = np.array([a**0, a, b, a * a, a * b, b * b][: (1, 3, 6)[degree]]).T
        return np.linalg.lstsq(design * root[:, None], y[rows] * root)[0][0]

    fit, every = LocalRegression(tau, degree).fit(Dataset(x, y)), np.arange(120)
    assert_allclose(fit.predict(x), [formula(at, every) for at in z], atol=1e-7)
    misses = [y[i] - formula(z[i], every != i) for i in every]
    assert fit.statistics.press == pytest.approx(np.sum(np.square(misses)), rel=1e-5)


def test_the_lens_shows_the_local_line():
    x, y = noisy_wave("even", 3000)
    lens = LocalRegression(0.5).fit(Dataset(x, y)).lens(3.0)
    weights = np.exp(-((x - 3) ** 2) / 0.5)
    assert_allclose(lens.theta, np.polyfit(x - 3, y, 1, w=np.sqrt(weights))[::-1], rtol=1e-8)
    assert lens.points == pytest.approx(weights.sum() ** 2 / np.sum(weights**2))


def test_few_points_get_the_degrees_of_freedom_that_match_their_sum_of_squares():
    x, y = noisy_wave("even", 12)
    weights = np.linspace(1, 3, 12)
    shares = np.array([lwr_weights(x, at, 0.7, weights=weights) for at in x])
    leftover = np.sqrt(weights)[:, None] * (np.eye(12) - shares) / np.sqrt(weights)
    spectrum = np.linalg.svd(leftover, compute_uv=False) ** 2
    noise = LocalRegression(0.7).fit(Dataset(x, y, weights)).noise
    assert noise.freedom == pytest.approx(spectrum.sum() ** 2 / np.sum(spectrum**2))


@pytest.mark.parametrize(("stray", "seed"), [(2, 8), (10, 1), (1e9, 2)])
def test_auto_finds_the_narrow_dips_that_a_stray_x_makes(stray, seed):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 1, 300)
    y = np.sin(12 * x) + random.normal(0, 0.1, 300)
    data = Dataset(np.append(stray, x[1:]), y)
    least = min(LocalRegression(tau).fit(data).statistics.loo_rmse for tau in np.geomspace(0.004, 40, 100))
    assert LocalRegression().fit(data).statistics.loo_rmse <= 1.01 * least


def test_a_parabola_feels_a_point_just_beyond_the_reach_of_a_line():
    x, y = np.array([-0.56, 2.93, 3.0, 5.75, -7.67]), np.array([1.0, -1, 1, 0, 1])
    assert LocalRegression(1, 2).fit(Dataset(x, y)).predict(0) == pytest.approx(exact_lwr(x, y, 0, 1, 2), abs=2e-8)


@pytest.mark.parametrize("degree", [0, 1, 2])
def test_a_robust_curve_that_joins_the_dots_does_not_hang_on_rounding(degree):
    x, y = noisy_wave("even", 500)
    model = LocalRegression(0.002, degree, robust=True)
    assert_allclose(model.fit(Dataset(x, y)).predict(x), model.fit(Dataset(x, y + 7)).predict(x) - 7, atol=1e-6)


@pytest.mark.parametrize("kind", ["even", "tied", "gappy", "unix"])
def test_a_first_curve_of_large_data_needs_no_sort_and_is_as_exact(kind):
    x, y = noisy_wave(kind, 60_000)
    weights, grid = np.random.default_rng(2).uniform(0.5, 2, len(x)), np.linspace(x.min() - 0.5, x.max() + 0.5, 12)
    fit = LocalRegression(0.5).fit(Dataset(x, y, weights))
    value, variance = fit.values_and_variance([grid])
    # Only a query deep in a gap needs the sorted points.
    assert has_tree(fit.data.blocks[0], fit.smoother.centre) == (kind == "gappy")
    shares = np.array([lwr_weights(x, at, 0.5, 1, weights) for at in grid])
    assert_allclose(value, shares @ y, rtol=0, atol=1e-9)
    assert_allclose(variance, shares**2 @ (1 / weights), rtol=1e-7)


@pytest.mark.parametrize("kind", ["clustered", "heavy", "unix"])
def test_a_table_of_values_gives_way_where_it_does_not_hold(kind):
    x, y = noisy_wave(kind, 2000)
    fit, margin = LocalRegression(np.ptp(x) / 100).fit(Dataset(x, y)), np.ptp(x) / 20
    queries = np.r_[np.nan, np.inf, 1e99, np.random.default_rng(0).uniform(x.min() - margin, x.max() + margin, 80_000)]
    assert_allclose(fit.predict(queries)[:3000], fit.predict(queries[:3000]), rtol=1e-8, atol=1e-8)


def two_inputs(kind, n):
    random = np.random.default_rng(0)
    x = random.standard_t(3, (n, 2)) if kind == "heavy" else random.normal(size=(n, 2))
    if kind == "two levels":
        x[:, 1] = x[:, 1] > 0
    return x, np.sin(x[:, 0]) * np.cos(x[:, 1]) + random.normal(0, 0.3, n), random.uniform(0.5, 2, n)


@pytest.mark.parametrize(
    ("kind", "tau", "degree"),
    [("normal", 0.3, 0), ("normal", 0.3, 2), ("normal", 20, 2), ("heavy", 0.4, 1), ("two levels", 0.1, 1)],
)
def test_two_inputs_at_every_row_of_large_data(kind, tau, degree):
    x, y, weights = two_inputs(kind, 45_000)
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    fit = LocalRegression(tau, degree).fit(Dataset(x, y, weights))
    value, variance = fit.values_and_variance(list(x.T))
    # From the thick of the points to their fringe.
    for row in np.argsort(np.hypot(*z.T))[[0, 20_000, 44_000, 44_900]]:
        a, b = (z - z[row]).T
        root = np.exp(-(a * a + b * b) / (4 * tau**2)) * np.sqrt(weights)
        design = np.array([a**0, a, b, a * a, a * b, b * b][: (1, 3, 6)[degree]]).T
        shares = np.linalg.pinv(design * root[:, None])[0] * root
        assert value[row] == pytest.approx(shares @ y, abs=1e-8)
        assert variance[row] == pytest.approx(shares**2 @ (1 / weights), rel=1e-6)
        assert fit.predict(x[row]) == pytest.approx(shares @ y, abs=1e-8)


def test_two_inputs_far_from_large_data_do_not_depend_on_how_many_are_asked():
    x, y, _ = two_inputs("normal", 45_000)
    angles = np.linspace(0, 6, 60)
    fit, ring = LocalRegression(0.1).fit(Dataset(x, y)), 7 * np.column_stack([np.cos(angles), np.sin(angles)])
    assert_allclose(fit.predict(ring)[:8], fit.predict(ring[:8]), rtol=1e-7)


def test_too_many_values_in_three_inputs_are_refused():
    x = np.random.default_rng(0).normal(size=(120_000, 3))
    with pytest.raises(FitError, match="limited to about 80,000 values"):
        LocalRegression(0.5).fit(Dataset(x, x.sum(axis=1))).predict(x)
