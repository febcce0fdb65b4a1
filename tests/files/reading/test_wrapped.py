"""One series written several values a line is noticed, and tables are not taken for one."""

import numpy as np
import pytest

from regapp.errors import FileError
from regapp.files.reading import ReadOptions, read_text

RANDOM = np.random.default_rng(0)
SMOOTH = np.round(np.sin(np.arange(83) / 9) + RANDOM.normal(0, 0.02, 83), 2)
NOISE = np.round(RANDOM.normal(10, 1, 83), 2)
X = np.sort(RANDOM.uniform(0, 10, (30, 1)), axis=0)


def written(rows, separator=" "):
    return "".join(separator.join(f"{value:.2f}" for value in row) + "\n" for row in rows)


def wrapped(values, width, separator=" "):
    return written((values[start : start + width] for start in range(0, len(values), width)), separator)


def y_after_the_question(text):
    table = read_text(text)
    doubt = table.doubt(table.default_xy())
    assert "one series wrapped over lines" in doubt.question and "--wrapped" in doubt.message
    assert len(read_text(text, doubt.choices[1][1]).usable) > 2
    table = read_text(text, doubt.choices[0][1])
    x, y = (table.columns[index].values for index in table.default_xy())
    assert x.tolist() == list(range(1, len(y) + 1)) and not table.doubt(table.usable)
    return y.tolist()


@pytest.mark.parametrize("separator", [" ", "   ", ",", ", ", ";", "\t"])
@pytest.mark.parametrize(("values", "width"), [(SMOOTH[:80], 8), (SMOOTH, 5), (NOISE[:81], 5), (NOISE, 8)])
def test_a_wrapped_series_is_a_question_and_then_one_column(values, width, separator):
    assert y_after_the_question(wrapped(values, width, separator)) == values.tolist()


@pytest.mark.parametrize(
    "change",
    [
        str.rstrip,
        lambda text: f"Tide gauge\n83\n{text}\nSource: the harbour\n",
        lambda text: text.replace("\n", ";\r\n").replace(".", ","),
    ],
)
def test_what_surrounds_a_wrapped_series_is_no_part_of_it(change):
    assert y_after_the_question(change(wrapped(NOISE, 5, ";"))) == NOISE.tolist()


def test_missing_values_keep_their_places():
    text = "missing values are -99\n1,2,,4\n5,NA,-99,8\n9\n"
    values = read_text(text, ReadOptions(wrapped=True)).columns[0].values
    np.testing.assert_array_equal(values, [1, 2, np.nan, 4, 5, np.nan, np.nan, 8, 9])


def test_the_table_is_chosen_first():
    text = f"a b c\n{wrapped(NOISE[:30], 3)}\nd e f\n{wrapped(SMOOTH[:31], 3)}"
    _, (_, second), (_, both) = read_text(text, ReadOptions(wrapped=True)).doubt([0]).choices
    assert read_text(text, second).columns[0].values.tolist() == SMOOTH[:31].tolist()
    with pytest.raises(FileError, match="from one table"):
        read_text(text, both)


TABLES = {
    "x and replicates": np.hstack([X, 2 * X + RANDOM.normal(0, 0.5, (30, 4))]),
    "several measures of x": np.hstack([X, X + RANDOM.normal(0, 0.5, (30, 4))]),
    "a band round a count": np.arange(30)[:, None] + [0, 0.3, 0.6],
    "replicates alone": RANDOM.normal(0, 5, (30, 1)) + RANDOM.normal(size=(30, 5)),
    "unlike scales": RANDOM.normal([1, 50, 7, 0], [1, 9, 2, 0.1], (30, 4)),
}


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("cut", [0, 1])
def test_a_table_is_not_in_doubt_even_if_its_last_row_is_cut(name, cut):
    *rows, last = TABLES[name]
    assert not read_text(written([*rows, last[: len(last) - cut]])).doubt([0, 1])


@pytest.mark.parametrize("text", ["1 2 3\n4 5 6\n7 8 9\n", "a b c d e\n" + wrapped(SMOOTH, 5), wrapped(NOISE[:80], 5)])
def test_nor_is_a_tiny_table_or_one_with_names_or_plain_noise(text):
    assert not read_text(text).doubt([0, 1])
