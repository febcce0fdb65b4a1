"""The one mapping between data and pixels, for drawing, clicks and export alike."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

Range = tuple[float, float]

FARTHEST = 1e120


@dataclass(frozen=True)
class Scale:
    """Maps `low` … `high` to 0 … `pixels`, or the reverse if `flipped`."""

    low: float
    high: float
    pixels: float
    log: bool = False
    flipped: bool = False

    @property
    def range(self) -> Range:
        return self.low, self.high

    def to_pixels(self, values: Any) -> Any:
        """NaN for what a log axis cannot show."""
        start, stop = self._ends()
        with np.errstate(all="ignore"):
            straight = np.log10(np.where(values > 0, values, np.nan)) if self.log else values
            return (straight - start) * (self.pixels / (stop - start))

    def from_pixels(self, pixels: Any) -> Any:
        start, stop = self._ends()
        straight = start + pixels * ((stop - start) / self.pixels)
        return 10.0 ** np.clip(straight, -300, 300) if self.log else straight

    def resolution(self, value: float) -> float:
        """The width of a pixel there."""
        return abs(float(self.from_pixels(self.to_pixels(value) + 1)) - value)

    def showing(self, first: float, last: float) -> "Scale":
        """The scale for what now lies between two pixels; unchanged if doubles cannot resolve that."""
        low, high = sorted(float(self.from_pixels(pixel)) for pixel in (first, last))
        largest = max(abs(low), abs(high))
        sound = largest < FARTHEST and high - low > max(1e-13 * largest, 1 / FARTHEST)
        return replace(self, low=low, high=high) if sound and (not self.log or low > 1 / FARTHEST) else self

    def panned(self, pixels: float) -> "Scale":
        return self.showing(-pixels, self.pixels - pixels)

    def zoomed(self, factor: float, about: float) -> "Scale":
        return self.showing(about - about / factor, about + (self.pixels - about) / factor)

    def _ends(self) -> Range:
        low, high = (math.log10(self.low), math.log10(self.high)) if self.log else self.range
        return (high, low) if self.flipped else (low, high)


@dataclass(frozen=True)
class Frame:
    x: Scale
    y: Scale

    @classmethod
    def of(cls, x: Range, y: Range, width: float, height: float, log_x: bool = False, log_y: bool = False) -> "Frame":
        def scale(span: Range, pixels: float, log: bool, flipped: bool) -> Scale:
            low, high = span
            sound = -FARTHEST <= low < high <= FARTHEST and high - low > 1e-15 * max(-low, high, 1e-200)
            return Scale(*(span if sound and (low > 0 or not log) else padded(None, log)), max(pixels, 1), log, flipped)

        return cls(scale(x, width, log_x, False), scale(y, height, log_y, True))

    @property
    def size(self) -> tuple[float, float]:
        return self.x.pixels, self.y.pixels


def padded(span: Range | None, log: bool, margin: float = 0.06) -> Range:
    """A view of these values with some room around them."""
    if span is None:
        return (0.1, 100.0) if log else (0.0, 10.0)
    low, high = np.clip(np.log10(span), -110, 110) if log else np.clip(span, -FARTHEST / 4, FARTHEST / 4)
    largest = max(abs(low), abs(high))
    room = max((high - low) * margin, 1e-12 * largest) if high > low else 1.0 if log else largest / 10 or 1.0
    low, high = low - room, high + room
    return (float(10**low), float(10**high)) if log else (float(low), float(high))
