"""Reads a project file, which may come from anyone."""

import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from regapp.arrays import Floats, chunks
from regapp.data.column import Column
from regapp.data.read_options import ReadOptions
from regapp.data.sheet import DELETED, EXCLUDED, HELD_OUT, STATUS, Sheet, Sparse
from regapp.errors import FileError, UserError
from regapp.expression.columns import ColumnFormula
from regapp.files.project_file import schema
from regapp.files.project_file.migrations import migrated
from regapp.files.project_file.models import model_from
from regapp.files.project_file.places import place_of
from regapp.learn.simulation import Simulation
from regapp.project.columns import MOST_SERIES
from regapp.project.project import DrawnCurve, FitSpec, Project, ReadOff, Source
from regapp.project.series import ColumnChoice, RowRules, Series
from regapp.project.style import PlotStyle
from regapp.project.view import View

T = TypeVar("T")

LARGEST_MANIFEST = 50_000_000
MOST_COMPUTED_CELLS = 500_000_000
# Empty rows, computed columns and packed text take little or no room in a file. So that a small one cannot ask for
# much memory, each may come to this many cells or bytes, and beyond that must be in proportion to the file's size.
ALLOWANCE = 1_000_000
COMPUTED_CELLS_PER_BYTE = 25
UNREADABLE = (
    OSError,
    EOFError,
    ValueError,
    LookupError,
    TypeError,
    RuntimeError,
    OverflowError,
    zlib.error,
    msgspec.DecodeError,
)


class _NewerError(Exception):
    pass


def load_project(path: Path, table: Sheet | None = None) -> Project:
    """`table` supplies the columns of a project that was saved without them."""
    try:
        with zipfile.ZipFile(path) as archive:
            size = path.stat().st_size
            manifest = _manifest(archive, size)
            _check_size(manifest, size, table)
            project = _project(manifest, _Arrays(archive, size), table, path.parent)
        _check(project)
    except _NewerError as error:
        raise FileError(f"{path.name} was saved by a newer regapp (format {error}). Update to open it.") from None
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise FileError(f"Cannot open {path}: {str(error.strerror).lower()}.") from None
    except (UserError, zipfile.BadZipFile, msgspec.ValidationError) as error:
        reason = str(error).rstrip(".")
    except UNREADABLE:
        reason = "part of it is missing or unreadable"
    else:
        return project
    raise FileError(f"{path.name} is damaged or is not a regapp project: {reason}.")


def source_name(path: Path) -> str:
    """The name of a project's table, without reading its arrays. Empty if it has none or cannot be read."""
    with suppress(*UNREADABLE, zipfile.BadZipFile, _NewerError), zipfile.ZipFile(path) as archive:
        return _manifest(archive, path.stat().st_size).source.name
    return ""


def _require(condition: object, what: str) -> None:
    if not condition:
        raise FileError(f"{what} is not valid")


class _Arrays:
    """Arrays are stored uncompressed and once, so a small file cannot ask for much memory."""

    def __init__(self, archive: zipfile.ZipFile, file_size: int) -> None:
        self._archive, self._unread = archive, file_size

    def read(self, name: str) -> Floats:
        size = self._archive.getinfo(name).file_size
        self._unread -= size
        _require(size % 8 == 0 and self._unread >= 0, "an array's size")
        array = np.empty(size // 8)
        with self._archive.open(name) as member:
            for rows in chunks(len(array), 1 << 18):
                array[rows] = np.frombuffer(member.read(8 * (rows.stop - rows.start)), "<f8")
        return array


def _manifest(archive: zipfile.ZipFile, file_size: int) -> schema.Manifest:
    # zipfile unpacks the other kinds, and a member that is read with no size, whole.
    packings = {member.compress_type for member in archive.infolist()}
    _require(packings <= {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}, "its compression")
    size = archive.getinfo(schema.MANIFEST).file_size
    _require(size <= min(LARGEST_MANIFEST, ALLOWANCE + file_size), "its size")
    with archive.open(schema.MANIFEST) as member:
        content = msgspec.json.decode(member.read(size), type=dict[str, Any])
    version = msgspec.convert(content, schema.FormatStamp).version
    if version > schema.VERSION:
        raise _NewerError(version)
    return msgspec.convert(migrated(content, version), schema.Manifest)


def _check_size(manifest: schema.Manifest, file_size: int, table: Sheet | None) -> None:
    _require(manifest.rows <= ALLOWANCE + file_size // 8 + (table.file_rows if table else 0), "its size")
    if not table:
        computed = manifest.file_rows * sum(bool(each.formula) for each in manifest.columns)
        _require(computed <= min(MOST_COMPUTED_CELLS, ALLOWANCE + COMPUTED_CELLS_PER_BYTE * file_size), "its size")


def _value(record: object, kind: type[T]) -> T:
    return msgspec.convert(msgspec.to_builtins(record), kind)


def _project(manifest: schema.Manifest, arrays: _Arrays, table: Sheet | None, folder: Path) -> Project:
    source = manifest.source
    columns = table.columns if table else _columns(manifest, arrays)
    _require(
        all(len(each.values) == manifest.file_rows <= manifest.rows for each in columns.values()), "a column's length"
    )
    changes = {each.column: _change(each, arrays, manifest.rows) for each in manifest.changes}
    return Project(
        sheet=Sheet(columns, manifest.rows, changes),
        choice=_value(manifest.choice, ColumnChoice),
        series=_value(manifest.series, tuple[Series, ...]),
        active_id=manifest.active,
        rules=_value(manifest.rules, RowRules),
        model=model_from(manifest.model),
        shared=manifest.shared,
        kept=tuple(FitSpec(each.id, _value(each.series, Series), model_from(each.model)) for each in manifest.kept),
        drawn=tuple(
            DrawnCurve(
                each.label,
                each.x_column,
                each.y_column,
                arrays.read(each.x),
                arrays.read(each.y),
                each.rmse,
                each.loo_rmse,
            )
            for each in manifest.drawn
        ),
        read_off=_value(manifest.read_off, ReadOff),
        view=_value(manifest.view, View),
        style=_value(manifest.style, PlotStyle),
        source=Source(
            source.name,
            tuple(place_of(each, folder) for each in source.files),
            _value(source.options, ReadOptions),
            _value(source.simulation, Simulation) if source.simulation else None,
            tuple(place_of(each, folder) for each in source.test_files),
        ),
    )


def _columns(manifest: schema.Manifest, arrays: _Arrays) -> Mapping[int, Column]:
    count, columns = manifest.file_rows, dict[int, Column]()
    for each in manifest.columns:
        _require(each.id not in columns, "a column's id")
        values = arrays.read(each.values) if each.values else np.broadcast_to(np.nan, count)
        column = Column(
            each.name, values, each.unit, each.origin, each.utc, each.categories, None, each.is_helper, each.file_name
        )
        if each.formula:
            # The text is parsed afresh, as if it had been typed.
            names = {f"x{number}": key for number, key in enumerate(each.formula.inputs, 1)}
            formula = ColumnFormula.parse(each.formula.source, names)
            column = replace(column, formula=formula, values=formula.values(lambda key: columns[key].values, count))
        columns[each.id] = column
    return columns


def _change(record: schema.ChangeRecord, arrays: _Arrays, size: int) -> Sparse:
    rows, values = arrays.read(record.rows), arrays.read(record.values)
    _require(len(rows) == len(values) and ((rows >= 0) & (rows < size)).all(), "an edit")
    _require((np.diff(rows.astype(np.intp)) > 0).all(), "an edit")
    if record.column != STATUS:
        return Sparse(rows.astype(np.intp), values)
    _require(np.isin(values, (EXCLUDED, DELETED, HELD_OUT)).all(), "an exclusion")
    return Sparse(rows.astype(np.intp), values.astype(np.int8))


def _check(project: Project) -> None:
    """What the schema cannot say: that the parts agree with each other."""
    sheet, view, choice = project.sheet, project.view, project.choice
    _require(sheet.changes.keys() <= {STATUS, *sheet.columns}, "an edit")
    for key, column in sheet.columns.items():
        if column.categories is not None:
            codes = np.concatenate([column.values, sheet.values_at(key, sheet.changed_rows([key]))])
            _require(not ((codes < 0) | (codes >= len(column.categories))).any(), "a column of text")
    every_series = (*project.series, *(each.series for each in project.kept))
    fitted = {key for each in every_series for key in each.roles.used}
    named = {*fitted, *choice.used, *(each.by for each in every_series if each.by is not None)}
    _require(
        named <= sheet.columns.keys() and not any(sheet.columns[key].is_text for key in fitted), "the choice of columns"
    )
    _require(all((each.roles.inputs, each.by) == (choice.inputs, choice.by) for each in project.series), "a series")
    _require(len({each.id for each in project.series}) == len(project.series) <= 2 * MOST_SERIES, "the list of series")
    _require(all(len(each.x) == len(each.y) > 0 for each in project.drawn), "a pinned curve")
    _require(view.along < len(choice.inputs) and len(view.held) in (0, len(choice.inputs)), "the view")
    _require(
        all(span is None or span[0] < span[1] for span in (view.x_range, view.y_range, project.rules.x_range)),
        "a range",
    )
    project.condition  # noqa: B018 (it raises if the row filter does not suit the columns)
