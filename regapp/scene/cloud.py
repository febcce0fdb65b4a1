"""The points in view: as markers while they are few, and as a density image beyond that."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from regapp.arrays import NO_ROWS, Floats, Ints, chunks
from regapp.progress import checkpoint
from regapp.scene.frame import Frame

MOST_MARKERS = 4000
# In pixels: how far outside the view a marker still shows, and how near a click must come.
OVERHANG = 6
REACH = 8

Hit = tuple[float, int]
"""A distance in pixels, and a row."""
Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels."""


@dataclass(frozen=True, eq=False)
class Markers:
    x: Floats
    y: Floats
    rows: Ints

    def hit(self, frame: Frame, x: float, y: float) -> Hit | None:
        distance = np.hypot(frame.x.to_pixels(self.x) - x, frame.y.to_pixels(self.y) - y)
        near = np.flatnonzero(distance <= REACH)
        return min(zip(distance[near].tolist(), self.rows[near].tolist(), strict=True), default=None)

    def count_in(self, frame: Frame, box: Box) -> int:
        across, down = frame.x.to_pixels(self.x), frame.y.to_pixels(self.y)
        return int(np.count_nonzero((across >= box[0]) & (down >= box[1]) & (across <= box[2]) & (down <= box[3])))


@dataclass(frozen=True, eq=False)
class Density:
    """An image of `frame`. Each pixel of `rows` names a point in it, or is −1, so a click needs no search."""

    frame: Frame
    opacity: NDArray[np.uint8]
    rows: Ints

    def hit(self, frame: Frame, x: float, y: float) -> Hit | None:
        ratio = self.rows.shape[1] / self.frame.x.pixels
        across = self.frame.x.to_pixels(frame.x.from_pixels(x)) * ratio
        down = self.frame.y.to_pixels(frame.y.from_pixels(y)) * ratio
        if not (0 <= across < self.rows.shape[1] and 0 <= down < self.rows.shape[0]):
            return None
        reach = int(REACH * ratio)
        top, left = max(int(down) - reach, 0), max(int(across) - reach, 0)
        patch = self.rows[top : int(down) + reach + 1, left : int(across) + reach + 1]
        line, column = np.nonzero(patch >= 0)
        if not len(line):
            return None
        distance = np.hypot(left + column + 0.5 - across, top + line + 0.5 - down) / ratio
        nearest = distance.argmin()
        return (distance[nearest], int(patch[line[nearest], column[nearest]])) if distance[nearest] <= REACH else None

    def count_in(self, frame: Frame, box: Box) -> int:
        """Of pixels with points, as they were when drawn."""
        left, top, right, bottom = (max(0, round(each * self.rows.shape[1] / self.frame.x.pixels)) for each in box)
        return int(np.count_nonzero(self.opacity[top:bottom, left:right]))


def render(
    x: Floats,
    y: Floats,
    frame: Frame,
    ratio: float,
    rows: Ints | None = None,
    omit: Ints = NO_ROWS,
    stride: int = 1,
    most: int = MOST_MARKERS,
) -> Markers | Density:
    """Point k is row rows[k], or else k·stride. `omit` lists ascending points to leave out.

    More than `most` points make a density.
    """
    width, height = (max(1, round(each * ratio)) for each in frame.size)
    counts, owners = np.zeros(width * height, np.int32), np.empty(0, np.int32)
    few: list[Ints] = [NO_ROWS]

    def count(points: Ints, across: Floats, down: Floats) -> None:
        pixel = np.clip(down * ratio, 0, height - 1).astype(np.int32)
        pixel *= width
        pixel += np.clip(across * ratio, 0, width - 1).astype(np.int32)
        np.add.at(counts, pixel, np.int32(1))
        owners[pixel] = points * stride if rows is None else rows[points]

    for some in chunks(len(x)):
        across, down = frame.x.to_pixels(x[some]), frame.y.to_pixels(y[some])
        margin = 0 if len(owners) else OVERHANG
        shown = (across >= -margin) & (across <= frame.x.pixels + margin)
        shown &= (down >= -margin) & (down <= frame.y.pixels + margin)
        if len(omit):
            first, last = np.searchsorted(omit, (some.start, some.stop))
            shown[omit[first:last] - some.start] = False
        points = np.arange(some.start, some.stop, dtype=np.int32)
        if not shown.all():
            chosen = np.flatnonzero(shown)
            points, across, down = points[chosen], across[chosen], down[chosen]
        if len(owners):
            count(points, across, down)
            continue
        few.append(points)
        if sum(map(len, few)) > most:
            owners, points = np.full(width * height, -1, np.int32), np.concatenate(few)
            across, down = frame.x.to_pixels(x[points]), frame.y.to_pixels(y[points])
            inside = (across >= 0) & (across <= frame.x.pixels) & (down >= 0) & (down <= frame.y.pixels)
            count(points[inside], across[inside], down[inside])
    if len(owners):
        return Density(frame, _opacity(counts.reshape(height, width), ratio), owners.reshape(height, width))
    points = np.concatenate(few)
    return Markers(x[points], y[points], points * stride if rows is None else rows[points])


def _opacity(counts: NDArray[np.int32], ratio: float) -> NDArray[np.uint8]:
    """Each point spreads to a small dot, and one alone stays plainly visible beside the densest."""
    spread = counts.astype(np.float32)
    for axis in (0, 1) * max(1, round(ratio)):
        checkpoint()
        before = np.moveaxis(spread.copy(), axis, 0)
        moved = np.moveaxis(spread, axis, 0)
        moved[1:] += before[:-1]
        moved[:-1] += before[1:]
    is_empty = spread == 0
    spread *= 150**2 / max(float(spread.max()), 1)
    opacity = np.sqrt(spread, out=spread).astype(np.uint8) + np.uint8(105)
    opacity *= ~is_empty
    return opacity
