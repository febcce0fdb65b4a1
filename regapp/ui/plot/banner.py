"""One line on the canvas: why the curve is not what the settings ask for, or else a hint or an offer."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, QRect, Qt, QTimer
from PySide6.QtWidgets import QFrame, QHBoxLayout, QToolButton

from regapp.analysis.outcome import FitOutcome
from regapp.document.document import Document
from regapp.document.latest import Latest
from regapp.ui.plot.plot import LEFT, RIGHT, TOP, Plot
from regapp.ui.widgets import label, literal_tip, named

HINT_MS = 10_000
# Of a hint or an offer in a small window. The tooltip has the rest.
MOST_LINES = 2
SHEET = """
Banner {{ border-radius: 5px; background: {0}; border: 1px solid {2} }}
QLabel {{ color: {1} }}
QToolButton {{ color: {1}; font-weight: bold; background: transparent;
               border: 1px solid transparent; border-radius: 4px; padding: 1px 5px }}
QToolButton#offer {{ border-color: {2}; background: white }}
QToolButton:hover, QToolButton:focus, QToolButton#offer:hover, QToolButton#offer:focus {{ border-color: {1} }}
"""
NEWS, WARNING = SHEET.format("#e6f1fb", "#0c3a60", "#a9cdec"), SHEET.format("#fff3cf", "#4a3800", "#e6c866")


@dataclass(frozen=True)
class Offer:
    """A sentence, and a button that acts on it."""

    text: str
    button: str = ""
    act: Callable[[], object] | None = None


class Banner(QFrame):
    """It floats, so that nothing moves when it comes and goes."""

    def __init__(self, document: Document, outcome: Latest[FitOutcome], plot: Plot) -> None:
        super().__init__(plot)
        self.hide()
        self._document, self._outcome, self._plot = document, outcome, plot
        self._hint = ""
        self._offers: dict[str, Offer] = {}
        self._shown, self._is_problem = Offer(""), False
        self._label = named(label(wrap=True), "Note on the fit")
        self._button = named(QToolButton(), "Take the offer", objectName="offer")
        self._close = named(QToolButton(), "Dismiss", text="×", toolTip="Dismiss")
        self._button.clicked.connect(self._accept)
        self._close.clicked.connect(self._dismiss)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(9, 3, 5, 3)
        for each in (self._label, self._button, self._close):
            layout.addWidget(each, each is self._label)
        self._expiry = QTimer(self, singleShot=True, interval=HINT_MS)
        self._expiry.timeout.connect(self.show_hint)
        plot.installEventFilter(self)
        plot.frame_changed.connect(self._lay_out)
        outcome.changed.connect(self._refresh)
        document.options_changed.connect(self._refresh)
        document.table_changed.connect(lambda: self._offers.clear())
        document.model_changed.connect(self.show_hint)
        document.data_changed.connect(self.show_hint)

    def text(self) -> str:
        return self._shown.text

    def show_hint(self, hint: str = "") -> None:
        """For a while, or until the next change of data or model."""
        if hint:
            self._expiry.start()
        self._hint = hint
        self._refresh()

    def offer(self, topic: str, offer: Offer | None, at_once: bool = False) -> None:
        """Makes or withdraws the offer on a topic. It waits its turn unless `at_once`, and lapses with the table."""
        if offer and at_once:
            self._offers.pop(topic, None)
            self._offers = {topic: offer, **self._offers}
        elif offer:
            self._offers[topic] = offer
        else:
            self._offers.pop(topic, None)
        self._refresh()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._lay_out()
        return False

    def _accept(self) -> None:
        act = self._shown.act
        self._dismiss()
        if act:
            act()

    def _dismiss(self) -> None:
        for topic in [topic for topic, each in self._offers.items() if each == self._shown]:
            del self._offers[topic]
        self._refresh()
        self._plot.setFocus()

    def _refresh(self) -> None:
        outcome = self._outcome.value
        # A typed model has its problem beside its text.
        problem = "" if outcome.request.model.is_typed and outcome.data else outcome.problem
        news = Offer(self._hint) if self._hint else next(iter(self._offers.values()), Offer(""))
        shown = Offer(problem) if problem else news
        if shown == self._shown:
            return
        self._shown, self._is_problem = shown, bool(problem)
        sheet = WARNING if problem and not (outcome.fit and outcome.fit.n == 1) else NEWS
        if sheet != self.styleSheet():
            self.setStyleSheet(sheet)
        self._button.setText(shown.button.replace("&", "&&"))
        for each in (self._button, self._close):
            each.setVisible(bool(shown.act))
        self.setVisible(bool(shown.text))
        self._lay_out()
        self._plot.redraw()

    def _lay_out(self) -> None:
        """On one line inside the plot if it fits. Otherwise across the very top, where it hides fewest points."""
        plot, text = self._plot, self._shown.text
        room = plot.width() - LEFT - RIGHT
        beside = 32 + (self._button.sizeHint().width() + self._close.sizeHint().width() + 14 if self._shown.act else 0)
        width = self.fontMetrics().horizontalAdvance(text) + beside
        if width <= room - 16:
            left, top, shown = LEFT + (room - width) // 2, plot.viewport().y() + TOP + 2, text
        else:
            left, top, width = 2, 2, plot.width() - 4
            shown = text if self._is_problem else self._shortened(text, width - beside)
        self._label.setText(shown)
        self.setToolTip(literal_tip(text if shown != text else ""))
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not self._shown.act and shown == text)
        self.setGeometry(left, top, width, self.heightForWidth(width))
        self.raise_()

    def _shortened(self, text: str, width: int) -> str:
        metrics, words = self.fontMetrics(), text.split()
        box, tallest = QRect(0, 0, width, 0), MOST_LINES * metrics.lineSpacing() + 1
        while words[1:] and metrics.boundingRect(box, Qt.TextFlag.TextWordWrap, text).height() > tallest:
            words.pop()
            text = " ".join(words) + "…"
        return text
