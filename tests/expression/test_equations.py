"""Parsing, naming and differentiating typed equations."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from regapp import FitError
from regapp.errors import UserError
from regapp.expression.algebra import computed, derivative, graph_of
from regapp.expression.conditions import parse_condition
from regapp.expression.functions import FUNCTIONS, OF_TWO_VALUES
from regapp.expression.parsing import canonical, evaluate, parsed, split_terms
from regapp.expression.symbols import named_inputs, with_parameters
from regapp.formulas.dialects import C, Excel, Latex, Typeset
from tests.random_equations import equations


@pytest.mark.parametrize(
    ("text", "inputs", "source", "parameters"),
    [
        ("y = a*exp(-x/t) + c", ["time"], "x2 * exp(-x1 / x3) + x4", "a t c"),
        ("a*exp(-x/t)", ["t"], "x2 * exp(-x1 / x3)", "a t"),
        ("a*exp(-t/T)", ["t"], "x2 * exp(-x1 / x3)", "a T"),
        ("f(s) = a*s", ["time"], "x2 * x1", "a"),
        ("(x - x1)*(x - x2)", ["x"], "(x1 - x2) * (x1 - x3)", "x1 x2"),
        ("a*e^(-lambda*x²)", ["x"], "x2 * e ** (-x3 * x1 ** 2)", "a lambda"),
        ("d*x + e*pi", ["x"], "x2 * x1 + x3 * pi", "d e"),
        ("b1*exp[−b2·x]", ["x"], "x2 * exp(-x3 * x1)", "b1 b2"),
        ("min + max(x, τ)", ["x"], "x2 + max(x1, x3)", "min τ"),
        ("k*`flow (l/s)`*x2^n", ["flow (l/s)", "T"], "x3 * x1 * x2 ** x4", "k n"),
        ("a*x1 + b*x2", ["x2", "x1"], "x3 * x2 + x4 * x1", "a b"),
    ],
)
def test_names_are_inputs_or_parameters(text, inputs, source, parameters):
    assert with_parameters(text, inputs) == (source, tuple(parameters.split()))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a*exp(-x/", "bracket is missing"), ("a*x +", "must follow"), ("2x", "write products"),
        ("a*exp", "a function"),
        ("a(x + 1)", "not one of the functions"), ("max(x)", "two values"), ("log(y) = a*x", "Only y"),
        ("y = a*y + x", "both sides"), ("y =", "Type an equation"), ("a*`z`", "No input"), ("a*℘", "mistyped"),
        ("x" + "+a" * 1001, "limit of 2,000"), ("x" + "+a" * 50, "limit of 40"), ("x.__class__", "not arithmetic"),
    ],
)  # fmt: skip
def test_mistakes_are_explained(text, message):
    with pytest.raises(FitError, match=message):
        with_parameters(text, ["x"])


def test_columns_that_an_equation_names():
    columns = ["conc", "rate", "t"]
    assert named_inputs("rate = V*conc/(K + conc)", columns) == ["conc"]
    assert named_inputs("a*exp(-x/t)", columns) == named_inputs("a*(", columns) == []


@settings(max_examples=500)
@given(st.text("xab12.e_+-*/^()[],=`²⁻π \n#'\\:") | st.text(max_size=12))
def test_any_text_parses_or_is_refused(text):
    try:
        source, parameters = with_parameters(text, ["x"])
    except FitError:
        return
    names = [f"x{index + 1}" for index in range(1 + len(parameters))]
    assert canonical(source, names) == source


PIECES = [
    *"xab012.,+-*/^()[]`'\"=<>!&|~#\\:%@{} \n\0\ud800²⁻½πµ٣−·",
    *["run", "when", "`run`", "x1", "x2", "e", "pi", "1e308", "1e-400", "9" * 400, "1_0", "0x1", "1j", "True", "None"],
    *["exp(", "max(", "pow(", " in ", " and ", " not ", " if ", "lambda", "==", "'a'", "'2020-01-01'", "(" * 120],
]
CONDITIONS = st.sampled_from(["x < 2 < b", "run in ('a', c) or not b", "when >= '2020-01-01' & run <> 'a'"])


@st.composite
def mistyped(draw, texts):
    """A well-formed text with a few pieces put in or written over it."""
    text = draw(texts)
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(text)))
        text = text[:start] + draw(st.sampled_from(PIECES)) + text[start + draw(st.integers(0, 3)) :]
    return text


@settings(max_examples=300)
@given(mistyped(equations))
def test_a_mistyped_equation_is_refused_or_can_be_differentiated_and_printed(text):
    named_inputs(text, ["x", "run"])
    with suppress(FitError):
        for term in split_terms(text):
            canonical(term, ["x", "a", "b", "c"])
    try:
        source, parameters = with_parameters(text, ["x"])
    except FitError:
        return
    names = [f"x{index + 1}" for index in range(1 + len(parameters))]
    for each in (source, derivative(source, names[-1])):
        with np.errstate(all="ignore"):
            assert np.asarray(evaluate(parsed(each), np.ones((len(names), 2)))).dtype == float
        assert all(dialect(names).text(each) for dialect in (C, Excel, Latex, Typeset))


@settings(max_examples=300)
@given(mistyped(CONDITIONS | st.builds("{} > {}".format, equations, equations)))
def test_a_mistyped_condition_is_refused_or_picks_rows(text):
    ids = {"x": 0, "a": 1, "b": 2, "c": 3, "run": 4, "when": 5}
    with suppress(UserError):
        holds = parse_condition(text, ids, {4, 5}, lambda *_: 1.0).holds(lambda _: np.arange(3.0), 3)
        assert (holds.dtype, holds.shape) == (bool, (3,))


@given(equations)
def test_the_graph_and_the_tree_agree(text):
    source = canonical(text, ["x", "a", "b", "c"])
    values = list(np.random.default_rng(0).uniform(0.2, 2, (4, 9)))
    with np.errstate(all="ignore"):
        direct = evaluate(parsed(source), values) + np.zeros(9)
        through_graph = computed([graph_of(source)], values)[0] + np.zeros(9)
    assert_allclose(through_graph[np.isfinite(direct)], direct[np.isfinite(direct)], rtol=1e-9)


@pytest.mark.parametrize(
    "source",
    [
        *(f"{name}(x1 * x2, 1 - x2)" if name in OF_TWO_VALUES else f"{name}(x1 * x2 + 0.1)" for name in FUNCTIONS),
        "x1 ** x2 / (x2 - x1 ** 3) - 2 ** (-x2) * e ** x1",
    ],
)
def test_derivatives_match_differences(source):
    at = np.random.default_rng(0).uniform(0.75, 0.9, (2, 20)) * [[0.5], [0.9]]
    for axis, step in enumerate(1e-6 * np.eye(2)[:, :, None]):
        difference = (evaluate(parsed(source), at + step) - evaluate(parsed(source), at - step)) / 2e-6
        assert_allclose(evaluate(parsed(derivative(source, f"x{axis + 1}")), at), difference, rtol=1e-6, atol=1e-8)
