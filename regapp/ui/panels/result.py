"""The equation, and the few figures that matter most."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QFont, QPalette
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QScrollArea, QSizePolicy, QWidget

from regapp.data import notation
from regapp.document.live_fit import LiveFit
from regapp.fitting.statistics import Statistics
from regapp.ui.widgets import Staleness, button, column, label, literal_tip, named, row, selectable

HEADLINES = {
    "r2": ("R²", "The share of y's variation that the curve explains; 1 is all of it."),
    "rmse": ("RMSE", "Root mean square error: the typical distance of the points from the curve."),
    "loo_rmse": (
        "LOO RMSE",
        "Leave-one-out error: the typical miss when each point is predicted from the others. "
        "Far above RMSE, it means overfitting.",
    ),
    "n": ("n", "The number of points fitted."),
}


def figure_text(statistics: Statistics | None, name: str) -> str:
    value = getattr(statistics, name, None)
    if name == "n" and value is not None:
        return f"{value:,}"
    if name.endswith("r2") and value is not None:
        value = round(value, 12)
    # 0.99997 is not 1.
    nearly_one = name.endswith("r2") and value is not None and 0.9995 < value < 1
    return "≈" * bool(value and statistics and statistics.sampled) + notation.number(value, 6 if nearly_one else 4)


def show_figure(shown: QLabel, statistics: Statistics | None, name: str, tip: str) -> None:
    shown.setText(figure_text(statistics, name))
    if statistics and statistics.sampled and name != "n":
        tip += f" Estimated from {statistics.sampled:,} of the points."
    shown.setToolTip(literal_tip(statistics.reasons.get(name, tip) if statistics else tip))


class ResultPanel(QWidget):
    def __init__(self, live: LiveFit, formula: QAction, pin: QAction) -> None:
        super().__init__()
        self._live = live
        self.equation, self.notes = selectable("Equation"), selectable("Notes on the equation", muted=True)
        font = self.equation.font()
        font.setPointSizeF(font.pointSizeF() * 1.15)
        self._large = QFont(font)
        self._page = QWidget()
        column(self._page, self.equation, self.notes, margin=7).addStretch()
        # A fixed height keeps all below it still while the equation changes.
        card = named(QScrollArea(), "Equation", widgetResizable=True)
        card.setBackgroundRole(QPalette.ColorRole.Base)
        card.setFrameShape(QFrame.Shape.StyledPanel)
        card.setFixedHeight(104)
        card.setWidget(self._page)

        self._tiles = QWidget()
        grid = QGridLayout(self._tiles)
        grid.setSpacing(0)
        grid.setContentsMargins(0, 0, 0, 0)
        font.setPointSizeF(font.pointSizeF() * 0.92)
        font.setBold(True)
        self.values = {name: label() for name in HEADLINES}
        for index, (name, (title, tip)) in enumerate(HEADLINES.items()):
            self.values[name].setFont(font)
            self.values[name].setAccessibleName(title)
            for line, each in enumerate((label(title, muted=True, tip=tip), self.values[name])):
                each.setAlignment(Qt.AlignmentFlag.AlignCenter)
                each.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                grid.addWidget(each, line, index)
            grid.setColumnStretch(index, 1)
        buttons = row(
            *(
                button(text, action.trigger, action.toolTip())
                for text, action in (("Formula…", formula), ("Pin Curve", pin))
            )
        )
        column(self, card, self._tiles, buttons).setSpacing(8)

        signals = live.requested, live.fit_changed, live.validation_changed
        self._equation_age = Staleness(self, lambda: live.equation_is_current, self._page.setEnabled, *signals)
        self._figures_age = Staleness(self, lambda: live.summary_is_current, self._tiles.setEnabled, *signals)
        live.equation_changed.connect(self._show_equation)
        live.summary_changed.connect(self._show_figures)
        live.fit_changed.connect(lambda: buttons.setEnabled(live.shown.fit is not None))
        buttons.setEnabled(False)
        self._show_equation()
        self._show_figures()

    def _show_equation(self) -> None:
        equation, shown = self._live.equation, self._live.shown
        # A line may break between terms, and nowhere else.
        terms = (
            [term.strip().replace(" ", "\u00a0") if len(term) < 34 else term.strip() for term in equation.terms]
            if equation
            else []
        )
        notes = list(equation.notes) if equation else [shown.outcome.note or "The equation appears here."]
        self.equation.setFont(self._large if sum(map(len, terms)) < 90 else self.font())
        self.equation.setText(" ".join(terms))
        self.equation.setVisible(bool(terms))
        self.notes.setText(
            "\n".join(["Not converged: these are the values at this step."] * (not shown.is_final) + notes)
        )
        self._equation_age.renewed()

    def _show_figures(self) -> None:
        for name, (_, tip) in HEADLINES.items():
            show_figure(self.values[name], self._live.statistics, name, tip)
        self._figures_age.renewed()
