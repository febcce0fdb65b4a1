import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats
from scipy.linalg import toeplitz
from scipy.signal import lfilter

from regapp import Dataset, LocalRegression, Polynomial
from regapp.fitting.noise.correlation import Correlation, estimate_correlation
from tests.reference import lwr_weights
from tests.simulation import CASES, GRID, LINE, Case, band_coverage, growing

LOG = Case("log", LINE, 400, sd=growing, rho=0.85, white=0.3)


def drawn(case, seed=0):
    return case.data(np.random.default_rng(seed))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.name}, {case.n}")
def test_bands_hold_the_truth(case):
    # The limits leave room for the chance in so few runs; tests/simulation.py makes the full table.
    runs = 20 if case.model.is_auto or case.model.kind in ("loess", "equation") else 100
    curve, points, _ = band_coverage(case, runs)
    assert 0.89 < points.mean() < 0.995
    assert points.min() > 0.8
    # On 20 points Auto often takes a polynomial that is too simple, and no confidence band allows for that.
    assert curve.mean() > (0.8 if case.model.robust and case.model.is_auto else 0.87)
    assert curve.min() >= (0.6 if runs == 20 else 0.8)
    assert runs == 20 or curve.mean() < 0.995


@pytest.mark.parametrize(
    "errors",
    [
        lambda random: random.normal(size=100),
        lambda random: random.standard_t(3, 100),
        lambda random: np.round(random.normal(0, 0.5, 100)),
        lambda random: random.normal(size=100) + 1e6 * (np.arange(100) == 98),
    ],
    ids=["normal", "long tails", "rounded", "one wild"],
)
def test_even_independent_noise_raises_no_alarm(errors):
    random, x = np.random.default_rng(0), np.arange(100.0)
    fits = [Polynomial(0).fit(Dataset(x, errors(random))) for _ in range(150)]
    assert sum(fit.allows_for_noise for fit in fits) <= 2


def test_plain_is_the_textbook_and_the_coefficients_never_change():
    data = drawn(LOG)
    expected = sm.OLS(data.y, sm.add_constant(data.x)).fit()
    plain, auto = Polynomial(1, noise="plain").fit(data), LINE.fit(data)
    assert_allclose(plain.standard_errors, expected.bse, rtol=1e-10)
    frame = expected.get_prediction(sm.add_constant(GRID)).summary_frame(0.05)
    assert_allclose(np.transpose(plain.band(GRID)), frame.drop(columns="mean_se"), rtol=1e-9)
    assert (plain.allows_for_noise, plain.notes) == (False, ())
    assert auto.allows_for_noise
    assert [note.split(":")[0] for note in auto.notes] == ["Neighbouring errors are correlated", "The noise is uneven"]
    assert np.array_equal(auto.coefficients, plain.coefficients)


def test_a_plain_local_band_is_the_formula():
    data = drawn(LOG)
    fit = LocalRegression(0.5, noise="plain").fit(data)
    error = fit.statistics.residual_sd * np.linalg.norm([lwr_weights(data.x, at, 0.5) for at in GRID], axis=1)
    band, reach = fit.band(GRID), error * stats.t.ppf(0.975, fit.statistics.residual_df)
    assert_allclose([band.ci_high - band.y, band.y - band.ci_low], [reach, reach], rtol=1e-6)


@pytest.mark.parametrize("ridge", [0, 30])
def test_standard_errors_are_the_sandwich_of_the_estimated_noise(ridge):
    data, model = drawn(LOG), Polynomial(2, ridge=ridge)
    fit = model.fit(data)
    noise, lags = fit.noise, np.arange(data.n)
    sd = noise.sd * np.sqrt(noise.relative_variance([data.x], fit.predict(data.x)))
    correlations = toeplitz(np.where(lags, noise.correlation.share * noise.correlation.rho**lags, 1))
    shares = np.column_stack([model.fit(Dataset(data.x, unit)).coefficients for unit in np.eye(data.n)]) * sd
    assert_allclose(fit.standard_errors, np.sqrt(np.diag(shares @ correlations @ shares.T)), rtol=1e-7)


@pytest.mark.parametrize("n", [20_000, 300_000])
def test_a_long_log_counts_as_the_formula_says(n):
    fit = LINE.fit(drawn(Case("", LINE, n, rho=0.85, white=0.5)))
    correlation, inflation = fit.noise.correlation, 1 + 2 * 0.5 * 0.85 / 0.15
    assert (correlation.rho, correlation.share) == pytest.approx((0.85, 0.5), abs=0.03)
    plain = Polynomial(1, noise="plain").fit(fit.data)
    assert_allclose(fit.standard_errors / plain.standard_errors, np.sqrt(inflation), rtol=0.07)
    count = float(fit.notes[0].split()[-1].rstrip(".").replace(",", ""))
    assert count == pytest.approx(n / inflation, rel=0.15)


def test_the_inflation_of_an_average_agrees_with_the_double_sum():
    lags = np.arange(-300, 301)
    correlations = toeplitz(np.append(1, 0.6 * 0.9 ** np.arange(1, len(lags))))
    for tau in (1, 5, 50):
        shares = stats.norm.pdf(lags, scale=tau)
        expected = shares @ correlations @ shares / (shares @ shares)
        assert Correlation(0.9, 0.6, 1, 1).inflation(1 / (shares @ shares)) == pytest.approx(expected, rel=0.02)


def test_correlation_needs_enough_rows_in_the_order_of_x():
    data = drawn(Case("", LINE, 400, rho=0.85))
    assert LINE.fit(Dataset(data.x[::-1], data.y[::-1])).allows_for_noise
    shuffled = np.random.default_rng(0).permutation(400)
    assert not LINE.fit(Dataset(data.x[shuffled], data.y[shuffled])).allows_for_noise
    assert not LINE.fit(Dataset(data.x[:49], data.y[:49])).allows_for_noise
    assert estimate_correlation(lfilter([1], [1, 0.8], np.random.default_rng(0).normal(size=500)), 2) is None


@pytest.mark.parametrize("model", [LINE, LocalRegression(0.5)])
@pytest.mark.parametrize("n", [100, 9000, 250_000])
def test_it_makes_no_difference_where_moved_rows_are_kept(model, n):
    data, rows = drawn(Case("", LINE, n, sd=growing, rho=0.85, given="weights" if n == 100 else "")), np.array([7, 50])
    x, y, weights = data.x.copy(), data.y.copy(), data.points.weights
    x[rows], y[rows] = [9.01, 1.01], [19.0, 3.0]
    moved = Dataset(x[rows], y[rows], None if weights is None else weights[rows])
    patched = data.holding(data.blocks[0].without(rows), *moved.blocks)
    fresh, *others = (model.fit(each) for each in (Dataset(x, y, weights), patched, patched.compacted()))
    assert fresh.noise.correlation

    def reaches(fit):
        band = fit.band(GRID)
        return np.subtract(band[1:], band.y)

    for other in others:
        # The noise of very many points is judged from a sample, which then shifts by a row.
        assert_allclose(reaches(other), reaches(fresh), rtol=1e-6 if n < 200_000 else 0.1)


def test_rows_sorted_by_y_are_no_series():
    random, x = np.random.default_rng(0), np.repeat(np.arange(10.0), 30)
    y = x + random.normal(0, 0.3, 300)
    for order in (np.argsort(y), np.lexsort((y, x))):
        assert not LINE.fit(Dataset(x[order], y[order])).allows_for_noise


def test_rounding_errors_are_no_noise():
    x = np.linspace(0, 10, 500)
    assert not Polynomial(2).fit(Dataset(x, 1e6 + 0.1 * x + x**2 / 3)).allows_for_noise


@pytest.mark.parametrize("model", [LINE, LocalRegression(0.5)])
def test_the_noise_does_not_depend_on_units(model):
    data = drawn(LOG)
    band, scaled = model.fit(data).band(GRID), model.fit(Dataset(data.x, 1e-30 * data.y))
    assert_allclose(np.multiply(scaled.band(GRID), 1e30), band, rtol=1e-6)


@pytest.mark.parametrize("model", [Polynomial(3), LocalRegression(0.5)])
def test_the_noise_of_a_moment_ago_gives_nearly_the_same_band(model):
    data = drawn(LOG)
    before, after = model.fit(data), model.fit(data.without(data.blocks[0], np.array([100])))
    widths = [fit.band_at([GRID], 0.95, before.noise) for fit in (before, after)]
    assert_allclose(*([each.ci_high - each.ci_low, each.pi_high - each.pi_low] for each in widths), rtol=0.05)


@pytest.mark.parametrize("power", [1, 2, -1.5])
@pytest.mark.parametrize("of", ["x", "y"])
def test_a_new_point_gets_the_weight_that_a_power_law_gives(of, power):
    data, at = drawn(Case("", LINE, 12, sd=growing)), np.array([0.1, 3.3, 40])
    weights = 7 * getattr(data, of) ** -power
    expected = sm.WLS(data.y, sm.add_constant(data.x), weights).fit()
    new = at if of == "x" else expected.predict(sm.add_constant(at))
    frame = expected.get_prediction(sm.add_constant(at), weights=7 * new**-power).summary_frame(0.05)
    band = LINE.fit(Dataset(data.x, data.y, weights)).band(at)
    assert_allclose(np.transpose(band), frame.drop(columns="mean_se"), rtol=1e-8)


@pytest.mark.parametrize("sd", [lambda x: 0.3 + 0.1 * x, lambda x: 1.5 + np.sin(x / 2)])
def test_a_new_point_follows_any_trend_in_the_deviations(sd):
    data = drawn(Case("", LINE, 40, sd=sd, given="sd"))
    band = LINE.fit(data).band(GRID)
    reach = np.sqrt((band.pi_high - band.y) ** 2 - (band.ci_high - band.y) ** 2)
    assert_allclose(reach, stats.norm.ppf(0.975) * sd(GRID), rtol=0.03)


def test_weights_without_a_trend_give_a_new_point_their_mean_variance():
    data, weights = drawn(Case("", LINE, 40)), np.random.default_rng(2).uniform(0.2, 5, 40)
    expected = sm.WLS(data.y, sm.add_constant(data.x), weights).fit()
    frame = expected.get_prediction(sm.add_constant(GRID), weights=1 / np.mean(1 / weights)).summary_frame(0.05)
    band = LINE.fit(Dataset(data.x, data.y, weights)).band(GRID)
    assert_allclose(np.transpose(band), frame.drop(columns="mean_se"), rtol=1e-9)


@pytest.mark.parametrize("model", [LINE, LocalRegression(2.0, noise="plain")])
@pytest.mark.parametrize("case", [Case("", LINE, 12), LOG])
def test_known_deviations_are_absolute(model, case):
    data = drawn(case)
    bands = [model.fit(Dataset(data.x, data.y, sd=factor * growing(data.x))).band(GRID) for factor in (1, 10)]
    assert_allclose(np.subtract(bands[1][1:], bands[1].y), 10 * np.subtract(bands[0][1:], bands[0].y), rtol=1e-6)


def test_chi2_agrees_with_statsmodels_and_says_when_the_bars_do_not_match():
    data = drawn(Case("", LINE, 30, sd=growing))
    fits = {factor: LINE.fit(Dataset(data.x, data.y, sd=factor * growing(data.x))) for factor in (0.3, 1, 3)}
    expected = sm.WLS(data.y, sm.add_constant(data.x), growing(data.x) ** -2).fit(cov_type="fixed scale")
    figures = fits[1].statistics
    assert_allclose(fits[1].standard_errors, expected.bse)
    assert_allclose(fits[1].intervals(), expected.conf_int())
    assert (figures.chi2, figures.reduced_chi2) == pytest.approx((expected.ssr, expected.ssr / 28))
    assert figures.chi2_p == pytest.approx(stats.chi2.sf(expected.ssr, 28))
    assert fits[1].notes == ()
    assert "too small" in fits[0.3].notes[0]
    assert "too large" in fits[3].notes[0]
    assert LINE.fit(data).statistics.chi2 is None


def test_known_deviations_give_errors_without_residuals():
    fit = LINE.fit(Dataset([0, 1], [1, 3], sd=0.5))
    assert_allclose(fit.standard_errors, [0.5, 0.5 * np.sqrt(2)])
    assert fit.statistics.chi2_p is None
    assert "chi2_p" in fit.statistics.reasons


def test_a_robust_fit_shows_no_figure_that_its_weights_flatter():
    figures = Polynomial(1, robust=True).fit(drawn(Case("", LINE, 40, outliers=0.1, given="sd"))).statistics
    for name in ("aic", "bic", "loo_rmse", "chi2", "reduced_chi2", "chi2_p"):
        assert getattr(figures, name) is None
        assert "robust" in figures.reasons[name]


def test_r2_is_labelled_when_uncentred_and_is_0_for_a_constant():
    for seed in range(20):
        figures = Polynomial(0).fit(data := drawn(Case("", LINE, 30), seed)).statistics
        assert (figures.r2, figures.adjusted_r2, figures.is_uncentred) == (0, 0, False)
        assert figures.rss == pytest.approx(30 * data.y.var())
    assert Polynomial(1, intercept=False).fit(data).statistics.is_uncentred
