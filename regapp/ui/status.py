"""The status bar: what the points are, what is under the cursor, and what is being worked on."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QProgressBar, QSizePolicy, QStatusBar

from regapp.analysis.curve_point import point_texts
from regapp.analysis.outcome import FitOutcome
from regapp.arrays import chunks, difference
from regapp.data import notation
from regapp.data.sheet import DELETED, EXCLUDED, HELD_OUT, Sparse
from regapp.document.document import Document
from regapp.document.latest import Latest
from regapp.document.tasks import Lane, Policy, Tasks
from regapp.files.reading import Table
from regapp.project.project import Project
from regapp.project.tables import positions_in
from regapp.scene.names import series_title
from regapp.ui.dialogs.reading import AccountDialog
from regapp.ui.plot.canvas import Canvas
from regapp.ui.widgets import button, label, named, on_theme_change, row

# Work that ends sooner than this needs no progress bar.
MOMENT = 0.3
POLL_MS, MESSAGE_MS = 100, 6000


class StatusBar(QStatusBar):
    def __init__(self, document: Document, tasks: Tasks, outcome: Latest[FitOutcome], canvas: Canvas) -> None:
        super().__init__(sizeGripEnabled=False)
        self._document, self._tasks, self._outcome, self._canvas = document, tasks, outcome, canvas
        self._accountant = tasks.lane(Policy.BACKGROUND)
        self._skipped: tuple[list[tuple[int, str]], int] = [], 0
        self._marked: tuple[Sparse | None, dict[str, int]] = None, {}
        self._busiest: Lane | None = None
        self.points, self.readout, self.timing, self.activity = label(), label(), label(muted=True), label()
        self.account = named(
            QLabel(),
            "Rows read",
            textFormat=Qt.TextFormat.RichText,
            toolTip="Show the lines that were left out, and why.",
        )
        self.account.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self.account.setContentsMargins(8, 0, 8, 0)
        self.account.linkActivated.connect(self.show_account)
        for name, each in (("Points", self.points), ("Read-out", self.readout), ("Fit time", self.timing)):
            each.setAccessibleName(name)
            each.setContentsMargins(8, 0, 8, 0)
        self.readout.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.timing.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.timing.setFixedSize(110, 26)
        self.bar = named(QProgressBar(), "Progress", textVisible=False)
        self.bar.setFixedSize(130, 12)
        self.cancel = button("Cancel", self._cancel)
        self.progress = row(self.activity, self.bar, self.cancel)
        self.progress.setFixedHeight(26)
        for widget in (self.points, self.account, self.readout, self.progress, self.timing):
            self.addPermanentWidget(widget, widget is self.readout)
        self.progress.hide()
        self._poller = QTimer(self, interval=POLL_MS)
        self._poller.timeout.connect(self._poll)
        self._message = QTimer(self, singleShot=True, interval=MESSAGE_MS)
        self._message.timeout.connect(self._show_reading)
        tasks.started.connect(lambda: self._poller.isActive() or self._poller.start())
        outcome.changed.connect(self._count)
        self._document.selection_changed.connect(self._count)
        self._document.table_changed.connect(self._audit)
        canvas.hover.changed.connect(self._show_reading)
        on_theme_change(self, self._audit)
        self._count()
        self._audit()

    def say(self, text: str) -> None:
        self.readout.setText(text)
        self._message.start()

    def show_account(self) -> None:
        if table := self._table:
            AccountDialog(self.window(), table, *self._skipped).open()

    @property
    def _table(self) -> Table | None:
        tables = self._document.tables
        return tables.first if tables and not tables.has_several_files else None

    def _count(self) -> None:
        outcome, project = self._outcome.value, self._document.project
        fit, sheet = outcome.fit, project.sheet
        if sheet.status is not self._marked[0]:
            self._marked = sheet.status, _status_counts(project)
        used = project.roles.used
        changed = difference(sheet.changed_rows(used), sheet.status.rows)
        incomplete = np.isnan([sheet.values_at(index, changed) for index in used]).any(axis=0)
        changed = changed[~incomplete] if sheet.file_rows else changed[:0]
        counts = {
            "added": np.count_nonzero(changed >= sheet.file_rows),
            "moved": np.count_nonzero(changed < sheet.file_rows),
            "incomplete": np.count_nonzero(incomplete),
            **self._marked[1],
            "played down": fit.robustness.played_down if fit and fit.robustness else 0,
            "selected": len(self._document.selection),
        }
        text = "" if sheet.size else "No points"
        if outcome.data:
            text = notation.count(outcome.data.n, "point")
            text += (
                f" in {' '.join(series_title(project, project.active).split())[:30]}" if len(project.series) > 1 else ""
            )
        details = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
        self.points.setText(f"{text} ({details})" if details else text)
        self.timing.setText(f"fit {1000 * outcome.seconds:,.1f} ms" if fit else "")

    def _audit(self) -> None:
        self.account.hide()
        self.account.clear()
        self._accountant.abandon()
        if table := self._table:
            project = self._document.project
            used = positions_in(project, table.columns, project.roles.used)
            self._accountant.run(partial(_skipped, table, used), partial(self._show_audit, table))

    def _show_audit(self, table: Table, skipped: tuple[list[tuple[int, str]], int]) -> None:
        self._skipped = skipped
        read = notation.count(len(table.columns[0].values) - skipped[1], "row")
        self.account.setText(f'<a href="lines">{read} read, {skipped[1]:,} skipped</a>')
        self.account.show()

    def _show_reading(self) -> None:
        reading, project = self._canvas.hover.point, self._document.project
        if reading:
            self._message.stop()
            x = notation.reading(project.x_column, reading.x, self._canvas.frame.x.resolution(reading.x))
            texts = point_texts(project, reading)
            self.readout.setText("    ".join([f"{project.x_column.name} = {x}", *texts]).replace("\n", " "))
        elif not self._message.isActive():
            self.readout.clear()

    def _poll(self) -> None:
        busy = [lane for lane in self._tasks.lanes if lane.activity and lane.worker.busy_for > MOMENT]
        self.progress.setVisible(bool(busy))
        if busy:
            lane = self._busiest = max(busy, key=lambda each: each.cancellable)
            share = lane.worker.progress
            self.activity.setText(f"{lane.activity}…")
            self.bar.setRange(0, 0 if share is None else 100)
            self.bar.setValue(round(100 * (share or 0)))
            self.cancel.setVisible(lane.cancellable)
        elif self._tasks.is_idle:
            self._poller.stop()

    def _cancel(self) -> None:
        if self._busiest:
            self._busiest.abandon()


def _status_counts(project: Project) -> dict[str, int]:
    status = project.sheet.status
    in_file = status.values[: np.searchsorted(status.rows, project.sheet.file_rows)]
    marked = {
        "removed": in_file == DELETED,
        "excluded": status.values == EXCLUDED,
        "held out": status.values == HELD_OUT,
    }
    return {name: int(np.count_nonzero(each)) for name, each in marked.items()}


def _skipped(table: Table, used: Sequence[int]) -> tuple[list[tuple[int, str]], int]:
    if not used:
        return [], 0
    count = sum(
        np.count_nonzero(np.logical_or.reduce([np.isnan(table.columns[index].values[rows]) for index in used]))
        for rows in chunks(len(table.columns[0].values))
    )
    return table.skipped(used) if count else [], int(count)
