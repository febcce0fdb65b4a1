"""Suggest's ranking. tests/benchmarks/suggest.py runs the whole simulation."""

import json

import numpy as np
import polars
import pytest

from regapp import Dataset, FitError, Polynomial
from regapp.cli.ranking import ranking_json, ranking_lines
from regapp.fitting.suggest import suggest, suggestions
from regapp.fitting.suggest.offer import far_better_among
from tests.benchmarks.suggest import made_by


@pytest.mark.parametrize(
    ("name", "noise"),
    [("exponential", "even"), ("logistic4", "uneven"), ("sine", "correlated"), ("gaussian-peaks", "heavy")],
)
def test_the_model_that_made_the_data_is_in_the_top_two_and_is_offered(name, noise):
    ranking = suggest(made_by(name, 1, 400, noise))
    assert name in [each.name for each in ranking[:2]]
    assert far_better_among(ranking).suggestion is ranking[0]


def test_the_score_is_the_plain_formula_and_a_parabola_gets_no_offer():
    x = np.linspace(-2, 3, 40)
    y = 1 + x - x**2 + np.random.default_rng(3).normal(0, 0.2, 40)
    ranking = suggest(Dataset(x, y))
    rmse = np.sqrt(np.mean((y - np.polyval(np.polyfit(x, y, 2), x)) ** 2))
    assert ranking[0].model == Polynomial(2)
    assert ranking[0].score == pytest.approx(rmse * np.exp(3 * np.log(40) / (2 * 36)))
    assert far_better_among(ranking) is None
    entries = json.loads(json.dumps(ranking_json(ranking), allow_nan=False))
    assert (entries[0]["name"], entries[0]["rmse"]) == ("polynomial", pytest.approx(rmse))
    assert ranking_lines(ranking)[1].split()[:5] == ["1.", "polynomial", "Polynomial,", "degree", "2"]


def test_an_undetermined_fit_is_never_first():
    # Too little of the curve to show where it levels off.
    x = np.linspace(0.01, 1, 25)
    ranking = suggest(Dataset(x, 100 * x / (200 + x) + np.random.default_rng(0).normal(0, 0.01, 25)))
    assert not getattr(ranking[0].fit, "doubts", ())
    assert next(each for each in ranking if each.name == "michaelis-menten").doubt


def test_an_assay_gets_a_dose_response_curve(shared_data):
    run = polars.read_csv(shared_data / "lab" / "DNase.csv").filter(Run=1)
    assert {each.name for each in suggest(Dataset(run["conc"], run["density"]))[:2]} & {"hill", "logistic4"}


def test_robust_ranks_by_the_good_points():
    x = np.linspace(0, 10, 40)
    y = 3 * np.exp(-0.6 * x) + 1 + np.random.default_rng(0).normal(0, 0.03, 40)
    y[[12, 30]] += 4
    best = suggest(Dataset(x, y), like=Polynomial(robust=True))[0]
    assert (best.name, best.model.robust) == ("exponential", True)


def test_many_rows_are_sampled_and_the_polynomial_comes_first():
    first = next(suggestions(made_by("exponential", 0, 300_000)))
    assert (first.name, first.is_sampled, first.fit.n) == ("polynomial", True, 2000)


def test_odd_data_gets_an_answer_or_a_reason():
    assert suggest(Dataset([1, 2, 3, 4], [5, 5, 5, 5]))[0].model == Polynomial(0)
    assert suggest(Dataset([1, 1, 1], [0, 1, 2]))[0].model == Polynomial(0)
    assert suggest(Dataset(np.arange(6), 2 * np.arange(6)))[0].model == Polynomial(1)
    inputs = np.random.default_rng(0).uniform(size=(40, 2))
    assert [each.name for each in suggest(Dataset(inputs, inputs @ [1, 2]))] == ["polynomial", "local"]
    with pytest.raises(FitError, match="at least 3 points"):
        suggest(Dataset([1, 2], [1, 2]))


KELVIN = np.linspace(290, 360, 8)
DOSES = np.repeat(np.geomspace(1, 1000, 8), 2)


@pytest.mark.parametrize(
    ("titles", "x", "curve", "name"),
    [
        (("T (K)", "k (1/s)"), KELVIN, 2e9 * np.exp(-7800 / KELVIN), "arrhenius"),
        (("temperature", "rate_constant"), KELVIN, np.exp(-3000 / KELVIN), "arrhenius"),
        (("[S] (mM)", "v0"), DOSES, 5 * DOSES / (40 + DOSES), "michaelis-menten"),
        (("Dose (nM)", "OD450"), DOSES, 0.05 + 3 * DOSES / (40 + DOSES), "logistic4"),
        (("time (h)", "conc"), KELVIN - 290, 1 + 9 * np.exp((290 - KELVIN) / 20), "exponential"),
    ],
)
def test_the_usual_equation_for_the_columns_is_first_where_it_fits(titles, x, curve, name):
    for seed in range(3):
        ranking = suggest(Dataset(x, curve * np.random.default_rng(seed).normal(1, 0.05, len(x))), titles=titles)
        assert ranking[0].name == far_better_among(ranking).suggestion.name == name


@pytest.mark.parametrize(
    ("titles", "x", "curve"),
    [
        (("T (K)", "k"), KELVIN, 0.1 + np.exp(-(((KELVIN - 330) / 20) ** 2))),
        (("T (°C)", "k"), KELVIN, np.exp(-3000 / KELVIN)),
        (("conc", "OD"), DOSES, 1 + DOSES / 500),
    ],
)
def test_names_do_not_outvote_the_points_or_the_units(titles, x, curve):
    ranking = suggest(Dataset(x, curve * np.random.default_rng(0).normal(1, 0.02, len(x))), titles=titles)
    assert not any(each.is_customary for each in ranking)
