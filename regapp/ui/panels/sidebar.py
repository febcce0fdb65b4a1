"""Stacks the panels. The controls stand above all that changes with the fit, so that none moves under the pointer."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QScrollArea, QWidget

from regapp.ui.widgets import Section, column

WIDTH = 350


class Sidebar(QScrollArea):
    """`groups` go from the top with a gap between them, and the `footer` stays at the bottom."""

    def __init__(self, groups: Sequence[Sequence[QWidget]], footer: Sequence[QWidget]) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFrameShape(self.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumWidth(WIDTH)
        page = QWidget()
        layout = column(page, margin=10)
        layout.setSpacing(5)
        for group in groups:
            for panel in group:
                layout.addWidget(panel)
            layout.addSpacing(3)
        layout.addStretch()
        for panel in footer:
            layout.addWidget(panel)
        self.setWidget(page)
        self.sections = page.findChildren(Section)
        for section in self.sections:
            section.heading.clicked.connect(lambda _=False, section=section: self._reveal(section))

    def _reveal(self, section: QWidget) -> None:
        # Once the layouts have made room.
        QTimer.singleShot(30, self, lambda: self.ensureWidgetVisible(section, 0, 8))
