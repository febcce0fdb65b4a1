"""Where each row of the sheet lands in a plot."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from regapp.arrays import Floats, Ints, chunks, difference, union
from regapp.data.rows import Side
from regapp.data.sheet import DELETED, Sheet
from regapp.fitting.fit import Fit
from regapp.project.project import Project
from regapp.project.view import PlotKind, View
from regapp.scene.frame import Range, padded

Places = tuple[Floats, Floats]
Box = tuple[Range, Range]
Place = Callable[[Sequence[Floats]], Places]
"""From the columns that the fit uses, in the order of its roles, to positions."""


class Placement:
    """`key` is equal between placements that put the file's rows in the same places."""

    def __init__(self, project: Project, place: Place, key: object, fit: Fit | None = None) -> None:
        self.used, self.place, self.fit = project.roles.used, place, fit
        self.columns = project.sheet.columns
        self.key = (tuple(self.columns[each] for each in self.used), project.roles, key, fit)
        # A fit that is slow to evaluate places only every few rows.
        self.stride = max(1, int(project.sheet.file_rows / (10 * fit.quick_queries))) if fit else 1
        self._file: Places | None = None

    def file(self) -> Places:
        """For every `stride`th row of the file, as the file has it."""
        if self._file is None:
            self._file = self.place([self.columns[index].values[:: self.stride] for index in self.used])
        return self._file

    def at(self, sheet: Sheet, rows: Ints) -> Places:
        return self.place([sheet.values_at(index, rows) for index in self.used])

    def bounds(
        self, sheet: Sheet, logs: tuple[bool, bool], within: Range | None = None
    ) -> tuple[Range | None, Range | None]:
        """The extent of all that can be shown, or of that `within` a range of x."""
        low, high = np.full(2, np.inf), np.full(2, -np.inf)
        for _, *places in self._pieces(sheet):
            shown = np.logical_and.reduce(
                [np.isfinite(each) & (each > 0 if log else True) for each, log in zip(places, logs, strict=True)]
            )
            if within:
                shown &= (places[0] >= within[0]) & (places[0] <= within[1])
            places = places if shown.all() else [each[shown] for each in places]
            low = np.minimum(low, [each.min(initial=np.inf) for each in places])
            high = np.maximum(high, [each.max(initial=-np.inf) for each in places])
        return ((low[0], high[0]), (low[1], high[1])) if low[0] <= high[0] else (None, None)

    def rows_within(self, sheet: Sheet, box: Box) -> Ints:
        (left, right), (bottom, top) = box
        found = [rows[(x >= left) & (x <= right) & (y >= bottom) & (y <= top)] for rows, x, y in self._pieces(sheet)]
        return np.sort(np.concatenate(found), kind="stable")

    def _pieces(self, sheet: Sheet) -> Iterator[tuple[Ints, Floats, Floats]]:
        deleted, changed = sheet.rows_with(DELETED), sheet.changed_rows(self.used)
        rows = difference(changed, deleted)
        yield rows, *self.at(sheet, rows)
        (x, y), gone = self.file(), union(deleted, changed)
        for some in chunks(len(x), 1 << 17):
            rows = np.arange(some.start, some.stop) * self.stride
            first, last = np.searchsorted(gone, (rows[0], rows[-1] + 1))
            kept = ~np.isin(rows, gone[first:last]) if last > first else slice(None)
            yield rows[kept], x[some][kept], y[some][kept]


def whole_view(project: Project, placement: Placement, keeping: View) -> tuple[Range, Range]:
    """The ranges of `keeping`, with those of the points where it has none."""
    logs = project.view.log_x, project.view.log_y
    by_y = {} if placement.fit else {each.roles.y: each for each in project.visible if each.roles.y != project.roles.y}
    placements = [placement, *(main_placement(project.activating(each), None) for each in by_y.values())]

    def bounds(within: Range | None) -> list[Range | None]:
        found = [each.bounds(project.sheet, logs, within) for each in placements]
        return [_joined(spans) for spans in zip(*found, strict=True)]

    x, y = bounds(keeping.x_range)
    if y is None and keeping.x_range:
        y = bounds(None)[1]
    return keeping.x_range or padded(x, logs[0], 0.04), keeping.y_range or padded(y, logs[1], 0.1)


def _joined(spans: Sequence[Range | None]) -> Range | None:
    known = [each for each in spans if each]
    return (min(low for low, _ in known), max(high for _, high in known)) if known else None


def residual_reach(project: Project, placement: Placement) -> Range | None:
    """The least and greatest residual of the active series' fitted and test points."""
    sheet, rules = project.sheet, project.rows_of(project.active)
    if rules.takes_all and not len(sheet.status.rows):
        return placement.bounds(sheet, (False, False))[1]
    rows = union(rules.rows(sheet), replace(rules, side=Side.TEST).rows(sheet))[:: placement.stride]
    residuals = placement.at(sheet, rows)[1]
    residuals = residuals[np.isfinite(residuals)]
    return (residuals.min(), residuals.max()) if len(residuals) else None


def needs_fit(project: Project) -> bool:
    return len(project.roles.inputs) > 1 and project.plot is not PlotKind.SURFACE


def main_placement(project: Project, fit: Fit | None) -> Placement:
    count, along, plot = len(project.roles.inputs), project.view.along, project.plot
    if plot is PlotKind.SURFACE:
        return Placement(project, lambda columns: (columns[along], columns[1 - along]), (plot, along))
    if fit is None or count == 1:
        return Placement(project, lambda columns: (columns[along], columns[count]), (plot, along))

    def predicted(columns: Sequence[Floats]) -> Places:
        return fit.values(columns[:count]), columns[count]

    def adjusted(columns: Sequence[Floats]) -> Places:
        """Each point keeps its residual, but is moved to where the other inputs have their held values."""
        x = columns[along]
        return x, columns[count] - fit.values(columns[:count]) + fit.values(project.along(x))

    return Placement(project, predicted if plot is PlotKind.ACTUAL else adjusted, (plot, along, project.held), fit)


def residual_placement(project: Project, fit: Fit) -> Placement:
    count, along, plot = len(project.roles.inputs), project.view.along, project.plot

    def residuals(columns: Sequence[Floats]) -> Places:
        fitted = fit.values(columns[:count])
        if plot is PlotKind.ACTUAL:
            return fitted, columns[count] - fitted
        return columns[along], np.subtract(columns[count], fitted, out=fitted)

    return Placement(project, residuals, ("residuals", plot, along), fit)
