"""Offers, on the canvas, what a user is likely to want next."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from regapp.data import notation
from regapp.document.changes import Changes
from regapp.document.document import Document
from regapp.project.columns import with_choice, with_logs
from regapp.project.project import Project
from regapp.project.view import PlotKind
from regapp.ui.plot.banner import Banner, Offer


class Offers(QObject):
    def __init__(self, document: Document, changes: Changes, banner: Banner) -> None:
        super().__init__(document)
        self._document, self._changes, self._banner = document, changes, banner
        self._logs = False, False
        document.opened.connect(self._offer_groups)
        document.options_changed.connect(self._offer_logs)

    def _offer_groups(self) -> None:
        project, tables = self._document.project, self._document.tables
        candidates = (
            [key for key in tables.group_columns(project) if key not in project.columns_in_use] if tables else []
        )
        if candidates and project.choice.by is None:
            name = project.sheet.columns[candidates[0]].name
            group = partial(self._changes.run, "Group Points", partial(_grouped, candidates[0]))
            self._banner.offer(
                "groups", Offer(f"“{name}” labels groups, which this one curve pools.", "Fit Each Group", group)
            )

    def _offer_logs(self) -> None:
        project = self._document.project
        view, outputs = project.view, project.choice.outputs
        if (view.log_x, view.log_y) == self._logs:
            return
        self._logs = view.log_x, view.log_y
        logged = [project.roles.inputs[view.along]] if view.log_x else []
        logged += outputs if view.log_y else []
        if not logged or project.plot is not PlotKind.CURVE:
            self._banner.offer("logs", None)
            return
        names = notation.listed([project.sheet.columns[key].name for key in logged], 3)
        text = f"The fit is to the plain values of {names}, with any of 0 or less that a log axis hides."
        self._banner.offer("logs", Offer(text, "Fit the Logs", partial(self._changes.run, "Fit the Logs", with_logs)))


def _grouped(by: int, project: Project) -> Project:
    return with_choice(project, replace(project.choice, by=by))
