"""A Hypothesis strategy for well-formed equations in x, a, b and c."""

from hypothesis import strategies as st

from regapp.expression.functions import FUNCTIONS, OF_TWO_VALUES


def _grown(parts):
    return st.one_of(
        st.builds("({} {} {})".format, parts, st.sampled_from("+-*/^*+"), parts),
        st.builds("{}({})".format, st.sampled_from(["-", *sorted(set(FUNCTIONS) - OF_TWO_VALUES)]), parts),
        st.builds("{}({}, {})".format, st.sampled_from(sorted(OF_TWO_VALUES)), parts, parts),
    )


equations = st.recursive(st.sampled_from(["x", "x", "a", "b", "c", "0", "2", "0.5", "pi"]), _grown, max_leaves=8)
