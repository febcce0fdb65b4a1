"""The library of equations, picked from pictures of their shapes."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

from regapp.document.document import Document
from regapp.errors import UserError
from regapp.files.own_equations import forget_equation, model_for, own_equations, save_equation
from regapp.fitting.nonlinear import LIBRARY, PEAK_SHAPES, Entry, Equation
from regapp.ui.dialogs.dialog import Dialog
from regapp.ui.equation.gallery import Gallery, Tile
from regapp.ui.equation.thumbnail import Thumbnail
from regapp.ui.widgets import Entry as LineEntry
from regapp.ui.widgets import label, named, row

TILE, COLUMNS, ROWS = QSize(122, 92), 6, 4
HINT = "No starting values are needed. Pick a shape, or type any equation in x."
OWN_HINT = " Delete forgets one of your own."


def show_library(anchor: QWidget, document: Document, current_title: str) -> None:
    gallery = Gallery(anchor, "Library of equations", TILE, COLUMNS, ROWS)

    def tile(entry: Entry, is_own: bool) -> Tile:
        heights = entry.shape() if not is_own else np.empty(0)
        picture = Thumbnail(np.array([np.arange(len(heights)), heights])) if len(heights) else entry.equation
        tip = f"y = {entry.equation}" if entry.name in LIBRARY or is_own else "A sum of these peaks on a baseline."
        remove = partial(forget, entry.name) if is_own else None
        pick = partial(_choose, document, entry.name)
        return Tile(entry.title, picture, pick, tip=tip, is_marked=entry.title == current_title, remove=remove)

    def fill() -> None:
        tiles = [tile(entry, is_own=False) for entry in (*LIBRARY.values(), *PEAK_SHAPES.values())]
        try:
            own = own_equations()
            gallery.footer.setText(HINT + OWN_HINT if own else HINT)
        except UserError as error:
            own = {}
            gallery.footer.setText(str(error))
        gallery.show_tiles(tiles + [tile(entry, is_own=True) for entry in own.values()])

    def forget(name: str) -> None:
        try:
            forget_equation(name)
            fill()
        except UserError as error:
            gallery.footer.setText(str(error))

    fill()
    gallery.pop_up()


def _choose(document: Document, name: str) -> None:
    document.choose_model(model_for(name))


class SaveDialog(Dialog):
    """Asks for the name under which an equation joins the library."""

    def __init__(self, parent: QWidget, model: Equation) -> None:
        super().__init__(parent, "Save Equation")
        self._model, self._name = model, named(LineEntry(), "Name")
        self._warned_of = ""
        self.setMinimumWidth(340)
        self.lay_out(
            label(f"y = {model.entry.equation}", wrap=True), row("Name", self._name), answers={"Save": self._save}
        )

    def _save(self) -> None:
        name = " ".join(self._name.text().split())
        if name != self._warned_of and name in own_equations():
            self._warned_of = name
            raise UserError(f"You already have “{name}”. Save again to replace it.")
        save_equation(name, self._model)
        self.accept()
