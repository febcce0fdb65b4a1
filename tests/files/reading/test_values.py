"""Numbers, dates and times in their many spellings, and the doubts that some of them raise."""

import numpy as np
import pytest

from regapp.files.reading import ReadOptions, read_text


def table_of(cells, between="\t", above="", **options):
    lines = [f"{cell}{between}{number}" for number, cell in enumerate(cells.split("|"), 5)]
    return read_text("\n".join([f"{above}v{between}n", *lines]), ReadOptions(**options))


def dates_of(column):
    return [str(date) for date in column.to_dates(column.values).astype("datetime64[s]")]


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        ("1,5|-2,5E-3|,25", [1.5, -0.0025, 0.25], ""),
        ("1,234|1,234.5|12,34,567", [1234, 1234.5, 1234567], ""),
        ("1.234|1.234,5|7", [1234, 1234.5, 7], ""),
        ("1\u00a0234,5|2 000|3\u202f000", [1234.5, 2000, 3000], ""),
        ("1'234.5|2’000", [1234.5, 2000], ""),
        ("1.234|2.345|12.500", [1.234, 2.345, 12.5], ""),
        ("1,234|0,125", [1.234, 0.125], ""),
        ("−1.5|(2.5)|3.5-|１２|1.5D+02", [-1.5, -2.5, -3.5, 12, 150], ""),
        ("$1,200.50|-$3|($4)|$(5)", [1200.5, -3, -4, -5], "$"),
        ("1,5 €|2 €", [1.5, 2], "€"),
        ("12%|-0.5 %", [12, -0.5], "%"),
        ("5 mV|6mV|7 V", [5, 6, np.nan], "mV"),
        ("0.1|2.2250738585072011e-308|9007199254740993", [0.1, 2.2250738585072011e-308, 9007199254740992], ""),
        ("NA|***|---|#N/A|inf|1e999|#DIV/0!|<0.5|1|2", [np.nan] * 8 + [1, 2], ""),
        ("7.7*|114.4#|3.5 bp|2019 (p)|12[3]", [7.7, 114.4, 3.5, 2019, 12], ""),
        ("100 ± 5%|2+/-1|5.4301(2)|(1.2 ± 0.1)|(1.2 ± 0.1)e-3|1(2)", [100, 2, 5.4301, 1.2, 0.0012, np.nan], ""),
        ("1.2×10^-3|2 x 10^4|500|2.2k", [0.0012, 20_000, 500, 2200], ""),
        ("1.2×10⁻³|2·10¹²", [0.0012, 2e12], ""),
        ("1:02:05|48:12|55:00", [3725, 2892, 3300], "s"),
        ("9:15|10:20|10:05:30", [33_300, 37_200, 36_330], "s"),
        ("59:00|59:30|1:00:00|1:00:30", [3540, 3570, 3600, 3630], "s"),
        ("MM|MM|: c|: c|ERR|ERR|1", [np.nan] * 6 + [1], ""),
        ("2009/10|2010/11|2011-12", [2009, 2010, 2011], ""),
        ("1999–00|2000–2001", [1999, 2000], ""),
        ("1.5|2,5|3.5", [1.5, np.nan, 3.5], ""),
        ("0:00:01.5|25:00:00|1:30|01:02.5|12:15 AM", [1.5, 90_000, 5400, 62.5, 900], "s"),
    ],
)
def test_numbers(cells, values, unit):
    column = table_of(cells).columns[0]
    np.testing.assert_array_equal(column.values, values)
    assert column.unit == unit


@pytest.mark.parametrize(
    ("note", "missing"),
    [
        ("# Missing months are denoted by -99.99; -1 means no data for the day count", [2]),
        ("Missing value code: -1", [3]),
        ("# bad_flag = -9.999e1", [2]),
        ("NODATA_value,-99.99", [2]),
        ("Missing values: 2", []),
        ("The range is -99.99 to 5", []),
    ],
)
def test_a_code_that_the_file_declares_is_missing(note, missing):
    table = table_of("1.5|2|-99.990|-1", above=note + "\n")
    assert bool(table.doubt([0])) == (2 not in missing)
    if doubt := table.doubt([0]):
        table = table_of("1.5|2|-99.990|-1", above=note + "\n", **vars(doubt.choices[1][1]))
    assert np.flatnonzero(np.isnan(table.columns[0].values)).tolist() == missing


def test_a_code_that_the_user_names_is_missing():
    table = table_of("1,5|-999,0|off|off|off", missing=("-999", "off"))
    assert table.skipped([0])[:2] == [(3, "v is missing ('-999')"), (4, "v is missing ('off')")]


@pytest.mark.parametrize(
    ("cells", "first", "second"),
    [
        ("2020-03-04|2020-03-05T06:07:08", "2020-03-04T00:00:00", "2020-03-05T06:07:08"),
        ("03/04/2020|13/4/2020 6:07", "2020-04-03T00:00:00", "2020-04-13T06:07:00"),
        ("3/4/99 12:00 AM|3/14/01 1:02:03 pm", "1999-03-04T00:00:00", "2001-03-14T13:02:03"),
        ("01.02.2020|01.03.2020", "2020-02-01T00:00:00", "2020-03-01T00:00:00"),
        ("21/06/16|22/06/16", "2016-06-21T00:00:00", "2016-06-22T00:00:00"),
        ("2020-01|2020M02", "2020-01-01T00:00:00", "2020-02-01T00:00:00"),
        ("2020-Q2|Q3 2020", "2020-04-01T00:00:00", "2020-07-01T00:00:00"),
        ("Jan-60|September 2020", "1960-01-01T00:00:00", "2020-09-01T00:00:00"),
        ("4-MAR-20|Thursday, March 5th, 2020", "2020-03-04T00:00:00", "2020-03-05T00:00:00"),
        ("Wed Mar  4 05:06:07 2020|5 Sept. 2020", "2020-03-04T05:06:07", "2020-09-05T00:00:00"),
        ("1989 JAN|FEB-89", "1989-01-01T00:00:00", "1989-02-01T00:00:00"),
        ("Mrz 20|Okt 20", "2020-03-01T00:00:00", "2020-10-01T00:00:00"),
        ("juil.-20|1 août 2020", "2020-07-01T00:00:00", "2020-08-01T00:00:00"),
        ("ago/20|set/20", "2020-08-01T00:00:00", "2020-09-01T00:00:00"),
        ("Dec-19|Dec-20", "2019-12-01T00:00:00", "2020-12-01T00:00:00"),
        ("Dec-49|Jan-50", "1949-12-01T00:00:00", "1950-01-01T00:00:00"),
        ("1950-01-01|2049-01-01", "1950-01-01T00:00:00", "2049-01-01T00:00:00"),
        ("13. 1. 2020|2020. 01. 14.", "2020-01-13T00:00:00", "2020-01-14T00:00:00"),
        ("13.1.2020 6.07|13.01.2020-06:07:08", "2020-01-13T06:07:00", "2020-01-13T06:07:08"),
        ("2020-12-31 23:00|2020-12-31 24:00", "2020-12-31T23:00:00", "2021-01-01T00:00:00"),
        ("2020-03-04T05|3/14/2020 5 PM", "2020-03-04T05:00:00", "2020-03-14T17:00:00"),
        ("05:06:07 14/03/2020|15MAR2020:05:06:07", "2020-03-14T05:06:07", "2020-03-15T05:06:07"),
        ("2020-W01|2020W02", "2019-12-30T00:00:00", "2020-01-06T00:00:00"),
        ("1659/01/31|2020/2/1 00:00:01,0", "1659-01-31T00:00:00", "2020-02-01T00:00:01"),
    ],
)
def test_dates(cells, first, second):
    column = table_of(cells).columns[0]
    assert dates_of(column) == [first, second]
    assert (column.values[0], column.utc) == (0, False)


def test_zoned_times_become_utc():
    times = ["12:00Z", "13:00+01:00", "07:00:00 EST", "06:00 CST", "1:00 PM GMT+1", "13:00 GMT+0100 (CET)"]
    column = table_of("|".join(f"2020-01-01 {time}" for time in times)).columns[0]
    assert (dates_of(column), column.utc) == (["2020-01-01T12:00:00"] * len(times), True)


@pytest.mark.parametrize("cells", ["Jan-30|Jan-31|Feb-01", "Dec 19|Dec 20", "Set 10|Set 11", "Gen-01|Gen-02"])
def test_days_and_labels_are_not_taken_for_years(cells):
    assert 0 not in table_of(cells).usable


@pytest.mark.parametrize("header", ["Date Time v", "when v"])
def test_a_date_takes_the_time_beside_it(header):
    table = read_text(f"{header}\n2020-01-01 06:00 PM 5\n2020-01-02 06:00 AM 7\n")
    assert dates_of(table.columns[0]) == ["2020-01-01T18:00:00", "2020-01-02T06:00:00"]
    assert (table.default_xy(), table.find("v")) == ((0, 2), 2)


@pytest.mark.parametrize(
    ("cell", "date"),
    [
        ("20200131", "2020-01-31T00:00:00"),
        ("189512", "1895-12-01T00:00:00"),
        ("2020013123", "2020-01-31T23:00:00"),
        ("202001312330", "2020-01-31T23:30:00"),
        ("02.2020", "2020-02-01T00:00:00"),
    ],
)
def test_a_number_is_a_date_only_under_such_a_name(cell, date):
    named, other = read_text(f"DATE,id\n{cell},{cell}\n").columns
    assert (dates_of(named), other.values.tolist()) == ([date], [float(cell)])


@pytest.mark.parametrize("number", [2020, 2020.5, 7, 44199, 200131, 1600000000])
def test_other_numbers_under_such_a_name_stay_numbers(number):
    assert read_text(f"date,v\n{number},1\n").columns[0].values.tolist() == [number]


def test_a_lone_code_below_the_table_declares_it_missing():
    table = read_text("1950  1.5 -99.99\n1951  2.5   3.50\n1952  2.0   4.50\n  -99.99\nAn index\n")
    np.testing.assert_array_equal(table.columns[2].values, [np.nan, 3.5, 4.5])


def test_an_impossible_date_is_skipped():
    assert [line for line, _ in table_of("2020-02-28|2020-02-30|2020-03-01").skipped([0])] == [3]


@pytest.mark.parametrize(
    ("cells", "separator", "labels"),
    [
        ("1,234|2,500|12", "\t", ["1234 (the comma marks thousands)", "1.234 (decimal comma)"]),
        ('"1,234"|"2,500"', ",", ["1234 (the comma marks thousands)", "1.234 (decimal comma)"]),
        ("1.234|2.500", ";", ["1.234 (decimal point)", "1234 (the point marks thousands)"]),
        ("987|1.234|850", "\t", ["1.234 (decimal point)", "1234 (the point marks thousands)"]),
        ("01/01/2020|03/04/2020", ",", ["3 April 2020", "4 March 2020"]),
        ("13/01/2020|01/14/2020|03/04/2020", ",", ["3 April 2020", "4 March 2020"]),
        ("20-06-15|20-06-16", ",", ["20 June 2015", "15 June 2020"]),
    ],
)
def test_two_readings_make_a_doubt_and_no_guess(cells, separator, labels):
    table = table_of(cells, separator)
    doubt = table.doubt([0, 1])
    assert [label for label, _ in doubt.choices] == labels
    assert np.isnan(table.columns[0].values).all()
    assert (table.usable, table.doubt([1])) == ((0, 1), None)
    for _, options in doubt.choices:
        assert table_of(cells, separator, **vars(options)).doubt([0]) is None


def test_a_doubt_names_its_place_and_its_remedy():
    doubt = table_of("01/01/2020|03/04/2020").doubt([0])
    assert doubt.message == (
        "In column 'v' of the pasted text, line 3, '03/04/2020' could be read in more than one way: "
        "use --date-order dmy for 3 April 2020 or --date-order mdy for 4 March 2020."
    )
    assert "--" not in doubt.question


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a;b\n1,234;0,5\n2,500;1\n", [1.234, 2.5]),
        ("a\tb\n1.234\t0,5\n2.500\t1\n", [1234, 2500]),
        ('a,b\n"1,234",1.125\n"2,500",2.250\n', [1234, 2500]),
        ("a,b\n01/02/2020,01/13/2020\n01/03/2020,01/14/2020\n", [0, 1]),
    ],
)
def test_another_column_settles_a_doubt(text, values):
    assert read_text(text).columns[0].values.tolist() == values


def test_a_time_joins_its_date_from_either_side_but_a_duration_does_not():
    table = read_text("time,date,duration\n06:00,2020-01-01,1:30\n18:00,2020-01-01,0:45\n")
    assert [column.values.tolist() for column in table.columns[1:]] == [[0, 0.5], [5400, 2700]]
    assert table.default_xy() == (1, 2)


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        ("23:00|23:30|00:00|NA|01:00", [23, 23.5, 24, np.nan, 25]),
        ("1:00 AM|12:00 AM|11:00 PM", [25, 24, 23]),
        ("18:00|0:00|6:00|12:00|18:00|0:00", [18, 24, 30, 36, 42, 48]),
        ("59:24.0|59:42.0|00:00.0|00:18.0", [0.99, 0.995, 1, 1.005]),
        ("12:00|12:30|1:00|1:30", [12, 12.5, 13, 13.5]),
        ("0:00|8:00|16:00|0:30|8:30", [0, 8, 16, 0.5, 8.5]),
        ("0:00|8:00|16:00|0:00|8:00", [0, 8, 16, 0, 8]),
        ("20:00|21:00|22:00|6:00|7:00", [20, 21, 22, 6, 7]),
        ("23:00|1:00|22:00|2:00", [23, 1, 22, 2]),
    ],
)
def test_only_a_log_counts_on_when_its_clock_starts_again(cells, hours):
    np.testing.assert_allclose(table_of(cells).columns[0].values / 3600, hours)


@pytest.mark.parametrize(
    ("name", "seconds"), [("t (mm:ss)", 90), ("t [min]", 90), ("t (hh:mm)", 5400), ("t of min", 5400)]
)
def test_the_name_says_whether_a_short_time_is_minutes(name, seconds):
    assert read_text(f"{name},v\n1:30,5\n2:00,6\n").columns[0].values[0] == seconds


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        ("2024-11-03|2024-12-03|13/03/2024|14/03/2024", ["2024-03-11", "2024-03-12", "2024-03-13", "2024-03-14"]),
        ("2024-03-11|2024-03-12|13/03/2024|14/03/2024", ["2024-03-11", "2024-03-12", "2024-03-13", "2024-03-14"]),
        ("2025100100:56|2025100201:56", ["2025-10-01", "2025-10-02"]),
    ],
)
def test_dates_that_a_spreadsheet_or_an_agency_ran_together(cells, days):
    assert [date[:10] for date in dates_of(table_of(cells).columns[0])] == days


def labelled(labels):
    return "x,y,group\n" + "".join(f"{n},{n * n},{label}\n" for n, label in enumerate(labels))


@pytest.mark.parametrize("slip", ["Control", "CONTROL", "control.", "ｃｏｎｔｒｏｌ"])
def test_a_label_typed_another_way_joins_its_group_with_a_note(slip):
    text = labelled([slip, "treated", "", "control", "control", "treated"])
    table = read_text(text)
    assert table.columns[2].categories == ("control", "treated")
    np.testing.assert_array_equal(table.columns[2].values, [0, 1, np.nan, 0, 0, 1])
    assert table.notes_for([2]) == (f"In 'group', '{slip}' was taken for 'control'.",)
    assert len(read_text(text, ReadOptions(labels=("group",))).columns[2].categories) == 3


@pytest.mark.parametrize("labels", ["A a", "Co CO", "mPa MPa", "aabbcc AABBCC AaBbCc", "1_mM 1_MM"])
def test_labels_whose_case_has_a_meaning_stay_apart(labels):
    assert read_text(labelled(labels.split() * 2)).columns[2].categories == tuple(labels.split())


@pytest.mark.parametrize(("name", "notes"), [("Date", 1), ("price", 0)])
def test_dates_that_lost_their_format_are_pointed_out(name, notes):
    table = read_text(f"{name},y\n44931,1\n44945,2\n44959.5,4\n")
    assert (table.columns[0].values.tolist(), len(table.notes)) == ([44931, 44945, 44959.5], notes)
