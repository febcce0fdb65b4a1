"""The table is found, named and accounted for, whatever surrounds it."""

import numpy as np
import pytest

from regapp.errors import FileError
from regapp.files.reading import ReadOptions, read_text

X, Y = [0.5, 2, 3.5], [10, 20.25, 30]
ROWS = "0.5,10\n2,20.25\n3.5,30\n"


def rows(separator, before="", after=""):
    return "".join(f"{before}{line}{after}\n" for line in ROWS.replace(",", separator).splitlines())


LAYOUTS = {
    "no header": (ROWS, "col1", "col2"),
    "pipes": ("a|b\n" + rows("|"), "a", "b"),
    "markdown": ("```\n| a | b |\n|---|--:|\n" + rows(" | ", "| ", " |") + "```\n", "a", "b"),
    "sep line": ("sep=~\na~b\n" + rows("~"), "a", "b"),
    "space after separator": ('"a, 1", "b"\n' + rows(", "), "a, 1", "b"),
    "titles": ("Run 7 of 2020\n\nOperator,Ann\nGain,5\n\na,b\n" + ROWS, "a", "b"),
    "settings touch the header": ("Model,DSO\nPoints,3\na,b\n" + ROWS, "a", "b"),
    "many settings": ("".join(f"key {n},{n}\n" for n in range(400)) + "a,b\n" + ROWS, "a", "b"),
    "settings and no header": ("Gain,5\nPoints,3\n" + ROWS, "col1", "col2"),
    "title and no header": ("My measurements\n" + ROWS, "col1", "col2"),
    "count line": ("3\n" + rows(" "), "col1", "col2"),
    "commented header": ("# made in 2020, by me\n#\n# a b\n" + rows("  "), "a", "b"),
    "commented csv header": ("# notes\n#a,b\n" + ROWS, "a", "b"),
    "comment below header": ("a,b\n# first run\n" + ROWS, "a", "b"),
    "distant comment": ("# two words\n# and then some more\n# and yet more\n" + rows("  "), "col1", "col2"),
    "names with symbols": ("Run,A\nTemp °C,Change %\n" + ROWS, "Temp °C", "Change %"),
    "units": ("a,b\ns,[mV]\n" + ROWS, "a (s)", "b (mV)"),
    "commented units": ("#a  b\n#yr  m/s\n" + rows("  "), "a (yr)", "b (m/s)"),
    "group names": ("Results,\na,b\n" + ROWS, "a", "b"),
    "units in blank-parted names": ("Time (s) Force (N)\n" + rows(" "), "Time (s)", "Force (N)"),
    "phrases": ("elapsed time   net force\n" + rows("    "), "elapsed time", "net force"),
    "ruler": ("a     b\n----  ----\n" + rows("    "), "a", "b"),
    "marker": ("a\tb\n>>>>>Begin Spectral Data<<<<<\n" + rows("\t") + ">>>>>End<<<<<\n", "a", "b"),
    "jcamp": ("##TITLE=x\n##NPOINTS=3\n##XYPOINTS=(XY..XY)\n" + rows(", ") + "##END=\n", "col1", "col2"),
    "numbers as names": ("nm,254\n" + ROWS, "nm", "254"),
    "blank corner": (",220.5\n" + ROWS, "col1", "220.5"),
    "duplicates": ("a,a\n" + ROWS, "a", "a_2"),
    "long header": ("a,b,c,d\n" + ROWS, "a", "b"),
    "short header": ("a,b\n" + rows(",", after=",7"), "a", "b"),
    "line break in a name": ('"a\r\n(s)","b\nc\nd"\n' + ROWS, "a (s)", "b c d"),
    "R": ('"a" "b"\n"1" 0.5 10\n"2" 2 20.25\n"3" 3.5 30\n', "a", "b"),
    "R unquoted": ("a\tb\nu\t0.5\t10\nv\t2\t20.25\nw\t3.5\t30\n", "a", "b"),
    "pandas": (",a,b\n0,0.5,10\n1,2,20.25\n2,3.5,30\n", "a", "b"),
    "printed frame": ("     a      b\n0  0.5  10.00\n1  2.0  20.25\n2  3.5  30.00\n", "a", "b"),
    "years as names": ("Country,2001,2002\nA,0.5,10\nB,2,20.25\nC,3.5,30\n", "2001", "2002"),
    "trailing separators": ("a;b;\n" + rows(";", after=";") + ";;\n;;\n", "a", "b"),
    "ragged": ("a,b\n0.5,10\n2,20.25,checked\n3.5,30\n", "a", "b"),
    "interruptions": ("a,b\n0.5,10\n\n# 1,2\n#1,2\n2,20.25\n\na,b\n3.5,30\n", "a", "b"),
    "totals": ("a,b\n" + ROWS + "Total,60.25\nMean,20\n\nSource: survey, 2020\n", "a", "b"),
    "totals among labels": ("who,a,b\n" + rows(",", "Max,") + "Total,6,60.25\n", "a", "b"),
    "statistics among labels": ("who,a,b\n" + rows(",", "S,") + "\nMean,2,20\nSD,1.5,10\nCV %,75,50\n", "a", "b"),
    "a true mean and its like": ("who,a,b\n" + rows(",", "S,") + "Mean,2,20.1\nSpread,1.5,10\n95% CI,3,25\n", "a", "b"),
    "a true sum by a longer name": ("who,a,b\n" + rows(",", "S,") + "Total sales,6,60.25\n", "a", "b"),
    "settings that name a unit": ("Start,0.0\nEnd,15.0\nUnits,mV\nFactor,0.001\na,b\n" + ROWS, "a", "b"),
    "extremes among labels": ("who,a,b\n" + rows(",", "S,") + "Min,0.5,10\nMax,3.5,30\n", "a", "b"),
    "statistic labelled on its right": ("a,b\n" + ROWS + "2,20,average\n", "a", "b"),
    "subtotals": (
        "who,a,b\nA,0.5,10\nA Total,0.5,10\nB,2,20.25\nB,3.5,30\nB Total,5.5,50.25\nGrand Total,6,60.25\n",
        "a",
        "b",
    ),
    "names in another order": ("a,b\n" + ROWS + "b,a\n40,5\n", "a", "b"),
    "comment in quotes": ('"# Weights of boys"," in 2000"\n"month","kg"\n' + ROWS, "month", "kg"),
    "lines in quotes": ('"a,b"\n' + rows(",", '"', '"'), "a", "b"),
    "pairs in brackets": (rows(", ", "(", "),"), "col1", "col2"),
    "doubled tabs": ("a\tb\n" + rows("\t\t"), "a", "b"),
    "two stray quotes": ('a,b,c\n0.5,10,"big one\n2,20.25,\n3.5,30,2" tube\n', "a", "b"),
    "results beside": ("slope,2.1,,a,b\nr2,0.9,,0.5,10\n,,,2,20.25\n,,,3.5,30\n", "a", "b"),
    "settings below": ("a,b\n" + ROWS + "\nGain,5\nPoints,3\n", "a", "b"),
    "second table": ("a,b\n" + ROWS + "\nc,d\n7,8\n9,10\n", "a", "b"),
    "labels with blanks": (
        "city        a      b\nNew York  0.5     10\nRome        2  20.25\nLa Paz    3.5     30\n",
        "a",
        "b",
    ),
    "labels with numbers": ("id\ta\tb\n" + rows("\t", "Sample 1\t"), "a", "b"),
    "tabs that align": ("a\t\tb\n0.5\t\t10\n2.00000000\t20.25\n3.5\t\t30\n", "a", "b"),
    "tabs and blanks": ("a b\n0.5\t10\n2 20.25\n3.5   30 # last\n", "a", "b"),
    "stray quote": ('a,b,c\n0.5,10,5" pipe\n2,20.25,"x\n3.5,30,y\n', "a", "b"),
    "settings above a marker": ("Method\tramp\nStart\n" + rows("\t", after="\t7"), "col1", "col2"),
    "segments": ("".join(f"Samples,3\nX0,0\nEnd,\na,b\n{row}\n\n" for row in ROWS.split()), "a", "b"),
    "settings in the columns": ("X0,0,0\nStep,1,1\nEnd\nt,a,b\n" + rows(",", ","), "a", "b"),
    "rows left by a filter": (",a,b\n7,0.5,10\n2,2,20.25\n3,3.5,30\n", "a", "b"),
    "units of a potentiostat": (
        "Pt\ta\tb\n#\ts\tV vs. Ref.\n0\t0.5\t10\n1\t2\t20.25\n2\t3.5\t30\n",
        "a (s)",
        "b (V vs. Ref.)",
    ),
    "settings beside": ("Record Length,3,,0.5,10,\nSource,CH1,,2,20.25,\n,,,3.5,30,\n", "col4", "col5"),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_same_numbers_come_from_every_layout(name):
    text, x_title, y_title = LAYOUTS[name]
    table = read_text(text)
    x, y = (table.columns[index] for index in table.default_xy())
    assert (x.title, y.title, x.values.tolist(), y.values.tolist()) == (x_title, y_title, X, Y)


def test_a_logger_with_four_header_lines():
    table = read_text(
        '"TOA5","Site","CR1000","1234"\n"TIMESTAMP","RECORD","Batt","AirT"\n"TS","RN","Volts","Deg C"\n'
        '"","","Min","Avg"\n"2020-01-01 00:00:00",0,12.5,"NAN"\n"2020-01-01 06:00:00",1,12.4,3.5\n'
    )
    assert [column.title for column in table.columns][::3] == ["TIMESTAMP", "AirT (Deg C)"]
    assert table.columns[0].values.tolist() == [0, 0.25]
    assert table.default_xy() == (0, 2)
    assert table.skipped([0, 3]) == [(5, "AirT is missing ('NAN')")]


def test_a_gap_in_aligned_columns_stays_in_its_column():
    table = read_text("  t     a     b\n  1   1.5   2.5\n  2         3.5\n  3   4.5   5.5\n")
    np.testing.assert_array_equal(table.columns[1].values, [1.5, np.nan, 4.5])
    assert table.columns[2].values.tolist() == [2.5, 3.5, 5.5]


def test_a_remark_beside_aligned_columns_leaves_the_last_one_whole():
    table = read_text("   t     v\n" + "   1   1.5\n" * 100 + "   2   2.5  Provisional\n")
    assert table.columns[1].values[-1] == 2.5


def test_a_minus_sign_may_take_the_only_blank():
    table = read_text(" 1.0E+00 2.0E+00\n 2.0E+00-3.0E-01\n 3.0E+00 4.0E+00\n")
    assert table.columns[1].values.tolist() == [2, -0.3, 4]


def test_a_comment_mark_does_not_shift_the_names():
    table = read_text("#        mean   of days\n1958  1   1.5      30\n1958  2   2.5      31\n")
    assert table.columns[table.find("mean")].values.tolist() == [1.5, 2.5]


def test_every_line_is_accounted_for():
    table = read_text('Title\nx,y,note\n1,oops,\n\n2,4,"two\nlines"\n# pause\n3,,\nbad,8,\n5,10,\nTotal,22,\n')
    assert table.skipped([0, 1]) == [
        (3, "y is 'oops', not a number like the others"),
        (8, "y is empty"),
        (9, "x is 'bad', not a number like the others"),
    ]
    assert table.skipped([0, 1], limit=1) == table.skipped([1])[:1]
    assert table.ignored == ((1, "above the table: Title"), (7, "a comment: # pause"), (11, "a total: Total,22,"))


@pytest.mark.parametrize("first", ["NA,NA", "about 1,2", "1,high", ",2", "1"])
def test_a_spoiled_first_row_is_not_taken_for_the_header(first):
    table = read_text(f"a,b\n{first}\n{ROWS}")
    assert [column.name for column in table.columns] == ["a", "b"]
    assert [line for line, _ in table.skipped([0, 1])] == [2]


def test_a_total_that_recurs_is_a_category():
    table = read_text("sex,year,n\nMale,1,4\nTotal,1,9\nMale,2,5\nTotal,2,11\n")
    assert table.columns[2].values.tolist() == [4, 9, 5, 11]


@pytest.mark.parametrize(("name", "xy"), [("id", (1, 2)), ("", (1, 2)), ("day", (0, 1))])
def test_a_counter_is_passed_over_unless_it_is_a_quantity(name, xy):
    assert read_text(f"{name},a,b\n1,5,6\n2,7,9\n3,8,8\n").default_xy() == xy


def test_a_number_cut_in_two_by_its_comma_is_skipped():
    table = read_text("a,b\n1,950.5\n2,1,234.5\n3,2,5\n4,7.5\n5,8.5\n")
    assert [line for line, _ in table.skipped([1])] == [3, 4]


@pytest.mark.parametrize(
    "body",
    [
        "1,5,2,5 2,5,3,25",
        "0,2,5 10,3,7 20,4,1",
        "0,2,5 10,3 20,4,1 30,6 40,7",
        "2020-01-01,-2,5 2020-01-02,3,7",
        "0.5,950 1.5,1,200 2.5,$1,234,567.5",
    ],
)
def test_rows_that_outgrow_the_header_by_commas_in_numbers_are_in_doubt(body):
    text = "a,b\n" + body.replace(" ", "\n")
    doubt = read_text(text).doubt([1])
    assert "inside numbers" in doubt.message and doubt.message.endswith("--separator ,")
    settled = read_text(text, doubt.choices[0][1])
    assert len(settled.columns) > 2 and not settled.doubt(settled.usable)


def test_blanks_that_may_group_thousands_are_in_doubt():
    assert "'1990 8 558 835'" in read_text("Year People\n1990 8 558 835\n2000 8 872 109\n").doubt([1]).question
    assert not read_text("My data\n1990   8   558\n2000   8   872\n").doubt([1])


def test_a_few_decimals_cut_by_their_commas_are_skipped():
    table = read_text("t,v\n" + "1,21\n" * 150 + "2,21,5\n3,22\n4,22,5\n")
    assert [line for line, _ in table.skipped([1])] == [152, 154]


def test_named_rows_without_a_header_may_be_series():
    text = "time,0,1,2,3,4\nconc,10,8.1,6.6,5.4,4.4\n"
    table = read_text(text)
    assert read_text(text, table.options).doubt(table.default_xy())
    (_, series), _, (_, points) = table.doubt(table.default_xy()).choices
    assert read_text(text, series).columns[1].values.tolist() == [10, 8.1, 6.6, 5.4, 4.4]
    assert read_text(text, points).columns[1].values.tolist() == [0, 10]


@pytest.mark.parametrize("last", ["Max", "SD", "SD SE", "Total Total", "Total-N C Total-P"])
def test_a_name_that_is_also_a_statistic_stays(last):
    labels = ["A", "B", *last.split()]
    table = read_text("who,a,b\n" + "".join(f"{label},{n},2.5\n" for n, label in enumerate(labels)))
    assert table.columns[1].values.tolist() == list(range(len(labels)))


def test_a_row_with_another_separator_is_skipped():
    assert [line for line, _ in read_text("x,y\n1,2.1\n2;4.2\n3,6.1\n4,8.3\n").skipped([0, 1])] == [3]


def test_a_column_of_text_shows_why_it_is_one():
    with pytest.raises(FileError, match="its first cell is '1/2'"):
        read_text("v,w,share\n1,2,1/2\n3,5,1/4\n").find("share")


def test_touching_numbers_are_parted_but_ranges_are_not():
    table = read_text("t  a  b\n1  23.4-0.4\n2  25.1 1.2\n3  24.2-0.3\n4  25.5 1.0\n")
    assert table.columns[2].values.tolist() == [-0.4, 1.2, -0.3, 1]
    assert read_text("bin a\n0.5-1.0 1\n1.0-1.5 2\n1.5-2.0 3\nover 2.0 4\n").columns[1].values[0] == 1
    assert "'0.5-1.0'" in read_text("bin a b\n0.5-1.0 1 5\n1.0-1.5 2 6\n1.5-2.0 3 8\n").doubt([0]).question


def test_a_row_of_merged_cells_completes_the_names():
    table = read_text("t,Control,,Treated,\n,mean,sd,mean,sd\n0,1,2,3,4\n1,5,6,7,8\n")
    assert [column.name for column in table.columns] == ["t", "mean", "sd", "Treated mean", "Treated sd"]


@pytest.mark.parametrize(
    "body", ["1,2,0 2,3,0 3,4,0", "1,2,ok 2,3,bad 3,4,ok", "0.5,2,5 1.5,3,7 2.5,4,1", "1,2 2,3,9 3,4"]
)
def test_a_cell_that_is_no_part_of_a_number_may_go_unnamed(body):
    assert read_text("a,b\n" + body.replace(" ", "\n")).columns[1].values.tolist() == [2, 3, 4]


@pytest.mark.parametrize(
    ("text", "xy"),
    [
        ("station,a,b 7,5,6 7,7,9 7,8,8", (1, 2)),
        ("station,no,a,b 7,1,5,6 7,2,7,9 7,3,8,8", (2, 3)),
        ("x,y,sd 7,5,6 7,7,9 7,8,8", (0, 1)),
        ("a,b,c 5,7,6 7,7,9 8,7,8", (0, 2)),
        ("a,b,c 1.5,2,3", (0, 1)),
    ],
)
def test_a_constant_is_no_default(text, xy):
    assert read_text(text.replace(" ", "\n")).default_xy() == xy


@pytest.mark.parametrize("text", ["v\n20.5\n19\n21.25\n", "20.5\n19\n21.25", "v\n20,5\n19\n21,25\n"])
def test_one_column_is_y_against_its_row(text):
    table = read_text(text)
    x, y = (table.columns[index] for index in table.default_xy())
    assert (x.name, x.values.tolist(), y.values.tolist()) == ("Row", [1, 2, 3], [20.5, 19, 21.25])


def test_pairs_under_one_name_are_in_doubt():
    text = "value\n1,5\n2,5\n3,25\n"
    table = read_text(text)
    (_, two), (_, one) = table.doubt(table.default_xy()).choices
    assert read_text(text, two).columns[1].values.tolist() == [5, 5, 25]
    assert read_text(text, one).columns[0].values.tolist() == [1.5, 2.5, 3.25]


def test_rows_as_series():
    table = read_text("Title\nyear;2001;2002;2003\nrate;0,5;;2\n", ReadOptions(transpose=True))
    assert [column.name for column in table.columns] == ["year", "rate"]
    np.testing.assert_array_equal(table.columns[1].values, [0.5, np.nan, 2])
    assert table.options.separator == ";"


def test_the_header_row_can_be_named():
    assert read_text("1,2\n" + ROWS, ReadOptions(header_row=1)).columns[1].name == "2"
    assert read_text("a,b\nc,d\n" + ROWS, ReadOptions(header_row=1)).columns[1].name == "b"
    assert len(read_text(",220\n" + ROWS, ReadOptions(header_row=0)).columns[1].values) == 4


def test_columns_are_found_by_name_or_position():
    table = read_text("Net Force [N],t,T,note\n,s,K,\n1,2,3,a\n4,5,6,b\n")
    assert [table.find(name) for name in ("netforce", "net force (N)", "T", "t (s)", "COL3")] == [0, 0, 2, 1, 2]
    with pytest.raises(FileError, match=r"no column 'z'.*Net Force \[N\], t, T, note"):
        table.find("z")
    with pytest.raises(FileError, match=r"'note' .* holds no numbers"):
        table.find("col4")


@pytest.mark.parametrize("title", ["# Growth of baby boys, United States.", "Growth of baby boys, 2000", "# A B C,D"])
def test_a_title_with_a_comma_does_not_turn_names_into_units(title):
    columns = read_text(f"{title}\nmonth,kg\n0,3.53\n0.5,4.00\n1.5,4.88\n").columns
    assert [column.title for column in columns] == ["month", "kg"]
