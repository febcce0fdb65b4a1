"""Random tables in random forms read back exactly, and nothing at all makes the reader crash."""

import datetime
from contextlib import suppress
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from regapp.errors import FileError
from regapp.files.reading import ReadOptions, read_table, read_text

DATE_FORMS = [
    *["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y %H:%M", "%m/%d/%y %I:%M:%S %p"],
    *["%d %b %Y", "%B %d, %Y", "%Y-%m", "%Y-%m-%d %H:%M:%SZ"],
]
NUMBER_FORMS = ["{:f}", "{:,f}", "{:E}", "{:+f}", "{:f}%", "${:,f}"]


@st.composite
def columns(draw, length, mark, may_have_gaps):
    """The cells as written, and the values that they stand for."""
    if draw(st.integers(0, 3)) == 0:
        form = draw(st.sampled_from(DATE_FORMS))
        moments = st.datetimes(datetime.datetime(1970, 1, 1), datetime.datetime(2040, 1, 1))
        cells = [draw(moments).strftime(form) for _ in range(length)]
        return cells, np.array([datetime.datetime.strptime(cell, form) for cell in cells], "datetime64[us]")
    form, minus = draw(st.sampled_from(NUMBER_FORMS)), draw(st.sampled_from("-−"))
    places, size = draw(st.integers(0, 5)), 10 ** draw(st.integers(1, 12))
    numbers = [Decimal(draw(st.integers(-size, size))).scaleb(-places) for _ in range(length)]
    spelling = str.maketrans({"-": minus} | ({".": ",", ",": "."} if mark == "," else {}))
    cells, values = [form.format(each).translate(spelling) for each in numbers], np.array(numbers, float)
    if may_have_gaps and draw(st.booleans()):
        row = draw(st.integers(1, length - 1))
        cells[row], values[row] = draw(st.sampled_from(["NA", "***", "---", "#N/A", "inf", ""])), np.nan
    return cells, values


@st.composite
def files(draw):
    separator = draw(st.sampled_from([",", ";", "\t", "|", "   "]))
    mark = draw(st.sampled_from(".,"))
    length, width = draw(st.integers(3, 8)), draw(st.integers(2, 4))
    table = [draw(columns(length, mark, may_have_gaps=index > 0)) for index in range(width)]
    # Except between semicolons, 1.234 is a decimal unless some column shows a decimal comma.
    if mark == "," and separator != ";":
        table[0] = [f"{row},5" for row in range(length)], np.arange(length) + 0.5
    quote_all, ending = draw(st.booleans()), draw(st.sampled_from(["", separator]))

    def line(cells):
        parts = separator[0]
        quoted = [f'"{cell}"' if quote_all or parts in cell or (parts == " " and not cell) else cell for cell in cells]
        return separator.join(quoted) + ending

    names = draw(st.sampled_from([None, ["time", "Temp °C", "load", "größe"][:width]]))
    lines = [line(cells) for cells in zip(*(cells for cells, _ in table), strict=True)]
    interruption = draw(st.sampled_from([[], [""], ["# paused"], [line(names)] if names else []]))
    lines[2:2] = interruption
    if names:
        lines[:0] = [line(names), *draw(st.sampled_from([[], [line(["[s]"] * width)]]))]
    lines[:0] = draw(st.sampled_from([[], ["Results", ""], ["# run 12, 2020-01-01"], ["Gain: 5", "Mode: fast", ""]]))
    lines += draw(st.sampled_from([[], [line(["Total"] + ["1"] * (width - 1))], ["", "Source: our lab, 2021"]]))
    text = draw(st.sampled_from(["\n", "\r\n", "\r"])).join(lines)
    encodings = ["utf-8", "utf-8-sig", "utf-16"] + ["cp1252"] * ("−" not in text)
    return text.encode(draw(st.sampled_from(encodings))), names, [values for _, values in table]


def matches(column, values):
    if values.dtype.kind == "M":
        seconds = (column.to_dates(column.values) + np.timedelta64(500, "ms")).astype("datetime64[s]")
        return np.array_equal(seconds, values)
    return np.array_equal(column.values, values, equal_nan=True)


def answers(path, table, index):
    """The column after each way of answering its questions. Once "99,999" is 99999, it may be a missing code."""
    if not (doubt := table.doubt([index])):
        return [table.columns[index]]
    settled = (read_table(path, options) for _, options in doubt.choices)
    return [column for each in settled if index < len(each.columns) for column in answers(path, each, index)]


@settings(max_examples=250)
@given(files())
def test_a_table_reads_back_exactly_or_is_in_doubt(tmp_path_factory, file):
    content, names, expected = file
    path = tmp_path_factory.getbasetemp() / "random.txt"
    path.write_bytes(content)
    table = read_table(path)
    assert table.usable == tuple(range(len(expected)))
    assert names is None or [column.name for column in table.columns] == names
    for index, values in enumerate(expected):
        assert any(matches(column, values) for column in answers(path, table, index))


@st.composite
def reports(draw):
    """A file of several tables with titles, settings and missing codes, and each table's x and y."""
    separator = draw(st.sampled_from([",", ";", "\t", "  "]))
    lines, tables = [], []
    for title in ["Detector", "Oven", "Pump"][: draw(st.integers(1, 3))]:
        length, start = draw(st.integers(3, 9)), draw(st.integers(0, 20))
        x = [start + row / 2 for row in range(length)]
        y = draw(st.lists(st.integers(0, 400).map(lambda n: n / 10), min_size=length, max_size=length))
        cells = [[f"{value:.1f}" for value in row] for row in zip(x, y, strict=True)]
        if code := draw(st.sampled_from([None, "-999", "-9999.0", "9999.9"])):
            row = draw(st.integers(0, length - 1))
            cells[row][1], y[row] = code, np.nan
        settings = draw(st.sampled_from([[], [["Gain", "5"], ["Rate", "2.5"]], [["7", "100"]], [["1", "0", "2.5"]]]))
        names = draw(st.sampled_from([["Time", "Signal"], ["Time", "Value"], ["Depth", "Load"]]))
        units = draw(st.sampled_from([[], [["[s]", "[mg]"]], [["[s]", "[mW]"]]]))
        lines += [*draw(st.sampled_from([[], [[""]]])), [title], *settings, names, *units, *cells]
        tables.append((x, y))
    return "".join(separator.join(line) + "\n" for line in lines), tables


@settings(max_examples=150)
@given(reports())
def test_each_of_several_tables_reads_back_exactly_or_is_a_question(report):
    text, tables = report
    first = read_text(text)
    assert len(first.tables) == len(tables)
    assert len(tables) == 1 or first.doubt([0, 1]).tables
    for number, (x, y) in enumerate(tables, 1):
        table = read_text(text, ReadOptions(table=number))
        if doubt := table.doubt([0, 1]):
            table = read_text(text, doubt.choices[0][1])
        np.testing.assert_array_equal([column.values for column in table.columns], [x, y])


PIECES = [*'\n\n\n\r,,;\t|  "#-.:/%e', "1", "23", "4.5", "1,234", "x", "Total", "NA", "3/4/2020", "12:30", "Jan", "é"]
OPTIONS = st.builds(
    ReadOptions,
    separator=st.sampled_from([None, None, ",", " ", ".", "\\", "^", "é"]),
    decimal=st.sampled_from([None, ","]),
    header_row=st.sampled_from([None, None, 0, 1, 2]),
    date_order=st.sampled_from([None, "ymd"]),
    transpose=st.sampled_from([False, False, True]),
)


def check_whole(table):
    assert len({len(column.values) for column in table.columns}) == 1
    assert set(table.default_xy()) <= set(table.usable)
    assert not any(np.isinf(column.values).any() for column in table.columns)
    assert all(line > 0 for line, _ in table.skipped(table.usable))


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), min_size=4, max_size=60).map("".join), OPTIONS)
def test_any_text_gives_a_table_or_a_refusal(text, options):
    with suppress(FileError):
        check_whole(read_text(text, options))


@pytest.mark.parametrize("start", [b"", b"1,2\n", b"\xff\xfe", b"x^", b"\x1f\x8b"])
@given(rest=st.binary())
def test_any_bytes_give_a_table_or_a_refusal(tmp_path_factory, start, rest):
    path = tmp_path_factory.getbasetemp() / "random.bin"
    path.write_bytes(start + rest)
    with suppress(FileError):
        check_whole(read_table(path))


# Each example starts a process, so there are few.
@pytest.mark.parametrize("start", [b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15"])
@settings(max_examples=4)
@given(rest=st.binary())
def test_a_damaged_binary_file_is_refused(tmp_path_factory, start, rest):
    path = tmp_path_factory.getbasetemp() / "random.bin"
    path.write_bytes(start + rest)
    with pytest.raises(FileError, match="damaged"):
        read_table(path)
