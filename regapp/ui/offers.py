"""Offers, on the canvas, what a user is likely to want next."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject

from regapp.data import notation
from regapp.document.changes import Changes
from regapp.document.document import Document
from regapp.project.columns import with_choice, with_logs
from regapp.project.project import Project
from regapp.project.view import PlotKind
from regapp.ui.plot.banner import Banner, Offer
from regapp.ui.tabs.read_off_rows import count_unknowns, with_unknowns

ERROR_NAME = re.compile(r"(?<![^\W_])(sd|se|sem|std|stdev|stderr|sigma|σ|err|error|uncertainty)(?![^\W_])|±", re.I)
# One row with no x is more likely a slip than a sample to be read off.
LEAST_UNKNOWNS = 2


class Offers(QObject):
    """`show_read_off` brings that tab forward."""

    def __init__(
        self, document: Document, changes: Changes, banner: Banner, show_read_off: Callable[[], object]
    ) -> None:
        super().__init__(document)
        self._document, self._changes, self._banner, self._show_read_off = document, changes, banner, show_read_off
        self._logs = False, False
        for offer in (self._offer_groups, self._offer_unknowns, self._offer_errors):
            document.opened.connect(offer)
        document.options_changed.connect(self._offer_logs)
        document.model_changed.connect(self._offer_logs)

    def _offer_groups(self) -> None:
        project, tables = self._document.project, self._document.tables
        groups = tables.group_columns(project) if tables else []
        candidates = [key for key in groups if key not in project.columns_in_use]
        if candidates and project.choice.by is None:
            name = project.sheet.columns[candidates[0]].name
            group = partial(self._changes.run, "Group Points", partial(_choosing, {"by": candidates[0]}))
            self._banner.offer(
                "groups", Offer(f"“{name}” labels groups, which this one curve pools.", "Fit Each Group", group)
            )

    def _offer_errors(self) -> None:
        """For a column that stands right after y, and is named as errors are."""
        project = self._document.project
        key = project.roles.y + 1
        column = project.shown_columns.get(key)
        if not self._document.tables or project.choice.weights is not None or key in project.columns_in_use:
            return
        if column and not column.is_text and ERROR_NAME.search(column.name):
            choice = {"weights": key, "weights_are_sd": True, "weight_rule": ""}
            use = partial(self._changes.run, "Choose Errors", partial(_choosing, choice))
            text = f"“{column.name}” looks like the error of “{project.y_column.name}”."
            self._banner.offer("errors", Offer(text, "Use as Error Bars", use))

    def _offer_unknowns(self) -> None:
        project = self._document.project
        if self._document.tables and len(project.series) == 1 and (count := count_unknowns(project)) >= LEAST_UNKNOWNS:
            text = f"{count:,} rows have “{project.y_column.name}” but no “{project.x_column.name}”."
            self._banner.offer("unknowns", Offer(text, "Read Them Off", self._read_off_unknowns))

    def _read_off_unknowns(self) -> None:
        self._changes.run("Read Off Values", with_unknowns)
        self._show_read_off()

    def _offer_logs(self) -> None:
        project = self._document.project
        view, model = project.view, project.model
        # An equation or terms are written for the plain values, and would mean something else in their logs.
        logs = (False, False) if model.is_typed or model.searches else (view.log_x, view.log_y)
        if logs == self._logs:
            return
        self._logs = logs
        logged = [project.roles.inputs[view.along]] if logs[0] else []
        logged += project.choice.outputs if logs[1] else []
        if not logged or project.plot is not PlotKind.CURVE:
            self._banner.offer("logs", None)
            return
        names = notation.listed([project.sheet.columns[key].name for key in logged], 3)
        text = f"The fit is to the plain values of {names}, with any of 0 or less that a log axis hides."
        fit_logs = partial(self._changes.run, "Fit the Logs", with_logs)
        self._banner.offer("logs", Offer(text, "Fit the Logs", fit_logs), at_once=True)


def _choosing(changes: dict[str, Any], project: Project) -> Project:
    return with_choice(project, replace(project.choice, **changes))
