"""Says, on the canvas, why the curve is not what the settings ask for."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QLabel

from regapp.document.live_fit import LiveFit
from regapp.ui.plot.plot import LEFT, RIGHT, TOP, Plot

HINT_MS = 10_000
SHAPE = "border-radius: 5px; padding: 4px 8px; "
NEWS = SHAPE + "background: #e6f1fb; color: #0c3a60; border: 1px solid #a9cdec"
WARNING = SHAPE + "background: #fff3cf; color: #4a3800; border: 1px solid #e6c866"


class Banner(QLabel):
    """It floats, so that nothing moves when it comes and goes."""

    def __init__(self, live: LiveFit, plot: Plot) -> None:
        super().__init__(plot, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.hide()
        self.setAccessibleName("Note on the fit")
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._live, self._plot, self._hint = live, plot, ""
        self._expiry = QTimer(self, singleShot=True, interval=HINT_MS)
        self._expiry.timeout.connect(self.show_hint)
        plot.installEventFilter(self)
        live.fit_changed.connect(self._refresh)
        live.document.view_changed.connect(self._refresh)
        live.document.model_changed.connect(self.show_hint)
        live.document.data_changed.connect(self.show_hint)

    def show_hint(self, hint: str = "") -> None:
        """For a while, or until the next change of data or model."""
        self._expiry.start() if hint else self._expiry.stop()
        self._hint = hint
        self._refresh()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._lay_out()
        return False

    def _refresh(self) -> None:
        shown, view = self._live.shown, self._live.document.project.view
        run, notes = shown.outcome.run, [shown.outcome.note]
        if run and not shown.is_final:
            step = shown.outcome.step(shown.step)
            unfinished = f"Gradient descent is at step {run.steps[step]:,} and has not converged yet."
            notes.append(run.failure if run.failure and step == len(run.steps) - 1 else unfinished)
        if shown.fit and view.along < len(lows := shown.fit.extents[:, 0]) and (
            (view.log_x and lows[view.along] <= 0) or (view.log_y and lows[-1] <= 0)
        ):  # fmt: skip
            notes.append("A log axis cannot show values of 0 or less. They are still fitted.")
        if (text := " ".join(filter(None, notes)) or self._hint) != self.text():
            warns = not shown.fit or (shown.outcome.note and shown.fit.n > 1) or (run and run.failure in notes)
            if (style := WARNING if warns and text != self._hint else NEWS) != self.styleSheet():
                self.setStyleSheet(style)
            self.setText(text)
            self.setVisible(bool(text))
            self._lay_out()
            self._plot.redraw()

    def _lay_out(self) -> None:
        room = self._plot.width() - LEFT - RIGHT
        width = min(self.fontMetrics().horizontalAdvance(self.text()) + 32, room - 16)
        self.setGeometry(LEFT + (room - width) // 2, TOP + 2, width, self.heightForWidth(width))
