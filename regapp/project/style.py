"""How a figure is dressed. An empty text means the program's own choice."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SeriesStyle:
    label: str = ""
    colour: str = ""
    marker: str = ""
    line: str = ""


@dataclass(frozen=True)
class PlotStyle:
    title: str = ""
    x_title: str = ""
    y_title: str = ""
