"""The invented examples give back the values that they were made with."""

import pytest

from regapp.analysis.outcome import Fitter
from regapp.analysis.request import request_for
from regapp.files.examples import examples


def fits(start):
    project = next(each for each in examples() if each.title.startswith(start)).project()
    return [Fitter().outcome(request_for(project.activating(each))).required() for each in project.series]


def test_the_baby_opens_as_a_line():
    assert fits("Weight of baby")[0].model.degree == 1


@pytest.mark.parametrize(
    ("title", "truths"),
    [
        ("Dose", [{"EC50": 20}]),
        ("Two overlapping", [{"position1": 490, "position2": 527}]),
        ("An enzyme", [{"Vmax": 120, "Km": 1.5}, {"Vmax": 120, "Km": 5}]),
    ],
)
def test_the_truth_is_within_three_standard_errors(title, truths):
    for fit, truth in zip(fits(title), truths, strict=True):
        for name, value in truth.items():
            assert fit.parameters[name].value == pytest.approx(value, abs=3 * fit.parameters[name].se)
