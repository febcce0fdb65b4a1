"""Lets a project find its table again without telling others where its author keeps things."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from regapp.assets import user_folder
from regapp.files.project_file.schema import FileRecord


def file_record(source: str, folder: Path) -> FileRecord:
    """Only the file's name. If it is not in the project's `folder`, its place is noted on this machine alone."""
    path = Path(source)
    if path.parent == folder.absolute():
        return FileRecord(path.name)
    key = hashlib.sha256(os.fsencode(path)).hexdigest()[:24]
    # Without the note, Reload merely looks beside the project.
    with suppress(OSError):
        user_folder("places").mkdir(parents=True, exist_ok=True, mode=0o700)
        user_folder("places", key).write_bytes(os.fsencode(path))
    return FileRecord(path.name, key)


def place_of(record: FileRecord, folder: Path) -> str:
    with suppress(OSError):
        return os.fsdecode(user_folder("places", record.key).read_bytes())
    return os.path.normpath(folder.absolute() / record.path)
