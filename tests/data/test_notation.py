import numpy as np
import pytest

from regapp.data import notation
from regapp.data.column import Column
from regapp.errors import UserError

DATES = Column("when", np.empty(0), origin=1_577_880_000_000_000)  # 2020-01-01 12:00
PLAIN = Column("x", np.empty(0))


@pytest.mark.parametrize("text", ["2020-01-02", "2021-03-04 05:06:07", "1969-12-31 23:59:59.250"])
def test_dates_round_trip(text):
    assert notation.cell(DATES, notation.parse_value(DATES, text)) == text


def test_zones_and_durations():
    assert notation.parse_value(DATES, "2020-01-02T14:00+02:00") == 1
    assert notation.parse_distance(DATES, "6 hours") == notation.parse_distance(DATES, "0.25") == 0.25
    assert notation.distance(DATES, 0.25) == "6 h"


def test_readings_show_the_digits_that_the_view_resolves():
    assert notation.reading(PLAIN, 1700000012.345, 0.1) == "1700000012.3"
    assert notation.reading(DATES, 1.7, 2) == "2020-01-03"


def test_typed_numbers():
    assert notation.parse_number("−0,125") == -0.125
    for text in ("1,234", "nan", "", "1e999", "1,2,3"):
        with pytest.raises(UserError):
            notation.parse_number(text)


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (8.016649, 0.7512, "8.02 ± 0.75"),
        (212.68, 6.95, "212.7 ± 7.0"),
        (-0.04, 0.996, "0.0 ± 1.0"),
        (-9997.6, 343, "−10000 ± 340"),
        (1.23456e-19, 2.1e-22, "1.2346e−19 ± 2.1e−22"),
        (1.154e8, 7.6e6, "1.154e8 ± 7.6e6"),
        (2e-4, 5.0e-6, "0.0002000 ± 0.0000050"),
        (3.14159265, float("nan"), "3.14159"),
    ],
)
def test_the_error_leads_the_rounding(value, error, text):
    assert notation.plus_minus(value, error) == text


@pytest.mark.parametrize(
    ("name", "square"), [("t", "t²"), ("T - 273", "(T - 273)²"), ("1/T", "(1/T)²"), ("v (m/s)", "v (m/s)²")]
)
def test_a_compound_name_is_squared_whole(name, square):
    assert notation.raised(name, 2) == square
