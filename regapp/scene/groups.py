"""The sheet's rows, grouped by how they are drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regapp.arrays import NO_ROWS, Floats, Ints, difference, union
from regapp.data.dataset_cache import weights_from
from regapp.data.sheet import EXCLUDED
from regapp.fitting.fit import Fit
from regapp.project.project import Project
from regapp.scene.cloud import MOST_MARKERS, Density, Markers, render
from regapp.scene.frame import Frame
from regapp.scene.placement import Placement


class _Same:
    """Makes an array part of a key: equal by content if it is small, and otherwise by identity."""

    def __init__(self, array: Ints | Floats) -> None:
        self.array = array

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and (
            self.array is other.array
            or (len(self.array) <= MOST_MARKERS and np.array_equal(self.array, other.array, equal_nan=True))
        )


class Layer(NamedTuple):
    style: str
    points: Markers | Density


@dataclass(frozen=True)
class Group:
    """`draw` gives the same picture for the same `key` and frame. `quick` groups need no thread."""

    name: str
    style: str
    key: object
    quick: bool
    draw: Callable[[Frame, float], Markers | Density]

    def layer(self, frame: Frame, ratio: float) -> Layer:
        """`ratio` is the number of device pixels to one of the frame's."""
        return Layer(self.style, self.draw(frame, ratio))


def groups_of(project: Project, placement: Placement, selection: Ints = NO_ROWS, fit: Fit | None = None) -> list[Group]:
    """Back to front. With a robust `fit`, the points that it played down are a group."""
    sheet, used = project.sheet, project.roles.used
    changed, hidden = sheet.changed_rows(used), sheet.status.rows
    replaced = changed[: np.searchsorted(changed, sheet.file_rows)]
    cells = [_Same(sheet.changes[index].values) for index in used if index in sheet.changes]

    def listed(name: str, style: str, most: int, key: object, find: Callable[[], Ints]) -> Group:
        def draw(frame: Frame, ratio: float) -> Markers | Density:
            rows = find()[:: placement.stride if most > MOST_MARKERS else 1]
            return render(*placement.at(sheet, rows), frame, ratio, rows=rows)

        return Group(name, style, (placement.key, key), most <= MOST_MARKERS and not placement.fit, draw)

    def from_file(frame: Frame, ratio: float) -> Markers | Density:
        gone = union(hidden, replaced)
        gone = gone if placement.stride == 1 else gone[gone % placement.stride == 0] // placement.stride
        return render(*placement.file(), frame, ratio, omit=gone, stride=placement.stride)

    groups = []
    if sheet.file_rows:
        key = placement.key, _Same(hidden), _Same(replaced)
        groups.append(Group("file", "point", key, sheet.file_rows <= MOST_MARKERS and not placement.fit, from_file))
    if len(hidden):
        moved = cells if sheet.status_at(changed).any() else None
        groups.append(
            listed("excluded", "excluded", len(hidden), (_Same(hidden), moved), lambda: sheet.rows_with(EXCLUDED))
        )
    if len(changed):
        style = "edited" if sheet.file_rows else "point"
        groups.append(listed("changed", style, len(changed), sheet, lambda: difference(changed, hidden)))
    if fit and fit.robustness and fit.robustness.played_down:
        groups.append(listed("played down", "played down", MOST_MARKERS + 1, fit, lambda: _played_down(project, fit)))
    if len(selection):
        groups.append(listed("selected", "selected", len(selection), (_Same(selection), cells), lambda: selection))
    return groups


def weighted_residuals(project: Project, fit: Fit) -> Floats:
    """For every row of the sheet; NaN for those that the fit does not use."""
    sheet, roles = project.sheet, project.roles
    residuals = sheet.values(roles.y) - fit.values([sheet.values(index) for index in roles.inputs])
    if roles.weights is not None:
        weights = weights_from(sheet.values(roles.weights), roles)
        residuals *= np.sqrt(np.where((weights > 0) & np.isfinite(weights), weights, np.nan))
    residuals[sheet.status.rows] = np.nan
    return residuals


def _played_down(project: Project, fit: Fit) -> Ints:
    assert fit.robustness
    return np.flatnonzero(fit.robustness.weights(weighted_residuals(project, fit)) < 0.5)
