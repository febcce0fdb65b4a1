"""Errors, intervals, constraints and notes of fitted equations."""

import dataclasses
import json
import math

import numpy as np
import polars
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

from regapp import Dataset, FitError
from regapp.fitting.nonlinear import Equation, Peaks

X = np.linspace(0.25, 10, 40)
NOISE = np.random.default_rng(1).normal(0, 1, 40)
DECAY = Dataset(X, 3 * np.exp(-X / 2) + 1 + 0.1 * NOISE)


def lab(folder, name, group, member, x, y):
    rows = polars.read_csv(folder / "lab" / f"{name}.csv").filter(polars.col(group) == member)
    return Dataset(rows[x], rows[y])


@pytest.mark.parametrize(
    ("name", "rows", "expected"),
    [
        (
            "logistic4", ("DNase", "Run", 1, "conc", "density"),
            [(-0.00789714, 0.0171997), (2.377239, 0.1095164), (4.514989, 0.4608894), (0.9411069, 0.0504804)],
        ),
        (
            "michaelis-menten", ("Puromycin", "state", "treated", "conc", "rate"),
            [(212.68374, 6.947155), (0.06412128, 0.00828095)],
        ),
        (
            "exponential2", ("Indometh", "Subject", 1, "time", "conc"),
            [(0.1915481, 0.1106265), (0.1673308, 0.1317102), (2.029278, 0.1099029), (1.784949, 0.2225)],
        ),
    ],
)  # fmt: skip
def test_values_and_errors_agree_with_nls(shared_data, name, rows, expected):
    fit = Equation(name, noise="plain").fit(lab(shared_data, *rows))
    assert_allclose([(each.value, each.se) for each in fit.parameters.values()], expected, rtol=1e-5)
    assert not fit.doubts


def test_a_phase_too_fast_to_see_has_no_upper_limits(shared_data):
    """As k2 grows without end, the sum of squares tends to 0.0451, under the 95 % limit of 0.0517."""
    fit = Equation("exponential2").fit(lab(shared_data, "Indometh", "Subject", 3, "time", "conc"))
    assert fit.parameters["a2"].high == fit.parameters["k2"].high == math.inf
    assert fit.derived["half_life_fast"].low == 0
    assert fit.derived["half_life_slow"].value == pytest.approx(math.log(2) / 0.6622, rel=1e-4)


def test_intervals_agree_with_confint_in_r(shared_data):
    fit = Equation("michaelis-menten").fit(lab(shared_data, "Puromycin", "state", "treated", "conc", "rate"))
    found = [(each.low, each.high) for each in (fit.parameters | fit.derived).values()]
    assert_allclose(found, [(197.3021, 229.2901), (0.04692517, 0.08615995), (2607.613, 4295.543)], rtol=3e-4)
    assert fit.derived["efficiency"].se == pytest.approx(352.444, rel=1e-5)


@pytest.mark.parametrize("level", [0.68, 0.99])
def test_at_each_end_the_refitted_squares_have_risen_by_the_f_limit(level):
    data = Dataset(X, 3 * np.exp(-X / 4) + 1 + 0.2 * NOISE)
    fit = Equation("a*exp(-x/t) + c", noise="plain").fit(data)
    for end in (fit.parameters_at(level)["t"].low, fit.parameters_at(level)["t"].high):
        rss = np.linalg.lstsq(np.column_stack([np.exp(-X / end), np.ones(40)]), data.y)[1][0]
        assert (rss / fit.statistics.rss - 1) * 37 == pytest.approx(stats.f.ppf(level, 1, 37), rel=2e-3)


def test_intervals_cover_the_truth_where_they_are_lopsided():
    x, random, covered = np.repeat([0.1, 0.2, 0.4, 0.8], 3), np.random.default_rng(0), []
    for _ in range(150):
        found = Equation("V*x/(K + x)").fit(Dataset(x, 5 * x / (1 + x) + random.normal(0, 0.15, 12))).parameters
        covered.append([found[name].low <= truth <= found[name].high for name, truth in (("V", 5), ("K", 1))])
    assert_allclose(np.mean(covered, axis=0), 0.95, atol=0.04)


def test_a_half_life_follows_its_rate_and_a_growth_has_none():
    fit = Equation("exponential").fit(DECAY)
    rate, half_life = fit.parameters["k"], fit.derived["half_life"]
    assert half_life.se == pytest.approx(math.log(2) * rate.se / rate.value**2)
    assert (half_life.low, half_life.high) == pytest.approx((math.log(2) / rate.high, math.log(2) / rate.low))
    assert set(Equation("exponential").fit(Dataset(-X, DECAY.y)).derived) == {"doubling_time", "time_constant"}
    own = Equation("a*exp(-x/t) + c", {"half_life": "t*log(2)"}).fit(DECAY).derived["half_life"]
    assert (own.value, own.se) == pytest.approx((half_life.value, half_life.se))


@pytest.mark.parametrize(
    "bounds", [{"c": (1.2, math.inf)}, {"t": (0, 1.5)}, {"a": (0, 2), "c": (-1, 0.9)}, {"a": (0, 9), "t": (1, 9)}]
)
def test_bounds_agree_with_scipy(bounds):
    low, high = np.array([bounds.get(name, (-np.inf, np.inf)) for name in "atc"]).T
    expected = optimize.least_squares(
        lambda p: p[0] * np.exp(-X / p[1]) + p[2] - DECAY.y,
        np.clip([3, 2, 1], low, high),
        bounds=(low, high),
        ftol=1e-15,
    )
    fit = Equation("a*exp(-x/t) + c", bounds=bounds).fit(DECAY)
    assert_allclose(fit.theta, expected.x, rtol=1e-5)
    assert sum("sits on its bound" in note for note in fit.notes) == np.count_nonzero(expected.active_mask)
    assert all(each.low >= at for each, at in zip(fit.parameters.values(), low, strict=True))


def test_a_fixed_parameter_is_a_number_in_the_equation():
    fixed, typed = Equation("a*exp(-x/t) + c", fix={"c": 1}).fit(DECAY), Equation("a*exp(-x/t) + 1").fit(DECAY)
    assert fixed.parameters["c"].is_fixed
    assert dataclasses.astuple(fixed.parameters["t"]) == pytest.approx(dataclasses.astuple(typed.parameters["t"]))
    assert_allclose(fixed.band(X), typed.band(X))
    every = Equation("a*exp(-x/t) + c", fix={"a": 3, "t": 2, "c": 1}).fit(DECAY)
    assert every.statistics.rss == pytest.approx(0.01 * NOISE @ NOISE)
    assert every.band(1.0).ci_high == every.predict(1.0)
    assert not every.notes


def test_a_start_chooses_between_equal_solutions_but_not_a_worse_one():
    text = "D*ka/(ka - ke)*(exp(-ke*x) - exp(-ka*x))"
    data = Dataset(X, 2 * 1.5 / 1.2 * (np.exp(-0.3 * X) - np.exp(-1.5 * X)) + 0.01 * NOISE)
    assert any("quite different solution" in note for note in Equation(text).fit(data).notes)
    assert_allclose(Equation(text, start={"ka": 2}).fit(data).theta, [2, 1.5, 0.3], rtol=0.03)
    wave = Equation("a*sin(w*x)", start={"w": 7}).fit(Dataset(X, np.sin(2 * X) + 0.1 * NOISE))
    assert wave.theta[1] == pytest.approx(2, rel=0.01)
    assert "starting values led to a clearly worse fit" in wave.notes[0]


def test_parameters_that_the_data_cannot_determine_are_named():
    line = Dataset(X, 2 * X + 0.3 * NOISE)
    product = Equation("a*b*x + c", {"slope": "a*b"}).fit(line)
    assert product.notes[0].startswith("a and b are not determined")
    assert math.isnan(product.parameters["a"].se)
    plain = Equation("slope*x + c").fit(line).parameters
    assert (product.parameters["c"].se, product.derived["slope"].se) == pytest.approx(
        (plain["c"].se, plain["slope"].se)
    )
    plateau = Equation("michaelis-menten").fit(line)
    assert "Vmax and Km are not determined" in " ".join(plateau.doubts)
    assert plateau.parameters["Vmax"].high == math.inf


@pytest.mark.parametrize(("half", "is_doubted"), [(60, True), (1, False)])
def test_a_plateau_is_doubted_just_when_it_is_out_of_sight(half, is_doubted):
    y, random = X / (half + X), np.random.default_rng(0)
    for _ in range(15):
        fit = Equation("V*x/(K + x)").fit(Dataset(X, y + random.normal(0, 0.03 * np.ptp(y), 40)))
        assert ("determined" in " ".join(fit.notes)) == is_doubted


def test_a_wave_or_a_peak_found_in_pure_noise_is_doubted():
    x = np.linspace(0, 10, 200)
    noises = np.random.default_rng(0).normal(size=(10, 200))
    for model, trend in ((Equation("sine"), 0), (Peaks(), x)):
        doubted = ["only noise" in " ".join(model.fit(Dataset(x, trend + each)).notes) for each in noises]
        assert sum(doubted) >= 9


def test_rounding_errors_are_not_fitted_to_the_noise():
    """A very slow wave of huge amplitude imitates a parabola, and its last digits can imitate anything."""
    x = np.linspace(-2, 3, 40)
    fit = Equation("damped-sine").fit(Dataset(x, 1 + x - x**2 + np.random.default_rng(3).normal(0, 0.2, 40)))
    assert np.abs(np.diff(fit.predict(np.linspace(0, 0.01, 50)), 2)).max() < 1e-3


def test_a_fit_that_runs_away_or_has_a_pole_says_so():
    assert not Equation("a*exp(-x/t)", origin=0).fit(Dataset(2000 + X, np.exp(-X))).solution.has_converged
    assert "near x = 5.1" in Equation("a/(x - m)").fit(Dataset(X, 1 / (X - 5.1) + 0.01 * NOISE)).notes[0]
    assert not Equation("a*sin(x - m)/(x - m)").fit(Dataset(X, np.sinc((X - 5.1) / np.pi) + 0.01 * NOISE)).notes


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Equation("a*log(x - 1) + b"), r"“log\(x - 1\)” is undefined .* row 1 .* x = 0.25, and at 3 others"),
        (Equation("a + b/(x - 0.5)"), "row 2"),
        (Equation("a*exp(-x/"), "bracket"),
        (Equation("a*exp(-s/t)"), "does not depend on x"),
        (Equation("2*x"), "no parameter"),
        (Equation("logistc4"), "Did you mean logistic4"),
        (Equation("a*x", fix={"b": 1}), "no parameter “b”"),
        (Equation("a*x", fix={"a": 3}, bounds={"a": (0, 1)}), "outside its bounds"),
        (Equation("a*x", {"twice": "2*b"}), "only the parameters"),
        (Equation("+".join(f"a{k}*x" for k in range(31))), "limit is 30"),
    ],
)
def test_refusals_come_when_fitting(model, message):
    with pytest.raises(FitError, match=message):
        model.fit(DECAY)


@pytest.mark.parametrize(
    "fields",
    [
        {"equation": 3}, {"start": "a=1"}, {"start": {"a": math.nan}}, {"fix": {"a": math.inf}}, {"fix": {1: 1}},
        {"fix": [["a", "1"]]}, {"fix": 5}, {"bounds": {"a": (1, 1)}}, {"bounds": {"a": 1}}, {"derived": {"h": 2}},
        {"bounds": [["a", [0, math.nan]]]}, {"origin": "here"}, {"start": {"a": 10**400}},
    ],
)  # fmt: skip
def test_absurd_settings_are_refused(fields):
    with pytest.raises(FitError):
        Equation(**fields)


def test_a_model_survives_json():
    model = Equation("a*x + b", {"h": "a/2"}, start={"b": 1, "a": 2}, fix={"b": 0}, bounds={"a": (0, None)})
    copy = Equation(**json.loads(json.dumps(dataclasses.asdict(model))))
    assert {copy} == {model}
    assert dict(copy.bounds) == {"a": (0, math.inf)}


def test_errors_in_x_agree_with_fitting_every_true_x_too():
    """That is the definition of orthogonal distance regression."""
    random = np.random.default_rng(0)
    sd_x, sd = random.uniform(0.1, 0.3, 40), random.uniform(0.02, 0.1, 40)
    x, y = X + random.normal(0, sd_x), 3 * np.exp(-X / 2) + 1 + random.normal(0, sd)

    def residuals(p):
        return np.concatenate([(p[0] * np.exp(-p[3:] / p[1]) + p[2] - y) / sd, (p[3:] - x) / sd_x])

    expected = optimize.least_squares(residuals, np.r_[3, 2, 1, x], "3-point", ftol=1e-15, xtol=1e-15, gtol=1e-15)
    fit = Equation("a*exp(-x/t) + c").fit(Dataset(x, y, sd=sd, sd_x=sd_x))
    errors = np.sqrt(np.diag(np.linalg.inv(expected.jac.T @ expected.jac)))[:3]
    assert_allclose(fit.theta, expected.x[:3], rtol=1e-6)
    assert_allclose([each.se for each in fit.parameters.values()], errors, rtol=1e-5)
    assert fit.statistics.chi2 == pytest.approx(2 * expected.cost)


def test_errors_in_x_alone_remove_the_flattening_of_a_line_in_any_units():
    random = np.random.default_rng(0)
    true_x = random.uniform(0, 10, 3000)
    x, y = true_x + random.normal(0, 1, 3000), 2 * true_x + random.normal(0, 1.5, 3000)
    slopes = [
        Equation("line").fit(Dataset(x, unit * y, sd_x=1)).parameters["slope"].value / unit for unit in (1, 1e-12)
    ]
    assert slopes[0] == pytest.approx(2, abs=0.05)
    assert slopes[1] == pytest.approx(slopes[0])
    assert Equation("line").fit(Dataset(x, y)).theta[1] < 1.85


def test_a_robust_fit_with_errors_in_x_is_the_fit_without_its_outliers():
    rng = np.random.default_rng(3)
    truth = np.linspace(0, 10, 300)
    x, y = truth + rng.normal(0, 0.1, 300), 5 * np.exp(-truth / 3) + 1 + rng.normal(0, 0.05, 300)
    is_wild = np.arange(300) % 20 == 7
    clean = Equation("a*exp(-x/t) + c").fit(Dataset(x[~is_wild], y[~is_wild], sd=0.05, sd_x=0.1))
    robust = Equation("a*exp(-x/t) + c", robust=True).fit(Dataset(x, y + 3 * is_wild, sd=0.05, sd_x=0.1))
    assert robust.solution.has_converged
    for name, expected in clean.parameters.items():
        assert abs(robust.parameters[name].value - expected.value) < expected.se


@pytest.mark.parametrize("sd", [0.3, None])
def test_robust_with_errors_in_x_spares_good_points_on_a_steep_stretch_and_keeps_its_errors(sd):
    rng, truth = np.random.default_rng(0), np.linspace(0, 10, 100)
    x, y = truth + rng.normal(0, 0.15, 100), 50 * np.exp(-truth / 3) + 10 + rng.normal(0, 0.3, 100)
    is_wild = np.arange(100) % 25 == 24
    clean = Equation("a*exp(-x/t) + c").fit(Dataset(x[~is_wild], y[~is_wild], sd=sd, sd_x=0.15))
    robust = Equation("a*exp(-x/t) + c", robust=True).fit(Dataset(x, y + 15 * is_wild, sd=sd, sd_x=0.15))
    assert 4 <= robust.robustness.played_down <= 7
    assert robust.parameters["t"].se == pytest.approx(clean.parameters["t"].se, rel=0.25)
