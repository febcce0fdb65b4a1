import json

import numpy as np
import pytest

from regapp.cli import run_command
from regapp.files.reading import read_table


def test_wild_files_give_their_known_answers(shared_data):
    for expected in json.loads((shared_data / "wild" / "expected.json").read_text(encoding="utf-8")):
        table = read_table(shared_data / "wild" / expected["file"])
        indices = table.find(expected["x"]), table.find(expected["y"])
        x, y = (table.columns[index] for index in indices)
        used = ~np.isnan(x.values + y.values)
        ends = np.array([x.values[used].min(), x.values[used].max()])
        found = {
            "y_name": y.name,
            "n": used.sum(),
            "mean_y": pytest.approx(y.values[used].mean(), rel=1e-12),
            "line_r2": pytest.approx(np.corrcoef(x.values[used], y.values[used])[0, 1] ** 2, rel=1e-9),
        }
        found["x_min"], found["x_max"] = np.datetime_as_string(x.to_dates(ends), "ms") if x.is_date else ends
        assert expected | found == expected
        assert len(table.skipped(indices)) == len(used) - used.sum()
        again = read_table(shared_data / "wild" / expected["file"], table.options)
        assert [column.title for column in again.columns] == [column.title for column in table.columns]


def test_awkward_files_are_right_or_ask_where_they_may(shared_data, capsys):
    for case in json.loads((shared_data / "awkward" / "expected.json").read_text(encoding="utf-8")):
        status = run_command([str(shared_data / "awkward" / case["file"]), *case["options"], "--degree", "0", "--json"])
        printed = capsys.readouterr()
        if status:
            assert (status, case["may_ask"]) == (2, True), printed.err
            continue
        result, expected = json.loads(printed.out), case["expected"]
        assert result["n"] == expected.get("n", result["n"]), case["file"]
        assert result["y"] == expected.get("y", result["y"]), case["file"]
        assert "mean_y" not in expected or result["coefficients"] == pytest.approx([expected["mean_y"]]), case["file"]


def test_nist_tables_are_found_below_their_certified_values(shared_data):
    for path in sorted((shared_data / "nist").glob("*.dat")):
        table = read_table(path)
        assert (table.columns[0].name, table.options.header_row) == ("y", 60), path.name
        values = np.column_stack([column.values for column in table.columns])
        np.testing.assert_array_equal(values, np.loadtxt(path, skiprows=60), path.name)
