"""Encodings, workbooks, files of many blocks, and refusals."""

import datetime
import gzip
import io
import subprocess
import sys
import tracemalloc
import zipfile

import numpy as np
import openpyxl
import pytest
import xlsxwriter

from regapp.errors import FileError
from regapp.files.reading import ReadOptions, preview_table, read_table, refusals
from regapp.files.reading.text import decoding
from regapp.files.reading.text.workbook import read_sheet
from regapp.progress import Cancelled, watched


@pytest.fixture
def saved(tmp_path):
    def save(content, encoding="utf-8"):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(decoding, "HEAD_BYTES", 1000)
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 1001)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
def test_encodings_and_line_ends(saved, small_blocks, encoding, end):
    lines = ["I µA;T °C", *(f"{n};{n},5" for n in range(400)), "400;?"]
    table = read_table(saved(end.join(lines), encoding))
    assert table.columns[1].values[:-1].tolist() == [n + 0.5 for n in range(400)]
    assert (table.columns[0].name, table.skipped([1])) == ("I µA", [(402, "T °C is missing ('?')")])


def test_another_encoding_can_be_named(saved):
    table = read_table(saved("время,y\n1,2\n3,4\n", "cp1251"), ReadOptions(encoding="cp1251"))
    assert table.columns[0].name == "время"


@pytest.mark.parametrize(
    ("usual", "late", "first", "last"),
    [
        ("1,234", "0,5", 1.234, 0.5),
        ("1,234", "1,234.5", 1234, 1234.5),
        ("7", "2,5", 7, 2.5),
        ("1.000", "2,5", 1000, 2.5),
        ("2,5", "1.234", 2.5, 1234),
        ("01/02/2020", "13/02/2020", 0, 12),
        ("01/02/2020", "01/13/2020", 0, 11),
    ],
)
def test_the_last_row_can_decide_the_format(saved, small_blocks, usual, late, first, last):
    values = read_table(saved("n;v\n" + f"5;{usual}\n" * 900 + f"6;{late}\n")).columns[1].values
    assert values.tolist() == [first] * 900 + [last]


def test_lines_keep_their_numbers_across_blocks(saved, small_blocks):
    lines = ["x,y,note"]
    for n in range(1, 3000):
        odd = {0: "", 100: "x,y,note", 200: "# pause", 300: f"{n},bad,", 400: f'{n},{n}.5,"a\nb"'}
        lines += odd.get(n % 500, f"{n},{n}.5,ok").split("\n")
    table = read_table(saved("\n".join(lines)))
    x, y = table.columns[0].values, table.columns[1].values
    assert x.tolist() == [n for n in range(1, 3000) if n % 500 not in (0, 100, 200)]
    assert np.count_nonzero(y == x + 0.5) == len(x) - 6
    assert [lines[line - 1] for line, _ in table.skipped([1])] == [f"{n},bad," for n in range(300, 3000, 500)]
    assert [lines[line - 1] for line, _ in table.ignored] == ["x,y,note", "# pause"] * 6


def test_a_large_file_is_not_held_in_memory_beside_its_values(saved, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 100_000)
    x = np.random.default_rng(0).normal(size=300_000)
    path = saved("x,y\n" + "".join(f"{each!r},{-each!r}\n" for each in x.tolist()))
    tracemalloc.start()
    table = read_table(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal([column.values for column in table.columns], [x, -x])
    assert peak < 2 * x.nbytes + path.stat().st_size / 4


@pytest.mark.parametrize("mode", ["a", "w"])
def test_a_file_may_grow_while_it_is_read_but_not_be_written_over(saved, small_blocks, mode):
    # Larger than the buffer that Python reads a file through.
    path = saved("x,y\n" + "1.5,2\n" * 90_000)

    def write_halfway(fraction, _):
        if fraction and fraction > 0.5:
            with path.open(mode) as file:
                file.write("7,8\n" * 200_000)

    with watched(write_halfway):
        if mode == "a":
            assert read_table(path).columns[1].values.tolist() == [2] * 90_000
        else:
            with pytest.raises(FileError, match="changed while it was being read"):
                read_table(path)


@pytest.mark.parametrize(("last", "rows"), [("4e-05", 4), ("4.5e-0", 3), ("4.5e", 3), ("4.", 3), ("-4", 3)])
def test_a_last_number_is_cut_short_only_if_it_starts_like_the_others(saved, last, rows):
    assert len(read_table(saved(f"x,y\n1,1.5e-05\n2,2.5e-05\n3,3.5e-05\n4,{last}")).columns[0].values) == rows


def test_a_preview_reads_only_the_start_and_a_read_can_be_cancelled(saved, small_blocks):
    path = saved("x,y\n" + "1.5,2\n" * 2000)
    assert 40 < len(preview_table(path).columns[0].values) < 200

    def cancel_halfway(fraction, _):
        if fraction and fraction > 0.5:
            raise Cancelled

    with watched(cancel_halfway), pytest.raises(Cancelled):
        read_table(path)


def test_a_workbook_gives_its_first_table_exactly(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Report", datetime.date(2020, 1, 1)])
    sheet = book.create_sheet("Data")
    for row in (
        [],
        [None, "when", "small", "three\nplaces", "lap"],
        [None, datetime.datetime(2020, 3, 4, 6), 1.234567890123e-12, 1.234, datetime.time(0, 1, 30)],
        [None, datetime.date(2020, 3, 5), "#N/A", 987, datetime.timedelta(hours=25)],
        [None, datetime.date(2020, 3, 6), 1e22, 850, datetime.time(12)],
        [None, "Total", 1e22, 1838.234],
    ):
        sheet.append(row)
    book.create_sheet("Empty")
    book.save(path := tmp_path / "book.dat")
    table = read_table(path)
    assert (table.sheets, table.options.sheet) == (("Sheet", "Data", "Empty"), "Data")
    when, small, three, lap = (table.columns[index] for index in table.usable)
    assert (when.values.tolist(), three.name) == ([0, 0.75, 1.75], "three places")
    np.testing.assert_array_equal(small.values, [1.234567890123e-12, np.nan, 1e22])
    assert (three.values.tolist(), lap.values.tolist()) == ([1.234, 987, 850], [90, 90_000, 43_200])
    assert [line for line, _ in table.skipped(table.usable)] == [4]
    with pytest.raises(FileError, match="its sheet 'Empty' holds no rows"):
        read_table(path, ReadOptions(sheet="empty"))
    with pytest.raises(FileError, match="its sheets are Sheet, Data, Empty"):
        read_table(path, ReadOptions(sheet="Other"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b"x,y\n", "it holds no rows of numbers or dates"),
        (bytes(range(256)) * 9, "it is not a workbook, nor text"),
        (b"\x01\x02\x031,2\n" * 9, "it is not a workbook, nor text"),
        (b"PK\x03\x04 cut short", "it is damaged"),
        (b"1," * 5000 + b"1\n", "it has 5,001 columns, more than the limit of 5,000"),
    ],
    ids=range(6),
)
def test_a_refusal_names_the_file_and_the_cause(saved, content, cause):
    with pytest.raises(FileError, match=f"^Cannot read data.csv: {cause}"):
        read_table(saved(content))


def test_a_path_that_is_no_file(tmp_path):
    with pytest.raises(FileError, match="no such file"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(FileError, match="it is a folder"):
        read_table(tmp_path)


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("separator", ""),
        ("separator", "\n"),
        ("decimal", ";"),
        ("encoding", "zip"),
        ("encoding", "klingon"),
        ("header_row", -1),
        ("header_row", 10**30),
        ("date_order", "dym"),
        ("missing", 5),
        ("sheet", "Data"),
    ],
)
def test_absurd_options_are_refused(saved, option, value):
    with pytest.raises(FileError, match=option.replace("_", " ")):
        read_table(saved("x,y\n1,2\n3,4\n"), ReadOptions(**{option: value}))


def test_the_limits(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(refusals, "MAX_ROWS", 10)
    with pytest.raises(FileError, match="limit of 10 rows"):
        read_table(saved("1,2\n" * 11))
    monkeypatch.setattr(refusals, "MAX_BYTES", 1000)
    (packed := tmp_path / "packed.gz").write_bytes(gzip.compress(b"1,2\n" * 100_000))
    for path in (saved("1,2\n" * 251), packed):
        with pytest.raises(FileError, match=r"limit of .* GB"):
            read_table(path)
    with zipfile.ZipFile(book := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 1001)
    with pytest.raises(refusals.UnreadableError, match=r"limit of .* GB"):
        read_sheet(book.getvalue(), None, None)


@pytest.mark.parametrize(("cell", "value"), [("CQ1048576", 7), ("XFD1048576", None)])
def test_a_far_cell_filled_or_only_formatted_leaves_the_table_readable(tmp_path, cell, value):
    with xlsxwriter.Workbook(path := tmp_path / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["x", 1, 2, 4])
        sheet.write_column("B1", ["y", 3, 5, 9])
        sheet.write(cell, value, book.add_format({"bold": True}))
    table = read_table(path)
    assert [column.values.tolist() for column in table.columns] == [[1, 2, 4], [3, 5, 9]]
    assert any(cell in note for note in table.notes) == (value is not None)


@pytest.mark.parametrize("is_1904", [False, True])
def test_times_and_long_durations_in_either_calendar(tmp_path, is_1904):
    book = openpyxl.Workbook()
    book.epoch = datetime.datetime(1904, 1, 1) if is_1904 else book.epoch
    book.active.append(["lap", "age", "born"])
    for n, days in enumerate([59, 60, 500], 1):
        book.active.append([datetime.time(n), datetime.timedelta(days, hours=3), datetime.date(1905, 1, n)])
    book.save(path := tmp_path / "times.xlsx")
    lap, age, born = read_table(path).columns
    assert (lap.values.tolist(), (age.values / 86_400).tolist()) == ([3600, 7200, 10_800], [59.125, 60.125, 500.125])
    assert born.to_dates(born.values)[0] == np.datetime64("1905-01-01")


def test_text_in_a_workbook_may_group_thousands_and_a_number_never_does(tmp_path):
    book = openpyxl.Workbook()
    for row in (["a", "b", "c"], ["1.351,47", "1.500", 1.234], ["2,5", "2.345", 850], ["3,5", 14, 987]):
        book.active.append(row)
    book.save(path := tmp_path / "pasted.xlsx")
    _, (_, with_commas) = read_table(path).doubt([1]).choices
    values = [column.values.tolist() for column in read_table(path, with_commas).columns]
    assert values == [[1351.47, 2.5, 3.5], [1500, 2345, 14], [1.234, 850, 987]]


def test_negative_durations_in_a_workbook(tmp_path):
    book, hours = openpyxl.Workbook(), [-1, -23.5, -25.25, 2]
    for n, each in enumerate(hours):
        book.active.append([n, datetime.timedelta(hours=each)])
    book.save(path := tmp_path / "lags.xlsx")
    assert (read_table(path).columns[1].values / 3600).tolist() == hours


def test_durations_of_any_length_and_sign_in_an_ods_file(tmp_path):
    seconds = {
        "PT01H30M01.5S": 5401.5, "PT24H00M00S": 86_400, "PT2000H30M00S": 7_201_800, "-PT25H15M00S": -90_900,
        "P2DT1H": 176_400, "PT90M": 5400, "PT00H00M59.999999999S": 60,
    }  # fmt: skip
    rows = "".join(
        f'<table:table-row><table:table-cell office:value-type="float" office:value="{n}"/>'
        f'<table:table-cell office:value-type="time" office:time-value="{time}"><text:p>rounded</text:p>'
        "</table:table-cell></table:table-row>"
        for n, time in enumerate(seconds)
    )
    with zipfile.ZipFile(path := tmp_path / "times.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<office:body><table:table table:name="a">{rows}</table:table></office:body>')
    assert read_table(path).columns[1].values.tolist() == list(seconds.values())


@pytest.mark.parametrize("padding", [b"\0" * 501, b"\x1a"])
def test_padding_at_the_end_is_no_part_of_the_text(saved, padding):
    assert read_table(saved(b"x,y\n1,2\n3,4\n" + padding)).columns[1].values.tolist() == [2, 4]


def test_the_parsing_libraries_load_only_with_the_first_file():
    code = "import sys, regapp.files.reading; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"polars", "fastexcel", "chardet", "PySide6"} & set(loaded.split())


def test_a_hidden_sheet_gives_way_to_a_visible_one_unless_named(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "hidden.xlsx") as book:
        old, new = book.add_worksheet("old"), book.add_worksheet("new")
        for sheet, y in ((old, 5), (new, 7)):
            sheet.write_column("A1", [1, 2, 4])
            sheet.write_column("B1", [y] * 3)
        new.activate()
        old.hide()
    assert read_table(path).columns[1].values[0] == 7
    assert read_table(path, ReadOptions(sheet="old")).columns[1].values[0] == 5
