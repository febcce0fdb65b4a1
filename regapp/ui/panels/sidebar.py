"""Stacks the panels: the essentials first, and the rest folded."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QScrollArea, QWidget

from regapp.data.sheet import Roles
from regapp.document.live_fit import LiveFit
from regapp.ui.panels.data import DataPanel
from regapp.ui.panels.details import CoefficientsPanel, StatisticsPanel
from regapp.ui.panels.models import ModelPanel
from regapp.ui.panels.options import DisplayOptions, FitOptions
from regapp.ui.panels.pins import PinsPanel
from regapp.ui.panels.read_off import ReadOff
from regapp.ui.panels.result import ResultPanel
from regapp.ui.plot.canvas import Canvas
from regapp.ui.widgets import Section, column, label


class Sidebar(QScrollArea):
    def __init__(
        self, live: LiveFit, canvas: Canvas, choose: Callable[[Roles], None], formula: QAction, pin: QAction
    ) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFrameShape(self.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumWidth(350)
        page = QWidget()
        layout = column(page, margin=12)
        layout.setSpacing(3)
        for title, panel in (
            ("Data", DataPanel(live, canvas, choose)),
            ("Model", ModelPanel(live)),
            ("Result", ResultPanel(live, formula, pin)),
        ):
            heading = label(title)
            font = heading.font()
            font.setBold(True)
            heading.setFont(font)
            layout.addWidget(heading)
            layout.addWidget(panel)
            layout.addSpacing(7)
        layout.addWidget(PinsPanel(live))
        self.sections = [
            Section("Coefficients", partial(CoefficientsPanel, live)),
            Section("More statistics", partial(StatisticsPanel, live)),
            Section("Read off a value", partial(ReadOff, live, canvas)),
            Section("Weights, robust fit and ridge", partial(FitOptions, live, choose)),
            Section("Bands and axes", partial(DisplayOptions, live)),
        ]
        for section in self.sections:
            layout.addWidget(section)
            section.heading.clicked.connect(lambda _=False, section=section: self._reveal(section))
        layout.addStretch()
        self.setWidget(page)
        live.document.opened.connect(lambda: self.verticalScrollBar().setValue(0))

    def _reveal(self, section: QWidget) -> None:
        # Once the layouts have made room.
        QTimer.singleShot(30, self, lambda: self.ensureWidgetVisible(section, 0, 8))
