"""The part of project.json that says how figures are dressed."""

from msgspec import Struct


class SeriesStyleRecord(Struct):
    label: str = ""
    colour: str = ""
    marker: str = ""
    line: str = ""


class PlotStyleRecord(Struct):
    title: str = ""
    x_title: str = ""
    y_title: str = ""
