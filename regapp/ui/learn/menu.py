"""The Learn menu."""

from collections.abc import Callable
from functools import cache, partial

from PySide6.QtWidgets import QMenu, QWidget

from regapp.analysis.outcome import FitOutcome
from regapp.document.document import Document
from regapp.document.latest import Latest
from regapp.document.tasks import Tasks
from regapp.ui.learn.view import LearnView, Lesson


def add_learn_menu(
    menu: QMenu,
    document: Document,
    tasks: Tasks,
    outcome: Latest[FitOutcome],
    show: Callable[[QWidget | None], object],
) -> None:
    """`show` puts a widget in the place of the canvas, or with None brings the canvas back."""

    @cache
    def view() -> LearnView:
        made = LearnView(document, tasks, outcome)
        made.closed.connect(lambda: show(None))
        return made

    def open_tool(tool: Lesson) -> None:
        view().show_tool(tool)
        show(view())

    for tool in Lesson:
        menu.addAction(f"&{tool.title}", partial(open_tool, tool))
    menu.addSeparator()
    menu.addAction("&Back to the Plot", lambda: show(None))
