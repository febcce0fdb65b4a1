import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, optimize, signal, special

from regapp import Dataset, FitError
from regapp.fitting.nonlinear import PEAK_SHAPES, Peaks
from regapp.fitting.nonlinear.peaks import peaks_in

X = np.linspace(0, 10, 300)
NOISE = np.random.default_rng(0).normal(0, 0.03, 300)


def gaussians(x, *parameters):
    peaks = np.reshape(parameters[:-1], (-1, 3))
    return parameters[-1] + sum(h * np.exp(-4 * np.log(2) * ((x - at) / width) ** 2) for h, at, width in peaks)


OVERLAPPING = (3, 4, 1.5, 2, 5.3, 1.2, 1)
DATA = Dataset(X, gaussians(X, *OVERLAPPING) + NOISE)


def test_overlapping_peaks_agree_with_scipy_given_the_truth():
    expected, covariance = optimize.curve_fit(gaussians, X, DATA.y, OVERLAPPING, ftol=1e-14)
    fit = Peaks(noise="plain").fit(DATA)
    assert (fit.model.count, fit.model.baseline, fit.notes) == (2, "constant", ())
    assert_allclose(fit.theta, expected, rtol=1e-6)
    assert_allclose([each.se for each in fit.parameters.values()], np.sqrt(np.diag(covariance)), rtol=1e-4)
    parts = fit.components([X])
    assert_allclose(parts["Peak 1"] + parts["Peak 2"] - parts["Baseline"], fit.predict(X))


@pytest.mark.parametrize("shape", PEAK_SHAPES)
def test_the_table_describes_the_curve(shape):
    fit = Peaks(shape, 1, "none").fit(Dataset(X, special.voigt_profile(X - 4, 0.4, 0.3) + NOISE / 10))
    position, height, fwhm, area = (each.value for each in peaks_in(fit.parameters | fit.derived, 1)[0])
    assert_allclose(
        fit.predict(position + fwhm * np.array([0, -0.5, 0.5])), height * np.array([1, 0.5, 0.5]), rtol=5e-4
    )
    assert area == pytest.approx(integrate.quad(fit.predict, -np.inf, np.inf)[0], rel=1e-6)


@pytest.mark.parametrize(
    ("truth", "trend", "baseline"),
    [
        ((1, 5, 2, 0), 0 * X, "constant"),
        ((-1, 3, 0.6, -0.5, 7, 1, 2), 0.05 * X, "linear"),
        ((1, 2, 0.5, 0.4, 4, 0.7, 2, 6, 0.4, 1, 6.6, 0.6, 0.2, 8.5, 0.3, 0), 0.02 * X * (10 - X), "quadratic"),
    ],
)
@pytest.mark.parametrize(("first", "unit"), [(0, 1), (4e-7, 1e-9)])
def test_auto_finds_the_count_and_the_baseline(truth, trend, baseline, first, unit):
    fit = Peaks().fit(Dataset(first + unit * X, (gaussians(X, *truth) + trend + NOISE) / unit))
    assert fit.model.baseline == baseline
    assert_allclose([(at - first) / unit for at, _ in fit.places], truth[1:-1:3], atol=0.05)


def test_neither_smoothed_noise_nor_exact_points_add_peaks():
    smoothed = signal.lfilter([0.6], [1, -0.8], NOISE)
    assert Peaks().fit(Dataset(X, gaussians(X, *OVERLAPPING) + smoothed)).model.count == 2
    dense = np.linspace(0, 10, 5000)
    assert_allclose(Peaks().fit(Dataset(dense, gaussians(dense, *OVERLAPPING))).theta, OVERLAPPING, rtol=1e-8)


def test_rough_seeds_lead_to_the_peaks_under_them():
    assert_allclose(Peaks().seeded([(6, 1), (3, 1)]).fit(DATA).places, [(5.3, 1.2), (4, 1.5)], rtol=0.02)
    apart = Dataset(X, gaussians(X, 3, 2, 1, 1, 7, 1, 0) + NOISE)
    assert Peaks(baseline="constant").seeded([(7.2, 0.6)]).fit(apart).places[0][0] == pytest.approx(7, abs=0.05)


def test_a_fixed_position_claims_the_nearest_peak():
    fit = Peaks(fix={"position1": 5.3}).fit(DATA)
    assert_allclose(fit.places, [(5.3, 1.2), (4, 1.5)], rtol=0.02)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_area_of_a_doubtful_peak_keeps_its_sign(sign):
    area = Peaks(count=3, fix={"position3": 4.6}).fit(Dataset(X, sign * DATA.y)).derived["area3"]
    assert min(sign * area.low, sign * area.high) == 0


def test_following_keeps_the_count_of_auto():
    before, y = Peaks().fit(DATA), DATA.y + 0.1 * (X[120] == X)
    assert_allclose(Peaks().follow(Dataset(X, y), before).theta, Peaks().fit(Dataset(X, y)).theta, rtol=1e-5)


def test_robust_does_not_take_a_spike_for_a_peak():
    y = DATA.y + 20 * np.isin(np.arange(300), [30, 200, 260])
    assert_allclose(Peaks(robust=True).fit(Dataset(X, y)).theta, OVERLAPPING, rtol=0.03)


def test_refusals():
    for build in (lambda: Peaks("square"), lambda: Peaks(count=21), lambda: Peaks(baseline="cubic")):
        with pytest.raises(FitError):
            build()
    with pytest.raises(FitError, match="one input"):
        Peaks().fit(Dataset(np.column_stack([X, X**2]), X))
