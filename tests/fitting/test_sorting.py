import numpy as np
import pytest
from numpy.testing import assert_array_equal

from regapp.fitting.sorting import ascending
from tests.reference import SPREADS, spread_x


@pytest.mark.parametrize("kind", [*SPREADS, "stray", "unix"])
@pytest.mark.parametrize("first", [5.0, -1e12, 1e99, np.inf, np.nan])
def test_the_order_is_that_of_a_stable_sort(kind, first):
    x = np.append(first, spread_x(kind, 65_535))
    order, ordered = ascending(x)
    assert_array_equal(order, np.argsort(x, kind="stable"))
    assert_array_equal(ordered, np.sort(x))
