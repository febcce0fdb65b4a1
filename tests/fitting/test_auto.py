"""Auto's choices, by quick versions of the simulations in docs/auto.md."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

from regapp import Dataset, Fourier, Gaussians, LocalRegression, Polynomial, Spline
from tests.fitting import auto_simulation as simulation
from tests.fitting.auto_simulation import MODELS, log, stray
from tests.reference import noisy_wave

FOLLOW_DILUTIONS = ["Polynomial", "Splines", "Bumps", "Sigmoids", "LWR", "LOESS"]


@pytest.mark.parametrize("name", FOLLOW_DILUTIONS)
def test_every_dnase_run_gets_a_curve_near_its_points(shared_data, name):
    for _, run in pl.read_csv(shared_data / "lab" / "DNase.csv").group_by("Run"):
        x, y = run["conc"].to_numpy(), run["density"].to_numpy()
        assert stray(MODELS[name].fit(Dataset(x, y)), x, y) < 0.3


@pytest.mark.parametrize("name", FOLLOW_DILUTIONS)
@pytest.mark.parametrize("design", ["twofold dilutions", "near-replicates", "even levels"])
def test_the_curve_stays_near_replicates(name, design):
    assert simulation.worst_stray(MODELS[name], design, runs=3, seed=1) < 0.3


@pytest.mark.parametrize("name", ["Bumps", "LOESS"])
def test_a_robust_curve_stays_within_the_range_of_dnase(shared_data, name):
    for _, run in pl.read_csv(shared_data / "lab" / "DNase.csv").group_by("Run"):
        x, y = run["conc"].to_numpy(), run["density"].to_numpy()
        curve = replace(MODELS[name], robust=True).fit(Dataset(x, y)).predict(np.linspace(x.min(), x.max(), 200))
        assert np.abs(curve - np.clip(curve, y.min(), y.max())).max() < 0.3 * np.ptp(y)


@pytest.mark.parametrize("degree", [1, 2])
def test_lwr_does_not_swing_between_many_near_replicates(degree):
    random = np.random.default_rng(0)
    x = np.repeat(2.0 ** -np.arange(8), 20) * random.normal(1, 0.002, 160)
    y = x / (0.2 + x) + random.normal(0, 0.02, 160)
    assert stray(LocalRegression(degree=degree).fit(Dataset(x, y)), x, y) < 0.3


def test_the_scatter_of_replicates_helps_to_show_a_bend_among_few_levels(shared_data):
    table = pl.read_csv(shared_data / "lab" / "Puromycin.csv")
    assert Polynomial().fit(Dataset(table["conc"].to_numpy(), table["rate"].to_numpy())).model.degree == 2


def test_replicates_that_share_an_error_mostly_keep_a_line():
    random, x = np.random.default_rng(0), np.repeat(np.linspace(0, 1, 8), 3)
    ys = (x + random.normal(0, 0.02, 24) + np.repeat(random.normal(0, 0.06, 8), 3) for _ in range(40))
    assert np.mean([Polynomial().fit(Dataset(x, y)).model.degree == 1 for y in ys]) >= 0.75


def test_a_family_that_cannot_follow_the_points_says_so():
    x, y = simulation.assay("threefold dilutions", np.random.default_rng(0))
    assert "No size keeps the curve near the points" in Fourier().fit(Dataset(x, y)).notes[0]


@pytest.mark.parametrize("model", [Polynomial(), Spline(), LocalRegression()])
@pytest.mark.parametrize("jitter", [0, 1e-4])
def test_giving_each_row_twice_changes_nothing(model, jitter):
    random = np.random.default_rng(0)
    x = np.linspace(0, 6, 40)
    y = np.sin(x) + random.normal(0, 0.3, 40)
    twice = model.fit(Dataset(np.r_[x, x + jitter], np.r_[y, y + jitter]))
    assert_allclose(twice.predict(x), model.fit(Dataset(x, y)).predict(x), atol=0.02)


def test_the_score_of_replicates_is_the_error_with_each_level_left_out():
    x = np.repeat(np.arange(9.0), [2, 3, 1, 2, 4, 2, 2, 3, 2])
    y = np.sqrt(x) + np.random.default_rng(0).normal(0, 0.1, len(x))
    validation = Polynomial().validate(Dataset(x, y))
    for degree in range(5):
        misses = [y[x == at] - np.polyval(np.polyfit(x[x != at], y[x != at], degree), at) for at in range(9)]
        assert validation.score[degree] == pytest.approx(np.sqrt(np.mean(np.concatenate(misses) ** 2)))


def test_three_levels_with_a_clear_bend_get_a_parabola():
    x = np.repeat([0.0, 1, 2], 5)
    noise = np.random.default_rng(0).normal(0, 0.02, 15)
    assert Polynomial().fit(Dataset(x, x - 0.25 * x**2 + noise)).model.degree == 2
    assert Polynomial().fit(Dataset(x, x + noise)).model.degree == 1


def test_replicates_in_two_inputs_do_not_vouch_for_each_other():
    random = np.random.default_rng(0)
    x = np.repeat(random.uniform(0, 1, (25, 2)), 2, axis=0)
    y = x @ [3, 2] + np.repeat(random.normal(0, 0.2, 25), 2) + random.normal(0, 0.001, 50)
    assert Polynomial().fit(Dataset(x, y)).model.degree == 1


@pytest.mark.parametrize("degree", [1, 2])
def test_a_higher_degree_must_win_by_more_than_chance(degree):
    assert np.mean(simulation.chosen_degrees(degree, 47, runs=40, seed=1) == degree) >= 0.9


@pytest.mark.parametrize(
    ("name", "shape", "rho", "white"),
    [
        ("LWR", "sine", 0.85, 0), ("LWR", "sine", 0.85, 1), ("LWR", "daily cycle", 0.85, 1),
        ("LWR", "fast signal", 0.85, 0), ("LWR", "peak", 0.85, 1), ("LOESS", "sine", 0.85, 1),
        ("LWR", "line", 0.85, 1), ("Polynomial", "sine", 0.9, 0), ("Splines", "sine", 0.85, 1),
    ],
)  # fmt: skip
def test_correlated_noise_is_not_followed_and_signal_is(name, shape, rho, white):
    assert simulation.error_ratio(MODELS[name], shape, 600, rho, white, runs=2, seed=1) < 1.5


def test_a_log_whose_noise_grows_is_smoothed():
    x, truth, y = log("sine", 3000, 0.85, 0, np.random.default_rng(0))
    y = truth + (y - truth) * np.linspace(0.3, 3, 3000)
    assert np.std(LocalRegression().fit(Dataset(x, y)).predict(x) - truth) < 0.5 * np.std(y - truth)


def test_plain_noise_goes_by_leave_one_out_and_auto_says_when_it_does_not():
    x, _, y = log("sine", 600, 0.85, 0, np.random.default_rng(0))
    plain, auto = (LocalRegression(noise=noise).validate(Dataset(x, y)) for noise in ("plain", "auto"))
    assert plain.score is None and not plain.notes
    assert plain.loo_rmse[plain.values == plain.best] <= 1.002 * np.nanmin(plain.loo_rmse)
    assert auto.best > 10 * plain.best and "correlated" in auto.notes[0]
    backward = LocalRegression().validate(Dataset(1e-9 * x[::-1], 1e12 + 1e6 * y[::-1]))
    assert backward.best == pytest.approx(1e-9 * auto.best, rel=0.05)


@pytest.mark.parametrize("shape", ["sine", "peak", "daily cycle", "steps"])
def test_with_independent_noise_tau_stays_at_the_minimum(shape):
    assert simulation.share_at_minimum(shape, 500, runs=4, seed=1) == 1


@pytest.mark.parametrize("name", ["Polynomial", "Splines", "LWR"])
@pytest.mark.parametrize(("shape", "n"), [("line", 12), ("sine", 30)])
def test_robust_auto_ignores_a_wild_end(name, shape, n):
    assert simulation.share_following(MODELS[name], shape, n, runs=10, seed=1) <= 0.1


@pytest.mark.parametrize("name", FOLLOW_DILUTIONS)
def test_the_line_with_a_wild_last_point(shared_data, name):
    x, y = np.loadtxt(shared_data / "lab" / "robust_end_outlier.csv", delimiter=",", skiprows=1).T
    assert replace(MODELS[name], robust=True).fit(Dataset(x, y)).predict(12) == pytest.approx(25, abs=1.5)


def test_a_steep_start_is_not_taken_for_a_wild_end():
    x = np.arange(15.0)
    y = 100 * np.exp(-x) + np.random.default_rng(0).normal(0, 0.1, 15)
    assert Spline(10, robust=True).fit(Dataset(x, y)).predict(0) == pytest.approx(100, abs=1)


def test_the_largest_size_is_tried_and_named():
    x = np.linspace(0, 1, 1500)
    fit = Gaussians().fit(Dataset(x, np.sin(2 * np.pi * 26 * x) + np.random.default_rng(0).normal(0, 0.1, 1500)))
    assert fit.model.size == 60 and "limit, size 60" in fit.notes[0]


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("robust", [False, True])
def test_auto_equals_the_fit_at_its_choice(name, robust):
    x, _, y = log("sine", 120, 0.85, 0, np.random.default_rng(0))
    model, data = replace(MODELS[name], robust=robust), Dataset(x, y)
    assert_allclose(model.fit(data).predict(x), model.with_tuning(model.validate(data).best).fit(data).predict(x))


@pytest.mark.parametrize("model", [Polynomial(), Spline(), Gaussians(ridge=1.0), LocalRegression()])
@pytest.mark.parametrize("kind", ["even", "gappy", "unix"])
def test_errors_from_bins_agree_with_the_fits(model, kind):
    x, y = noisy_wave(kind, 25_000)
    data = Dataset(x, y, np.random.default_rng(0).uniform(0.5, 2, len(x)))
    validation = model.validate(data)
    place = int(np.flatnonzero(validation.values == validation.best)[0])
    for index in (0, place // 2, place):
        figures = model.with_tuning(validation.values[index]).fit(data).statistics
        assert_allclose([validation.rmse[index], validation.loo_rmse[index]], [figures.rmse, figures.loo_rmse], 2e-3)


def test_large_data_keep_an_exact_cubic_and_a_short_period():
    x = np.random.default_rng(0).uniform(0, 5000, 30_000)
    assert Polynomial().fit(Dataset(x, (x - 2000) ** 3)).model.degree == 3
    y = np.sin(2 * np.pi * x) + np.cos(6 * np.pi * x) + np.random.default_rng(1).normal(0, 1, len(x))
    assert Fourier(period=1.0).fit(Dataset(x, y)).model.size == 3


def test_a_bend_within_the_error_bars_leaves_a_line():
    x = np.linspace(0, 1, 8)
    y = 3 * x + 0.2 * x**2 + np.random.default_rng(0).normal(0, 0.002, 8)
    assert Polynomial("auto").fit(Dataset(x, y)).model.degree == 2
    assert Polynomial("auto").fit(Dataset(x, y, sd=0.1)).model.degree == 1


def test_no_hump_is_invented_between_the_last_two_levels(shared_data):
    time, level = np.loadtxt(shared_data / "lab" / "Indometh.csv", delimiter=",", skiprows=1, usecols=(1, 2)).T
    fit = Polynomial("auto").fit(Dataset(time, level))
    assert fit.predict(np.linspace(6, 8, 50)).max() - fit.predict([6, 8]).max() < 0.1 * np.ptp(level)
