"""Holds the tabs, and builds each when it is first chosen."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QTabWidget, QWidget

from regapp.document.live_fit import LiveFit
from regapp.ui.plot.canvas import Canvas
from regapp.ui.tabs.descent import DescentTab
from regapp.ui.tabs.residuals import ResidualsTab
from regapp.ui.tabs.table import TableTab
from regapp.ui.tabs.validation import ValidationTab
from regapp.ui.widgets import column, row

Tab = ResidualsTab | ValidationTab | DescentTab | TableTab


class DiagnosticsTabs(QTabWidget):
    """Each tab has a `corner` widget, which is shown beside the titles."""

    def __init__(self, live: LiveFit, canvas: Canvas) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName("Views of the fit")
        self.tabBar().setAccessibleName("Views of the fit")
        self._builders: dict[str, Callable[[], Tab]] = {
            "Residuals": partial(ResidualsTab, live, canvas),
            "Validation": partial(ValidationTab, live),
            "Descent": partial(DescentTab, live),
            "Table": partial(TableTab, live, canvas),
        }
        self.built: dict[int, Tab] = {}
        self._corner = row(None)
        self._corner.setContentsMargins(0, 0, 10, 3)
        self.setCornerWidget(self._corner)
        for title in self._builders:
            self.addTab(QWidget(), title)
        self.currentChanged.connect(self._show)
        self._show(0)

    def _show(self, index: int) -> None:
        page, corner = self.widget(index), self._corner.layout()
        if index not in self.built and page and corner:
            self.built[index] = tab = self._builders[self.tabText(index)]()
            column(page, tab)
            corner.addWidget(tab.corner)
        for each, tab in self.built.items():
            tab.corner.setVisible(each == index)
