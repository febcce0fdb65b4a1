import os
import sys
from pathlib import Path

import pytest

from regapp.errors import FileError
from regapp.files.atomic import replacing, write_bytes


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="only root can give a file any group")
def test_a_file_keeps_its_group_and_mode(tmp_path):
    path = tmp_path / "shared.regapp"
    path.write_bytes(b"old")
    os.chown(path, -1, 4321)
    path.chmod(0o660)
    write_bytes(path, b"new")
    assert (path.stat().st_gid, path.stat().st_mode & 0o777, path.read_bytes()) == (4321, 0o660, b"new")


def test_a_killed_write_is_cleared_away_and_a_living_one_is_not(tmp_path):
    (tmp_path / ".regapp-0123456789ab.tmp").write_bytes(b"left by a killed write")
    with replacing(tmp_path / "slow") as stream:
        stream.write(b"slow")
        stream.flush()
        write_bytes(tmp_path / "quick", b"quick")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"slow": b"slow", "quick": b"quick"}


def test_a_file_that_excel_holds_gets_a_plain_message(tmp_path, monkeypatch):
    def refuse(*_):
        error = PermissionError(13, "Access is denied")
        error.winerror = 5
        raise error

    write_bytes(tmp_path / "curve.csv", b"old")
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(FileError, match="such as Excel, has it open"):
        write_bytes(tmp_path / "curve.csv", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
