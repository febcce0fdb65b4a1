"""Files and groups for programs that use regapp as a library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from regapp.data.dataset import Dataset
from regapp.data.dataset_cache import DatasetCache
from regapp.data.read_options import ReadOptions
from regapp.errors import FileError, FitError
from regapp.files.opening import ColumnNames, TableSet, with_named_columns
from regapp.files.origin import Origin
from regapp.fitting.fit import Fit
from regapp.fitting.model import Model
from regapp.fitting.shared import fit_shared
from regapp.fitting.shared.comparison import Comparison

Paths = str | Path | Sequence[str | Path]
Names = str | Sequence[str]


@dataclass(frozen=True)
class GroupFits:
    """The fit of each group that has one, the reason for each that has none, and the test of any sharing."""

    fits: dict[str, Fit]
    errors: dict[str, str]
    comparison: Comparison | None = None

    def __getitem__(self, name: str) -> Fit:
        return self.fits[name]


def read(path: str | Path, x: Names = (), y: Names = (), **options: Any) -> Dataset:
    """The points in a file, as `regapp fit` reads them. It takes the options of `read_groups`, but for `by`."""
    groups = read_groups(path, x, y, **options)
    if len(groups) != 1:
        raise FileError(f"This makes {len(groups)} series. Use read_groups.")
    return groups.popitem()[1]


def read_groups(
    paths: Paths,
    x: Names = (),
    y: Names = (),
    *,
    by: str | None = None,
    where: str = "",
    weights: str | None = None,
    sd: str | None = None,
    sd_x: str | None = None,
    **reading: Any,
) -> dict[str, Dataset]:
    """A dataset for each group, y column or file, by name. `reading` takes the command's options for reading."""
    listed = [paths] if isinstance(paths, str | Path) else paths
    tables = TableSet.of([Origin(Path(each)) for each in listed], ReadOptions(**reading))
    if tables.failures:
        raise FileError(next(iter(tables.failures.values())))
    names = ColumnNames(_listed(x), _listed(y), by, weights, sd, sd_x)
    project = with_named_columns(tables.project(), names, tables, by_default=True)
    project = replace(project, rules=replace(project.rules, where=where))
    tables.require_no_doubt(project)
    groups = {
        each.name: DatasetCache().dataset(project.sheet, each.roles, project.rows_of(each)) for each in project.series
    }
    return {name: data for name, data in groups.items() if data.n or len(groups) == 1}


def fit_groups(model: Model[Any], groups: Mapping[str, Dataset], share: Names = ()) -> GroupFits:
    """Fits one model to each dataset, with one value for all of the parameters in `share`."""
    if share:
        joint = fit_shared(model, list(groups.values()), _listed(share))
        return GroupFits(dict(zip(groups, joint.fits, strict=True)), {}, joint.comparison)
    fits, errors = {}, {}
    for name, data in groups.items():
        try:
            fits[name] = model.fit(data)
        except FitError as error:
            errors[name] = str(error)
    return GroupFits(fits, errors)


def _listed(names: Names) -> Sequence[str]:
    return [names] if isinstance(names, str) else names
