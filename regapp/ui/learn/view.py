"""The Learn view: the teaching tools, a page each, in the place of the canvas."""

from enum import Enum
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from regapp.analysis.outcome import FitOutcome
from regapp.document.document import Document
from regapp.document.latest import Latest
from regapp.document.tasks import Tasks
from regapp.ui.learn.by_hand import ByHandPage
from regapp.ui.learn.descent import DescentPage
from regapp.ui.learn.maths import MathsPage
from regapp.ui.learn.ridge import RidgePage
from regapp.ui.learn.simulate import SimulatePage
from regapp.ui.widgets import button, column


class Lesson(Enum):
    """Each tool's title and page, in the order of a course."""

    BY_HAND = "Fit by Hand", ByHandPage
    MATHS = "The Maths", MathsPage
    DESCENT = "Descent", DescentPage
    SIMULATE = "Simulate", SimulatePage
    RIDGE = "Ridge", RidgePage

    @property
    def title(self) -> str:
        return str(self.value[0])


class LearnView(QWidget):
    closed = Signal()

    def __init__(self, document: Document, tasks: Tasks, outcome: Latest[FitOutcome]) -> None:
        super().__init__()
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.setAccessibleName("Teaching tools")
        self.pages: dict[Lesson, Any] = {tool: tool.value[1](document, tasks, outcome) for tool in Lesson}
        for tool, page in self.pages.items():
            self.tabs.addTab(page, tool.title)
        self.tabs.setCornerWidget(button("Back to the Plot", self.closed.emit))
        self.pages[Lesson.BY_HAND].descend_from.connect(self._descend_from)
        column(self, self.tabs)

    def show_tool(self, tool: Lesson) -> None:
        self.tabs.setCurrentWidget(self.pages[tool])

    def _descend_from(self, theta: tuple[float, ...]) -> None:
        self.show_tool(Lesson.DESCENT)
        self.pages[Lesson.DESCENT].start_from(theta)
