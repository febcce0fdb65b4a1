"""Joint fits, against one dense least-squares problem and against R."""

import numpy as np
import polars
import pytest
from scipy import optimize, signal, stats

from regapp import Dataset, FitError, LocalRegression, Polynomial, Spline, Terms
from regapp.fitting.nonlinear import Equation, Peaks
from regapp.fitting.shared import fit_shared


def lines(seed=0, slopes=(2, 2.2, 1.9), n=15, origin=0.0):
    rng = np.random.default_rng(seed)
    xs = [rng.uniform(k, 10 + k, n + k) for k in range(len(slopes))]
    return [(x + origin, 3 * k + slopes[k] * x + rng.normal(size=len(x))) for k, x in enumerate(xs)]


def dense(series, degree, shared, weights):
    """Coefficients, their covariance over σ², the RSS and its degrees of freedom. Shared powers come first."""
    group = np.concatenate([np.full(len(x), k) for k, (x, _) in enumerate(series)])
    x, y = np.concatenate(series, axis=1)
    own = [x**power * (group == k) for k in range(len(series)) for power in range(degree + 1) if power not in shared]
    root = np.sqrt(np.concatenate(weights))
    design = np.column_stack([x**power for power in shared] + own) * root[:, None]
    theta, (rss,), *_ = np.linalg.lstsq(design, y * root)
    return theta, np.linalg.inv(design.T @ design), rss, len(x) - len(theta)


@pytest.mark.parametrize(
    ("degree", "asked", "powers"),
    [(1, ["slope"], [1]), (1, ["Intercept"], [0]), (2, ["x^2", "x"], [1, 2]), (1, ["x", "1"], [0, 1])],
)
def test_linear_models_agree_with_one_dense_problem(degree, asked, powers):
    series = lines()
    weights = [1 + x / 5 for x, _ in series]
    datasets = [Dataset(x, y, w) for (x, y), w in zip(series, weights, strict=True)]
    joint = fit_shared(Polynomial(degree, noise="plain"), datasets, asked)

    theta, covariance, rss, df = dense(series, degree, powers, weights)
    *_, separate_rss, separate_df = dense(series, degree, [], weights)
    errors = np.sqrt(np.diag(covariance) * rss / df)
    for fit in joint.fits:
        found = [fit.parameters[name] for name in joint.names]
        assert [each.value for each in found] == pytest.approx(theta[: len(powers)])
        assert [each.se for each in found] == pytest.approx(errors[: len(powers)])
    f = (rss - separate_rss) / (df - separate_df) / (separate_rss / separate_df)
    assert joint.comparison.df == (df - separate_df, separate_df)
    assert joint.comparison.f == pytest.approx(f)
    assert joint.comparison.p == pytest.approx(stats.f.sf(f, df - separate_df, separate_df))
    assert sum(2 * fit.statistics.cost for fit in joint.fits) == pytest.approx(rss)
    assert sum(fit.statistics.residual_df for fit in joint.fits) == pytest.approx(df)


def test_bands_come_from_the_joint_fit():
    series = lines()
    joint = fit_shared(Polynomial(1, noise="plain"), [Dataset(*each) for each in series], ["slope"])
    theta, covariance, rss, df = dense(series, 1, [1], [np.ones(len(x)) for x, _ in series])
    row = np.array([20.0, 0, 1, 0])
    band = joint.fits[1].band([20.0])
    assert band.y == pytest.approx(row @ theta)
    assert band.ci_high - band.y == pytest.approx(stats.t.ppf(0.975, df) * np.sqrt(row @ covariance @ row * rss / df))


def test_known_sd_gives_absolute_errors():
    series = lines()
    joint = fit_shared(Polynomial(1, noise="plain"), [Dataset(x, y, sd=3.0) for x, y in series], ["slope"])
    _, covariance, *_ = dense(series, 1, [1], [np.full(len(x), 1 / 9) for x, _ in series])
    assert joint.fits[0].parameters["x"].se == pytest.approx(np.sqrt(covariance[0, 0]))


def test_an_origin_far_away_costs_no_digits():
    near, far = ([Dataset(*each) for each in lines(origin=origin)] for origin in (0, 1.7e9))
    expected, found = (fit_shared(Polynomial(2), each, ["x²"]) for each in (near, far))
    assert found.comparison.f == pytest.approx(expected.comparison.f, rel=1e-5)
    assert found.fits[2].parameters["x²"].value == pytest.approx(expected.fits[2].parameters["x²"].value, rel=1e-5)


def test_a_series_too_small_to_fit_alone_borrows_the_slope():
    datasets = [Dataset(*each) for each in lines()] + [Dataset([1.0], [50.0])]
    joint = fit_shared(Polynomial(1), datasets, ["slope"])
    assert joint.fits[-1].predict([1.0]) == pytest.approx(50)
    assert joint.comparison.f == pytest.approx(fit_shared(Polynomial(1), datasets[:-1], ["slope"]).comparison.f)


def test_auto_takes_the_most_flexible_choice():
    x, noise = np.linspace(-3, 3, 40), np.random.default_rng(1).normal(0, 0.1, (2, 40))
    datasets = [Dataset(x, x + noise[0]), Dataset(x, x + x**3 + noise[1])]
    degree = max(Polynomial().fit(data).model.degree for data in datasets)
    assert degree >= 3
    assert [fit.model.degree for fit in fit_shared(Polynomial(), datasets, ["slope"]).fits] == [degree] * 2


def test_robust_ignores_outliers_and_keeps_the_tests_size():
    rejected, slopes = 0, []
    for seed in range(150):
        series = lines(seed, slopes=(2, 2), n=30)
        series[0][1][:2] += 40
        joint = fit_shared(Polynomial(1, robust=True), [Dataset(*each) for each in series], ["slope"])
        rejected += joint.comparison.differs
        slopes.append(joint.fits[0].parameters["x"])
    assert joint.fits[0].robustness.played_down >= 2
    assert joint.fits[0].n == 30
    assert 2 <= rejected <= 15
    assert np.mean([each.low < 2 < each.high for each in slopes]) > 0.9


def test_other_bases_share_by_their_own_names():
    datasets = [Dataset(x + 1, y, names=["dose"]) for x, y in lines()]
    assert fit_shared(Terms("dose, log(dose)"), datasets, ["log(dose)"]).names == ("log(dose)",)
    first, *others = fit_shared(Spline(3), datasets, ["spline 1", "spline 2", "spline 3"]).fits
    assert np.ptp(others[0].predict([3.0, 5, 9]) - first.predict([3.0, 5, 9])) < 1e-9


def test_the_sentence_says_which_way_it_went():
    same, different = ([Dataset(*each) for each in lines(slopes=slopes)] for slopes in ((2, 2), (2, 5)))
    assert fit_shared(Polynomial(1), same, ["x"]).comparison.sentence.startswith("x does not differ between the series")
    assert fit_shared(Polynomial(1), different, ["x"]).comparison.sentence.endswith("p < 0.0001.")
    pairs = [Dataset([0, 1], [0, 1]), Dataset([0, 1], [0, 2])]
    assert "too few points" in fit_shared(Polynomial(1), pairs, ["x"]).comparison.sentence


@pytest.mark.parametrize(
    ("model", "count", "shared", "message"),
    [
        (Polynomial(1), 2, ["Km"], "no parameter “Km” to share. Its parameters are intercept, x"),
        (LocalRegression(), 2, ["x"], "no parameters"),
        (Polynomial(1), 1, ["x"], "at least two series"),
        (Polynomial(1), 2, [], "at least one parameter"),
        (Polynomial(1, ridge=1.0), 2, ["x"], "ridge"),
    ],
)
def test_impossible_requests_are_refused(model, count, shared, message):
    with pytest.raises(FitError, match=message):
        fit_shared(model, [Dataset(*each) for each in lines()[:count]], shared)


def correlated(rng, x):
    return signal.lfilter([1], [1, -0.8], rng.normal(size=len(x) + 50))[50:]


@pytest.mark.parametrize(
    ("sizes", "noises"),
    [
        ((300, 300), (correlated, correlated)),
        ((40, 200), (lambda rng, x: rng.normal(0, 4, len(x)), lambda rng, x: rng.normal(0, 1, len(x)))),
        ((150, 150), (lambda rng, x: rng.normal(0, np.exp(x / 3)),) * 2),
    ],
    ids=["correlated", "unequal", "uneven"],
)
def test_the_test_and_the_interval_hold_under_real_noise(sizes, noises):
    rng, comparisons, covered = np.random.default_rng(5), [], 0
    for _ in range(100):
        xs = [np.linspace(0, 10, n) for n in sizes]
        datasets = [Dataset(x, k + 2 * x + noises[k](rng, x)) for k, x in enumerate(xs)]
        joint = fit_shared(Polynomial(1), datasets, ["slope"])
        slope = joint.fits[0].parameters["x"]
        assert joint.fits[1].parameters["x"].se == pytest.approx(slope.se)
        comparisons.append(joint.comparison)
        covered += slope.low < 2 < slope.high
    assert sum(each.differs for each in comparisons) <= 11
    assert 0.5 < np.mean([each.f for each in comparisons]) < 1.5
    assert covered >= 89


def decays(rates=(0.5, 0.55, 0.45), n=30, seed=0):
    rng, x = np.random.default_rng(seed), np.linspace(0, 10, n)
    return [(x, (3 + k) * np.exp(-rate * x) + k + rng.normal(0, 0.05, n)) for k, rate in enumerate(rates)]


def test_puromycin_with_one_km_agrees_with_r(shared_data):
    table = polars.read_csv(shared_data / "lab" / "Puromycin.csv")
    datasets = [Dataset(each["conc"], each["rate"]) for each in table.partition_by("state")]
    joint = fit_shared(Equation("michaelis-menten"), datasets, ["km"])
    # nls(rate ~ Vmax[state]*conc/(Km + conc)), and anova against Km[state]
    found = [joint.fits[0].parameters["Vmax"], joint.fits[1].parameters["Vmax"], joint.fits[1].parameters["Km"]]
    assert [each.value for each in found] == pytest.approx([208.6301, 166.6041, 0.05797183], rel=1e-5)
    assert [each.se for each in found] == pytest.approx([5.803993, 5.80743, 0.005910176], rel=1e-5)
    assert (joint.comparison.f, joint.comparison.p) == pytest.approx([1.718169, 0.2055523], rel=1e-5)
    assert joint.comparison.sentence == (
        "Km does not differ between the series by more than chance: F(1, 19) = 1.7, p = 0.21."
    )


@pytest.mark.parametrize(("count", "unit", "origin"), [(3, 1.0, 0.0), (3, 1e-15, 2000.0), (12, 1e8, 0.0)])
def test_an_equation_agrees_with_one_dense_problem(count, unit, origin):
    series = decays(np.linspace(0.45, 0.55, count))
    x, ys = series[0][0], np.array([y for _, y in series])

    def residuals(theta):
        return (theta[1 : count + 1, None] * np.exp(-theta[0] * x) + theta[count + 1 :, None] - ys).ravel()

    dense = optimize.least_squares(residuals, np.ones(2 * count + 1), jac="3-point", xtol=1e-14, ftol=1e-14)
    errors = np.sqrt(np.diag(np.linalg.inv(dense.jac.T @ dense.jac)) * 2 * dense.cost / (ys.size - len(dense.x)))
    joint = fit_shared(Equation("exponential"), [Dataset(x + origin, y * unit) for y in ys], ["half_life"])
    last = joint.fits[-1]
    assert (last.parameters["k"].value, last.parameters["k"].se) == pytest.approx((dense.x[0], errors[0]), rel=1e-5)
    assert last.parameters["c"].se / unit == pytest.approx(errors[-1], rel=1e-5)
    assert last.derived["half_life"].se == pytest.approx(np.log(2) * errors[0] / dense.x[0] ** 2, rel=1e-5)
    assert joint.comparison.df == (count - 1, ys.size - 3 * count)
    assert not last.notes


def test_fixed_values_and_bounds_hold():
    datasets = [Dataset(x, y - k) for k, (x, y) in enumerate(decays())]
    joint = fit_shared(Equation("exponential", fix={"c": 0}, bounds={"k": (0, 0.4)}), datasets, ["k", "c"])
    x, y = datasets[1].x, datasets[1].y
    assert joint.names == ("k",)
    assert joint.fits[1].parameters["k"].value == 0.4
    assert joint.fits[1].parameters["a"].value == pytest.approx(y @ np.exp(-0.4 * x) / np.exp(-0.8 * x).sum())
    assert joint.fits[1].parameters["c"].is_fixed
    assert "k sits on its bound" in joint.fits[1].notes[0]
    with pytest.raises(FitError, match="c is fixed"):
        fit_shared(Equation("exponential", fix={"c": 0}), datasets, ["c"])


def test_robust_equations_ignore_an_outlier():
    series = decays((0.5, 0.5))
    series[0][1][4] += 5
    rate = fit_shared(Equation("exponential", robust=True), [Dataset(*each) for each in series], ["k"]).fits[0]
    assert rate.parameters["k"].value == pytest.approx(0.5, abs=0.02)
    assert rate.parameters["k"].se < 0.015


def test_what_the_series_do_not_determine_is_said():
    joint = fit_shared(Equation("a*b*exp(-k*x) + c"), [Dataset(*each) for each in decays()], ["k"])
    assert "a and b are not determined" in joint.fits[0].notes[0]


def test_peaks_share_a_position():
    rng, x = np.random.default_rng(0), np.linspace(0, 10, 120)
    bump = np.exp(-((x - 4) ** 2))
    datasets = [Dataset(x, (k + 1) * bump + 0.1 * k * x + rng.normal(0, 0.02, 120)) for k in range(2)]
    first, second = fit_shared(Peaks(), datasets, ["position1"]).fits
    assert first.parameters["position1"] == second.parameters["position1"]
    assert first.parameters["position1"].value == pytest.approx(4, abs=0.01)


def test_many_series_all_keep_their_top_above_their_bottom():
    rng, x = np.random.default_rng(0), np.geomspace(0.01, 100, 100)
    curves = [rng.uniform(1, 3) / (1 + (10 ** rng.uniform(-1, 1) / x) ** 1.3) for _ in range(96)]
    joint = fit_shared(Equation("logistic4"), [Dataset(x, y + rng.normal(0, 0.05, 100)) for y in curves], ["hill"])
    assert joint.fits[0].parameters["hill"].value == pytest.approx(1.3, abs=0.02)
    assert all(fit.parameters["top"].value > fit.parameters["bottom"].value for fit in joint.fits)


@pytest.mark.parametrize("origin", [600, 1990, 1.7e9])
@pytest.mark.parametrize(("equation", "shared"), [("a*exp(-x/t) + c", "t"), ("exponential", "k")])
def test_a_shared_rate_does_not_depend_on_where_x_starts(equation, shared, origin):
    rng = np.random.default_rng(0)
    xs = np.linspace(0, 30, 40), np.linspace(3, 28, 30)
    series = [(x, a * np.exp(-x / 8) + 1 + rng.normal(0, 0.1, len(x))) for x, a in zip(xs, (5, 8), strict=True)]
    near, far = (
        fit_shared(Equation(equation), [Dataset(x + start, y) for x, y in series], [shared]) for start in (0, origin)
    )
    found, expected = far.fits[0].parameters[shared], near.fits[0].parameters[shared]
    assert (found.value, found.se) == pytest.approx((expected.value, expected.se), rel=1e-6)
    assert far.comparison.p == pytest.approx(near.comparison.p, rel=1e-5)
