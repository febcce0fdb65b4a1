"""The canvas's title, legend and equation, and the places on its axes that a click edits."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QPoint, QPointF, QRect, QRectF, QTimer
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QToolButton, QWidget

from regapp.document.document import Document
from regapp.document.tasks import Policy, Tasks
from regapp.project.series import Series
from regapp.project.style import Position, Where
from regapp.scene.curves import equations_of
from regapp.scene.markup import parse
from regapp.ui.plot import styling
from regapp.ui.plot.editable import Hotspot, InPlaceEditor, LegendBox
from regapp.ui.plot.keys import equation_keys, legend_keys
from regapp.ui.plot.legend import INSET, PADDING, Key, Legend
from regapp.ui.plot.picture import Picture
from regapp.ui.plot.plot import BOTTOM, LEFT, RIGHT, TOP, Plot
from regapp.ui.plot.text import FONT_PIXELS, Face
from regapp.ui.theme import colours
from regapp.ui.widgets import named, on_theme_change

FACE, TITLE_FACE = Face(), Face(FONT_PIXELS + 3, bold=True)
# In pixels: the heights of the title and of the legend's row, which is there even if empty so that nothing shifts.
TITLE_HEIGHT, ROW_HEIGHT = 26, 24
# The size of the place to click for an axis's title, and for its limits.
TITLE_LENGTH, LIMIT_LENGTH, THICKNESS = 240, 48, 20
WIDEST_INSIDE = 440
# Of the canvas's height, for a legend in either place.
TALLEST_SHARE = 0.4
# Of the plot's area. In a window so small that a legend would cover more, it is left out unless it was put there.
LARGEST_SHARE = 0.5
# They follow a drag only this often, to leave its frames free.
REFRESH_MS = 50


class Captions(QObject):
    """The legend has a row above the plot. It goes inside if it is dragged there, or is too long for the row."""

    def __init__(self, document: Document, tasks: Tasks, plot: Plot, picture: Callable[[], Picture]) -> None:
        super().__init__(plot)
        self._document, self._plot, self._picture = document, plot, picture
        self._lane = tasks.lane(Policy.BACKGROUND)
        self._equations: list[tuple[Series, list[str]]] = []
        self._asked: object = None
        self._header = named(QWidget(plot), "Above the plot", autoFillBackground=True)
        self._header.setBackgroundRole(QPalette.ColorRole.Base)
        self._header.lower()
        self.button = named(QToolButton(self._header), "Style", text="Style…", autoRaise=True)
        self.button.setToolTip("Titles, axis limits, colours and markers")
        self._spots = {
            field: Hotspot(plot, f"Edit {name}", "Click to edit", partial(self.edit_title, field))
            for field, name in styling.TITLES.items()
        }
        for name in styling.LIMITS:
            self._spots[name] = Hotspot(
                plot, f"Edit {name}", "Click to type this limit", partial(self._edit_limit, name)
            )
        self._boxes = {
            "legend": LegendBox(plot, "Legend", "Drag to move it. Click an entry to reword it."),
            "equation": LegendBox(plot, "Equation on the plot", "Drag to move it."),
        }
        for field, box in self._boxes.items():
            box.dropped.connect(partial(self._drop, field))
        self._boxes["legend"].clicked.connect(self._edit_entry)
        self._timer = QTimer(self, singleShot=True, interval=REFRESH_MS)
        self._timer.timeout.connect(self.refresh)
        document.style_changed.connect(self.refresh)
        on_theme_change(plot, self.refresh_soon)
        plot.setViewportMargins(0, ROW_HEIGHT, 0, 0)

    def refresh_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def refresh(self) -> None:
        self._timer.stop()
        project, picture = self._document.project, self._picture()
        style, has_data = project.style, bool(project.sheet.size)
        self._ask_for_equations(picture)
        keys = {"legend": legend_keys(picture, colours()) if has_data else []}
        keys["equation"] = equation_keys(project, self._equations, colours())
        height, inside = TITLE_HEIGHT if style.title else 0, {}
        for field, box in self._boxes.items():
            position: Position = getattr(style, field)
            above = self._above(keys[field], position, is_legend=field == "legend")
            is_in_the_way = position.where is Where.AUTO and not above and self._would_fill_plot(keys[field])
            if not keys[field] or position.where is Where.HIDDEN or is_in_the_way:
                box.hide()
            elif not above:
                inside[field] = position
            elif not box.is_dragged:
                is_one_row = above.size.height() < ROW_HEIGHT
                box.show_legend(above, QPoint(LEFT - PADDING, height + (4 if is_one_row else -1)), on_plate=False)
            if field == "legend" and (not above or self._fits_row(above)):
                height += ROW_HEIGHT
            elif above:
                height += max(round(above.size.height()), ROW_HEIGHT)
        if height != self._plot.viewportMargins().top():
            self._plot.setViewportMargins(0, height, 0, 0)
        taken: list[QRectF] = []
        for field, position in sorted(inside.items(), key=lambda each: each[1].where is Where.AUTO):
            taken.append(self._show_inside(self._boxes[field], keys[field], position, picture, taken))
        self._lay_out(height, has_data)

    def edit_title(self, field: str) -> None:
        text, apply = (
            styling.title_text(self._document.project, field),
            partial(styling.set_title, self._document, field),
        )
        InPlaceEditor(self._plot, self._spots[field].geometry(), text, apply, styling.MARKUP_HINT)

    def _edit_limit(self, name: str) -> None:
        text, apply = styling.limit_text(self._document.project, name), partial(styling.set_limit, self._document, name)
        InPlaceEditor(self._plot, self._spots[name].geometry(), text, apply, name)

    def _edit_entry(self, index: int) -> None:
        box = self._boxes["legend"]
        key, over = box.legend.keys[index], box.legend.boxes[index].toRect().translated(box.pos())
        text, apply = (
            styling.entry_text(self._document.project, key),
            partial(styling.rename_entry, self._document, key),
        )
        InPlaceEditor(self._plot, over, text, apply, styling.MARKUP_HINT)

    def _drop(self, field: str) -> None:
        box, origin = self._boxes[field], self._origin
        position = Position(Where.ABOVE)
        if box.y() >= origin.y() - ROW_HEIGHT // 2:
            position = self._inside(box.legend.keys).position_at(QPointF(box.pos() - origin), self._area)
        styling.restyle(self._document, f"Move {field.capitalize()}", **{field: position})
        self.refresh()

    @property
    def _origin(self) -> QPoint:
        return self._plot.viewport().pos() + QPoint(LEFT, TOP)

    @property
    def _area(self) -> QRectF:
        return QRectF(0, 0, *self._plot.frame.size)

    def _above(self, keys: list[Key], position: Position, is_legend: bool) -> Legend | None:
        """Laid out for above the plot, if that is where they go."""
        if not keys or position.where in (Where.INSIDE, Where.HIDDEN):
            return None
        legend = Legend(keys, FACE, max(self._area.width() - self.button.sizeHint().width(), 100), in_rows=True)
        if is_legend and self._fits_row(legend):
            return legend
        is_too_tall = self._inside(keys).size.height() > TALLEST_SHARE * self._plot.height()
        has_room = legend.size.height() < TALLEST_SHARE * self._plot.height()
        return legend if has_room and (position.where is Where.ABOVE or is_too_tall) else None

    def _fits_row(self, legend: Legend) -> bool:
        """A second row fits in the plot's own top margin, unless the equation is there."""
        spare = 0 if self._document.project.style.equation.where is Where.ABOVE else TOP + PADDING
        return legend.size.height() <= ROW_HEIGHT + spare

    def _would_fill_plot(self, keys: list[Key]) -> bool:
        size = self._inside(keys).size
        return size.width() * size.height() > LARGEST_SHARE * self._area.width() * self._area.height()

    def _inside(self, keys: list[Key]) -> Legend:
        return Legend(keys, FACE, min(self._area.width() - 2 * INSET, WIDEST_INSIDE))

    def _show_inside(
        self, box: LegendBox, keys: list[Key], position: Position, picture: Picture, taken: list[QRectF]
    ) -> QRectF:
        legend = self._inside(keys)
        if position.where is Where.INSIDE:
            left, top, *_ = legend.box_at(position, self._area)
        else:
            left, top, *_ = legend.clearest(self._area, partial(picture.hidden_by, self._plot.frame, taken=taken))
        if not box.is_dragged:
            box.show_legend(legend, self._origin + QPoint(round(left), round(top)), on_plate=True)
        return QRectF(QPointF(left, top), legend.size)

    def _lay_out(self, header_height: int, has_data: bool) -> None:
        area, size = self._area.toRect().translated(self._origin), self.button.sizeHint()
        self._header.setGeometry(0, 0, self._plot.width(), header_height)
        self.button.setGeometry(self._plot.width() - RIGHT - size.width(), 2, size.width(), ROW_HEIGHT - 2)
        self.button.setVisible(has_data)
        typed, room = self._document.project.style.title, area.width() - 2 * size.width()
        title = next(iter(TITLE_FACE.wrapped(parse(typed), room, 1)), ())
        width, length = round(TITLE_FACE.width(title)) + 16, min(TITLE_LENGTH, area.height())
        middle, below, beside = area.center(), area.bottom() + 4, LEFT - LIMIT_LENGTH - 4
        places = {
            "title": (middle.x() - width // 2, 2, width, TITLE_HEIGHT - 2),
            "x_title": (middle.x() - TITLE_LENGTH // 2, area.bottom() + BOTTOM - THICKNESS, TITLE_LENGTH, THICKNESS),
            "y_title": (2, middle.y() - length // 2, THICKNESS, length),
            "x from": (area.left(), below, LIMIT_LENGTH, THICKNESS),
            "x to": (area.right() - LIMIT_LENGTH, below, LIMIT_LENGTH, THICKNESS),
            "y from": (beside, area.bottom() - 2 * THICKNESS, LIMIT_LENGTH, 2 * THICKNESS),
            "y to": (beside, area.top(), LIMIT_LENGTH, 2 * THICKNESS),
        }
        for name, place in places.items():
            self._spots[name].setGeometry(QRect(*place))
        self._spots["title"].show_text(TITLE_FACE, title)
        self._spots["title"].setVisible(bool(typed))

    def _ask_for_equations(self, picture: Picture) -> None:
        project = picture.project
        is_shown = project.style.equation.where is not Where.HIDDEN
        fits = [(each.series, each.fit) for each in picture.own_curves] if is_shown else []
        if fits == self._asked:
            return
        self._asked = fits
        if fits:
            self._lane.run(partial(equations_of, project, fits), self._take_equations)
        else:
            self._lane.abandon()
            self._equations = []

    def _take_equations(self, equations: list[tuple[Series, list[str]]]) -> None:
        self._equations = equations
        self.refresh()
