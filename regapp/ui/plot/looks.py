"""The colour and marker of each series, kept fit and kind of point."""

from PySide6.QtGui import QColor

from regapp.project.project import Project
from regapp.project.series import Series
from regapp.scene.groups import LOOKS, PointStyle
from regapp.ui.plot.primitives import DASHES, Symbol
from regapp.ui.theme import LIGHT, Colours, faded

# The diamond is left for points that were edited by hand.
MARKERS = ("o", "s", "t1", "t", "p")
# A marker's name may end so, and a series may have no line.
HOLLOW, NO_LINE = " hollow", "none"
# Markers shrink as their number passes these.
SOME_POINTS, MANY_POINTS = 150, 800
# A marker with error bars is smaller, so that short ones show.
BARRED_SIZE = 0.75


def point_colour(series: Series, colours: Colours) -> str:
    chosen = series.style.colour
    if chosen in LIGHT.series:
        # One of the program's own colours follows the theme.
        return colours.series[LIGHT.series.index(chosen)]
    return chosen if chosen and QColor.isValidColorName(chosen) else colours.series[series.id % LOOKS]


def curve_colour(project: Project, series: Series, colours: Colours) -> str:
    """A lone curve stands out from its points, until a colour is chosen. Among several, it has their colour."""
    return point_colour(series, colours) if len(project.series) > 1 or series.style.colour else colours.curve


def line_pattern(series: Series) -> str:
    return series.style.line if series.style.line in DASHES else "solid"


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
    colour, marker = point_colour(series, colours), series.style.marker or MARKERS[series.id % LOOKS % len(MARKERS)]
    shape = marker.removesuffix(HOLLOW)
    match style:
        case PointStyle.EDITED:
            return Symbol("d", size * 1.6, colours.edited if is_alone else colour, colours.paper)
        case PointStyle.EXCLUDED:
            return Symbol(shape, size - 1, "", colours.muted)
        case PointStyle.OUTSIDE:
            return Symbol(shape, size - 1, faded(colour, 0.25).name(QColor.NameFormat.HexArgb))
        case PointStyle.TEST:
            return Symbol("+", size + 1, colours.lens if is_alone else colour)
        case PointStyle.PLAYED_DOWN:
            return Symbol("x", size + 3, colours.ink)
        case PointStyle.SELECTED:
            return Symbol("o", size + 5, "", colours.ink, 1.6)
    if shape != marker:
        return Symbol(shape, size * 0.8, colours.paper, colour, size / 7)
    # A rim would cut a short error bar off from its point.
    has_bars = series.roles.weights_are_sd or series.roles.sd_x is not None
    return Symbol(shape, size * BARRED_SIZE, colour) if has_bars else Symbol(shape, size, colour, rim)
