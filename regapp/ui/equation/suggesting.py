"""Suggest in the window: the ranking as pictures, and the line that offers a far better model unasked."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QObject, QSize, QTimer
from PySide6.QtWidgets import QPushButton

from regapp.analysis.outcome import FitOutcome
from regapp.data import notation
from regapp.document.document import Document
from regapp.document.latest import Latest
from regapp.document.tasks import Policy, Tasks
from regapp.fitting.linear.polynomial import Polynomial
from regapp.fitting.suggest import Suggestion, ranked, score_meaning, suggestions
from regapp.fitting.suggest.offer import FarBetter, far_better
from regapp.scene.names import series_title
from regapp.ui.equation.gallery import Gallery, Tile
from regapp.ui.equation.thumbnail import Thumbnail
from regapp.ui.plot.banner import Banner, Offer
from regapp.ui.widgets import literal_tip

TILE, COLUMNS, ROWS = QSize(172, 118), 4, 3
# The search for an offer waits this long, so that it never slows the first look at a file.
OFFER_DELAY_MS = 700
TOPIC = "model"


class SuggestButton(QPushButton):
    def __init__(self, document: Document, tasks: Tasks, outcome: Latest[FitOutcome]) -> None:
        super().__init__("Suggest", autoDefault=False)
        self.setAccessibleName("Suggest")
        self.setToolTip(literal_tip("Try the library's equations, the polynomial and LWR, and show the best."))
        self._document, self._outcome, self._lane = document, outcome, tasks.lane(Policy.BACKGROUND)
        self._gallery: Gallery | None = None
        self._pictures: dict[Suggestion, Thumbnail] = {}
        self._shown: list[Suggestion] = []
        self.clicked.connect(self._open)
        outcome.changed.connect(lambda: self.setEnabled(bool(outcome.value.data)))
        self.setEnabled(False)

    def _open(self) -> None:
        data, project = self._outcome.value.data, self._document.project
        if data is None:
            return

        def steps() -> Iterator[Callable[[], object]]:
            for each in suggestions(data, project.model, project.titles):
                yield partial(self._take, each, Thumbnail.of_fit(each.fit, project.view.log_x, project.view.log_y))
            yield self._finish

        self._gallery = gallery = Gallery(self, "Suggested models", TILE, COLUMNS, ROWS)
        gallery.footer.setText("Trying models…")
        gallery.closed.connect(self._close)
        gallery.pointer_left.connect(self._lay_out)
        gallery.pop_up()
        self._lane.run_steps(steps, gallery.footer.setText)

    def _close(self) -> None:
        self._lane.abandon()
        self._gallery, self._pictures, self._shown = None, {}, []

    def _take(self, suggestion: Suggestion, picture: Thumbnail) -> None:
        self._pictures[suggestion] = picture
        if self._gallery:
            # No picture is swapped under the pointer just as it is about to be clicked.
            self._lay_out(keeps_order=self._gallery.is_pointed_at)

    def _finish(self) -> None:
        self._lay_out()
        if self._gallery:
            project = self._document.project
            parts = [score_meaning(ranked(self._pictures))]
            if len(project.series) > 1:
                parts.append(f"This is for {series_title(project, project.active)}.")
            if self._shown and self._shown[0].is_sampled:
                parts.append(f"Judged on {self._shown[0].fit.n:,} of the points.")
            self._gallery.footer.setText(" ".join(parts))

    def _lay_out(self, keeps_order: bool = False) -> None:
        ranking = ranked(self._pictures)
        self._shown = list(dict.fromkeys([*self._shown, *ranking])) if keeps_order else ranking
        if self._gallery:
            self._gallery.show_tiles([self._tile(each, ranking.index(each) + 1) for each in self._shown])

    def _tile(self, suggestion: Suggestion, place: int) -> Tile:
        scoring = suggestion.scoring
        verdict = "doubtful," if suggestion.doubt else "usual," if suggestion.is_customary else "score"
        caption = f"{place}.  {verdict} {notation.number(scoring.value)}"
        figures = f"RMSE {notation.number(scoring.error)}; parameters: {notation.number(scoring.parameters, 3)}."
        return Tile(
            suggestion.title,
            self._pictures[suggestion],
            partial(self._document.choose_model, suggestion.model),
            caption,
            f"{suggestion.title}. {figures} {suggestion.doubt}",
            is_marked=place == 1,
            is_doubtful=bool(suggestion.doubt),
        )


class ModelOffer(QObject):
    """Looks for a far better model while new columns stand under the default polynomial."""

    def __init__(self, document: Document, tasks: Tasks, outcome: Latest[FitOutcome], banner: Banner) -> None:
        super().__init__(document)
        self._document, self._outcome, self._banner = document, outcome, banner
        self._tasks, self._lane = tasks, tasks.lane(Policy.BACKGROUND)
        self._is_due = False
        self._delay = QTimer(self, singleShot=True, interval=OFFER_DELAY_MS)
        self._delay.timeout.connect(self._search)
        document.table_changed.connect(self._start_over)
        document.model_changed.connect(self._follow_model)
        outcome.changed.connect(self._wait)

    @property
    def _is_default(self) -> bool:
        """A saved project's model was chosen already."""
        return self._document.project.model == Polynomial() and self._document.path is None

    def _start_over(self) -> None:
        self._lane.abandon()
        self._is_due = self._is_default

    def _follow_model(self) -> None:
        if not self._is_default:
            self._start_over()
            self._banner.offer(TOPIC, None)

    def _wait(self) -> None:
        if self._is_due:
            self._delay.start()

    def _search(self) -> None:
        if not self._tasks.is_idle:
            # What was asked for comes first.
            self._wait()
        elif self._is_due and (fit := self._outcome.value.fit):
            self._is_due = False
            self._lane.run(partial(far_better, fit, self._document.project.titles), self._offer)

    def _offer(self, found: FarBetter | None) -> None:
        if found:
            use = partial(self._document.choose_model, found.suggestion.model)
            self._banner.offer(TOPIC, Offer(found.sentence, "Use It", use))
