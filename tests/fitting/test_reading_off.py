import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

from regapp import Dataset, FitError, LocalRegression, Polynomial, Terms
from regapp.fitting.loess.model import Loess
from tests.reference import loess_weights, lwr_weights
from tests.simulation import GRID, LINE, READING_CASES, Case, arch, reading_coverage, wave


def drawn(n, truth):
    return Case("", LINE, n, truth).data(np.random.default_rng(0))


@pytest.mark.parametrize("case", READING_CASES, ids=lambda case: case.name)
def test_intervals_hold_the_truth(case):
    # So few runs show only a gross fault; tests/simulation.py makes the full table.
    coverage = reading_coverage(case, 8 if case.model.has_lens else 60)
    assert coverage.mean() > 0.87
    assert coverage.min() >= (0.75 if case.model.has_lens else 0.85)


def test_a_parabola_agrees_with_statsmodels():
    data = drawn(30, arch)
    fit, expected = Polynomial(2).fit(data), sm.OLS(data.y, np.vander(data.x, 3, increasing=True)).fit()

    area, test = fit.area(2, 7, 0.9), expected.t_test([5, (7**2 - 2**2) / 2, (7**3 - 2**3) / 3])
    assert_allclose([area.value, area.se, area.low, area.high], [test.effect[0], test.sd[0, 0], *test.conf_int(0.1)[0]])
    assert fit.area(7, 2).value == pytest.approx(-area.value)
    assert (fit.area(2, 2).value, fit.area(2, 2).se) == (0, 0)

    def slopes(x):
        return expected.t_test(np.column_stack([0 * x, 0 * x + 1, 2 * x]))

    assert_allclose(fit.slope_band(GRID), [slopes(GRID).effect, *slopes(GRID).conf_int().T], atol=1e-9)

    (top,) = fit.extrema()
    _, b, c = expected.params
    gradient = np.array([0, -1 / (2 * c), b / (2 * c**2)])
    assert top.is_maximum
    assert_allclose([top.x.value, top.x.se], [-b / (2 * c), np.sqrt(gradient @ expected.cov_params() @ gradient)])
    assert_allclose(slopes(np.array([top.x.low, top.x.high])).pvalue, 0.05, rtol=1e-6)
    assert_allclose([top.y.low, top.y.high], expected.get_prediction(top.x.value ** np.arange(3)).conf_int()[0])


@pytest.mark.parametrize("n", [60, 3000])
@pytest.mark.parametrize(
    ("model", "formula"),
    [
        (LocalRegression(0.6, noise="plain"), lambda x, at, weights: lwr_weights(x, at, 0.6, 1, weights)),
        (Loess(0.4, noise="plain"), lambda x, at, weights: loess_weights(x, at, 0.4, 2, weights)),
    ],
)
def test_a_local_fit_agrees_with_its_formula(model, formula, n):
    random = np.random.default_rng(0)
    x, weights = random.uniform(0.5, 10, n), random.uniform(0.5, 2, n)
    y = wave(x) + random.normal(0, 0.3, n)
    fit = model.fit(Dataset(x, y, weights))

    def shares(places):
        return np.array([formula(x, at, weights) for at in places])

    def errors(rows):
        return fit.statistics.residual_sd * np.sqrt(rows**2 @ (1 / weights))

    fine = np.linspace(2, 9, 300)
    area, row = fit.area(2, 9), np.trapezoid(shares(fine), fine, axis=0)
    assert area.value == pytest.approx(row @ y, abs=1e-3)
    assert area.se == pytest.approx(errors(row), rel=0.01)
    if n < 100 or model.kind == "local":
        at = GRID[1:-1]
        band, rows = fit.slope_band(at), (shares(at + 1e-6) - shares(at - 1e-6)) / 2e-6
        assert_allclose((band.high - band.low) / 2 / fit.noise.quantile(0.95), errors(rows), rtol=0.03)


@pytest.mark.parametrize("model", [LocalRegression(0.4), Loess(0.3), Loess(0.3, degree=1)])
@pytest.mark.parametrize("n", [60, 3000])
def test_a_stray_x_or_many_ties_leave_the_slope_its_band(model, n):
    random = np.random.default_rng(0)
    spread = random.uniform(0, 10, n)
    for x in (np.append(spread, 1e9), np.append(-1e9, spread), np.where(random.random(n) < 0.6, 5, spread)):
        fit = model.fit(Dataset(x, random.normal(size=len(x))))
        band = fit.slope_band(np.append(np.quantile(x, np.linspace(0, 1, 21)), fit.across(21)))
        assert np.isfinite(band).all()
        assert fit.area(2, 8).se > 0


def test_in_a_gap_the_slope_has_the_error_of_the_line_through_the_nearest_points():
    x = np.append(np.arange(30.0), 1000)
    fit = LocalRegression(1.0, noise="plain").fit(Dataset(x, np.random.default_rng(0).normal(size=31)))
    slope, _, high = fit.slope_band(200.0)
    assert high - slope == pytest.approx(fit.noise.quantile(0.95) * fit.noise.sd * np.sqrt(2), rel=1e-3)


def test_peaks_and_troughs_come_in_order_and_poles_are_neither():
    x = np.linspace(0.3, 10, 40)
    found = Terms("sin(x)").fit(Dataset(x, 2 * np.sin(x))).extrema()
    assert [each.is_maximum for each in found] == [True, False, True]
    assert_allclose([each.x.value for each in found], np.pi * np.array([0.5, 1.5, 2.5]), rtol=1e-8)
    assert_allclose([each.y.value for each in found], [2, -2, 2])
    for model in (Polynomial(0), LINE, LocalRegression(1.0)):
        assert model.fit(Dataset(x, 3 * x)).extrema() == []
        assert model.fit(Dataset(x, 0 * x + 0.1)).extrema() == []
    for power in (1, 2):
        pole = Terms(f"1/(x - 5.01)^{power}").fit(Dataset(x, 100 + 1 / (x - 5.01) ** power))
        assert pole.extrema() == []
        with pytest.raises(FitError, match="no area"):
            pole.area(1, 9)


def test_an_area_needs_a_defined_curve_in_one_input():
    x = np.linspace(1, 10, 20)
    fit = Terms("log(x)").fit(Dataset(x, np.log(x)))
    assert fit.area(0, 1).value == pytest.approx(-1, rel=1e-3)
    with pytest.raises(FitError, match="no area"):
        fit.area(-1, 2)
    with pytest.raises(FitError, match="finite"):
        fit.area(1, np.inf)
    with pytest.raises(FitError, match="one input"):
        LINE.fit(Dataset(np.column_stack([x, x**2]), x)).area(1, 2)


@pytest.mark.parametrize("y", [2.5, 10.0, 20.9])
def test_x_from_y_on_a_line_is_fiellers_interval(y):
    data = drawn(12, lambda x: 1 + 2 * x)
    expected = sm.OLS(data.y, sm.add_constant(data.x)).fit()
    (a, b), v, t2 = expected.params, expected.cov_params(), stats.t.ppf(0.95, 10) ** 2
    quadratic = [b**2 - t2 * v[1, 1], 2 * (b * (a - y) - t2 * v[0, 1]), (a - y) ** 2 - t2 * (v[0, 0] + expected.scale)]
    fit = LINE.fit(data)
    fit.solve_intervals(y, 0.5)
    assert_allclose(fit.solve_intervals(y, 0.9), [np.sort(np.roots(quadratic))], rtol=1e-8)


def test_x_from_y_has_an_open_end_on_a_plateau_and_none_without_a_band():
    fit = Terms("exp(-x)").fit(drawn(30, lambda x: 20 * np.exp(-x)))
    ((low, high),) = fit.solve_intervals(y := float(fit.predict(6.0)))
    assert high == np.inf
    assert fit.band(low).pi_low == pytest.approx(y)
    assert fit.solve_intervals(1000).shape == (0, 2)
    assert np.isnan(LINE.fit(Dataset([0, 1], [0, 1])).solve_intervals(0.5)).all()


def test_each_solution_has_its_own_interval():
    fit = LocalRegression(0.4).fit(drawn(200, wave))
    x, intervals = fit.solve(0.0), fit.solve_intervals(0.0)
    assert (np.diff(np.column_stack([intervals[:, 0], x, intervals[:, 1]]).ravel()) > 0).all()
    band = fit.band(intervals)
    assert_allclose([band.pi_high[0, 0], band.pi_low[0, 1], band.pi_low[1, 0], band.pi_high[1, 1]], 0, atol=1e-7)
