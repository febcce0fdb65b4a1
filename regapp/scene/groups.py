"""The sheet's rows, grouped by how they are drawn."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from regapp.arrays import NO_ROWS, Floats, Ints, difference, union
from regapp.data.block import Points
from regapp.data.dataset_cache import weights_from
from regapp.data.rows import RowFilter, Side
from regapp.data.sheet import EXCLUDED, HELD_OUT, Sheet
from regapp.fitting.fit import Fit
from regapp.project.project import Project
from regapp.project.series import Series
from regapp.scene.cloud import MOST_MARKERS, Density, Markers, render
from regapp.scene.frame import Frame
from regapp.scene.placement import Placement, main_placement

# Series take their colours and markers in turn from this many.
LOOKS = 12


class _Same:
    """Makes an array part of a key: equal by content if it is small, and otherwise by identity."""

    def __init__(self, array: Ints | Floats) -> None:
        self.array = array

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and (
            self.array is other.array
            or (len(self.array) <= MOST_MARKERS and np.array_equal(self.array, other.array, equal_nan=True))
        )


class PointStyle(Enum):
    POINT = auto()
    EDITED = auto()
    EXCLUDED = auto()
    OUTSIDE = auto()
    TEST = auto()
    PLAYED_DOWN = auto()
    SELECTED = auto()


SIDE_STYLES = {Side.OUTSIDE: PointStyle.OUTSIDE, Side.FITTED: PointStyle.POINT, Side.TEST: PointStyle.TEST}


class Layer(NamedTuple):
    """`series` is the first of those that the points belong to, which all look alike."""

    style: PointStyle
    series: Series
    points: Markers | Density


@dataclass(frozen=True)
class Group:
    """`draw` gives the same picture for the same `key` and frame. `quick` groups need no thread."""

    name: object
    style: PointStyle
    series: Series
    key: object
    quick: bool
    draw: Callable[[Frame, float], Markers | Density]

    def layer(self, frame: Frame, ratio: float) -> Layer:
        """`ratio` is the number of device pixels to one of the frame's."""
        return Layer(self.style, self.series, self.draw(frame, ratio))


def groups_of(project: Project, placement: Placement, selection: Ints = NO_ROWS, fit: Fit | None = None) -> list[Group]:
    """The groups to draw, the hindmost first. With a robust `fit`, the points that it played down are one.

    Where the places depend on the fit, only the active series is drawn.
    """
    sets = [_SeriesSet.of(project, [project.active])] if placement.fit else _sets_of(project, placement)
    groups = []
    for each in sets:
        is_placed = each.first.roles == project.roles
        placed = placement if is_placed else main_placement(project.activating(each.first), None)
        groups += _Rows(project.sheet, each, placed, MOST_MARKERS // min(len(sets), 2)).groups()
    groups.sort(key=lambda group: group.style is not PointStyle.OUTSIDE)
    active = _Rows(project.sheet, _SeriesSet.of(project, [project.active]), placement, MOST_MARKERS)
    if fit and fit.robustness and fit.robustness.played_down:
        groups.append(active.listed(PointStyle.PLAYED_DOWN, "fit", math.inf, fit, lambda: _played_down(project, fit)))
    if len(selection):
        find = partial(active.rules.in_group, project.sheet, selection) if placement.fit else lambda: selection
        groups.append(active.listed(PointStyle.SELECTED, "", len(selection), (_Same(selection), active.cells), find))
    return groups


class _SeriesSet(NamedTuple):
    """Series that look the same are drawn as one, so that a thousand cost no more than ten."""

    first: Series
    rules: RowFilter

    @classmethod
    def of(cls, project: Project, series: list[Series]) -> "_SeriesSet":
        return cls(series[0], project.rows_of(*series))


# Sorting a thousand series at each step of a drag would take most of its frame.
_known_sets: WeakKeyDictionary[Placement, tuple[object, list[_SeriesSet]]] = WeakKeyDictionary()


def _sets_of(project: Project, placement: Placement) -> list[_SeriesSet]:
    key = project.series, project.active, project.rules, project.sheet.columns
    known = _known_sets.get(placement)
    if known is None or known[0] != key:
        alike: dict[object, list[Series]] = {}
        for each in project.visible:
            alike.setdefault((each.roles, each.id % LOOKS, each.style.colour, each.style.marker), []).append(each)
        known = _known_sets[placement] = key, [_SeriesSet.of(project, each) for each in alike.values()]
    return known[1]


class _Rows:
    """The rows of some series that look alike."""

    def __init__(self, sheet: Sheet, series: _SeriesSet, placement: Placement, most_markers: int) -> None:
        self.sheet, self.placement, self.most_markers = sheet, placement, most_markers
        self.series, self.rules = series
        columns = (*self.series.roles.used, *self.rules.columns)
        self.changed, self.marked = self.sheet.changed_rows(columns), self.sheet.status.rows
        self.replaced = self.changed[: np.searchsorted(self.changed, self.sheet.file_rows)]
        self.cells = [_Same(self.sheet.changes[key].values) for key in columns if key in self.sheet.changes]

    def groups(self) -> list[Group]:
        sheet, rules = self.sheet, self.rules
        sides = [Side.FITTED]
        if rules.has_limits:
            sides.append(Side.OUTSIDE)
        if rules.holds_out:
            sides.append(Side.TEST)
        groups = [self._from_file(replace(rules, side=side)) for side in sides] if sheet.file_rows else []
        if len(self.marked):
            key = (
                _Same(self.marked),
                _Same(sheet.status.values),
                self.cells if sheet.status_at(self.changed).any() else None,
            )
            for status, style in ((EXCLUDED, PointStyle.EXCLUDED), (HELD_OUT, PointStyle.TEST)):
                find = partial(self._with_status, status)
                groups.append(self.listed(style, "marked", len(self.marked), key, find))
        for side in sides if len(self.changed) else ():
            style = PointStyle.EDITED if side is Side.FITTED and sheet.file_rows else SIDE_STYLES[side]
            find = partial(self._edited, replace(rules, side=side))
            groups.append(self.listed(style, "changed", len(self.changed), sheet, find))
        return groups

    def listed(self, style: PointStyle, name: str, most: float, key: object, find: Callable[[], Ints]) -> Group:
        """A group of the rows that `find` gives, which are at `most` so many."""
        placement, sheet = self.placement, self.sheet

        def draw(frame: Frame, ratio: float) -> Markers | Density:
            rows = find()[:: placement.stride if most > MOST_MARKERS else 1]
            return render(*placement.at(sheet, rows), frame, ratio, rows=rows, most=self.most_markers)

        return self._group(style, name, key, most, draw)

    def _group(
        self, style: PointStyle, name: str, key: object, most: float, draw: Callable[[Frame, float], Markers | Density]
    ) -> Group:
        is_quick = most <= MOST_MARKERS and not self.placement.fit
        key = self.placement.key, self.rules, self.series, key
        return Group((self.series.id, style, name), style, self.series, key, is_quick, draw)

    def _from_file(self, rules: RowFilter) -> Group:
        sheet, placement, stride = self.sheet, self.placement, self.placement.stride
        key = _Same(self.marked), _Same(self.replaced)

        def unedited() -> Ints:
            return difference(difference(rules.file_rows(sheet), self.marked), self.replaced)

        def all_but_few(frame: Frame, ratio: float) -> Markers | Density:
            gone = union(self.marked, self.replaced)
            gone = gone if stride == 1 else gone[gone % stride == 0] // stride
            return render(*placement.file(), frame, ratio, omit=gone, stride=stride, most=self.most_markers)

        if rules.takes_all:
            return self._group(PointStyle.POINT, "file", key, sheet.file_rows, all_but_few)
        return self.listed(SIDE_STYLES[rules.side], "file", sheet.file_rows, key, unedited)

    def _with_status(self, status: int) -> Ints:
        return self.rules.in_group(self.sheet, self.sheet.rows_with(status))

    def _edited(self, rules: RowFilter) -> Ints:
        return rules.among(self.sheet, difference(self.changed, self.marked))


def weighted_residuals(project: Project, fit: Fit) -> tuple[Ints, Floats]:
    """The active series' fitted rows, and the residual of each; NaN where a value is missing."""
    sheet, roles = project.sheet, project.roles
    rows = project.rows_of(project.active).rows(sheet)
    points = Points(tuple(sheet.values_at(key, rows) for key in roles.inputs), sheet.values_at(roles.y, rows))
    if roles.weights is not None:
        weights = weights_from(sheet.values_at(roles.weights, rows), roles)
        points = points._replace(weights=np.where((weights > 0) & np.isfinite(weights), weights, np.nan))
    if roles.sd_x is not None:
        points = points._replace(sd_x=sheet.values_at(roles.sd_x, rows))
    return rows, fit.weighted_residuals(points)


def _played_down(project: Project, fit: Fit) -> Ints:
    assert fit.robustness
    rows, residuals = weighted_residuals(project, fit)
    return rows[fit.robustness.weights(residuals) < 0.5]
