"""Holds the tabs under the canvas, and builds each when it is first chosen."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QTabWidget, QWidget

from regapp.ui.widgets import column, row

Builder = Callable[[], tuple[QWidget, QWidget]]
"""Makes a tab, and the widget that is shown beside the titles with it."""


class DiagnosticsTabs(QTabWidget):
    def __init__(self, builders: Mapping[str, Builder]) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName("Views of the fit")
        self.tabBar().setAccessibleName("Views of the fit")
        self._titles, self._builders = list(builders), list(builders.values())
        self.built: dict[int, QWidget] = {}
        self._corners: dict[int, QWidget] = {}
        self._corner = row(None)
        self._corner.setContentsMargins(0, 0, 10, 3)
        self.setCornerWidget(self._corner)
        for title in builders:
            self.addTab(QWidget(), title)
        self.currentChanged.connect(self._show)
        self._show(0)

    def show_tab(self, title: str) -> None:
        self.setCurrentIndex(self._titles.index(title))

    def _show(self, index: int) -> None:
        page, corner = self.widget(index), self._corner.layout()
        if index not in self.built and page and corner:
            self.built[index], self._corners[index] = self._builders[index]()
            column(page, self.built[index])
            corner.addWidget(self._corners[index])
        for each, widget in self._corners.items():
            widget.setVisible(each == index)
