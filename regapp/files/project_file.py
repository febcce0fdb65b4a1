"""The .regapp format: a zip of one JSON document and raw little-endian arrays. See docs/files.md."""

import dataclasses
import json
import math
import os
import types
import typing
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regapp.arrays import chunks
from regapp.data.column import Column
from regapp.data.sheet import DELETED, EXCLUDED, STATUS, Roles, Sheet, Sparse
from regapp.errors import FileError, UserError
from regapp.files.atomic import replacing
from regapp.fitting.catalogue import MODELS
from regapp.learn.descent import Descent
from regapp.project.project import PLOTS, Pin, Project, Source, View

SUFFIX = ".regapp"
VERSION = 1
MANIFEST = "project.json"
LARGEST_MANIFEST = 50_000_000
MOST_ROWS = 30_000_000


def save_project(path: Path, project: Project, *, with_table: bool = True) -> None:
    """Without its table, a project is small, and opens only beside one that has it."""
    arrays: list[NDArray[Any]] = []

    def encoded(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays.append(value)
            return f"arrays/{len(arrays) - 1}"
        if dataclasses.is_dataclass(value):
            return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
        return value.item()

    sheet = project.sheet
    manifest = {
        "format": "regapp",
        "version": VERSION,
        "file_rows": sheet.file_rows,
        "rows": sheet.size,
        "columns": [
            encoded(column) | ({} if with_table and not column.is_empty else {"values": None})
            for column in sheet.columns
        ],
        "changes": [{"column": key, **each._asdict()} for key, each in sheet.changes.items()],
        "model": {"kind": project.model.kind, "settings": project.model},
        **{name: getattr(project, name) for name in ("roles", "pins", "view")},
        "source": dataclasses.replace(project.source, path=_relative(project.source.path, path.parent)),
    }
    text = json.dumps(manifest, default=encoded, indent=1, allow_nan=False)
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(MANIFEST, text)
        for index, array in enumerate(arrays):
            with archive.open(f"arrays/{index}", "w", force_zip64=True) as member:
                for rows in chunks(len(array), 1 << 18):
                    member.write(array[rows].astype("<f8").tobytes())


def load_project(path: Path, table: Sheet | None = None) -> Project:
    """`table` supplies the columns of a project that was saved without them."""
    try:
        with zipfile.ZipFile(path) as archive:
            project = _Reader(archive, path.stat().st_size).project(table)
        source = project.source.path and os.path.normpath(path.absolute().parent / project.source.path)
        return dataclasses.replace(project, source=dataclasses.replace(project.source, path=source))
    except _NewerError as error:
        raise FileError(f"{path.name} was saved by a newer regapp (format {error}). Update to open it.") from None
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise FileError(f"Cannot open {path}: {str(error.strerror).lower()}.") from None
    except (UserError, _DamagedError, zipfile.BadZipFile) as error:
        reason = str(error).rstrip(".")
    except (OSError, EOFError, ValueError, LookupError, TypeError, RuntimeError, OverflowError, zlib.error):
        reason = "part of it is missing or unreadable"
    raise FileError(f"{path.name} is damaged or is not a regapp project: {reason}.")


def source_name(path: Path) -> str:
    """The name of a project's table, without reading its arrays. Empty if it has none or cannot be read."""
    with suppress(OSError, ValueError, LookupError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return str(json.loads(archive.read(MANIFEST))["source"]["name"])
    return ""


def _relative(source: str, folder: Path) -> str:
    """A project that is passed on should not tell where on its author's disk it was made."""
    try:
        return source and Path(os.path.relpath(source, folder)).as_posix()
    except ValueError:  # On another drive.
        return Path(source).name


class _NewerError(Exception):
    pass


class _DamagedError(Exception):
    pass


def _require(condition: object, what: str) -> None:
    if not condition:
        raise _DamagedError(f"{what} is not valid")


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, file_size: int) -> None:
        self._archive = archive
        # Arrays are stored uncompressed and once, so a small file cannot ask for much memory.
        self._unread = file_size

    def project(self, table: Sheet | None) -> Project:
        _require(self._archive.getinfo(MANIFEST).file_size <= LARGEST_MANIFEST, "its size")
        manifest = json.loads(self._archive.read(MANIFEST))
        _require(manifest["format"] == "regapp" and self._value(manifest["version"], int) >= 1, "its format")
        if manifest["version"] > VERSION:
            raise _NewerError(manifest["version"])
        project = Project(
            self._sheet(manifest, table),
            self._value(manifest["roles"], Roles),
            self._value(manifest["model"]["settings"], MODELS[manifest["model"]["kind"]]),
            self._value(manifest["pins"], tuple[Pin, ...]),
            self._value(manifest["view"], View),
            self._value(manifest["source"], Source),
        )
        roles, view, columns = project.roles, project.view, range(len(project.sheet.columns))
        _require(roles.inputs and all(index in columns for index in roles.used), "the choice of columns")
        _require(all(len(pin.x) == len(pin.y) > 0 for pin in project.pins), "a pinned fit")
        _require(0 < view.level < 1 and view.plot in PLOTS and 0 <= view.along < len(roles.inputs), "the view")
        _require(len(view.held) in (0, len(roles.inputs)), "the view")
        _require(all(span is None or span[0] < span[1] for span in (view.x_range, view.y_range)), "the view")
        return project

    def _sheet(self, manifest: dict[str, Any], table: Sheet | None) -> Sheet:
        file_rows, size = (self._value(manifest[key], int) for key in ("file_rows", "rows"))
        _require(0 <= file_rows <= size <= MOST_ROWS, "the row count")
        empty = np.broadcast_to(np.nan, file_rows)
        columns = table.columns if table else tuple(
            self._value(each | {"values": each["values"] or empty}, Column)
            for each in self._value(manifest["columns"], list)
        )  # fmt: skip
        _require(columns and all(len(column.values) == file_rows for column in columns), "a column's length")
        _require(all(abs(column.origin or 0) < 1e18 for column in columns), "a date")
        changes = {}
        for each in manifest["changes"]:
            key, rows, values = (
                self._value(each["column"], int),
                self._array(each["rows"]),
                self._array(each["values"]),
            )
            _require(STATUS <= key < len(columns) and len(rows) == len(values), "an edit")
            _require(((rows >= 0) & (rows < size)).all(), "an edit")
            _require((np.diff(rows.astype(np.intp)) > 0).all(), "an edit")
            _require(key != STATUS or np.isin(values, (EXCLUDED, DELETED)).all(), "an exclusion")
            changes[key] = Sparse(rows.astype(np.intp), values.astype(np.int8) if key == STATUS else values)
        return Sheet(columns, size, changes)

    def _array(self, name: str) -> NDArray[np.float64]:
        size = self._archive.getinfo(name).file_size
        self._unread -= size
        _require(size % 8 == 0 and self._unread >= 0, "an array's size")
        array = np.empty(size // 8)
        with self._archive.open(name) as member:
            for rows in chunks(len(array), 1 << 18):
                array[rows] = np.frombuffer(member.read(8 * (rows.stop - rows.start)), "<f8")
        return array

    def _value(self, value: Any, kind: Any) -> Any:
        """JSON as the annotated type, which it must match."""
        origin, arguments = typing.get_origin(kind), typing.get_args(kind)
        if origin in (types.UnionType, typing.Union):
            for option in arguments[:-1]:
                try:
                    return self._value(value, option)
                except _DamagedError:
                    pass
            return self._value(value, arguments[-1])
        if origin is np.ndarray:
            return value if isinstance(value, np.ndarray) else self._array(value)
        if origin is tuple:
            kinds = [arguments[0]] * len(self._value(value, list)) if arguments[-1] is ... else arguments
            return tuple(self._value(*each) for each in zip(self._value(value, list), kinds, strict=True))
        if isinstance(kind, type) and dataclasses.is_dataclass(kind):
            hints = typing.get_type_hints(kind) | {"solver": Descent | None}
            return kind(**{name: self._value(each, hints[name]) for name, each in self._value(value, dict).items()})
        if origin is typing.Literal:
            _require(value in arguments, "a setting")
        elif kind is float:
            _require(type(value) in (int, float) and math.isfinite(value), "a number")
            return float(value)
        else:
            _require(type(value) is kind, "a setting")
        return value
