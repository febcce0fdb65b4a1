"""A file is a list of tables: parts join only where they continue one series, and otherwise the reader asks."""

import gzip
import json

import numpy as np
import polars as pl
import pytest

from regapp.errors import FileError
from regapp.files.reading import ReadOptions, read_table, read_text

FIRST, AGAIN, ONWARD = "0,5\n1,7\n2,6\n", "0,50\n1,70\n2,60\n", "3,50\n4,70\n5,60\n"


def defaults(table):
    return [table.columns[index].values.tolist() for index in table.default_xy()]


def question(table):
    return table.doubt(table.default_xy())


@pytest.mark.parametrize(
    "text",
    [
        f"t,v\ns,mg\n{FIRST}\nt,v\ns,mW\n{ONWARD}",
        f"t,v\ns,mg\n{FIRST}s,mW\n{ONWARD}",
        f"[Detector]\nt,v\n{FIRST}\n[Oven]\nt,v\n{ONWARD}",
        f"t,v\n{FIRST}t,v\n{AGAIN}",
        f"t,v\n{FIRST}u,w\n{ONWARD}",
        f"t,v\nSample A\n{FIRST}Sample B\n{AGAIN}",
        f"{FIRST}\n\n{AGAIN}",
        f"t,v\n{FIRST}\nCalibration\n100,50\n200,70\n300,60\n",
        f"t,v\n{FIRST}" + AGAIN.replace("\n", ",1.5\n"),
        "t,v\n2020 Q1,5\n2020 Q2,7\n2020 Q3,6\n2020 JAN,50\n2020 FEB,70\n2020 MAR,60\n",
    ],
)
def test_two_tables_are_a_question_and_each_answer_gives_one(text):
    doubt = question(read_text(text))
    assert [table.rows for table in doubt.tables] == [3, 3] and "--table N" in doubt.message
    first, second, both = (read_text(text, options) for _, options in doubt.choices)
    assert (defaults(first)[1], defaults(second)[1]) == ([5, 7, 6], [50, 70, 60])
    assert defaults(both)[1] == [5, 7, 6, 50, 70, 60]
    assert both.columns[both.series_column].values.tolist() == [0, 0, 0, 1, 1, 1]
    assert not any(map(question, (first, second, both)))


@pytest.mark.parametrize("gap", ["\n", "# pause\n", "t,v\n", "\nSegment 2\nt,v\n", "sensor timed out\n"])
def test_parts_that_continue_a_series_are_one_table(gap):
    table = read_text(f"Segment 1\nt,v\n{FIRST}{gap}{ONWARD}")
    assert defaults(table) == [[0, 1, 2, 3, 4, 5], [5, 7, 6, 50, 70, 60]]


def test_stacked_tables_are_matched_by_name_and_named_by_title():
    table = read_text(f"Up\nt,v\n{FIRST}\nDown\nv,t\n9,0\n8,1\n7,2\n", ReadOptions(table="all"))
    assert defaults(table) == [[0, 1, 2, 0, 1, 2], [5, 7, 6, 9, 8, 7]]
    assert table.columns[table.series_column].categories == ("Up", "Down")


def test_a_table_far_down_a_long_file_is_found_by_number_or_by_its_header():
    text = "".join(
        f"[{name}]\nt\tv\n" + "".join(f"{n}\t{k}.5\n" for n in range(40_000)) for k, name in enumerate("ABC")
    )
    assert [table.title for table in question(read_text(text)).tables] == ["A", "B", "C"]
    for options in (ReadOptions(table=2), ReadOptions(header_row=40_004)):
        assert defaults(read_text(text, options)) == [list(range(40_000)), [1.5] * 40_000]
    with pytest.raises(FileError, match="no table 4, only 3"):
        read_text(text, ReadOptions(table=4))


def test_a_lone_column_ends_at_a_title():
    table = read_text("$TIME:\n300\n$DATA:\n5\n7\n6\n9\n$ROI:\n0\n")
    assert defaults(table) == [[1, 2, 3, 4], [5, 7, 6, 9]]


def test_a_small_table_gives_way_with_a_note():
    table = read_text("t,v\n" + "".join(f"{n},{n % 7}\n" for n in range(50)) + f"\nCheck\nlisted,found\n{FIRST}")
    assert (len(defaults(table)[0]), table.notes) == (50, ("This is table 1, the largest of the 2 in the file.",))


@pytest.mark.parametrize("top", ["30,2\nt,v\n", "3,1,0\n", "9,9\n# t,v\n", '0,3,0\n4\n"t  v"\n'])
def test_a_row_of_settings_is_no_point(top):
    assert defaults(read_text(top + FIRST)) == [[0, 1, 2], [5, 7, 6]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("500,12\n" + "".join(f"{n},3.5\n" for n in range(9)), "the first is unlike the rest"),
        ("We had 3 results in 2019 and\nthey had 4 results in 2020 too\n", "are mostly words"),
        ("Land,2001,2002,2003,2004\nA,1,2,3,5\nB,4,6,7,8\n", "the header runs from 2001 to 2004"),
        ("dilution,OD\n1:10,2.1\n1:20,1.7\n", "cells such as '1:10'"),
        ("step,OD\n1:20,2.1\n1:40,1.7\n1:80,1.1\n", "cells such as '1:20'"),
        ("Date,max,min\n5-Jan,3,1\n6-Jan,4,2\n", "cells such as '5-Jan'"),
        ("f\tgain\n1\t(-1dB,5°)\n2\t(-3dB,9°)\n", "cells such as '(-1dB,5°)'"),
    ],
)
def test_what_is_not_plain_is_asked_and_the_answers_settle_it(text, cause):
    doubt = question(read_text(text))
    assert cause in doubt.message and "--" not in doubt.question
    assert not any(question(read_text(text, options)) for _, options in doubt.choices)


def test_rows_as_series_can_be_stacked():
    table = read_text("Land,2001,2002,2003\nA,1,2,3\nB,4,6,7\n", ReadOptions(transpose=True, table="all"))
    assert defaults(table) == [[2001, 2002, 2003] * 2, [1, 2, 3, 4, 6, 7]]
    assert table.columns[table.series_column].categories == ("A", "B")


@pytest.mark.parametrize(
    ("values", "code"),
    [
        ("12.5 -999 14", "-999"),
        ("0 4200 -99.9 800", "-99.9"),
        ("12 9999.9 15", "9999.9"),
        ("1.5 9.9e37 2", "9.9e+37"),
        ("97 99 98", None),
        ("-80 -99 -60", None),
        ("1 400 999 700", None),
    ],
)
def test_a_likely_code_far_from_the_rest_is_a_question(values, code):
    text = "t,v\n" + "".join(f"{row},{value}\n" for row, value in enumerate(values.split()))
    doubt = question(read_text(text))
    assert (doubt is None) == (code is None)
    if doubt:
        assert f"--missing {code}" in doubt.message
        missing, measured = (defaults(read_text(text, options))[1] for _, options in doubt.choices)
        assert (np.isnan(missing).sum(), measured) == (1, list(map(float, values.split())))


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("temp:21.5,hum:40\ntemp:22,hum:41\n", {"temp": [21.5, 22], "hum": [40, 41]}),
        ("t:21 h:40 A1:7\nt:22 h:41 A1:9\n", {"t": [21, 22], "h": [40, 41], "A1": [7, 9]}),
        ("Ready\nT = 2 K\np = 7 Pa\n\nT = 3 K\np = 8 Pa\n", {"T (K)": [2, 3], "p (Pa)": [7, 8]}),
        ("0:00:01 -> a: 5\n0:00:02 -> b: 6\n0:00:03 -> a: 7\n0:00:04 -> b: 8\n", {"b": [np.nan, 6, np.nan, 8]}),
    ],
)
def test_each_label_is_a_column(text, columns):
    table = read_text(text)
    for name, values in columns.items():
        np.testing.assert_array_equal(table.columns[table.find(name)].values, values)


@pytest.mark.parametrize(
    "row", ["2024-03-0{n}T06:30,{n}.5", "Mon 10:3{n},{n}.5", "north 2024-03-0{n}T06:30,{n}.5", "0.{n},{n}.5,gain=2"]
)
def test_a_time_or_a_remark_is_no_label(row):
    table = read_text("when,level\n" + "".join(row.format(n=n) + "\n" for n in range(1, 5)))
    assert table.columns[table.find("level")].values.tolist() == [1.5, 2.5, 3.5, 4.5]


def test_labels_that_take_turns_are_series():
    assert read_text("".join(f"{n},temp,2{n}\n{n},hum,6{n}\n" for n in range(4))).series_column == 1


@pytest.mark.parametrize(
    ("header", "row", "xy"),
    [
        ("Run,conc,density", "{group},{square},{other}", ("conc", "density")),
        ("stamp,Year,s1970,Temp", "2020-01-1{n},2020,{unix},{other}", ("stamp", "Temp")),
        ("t (s),Time,v", "{square},10:00:0{n},{other}", ("t (s)", "v")),
        ("Scan,gain,f,v", "{n},5,{square},{other}", ("f", "v")),
        ("Year,Month,v", "2020,{month},{other}", ("Date", "v")),
        ("v,day", "{other},2020-01-1{n}", ("day", "v")),
    ],
)
def test_defaults_are_no_id_constant_counter_or_second_clock(header, row, xy):
    rows = [
        row.format(n=n, group=n // 3, square=n * n, other=n % 4 + 0.5, unix=1_578_614_400 + 86_400 * n, month=n + 1)
        for n in range(6)
    ]
    table = read_text("\n".join([header, *rows]))
    assert tuple(table.columns[index].name for index in table.default_xy()) == xy


def test_text_is_kept_as_categories():
    table = read_text("x,y,state\n1,2,on\n2,3,off\n3,5,\n4,7,on\n5,8,off\n")
    state = table.columns[table.index_of("state")]
    np.testing.assert_array_equal(state.values, [0, 1, np.nan, 0, 1])
    assert (state.categories, table.usable, table.group_columns) == (("on", "off"), (0, 1), (2,))


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("R (kΩ),v\n1k,1\n2.2k,2\n", "'1k' was read as 1000"),
        ("t,v\n1:30,1\n1:45,2\n", "1:30 were read as hours and minutes"),
        ("t,v\n23:00:00,1\n23:30:00,2\n00:00:00,4\n", "count on past midnight"),
        ("t,v\n2024-11-03,1\n2024-12-03,2\n13/03/2024,4\n", "day and month were swapped back"),
        ("d,t,v\n2020-01-01,,1\n2021-01-01,06:00,2\n", "put at the start of its day"),
        ("# missing values are -999\nt,v\n-999,1\n2,3\n", "-999 was taken for a missing value"),
    ],
)
def test_a_rule_that_changes_a_value_is_stated(text, note):
    table = read_text(text)
    assert note in table.notes_for([0])[0] and not table.notes_for([table.find("v")])


@pytest.mark.parametrize(("last", "rows"), [("4,1", 3), ("4,1,2.", 3), ("4,1,2.50", 4), ("4,1\n", 4)])
def test_a_last_line_that_was_cut_short_is_left_out(tmp_path, last, rows):
    (path := tmp_path / "log.csv").write_text("t,a,b\n1,5,2.10\n2,6,2.25\n3,8,2.30\n" + last)
    assert len(read_table(path).columns[0].values) == rows


RECORDS = [{"t": 1, "v": 1.234}, {"t": 2, "v": 987}]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"about": {"n": 2}, "hourly": {"t": [1, 2], "v": [1.234, 987]}}).encode(),
        "\n".join(map(json.dumps, RECORDS)).encode(),
        gzip.compress(json.dumps({"data": RECORDS}).encode()),
        gzip.compress(b"t,v\n1,1.234\n2,987\n"),
        None,
    ],
    ids=["arrays", "lines", "packed records", "packed text", "parquet"],
)
def test_formats_with_a_signature(tmp_path, content):
    pl.DataFrame(RECORDS).write_parquet(path := tmp_path / "data")
    if content:
        path.write_bytes(content)
    assert {each.name: each.values.tolist() for each in read_table(path).columns} == {"t": [1, 2], "v": [1.234, 987]}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("<Doc>\n<Cells>\n1\n2\n</Cells>\n</Doc>\n", "XML"),
        ("##TITLE=a\n##XYDATA=(X++(Y..Y))\n600 1 2\n604 3 4\n", "JCAMP-DX"),
        ("##TITLE=a\n##YFACTOR=0.01\n##XYPOINTS=(XY..XY)\n600,1\n604,3\n", "JCAMP-DX"),
        ("%PDF-1.4\n1 0\n2 0\n", "PDF"),
        ('{"t": [1, 2\n3, 4\n', "not valid JSON"),
    ],
)
def test_other_formats_are_refused_by_name(text, name):
    with pytest.raises(FileError, match=name):
        read_text(text)
