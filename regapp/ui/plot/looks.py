"""The colour and marker of each series, kept fit and kind of point."""

from PySide6.QtGui import QColor

from regapp.project.project import Project
from regapp.project.series import Series
from regapp.scene.groups import LOOKS, PointStyle
from regapp.ui.plot.painter import Symbol
from regapp.ui.theme import Colours, faded

# pyqtgraph's symbols. The diamond is left for points that were edited by hand.
MARKERS = ("o", "s", "t1", "t", "p")
# Markers shrink as their number passes these.
SOME_POINTS, MANY_POINTS = 150, 800


def point_colour(series: Series, colours: Colours) -> str:
    return series.style.colour or colours.series[series.id % LOOKS]


def curve_colour(project: Project, series: Series, colours: Colours) -> str:
    """A lone curve stands out from its points. Among several, it has their colour."""
    return point_colour(series, colours) if len(project.series) > 1 else colours.curve


def kept_colour(slot: int, colours: Colours) -> str:
    return colours.kept[slot % len(colours.kept)]


def drawn_colour(index: int, colours: Colours) -> str:
    """From the other end of the kept fits' colours."""
    return kept_colour(-1 - index, colours)


def symbol_for(
    style: PointStyle, count: int, colours: Colours, series: Series | None = None, is_alone: bool = True
) -> Symbol:
    """For one of `count` points. An edited point has a colour of its own only where its series `is_alone`."""
    series = series or Series()
    size = 9 if count <= SOME_POINTS else 6.5 if count <= MANY_POINTS else 4
    rim = colours.paper if count <= MANY_POINTS else ""
    colour, marker = point_colour(series, colours), series.style.marker or MARKERS[series.id % len(MARKERS)]
    return {
        PointStyle.POINT: Symbol(marker, size, colour, rim),
        PointStyle.EDITED: Symbol("d", size * 1.6, colours.edited if is_alone else colour, colours.paper),
        PointStyle.EXCLUDED: Symbol(marker, size - 1, "", colours.muted),
        PointStyle.OUTSIDE: Symbol(marker, size - 1, faded(colour, 0.25).name(QColor.NameFormat.HexArgb)),
        PointStyle.TEST: Symbol("+", size + 3, colours.lens if is_alone else colour, rim),
        PointStyle.PLAYED_DOWN: Symbol("x", size + 3, colours.ink, rim),
        PointStyle.SELECTED: Symbol("o", size + 5, "", colours.ink, 1.6),
    }[style]
