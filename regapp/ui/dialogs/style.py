"""Dresses the main plot: titles, limits, legend, and each series' look."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QPixmap
from PySide6.QtWidgets import QColorDialog, QWidget

from regapp.document.document import Document
from regapp.project.style import Position, Where
from regapp.scene.names import presentable, series_title
from regapp.ui.dialogs.dialog import Dialog
from regapp.ui.plot import styling
from regapp.ui.plot.looks import HOLLOW, NO_LINE, point_colour
from regapp.ui.theme import LIGHT, colours
from regapp.ui.widgets import Choice, check, form, heading, label, row

AUTOMATIC, OTHER = ("", "Automatic"), "other"
COLOUR_NAMES = (
    "Blue",
    "Orange",
    "Green",
    "Pink",
    "Gold",
    "Sky blue",
    "Charcoal",
    "Purple",
    "Brown",
    "Olive",
    "Crimson",
    "Teal",
)
SHAPES = {"o": "Circle", "s": "Square", "t1": "Triangle", "t": "Inverted triangle", "p": "Pentagon"}
MARKERS = SHAPES | {shape + HOLLOW: f"{name}, hollow" for shape, name in SHAPES.items()}
LINES = {"solid": "Solid", "dashed": "Dashed", "dotted": "Dotted", "dash-dot": "Dash and dot", NO_LINE: "None"}
POSITIONS = {
    Position(): "Automatic",
    Position(Where.ABOVE): "Above the plot",
    Position(Where.INSIDE, 0, 0): "Top left",
    Position(Where.INSIDE, 1, 0): "Top right",
    Position(Where.INSIDE, 0, 1): "Bottom left",
    Position(Where.INSIDE, 1, 1): "Bottom right",
    Position(Where.HIDDEN): "Hidden",
}
ICON_PIXELS = 12


class StyleDialog(Dialog):
    """A tool window, so that the canvas and the window's Undo stay in reach."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Style")
        self.setWindowFlag(Qt.WindowType.Tool)
        self._document = document
        self._titles = {
            field: styling.TextField(name, partial(styling.set_title, document, field))
            for field, name in styling.TITLES.items()
        }
        self._limits = {
            name: styling.TextField(name, partial(styling.set_limit, document, name)) for name in styling.LIMITS
        }
        self._grid = check("Grid", "", lambda on: styling.restyle(document, "Change Grid", grid=on))
        self._positions = {
            field: Choice(f"{field.capitalize()} position", partial(self._move, field))
            for field in ("legend", "equation")
        }
        self._series = Choice("Series", self._activate)
        self._label = styling.TextField("Label", lambda text: self._restyle("label", text))
        self._looks = {
            "colour": Choice("Colour", self._set_colour),
            "marker": Choice("Marker", partial(self._restyle, "marker"), [AUTOMATIC, *MARKERS.items()]),
            "line": Choice("Line", partial(self._restyle, "line"), [AUTOMATIC, *LINES.items()]),
        }
        x_from, x_to, y_from, y_to = self._limits.values()
        body = QWidget()
        self._form = form(
            body,
            *((name, self._titles[field]) for field, name in styling.TITLES.items()),
            label(styling.MARKUP_HINT, muted=True),
            ("x from", row(x_from, "to", x_to)),
            ("y from", row(y_from, "to", y_to)),
            ("Legend", row(self._positions["legend"], self._grid)),
            ("Equation", self._positions["equation"]),
            heading("Points and curve"),
            ("Series", self._series),
            ("Label", self._label),
            *((each.accessibleName(), each) for each in self._looks.values()),
        )
        self.lay_out(body, answers={})
        self.message.hide()
        document.changed.connect(self._refresh)
        self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter takes a field's text, and must not also close the dialog."""
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def _refresh(self) -> None:
        project = self._document.project
        active = project.active
        for field, each in self._titles.items():
            each.show_value(styling.title_text(project, field))
        for name, each in self._limits.items():
            each.show_value(styling.limit_text(project, name))
        self._grid.setChecked(project.style.grid)
        for field, choice in self._positions.items():
            position = getattr(project.style, field)
            choice.set_options((POSITIONS | {position: POSITIONS.get(position, "As dragged")}).items())
            choice.show_value(position)
        self._series.set_options((each.id, presentable(project, each.name)) for each in project.visible)
        self._series.show_value(active.id)
        self._form.setRowVisible(self._series, len(project.series) > 1)
        self._label.setPlaceholderText(
            presentable(project, series_title(project, active)) if len(project.series) > 1 else "Data"
        )
        self._label.show_value(active.style.label)
        self._list_colours()
        for field, choice in self._looks.items():
            choice.show_value(getattr(active.style, field))

    def _list_colours(self) -> None:
        own, choice = self._document.project.active.style.colour, self._looks["colour"]
        names = dict(zip(LIGHT.series, COLOUR_NAMES, strict=True))
        if own and own not in names:
            names[own] = own
        choice.set_options([AUTOMATIC, *names.items(), (OTHER, "Other…")])
        if choice.itemIcon(1).isNull():
            for index, colour in enumerate([*colours().series, own][: len(names)], 1):
                choice.setItemIcon(index, _swatch(colour))

    def _move(self, field: str, position: Position) -> None:
        styling.restyle(self._document, f"Move {field.capitalize()}", **{field: position})

    def _activate(self, series_id: int) -> None:
        self._document.activate(next(each for each in self._document.project.series if each.id == series_id))

    def _restyle(self, field: str, value: str) -> None:
        name = f"Change {field.capitalize()}"
        styling.restyle_series(self._document, self._document.project.active, name, **{field: value})

    def _set_colour(self, colour: str) -> None:
        if colour != OTHER:
            self._restyle("colour", colour)
            return
        self._refresh()
        picker = QColorDialog(QColor(point_colour(self._document.project.active, colours())), self)
        picker.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        picker.colorSelected.connect(lambda chosen: self._restyle("colour", chosen.name()))
        picker.open()


def _swatch(colour: str) -> QIcon:
    pixmap = QPixmap(ICON_PIXELS, ICON_PIXELS)
    pixmap.fill(QColor(colour))
    return QIcon(pixmap)
