import numpy as np
import pytest

from regapp import Dataset, Equation, Polynomial
from regapp.data.column import Column
from regapp.data.units import product, stated_unit
from regapp.fitting.meanings import dimensions_of
from regapp.fitting.nonlinear import LIBRARY, PEAK_SHAPES, Peaks
from regapp.project.columns import with_expression
from regapp.project.project import Source
from regapp.project.series import ColumnChoice
from regapp.project.tables import project_of
from regapp.project.units import title_with_units

X = np.linspace(0.02, 1, 60)


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("T (K)", "K"), ("[S] [µM]", "µM"), ("k (1/s)", "1/s"), ("a (m s⁻²)", "m s⁻²"), ("v (mM/min)", "mM/min"),
        ("rate (treated)", ""), ("ln(K)", ""), ("log dose (M)", ""), ("f(x)", ""), ("Cp (J/mol K)", ""), ("w (2)", ""),
    ],
)  # fmt: skip
def test_only_a_certain_unit_is_taken_from_a_name(name, unit):
    assert stated_unit(Column(name, X)) == unit


@pytest.mark.parametrize(
    ("top", "bottom", "unit"),
    [
        ("mg/L", "h", "mg/(L·h)"),
        ("1/s", "K", "1/(s·K)"),
        ("m/s", "s", "m/s²"),
        ("mM/s", "mM", "1/s"),
        ("m", "", ""),
        ("1", "1/K", "K"),
    ],
)
def test_units_divide(top, bottom, unit):
    assert product((top, 1), (bottom, -1)) == unit


@pytest.mark.parametrize(
    ("text", "title"),
    [("1/T", "1/T (1/K)"), ("ln(k)", "ln(k), k in 1/s"), ("T-273.15", "T-273.15, T in K"), ("k*T^2", "k*T^2 (K²/s)")],
)
def test_a_computed_axis_keeps_its_units(text, title):
    project = project_of([Column("T (K)", X), Column("k", X, "1/s")], ColumnChoice(), Source())
    project, key = with_expression(project, text)
    assert title_with_units(project.sheet, key) == title


@pytest.mark.parametrize("entry", [*LIBRARY.values(), *PEAK_SHAPES.values(), None], ids=lambda each: each and each.name)
def test_a_parameter_changes_with_the_units_as_its_dimension_says(entry):
    if entry is None:
        model, y = Polynomial(1), 1 + X
    elif entry.name in LIBRARY:
        model, y = (
            Equation(entry.name),
            Equation(entry.name).fit_at(Dataset(X, X), np.array(entry.typical, float)).predict(X),
        )
    else:
        model, y = Peaks(entry.name.removesuffix("-peaks"), 1, "linear"), entry.shape() + 1 + X
    plain, scaled = model.fit(Dataset(X, y)), model.fit(Dataset(3 * X, 7 * y))
    before, after = (fit.parameters | fit.derived for fit in (plain, scaled))
    for name, dimension in dimensions_of(plain).items():
        # The logarithm's a is in y's unit, but is the height at x = 1, which moves.
        if name in before and (model, name) != (Equation("logarithm"), "a"):
            assert after[name].value == pytest.approx(before[name].value * 7**dimension.y * 3**dimension.x, 1e-3, 1e-5)
