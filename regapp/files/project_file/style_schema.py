"""The part of project.json that says how figures are dressed."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Share = Annotated[float, Meta(ge=0, le=1)]


class SeriesStyleRecord(Struct):
    label: str = ""
    colour: str = ""
    marker: str = ""
    line: str = ""


class PositionRecord(Struct, frozen=True):
    where: Literal["auto", "inside", "above", "hidden"] = "auto"
    across: Share = 0.0
    down: Share = 0.0


class PlotStyleRecord(Struct):
    title: str = ""
    x_title: str = ""
    y_title: str = ""
    grid: bool = True
    legend: PositionRecord = PositionRecord()
    equation: PositionRecord = PositionRecord("hidden")
    renamed: tuple[tuple[str, str], ...] = ()
