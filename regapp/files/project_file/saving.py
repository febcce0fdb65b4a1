"""Writes a project file."""

import zipfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from regapp.arrays import chunks, locate
from regapp.data.column import Column
from regapp.data.sheet import DELETED, STATUS, Sheet, Sparse
from regapp.files.atomic import replacing
from regapp.files.project_file import schema
from regapp.files.project_file.models import model_record
from regapp.files.project_file.places import file_record
from regapp.files.project_file.style_schema import PlotStyleRecord
from regapp.project.project import Project
from regapp.project.tables import files_held_out

R = TypeVar("R")


def save_project(path: Path, project: Project, *, with_table: bool = True, with_deleted: bool = False) -> None:
    """Without its table, a project is small, and opens only beside one that has it.

    Unless it is saved `with_deleted`, it holds only what can be seen in it, so that it is safe to pass on.
    """
    if not with_deleted:
        project = _visible_part(project)
    arrays: list[NDArray[Any]] = []
    text = msgspec.json.format(msgspec.json.encode(_manifest(project, path.parent, with_table, arrays)), indent=1)
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(schema.MANIFEST, text)
        for index, array in enumerate(arrays):
            with archive.open(f"arrays/{index}", "w", force_zip64=True) as member:
                for rows in chunks(len(array), 1 << 18):
                    member.write(array[rows].astype("<f8").tobytes())


def _manifest(project: Project, folder: Path, with_table: bool, arrays: list[NDArray[Any]]) -> schema.Manifest:
    """The arrays that it names are added to `arrays`."""

    def stored(array: NDArray[Any]) -> str:
        arrays.append(array)
        return f"arrays/{len(arrays) - 1}"

    def column_record(key: int, column: Column) -> schema.ColumnRecord:
        values = stored(column.values) if with_table and not column.is_empty and not column.formula else None
        formula = _record(column.formula, schema.FormulaRecord) if column.formula else None
        return schema.ColumnRecord(
            key,
            column.name,
            values,
            column.unit,
            column.origin,
            column.utc,
            column.categories,
            formula,
            column.is_helper,
            column.file_name,
        )

    sheet, source = project.sheet, project.source
    return schema.Manifest(
        format="regapp",
        version=schema.VERSION,
        file_rows=sheet.file_rows,
        rows=sheet.size,
        columns=tuple(column_record(key, column) for key, column in sheet.columns.items()),
        changes=tuple(
            schema.ChangeRecord(key, stored(each.rows), stored(each.values)) for key, each in sheet.changes.items()
        ),
        choice=_record(project.choice, schema.ChoiceRecord),
        series=_record(project.series, tuple[schema.SeriesRecord, ...]),
        active=project.active.id,
        rules=_record(project.rules, schema.RulesRecord),
        model=model_record(project.model),
        shared=project.shared,
        kept=tuple(
            schema.KeptRecord(each.id, _record(each.series, schema.SeriesRecord), model_record(each.model))
            for each in project.kept
        ),
        drawn=tuple(
            schema.DrawnRecord(
                each.label, each.x_column, each.y_column, stored(each.x), stored(each.y), each.rmse, each.loo_rmse
            )
            for each in project.drawn
        ),
        read_off=_record(project.read_off, schema.ReadOffRecord),
        view=_record(project.view, schema.ViewRecord),
        style=_record(project.style, PlotStyleRecord),
        source=schema.SourceRecord(
            source.name,
            tuple(file_record(each, folder) for each in source.paths),
            asdict(source.options),
            asdict(source.simulation) if source.simulation else None,
            tuple(file_record(each, folder) for each in files_held_out(project)),
        ),
    )


def _record(value: object, kind: type[R]) -> R:
    return msgspec.convert(msgspec.to_builtins(value, enc_hook=lambda number: number.item()), kind)


def _visible_part(project: Project) -> Project:
    """The project less its unread columns, and the values and labels of its deleted rows."""
    sheet = project.sheet
    hidden = {key for key, column in sheet.columns.items() if column.is_empty and not column.formula}
    hidden -= {source for key in sheet.columns if key not in hidden for source in sheet.sources(key)}
    hidden -= {*project.choice.used, *(key for each in project.kept for key in each.series.roles.used)}
    columns = {key: column for key, column in sheet.columns.items() if key not in hidden}
    changes = {key: each for key, each in sheet.changes.items() if key not in hidden}
    if len(deleted := sheet.rows_with(DELETED)):
        for key, each in changes.items():
            if key != STATUS:
                changes[key] = each._replace(values=np.where(locate(deleted, each.rows)[0], np.nan, each.values))
        for key, column in columns.items():
            values = column.values.copy()
            values[deleted[deleted < sheet.file_rows]] = np.nan
            columns[key] = replace(column, values=values)
            if column.categories and key != project.choice.by:
                columns[key] = _without_lost_labels(columns[key], changes.get(key))
    return replace(project, sheet=Sheet(columns, sheet.size, changes))


def _without_lost_labels(column: Column, edits: Sparse | None) -> Column:
    """A label that no row has keeps its place, and loses its text."""
    held = set(np.unique(np.concatenate([column.values, edits.values if edits else []])).tolist())
    return replace(
        column, categories=tuple(label if code in held else "" for code, label in enumerate(column.categories or ()))
    )
